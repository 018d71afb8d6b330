//! How often, and for how long, a thread has been kept from running.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::vm;

/// Its thread changes the times only while running, so they are consistent at a safepoint.
#[derive(Default)]
pub struct Tally {
    count: AtomicU64,
    /// Nanoseconds in the spells that have ended.
    ended: AtomicU64,
    /// When the current spell began, or zero.
    since: AtomicU64,
}

fn now() -> u64 {
    vm().started.elapsed().as_nanos() as u64
}

impl Tally {
    pub fn count(&self) -> u64 {
        self.count.load(Relaxed)
    }

    /// With the current spell.
    pub fn time(&self) -> Duration {
        let since = self.since.load(Relaxed);
        Duration::from_nanos(self.ended.load(Relaxed) + if since == 0 { 0 } else { now() - since })
    }

    /// The thread must be stopped.
    pub fn reset_time(&self) {
        self.ended.store(0, Relaxed);
        let _ = self.since.fetch_update(Relaxed, Relaxed, |since| (since != 0).then(now));
    }

    pub(super) fn count_one(&self) {
        self.count.fetch_add(1, Relaxed);
    }

    pub(super) fn begin(&self) {
        self.count_one();
        self.since.store(now(), Relaxed);
    }

    pub(super) fn end(&self) {
        self.ended.store(self.time().as_nanos() as u64, Relaxed);
        self.since.store(0, Relaxed);
    }

    pub(super) fn clear(&self) {
        self.count.store(0, Relaxed);
        self.ended.store(0, Relaxed);
    }
}
