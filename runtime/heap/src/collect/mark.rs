//! The first half of a full collection: finds every live object, and tells the VM which classes are in use.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Collection;
use super::marks::Marks;
use super::references::{self, Discovery};
use super::trace::{Tracer, Walk};
use crate::layout::METADATA_END;
use crate::memory::Table;
use crate::object::Field;
use crate::spaces::Spaces;
use crate::{ObjectRef, Shape, ShapeKind};

pub(super) fn mark(spaces: &Spaces, collection: &mut Collection, discovery: Discovery) -> Marks {
    let (marks, classes) = (Marks::new(spaces.regions.end()), ClassSet::new());
    let mut marker = Marker::new(Walk::new(discovery), &marks, &classes);
    let Collection { roots, pinned, workers, references } = collection;

    for &object in pinned.iter().chain(&*references) {
        marker.keep_root(object);
    }
    roots.unconditional(&mut |slot| marker.visit_root(slot));
    // A class that proves to be in use brings its loader's roots, which may reach more classes.
    let drain = |marker: &mut Marker| loop {
        workers.drain(marker, spaces.regions.used());
        if marker.reached.is_empty() {
            break;
        }
        for reached in std::mem::take(&mut marker.reached) {
            let visit = &mut |slot| marker.visit_root(slot);
            match reached {
                Reached::Class(class_id) => roots.class_reached(class_id, visit),
                Reached::Mirror(mirror) => roots.mirror_reached(mirror, visit),
            }
        }
    };
    references.extend(references::trace_and_judge(&mut marker, drain));
    roots.weak(false, &mut |slot| marker.visit_weak_root(slot));
    roots.marking_finished();

    let live_bytes = marker.live_bytes;
    marks.with_live_bytes(live_bytes)
}

/// A bit for each possible class id.
struct ClassSet(Table<AtomicU64>);

impl ClassSet {
    fn new() -> ClassSet {
        ClassSet(Table::new(METADATA_END / align_of::<Shape>() / 64))
    }

    /// True the first time.
    #[inline(always)]
    fn insert(&self, class_id: u32) -> bool {
        let index = class_id as usize / align_of::<Shape>();
        let (word, bit) = (&self.0[index / 64], 1 << (index % 64));
        word.load(Relaxed) & bit == 0 && word.fetch_or(bit, Relaxed) & bit == 0
    }
}

/// A sign that a class is in use, which the VM has not been told yet.
enum Reached {
    Class(u32),
    Mirror(ObjectRef),
}

struct Marker<'a> {
    walk: Walk,
    marks: &'a Marks,
    classes: &'a ClassSet,
    reached: Vec<Reached>,
    live_bytes: usize,
}

impl<'a> Marker<'a> {
    fn new(walk: Walk, marks: &'a Marks, classes: &'a ClassSet) -> Self {
        Marker { walk, marks, classes, reached: Vec::new(), live_bytes: 0 }
    }
}

impl Tracer for Marker<'_> {
    #[inline(always)]
    fn walk(&mut self) -> &mut Walk {
        &mut self.walk
    }

    #[inline(always)]
    fn may_need_keeping(&self, address: usize) -> bool {
        address != 0 && !self.marks.is_marked(address)
    }

    #[inline(always)]
    fn keep<const SHARED: bool>(&mut self, object: ObjectRef) -> ObjectRef {
        let class_id = object.class_id();
        let shape = Shape::at(class_id);
        let size = object.size_given(shape);
        if self.marks.mark::<SHARED>(object, size) {
            self.live_bytes += size;
            if self.classes.insert(class_id) {
                self.reached.push(Reached::Class(class_id));
            }
            if shape.kind == ShapeKind::Mirror {
                self.reached.push(Reached::Mirror(object));
            }
            self.scan(object, shape);
        }
        object
    }

    #[inline(always)]
    fn update(&mut self, _: Field, _: ObjectRef) {}

    fn survivor(&self, object: ObjectRef) -> Option<ObjectRef> {
        self.marks.is_marked(object.address()).then_some(object)
    }

    fn fork(&mut self) -> Self {
        Marker::new(Walk::new(self.walk.discovery.fork()), self.marks, self.classes)
    }

    fn join(&mut self, mut helper: Self) {
        self.reached.append(&mut helper.reached);
        self.live_bytes += helper.live_bytes;
    }
}
