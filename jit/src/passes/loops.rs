//! Moves out of loops what does not change in them, and checks a counter's bounds once instead of at every turn.
//!
//! ```text
//! loop:                                 Guard not v0 == null
//!   If v1 < v2                          v3 = Length v0
//!   Guard not v0 == null         =>     Guard not v3 < v2
//!   v3 = Length v0                      loop:
//!   Guard v1 below v3                     If v1 < v2
//! ```
//!
//! A moved guard can fail where the original would never have run. The loop is then compiled again without moving any.

use merapi_runtime::classfile::bytecode::Operator;
use merapi_runtime::classfile::{BasicType, Kind};

use super::induction::{self, Counted, split_constant};
use crate::build::Effects;
use crate::ir::{Binary, BlockId, Comparison, Exit, Graph, Loop, Node, Op, Test, Type, Value};

/// Work moves only out of blocks that run in at least this share of the turns.
const COMMON: f32 = 0.2;

pub fn run(graph: &mut Graph) -> bool {
    let mut has_changed = false;
    // An inner loop's header has the higher number, and what leaves it may leave the outer loop too.
    for header in graph.block_ids().rev() {
        let Some(the_loop) = graph.loop_at(header) else { continue };
        let entry = graph[the_loop.preheader].nodes.iter().rfind(|&&node| graph[node].op == Op::LoopEntry).copied();
        let is_last_effect = |entry: &Value| {
            let later = graph[the_loop.preheader].nodes.iter().skip_while(|node| *node != entry);
            !later.into_iter().any(|&node| graph[node].op.is_side_effect())
        };
        let exit = entry.filter(is_last_effect).and_then(|entry| graph[entry].way_out());
        let mut hoister = Hoister { graph, the_loop, exit, has_changed: false };
        hoister.hoist_invariants();
        hoister.predicate_bounds();
        has_changed |= hoister.has_changed;
    }
    has_changed
}

struct Hoister<'a> {
    graph: &'a mut Graph,
    the_loop: Loop,
    /// Where guards leave from once they are before the loop, if they may go there.
    exit: Option<Exit>,
    has_changed: bool,
}

impl Hoister<'_> {
    fn common_blocks(&self) -> Vec<BlockId> {
        let threshold = self.graph[self.the_loop.header].frequency * COMMON;
        self.the_loop.blocks().filter(|&block| self.graph[block].frequency >= threshold).collect()
    }

    fn is_invariant(&self, value: Value) -> bool {
        !self.the_loop.defines(self.graph, value)
    }

    fn hoist_invariants(&mut self) {
        let mut effects = Effects::default();
        self.the_loop.nodes(self.graph).for_each(|node| effects.add(self.graph[node].op));
        for block in self.common_blocks() {
            for value in std::mem::take(&mut self.graph[block].nodes) {
                let node = &self.graph[value];
                let is_movable = match node.op {
                    Op::Guard(_) => self.exit.is_some(),
                    Op::Refine => node.after.is_some(),
                    Op::Load(access) => access.is_plain() && !effects.may_change(access),
                    op => op.is_pure(),
                };
                let moves = is_movable && node.inputs.iter().chain(&node.after).all(|&input| self.is_invariant(input));
                let target = if moves { self.the_loop.preheader } else { block };
                if let Some(exit) = self.exit.filter(|_| moves && node.exit.is_some()) {
                    self.graph[value] = node.clone().leaving(exit);
                }
                self.graph[value].block = target;
                self.graph[target].nodes.push(value);
                self.has_changed |= moves;
            }
        }
    }

    fn predicate_bounds(&mut self) {
        let Some(counted) = induction::recognize(self.graph, &self.the_loop) else { return };
        if counted.cannot_wrap(self.graph) {
            let (start, ty) = (self.graph[counted.initial].ty, &mut self.graph[counted.counter].ty);
            *ty =
                if counted.step > 0 { Type::between(start.min, i32::MAX) } else { Type::between(i32::MIN, start.max) };
        }
        let Some(exit) = self.exit else { return };
        let blocks = self.common_blocks().into_iter().filter(|&block| self.graph.dominates(counted.body, block));
        for guard in blocks.flat_map(|block| self.graph[block].nodes.clone()).collect::<Vec<_>>() {
            let node = &self.graph[guard];
            if node.op == Op::Guard(Test { comparison: Comparison::Below, is_negated: false })
                && let [index, length] = node.inputs[..]
                && self.is_invariant(length)
                && let Some(offset) = self.offset_from(&counted, index)
            {
                self.check_range(&counted, offset, length, exit);
                // What relied on the guard is safe only for values of the counter that pass the loop's test.
                self.graph[guard] = Node { block: self.graph[guard].block, ..Node::new(Op::Anchor, &[], Type::VOID) };
                self.has_changed = true;
            }
        }
    }

    /// If `index` is the counter plus or minus a fixed value plus a constant: the operator, that value and the constant.
    fn offset_from(&self, counted: &Counted, index: Value) -> Option<(Option<(Operator, Value)>, i64)> {
        let (rest, constant) = split_constant(self.graph, index);
        let term = match (self.graph[rest].op, &self.graph[rest].inputs[..]) {
            _ if self.graph.kind(index) != Kind::Int => return None,
            _ if rest == counted.counter => None,
            (Op::Binary(Binary::Java(operator @ (Operator::Add | Operator::Sub))), &[left, right])
                if left == counted.counter =>
            {
                Some((operator, right))
            }
            (Op::Binary(Binary::Java(Operator::Add)), &[left, right]) if right == counted.counter => {
                Some((Operator::Add, left))
            }
            _ => return None,
        };
        term.is_none_or(|(_, value)| self.is_invariant(value)).then_some((term, constant))
    }

    /// Checks, in 64 bits, that the first and the furthest index are in bounds, and that the counter cannot wrap.
    fn check_range(
        &mut self,
        counted: &Counted,
        (term, constant): (Option<(Operator, Value)>, i64),
        length: Value,
        exit: Exit,
    ) {
        let (first, furthest) = (self.widen(counted.initial, 0), self.widen(counted.limit, counted.reach));
        if !counted.cannot_wrap(self.graph) {
            let next = self.add(Operator::Add, furthest, counted.step);
            let bound =
                self.graph.create_constant(Kind::Long, if counted.step > 0 { i32::MAX } else { i32::MIN } as u64);
            let (low, high) = if counted.step > 0 { (next, bound) } else { (bound, next) };
            self.require_order(low, high, exit);
        }
        let [first, furthest] = [first, furthest].map(|counter| {
            let moved = term.map_or(counter, |(operator, value)| {
                let value = self.widen(value, 0);
                self.before(Node::new(Op::Binary(Binary::Java(operator)), &[counter, value], Type::LONG))
            });
            self.add(Operator::Add, moved, constant)
        });
        let (lowest, highest) = if counted.step > 0 { (first, furthest) } else { (furthest, first) };
        let (zero, last) = (self.graph.create_constant(Kind::Long, 0), self.widen(length, -1));
        self.require_order(zero, lowest, exit);
        self.require_order(highest, last, exit);
    }

    fn before(&mut self, node: Node) -> Value {
        self.graph.append(self.the_loop.preheader, node)
    }

    fn add(&mut self, operator: Operator, value: Value, constant: i64) -> Value {
        let constant = self.graph.create_constant(Kind::Long, constant as u64);
        self.before(Node::new(Op::Binary(Binary::Java(operator)), &[value, constant], Type::LONG))
    }

    fn widen(&mut self, value: Value, plus: i64) -> Value {
        let wide = self.before(Node::new(Op::Convert(BasicType::Long), &[value], Type::LONG));
        self.add(Operator::Add, wide, plus)
    }

    /// Guards that `low <= high`.
    fn require_order(&mut self, low: Value, high: Value, exit: Exit) {
        let test = Test { comparison: Comparison::Less, is_negated: true };
        self.before(Node::new(Op::Guard(test), &[high, low], Type::VOID).leaving(exit));
    }
}
