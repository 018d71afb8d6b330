//! Checks the bounds of what a loop counts once, for its first and last turn, instead of at every turn.
//!
//! ```text
//! loop:                                 Guard not v3 < v2
//!   If v1 < v2                   =>     loop:
//!   Guard v1 below v3                     If v1 < v2
//! ```

use merapi_runtime::classfile::bytecode::Operator::{self, Add, Div, Mul, Shr, Sub};
use merapi_runtime::classfile::{BasicType, Kind};

use super::induction::{self, Counted};
use crate::ir::{Binary, BlockId, Comparison, Condition, Exit, Graph, Loop, Node, Op, Terminator, Test, Type, Value};

pub struct Predicator<'a> {
    pub graph: &'a mut Graph,
    pub the_loop: &'a Loop,
    /// Where the new guards leave from.
    pub exit: Exit,
}

/// Narrows the type of a counter that stays between its start and its limit.
pub fn bound_counter(graph: &mut Graph, the_loop: &Loop) {
    let counted = induction::recognize(graph, the_loop).filter(|counted| graph[counted.counter].op == Op::Phi);
    if let Some(counted) = counted
        && let Ok(extreme) = i32::try_from(counted.extreme(graph))
    {
        let start = graph[graph[counted.counter].inputs[0]].ty;
        graph[counted.counter].ty = match counted.step > 0 {
            true => Type::between(start.min, start.max.max(extreme)),
            false => Type::between(start.min.min(extreme), start.max),
        };
    }
}

impl Predicator<'_> {
    /// Looks at the guards of `blocks`. Says whether it changed anything.
    pub fn run(&mut self, blocks: &[BlockId]) -> bool {
        let Some(mut counted) = induction::recognize(self.graph, self.the_loop).or_else(|| self.order_test()) else {
            return false;
        };
        let blocks = blocks.iter().filter(|&&block| self.is_reached_by_any_turn(&counted, block));
        let nodes = blocks.flat_map(|&block| &self.graph[block].nodes);
        let guards: Vec<Value> = nodes.copied().filter(|&node| self.is_range_check(node)).collect();
        let drops_poll = self.the_loop.is_innermost(self.graph) && !self.the_loop.has_calls(self.graph);
        let is_capped = !counted.cannot_wrap(self.graph) && (drops_poll || !guards.is_empty());
        if is_capped {
            self.cap_limit(&mut counted);
        }
        if !guards.is_empty() {
            let last_turn = self.last_turn(&counted);
            guards.iter().for_each(|&guard| self.check_ends(guard, last_turn));
        }
        is_capped || !guards.is_empty()
    }

    /// Turns `counter != limit` into `counter < limit`, having checked that the counter starts on that side.
    fn order_test(&mut self) -> Option<Counted> {
        let is_unequal = |test: Test| test == Test { comparison: Comparison::Equal, is_negated: true };
        let ((counter, limit, step), block, body) = induction::exit_tests(self.graph, self.the_loop)
            .filter(|exit| is_unequal(exit.0.test))
            .find_map(|(condition, block, body)| {
                Some((induction::sides(self.graph, self.the_loop, condition)?, block, body))
            })
            .filter(|found| found.0.2.abs() == 1)?;
        let order = |counter: Value| if step > 0 { (counter, limit) } else { (limit, counter) };
        let (start, end) = order(induction::first(self.graph, self.the_loop, counter));
        self.require_order(start, end);
        let (low, high) = order(counter);
        if let Terminator::Branch(condition, targets) = &mut self.graph[block].terminator {
            *condition = Condition::new(Comparison::Less, low, high).negated_if(targets[0] != body);
        }
        induction::recognize(self.graph, self.the_loop)
    }

    /// False behind a test such as `i > 0`, which may be what keeps an index in bounds.
    fn is_reached_by_any_turn(&self, counted: &Counted, block: BlockId) -> bool {
        let graph = &*self.graph;
        let moves = |value: Value| induction::stride(graph, self.the_loop, value).is_some_and(|stride| stride != 0);
        let mut above = std::iter::successors(graph[block].dominator, |&inner| graph[inner].dominator)
            .take_while(|&outer| outer >= counted.body);
        graph.dominates(counted.body, block)
            && !above.any(|outer| graph[outer].terminator.inputs().into_iter().any(moves))
    }

    /// A comparison in the loop's own method that has always held may well be meant to fail one day. One in a callee is
    /// taken for a check of its arguments.
    fn is_range_check(&self, value: Value) -> bool {
        let node = &self.graph[value];
        let (Some(condition), Some(guard)) = (node.condition(), node.exit) else { return false };
        induction::sides(self.graph, self.the_loop, condition).is_some_and(|(moving, ..)| {
            match condition.test.comparison {
                Comparison::Below => !condition.test.is_negated && moving == condition.left,
                Comparison::Less => guard.method != self.exit.guard.method,
                _ => false,
            }
        })
    }

    /// Checks that the counter cannot wrap, and shows it in the type of the limit.
    fn cap_limit(&mut self, counted: &mut Counted) {
        let (operator, end) = if counted.step > 0 { (Binary::Min, i32::MAX) } else { (Binary::Max, i32::MIN) };
        let furthest = end - (counted.step + counted.reach) as i32;
        let (cap, limit) = (self.graph.create_constant(Kind::Int, u64::from(furthest as u32)), counted.limit);
        let (low, high, ty) = match counted.step > 0 {
            true => (limit, cap, Type::between(i32::MIN, furthest)),
            false => (cap, limit, Type::between(furthest, i32::MAX)),
        };
        self.require_order(low, high);
        counted.limit = self.before(Node::new(Op::Binary(operator), &[limit, cap], ty));
        let operands = self.graph[counted.test].terminator.inputs_mut();
        operands.into_iter().filter(|operand| **operand == limit).for_each(|operand| *operand = counted.limit);
    }

    /// The number of turns that pass the loop's test, less one. It is negative if there are none.
    fn last_turn(&mut self, counted: &Counted) -> Value {
        let start = induction::first(self.graph, self.the_loop, counted.counter);
        let (start, furthest) = (self.widen(start, 0), self.widen(counted.limit, counted.reach));
        let (low, high) = if counted.step > 0 { (start, furthest) } else { (furthest, start) };
        let (distance, step) = (self.compute(Sub, high, low), counted.step.abs());
        if step.count_ones() == 1 {
            return self.compute_with(Shr, distance, step.ilog2().into());
        }
        let beyond = self.compute_with(Add, distance, step);
        let turns = self.compute_with(Div, beyond, step);
        self.compute_with(Add, turns, -1)
    }

    /// Works in 64 bits. If both ends are ints that pass, so is each value between them, and none has wrapped.
    fn check_ends(&mut self, guard: Value, last_turn: Value) {
        let condition = self.graph[guard].condition().expect("a guard has a condition");
        let (moving, fixed, stride) = induction::sides(self.graph, self.the_loop, condition).expect("it was chosen so");
        let start = induction::first(self.graph, self.the_loop, moving);
        let (start, travel) = (self.widen(start, 0), self.compute_with(Mul, last_turn, stride));
        let end = self.compute(Add, start, travel);
        let Test { comparison, is_negated } = condition.test;
        let floor = if comparison == Comparison::Below { 0 } else { i32::MIN };
        let [floor, ceiling] = [floor, i32::MAX].map(|bound| self.graph.create_constant(Kind::Long, bound as u64));
        let (least, greatest) = match (moving == condition.left) != is_negated {
            true => (floor, self.widen(fixed, -i64::from(!is_negated))),
            false => (self.widen(fixed, i64::from(!is_negated)), ceiling),
        };
        let (lowest, highest) = if stride > 0 { (start, end) } else { (end, start) };
        self.require_order(least, lowest);
        self.require_order(highest, greatest);
        // What relied on the guard is safe only for values of the counter that pass the loop's test.
        self.graph[guard] = Node { block: self.graph[guard].block, ..Node::new(Op::Anchor, &[], Type::VOID) };
    }

    fn before(&mut self, node: Node) -> Value {
        self.graph.append(self.the_loop.preheader, node)
    }

    fn compute(&mut self, operator: Operator, left: Value, right: Value) -> Value {
        self.before(Node::new(Op::Binary(Binary::Java(operator)), &[left, right], Type::LONG))
    }

    fn compute_with(&mut self, operator: Operator, value: Value, constant: i64) -> Value {
        let kind = if operator.is_shift() { Kind::Int } else { Kind::Long };
        let constant = self.graph.create_constant(kind, constant as u64);
        self.compute(operator, value, constant)
    }

    fn widen(&mut self, value: Value, plus: i64) -> Value {
        let wide = self.before(Node::new(Op::Convert(BasicType::Long), &[value], Type::LONG));
        self.compute_with(Add, wide, plus)
    }

    /// Guards that `low <= high`.
    fn require_order(&mut self, low: Value, high: Value) {
        let test = Test { comparison: Comparison::Less, is_negated: true };
        self.before(Node::new(Op::Guard(test), &[high, low], Type::VOID).leaving(self.exit));
    }
}
