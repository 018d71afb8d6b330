//! The second half of a full collection: slides the live objects down, and leaves them all old.
//!
//! The plan is made from the side table alone. Then one pass over the live objects both moves them and updates their
//! references. A dead object is never read, so its class may already be gone.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Collection;
use super::marks::Marks;
use super::workers::Patience;
use crate::object::EVERYWHERE;
use crate::regions::{Kind, Placement, REGION_SIZE, Region, Regions};
use crate::spaces::{Buffer, Occupancy, Spaces};
use crate::{Encoding, ObjectRef, ShapeKind, memory, starts};

/// A quick collection leaves a region that is this full where it is.
const DENSE: usize = REGION_SIZE / 16 * 15;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    Quick,
    /// Squeeze out all dead space.
    Thorough,
    /// Also gather the free regions into one run, moving large objects too.
    Utmost,
}

/// One region's share of the pass.
enum Job {
    Slide(Region),
    /// Update references, and overwrite the dead objects with fillers.
    Sweep(Region),
    /// Update the references of a large object that lie in this region.
    UpdateLarge(ObjectRef, Region),
}

struct Plan {
    marks: Marks,
    encoding: Encoding,
    /// By region index: whether its objects have destinations.
    moves: Vec<bool>,
    /// By region index: whether it still holds objects that have to slide out.
    occupied: Vec<AtomicBool>,
    jobs: Vec<Job>,
    fixed: Vec<Region>,
    /// The unused ends of the regions slid into.
    ends: Vec<Buffer>,
    large_moves: Vec<ObjectRef>,
}

pub(super) fn compact(spaces: &mut Spaces, collection: &mut Collection, marks: Marks, effort: Effort) {
    spaces.close_all();
    spaces.bytes = Occupancy { old: marks.live_bytes(), ..Occupancy::default() };
    let mut plan = Plan::new(&mut spaces.regions, marks, &collection.pinned, effort);

    plan.update_roots(collection);
    for &region in &plan.fixed {
        plan.sweep(region, |gap| spaces.add_fixed_gap(gap));
    }
    collection.workers.for_each(&plan.jobs, |job| match *job {
        Job::Slide(region) => plan.slide(region),
        Job::Sweep(region) => plan.sweep(region, drop),
        Job::UpdateLarge(object, region) => plan.update_fields(object, region.range()),
    });
    for object in &plan.large_moves {
        memory::move_object(object.address(), plan.forward(object.address()), object.size());
    }

    spaces.old = plan.ends.pop().unwrap_or_default();
    spaces.seal_old();
    plan.ends.iter().for_each(|end| starts::fill(end.rest()));
}

impl Plan {
    /// Decides where everything goes, and gives the regions the kinds that they will have then.
    fn new(regions: &mut Regions, marks: Marks, pinned: &[ObjectRef], effort: Effort) -> Plan {
        let count = Region::containing(regions.end()).index();
        let (moves, occupied) = (vec![false; count], (0..count).map(|_| AtomicBool::new(false)).collect());
        let (jobs, fixed, ends, large_moves) = Default::default();
        let mut plan = Plan { marks, encoding: Encoding::current(), moves, occupied, jobs, fixed, ends, large_moves };
        let placement = if effort == Effort::Utmost { Placement::Lowest } else { Placement::Warm };
        let mut movable_large = Vec::new();
        for region in regions.in_use().collect::<Vec<_>>() {
            let kind = region.kind();
            let (live, is_pinned) = (plan.marks.live_bytes_in(region), region.holds_any(pinned));
            if live == 0 {
                regions.release(region);
            } else if kind == Kind::Fixed {
                region.set_kind(Kind::Fixed);
                plan.fixed.push(region);
            } else if kind.is_large() {
                plan.keep_large(region);
                movable_large
                    .extend((effort == Effort::Utmost && kind != Kind::FixedLarge && !is_pinned).then_some(region));
            } else if is_pinned || (effort == Effort::Quick && live >= DENSE) {
                region.set_kind(Kind::Old);
                plan.jobs.push(Job::Sweep(region));
            } else {
                plan.assign_destinations(regions, region, placement);
            }
        }
        movable_large.into_iter().for_each(|region| plan.assign_large_destination(regions, region));
        plan
    }

    fn keep_large(&mut self, first: Region) {
        first.set_kind(if first.kind().is_young() { Kind::OldLarge } else { first.kind() });
        let object = ObjectRef::at(first.start());
        if object.shape().kind != ShapeKind::PrimitiveArray {
            self.jobs.extend(first.run(first.extent()).map(|region| Job::UpdateLarge(object, region)));
        }
    }

    /// The source is freed first, and the pool hands out its lowest region. So an object never moves up, and a
    /// destination is always to be had.
    fn assign_destinations(&mut self, regions: &mut Regions, source: Region, placement: Placement) {
        regions.release(source);
        for block in self.marks.blocks(source) {
            let size = block.live_bytes();
            if size == 0 {
                continue;
            }
            let address = self.ends.last_mut().and_then(|end| end.allocate(size)).unwrap_or_else(|| {
                let region = regions.take(Kind::Old, 1, placement).expect("sliding needs no extra region").first;
                self.ends.push(Buffer::over(region.start() + size..region.range().end));
                region.start()
            });
            self.marks.set_destination(block, address);
        }
        self.moves[source.index()] = true;
        *self.occupied[source.index()].get_mut() = true;
        self.jobs.push(Job::Slide(source));
    }

    fn assign_large_destination(&mut self, regions: &mut Regions, source: Region) {
        let extent = source.extent();
        regions.release(source);
        let destination = regions.take(Kind::OldLarge, extent, Placement::Lowest).expect("its own place is free").first;
        if destination != source {
            self.marks.set_destination(self.marks.block(source.start()), destination.start());
            self.moves[source.index()] = true;
            self.large_moves.push(ObjectRef::at(source.start()));
        }
    }

    #[inline(always)]
    fn is_moving(&self, address: usize) -> bool {
        self.moves[Region::containing(address).index()]
    }

    fn forward(&self, address: usize) -> usize {
        if self.is_moving(address) { self.marks.destination(address) } else { address }
    }

    /// An address does not tell whether it has been forwarded, and a slot may be reported twice, or be a copy that
    /// lives only for its visit. So one round reads every slot, and a second writes them in the same order.
    fn update_roots(&self, collection: &mut Collection) {
        let mut originals = Vec::new();
        collection.visit_all_roots(&mut |slot| originals.push(slot.load()));
        let mut originals = originals.into_iter();
        collection.visit_all_roots(&mut |slot| {
            let original = originals.next().unwrap_or(0);
            let forwarded = self.forward(original);
            assert!([original, forwarded].contains(&slot.load()), "the roots changed order during a collection");
            slot.store(forwarded);
        });
        for reference in &mut collection.references {
            *reference = ObjectRef::at(self.forward(reference.address()));
        }
    }

    #[inline(always)]
    fn update_fields(&self, object: ObjectRef, bounds: Range<usize>) {
        object.for_each_field(bounds, |field| {
            let target = field.load(self.encoding);
            if self.is_moving(target) {
                field.store(self.encoding, self.marks.destination(target));
            }
        });
    }

    fn slide(&self, source: Region) {
        let mut writable = source;
        self.marks.for_each_live(source.range(), |object, size| {
            let address = self.marks.destination(object.address());
            let region = Region::containing(address);
            if region != writable && region != source {
                // That region is lower, so its job has been started.
                let mut patience = Patience::default();
                while self.occupied[region.index()].load(Ordering::Acquire) {
                    patience.wait();
                }
                writable = region;
            }
            memory::move_object(object.address(), address, size);
            starts::record(address, size);
            self.update_fields(ObjectRef::at(address), EVERYWHERE);
        });
        self.occupied[source.index()].store(false, Ordering::Release);
    }

    fn sweep(&self, region: Region, found_gap: impl FnMut(Range<usize>)) {
        let keep = |object: ObjectRef, size| {
            starts::record(object.address(), size);
            self.update_fields(object, EVERYWHERE);
        };
        self.marks.sweep(region, keep, found_gap);
    }
}
