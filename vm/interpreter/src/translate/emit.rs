//! The memory that operations are written to, and the jumps between them.

use std::mem::MaybeUninit;

use merapi_runtime::classfile::{Code, bytecode};

use crate::machine::{Encoded, Handler};
use crate::ops::control::{self, BackEdge};

/// The start of a basic block.
#[derive(Clone, Copy, Default)]
pub struct Label {
    offset: Option<u32>,
    /// The depth of the operand stack, once a way there has been seen.
    pub depth: Option<u16>,
}

struct Jump {
    /// The operation that jumps.
    from: u32,
    /// Where its distance is kept.
    field: u32,
    target: u32,
}

#[derive(Default)]
pub struct Buffer {
    words: Vec<u64>,
    /// Which words are handlers, if that is wanted.
    handlers: Option<Vec<u32>>,
    /// By bci.
    labels: Vec<Option<Label>>,
    jumps: Vec<Jump>,
    /// Conditional jumps backwards, each of which goes by way of a back edge at the end of the code.
    detours: Vec<Jump>,
    back_edges: Vec<(u32, u16)>,
}

impl Buffer {
    pub fn new(lists_handlers: bool) -> Buffer {
        Buffer { handlers: lists_handlers.then(Vec::new), ..Buffer::default() }
    }

    pub fn offset(&self) -> u32 {
        (self.words.len() * 8) as u32
    }

    pub fn emit<T>(&mut self, handler: Handler<T>, operands: T) {
        self.handlers.iter_mut().for_each(|handlers| handlers.push(self.words.len() as u32));
        self.append([Encoded::new(handler, operands)].into_iter());
    }

    /// Appends records that need no dropping, and pads them to a whole word.
    pub fn append<T>(&mut self, records: impl ExactSizeIterator<Item = T>) {
        const { assert!(align_of::<T>() <= 8 && !std::mem::needs_drop::<T>()) };
        let (start, count) = (self.words.len(), records.len());
        self.words.resize(start + (size_of::<T>() * count).div_ceil(8), 0);
        // SAFETY: the words just added are aligned for, and large enough to hold, `count` records.
        let room =
            unsafe { std::slice::from_raw_parts_mut(self.words[start..].as_mut_ptr().cast::<MaybeUninit<T>>(), count) };
        room.iter_mut().zip(records).for_each(|(place, record)| _ = place.write(record));
    }

    /// The edges of a `try` range count too, so that a store is never folded across one.
    ///
    /// Where `is_all_typed` is false, the verifier has skipped dead code, so a handler may be unfit to translate.
    pub fn find_labels(&mut self, code: &Code<'_>, is_all_typed: bool) {
        self.words.reserve(code.bytecode.len() * 2);
        self.labels.resize(code.bytecode.len() + 1, None);
        let edges = code.handlers().flat_map(|handler| [handler.start, handler.end, handler.target].map(u32::from));
        let mut mark = |bci: u32| self.labels[bci as usize] = Some(Label::default());
        edges.for_each(&mut mark);
        for (_, instruction) in bytecode::instructions(code.bytecode).filter(|(_, instruction)| instruction.branches())
        {
            instruction.targets().for_each(&mut mark);
        }
        for handler in code.handlers().filter(|_| is_all_typed) {
            self.labels[usize::from(handler.target)] = Some(Label { offset: None, depth: Some(1) });
        }
    }

    pub fn label(&self, bci: u32) -> Option<Label> {
        self.labels[bci as usize]
    }

    pub fn bind(&mut self, bci: u32, depth: usize) {
        self.labels[bci as usize] = Some(Label { offset: Some(self.offset()), depth: Some(depth as u16) });
    }

    /// Makes the distance that is `field` bytes into the operation at `from` lead to `target`.
    pub fn link(&mut self, from: u32, field: u32, target: u32, depth: usize) {
        let label = self.labels[target as usize].get_or_insert_default();
        label.depth = Some(depth as u16);
        let jumps = if label.offset.is_some() { &mut self.detours } else { &mut self.jumps };
        jumps.push(Jump { from, field, target });
    }

    pub fn goto(&mut self, target: u32, depth: usize) {
        if self.label(target).is_some_and(|label| label.offset.is_some()) {
            return self.back_edge(target);
        }
        self.link(self.offset(), 8, target, depth);
        self.emit(control::goto, 0);
    }

    fn back_edge(&mut self, target: u32) {
        let (from, depth) = (self.offset(), self.label(target).and_then(|label| label.depth).unwrap_or(0));
        self.back_edges.push((from, target as u16));
        self.jumps.push(Jump { from, field: 8, target });
        self.emit(control::back_edge, BackEdge::new(target as u16, depth));
    }

    fn patch(&mut self, jump: &Jump, destination: u32) {
        let (at, distance) = ((jump.from + jump.field) as usize, destination.wrapping_sub(jump.from));
        assert!(at.is_multiple_of(4) && at < self.words.len() * 8);
        // SAFETY: the place is aligned and within the words.
        unsafe { self.words.as_mut_ptr().cast::<u32>().add(at / 4).write(distance) };
    }

    /// The operations, the places of their handlers, and the offset and loop header of each back edge.
    pub fn finish(mut self) -> (Vec<u64>, Vec<u32>, Vec<(u32, u16)>) {
        for detour in std::mem::take(&mut self.detours) {
            self.patch(&detour, self.offset());
            self.back_edge(detour.target);
        }
        for jump in std::mem::take(&mut self.jumps) {
            // Only code that never runs jumps to a block that was found to be unreachable.
            let destination = self.label(jump.target).and_then(|label| label.offset).unwrap_or(jump.from);
            self.patch(&jump, destination);
        }
        (self.words, self.handlers.unwrap_or_default(), self.back_edges)
    }
}
