//! Removes `jsr` and `ret` by copying each subroutine for each of its callers.
//!
//! A subroutine has no marked extent: it may be left by a branch, an exception or the `ret` of an outer one. So nothing
//! here looks for extents. It follows the return addresses through the stack and the locals, and copies an instruction
//! once for each arrangement of them that reaches it. Every copy of a `ret` then has one target and becomes a `goto`.

use std::collections::HashMap;
use std::fmt;

use super::relayout::{self, Copied};
use super::{Blocks, Liveness, stack_effect};
use crate::bytecode::{Instruction, decode, instructions};
use crate::{Code, ConstantPool, Kind};

/// How many edges, and return addresses along them, are followed before the method counts as too large.
const WORK_LIMIT: usize = 1 << 21;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubroutineError {
    /// The result would not fit in a `Code` attribute.
    TooLarge,
    Recursive,
    /// A `ret` names a local that may hold something else.
    NoReturnAddress(u16),
    FallsOffEnd,
    Malformed,
}

impl fmt::Display for SubroutineError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => formatter.write_str("Method is larger than 65535 bytes with its subroutines inlined"),
            Self::Recursive => formatter.write_str("Recursive call to jsr entry"),
            Self::NoReturnAddress(slot) => write!(formatter, "Register {slot} does not contain return address"),
            Self::FallsOffEnd => formatter.write_str("Falling off the end of the code"),
            Self::Malformed => formatter.write_str("Illegal instruction"),
        }
    }
}

impl std::error::Error for SubroutineError {}

/// A method without its subroutines.
#[derive(Clone, Debug)]
pub struct Inlined {
    /// The body of a `Code` attribute for the same constant pool, with handlers and line numbers.
    pub attribute: Vec<u8>,
    /// The ascending positions of the `aconst_null`s that stand for return addresses.
    pub return_addresses: Vec<u32>,
}

pub fn has_subroutines(code: &Code<'_>) -> bool {
    instructions(code.bytecode).any(|(_, instruction)| matches!(instruction, Instruction::Jsr(_) | Instruction::Ret(_)))
}

/// The body of an equivalent `Code` attribute in which `jsr` pushes null and jumps; `None` if there is nothing to inline.
pub fn inline_subroutines(code: &Code<'_>, pool: &ConstantPool<'_>) -> Option<Result<Vec<u8>, SubroutineError>> {
    has_subroutines(code).then(|| inline_with_origins(code, pool).map(|inlined| inlined.attribute))
}

/// Like [`inline_subroutines`], with what a verifier needs to check the result in place of the original.
pub fn inline_with_origins(code: &Code<'_>, pool: &ConstantPool<'_>) -> Result<Inlined, SubroutineError> {
    let blocks = Blocks::new(code);
    let liveness = Liveness::new(code, &blocks);
    let mut explorer = Explorer { code, pool, blocks, liveness, numbers: HashMap::new(), states: Vec::new(), work: 0 };
    explorer.copy_of(0, Context::default())?;
    let mut copies = Vec::new();
    while let Some((bci, context)) = explorer.states.get(copies.len()).cloned() {
        copies.push(explorer.explore(bci, context)?);
    }
    // The copies for one chain of calls stay together and in their order, the method's own code first.
    let mut order: Vec<usize> = (0..copies.len()).collect();
    order.sort_by_key(|&copy| (&explorer.states[copy].1.calls, copies[copy].bci));
    relayout::assemble(code, pool, &copies, &order).ok_or(SubroutineError::TooLarge)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Place {
    /// Counted from the top.
    Stack(usize),
    Local(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Call {
    return_to: u32,
    entry: u32,
}

/// The calls in progress, and the places that hold their return addresses.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Context {
    calls: Vec<Call>,
    /// Each place with an index into `calls`.
    holders: Vec<(Place, usize)>,
}

impl Context {
    fn held_in(&self, place: Place) -> Option<usize> {
        self.holders.iter().find(|holder| holder.0 == place).map(|holder| holder.1)
    }

    fn pop_and_push(&mut self, popped: usize, pushed: usize) {
        self.holders.retain_mut(|(place, _)| match place {
            Place::Stack(depth) => depth.checked_sub(popped).map(|below| *depth = below + pushed).is_some(),
            Place::Local(_) => true,
        });
    }

    fn step(&mut self, instruction: Instruction<'_>, pool: &ConstantPool<'_>) -> Option<()> {
        if let Instruction::Shuffle(shuffle) = instruction {
            let (popped, pushed) = shuffle.effect();
            let moved = |(depth, &slot)| {
                Some((Place::Stack(depth), self.held_in(Place::Stack(popped - 1 - usize::from(slot)))?))
            };
            let moved: Vec<_> = pushed.iter().rev().enumerate().filter_map(moved).collect();
            self.pop_and_push(popped, pushed.len());
            self.holders.extend(moved);
            return Some(());
        }
        if let Instruction::Store(kind, slot) = instruction {
            let written = usize::from(slot)..usize::from(slot) + kind.slots();
            self.holders.retain(|(place, _)| !matches!(place, Place::Local(slot) if written.contains(slot)));
            self.holders.extend(self.held_in(Place::Stack(0)).map(|call| (Place::Local(written.start), call)));
        }
        let effect = stack_effect(instruction, pool)?;
        self.pop_and_push(effect.popped, effect.pushed.map_or(0, Kind::slots));
        Some(())
    }

    /// Ends all calls but the outermost `depth`. Their addresses cannot be returned to any more (JVMS 4.9.2).
    fn unwind(&mut self, depth: usize) {
        self.calls.truncate(depth);
        self.holders.retain(|holder| holder.1 < depth);
    }
}

struct Explorer<'a> {
    code: &'a Code<'a>,
    pool: &'a ConstantPool<'a>,
    blocks: Blocks,
    liveness: Liveness,
    numbers: HashMap<(u32, Context), usize>,
    /// The instruction and context of each copy.
    states: Vec<(u32, Context)>,
    work: usize,
}

impl<'a> Explorer<'a> {
    /// The number of the copy of the instruction at `bci` that runs in `context`.
    fn copy_of(&mut self, bci: u32, mut context: Context) -> Result<usize, SubroutineError> {
        self.work += 1 + context.calls.len() + context.holders.len();
        if self.work > WORK_LIMIT || self.states.len() > usize::from(u16::MAX) {
            return Err(SubroutineError::TooLarge);
        }
        if !context.calls.is_empty() {
            // A subroutine has been left once no `ret` ahead can read its address.
            let live = self.liveness.live_at(bci);
            let needed = context.holders.iter().filter(|holder| !matches!(holder.0, Place::Local(slot) if !live[slot]));
            context.unwind(needed.map(|holder| holder.1 + 1).max().unwrap_or(0));
            context.holders.sort_unstable();
        }
        Ok(*self.numbers.entry((bci, context)).or_insert_with_key(|state| {
            self.states.push(state.clone());
            self.states.len() - 1
        }))
    }

    fn explore(&mut self, bci: u32, mut context: Context) -> Result<Copied<'a>, SubroutineError> {
        let at_end = bci as usize == self.code.bytecode.len();
        let undecodable = if at_end { SubroutineError::FallsOffEnd } else { SubroutineError::Malformed };
        let (instruction, end) = decode(self.code.bytecode, bci).ok_or(undecodable)?;
        let mut copy = Copied { bci, end, instruction, targets: Vec::new(), next: None, handlers: Vec::new() };
        let mut thrown = context.clone();
        thrown.pop_and_push(usize::MAX, 0);
        let handlers: Vec<_> = self.blocks.handlers(self.blocks.index_at(bci)).collect();
        for handler in handlers {
            copy.handlers.push((self.copy_of(handler.target.into(), thrown.clone())?, handler.catch_type));
        }
        context.step(instruction, self.pool).ok_or(SubroutineError::Malformed)?;
        let next = match instruction {
            Instruction::Jsr(entry) => {
                if context.calls.iter().any(|call| call.entry == entry) {
                    return Err(SubroutineError::Recursive);
                }
                context.holders.push((Place::Stack(0), context.calls.len()));
                context.calls.push(Call { return_to: end, entry });
                Some(entry)
            }
            Instruction::Ret(slot) => {
                let call = context.held_in(Place::Local(slot.into())).ok_or(SubroutineError::NoReturnAddress(slot))?;
                let return_to = context.calls[call].return_to;
                context.unwind(call);
                Some(return_to)
            }
            Instruction::Goto(target) => Some(target),
            _ => {
                let targets = instruction.targets().map(|target| self.copy_of(target, context.clone()));
                copy.targets = targets.collect::<Result<_, _>>()?;
                instruction.falls_through().then_some(end)
            }
        };
        copy.next = next.map(|next| self.copy_of(next, context)).transpose()?;
        Ok(copy)
    }
}
