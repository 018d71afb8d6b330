//! What the VM reports about itself: the function table behind the JDK's `libmanagement`, and `Perf`.

mod attributes;
mod command_bean;
mod commands;
pub(crate) mod flags;
mod heap_dump;
mod hprof;
pub(crate) mod locks;
mod memory;
mod notifications;
pub(crate) mod perf;
mod pools;
pub(crate) mod thread_info;
mod threads;

use std::sync::LazyLock;

pub use attributes::{
    CompilerUsage, is_class_loading_verbose, is_class_unloading_verbose, is_collector_verbose, report_compiler,
};
pub use commands::execute_command;
pub(crate) use commands::{SERIALIZE_PROPERTIES, VM_SUPPORT};
pub use heap_dump::{dump_and_report, dump_heap_on_out_of_memory};
use merapi_runtime::{Thread, jdk, vm};
pub use pools::{cause_of_collection, collected};
pub(crate) use threads::{thread_ending, thread_started};

use crate::binding::{Entry, FunctionTable, entry};

/// Where the table of JDK 17 has the allocation of all threads, and where later ones have it, moving up the rest.
const TOTAL_ALLOCATION: (usize, usize) = (32, 9);
/// A bit for each optional feature, in the order of `jmmOptionalSupport`.
const OPTIONAL_SUPPORT: u32 = 0x1FF;

#[unsafe(no_mangle)]
extern "C" fn JVM_GetManagement(wanted: i32) -> usize {
    static TABLE: LazyLock<FunctionTable> = LazyLock::new(|| {
        let mut entries = entries().to_vec();
        if jdk::release() >= 21 {
            entries.insert(TOTAL_ALLOCATION.1, entries[TOTAL_ALLOCATION.0]);
        }
        FunctionTable::new(&entries)
    });
    if wanted == version() { TABLE.address() } else { 0 }
}

extern "C" fn version() -> i32 {
    if jdk::release() < 21 { 0x2003_0000 } else { 0x2004_0000 }
}

unsafe extern "C" fn optional_support(_env: usize, support: *mut u32) -> i32 {
    // SAFETY: C passes room for the bits.
    unsafe { support.write(OPTIONAL_SUPPORT) };
    0
}

/// In the order of `jmmInterface_1_`.
fn entries() -> [Entry; 40] {
    let unused = std::ptr::null();
    [
        unused,
        unused,
        version as Entry,
        optional_support as Entry,
        entry(thread_info::fill),
        entry(memory::pools),
        entry(memory::managers),
        entry(memory::pool_usage),
        entry(memory::peak_usage),
        entry(threads::allocated_bytes),
        entry(threads::allocated_bytes_of_each),
        entry(memory::total_usage),
        entry(attributes::long),
        entry(attributes::boolean),
        entry(attributes::set_boolean),
        unused,
        entry(|thread: &mut Thread| locks::find_deadlocks(thread, true)),
        unused,
        entry(flags::names),
        flags::describe as Entry,
        entry(threads::internal_times),
        entry(attributes::reset),
        entry(notifications::set_sensor),
        entry(notifications::set_threshold),
        entry(memory::collection_usage),
        entry(memory::describe_extra_attributes),
        entry(memory::last_collection),
        entry(threads::cpu_time),
        entry(threads::cpu_time_of_each),
        entry(heap_dump::dump_for_bean),
        entry(locks::find_deadlocks),
        entry(flags::set_for_bean),
        entry(|_: &mut Thread| Ok(vm().heap.usage().allocated as i64)),
        entry(thread_info::dump),
        entry(notifications::report_collections),
        entry(command_bean::names),
        entry(command_bean::describe),
        entry(command_bean::describe_parameters),
        entry(command_bean::execute),
        entry(command_bean::report_changes),
    ]
}
