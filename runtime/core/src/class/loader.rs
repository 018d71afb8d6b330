//! Class loaders: a name space each, and the memory of the classes that they define.

use std::fmt;
use std::sync::atomic::AtomicU64;
use std::sync::{LazyLock, OnceLock};

use foldhash::HashMap;
use merapi_classfile::{BasicType, descriptor, mutf8};
use parking_lot::Mutex;

use super::{Class, Definition, Module, Package, constraints};
use crate::link::LinkError;
use crate::memory::{Cohort, Lifetime, unloading};
use crate::{Handle, Obj, Result, Root, Thread, jdk, monitor, string, vm};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum LoaderKind {
    Boot,
    Platform,
    Application,
    /// Holds the accessors that core reflection generates, which are exempt from verification and access checks.
    Reflection,
    Custom,
}

pub struct Loader {
    kind: LoaderKind,
    /// As HotSpot's messages name it: `'app'`, or `Custom @1b6d3586`.
    description: String,
    /// The same for its parent, unless it is built in.
    pub(crate) parent_description: Option<String>,
    /// A weak root, unless the cohort is permanent.
    object: Option<Root>,
    /// The classes that it has defined or been asked for, by name.
    classes: Mutex<HashMap<&'static [u8], &'static Class>>,
    /// The classes that it has defined, with hidden and array classes.
    defined: Mutex<Vec<&'static Class>>,
    packages: Mutex<HashMap<&'static [u8], &'static Package>>,
    unnamed_module: OnceLock<&'static Module>,
    pub(super) named_modules: Mutex<Vec<&'static Module>>,
    pub cohort: &'static Cohort,
    /// What its classes have used of `-XX:BytecodeBudget`.
    pub bytecodes_spent: AtomicU64,
}

static BOOT: LazyLock<Loader> = LazyLock::new(|| Loader::new(LoaderKind::Boot, None));
static OTHERS: Mutex<Vec<&'static Loader>> = Mutex::new(Vec::new());

impl Loader {
    fn new(kind: LoaderKind, object: Option<Obj<'_>>) -> Loader {
        let is_built_in = !matches!(kind, LoaderKind::Reflection | LoaderKind::Custom);
        let cohort = Cohort::create(match kind {
            LoaderKind::Boot => Lifetime::Boot,
            _ if is_built_in || !vm().settings.unloads_classes => Lifetime::Permanent,
            _ => Lifetime::Temporary,
        });
        let table = || if cohort.is_permanent() { &cohort.roots } else { &vm().weak_roots };
        let parent = |object: Obj<'_>| describe(object.get(&jdk::CLASS_LOADER_PARENT));
        Loader {
            kind,
            description: describe(object),
            parent_description: object.filter(|_| !is_built_in).map(parent),
            object: object.and_then(|object| table().add(Some(object))),
            classes: Mutex::default(),
            defined: Mutex::default(),
            packages: Mutex::default(),
            unnamed_module: OnceLock::new(),
            named_modules: Mutex::default(),
            cohort,
            bytecodes_spent: AtomicU64::new(0),
        }
    }

    pub fn boot() -> &'static Loader {
        &BOOT
    }

    /// The loader that a `java.lang.ClassLoader`, or null, stands for.
    pub fn of(object: Option<Obj<'_>>) -> &'static Loader {
        let Some(object) = object else { return Loader::boot() };
        let existing = || Loader::existing(Some(object));
        existing().unwrap_or_else(|| {
            let mut others = OTHERS.lock();
            existing().unwrap_or_else(|| {
                let loader: &'static Loader = Box::leak(Box::new(Loader::describing(object)));
                others.push(loader);
                object.set(&jdk::CLASS_LOADER_VM_LOADER, &raw const *loader as i64);
                loader
            })
        })
    }

    /// The same, unless the VM has had nothing to do with it yet.
    pub fn existing(object: Option<Obj<'_>>) -> Option<&'static Loader> {
        let Some(object) = object else { return Some(Loader::boot()) };
        // SAFETY: the VM alone writes this field, with the address of a loader, which lives as long as the object.
        unsafe { (object.get(&jdk::CLASS_LOADER_VM_LOADER) as *const Loader).as_ref() }
    }

    fn describing(object: Obj<'_>) -> Loader {
        let class = object.class();
        let kind = match class.name {
            _ if !class.loader.is_boot() => LoaderKind::Custom,
            b"jdk/internal/loader/ClassLoaders$PlatformClassLoader" => LoaderKind::Platform,
            b"jdk/internal/loader/ClassLoaders$AppClassLoader" => LoaderKind::Application,
            b"jdk/internal/reflect/DelegatingClassLoader" => LoaderKind::Reflection,
            _ => LoaderKind::Custom,
        };
        Loader::new(kind, Some(object))
    }

    pub fn for_each(mut action: impl FnMut(&'static Loader)) {
        action(Loader::boot());
        OTHERS.lock().clone().into_iter().for_each(action);
    }

    /// Whether the collector has found its `ClassLoader` dead.
    pub(crate) fn is_collected(&self) -> bool {
        self.object.is_some_and(Root::is_null)
    }

    pub(super) fn take_dead() -> Vec<&'static Loader> {
        OTHERS.lock().extract_if(.., |loader| loader.cohort.is_dead()).collect()
    }

    pub(super) fn take_dead_classes(&self) -> Vec<&'static Class> {
        self.defined.lock().extract_if(.., |class| class.cohort.is_dead()).collect()
    }

    pub fn is_boot(&self) -> bool {
        self.kind == LoaderKind::Boot
    }

    /// Whether its classes are the JDK's: the boot or the platform loader.
    pub fn is_privileged(&self) -> bool {
        matches!(self.kind, LoaderKind::Boot | LoaderKind::Platform)
    }

    /// Whether it is one of the three that every VM has.
    pub fn is_built_in(&self) -> bool {
        self.is_privileged() || self.kind == LoaderKind::Application
    }

    /// Whether it holds only the accessors that core reflection generates.
    pub fn is_for_reflection(&self) -> bool {
        self.kind == LoaderKind::Reflection
    }

    /// The `java.lang.ClassLoader`.
    pub fn object<'t>(&self, thread: &'t Thread) -> Option<Obj<'t>> {
        self.object?.get(thread)
    }

    pub fn unnamed_module(&'static self) -> &'static Module {
        self.unnamed_module.get_or_init(|| Module::unnamed(self))
    }

    pub fn named_modules(&self) -> Vec<&'static Module> {
        self.named_modules.lock().clone()
    }

    pub fn find_package(&self, name: &[u8]) -> Option<&'static Package> {
        self.packages.lock().get(name).copied()
    }

    /// The run-time package of this name, which is in the unnamed module unless a module has claimed it.
    pub fn package(&'static self, name: &[u8]) -> &'static Package {
        let mut packages = self.packages.lock();
        packages.get(name).copied().unwrap_or_else(|| {
            let package = Package::new(self, name);
            packages.insert(package.name, package);
            package
        })
    }

    pub fn packages(&self) -> Vec<&'static Package> {
        self.packages.lock().values().copied().collect()
    }

    pub fn defined_classes(&self) -> Vec<&'static Class> {
        self.defined.lock().clone()
    }

    /// The classes that it has defined or been asked for.
    pub fn initiated_classes(&self) -> Vec<&'static Class> {
        self.classes.lock().values().copied().collect()
    }

    pub(super) fn add_defined(&self, class: &'static Class) {
        self.defined.lock().push(class);
    }

    pub(super) fn add_from_image(&self, classes: &[&'static Class]) {
        self.defined.lock().extend(classes);
        let mut by_name = self.classes.lock();
        by_name.reserve(classes.len());
        by_name.extend(classes.iter().filter(|class| class.file.is_some()).map(|&class| (class.name, class)));
    }

    /// The class that this loader has already given for `name`, which is not that of an array.
    pub fn find_loaded(&self, name: &[u8]) -> Option<&'static Class> {
        self.classes.lock().get(name).copied()
    }

    /// The class that `load` would give, if that is known without loading or making one.
    pub fn peek(&'static self, name: &[u8]) -> Option<&'static Class> {
        match name {
            [b'[', component @ ..] => self.peek_type(component)?.existing_array_class(),
            _ => self.find_loaded(name).or_else(|| self.leaves_to_boot(name).then(|| BOOT.find_loaded(name))?),
        }
    }

    /// As `peek`, for a field descriptor.
    pub fn peek_type(&'static self, descriptor: &[u8]) -> Option<&'static Class> {
        descriptor::class_name(descriptor).map_or_else(|| primitive_named(descriptor), |name| self.peek(name))
    }

    /// As `peek`, but makes an array class, or loads a class for the boot loader, where no program can tell.
    pub fn load_unseen(&'static self, thread: &mut Thread, name: &[u8]) -> Option<&'static Class> {
        self.peek(name).or_else(|| match name {
            [b'[', component @ ..] => {
                let named = descriptor::class_name(component).and_then(|name| self.load_unseen(thread, name));
                named.or_else(|| primitive_named(component))?.array_class(thread).ok()
            }
            _ if vm().settings.loads_ahead && self.is_built_in() && BOOT.is_in_named_module(name) => {
                BOOT.load(thread, name).ok()?
            }
            _ => None,
        })
    }

    fn is_in_named_module(&self, name: &[u8]) -> bool {
        self.find_package(descriptor::package_of(name)).is_some_and(|package| package.module().is_named())
    }

    /// The built-in loaders hand every class of the boot loader's modules to it, so the VM need not ask them.
    fn leaves_to_boot(&self, name: &[u8]) -> bool {
        matches!(self.kind, LoaderKind::Platform | LoaderKind::Application) && BOOT.is_in_named_module(name)
    }

    /// Records that this loader gives `class` for its name. If it already gave another, returns that.
    pub(super) fn record(&'static self, class: &'static Class) -> std::result::Result<&'static Class, LinkError> {
        let recorded = constraints::admit(self, class, || *self.classes.lock().entry(class.name).or_insert(class));
        recorded.inspect(|class| self.cohort.need(class.cohort))
    }

    /// Loads a class or array class. `None`, or the loader's own `ClassNotFoundException`, if there is no such class.
    pub fn load(&'static self, thread: &mut Thread, name: &[u8]) -> Result<Option<&'static Class>> {
        if let [b'[', ..] = name {
            let dimensions = descriptor::dimensions(name);
            let element = match &name[dimensions..] {
                _ if dimensions > 255 => None,
                [b'L', inner @ .., b';'] if !inner.starts_with(b"[") => self.load(thread, inner)?,
                letter => primitive_named(letter).filter(|class| class.basic_type() != BasicType::Void),
            };
            return element
                .map(|element| (0..dimensions).try_fold(element, |class, _| class.array_class(thread)))
                .transpose();
        }
        if let Some(class) = self.find_loaded(name) {
            return Ok(Some(class));
        }
        if self.is_boot() {
            return self.load_from_image(thread, name);
        }
        self.anchor(thread)?;
        let from_boot = if self.leaves_to_boot(name) { BOOT.load(thread, name)? } else { None };
        let class = from_boot.map_or_else(|| thread.scope(|thread| self.ask(thread, name)), |class| Ok(Some(class)))?;
        class.map(|class| self.record(class).map_err(|error| error.throw(thread))).transpose()
    }

    fn load_from_image(&'static self, thread: &mut Thread, name: &[u8]) -> Result<Option<&'static Class>> {
        let module = match self.find_package(descriptor::package_of(name)) {
            Some(package) => package.module(),
            None if Module::java_base().is_defined() => self.unnamed_module(),
            None => Module::java_base(),
        };
        let Some((bytes, source)) = vm().library.find_boot_class(module.name, name) else { return Ok(None) };
        Definition { loader: self, name: Some(name), bytes, protection_domain: None, hidden: None, source }
            .define(thread)
            .map(Some)
    }

    /// Calls `ClassLoader.loadClass`.
    fn ask(&'static self, thread: &mut Thread, name: &[u8]) -> Result<Option<&'static Class>> {
        let Some(loader) = self.object.and_then(|object| object.load(thread)) else { return Ok(None) };
        let dotted: Vec<u8> = name.iter().map(|&byte| if byte == b'/' { b'.' } else { byte }).collect();
        let dotted = string::from_mutf8(thread, &dotted)?;
        let load = |thread: &mut Thread| jdk::CLASS_LOADER_LOAD_CLASS.call(thread, &[loader.into(), dotted.into()]);
        let mirror = Loader::with_lock(thread, loader, load)?.object();
        Ok(mirror
            .map(|mirror| mirror.get(thread).mirrored())
            .filter(|class| class.name == name && !class.is_primitive()))
    }

    /// Runs `action` holding the monitor of a `ClassLoader`, unless that is parallel capable.
    pub fn with_lock<R>(thread: &mut Thread, loader: Handle, action: impl FnOnce(&mut Thread) -> R) -> R {
        if loader.get(thread).get(&jdk::CLASS_LOADER_LOCK_MAP).is_some() {
            return action(thread);
        }
        monitor::enter(thread, loader);
        let result = action(thread);
        let address = loader.get(thread).address();
        monitor::try_exit(thread, address);
        result
    }

    /// Loads a class that code has named, so that its absence is a `NoClassDefFoundError`.
    pub fn resolve(&'static self, thread: &mut Thread, name: &[u8]) -> Result<&'static Class> {
        let cause = match self.load(thread, name) {
            Ok(Some(class)) => return Ok(class),
            Ok(None) => None,
            Err(thrown) if thread.exception_is(&jdk::CLASS_NOT_FOUND_EXCEPTION) => Some(thread.catch(thrown)),
            Err(thrown) => return Err(thrown),
        };
        Err(thread.throw_described(&jdk::NO_CLASS_DEF_FOUND_ERROR, Some(&mutf8::display(name)), cause))
    }

    /// As `resolve`, for a field descriptor or `V`.
    pub fn resolve_type(&'static self, thread: &mut Thread, descriptor: &[u8]) -> Result<&'static Class> {
        let name = descriptor::class_name(descriptor).unwrap_or(descriptor);
        primitive_named(descriptor).map_or_else(|| self.resolve(thread, name), Ok)
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        self.object.inspect(|&root| vm().weak_roots.remove(root));
        let modules = self.named_modules.get_mut().drain(..).chain(self.unnamed_module.take());
        // SAFETY: these were leaked from boxes, with their names. Only the dead loader's own classes knew of them.
        unsafe {
            for module in modules {
                module.name.inspect(|&name| unloading::free(name));
                unloading::free(module);
            }
            for (name, package) in self.packages.get_mut().drain() {
                unloading::free(package);
                unloading::free(name);
            }
        }
    }
}

/// As HotSpot's messages name a `ClassLoader`, or null.
fn describe(object: Option<Obj<'_>>) -> String {
    let Some(object) = object else { return "'bootstrap'".into() };
    object.get(&jdk::CLASS_LOADER_NAME_AND_ID).map_or_else(|| object.class().java_name(), string::to_string)
}

fn primitive_named(descriptor: &[u8]) -> Option<&'static Class> {
    let basic_type = BasicType::of(descriptor);
    (basic_type != BasicType::Reference && descriptor == [basic_type.letter()]).then(|| Class::primitive(basic_type))
}

impl fmt::Display for Loader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.description)
    }
}
