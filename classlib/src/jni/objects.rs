//! Objects, their monitors, and local, global and weak references to them.

use merapi_runtime::memory::RootTable;
use merapi_runtime::{Class, Handle, Result, Root, Thread, monitor, vm};

use super::{JNI_ERR, JNI_OK, status};
use crate::binding::{Env, Reference};

/// HotSpot's limit on the capacity that C may ask for. Local references themselves have none.
const MAX_LOCAL_CAPACITY: i32 = 65536;

pub fn class_of(thread: &mut Thread, object: Handle) -> Result<&'static Class> {
    Ok(object.class(thread))
}

pub fn is_instance_of(thread: &mut Thread, object: Option<Handle>, class: &'static Class) -> Result<bool> {
    Ok(object.is_none_or(|object| object.get(thread).is_instance_of(class)))
}

pub fn is_same(thread: &mut Thread, first: Option<Handle>, second: Option<Handle>) -> Result<bool> {
    Ok(first.map(|first| first.get(thread)) == second.map(|second| second.get(thread)))
}

pub fn monitor_enter(thread: &mut Thread, object: Option<Handle>) -> Result<i32> {
    status(object.map(|object| monitor::enter(thread, object)).ok_or_else(|| thread.throw_null_pointer()))
}

pub fn monitor_exit(thread: &mut Thread, object: Option<Handle>) -> Result<i32> {
    status(object.ok_or_else(|| thread.throw_null_pointer()).and_then(|object| monitor::exit(thread, object)))
}

pub fn new_local(_: &mut Thread, object: Option<Handle>) -> Result<Option<Handle>> {
    Ok(object)
}

pub fn delete_local(thread: &mut Thread, object: Option<Handle>) -> Result<()> {
    object.inspect(|&object| thread.delete_local_reference(object));
    Ok(())
}

pub fn ensure_capacity(_: &mut Thread, capacity: i32) -> Result<i32> {
    Ok(if (0..=MAX_LOCAL_CAPACITY).contains(&capacity) { JNI_OK } else { JNI_ERR })
}

pub fn push_frame(thread: &mut Thread, capacity: i32) -> Result<i32> {
    let status = ensure_capacity(thread, capacity)?;
    if status == JNI_OK {
        thread.push_local_frame();
    }
    Ok(status)
}

/// It frees handles below its own scope, which an adapter cannot.
pub unsafe extern "C" fn pop_frame(mut env: Env, result: Reference) -> Reference {
    let pop = |thread: &mut Thread| {
        // SAFETY: C passes a JNI reference.
        let result = unsafe { result.resolve(thread) }.map(|result| result.get(thread));
        thread.pop_local_frame();
        Reference::of(result.map(|result| thread.new_local_reference(result)))
    };
    // SAFETY: C passes the current thread's `JNIEnv*`.
    unsafe { env.as_mut().reenter(pop) }
}

fn add_root(thread: &mut Thread, table: &RootTable, object: Option<Handle>) -> Result<Option<Root>> {
    let root = object.map(|object| table.add(Some(object.get(thread))));
    root.map(|root| thread.require_metadata(root)).transpose()
}

pub fn new_global(thread: &mut Thread, object: Option<Handle>) -> Result<Reference> {
    Ok(Reference(add_root(thread, &vm().roots, object)?.map_or(0, Root::address)))
}

pub fn new_weak(thread: &mut Thread, object: Option<Handle>) -> Result<Reference> {
    Ok(add_root(thread, &vm().weak_roots, object)?.map_or(Reference::NULL, Reference::weak))
}

/// Deletes a global reference, strong or weak.
pub fn delete_global(_: &mut Thread, reference: Reference) -> Result<()> {
    let table = if reference.is_weak() { &vm().weak_roots } else { &vm().roots };
    if !reference.slot().is_null() {
        // SAFETY: C passes what `new_global` or `new_weak` gave it.
        table.remove(unsafe { Root::from_address(reference.slot() as usize) });
    }
    Ok(())
}

/// The `jobjectRefType`: invalid, local, global or weak.
pub fn reference_type(_: &mut Thread, reference: Reference) -> Result<i32> {
    Ok(match reference.0 {
        0 => 0,
        _ if reference.is_weak() => 3,
        address if vm().roots.contains(address) => 2,
        _ => 1,
    })
}
