//! Finds every live object, and tells the VM which classes are in use.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Collection;
use super::marks::Marks;
use super::references::{self, Discovery};
use super::trace::{Tracer, Walk};
use super::workers::Shareable;
use crate::layout::{HEAP_START, METADATA_END};
use crate::memory::Table;
use crate::object::Field;
use crate::spaces::Spaces;
use crate::{ObjectRef, Roots, Shape, ShapeKind};

/// The first half of a full collection.
pub(super) fn mark(spaces: &Spaces, collection: &mut Collection, discovery: Discovery) -> Marks {
    let mut marker = Marker::new(spaces.regions.end(), discovery);
    marker.visit_roots(collection);
    marker.finish(spaces, collection)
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

/// A sign that a class is in use.
#[derive(Clone, Copy)]
enum Reached {
    Class(u32),
    Mirror(ObjectRef),
}

/// What the workers of one marking share.
struct Tables {
    marks: Marks,
    classes: ClassSet,
}

pub(super) struct Marker {
    walk: Walk,
    tables: Arc<Tables>,
    reached: Vec<Reached>,
    /// How many of `reached` the VM has heard of since `visit_roots`.
    reported: usize,
    pub live_bytes: usize,
}

impl Marker {
    /// A marker for the objects below `end`.
    pub fn new(end: usize, discovery: Discovery) -> Marker {
        Marker::sharing(Arc::new(Tables { marks: Marks::new(end), classes: ClassSet::new() }), discovery)
    }

    fn sharing(tables: Arc<Tables>, discovery: Discovery) -> Marker {
        Marker { walk: Walk::new(discovery), tables, reached: Vec::new(), reported: 0, live_bytes: 0 }
    }

    pub fn marks(&self) -> &Marks {
        &self.tables.marks
    }

    /// Starts from the roots. If the program has run since the last time, those of every loader may have changed too.
    pub fn visit_roots(&mut self, collection: &mut Collection) {
        for &object in collection.pinned.iter().chain(&collection.references) {
            self.keep_root(object);
        }
        collection.roots.unconditional(&mut |slot| self.visit_root(slot));
        self.reported = 0;
    }

    /// A class that proves to be in use brings its loader's roots. False if there was no class to report.
    pub fn report_classes(&mut self, roots: &mut dyn Roots) -> bool {
        let first = self.reported;
        while let Some(&reached) = self.reached.get(self.reported) {
            self.reported += 1;
            let visit = &mut |slot| self.visit_root(slot);
            match reached {
                Reached::Class(class_id) => roots.class_reached(class_id, visit),
                Reached::Mirror(mirror) => roots.mirror_reached(mirror, visit),
            }
        }
        self.reported > first
    }

    /// Marks all that is left, and clears the references and weak roots of what is dead.
    pub fn finish(mut self, spaces: &Spaces, collection: &mut Collection) -> Marks {
        let Collection { roots, workers, references, .. } = collection;
        let drain = |marker: &mut Marker| loop {
            workers.drain(marker, spaces.regions.used());
            if !marker.report_classes(*roots) {
                break;
            }
        };
        references.extend(references::trace_and_judge(&mut self, drain));
        roots.weak(false, &mut |slot| self.visit_weak_root(slot));
        roots.marking_finished();
        let tables = Arc::into_inner(self.tables).expect("every helper has been joined");
        tables.marks.with_live_bytes(self.live_bytes)
    }

    /// Marks an object, and returns its shape if it has yet to be scanned.
    #[inline(always)]
    pub fn mark<const SHARED: bool>(&mut self, object: ObjectRef) -> Option<&'static Shape> {
        let class_id = object.class_id();
        let shape = Shape::at(class_id);
        let size = object.size_given(shape);
        if !self.tables.marks.mark::<SHARED>(object, size) {
            return None;
        }
        self.live_bytes += size;
        if self.tables.classes.insert(class_id) {
            self.reached.push(Reached::Class(class_id));
        }
        if shape.kind == ShapeKind::Mirror {
            self.reached.push(Reached::Mirror(object));
        }
        Some(shape)
    }

    /// The marked objects on some cards. The others will be scanned whole if they are ever reached.
    pub fn marked_on(&self, cards: Range<usize>) -> Vec<ObjectRef> {
        let mut objects = Vec::new();
        self.marks().for_each_live_on(cards, |object| objects.push(object));
        objects
    }
}

impl Tracer for Marker {
    #[inline(always)]
    fn walk(&mut self) -> &mut Walk {
        &mut self.walk
    }

    #[inline(always)]
    fn may_need_keeping(&self, address: usize) -> bool {
        // With no branch on null, the cache misses of neighbouring fields overlap.
        (address != 0) & !self.marks().is_marked(address.max(HEAP_START))
    }

    #[inline(always)]
    fn keep<const SHARED: bool>(&mut self, object: ObjectRef) -> ObjectRef {
        if let Some(shape) = self.mark::<SHARED>(object) {
            self.scan(object, shape);
        }
        object
    }

    #[inline(always)]
    fn update(&mut self, _: Field, _: ObjectRef) {}

    fn survivor(&self, object: ObjectRef) -> Option<ObjectRef> {
        self.marks().is_marked(object.address()).then_some(object)
    }

    fn scan_cards(&mut self, cards: Range<usize>) {
        self.marked_on(cards.clone()).into_iter().for_each(|object| self.scan_again(object, cards.clone()));
    }
}

impl Shareable for Marker {
    fn fork(&mut self) -> Self {
        Marker::sharing(Arc::clone(&self.tables), self.walk.discovery.fork())
    }

    fn join(&mut self, mut helper: Self) {
        self.reached.append(&mut helper.reached);
        self.live_bytes += helper.live_bytes;
    }
}
