//! The young collection: evacuates what is alive in eden and the survivor space, and in a mixed one some old regions.
//!
//! A copied object's header becomes its new address, tagged. An object that is pinned, is large, or finds no room is
//! tagged as staying, with its header otherwise intact, and its region remains young. So nothing here walks eden.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use super::Collection;
use super::cycle::Unswept;
use super::references::{self, Discovery};
use super::trace::{Task, Tracer, Walk};
use super::workers::Shareable;
use crate::cards::CARD_SIZE;
use crate::config::OLDEST_AGE;
use crate::heap::lock;
use crate::layout::AGE_SHIFT;
use crate::memory::{self, KB};
use crate::object::Field;
use crate::policy::{AgeTable, Work};
use crate::regions::{Kind, LARGEST_SMALL_OBJECT, Placement, Region};
use crate::spaces::{Buffer, Occupancy, Spaces};
use crate::{ObjectRef, Shape, ShapeKind, cards, starts, write_barrier};

// Shapes are aligned, so the low bits of a class id are free.
const FORWARDED: u64 = 1;
const STAYING: u64 = 2;
const HEADER_AGE_SHIFT: u32 = 32 + AGE_SHIFT;
const ONE_YEAR: u64 = 1 << HEADER_AGE_SHIFT;
/// What a worker takes from a destination at a time.
const COPY_BUFFER: usize = 32 * KB;

/// What the garbage-first cycle adds to a collection.
#[derive(Clone, Copy, Default)]
pub(super) struct Scope<'a> {
    /// Old regions to evacuate too. Every card that points into them is dirty.
    pub old: &'a [Region],
    pub unswept: Option<&'a Unswept>,
    /// Whether to fill in `Report::scanned`.
    pub reports_changes: bool,
}

#[derive(Default)]
pub(super) struct Report {
    pub ages: AgeTable,
    pub ran_out_of_room: bool,
    /// The cards that were dirty.
    pub scanned: Vec<Range<usize>>,
    /// The cards that old objects have arrived on.
    pub promoted_to: Vec<Range<usize>>,
    /// Bytes copied to old regions.
    promoted: usize,
    staying: Vec<ObjectRef>,
}

impl Report {
    /// Bytes copied to the survivor space.
    pub fn kept_young(&self) -> usize {
        self.ages.total() + self.ages.tenured() - self.promoted
    }

    pub fn work(&self) -> Work {
        let cards = self.scanned.iter().map(Range::len).sum::<usize>() / CARD_SIZE;
        Work { bytes: self.kept_young() + self.promoted, cards, regions: 0 }
    }
}

pub(super) fn collect(
    spaces: &mut Spaces,
    collection: &mut Collection,
    discovery: Discovery,
    threshold: u8,
    scope: Scope,
) -> Report {
    let mut condemned = spaces.take_young();
    for region in &condemned {
        region.set_kind(if region.kind().is_large() { Kind::CondemnedLarge } else { Kind::Condemned });
    }
    condemned.extend(scope.old.iter().inspect(|region| region.set_kind(Kind::CondemnedOld)));
    let mut walk = Walk::new(discovery);
    walk.stack.extend(dirty_regions(spaces));
    let extent = condemned.len() + walk.stack.len();
    let (survivor_regions_left, opened) = (spaces.budget.survivor, vec![spaces.old.rest()]);
    let destinations = Mutex::new(Destinations { spaces, survivor: Buffer::default(), survivor_regions_left, opened });
    let mut evacuator = Evacuator::new(walk, &destinations, threshold, scope);

    for &object in collection.pinned.iter().filter(|object| Kind::at(object.address()).is_condemned()) {
        evacuator.stay::<false>(object, object.header().load(Relaxed));
    }
    collection.roots.strong(scope.old.is_empty(), &mut |slot| evacuator.visit_root(slot));
    collection.references =
        references::trace_and_judge(&mut evacuator, |evacuator| collection.workers.drain(evacuator, extent));
    collection.roots.weak(scope.old.is_empty(), &mut |slot| evacuator.visit_weak_root(slot));

    let mut report = evacuator.finish();
    report.promoted_to = std::mem::take(&mut lock(&destinations).opened);
    reclaim(spaces, condemned, &mut report);
    report
}

/// A task for each old region that may point into the young generation.
fn dirty_regions(spaces: &Spaces) -> impl Iterator<Item = Task> {
    let open = spaces.old.rest();
    cards::take_summarised(spaces.regions.end()).into_iter().filter_map(move |region| {
        let Range { start, end } = region.range();
        let end = if open.end == end { open.start } else { end };
        (start < end).then(|| Task::cards_below(end))
    })
}

/// Frees the condemned regions, but for those in which an object stays.
fn reclaim(spaces: &mut Spaces, condemned: Vec<Region>, report: &mut Report) {
    spaces.bytes = Occupancy { eden: 0, survivor: report.kept_young(), old: spaces.bytes.old + report.promoted };
    for object in &report.staying {
        object.header().fetch_and(!STAYING, Relaxed);
        let region = Region::containing(object.address());
        if region.kind().is_condemned() {
            region.set_kind(if region.kind().is_large() { Kind::YoungLarge } else { Kind::Survivor });
            spaces.young.push(region);
        } else if region.kind().is_old() && object.shape().kind != ShapeKind::PrimitiveArray {
            report.promoted_to.push(region.span(region.extent()));
        }
        *(if region.kind().is_young() { &mut spaces.bytes.survivor } else { &mut spaces.bytes.old }) += object.size();
    }
    for region in condemned.into_iter().filter(|region| region.kind().is_condemned()) {
        spaces.regions.release(region);
    }
    spaces.seal_old();
}

#[derive(Clone, Copy, PartialEq)]
enum Destination {
    Survivor,
    Old,
}

/// The open regions that all workers copy into.
struct Destinations<'a> {
    spaces: &'a mut Spaces,
    survivor: Buffer,
    survivor_regions_left: usize,
    /// The free parts of old regions that have been open.
    opened: Vec<Range<usize>>,
}

impl Destinations<'_> {
    fn open(&mut self, destination: Destination) -> &mut Buffer {
        match destination {
            Destination::Survivor => &mut self.survivor,
            Destination::Old => &mut self.spaces.old,
        }
    }

    fn claim(&mut self, destination: Destination, needed: usize, wanted: usize) -> Option<Range<usize>> {
        if self.open(destination).rest().len() < needed {
            let region = if destination == Destination::Survivor {
                self.survivor_regions_left = self.survivor_regions_left.checked_sub(1)?;
                let region = self.spaces.regions.take(Kind::Survivor, 1, Placement::Warm)?.first;
                self.spaces.young.push(region);
                region
            } else {
                let region = self.spaces.regions.take(Kind::Old, 1, Placement::Warm)?.first;
                starts::fill(self.spaces.old.rest());
                self.opened.push(region.range());
                region
            };
            *self.open(destination) = Buffer::over(region.range());
        }
        self.open(destination).claim(needed, wanted)
    }

    /// Takes back the unused end of a claim.
    fn give_back(&mut self, destination: Destination, unused: Range<usize>) {
        let open = self.open(destination);
        if open.top == unused.end && !unused.is_empty() && Region::containing(unused.start).range().end == open.end {
            open.top = unused.start;
        } else if destination == Destination::Old {
            starts::fill(unused);
        }
    }
}

struct Evacuator<'a, 'spaces> {
    walk: Walk,
    destinations: &'a Mutex<Destinations<'spaces>>,
    survivor: Buffer,
    old: Buffer,
    threshold: u8,
    scope: Scope<'a>,
    /// Objects below this age are copied to the survivor space: `threshold`, or zero once that is full.
    survivor_age_limit: usize,
    report: Report,
}

fn age(header: u64) -> usize {
    (header >> HEADER_AGE_SHIFT) as usize & usize::from(OLDEST_AGE)
}

/// Where an object is, going by a header that some worker has tagged.
#[inline(always)]
fn settled(object: ObjectRef, header: u64) -> Option<ObjectRef> {
    if header & (FORWARDED | STAYING) == 0 {
        return None;
    }
    Some(if header & FORWARDED != 0 { ObjectRef::at((header - FORWARDED) as usize) } else { object })
}

/// Replaces an untagged header. If another worker was first, returns where it put the object.
#[inline(always)]
fn settle<const SHARED: bool>(object: ObjectRef, header: u64, tagged: u64) -> Option<ObjectRef> {
    if SHARED {
        return settled(object, object.header().compare_exchange(header, tagged, AcqRel, Acquire).err()?);
    }
    object.header().store(tagged, Relaxed);
    None
}

impl<'a, 'spaces> Evacuator<'a, 'spaces> {
    fn new(walk: Walk, destinations: &'a Mutex<Destinations<'spaces>>, threshold: u8, scope: Scope<'a>) -> Self {
        let (survivor, old, report) = Default::default();
        Evacuator { walk, destinations, survivor, old, threshold, scope, survivor_age_limit: threshold.into(), report }
    }

    #[inline(always)]
    fn buffer(&mut self, destination: Destination) -> &mut Buffer {
        match destination {
            Destination::Survivor => &mut self.survivor,
            Destination::Old => &mut self.old,
        }
    }

    /// Finds room for an object that does not fit the worker's buffer.
    #[cold]
    fn allocate_slowly(&mut self, destination: Destination, size: usize) -> Option<(Destination, usize)> {
        if size > LARGEST_SMALL_OBJECT {
            return None;
        }
        let mut destinations = lock(self.destinations);
        let buffer = self.buffer(destination);
        let address = if buffer.rest().len() > COPY_BUFFER / 32 {
            destinations.claim(destination, size, size).map(|range| range.start)
        } else {
            destinations.give_back(destination, std::mem::take(buffer).rest());
            *buffer = destinations.claim(destination, size, COPY_BUFFER).map(Buffer::over).unwrap_or_default();
            buffer.allocate(size)
        };
        drop(destinations);
        match (address, destination) {
            (Some(address), _) => Some((destination, address)),
            (None, Destination::Survivor) => {
                self.survivor_age_limit = 0;
                self.allocate(Destination::Old, size)
            }
            (None, Destination::Old) => {
                self.report.ran_out_of_room = true;
                None
            }
        }
    }

    #[inline(always)]
    fn allocate(&mut self, destination: Destination, size: usize) -> Option<(Destination, usize)> {
        match self.buffer(destination).allocate(size) {
            Some(address) => Some((destination, address)),
            None => self.allocate_slowly(destination, size),
        }
    }

    /// Undoes the latest allocation, when another worker has copied the object first.
    #[cold]
    fn take_back(&mut self, destination: Destination, copy: Range<usize>) {
        let buffer = self.buffer(destination);
        if buffer.top == copy.end && Region::containing(buffer.end - 1) == Region::containing(copy.start) {
            buffer.top = copy.start;
        } else {
            lock(self.destinations).give_back(destination, copy);
        }
    }

    /// Lets an object survive where it is.
    #[cold]
    fn stay<const SHARED: bool>(&mut self, object: ObjectRef, header: u64) -> ObjectRef {
        let older = if age(header) < OLDEST_AGE.into() { header + ONE_YEAR } else { header };
        if let Some(winner) = settle::<SHARED>(object, header, older | STAYING) {
            return winner;
        }
        let (shape, region) = (Shape::at(header as u32), Region::containing(object.address()));
        // A large array of numbers costs nothing to keep young, and is freed sooner for it. References would be
        // scanned every time.
        if region.kind().is_large() && (shape.kind != ShapeKind::PrimitiveArray || age(header) >= self.threshold.into())
        {
            region.set_kind(Kind::OldLarge);
        }
        self.report.staying.push(object);
        self.scan(object, shape);
        object
    }

    fn finish(self) -> Report {
        let mut destinations = lock(self.destinations);
        destinations.give_back(Destination::Survivor, self.survivor.rest());
        destinations.give_back(Destination::Old, self.old.rest());
        self.report
    }
}

impl Tracer for Evacuator<'_, '_> {
    #[inline(always)]
    fn walk(&mut self) -> &mut Walk {
        &mut self.walk
    }

    #[inline(always)]
    fn may_need_keeping(&self, address: usize) -> bool {
        Kind::at(address).is_condemned()
    }

    #[inline(always)]
    fn keep<const SHARED: bool>(&mut self, object: ObjectRef) -> ObjectRef {
        let header = object.header().load(if SHARED { Acquire } else { Relaxed });
        if let Some(settled) = settled(object, header) {
            return settled;
        }
        let is_tenured = !self.scope.old.is_empty() && Kind::at(object.address()) == Kind::CondemnedOld;
        let (shape, age) = (Shape::at(header as u32), if is_tenured { AgeTable::TENURED } else { age(header) });
        let size = object.size_given(shape);
        let room = match age < self.survivor_age_limit {
            true => self.allocate(Destination::Survivor, size),
            false => self.allocate(Destination::Old, size),
        };
        let Some((destination, address)) = room else { return self.stay::<SHARED>(object, header) };
        memory::move_object(object.address(), address, size);
        if let Some(winner) = settle::<SHARED>(object, header, address as u64 | FORWARDED) {
            self.take_back(destination, address..address + size);
            return winner;
        }
        let copy = ObjectRef::at(address);
        self.report.ages.0[age] += size;
        if destination == Destination::Survivor {
            copy.header().store(header + ONE_YEAR, Relaxed);
        } else {
            self.report.promoted += size;
            starts::record(address, size);
        }
        self.scan(copy, shape);
        copy
    }

    #[inline(always)]
    fn update(&mut self, field: Field, target: ObjectRef) {
        field.store(self.walk.encoding, target.address());
        if Kind::at(target.address()).is_young() {
            write_barrier(field.0);
        }
    }

    fn survivor(&self, object: ObjectRef) -> Option<ObjectRef> {
        match self.may_need_keeping(object.address()) {
            true => settled(object, object.header().load(Relaxed)),
            false => Some(object),
        }
    }

    fn scan_cards(&mut self, cards: Range<usize>) {
        self.report.scanned.extend(self.scope.reports_changes.then(|| cards.clone()));
        Unswept::for_each_object(self.scope.unswept, cards.clone(), |object| {
            object.for_each_field(cards.clone(), |field| self.push(field));
        });
    }
}

impl Shareable for Evacuator<'_, '_> {
    fn fork(&mut self) -> Self {
        Evacuator::new(Walk::new(self.walk.discovery.fork()), self.destinations, self.threshold, self.scope)
    }

    fn join(&mut self, helper: Self) {
        let mut report = helper.finish();
        self.report.ages.add(&report.ages);
        self.report.ran_out_of_room |= report.ran_out_of_room;
        self.report.promoted += report.promoted;
        self.report.scanned.append(&mut report.scanned);
        self.report.staying.append(&mut report.staying);
    }
}
