//! Fits the garbage-first collector's pauses to their target, by what recent ones have cost.

use std::time::Duration;

use crate::memory::KB;
use crate::regions::REGION_SIZE;

/// The share of the target that a mixed pause is planned to take. The rest is for what cannot be foreseen.
const PLANNED: f64 = 0.5;
/// The share for which a remark may trace.
const REMARK: f64 = 0.35;
/// A cycle advances with the young collections, so there must be room for the survivors of this many.
const PAUSES_PER_CYCLE: f64 = 8.0;
/// Below a megabyte, pauses hardly get shorter, only more frequent.
const SMALLEST_EDEN: usize = 4;

/// What the next pause has to do besides collecting eden.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Next {
    Young,
    Mixed,
    /// It looks up the mark of every target on a dirty card, which takes several times as long as scanning the card.
    Remark,
}

impl Next {
    /// The share of the target that collecting eden may cost.
    fn young_share(self) -> f64 {
        match self {
            Next::Young => 0.35,
            Next::Mixed => 0.2,
            Next::Remark => 0.1,
        }
    }
}

/// What a pause has to do.
#[derive(Clone, Copy, Default)]
pub(crate) struct Work {
    /// To be copied.
    pub bytes: usize,
    pub cards: usize,
    /// Old regions to be freed.
    pub regions: usize,
}

impl Work {
    /// As the bytes that could be copied in the same time.
    fn cost(self) -> f64 {
        (self.bytes + self.cards * 256 + self.regions * KB) as f64
    }
}

/// How much of the old generation one pause may evacuate.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    cost: f64,
    /// Bytes to be freed whatever that costs.
    least_gain: usize,
    /// Bytes that there is room to copy.
    room: usize,
}

impl Allowance {
    /// Whether a region with so many live bytes may be added.
    pub fn admits(&self, taken: Work, live: usize) -> bool {
        let gain = taken.regions * REGION_SIZE - taken.bytes;
        (taken.cost() + live as f64 <= self.cost || gain <= self.least_gain) && taken.bytes + live <= self.room
    }
}

/// An average that is quick to rise and slow to fall.
struct Estimate(f64);

impl Estimate {
    fn learn(&mut self, sample: f64) {
        self.0 += (sample - self.0) * if sample > self.0 { 0.5 } else { 0.15 };
    }
}

/// Times are in seconds.
pub(super) struct Pacing {
    target: f64,
    per_eden_region: Estimate,
    per_byte: Estimate,
    /// The share of eden that is copied.
    survival: Estimate,
    pub next: Next,
}

impl Pacing {
    /// At first, copying is taken to be slow and everything to survive.
    pub fn new(target: Duration) -> Pacing {
        let per_byte = 1e-9;
        let (per_eden_region, per_byte) = (Estimate(per_byte * REGION_SIZE as f64), Estimate(per_byte));
        Pacing { target: target.as_secs_f64(), per_eden_region, per_byte, survival: Estimate(1.0), next: Next::Young }
    }

    /// The most regions of eden that the next pause has time for.
    pub fn quick_eden(&self, next: Next) -> usize {
        ((self.target * next.young_share() / self.per_eden_region.0) as usize).max(SMALLEST_EDEN)
    }

    /// For a cycle that has `room` to run in. Both are in regions.
    pub fn largest_eden(&self, room: usize) -> usize {
        let safe = (room as f64 / PAUSES_PER_CYCLE / self.survival.0) as usize;
        self.quick_eden(self.next).min(safe.max(SMALLEST_EDEN))
    }

    pub fn remark_time(&self) -> Duration {
        Duration::from_secs_f64(self.target * REMARK)
    }

    /// For a pause that also collects `eden` regions.
    pub fn allowance(&self, eden: usize, least_gain: usize, room: usize) -> Allowance {
        let time = self.target * PLANNED - self.per_eden_region.0 * eden as f64;
        Allowance { cost: time / self.per_byte.0, least_gain, room }
    }

    /// Learns from a pause that did `all` its work for `eden` regions and for the `old` part.
    pub fn learn(&mut self, eden: usize, all: Work, old: Work, pause: Duration) {
        // The roots cost something too, or a pause that copies nothing would make copying look dear.
        let cost = all.cost().max(old.cost()) + (256 * KB) as f64;
        let per_byte = pause.as_secs_f64() / cost;
        self.per_byte.learn(per_byte);
        let eden = eden.max(SMALLEST_EDEN);
        self.per_eden_region.learn(per_byte * (cost - old.cost()) / eden as f64);
        self.survival.learn(all.bytes.saturating_sub(old.bytes) as f64 / (eden * REGION_SIZE) as f64);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Paces a program of which a quarter survives, on a machine that copies a byte in `nanoseconds`.
    fn settle(pacing: &mut Pacing, nanoseconds: u64) -> Duration {
        let mut pause = Duration::ZERO;
        for _ in 0..50 {
            let eden = pacing.largest_eden(usize::MAX);
            let work = Work { bytes: eden * REGION_SIZE / 4, ..Work::default() };
            pause = Duration::from_nanos(work.bytes as u64 * nanoseconds);
            pacing.learn(eden, work, Work::default(), pause);
        }
        pause
    }

    #[test]
    fn eden_follows_the_cost_of_copying() {
        let pacing = &mut Pacing::new(Duration::from_millis(100));
        for nanoseconds in [1, 10, 2] {
            assert_eq!(settle(pacing, nanoseconds).as_millis() / 10, 3);
        }
    }

    #[test]
    fn a_mixed_pause_takes_what_fits_but_always_something() {
        let regions = |allowance: Allowance| {
            let half_full = |regions| Work { bytes: regions * REGION_SIZE / 2, cards: 0, regions };
            (0..).find(|&taken| !allowance.admits(half_full(taken), REGION_SIZE / 2)).unwrap()
        };
        let pacing = Pacing::new(Duration::from_millis(10));
        assert_eq!(regions(pacing.allowance(0, 0, usize::MAX)), 37);
        assert_eq!(regions(pacing.allowance(1000, 0, usize::MAX)), 1);
        assert_eq!(regions(pacing.allowance(1000, 4 * REGION_SIZE, usize::MAX)), 9);
        assert_eq!(regions(pacing.allowance(0, 0, 2 * REGION_SIZE)), 4);
    }
}
