//! Runs most of a simple array loop on vectors first. The loop itself stays, for the turns that are left.
//!
//! ```text
//! for (i = 0; i < n; i++)            turns = c == a && k - 1 below 3 ? 0 : n & -4
//!     c[i + k] = a[i] + 1;     =>    Vector turns, a, 0, c, k
//!                                    for (i = turns; i < n; i++) ...
//! ```
//!
//! Two arrays may be the same one. Where vectors would then reorder a store and another access, no turn runs on them.

mod planner;

use merapi_runtime::classfile::Kind;
use merapi_runtime::classfile::bytecode::Operator::{self, *};

use self::planner::{Plan, Planner};
use super::induction::{self, Counted};
use crate::ir::{Binary, Comparison, Condition, Graph, Lane, Loop, Node, Op, Place, Type, Value};

/// Loops that the profile shows to make fewer turns than this are left alone.
const MIN_TURNS: f32 = 12.0;
const MAX_REDUCTIONS: usize = 4;
/// How many pairs of accesses may need a test before the loop.
const MAX_HAZARDS: usize = 12;

/// Two accesses, in the order of the loop's body, as their arrays and indices.
struct Hazard {
    arrays: [Value; 2],
    /// `None` if their elements are of different sizes.
    indices: Option<[Value; 2]>,
}

pub fn run(graph: &mut Graph) -> bool {
    let mut has_changed = false;
    for header in graph.block_ids() {
        let Some(the_loop) = graph.loop_at(header).filter(|it| it.blocks().count() == 2) else { continue };
        let is_simple = |counted: &Counted| {
            counted.step.abs() == 1
                && counted.test == header
                && graph[header].nodes.iter().all(|&node| graph[node].op.is_pure())
                && the_loop.turns(graph) >= MIN_TURNS
        };
        if let Some(counted) = induction::recognize(graph, &the_loop).filter(is_simple)
            && let Some(plans) = plan(graph, &the_loop)
            && let Some(hazards) = hazards(graph, &plans[0])
        {
            Inserter { graph, the_loop: &the_loop }.insert(&counted, plans, &hazards);
            has_changed = true;
        }
    }
    has_changed
}

/// A node has one value, so a loop that only reads gets a vector loop for each thing that it accumulates.
fn plan(graph: &Graph, the_loop: &Loop) -> Option<Vec<Plan>> {
    let phis = graph[the_loop.header].phis.iter().copied();
    let accumulators: Vec<Value> = phis.filter(|&phi| induction::stride(graph, the_loop, phi).is_none()).collect();
    let stores = the_loop.nodes(graph).any(|node| matches!(graph[node].op, Op::Store(_)));
    match accumulators.len() {
        0 if stores => Some(vec![Planner::plan(graph, the_loop, None)?]),
        count @ 1..=MAX_REDUCTIONS if count == 1 || !stores => {
            accumulators.into_iter().map(|phi| Planner::plan(graph, the_loop, Some(phi))).collect()
        }
        _ => None,
    }
}

/// `None` if a turn surely needs what one just before it has stored.
fn hazards(graph: &Graph, Plan { body, inputs, .. }: &Plan) -> Option<Vec<Hazard>> {
    let accesses = body.steps.iter().filter_map(|step| match step.lane {
        Lane::Load(place) | Lane::Store(place, _) => Some((place, step.element, matches!(step.lane, Lane::Store(..)))),
        _ => None,
    });
    let (accesses, mut hazards): (Vec<(Place, _, bool)>, _) = (accesses.collect(), Vec::new());
    for (position, &(later, element, stores)) in accesses.iter().enumerate() {
        for &(earlier, other, _) in accesses[..position].iter().filter(|earlier| stores || earlier.2) {
            let arrays = [earlier, later].map(|place| inputs[place.array]);
            let indices = [earlier, later].map(|place| inputs[place.index]);
            let [(base, from), (other_base, to)] = indices.map(|index| graph.split_constant(index));
            let is_close = (1..i64::from(body.lanes())).contains(&((to - from) * body.direction));
            match (element == other, base == other_base) {
                // `StringUTF16` keeps chars in arrays of bytes.
                (false, _) if element.size_shift().max(other.size_shift()) > 1 => {}
                (false, _) => hazards.push(Hazard { arrays, indices: None }),
                (true, true) if !is_close => {}
                (true, true) if arrays[0] == arrays[1] => return None,
                (true, _) => hazards.push(Hazard { arrays, indices: Some(indices) }),
            }
        }
    }
    (hazards.len() <= MAX_HAZARDS).then_some(hazards)
}

struct Inserter<'a> {
    graph: &'a mut Graph,
    the_loop: &'a Loop,
}

impl Inserter<'_> {
    fn insert(&mut self, counted: &Counted, plans: Vec<Plan>, hazards: &[Hazard]) {
        let lanes = plans.iter().map(|plan| plan.body.lanes()).max().unwrap_or(1);
        let mut turns = self.whole_turns(counted, lanes);
        for hazard in hazards {
            turns = self.unless(hazard, &plans[0], turns);
        }
        let mut starts: Vec<(Value, Value)> = Vec::new();
        for Plan { body, inputs, accumulator } in plans {
            let inputs: Vec<Value> = [turns].into_iter().chain(inputs[1..].iter().map(|&it| self.first(it))).collect();
            let ty = accumulator.map_or(Type::VOID, |phi| Type::of(self.graph.kind(phi)));
            let result = self.add(Op::Vector(self.graph.vector_loops.len() as u32), &inputs, ty);
            self.graph.vector_loops.push(body);
            starts.extend(accumulator.map(|phi| (phi, result)));
        }
        for phi in self.graph[self.the_loop.header].phis.clone() {
            if let Some(stride) = induction::stride(self.graph, self.the_loop, phi) {
                let (start, stride) = (self.first(phi), self.int(stride));
                let travel = self.compute(Mul, turns, stride);
                starts.push((phi, self.compute(Add, start, travel)));
            }
        }
        starts.into_iter().for_each(|(phi, start)| self.graph[phi].inputs[0] = start);
        let frequency = self.graph[self.the_loop.preheader].frequency * lanes as f32 / 2.0;
        self.the_loop.blocks().for_each(|block| self.graph[block].frequency = frequency);
    }

    /// The number may not fit an int, but its bits are right.
    fn whole_turns(&mut self, counted: &Counted, lanes: u32) -> Value {
        let start = self.first(counted.counter);
        let (low, high) = if counted.step > 0 { (start, counted.limit) } else { (counted.limit, start) };
        let [zero, last, mask] = [0, i64::from(counted.reach == 0), -i64::from(lanes)].map(|value| self.int(value));
        let distance = self.compute(Sub, high, low);
        let turns = self.compute(Add, distance, last);
        let whole = self.compute(And, turns, mask);
        self.select(Condition::new(Comparison::Less, low, high), whole, zero)
    }

    /// `turns`, or zero if the later access would reach a place that the earlier one has not, within one vector.
    fn unless(&mut self, Hazard { arrays, indices }: &Hazard, plan: &Plan, turns: Value) -> Value {
        let [zero, one, span] = [0, 1, i64::from(plan.body.lanes()) - 1].map(|value| self.int(value));
        let if_same = indices.map_or(zero, |indices| {
            let [earlier, later] = indices.map(|index| self.first(index));
            let (low, high) = if plan.body.direction > 0 { (earlier, later) } else { (later, earlier) };
            let distance = self.compute(Sub, high, low);
            let gap = self.compute(Sub, distance, one);
            self.select(Condition::new(Comparison::Below, gap, span), zero, turns)
        });
        self.select(Condition::new(Comparison::Equal, arrays[0], arrays[1]), if_same, turns)
    }

    fn first(&mut self, value: Value) -> Value {
        induction::first(self.graph, self.the_loop, value)
    }

    fn int(&mut self, value: i64) -> Value {
        self.graph.create_constant(Kind::Int, u64::from(value as u32))
    }

    fn add(&mut self, op: Op, inputs: &[Value], ty: Type) -> Value {
        self.graph.append(self.the_loop.preheader, Node::new(op, inputs, ty))
    }

    fn compute(&mut self, operator: Operator, left: Value, right: Value) -> Value {
        self.add(Op::Binary(Binary::Java(operator)), &[left, right], Type::INT)
    }

    fn select(&mut self, Condition { test, left, right }: Condition, yes: Value, no: Value) -> Value {
        self.add(Op::Select(test), &[left, right, yes, no], Type::INT)
    }
}
