//! The system properties and arguments that the VM hands to the JDK.

use std::ffi::{CString, OsStr, OsString, c_char};
use std::os::unix::ffi::OsStrExt;

use merapi_options::{Action, ExecutionMode, Main, Properties};
use merapi_runtime::{Handle, Result, Thread, jdk, known_classes, known_methods, string};

use crate::binding::{Env, Reference};
use crate::library::library;
use crate::{export, java_home, jni, options};

known_classes! {
    PROPERTIES = "java/util/Properties";
}

known_methods! {
    SET_PROPERTY = PROPERTIES."setProperty" "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/Object;";
}

export! {
    JVM_GetProperties => properties() -> Handle;
    JVM_GetVmArguments => vm_arguments() -> Handle;
    JVM_InitAgentProperties => agent_properties(Handle) -> Handle;
    JVM_GetTemporaryDirectory => temporary_directory() -> Handle;
}

/// `LD_LIBRARY_PATH`, then the places where distributions keep JNI libraries.
fn library_path() -> OsString {
    let mut path = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    if !path.is_empty() {
        path.push(":");
    }
    let triple = format!("{}-linux-gnu", std::env::consts::ARCH);
    path.push(format!("/usr/java/packages/lib:/usr/lib/{triple}/jni:/lib/{triple}:/usr/lib/{triple}:"));
    path.push("/usr/lib/jni:/usr/lib64:/lib64:/lib:/usr/lib");
    path
}

fn all_properties() -> Properties {
    let mut properties = Properties::default();
    let mode = options().compiler.mode;
    let info = match mode {
        ExecutionMode::Mixed => "mixed mode",
        ExecutionMode::Interpreted => "interpreted mode",
        ExecutionMode::Compiled => "compiled mode",
    };
    properties.set("java.home", java_home());
    properties.set("sun.boot.library.path", java_home().join("lib"));
    properties.set("java.library.path", library_path());
    properties.set("java.class.path", "");
    properties.set("java.vm.info", info);
    if mode != ExecutionMode::Interpreted {
        properties.set("sun.management.compiler", "Merapi Cranelift Compiler");
    }
    options().properties.iter().for_each(|(name, value)| properties.set(name, value));
    if matches!(options().action, Action::Run(Main::Source(_))) && jdk::release() >= 25 {
        properties.set("sun.java.launcher.mode", "source");
    }
    // The command line cannot change these.
    properties.set("java.vm.specification.name", "Java Virtual Machine Specification");
    properties.set("java.vm.specification.vendor", "Oracle Corporation");
    properties.set("java.vm.specification.version", library().jdk.feature_version.to_string());
    properties.set("java.vm.name", "Merapi 64-Bit VM");
    properties.set("java.vm.vendor", "The Merapi project");
    properties.set("java.vm.version", env!("CARGO_PKG_VERSION"));
    properties.set("jdk.debug", "release");
    properties
}

fn platform_strings(thread: &mut Thread, texts: Vec<&OsStr>) -> Result<Handle> {
    let class = jdk::STRING.load(thread)?;
    thread.new_array_from(class, texts, platform_string)
}

/// Text of the command line or the environment, in the locale's encoding.
fn platform_string(thread: &mut Thread, text: &OsStr) -> Result<Option<Handle>> {
    match text.as_bytes() {
        ascii if ascii.is_ascii() => string::from_mutf8(thread, ascii).map(Some),
        other => decode(thread, other),
    }
}

/// Leaves the decoding to libjava, which can do it before any `Charset` exists.
fn decode(thread: &mut Thread, text: &[u8]) -> Result<Option<Handle>> {
    let (Some(function), Ok(text)) = (jni::find_in_java_library("JNU_NewStringPlatform"), CString::new(text)) else {
        return Err(thread.throw(&jdk::INTERNAL_ERROR, "libjava cannot decode the command line"));
    };
    // SAFETY: this is its type in jni_util.h.
    let function: unsafe extern "C" fn(Env, *const c_char) -> Reference = unsafe { std::mem::transmute(function) };
    let env = Env::from(&mut *thread);
    // SAFETY: it is called as native code, and gives null or a local reference.
    let string = unsafe { thread.blocking(|| function(env, text.as_ptr())).resolve(thread) };
    thread.check().map(|()| string)
}

/// Names and values, in turn.
fn properties(thread: &mut Thread) -> Result<Handle> {
    platform_strings(thread, all_properties().iter().flat_map(|(name, value)| [name, value]).collect())
}

fn vm_arguments(thread: &mut Thread) -> Result<Handle> {
    platform_strings(thread, options().vm_arguments.iter().map(OsString::as_os_str).collect())
}

fn agent_properties(thread: &mut Thread, properties: Handle) -> Result<Handle> {
    let command = options().properties.get("sun.java.command").unwrap_or_default();
    let arguments = options().vm_arguments.join(OsStr::new(" "));
    for (name, value) in [("sun.java.command", command), ("sun.jvm.flags", "".as_ref()), ("sun.jvm.args", &arguments)] {
        let (name, value) = (string::from_str(thread, name)?, platform_string(thread, value)?);
        SET_PROPERTY.call(thread, &[properties.into(), name.into(), value.into()])?;
    }
    Ok(properties)
}

/// Where tools look for a VM's files, whatever `java.io.tmpdir` says.
fn temporary_directory(thread: &mut Thread) -> Result<Handle> {
    string::from_str(thread, "/tmp")
}
