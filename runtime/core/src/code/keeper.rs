//! Keeps code whose frames are frozen in continuations, without counting the frames or searching the heap.
//!
//! Each such continuation refers to the code's *keeper*, an object that the code itself refers to weakly. So the code is
//! needed for as long as its keeper lives. The keeper in turn refers to the classes and objects that the code names.

use std::sync::OnceLock;

use parking_lot::Mutex;

use super::{Binding, CompiledCode};
use crate::{Class, Obj, Result, Root, Thread, jdk, vm};

#[derive(Default)]
pub struct Keeper(OnceLock<Root>);

impl Keeper {
    #[inline]
    pub(crate) fn get<'t>(&self, thread: &'t Thread) -> Option<Obj<'t>> {
        self.0.get()?.get(thread)
    }

    pub fn is_alive(&self) -> bool {
        self.0.get().is_some_and(|root| !root.is_null())
    }

    /// Makes the keeper if there is none, and holds it until the current scope of handles ends.
    #[cold]
    pub(crate) fn hold(&self, thread: &mut Thread, code: &CompiledCode) -> Result<()> {
        static RENEWAL: Mutex<()> = Mutex::new(());
        if thread.root_nullable(self.get(thread)).is_some() {
            return Ok(());
        }
        let object = jdk::OBJECT.load(thread)?;
        let fresh = thread.new_array_from(object, &code.bindings, |thread, binding| match binding {
            Binding::Object(root) => Ok(root.load(thread)),
            _ => Ok(binding.class().map(Class::mirror_handle)),
        })?;
        let renewal = RENEWAL.lock();
        let root = self.0.get().copied().or_else(|| vm().weak_roots.add(None).map(|root| *self.0.get_or_init(|| root)));
        if let Some(root) = root.filter(|root| root.load(thread).is_none()) {
            root.set(Some(fresh.get(thread)));
        }
        drop(renewal);
        thread.require_metadata(root).map(drop)
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.0.get().inspect(|&&root| vm().weak_roots.remove(root));
    }
}
