//! The old cards that have changed since the cycle last looked at them.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::cards::CARD_SIZE;

/// The addresses that one word of the set covers. A region is a whole number of these.
const SPAN: usize = u64::BITS as usize * CARD_SIZE;

/// A sparse bitmap, so that a card that changes again and again is scanned once.
#[derive(Default)]
pub(super) struct CardSet(BTreeMap<usize, u64>);

impl CardSet {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds whole cards.
    pub fn insert(&mut self, mut cards: Range<usize>) {
        while !cards.is_empty() {
            let (offset, base) = (cards.start % SPAN, cards.start / SPAN * SPAN);
            let bytes = cards.len().min(SPAN - offset);
            *self.0.entry(base).or_default() |= u64::MAX >> ((SPAN - bytes) / CARD_SIZE) << (offset / CARD_SIZE);
            cards.start += bytes;
        }
    }

    /// Removes a short run of cards, which lies in one region.
    pub fn pop(&mut self) -> Option<Range<usize>> {
        let mut entry = self.0.first_entry()?;
        let (base, bits) = (*entry.key(), *entry.get());
        let first = bits.trailing_zeros();
        let end = first + (bits >> first).trailing_ones();
        match bits & u64::MAX.unbounded_shl(end) {
            0 => _ = entry.remove(),
            rest => _ = entry.insert(rest),
        }
        Some(base + first as usize * CARD_SIZE..base + end as usize * CARD_SIZE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_card_comes_out_once() {
        let mut set = CardSet::default();
        for cards in [3..5, 4..7, 60..130, 9..10, 9..10] {
            set.insert(cards.start * CARD_SIZE..cards.end * CARD_SIZE);
        }
        let runs = std::iter::from_fn(|| set.pop()).map(|run| run.start / CARD_SIZE..run.end / CARD_SIZE);
        assert_eq!(runs.collect::<Vec<_>>(), [3..7, 9..10, 60..64, 64..128, 128..130]);
    }
}
