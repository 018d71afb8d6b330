//! Basic blocks, their successors and the handlers that cover them.
//!
//! An edge from every block to each of its handlers would be quadratic. Instead the handlers are filed in a segment
//! tree over the blocks, whose occupied nodes are the [`Scope`]s: an exception leaves a block through a short chain of
//! scopes, and an analysis can treat those as nodes of its graph.

use std::collections::BTreeMap;
use std::iter;

use crate::bytecode::{Instruction, decode, instructions, instructions_from};
use crate::{Code, Handler};

/// The blocks of a method, numbered in bytecode order. Block 0 is the entry, and may be a branch target too.
#[derive(Clone, Debug)]
pub struct Blocks {
    /// Each block's start, then the length of the code.
    bounds: Vec<u32>,
    /// Block `b`'s successors are `successors[successor_bounds[b]..successor_bounds[b + 1]]`.
    successors: Vec<usize>,
    successor_bounds: Vec<usize>,
    handlers: Vec<Handler>,
    scopes: Vec<Scope>,
    /// Each block's innermost scope; empty in a method without handlers.
    innermost: Vec<Option<u32>>,
}

/// Some of the handlers of a run of blocks.
#[derive(Clone, Debug)]
pub struct Scope {
    /// Positions in the exception table.
    pub handlers: Vec<u16>,
    /// The scope with the other handlers of the same blocks. Its number is lower.
    pub outer: Option<usize>,
}

impl Blocks {
    pub fn new(code: &Code<'_>) -> Self {
        let mut blocks = Self {
            bounds: find_bounds(code),
            successors: Vec::new(),
            successor_bounds: vec![0],
            handlers: code.handlers().collect(),
            scopes: Vec::new(),
            innermost: Vec::new(),
        };
        blocks.link(code.bytecode);
        if !blocks.handlers.is_empty() {
            blocks.build_scopes();
        }
        blocks
    }

    fn link(&mut self, bytecode: &[u8]) {
        let mut last_predecessor = vec![usize::MAX; self.len()];
        for block in 0..self.len() {
            if let Some((_, last)) = self.instructions(bytecode, block).last() {
                let next = (last.falls_through() || matches!(last, Instruction::Jsr(_))).then(|| self.end(block));
                for target in last.targets().chain(next).filter(|&target| (target as usize) < bytecode.len()) {
                    let successor = self.index_at(target);
                    if std::mem::replace(&mut last_predecessor[successor], block) != block {
                        self.successors.push(successor);
                    }
                }
            }
            self.successor_bounds.push(self.successors.len());
        }
    }

    /// Node `n` of the tree has the children `2n` and `2n + 1`, and block `b` is the leaf `leaves + b`.
    fn build_scopes(&mut self) {
        let leaves = self.len();
        let leaf_at = |bci: u16| leaves + self.bounds[..leaves].partition_point(|&start| start < bci.into());
        let mut occupied = BTreeMap::<usize, Vec<u16>>::new();
        for (handler, position) in self.handlers.iter().zip(0..u16::MAX) {
            let (mut low, mut high) = (leaf_at(handler.start), leaf_at(handler.end));
            while low < high {
                for node in [(low % 2 == 1).then_some(low), (high % 2 == 1).then_some(high - 1)].into_iter().flatten() {
                    occupied.entry(node).or_default().push(position);
                }
                (low, high) = (low.div_ceil(2), high / 2);
            }
        }
        let mut nearest: Vec<Option<u32>> = vec![None; 2 * leaves];
        for node in 1..2 * leaves {
            nearest[node] = nearest[node / 2];
            if let Some(handlers) = occupied.remove(&node) {
                let outer = nearest[node].replace(self.scopes.len() as u32).map(|scope| scope as usize);
                self.scopes.push(Scope { handlers, outer });
            }
        }
        self.innermost = nearest.split_off(leaves);
    }

    /// How many blocks there are: at least one.
    #[expect(clippy::len_without_is_empty, reason = "there is always an entry block")]
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The block that contains `bci`.
    pub fn index_at(&self, bci: u32) -> usize {
        self.starts().partition_point(|&start| start <= bci) - 1
    }

    pub fn starts(&self) -> &[u32] {
        &self.bounds[..self.len()]
    }

    pub fn start(&self, block: usize) -> u32 {
        self.bounds[block]
    }

    /// The position after the block's last instruction.
    pub fn end(&self, block: usize) -> u32 {
        self.bounds[block + 1]
    }

    pub fn instructions<'a>(
        &self,
        bytecode: &'a [u8],
        block: usize,
    ) -> impl Iterator<Item = (u32, Instruction<'a>)> + use<'a> {
        instructions_from(bytecode.get(..self.end(block) as usize).unwrap_or_default(), self.start(block))
    }

    /// The blocks that control passes to without an exception, each once: branch targets first, then the next block.
    /// A `jsr` counts as both calling and returning, and a `ret` has none.
    pub fn successors(&self, block: usize) -> &[usize] {
        &self.successors[self.successor_bounds[block]..self.successor_bounds[block + 1]]
    }

    /// The handlers that cover the block, in the order in which they are tried.
    pub fn handlers(&self, block: usize) -> impl ExactSizeIterator<Item = Handler> + Clone {
        let chain = iter::successors(self.scope_of(block), |&scope| self.scopes[scope].outer);
        let mut positions: Vec<u16> = chain.flat_map(|scope| &self.scopes[scope].handlers).copied().collect();
        positions.sort_unstable();
        positions.into_iter().map(|position| self.handler(position))
    }

    /// The entry of the exception table at `position`.
    pub fn handler(&self, position: u16) -> Handler {
        self.handlers[usize::from(position)]
    }

    /// The block that the handler at `position` in the exception table starts.
    pub fn handler_block(&self, position: u16) -> usize {
        self.index_at(self.handler(position).target.into())
    }

    /// The innermost scope of a block; none unless a handler covers it.
    pub fn scope_of(&self, block: usize) -> Option<usize> {
        self.innermost.get(block)?.map(|scope| scope as usize)
    }

    pub fn scopes(&self) -> &[Scope] {
        &self.scopes
    }
}

fn find_bounds(code: &Code<'_>) -> Vec<u32> {
    let length = code.bytecode.len() as u32;
    let mut bounds = vec![0];
    for (bci, instruction) in instructions(code.bytecode) {
        let before = bounds.len();
        bounds.extend(instruction.targets());
        if bounds.len() > before || !instruction.falls_through() {
            bounds.extend(decode(code.bytecode, bci).map(|(_, next)| next));
        }
    }
    bounds.extend(code.handlers().flat_map(|handler| [handler.start, handler.end, handler.target].map(u32::from)));
    bounds.retain(|&bci| bci == 0 || bci < length);
    bounds.sort_unstable();
    bounds.dedup();
    bounds.push(length);
    bounds
}
