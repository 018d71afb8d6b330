//! The editions of a class: its file as it was defined, and one more for each time that an agent has redefined it.
//!
//! A [`Method`] is an identity that tables, call sites and handles go on pointing at, and its code is that of the latest
//! edition. A frame that began earlier goes on in an *obsolete* copy of the method, which keeps the edition of that time.
//! Nothing on a stack is rewritten for this. Interpreted bodies and compiled code note how many redefinitions came before
//! them, and [`Method::as_of`] finds the copy. HotSpot's way, merging the constant pools, would mean rewriting bytecode.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};

use merapi_classfile::{ClassFile, Member};

use super::dispatch::Placement;
use super::{Class, Method};
use crate::World;
use crate::link::PoolCache;

static REDEFINITIONS: AtomicU32 = AtomicU32::new(0);

/// How many classes have been redefined so far. It changes only at a safepoint.
pub fn redefinitions() -> u32 {
    REDEFINITIONS.load(Ordering::Relaxed)
}

/// What one redefinition adds to a class.
pub(super) struct Revision {
    file: ClassFile<'static>,
    cache: PoolCache,
    /// By `Method::index`, the method's position in this file.
    positions: Vec<usize>,
    /// The class's methods as they were before.
    obsolete: &'static [Method],
    previous: OnceLock<&'static Revision>,
    /// The value of [`redefinitions`] before it.
    number: AtomicU32,
}

impl Revision {
    /// `None` without memory.
    pub fn new(class: &'static Class, file: ClassFile<'static>, positions: Vec<usize>) -> Option<&'static Revision> {
        let copy = |method: &Method| {
            let placement = Placement { signature_hash: method.signature().hash, vtable_index: None };
            Method::new(class.id(), method.index.into(), method.member, &placement)
        };
        let obsolete = class.cohort.arena.place_all(class.methods.iter().map(copy))?;
        let (cache, previous, number) = Default::default();
        class.cohort.arena.place(Revision { file, cache, positions, obsolete, previous, number })
    }
}

/// A class's latest revision, or null.
#[derive(Default)]
pub(super) struct Revisions(AtomicPtr<Revision>);

impl Revisions {
    #[inline]
    fn latest(&self) -> Option<&'static Revision> {
        // SAFETY: `Edition::publish` alone writes the field, with a revision in the arena of the class.
        unsafe { self.0.load(Ordering::Acquire).as_ref() }
    }

    fn latest_first(&self) -> impl Iterator<Item = &'static Revision> + use<> {
        std::iter::successors(self.latest(), |revision| revision.previous.get().copied())
    }
}

/// A class with one of its files. An index into a constant pool means something only together with an edition.
#[derive(Clone, Copy)]
pub struct Edition {
    pub class: &'static Class,
    pub(super) revision: Option<&'static Revision>,
}

/// The class as it was defined, which is what `Class::file` and `Method::member` describe, and what reflection shows.
impl From<&'static Class> for Edition {
    fn from(class: &'static Class) -> Edition {
        Edition { class, revision: None }
    }
}

impl Edition {
    /// Whether it is the class as it was defined.
    pub fn is_original(self) -> bool {
        self.revision.is_none()
    }

    #[inline]
    pub fn file(self) -> &'static ClassFile<'static> {
        self.revision.map(|revision| &revision.file).or(self.class.file).expect("only a class file has editions")
    }

    #[inline]
    pub(crate) fn cache(self) -> &'static PoolCache {
        self.revision.map_or(&self.class.pool, |revision| &revision.cache)
    }

    /// What the file says about a method of the class.
    #[inline]
    pub fn member(self, method: &Method) -> &'static Member<'static> {
        self.revision.map_or(method.member, |own| &own.file.methods[own.positions[usize::from(method.index)]])
    }

    /// Makes this the class's current edition. No compiled code may be left in use that was made from an earlier one.
    pub(super) fn publish(self, _: &World) {
        let (Some(revision), revisions) = (self.revision, &self.class.revisions) else { return };
        revisions.latest().inspect(|&latest| _ = revision.previous.set(latest));
        revision.number.store(REDEFINITIONS.fetch_add(1, Ordering::Relaxed), Ordering::Relaxed);
        revisions.0.store(std::ptr::from_ref(revision).cast_mut(), Ordering::Release);
        for (method, obsolete) in self.class.methods.iter().zip(revision.obsolete) {
            if !method.access.is_native() {
                obsolete.body.store(method.body.swap(std::ptr::null_mut(), Ordering::AcqRel), Ordering::Release);
            }
        }
    }
}

impl Class {
    /// Whether an agent has replaced its code, so that `Class::file` no longer says what it does.
    #[inline]
    pub fn is_redefined(&self) -> bool {
        self.revisions.latest().is_some()
    }

    /// The edition that a call made now would run.
    #[inline]
    pub fn current(&'static self) -> Edition {
        Edition { class: self, revision: self.revisions.latest() }
    }

    /// Its methods, and then the obsolete copies that frames may still be running.
    pub fn methods_of_all_editions(&self) -> impl Iterator<Item = &'static Method> + use<> {
        self.methods.iter().chain(self.revisions.latest_first().flat_map(|revision| revision.obsolete))
    }
}

impl Method {
    fn is_among(&self, methods: &[Method]) -> bool {
        methods.as_ptr_range().contains(&std::ptr::from_ref(self))
    }

    /// Whether it is a copy that serves only the frames from before a redefinition.
    #[inline]
    pub fn is_obsolete(&self) -> bool {
        self.class().is_redefined() && !self.is_among(self.class().methods) && self.polymorphic.is_none()
    }

    /// The edition that its code belongs to.
    #[inline]
    pub fn edition(&self) -> Edition {
        let class = self.class();
        if !self.is_obsolete() {
            return class.current();
        }
        let successor = class.revisions.latest_first().find(|revision| self.is_among(revision.obsolete));
        Edition { class, revision: successor.and_then(|revision| revision.previous.get().copied()) }
    }

    /// The method with the code that it had when [`redefinitions`] was `count`.
    #[inline]
    pub fn as_of(&'static self, count: u32) -> &'static Method {
        if count == redefinitions() || self.access.is_native() || self.is_obsolete() {
            return self;
        }
        let later = self.class().revisions.latest_first().take_while(|it| it.number.load(Ordering::Relaxed) >= count);
        later.last().map_or(self, |revision| &revision.obsolete[usize::from(self.index)])
    }
}
