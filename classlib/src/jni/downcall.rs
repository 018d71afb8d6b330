//! Binding a native method to its JNI function.

use std::sync::atomic::Ordering;

use merapi_runtime::native::{JniFunction, Signature};
use merapi_runtime::{Arguments, Method, NativeFunction, Result, Thread, Value};

/// Makes the JNI function at `address` the body of `method`.
pub fn bind(thread: &mut Thread, method: &'static Method, address: usize) -> Result<NativeFunction> {
    let function = JniFunction { address, signature: Signature::of_jni(method).intern().get() };
    let function = thread.require_metadata(method.class().cohort.arena.place(function))?;
    method.native_data.store(&raw const *function as usize, Ordering::Release);
    method.set_native(Some(call));
    Ok(call)
}

/// Makes both tiers link the method again at its next call.
pub fn unbind(method: &Method) {
    method.native_data.store(0, Ordering::Release);
    method.set_native(None);
}

fn call(thread: &mut Thread, method: &'static Method, arguments: Arguments) -> Result<Value> {
    // SAFETY: the field holds zero, or what `bind` has stored.
    match unsafe { (method.native_data.load(Ordering::Acquire) as *const JniFunction).as_ref() } {
        // SAFETY: the signature is the method's, and the library that bound the function answers for that.
        Some(bound) => unsafe { crate::downcall::call(thread, bound.signature, bound.address, method, arguments) },
        None => super::link_native(thread, method)?(thread, method, arguments),
    }
}
