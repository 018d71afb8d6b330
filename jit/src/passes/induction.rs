//! Recognises loops that count an int towards a fixed limit.

use merapi_runtime::classfile::Kind;
use merapi_runtime::classfile::bytecode::Operator;

use crate::ir::{Binary, BlockId, Comparison, Condition, Graph, Loop, Op, Terminator, Value};

/// A loop whose every turn passes a test of `counter` against `limit` before it reaches `body`.
pub struct Counted {
    /// The phi.
    pub counter: Value,
    pub initial: Value,
    /// What each turn adds. It is not zero.
    pub step: i64,
    pub limit: Value,
    /// Added to the limit, it gives the furthest value that passes the test.
    pub reach: i64,
    /// Blocks that this one dominates run only for values that pass.
    pub body: BlockId,
}

/// Splits `value` into another value and a constant that is added to it.
pub fn split_constant(graph: &Graph, value: Value) -> (Value, i64) {
    let node = &graph[value];
    let addend = (node.op == Op::Binary(Binary::Java(Operator::Add))).then(|| graph.integer(node.inputs[1])).flatten();
    addend.map_or((value, 0), |addend| (node.inputs[0], addend))
}

pub fn recognize(graph: &Graph, the_loop: &Loop) -> Option<Counted> {
    let latches = &graph[the_loop.header].predecessors[1..];
    the_loop.blocks().filter(|&block| latches.iter().all(|&latch| graph.dominates(block, latch))).find_map(|block| {
        let Terminator::Branch(condition, [yes, no]) = graph[block].terminator else { return None };
        (the_loop.contains(yes) != the_loop.contains(no)).then_some(())?;
        let stays = the_loop.contains(yes);
        from_test(graph, the_loop, condition.negated_if(!stays), if stays { yes } else { no })
    })
}

fn from_test(
    graph: &Graph,
    the_loop: &Loop,
    Condition { test, left, right }: Condition,
    body: BlockId,
) -> Option<Counted> {
    (test.comparison == Comparison::Less && graph.kind(left) == Kind::Int).then_some(())?;
    let counter_is_left = the_loop.defines(graph, left);
    let (counter, limit) = if counter_is_left { (left, right) } else { (right, left) };
    let is_own_phi = graph[counter].op == Op::Phi && graph[counter].block == the_loop.header;
    let (&initial, nexts) =
        graph[counter].inputs.split_first().filter(|_| is_own_phi && !the_loop.defines(graph, limit))?;
    let (base, step) = split_constant(graph, nexts[0]);
    let is_regular = base == counter && nexts.iter().all(|&next| split_constant(graph, next) == (counter, step));
    let counts_up = counter_is_left != test.is_negated;
    let reach = if test.is_negated { 0 } else { -step.signum() };
    (is_regular && step != 0 && counts_up == (step > 0)).then_some(Counted {
        counter,
        initial,
        step,
        limit,
        reach,
        body,
    })
}

impl Counted {
    /// Whether the counter surely passes the limit before it could wrap.
    pub fn cannot_wrap(&self, graph: &Graph) -> bool {
        let ty = graph[self.limit].ty;
        i32::try_from(i64::from(if self.step > 0 { ty.max } else { ty.min }) + self.reach + self.step).is_ok()
    }
}
