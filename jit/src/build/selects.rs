//! Conditional moves, in place of branches that are hard to predict.

use merapi_runtime::classfile::Kind;
use merapi_runtime::classfile::bytecode::Operator::{Div, Rem};

use super::{Builder, Edge, Path, Variables};
use crate::ir::{Binary, Comparison, Condition, Node, Op, Terminator, Unary, Value};

/// A branch that goes either way at least this often is cheaper as a conditional move.
const UNPREDICTABLE: f32 = 0.15;
/// How many nodes the two sides may have, which then all run, and how many values they may differ in.
const MAX_WORK: usize = 6;
const MAX_SELECTS: usize = 3;

impl Builder<'_, '_> {
    /// 1 if the condition holds, else 0.
    pub fn truth(&mut self, condition: Condition) -> Value {
        let (one, zero) = (self.int(1), self.int(0));
        self.select(condition, one, zero)
    }

    /// The condition must compare numbers or references.
    pub fn select(&mut self, condition: Condition, yes: Value, no: Value) -> Value {
        let ty = self.graph[yes].ty.join(self.graph[no].ty);
        self.node(Op::Select(condition.test), &[condition.left, condition.right, yes, no], ty)
    }

    fn is_integer(&self, value: Value) -> bool {
        matches!(self.graph[value].ty.kind, Some(Kind::Int | Kind::Long))
    }

    pub(super) fn fold_select(&mut self, node: &mut Node) -> Option<Value> {
        let (yes, no) = (node.inputs[2], node.inputs[3]);
        if yes == no {
            return Some(yes);
        }
        let condition @ Condition { test, left, right } = self.canonical(node.condition()?);
        (node.op, node.inputs[0], node.inputs[1]) = (Op::Select(test), left, right);
        if let Some(truth) = self.decide(condition) {
            return Some(if truth { yes } else { no });
        }
        let picks_operand = [(left, right), (right, left)].contains(&(yes, no));
        (test.comparison == Comparison::Less && picks_operand && self.is_integer(yes)).then(|| {
            let operator = if (yes == left) != test.is_negated { Binary::Min } else { Binary::Max };
            self.node(Op::Binary(operator), &[left, right], node.ty)
        })
    }

    /// Whether a node is quick, and harmless where its value is not wanted.
    fn is_cheap(&self, value: Value) -> bool {
        let node = &self.graph[value];
        let is_arithmetic = matches!(node.op, Op::Binary(_) | Op::Unary(_) | Op::Convert(_) | Op::Select(_));
        // A byte order looks unpredictable in the profile that all buffers share, but is fixed for each of them.
        is_arithmetic
            && !matches!(node.op, Op::Unary(Unary::ReverseBytes))
            && !matches!(node.op, Op::Binary(Binary::Java(Div | Rem)) if !self.is_power_of_two(node.inputs[1]))
            && node.inputs.iter().all(|&input| self.is_integer(input))
    }

    /// Undoes a branch whose two sides do little but choose between integers, if it is hard to predict.
    pub(super) fn merge_by_selecting(&mut self, edges: &[Edge]) -> Option<Variables> {
        let [first, second] = edges else { return None };
        let from = self.graph[first.path.block].dominator?;
        let Terminator::Branch(condition, targets) = self.graph[from].terminator else { return None };
        let (yes, no) = if targets[0] == first.path.block { (first, second) } else { (second, first) };
        let pairs =
            || yes.variables.iter().zip(&no.variables).filter_map(|(&yes, &no)| yes.zip(no)).filter(|(a, b)| a != b);
        let work = || targets.iter().flat_map(|&target| self.graph[target].nodes.iter().copied());
        let [often, rarely] = targets.map(|target| self.graph[target].frequency);
        let is_worthwhile = targets == [yes.path.block, no.path.block]
            && condition.test.is_plain()
            && often.min(rarely) >= UNPREDICTABLE * (often + rarely)
            && work().count() <= MAX_WORK
            && work().all(|node| self.is_cheap(node))
            && pairs().count() <= MAX_SELECTS
            && pairs().all(|(a, b)| self.is_integer(a) && self.graph.kind(a) == self.graph.kind(b));
        is_worthwhile.then_some(())?;
        for target in targets {
            self.graph[target].predecessors.clear();
            for node in std::mem::take(&mut self.graph[target].nodes) {
                self.graph[node].block = from;
                self.graph[from].nodes.push(node);
            }
        }
        self.graph[from].terminator = Terminator::Open;
        self.resume(Path { block: from, restart: None, ..yes.path.clone() });
        let choose = |(&yes, &no): (&Option<Value>, &Option<Value>)| {
            Some(if yes? == no? { yes? } else { self.select(condition, yes?, no?) })
        };
        Some(yes.variables.iter().zip(&no.variables).map(choose).collect())
    }
}
