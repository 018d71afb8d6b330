//! The heap as the VM sees it: allocation, pinning and the entry to a collection.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::collect::{Background, Collection, Workers};
use crate::memory;
use crate::policy::Policy;
use crate::regions::{Kind, LARGEST_SMALL_OBJECT, REGION_SIZE, Regions};
use crate::spaces::Spaces;
use crate::{
    Address, Collections, Collector, Config, ConfigError, ObjectLayouts, ObjectRef, Outcome, Pool, Request, Roots,
    Tlab, Usage, write_barrier_range,
};

/// What allocation and collection change, under one lock.
pub(crate) struct State {
    pub spaces: Spaces,
    pub policy: Policy,
    pub layouts: ObjectLayouts,
    pub young: Collections,
    pub full: Collections,
    pub remarks: Collections,
    /// Nothing has been allocated since the last pause.
    is_fresh: bool,
}

impl State {
    pub fn usage(&self) -> Usage {
        let Spaces { bytes, budget, allocated, .. } = self.spaces;
        // What a part holds always counts as committed; the rest of the capacity goes to each in turn.
        let mut spare = (budget.capacity * REGION_SIZE).saturating_sub(bytes.total());
        let mut pool = |used: usize, regions: usize| {
            let extra = (regions * REGION_SIZE).saturating_sub(used).min(spare);
            spare -= extra;
            Pool { used, committed: used + extra }
        };
        Usage {
            eden: pool(bytes.eden, budget.eden),
            survivor: pool(bytes.survivor, budget.survivor),
            old: pool(bytes.old, budget.capacity),
            max: self.policy.maximum() * REGION_SIZE,
            allocated,
            young: self.young,
            full: self.full,
            remarks: self.remarks,
        }
    }
}

/// The Java heap. It lives at fixed addresses, so a process has one at a time.
pub struct Heap {
    /// The garbage-first collector's. It comes first, so that its thread ends before the memory goes.
    background: Option<Background>,
    state: Mutex<State>,
    /// Bytes that retired buffers left unused, not yet taken off the counts in `state`.
    unused: AtomicUsize,
    /// Each pinned object, with its count.
    pins: Mutex<BTreeMap<ObjectRef, usize>>,
    workers: Workers,
    collector: Collector,
    verify: bool,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Heap {
    /// Reserves the heap's addresses and settles `Encoding::current`. No memory is touched.
    pub fn new(config: Config) -> Result<Heap, ConfigError> {
        let limits = config.limits()?;
        let regions = Regions::new(limits.reservation_end(), limits.maximum)
            .map_err(|cause| ConfigError::Reservation { maximum: limits.maximum * REGION_SIZE, cause })?;
        limits.encoding.make_current();
        let policy = Policy::new(limits, &config);
        let state = State {
            spaces: Spaces::new(regions, policy.budget(0)),
            policy,
            layouts: ObjectLayouts::default(),
            young: Collections::default(),
            full: Collections::default(),
            remarks: Collections::default(),
            is_fresh: true,
        };
        let background =
            (config.collector == Collector::GarbageFirst).then(|| Background::new(config.background_thread));
        let threads = if config.collector == Collector::Serial { Some(1) } else { config.workers };
        let workers = Workers::new(threads, background.as_ref().map(Background::is_in_kernel));
        let (unused, pins) = Default::default();
        Ok(Heap {
            background,
            state: Mutex::new(state),
            unused,
            pins,
            workers,
            collector: config.collector,
            verify: config.verify,
        })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        let mut state = lock(&self.state);
        let unused = self.unused.swap(0, Relaxed);
        state.spaces.bytes.eden -= unused;
        state.spaces.allocated -= unused as u64;
        state
    }

    /// The state, for an allocation. It fails when marking needs a pause, but never for the first allocation after
    /// one, which was promised room.
    fn state_for(&self, bytes: usize) -> Option<MutexGuard<'_, State>> {
        let Some(background) = &self.background else { return Some(self.state()) };
        background.assist(bytes);
        let mut state = self.state();
        (std::mem::take(&mut state.is_fresh) || !background.wants_pause()).then_some(state)
    }

    /// To be called before the first collection that meets a mirror or a reference object.
    pub fn set_object_layouts(&self, layouts: ObjectLayouts) {
        layouts.make_current();
        self.state().layouts = layouts;
    }

    /// The slow path of allocation: `size` aligned bytes, zeroed and young. It never collects: on `None`, collect and
    /// try again. The caller writes the header, and an array's length, before the next collection.
    pub fn allocate(&self, tlab: &mut Tlab, size: usize) -> Option<Address> {
        if size > LARGEST_SMALL_OBJECT {
            return self.allocate_large(size, false).inspect(|_| tlab.count(size));
        }
        if let Some(address) = tlab.extend_and_allocate(size) {
            return Some(address);
        }
        if tlab.is_worth_keeping() {
            let claim = self.state_for(size)?.spaces.claim_eden(size, size)?;
            if !claim.is_zeroed {
                memory::set(claim.range.clone(), 0);
            }
            tlab.count(size);
            return Some(Address(claim.range.start));
        }
        let claim = self.state_for(tlab.next_claim())?.spaces.claim_eden(size, tlab.next_claim())?;
        self.unused.fetch_add(tlab.refill(claim), Relaxed);
        tlab.extend_and_allocate(size)
    }

    fn allocate_large(&self, size: usize, fixed: bool) -> Option<Address> {
        let taken = self.state_for(size)?.spaces.take_large(size, fixed)?;
        let start = taken.first.start();
        for region in taken.stale {
            memory::set(region.start()..region.range().end.min(start + size), 0);
        }
        Some(Address(start))
    }

    /// As `allocate`, for an old object that never moves. Its cards start dirty. It is reclaimed when dead.
    pub fn allocate_fixed(&self, size: usize) -> Option<Address> {
        let address = if size > LARGEST_SMALL_OBJECT {
            self.allocate_large(size, true)?
        } else {
            Address(self.state().spaces.allocate_fixed(size)?)
        };
        write_barrier_range(address.0, size);
        Some(address)
    }

    /// Empties a buffer: before a collection, and when its thread ends.
    pub fn retire(&self, tlab: &mut Tlab) {
        self.unused.fetch_add(tlab.retire(), Relaxed);
    }

    /// Keeps an object alive and in its place until the matching `unpin`. Pins nest.
    pub fn pin(&self, object: ObjectRef) {
        *lock(&self.pins).entry(object).or_default() += 1;
    }

    pub fn unpin(&self, object: ObjectRef) {
        let mut pins = lock(&self.pins);
        if let Some(count @ 2..) = pins.remove(&object) {
            pins.insert(object, count - 1);
        }
    }

    #[inline]
    pub fn is_young(&self, object: ObjectRef) -> bool {
        Kind::at(object.address()).is_young()
    }

    pub fn collector(&self) -> Collector {
        self.collector
    }

    pub fn usage(&self) -> Usage {
        self.state().usage()
    }

    /// Collects garbage.
    ///
    /// # Safety
    /// No other thread may touch an object that is not pinned, and every buffer must be retired. `roots` must report
    /// every reference from outside the heap that is used afterwards. Every reachable or old object must have its
    /// header, hold only valid references, and have had the write barrier run for each of them.
    pub unsafe fn collect(&self, request: Request, roots: &mut dyn Roots) -> Outcome {
        let pinned = lock(&self.pins).keys().copied().collect();
        let collection = Collection { roots, pinned, workers: &self.workers, references: Vec::new() };
        let run = |cycle: Option<&mut _>| {
            let mut state = self.state();
            state.is_fresh = true;
            collection.run(&mut state, cycle, request, self.verify)
        };
        match &self.background {
            Some(background) => background.visit(|cycle| run(Some(cycle))),
            None => run(None),
        }
    }
}
