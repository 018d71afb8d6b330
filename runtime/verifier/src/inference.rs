//! Type inference (JVMS 4.10.2): frames flow along the edges between blocks and are joined until none changes.
//!
//! Subroutines are inlined first. That needs no rules of their own, and checks the very code that will run.

use merapi_classfile::flow::{Blocks, Slots, Worklist, has_subroutines, inline_with_origins};
use merapi_classfile::{Code, Member};

use crate::Environment;
use crate::error::{Verified, invalid, require};
use crate::frame::Frame;
use crate::method::MethodVerifier;
use crate::types::Type;

/// The nodes are the blocks, and then the scopes through which exceptions reach their handlers.
struct Graph<'g> {
    blocks: &'g Blocks,
    /// The frame on entry to each node that has been reached.
    entries: Vec<Option<Frame>>,
    pending: Worklist,
}

impl<'a, E: Environment> MethodVerifier<'_, 'a, E> {
    pub fn infer_types(&mut self, method: &Member<'a>) -> Verified<E> {
        if !has_subroutines(&self.code) {
            return self.solve(&[]);
        }
        let inlined = inline_with_origins(&self.code, self.pool).map_err(invalid)?;
        let code = Code::parse(&inlined.attribute).map_err(invalid)?;
        MethodVerifier::new(self.types, method, code, self.mode).solve(&inlined.return_addresses)
    }

    fn solve(&mut self, return_addresses: &[u32]) -> Verified<E> {
        let blocks = &Blocks::new(&self.code);
        let entries = vec![None; blocks.len() + blocks.scopes().len()];
        let mut graph = Graph { blocks, entries, pending: Worklist::default() };
        self.flow(&mut graph, 0)?;
        while let Some(node) = graph.pending.pop() {
            let Some(entry) = &graph.entries[node] else { continue };
            self.frame.assign(entry);
            match node.checked_sub(blocks.len()) {
                None => self.visit_block(&mut graph, node, return_addresses)?,
                Some(scope) => self.visit_scope(&mut graph, scope)?,
            }
        }
        Ok(())
    }

    fn visit_block(&mut self, graph: &mut Graph<'_>, block: usize, return_addresses: &[u32]) -> Verified<E> {
        let blocks = graph.blocks;
        self.spend((blocks.end(block) - blocks.start(block)) as usize)?;
        self.locals_changed = true;
        let mut falls_through = true;
        for (bci, instruction) in blocks.instructions(self.code.bytecode, block) {
            self.bci = bci;
            self.execute_covered(instruction, |verifier| {
                let Some(scope) = blocks.scope_of(block) else { return Ok(()) };
                let stack = std::mem::take(&mut verifier.frame.stack);
                verifier.flow(graph, blocks.len() + scope)?;
                verifier.frame.stack = stack;
                Ok(())
            })?;
            if return_addresses.binary_search(&bci).is_ok() {
                self.frame.stack.pop();
                self.frame.push(Type::ReturnAddress);
            }
            falls_through = instruction.falls_through();
        }
        require(!falls_through || block + 1 < blocks.len(), "Falling off the end of the code")?;
        blocks.successors(block).iter().try_for_each(|&successor| self.flow(graph, successor))
    }

    fn visit_scope(&mut self, graph: &mut Graph<'_>, scope: usize) -> Verified<E> {
        let blocks = graph.blocks;
        let scope = &blocks.scopes()[scope];
        for &position in &scope.handlers {
            let caught = self.caught_type(blocks.handler(position).catch_type);
            self.push(caught)?;
            self.flow(graph, blocks.handler_block(position))?;
            self.frame.stack.clear();
        }
        scope.outer.map_or(Ok(()), |outer| self.flow(graph, blocks.len() + outer))
    }

    /// Joins the current frame into that of `node`.
    fn flow(&mut self, graph: &mut Graph<'_>, node: usize) -> Verified<E> {
        let Some(known) = &mut graph.entries[node] else {
            graph.entries[node] = Some(self.frame.clone());
            graph.pending.insert(node);
            return Ok(());
        };
        let (frame, mut compared) = (&self.frame, 0);
        let (depth, known_depth) = (frame.stack.len(), known.stack.len());
        require(depth == known_depth, format_args!("Inconsistent stack height {depth} != {known_depth}"))?;
        let mut merge = |known: &mut Slots<Type>, incoming, may_conflict: bool| {
            known.merge(incoming, |one, other| {
                compared += 1;
                let joined = self.types.join(one, other)?;
                require(may_conflict || joined != Type::Top, "Mismatched stack types").map(|()| joined)
            })
        };
        let changed = merge(&mut known.stack, &frame.stack, false)? | merge(&mut known.locals, &frame.locals, true)?;
        if changed || frame.this_uninitialized && !known.this_uninitialized {
            known.this_uninitialized |= frame.this_uninitialized;
            graph.pending.insert(node);
        }
        self.spend(compared)
    }
}
