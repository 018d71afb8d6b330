//! Constant folding, algebra and the ranges of ints.

use merapi_runtime::classfile::bytecode::Operator::{self, *};
use merapi_runtime::classfile::{BasicType, Kind};

use super::Builder;
use crate::ir::{Binary, Node, Op, Type, Unary, Value};

impl Builder<'_, '_> {
    pub fn binary(&mut self, operator: Operator, left: Value, right: Value) -> Value {
        self.node(Op::Binary(Binary::Java(operator)), &[left, right], Type::of(self.graph.kind(left)))
    }

    pub fn binary_with(&mut self, operator: Operator, left: Value, right: i64) -> Value {
        let right = self.constant(if operator.is_shift() { Kind::Int } else { self.graph.kind(left) }, right as u64);
        self.binary(operator, left, right)
    }

    pub fn convert(&mut self, value: Value, to: BasicType) -> Value {
        self.node(Op::Convert(to), &[value], Type::stored(to))
    }

    /// The value as it reads back from a place of this type.
    pub fn narrow(&mut self, value: Value, to: BasicType) -> Value {
        if to.kind() == Some(Kind::Int) && to != BasicType::Int { self.convert(value, to) } else { value }
    }

    pub(super) fn is_power_of_two(&self, value: Value) -> bool {
        self.graph.integer(value).is_some_and(|constant| constant > 0 && constant.count_ones() == 1)
    }

    /// Gives a simpler value for the node, or else may put the node in a better form.
    pub(super) fn fold(&mut self, node: &mut Node) -> Option<Value> {
        let first = *node.inputs.first()?;
        match node.op {
            Op::Binary(Binary::Java(operator)) if matches!(node.ty.kind, Some(Kind::Int | Kind::Long)) => {
                self.fold_integers(operator, node)
            }
            Op::Binary(operator @ (Binary::Min | Binary::Max)) if node.ty.kind == Some(Kind::Int) => {
                let (a, b) = (self.graph[first].ty, self.graph[node.inputs[1]].ty);
                let pick = if operator == Binary::Min { i32::min } else { i32::max };
                node.ty = Type::between(pick(a.min, b.min), pick(a.max, b.max));
                let is_ordered = a.max <= b.min || b.max <= a.min;
                is_ordered.then(|| node.inputs[usize::from((a.max <= b.min) != (operator == Binary::Min))])
            }
            Op::Unary(Unary::Negate) => {
                self.graph.integer(first).map(|a| self.constant(self.graph.kind(first), a.wrapping_neg() as u64))
            }
            Op::Unary(Unary::Reinterpret) if let Op::Constant(bits) = self.graph[first].op => {
                Some(self.constant(node.ty.kind?, bits))
            }
            Op::Unary(Unary::Reinterpret) if self.graph[first].op == node.op => Some(self.graph[first].inputs[0]),
            Op::Convert(to) => self.fold_conversion(first, to),
            Op::Compare(_) => {
                let (left, right) = self.graph.integer(first).zip(self.graph.integer(node.inputs[1]))?;
                Some(self.int(left.cmp(&right) as i32))
            }
            Op::Select(_) => self.fold_select(node),
            Op::Load(access) if access.is_plain() && matches!(self.graph[self.graph.base(first)].op, Op::Box(_)) => {
                Some(self.graph[self.graph.base(first)].inputs[0])
            }
            Op::ClassOf => self.graph[first].ty.exact_class().map(|class| self.class_id(class)),
            Op::MirrorOf if let Op::Metadata(class) = self.graph[first].op => {
                Some(self.node(Op::Mirror(class), &[], node.ty))
            }
            Op::Length => match self.graph[self.graph.base(first)].op {
                Op::NewArray(_) => Some(self.graph[self.graph.base(first)].inputs[0]),
                Op::Object(array) => self.knowledge.length(array).map(|length| self.int(length)),
                _ => None,
            },
            _ => None,
        }
        .or_else(|| {
            let is_settled = node.ty.kind == Some(Kind::Int) && node.ty.min == node.ty.max && node.op.is_pure();
            is_settled.then(|| self.int(node.ty.min))
        })
    }

    fn fold_conversion(&mut self, value: Value, to: BasicType) -> Option<Value> {
        let from = &self.graph[value];
        if from.ty.kind == Some(Kind::Int) && to.kind() == Some(Kind::Int) && from.ty.fits(Type::stored(to)) {
            return Some(value);
        }
        if to == BasicType::Int
            && from.op == Op::Convert(BasicType::Long)
            && self.graph.kind(from.inputs[0]) == Kind::Int
        {
            return Some(from.inputs[0]);
        }
        let constant = self.graph.integer(value)?;
        let bits = match to {
            BasicType::Boolean => constant as u64 & 1,
            BasicType::Byte => constant as i8 as u64,
            BasicType::Char => u64::from(constant as u16),
            BasicType::Short => constant as i16 as u64,
            BasicType::Float => (constant as f32).to_bits().into(),
            BasicType::Double => (constant as f64).to_bits(),
            _ => constant as u64,
        };
        Some(self.constant(to.kind()?, bits))
    }

    /// The operands of a node that applies this operator.
    fn operands_of(&self, operator: Operator, value: Value) -> Option<(Value, Value)> {
        let node = &self.graph[value];
        (node.op == Op::Binary(Binary::Java(operator))).then(|| (node.inputs[0], node.inputs[1]))
    }

    /// `a`, if the two are `a - b` and `b`.
    fn minuend(&self, difference: Value, addend: Value) -> Option<Value> {
        self.operands_of(Sub, difference).filter(|operands| operands.1 == addend).map(|operands| operands.0)
    }

    /// `a` and `n`, if the two are `a << n` and `a >>> -n`.
    fn rotation(&self, high: Value, low: Value) -> Option<[Value; 2]> {
        let ((value, count), (other, rest)) = self.operands_of(Shl, high).zip(self.operands_of(Ushr, low))?;
        let is_whole = |bits: i64| bits % if self.graph.kind(value) == Kind::Int { 32 } else { 64 } == 0;
        let is_opposite = |count: Value, rest: Value| match self.graph.integer(count).zip(self.graph.integer(rest)) {
            Some((count, rest)) => is_whole(count + rest),
            None if self.graph[rest].op == Op::Unary(Unary::Negate) => self.graph[rest].inputs[0] == count,
            None => self.minuend(rest, count).and_then(|bits| self.graph.integer(bits)).is_some_and(is_whole),
        };
        (value == other && (is_opposite(count, rest) || is_opposite(rest, count))).then_some([value, count])
    }

    fn fold_integers(&mut self, operator: Operator, node: &mut Node) -> Option<Value> {
        let kind = node.ty.kind?;
        if matches!(operator, Add | Mul | And | Or | Xor) {
            node.inputs.sort_by_key(|&input| (self.graph[input].op.is_constant(), input));
        }
        let (left, right) = (node.inputs[0], node.inputs[1]);
        if kind == Kind::Int {
            node.ty = node.ty.meet(range(operator, self.graph[left].ty, self.graph[right].ty));
        }
        let Some(mut constant) = self.graph.integer(right) else {
            return match operator {
                Sub | Xor if left == right => Some(self.constant(kind, 0)),
                And | Or if left == right => Some(left),
                Or if let Some(rotation) = self.rotation(left, right).or_else(|| self.rotation(right, left)) => {
                    Some(self.node(Op::Binary(Binary::RotateLeft), &rotation, Type::of(kind)))
                }
                Add => self.minuend(left, right).or_else(|| self.minuend(right, left)),
                Sub if let ((base, more), (other, less)) =
                    (self.graph.split_constant(left), self.graph.split_constant(right))
                    && base == other =>
                {
                    Some(self.constant(kind, more.wrapping_sub(less) as u64))
                }
                _ => None,
            };
        };
        if operator.is_shift() {
            constant &= if kind == Kind::Int { 31 } else { 63 };
        }
        if let Some(left) = self.graph.integer(left) {
            return evaluate(kind, operator, left, constant).map(|result| self.constant(kind, result as u64));
        }
        let (ty, is_power) = (self.graph[left].ty, self.is_power_of_two(right));
        let is_natural = kind == Kind::Int && ty.min >= 0;
        match (operator, constant) {
            (Add | Sub | Or | Xor | Shl | Shr | Ushr, 0) | (Mul | Div, 1) | (And, -1) => Some(left),
            (Mul | And, 0) | (Rem, 1 | -1) => Some(self.constant(kind, 0)),
            (Mul | Div, -1) => Some(self.node(Op::Unary(Unary::Negate), &[left], Type::of(kind))),
            (Sub, _) => Some(self.binary_with(Add, left, constant.wrapping_neg())),
            (Mul, _) if is_power => Some(self.binary_with(Shl, left, constant.trailing_zeros().into())),
            (Div, _) if is_power && is_natural => Some(self.binary_with(Shr, left, constant.trailing_zeros().into())),
            (Rem, _) if is_power && is_natural => Some(self.binary_with(And, left, constant - 1)),
            (And, _) if is_natural && i64::from(ty.max) <= constant && constant & constant.wrapping_add(1) == 0 => {
                Some(left)
            }
            (Add | Mul | And | Or | Xor, _) if self.graph[left].op == node.op => {
                let (inner, earlier) = (self.graph[left].inputs[0], self.graph.integer(self.graph[left].inputs[1])?);
                Some(self.binary_with(operator, inner, evaluate(kind, operator, earlier, constant)?))
            }
            _ => None,
        }
    }
}

/// Ints are given with their sign extended, and a shift count is already masked. `None` for a division by zero.
fn evaluate(kind: Kind, operator: Operator, left: i64, right: i64) -> Option<i64> {
    Some(match operator {
        Add => left.wrapping_add(right),
        Sub => left.wrapping_sub(right),
        Mul => left.wrapping_mul(right),
        Div | Rem if right == 0 => return None,
        Div => left.wrapping_div(right),
        Rem => left.wrapping_rem(right),
        Shl => left << right,
        Shr => left >> right,
        Ushr if kind == Kind::Int => i64::from(left as u32 >> right),
        Ushr => (left as u64 >> right) as i64,
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
    })
}

fn range(operator: Operator, left: Type, right: Type) -> Type {
    let [a, b, c, d] = [left.min, left.max, right.min, right.max].map(i64::from);
    let count = (c == d).then_some(c & 31);
    match (operator, count) {
        (Add, _) => Type::within(a + c, b + d),
        (Sub, _) => Type::within(a - d, b - c),
        (Mul, _) => {
            let products = [a * c, a * d, b * c, b * d];
            Type::within(products.into_iter().fold(i64::MAX, i64::min), products.into_iter().fold(i64::MIN, i64::max))
        }
        (Div, _) if c > 0 => Type::within(a.min(0) / c, b.max(0) / c),
        (Rem, _) if c > 0 => Type::within(if a >= 0 { 0 } else { 1 - d }, d - 1),
        (And, _) if a >= 0 && c >= 0 => Type::within(0, b.min(d)),
        (And, _) if a >= 0 || c >= 0 => Type::within(0, if a >= 0 { b } else { d }),
        (Or | Xor, _) if a >= 0 && c >= 0 => Type::within(0, (b.max(d) as u64 + 1).next_power_of_two() as i64 - 1),
        (Shl, Some(count)) => Type::within(a << count, b << count),
        (Shr, Some(count)) => Type::within(a >> count, b >> count),
        (Ushr, Some(count)) if a >= 0 => Type::within(a >> count, b >> count),
        (Ushr, Some(count @ 1..)) => Type::within(0, i64::from(u32::MAX) >> count),
        (Shr | Ushr, _) if a >= 0 => Type::within(0, b),
        _ => Type::INT,
    }
}
