//! Defining and finding classes for `ClassLoader`, `Lookup` and `Class.forName`.

use std::ffi::CStr;

use merapi_runtime::classfile::{BasicType, mutf8};
use merapi_runtime::memory::{Cohort, Nascent};
use merapi_runtime::{Class, Definition, Handle, Hidden, Loader, Result, Thread, jdk, link, string};

use crate::export;

const NESTMATE: i32 = 1;
const HIDDEN: i32 = 2;
const STRONG: i32 = 4;
const VM_ANNOTATIONS: i32 = 8;

type Found = Option<&'static Class>;

export! {
    JVM_DefineClassWithSource =>
        define(Option<&CStr>, Option<Handle>, *const u8, i32, Option<Handle>, Option<&CStr>) -> &'static Class;
    JVM_LookupDefineClass => define_for_lookup(
        &'static Class, Option<&CStr>, *const u8, i32, Option<Handle>, bool, i32, Option<Handle>
    ) -> &'static Class;
    JVM_FindClassFromBootLoader => find_in_boot_loader(Option<&CStr>) -> Found;
    JVM_FindClassFromCaller => for_name(Option<&CStr>, bool, Option<Handle>, Found) -> &'static Class;
    JVM_FindPrimitiveClass => find_primitive(&CStr) -> &'static Class;
    JVM_FindLoadedClass => find_loaded(Option<Handle>, Option<Handle>) -> Found;
}

fn loader_of(thread: &Thread, object: Option<Handle>) -> &'static Loader {
    Loader::of(object.map(|object| object.get(thread)))
}

/// A copy of the class file that lives as long as the cohort.
fn keep(thread: &mut Thread, cohort: &Cohort, bytes: *const u8, length: i32) -> Result<&'static [u8]> {
    let bytes = match usize::try_from(length) {
        // SAFETY: libjava passes a buffer of this length.
        Ok(length @ 1..) => unsafe { std::slice::from_raw_parts(bytes, length) },
        _ => &[],
    };
    let copy = cohort.arena.place_all(bytes.iter().copied());
    thread.require_metadata(copy)
}

pub(crate) fn define(
    thread: &mut Thread,
    name: Option<&CStr>,
    object: Option<Handle>,
    bytes: *const u8,
    length: i32,
    protection_domain: Option<Handle>,
    source: Option<&CStr>,
) -> Result<&'static Class> {
    let loader = loader_of(thread, object);
    let (name, bytes) = (name.map(CStr::to_bytes), keep(thread, loader.cohort, bytes, length)?);
    let source = &source.map_or("__JVM_DefineClass__".into(), CStr::to_string_lossy);
    let definition = Definition { loader, name, bytes, protection_domain, hidden: None, source };
    match object {
        Some(object) => Loader::with_lock(thread, object, |thread| definition.define(thread)),
        None => definition.define(thread),
    }
}

/// What only a hidden class may ask for.
fn misused_flag(flags: i32, class_data: Option<Handle>) -> Option<&'static str> {
    let misuses = [
        (class_data.is_some(), "classData is only applicable for hidden classes"),
        (flags & NESTMATE != 0, "dynamic nestmate is only applicable for hidden classes"),
        (flags & STRONG == 0, "an ordinary class must be strongly referenced by its defining loader"),
        (flags & VM_ANNOTATIONS != 0, "vm annotations only allowed for hidden classes"),
    ];
    misuses.into_iter().find(|(is_misused, _)| flags & HIDDEN == 0 && *is_misused).map(|(_, message)| message)
}

#[expect(clippy::too_many_arguments, reason = "libjava sets the signature")]
fn define_for_lookup(
    thread: &mut Thread,
    lookup: &'static Class,
    name: Option<&CStr>,
    bytes: *const u8,
    length: i32,
    protection_domain: Option<Handle>,
    initialize: bool,
    flags: i32,
    class_data: Option<Handle>,
) -> Result<&'static Class> {
    if let Some(message) = misused_flag(flags, class_data) {
        return Err(thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, message));
    }
    let nest_host = (flags & NESTMATE != 0).then(|| lookup.nest_host(thread)).transpose()?;
    let (loader, name, source) = (lookup.loader, name.map(CStr::to_bytes), &lookup.java_name());
    let own = (flags & STRONG == 0).then(|| Cohort::for_hidden_class(loader)).flatten();
    let cohort = own.as_ref().map_or(loader.cohort, Nascent::cohort);
    let hidden = (flags & HIDDEN != 0).then_some(Hidden { nest_host, class_data, is_trusted: false, cohort });
    let bytes = keep(thread, cohort, bytes, length)?;
    let class = Definition { loader, name, bytes, protection_domain, hidden, source }.define(thread)?;
    if class.package != lookup.package {
        let message = "Lookup class and defined class are in different packages";
        return Err(thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, message));
    }
    if initialize { class.initialize(thread) } else { class.link(thread) }.map(|()| class)
}

fn find_in_boot_loader(thread: &mut Thread, name: Option<&CStr>) -> Result<Found> {
    name.map_or(Ok(None), |name| Loader::boot().load(thread, name.to_bytes()))
}

fn for_name(
    thread: &mut Thread,
    name: Option<&CStr>,
    initialize: bool,
    loader: Option<Handle>,
    caller: Found,
) -> Result<&'static Class> {
    let (name, loader) = (name.unwrap_or_default().to_bytes(), loader_of(thread, loader));
    if name.len() > usize::from(u16::MAX) {
        let message = format!("Class name exceeds maximum length of {}: {}", u16::MAX, mutf8::display(name));
        return Err(thread.throw(&jdk::CLASS_NOT_FOUND_EXCEPTION, message));
    }
    let class = loader.load(thread, name)?;
    let class = class.ok_or_else(|| thread.throw(&jdk::CLASS_NOT_FOUND_EXCEPTION, mutf8::display(name)))?;
    if let Some(caller) = caller {
        link::check_package_access(thread, loader, caller, class)?;
    }
    if initialize {
        class.initialize(thread)?;
    }
    Ok(class)
}

/// A binary name as an internal one.
pub(crate) fn internal_name(thread: &Thread, name: Handle) -> Vec<u8> {
    let mut name = string::to_mutf8(name.get(thread));
    name.iter_mut().filter(|byte| **byte == b'.').for_each(|byte| *byte = b'/');
    name
}

fn find_loaded(thread: &mut Thread, loader: Option<Handle>, name: Option<Handle>) -> Result<Found> {
    let loader = Loader::existing(loader.map(|loader| loader.get(thread)));
    Ok(loader.zip(name).and_then(|(loader, name)| loader.find_loaded(&internal_name(thread, name))))
}

fn find_primitive(thread: &mut Thread, name: &CStr) -> Result<&'static Class> {
    let mut types = b"ZBCSIJFDV".chunks(1).map(BasicType::of);
    let found = types.find(|primitive| primitive.java_name().as_bytes() == name.to_bytes()).map(Class::primitive);
    found.ok_or_else(|| thread.throw(&jdk::CLASS_NOT_FOUND_EXCEPTION, name.to_string_lossy()))
}
