//! Finds the objects on a card of the old generation.
//!
//! An old region is an unbroken row of objects and fillers. For each card, a table holds where in its region the one
//! that covers the card's first byte begins. Young regions have neither fillers nor entries.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use crate::ObjectRef;
use crate::cards::CARD_SIZE;
use crate::layout::{CARD_SHIFT, HEAP_LIMIT};
use crate::memory::Mapping;
use crate::regions::{Kind, REGION_SIZE, Region};

const TABLE: usize = HEAP_LIMIT;
const UNIT: usize = 8;
/// The class id of dead space, whose status word holds its size. No shape has this address.
const FILLER: u32 = 4;

pub(crate) fn map(end: usize) -> io::Result<Mapping> {
    Mapping::table_at(TABLE, (end >> CARD_SHIFT) * size_of::<u16>())
}

#[inline]
fn entry(address: usize) -> &'static AtomicU16 {
    // SAFETY: the table is mapped for every address in the heap.
    unsafe { AtomicU16::from_ptr((TABLE as *mut u16).add(address >> CARD_SHIFT)) }
}

/// Notes an object, of at most a region, that has been placed in the old generation.
#[inline]
pub(crate) fn record(start: usize, size: usize) {
    let mut card = (start + CARD_SIZE - 1) & !(CARD_SIZE - 1);
    while card < start + size {
        entry(card).store((start % REGION_SIZE / UNIT) as u16, Relaxed);
        card += CARD_SIZE;
    }
}

/// Notes a large object: each later region's first entry leads back to the first region.
pub(crate) fn record_large(first: Region, count: usize) {
    for (distance, region) in first.run(count).enumerate().skip(1) {
        entry(region.start()).store(distance.min(u16::MAX.into()) as u16, Relaxed);
    }
}

/// Marks a part of an old region as holding no object.
pub(crate) fn fill(range: Range<usize>) {
    shrink_filler(range.clone());
    record(range.start, range.len());
}

/// Leaves only `range` of the filler that starts there. Its cards lead to it already.
pub(crate) fn shrink_filler(range: Range<usize>) {
    if !range.is_empty() {
        ObjectRef::at(range.start).header().store(u64::from(FILLER) | (range.len() as u64) << 32, Relaxed);
    }
}

/// Where the object or filler begins that covers the first byte of an old card.
#[inline]
pub(crate) fn covering(card: usize) -> usize {
    let mut region = Region::containing(card);
    if matches!(region.kind(), Kind::Old | Kind::Fixed) {
        return region.start() + usize::from(entry(card).load(Relaxed)) * UNIT;
    }
    while region.kind() == Kind::LargeTail {
        region = Region::containing(region.start() - usize::from(entry(region.start()).load(Relaxed)) * REGION_SIZE);
    }
    region.start()
}

/// Visits the objects that overlap `cards`, which lie in one old region.
#[inline]
pub(crate) fn for_each_object(cards: Range<usize>, mut visit: impl FnMut(ObjectRef)) {
    let mut address = covering(cards.start);
    if Kind::at(address).is_large() {
        return visit(ObjectRef::at(address));
    }
    while address < cards.end {
        let object = ObjectRef::at(address);
        if object.class_id() == FILLER {
            address += (object.header().load(Relaxed) >> 32) as usize;
        } else {
            address += object.size();
            visit(object);
        }
    }
}
