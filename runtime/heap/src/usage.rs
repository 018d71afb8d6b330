//! Figures for `Runtime.freeMemory`, the management beans and the log.

use std::time::Duration;

/// Bytes in one part of the heap.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pool {
    pub used: usize,
    /// What it may hold before the heap collects or grows. Only the touched part of that is resident.
    pub committed: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Collections {
    pub count: u64,
    pub time: Duration,
}

impl Collections {
    pub(crate) fn add(&mut self, pause: Duration) {
        self.count += 1;
        self.time += pause;
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub eden: Pool,
    pub survivor: Pool,
    pub old: Pool,
    pub max: usize,
    /// Bytes allocated since the start. A thread's buffer counts in full until it is retired.
    pub allocated: u64,
    /// Mixed collections count as young.
    pub young: Collections,
    pub full: Collections,
    pub remarks: Collections,
}

impl Usage {
    pub fn used(&self) -> usize {
        self.eden.used + self.survivor.used + self.old.used
    }

    pub fn committed(&self) -> usize {
        self.eden.committed + self.survivor.committed + self.old.committed
    }
}
