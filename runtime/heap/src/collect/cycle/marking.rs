//! Marks the old generation while the program runs.
//!
//! This is incremental update: a marked object is scanned again if its card has changed, and marking ends in a pause
//! that finds nothing new from the roots. It needs no barrier but the card table's, and none on reading a weak
//! reference. A snapshot would need both, in exchange for a bound on the last pause; here a pause that runs out of time
//! gives its work back to the background, and another one follows.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::card_set::CardSet;
use crate::ObjectRef;
use crate::cards;
use crate::collect::Collection;
use crate::collect::mark::Marker;
use crate::collect::marks::Marks;
use crate::collect::references::Discovery;
use crate::collect::trace::{Tracer, Walk};
use crate::layout::HEAP_START;
use crate::memory::MB;
use crate::object::Field;
use crate::regions::Kind;
use crate::spaces::Spaces;

/// Tasks between looks at the clock, or at whether a pause is waiting.
const TASKS_PER_STEP: usize = 512;
/// The bytes of a small object, which is what a task usually marks.
const BYTES_PER_TASK: usize = 16;
/// Each pause that runs out of time gives the next this much more, so that marking always ends.
const PATIENCE: f64 = 1.3;
/// The marks of this much heap fill a huge page.
const PREPARED_AT_ONCE: usize = 64 * MB;

pub(super) struct Marking {
    marker: Marker,
    /// The old objects that were roots at the start, and have not been marked yet.
    roots: Vec<ObjectRef>,
    changed: CardSet,
    time_limit: Duration,
    /// Tracing has run dry since the last young collection.
    is_closing: bool,
    /// The part of the heap whose marks have yet to be backed by memory.
    unprepared: Range<usize>,
}

impl Marking {
    /// Only notes the roots, since the first marks cost page faults. A remark may trace for `time_limit` at first.
    pub fn start(spaces: &Spaces, collection: &mut Collection, discovery: Discovery, time_limit: Duration) -> Marking {
        let mut roots = Vec::new();
        collection.roots.unconditional(&mut |slot| roots.extend(ObjectRef::new(slot.load())));
        roots.retain(|root| Kind::at(root.address()).is_old());
        let marker = Marker::new(spaces.regions.reserved_end(), discovery);
        Marking {
            marker,
            roots,
            changed: CardSet::default(),
            time_limit,
            is_closing: false,
            unprepared: HEAP_START..HEAP_START,
        }
    }

    /// The heap will soon have grown to `end`.
    pub fn expect_growth(&mut self, end: usize) {
        self.unprepared.end = self.unprepared.end.max(end);
    }

    /// The next piece of the table of marks to back with memory.
    pub fn next_to_populate(&mut self) -> Option<Range<usize>> {
        let start = self.unprepared.start;
        self.unprepared.start = self.unprepared.end.min(start + PREPARED_AT_ONCE);
        (start < self.unprepared.start).then(|| self.marker.marks().memory_of(start..self.unprepared.start))
    }

    pub fn note_change(&mut self, cards: Range<usize>) {
        self.changed.insert(cards);
    }

    pub fn has_caught_up(&mut self) -> bool {
        self.marker.walk().stack.is_empty() && self.roots.is_empty() && self.changed.is_empty()
    }

    /// Does a little marking beside the program, and returns about how many bytes that covered.
    pub fn step(&mut self) -> usize {
        let tracer = &mut OldOnly(&mut self.marker);
        self.roots.drain(self.roots.len().saturating_sub(TASKS_PER_STEP)..).for_each(|root| _ = tracer.keep_root(root));
        let bytes = step(tracer, &mut self.changed);
        self.is_closing |= tracer.walk().stack.is_empty();
        bytes
    }

    /// At a young collection: whether all that is left is to catch up with the program's changes.
    pub fn take_is_closing(&mut self) -> bool {
        std::mem::take(&mut self.is_closing)
    }

    /// In a pause: marks young and old objects alike. True if nothing is left, so that `finish` must follow.
    pub fn remark(&mut self, spaces: &Spaces, collection: &mut Collection) -> bool {
        self.roots.clear();
        self.marker.visit_roots(collection);
        // The cards stay dirty, for the next young collection.
        cards::for_each_dirty(spaces.regions.end(), |card| self.marker.scan_cards(card));
        let deadline = Instant::now() + self.time_limit;
        while self.marker.report_classes(collection.roots) || !self.has_caught_up() {
            if Instant::now() >= deadline {
                self.let_go_of_young(spaces);
                self.time_limit = self.time_limit.mul_f64(PATIENCE) + Duration::from_micros(10);
                return false;
            }
            step(&mut self.marker, &mut self.changed);
        }
        true
    }

    /// The marks, with the live bytes of the old generation.
    pub fn finish(self, spaces: &Spaces, collection: &mut Collection) -> Marks {
        let marks = self.marker.finish(spaces, collection);
        let old_bytes = marks.live_bytes() - unmark_young(&marks, spaces);
        marks.with_live_bytes(old_bytes)
    }

    /// Young objects are about to move, so what the marker knows of them must go, once they have led it to old ones.
    fn let_go_of_young(&mut self, spaces: &Spaces) {
        let mut old_tasks = Vec::new();
        while let Some(&task) = self.marker.walk().stack.last() {
            if Kind::at(task.address()).is_old() {
                old_tasks.extend(self.marker.walk().stack.pop());
            } else {
                self.marker.run::<false>(1);
            }
        }
        old_tasks.reverse();
        let walk = self.marker.walk();
        walk.stack = old_tasks;
        walk.discovery.retain(|reference| Kind::at(reference.address()).is_old());
        self.marker.live_bytes -= unmark_young(self.marker.marks(), spaces);
    }
}

/// Returns the bytes that were marked.
fn unmark_young(marks: &Marks, spaces: &Spaces) -> usize {
    spaces.young.iter().map(|&region| marks.clear(region)).sum()
}

/// Changed cards come last, since the longer they wait, the more changes one scan covers.
fn step(tracer: &mut impl Tracer, changed: &mut CardSet) -> usize {
    let cards = tracer.walk().stack.is_empty().then(|| changed.pop()).flatten();
    let scanned = cards.inspect(|cards| tracer.scan_cards(cards.clone())).map_or(0, |cards| cards.len());
    scanned + if tracer.run::<false>(TASKS_PER_STEP) { TASKS_PER_STEP * BYTES_PER_TASK } else { 0 }
}

/// The marker while the program runs. A field that holds a young object is on a dirty card, so it will be seen again.
struct OldOnly<'a>(&'a mut Marker);

impl Tracer for OldOnly<'_> {
    #[inline(always)]
    fn walk(&mut self) -> &mut Walk {
        self.0.walk()
    }

    #[inline(always)]
    fn may_need_keeping(&self, address: usize) -> bool {
        Kind::at(address).is_old() & self.0.may_need_keeping(address)
    }

    #[inline(always)]
    fn keep<const SHARED: bool>(&mut self, object: ObjectRef) -> ObjectRef {
        // The field may have changed since it was pushed.
        if Kind::at(object.address()).is_old()
            && let Some(shape) = self.0.mark::<SHARED>(object)
        {
            self.scan(object, shape);
        }
        object
    }

    #[inline(always)]
    fn update(&mut self, _: Field, _: ObjectRef) {}

    fn survivor(&self, object: ObjectRef) -> Option<ObjectRef> {
        self.0.survivor(object)
    }

    fn scan_cards(&mut self, cards: Range<usize>) {
        self.0.marked_on(cards.clone()).into_iter().for_each(|object| self.scan_again(object, cards.clone()));
    }
}
