//! References from the VM's own data to the heap.
//!
//! Roots sit in small chunks, each with a flag that says whether it may hold a young object, so a young collection
//! passes over the many that hold old constants.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use merapi_heap::{ObjectRef, Slot};
use parking_lot::Mutex;

use super::{Arena, Id};
use crate::{Handle, Obj, Thread, vm};

const CHUNK_BYTES: usize = 512;

#[repr(C, align(512))]
struct Chunk {
    slots: [AtomicUsize; CHUNK_BYTES / 8 - 1],
    may_hold_young: AtomicBool,
}

static CHUNKS: std::sync::LazyLock<Arena> = std::sync::LazyLock::new(Arena::default);
/// The empty chunks of tables that have been dropped.
static SPARE_CHUNKS: Mutex<Vec<&'static Chunk>> = Mutex::new(Vec::new());

/// A slot that the collector keeps up to date. It has the layout of a JNI reference.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Root(&'static AtomicUsize);

impl Root {
    #[inline]
    pub fn get(self, _thread: &Thread) -> Option<Obj<'_>> {
        // SAFETY: the slot holds null or an object, which stays put while the thread is borrowed.
        unsafe { Obj::from_address(self.0.load(Ordering::Acquire)) }
    }

    /// A handle of the thread's own to the object.
    pub fn load(self, thread: &Thread) -> Option<Handle> {
        self.get(thread).map(|object| thread.root(object))
    }

    pub fn set(self, object: Option<Obj<'_>>) {
        // SAFETY: every root lies in a chunk, and chunks are aligned to their size.
        let chunk = unsafe { &*((self.address() & !(CHUNK_BYTES - 1)) as *const Chunk) };
        chunk.may_hold_young.store(true, Ordering::Relaxed);
        self.0.store(Obj::address_of(object), Ordering::Release);
    }

    /// Where the slot is: below 4 GB, and within reach of compiled code.
    #[inline]
    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    /// # Safety
    /// `address` must come from [`Root::address`].
    #[inline]
    pub unsafe fn from_address(address: usize) -> Root {
        // SAFETY: promised by the caller; chunks are never freed.
        Root(unsafe { &*(address as *const AtomicUsize) })
    }

    pub(crate) fn id(self) -> Id<AtomicUsize> {
        Id::of(self.0)
    }

    pub(crate) fn is_null(self) -> bool {
        self.0.load(Ordering::Relaxed) == 0
    }
}

/// A set of roots. Whether they are strong or weak is up to whoever shows them to the collector.
#[derive(Default)]
pub struct RootTable(Mutex<Chunks>);

#[derive(Default)]
struct Chunks {
    all: Vec<&'static Chunk>,
    free: Vec<Root>,
    /// The slots of the last chunk that have never been handed out.
    fresh: &'static [AtomicUsize],
}

impl Drop for Chunks {
    fn drop(&mut self) {
        self.all.iter().flat_map(|chunk| &chunk.slots).for_each(|slot| slot.store(0, Ordering::Relaxed));
        SPARE_CHUNKS.lock().append(&mut self.all);
    }
}

impl RootTable {
    /// `None` when the metadata space is full.
    pub fn add(&self, object: Option<Obj<'_>>) -> Option<Root> {
        let mut chunks = self.0.lock();
        if chunks.free.is_empty() && chunks.fresh.is_empty() {
            let empty = || Chunk { slots: [const { AtomicUsize::new(0) }; _], may_hold_young: AtomicBool::new(false) };
            let chunk = SPARE_CHUNKS.lock().pop().or_else(|| CHUNKS.place(empty()))?;
            chunks.all.push(chunk);
            chunks.fresh = &chunk.slots;
        }
        chunks.free.pop().or_else(|| chunks.fresh.split_off_first().map(Root)).inspect(|root| root.set(object))
    }

    /// Gives back a root of this table.
    pub fn remove(&self, root: Root) {
        root.0.store(0, Ordering::Relaxed);
        self.0.lock().free.push(root);
    }

    pub fn contains(&self, address: usize) -> bool {
        self.0.lock().all.iter().any(|&chunk| &raw const *chunk as usize == address & !(CHUNK_BYTES - 1))
    }

    /// The world must be stopped.
    pub(crate) fn visit(&self, young_only: bool, visit: &mut dyn FnMut(Slot)) {
        for chunk in &self.0.lock().all {
            if young_only && !chunk.may_hold_young.load(Ordering::Relaxed) {
                continue;
            }
            for slot in chunk.slots.iter().filter(|slot| slot.load(Ordering::Relaxed) != 0) {
                // SAFETY: the slot holds an object, and no other thread runs.
                visit(unsafe { Slot::new(slot.as_ptr()) });
            }
        }
    }

    /// As `visit`, without the roots that are `excepted`.
    pub(super) fn visit_unless(&self, excepted: impl Fn(Root) -> bool, visit: &mut dyn FnMut(Slot)) {
        let chunks = self.0.lock();
        let roots = chunks.all.iter().flat_map(|&chunk| &chunk.slots).map(Root);
        for root in roots.filter(|&root| !root.is_null() && !excepted(root)) {
            // SAFETY: the slot holds an object, and no other thread runs.
            visit(unsafe { Slot::new(root.0.as_ptr()) });
        }
    }

    /// Brings the chunks' flags up to date after a collection.
    pub(crate) fn note_ages(&self) {
        let is_young = |slot: &AtomicUsize| {
            ObjectRef::new(slot.load(Ordering::Relaxed)).is_some_and(|object| vm().heap.is_young(object))
        };
        for chunk in self.0.lock().all.iter().filter(|chunk| chunk.may_hold_young.load(Ordering::Relaxed)) {
            chunk.may_hold_young.store(chunk.slots.iter().any(is_young), Ordering::Relaxed);
        }
    }
}
