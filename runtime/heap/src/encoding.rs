//! How an address becomes a 4-byte reference.

use std::sync::atomic::{AtomicU8, Ordering};

use crate::layout::HEAP_LIMIT;

static CURRENT_SHIFT: AtomicU8 = AtomicU8::new(0);

/// A reference is `address >> shift`; null is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    pub shift: u8,
    /// Every object's address and size is a multiple of this.
    pub alignment: u32,
}

impl Encoding {
    /// The encoding of this process's heap. It is settled by `Heap::new`.
    #[inline]
    pub fn current() -> Encoding {
        Encoding::with_shift(CURRENT_SHIFT.load(Ordering::Relaxed))
    }

    /// The cheapest encoding that reaches every address below `end`.
    pub fn reaching(end: usize) -> Option<Encoding> {
        const { assert!(HEAP_LIMIT == 1 << (32 + 5)) };
        [0, 3, 4, 5].into_iter().map(Encoding::with_shift).find(|encoding| end <= encoding.reach())
    }

    pub(crate) fn make_current(self) {
        CURRENT_SHIFT.store(self.shift, Ordering::Relaxed);
    }

    /// The first address that this encoding cannot express.
    pub(crate) fn reach(self) -> usize {
        1 << (32 + self.shift)
    }

    #[inline]
    const fn with_shift(shift: u8) -> Encoding {
        Encoding { shift, alignment: if shift > 3 { 1 << shift } else { 8 } }
    }

    #[inline]
    pub fn encode(self, address: usize) -> u32 {
        (address >> self.shift) as u32
    }

    #[inline]
    pub fn decode(self, reference: u32) -> usize {
        (reference as usize) << self.shift
    }

    /// Rounds an object's size up to the alignment.
    #[inline]
    pub fn align(self, size: usize) -> usize {
        let mask = self.alignment as usize - 1;
        (size + mask) & !mask
    }
}
