//! Which local variables may still be read: a backward analysis over blocks and handler scopes.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::{Blocks, Worklist};
use crate::Code;
use crate::bytecode::Instruction;

/// A set of local-variable slots: see its `contains` and `ones`.
pub type LocalSet = FixedBitSet;

/// A query replays at most this many accesses, however long its block is.
const SEGMENT_LENGTH: usize = 32;

/// A read or write of a variable. Variables are the slots that the code mentions, numbered densely, so that a huge
/// `max_locals` costs nothing.
#[derive(Clone, Copy, Debug)]
struct Access {
    bci: u32,
    variable: u16,
    is_write: bool,
}

/// A part of a block, with what is live at its end.
#[derive(Clone, Debug)]
struct Segment {
    end: u32,
    accesses: Range<usize>,
    live_out: FixedBitSet,
    scope: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Liveness {
    max_locals: usize,
    /// The slot of each variable, ascending.
    slots: Vec<u16>,
    accesses: Vec<Access>,
    /// Block `b`'s accesses are `accesses[access_bounds[b]..access_bounds[b + 1]]`.
    access_bounds: Vec<usize>,
    segments: Vec<Segment>,
    /// What the handlers of each scope and of those around it need.
    live_in_scope: Vec<FixedBitSet>,
}

impl Liveness {
    pub fn new(code: &Code<'_>, blocks: &Blocks) -> Self {
        let (mut accesses, access_bounds) = find_accesses(code, blocks);
        let mut slots: Vec<u16> = accesses.iter().map(|access| access.variable).collect();
        slots.sort_unstable();
        slots.dedup();
        for access in &mut accesses {
            access.variable = slots.partition_point(|&slot| slot < access.variable) as u16;
        }
        let max_locals = code.max_locals.into();
        let mut liveness =
            Self { max_locals, slots, accesses, access_bounds, segments: Vec::new(), live_in_scope: Vec::new() };
        let mut live_in = liveness.solve(blocks);
        for block in 0..blocks.len() {
            liveness.add_segments(blocks, block, &live_in);
        }
        liveness.live_in_scope = live_in.split_off(blocks.len());
        liveness
    }

    /// The locals that are live before the instruction at `bci`, for it or for its handlers. A long or double counts at
    /// its first slot only.
    pub fn live_at(&self, bci: u32) -> LocalSet {
        let Some(segment) = self.segments.get(self.segments.partition_point(|segment| segment.end <= bci)) else {
            return self.to_slots([]);
        };
        let accesses = &self.accesses[segment.accesses.clone()];
        let mut live = segment.live_out.clone();
        step_back(&mut live, &accesses[accesses.partition_point(|access| access.bci < bci)..]);
        if let Some(scope) = segment.scope {
            live.union_with(&self.live_in_scope[scope]);
        }
        self.to_slots(live.ones())
    }

    /// The slots that a block writes, both of a long or double.
    pub fn stored_in(&self, block: usize) -> LocalSet {
        let writes = self.accesses[self.accesses_of(block)].iter().filter(|access| access.is_write);
        self.to_slots(writes.map(|access| access.variable.into()))
    }

    fn accesses_of(&self, block: usize) -> Range<usize> {
        self.access_bounds[block]..self.access_bounds[block + 1]
    }

    fn to_slots(&self, variables: impl IntoIterator<Item = usize>) -> LocalSet {
        let mut set = LocalSet::with_capacity(self.max_locals);
        set.extend(variables.into_iter().map(|variable| usize::from(self.slots[variable])));
        set
    }

    /// What is live on entry to each block, and then to each scope.
    fn solve(&self, blocks: &Blocks) -> Vec<FixedBitSet> {
        let nodes = blocks.len() + blocks.scopes().len();
        let mut predecessors = vec![Vec::new(); nodes];
        // The worklist ascends, so it holds nodes counted from the last.
        let mut pending = Worklist::default();
        for node in 0..nodes {
            let (normal, exceptional) = edges(blocks, node);
            normal.chain(exceptional).for_each(|successor| predecessors[successor].push(node));
            pending.insert(node);
        }
        let mut live = FixedBitSet::with_capacity(self.slots.len());
        let mut live_in = vec![live.clone(); nodes];
        while let Some(node) = pending.pop().map(|from_last| nodes - 1 - from_last) {
            let (normal, exceptional) = edges(blocks, node);
            live.clear();
            normal.for_each(|successor| live.union_with(&live_in[successor]));
            if node < blocks.len() {
                step_back(&mut live, &self.accesses[self.accesses_of(node)]);
            }
            exceptional.into_iter().for_each(|scope| live.union_with(&live_in[scope]));
            if live != live_in[node] {
                std::mem::swap(&mut live, &mut live_in[node]);
                predecessors[node].iter().for_each(|predecessor| pending.insert(nodes - 1 - predecessor));
            }
        }
        live_in
    }

    fn add_segments(&mut self, blocks: &Blocks, block: usize, live_in: &[FixedBitSet]) {
        let mut live = FixedBitSet::with_capacity(self.slots.len());
        blocks.successors(block).iter().for_each(|&successor| live.union_with(&live_in[successor]));
        let (first_segment, scope) = (self.segments.len(), blocks.scope_of(block));
        let (mut accesses, mut end) = (self.accesses_of(block), blocks.end(block));
        while accesses.len() > SEGMENT_LENGTH {
            let start = self.accesses[accesses.end - SEGMENT_LENGTH].bci;
            let split = self.accesses.partition_point(|access| access.bci < start);
            self.segments.push(Segment { end, accesses: split..accesses.end, live_out: live.clone(), scope });
            step_back(&mut live, &self.accesses[split..accesses.end]);
            (accesses.end, end) = (split, start);
        }
        self.segments.push(Segment { end, accesses, live_out: live, scope });
        self.segments[first_segment..].reverse();
    }
}

/// The blocks that a block or scope leads to, and the scope that it passes exceptions to.
fn edges(blocks: &Blocks, node: usize) -> (impl Iterator<Item = usize>, Option<usize>) {
    let (successors, handlers, scope): (&[usize], &[u16], _) = match node.checked_sub(blocks.len()) {
        None => (blocks.successors(node), &[], blocks.scope_of(node)),
        Some(scope) => (&[], &blocks.scopes()[scope].handlers, blocks.scopes()[scope].outer),
    };
    let handlers = handlers.iter().map(|&position| blocks.handler_block(position));
    (successors.iter().copied().chain(handlers), scope.map(|scope| blocks.len() + scope))
}

/// Turns what is live after `accesses` into what is live before them.
fn step_back(live: &mut FixedBitSet, accesses: &[Access]) {
    for access in accesses.iter().rev() {
        live.set(access.variable.into(), !access.is_write);
    }
}

/// All accesses in order, still with slots for variables, and where each block's begin.
fn find_accesses(code: &Code<'_>, blocks: &Blocks) -> (Vec<Access>, Vec<usize>) {
    let (mut accesses, mut bounds) = (Vec::new(), vec![0]);
    for block in 0..blocks.len() {
        for (bci, instruction) in blocks.instructions(code.bytecode, block) {
            let mut add = |variable, is_write| accesses.push(Access { bci, variable, is_write });
            match instruction {
                Instruction::Load(_, slot) | Instruction::Ret(slot) => add(slot, false),
                Instruction::Store(kind, slot) => (slot..=u16::MAX).take(kind.slots()).for_each(|slot| add(slot, true)),
                Instruction::Increment(slot, _) => {
                    add(slot, false);
                    add(slot, true);
                }
                _ => {}
            }
        }
        bounds.push(accesses.len());
    }
    (accesses, bounds)
}
