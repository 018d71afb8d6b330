//! Throwing and catching from C.

use std::ffi::CStr;

use merapi_runtime::jdk::{self, THROWABLE};
use merapi_runtime::{Class, Handle, Result, Thread, known_methods, string};

use super::{JNI_ERR, JNI_OK};
use crate::binding::Env;

known_methods! {
    PRINT_STACK_TRACE = THROWABLE."printStackTrace" "()V";
}

pub fn throw(thread: &mut Thread, exception: Handle) -> Result<i32> {
    if !THROWABLE.is_superclass_of(exception.class(thread)) {
        return Ok(JNI_ERR);
    }
    thread.throw_object(exception);
    Ok(JNI_OK)
}

pub fn throw_new(thread: &mut Thread, class: &'static Class, message: Option<&CStr>) -> Result<i32> {
    thread.clear_exception();
    let exception = match message {
        None => thread.construct(class, "()V", &[]),
        Some(message) => string::from_mutf8(thread, message.to_bytes())
            .and_then(|message| thread.construct(class, "(Ljava/lang/String;)V", &[message.into()])),
    };
    exception.map_or(Ok(JNI_ERR), |exception| throw(thread, exception))
}

pub fn occurred(thread: &mut Thread) -> Result<Option<Handle>> {
    Ok(thread.root_nullable(thread.exception()))
}

/// C asks this after most calls. A collection never makes the field zero, so the thread can stay in native code.
pub unsafe extern "C" fn check(env: Env) -> u8 {
    // SAFETY: C passes the current thread's `JNIEnv*`.
    unsafe { env.as_ref() }.check().is_err().into()
}

pub fn clear(thread: &mut Thread) -> Result<()> {
    thread.clear_exception();
    Ok(())
}

pub fn describe(thread: &mut Thread) -> Result<()> {
    let Err(thrown) = thread.check() else { return Ok(()) };
    let exception = thread.catch(thrown);
    let name = thread.object().and_then(|object| object.get(&jdk::THREAD_NAME)).map(string::to_string);
    eprint!("Exception in thread \"{}\" ", name.unwrap_or_default());
    PRINT_STACK_TRACE.call(thread, &[exception.into()]).map(drop).or_else(|_| clear(thread))
}

pub fn fatal_error(thread: &mut Thread, message: Option<&CStr>) -> Result<()> {
    merapi_runtime::report!("FATAL ERROR in native method: {}", message.unwrap_or_default().to_string_lossy());
    thread.java_frames().for_each(|frame| merapi_runtime::report!("\tat {}", frame.method));
    std::process::abort()
}
