//! The thread that does a cycle's work between pauses, and how others take the cycle from it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::JoinHandle;

use super::Cycle;
use crate::heap::lock;
use crate::memory::{self, KB, MB};

/// The thread looks for visitors after covering this many bytes, which takes some tens of microseconds.
const SLICE: usize = 32 * KB;
/// No allocation is held up for more work than this.
const LARGEST_ASSIST: usize = MB;

#[derive(Default)]
struct Shared {
    cycle: Mutex<Cycle>,
    visit_ended: Condvar,
    /// Threads that want the cycle. The lock is not fair, so the background thread steps aside for them.
    visitors: AtomicUsize,
    wants_pause: AtomicBool,
    wants_help: AtomicBool,
    is_in_kernel: Arc<AtomicBool>,
    is_stopping: AtomicBool,
}

pub(crate) struct Background {
    shared: Arc<Shared>,
    /// It starts when it is first needed. Without it, the allocating threads do all the work.
    thread: OnceLock<Option<JoinHandle<()>>>,
}

impl Background {
    pub fn new(may_start_thread: bool) -> Background {
        Background { shared: Arc::default(), thread: if may_start_thread { OnceLock::new() } else { None.into() } }
    }

    /// It is set while the thread holds a processor that it cannot give up for a pause.
    pub fn is_in_kernel(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.shared.is_in_kernel)
    }

    /// Whether marking has gone as far as it can while the program runs.
    pub fn wants_pause(&self) -> bool {
        self.shared.wants_pause.load(Relaxed)
    }

    /// If the cycle is falling behind, makes a thread that allocates so many bytes work on as many.
    pub fn assist(&self, bytes: usize) {
        if self.shared.wants_help.load(Relaxed) {
            self.visit(|cycle| cycle.work(bytes.min(LARGEST_ASSIST)));
        }
    }

    /// Runs `action` while the background thread stands still.
    pub fn visit<R>(&self, action: impl FnOnce(&mut Cycle) -> R) -> R {
        let shared = &self.shared;
        shared.visitors.fetch_add(1, Relaxed);
        let mut cycle = lock(&shared.cycle);
        shared.visitors.fetch_sub(1, Relaxed);
        let result = action(&mut cycle);
        let has_work = cycle.has_work();
        let needs_thread = has_work || !cycle.to_populate.is_empty();
        let is_alone = needs_thread && self.thread.get_or_init(|| self.spawn()).is_none();
        shared.wants_help.store(has_work && (is_alone || cycle.is_behind || cycle.is_closing), Relaxed);
        shared.wants_pause.store(cycle.wants_pause(), Relaxed);
        drop(cycle);
        if needs_thread {
            shared.visit_ended.notify_one();
        }
        result
    }

    fn spawn(&self) -> Option<JoinHandle<()>> {
        let shared = Arc::clone(&self.shared);
        std::thread::Builder::new().name("G1 Conc#0".to_owned()).spawn(move || shared.serve()).ok()
    }
}

impl Shared {
    /// Makes a slow system call, during which a pause may come and go.
    fn in_kernel(&self, cycle: MutexGuard<Cycle>, call: impl FnOnce()) -> MutexGuard<'_, Cycle> {
        self.is_in_kernel.store(true, Relaxed);
        drop(cycle);
        call();
        self.is_in_kernel.store(false, Relaxed);
        lock(&self.cycle)
    }

    fn serve(&self) {
        let mut cycle = lock(&self.cycle);
        while !self.is_stopping.load(Relaxed) {
            let is_free = self.visitors.load(Relaxed) == 0;
            if is_free && let Some(range) = cycle.next_to_populate() {
                cycle = self.in_kernel(cycle, || memory::populate(range));
            } else if is_free && let Some(spent) = cycle.spent.take() {
                cycle = self.in_kernel(cycle, || drop(spent));
            } else if is_free && cycle.has_work() {
                cycle.work(SLICE);
                if cycle.wants_pause() {
                    self.wants_pause.store(true, Relaxed);
                }
            } else {
                cycle = self.visit_ended.wait(cycle).unwrap_or_else(PoisonError::into_inner);
            }
        }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.shared.is_stopping.store(true, Relaxed);
        // Once the lock has been had, the thread is either waiting or sure to see the flag.
        drop(lock(&self.shared.cycle));
        self.shared.visit_ended.notify_one();
        self.thread.take().flatten().map(JoinHandle::join);
    }
}
