//! The handshake by which one thread stops another: two bits, and a lock only when they meet.

use std::sync::atomic::Ordering;

use super::sync::{AtomicU32, Condvar, Mutex};

/// The thread touches no object.
const SAFE: u32 = 1;
/// The thread may not start running, and must become safe soon.
const STOP: u32 = 2;

pub(super) struct Status {
    bits: AtomicU32,
    lock: Mutex<()>,
    changed: Condvar,
}

impl Status {
    pub fn new_safe() -> Status {
        Status { bits: AtomicU32::new(SAFE), lock: Mutex::new(()), changed: Condvar::new() }
    }

    #[inline]
    pub fn enter_safe(&self) {
        if self.bits.fetch_or(SAFE, Ordering::AcqRel) & STOP != 0 {
            self.announce();
        }
    }

    #[inline]
    pub fn leave_safe(&self) {
        while self.bits.compare_exchange(SAFE, 0, Ordering::AcqRel, Ordering::Relaxed).is_err() {
            self.wait_until(|bits| bits & STOP == 0);
        }
    }

    pub fn is_running(&self) -> bool {
        self.bits.load(Ordering::Relaxed) & SAFE == 0
    }

    pub fn is_stop_requested(&self) -> bool {
        self.bits.load(Ordering::SeqCst) & STOP != 0
    }

    pub fn request_stop(&self) {
        self.bits.fetch_or(STOP, Ordering::SeqCst);
    }

    pub fn wait_until_safe(&self) {
        self.wait_until(|bits| bits & SAFE != 0);
    }

    pub fn resume(&self) {
        self.bits.fetch_and(!STOP, Ordering::AcqRel);
        self.announce();
    }

    #[cold]
    fn announce(&self) {
        let _guard = self.lock.lock();
        self.changed.notify_all();
    }

    #[cold]
    fn wait_until(&self, done: impl Fn(u32) -> bool) {
        self.changed.wait_while(&mut self.lock.lock(), |()| !done(self.bits.load(Ordering::Acquire)));
    }
}
