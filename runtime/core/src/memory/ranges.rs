//! The unused parts of a range of addresses, for the metadata space and the code heap.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// Neighbours are joined. A request gets the smallest range that fits, so the untouched end is the last to be used.
#[derive(Default)]
pub struct FreeRanges {
    /// The end of each range, by its start.
    ends: BTreeMap<usize, usize>,
    /// The size and start of each range.
    by_size: BTreeSet<(usize, usize)>,
    bytes: usize,
}

impl FreeRanges {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// In order of address.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Range<usize>> {
        self.ends.iter().map(|(&start, &end)| start..end)
    }

    pub fn can_give(&self, size: usize) -> bool {
        self.by_size.last().is_some_and(|&(largest, _)| largest >= size)
    }

    pub fn take(&mut self, size: usize) -> Option<Range<usize>> {
        let &(_, start) = self.by_size.range((size, 0)..).next()?;
        let found = self.remove(start)?;
        self.insert(start + size..found.end);
        Some(start..start + size)
    }

    pub fn give_back(&mut self, range: Range<usize>) {
        let end = self.remove(range.end).map_or(range.end, |after| after.end);
        let before = self.ends.range(..range.start).next_back().filter(|&(_, &end)| end == range.start);
        let start = before.map_or(range.start, |(&start, _)| start);
        self.remove(start);
        self.insert(start..end);
    }

    fn insert(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.ends.insert(range.start, range.end);
            self.by_size.insert((range.len(), range.start));
            self.bytes += range.len();
        }
    }

    fn remove(&mut self, start: usize) -> Option<Range<usize>> {
        let range = start..self.ends.remove(&start)?;
        self.by_size.remove(&(range.len(), start));
        self.bytes -= range.len();
        Some(range)
    }
}

#[cfg(test)]
mod tests {
    use super::FreeRanges;

    #[test]
    fn the_smallest_gap_is_used_and_neighbours_are_joined() {
        let mut free = FreeRanges::default();
        free.give_back(0..100);
        let taken = [30, 10, 20, 10].map(|size| free.take(size).unwrap());
        [0, 2].into_iter().for_each(|index| free.give_back(taken[index].clone()));
        assert_eq!((free.bytes(), free.can_give(30), free.can_give(31)), (80, true, false));
        assert_eq!(free.take(15), Some(40..55));
        [40..55, taken[1].clone(), taken[3].clone()].into_iter().for_each(|range| free.give_back(range));
        assert_eq!((free.iter().count(), free.take(100), free.take(1)), (1, Some(0..100), None));
    }
}
