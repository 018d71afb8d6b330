//! A thread of the VM: what both tiers keep at hand, and its way into and out of native code.

mod call;
pub mod continuation;
mod exception;
mod faults;
mod frozen;
mod handles;
mod lifecycle;
mod locals;
mod lock_word;
pub mod monitor;
mod monitor_queue;
mod safepoint;
mod sampling;
mod signals;
mod stack;
mod start;
mod status;
mod sync;
mod tally;
pub mod virtual_monitor;
mod walk;

use std::cell::Cell;
use std::marker::PhantomPinned;
use std::mem::offset_of;
use std::sync::atomic::AtomicBool;

pub use call::Value;
pub use exception::{Result, Thrown};
pub use faults::catch_mapping_faults;
pub use handles::{Handle, HandleMark};
pub use lifecycle::{ThreadKind, attach, current, detach, spawn, wait_for_user_threads};
pub use locals::Locals;
use merapi_heap::{Slot, Tlab};
pub use safepoint::World;
pub use sampling::sample_at_polls;
pub use signals::{JavaStatus, Signals};
pub use start::{hold_back_daemons, release_daemons};
pub use sync::can_fence_others;
pub use walk::{CompiledFrame, Frame, FrameHeader, InterpretedFrame, JavaFrame, Position};

use crate::{Loader, Obj, vm};

/// A thread is *running* (in Java or in the VM), when it may touch objects and a safepoint must wait for it, or *safe*
/// (blocked, or in native code). Whoever holds a `&Thread` is running, and no object moves until it lends `&mut Thread`.
#[repr(C)]
pub struct Thread {
    /// A `JNIEnv*` is the address of this field, and so of the thread.
    pub jni_functions: usize,
    pub stack: stack::Stack,
    /// The last Java frame, while the thread is in the VM or in native code.
    pub top: Position,
    pub tlab: Tlab,
    pub locks: monitor::LockStack,
    /// The address of the exception being thrown, or zero.
    exception: usize,
    /// What a helper that preserves every register gives back to compiled code.
    pub helper_result: u64,
    status: status::Status,
    handles: handles::Handles,
    /// The `java.lang.Thread`, or zero.
    object: usize,
    /// What `Thread.currentThread` gives: the same, or the virtual thread that it carries.
    current: usize,
    /// The array in which the current thread caches its scoped values, or zero.
    scoped_values: usize,
    continuations: continuation::Mounts,
    /// An exception that another thread wants this one to throw, or zero.
    asynchronous_exception: usize,
    /// The thread has gone past the end of a mapped file, and has yet to throw.
    has_faulted: AtomicBool,
    pub signals: &'static Signals,
    kind: ThreadKind,
    /// The kernel's id of the thread. Zero until a new thread has begun to run.
    pub os_id: i32,
    /// It only does ahead of time what the program could do itself. Where it would collect or throw, it gives up, with
    /// `Err` and no exception. It must not run Java code.
    pub is_tentative: bool,
    pub(crate) hash_seed: Cell<u32>,
    pub(crate) allocation: crate::object::AllocationState,
    /// The classes whose supertypes this thread is loading, to find cycles.
    pub(crate) defining: Vec<(&'static Loader, &'static [u8])>,
    /// Compiled frames whose return address now leads to deoptimisation.
    diverted: Vec<walk::Diversion>,
    /// Other threads reach this one at safepoints, so `&mut Thread` must not promise to be the only reference.
    _shared: PhantomPinned,
}

/// Where stubs and compiled code find the thread's fields.
pub mod offsets {
    use super::*;

    /// The lowest stack pointer allowed; all ones when the thread must poll.
    pub const NATIVE_LIMIT: usize = offset_of!(Thread, stack.native_limit);
    pub const FREE_SLOTS: usize = offset_of!(Thread, stack.free);
    pub const TOP: usize = offset_of!(Thread, top);
    pub const TLAB_TOP: usize = offset_of!(Thread, tlab.top);
    pub const TLAB_END: usize = offset_of!(Thread, tlab.end);
    pub const LOCKS_TOP: usize = offset_of!(Thread, locks.top);
    pub const LOCKS_END: usize = offset_of!(Thread, locks.end);
    pub const EXCEPTION: usize = offset_of!(Thread, exception);
    pub const HELPER_RESULT: usize = offset_of!(Thread, helper_result);
    pub const HANDLE_MARK: usize = offset_of!(Thread, handles.count);
    pub const IS_SAFE: usize = offset_of!(Thread, status.is_safe);
    pub const REQUESTS: usize = offset_of!(Thread, status.requests);
    pub const HAS_FAULTED: usize = offset_of!(Thread, has_faulted);
    pub const OBJECT: usize = offset_of!(Thread, object);
    pub const CURRENT: usize = offset_of!(Thread, current);
    pub const SCOPED_VALUES: usize = offset_of!(Thread, scoped_values);
}

impl Thread {
    /// The `java.lang.Thread`. It is absent early in the boot, and for the VM's own threads.
    #[inline]
    pub fn object(&self) -> Option<Obj<'_>> {
        // SAFETY: the field is a root.
        unsafe { Obj::from_address(self.object) }
    }

    /// The virtual thread that it carries, or else its own object.
    #[inline]
    pub fn current_object(&self) -> Option<Obj<'_>> {
        // SAFETY: the field is a root.
        unsafe { Obj::from_address(self.current) }
    }

    pub fn set_current_object(&mut self, object: Handle) {
        self.current = object.get(self).address();
    }

    pub fn scoped_value_cache(&self) -> Option<Obj<'_>> {
        // SAFETY: the field is a root.
        unsafe { Obj::from_address(self.scoped_values) }
    }

    pub fn set_scoped_value_cache(&mut self, cache: Option<Handle>) {
        self.scoped_values = Obj::address_of(cache.map(|cache| cache.get(self)));
    }

    #[inline]
    fn become_safe(&self) {
        self.uncover_pages();
        self.status.enter_safe();
    }

    /// Runs `action`, which must not touch objects, without holding up safepoints.
    #[inline]
    pub fn blocking<R>(&mut self, action: impl FnOnce() -> R) -> R {
        self.become_safe();
        let result = action();
        self.status.leave_safe();
        result
    }

    /// Runs `action` as part of the VM, for native code that calls back.
    ///
    /// # Safety
    /// This must be the current thread, inside [`Thread::blocking`].
    #[inline]
    pub unsafe fn reenter<R>(&mut self, action: impl FnOnce(&mut Thread) -> R) -> R {
        self.status.leave_safe();
        let result = action(self);
        self.become_safe();
        result
    }

    /// Leaves the thread safe, for an attached thread that goes back to native code.
    ///
    /// # Safety
    /// Until [`Thread::leave_native`], the thread may be used only through [`Thread::reenter`].
    pub unsafe fn enter_native(&mut self) {
        self.become_safe();
    }

    /// # Safety
    /// This must be the current thread, after [`Thread::enter_native`].
    #[inline]
    pub unsafe fn leave_native(&mut self) {
        self.status.leave_safe();
    }

    /// Takes part in any safepoint that is waiting, and throws what `Thread.stop` has sent or a fault has left.
    pub fn poll(&mut self) -> Result<()> {
        self.stack.disarm();
        self.offer_sample();
        if self.status.is_stop_requested() {
            self.blocking(|| ());
        }
        self.wait_while_suspended();
        self.throw_if_faulted()?;
        if self.asynchronous_exception == 0 {
            return Ok(());
        }
        self.exception = std::mem::take(&mut self.asynchronous_exception);
        Err(Thrown)
    }

    /// Makes this thread, which is stopped, throw `exception` at its next poll.
    pub fn throw_asynchronously(&mut self, exception: Handle) {
        self.asynchronous_exception = exception.get(self).address();
        self.stack.arm();
        self.signals.interrupt();
    }

    /// Bytes that the thread has allocated in all its life.
    pub fn allocated_bytes(&self) -> u64 {
        self.tlab.allocated_bytes() + self.allocation.stress_tlab.allocated_bytes()
    }

    pub(crate) fn retire_buffers(&mut self) {
        self.hand_over_pins();
        vm().heap.retire(&mut self.tlab);
        vm().heap.retire(&mut self.allocation.stress_tlab);
    }

    /// The thread must be stopped.
    pub(crate) fn visit_roots(&mut self, visit: &mut dyn FnMut(Slot)) {
        let Thread { exception, object, current, scoped_values, asynchronous_exception, .. } = self;
        for field in [exception, object, current, scoped_values, asynchronous_exception] {
            // SAFETY: each of these holds zero or an object.
            visit(unsafe { Slot::new(field) });
        }
        self.handles.visit(visit);
        self.locks.visit(visit);
        self.frames().for_each(|frame| frame.visit_references(visit));
    }
}
