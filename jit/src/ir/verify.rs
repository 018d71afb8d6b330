//! Checks the invariants of a graph, between passes.

use super::{BlockId, Graph, Op, Terminator, Value};

impl Graph {
    pub fn verify(&self) -> Result<(), String> {
        let mut positions = vec![None; self.nodes.len()];
        for block in &self.blocks {
            block.phis.iter().for_each(|phi| positions[phi.index()] = Some(0));
            block.nodes.iter().zip(1..).for_each(|(node, position)| positions[node.index()] = Some(position));
        }
        let is_available = |value: Value, block: BlockId, position: usize| {
            let home = self[value].block;
            let is_earlier = |at: usize| if home == block { at < position } else { self.dominates(home, block) };
            self[value].op.is_constant() || positions[value.index()].is_some_and(is_earlier)
        };
        let require = |value: Value, block: BlockId, position: usize| match is_available(value, block, position) {
            true => Ok(()),
            false => Err(format!("v{} is used in b{} where it is not defined", value.0, block.0)),
        };
        for (id, block) in self.block_ids().zip(&self.blocks) {
            self.verify_edges(id)?;
            for &phi in &block.phis {
                let is_alike = |&input: &Value| self[input].ty.kind == self[phi].ty.kind;
                if self[phi].inputs.len() != block.predecessors.len() || !self[phi].inputs.iter().all(is_alike) {
                    return Err(format!("the phi v{} does not fit its block", phi.0));
                }
                self[phi]
                    .inputs
                    .iter()
                    .zip(&block.predecessors)
                    .try_for_each(|(&v, &from)| require(v, from, usize::MAX))?;
            }
            for (&value, position) in block.nodes.iter().zip(1..) {
                let node = &self[value];
                let needs_state = matches!(
                    node.op,
                    Op::Guard(_) | Op::Poll | Op::New(_) | Op::NewArray(_) | Op::Box(_) | Op::Call(..)
                );
                if node.block != id || node.op == Op::Phi || needs_state && node.state.is_none() {
                    return Err(format!("v{} is malformed", value.0));
                }
                let mut uses = node.inputs.iter().copied().chain(node.after).chain(self.state_values(node.state));
                uses.try_for_each(|used| require(used, id, position))?;
            }
            let mut uses = block.terminator.inputs().into_iter().chain(self.state_values(block.terminator.state()));
            uses.try_for_each(|used| require(used, id, usize::MAX))?;
        }
        Ok(())
    }

    fn verify_edges(&self, id: BlockId) -> Result<(), String> {
        let block = &self[id];
        let is_jump = matches!(block.terminator, Terminator::Jump(_));
        let is_sound = |&target: &BlockId| {
            let predecessors = &self[target].predecessors;
            predecessors.contains(&id)
                && (is_jump || predecessors.len() == 1)
                && (target > id || self.dominates(target, id))
        };
        let is_unfinished = matches!(block.terminator, Terminator::Open) && !block.predecessors.is_empty();
        match !is_unfinished && block.terminator.successors().iter().all(is_sound) {
            true => Ok(()),
            false => Err(format!("the edges out of b{} are malformed", id.0)),
        }
    }
}
