//! Chooses the age at which survivors are promoted.

use crate::Config;
use crate::config::OLDEST_AGE;

const AGES: usize = OLDEST_AGE as usize + 1;

/// Bytes that a young collection copied, by the age that they had before it.
#[derive(Clone, Copy, Default)]
pub(crate) struct AgeTable(pub [usize; AGES]);

impl AgeTable {
    pub fn total(&self) -> usize {
        self.0.iter().sum()
    }

    pub fn add(&mut self, other: &AgeTable) {
        self.0.iter_mut().zip(other.0).for_each(|(mine, theirs)| *mine += theirs);
    }
}

pub(super) struct Tenuring {
    threshold: u8,
    maximum: u8,
    previous: AgeTable,
}

impl Tenuring {
    pub fn new(config: &Config) -> Tenuring {
        let maximum = config.max_tenuring_threshold.min(OLDEST_AGE);
        Tenuring { threshold: config.initial_tenuring_threshold.min(maximum), maximum, previous: AgeTable::default() }
    }

    /// An object of this age or more is promoted.
    pub fn threshold(&self) -> u8 {
        self.threshold
    }

    /// Promotes from the first age that would crowd the survivor space, or whose objects have stopped dying.
    pub fn adapt(&mut self, ages: &AgeTable, survivor_bytes: usize) {
        let mut kept = 0;
        let last_copied = (0..AGES).find(|&age| {
            kept += ages.0[age];
            let earlier = if age == 0 { 0 } else { self.previous.0[age - 1] };
            let has_settled = earlier > survivor_bytes / 64 && ages.0[age] >= earlier - earlier / 8;
            kept > survivor_bytes * 3 / 4 || has_settled
        });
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
            tenuring.adapt(&ages, 1000);
        }
        tenuring.threshold()
    }

    #[test]
    fn objects_stay_young_only_while_they_fit_and_keep_dying() {
        assert_eq!(threshold_after(&[&[200], &[200, 100], &[200, 100, 50]]), 10);
        assert_eq!(threshold_after(&[&[200], &[200, 100], &[200, 100, 99]]), 3);
        assert_eq!(threshold_after(&[&[900]]), 1);
    }
}
