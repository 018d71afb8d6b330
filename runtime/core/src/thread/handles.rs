//! References that survive a collection: slots on a stack of the thread's own, freed a scope at a time.

use std::cell::{Cell, UnsafeCell};
use std::ptr::NonNull;

use merapi_heap::Slot;

use super::Thread;
use crate::{Class, Obj};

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
pub struct HandleMark(usize);

#[derive(Default)]
pub(super) struct Handles {
    /// Boxed, since a handle is the address of its slot.
    #[expect(clippy::vec_box)]
    chunks: UnsafeCell<Vec<Box<[Cell<usize>; CHUNK]>>>,
    count: Cell<usize>,
}

impl Handles {
    #[inline]
    fn slot(&self, index: usize) -> &Cell<usize> {
        // SAFETY: only the owner, or the collector while it is stopped, comes here, and this borrow ends with the call.
        let chunks = unsafe { &mut *self.chunks.get() };
        if index / CHUNK == chunks.len() {
            chunks.push(Box::new([const { Cell::new(0) }; CHUNK]));
        }
        &chunks[index / CHUNK][index % CHUNK]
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

    /// Frees one handle early. Its slot is reused if no handle above it is in use.
    pub fn release(&self, handle: Handle) {
        // SAFETY: the handle's slot is a live root, and a root may hold null.
        unsafe { handle.0.write(0) };
        let count = &self.handles.count;
        while count.get() > 0 && self.handles.slot(count.get() - 1).get() == 0 {
            count.set(count.get() - 1);
        }
    }
}
