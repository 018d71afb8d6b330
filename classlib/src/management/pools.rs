//! The memory pools and their managers as plain figures, and what collections have done to them.

use std::time::Duration;

use merapi_runtime::heap::{Collections, Collector, Outcome, Pause, Pool, Request, Usage};
use merapi_runtime::memory::Arena;
use merapi_runtime::vm;
use parking_lot::Mutex;

use super::{attributes, notifications};

/// Monitoring tools know pools by these words.
pub const POOLS: [&str; 5] = ["Eden Space", "Survivor Space", "Tenured Gen", "Metaspace", "CodeCache"];
/// The pools up to this one make up the heap.
pub const OLD: usize = 2;

/// Each manager with its pools. Those up to `FULL` are collectors.
pub const MANAGERS: [(&str, &[usize]); 5] = [
    ("Merapi Young", &[0, 1]),
    ("Merapi Concurrent", &[OLD]),
    ("Merapi Full", &[0, 1, OLD]),
    ("Metaspace Manager", &[3]),
    ("CodeCacheManager", &[4]),
];
/// It stands for the pauses that end the garbage-first collector's marking.
pub const CONCURRENT: usize = 1;
pub const FULL: usize = 2;

/// The managers that this VM has.
pub fn managers() -> impl Iterator<Item = usize> {
    (0..MANAGERS.len()).filter(|&manager| manager != CONCURRENT || vm().heap.collector() == Collector::GarbageFirst)
}

pub type Pools = [Pool; POOLS.len()];

#[derive(Clone, Copy)]
pub struct Collection {
    pub collector: usize,
    /// Counts the collector's runs, from one.
    pub number: u64,
    pub cause: &'static str,
    /// From the start of the VM.
    pub end: Duration,
    pub pause: Duration,
    pub before: Pools,
    pub after: Pools,
}

struct History {
    peaks: Pools,
    last: [Option<Collection>; FULL + 1],
    after_collection: Pools,
}

const EMPTY: Pools = [Pool { used: 0, committed: 0 }; _];

static HISTORY: Mutex<History> = Mutex::new(History { peaks: EMPTY, last: [None; _], after_collection: EMPTY });

/// Every pool, given the heap's. Each look raises the peaks.
fn observe(heap: &Usage) -> Pools {
    let metadata = Pool { used: Arena::total_size(), committed: Arena::total_size() };
    let pools = [heap.eden, heap.survivor, heap.old, metadata, attributes::compiler_usage().code];
    for (peak, pool) in HISTORY.lock().peaks.iter_mut().zip(pools) {
        *peak = Pool { used: peak.used.max(pool.used), committed: peak.committed.max(pool.committed) };
    }
    pools
}

pub fn current() -> Pools {
    observe(&vm().heap.usage())
}

pub fn peak(pool: usize) -> Pool {
    current();
    HISTORY.lock().peaks[pool]
}

pub fn reset_peak(pool: usize) {
    let now = current()[pool];
    HISTORY.lock().peaks[pool] = now;
}

pub fn after_collection(pool: usize) -> Pool {
    HISTORY.lock().after_collection[pool]
}

pub fn last_collection(manager: usize) -> Option<Collection> {
    *HISTORY.lock().last.get(manager)?
}

fn runs_of(collector: usize, usage: &Usage) -> Collections {
    match collector {
        CONCURRENT => usage.remarks,
        FULL => usage.full,
        _ => usage.young,
    }
}

pub fn collections(manager: usize) -> Collections {
    runs_of(manager, &vm().heap.usage())
}

/// In HotSpot's words.
pub fn cause_of_collection(request: Request, outcome: &Outcome) -> &'static str {
    match (request, vm().heap.collector()) {
        (Request::Full, _) => "System.gc()",
        (Request::Marking, _) => "Metadata GC Threshold",
        (_, Collector::GarbageFirst) if outcome.full => "G1 Compaction Pause",
        (_, Collector::GarbageFirst) => "G1 Evacuation Pause",
        _ => "Allocation Failure",
    }
}

/// To be called at the end of each collection, while the world is stopped.
pub fn collected(request: Request, outcome: &Outcome) {
    let (before, after) = (observe(&outcome.before), observe(&outcome.after));
    let collector = match outcome.kind {
        Pause::Young | Pause::ConcurrentStart | Pause::Mixed => 0,
        Pause::Remark { .. } => CONCURRENT,
        Pause::Full => FULL,
    };
    let (runs, cause) = (runs_of(collector, &outcome.after), cause_of_collection(request, outcome));
    let (end, pause) = (vm().started.elapsed(), outcome.pause);
    let collection = Collection { collector, number: runs.count, cause, end, pause, before, after };
    let mut history = HISTORY.lock();
    history.last[collector] = Some(collection);
    MANAGERS[collector].1.iter().for_each(|&pool| history.after_collection[pool] = after[pool]);
    drop(history);
    notifications::announce(collection);
}
