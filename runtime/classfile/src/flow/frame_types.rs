//! The kind of value in each local and stack slot: a forward analysis over blocks and handler scopes.
//!
//! Interpreter slots carry no tags, so this is how the collector and on-stack replacement tell references from numbers.

use super::{Blocks, Slots, Worklist, stack_effect};
use crate::bytecode::{Instruction, instructions_from};
use crate::descriptor::parameters;
use crate::{BasicType, Code, ConstantPool, Kind};

/// One entry for each slot. `None` is a slot that is unset, that paths disagree on, or the second of a long or double.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FrameKinds {
    /// `max_locals` entries.
    pub locals: Vec<Option<Kind>>,
    /// From the bottom of the stack.
    pub stack: Vec<Option<Kind>>,
}

#[derive(Clone, Debug, Default)]
struct Frame {
    locals: Slots<Option<Kind>>,
    stack: Slots<Option<Kind>>,
}

#[derive(Clone, Debug)]
pub struct FrameTypes<'a> {
    code: Code<'a>,
    pool: &'a ConstantPool<'a>,
    starts: Vec<u32>,
    /// The frame on entry to each block that can be reached.
    entries: Vec<Option<Frame>>,
}

impl<'a> FrameTypes<'a> {
    pub fn new(
        code: &Code<'a>,
        pool: &'a ConstantPool<'a>,
        blocks: &Blocks,
        descriptor: &[u8],
        is_static: bool,
    ) -> Self {
        let mut frame = Frame::default();
        let receiver = (!is_static).then_some(Kind::Reference);
        for kind in receiver.into_iter().chain(parameters(descriptor).filter_map(|type_| BasicType::of(type_).kind())) {
            push(&mut frame.locals, kind);
        }
        let entries = vec![None; blocks.len() + blocks.scopes().len()];
        let mut solver = Solver { blocks, entries, pending: Worklist::default() };
        solver.flow(0, &frame);
        while let Some(node) = solver.pending.pop() {
            let Some(frame) = solver.entries[node].clone() else { continue };
            match node.checked_sub(blocks.len()) {
                None => solver.visit_block(node, frame, code, pool),
                Some(scope) => solver.visit_scope(scope, &frame),
            }
        }
        solver.entries.truncate(blocks.len());
        Self { code: *code, pool, starts: blocks.starts().to_vec(), entries: solver.entries }
    }

    /// The frame before the instruction at `bci`; `None` if no path reaches it.
    pub fn at(&self, bci: u32) -> Option<FrameKinds> {
        let block = self.starts.partition_point(|&start| start <= bci) - 1;
        let mut frame = self.entries[block].clone()?;
        for (_, instruction) in instructions_from(self.code.bytecode.get(..bci as usize)?, self.starts[block]) {
            frame.step(instruction, self.pool)?;
        }
        let locals = frame.locals.to_vec(self.code.max_locals.into());
        Some(FrameKinds { locals, stack: frame.stack.to_vec(frame.stack.len()) })
    }
}

struct Solver<'a> {
    blocks: &'a Blocks,
    /// The frame on entry to each block, and then to each scope.
    entries: Vec<Option<Frame>>,
    pending: Worklist,
}

impl Solver<'_> {
    fn visit_block(&mut self, block: usize, mut frame: Frame, code: &Code<'_>, pool: &ConstantPool<'_>) {
        let blocks = self.blocks;
        let mut locals_changed = true;
        for (_, instruction) in blocks.instructions(code.bytecode, block) {
            if let Some(scope) = blocks.scope_of(block).filter(|_| locals_changed) {
                let mut thrown = Frame { locals: frame.locals.clone(), stack: Slots::default() };
                push(&mut thrown.stack, Kind::Reference);
                self.flow(blocks.len() + scope, &thrown);
            }
            if frame.step(instruction, pool).is_none() {
                return;
            }
            locals_changed = matches!(instruction, Instruction::Store(..));
        }
        blocks.successors(block).iter().for_each(|&successor| self.flow(successor, &frame));
    }

    fn visit_scope(&mut self, scope: usize, frame: &Frame) {
        let blocks = self.blocks;
        let scope = &blocks.scopes()[scope];
        let handlers = scope.handlers.iter().map(|&position| blocks.handler_block(position));
        handlers.chain(scope.outer.map(|outer| blocks.len() + outer)).for_each(|node| self.flow(node, frame));
    }

    fn flow(&mut self, node: usize, frame: &Frame) {
        match &mut self.entries[node] {
            Some(known) => {
                if !(known.locals.forget_differences(&frame.locals) | known.stack.forget_differences(&frame.stack)) {
                    return;
                }
            }
            unreached => *unreached = Some(frame.clone()),
        }
        self.pending.insert(node);
    }
}

fn push(slots: &mut Slots<Option<Kind>>, kind: Kind) {
    slots.push(Some(kind));
    if kind.slots() == 2 {
        slots.push(None);
    }
}

impl Frame {
    fn step(&mut self, instruction: Instruction<'_>, pool: &ConstantPool<'_>) -> Option<()> {
        match instruction {
            Instruction::Shuffle(shuffle) => return self.stack.shuffle(shuffle),
            Instruction::Store(kind, slot) => self.store(slot.into(), kind),
            _ => {}
        }
        let effect = stack_effect(instruction, pool)?;
        self.stack.drop_top(effect.popped)?;
        effect.pushed.into_iter().for_each(|kind| push(&mut self.stack, kind));
        Some(())
    }

    fn store(&mut self, slot: usize, kind: Kind) {
        if slot > 0 && self.locals.get(slot - 1).is_some_and(|previous| previous.slots() == 2) {
            self.locals.set(slot - 1, None);
        }
        self.locals.set(slot, Some(kind));
        if kind.slots() == 2 {
            self.locals.set(slot + 1, None);
        }
    }
}
