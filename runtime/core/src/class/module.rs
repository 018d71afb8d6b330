//! Modules and run-time packages, as far as access checks and the boot loader need them.

mod image;

use std::fmt;
use std::sync::{LazyLock, OnceLock};

use merapi_classfile::{descriptor, mutf8};
use parking_lot::Mutex;

pub use self::image::ModuleImage;
use super::{Class, Loader};
use crate::{Obj, Root, Thread, jdk};

pub struct Module {
    /// `None` for a loader's unnamed module.
    pub name: Option<&'static [u8]>,
    pub loader: &'static Loader,
    definition: OnceLock<ModuleDefinition>,
    reads: Mutex<Audience>,
}

struct ModuleDefinition {
    object: Root,
    is_open: bool,
    version: Option<String>,
    location: Option<String>,
}

/// A set of modules.
#[derive(Default)]
struct Audience {
    everyone: bool,
    all_unnamed: bool,
    modules: Vec<&'static Module>,
}

impl Audience {
    fn includes(&self, module: &Module) -> bool {
        self.everyone || self.all_unnamed && !module.is_named() || self.modules.contains(&module)
    }

    fn add(&mut self, module: &'static Module) {
        if !self.modules.contains(&module) {
            self.modules.push(module);
        }
    }

    fn forget_dead(&mut self) {
        self.modules.retain(|module| !module.loader.cohort.is_dead());
    }
}

pub struct Package {
    /// Internal form: `java/lang`.
    pub name: &'static [u8],
    pub loader: &'static Loader,
    named_module: OnceLock<&'static Module>,
    exports: Mutex<Audience>,
}

static JAVA_BASE: LazyLock<Module> = LazyLock::new(|| Module::new(Some(b"java.base"), Loader::boot()));
/// The classes of the boot whose module has no object yet.
static AWAITING_MODULE: Mutex<Vec<&'static Class>> = Mutex::new(Vec::new());

pub(super) fn forget_dead() {
    AWAITING_MODULE.lock().retain(|class| !class.cohort.is_dead());
}

impl Module {
    fn new(name: Option<&'static [u8]>, loader: &'static Loader) -> Module {
        Module { name, loader, definition: OnceLock::new(), reads: Mutex::default() }
    }

    pub(super) fn unnamed(loader: &'static Loader) -> &'static Module {
        Box::leak(Box::new(Module::new(None, loader)))
    }

    /// It exists from the start, and holds every class loaded before it is defined.
    pub fn java_base() -> &'static Module {
        &JAVA_BASE
    }

    /// The module that a `java.lang.Module` stands for. `None` for a named one that has not been defined.
    pub fn of(object: Obj<'_>) -> Option<&'static Module> {
        if object.get(&jdk::MODULE_NAME).is_none() {
            return Some(Loader::of(object.get(&jdk::MODULE_LOADER)).unnamed_module());
        }
        // SAFETY: the VM alone writes this field, with the address of a module.
        unsafe { (object.get(&jdk::MODULE_VM_MODULE) as *const Module).as_ref() }
    }

    /// Defines the module of a `java.lang.Module`, named or the boot loader's unnamed one. The caller has checked that its
    /// name and packages are free, and has anchored its loader. `None` without memory.
    pub fn define(
        thread: &Thread,
        object: Obj<'_>,
        is_open: bool,
        version: Option<String>,
        location: Option<String>,
        packages: &[Vec<u8>],
    ) -> Option<&'static Module> {
        let loader = Loader::of(object.get(&jdk::MODULE_LOADER));
        let root = loader.cohort.roots.add(Some(object))?;
        let module = match object.get(&jdk::MODULE_NAME).map(crate::string::to_mutf8) {
            None => loader.unnamed_module(),
            Some(name) if loader.is_boot() && Some(&*name) == JAVA_BASE.name => Module::java_base(),
            Some(name) => Box::leak(Box::new(Module::new(Some(Box::leak(name.into_boxed_slice())), loader))),
        };
        loader.named_modules.lock().extend(module.is_named().then_some(module));
        for package in packages {
            let _ = loader.package(package).named_module.set(module);
        }
        let _ = module.definition.set(ModuleDefinition { object: root, is_open, version, location });
        object.set(&jdk::MODULE_VM_MODULE, &raw const *module as i64);
        for early in AWAITING_MODULE.lock().extract_if(.., |class| class.module() == module) {
            early.mirror(thread).set(&jdk::CLASS_MODULE, Some(object));
        }
        Some(module)
    }

    /// Sets the module in a new class's mirror, now or once the module is defined.
    pub(super) fn adopt(&self, thread: &Thread, class: &'static Class) {
        let mut awaiting = self.object(thread).is_none().then(|| AWAITING_MODULE.lock());
        match self.object(thread) {
            None => awaiting.iter_mut().for_each(|classes| classes.push(class)),
            object => class.mirror(thread).set(&jdk::CLASS_MODULE, object),
        }
    }

    pub fn is_named(&self) -> bool {
        self.name.is_some()
    }

    pub fn is_defined(&self) -> bool {
        self.definition.get().is_some()
    }

    pub fn version(&self) -> Option<&str> {
        self.definition.get()?.version.as_deref()
    }

    pub fn location(&self) -> Option<&str> {
        self.definition.get()?.location.as_deref()
    }

    /// The `java.lang.Module`. The boot loader's have none early in the boot.
    pub fn object<'t>(&self, thread: &'t Thread) -> Option<Obj<'t>> {
        match self.definition.get() {
            Some(definition) => definition.object.get(thread),
            None => self.loader.object(thread)?.get(&jdk::CLASS_LOADER_UNNAMED_MODULE),
        }
    }

    pub fn reads(&self, other: &Module) -> bool {
        !self.is_named() || self == other || other == Module::java_base() || self.reads.lock().includes(other)
    }

    /// With `None`, it reads every unnamed module.
    pub fn add_reads(&self, other: Option<&'static Module>) {
        match other {
            Some(other) => self.reads.lock().add(other),
            None => self.reads.lock().all_unnamed = true,
        }
    }

    pub(super) fn forget_dead(&self) {
        self.reads.lock().forget_dead();
    }
}

impl Package {
    pub(super) fn new(loader: &'static Loader, name: &[u8]) -> &'static Package {
        let is_early = loader.is_boot() && !JAVA_BASE.is_defined();
        let named_module = if is_early { OnceLock::from(Module::java_base()) } else { OnceLock::new() };
        Box::leak(Box::new(Package { name: Box::leak(name.into()), loader, named_module, exports: Mutex::default() }))
    }

    pub fn module(&self) -> &'static Module {
        self.named_module.get().copied().unwrap_or_else(|| self.loader.unnamed_module())
    }

    pub fn is_exported_to(&self, other: &Module) -> bool {
        let own = self.module();
        let is_open = own.definition.get().is_none_or(|definition| definition.is_open);
        !own.is_named() || own == other || is_open || self.exports.lock().includes(other)
    }

    /// With `None`, to every module.
    pub fn export_to(&self, module: Option<&'static Module>) {
        match module {
            Some(module) => self.exports.lock().add(module),
            None => self.exports.lock().everyone = true,
        }
    }

    pub fn export_to_all_unnamed(&self) {
        self.exports.lock().all_unnamed = true;
    }

    pub(super) fn forget_dead(&self) {
        self.exports.lock().forget_dead();
    }
}

impl fmt::Display for Module {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name {
            Some(name) => write!(formatter, "module {}", mutf8::display(name)),
            None => formatter.write_str("unnamed module"),
        }
    }
}

impl fmt::Display for Package {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&descriptor::binary_name(self.name))
    }
}
