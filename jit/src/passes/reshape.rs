//! Chooses the innermost loops that are worth several copies of their body. [`simplify`] makes the copies.
//!
//! ```text
//! for (i = 0; i < 2; i++) f(i);     =>   f(0); f(1);
//! for (..) { if (c) f(); g(); }     =>   if (c) for (..) { f(); g(); } else for (..) g();
//! for (; i < n; i++) f(i);          =>   for (; i < n - 1; i += 2) { f(i); f(i + 1); } for (; i < n; i++) f(i);
//! ```

use foldhash::HashMap;

use super::induction::{self, Counted};
use super::{dead_code, loops, simplify};
use crate::ir::{BlockId, Comparison, Condition, Graph, Loop, Op, Terminator, Value};
use crate::knowledge::Knowledge;

/// How often a loop must turn for each call of the method before code is spent on it.
const HOT: f32 = 16.0;
/// The most turns, and the greatest weight of all of them, of a loop that becomes straight code.
const FLAT_TURNS: i64 = 16;
const FLAT_WEIGHT: i64 = 160;
/// The greatest weight of a loop that is unswitched or peeled.
const SPECIALIZED_WEIGHT: i64 = 80;
/// The greatest weight of the copies in an unrolled loop.
const UNROLLED_WEIGHT: i64 = 56;
/// What a guard weighs, for its way out.
const GUARD_WEIGHT: i64 = 3;
/// How many loops, one around the other, may be flattened.
const FLAT_DEPTH: usize = 3;

pub enum Shape {
    /// This many turns come before the loop.
    Peeled(u32),
    /// There is a loop for each outcome of a test that no turn changes. This share of the time it holds.
    Unswitched(Condition, f32),
    /// A loop that makes this many turns at once comes first.
    Unrolled(Counted, u32),
}

/// By loop header.
pub type Shapes = HashMap<BlockId, Shape>;

fn reshape(graph: &mut Graph, knowledge: &mut Knowledge, choose: fn(&Graph, &Loop) -> Option<Shape>) -> bool {
    let loops = graph.block_ids().filter_map(|header| graph.loop_at(header));
    let plain = loops.filter(|the_loop| the_loop.is_innermost(graph) && !the_loop.has_calls(graph));
    let shapes: Shapes = plain.filter_map(|the_loop| Some((the_loop.header, choose(graph, &the_loop)?))).collect();
    if !shapes.is_empty() {
        *graph = simplify::reshaping(graph, knowledge, &shapes);
        dead_code::run(graph);
    }
    !shapes.is_empty()
}

/// Roughly the instructions of one turn.
fn weight(graph: &Graph, the_loop: &Loop) -> i64 {
    let of_node = |node: Value| match graph[node].op {
        Op::Refine | Op::Anchor | Op::Poll | Op::KeepAlive => 0,
        // Those of neighbouring turns cancel out.
        Op::MonitorEnter | Op::MonitorExit => 1,
        Op::Guard(_) => GUARD_WEIGHT,
        Op::New(_) | Op::NewArray(_) | Op::Box(_) | Op::Leaf(_) => 16,
        _ => 1,
    };
    let edges = the_loop.blocks().map(|block| graph[block].terminator.successors().len() as i64);
    the_loop.nodes(graph).map(of_node).chain(edges).sum()
}

/// Makes straight code of loops whose few turns are known. Their indices become constants, which frees arrays for `escape`.
pub fn flatten(graph: &mut Graph, knowledge: &mut Knowledge) -> bool {
    let choose = |graph: &Graph, the_loop: &Loop| {
        let counted = induction::recognize(graph, the_loop).filter(|it| graph[it.counter].op == Op::Phi)?;
        let distance =
            graph.integer(counted.limit)? + counted.reach - graph.integer(graph[counted.counter].inputs[0])?;
        let turns = ((distance + counted.step) / counted.step).max(0);
        let is_small = turns <= FLAT_TURNS && turns * weight(graph, the_loop) <= FLAT_WEIGHT;
        // The copy after the last turn ends at the test.
        (is_small && graph[the_loop.header].frequency >= 1.0).then_some(Shape::Peeled(turns as u32 + 1))
    };
    (0..FLAT_DEPTH).take_while(|_| reshape(graph, knowledge, choose)).count() > 0
}

/// Takes out of loops the fixed tests that [`loops`] had to leave: branches, and guards that may not run early.
pub fn specialize(graph: &mut Graph, knowledge: &mut Knowledge) -> bool {
    let choose = |graph: &Graph, the_loop: &Loop| {
        let frequency = graph[the_loop.header].frequency;
        (frequency >= HOT && the_loop.turns(graph) >= 4.0 && weight(graph, the_loop) <= SPECIALIZED_WEIGHT)
            .then_some(())?;
        let is_fixed = |condition: Condition| {
            let are_outside = !the_loop.defines(graph, condition.left) && !the_loop.defines(graph, condition.right);
            are_outside && condition.test.comparison != Comparison::Threw
        };
        let mut usual = the_loop.blocks().filter(|&block| graph[block].frequency >= frequency / 2.0);
        usual.find_map(|block| {
            let mut guards = graph[block].nodes.iter().filter(|&&node| graph[node].exit.is_some());
            match graph[block].terminator {
                _ if guards.any(|&node| graph[node].condition().is_some_and(is_fixed)) => Some(Shape::Peeled(1)),
                // A test of an object's class relies on a check for null, which may be in the loop.
                Terminator::Branch(condition, targets) if is_fixed(condition) && condition.test.is_plain() => {
                    let [yes, no] = targets.map(|target| graph[target].frequency);
                    Some(Shape::Unswitched(condition, (yes / (yes + no + f32::EPSILON)).clamp(0.1, 0.9)))
                }
                _ => None,
            }
        })
    };
    reshape(graph, knowledge, choose) && {
        loops::run(graph);
        true
    }
}

/// Spreads the test and the jump of a small counted loop over several turns.
pub fn unroll(graph: &mut Graph, knowledge: &mut Knowledge) -> bool {
    let choose = |graph: &Graph, the_loop: &Loop| {
        let counted = induction::recognize(graph, the_loop)?;
        let copies = [4, 2].into_iter().find(|copies| copies * weight(graph, the_loop) <= UNROLLED_WEIGHT)?;
        let is_long = graph[the_loop.header].frequency >= 4.0 * HOT && the_loop.turns(graph) >= HOT;
        let is_plain = graph[graph.split_constant(counted.counter).0].op == Op::Phi
            && the_loop.nodes(graph).all(|node| graph[node].op != Op::Poll);
        (is_long && is_plain).then_some(Shape::Unrolled(counted, copies as u32))
    };
    reshape(graph, knowledge, choose)
}
