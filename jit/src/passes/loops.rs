//! Moves out of loops what does not change in them, and has [`predication`] check their counters.
//!
//! ```text
//! loop:                                 Guard not v0 == null
//!   Guard not v0 == null         =>     v3 = Length v0
//!   v3 = Length v0                      loop:
//! ```
//!
//! A moved guard can fail where the original would never have run. The loop is then compiled again without moving any.

use super::predication::{self, Predicator};
use crate::build::Effects;
use crate::ir::{BlockId, Exit, Graph, Loop, Op, Value};

/// Work moves only out of blocks that run in at least this share of the turns.
const COMMON: f32 = 0.2;

pub fn run(graph: &mut Graph) -> bool {
    let mut has_changed = false;
    // An inner loop's header has the higher number, and what leaves it may leave the outer loop too.
    for header in graph.block_ids().rev() {
        let Some(the_loop) = graph.loop_at(header) else { continue };
        let exit = the_loop.entry(graph).and_then(|entry| graph[entry].way_out());
        let mut hoister = Hoister { graph, the_loop: &the_loop, exit, has_changed: false };
        hoister.hoist_invariants();
        let blocks = hoister.common_blocks();
        has_changed |= hoister.has_changed;
        has_changed |= exit.is_some_and(|exit| Predicator { graph, the_loop: &the_loop, exit }.run(&blocks));
        predication::bound_counter(graph, &the_loop);
    }
    has_changed
}

struct Hoister<'a> {
    graph: &'a mut Graph,
    the_loop: &'a Loop,
    /// Where guards leave from once they are before the loop, if they may go there.
    exit: Option<Exit>,
    has_changed: bool,
}

impl Hoister<'_> {
    fn common_blocks(&self) -> Vec<BlockId> {
        let threshold = self.graph[self.the_loop.header].frequency * COMMON;
        self.the_loop.blocks().filter(|&block| self.graph[block].frequency >= threshold).collect()
    }

    fn is_invariant(&self, value: Value) -> bool {
        !self.the_loop.defines(self.graph, value)
    }

    fn hoist_invariants(&mut self) {
        let mut effects = Effects::default();
        self.the_loop.nodes(self.graph).for_each(|node| effects.add(self.graph[node].op));
        for block in self.common_blocks() {
            for value in std::mem::take(&mut self.graph[block].nodes) {
                let node = &self.graph[value];
                let is_movable = match node.op {
                    Op::Guard(_) => self.exit.is_some(),
                    Op::Refine => node.after.is_some(),
                    Op::Load(access) => access.is_plain() && !effects.may_change(access),
                    op => op.is_pure(),
                };
                let moves = is_movable && node.inputs.iter().chain(&node.after).all(|&input| self.is_invariant(input));
                let target = if moves { self.the_loop.preheader } else { block };
                if let Some(exit) = self.exit.filter(|_| moves && node.exit.is_some()) {
                    self.graph[value] = node.clone().leaving(exit);
                }
                self.graph[value].block = target;
                self.graph[target].nodes.push(value);
                self.has_changed |= moves;
            }
        }
    }
}
