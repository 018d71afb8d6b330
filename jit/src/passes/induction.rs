//! Recognises ints that change by a constant at each turn of a loop, and loops that count one towards a fixed limit.

use merapi_runtime::classfile::Kind;
use merapi_runtime::classfile::bytecode::Operator::{Add, Mul, Shl, Sub};

use crate::ir::{Binary, BlockId, Comparison, Condition, Graph, Loop, Node, Op, Terminator, Type, Unary, Value};

/// How many operations deep a stride is looked for.
const MAX_DEPTH: u32 = 6;
/// A stride times a number of turns must fit a long.
const MAX_STRIDE: i64 = 1 << 28;

/// A loop whose every turn passes a test of `counter` against `limit` before it reaches `body`.
pub struct Counted {
    pub counter: Value,
    /// The counter's stride. It is not zero.
    pub step: i64,
    pub limit: Value,
    /// Added to the limit, it gives the furthest value that passes the test.
    pub reach: i64,
    /// The block that ends with the test.
    pub test: BlockId,
    /// Blocks that this one dominates run only for values that pass.
    pub body: BlockId,
}

/// What each turn adds to a value, in arithmetic that wraps.
pub fn stride(graph: &Graph, the_loop: &Loop, value: Value) -> Option<i64> {
    stride_within(graph, the_loop, value, MAX_DEPTH)
}

fn stride_within(graph: &Graph, the_loop: &Loop, value: Value, depth: u32) -> Option<i64> {
    if !the_loop.defines(graph, value) {
        return Some(0);
    }
    let (node, depth) = (&graph[value], depth.checked_sub(1).filter(|_| graph.kind(value) == Kind::Int)?);
    let of = |index: usize| stride_within(graph, the_loop, node.inputs[index], depth);
    let stride = match node.op {
        Op::Phi if node.block == the_loop.header => {
            let step = graph.split_constant(node.inputs[1]).1;
            node.inputs[1..].iter().all(|&next| graph.split_constant(next) == (value, step)).then_some(step)?
        }
        Op::Binary(Binary::Java(Add)) => of(0)? + of(1)?,
        Op::Binary(Binary::Java(Sub)) => of(0)? - of(1)?,
        Op::Binary(Binary::Java(Mul)) => of(0)? * graph.integer(node.inputs[1])?,
        Op::Binary(Binary::Java(Shl)) => of(0)? << (graph.integer(node.inputs[1])? & 31),
        Op::Unary(Unary::Negate) => -of(0)?,
        _ => return None,
    };
    (stride.abs() <= MAX_STRIDE).then_some(stride)
}

/// Computes before the loop what a value that has a stride is in the first turn.
pub fn first(graph: &mut Graph, the_loop: &Loop, value: Value) -> Value {
    let node = graph[value].clone();
    match node.op {
        _ if !the_loop.defines(graph, value) => value,
        Op::Phi => node.inputs[0],
        op => {
            let inputs: Vec<Value> = node.inputs.iter().map(|&input| first(graph, the_loop, input)).collect();
            graph.append(the_loop.preheader, Node::new(op, &inputs, Type::INT))
        }
    }
}

/// The tests that every turn must pass to stay in the loop, as a [`Counted`] would have them: with their block and body.
pub fn exit_tests(graph: &Graph, the_loop: &Loop) -> impl Iterator<Item = (Condition, BlockId, BlockId)> {
    let latches = &graph[the_loop.header].predecessors[1..];
    the_loop.blocks().filter(|&block| latches.iter().all(|&latch| graph.dominates(block, latch))).filter_map(|block| {
        let Terminator::Branch(condition, [yes, no]) = graph[block].terminator else { return None };
        let stays = the_loop.contains(yes);
        (stays != the_loop.contains(no)).then(|| (condition.negated_if(!stays), block, if stays { yes } else { no }))
    })
}

/// For a comparison of an int that has a stride with one that is fixed: those two, and the stride.
pub fn sides(graph: &Graph, the_loop: &Loop, Condition { left, right, .. }: Condition) -> Option<(Value, Value, i64)> {
    let (moving, fixed) = if the_loop.defines(graph, left) { (left, right) } else { (right, left) };
    (!the_loop.defines(graph, fixed)).then_some(())?;
    stride(graph, the_loop, moving).filter(|&stride| stride != 0).map(|stride| (moving, fixed, stride))
}

pub fn recognize(graph: &Graph, the_loop: &Loop) -> Option<Counted> {
    exit_tests(graph, the_loop).filter(|exit| exit.0.test.comparison == Comparison::Less).find_map(
        |(condition, test, body)| {
            let (counter, limit, step) = sides(graph, the_loop, condition)?;
            let counts_up = (counter == condition.left) != condition.test.is_negated;
            let reach = if condition.test.is_negated { 0 } else { -step.signum() };
            (counts_up == (step > 0)).then_some(Counted { counter, step, limit, reach, test, body })
        },
    )
}

impl Counted {
    /// The furthest that the counter gets from a start on the near side of the limit, if it does not wrap.
    pub fn extreme(&self, graph: &Graph) -> i64 {
        let ty = graph[self.limit].ty;
        i64::from(if self.step > 0 { ty.max } else { ty.min }) + self.reach + self.step
    }

    /// Whether the counter surely passes the limit before it could wrap.
    pub fn cannot_wrap(&self, graph: &Graph) -> bool {
        i32::try_from(self.extreme(graph)).is_ok()
    }
}
