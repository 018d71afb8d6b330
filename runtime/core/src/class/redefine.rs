//! Replacing the code of loaded classes, under the rules of JVMTI's `RedefineClasses`.

use foldhash::HashMap;
use merapi_classfile::{ClassFile, Indices, Member, check_format, check_version};
use parking_lot::{RwLock, RwLockReadGuard};

use super::edition::Revision;
use super::{Class, Edition};
use crate::code::{self, Binding, CompiledCode};
use crate::{Thread, jdk, verification, vm};

/// A class file that agents have seen.
#[derive(Clone, Copy)]
pub struct Transformed {
    pub bytes: &'static [u8],
    /// What a retransformation starts from.
    pub base: &'static [u8],
}

/// Why a class cannot be redefined with a file.
#[derive(Clone, Copy, Debug)]
pub enum Unfit {
    Version,
    Format,
    Name,
    Hierarchy,
    Modifiers,
    /// The nest, the record components or the permitted subclasses differ.
    Attributes,
    Fields,
    MethodAdded,
    MethodDeleted,
    MethodModifiers,
    Verification,
    NoMemory,
}

static COMPILATIONS: RwLock<()> = RwLock::new(());

fn require(holds: bool, otherwise: Unfit) -> Result<(), Unfit> {
    holds.then_some(()).ok_or(otherwise)
}

impl Thread {
    /// No class is redefined while the result lives. The holder may pass safepoints, but must run no Java code.
    pub fn hold_off_redefinition(&mut self) -> RwLockReadGuard<'static, ()> {
        COMPILATIONS.try_read().unwrap_or_else(|| self.blocking(|| COMPILATIONS.read()))
    }

    /// Gives each class, which must have a file, a new one; or else changes none.
    pub fn redefine(&mut self, changes: &[(&'static Class, Transformed)]) -> Result<(), Unfit> {
        let is_change = |&&(class, new): &&(&'static Class, Transformed)| {
            new.bytes != class.current().file().bytes || new.base != class.current().base()
        };
        let editions = changes.iter().filter(is_change).map(|&(class, new)| prepare(self, class, new));
        let editions = editions.collect::<Result<Vec<_>, _>>()?;
        if editions.is_empty() {
            return Ok(());
        }
        let is_affected = |code: &CompiledCode| {
            let is_changed = |class| editions.iter().any(|edition| edition.class == class);
            code.bindings.iter().any(|binding| matches!(binding, Binding::Method(it) if is_changed(it.class())))
        };
        let _no_compilations = self.blocking(|| COMPILATIONS.write());
        self.stop_world(|world| {
            code::installed(world).filter(|code| is_affected(code)).for_each(CompiledCode::retire);
            code::invalidate(world, is_affected);
            editions.iter().for_each(|edition| edition.publish(world));
        });
        Ok(())
    }
}

impl Edition {
    /// Its file as it was before the agents that can retransform changed it.
    pub fn base(self) -> &'static [u8] {
        self.cache().read_rare(|rare| rare.base).unwrap_or(self.file().bytes)
    }

    pub(super) fn keep_base(self, base: &'static [u8]) {
        if !std::ptr::eq(base, self.file().bytes) {
            self.cache().write_rare(|rare| rare.base = Some(base));
        }
    }
}

/// The edition, checked and linked but not yet published.
fn prepare(thread: &mut Thread, class: &'static Class, new: Transformed) -> Result<Edition, Unfit> {
    let version = ClassFile::version(new.bytes).map_err(|_| Unfit::Format)?;
    let limits = verification::limits(class.loader, version.0);
    check_version(version, limits).map_err(|_| Unfit::Version)?;
    let file = ClassFile::parse(new.bytes).map_err(|_| Unfit::Format)?;
    check_format(&file, limits).map_err(|_| Unfit::Format)?;
    let old = Edition::from(class).file();
    compare_classes(old, &file)?;
    let positions = match_methods(old, &file)?;
    let edition = Edition { class, revision: Some(Revision::new(class, file, positions).ok_or(Unfit::NoMemory)?) };
    edition.keep_base(new.base);
    let is_trusted = !vm().settings.verify || class.loader.is_for_reflection();
    let linked = class.link(thread).and_then(|()| verification::verify_edition(thread, edition, is_trusted));
    linked.map(|()| edition).map_err(|_| {
        let is_full = thread.exception_is(&jdk::OUT_OF_MEMORY_ERROR);
        thread.clear_exception();
        if is_full { Unfit::NoMemory } else { Unfit::Verification }
    })
}

/// The nest host, nest members and permitted subclasses, each in order of name, and the record components.
fn relations<'a>(file: &ClassFile<'a>) -> impl PartialEq + use<'a> {
    let names = |indices: Indices<'a>| {
        let mut names: Vec<_> = indices.map(|index| file.pool.class_name(index)).collect();
        names.sort_unstable();
        names
    };
    let host = file.nest_host().map(|index| file.pool.class_name(index));
    let components: Option<Vec<_>> =
        file.record_components().map(|all| all.iter().map(|each| (each.name, each.descriptor)).collect());
    (host, names(file.nest_members()), file.permitted_subclasses().map(names), components)
}

fn compare_classes(old: &ClassFile<'static>, new: &ClassFile<'static>) -> Result<(), Unfit> {
    require(old.name == new.name, Unfit::Name)?;
    require(old.super_name == new.super_name && *old.interfaces == *new.interfaces, Unfit::Hierarchy)?;
    require(old.access.0 == new.access.0, Unfit::Modifiers)?;
    require(relations(old) == relations(new), Unfit::Attributes)?;
    let declaration = |field: &Member<'static>| (field.name, field.descriptor, field.access.0);
    require(old.fields.iter().map(declaration).eq(new.fields.iter().map(declaration)), Unfit::Fields)
}

/// For each old method, its position in the new file, which may list them in another order.
fn match_methods(old: &ClassFile<'static>, new: &ClassFile<'static>) -> Result<Vec<usize>, Unfit> {
    let mut unmatched: HashMap<_, _> = new.methods.iter().map(|it| (it.name, it.descriptor)).zip(0..).collect();
    let position = |method: &Member<'static>| {
        let position: usize = unmatched.remove(&(method.name, method.descriptor)).ok_or(Unfit::MethodDeleted)?;
        require(new.methods[position].access.0 == method.access.0, Unfit::MethodModifiers).map(|()| position)
    };
    let positions = old.methods.iter().map(position).collect::<Result<_, _>>()?;
    require(unmatched.is_empty(), Unfit::MethodAdded).map(|()| positions)
}
