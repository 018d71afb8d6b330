//! The one tracer: a depth-first walk of the object graph that every collection specialises.
//!
//! The stack holds fields, not objects. A field's target is prefetched when the field is pushed and first touched when
//! it is popped, and an evacuated object lands next to its parent.

use std::ops::Range;

use super::references::Discovery;
use crate::arch::prefetch;
use crate::layout::{ARRAY_BASE, HEAP_LIMIT, REFERENCE_SIZE};
use crate::object::Field;
use crate::regions::Region;
use crate::{Encoding, ObjectRef, Shape, ShapeKind, Slot, cards};

/// An array is scanned this many bytes at a time, which bounds the stack and lets workers share it.
const SLICE: usize = 256 * REFERENCE_SIZE;
/// What was allocated together is traced together, forwards or backwards, so memory this far to each side is fetched.
const NEIGHBOURHOOD: usize = 256;

/// A piece of tracing, in one word. The low two bits tell which.
#[derive(Clone, Copy)]
pub(super) struct Task(usize);

impl Task {
    const TAG: usize = 0b11;
    const FIELD: usize = 0;
    const SLICES: usize = 1;
    const CARDS: usize = 2;

    /// A reference array's slices from this one on.
    fn slices(array: ObjectRef, first: usize) -> Task {
        Task((first * HEAP_LIMIT) | array.address() | Task::SLICES)
    }

    /// The dirty cards of an old region, from its start to `end`.
    pub fn cards_below(end: usize) -> Task {
        Task(end | Task::CARDS)
    }

    /// The field, or the array.
    pub fn address(self) -> usize {
        (self.0 % HEAP_LIMIT) & !Task::TAG
    }
}

/// The state of one worker's walk.
pub(super) struct Walk {
    pub stack: Vec<Task>,
    pub encoding: Encoding,
    pub discovery: Discovery,
}

impl Walk {
    pub fn new(discovery: Discovery) -> Walk {
        Walk { stack: Vec::new(), encoding: Encoding::current(), discovery }
    }
}

/// One worker of one collection. `SHARED` is true while other workers are tracing too.
pub(super) trait Tracer: Sized {
    fn walk(&mut self) -> &mut Walk;

    /// False for null, and for an object that `keep` is sure to leave as it is.
    fn may_need_keeping(&self, address: usize) -> bool;

    /// Makes an object survive and returns its address from now on. The first call for an object also scans it.
    fn keep<const SHARED: bool>(&mut self, object: ObjectRef) -> ObjectRef;

    /// Makes a field point at its kept target.
    fn update(&mut self, field: Field, target: ObjectRef);

    /// Where an object is from now on, if it has been found alive so far.
    fn survivor(&self, object: ObjectRef) -> Option<ObjectRef>;

    /// Pushes the fields on some old cards of one region, which the program has written to.
    fn scan_cards(&mut self, cards: Range<usize>);

    fn keep_root(&mut self, object: ObjectRef) -> ObjectRef {
        if self.may_need_keeping(object.address()) { self.keep::<false>(object) } else { object }
    }

    fn visit_root(&mut self, slot: Slot) {
        if let Some(object) = ObjectRef::new(slot.load()) {
            slot.store(self.keep_root(object).address());
        }
    }

    fn visit_weak_root(&self, slot: Slot) {
        if let Some(object) = ObjectRef::new(slot.load()) {
            slot.store(self.survivor(object).map_or(0, ObjectRef::address));
        }
    }

    #[inline(always)]
    fn push(&mut self, field: Field) {
        let target = field.load(self.walk().encoding);
        if self.may_need_keeping(target) {
            prefetch(target);
            self.walk().stack.push(Task(field.0));
        }
    }

    /// Pushes an object's fields, last first, so that they are followed in order.
    #[inline(always)]
    fn scan(&mut self, object: ObjectRef, shape: &Shape) {
        if shape.kind == ShapeKind::Instance {
            shape.references.iter().rev().for_each(|&offset| self.push(object.field(offset)));
        } else if shape.kind != ShapeKind::PrimitiveArray {
            scan_special(self, object, shape);
        }
    }

    /// Pushes the fields within `bounds` of an object that has been scanned before. A referent stays weak.
    fn scan_again(&mut self, object: ObjectRef, bounds: Range<usize>) {
        match object.shape() {
            shape if shape.kind.is_reference() => self.scan(object, shape),
            _ => object.for_each_field(bounds, |field| self.push(field)),
        }
    }

    /// Runs up to `budget` tasks. True if some are left.
    #[inline(never)]
    fn run<const SHARED: bool>(&mut self, budget: usize) -> bool {
        for _ in 0..budget {
            let Some(Task(task)) = self.walk().stack.pop() else { return false };
            if task & Task::TAG == Task::FIELD {
                let field = Field(task);
                // If the program has run since the field was pushed, it may have cleared it.
                let Some(target) = ObjectRef::new(field.load(self.walk().encoding)) else { continue };
                prefetch(target.address() + NEIGHBOURHOOD);
                prefetch(target.address() - NEIGHBOURHOOD);
                let kept = self.keep::<SHARED>(target);
                self.update(field, kept);
            } else if task & Task::TAG == Task::SLICES {
                scan_slice(self, ObjectRef::at(Task(task).address()), task / HEAP_LIMIT);
            } else {
                scan_dirty_run(self, task & !Task::TAG);
            }
        }
        !self.walk().stack.is_empty()
    }
}

#[inline(never)]
fn scan_special(tracer: &mut impl Tracer, object: ObjectRef, shape: &Shape) {
    let (offsets, skipped) = match shape.kind {
        ShapeKind::ReferenceArray => return scan_slice(tracer, object, 0),
        ShapeKind::Mirror => (object.mirror_shape().references, None),
        kind => (shape.references, super::references::discover(tracer, object, kind)),
    };
    for &offset in offsets.iter().rev().filter(|&&offset| Some(offset) != skipped) {
        tracer.push(object.field(offset));
    }
}

#[inline(never)]
fn scan_slice(tracer: &mut impl Tracer, array: ObjectRef, slice: usize) {
    if (slice + 1) * SLICE < array.length() * REFERENCE_SIZE {
        tracer.walk().stack.push(Task::slices(array, slice + 1));
    }
    let start = array.address() + ARRAY_BASE + slice * SLICE;
    array.elements_within(start..start + SLICE).rev().for_each(|element| tracer.push(element));
}

#[inline(never)]
fn scan_dirty_run(tracer: &mut impl Tracer, end: usize) {
    let start = Region::containing(end - 1).start();
    let Some(dirty) = cards::take_last_dirty_run(start..end) else { return };
    if dirty.start > start {
        tracer.walk().stack.push(Task::cards_below(dirty.start));
    }
    tracer.scan_cards(dirty);
}
