//! The function table of a `jvmtiEnv`.

use std::sync::LazyLock;

use super::{Error, Status, classes, environment, events, status};
use crate::binding::{Entry, FunctionTable};

/// The number of the last function, in JDK 25.
const LAST: usize = 156;

/// In C the caller clears the arguments, so one signature serves for all.
extern "C" fn not_available() -> Status {
    status(|| Err(Error::NotAvailable))
}

pub fn functions() -> usize {
    static TABLE: LazyLock<FunctionTable> = LazyLock::new(|| {
        // Each by its number in the specification, which counts from one.
        let provided: &[(usize, Entry)] = &[
            (2, events::set_mode as _),
            (40, classes::named_module as _),
            (45, classes::is_modifiable_class as _),
            (46, environment::allocate as _),
            (47, environment::deallocate as _),
            (78, classes::loaded_classes as _),
            (79, classes::initiated_classes as _),
            (87, classes::redefine as _),
            (89, environment::capabilities as _),
            (102, environment::thread_storage as _),
            (103, environment::set_thread_storage as _),
            (122, events::set_callbacks as _),
            (127, environment::dispose as _),
            (133, events::phase as _),
            (140, environment::potential_capabilities as _),
            (142, environment::add_capabilities as _),
            (147, environment::storage as _),
            (148, environment::set_storage as _),
            (149, classes::add_to_boot_search as _),
            (151, classes::add_to_system_search as _),
            (152, classes::retransform as _),
            (154, classes::object_size as _),
        ];
        let mut entries = [not_available as Entry; LAST];
        provided.iter().for_each(|&(number, function)| entries[number - 1] = function);
        FunctionTable::new(&entries)
    });
    TABLE.address()
}
