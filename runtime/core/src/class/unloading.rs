//! The loaders' side of class unloading: what ties a cohort to its `ClassLoader`, and the tables that must forget.

use merapi_classfile::Access;

use super::{Class, Loader, constraints, initialize, module};
use crate::memory::unloading;
use crate::{Result, Thread, jdk};

impl Loader {
    /// Makes the `ClassLoader` keep its cohort alive. This must come before the cohort gets a root or a need.
    ///
    /// The collector reports the mirrors that it reaches, but not the loaders. So the object gets the mirror of an
    /// *anchor*: a class of the cohort that has no name and no use. It serves also while the loader has defined nothing.
    pub fn anchor(&'static self, thread: &mut Thread) -> Result<()> {
        let is_loose = |object: crate::Obj<'_>| object.get(&jdk::CLASS_LOADER_ANCHOR).is_none();
        if self.cohort.is_permanent() || !self.object(thread).is_some_and(is_loose) {
            return Ok(());
        }
        unloading::collect_if_due(thread);
        let anchor = self.cohort.arena.reserve(0).and_then(|vacancy| {
            let bare = Class::bare(vacancy.id(), b"", Access(0), (self.package(b""), self.cohort), None, &[])?;
            Some(vacancy.fill(bare))
        });
        let anchor = thread.require_metadata(anchor)?;
        anchor.fill_tables(&[]);
        thread.scope(|thread| anchor.create_mirror(thread, None, None))?;
        self.object(thread).inspect(|object| object.set(&jdk::CLASS_LOADER_ANCHOR, Some(anchor.mirror(thread))));
        Ok(())
    }
}

/// Takes the loaders and classes of dead cohorts out of every table, and gives them. The world must be stopped.
pub(crate) fn forget_dead() -> (Vec<&'static Loader>, Vec<&'static Class>) {
    let mut classes = Vec::new();
    Loader::for_each(|loader| classes.append(&mut loader.take_dead_classes()));
    classes.iter().for_each(|class| class.forget_key());
    let loaders = Loader::take_dead();
    unloading::loaded_classes().into_iter().for_each(Class::forget_dead_supertypes);
    initialize::forget_dead();
    module::forget_dead();
    if !loaders.is_empty() {
        constraints::forget_dead();
        Loader::for_each(|loader| {
            loader.named_modules().into_iter().for_each(|module| module.forget_dead());
            loader.packages().into_iter().for_each(|package| package.forget_dead());
        });
    }
    (loaders, classes)
}
