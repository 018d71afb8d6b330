//! The garbage-first collector's cycle: mark the old generation, sweep it, then evacuate it a few regions at a time.
//!
//! The program runs no barrier but the card table's. Each young collection tells the cycle which cards it found dirty,
//! and the background thread scans those again: to mark their targets, or to remember where they point.

mod background;
mod candidates;
mod card_set;
mod marking;
mod sweeping;

use std::collections::VecDeque;
use std::ops::Range;
use std::time::{Duration, Instant};

pub(crate) use background::Background;
use candidates::Candidates;
use marking::Marking;
use sweeping::Sweeping;
pub(super) use sweeping::Unswept;

use super::young::{Report, Scope};
use super::{Collection, Pause, Request};
use crate::heap::State;
use crate::policy::Next;
use crate::regions::Region;

#[derive(Default)]
enum Phase {
    #[default]
    Idle,
    Marking(Box<Marking>),
    Sweeping(Box<Sweeping>),
    Evacuating(Candidates),
}

#[derive(Default)]
pub(crate) struct Cycle {
    phase: Phase,
    /// Time spent on this cycle outside pauses.
    busy: Duration,
    /// The regions that were retained when marking ended.
    retained: usize,
    /// The heap is filling up faster than the cycle frees it.
    is_behind: bool,
    /// Marking is chasing the program's changes, which may come quicker than one thread can scan them.
    is_closing: bool,
    /// The marks, once they are of no more use. Unmapping them is slow, so it is left to the background thread.
    spent: Option<Box<Sweeping>>,
    /// Free regions that the next pauses will copy to. Their page faults could take longer than the copying.
    to_populate: VecDeque<Region>,
}

impl Cycle {
    fn has_work(&mut self) -> bool {
        match &mut self.phase {
            Phase::Idle => false,
            Phase::Marking(marking) => !marking.has_caught_up(),
            Phase::Sweeping(_) => true,
            Phase::Evacuating(candidates) => candidates.has_changes(),
        }
    }

    fn is_marking(&self) -> bool {
        matches!(self.phase, Phase::Marking(_))
    }

    fn wants_pause(&mut self) -> bool {
        self.is_marking() && !self.has_work()
    }

    /// Memory that is about to be used for the first time, the most urgent first.
    fn next_to_populate(&mut self) -> Option<Range<usize>> {
        match (self.to_populate.pop_front(), &mut self.phase) {
            (None, Phase::Marking(marking)) => marking.next_to_populate(),
            (region, _) => region.map(Region::range),
        }
    }

    /// Works beside the program, on about so many bytes of objects.
    fn work(&mut self, bytes: usize) {
        let (started, mut done) = (Instant::now(), 0);
        while done < bytes && self.has_work() {
            done += match &mut self.phase {
                Phase::Idle => 0,
                Phase::Marking(marking) => marking.step(),
                Phase::Evacuating(candidates) => candidates.step().unwrap_or(0),
                Phase::Sweeping(sweeping) => match sweeping.step().or_else(|| sweeping.candidates.step()) {
                    Some(bytes) => bytes,
                    None => {
                        let next = Phase::Evacuating(std::mem::take(&mut sweeping.candidates));
                        if let Phase::Sweeping(spent) = std::mem::replace(&mut self.phase, next) {
                            self.spent = Some(spent);
                        }
                        0
                    }
                },
            };
        }
        self.busy += started.elapsed();
    }

    pub(super) fn unswept(&self) -> Option<&Unswept> {
        if let Phase::Sweeping(sweeping) = &self.phase { Some(&sweeping.unswept) } else { None }
    }

    /// Forgets the cycle, before a full collection.
    pub(super) fn abandon(&mut self) {
        *self = Cycle::default();
    }

    /// Does the pause that is due. `None` if the whole heap must be collected instead.
    pub(super) fn pause(&mut self, collection: &mut Collection, state: &mut State, request: Request) -> Option<Pause> {
        let may_remark = request.has_room(state) && state.policy.has_time_to_remark(state.spaces.eden_regions());
        let pause = match request {
            Request::Full | Request::LastResort { .. } => return None,
            Request::Allocation { .. } if self.wants_pause() && may_remark => self.remark(collection, state),
            Request::Marking if self.is_marking() => self.remark(collection, state),
            _ => self.evacuate(collection, state, request)?,
        };
        let State { spaces, policy, .. } = state;
        self.is_behind = policy.is_behind(spaces.retained_regions());
        self.to_populate = spaces.regions.next_cold(policy.regions_to_prepare(spaces.budget)).into();
        if let Phase::Marking(marking) = &mut self.phase {
            let last = self.to_populate.back().map_or(0, |region| region.range().end);
            marking.expect_growth(spaces.regions.end().max(last));
        }
        Some(pause)
    }

    fn evacuate(&mut self, collection: &mut Collection, state: &mut State, request: Request) -> Option<Pause> {
        let (started, eden) = (Instant::now(), state.spaces.eden_regions());
        let State { spaces, policy, .. } = state;
        let (old, old_work) = match &mut self.phase {
            Phase::Evacuating(candidates) => {
                let allowance = policy.allowance(eden, spaces.regions.used(), self.is_behind);
                candidates.take(spaces, &collection.pinned, allowance)
            }
            _ => Default::default(),
        };
        if policy.is_too_full_to_evacuate(spaces.regions.used()) && old.is_empty() {
            return None;
        }
        let scope = Scope { old: &old, unswept: self.unswept(), reports_changes: true };
        let report = collection.collect_young(state, scope, started)?;
        let work = report.work();
        self.note_changes(report);
        self.end_if_spent(state);
        self.is_closing = if let Phase::Marking(marking) = &mut self.phase { marking.take_is_closing() } else { false };
        let next = match self.phase {
            Phase::Evacuating(_) => Next::Mixed,
            _ if self.is_closing => Next::Remark,
            _ => Next::Young,
        };
        let State { spaces, policy, .. } = state;
        policy.after_evacuation(eden, work, old_work, started.elapsed(), next);
        spaces.budget = policy.budget(spaces.regions.used());
        // Growing the heap is no reason for a full collection here.
        let pending = request.pending_regions();
        spaces.budget.capacity = (spaces.budget.capacity + pending).min(policy.maximum());
        let is_due = request == Request::Marking || policy.old_is_outgrown(spaces.retained_regions(), spaces.budget);
        Some(match self.phase {
            _ if old_work.regions != 0 => Pause::Mixed,
            Phase::Idle if is_due => self.start(collection, state),
            _ => Pause::Young,
        })
    }

    fn note_changes(&mut self, report: Report) {
        let Report { scanned, promoted_to, .. } = report;
        // What has just been promoted is unmarked, so marking will find it if it is alive.
        let promoted_to = if self.is_marking() { Vec::new() } else { promoted_to };
        for cards in scanned.into_iter().chain(promoted_to) {
            match &mut self.phase {
                Phase::Idle => return,
                Phase::Marking(marking) => marking.note_change(cards),
                Phase::Sweeping(sweeping) => sweeping.note_change(cards),
                Phase::Evacuating(candidates) => candidates.note_change(cards),
            }
        }
    }

    /// Ends the cycle if no candidate is left.
    fn end_if_spent(&mut self, state: &mut State) {
        if let Phase::Evacuating(candidates) = &self.phase
            && candidates.is_empty()
        {
            state.policy.after_cycle(self.retained.saturating_sub(candidates.gain), self.busy);
            self.abandon();
        }
    }

    fn start(&mut self, collection: &mut Collection, state: &State) -> Pause {
        let (discovery, time_limit) = (collection.discovery(state, false), state.policy.remark_time());
        self.phase = Phase::Marking(Box::new(Marking::start(&state.spaces, collection, discovery, time_limit)));
        Pause::ConcurrentStart
    }

    fn remark(&mut self, collection: &mut Collection, state: &mut State) -> Pause {
        let (started, State { spaces, policy, remarks, .. }) = (Instant::now(), state);
        let finished =
            if let Phase::Marking(marking) = &mut self.phase { marking.remark(spaces, collection) } else { false };
        if finished && let Phase::Marking(marking) = std::mem::take(&mut self.phase) {
            let marks = marking.finish(spaces, collection);
            let tolerated = policy.tolerated_garbage(marks.live_bytes());
            self.phase = Phase::Sweeping(Box::new(Sweeping::start(spaces, marks, tolerated)));
            self.retained = spaces.retained_regions();
        }
        self.is_closing = false;
        remarks.add(started.elapsed());
        Pause::Remark { finished }
    }
}
