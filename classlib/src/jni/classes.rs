//! Classes, and the ids of their methods and fields.

use std::ffi::CStr;

use merapi_runtime::classfile::{descriptor, mutf8};
use merapi_runtime::jdk::{self, CLASS_LOADER};
use merapi_runtime::{Class, Field, Handle, Loader, Method, Result, Thread, known_classes, known_methods, link};

use crate::{lang, reflect};

known_classes! {
    NATIVE_LIBRARIES = "jdk/internal/loader/NativeLibraries";
}

known_methods! {
    CLASS_LOADING_LIBRARY = NATIVE_LIBRARIES."getFromClass" "()Ljava/lang/Class;";
    SYSTEM_LOADER = CLASS_LOADER."getSystemClassLoader" "()Ljava/lang/ClassLoader;";
}

pub fn define(
    thread: &mut Thread,
    name: Option<&CStr>,
    loader: Option<Handle>,
    bytes: *const u8,
    length: i32,
) -> Result<&'static Class> {
    lang::classes::define(thread, name, loader, bytes, length, None, None)
}

/// The loader of the running native method. `JNI_OnLoad` gets its library's, and an attached thread the system's.
fn context_loader(thread: &mut Thread) -> Result<&'static Loader> {
    let caller = thread.java_frames().next().map(|frame| frame.method.class());
    Ok(match caller {
        Some(class) if class.loader.is_boot() && class.name == NATIVE_LIBRARIES.name() => {
            let mirror = CLASS_LOADING_LIBRARY.call(thread, &[])?.object();
            mirror.map_or(class, |mirror| mirror.get(thread).mirrored()).loader
        }
        Some(class) => class.loader,
        None => Loader::of(SYSTEM_LOADER.call(thread, &[])?.object().map(|loader| loader.get(thread))),
    })
}

pub fn find(thread: &mut Thread, name: Option<&CStr>) -> Result<&'static Class> {
    thread.check()?;
    let name = name.ok_or_else(|| thread.throw(&jdk::NO_CLASS_DEF_FOUND_ERROR, "No class name given"))?.to_bytes();
    let class = context_loader(thread)?.resolve(thread, descriptor::class_name(name).unwrap_or(name))?;
    class.initialize(thread).map(|()| class)
}

pub fn superclass(_: &mut Thread, class: &'static Class) -> Result<Option<&'static Class>> {
    Ok(class.visible_superclass())
}

pub fn is_assignable(_: &mut Thread, from: &'static Class, to: &'static Class) -> Result<bool> {
    Ok(from == to || !from.is_primitive() && !to.is_primitive() && from.is_subtype_of(to))
}

pub fn module(thread: &mut Thread, class: &'static Class) -> Result<Option<Handle>> {
    Ok(thread.root_nullable(class.module().object(thread)))
}

pub fn method_id<const STATIC: bool>(
    thread: &mut Thread,
    class: &'static Class,
    name: Option<&CStr>,
    descriptor: &CStr,
) -> Result<*const Method> {
    thread.check()?;
    class.initialize(thread)?;
    let (name, descriptor) = (name.unwrap_or(c"<init>").to_bytes(), descriptor.to_bytes());
    let fits = |method: &&Method| method.access.is_static() == STATIC && method.descriptor() == descriptor;
    link::find_method(class, name, descriptor).filter(fits).map(std::ptr::from_ref).ok_or_else(|| {
        let message = [if STATIC { &b"static "[..] } else { b"" }, &class.descriptor(), b".", name, descriptor];
        thread.throw(&jdk::NO_SUCH_METHOD_ERROR, mutf8::display(&message.concat()))
    })
}

pub fn field_id<const STATIC: bool>(
    thread: &mut Thread,
    class: &'static Class,
    name: &CStr,
    descriptor: &CStr,
) -> Result<*const Field> {
    thread.check()?;
    class.initialize(thread)?;
    let (name, descriptor) = (name.to_bytes(), descriptor.to_bytes());
    // A field of the other kind does not hide one further up.
    let fits = |field: &&Field| field.access.is_static() == STATIC;
    let Some(field) = class.ancestry().find_map(|class| class.find_field(name, descriptor).filter(fits)) else {
        let (name, descriptor) = (mutf8::display(name), mutf8::display(descriptor));
        let message = if STATIC { name } else { format!("{class}.{name} {descriptor}") };
        return Err(thread.throw(&jdk::NO_SUCH_FIELD_ERROR, message));
    };
    field.class().initialize(thread).map(|()| &raw const *field)
}

pub fn from_reflected_method(thread: &mut Thread, executable: Handle) -> Result<*const Method> {
    let Some(method) = reflect::method_of(executable.get(thread)) else { return Ok(std::ptr::null()) };
    method.class().initialize(thread).map(|()| &raw const *method)
}

pub fn from_reflected_field(thread: &mut Thread, field: Handle) -> Result<*const Field> {
    let Some(field) = reflect::field_of(field.get(thread)) else { return Ok(std::ptr::null()) };
    field.class().initialize(thread).map(|()| &raw const *field)
}

pub fn to_reflected_method(thread: &mut Thread, _class: Option<Handle>, method: &'static Method) -> Result<Handle> {
    reflect::method_object(thread, method)
}

pub fn to_reflected_field(thread: &mut Thread, _class: Option<Handle>, field: &'static Field) -> Result<Handle> {
    reflect::field_object(thread, field)
}
