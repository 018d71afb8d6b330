//! Chooses the age at which survivors are promoted.

use crate::Config;
use crate::config::OLDEST_AGE;

const AGES: usize = OLDEST_AGE as usize + 1;

/// Bytes that a young collection copied, by the age that they had before it.
#[derive(Clone, Copy, Default)]
pub(crate) struct AgeTable(pub [usize; AGES + 1]);

impl AgeTable {
    /// Stands for the age of an object that was old already.
    pub const TENURED: usize = AGES;

    /// Of young objects.
    pub fn total(&self) -> usize {
        self.0[..AGES].iter().sum()
    }

    pub fn tenured(&self) -> usize {
        self.0[AgeTable::TENURED]
    }

    pub fn add(&mut self, other: &AgeTable) {
        self.0.iter_mut().zip(other.0).for_each(|(mine, theirs)| *mine += theirs);
    }
}

pub(super) struct Tenuring {
    threshold: u8,
    maximum: u8,
    previous: AgeTable,
    /// Bytes that the last collection copied to the survivor space.
    kept: usize,
    survivors_last: bool,
}

impl Tenuring {
    pub fn new(config: &Config) -> Tenuring {
        let maximum = config.max_tenuring_threshold.min(OLDEST_AGE);
        let threshold = config.initial_tenuring_threshold.min(maximum);
        Tenuring { threshold, maximum, previous: AgeTable::default(), kept: 0, survivors_last: false }
    }

    /// An object of this age or more is promoted.
    pub fn threshold(&self) -> u8 {
        self.threshold
    }

    /// Whether nearly all that survives one collection survives the next too, so that ageing it is a wasted copy.
    pub fn survivors_last(&self) -> bool {
        self.survivors_last
    }

    /// Promotes from the first age that would crowd the survivor space, or whose objects have stopped dying.
    pub fn adapt(&mut self, ages: &AgeTable, kept_young: usize, survivor_bytes: usize) {
        let (sample, again) = (std::mem::replace(&mut self.kept, kept_young), ages.total() - ages.0[0]);
        self.survivors_last = sample > survivor_bytes / 4 && again >= sample - sample / 8;
        let mut kept = 0;
        let last_copied = (0..AGES).find(|&age| {
            kept += ages.0[age];
            let earlier = if age == 0 { 0 } else { self.previous.0[age - 1] };
            let has_settled = earlier > survivor_bytes / 64 && ages.0[age] >= earlier - earlier / 8;
            kept > survivor_bytes * 3 / 4 || has_settled
        });
        let last_copied = if self.survivors_last { Some(0) } else { last_copied };
        self.threshold = last_copied.map_or(self.threshold + 1, |age| age as u8 + 1).min(self.maximum);
        self.previous = *ages;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn threshold_after(collections: &[&[usize]]) -> u8 {
        let mut tenuring = Tenuring::new(&Config::default());
        for bytes in collections {
            let mut ages = AgeTable::default();
            ages.0[..bytes.len()].copy_from_slice(bytes);
            tenuring.adapt(&ages, ages.total(), 1000);
        }
        tenuring.threshold()
    }

    #[test]
    fn objects_stay_young_only_while_they_fit_and_keep_dying() {
        assert_eq!(threshold_after(&[&[200], &[200, 100], &[200, 100, 50]]), 10);
        assert_eq!(threshold_after(&[&[200], &[200, 100], &[200, 100, 99]]), 3);
        assert_eq!(threshold_after(&[&[900]]), 1);
        assert_eq!(threshold_after(&[&[300], &[300, 290]]), 1);
    }
}
