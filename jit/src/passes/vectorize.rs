//! Runs most of a simple array loop on vectors first. The loop itself stays, for the elements that are left.
//!
//! ```text
//! for (i = 0; i < n; i++)        end = n & -16
//!     c[i] = a[i] + b[i];   =>   Vector 0, end, a, b, c
//!                                for (i = end; i < n; i++) ...
//! ```
//!
//! Arrays may be the same array, so in a loop that stores, every access must be at the counter itself.

use foldhash::HashMap;
use merapi_runtime::classfile::bytecode::Operator::{self, *};
use merapi_runtime::classfile::{BasicType, Kind};
use merapi_runtime::heap::layout::ARRAY_BASE;

use super::induction::{self, Counted, split_constant};
use crate::ir::{Access, Alias, Binary, Comparison, Graph, Lane, Loop, Node, Op, Test, Type, Unary, Value, VectorLoop};

/// Loops that the profile shows to make fewer turns than this are left alone.
const MIN_TURNS: f32 = 12.0;

pub fn run(graph: &mut Graph) -> bool {
    for header in graph.block_ids() {
        let Some(the_loop) = graph.loop_at(header).filter(|it| it.blocks().count() == 2) else { continue };
        let is_long = graph[header].frequency >= MIN_TURNS * graph[the_loop.preheader].frequency;
        let is_simple = |counted: &Counted| counted.step == 1 && counted.reach == -1 && graph[header].nodes.is_empty();
        if let Some(counted) = induction::recognize(graph, &the_loop).filter(|counted| is_long && is_simple(counted))
            && let Some(plan) = Planner::plan(graph, &the_loop, &counted)
        {
            insert(graph, &the_loop, &counted, plan);
        }
    }
    false
}

struct Plan {
    body: VectorLoop,
    /// Without the counter's start and end.
    inputs: Vec<Value>,
    accumulator: Option<Value>,
}

struct Planner<'a> {
    graph: &'a Graph,
    the_loop: &'a Loop,
    counter: Value,
    plan: Plan,
    steps: HashMap<Value, usize>,
}

impl Planner<'_> {
    fn plan(graph: &Graph, the_loop: &Loop, counted: &Counted) -> Option<Plan> {
        let nodes = &graph[counted.body].nodes;
        let access =
            |&node: &Value| if let Op::Load(access) | Op::Store(access) = graph[node].op { Some(access) } else { None };
        let element = nodes
            .iter()
            .find_map(access)
            .map(|access| access.stored)
            .filter(|&it| !matches!(it, BasicType::Reference | BasicType::Boolean))?;
        let mut others = graph[the_loop.header].phis.iter().copied().filter(|&phi| phi != counted.counter);
        let accumulator = others.next();
        others.next().is_none().then_some(())?;
        let inputs = accumulator.map(|phi| graph[phi].inputs[0]).into_iter().collect();
        let plan = Plan { body: VectorLoop { element, steps: Vec::new(), reduction: None }, inputs, accumulator };
        let mut planner = Planner { graph, the_loop, counter: counted.counter, plan, steps: HashMap::default() };
        for &node in nodes {
            if accumulator.is_some_and(|phi| graph[phi].inputs[1] == node) {
                planner.reduce(node)?;
            } else if graph[node].op != Op::Anchor && split_constant(graph, node).0 != counted.counter {
                let lane = planner.lane(node)?;
                planner.push(node, lane);
            }
        }
        let Plan { body, .. } = &planner.plan;
        let is_shifted = body.steps.iter().any(|step| matches!(step, Lane::Load { offset, .. } if *offset != 0));
        let stores = body.steps.iter().any(|step| matches!(step, Lane::Store { .. }));
        (!(stores && is_shifted) && accumulator.is_some() == body.reduction.is_some()).then_some(planner.plan)
    }

    /// Whether the lanes are narrower than the ints that Java computes with.
    fn is_narrow(&self) -> bool {
        self.plan.body.element.size_shift() < 2
    }

    fn push(&mut self, value: Value, lane: Lane) -> usize {
        self.plan.body.steps.push(lane);
        *self.steps.entry(value).or_insert(self.plan.body.steps.len() - 1)
    }

    fn input(&mut self, value: Value) -> Option<usize> {
        (!self.the_loop.defines(self.graph, value)).then(|| {
            self.plan.inputs.push(value);
            self.plan.inputs.len() + 1
        })
    }

    fn operand(&mut self, value: Value) -> Option<usize> {
        (self.graph[value].ty.kind == self.plan.body.element.kind()).then_some(())?;
        self.steps.get(&value).copied().or_else(|| self.input(value).map(|input| self.push(value, Lane::Splat(input))))
    }

    /// How far past the counter an access is, in elements.
    fn offset(&self, access: Access, index: Value) -> Option<i32> {
        let is_element = access.is_plain() && access.alias == Alias::Element && access.stored == self.plan.body.element;
        let (base, offset) = split_constant(self.graph, index);
        let is_regular =
            is_element && access.scale.is_some() && access.offset == ARRAY_BASE as i32 && base == self.counter;
        (is_regular && offset.abs() < 1024).then_some(offset as i32)
    }

    fn lane(&mut self, value: Value) -> Option<Lane> {
        let (node, element) = (&self.graph[value], self.plan.body.element);
        let is_float = matches!(element, BasicType::Float | BasicType::Double);
        Some(match (node.op, &node.inputs[..]) {
            (Op::Load(access), &[array, index]) => {
                Lane::Load { offset: self.offset(access, index)?, array: self.input(array)? }
            }
            (Op::Store(access), &[array, index, stored]) if self.offset(access, index)? == 0 => {
                Lane::Store { array: self.input(array)?, value: self.operand(stored)? }
            }
            // In narrow lanes, only the operations whose low bits depend on no others are right.
            (Op::Convert(to), &[whole]) if self.is_narrow() && to == element => {
                let whole = self.operand(whole)?;
                Lane::Compute(Op::Binary(Binary::Java(Or)), whole, whole)
            }
            (Op::Binary(Binary::Java(Shl | Shr | Ushr)), &[shifted, count]) if !self.is_narrow() => {
                Lane::Compute(node.op, self.operand(shifted)?, self.input(count)?)
            }
            (Op::Binary(Binary::Java(Mul)), _) if element == BasicType::Byte => return None,
            (Op::Binary(operator), &[left, right]) if self.has_lanewise(operator, is_float) => {
                Lane::Compute(node.op, self.operand(left)?, self.operand(right)?)
            }
            (Op::Unary(Unary::Negate | Unary::Absolute | Unary::SquareRoot), &[operand]) if !self.is_narrow() => {
                let operand = self.operand(operand)?;
                Lane::Compute(node.op, operand, operand)
            }
            _ => return None,
        })
    }

    fn has_lanewise(&self, operator: Binary, is_float: bool) -> bool {
        match operator {
            Binary::Java(Add | Sub | Mul | And | Or | Xor) => true,
            Binary::Java(Div) => is_float,
            Binary::Min | Binary::Max => !self.is_narrow(),
            _ => false,
        }
    }

    /// Sums of floats depend on their order, so only integers are accumulated.
    fn reduce(&mut self, value: Value) -> Option<()> {
        let (node, phi) = (&self.graph[value], self.plan.accumulator?);
        let is_associative =
            matches!(node.op, Op::Binary(Binary::Java(Add | And | Or | Xor) | Binary::Min | Binary::Max));
        (is_associative && matches!(self.plan.body.element, BasicType::Int | BasicType::Long)).then_some(())?;
        let term = node.inputs[1 - node.inputs.iter().position(|&input| input == phi)?];
        self.plan.body.reduction = Some((node.op, self.operand(term)?));
        Some(())
    }
}

fn insert(graph: &mut Graph, the_loop: &Loop, counted: &Counted, plan: Plan) {
    let (start, mask) = (counted.initial, graph.create_constant(Kind::Int, plan.body.stride().wrapping_neg().into()));
    let mut add = |op: Op, inputs: &[Value], ty: Type| graph.append(the_loop.preheader, Node::new(op, inputs, ty));
    let java = |operator: Operator| Op::Binary(Binary::Java(operator));
    // The distance may not fit an int, but its bits are right.
    let distance = add(java(Sub), &[counted.limit, start], Type::INT);
    let whole = add(java(And), &[distance, mask], Type::INT);
    let furthest = add(java(Add), &[start, whole], Type::INT);
    let is_entered = Op::Select(Test { comparison: Comparison::Less, is_negated: false });
    let end = add(is_entered, &[start, counted.limit, furthest, start], Type::INT);
    let ty = plan.accumulator.map_or(Type::VOID, |_| Type::stored(plan.body.element));
    let vector =
        Node::new(Op::Vector(graph.vector_loops.len() as u32), &[&[start, end], &plan.inputs[..]].concat(), ty);
    let result = graph.append(the_loop.preheader, vector);
    graph.vector_loops.push(plan.body);
    graph[counted.counter].inputs[0] = end;
    plan.accumulator.inspect(|&phi| graph[phi].inputs[0] = result);
}
