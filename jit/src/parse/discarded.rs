//! Failed checks whose exception nothing looks at. They go straight to their handler, with no message or stack trace.

use merapi_runtime::Class;
use merapi_runtime::classfile::Kind;
use merapi_runtime::classfile::bytecode::{self, Instruction};
use merapi_runtime::jdk::{self, KnownClass};

use super::Parser;
use crate::ir::{Comparison, Condition};

static THROWN: [&KnownClass; 5] = [
    &jdk::NULL_POINTER_EXCEPTION,
    &jdk::ARITHMETIC_EXCEPTION,
    &jdk::ARRAY_INDEX_OUT_OF_BOUNDS_EXCEPTION,
    &jdk::CLASS_CAST_EXCEPTION,
    &jdk::ARRAY_STORE_EXCEPTION,
];

/// For each exception that a check throws, whether it would meet a handler that drops it.
#[derive(Clone, Copy, Default)]
pub(super) struct Discarded([bool; THROWN.len()]);

impl Parser<'_, '_, '_, '_> {
    /// At the current instruction.
    pub(super) fn discarded(&mut self) -> Discarded {
        // What no handler here or further out drops needs no questions about classes.
        let mut handlers = self.analysis.blocks.handlers(self.analysis.plan.steps[self.step].block);
        let may_be =
            self.context.discarded.0.contains(&true) || handlers.any(|it| self.drops_operand(it.target.into()));
        Discarded(std::array::from_fn(|index| may_be && self.is_discarded(index)))
    }

    fn is_discarded(&mut self, index: usize) -> bool {
        for handler in self.analysis.blocks.handlers(self.analysis.plan.steps[self.step].block) {
            let named = Some(handler.catch_type).filter(|&index| index != 0);
            let caught = named.and_then(|index| self.builder.knowledge.pool_class(self.method, index));
            match THROWN[index].get().zip(caught) {
                Some((class, caught)) if !class.is_subtype_of(caught) => {}
                known => return known.is_some() && self.drops_operand(handler.target.into()),
            }
        }
        self.context.discarded.0[index]
    }

    fn drops_operand(&self, bci: u32) -> bool {
        let mut instructions = bytecode::instructions_from(self.analysis.code.bytecode, bci);
        matches!(instructions.next().zip(instructions.next()), Some(((_, Instruction::Store(_, local)), (next, _)))
            if !self.analysis.liveness.live_at(next).contains(local.into()))
    }

    /// The class that the current instruction throws if a check fails, provided that the exception is dropped.
    fn discarded_class(&mut self, condition: Condition) -> Option<&'static Class> {
        let (instruction, _) = bytecode::decode(self.analysis.code.bytecode, self.bci)?;
        let index = match (condition.test.comparison, instruction) {
            (Comparison::Equal, _) if self.builder.graph.kind(condition.left) == Kind::Reference => 0,
            (Comparison::Equal, Instruction::Arithmetic(..)) => 1,
            (Comparison::Below, _) => 2,
            (Comparison::Castable(_), _) => 3,
            (Comparison::Storable, _) => 4,
            _ => return None,
        };
        THROWN[index].get().filter(|class| self.is_discarded(index) && self.is_ready(class))
    }

    /// Ends the path on which a check has failed, if its exception needs no constructor.
    pub(super) fn throw_discarded(&mut self, condition: Condition) -> bool {
        let exception = self.discarded_class(condition).and_then(|class| self.allocate(class));
        exception.map(|exception| self.raise(exception)).is_some()
    }
}
