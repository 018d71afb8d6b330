//! Finds the new objects that no other thread can reach while the method runs, although it passes them to calls. Their
//! monitors need no atomic update.
//!
//! ```text
//! v1 = New StringBuffer
//! Call StringBuffer::ensureCapacity, v1      =>   MonitorEnter v1, unshared
//! MonitorEnter v1
//! ```
//!
//! Dropping the monitors altogether would save little more, and every exit would have to enter them again.

use merapi_runtime::classfile::Kind;
use merapi_runtime::classfile::bytecode::{self, Instruction};
use merapi_runtime::classfile::flow::stack_effect;
use merapi_runtime::link::Dispatch;
use merapi_runtime::{Class, Method, jdk, vm};

use crate::ir::{Callee, Graph, Op, Terminator, Value};
use crate::knowledge::Knowledge;

/// How many bytes of callees are read for one object.
const BUDGET: usize = 4000;
const MAX_DEPTH: usize = 8;

pub fn run(graph: &mut Graph, knowledge: &mut Knowledge) -> bool {
    let entered = graph.scheduled().filter(|&node| graph[node].op == Op::MonitorEnter);
    let mut locked: Vec<Value> = entered.map(|node| graph[node].inputs[0]).collect();
    locked.sort_unstable();
    locked.dedup();
    locked.retain(|&object| {
        let Op::New(class) = graph[object].op else { return false };
        let class = knowledge.class(class);
        // The collector hands a reference object to other threads.
        !jdk::REFERENCE.is_superclass_of(class)
            && Tracker { class, knowledge, budget: BUDGET }.through_graph(graph, object).is_some()
    });
    graph.unshared = locked;
    false
}

/// Follows one object. Its methods give `None` if the object may escape.
struct Tracker<'a, 't> {
    class: &'static Class,
    knowledge: &'a mut Knowledge<'t>,
    budget: usize,
}

impl Tracker<'_, '_> {
    /// What a frame holds when it ends, by a return or an exit, is of no concern to this code any more.
    fn through_graph(&mut self, graph: &Graph, object: Value) -> Option<()> {
        let mut aliases = vec![object];
        for block in &graph.blocks {
            for &user in block.phis.iter().chain(&block.nodes) {
                let node = &graph[user];
                for position in
                    (0..node.inputs.len()).filter(|&at| aliases.contains(&node.inputs[at])).collect::<Vec<_>>()
                {
                    match node.op {
                        Op::Load(access) | Op::Store(access) if position == 0 && access.is_typed() => {}
                        Op::MonitorEnter | Op::MonitorExit | Op::KeepAlive => {}
                        Op::Call(Callee::Exact, _) => {
                            let Op::Metadata(callee) = graph[node.inputs[0]].op else { return None };
                            let slot = node.inputs[1..position].iter().map(|&input| graph.kind(input).slots()).sum();
                            let is_returned = self.through_method(self.knowledge.as_method(callee)?, slot, 0)?;
                            aliases.extend(is_returned.then_some(user));
                        }
                        _ => return None,
                    }
                }
            }
            let is_used = block.terminator.inputs().iter().any(|input| aliases.contains(input));
            (!is_used || matches!(block.terminator, Terminator::Return(_) | Terminator::Branch { .. })).then_some(())?;
        }
        // A loop's phi comes before the alias that it takes.
        let mut merged = graph.blocks.iter().flat_map(|block| &block.phis).flat_map(|&phi| &graph[phi].inputs);
        (!merged.any(|input| aliases.contains(input))).then_some(())
    }

    /// For an object in the local `slot`. Says whether the method may return it.
    fn through_method(&mut self, method: &'static Method, slot: usize, depth: usize) -> Option<bool> {
        let is_replaced = method.class().loader.is_boot() && vm().library.replacement(method).is_some();
        let code = method.code().filter(|_| !is_replaced && depth < MAX_DEPTH)?;
        self.budget = self.budget.checked_sub(code.bytecode.len())?;
        self.knowledge.declaring_class(method);
        // A bit for each slot of the operand stack that holds the object, from the top down.
        let (mut held, mut is_returned) = (0_u64, false);
        for (bci, instruction) in bytecode::instructions(code.bytecode) {
            let (popped, pushed) = match instruction {
                Instruction::Shuffle(shuffle) => (shuffle.effect().0, shuffle.effect().1.len()),
                _ => stack_effect(instruction, method.pool())
                    .map(|effect| (effect.popped, effect.pushed.map_or(0, Kind::slots)))?,
            };
            let rest = held.checked_shr(popped as u32).filter(|rest| rest.leading_zeros() as usize >= pushed)?;
            let taken = held ^ (rest << popped);
            let is_taken = |operand: usize| taken >> (popped - 1 - operand) & 1;
            let given = match instruction {
                Instruction::Load(Kind::Reference, local) => u64::from(usize::from(local) == slot),
                _ if taken == 0 => 0,
                Instruction::Shuffle(shuffle) => {
                    shuffle.effect().1.iter().fold(0, |bits, &operand| bits << 1 | is_taken(operand.into()))
                }
                Instruction::CheckCast(_) => 1,
                Instruction::GetField(_) | Instruction::IfNull(..) | Instruction::IfReferences(..) => 0,
                Instruction::PutField(_) if taken == 1 << (popped - 1) => 0,
                Instruction::Return(_) => {
                    is_returned = true;
                    0
                }
                Instruction::Invoke(..) if taken.is_power_of_two() => {
                    let operand = popped - 1 - taken.ilog2() as usize;
                    let callee = self.callee(method, bci, operand)?;
                    self.through_method(callee, operand, depth + 1)?.into()
                }
                _ => return None,
            };
            held = rest << pushed | given;
            // The object is followed only along straight code.
            (held == 0 || instruction.falls_through() && !instruction.branches()).then_some(())?;
        }
        Some(is_returned)
    }

    fn callee(&mut self, method: &'static Method, bci: u32, operand: usize) -> Option<&'static Method> {
        let (call, None) = self.knowledge.call(method, bci)? else { return None };
        match call.dispatch {
            Dispatch::Static | Dispatch::Direct => Some(call.method),
            _ if operand == 0 && self.class.is_subtype_of(call.method.class()) => {
                self.knowledge.select(self.class, call.method)
            }
            _ => None,
        }
    }
}
