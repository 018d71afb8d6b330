//! The card table, which remembers where old objects may point at young ones, and its summary.
//!
//! Zero means "young or dirty", so a store into a young object, the common case, costs one load and a branch, and
//! untouched pages of the table are already right for eden.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

use crate::layout::{CARD_SHIFT, CARD_SUMMARY, CARD_TABLE, HEAP_START, SUMMARY_SHIFT};
use crate::memory::{self, Mapping};
use crate::regions::Region;

pub(crate) const CARD_SIZE: usize = 1 << CARD_SHIFT;
const DIRTY: u8 = 0;
const CLEAN: u8 = 1;
/// Entries of either table that one load examines.
const GROUP: usize = 8;

/// Maps both tables for a heap that ends at `end`.
pub(crate) fn map(end: usize) -> io::Result<[Mapping; 2]> {
    let summary = Mapping::table_at(CARD_SUMMARY, (end >> SUMMARY_SHIFT).next_multiple_of(GROUP))?;
    Ok([summary, Mapping::table_at(CARD_TABLE, end >> CARD_SHIFT)?])
}

#[inline]
fn card_address(address: usize) -> usize {
    CARD_TABLE + (address >> CARD_SHIFT)
}

#[inline]
fn card(address: usize) -> &'static AtomicU8 {
    // SAFETY: the table is mapped for every address in the heap.
    unsafe { AtomicU8::from_ptr(card_address(address) as *mut u8) }
}

#[inline]
fn summary(address: usize) -> &'static AtomicU8 {
    // SAFETY: the summary is mapped for every address in the heap.
    unsafe { AtomicU8::from_ptr((CARD_SUMMARY + (address >> SUMMARY_SHIFT)) as *mut u8) }
}

fn group(entry: &'static AtomicU8) -> u64 {
    // SAFETY: both tables are whole, aligned groups; callers read only groups that no one else is writing.
    unsafe { AtomicU64::from_ptr((entry.as_ptr() as usize & !(GROUP - 1)) as *mut u64) }.load(Relaxed)
}

/// To be called after storing a reference at `slot`, an address inside an object, before the next safepoint.
#[inline]
pub fn write_barrier(slot: usize) {
    if card(slot).load(Relaxed) != DIRTY {
        card(slot).store(DIRTY, Relaxed);
        summary(slot).store(1, Relaxed);
    }
}

/// The barrier for a bulk store of references into one object.
#[inline]
pub fn write_barrier_range(start: usize, bytes: usize) {
    if bytes != 0 {
        for index in start >> CARD_SHIFT..=(start + bytes - 1) >> CARD_SHIFT {
            write_barrier(index << CARD_SHIFT);
        }
    }
}

#[inline]
pub(crate) fn is_dirty(address: usize) -> bool {
    card(address).load(Relaxed) == DIRTY
}

/// Whether the next young collection will look at `slot`.
pub(crate) fn is_remembered(slot: usize) -> bool {
    is_dirty(slot) && summary(slot).load(Relaxed) != 0
}

/// Declares whole cards old, with no pointer to a young object.
pub(crate) fn make_clean(range: Range<usize>) {
    memory::set(card_address(range.start)..card_address(range.end), CLEAN);
}

/// Declares whole regions young.
pub(crate) fn make_young(range: Range<usize>) {
    memory::set(card_address(range.start)..card_address(range.end), DIRTY);
    range.step_by(1 << SUMMARY_SHIFT).for_each(|start| summary(start).store(0, Relaxed));
}

fn summarised(end: usize) -> impl Iterator<Item = Region> {
    let groups = (HEAP_START..end).step_by(GROUP << SUMMARY_SHIFT).filter(|&start| group(summary(start)) != 0);
    let regions = groups.flat_map(|start| Region::containing(start).run(GROUP));
    regions.filter(|region| summary(region.start()).load(Relaxed) != 0)
}

/// Clears the summary below `end`, and returns the regions that it named.
pub(crate) fn take_summarised(end: usize) -> Vec<Region> {
    let marked: Vec<Region> = summarised(end).collect();
    marked.iter().for_each(|region| summary(region.start()).store(0, Relaxed));
    marked
}

/// Visits each dirty old card below `end`, and leaves it dirty.
pub(crate) fn for_each_dirty(end: usize, visit: impl FnMut(Range<usize>)) {
    let cards = summarised(end).flat_map(|region| region.range().step_by(CARD_SIZE));
    cards.filter(|&start| is_dirty(start)).map(|start| start..start + CARD_SIZE).for_each(visit);
}

/// Cleans and returns the last run of dirty cards in `range`, which starts a region and ends on a card boundary.
/// The run is kept short, so that what its scan prefetches is still in the cache when it is used.
pub(crate) fn take_last_dirty_run(range: Range<usize>) -> Option<Range<usize>> {
    const GROUP_SPAN: usize = GROUP * CARD_SIZE;
    let is_dirty_below = |end: usize| is_dirty(end - 1);
    let mut end = range.end;
    while end > range.start && !is_dirty_below(end) {
        let all_clean = end.is_multiple_of(GROUP_SPAN) && group(card(end - 1)) == u64::from_ne_bytes([CLEAN; GROUP]);
        end -= if all_clean { GROUP_SPAN } else { CARD_SIZE };
    }
    let mut start = end;
    while start > range.start && end - start < GROUP_SPAN && is_dirty_below(start) {
        start -= CARD_SIZE;
        card(start).store(CLEAN, Relaxed);
    }
    (start < end).then_some(start..end)
}
