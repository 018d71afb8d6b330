//! What `java.lang.Module` tells the VM, and what `BootLoader` asks about its packages.

use merapi_runtime::classfile::{descriptor, mutf8};
use merapi_runtime::{Handle, Loader, Module, Package, Result, Thread, Thrown, jdk, string};
use parking_lot::Mutex;

use super::classes::internal_name;
use crate::export;
use crate::library::library;

export! {
    JVM_DefineModule => define(Handle, bool, Option<Handle>, Option<Handle>, Option<Handle>) -> ();
    JVM_SetBootLoaderUnnamedModule => define_boot_unnamed(Handle) -> ();
    JVM_AddReadsModule => add_reads(Handle, Option<Handle>) -> ();
    JVM_AddModuleExports => export_to(Handle, Handle, Handle) -> ();
    JVM_AddModuleExportsToAll => export_to_all(Handle, Handle) -> ();
    JVM_AddModuleExportsToAllUnnamed => export_to_all_unnamed(Handle, Handle) -> ();
    JVM_GetSystemPackage => boot_package_location(Handle) -> Option<Handle>;
    JVM_GetSystemPackages => boot_packages() -> Handle;
}

/// Makes checking and defining a module one step.
static DEFINING: Mutex<()> = Mutex::new(());

pub(crate) fn named() -> Vec<&'static Module> {
    let mut modules = Vec::new();
    Loader::for_each(|loader| modules.append(&mut loader.named_modules()));
    modules
}

enum Refusal {
    Argument(String),
    State(String),
    NoMemory,
}

impl Refusal {
    fn throw(self, thread: &mut Thread) -> Thrown {
        match self {
            Refusal::Argument(message) => thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, message),
            Refusal::State(message) => thread.throw(&jdk::ILLEGAL_STATE_EXCEPTION, message),
            Refusal::NoMemory => thread.throw_out_of_memory("Metaspace"),
        }
    }
}

fn define(
    thread: &mut Thread,
    object: Handle,
    is_open: bool,
    version: Option<Handle>,
    location: Option<Handle>,
    packages: Option<Handle>,
) -> Result<()> {
    let [version, location] = [version, location].map(|text| text.map(|text| string::to_string(text.get(thread))));
    let names = packages.into_iter().flat_map(|packages| packages.get(thread).elements().flatten());
    let packages: Vec<Vec<u8>> = names.map(|name| internal_name(thread, thread.root(name))).collect();
    Loader::of(object.get(thread).get(&jdk::MODULE_LOADER)).anchor(thread)?;
    let defining = DEFINING.lock();
    let outcome = check_definition(thread, object, &packages).and_then(|()| {
        Module::define(thread, object.get(thread), is_open, version, location, &packages).ok_or(Refusal::NoMemory)
    });
    drop(defining);
    outcome.map(drop).map_err(|refusal| refusal.throw(thread))
}

fn check_definition(thread: &Thread, object: Handle, packages: &[Vec<u8>]) -> std::result::Result<(), Refusal> {
    let name = object.get(thread).get(&jdk::MODULE_NAME).map(string::to_mutf8);
    let name = name.ok_or_else(|| Refusal::Argument("Module name cannot be null".into()))?;
    let (loader, shown) = (Loader::of(object.get(thread).get(&jdk::MODULE_LOADER)), mutf8::display(&name));
    if loader.named_modules().iter().any(|module| module.name == Some(&name)) {
        return Err(Refusal::State(format!("Module {shown} is already defined")));
    }
    if loader.is_boot() && Module::java_base().name == Some(&name) {
        return Ok(());
    }
    for package in packages {
        if !loader.is_privileged() && (package == b"java" || package.starts_with(b"java/")) {
            let package = descriptor::binary_name(package);
            return Err(Refusal::Argument(format!(
                "Class loader {loader} tried to define prohibited package name: {package}"
            )));
        }
        if let Some(taken) = loader.find_package(package).filter(|package| is_in_use(package)) {
            let owner = taken.module().name.map(|name| format!("another module, {},", mutf8::display(name)));
            let owner = owner.unwrap_or("the unnamed module".into());
            let message =
                format!("Package {taken} for module {shown} is already in {owner} defined to the class loader");
            return Err(Refusal::State(message));
        }
    }
    Ok(())
}

fn is_in_use(package: &Package) -> bool {
    package.module().is_named() || has_classes(package)
}

fn has_classes(package: &Package) -> bool {
    package.loader.defined_classes().iter().any(|class| class.package == package)
}

fn define_boot_unnamed(thread: &mut Thread, object: Handle) -> Result<()> {
    let module = Module::define(thread, object.get(thread), false, None, None, &[]);
    thread.require_metadata(module).map(drop)
}

fn module_of(thread: &mut Thread, object: Handle, role: &str) -> Result<&'static Module> {
    Module::of(object.get(thread)).ok_or_else(|| Refusal::Argument(format!("{role} is not valid")).throw(thread))
}

fn add_reads(thread: &mut Thread, from: Handle, to: Option<Handle>) -> Result<()> {
    let from = module_of(thread, from, "from_module")?;
    from.add_reads(to.map(|to| module_of(thread, to, "to_module")).transpose()?);
    Ok(())
}

/// Applies `export` to a package of a module. An unnamed module exports everything already.
fn with_package(thread: &mut Thread, module: Handle, name: Handle, export: impl FnOnce(&Package)) -> Result<()> {
    let (module, name) = (module_of(thread, module, "from_module")?, internal_name(thread, name));
    if module.is_named() {
        let package = module.loader.find_package(&name).filter(|package| package.module() == module);
        let missing = || Refusal::Argument(format!("Package {} not found in {module}", mutf8::display(&name)));
        export(package.ok_or_else(|| missing().throw(thread))?);
    }
    Ok(())
}

fn export_to(thread: &mut Thread, from: Handle, package: Handle, to: Handle) -> Result<()> {
    let to = module_of(thread, to, "to_module")?;
    with_package(thread, from, package, |package| package.export_to(Some(to)))
}

fn export_to_all(thread: &mut Thread, from: Handle, package: Handle) -> Result<()> {
    with_package(thread, from, package, |package| package.export_to(None))
}

fn export_to_all_unnamed(thread: &mut Thread, from: Handle, package: Handle) -> Result<()> {
    with_package(thread, from, package, Package::export_to_all_unnamed)
}

/// Where the boot loader found a package of which it has defined a class.
fn boot_package_location(thread: &mut Thread, name: Handle) -> Result<Option<Handle>> {
    let package = Loader::boot().find_package(&internal_name(thread, name)).filter(|package| has_classes(package));
    let appended = |package: &Package| library().sources.package_location(package.name);
    let location = package.and_then(|package| package.module().location().or_else(|| appended(package)));
    location.map(|location| string::from_str(thread, location)).transpose()
}

fn boot_packages(thread: &mut Thread) -> Result<Handle> {
    let mut names: Vec<&[u8]> = Loader::boot().defined_classes().iter().map(|class| class.package.name).collect();
    names.retain(|name| !name.is_empty());
    names.sort_unstable();
    names.dedup();
    let class = jdk::STRING.load(thread)?;
    thread.new_array_from(class, names, |thread, name| string::from_mutf8(thread, name).map(Some))
}
