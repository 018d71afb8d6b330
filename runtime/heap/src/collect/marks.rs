//! The side table of a full collection: which objects are alive, and where each of them goes.
//!
//! The objects that start in one 512-byte block move together. The block has a bit for each word that they cover in
//! it, so an object's new address is the block's destination plus a count of bits: one cache line of the table, and no
//! word of the object.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use crate::layout::HEAP_START;
use crate::memory::{MB, Table, Zeroed};
use crate::regions::{REGION_SIZE, Region};
use crate::{Encoding, ObjectRef};

const WORD: usize = 8;
const BLOCK_WORDS: usize = 64;
const BLOCK_SIZE: usize = WORD * BLOCK_WORDS;

pub(super) struct Block {
    words: AtomicU64,
    /// Words by which the block's last object runs past its end. They have no bits.
    overhang: AtomicU32,
    destination: AtomicU32,
}

// SAFETY: it holds only integers.
unsafe impl Zeroed for Block {}

impl Block {
    /// Bytes of the live objects that start here.
    pub fn live_bytes(&self) -> usize {
        (self.words.load(Relaxed).count_ones() as usize + self.overhang.load(Relaxed) as usize) * WORD
    }
}

pub(super) struct Marks {
    blocks: Table<Block>,
    encoding: Encoding,
    live_bytes: usize,
}

#[inline(always)]
fn word_in_block(address: usize) -> usize {
    address / WORD % BLOCK_WORDS
}

/// The bits of `size` bytes from word `first`, as far as the block goes.
#[inline(always)]
fn covered(first: usize, size: usize) -> u64 {
    u64::MAX >> (BLOCK_WORDS - (size / WORD).min(BLOCK_WORDS)) << first
}

impl Marks {
    /// An empty table for the objects below `end`.
    pub fn new(end: usize) -> Marks {
        let blocks = Table::new((end - HEAP_START) / BLOCK_SIZE);
        blocks.use_huge_pages_after(2 * MB);
        Marks { blocks, encoding: Encoding::current(), live_bytes: 0 }
    }

    pub fn live_bytes(&self) -> usize {
        self.live_bytes
    }

    pub fn with_live_bytes(self, live_bytes: usize) -> Marks {
        Marks { live_bytes, ..self }
    }

    #[inline(always)]
    pub fn block(&self, address: usize) -> &Block {
        &self.blocks[(address - HEAP_START) / BLOCK_SIZE]
    }

    pub fn blocks(&self, region: Region) -> &[Block] {
        &self.blocks[(region.start() - HEAP_START) / BLOCK_SIZE..][..REGION_SIZE / BLOCK_SIZE]
    }

    #[inline(always)]
    pub fn is_marked(&self, address: usize) -> bool {
        self.block(address).words.load(Relaxed) >> word_in_block(address) & 1 != 0
    }

    /// Marks an object. False if it was marked already.
    #[inline(always)]
    pub fn mark<const SHARED: bool>(&self, object: ObjectRef, size: usize) -> bool {
        let (block, first) = (self.block(object.address()), word_in_block(object.address()));
        let (bits, seen) = (covered(first, size), block.words.load(Relaxed));
        if seen & bits != 0 {
            return false;
        }
        if !SHARED {
            block.words.store(seen | bits, Relaxed);
        } else if block.words.fetch_or(bits, Relaxed) & bits != 0 {
            return false;
        }
        if first + size / WORD > BLOCK_WORDS {
            block.overhang.store((first + size / WORD - BLOCK_WORDS) as u32, Relaxed);
        }
        true
    }

    /// Visits a region's live objects in address order, with their sizes. `visit` may move the object down.
    #[inline]
    pub fn for_each_live(&self, region: Region, mut visit: impl FnMut(ObjectRef, usize)) {
        for (block, start) in self.blocks(region).iter().zip(region.range().step_by(BLOCK_SIZE)) {
            let mut words = block.words.load(Relaxed);
            while words != 0 {
                let first = words.trailing_zeros() as usize;
                let object = ObjectRef::at(start + first * WORD);
                let size = object.size();
                words &= !covered(first, size);
                visit(object, size);
            }
        }
    }

    pub fn set_destination(&self, block: &Block, address: usize) {
        block.destination.store(self.encoding.encode(address), Relaxed);
    }

    /// The new address of a live object whose block has a destination.
    #[inline(always)]
    pub fn destination(&self, address: usize) -> usize {
        let block = self.block(address);
        let earlier = block.words.load(Relaxed) & ((1 << word_in_block(address)) - 1);
        self.encoding.decode(block.destination.load(Relaxed)) + earlier.count_ones() as usize * WORD
    }
}
