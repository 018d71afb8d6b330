//! One stop of the world: chooses the collections that a request needs, runs them, and resizes the heap.

mod compact;
mod mark;
mod marks;
mod references;
mod trace;
mod verify;
mod workers;
mod young;

use std::time::{Duration, Instant};

use compact::Effort;
use references::Discovery;
pub(crate) use workers::Workers;

use crate::heap::State;
use crate::regions::{LARGEST_SMALL_OBJECT, REGION_SIZE};
use crate::{ObjectRef, Roots, Slot, Usage};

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
    Full,
    /// An allocation still fails: clear soft references and move everything that can move.
    LastResort {
        size: usize,
    },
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
    pub fn run(mut self, state: &mut State, request: Request, verify: bool) -> Outcome {
        let (started, before) = (Instant::now(), state.usage());
        if verify {
            verify::check(&state.spaces, &mut self, "before");
        }
        let has_room = |state: &State| match request {
            Request::Allocation { size, fixed } => state.spaces.has_room_for(size, fixed),
            // A fixed object needs no more than a young one does.
            Request::LastResort { size } => state.spaces.has_room_for(size, false),
            Request::Young | Request::Full => true,
        };
        let spaces = &state.spaces;
        let try_young = match request {
            Request::Allocation { .. } => {
                !state.policy.full_collection_is_due(spaces.retained_regions(), spaces.regions.used(), spaces.budget)
            }
            _ => request == Request::Young,
        };
        let full = !(try_young && self.collect_young(state) && has_room(state));
        if full {
            self.collect_full(state, request);
        }
        let is_allocation = !matches!(request, Request::Young | Request::Full);
        let satisfied = has_room(state) && !(is_allocation && full && state.policy.is_thrashing());
        if !satisfied && matches!(request, Request::LastResort { .. }) {
            state.policy.forgive_thrashing();
        }
        let regions = &mut state.spaces.regions;
        regions.trim(state.policy.resident_limit(regions.used(), request == Request::Full));
        if verify {
            regions.poison_free();
            verify::check(&state.spaces, &mut self, "after");
        }
        Outcome { satisfied, references: self.references, full, before, after: state.usage(), pause: started.elapsed() }
    }

    fn visit_all_roots(&mut self, visit: &mut dyn FnMut(Slot)) {
        self.roots.strong(false, visit);
        self.roots.weak(false, visit);
    }

    fn discovery(&self, state: &State, clear_soft: bool) -> Discovery {
        let lifetime = state.policy.soft_lifetime_millis(state.spaces.retained_regions());
        Discovery::new(state.layouts, (!clear_soft).then(|| self.roots.soft_clock().saturating_sub(lifetime)))
    }

    /// False if there was no room for every survivor.
    fn collect_young(&mut self, state: &mut State) -> bool {
        let started = Instant::now();
        let (discovery, eden_was_spent) = (self.discovery(state, false), state.spaces.eden_is_spent());
        let State { spaces, policy, young, .. } = state;
        let report = young::collect(spaces, self, discovery, policy.tenuring_threshold());
        let pause = started.elapsed();
        // A collection that came early says nothing about what a full eden costs.
        if eden_was_spent {
            policy.after_young(&report.ages, spaces.budget, spaces.regions.used(), pause);
        }
        spaces.budget = policy.budget(spaces.regions.used());
        young.count += 1;
        young.time += pause;
        !report.ran_out_of_room
    }

    fn collect_full(&mut self, state: &mut State, request: Request) {
        let started = Instant::now();
        let is_last_resort = matches!(request, Request::LastResort { .. });
        let discovery = self.discovery(state, is_last_resort);
        let State { spaces, policy, full, .. } = state;
        let pending = match request {
            Request::Allocation { size, .. } | Request::LastResort { size } if size > LARGEST_SMALL_OBJECT => {
                size.div_ceil(REGION_SIZE)
            }
            _ => 0,
        };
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
        full.count += 1;
        full.time += pause;
    }
}
