//! The functions on classes, class loaders and objects.

use std::ffi::{OsStr, c_char};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use merapi_runtime::jdk::{self, CLASS_LOADER};
use merapi_runtime::{Class, Loader, Thread, Transformed, known_methods, link, string};

use super::environment::{Capability, Environment, reserve};
use super::events::{Arrival, is_live};
use super::{Error, Out, Outcome, Status, give, in_vm, status, text_from};
use crate::binding::Reference;
use crate::jni::items;
use crate::library::library;

known_methods! {
    SYSTEM_LOADER = CLASS_LOADER."getSystemClassLoader" "()Ljava/lang/ClassLoader;";
}

/// A reference that an agent has passed, and so null or a valid one.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Passed(Reference);

impl Passed {
    fn object(self, thread: &Thread) -> Option<merapi_runtime::Obj<'_>> {
        // SAFETY: only C makes values of this type.
        unsafe { self.0.resolve(thread) }.map(|handle| handle.get(thread))
    }

    fn class(self, thread: &Thread) -> Outcome<&'static Class> {
        let mirror = self.object(thread).filter(|object| jdk::CLASS.is_superclass_of(object.class()));
        Ok(mirror.ok_or(Error::InvalidClass)?.mirrored())
    }

    fn modifiable_class(self, thread: &Thread) -> Outcome<&'static Class> {
        Some(self.class(thread)?).filter(|class| is_modifiable(class)).ok_or(Error::UnmodifiableClass)
    }
}

fn is_modifiable(class: &Class) -> bool {
    class.file.is_some() && !class.is_hidden()
}

pub(super) extern "C" fn is_modifiable_class(_: &Environment, class: Passed, result: Out<u8>) -> Status {
    in_vm(|thread| give(result, is_modifiable(class.class(thread)?).into()))
}

pub(super) extern "C" fn object_size(_: &Environment, object: Passed, result: Out<i64>) -> Status {
    in_vm(|thread| give(result, object.object(thread).ok_or(Error::InvalidObject)?.as_object_ref().size() as i64))
}

fn give_classes(thread: &Thread, classes: &[&Class], count: Out<i32>, result: Out<*mut Reference>) -> Outcome {
    give(count, classes.len() as i32)?;
    let array = reserve::<Reference>(classes.len())?;
    for (index, class) in classes.iter().enumerate() {
        // SAFETY: the array has room for every class.
        unsafe { array.add(index).write(Reference::of(Some(thread.root(class.mirror(thread))))) };
    }
    give(result, array)
}

pub(super) extern "C" fn loaded_classes(_: &Environment, count: Out<i32>, result: Out<*mut Reference>) -> Status {
    in_vm(|thread| {
        let mut classes = Vec::new();
        Loader::for_each(|loader| classes.extend(loader.defined_classes()));
        classes.retain(|class| !class.is_primitive());
        give_classes(thread, &classes, count, result)
    })
}

pub(super) extern "C" fn initiated_classes(
    _: &Environment,
    loader: Passed,
    count: Out<i32>,
    result: Out<*mut Reference>,
) -> Status {
    in_vm(|thread| {
        let with_arrays = |class| std::iter::successors(Some(class), |class: &&Class| class.existing_array_class());
        let classes = Loader::of(loader.object(thread)).initiated_classes();
        give_classes(thread, &classes.into_iter().flat_map(with_arrays).collect::<Vec<_>>(), count, result)
    })
}

pub(super) unsafe extern "C" fn named_module(
    _: &Environment,
    loader: Passed,
    package: *const c_char,
    result: Out<Reference>,
) -> Status {
    in_vm(|thread| {
        // SAFETY: the agent passes a string.
        let package = Loader::of(loader.object(thread)).find_package(unsafe { text_from(package) }?);
        let module = package.map(|package| package.module()).filter(|module| module.is_named());
        give(result, Reference::of(thread.root_nullable(module.and_then(|module| module.object(thread)))))
    })
}

/// Shows agents the file that is to replace that of `class`: `new`, or for a retransformation its own.
fn transform(thread: &mut Thread, class: &'static Class, new: Option<&[u8]>) -> Outcome<(&'static Class, Transformed)> {
    let (loader, is_retransformation) = (class.loader, new.is_none());
    let bytes = match new {
        Some(new) => class.cohort.arena.place_all(new.iter().copied()).ok_or(Error::OutOfMemory)?,
        None => class.current().base(),
    };
    let transformed = thread.scope(|thread| {
        let protection_domain = thread.root_nullable(class.mirror(thread).get(&jdk::CLASS_PROTECTION_DOMAIN));
        let (name, redefined) = (Some(class.name), Some(class));
        Arrival { loader, name, protection_domain, redefined, is_retransformation }.transform(thread, bytes)
    });
    Ok((class, transformed?))
}

fn replace_files(thread: &mut Thread, requests: impl Iterator<Item = (Passed, Option<&'static [u8]>)>) -> Outcome {
    let requests = requests.map(|(class, new)| Ok((class.modifiable_class(thread)?, new)));
    let changes = requests.collect::<Outcome<Vec<_>>>()?.into_iter().map(|(class, new)| transform(thread, class, new));
    let changes = changes.collect::<Outcome<Vec<_>>>()?;
    Ok(thread.scope(|thread| thread.redefine(&changes))?)
}

/// A `jvmtiClassDefinition`.
#[repr(C)]
pub struct ClassDefinition {
    class: Passed,
    length: i32,
    bytes: *const u8,
}

pub(super) unsafe extern "C" fn redefine(environment: &Environment, count: i32, all: *const ClassDefinition) -> Status {
    in_vm(|thread| {
        environment.require(Capability::RedefineClasses)?;
        // SAFETY: the agent passes this many definitions, each with its bytes, which are copied before the call ends.
        let requests =
            unsafe { items(all, count).iter().map(|each| (each.class, Some(items(each.bytes, each.length)))) };
        replace_files(thread, requests)
    })
}

pub(super) unsafe extern "C" fn retransform(environment: &Environment, count: i32, classes: *const Passed) -> Status {
    in_vm(|thread| {
        environment.require(Capability::RetransformClasses)?;
        // SAFETY: the agent passes this many classes.
        replace_files(thread, unsafe { items(classes, count) }.iter().map(|&class| (class, None)))
    })
}

/// Once the VM runs, only a jar may be added.
///
/// # Safety
/// As for [`text_from`].
unsafe fn search_entry<'a>(path: *const c_char) -> Outcome<&'a Path> {
    // SAFETY: promised by the caller.
    let path = Path::new(OsStr::from_bytes(unsafe { text_from(path) }?));
    let is_jar = || File::open(path).is_ok_and(|file| merapi_archive::check_jar(file).is_ok());
    (!is_live() || is_jar()).then_some(path).ok_or(Error::IllegalArgument)
}

pub(super) unsafe extern "C" fn add_to_boot_search(_: &Environment, path: *const c_char) -> Status {
    // SAFETY: the agent passes a string.
    status(|| unsafe { search_entry(path) }.map(|path| library().sources.append(path)))
}

pub(super) unsafe extern "C" fn add_to_system_search(_: &Environment, path: *const c_char) -> Status {
    in_vm(|thread| {
        // SAFETY: the agent passes a string.
        let path = string::from_str(thread, &unsafe { search_entry(path) }?.to_string_lossy())?;
        let loader = SYSTEM_LOADER.call(thread, &[])?.object().ok_or(Error::Internal)?;
        let append =
            link::find_method(loader.class(thread), b"appendToClassPathForInstrumentation", b"(Ljava/lang/String;)V");
        let append = append.filter(|method| !method.access.is_static()).ok_or(Error::ClassLoaderUnsupported)?;
        Ok(thread.call(append, &[loader.into(), path.into()]).map(drop)?)
    })
}
