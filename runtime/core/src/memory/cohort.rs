//! Cohorts: the classes that are unloaded together, with their metadata and their roots.
//!
//! A class loader has one, and so has each hidden class that is not tied to its loader. Those of the three built-in
//! loaders are *permanent*. Any other lives while an instance or a mirror of one of its classes is reachable, a frame
//! runs one of their methods, or a living cohort needs it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::HashSet;
use parking_lot::Mutex;

use super::{Arena, Lifetime, RootTable};
use crate::{Class, Loader, Thread, vm};

pub struct Cohort {
    pub arena: Arena,
    /// What its classes keep alive: mirrors and constants.
    pub roots: RootTable,
    /// The cohorts that its metadata points into.
    pub(super) needs: Mutex<HashSet<&'static Cohort>>,
    is_permanent: bool,
    /// Its first class is being defined, and has no mirror yet that could keep it.
    pub(super) is_nascent: AtomicBool,
    /// The marking that is under way has reached it.
    pub(super) is_reached: AtomicBool,
    pub(super) is_dead: AtomicBool,
}

/// Every cohort that is not dead. The lock is taken only by running threads.
pub(super) static COHORTS: Mutex<Vec<&'static Cohort>> = Mutex::new(Vec::new());

/// Keeps a new cohort alive until this is dropped.
pub struct Nascent(&'static Cohort);

impl Nascent {
    pub fn cohort(&self) -> &'static Cohort {
        self.0
    }
}

impl Drop for Nascent {
    fn drop(&mut self) {
        self.0.is_nascent.store(false, Relaxed);
    }
}

impl Cohort {
    pub(crate) fn create(lifetime: Lifetime) -> &'static Cohort {
        let (arena, is_permanent) = (Arena::new(lifetime), lifetime != Lifetime::Temporary);
        let (roots, needs, is_nascent, is_reached, is_dead) = Default::default();
        let cohort = Box::leak(Box::new(Cohort { arena, roots, needs, is_permanent, is_nascent, is_reached, is_dead }));
        COHORTS.lock().push(cohort);
        cohort
    }

    /// For a hidden class that may be unloaded before its loader. `None` if classes are never unloaded.
    pub fn for_hidden_class(loader: &Loader) -> Option<Nascent> {
        let cohort = vm().settings.unloads_classes.then(|| Cohort::create(Lifetime::Temporary))?;
        cohort.need(loader.cohort);
        cohort.is_nascent.store(true, Relaxed);
        Some(Nascent(cohort))
    }

    #[inline]
    pub fn is_permanent(&self) -> bool {
        self.is_permanent
    }

    /// Whether it is about to be freed. That is so only during [`Engine::unloading`](crate::Engine::unloading).
    pub fn is_dead(&self) -> bool {
        self.is_dead.load(Relaxed)
    }

    /// Makes `other` live at least as long as this one.
    pub fn need(&self, other: &'static Cohort) {
        if !other.is_permanent && other != self {
            self.needs.lock().insert(other);
        }
    }
}

impl Thread {
    /// Keeps `class` loaded until the current scope ends. Code that holds a class or member across a collection needs
    /// this, unless it holds an instance or the mirror, or the class is one that a frame of this thread has resolved.
    #[inline]
    pub fn keep_loaded(&self, class: &Class) {
        if !class.cohort.is_permanent {
            self.root(class.mirror(self));
        }
    }
}
