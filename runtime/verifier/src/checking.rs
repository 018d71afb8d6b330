//! Type checking (JVMS 4.10.1): one pass in bytecode order, holding each transfer of control against a declared frame.

use std::cmp::Reverse;

use merapi_classfile::Handler;
use merapi_classfile::bytecode::instructions;
use merapi_classfile::flow::Slots;

use crate::error::{Verified, invalid, require};
use crate::frame::Frame;
use crate::method::MethodVerifier;
use crate::stack_map::StackMap;
use crate::structure::Starts;
use crate::types::Type;
use crate::{Environment, VerifyError};

impl<E: Environment> MethodVerifier<'_, '_, E> {
    pub fn check_types(&mut self, starts: &Starts) -> Verified<E> {
        let map = self.read_stack_map(starts)?;
        let mut declared = map.0.iter().peekable();
        let mut waiting: Vec<Handler> = self.code.handlers().collect();
        waiting.sort_by_key(|handler| Reverse(handler.start));
        let mut active = Vec::new();
        let mut falls_through = true;
        for (bci, instruction) in instructions(self.code.bytecode) {
            self.bci = bci;
            if let Some((_, frame)) = declared.next_if(|entry| entry.0 == bci) {
                require(!falls_through || self.fits(frame)?, "Instruction type does not match stack map")?;
                self.frame.assign(frame);
                self.locals_changed = true;
            } else {
                require(falls_through, "Expecting a stack map frame")?;
            }
            while let Some(handler) = waiting.pop_if(|handler| u32::from(handler.start) == bci) {
                active.push(handler);
                self.locals_changed = true;
            }
            self.execute_covered(instruction, |verifier| {
                active.retain(|handler| handler.covers(bci));
                active.iter().try_for_each(|handler| verifier.check_handler(handler, &map))
            })?;
            instruction.targets().try_for_each(|target| {
                let offset = target.wrapping_sub(bci) as i32;
                require(
                    offset.unsigned_abs() <= u16::MAX.into(),
                    format_args!("Illegal target of jump or branch (bci {bci} + offset {offset})"),
                )?;
                let fits = self.fits(declared_at(&map, target)?)?;
                require(fits, format_args!("Inconsistent stackmap frames at branch target {target}"))
            })?;
            falls_through = instruction.falls_through();
        }
        require(!falls_through, "Control flow falls through code end")
    }

    fn check_handler(&mut self, handler: &Handler, map: &StackMap) -> Verified<E> {
        let target = declared_at(map, handler.target.into())?;
        let caught = self.caught_type(handler.catch_type);
        let fits = target.stack.len() == 1
            && self.locals_fit(target)?
            && self.types.is_assignable(caught, target.stack.get(0))?;
        require(fits, format_args!("Stack map does not match the one at exception handler {}", handler.target))
    }

    fn fits(&mut self, target: &Frame) -> Verified<E, bool> {
        let same_depth = self.frame.stack.len() == target.stack.len();
        Ok(same_depth
            && self.locals_fit(target)?
            && (target.stack.is_empty() || self.slots_fit(|frame| &frame.stack, target)?))
    }

    fn locals_fit(&mut self, target: &Frame) -> Verified<E, bool> {
        Ok(self.slots_fit(|frame| &frame.locals, target)?
            && (target.this_uninitialized || !self.frame.this_uninitialized))
    }

    fn slots_fit(&mut self, part: impl Fn(&Frame) -> &Slots<Type>, target: &Frame) -> Verified<E, bool> {
        let mut compared = 0;
        for (_, to, from) in part(target).differences(part(&self.frame)) {
            // Forgetting the type of a long or double on the stack would let a shuffle take it apart.
            if from == Type::Half || !self.types.is_assignable(from, to)? {
                return Ok(false);
            }
            compared += 1;
        }
        self.spend(compared).map(|()| true)
    }
}

fn declared_at<E>(map: &StackMap, bci: u32) -> Result<&Frame, VerifyError<E>> {
    map.at(bci).ok_or_else(|| invalid(format_args!("Expecting a stackmap frame at branch target {}", bci as i32)))
}
