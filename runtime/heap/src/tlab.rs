//! A thread's private piece of eden.

use crate::Address;
use crate::memory::{self, KB};
use crate::regions::{LARGEST_SMALL_OBJECT, REGION_SIZE};
use crate::spaces::Claim;

/// A thread starts with this much, so that thousands of quiet threads share a small eden.
const SMALLEST_CLAIM: usize = KB;
/// Memory is zeroed this far ahead of its use, so that it is still in the first-level cache when objects are built.
const ZEROING_STEP: usize = 16 * KB;

/// A thread-local allocation buffer. `top..end` is zeroed, young memory; compiled code bumps `top` itself.
#[derive(Debug, Default)]
#[repr(C)]
pub struct Tlab {
    pub top: usize,
    /// The owner may lower this as far as `top`, to send the next allocation to `Heap::allocate`.
    pub end: usize,
    zeroed_end: usize,
    claimed_end: usize,
    /// Doubles with each claim and halves with each collection, so it follows the thread's rate of allocation.
    appetite: usize,
    /// Bytes that this thread has taken from the heap and not given up.
    taken: u64,
}

impl Tlab {
    /// Takes `size` aligned bytes. On `None`, call `Heap::allocate`.
    #[inline]
    pub fn allocate(&mut self, size: usize) -> Option<Address> {
        let start = self.top;
        if size > self.end - start {
            return None;
        }
        self.top = start + size;
        Some(Address(start))
    }

    /// Bytes allocated through this buffer in all its life.
    pub fn allocated_bytes(&self) -> u64 {
        self.taken - self.unused() as u64
    }

    fn unused(&self) -> usize {
        self.claimed_end - self.top
    }

    /// Allocates from the rest of the claim, zeroing its next piece.
    pub(crate) fn extend_and_allocate(&mut self, size: usize) -> Option<Address> {
        if size > self.unused() {
            return None;
        }
        if self.top + size > self.zeroed_end {
            let end = (self.top + size).next_multiple_of(ZEROING_STEP).min(self.claimed_end);
            memory::set(self.zeroed_end..end, 0);
            self.zeroed_end = end;
        }
        // The fast path does not look at the size, so it must never find room for a large object.
        self.end = self.zeroed_end.min(self.top + LARGEST_SMALL_OBJECT);
        self.allocate(size)
    }

    /// Whether too much is left to give up for the sake of one object that does not fit.
    pub(crate) fn is_worth_keeping(&self) -> bool {
        self.unused() > self.next_claim() / 32
    }

    pub(crate) fn next_claim(&self) -> usize {
        self.appetite.max(SMALLEST_CLAIM)
    }

    /// Counts an object that was allocated outside the buffer.
    pub(crate) fn count(&mut self, size: usize) {
        self.taken += size as u64;
    }

    /// Moves on to a new claim. Returns the bytes left unused in the last one.
    pub(crate) fn refill(&mut self, claim: Claim) -> usize {
        let (unused, range) = (self.unused(), claim.range);
        *self = Tlab {
            top: range.start,
            end: range.start,
            zeroed_end: if claim.is_zeroed { range.end } else { range.start },
            claimed_end: range.end,
            appetite: (self.next_claim() * 2).min(REGION_SIZE),
            taken: self.allocated_bytes() + range.len() as u64,
        };
        unused
    }

    /// Gives up the claim. Returns the bytes left unused in it.
    pub(crate) fn retire(&mut self) -> usize {
        let unused = self.unused();
        *self = Tlab { appetite: self.appetite / 2, taken: self.allocated_bytes(), ..Tlab::default() };
        unused
    }
}
