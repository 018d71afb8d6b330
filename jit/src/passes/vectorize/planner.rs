//! Turns the nodes of a loop into steps on vectors.
//!
//! Java computes with ints what it stores as bytes. So the planner starts from the stores and asks for each value at the
//! width that is wanted. An operation whose low bits depend on higher ones is done wider, and then cut.

use foldhash::{HashMap, HashSet};
use merapi_runtime::classfile::BasicType::{self, Boolean, Byte, Char, Double, Float, Int, Long, Short};
use merapi_runtime::classfile::Kind;
use merapi_runtime::classfile::bytecode::Operator::*;
use merapi_runtime::heap::layout::ARRAY_BASE;

use crate::ir::{
    Access, Alias, Binary, Comparison, Graph, Lane, Loop, Node, Op, Place, Reduction, Step, Type, Unary, Value,
    VectorLoop,
};
use crate::passes::induction;

/// Bounds the code, and the depth of the planner's recursion.
const MAX_NODES: usize = 64;
const INTEGERS: [BasicType; 4] = [Byte, Short, Int, Long];

pub struct Plan {
    pub body: VectorLoop,
    /// The node takes what each is in the first turn. The first only holds the place of the number of turns.
    pub inputs: Vec<Value>,
    pub accumulator: Option<Value>,
}

pub struct Planner<'a> {
    graph: &'a Graph,
    the_loop: &'a Loop,
    plan: Plan,
    steps: HashMap<(Value, BasicType), usize>,
    /// The values that are computed from the accumulator.
    dependents: HashSet<Value>,
}

/// The lanes that hold a type.
fn lane_of(stored: BasicType) -> BasicType {
    if matches!(stored, Boolean | Char) { INTEGERS[usize::from(stored.size_shift())] } else { stored }
}

fn wider(element: BasicType) -> BasicType {
    INTEGERS[usize::from(element.size_shift()) + 1]
}

impl Planner<'_> {
    pub fn plan(graph: &Graph, the_loop: &Loop, accumulator: Option<Value>) -> Option<Plan> {
        (the_loop.nodes(graph).count() <= MAX_NODES).then_some(())?;
        let inputs = [Value(0)].into_iter().chain(accumulator).collect();
        let plan = Plan { body: VectorLoop { steps: Vec::new(), direction: 0, reduction: None }, inputs, accumulator };
        let dependents = accumulator.into_iter().collect();
        let mut planner = Planner { graph, the_loop, plan, steps: HashMap::default(), dependents };
        for value in the_loop.nodes(graph) {
            if graph[value].inputs.iter().any(|input| planner.dependents.contains(input)) {
                planner.dependents.insert(value);
            }
            match graph[value].op {
                Op::Load(access) | Op::Store(access) => planner.access(value, access)?,
                op => (op.is_pure() || op == Op::Anchor).then_some(())?,
            }
        }
        accumulator.map_or(Some(()), |phi| planner.reduce(phi))?;
        (planner.plan.body.direction != 0).then_some(planner.plan)
    }

    /// The type that Java computes a value in.
    fn natural(&self, value: Value) -> Option<BasicType> {
        match self.graph.kind(value) {
            Kind::Int => Some(Int),
            Kind::Long => Some(Long),
            Kind::Float => Some(Float),
            Kind::Double => Some(Double),
            Kind::Reference => None,
        }
    }

    fn push(&mut self, lane: Lane, element: BasicType) -> usize {
        self.plan.body.steps.push(Step { lane, element });
        self.plan.body.steps.len() - 1
    }

    fn input(&mut self, value: Value) -> usize {
        self.plan.inputs.push(value);
        self.plan.inputs.len() - 1
    }

    fn invariant(&mut self, value: Value) -> Option<usize> {
        (!self.the_loop.defines(self.graph, value)).then(|| self.input(value))
    }

    /// The input for an int that moves by one at each turn, in the same direction as all others.
    fn counter(&mut self, value: Value) -> Option<usize> {
        let stride = induction::stride(self.graph, self.the_loop, value).filter(|stride| stride.abs() == 1)?;
        (self.plan.body.direction != -stride).then_some(())?;
        self.plan.body.direction = stride;
        Some(self.input(value))
    }

    /// Loads and stores keep their order. The rest is planned when it is wanted.
    fn access(&mut self, value: Value, access: Access) -> Option<()> {
        let (inputs, element) = (&self.graph[value].inputs, lane_of(access.stored));
        let is_element = access.alias == Alias::Element && access.offset == ARRAY_BASE as i32;
        let is_regular = access.is_plain() && is_element && access.scale.is_some() && element != BasicType::Reference;
        (is_regular && !self.dependents.contains(&value)).then_some(())?;
        let place = Place { array: self.invariant(inputs[0])?, index: self.counter(inputs[1])? };
        let Some(&stored) = inputs.get(2) else {
            let step = self.push(Lane::Load(place), element);
            self.steps.insert((value, element), step);
            return Some(());
        };
        let mut step = self.vector(stored, element)?;
        if access.stored == Boolean {
            let one = self.push(Lane::Constant(1), element);
            step = self.push(Lane::Compute(Op::Binary(Binary::Java(And)), [step, one, one]), element);
        }
        self.push(Lane::Store(place, step), element);
        Some(())
    }

    /// The step with a value in lanes of its own type, or with its low bits in narrower ones.
    fn vector(&mut self, value: Value, element: BasicType) -> Option<usize> {
        if let Some(&step) = self.steps.get(&(value, element)) {
            return Some(step);
        }
        let (node, natural) = (&self.graph[value], self.natural(value)?);
        let step = match node.op {
            _ if let Some(input) = self.invariant(value) => self.push(Lane::Splat(input), element),
            Op::Load(access) => {
                let loaded = self.steps[&(value, lane_of(access.stored))];
                self.resize(loaded, element, access.stored != Char)
            }
            Op::Convert(to) => self.convert(node.inputs[0], to, element)?,
            Op::Phi if element == Int && natural == Int => {
                let input = self.counter(value)?;
                self.push(Lane::Counter(input), Int)
            }
            _ if element != natural && !self.works_narrow(node, element) => {
                let wide = self.vector(value, wider(element))?;
                self.push(Lane::Truncate(wide), element)
            }
            _ => self.compute(node, element)?,
        };
        Some(*self.steps.entry((value, element)).or_insert(step))
    }

    fn resize(&mut self, mut step: usize, to: BasicType, is_signed: bool) -> usize {
        loop {
            let from = self.plan.body.steps[step].element;
            step = match from.size_shift().cmp(&to.size_shift()) {
                std::cmp::Ordering::Equal => return step,
                std::cmp::Ordering::Less => self.push(Lane::Extend(step, is_signed), wider(from)),
                _ => self.push(Lane::Truncate(step), INTEGERS[usize::from(from.size_shift()) - 1]),
            };
        }
    }

    fn convert(&mut self, value: Value, to: BasicType, element: BasicType) -> Option<usize> {
        let from = self.natural(value)?;
        let step = match (from, to) {
            (Int | Long, Byte | Short | Char | Int | Long) => {
                let narrowest = [from, lane_of(to), element].into_iter().min_by_key(|each| each.size_shift())?;
                self.vector(value, narrowest)?
            }
            (Int | Float | Double, Float | Double) | (Float, Int) => {
                let source = self.vector(value, from)?;
                self.push(Lane::Convert(source), to)
            }
            _ => return None,
        };
        Some(self.resize(step, element, to != Char))
    }

    /// Whether the low bits of a node can be had from those of its inputs.
    fn works_narrow(&self, node: &Node, element: BasicType) -> bool {
        let fits = |index: usize, ty: Type| {
            self.graph.kind(node.inputs[index]) == Kind::Int && self.graph[node.inputs[index]].ty.fits(ty)
        };
        let (bits, signed) = (8i64 << element.size_shift(), Type::stored(element));
        let is_short_shift = || self.graph.integer(node.inputs[1]).is_some_and(|count| (0..bits).contains(&count));
        match node.op {
            Op::Binary(Binary::Java(Add | Sub | And | Or | Xor)) | Op::Unary(Unary::Negate) | Op::Select(_) => true,
            Op::Binary(Binary::Java(Mul)) => element != Byte,
            Op::Binary(Binary::Java(Shl)) => is_short_shift(),
            Op::Binary(Binary::Java(Shr)) => is_short_shift() && fits(0, signed),
            Op::Binary(Binary::Min | Binary::Max) => fits(0, signed) && fits(1, signed),
            Op::Unary(Unary::Absolute) => fits(0, signed),
            _ => false,
        }
    }

    fn compute(&mut self, node: &Node, element: BasicType) -> Option<usize> {
        use Unary::*;
        let is_float = matches!(element, Float | Double);
        let lane = match (node.op, &node.inputs[..]) {
            (Op::Binary(Binary::Java(Shl | Shr | Ushr) | Binary::RotateLeft), &[shifted, count]) => {
                Lane::Compute(node.op, [self.vector(shifted, element)?, self.invariant(count)?, 0])
            }
            (Op::Select(test), &[left, right, yes, no]) => {
                let compared = self.compared_as(test.comparison, [left, right], element)?;
                let mut steps = [0; 4];
                for (index, input) in [left, right, yes, no].into_iter().enumerate() {
                    steps[index] = self.vector(input, if index < 2 { compared } else { element })?;
                }
                Lane::Select(test, steps)
            }
            (Op::Binary(Binary::Java(Div)), _) if !is_float => return None,
            (Op::Binary(Binary::Java(Rem) | Binary::MultiplyHigh), _) => return None,
            (Op::Binary(_) | Op::MultiplyAdd, inputs)
            | (Op::Unary(Negate | Absolute | SquareRoot | Floor | Ceiling | RoundToEven), inputs) => {
                let mut steps = [self.vector(inputs[0], element)?; 3];
                for (step, &input) in steps.iter_mut().zip(inputs) {
                    *step = self.vector(input, element)?;
                }
                Lane::Compute(node.op, steps)
            }
            _ => return None,
        };
        Some(self.push(lane, element))
    }

    /// The narrowest lanes, from those of the result upwards, in which two values compare as they do in Java.
    fn compared_as(&self, comparison: Comparison, operands: [Value; 2], element: BasicType) -> Option<BasicType> {
        let natural = self.natural(operands[0])?;
        let holds = |&lane: &BasicType| operands.iter().all(|&operand| self.graph[operand].ty.fits(Type::stored(lane)));
        let narrow = [Byte, Short].into_iter().filter(|lane| lane.size_shift() >= element.size_shift()).find(holds);
        Some(narrow.filter(|_| natural == Int && comparison != Comparison::Below).unwrap_or(natural))
    }

    /// Sums and products of floats depend on their order, so only their least or greatest is accumulated.
    fn reduce(&mut self, phi: Value) -> Option<()> {
        let (element, next) = (self.natural(phi)?, self.graph[phi].inputs[1]);
        let (carrier, factor) = self.scaled(phi).unwrap_or((phi, 1));
        let arithmetic = [Add, Mul, And, Or, Xor].map(Binary::Java);
        let candidates = match element {
            _ if factor != 1 => &arithmetic[..1],
            Int | Long => &[&arithmetic[..], &[Binary::Min, Binary::Max]].concat(),
            _ => &[Binary::Min, Binary::Max],
        };
        let operator = *candidates.iter().find(|&&operator| self.accumulates(next, carrier, operator))?;
        let step = self.push(Lane::Accumulator, element);
        self.steps.insert((carrier, element), step);
        let next = self.vector(next, element)?;
        self.plan.body.reduction = Some(Reduction { op: Op::Binary(operator), factor, next });
        Some(())
    }

    /// The node that multiplies an int accumulator by a constant, as a hash does, with that constant.
    fn scaled(&self, phi: Value) -> Option<(Value, i64)> {
        self.the_loop.nodes(self.graph).filter(|_| self.graph.kind(phi) == Kind::Int).find_map(|value| {
            let node = &self.graph[value];
            (node.op == Op::Binary(Binary::Java(Mul)) && node.inputs[0] == phi).then_some(())?;
            Some((value, self.graph.integer(node.inputs[1])?))
        })
    }

    /// Whether a value is `carrier` combined, by this operator alone, with terms that do not depend on the accumulator.
    fn accumulates(&self, value: Value, carrier: Value, operator: Binary) -> bool {
        let node = &self.graph[value];
        let is_free = |index: usize| !self.dependents.contains(&node.inputs[index]);
        let carries = |index: usize| self.accumulates(node.inputs[index], carrier, operator);
        match node.op {
            _ if value == carrier => true,
            _ if !self.dependents.contains(&value) => false,
            Op::Binary(own) if own == operator => is_free(1) && carries(0) || is_free(0) && carries(1),
            Op::Binary(Binary::Java(Sub)) => operator == Binary::Java(Add) && is_free(1) && carries(0),
            // Only one side is followed further, which keeps the search linear.
            Op::Select(_) if is_free(0) && is_free(1) => {
                let is_direct = |index: usize| {
                    let side = &self.graph[node.inputs[index]];
                    node.inputs[index] == carrier || matches!(side.op, Op::Binary(_)) && side.inputs.contains(&carrier)
                };
                (is_direct(2) || is_direct(3)) && carries(2) && carries(3)
            }
            _ => false,
        }
    }
}
