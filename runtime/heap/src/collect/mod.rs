//! One stop of the world: chooses the collections that a request needs, runs them, and resizes the heap.

mod compact;
mod cycle;
mod mark;
mod marks;
mod references;
mod trace;
mod verify;
mod workers;
mod young;

use std::time::{Duration, Instant};

use compact::Effort;
pub(crate) use cycle::{Background, Cycle};
use references::Discovery;
pub(crate) use workers::Workers;
use young::{Report, Scope};

use crate::heap::State;
use crate::regions::{LARGEST_SMALL_OBJECT, REGION_SIZE};
use crate::{ObjectRef, Roots, Slot, Usage};

/// The regions that a pause with a target gives back to the system at most.
const PACED_TRIM: usize = 16;

/// Why the world was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// `Heap::allocate` or `Heap::allocate_fixed` failed. The policy picks the collection.
    Allocation {
        size: usize,
        fixed: bool,
    },
    /// A young collection, followed by a full one only if it runs out of room.
    Young,
    /// Dead classes are to be found. The garbage-first collector takes the next step of a cycle, the others collect all.
    Marking,
    Full,
    /// An allocation still fails: clear soft references and move everything that can move.
    LastResort {
        size: usize,
    },
}

impl Request {
    fn has_room(self, state: &State) -> bool {
        match self {
            Request::Allocation { size, fixed } => state.spaces.has_room_for(size, fixed),
            // A fixed object needs no more than a young one does.
            Request::LastResort { size } => state.spaces.has_room_for(size, false),
            _ => true,
        }
    }

    /// The regions of a large object that waits to be allocated.
    fn pending_regions(self) -> usize {
        match self {
            Request::Allocation { size, .. } | Request::LastResort { size } if size > LARGEST_SMALL_OBJECT => {
                size.div_ceil(REGION_SIZE)
            }
            _ => 0,
        }
    }
}

/// What was done while the world was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    Young,
    /// A young collection, and the start of marking in the background.
    ConcurrentStart,
    /// An attempt to finish that marking. No object has moved.
    Remark {
        finished: bool,
    },
    /// A young collection that took some old regions too.
    Mixed,
    Full,
}

#[derive(Debug)]
pub struct Outcome {
    /// Whether the requested allocation can now succeed. False too if the heap is so full that it would only thrash.
    pub satisfied: bool,
    /// The reference objects that were cleared, and the final references whose referent awaits its finalizer, at their
    /// new addresses. They belong on the pending list.
    pub references: Vec<ObjectRef>,
    /// Whether the whole heap was collected.
    pub full: bool,
    pub kind: Pause,
    pub before: Usage,
    pub after: Usage,
    pub pause: Duration,
}

/// What the collections of one stop share.
pub(crate) struct Collection<'a> {
    pub roots: &'a mut dyn Roots,
    /// In address order.
    pub pinned: Vec<ObjectRef>,
    pub workers: &'a Workers,
    /// See `Outcome::references`. Those that a young collection found are roots of a full one that follows it.
    pub references: Vec<ObjectRef>,
}

impl Collection<'_> {
    /// Only the garbage-first collector has a cycle.
    pub fn run(mut self, state: &mut State, mut cycle: Option<&mut Cycle>, request: Request, verify: bool) -> Outcome {
        let (started, before) = (Instant::now(), state.usage());
        if verify {
            verify::check(&state.spaces, cycle.as_deref().and_then(Cycle::unswept), &mut self, "before");
        }
        let partial = match &mut cycle {
            Some(cycle) => cycle.pause(&mut self, state, request),
            None => self.try_young(state, request),
        };
        let kind = partial.filter(|_| request.has_room(state)).unwrap_or(Pause::Full);
        let full = kind == Pause::Full;
        if full {
            cycle.iter_mut().for_each(|cycle| cycle.abandon());
            self.collect_full(state, request);
        }
        let is_allocation = matches!(request, Request::Allocation { .. } | Request::LastResort { .. });
        let satisfied = request.has_room(state) && !(is_allocation && full && state.policy.is_thrashing());
        if !satisfied && matches!(request, Request::LastResort { .. }) {
            state.policy.forgive_thrashing();
        }
        let regions = &mut state.spaces.regions;
        let limit = state.policy.resident_limit(regions.used(), request == Request::Full);
        let is_paced = cycle.is_some() && !full;
        regions.trim(if is_paced { limit.max(regions.resident().saturating_sub(PACED_TRIM)) } else { limit });
        if verify {
            regions.poison_free();
            verify::check(&state.spaces, cycle.as_deref().and_then(Cycle::unswept), &mut self, "after");
        }
        let (references, after, pause) = (self.references, state.usage(), started.elapsed());
        Outcome { satisfied, references, full, kind, before, after, pause }
    }

    fn try_young(&mut self, state: &mut State, request: Request) -> Option<Pause> {
        let State { spaces, policy, .. } = state;
        let is_enough = match request {
            Request::Allocation { .. } => {
                !policy.old_is_outgrown(spaces.retained_regions(), spaces.budget)
                    && !policy.is_too_full_to_evacuate(spaces.regions.used())
            }
            _ => request == Request::Young,
        };
        is_enough.then(|| self.collect_young(state, Scope::default(), Instant::now()))?.map(|_| Pause::Young)
    }

    fn visit_all_roots(&mut self, visit: &mut dyn FnMut(Slot)) {
        self.roots.strong(false, visit);
        self.roots.weak(false, visit);
    }

    fn discovery(&self, state: &State, clear_soft: bool) -> Discovery {
        let lifetime = state.policy.soft_lifetime_millis(state.spaces.retained_regions());
        Discovery::new(state.layouts, (!clear_soft).then(|| self.roots.soft_clock().saturating_sub(lifetime)))
    }

    /// `None` if there was no room for every survivor.
    fn collect_young(&mut self, state: &mut State, scope: Scope, started: Instant) -> Option<Report> {
        let (discovery, eden_was_spent) = (self.discovery(state, false), state.spaces.eden_is_spent());
        let State { spaces, policy, young, .. } = state;
        let report = young::collect(spaces, self, discovery, policy.tenuring_threshold(), scope);
        let pause = started.elapsed();
        // A collection that came early says nothing about what a full eden costs.
        if eden_was_spent {
            policy.after_young(&report.ages, report.kept_young(), spaces.budget, spaces.regions.used(), pause);
        }
        spaces.budget = policy.budget(spaces.regions.used());
        young.add(pause);
        (!report.ran_out_of_room).then_some(report)
    }

    fn collect_full(&mut self, state: &mut State, request: Request) {
        let started = Instant::now();
        let is_last_resort = matches!(request, Request::LastResort { .. });
        let discovery = self.discovery(state, is_last_resort);
        let State { spaces, policy, full, .. } = state;
        let pending = request.pending_regions();
        let marks = mark::mark(spaces, self, discovery);
        let effort = match is_last_resort {
            true => Effort::Utmost,
            false if policy.is_tight(marks.live_bytes() / REGION_SIZE + pending) => Effort::Thorough,
            false => Effort::Quick,
        };
        compact::compact(spaces, self, marks, effort);
        let (live, pause) = (spaces.regions.used(), started.elapsed());
        policy.after_full(live, pending, pause);
        if request == Request::Full {
            policy.shrink_eden(live);
            policy.forgive_thrashing();
        }
        spaces.budget = policy.budget(live);
        full.add(pause);
    }
}
