//! References that survive a collection: slots on a stack of the thread's own, freed a scope at a time.

use std::cell::{Cell, RefCell, UnsafeCell};
use std::collections::BTreeMap;
use std::ptr::NonNull;

use merapi_heap::{ObjectRef, Slot};

use super::Thread;
use crate::{Class, Obj, vm};

const CHUNK: usize = 128;

/// A non-null reference, valid until its scope ends. `Option<Handle>` has the layout of a JNI reference.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Handle(NonNull<usize>);

impl Handle {
    /// `None` if the slot is null or holds null.
    ///
    /// # Safety
    /// The collector must keep `slot` up to date, and its object alive, for as long as the handle is used.
    #[inline]
    pub unsafe fn from_slot(slot: *mut usize) -> Option<Handle> {
        // SAFETY: promised by the caller.
        NonNull::new(slot).filter(|slot| unsafe { slot.read() } != 0).map(Handle)
    }

    #[inline]
    pub fn slot(self) -> *mut usize {
        self.0.as_ptr()
    }

    #[inline]
    pub fn get(self, _thread: &Thread) -> Obj<'_> {
        // SAFETY: the slot holds an object, which stays put while the thread is borrowed.
        unsafe { Obj::from_address(self.0.read()).unwrap_unchecked() }
    }

    #[inline]
    pub fn class(self, thread: &Thread) -> &'static Class {
        self.get(thread).class()
    }
}

/// The height of a thread's handle stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct HandleMark(usize);

#[derive(Default)]
pub(super) struct Handles {
    /// Boxed, since a handle is the address of its slot.
    #[expect(clippy::vec_box)]
    chunks: UnsafeCell<Vec<Box<[Cell<usize>; CHUNK]>>>,
    pub count: Cell<usize>,
    locals: RefCell<LocalReferences>,
}

/// What C needs beyond a stack: it can delete its references in any order, for as long as it runs.
#[derive(Default)]
struct LocalReferences {
    /// The index of each chunk's first slot, by its address.
    chunk_starts: BTreeMap<usize, usize>,
    /// Where each frame of `PushLocalFrame` starts.
    frames: Vec<HandleMark>,
    /// The slots that C has deleted. One whose scope has ended is dropped when it comes to the top.
    holes: Vec<Hole>,
    /// The arrays that C has pinned since the last collection. Most are let go before the heap need hear of them.
    pins: Vec<ObjectRef>,
}

#[derive(Clone, Copy)]
struct Hole {
    index: usize,
    /// The native method's frame, and how many local frames there were. Reused further in, the slot would keep its new
    /// object for too long.
    owner: (usize, usize),
}

impl Handles {
    #[inline]
    fn slot(&self, index: usize) -> &Cell<usize> {
        // SAFETY: only the owner, or the collector while it is stopped, comes here, and this borrow ends with the call.
        let chunks = unsafe { &mut *self.chunks.get() };
        if index / CHUNK == chunks.len() {
            chunks.push(self.new_chunk(index));
        }
        &chunks[index / CHUNK][index % CHUNK]
    }

    #[cold]
    fn new_chunk(&self, first_index: usize) -> Box<[Cell<usize>; CHUNK]> {
        let chunk = Box::new([const { Cell::new(0) }; CHUNK]);
        self.locals.borrow_mut().chunk_starts.insert(chunk.as_ptr() as usize, first_index);
        chunk
    }

    /// `None` for a handle that lies elsewhere, as the arguments from compiled code do.
    fn index_of(&self, handle: Handle, locals: &LocalReferences) -> Option<usize> {
        let last = self.count.get().checked_sub(1).filter(|&last| self.slot(last).as_ptr() == handle.slot());
        last.or_else(|| {
            let (start, first_index) = locals.chunk_starts.range(..=handle.slot() as usize).next_back()?;
            Some((handle.slot() as usize - start) / size_of::<usize>())
                .filter(|&at| at < CHUNK)
                .map(|at| first_index + at)
        })
    }

    fn drop_ended_holes(&self, holes: &mut Vec<Hole>) {
        while holes.pop_if(|hole| hole.index >= self.count.get() || self.slot(hole.index).get() != 0).is_some() {}
    }

    pub fn visit(&self, visit: &mut dyn FnMut(Slot)) {
        for index in 0..self.count.get() {
            // SAFETY: a slot in use holds an object, or null once released.
            visit(unsafe { Slot::new(self.slot(index).as_ptr()) });
        }
    }
}

impl Thread {
    /// Keeps `object` until the current scope ends.
    #[inline]
    pub fn root(&self, object: Obj<'_>) -> Handle {
        let slot = self.handles.slot(self.handles.count.replace(self.handles.count.get() + 1));
        slot.set(object.address());
        Handle(NonNull::from(slot).cast())
    }

    #[inline]
    pub fn root_nullable(&self, object: Option<Obj<'_>>) -> Option<Handle> {
        object.map(|object| self.root(object))
    }

    /// Runs `action` and frees the handles that it makes, so its result must hold none.
    #[inline]
    pub fn scope<R>(&mut self, action: impl FnOnce(&mut Thread) -> R) -> R {
        let mark = self.handle_mark();
        let result = action(self);
        self.free_handles(mark);
        result
    }

    #[inline]
    pub fn handle_mark(&self) -> HandleMark {
        HandleMark(self.handles.count.get())
    }

    /// Frees every handle made since `mark`.
    #[inline]
    pub fn free_handles(&self, mark: HandleMark) {
        self.handles.count.set(mark.0.min(self.handles.count.get()));
    }

    /// As `root`, for C, in a slot that it has deleted if there is one.
    #[inline]
    pub fn new_local_reference(&self, object: Obj<'_>) -> Handle {
        let has_holes = !self.handles.locals.borrow().holes.is_empty();
        has_holes.then(|| self.fill_hole(object)).flatten().unwrap_or_else(|| self.root(object))
    }

    fn fill_hole(&self, object: Obj<'_>) -> Option<Handle> {
        let LocalReferences { holes, frames, .. } = &mut *self.handles.locals.borrow_mut();
        self.handles.drop_ended_holes(holes);
        let slot = self.handles.slot(holes.pop_if(|hole| hole.owner == (self.top.frame, frames.len()))?.index);
        slot.set(object.address());
        Some(Handle(NonNull::from(slot).cast()))
    }

    pub fn delete_local_reference(&self, handle: Handle) {
        let locals = &mut *self.handles.locals.borrow_mut();
        self.handles.drop_ended_holes(&mut locals.holes);
        if let Some(index) = self.handles.index_of(handle, locals) {
            let depth = locals.frames.partition_point(|start| start.0 <= index);
            locals.holes.push(Hole { index, owner: (self.top.frame, depth) });
        }
        // SAFETY: the handle's slot is a live root, and a root may hold null.
        unsafe { handle.0.write(0) };
    }

    /// Keeps `object` in its place until this thread unpins it.
    #[inline]
    pub fn pin(&self, object: Obj<'_>) {
        self.handles.locals.borrow_mut().pins.push(object.as_object_ref());
    }

    #[inline]
    pub fn unpin(&self, object: Obj<'_>) {
        let (pins, object) = (&mut self.handles.locals.borrow_mut().pins, object.as_object_ref());
        match pins.iter().rposition(|&pinned| pinned == object) {
            Some(position) => _ = pins.swap_remove(position),
            None => vm().heap.unpin(object),
        }
    }

    pub(super) fn hand_over_pins(&mut self) {
        self.handles.locals.get_mut().pins.drain(..).for_each(|object| vm().heap.pin(object));
    }

    pub fn push_local_frame(&self) {
        self.handles.locals.borrow_mut().frames.push(self.handle_mark());
    }

    pub fn pop_local_frame(&self) {
        self.handles.locals.borrow_mut().frames.pop().inspect(|&start| self.free_handles(start));
    }
}
