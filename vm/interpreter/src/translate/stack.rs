//! The translator's model of the operand stack.

use merapi_runtime::classfile::Kind;
use merapi_runtime::classfile::bytecode::Shuffle;

use super::Translator;
use crate::machine::{Handler, Slot};
use crate::ops::moves::{self, LargeConstant, Move, Rearrange, SmallConstant};

/// Where the value of an entry is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// In its own slot, in a local, or in the own slot of an entry further down.
    Slot(Slot),
    Constant(u64),
    /// The second half of a long or double.
    Padding,
}

impl Translator {
    pub(super) fn is_deferred(&self, depth: usize) -> bool {
        !matches!(self.stack[depth], Operand::Padding) && self.stack[depth] != Operand::Slot(Slot::stack(depth))
    }

    pub(super) fn push(&mut self, kind: Kind, operand: Operand) {
        self.stack.extend([operand, Operand::Padding].into_iter().take(kind.slots()));
    }

    pub(super) fn assign(&mut self, target: Slot, operand: Operand) {
        match operand {
            Operand::Slot(source) if source != target => self.buffer.emit(moves::copy::<1>, [Move { target, source }]),
            Operand::Constant(bits) => match u32::try_from(bits) {
                Ok(bits) => self.buffer.emit(moves::small_constant, SmallConstant { target, bits }),
                Err(_) => self.buffer.emit(moves::large_constant, LargeConstant { target, bci: 0, bits: bits.into() }),
            },
            Operand::Slot(_) | Operand::Padding => {}
        }
    }

    /// Records that an entry is in its own slot from here on, and gives where it was.
    fn mark_settled(&mut self, depth: usize) -> Operand {
        self.site
            .deferred
            .iter_mut()
            .filter(|entry| usize::from(entry.depth) == depth)
            .for_each(|e| e.is_settled = true);
        std::mem::replace(&mut self.stack[depth], Operand::Slot(Slot::stack(depth)))
    }

    /// Puts the chosen entries in their own slots, two to an operation where it can.
    pub(super) fn settle(&mut self, from: usize, is_chosen: impl Fn(usize, Operand) -> bool) {
        let mut waiting: Option<Move> = None;
        for depth in from..self.stack.len() {
            if !self.is_deferred(depth) || !is_chosen(depth, self.stack[depth]) {
                continue;
            }
            let target = Slot::stack(depth);
            match (self.mark_settled(depth), waiting) {
                (Operand::Slot(source), None) => waiting = Some(Move { target, source }),
                (Operand::Slot(source), Some(first)) => {
                    self.buffer.emit(moves::copy::<2>, [first, Move { target, source }]);
                    waiting = None;
                }
                (operand, _) => self.assign(target, operand),
            }
        }
        waiting.inspect(|last| self.assign(last.target, Operand::Slot(last.source)));
    }

    pub(super) fn settle_all(&mut self) {
        self.settle(0, |_, _| true);
    }

    /// Before a local is written, entries that wait on it take its old value.
    pub(super) fn release(&mut self, index: u16, kind: Kind) -> Slot {
        let local = self.local(index);
        // A write also spoils a long that starts just below, or a value in its own second half.
        let spoiled = local.0 - 1..local.0 + kind.slots() as i16;
        let is_wide = |stack: &[Operand], depth: usize| stack.get(depth + 1) == Some(&Operand::Padding);
        let waits = |depth: usize, stack: &[Operand]| match stack[depth] {
            Operand::Slot(slot) => spoiled.contains(&slot.0) && (slot.0 >= local.0 || is_wide(stack, depth)),
            _ => false,
        };
        for depth in 0..self.stack.len() {
            if waits(depth, &self.stack) {
                let source = self.mark_settled(depth);
                self.assign(Slot::stack(depth), source);
            }
        }
        local
    }

    pub(super) fn pop_operand(&mut self, kind: Kind) -> Operand {
        let depth = self.stack.len() - kind.slots();
        let operand = self.stack[depth];
        self.stack.truncate(depth);
        operand
    }

    pub(super) fn pop(&mut self, kind: Kind) -> Slot {
        let depth = self.stack.len() - kind.slots();
        if !matches!(self.stack[depth], Operand::Slot(_)) {
            let constant = self.mark_settled(depth);
            self.assign(Slot::stack(depth), constant);
        }
        let Operand::Slot(slot) = self.pop_operand(kind) else { unreachable!("it has just been given a slot") };
        slot
    }

    /// Pops an int or long constant that fits `T`, if that is what is on top.
    pub(super) fn pop_small<T: TryFrom<i64>>(&mut self, kind: Kind) -> Option<T> {
        let value = match (kind, self.stack[self.stack.len() - kind.slots()]) {
            (Kind::Int, Operand::Constant(bits)) => i64::from(bits as i32),
            (Kind::Long, Operand::Constant(bits)) => bits as i64,
            _ => return None,
        };
        T::try_from(value).ok().inspect(|_| _ = self.pop_operand(kind))
    }

    /// The slot for the instruction's result, once its operands are popped.
    pub(super) fn target(&mut self, kind: Kind) -> Slot {
        self.site.base = self.stack.len() as u16;
        let target = match self.next_store.take() {
            Some(local) => self.release(local, kind),
            None => {
                let slot = Slot::stack(self.stack.len());
                self.push(kind, Operand::Slot(slot));
                slot
            }
        };
        self.site.result = Some(target);
        target
    }

    /// Emits the operation that does the instruction's work.
    pub(super) fn main<T>(&mut self, handler: Handler<T>, operands: T) {
        self.site.main = self.buffer.offset();
        self.buffer.emit(handler, operands);
    }

    pub(super) fn shuffle(&mut self, shuffle: Shuffle) {
        let base = self.stack.len() - shuffle.effect().0;
        let is_in_stack = |operand: &Operand| matches!(operand, Operand::Slot(slot) if slot.0 >= Slot::stack(base).0);
        let keeps_order = matches!(shuffle, Shuffle::Pop | Shuffle::Pop2 | Shuffle::Dup | Shuffle::Dup2);
        let must_move = !keeps_order && self.stack[base..].iter().any(is_in_stack);
        if must_move {
            self.settle(base, |_, _| true);
            self.main(moves::rearrange, Rearrange { base: Slot::stack(base), shuffle });
        }
        shuffle.apply(&mut self.stack);
        for depth in (base..self.stack.len()).filter(|_| must_move) {
            if self.stack[depth] != Operand::Padding {
                self.stack[depth] = Operand::Slot(Slot::stack(depth));
            }
        }
    }
}
