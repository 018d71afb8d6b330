//! Decides how big each generation is, when to collect the whole heap, and when to give up.
//!
//! Memory is spent only where it buys time. Eden starts small enough for the cache and grows while young collections
//! take a share of the run that is worth the memory. The old generation may outgrow its live data by a margin that
//! follows the cost of full collections. All sizes here are in regions.

mod pacing;
mod tenuring;

use std::time::{Duration, Instant};

use pacing::Pacing;
pub(crate) use pacing::{Allowance, Next, Work};
pub(crate) use tenuring::AgeTable;
use tenuring::Tenuring;

use crate::config::Limits;
use crate::memory::MB;
use crate::regions::REGION_SIZE;
use crate::{Collector, Config};

const REGIONS_PER_MB: usize = MB / REGION_SIZE;
const SMALLEST_EDEN: usize = 4 * REGIONS_PER_MB;
const SMALLEST_OLD_MARGIN: usize = 12 * REGIONS_PER_MB;
/// Roughly what a VM occupies outside its heap. Eden's price is judged against the whole process.
const OTHER_MEMORY: usize = 32 * REGIONS_PER_MB;
/// A share of the run in young collections that is never worth more memory.
const NEGLIGIBLE_COST: f64 = 0.015;
/// The further share that is tolerated before growing an eden as big as the rest of the process.
const PRICE_OF_MEMORY: f64 = 0.10;
/// Eden is resized after this many collections, or sooner if they paused this long.
const SAMPLE: (u32, Duration) = (3, Duration::from_millis(10));
/// Full collections in a row that may take nearly all the time and free nearly nothing.
const FUTILE_COLLECTIONS: u32 = 3;

/// How many regions each use may take until the next collection.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub eden: usize,
    pub survivor: usize,
    /// The whole heap.
    pub capacity: usize,
}

/// The share of time spent in one kind of collection.
struct Meter {
    since: Instant,
    paused: Duration,
    collections: u32,
}

impl Meter {
    fn start() -> Meter {
        Meter { since: Instant::now(), paused: Duration::ZERO, collections: 0 }
    }

    fn add(&mut self, pause: Duration) {
        self.paused += pause;
        self.collections += 1;
    }

    /// Reads the share and starts again.
    fn take(&mut self) -> f64 {
        let share = self.paused.as_secs_f64() / self.since.elapsed().as_secs_f64().max(1e-9);
        *self = Meter::start();
        share
    }
}

pub(crate) struct Policy {
    limits: Limits,
    eden: usize,
    /// A full collection or a cycle is due when more than this, and the survivor space, is retained.
    old_limit: usize,
    /// What the next young collection is expected to copy.
    expected_survivors: usize,
    tenuring: Tenuring,
    young_cost: Meter,
    full_cost: Meter,
    futile_collections: u32,
    /// The garbage-first collector's.
    pacing: Option<Pacing>,
}

impl Policy {
    pub fn new(limits: Limits, config: &Config) -> Policy {
        let mut policy = Policy {
            limits,
            eden: 0,
            old_limit: 0,
            expected_survivors: 0,
            tenuring: Tenuring::new(config),
            young_cost: Meter::start(),
            full_cost: Meter::start(),
            futile_collections: 0,
            pacing: (config.collector == Collector::GarbageFirst).then(|| Pacing::new(config.pause_target)),
        };
        policy.resize_eden(SMALLEST_EDEN);
        policy.set_old_limit(0, 0);
        policy
    }

    pub fn maximum(&self) -> usize {
        self.limits.maximum
    }

    pub fn tenuring_threshold(&self) -> u8 {
        self.tenuring.threshold()
    }

    fn resize_eden(&mut self, wanted: usize) {
        self.eden = match self.limits.young {
            Some(young) => (young * 3 / 4).max(1),
            None => wanted.max(SMALLEST_EDEN).min(self.limits.maximum / 3),
        };
    }

    fn set_old_limit(&mut self, live: usize, margin: usize) {
        let wanted = (live + margin.max(SMALLEST_OLD_MARGIN)).max(self.limits.initial * 2 / 3);
        // In a tight heap a third of the room is kept for the young generation, and some more for the time of a cycle.
        let sixths = if self.pacing.is_some() { 3 } else { 4 };
        self.old_limit = wanted.min(live + self.limits.maximum.saturating_sub(live) * sixths / 6);
    }

    fn paced_eden(&self) -> usize {
        let pacing = self.pacing.as_ref().filter(|_| self.limits.young.is_none());
        let room = self.limits.maximum.saturating_sub(self.old_limit);
        pacing.map_or(self.eden, |pacing| pacing.largest_eden(room).min(self.eden))
    }

    /// The budget of a heap that has `used` regions in use and an empty eden.
    pub fn budget(&self, used: usize) -> Budget {
        let free = self.limits.maximum - used;
        let copy_reserve = (self.expected_survivors * 3 / 2 + 2).min(free / 2);
        let eden = self.paced_eden().min(free - copy_reserve);
        let mut survivor = eden.div_ceil(if self.limits.young.is_some() { 6 } else { 3 });
        if self.tenuring.survivors_last() {
            // A sample is enough to tell when that changes. The rest is promoted at once.
            survivor = survivor.min(self.expected_survivors / 8 + 1);
        }
        let capacity = ((self.old_limit + survivor).max(used) + eden).min(self.limits.maximum);
        Budget { eden, survivor, capacity }
    }

    /// How many regions may stay backed by memory. What will be needed again before the next full collection is kept,
    /// unless the program itself asked for the collection.
    pub fn resident_limit(&self, used: usize, explicit: bool) -> usize {
        let budget = self.budget(used);
        let overrun = if self.pacing.is_some() { self.overrun() } else { 0 };
        let wanted = if explicit { used + budget.eden } else { budget.capacity + budget.survivor + overrun };
        wanted.max(self.limits.initial).min(self.limits.maximum)
    }

    pub fn old_is_outgrown(&self, retained: usize, budget: Budget) -> bool {
        retained > self.old_limit + budget.survivor
    }

    pub fn is_too_full_to_evacuate(&self, used: usize) -> bool {
        self.limits.maximum - used <= self.expected_survivors / 2
    }

    /// Whether the heap is so full that compaction should not leave even a little dead space behind.
    pub fn is_tight(&self, used: usize) -> bool {
        used > self.limits.maximum * 7 / 8
    }

    /// As HotSpot's default: an unused soft reference is kept one second for each free megabyte.
    pub fn soft_lifetime_millis(&self, retained: usize) -> i64 {
        ((self.limits.maximum - retained) / REGIONS_PER_MB * 1000) as i64
    }

    /// Learns from a young collection that ran because eden was full.
    pub fn after_young(
        &mut self,
        ages: &AgeTable,
        kept_young: usize,
        budget: Budget,
        retained: usize,
        pause: Duration,
    ) {
        self.tenuring.adapt(ages, kept_young, budget.survivor * REGION_SIZE);
        let copied = ages.total().div_ceil(REGION_SIZE);
        self.expected_survivors = copied.max((self.expected_survivors + copied) / 2);
        self.young_cost.add(pause);
        if self.young_cost.collections < SAMPLE.0 && self.young_cost.paused < SAMPLE.1 {
            return;
        }
        let cost = self.young_cost.take();
        self.resize_eden(self.next_eden(cost, retained));
    }

    fn next_eden(&self, cost: f64, retained: usize) -> usize {
        let tolerated = |eden: usize| {
            let is_paid_for = 2 * eden <= self.limits.initial / 3;
            let weight = if is_paid_for { 0.0 } else { eden as f64 / (retained + OTHER_MEMORY) as f64 };
            NEGLIGIBLE_COST + PRICE_OF_MEMORY * weight
        };
        // What does not die is copied however big eden is, so then it need only be big enough to dwarf the roots.
        let enough = (retained / 16).max(OTHER_MEMORY / 2);
        if self.tenuring.survivors_last() && self.eden >= enough {
            enough.max(self.eden * 3 / 4)
        } else if cost > tolerated(self.eden) {
            let eden = self.paced_eden();
            self.eden.max(eden + eden.min(OTHER_MEMORY / 4).max(eden / 2))
        } else if cost * 4.0 < tolerated(self.eden / 2) {
            // Even at half the size, and twice the cost, eden would be well short of growing again.
            self.eden * 7 / 8
        } else {
            self.eden
        }
    }

    /// Learns from a full collection that left `live` regions, with an allocation of `pending` more waiting.
    pub fn after_full(&mut self, live: usize, pending: usize, pause: Duration) {
        let fits = pending <= self.limits.maximum - live;
        let cost = self.resize_old(live, if fits { pending } else { 0 }, pause);
        self.expected_survivors /= 2;
        let is_futile = cost > 0.75 && self.limits.maximum - live <= self.limits.maximum / 50;
        self.futile_collections = if is_futile { self.futile_collections + 1 } else { 0 };
    }

    /// Sets the next limit by the share of the run that collecting the old generation has taken, and returns that.
    fn resize_old(&mut self, live: usize, pending: usize, time: Duration) -> f64 {
        self.full_cost.add(time);
        let cost = self.full_cost.take();
        self.set_old_limit(live + pending, (live as f64 * (0.4 + 6.0 * cost).min(1.5)) as usize);
        cost
    }

    /// Lets eden follow the live data down at once, when the program asks for a collection.
    pub fn shrink_eden(&mut self, live: usize) {
        self.resize_eden(self.eden.min((2 * live + OTHER_MEMORY).max(self.limits.initial / 3)));
    }

    pub fn is_thrashing(&self) -> bool {
        self.futile_collections >= FUTILE_COLLECTIONS
    }

    /// Gives a program that has been told it is out of memory the room that is left, to handle that.
    pub fn forgive_thrashing(&mut self) {
        self.futile_collections = 0;
    }
}

/// What only the garbage-first collector asks.
impl Policy {
    fn pacing(&self) -> &Pacing {
        self.pacing.as_ref().expect("a collector with a cycle has a pause target")
    }

    /// How far the old generation may pass its limit while a cycle runs.
    fn overrun(&self) -> usize {
        (self.old_limit / 2).min(self.limits.maximum.saturating_sub(self.old_limit) / 3)
    }

    /// Whether the program must be slowed down, and pauses made longer, to avoid a full collection.
    pub fn is_behind(&self, retained: usize) -> bool {
        retained > self.old_limit + self.overrun()
    }

    /// How many free regions should be backed by memory: eden, and what the next few pauses may copy.
    pub fn regions_to_prepare(&self, budget: Budget) -> usize {
        budget.eden + (8 * self.expected_survivors).min(OTHER_MEMORY).max(self.expected_survivors)
    }

    pub fn remark_time(&self) -> Duration {
        self.pacing().remark_time()
    }

    /// The bytes of garbage that a cycle may leave, beside so many live ones.
    pub fn tolerated_garbage(&self, live_bytes: usize) -> usize {
        (live_bytes / 3).min((self.limits.maximum * REGION_SIZE).saturating_sub(live_bytes) / 8)
    }

    /// For a mixed collection with `eden` regions, of `used` in all.
    pub fn allowance(&self, eden: usize, used: usize, is_behind: bool) -> Allowance {
        let least_gain = if is_behind { 2 * self.expected_survivors } else { 0 };
        let room = (self.limits.maximum - used).saturating_sub(self.expected_survivors + 1) * 3 / 4;
        self.pacing().allowance(eden, least_gain * REGION_SIZE, room * REGION_SIZE)
    }

    /// Whether a remark can be short with so many regions of eden in use.
    pub fn has_time_to_remark(&self, eden: usize) -> bool {
        eden <= self.pacing().quick_eden(Next::Remark)
    }

    /// Learns from a young or mixed collection.
    pub fn after_evacuation(&mut self, eden: usize, all: Work, old: Work, pause: Duration, next: Next) {
        if let Some(pacing) = &mut self.pacing {
            pacing.learn(eden, all, old, pause);
            pacing.next = next;
        }
    }

    /// Learns from a cycle that took so much time in the background, and left `kept` of the regions that it marked.
    pub fn after_cycle(&mut self, kept: usize, busy: Duration) {
        self.resize_old(kept, 0, busy);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn policy(initial: Option<usize>) -> Policy {
        let config = Config { initial, maximum: Some(3072 * MB), ..Config::default() };
        Policy::new(config.limits().unwrap(), &config)
    }

    /// The size, in megabytes, at which eden settles when the cost of collections depends on it so.
    fn settled_eden(policy: &mut Policy, retained_mb: usize, cost: impl Fn(f64) -> f64) -> usize {
        for _ in 0..100 {
            let cost = cost((policy.eden / REGIONS_PER_MB) as f64);
            policy.resize_eden(policy.next_eden(cost, retained_mb * REGIONS_PER_MB));
        }
        policy.eden / REGIONS_PER_MB
    }

    #[test]
    fn eden_grows_only_while_that_buys_time_and_shrinks_again() {
        let policy = &mut policy(None);
        assert_eq!(settled_eden(policy, 10, |_| 0.01), 4);
        assert_eq!(settled_eden(policy, 10, |eden| 1.0 / eden), 24);
        assert_eq!(settled_eden(policy, 10, |_| 0.001), 4);
    }

    #[test]
    fn the_initial_size_is_memory_already_paid_for() {
        assert_eq!(settled_eden(&mut policy(Some(1024 * MB)), 10, |eden| 1.0 / eden), 81);
    }

    #[test]
    fn only_repeated_futile_collections_are_thrashing() {
        let mut policy = policy(None);
        let (nearly_all, long) = (policy.maximum() - 1, Duration::from_secs(3600));
        for live in [nearly_all, nearly_all, nearly_all / 2, nearly_all, nearly_all] {
            policy.after_full(live, 0, long);
            assert!(!policy.is_thrashing());
        }
        policy.after_full(nearly_all, 0, long);
        assert!(policy.is_thrashing());
    }
}
