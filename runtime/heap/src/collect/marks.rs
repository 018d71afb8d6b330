//! The side table of a marking: which objects are alive, and where each of them goes.
//!
//! The objects that start in one 512-byte block move together. The block has a bit for each word that they cover in
//! it, so an object's new address is the block's destination plus a count of bits: one cache line of the table, and no
//! word of the object.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use crate::layout::HEAP_START;
use crate::memory::{MB, Table, Zeroed};
use crate::regions::{REGION_SIZE, Region};
use crate::{Encoding, ObjectRef, starts};

const WORD: usize = 8;
const BLOCK_WORDS: usize = 64;
/// The same as a card.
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

    /// Where the marks of a part of the heap are.
    pub fn memory_of(&self, heap: Range<usize>) -> Range<usize> {
        let [start, last] = [heap.start, heap.end - 1].map(|address| std::ptr::from_ref(self.block(address)).addr());
        start..last
    }

    /// Bytes of the live objects that start in a region.
    pub fn live_bytes_in(&self, region: Region) -> usize {
        self.blocks(region).iter().map(Block::live_bytes).sum()
    }

    /// Unmarks the objects that start in a region, and returns their bytes.
    pub fn clear(&self, region: Region) -> usize {
        let mut bytes = 0;
        for block in self.blocks(region).iter().filter(|block| block.words.load(Relaxed) != 0) {
            bytes += block.live_bytes();
            block.words.store(0, Relaxed);
            block.overhang.store(0, Relaxed);
        }
        bytes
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

    /// Visits the live objects that start in whole blocks, in order, with their sizes. `visit` may move the object down.
    #[inline]
    pub fn for_each_live(&self, blocks: Range<usize>, mut visit: impl FnMut(ObjectRef, usize)) {
        for start in blocks.step_by(BLOCK_SIZE) {
            let mut words = self.block(start).words.load(Relaxed);
            while words != 0 {
                let first = words.trailing_zeros() as usize;
                let object = ObjectRef::at(start + first * WORD);
                let size = object.size();
                words &= !covered(first, size);
                visit(object, size);
            }
        }
    }

    /// Visits the live objects that overlap some cards of one old region, and reads no other.
    pub fn for_each_live_on(&self, cards: Range<usize>, mut visit: impl FnMut(ObjectRef)) {
        let first = starts::covering(cards.start);
        if first < cards.start && self.is_marked(first) {
            visit(ObjectRef::at(first));
        }
        self.for_each_live(cards, |object, _| visit(object));
    }

    /// Visits a region's live objects, and overwrites the gaps between them with fillers.
    #[inline]
    pub fn sweep(
        &self,
        region: Region,
        mut visit: impl FnMut(ObjectRef, usize),
        mut found_gap: impl FnMut(Range<usize>),
    ) {
        let mut fill = |gap: Range<usize>| {
            starts::fill(gap.clone());
            found_gap(gap);
        };
        let mut end = region.start();
        self.for_each_live(region.range(), |object, size| {
            fill(end..object.address());
            end = object.address() + size;
            visit(object, size);
        });
        fill(end..region.range().end);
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
