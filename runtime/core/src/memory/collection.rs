//! Runs the collector: stops the world, shows it the roots, and hands cleared references to Java.

use std::sync::atomic::{AtomicI64, AtomicU64, Ordering};
use std::time::Duration;

use merapi_heap::{ObjectRef, Outcome, Request, Roots, Slot};
use parking_lot::{Condvar, Mutex};

use super::cohort::COHORTS;
use super::unloading::{Census, Garbage};
use super::{Id, Root, RootTable};
use crate::{Class, Handle, Obj, Thread, World, code, jdk, vm};

/// Counts collections, so that a thread can tell that another has just made room.
static COLLECTIONS: AtomicU64 = AtomicU64::new(0);
static SOFT_CLOCK: AtomicI64 = AtomicI64::new(0);
/// When the whole heap was last collected, since the VM started.
static LAST_FULL: Mutex<Duration> = Mutex::new(Duration::ZERO);

/// The head of the list of references that wait for the reference handler, linked through `discovered`.
static PENDING: Mutex<Option<Root>> = Mutex::new(None);
static PENDING_GREW: Condvar = Condvar::new();

pub(crate) fn count() -> u64 {
    COLLECTIONS.load(Ordering::Relaxed)
}

pub fn time_since_full() -> Duration {
    vm().started.elapsed().saturating_sub(*LAST_FULL.lock())
}

/// Stops the world and collects.
pub fn collect(thread: &mut Thread, request: Request) -> Outcome {
    thread.stop_world(|world| collect_stopped(world, request))
}

pub(crate) fn collect_stopped(world: &mut World, request: Request) -> Outcome {
    let vm = vm();
    world.threads_mut().for_each(Thread::retire_buffers);
    let mut roots = AllRoots::new(world);
    // SAFETY: the world is stopped and every allocation buffer is retired.
    let outcome = unsafe { vm.heap.collect(request, &mut roots) };
    roots.garbage.free(roots.world, &outcome);
    let references = outcome.references.iter();
    // SAFETY: the collector reports objects at their new addresses, and the world is still stopped.
    add_pending(references.filter_map(|reference| unsafe { Obj::from_address(reference.address()) }));
    for_each_strong_table(RootTable::note_ages);
    vm.weak_roots.note_ages();
    code::reclaim(world);
    advance_soft_clock();
    if outcome.full {
        *LAST_FULL.lock() = vm.started.elapsed();
    }
    COLLECTIONS.fetch_add(1, Ordering::Relaxed);
    vm.engine.collected(request, &outcome);
    outcome
}

fn for_each_strong_table(mut action: impl FnMut(&RootTable)) {
    action(&vm().roots);
    COHORTS.lock().iter().for_each(|cohort| action(&cohort.roots));
}

pub(super) struct AllRoots<'a, 'w> {
    world: &'a mut World<'w>,
    /// Present while a marking that can unload classes is under way. It must begin and end in one stop of the world.
    census: Option<Census>,
    garbage: Garbage,
}

impl<'a, 'w> AllRoots<'a, 'w> {
    pub fn new(world: &'a mut World<'w>) -> Self {
        AllRoots { world, census: None, garbage: Garbage::default() }
    }
}

impl Roots for AllRoots<'_, '_> {
    fn strong(&mut self, young_only: bool, visit: &mut dyn FnMut(Slot)) {
        self.world.threads_mut().for_each(|thread| thread.visit_roots(visit));
        for_each_strong_table(|table| table.visit(young_only, visit));
    }

    fn weak(&mut self, young_only: bool, visit: &mut dyn FnMut(Slot)) {
        vm().weak_roots.visit(young_only, visit);
        self.census.iter().for_each(|census| census.visit_weak(visit));
    }

    fn unconditional(&mut self, visit: &mut dyn FnMut(Slot)) {
        self.census = Census::begin(self.world, visit);
        if self.census.is_none() {
            self.strong(false, visit);
        }
    }

    fn class_reached(&mut self, class_id: u32, visit: &mut dyn FnMut(Slot)) {
        // SAFETY: the id comes from the header of an object.
        if let Some((census, class)) = self.census.as_ref().zip(unsafe { Id::<Class>::from_bits(class_id) }) {
            census.reach(class.get().cohort, visit);
        }
    }

    fn mirror_reached(&mut self, mirror: ObjectRef, visit: &mut dyn FnMut(Slot)) {
        // SAFETY: a mirror does not move.
        if let Some((census, mirror)) = self.census.as_ref().zip(unsafe { Obj::from_address(mirror.address()) }) {
            census.reach(mirror.mirrored().cohort, visit);
        }
    }

    fn marking_finished(&mut self) {
        if let Some(census) = self.census.take() {
            census.finish(&mut self.garbage);
        }
    }

    fn soft_clock(&self) -> i64 {
        SOFT_CLOCK.load(Ordering::Relaxed)
    }
}

/// `SoftReference.get` stamps a reference with this clock: the time of the last collection, in milliseconds.
fn advance_soft_clock() {
    let now = vm().started.elapsed().as_millis() as i64;
    SOFT_CLOCK.store(now, Ordering::Relaxed);
    jdk::set_soft_reference_clock(now);
}

fn add_pending<'a>(references: impl Iterator<Item = Obj<'a>>) {
    let mut pending = PENDING.lock();
    for reference in references {
        *pending = pending.or_else(|| vm().roots.add(None));
        let Some(head) = *pending else { return };
        // SAFETY: the world is stopped, so the object in the root stays put.
        reference.set(&jdk::REFERENCE_DISCOVERED, unsafe { Obj::from_address(*(head.address() as *const usize)) });
        head.set(Some(reference));
        PENDING_GREW.notify_all();
    }
}

pub fn has_pending_references() -> bool {
    PENDING.lock().is_some_and(|head| !head.is_null())
}

pub fn take_pending_references(thread: &Thread) -> Option<Handle> {
    let pending = PENDING.lock();
    let head = (*pending)?;
    head.load(thread).inspect(|_| head.set(None))
}

pub fn wait_for_pending_references(thread: &mut Thread) {
    thread.blocking(|| PENDING_GREW.wait_while(&mut PENDING.lock(), |head| head.is_none_or(Root::is_null)));
}
