//! Direct byte buffers over memory that C owns.

use merapi_runtime::jdk::{self, BUFFER_ADDRESS, BUFFER_CAPACITY};
use merapi_runtime::{Handle, Obj, Result, Thread, known_classes};

known_classes! {
    DIRECT_BUFFER = "sun/nio/ch/DirectBuffer";
    DIRECT_BYTE_BUFFER = "java/nio/DirectByteBuffer";
}

pub fn new_direct_buffer(thread: &mut Thread, address: usize, capacity: i64) -> Result<Handle> {
    let capacity = i32::try_from(capacity).map_err(|_| {
        thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, format_args!("A buffer cannot have a capacity of {capacity}"))
    })?;
    let class = DIRECT_BYTE_BUFFER.load(thread)?;
    let (descriptor, capacity) =
        if jdk::release() < 21 { ("(JI)V", capacity.into()) } else { ("(JJ)V", i64::from(capacity).into()) };
    thread.construct(class, descriptor, &[(address as i64).into(), capacity])
}

fn direct(thread: &Thread, buffer: Option<Handle>) -> Option<Obj<'_>> {
    buffer.map(|buffer| buffer.get(thread)).filter(|buffer| DIRECT_BUFFER.is_superclass_of(buffer.class()))
}

pub fn address(thread: &mut Thread, buffer: Option<Handle>) -> Result<i64> {
    Ok(direct(thread, buffer).map_or(0, |buffer| buffer.get(&BUFFER_ADDRESS)))
}

pub fn capacity(thread: &mut Thread, buffer: Option<Handle>) -> Result<i64> {
    Ok(direct(thread, buffer).map_or(-1, |buffer| buffer.get(&BUFFER_CAPACITY).into()))
}
