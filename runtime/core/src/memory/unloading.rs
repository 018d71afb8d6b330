//! Class unloading: finding the cohorts that a full collection has not reached, and freeing them.
//!
//! Whatever points at a class either keeps it alive or forgets it here, while the world is stopped. Compiled code does
//! the first while a frame runs it, and is otherwise thrown away when anything that it names has died.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use foldhash::HashSet;
use merapi_heap::layout::{METADATA_END, METADATA_START};
use merapi_heap::{Outcome, Request, Slot};

use super::cohort::COHORTS;
use super::{Arena, Cohort, Root, collection};
use crate::code::{self, Binding, CompiledCode};
use crate::{Class, Loader, Thread, World, class, vm};

/// How much metadata that could be unloaded may pile up before a collection looks for some.
const LEAST_ALLOWANCE: usize = 8 << 20;

static COLLECT_AT: AtomicUsize = AtomicUsize::new(LEAST_ALLOWANCE);
static UNLOADED: AtomicU64 = AtomicU64::new(0);

/// How many classes have been unloaded, without array classes.
pub fn unloaded_count() -> u64 {
    UNLOADED.load(Relaxed)
}

/// How many classes have ever been defined, without array classes.
pub fn defined_count() -> u64 {
    loaded_classes().iter().filter(|class| class.file.is_some()).count() as u64 + unloaded_count()
}

/// Collects if metadata has grown enough. A program can discard classes without ever filling the heap.
pub(crate) fn collect_if_due(thread: &mut Thread) {
    let is_due = || Arena::temporary_size() > COLLECT_AT.load(Relaxed);
    if is_due() {
        thread.stop_world(|world| drop(is_due().then(|| collection::collect_stopped(world, Request::Full))));
    }
}

/// The allowance grows with what a collection has to trace, so that the time spent stays in proportion.
fn renew_allowance(live_heap: usize) {
    let (kept, room) = (Arena::temporary_size(), METADATA_END - METADATA_START - Arena::total_size());
    COLLECT_AT.store(kept + kept.max(live_heap / 8).max(LEAST_ALLOWANCE).min(room / 2), Relaxed);
}

/// One marking's search for the cohorts that are in use.
pub(super) struct Census {
    /// The object constants of code that no frame is running, by the address of their root.
    weak_constants: HashSet<usize>,
}

impl Census {
    /// Reports the roots that hold whichever cohorts live. `None`, with nothing reported, if all are permanent.
    pub fn begin(world: &mut World, visit: &mut dyn FnMut(Slot)) -> Option<Census> {
        let cohorts = COHORTS.lock().clone();
        if cohorts.iter().all(|cohort| cohort.is_permanent()) {
            return None;
        }
        // A marking that was broken off may have left these set.
        cohorts.iter().for_each(|cohort| cohort.is_reached.store(false, Relaxed));
        let running = code::running(world);
        let (active, idle): (Vec<_>, Vec<_>) = code::installed(world).partition(|code| running.contains(&code.start));
        let constants = idle.into_iter().flat_map(CompiledCode::constants);
        let census = Census { weak_constants: constants.filter(|root| !root.is_null()).map(Root::address).collect() };
        world.threads_mut().for_each(|thread| thread.visit_roots(visit));
        vm().roots.visit_unless(|root| census.weak_constants.contains(&root.address()), visit);

        let executing = world.threads().flat_map(Thread::all_java_frames).map(|frame| frame.method.class());
        let named = active.into_iter().flat_map(|code| code.bindings.iter().copied().filter_map(Binding::class));
        let certain = cohorts.into_iter().filter(|cohort| cohort.is_permanent() || cohort.is_nascent.load(Relaxed));
        certain.chain(executing.chain(named).map(|class| class.cohort)).for_each(|cohort| census.reach(cohort, visit));
        Some(census)
    }

    pub fn reach(&self, cohort: &'static Cohort, visit: &mut dyn FnMut(Slot)) {
        let (mut next, mut pending) = (Some(cohort), Vec::new());
        while let Some(cohort) = next {
            if !cohort.is_reached.swap(true, Relaxed) {
                cohort.roots.visit(false, visit);
                pending.extend(cohort.needs.lock().iter().copied());
            }
            next = pending.pop();
        }
    }

    pub fn visit_weak(&self, visit: &mut dyn FnMut(Slot)) {
        // SAFETY: these are the addresses of roots, and the world is stopped.
        self.weak_constants.iter().for_each(|&address| visit(unsafe { Slot::new(address as *mut usize) }));
    }

    /// Adds what has not been reached to `garbage`. Its roots are not reported again.
    pub fn finish(self, garbage: &mut Garbage) {
        // A loader that has neither loaded nor defined anything has no anchor, so only its object tells.
        Loader::for_each(|loader| _ = loader.cohort.is_reached.fetch_or(!loader.is_collected(), Relaxed));
        let mut cohorts = COHORTS.lock();
        let dead = cohorts.extract_if(.., |cohort| !cohort.is_reached.load(Relaxed));
        garbage.cohorts.extend(dead.inspect(|cohort| cohort.is_dead.store(true, Relaxed)));
        // SAFETY: these are the addresses of roots.
        let is_cleared = |&address: &usize| unsafe { Root::from_address(address) }.is_null();
        garbage.constants.extend(self.weak_constants.into_iter().filter(is_cleared));
    }
}

/// What has died in a collection, and is freed at its end.
#[derive(Default)]
pub(super) struct Garbage {
    cohorts: Vec<&'static Cohort>,
    /// The roots of object constants, by address.
    constants: HashSet<usize>,
}

impl Garbage {
    pub fn free(self, world: &World, outcome: &Outcome) {
        let has_looked = outcome.full || !self.cohorts.is_empty();
        self.free_all(world);
        if has_looked {
            renew_allowance(outcome.after.used());
        }
    }

    fn free_all(self, world: &World) {
        if self.cohorts.is_empty() && self.constants.is_empty() {
            return;
        }
        let names_garbage = |code: &&CompiledCode| {
            code.bindings.iter().filter_map(|binding| binding.class()).any(|class| class.cohort.is_dead())
                || code.constants().any(|root| self.constants.contains(&root.address()))
        };
        code::installed(world).filter(names_garbage).for_each(CompiledCode::discard);
        code::reclaim(world);
        if self.cohorts.is_empty() {
            return;
        }
        let (loaders, classes) = class::forget_dead();
        UNLOADED.fetch_add(classes.iter().filter(|class| class.file.is_some()).count() as u64, Relaxed);
        vm().engine.unloading(&classes);
        // SAFETY: no object, frame, code or table leads to these any more, and each was leaked from a box.
        unsafe {
            self.cohorts.into_iter().for_each(|cohort| free(cohort));
            loaders.into_iter().for_each(|loader| free(loader));
        }
        Arena::return_free_memory();
    }
}

/// # Safety
/// `value` must have been leaked from a box, and must not be used again.
pub(crate) unsafe fn free<T: ?Sized>(value: *const T) {
    // SAFETY: promised by the caller.
    drop(unsafe { Box::from_raw(value.cast_mut()) });
}

/// Every class that a living loader has defined, with hidden and array classes.
pub fn loaded_classes() -> Vec<&'static Class> {
    let mut classes = Vec::new();
    Loader::for_each(|loader| classes.append(&mut loader.defined_classes()));
    classes
}
