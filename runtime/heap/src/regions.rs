//! The heap's address space as equal regions: what each holds, which are free, and which are backed by memory.

use std::collections::BTreeSet;
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use crate::layout::{CARD_SUMMARY, HEAP_LIMIT, HEAP_START, SUMMARY_SHIFT};
use crate::memory::{self, MB, Mapping};
use crate::{ObjectRef, cards, starts};

/// A region is what one byte of the card summary covers.
pub(crate) const REGION_SIZE: usize = 1 << SUMMARY_SHIFT;
/// A bigger object gets regions of its own.
pub(crate) const LARGEST_SMALL_OBJECT: usize = REGION_SIZE / 2;
/// One `Kind` for each region, from address zero, so that null needs no test of its own.
const KINDS: usize = CARD_SUMMARY + (HEAP_LIMIT >> SUMMARY_SHIFT);
/// Fixed objects go below this while they fit, where they cannot split the room for a large array.
const FIXED_AREA_END: usize = HEAP_START + 4 * MB;
/// A program that stays below this pays only for the small pages that it touches.
const HUGE_PAGES_START: usize = FIXED_AREA_END + 4 * MB;
const COMMIT_STEP: usize = 32 * MB;

/// What a region holds. The order makes the collector's two questions one comparison each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub(crate) enum Kind {
    Free,
    /// A later region of a large object, whose first region tells its generation.
    LargeTail,
    Old,
    Fixed,
    OldLarge,
    FixedLarge,
    Eden,
    Survivor,
    YoungLarge,
    /// Being evacuated.
    Condemned,
    CondemnedLarge,
    /// An old region in a mixed collection.
    CondemnedOld,
}

impl Kind {
    #[inline]
    pub fn at(address: usize) -> Kind {
        Region::containing(address).kind()
    }

    #[inline]
    pub fn is_young(self) -> bool {
        self >= Kind::Eden
    }

    #[inline]
    pub fn is_condemned(self) -> bool {
        self >= Kind::Condemned
    }

    #[inline]
    pub fn is_old(self) -> bool {
        (Kind::Old..=Kind::FixedLarge).contains(&self)
    }

    pub fn is_large(self) -> bool {
        matches!(self, Kind::OldLarge | Kind::FixedLarge | Kind::YoungLarge | Kind::CondemnedLarge)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Region(usize);

impl Region {
    #[inline]
    pub fn containing(address: usize) -> Region {
        Region(address >> SUMMARY_SHIFT)
    }

    /// The region's place in a table that starts at address zero.
    #[inline]
    pub fn index(self) -> usize {
        self.0
    }

    #[inline]
    pub fn start(self) -> usize {
        self.0 << SUMMARY_SHIFT
    }

    pub fn range(self) -> Range<usize> {
        self.span(1)
    }

    /// The addresses of `count` regions from this one.
    pub fn span(self, count: usize) -> Range<usize> {
        self.start()..self.start() + count * REGION_SIZE
    }

    pub fn run(self, count: usize) -> impl Iterator<Item = Region> {
        (self.0..self.0 + count).map(Region)
    }

    /// How many regions go together with this one: more than one only for a large object.
    pub fn extent(self) -> usize {
        1 + (self.0 + 1..).take_while(|&index| Region(index).kind() == Kind::LargeTail).count()
    }

    /// Whether one of some objects, which are in address order, starts here.
    pub fn holds_any(self, objects: &[ObjectRef]) -> bool {
        objects.binary_search_by_key(&self, |object| Region::containing(object.address())).is_ok()
    }

    #[inline]
    fn entry(self) -> &'static AtomicU8 {
        // SAFETY: the table is mapped for every region up to the first one past the heap.
        unsafe { AtomicU8::from_ptr((KINDS + self.0) as *mut u8) }
    }

    #[inline]
    pub fn kind(self) -> Kind {
        // SAFETY: an entry is zero, which is `Free`, or was written by `set_kind`.
        unsafe { std::mem::transmute::<u8, Kind>(self.entry().load(Relaxed)) }
    }

    /// Changes the kind, and the side tables with it. A region that is made old gets clean cards.
    pub fn set_kind(self, kind: Kind) {
        if kind.is_old() {
            let extent = self.extent();
            cards::make_clean(self.span(extent));
            starts::record_large(self, extent);
        } else if self.kind().is_old() {
            cards::make_young(self.span(self.extent()));
        }
        self.entry().store(kind as u8, Relaxed);
    }
}

/// Regions just taken from the pool.
pub(crate) struct Taken {
    pub first: Region,
    /// Those that still hold old data. The others read as zero.
    pub stale: Vec<Region>,
}

/// Which free regions to prefer.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Placement {
    /// Those that are already backed by memory.
    Warm,
    /// The lowest, to leave the longest run free above.
    Lowest,
}

/// The pool of regions.
pub(crate) struct Regions {
    heap: Mapping,
    _tables: [Mapping; 4],
    /// No region from here on has been used yet.
    frontier: Region,
    committed_end: usize,
    /// The free regions between the fixed area and the frontier.
    free: BTreeSet<Region>,
    /// Those of `free` that are backed by memory.
    warm: BTreeSet<Region>,
    free_in_fixed_area: Vec<Region>,
    used: usize,
    limit: usize,
}

impl Regions {
    /// Reserves addresses up to `end`, of which `limit` regions may be in use at once.
    pub fn new(end: usize, limit: usize) -> io::Result<Regions> {
        let heap = Mapping::reserve(HEAP_START..end)?;
        heap.use_huge_pages_from(HUGE_PAGES_START);
        let [summary, cards] = cards::map(end)?;
        let kinds = Mapping::table_at(KINDS, Region::containing(end).0 + 1)?;
        let frontier = Region::containing(FIXED_AREA_END);
        Ok(Regions {
            heap,
            _tables: [summary, cards, kinds, starts::map(end)?],
            frontier,
            committed_end: HEAP_START,
            free: BTreeSet::new(),
            warm: BTreeSet::new(),
            free_in_fixed_area: (Region::containing(HEAP_START).0..frontier.0).rev().map(Region).collect(),
            used: 0,
            limit,
        })
    }

    pub fn used(&self) -> usize {
        self.used
    }

    /// No object lies at or above this address.
    pub fn end(&self) -> usize {
        self.frontier.start()
    }

    /// No object will ever lie at or above this address.
    pub fn reserved_end(&self) -> usize {
        self.heap.range().end
    }

    /// The regions in use in address order, a large object by its first.
    pub fn in_use(&self) -> impl Iterator<Item = Region> + use<> {
        (Region::containing(HEAP_START).0..self.frontier.0).map(Region).filter(|region| region.kind() > Kind::LargeTail)
    }

    /// Where `take` would find `count` adjacent regions.
    pub fn find(&self, kind: Kind, count: usize, placement: Placement) -> Option<Region> {
        if count > self.limit - self.used {
            return None;
        }
        if let (Kind::Fixed, Some(&region)) = (kind, self.free_in_fixed_area.last()) {
            return Some(region);
        }
        let warm = (placement == Placement::Warm).then(|| first_run(self.warm.iter().copied(), count)).flatten();
        warm.or_else(|| first_run(self.free.iter().copied().chain(self.unused()), count))
    }

    fn commit_below(&mut self, end: usize) -> Option<()> {
        if end > self.committed_end {
            // The call may have to wait for another thread's page fault, so a big heap takes big steps.
            let committed_end = (end + (end - HEAP_START) / 2).next_multiple_of(COMMIT_STEP).min(self.heap.range().end);
            self.heap.commit(self.committed_end..committed_end).then_some(())?;
            self.committed_end = committed_end;
        }
        Some(())
    }

    /// Those of the next `count` regions to be taken that are not known to be backed by memory.
    pub fn next_cold(&mut self, count: usize) -> Vec<Region> {
        let missing = count.min(self.limit - self.used).saturating_sub(self.warm.len());
        let cold = self.free.difference(&self.warm).copied().chain(self.unused());
        let cold: Vec<Region> = if missing == 0 { Vec::new() } else { cold.take(missing).collect() };
        cold.last().and_then(|last| self.commit_below(last.range().end)).map_or_else(Vec::new, |()| cold)
    }

    fn unused(&self) -> impl Iterator<Item = Region> + use<> {
        (self.frontier.0..Region::containing(self.heap.range().end).0).map(Region)
    }

    pub fn take(&mut self, kind: Kind, count: usize, placement: Placement) -> Option<Taken> {
        let first = self.find(kind, count, placement)?;
        let end = first.span(count).end;
        self.commit_below(end)?;
        self.frontier = self.frontier.max(Region::containing(end));
        self.free_in_fixed_area.pop_if(|region| *region == first);
        self.used += count;
        let mut stale = Vec::new();
        for region in first.run(count) {
            self.free.remove(&region);
            stale.extend(self.warm.take(&region));
        }
        first.run(count).skip(1).for_each(|region| region.set_kind(Kind::LargeTail));
        first.set_kind(kind);
        Some(Taken { first, stale })
    }

    /// Frees a region, or all those of a large object. What they hold stays readable until they are reused or trimmed.
    pub fn release(&mut self, first: Region) {
        let extent = first.extent();
        self.used -= extent;
        for region in first.run(extent) {
            region.set_kind(Kind::Free);
            if region.start() < FIXED_AREA_END {
                self.free_in_fixed_area.push(region);
            } else {
                self.free.insert(region);
                self.warm.insert(region);
            }
        }
    }

    /// How many regions are backed by memory.
    pub fn resident(&self) -> usize {
        self.used + self.warm.len()
    }

    /// Returns free memory to the system, from the top down, until at most `resident` regions are backed.
    pub fn trim(&mut self, resident: usize) {
        let mut excess = self.resident().saturating_sub(resident).min(self.warm.len());
        while let Some(&last) = self.warm.last().filter(|_| excess > 0) {
            let adjacent = self.warm.iter().rev().zip(0..excess).take_while(|(region, back)| region.0 + back == last.0);
            let count = adjacent.count();
            let first = Region(last.0 + 1 - count);
            if !self.heap.discard(first.span(count)) {
                return;
            }
            self.warm.split_off(&first);
            excess -= count;
        }
    }

    /// Overwrites free memory, so that using a stale reference fails at once.
    pub fn poison_free(&self) {
        self.warm.iter().for_each(|region| memory::set(region.range(), 0xDB));
    }
}

/// The start of the first `count` adjacent regions in an ascending sequence.
fn first_run(regions: impl Iterator<Item = Region>, count: usize) -> Option<Region> {
    let mut run = 0..0;
    for Region(index) in regions {
        run = if index == run.end { run.start } else { index }..index + 1;
        if run.len() == count {
            return Some(Region(run.start));
        }
    }
    None
}
