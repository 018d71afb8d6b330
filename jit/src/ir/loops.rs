//! The loops of a graph.

use fixedbitset::FixedBitSet;

use super::{BlockId, Graph, Op, Value};

pub struct Loop {
    pub header: BlockId,
    /// The block that jumps into it.
    pub preheader: BlockId,
    members: FixedBitSet,
}

impl Loop {
    pub fn contains(&self, block: BlockId) -> bool {
        self.members.contains(block.index())
    }

    /// The header first, and each block after those that dominate it.
    pub fn blocks(&self) -> impl Iterator<Item = BlockId> {
        self.members.ones().map(|index| BlockId(index as u32))
    }

    /// Without phis.
    pub fn nodes<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = Value> {
        self.blocks().flat_map(|block| graph[block].nodes.iter().copied())
    }

    pub fn defines(&self, graph: &Graph, value: Value) -> bool {
        self.contains(graph[value].block)
    }

    /// How often its header runs each time that it is entered, as far as the profile tells.
    pub fn turns(&self, graph: &Graph) -> f32 {
        graph[self.header].frequency / graph[self.preheader].frequency.max(f32::MIN_POSITIVE)
    }

    /// Its `LoopEntry`, if it has one from which the interpreter could still start over.
    pub fn entry(&self, graph: &Graph) -> Option<Value> {
        let latest_first = graph[self.preheader].nodes.iter().rev().copied();
        latest_first.take_while(|&node| !graph[node].op.is_side_effect()).find(|&node| graph[node].op == Op::LoopEntry)
    }

    pub fn has_calls(&self, graph: &Graph) -> bool {
        self.nodes(graph).any(|node| graph[node].op.is_call())
    }

    pub fn is_innermost(&self, graph: &Graph) -> bool {
        !self.blocks().skip(1).any(|block| graph.is_loop_header(block))
    }
}

impl Graph {
    /// The loop that `header` begins, if it does.
    pub fn loop_at(&self, header: BlockId) -> Option<Loop> {
        let (&preheader, latches) = self[header].predecessors.split_first().filter(|_| self.is_loop_header(header))?;
        let mut members = FixedBitSet::with_capacity(self.blocks.len());
        members.insert(header.index());
        let mut work = latches.to_vec();
        while let Some(block) = work.pop() {
            if !members.put(block.index()) {
                work.extend(&self[block].predecessors);
            }
        }
        Some(Loop { header, preheader, members })
    }

    pub fn has_loops(&self) -> bool {
        self.block_ids().any(|block| self.is_loop_header(block))
    }
}
