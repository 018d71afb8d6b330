//! Exposes plain typed Rust functions, `fn(&mut Thread, A, B, ...) -> Result<R>`, to C and to Java.

mod c;
mod java;
mod registry;

pub use c::{Entry, Env, FromC, FunctionTable, IntoC, enter, entry, with_current_thread};
pub use java::{FromJava, IntoJava, JavaFunction, Native};
pub use merapi_runtime::native::Reference;
use merapi_runtime::{Class, Handle, Result, Thread, jdk};
pub use registry::find;

pub use crate::{export, natives};

/// The one value of a function item's type, so that an adapter needs no pointer to the function that it wraps.
#[inline(always)]
fn function_item<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0, "only a function item, or a closure that captures nothing, can be bound") };
    // SAFETY: the type has no bytes, is `Copy`, and whoever bound it held a value of it.
    unsafe { std::mem::zeroed() }
}

#[inline(always)]
fn non_null<T>(thread: &mut Thread, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| thread.throw_null_pointer())
}

#[inline(always)]
fn mirrored(thread: &mut Thread, mirror: Option<Handle>) -> Result<Option<&'static Class>> {
    match mirror.map(|mirror| mirror.get(thread)) {
        None => Ok(None),
        Some(mirror) if jdk::CLASS.get().is_some_and(|class| std::ptr::eq(class, mirror.class())) => {
            Ok(Some(mirror.mirrored()))
        }
        Some(_) => Err(thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, "Not a class")),
    }
}
