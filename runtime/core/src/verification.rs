//! Holds classes from outside the JDK to the rules: their format when they are defined, their code when linked.

use merapi_cache::{Shelf, digest};
use merapi_classfile::{ClassFile, Code, FormatError, Limits, check_format, check_version, inline_subroutines, mutf8};
use merapi_verifier::{Environment, VerifyError};
use serde::{Deserialize, Serialize};

use crate::jdk::{self, KnownClass};
use crate::{Class, Definition, Edition, Loader, Result, Thread, Thrown, cache_log, kinship, link, vm};

/// The last version whose code may have subroutines.
const LAST_WITH_SUBROUTINES: u16 = 50;

impl Definition<'_> {
    /// Whether the class goes unchecked. The JDK's tools, such as `javac`, are in modules of the application loader.
    pub(crate) fn is_trusted(&self) -> bool {
        let is_jdk_tool = self.loader.is_built_in() && self.source.starts_with("jrt:/jdk.");
        let is_generated = self.loader.is_for_reflection() || self.hidden.is_some_and(|hidden| hidden.is_trusted);
        self.loader.is_privileged() || is_generated || is_jdk_tool || !vm().settings.verify
    }

    /// Indexes the class file, if its version is supported and its format is sound.
    pub(crate) fn read(&self, thread: &mut Thread) -> Result<ClassFile<'static>> {
        let mut refuse = |class: &KnownClass, name: Option<&[u8]>, error: FormatError| {
            thread.throw(class, error.message(&mutf8::display(name.unwrap_or(b"<Unknown>"))))
        };
        let version =
            ClassFile::version(self.bytes).map_err(|error| refuse(&jdk::CLASS_FORMAT_ERROR, self.name, error))?;
        let limits = limits(self.loader, version.0);
        check_version(version, limits)
            .map_err(|error| refuse(&jdk::UNSUPPORTED_CLASS_VERSION_ERROR, self.name, error))?;
        let file = ClassFile::parse(self.bytes).map_err(|error| refuse(&jdk::CLASS_FORMAT_ERROR, self.name, error))?;
        let is_module = file.access.is_module();
        if is_module || !self.is_trusted() {
            let checked = shelf_for(self.loader).map(|shelf| (shelf, digest(("format", self.bytes, limits.any_names))));
            if checked.is_some_and(|(shelf, key)| shelf.hint(key).is_some()) {
                return Ok(file);
            }
            let class = if is_module { &jdk::NO_CLASS_DEF_FOUND_ERROR } else { &jdk::CLASS_FORMAT_ERROR };
            check_format(&file, limits).map_err(|error| refuse(class, self.name.or(Some(file.name)), error))?;
            checked.inspect(|&(shelf, key)| shelf.put_bytes(key, 0, &[]));
        }
        Ok(file)
    }
}

/// What a class file of `loader` may use.
pub(crate) fn limits(loader: &Loader, own_version: u16) -> Limits {
    // The newest version is the JDK's own, which its first class tells.
    let object = jdk::OBJECT.get().and_then(|class| class.file);
    Limits {
        major_version: object.map_or(own_version, |file| file.major_version),
        preview_enabled: vm().settings.preview_enabled,
        any_names: loader.is_built_in(),
    }
}

/// Verifies a class unless it is trusted, and rids its code of subroutines.
pub(crate) fn verify(thread: &mut Thread, class: &'static Class) -> Result<()> {
    class.file.map_or(Ok(()), |_| verify_edition(thread, class.into(), class.is_trusted))
}

pub(crate) fn verify_edition(thread: &mut Thread, edition: Edition, is_trusted: bool) -> Result<()> {
    // The cache knows a class only as it was defined.
    let (class, file, is_original) = (edition.class, edition.file(), edition.is_original());
    if !(is_trusted || is_original && passes_as_before(thread, class)?) {
        let mut surroundings = Surroundings { thread, class, loaded: Vec::new() };
        let outcome = merapi_verifier::verify(file, &mut surroundings);
        let loaded = surroundings.loaded;
        outcome.map_err(|error| match error {
            VerifyError::Invalid(message) => thread.throw(&jdk::VERIFY_ERROR, message),
            VerifyError::Malformed(message) => thread.throw(&jdk::CLASS_FORMAT_ERROR, message),
            VerifyError::Environment(thrown) => thrown,
        })?;
        let shelf = shelf_for(class.loader).filter(|_| is_original);
        shelf.inspect(|shelf| shelf.put(Pass::key(class), 0, &Pass::of(class, &loaded)));
    }
    if file.major_version <= LAST_WITH_SUBROUTINES { remove_subroutines(thread, edition) } else { Ok(()) }
}

/// Under a security manager, code may be hostile, and a hash of 64 bits is no proof against that.
fn shelf_for(loader: &Loader) -> Option<&'static Shelf> {
    vm().settings.cache.filter(|_| !link::is_guarded(loader)).map(|cache| &cache.program)
}

/// What a class's passing the verifier rested on.
#[derive(Serialize, Deserialize)]
struct Pass {
    /// The classes that it loaded, in order, by name and fingerprint.
    loaded: Vec<(Vec<u8>, u64)>,
    kinship: u64,
}

impl Pass {
    fn key(class: &'static Class) -> u64 {
        digest(("verification", class.code_fingerprint(), class.file.map(|file| file.name)))
    }

    fn of(class: &'static Class, loaded: &[&'static Class]) -> Pass {
        let named = loaded.iter().map(|class| (class.name.into(), class.fingerprint()));
        Pass { loaded: named.collect(), kinship: kinship(loaded.iter().copied().chain([class])) }
    }
}

/// Whether the class passed in an earlier run among the same classes. A loader sees the requests that verifying would make.
fn passes_as_before(thread: &mut Thread, class: &'static Class) -> Result<bool> {
    let Some(shelf) = shelf_for(class.loader) else { return Ok(false) };
    let Some(pass) = shelf.get::<Pass>(Pass::key(class)) else {
        cache_log!("{class} is verified: it is new or has changed");
        return Ok(false);
    };
    let mut surroundings = Surroundings { thread, class, loaded: Vec::new() };
    for (name, fingerprint) in &pass.loaded {
        let other = surroundings.load(name)?;
        if other.fingerprint() != *fingerprint {
            cache_log!("{class} is verified: {other} has changed");
            return Ok(false);
        }
    }
    Ok(kinship(surroundings.loaded.into_iter().chain([class])) == pass.kinship)
}

fn remove_subroutines(thread: &mut Thread, edition: Edition) -> Result<()> {
    let (class, file) = (edition.class, edition.file());
    for method in class.methods {
        let code = edition.member(method).code(&file.pool);
        let Some(inlined) = code.and_then(|code| inline_subroutines(&code, &file.pool)) else { continue };
        let attribute = inlined.map_err(|error| thread.throw(&jdk::VERIFY_ERROR, format_args!("{method}: {error}")))?;
        let attribute = thread.require_metadata(class.cohort.arena.place_all(attribute.into_iter()))?;
        edition.cache().set_rewritten_code(method, Code::parse(attribute).expect("inlining gives a whole attribute"));
    }
    Ok(())
}

/// The loaded classes, as the verifier of `class` sees them.
struct Surroundings<'t> {
    thread: &'t mut Thread,
    class: &'static Class,
    loaded: Vec<&'static Class>,
}

impl Environment for Surroundings<'_> {
    type Class = &'static Class;
    type Error = Thrown;

    fn current(&self) -> &'static Class {
        self.class
    }

    fn load(&mut self, name: &[u8]) -> Result<&'static Class> {
        self.thread.scope(|thread| self.class.loader.resolve(thread, name)).inspect(|class| self.loaded.push(class))
    }

    fn name(&self, class: &'static Class) -> &[u8] {
        class.name
    }

    fn is_interface(&self, class: &'static Class) -> bool {
        class.is_interface()
    }

    fn superclass(&self, class: &'static Class) -> Option<&'static Class> {
        class.super_class
    }

    fn is_protected_elsewhere(&self, class: &'static Class, name: &[u8], descriptor: &[u8]) -> bool {
        let member = if descriptor.starts_with(b"(") {
            let method = class.ancestry().find_map(|class| class.declared_method(name, descriptor));
            method.map(|method| (method.access, method.class()))
        } else {
            class.find_field(name, descriptor).map(|field| (field.access, field.class()))
        };
        member.is_some_and(|(access, owner)| access.is_protected() && owner.package != self.class.package)
    }
}
