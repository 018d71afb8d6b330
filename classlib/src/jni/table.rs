//! The function table, in the order of the JNI specification.

use std::sync::LazyLock;

use merapi_runtime::{Handle, Primitive};

use super::calls::{CONSTRUCT, NONVIRTUAL, STATIC, VIRTUAL, forms};
use super::types::JniType;
use super::{arrays, buffers, classes, exceptions, fields, invocation, linking, objects, strings, versions};
use crate::binding::{Entry, FunctionTable, entry};

/// What a `JNIEnv` points at.
pub fn functions() -> usize {
    static TABLE: LazyLock<FunctionTable> = LazyLock::new(|| FunctionTable::new(&entries()));
    TABLE.address()
}

fn entries() -> Vec<Entry> {
    let (types, primitives) = (for_each_type(), for_each_primitive());
    let void = call_functions::<()>();
    let calls =
        |dispatch: usize| types.iter().map(|(calls, _)| calls).chain([&void]).flat_map(move |all| all[dispatch]);
    let accessors = |accessor: usize| types.iter().map(move |(_, accessors)| accessors[accessor]);
    let mut table = opening();
    table.extend(forms::<CONSTRUCT, Option<Handle>>());
    table.extend([entry(objects::class_of), entry(objects::is_instance_of), entry(classes::method_id::<false>)]);
    table.extend(calls(0).chain(calls(1)));
    table.push(entry(classes::field_id::<false>));
    table.extend(accessors(0).chain(accessors(1)));
    table.push(entry(classes::method_id::<true>));
    table.extend(calls(2));
    table.push(entry(classes::field_id::<true>));
    table.extend(accessors(2).chain(accessors(3)));
    table.extend(strings_and_object_arrays());
    table.extend((0..5).flat_map(|function| primitives.map(|functions| functions[function])));
    table.extend(closing());
    table.extend(versions::later_functions());
    table
}

fn call_functions<T: JniType>() -> [[Entry; 3]; 3] {
    [forms::<VIRTUAL, T>(), forms::<NONVIRTUAL, T>(), forms::<STATIC, T>()]
}

fn for_each_type() -> [([[Entry; 3]; 3], [Entry; 4]); 9] {
    fn of<T: JniType>() -> ([[Entry; 3]; 3], [Entry; 4]) {
        let (get, set) = (entry(fields::get::<T>), entry(fields::set::<T>));
        (call_functions::<T>(), [get, set, entry(fields::get_static::<T>), entry(fields::set_static::<T>)])
    }
    let (object, boolean) = (of::<Option<Handle>>(), of::<bool>());
    [object, boolean, of::<i8>(), of::<u16>(), of::<i16>(), of::<i32>(), of::<i64>(), of::<f32>(), of::<f64>()]
}

fn for_each_primitive() -> [[Entry; 5]; 8] {
    /// Copying needs only the size of an element, which `E` has.
    fn of<T: JniType, E: Primitive>() -> [Entry; 5] {
        [
            entry(arrays::new::<T>),
            entry(arrays::elements::<E>),
            entry(arrays::release_elements::<E>),
            entry(arrays::get_region::<E>),
            entry(arrays::set_region::<E>),
        ]
    }
    let (boolean, byte, char, short) = (of::<bool, i8>(), of::<i8, i8>(), of::<u16, i16>(), of::<i16, i16>());
    [boolean, byte, char, short, of::<i32, i32>(), of::<i64, i64>(), of::<f32, i32>(), of::<f64, i64>()]
}

fn opening() -> Vec<Entry> {
    let reserved = [std::ptr::null(); 4];
    let functions = [
        versions::newest as Entry,
        entry(classes::define),
        entry(classes::find),
        entry(classes::from_reflected_method),
        entry(classes::from_reflected_field),
        entry(classes::to_reflected_method),
        entry(classes::superclass),
        entry(classes::is_assignable),
        entry(classes::to_reflected_field),
        entry(exceptions::throw),
        entry(exceptions::throw_new),
        entry(exceptions::occurred),
        entry(exceptions::describe),
        entry(exceptions::clear),
        entry(exceptions::fatal_error),
        entry(objects::push_frame),
        objects::pop_frame as Entry,
        entry(objects::new_global),
        entry(objects::delete_global),
        entry(objects::delete_local),
        entry(objects::is_same),
        entry(objects::new_local),
        entry(objects::ensure_capacity),
        entry(crate::reflect::allocate_instance),
    ];
    [&reserved[..], &functions].concat()
}

fn strings_and_object_arrays() -> [Entry; 12] {
    [
        entry(strings::new),
        entry(strings::length),
        entry(strings::chars),
        strings::release as Entry,
        entry(strings::new_utf),
        entry(strings::utf_length),
        entry(strings::utf_chars),
        strings::release as Entry,
        entry(arrays::length),
        entry(arrays::new_of_objects),
        entry(arrays::element),
        entry(arrays::set_element),
    ]
}

fn closing() -> [Entry; 19] {
    [
        entry(linking::register_natives),
        entry(linking::unregister_natives),
        entry(objects::monitor_enter),
        entry(objects::monitor_exit),
        invocation::get_java_vm as Entry,
        entry(strings::get_region),
        entry(strings::get_utf_region),
        entry(arrays::enter_critical),
        entry(arrays::leave_critical),
        entry(strings::chars),
        strings::release as Entry,
        entry(objects::new_weak),
        entry(objects::delete_global),
        exceptions::check as Entry,
        entry(buffers::new_direct_buffer),
        entry(buffers::address),
        entry(buffers::capacity),
        entry(objects::reference_type),
        entry(classes::module),
    ]
}
