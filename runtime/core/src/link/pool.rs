//! What a class remembers of its constant pool: each entry resolves once, to a result or to an error.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use foldhash::HashMap;
use merapi_classfile::Code;
use parking_lot::Mutex;

use super::Call;
use crate::{Class, Edition, Id, Method, Root};

/// What is resolved once: a pool entry, or one `invokedynamic` instruction by method index and bci.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Entry(u16),
    CallSite(u16, u32),
}

/// A `LinkageError` that is thrown again at each use.
#[derive(Clone)]
pub(super) struct Failure {
    pub class: &'static Class,
    pub message: Option<String>,
    pub cause: Option<Root>,
}

#[derive(Default)]
pub(crate) struct Rare {
    pub(super) failures: HashMap<Key, Failure>,
    /// Calls that the class library has linked.
    pub(super) calls: HashMap<Key, Call>,
    /// By method index, code without its subroutines.
    pub rewritten: HashMap<u16, Code<'static>>,
    /// `Edition::base`, if it is not the file itself.
    pub base: Option<&'static [u8]>,
}

#[derive(Default)]
pub(crate) struct PoolCache {
    /// The id of a class, field, method or root, by the kind of the entry, or zero.
    entries: OnceLock<&'static [AtomicU32]>,
    rare: OnceLock<Box<Mutex<Rare>>>,
}

impl Edition {
    /// Records what an entry has resolved to, unless another thread was first, and gives the result that stands.
    pub(super) fn settle<T>(self, index: u16, value: Id<T>) -> Id<T> {
        let empty = (0..self.file().pool.len()).map(|_| AtomicU32::new(0));
        let entries = self.cache().entries.get_or_init(|| self.class.cohort.arena.keep_all(empty));
        let first = entries[usize::from(index)].compare_exchange(0, value.bits(), Ordering::AcqRel, Ordering::Acquire);
        // SAFETY: every thread stores the same type in one entry.
        first.err().and_then(|bits| unsafe { Id::from_bits(bits) }).unwrap_or(value)
    }
}

impl PoolCache {
    /// # Safety
    /// `T` must be what entries of this kind hold.
    #[inline]
    pub(super) unsafe fn get<T>(&self, index: u16) -> Option<Id<T>> {
        let bits = self.entries.get()?.get(usize::from(index))?.load(Ordering::Acquire);
        // SAFETY: promised by the caller.
        unsafe { Id::from_bits(bits) }
    }

    /// Whether it owns nothing outside its arena.
    pub(crate) fn is_plain(&self) -> bool {
        self.rare.get().is_none()
    }

    pub(crate) fn read_rare<R>(&self, read: impl FnOnce(&Rare) -> Option<R>) -> Option<R> {
        read(&self.rare.get()?.lock())
    }

    pub(crate) fn write_rare<R>(&self, write: impl FnOnce(&mut Rare) -> R) -> R {
        write(&mut self.rare.get_or_init(Box::default).lock())
    }

    pub(crate) fn set_rewritten_code(&self, method: &Method, code: Code<'static>) {
        self.write_rare(|rare| rare.rewritten.insert(method.index, code));
    }

    pub(crate) fn rewritten_code(&self, method: &Method) -> Option<Code<'static>> {
        self.read_rare(|rare| rare.rewritten.get(&method.index).copied())
    }
}
