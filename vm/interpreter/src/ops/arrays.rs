//! Array elements and lengths.

use std::sync::atomic::Ordering::Relaxed;

use merapi_runtime::classfile::BasicType;
use merapi_runtime::heap::layout::ARRAY_BASE;
use merapi_runtime::{Obj, Thread, jdk};

use super::arithmetic::Unary;
use super::for_stored_type;
use crate::machine::{Exit, Frame, Handler, Op, Ref, Slot, Stored};
use crate::unwind::null_pointer;

pub struct Element {
    /// Where a load puts the element, or a store takes it from.
    pub value: Slot,
    pub array: Slot,
    pub index: Slot,
}

/// The array and the address of its element, unless the access must throw.
#[inline(always)]
fn locate<'t, T: Stored>(op: Op<Element>, frame: Frame) -> Option<(Obj<'t>, usize)> {
    let (array, index) = (frame.object(op.array)?, frame.get::<i32>(op.index) as u32 as usize);
    (index < array.length()).then(|| (array, array.address() + ARRAY_BASE + index * T::SIZE))
}

#[cold]
#[inline(never)]
extern "C" fn bad_access(op: Op<Element>, frame: Frame, thread: &mut Thread) -> Exit {
    op.in_vm(frame, thread, |op, frame, thread| {
        let array = frame.object(op.array).ok_or_else(|| thread.throw_null_pointer())?;
        let message = format!("Index {} out of bounds for length {}", frame.get::<i32>(op.index), array.length());
        Err(thread.throw(&jdk::ARRAY_INDEX_OUT_OF_BOUNDS_EXCEPTION, message))
    })
}

extern "C" fn load<T: Stored>(op: Op<Element>, frame: Frame, thread: &mut Thread) -> Exit {
    let Some((_, address)) = locate::<T>(op, frame) else { return bad_access(op, frame, thread) };
    frame.set(op.value, T::load(address, Relaxed));
    op.next(frame, thread)
}

extern "C" fn store<T: Stored>(op: Op<Element>, frame: Frame, thread: &mut Thread) -> Exit {
    let Some((_, address)) = locate::<T>(op, frame) else { return bad_access(op, frame, thread) };
    frame.get::<T>(op.value).store(address, Relaxed);
    op.next(frame, thread)
}

/// `bastore` serves arrays of booleans too, which keep only the lowest bit.
extern "C" fn store_byte(op: Op<Element>, frame: Frame, thread: &mut Thread) -> Exit {
    let Some((array, address)) = locate::<i8>(op, frame) else { return bad_access(op, frame, thread) };
    let is_boolean = array.class().component().is_some_and(|component| component.basic_type() == BasicType::Boolean);
    (frame.get::<i8>(op.value) & if is_boolean { 1 } else { -1 }).store(address, Relaxed);
    op.next(frame, thread)
}

extern "C" fn store_reference(op: Op<Element>, frame: Frame, thread: &mut Thread) -> Exit {
    let Some((array, address)) = locate::<Ref>(op, frame) else { return bad_access(op, frame, thread) };
    let value: Ref = frame.get(op.value);
    let is_accepted = |value: Obj<'_>| array.class().component().and_then(|each| value.class().quick_subtype_of(each));
    if value.object().is_some_and(|value| is_accepted(value) != Some(true)) {
        return check_store(op, frame, thread);
    }
    value.store(address, Relaxed);
    op.next(frame, thread)
}

#[cold]
#[inline(never)]
extern "C" fn check_store(op: Op<Element>, frame: Frame, thread: &mut Thread) -> Exit {
    op.in_vm(frame, thread, |op, frame, thread| match (frame.object(op.array), frame.object(op.value)) {
        (Some(array), Some(value)) if !array.accepts(value) => {
            Err(thread.throw(&jdk::ARRAY_STORE_EXCEPTION, value.class()))
        }
        _ => Ok(store::<Ref>),
    })
}

pub fn load_handler(element: BasicType) -> Handler<Element> {
    for_stored_type!(element, load)
}

pub fn store_handler(element: BasicType) -> Handler<Element> {
    match element {
        BasicType::Byte => store_byte,
        BasicType::Reference => store_reference,
        _ => for_stored_type!(element, store),
    }
}

pub extern "C" fn length(op: Op<Unary>, frame: Frame, thread: &mut Thread) -> Exit {
    let Some(array) = frame.object(op.source) else { return null_pointer(op, frame, thread) };
    frame.set(op.target, array.length() as u64);
    op.next(frame, thread)
}
