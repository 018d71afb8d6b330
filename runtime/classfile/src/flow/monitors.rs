//! Proving that a method obeys structured locking (JVMS 2.11.10), so that nothing has to check it at run time.
//!
//! Compilers keep the object of a `synchronized` block in a local that they leave alone until the block ends. So the
//! state of the analysis is just the list of those locals, and every way to a block must bring the same list.

use super::Blocks;
use crate::bytecode::{self, Instruction, Operator, Shuffle};
use crate::{Code, Kind};

/// The proof is given up after this many steps, which only a contrived method needs.
const MOST_STEPS: usize = 1 << 21;

/// Whether the method is sure to leave the monitors that it enters, innermost first, and no others.
pub fn has_balanced_monitors(code: &Code<'_>) -> bool {
    // Looking for the two opcodes among the bytes is quicker than decoding, and settles most methods.
    let is_locking = |(_, instruction)| matches!(instruction, Instruction::MonitorEnter | Instruction::MonitorExit);
    if !code.bytecode.iter().any(|byte| matches!(byte, 0xC2 | 0xC3))
        || !bytecode::instructions(code.bytecode).any(is_locking)
    {
        return true;
    }
    let blocks = &Blocks::new(code);
    Proof { blocks, entries: vec![None; blocks.len()], pending: Vec::new(), steps: 0 }.run(code).is_some()
}

/// Its methods give `None` where the proof fails.
struct Proof<'a> {
    blocks: &'a Blocks,
    /// On entry to each block that has been reached, the locals whose monitors are held, outermost first.
    entries: Vec<Option<Vec<u16>>>,
    pending: Vec<usize>,
    steps: usize,
}

impl Proof<'_> {
    fn run(&mut self, code: &Code<'_>) -> Option<()> {
        self.flow(0, &[])?;
        while let Some(block) = self.pending.pop() {
            self.visit(code, block)?;
        }
        Some(())
    }

    fn visit(&mut self, code: &Code<'_>, block: usize) -> Option<()> {
        let (blocks, mut held) = (self.blocks, self.entries[block].clone()?);
        let (mut recent, mut has_thrown) = ([Instruction::Nop; 3], false);
        let mut instructions = blocks.instructions(code.bytecode, block).peekable();
        while let Some((_, instruction)) = instructions.next() {
            if can_throw(instruction) && !std::mem::replace(&mut has_thrown, true) {
                self.throw(block, &held)?;
            }
            match instruction {
                Instruction::MonitorEnter => held.push(local_on_top(recent)?),
                Instruction::MonitorExit => {
                    (held.pop()? == local_on_top(recent).or(cleared_local(recent))?).then_some(())?
                }
                Instruction::Return(_) if !held.is_empty() => return None,
                Instruction::Store(kind, local) => {
                    self.spend(held.len())?;
                    let written = usize::from(local)..usize::from(local) + kind.slots();
                    let is_last_use = cleared_local([recent[1], recent[2], instruction]).is_some()
                        && held.iter().position(|&other| other == local) == held.len().checked_sub(1)
                        && matches!(instructions.peek(), Some((_, Instruction::MonitorExit)));
                    (is_last_use || !held.iter().any(|&local| written.contains(&local.into()))).then_some(())?;
                }
                _ => {}
            }
            has_thrown &= !matches!(instruction, Instruction::MonitorEnter | Instruction::MonitorExit);
            recent = [recent[1], recent[2], instruction];
        }
        blocks.successors(block).iter().try_for_each(|&successor| self.flow(successor, &held))
    }

    fn throw(&mut self, block: usize, held: &[u16]) -> Option<()> {
        let handlers = self.blocks.handlers(block);
        self.spend(handlers.len())?;
        for handler in handlers {
            self.flow(self.blocks.index_at(handler.target.into()), held)?;
            if handler.catch_type == 0 {
                return Some(());
            }
        }
        held.is_empty().then_some(())
    }

    fn flow(&mut self, block: usize, held: &[u16]) -> Option<()> {
        self.spend(held.len())?;
        let entry = self.entries[block].get_or_insert_with(|| {
            self.pending.push(block);
            held.into()
        });
        (entry == held).then_some(())
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps += steps;
        (self.steps < MOST_STEPS).then_some(())
    }
}

/// The local that holds what these instructions leave on top of the stack.
fn local_on_top(recent: [Instruction<'_>; 3]) -> Option<u16> {
    match recent {
        [.., Instruction::Load(_, local)] | [_, Instruction::Shuffle(Shuffle::Dup), Instruction::Store(_, local)] => {
            Some(local)
        }
        _ => None,
    }
}

/// The local that held it, for compilers that clear a local at its last use.
fn cleared_local(recent: [Instruction<'_>; 3]) -> Option<u16> {
    let [Instruction::Load(_, local), Instruction::Null, Instruction::Store(_, cleared)] = recent else { return None };
    (local == cleared).then_some(local)
}

/// A `monitorexit` that has been matched does not throw.
fn can_throw(instruction: Instruction<'_>) -> bool {
    use Instruction as I;
    match instruction {
        I::Arithmetic(Kind::Int | Kind::Long, Operator::Div | Operator::Rem) => true,
        I::Nop | I::Null | I::Int(_) | I::Long(_) | I::Float(_) | I::Double(_) => false,
        I::Load(..) | I::Store(..) | I::Increment(..) | I::Shuffle(_) => false,
        I::Arithmetic(..) | I::Negate(_) | I::Convert(..) | I::Compare(..) | I::Return(_) | I::MonitorExit => false,
        _ => instruction.targets().next().is_none(),
    }
}
