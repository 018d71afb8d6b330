//! The nodes that a data-flow analysis still has to visit.

use std::collections::BTreeSet;

/// Gives its nodes in ascending sweeps. Compilers emit code in about reverse post-order, so few sweeps are needed, and
/// finishing one before starting the next keeps many back edges from each restarting the analysis.
#[derive(Default)]
pub struct Worklist {
    pending: BTreeSet<usize>,
    cursor: usize,
}

impl Worklist {
    pub fn insert(&mut self, node: usize) {
        self.pending.insert(node);
    }

    pub fn pop(&mut self) -> Option<usize> {
        let node = *self.pending.range(self.cursor..).next().or(self.pending.first())?;
        self.pending.remove(&node);
        self.cursor = node + 1;
        Some(node)
    }
}
