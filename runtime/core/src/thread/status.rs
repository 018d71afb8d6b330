//! The handshake by which one thread stops another: a word that each of them writes, and a lock only when they meet.
//!
//! Each stores its word and then loads the other's, which needs a fence on both sides. Threads pass in and out of native
//! code far more often than they are stopped, so the stopper has the kernel run their fence for them.

use std::sync::atomic::{Ordering, compiler_fence};

use super::sync::{AtomicU32, Condvar, Mutex, can_fence_others, fence, fence_others};

/// The thread may not start running, and must become safe soon.
const STOP: u32 = 1;
/// For good: the kernel will not fence for the thread.
const FENCE: u32 = 2;

pub(super) struct Status {
    /// One while the thread touches no object. Only the thread writes it.
    pub is_safe: AtomicU32,
    /// While this is zero, a change of state is one store.
    pub requests: AtomicU32,
    lock: Mutex<()>,
    changed: Condvar,
}

/// Shows that each thread that was asked to stop will see the request at its next change of state.
pub(super) struct RequestsSeen(());

impl RequestsSeen {
    pub fn ensure() -> RequestsSeen {
        fence(Ordering::SeqCst);
        fence_others();
        RequestsSeen(())
    }
}

impl Status {
    pub fn new_safe() -> Status {
        let requests = AtomicU32::new(if can_fence_others() { 0 } else { FENCE });
        Status { is_safe: AtomicU32::new(1), requests, lock: Mutex::new(()), changed: Condvar::new() }
    }

    #[inline]
    pub fn enter_safe(&self) {
        if self.set_safe(true) {
            self.announce();
        }
    }

    #[inline]
    pub fn leave_safe(&self) {
        if self.set_safe(false) {
            self.wait_for_resumption();
        }
    }

    /// Says whether the thread has been asked to stop.
    #[inline(always)]
    fn set_safe(&self, is_safe: bool) -> bool {
        self.is_safe.store(is_safe.into(), Ordering::Release);
        compiler_fence(Ordering::SeqCst);
        self.requests.load(Ordering::Acquire) != 0 && {
            fence(Ordering::SeqCst);
            self.requests.load(Ordering::Acquire) & STOP != 0
        }
    }

    #[cold]
    fn wait_for_resumption(&self) {
        loop {
            self.enter_safe();
            self.wait_until(|| self.requests.load(Ordering::Acquire) & STOP == 0);
            if !self.set_safe(false) {
                return;
            }
        }
    }

    pub fn is_running(&self) -> bool {
        self.is_safe.load(Ordering::Relaxed) == 0
    }

    pub fn is_stop_requested(&self) -> bool {
        self.requests.load(Ordering::SeqCst) & STOP != 0
    }

    pub fn request_stop(&self) {
        self.requests.fetch_or(STOP, Ordering::SeqCst);
    }

    pub fn wait_until_safe(&self, _: &RequestsSeen) {
        self.wait_until(|| self.is_safe.load(Ordering::Acquire) != 0);
    }

    pub fn resume(&self) {
        self.requests.fetch_and(!STOP, Ordering::AcqRel);
        self.announce();
    }

    #[cold]
    fn announce(&self) {
        let _guard = self.lock.lock();
        self.changed.notify_all();
    }

    #[cold]
    fn wait_until(&self, done: impl Fn() -> bool) {
        self.changed.wait_while(&mut self.lock.lock(), |()| !done());
    }
}
