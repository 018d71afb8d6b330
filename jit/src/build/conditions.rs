//! Guards and branches: deciding them early, and remembering what they show.

use merapi_runtime::classfile::Kind;
use merapi_runtime::classfile::bytecode::{Condition as Relation, Operator};

use super::{Builder, Path};
use crate::ir::{Binary, Comparison, Condition, Exit, Node, Op, Terminator, Type, Value};

impl Builder<'_, '_> {
    /// The value with all that is known about it here.
    pub fn refined(&self, value: Value) -> Value {
        if self.graph[value].ty.kind != Some(Kind::Reference) {
            return value;
        }
        self.refinements.get(&self.graph.base(value), self).unwrap_or(value)
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.graph[self.refined(value)].ty
    }

    /// Records that a reference has this type after `guard`, or from here on.
    pub fn refine(&mut self, value: Value, ty: Type, guard: Option<Value>) -> Value {
        let value = self.refined(value);
        let ty = self.graph[value].ty.meet(ty);
        if ty == self.graph[value].ty || self.graph[value].op.is_constant() {
            return value;
        }
        let refined = self.append(Node::new(Op::Refine, &[value], ty).after(guard));
        self.refinements.insert(self.graph.base(value), self.block(), refined);
        refined
    }

    /// A comparison of two ints, longs or references.
    pub fn relation(&self, relation: Relation, left: Value, right: Value) -> Condition {
        match relation {
            Relation::Eq | Relation::Ne => Condition::new(Comparison::Equal, left, right),
            Relation::Lt | Relation::Ge => Condition::new(Comparison::Less, left, right),
            Relation::Gt | Relation::Le => Condition::new(Comparison::Less, right, left),
        }
        .negated_if(matches!(relation, Relation::Ne | Relation::Ge | Relation::Le))
    }

    pub fn is_zero(&mut self, value: Value) -> Condition {
        let zero = self.constant(self.graph.kind(value), 0);
        Condition::new(Comparison::Equal, value, zero)
    }

    /// The simplest condition with the same meaning.
    pub(super) fn canonical(&mut self, condition: Condition) -> Condition {
        let Condition { test, mut left, mut right } = condition;
        if test.comparison == Comparison::Equal {
            let rank = |value: Value| (self.graph[value].op.is_constant(), self.graph.base(value));
            if rank(left) > rank(right) {
                (left, right) = (right, left);
            }
        }
        let (left, right) = (self.refined(left), self.refined(right));
        let is_zero = |value: Value| self.graph.integer(value) == Some(0);
        let input = |value: Value, index: usize| self.graph[value].inputs[index];
        let simpler = match (test.comparison, self.graph[left].op, self.graph[right].op) {
            (Comparison::Equal, Op::Compare(_), _) if is_zero(right) => {
                Condition::new(Comparison::Equal, input(left, 0), input(left, 1))
            }
            (Comparison::Less, Op::Compare(unordered), _) if is_zero(right) => {
                less(input(left, 0), input(left, 1), unordered < 0)
            }
            (Comparison::Less, _, Op::Compare(unordered)) if is_zero(left) => {
                less(input(right, 1), input(right, 0), unordered > 0)
            }
            (Comparison::Equal, Op::Binary(Binary::Java(Operator::Rem)), _)
                if is_zero(right) && self.is_power_of_two(input(left, 1)) =>
            {
                let (dividend, divisor) = (input(left, 0), input(left, 1));
                let mask = self.binary_with(Operator::Sub, divisor, 1);
                Condition::new(Comparison::Equal, self.binary(Operator::And, dividend, mask), right)
            }
            (Comparison::Equal, Op::MirrorOf, Op::MirrorOf) => {
                Condition::new(Comparison::Equal, input(left, 0), input(right, 0))
            }
            (Comparison::Equal, Op::MirrorOf, Op::Mirror(class)) => {
                let own = input(left, 0);
                Condition::new(Comparison::Equal, own, self.node(Op::Metadata(class), &[], Type::LONG))
            }
            (Comparison::Equal, Op::Select(test), Op::Constant(_))
                if let [first, second, yes, no] = self.graph[left].inputs[..]
                    && self.graph.integer(yes).zip(self.graph.integer(no)).is_some_and(|(yes, no)| yes != no)
                    && (right == yes || right == no) =>
            {
                Condition { test, left: first, right: second }.negated_if(right == no)
            }
            (Comparison::Castable(class), ..) if self.graph[left].ty.is_non_null => {
                Condition::new(Comparison::Instance(class), left, left)
            }
            (Comparison::Storable, ..)
                if let Some(component) = self.graph[left].ty.exact_class().and_then(|c| c.component()) =>
            {
                Condition::new(Comparison::Castable(self.knowledge.class_symbol(component)), right, right)
            }
            (Comparison::Instance(class), ..)
                if self.knowledge.class(class).is_exact() && !self.graph.is_null(left) =>
            {
                let own = self.node(Op::ClassOf, &[left], Type::LONG);
                Condition::new(Comparison::Equal, own, self.node(Op::Metadata(class), &[], Type::LONG))
            }
            _ => return Condition { test, left, right },
        };
        self.canonical(simpler.negated_if(test.is_negated))
    }

    fn key(&self, condition: Condition) -> Condition {
        Condition::new(condition.test.comparison, self.graph.base(condition.left), self.graph.base(condition.right))
    }

    /// Whether a canonical condition holds, going by its operands alone.
    fn evaluate(&self, Condition { test, left, right }: Condition) -> Option<bool> {
        let (graph, is_same) = (&self.graph, self.graph.base(left) == self.graph.base(right));
        let (a, b) = (graph[left].ty, graph[right].ty);
        let integers = graph.integer(left).zip(graph.integer(right));
        let truth = match (test.comparison, a.kind) {
            (Comparison::Threw, _) | (_, Some(Kind::Float | Kind::Double)) => None,
            (Comparison::Equal, _) if is_same => Some(true),
            (Comparison::Equal, _) => self.are_different(left, right).then_some(false),
            (Comparison::Less | Comparison::Below, _) if is_same => Some(false),
            (Comparison::Less, Some(Kind::Long)) => {
                let ((base, a, b), (other, c, d)) = (self.span(left), self.span(right));
                match base == other {
                    true => Some(a < c),
                    false => (b < c || a >= d).then_some(b < c),
                }
            }
            (Comparison::Below, Some(Kind::Long)) => integers.map(|(a, b)| (a as u64) < b as u64),
            (Comparison::Below, _) if a.min < 0 || b.min < 0 => integers.map(|(a, b)| (a as u32) < b as u32),
            (Comparison::Less | Comparison::Below, _) => (a.max < b.min || a.min >= b.max).then_some(a.max < b.min),
            (Comparison::Castable(_) | Comparison::Storable, _) if graph.is_null(right) => Some(true),
            (Comparison::Castable(class), _) => a.is_instance_of(self.knowledge.class(class)).filter(|&is| is),
            (Comparison::Instance(class), _) => a.is_instance_of(self.knowledge.class(class)),
            (Comparison::Storable, _) => self.is_element_of(right, left).then_some(true),
            (Comparison::LessOrEqual, _) => None,
        };
        truth.map(|truth| truth != test.is_negated)
    }

    /// The bounds of a long. If it is a constant away from a widened int, also that int.
    fn span(&self, value: Value) -> (Value, i64, i64) {
        let (base, offset) = self.graph.split_constant(value);
        match (self.graph.integer(value), &self.graph[base]) {
            (Some(constant), _) => (value, constant, constant),
            (_, Node { op: Op::Convert(_), inputs, .. })
                if self.graph.kind(inputs[0]) == Kind::Int && i32::try_from(offset).is_ok() =>
            {
                let ty = self.graph[inputs[0]].ty;
                (inputs[0], i64::from(ty.min) + offset, i64::from(ty.max) + offset)
            }
            _ => (value, i64::MIN, i64::MAX),
        }
    }

    fn is_element_of(&self, value: Value, array: Value) -> bool {
        let node = &self.graph[self.graph.base(value)];
        matches!(node.op, Op::Load(access) if access.is_plain())
            && self.graph.base(node.inputs[0]) == self.graph.base(array)
    }

    /// Whether two values that are not the same node are surely unequal.
    pub(super) fn are_different(&self, left: Value, right: Value) -> bool {
        let graph = &self.graph;
        let (a, b) = (graph[left].ty, graph[right].ty);
        let (left, right) = (graph.base(left), graph.base(right));
        // A new object differs from everything that was there before it.
        let is_newer = |new: Value, old: Value| {
            let was_there = graph[old].op.is_constant() || old < new && graph[old].op != Op::Phi;
            matches!(graph[new].op, Op::New(_) | Op::NewArray(_)) && was_there
        };
        let is_not =
            |object: Type, other: Type| other.class.is_some_and(|class| object.is_instance_of(class) == Some(false));
        let has_other_class = |id: Value, class: Value| match (graph[id].op, graph[class].op) {
            (Op::ClassOf, Op::Metadata(class)) => {
                is_not(Type::exactly(self.knowledge.class(class)), self.type_of(graph[id].inputs[0]))
            }
            _ => false,
        };
        let has_other_bits = |value: Value, constant: Value| {
            let is_union = graph[value].op == Op::Binary(Binary::Java(Operator::Or));
            let set = is_union.then(|| graph.integer(graph[value].inputs[1])).flatten();
            set.zip(graph.integer(constant)).is_some_and(|(set, constant)| set & !constant != 0)
        };
        graph[left].op.is_constant() && graph[right].op.is_constant()
            || a.max < b.min
            || b.max < a.min
            || a.is_non_null && graph.is_null(right)
            || (a.is_non_null || b.is_non_null) && (is_not(a, b) || is_not(b, a))
            || is_newer(left, right)
            || is_newer(right, left)
            || has_other_class(left, right)
            || has_other_bits(left, right)
    }

    /// Whether a condition holds here, if that is known.
    pub fn decide(&mut self, condition: Condition) -> Option<bool> {
        let condition = self.canonical(condition);
        self.evaluate(condition).or_else(|| self.recall(condition).map(|known| known.0))
    }

    fn recall(&self, condition: Condition) -> Option<(bool, Option<Value>)> {
        let (truth, guard) = self.conditions.get(&self.key(condition), self)?;
        Some((truth != condition.test.is_negated, guard))
    }

    /// Records that a canonical condition holds.
    fn learn(&mut self, condition: Condition, guard: Option<Value>) {
        let Condition { test, left, right } = condition;
        if test.comparison == Comparison::Threw {
            return;
        }
        self.conditions.insert(self.key(condition), self.block(), (!test.is_negated, guard));
        let (value, ty) = match (test.comparison, test.is_negated, self.graph[left].op, self.graph[right].op) {
            (Comparison::Equal, true, ..) if self.graph.is_null(right) => (left, Type::REFERENCE.non_null()),
            (Comparison::Equal, false, Op::ClassOf, Op::Metadata(class)) => {
                (self.graph[left].inputs[0], Type::exactly(self.knowledge.class(class)))
            }
            (Comparison::Instance(class) | Comparison::Castable(class), false, ..) => {
                (left, Type::instance(self.knowledge.class(class)))
            }
            _ => return,
        };
        self.refine(value, ty, guard);
    }

    /// Leaves by `exit` unless the condition holds. Gives what the nodes that rely on it must stay after.
    /// If it never holds, the code from here on is unreachable.
    pub fn guard(&mut self, condition: Condition, exit: impl FnOnce(&mut Self) -> Exit) -> Option<Value> {
        let condition = self.canonical(condition);
        match (self.evaluate(condition), self.recall(condition)) {
            (Some(true), _) => None,
            (None, Some((true, guard))) => guard.or_else(|| Some(self.anchor())),
            (None, None) => {
                let node = Node::new(Op::Guard(condition.test), &[condition.left, condition.right], Type::VOID);
                let node = node.leaving(exit(self));
                let guard = Some(self.append(node));
                self.learn(condition, guard);
                guard
            }
            _ => {
                let exit = exit(self);
                self.terminate(Terminator::Exit(exit));
                None
            }
        }
    }

    pub fn anchor(&mut self) -> Value {
        self.append(Node::new(Op::Anchor, &[], Type::VOID))
    }

    /// Ends the path, and gives those on which the condition holds and on which it does not.
    pub fn branch(&mut self, condition: Condition, frequencies: [f32; 2]) -> [Option<Path>; 2] {
        if let Some(truth) = self.decide(condition) {
            return [true, false].map(|side| self.path.take_if(|_| side == truth));
        }
        let condition = self.canonical(condition);
        let mut paths =
            self.split(&frequencies, |targets| Terminator::Branch(condition, [targets[0], targets[1]])).into_iter();
        [condition, condition.negated()].map(|known| {
            self.resume(paths.next()?);
            self.learn(known, None);
            self.path.take()
        })
    }
}

/// `left < right`, or also unordered if `or_unordered`.
fn less(left: Value, right: Value, or_unordered: bool) -> Condition {
    match or_unordered {
        true => Condition::new(Comparison::LessOrEqual, right, left).negated(),
        false => Condition::new(Comparison::Less, left, right),
    }
}
