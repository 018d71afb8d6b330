//! Finding the body of a native method: among the VM's own, by its JNI name, or through `RegisterNatives`.

use std::ffi::{CStr, c_char};
use std::fmt::Write;

use merapi_runtime::classfile::{descriptor, mutf8};
use merapi_runtime::jdk::{self, CLASS_LOADER};
use merapi_runtime::{Class, Method, NativeFunction, Polymorphic, Result, Thread, Value, known_methods, link, string};

use super::{JNI_OK, downcall, items, libraries, status};
use crate::{binding, foreign};

known_methods! {
    FIND_NATIVE = CLASS_LOADER."findNative" "(Ljava/lang/ClassLoader;Ljava/lang/String;)J";
    FIND_AND_CHECK_NATIVE = CLASS_LOADER."findNative"
        "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J";
}

/// What to run for a native method that has not been registered.
pub fn link_native(thread: &mut Thread, method: &'static Method) -> Result<NativeFunction> {
    if let Some(function) = binding::find(method) {
        return Ok(function);
    }
    if method.polymorphic == Some(Polymorphic::LinkToNative) {
        return Ok(foreign::link_to_native);
    }
    let names = jni_names(method.class().name, method.name(), method.descriptor());
    if method.class().loader.is_boot()
        && let Some(function) = names.iter().find_map(|name| libraries::find_in_java_library(name))
    {
        return downcall::bind(thread, method, function);
    }
    for name in &names {
        let function = thread.scope(|thread| {
            let loader = thread.root_nullable(method.class().loader.object(thread));
            let name = string::from_str(thread, name)?;
            if jdk::release() < 25 {
                return FIND_NATIVE.call(thread, &[loader.into(), name.into()]).map(Value::long);
            }
            // JDK 25 asks whether the class may use native code.
            let (class, java_name) = (method.class().mirror_handle(), string::from_mutf8(thread, method.name())?);
            FIND_AND_CHECK_NATIVE
                .call(thread, &[loader.into(), class.into(), name.into(), java_name.into()])
                .map(Value::long)
        })?;
        if function != 0 {
            return downcall::bind(thread, method, function as usize);
        }
    }
    Err(thread.throw(&jdk::UNSATISFIED_LINK_ERROR, format_args!("'{}'", method.source_name())))
}

/// The short name of a method's JNI function, and then the long one, as far as they can be spelled.
fn jni_names(class: &[u8], name: &[u8], method_descriptor: &[u8]) -> Vec<String> {
    let short = escape(class).zip(escape(name)).map(|(class, name)| format!("Java_{class}_{name}"));
    let parameters = escape(&descriptor::parameters(method_descriptor).collect::<Vec<_>>().concat());
    let long = short.as_ref().zip(parameters).map(|(short, parameters)| format!("{short}__{parameters}"));
    short.into_iter().chain(long).collect()
}

/// `None` if a part of the name starts with a digit that would read as an escape.
fn escape(name: &[u8]) -> Option<String> {
    let (mut escaped, mut starts_part) = (String::new(), true);
    for unit in mutf8::to_utf16(name) {
        match u8::try_from(unit) {
            Ok(b'0'..=b'3') if starts_part => return None,
            Ok(b'/') => escaped.push('_'),
            Ok(b'_') => escaped.push_str("_1"),
            Ok(b';') => escaped.push_str("_2"),
            Ok(b'[') => escaped.push_str("_3"),
            Ok(plain) if plain.is_ascii_alphanumeric() => escaped.push(plain.into()),
            _ => write!(escaped, "_0{unit:04x}").ok()?,
        }
        starts_part = unit == u16::from(b'/');
    }
    Some(escaped)
}

/// A `JNINativeMethod`.
#[repr(C)]
pub struct Registration {
    name: *const c_char,
    descriptor: *const c_char,
    function: usize,
}

pub fn register_natives(
    thread: &mut Thread,
    class: &'static Class,
    registrations: *const Registration,
    count: i32,
) -> Result<i32> {
    // SAFETY: C passes this many registrations.
    status(unsafe { items(registrations, count) }.iter().try_for_each(|entry| {
        // SAFETY: each has two strings.
        let [name, descriptor] = [entry.name, entry.descriptor].map(|text| unsafe { CStr::from_ptr(text) }.to_bytes());
        let method = link::find_method(class, name, descriptor).filter(|method| method.descriptor() == descriptor);
        match method.filter(|method| method.access.is_native()) {
            Some(method) => register(thread, method, entry.function),
            None => {
                let signature = descriptor::source_method(class.name, name, descriptor);
                let fault = method.map_or("name or signature does not match", |_| "is not declared as native");
                Err(thread.throw(&jdk::NO_SUCH_METHOD_ERROR, format_args!("Method '{signature}' {fault}")))
            }
        }
    }))
}

fn register(thread: &mut Thread, method: &'static Method, function: usize) -> Result<()> {
    match function {
        0 => downcall::unbind(method),
        _ if binding::find(method).is_some() => {}
        _ => drop(downcall::bind(thread, method, function)?),
    }
    Ok(())
}

pub fn unregister_natives(_: &mut Thread, class: &'static Class) -> Result<i32> {
    class.methods.iter().filter(|method| method.access.is_native()).for_each(downcall::unbind);
    Ok(JNI_OK)
}

#[cfg(test)]
mod tests {
    use super::jni_names;

    #[test]
    fn names_are_escaped() {
        let names = jni_names(b"p/q_r/A$B", "f\u{e9}".as_bytes(), b"(I[Ljava/lang/String;)V");
        assert_eq!(names, ["Java_p_q_1r_A_00024B_f_000e9", "Java_p_q_1r_A_00024B_f_000e9__I_3Ljava_lang_String_2"]);
    }

    #[test]
    fn a_name_that_would_read_as_an_escape_is_not_looked_up() {
        assert!(jni_names(b"p/1A", b"f", b"()V").is_empty());
        assert_eq!(jni_names(b"A", b"f", b"(Lp/1B;)V"), ["Java_A_f"]);
    }
}
