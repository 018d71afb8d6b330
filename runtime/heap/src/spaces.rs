//! Carves regions into eden, the old generation, fixed objects and large objects, within the policy's budget.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::cards::{self, CARD_SIZE};
use crate::memory;
use crate::policy::Budget;
use crate::regions::{Kind, LARGEST_SMALL_OBJECT, Placement, REGION_SIZE, Region, Regions, Taken};
use crate::starts;

/// Free memory inside one region, handed out from the bottom up.
#[derive(Clone, Copy, Default)]
pub(crate) struct Buffer {
    pub top: usize,
    pub end: usize,
}

impl Buffer {
    pub fn over(range: Range<usize>) -> Buffer {
        Buffer { top: range.start, end: range.end }
    }

    pub fn rest(self) -> Range<usize> {
        self.top..self.end
    }

    #[inline(always)]
    pub fn allocate(&mut self, size: usize) -> Option<usize> {
        let start = self.top;
        (start + size <= self.end).then(|| {
            self.top += size;
            start
        })
    }

    /// Takes `wanted` bytes, or all that is left, but no less than `needed`.
    pub fn claim(&mut self, needed: usize, wanted: usize) -> Option<Range<usize>> {
        let size = wanted.min(self.end - self.top).max(needed);
        self.allocate(size).map(|start| start..start + size)
    }
}

/// A piece of eden.
pub(crate) struct Claim {
    pub range: Range<usize>,
    pub is_zeroed: bool,
}

/// Bytes of objects in each part of the heap.
#[derive(Clone, Copy, Default)]
pub(crate) struct Occupancy {
    pub eden: usize,
    pub survivor: usize,
    pub old: usize,
}

impl Occupancy {
    pub fn total(self) -> usize {
        self.eden + self.survivor + self.old
    }
}

pub(crate) struct Spaces {
    pub regions: Regions,
    pub budget: Budget,
    pub bytes: Occupancy,
    /// Bytes handed out since the heap was made.
    pub allocated: u64,
    /// The regions of the young generation, a large object by its first.
    pub young: Vec<Region>,
    /// Regions taken for new young objects since the last collection.
    eden_regions: usize,
    eden: Buffer,
    eden_is_zeroed: bool,
    /// Where promotion goes on. Between collections it starts on a card boundary and holds a filler.
    pub old: Buffer,
    /// The fillers in fixed regions, as size and address.
    fixed_gaps: BTreeSet<(usize, usize)>,
}

impl Spaces {
    pub fn new(regions: Regions, budget: Budget) -> Spaces {
        Spaces {
            regions,
            budget,
            bytes: Occupancy::default(),
            allocated: 0,
            young: Vec::new(),
            eden_regions: 0,
            eden: Buffer::default(),
            eden_is_zeroed: false,
            old: Buffer::default(),
            fixed_gaps: BTreeSet::new(),
        }
    }

    /// Regions that hold what has outlived a collection, or was born old.
    pub fn retained_regions(&self) -> usize {
        self.regions.used() - self.eden_regions
    }

    pub fn eden_regions(&self) -> usize {
        self.eden_regions
    }

    pub fn eden_is_spent(&self) -> bool {
        self.eden_regions >= self.budget.eden
    }

    /// The kind and number of the regions that an allocation needs when no open region has room for it.
    fn regions_for(size: usize, fixed: bool) -> (Kind, usize) {
        let kind = match (size > LARGEST_SMALL_OBJECT, fixed) {
            (false, false) => Kind::Eden,
            (false, true) => Kind::Fixed,
            (true, false) => Kind::YoungLarge,
            (true, true) => Kind::FixedLarge,
        };
        (kind, size.div_ceil(REGION_SIZE).max(1))
    }

    /// A large object may overshoot eden's budget, or one bigger than eden could never be allocated.
    fn is_within_budget(&self, kind: Kind, count: usize) -> bool {
        !(kind.is_young() && self.eden_is_spent()) && self.regions.used() + count <= self.budget.capacity
    }

    /// Whether an allocation would succeed, just after a collection.
    pub fn has_room_for(&self, size: usize, fixed: bool) -> bool {
        let (kind, count) = Spaces::regions_for(size, fixed);
        (kind == Kind::Fixed && self.fixed_gap(size).is_some())
            || (self.is_within_budget(kind, count) && self.regions.find(kind, count, Placement::Lowest).is_some())
    }

    fn take_regions(&mut self, size: usize, fixed: bool) -> Option<Taken> {
        let (kind, count) = Spaces::regions_for(size, fixed);
        self.is_within_budget(kind, count).then_some(())?;
        let taken = self.regions.take(kind, count, Placement::Warm)?;
        if kind.is_young() {
            self.young.push(taken.first);
            self.eden_regions += count;
        }
        Some(taken)
    }

    fn count(&mut self, size: usize, fixed: bool) {
        *(if fixed { &mut self.bytes.old } else { &mut self.bytes.eden }) += size;
        self.allocated += size as u64;
    }

    /// Takes between `needed` and `wanted` bytes of eden.
    pub fn claim_eden(&mut self, needed: usize, wanted: usize) -> Option<Claim> {
        if self.eden.rest().len() < needed {
            let taken = self.take_regions(needed, false)?;
            (self.eden, self.eden_is_zeroed) = (Buffer::over(taken.first.range()), taken.stale.is_empty());
        }
        // No thread gets so much of eden that a few of them exhaust it while their buffers are still empty.
        let range = self.eden.claim(needed, wanted.min(self.budget.eden * REGION_SIZE / 32))?;
        self.count(range.len(), false);
        Some(Claim { range, is_zeroed: self.eden_is_zeroed })
    }

    /// Takes the regions for a large object. The caller zeroes the stale ones, outside the lock.
    pub fn take_large(&mut self, size: usize, fixed: bool) -> Option<Taken> {
        let taken = self.take_regions(size, fixed)?;
        // The run may be fresh memory although scattered regions are still backed.
        self.regions.trim(self.budget.capacity);
        self.count(size, fixed);
        Some(taken)
    }

    fn fixed_gap(&self, size: usize) -> Option<(usize, usize)> {
        self.fixed_gaps.range((size, 0)..).next().copied()
    }

    /// Takes the end of the best-fitting gap of a fixed region for a small object, and zeroes it.
    pub fn allocate_fixed(&mut self, size: usize) -> Option<usize> {
        let (room, gap) = match self.fixed_gap(size) {
            Some(gap) => gap,
            None => {
                let region = self.take_regions(size, true)?.first.start();
                starts::fill(region..region + REGION_SIZE);
                (REGION_SIZE, region)
            }
        };
        let start = gap + room - size;
        self.fixed_gaps.remove(&(room, gap));
        starts::shrink_filler(gap..start);
        self.add_fixed_gap(gap..start);
        starts::record(start, size);
        memory::set(start..start + size, 0);
        self.count(size, true);
        Some(start)
    }

    pub fn add_fixed_gap(&mut self, gap: Range<usize>) {
        if !gap.is_empty() {
            self.fixed_gaps.insert((gap.len(), gap.start));
        }
    }

    /// Closes eden, and hands the young regions over to a collection.
    pub fn take_young(&mut self) -> Vec<Region> {
        (self.eden, self.eden_regions) = (Buffer::default(), 0);
        std::mem::take(&mut self.young)
    }

    /// Forgets every partly filled region, before a full collection lays the heap out anew.
    pub fn close_all(&mut self) {
        self.take_young();
        self.close_old();
        cards::take_summarised(self.regions.end());
    }

    /// Forgets the free space in old regions, before they are swept.
    pub fn close_old(&mut self) {
        self.old = Buffer::default();
        self.fixed_gaps.clear();
    }

    /// Makes the open old region walkable. Promotion resumes on a new card, so that the worker that cleans a card and
    /// one that promotes onto it never race.
    pub fn seal_old(&mut self) {
        let boundary = self.old.top.next_multiple_of(CARD_SIZE);
        starts::fill(self.old.top..boundary);
        self.old.top = boundary;
        starts::fill(self.old.rest());
    }
}
