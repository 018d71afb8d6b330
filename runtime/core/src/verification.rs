//! Holds classes from outside the JDK to the rules: their format when they are defined, their code when linked.

use merapi_classfile::{ClassFile, Code, FormatError, Limits, check_format, check_version, inline_subroutines, mutf8};
use merapi_verifier::{Environment, VerifyError};

use crate::jdk::{self, KnownClass};
use crate::{Class, Definition, Result, Thread, Thrown, vm};

/// The last version whose code may have subroutines.
const LAST_WITH_SUBROUTINES: u16 = 50;

impl Definition<'_> {
    /// Whether the class goes unchecked. The JDK's tools, such as `javac`, are in modules of the application loader.
    pub(crate) fn is_trusted(&self) -> bool {
        let is_jdk_tool = self.loader.is_built_in() && self.source.starts_with("jrt:/jdk.");
        self.loader.is_privileged() || self.loader.is_for_reflection() || is_jdk_tool || !vm().settings.verify
    }

    /// Indexes the class file, if its version is supported and its format is sound.
    pub(crate) fn read(&self, thread: &mut Thread) -> Result<ClassFile<'static>> {
        let mut refuse = |class: &KnownClass, name: Option<&[u8]>, error: FormatError| {
            thread.throw(class, error.message(&mutf8::display(name.unwrap_or(b"<Unknown>"))))
        };
        let version =
            ClassFile::version(self.bytes).map_err(|error| refuse(&jdk::CLASS_FORMAT_ERROR, self.name, error))?;
        // The newest version is the JDK's own, which its first class tells.
        let object = jdk::OBJECT.get().and_then(|class| class.file);
        let limits = Limits {
            major_version: object.map_or(version.0, |file| file.major_version),
            preview_enabled: vm().settings.preview_enabled,
            any_names: self.loader.is_built_in(),
        };
        check_version(version, limits)
            .map_err(|error| refuse(&jdk::UNSUPPORTED_CLASS_VERSION_ERROR, self.name, error))?;
        let file = ClassFile::parse(self.bytes).map_err(|error| refuse(&jdk::CLASS_FORMAT_ERROR, self.name, error))?;
        let is_module = file.access.is_module();
        if is_module || !self.is_trusted() {
            let class = if is_module { &jdk::NO_CLASS_DEF_FOUND_ERROR } else { &jdk::CLASS_FORMAT_ERROR };
            check_format(&file, limits).map_err(|error| refuse(class, self.name.or(Some(file.name)), error))?;
        }
        Ok(file)
    }
}

/// Verifies a class unless it is trusted, and rids its code of subroutines.
pub(crate) fn verify(thread: &mut Thread, class: &'static Class) -> Result<()> {
    let Some(file) = class.file else { return Ok(()) };
    if !class.is_trusted {
        merapi_verifier::verify(file, &mut Surroundings { thread, class }).map_err(|error| match error {
            VerifyError::Invalid(message) => thread.throw(&jdk::VERIFY_ERROR, message),
            VerifyError::Malformed(message) => thread.throw(&jdk::CLASS_FORMAT_ERROR, message),
            VerifyError::Environment(thrown) => thrown,
        })?;
    }
    if file.major_version <= LAST_WITH_SUBROUTINES { remove_subroutines(thread, class, file) } else { Ok(()) }
}

fn remove_subroutines(thread: &mut Thread, class: &'static Class, file: &ClassFile<'static>) -> Result<()> {
    for method in class.methods {
        let code = method.member.code(&file.pool);
        let Some(inlined) = code.and_then(|code| inline_subroutines(&code, &file.pool)) else { continue };
        let attribute = inlined.map_err(|error| thread.throw(&jdk::VERIFY_ERROR, format_args!("{method}: {error}")))?;
        let attribute = thread.require_metadata(class.loader.arena.place_all(attribute.into_iter()))?;
        class.pool.set_rewritten_code(method, Code::parse(attribute).expect("inlining gives a whole attribute"));
    }
    Ok(())
}

/// The loaded classes, as the verifier of `class` sees them.
struct Surroundings<'t> {
    thread: &'t mut Thread,
    class: &'static Class,
}

impl Environment for Surroundings<'_> {
    type Class = &'static Class;
    type Error = Thrown;

    fn current(&self) -> &'static Class {
        self.class
    }

    fn load(&mut self, name: &[u8]) -> Result<&'static Class> {
        self.thread.scope(|thread| self.class.loader.resolve(thread, name))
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
