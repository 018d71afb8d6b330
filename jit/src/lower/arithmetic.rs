//! Arithmetic and conversions. Cranelift runs without its optimiser, so multiplying and dividing by constants is reduced here.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use merapi_runtime::classfile::BasicType;
use merapi_runtime::classfile::bytecode::Operator;

use super::{Lowering, machine_type};
use crate::ir::{Binary, Node, Op, Unary};

impl Lowering<'_> {
    pub(super) fn type_of(&self, value: clif::Value) -> clif::Type {
        self.builder.func.dfg.value_type(value)
    }

    pub(super) fn arithmetic(&mut self, node: &Node) -> clif::Value {
        let inputs: smallvec::SmallVec<[_; 3]> = node.inputs.iter().map(|&input| self.get(input)).collect();
        let ty = machine_type(node.ty.kind.expect("arithmetic has a result"));
        match (node.op, &inputs[..]) {
            (Op::Binary(Binary::Java(operator @ (Operator::Div | Operator::Rem))), &[left, right]) if ty.is_int() => {
                self.divide(operator, left, right, node)
            }
            (Op::Binary(Binary::Java(Operator::Mul)), &[left, right]) if ty.is_int() => {
                self.multiply(left, right, self.graph.integer(node.inputs[1]))
            }
            (Op::Binary(operator), &[left, right]) => self.binary(operator, left, right),
            (Op::Unary(operator), &[value]) => self.unary(operator, value, ty),
            (Op::Convert(to), &[value]) => self.convert(value, to, ty),
            (Op::Compare(unordered), &[left, right]) => self.compare(left, right, unordered),
            (Op::MultiplyAdd, &[a, b, c]) => self.ins().fma(a, b, c),
            (op, _) => panic!("{op:?} has the wrong number of inputs"),
        }
    }

    /// Cranelift masks shift counts as Java does, and its `fmin` and `fmax` treat NaN and zero as `Math` does.
    pub(super) fn binary(&mut self, operator: Binary, left: clif::Value, right: clif::Value) -> clif::Value {
        let (is_float, ins) = (self.type_of(left).lane_type().is_float(), self.ins());
        match (operator, is_float) {
            (Binary::Java(Operator::Add), false) => ins.iadd(left, right),
            (Binary::Java(Operator::Sub), false) => ins.isub(left, right),
            (Binary::Java(Operator::Mul), false) => ins.imul(left, right),
            (Binary::Java(Operator::Add), true) => ins.fadd(left, right),
            (Binary::Java(Operator::Sub), true) => ins.fsub(left, right),
            (Binary::Java(Operator::Mul), true) => ins.fmul(left, right),
            (Binary::Java(Operator::Div), _) => ins.fdiv(left, right),
            (Binary::Java(Operator::Rem), _) => panic!("the remainder of floats is a leaf"),
            (Binary::Java(Operator::Shl), _) => ins.ishl(left, right),
            (Binary::Java(Operator::Shr), _) => ins.sshr(left, right),
            (Binary::Java(Operator::Ushr), _) => ins.ushr(left, right),
            (Binary::Java(Operator::And), _) => ins.band(left, right),
            (Binary::Java(Operator::Or), _) => ins.bor(left, right),
            (Binary::Java(Operator::Xor), _) => ins.bxor(left, right),
            (Binary::Min, false) => ins.smin(left, right),
            (Binary::Max, false) => ins.smax(left, right),
            (Binary::Min, true) => ins.fmin(left, right),
            (Binary::Max, true) => ins.fmax(left, right),
            (Binary::RotateLeft, _) => ins.rotl(left, right),
            (Binary::MultiplyHigh, _) => ins.smulhi(left, right),
        }
    }

    pub(super) fn unary(&mut self, operator: Unary, value: clif::Value, ty: clif::Type) -> clif::Value {
        let ins = self.ins();
        let result = match operator {
            Unary::Negate if ty.lane_type().is_float() => ins.fneg(value),
            Unary::Negate => ins.ineg(value),
            Unary::Absolute if ty.lane_type().is_float() => ins.fabs(value),
            Unary::Absolute => ins.iabs(value),
            Unary::SquareRoot => ins.sqrt(value),
            Unary::Floor => ins.floor(value),
            Unary::Ceiling => ins.ceil(value),
            Unary::RoundToEven => ins.nearest(value),
            Unary::CountOnes => ins.popcnt(value),
            Unary::LeadingZeros => ins.clz(value),
            Unary::TrailingZeros => ins.ctz(value),
            Unary::ReverseBytes => ins.bswap(value),
            Unary::Reinterpret => self.reinterpret(value, ty),
        };
        if self.type_of(result) == ty { result } else { self.ins().ireduce(ty, result) }
    }

    fn convert(&mut self, value: clif::Value, to: BasicType, ty: clif::Type) -> clif::Value {
        let from = self.type_of(value);
        match to {
            BasicType::Boolean => self.ins().band_imm_u(value, 1),
            BasicType::Byte | BasicType::Short | BasicType::Char => {
                let narrow = self.ins().ireduce(if to == BasicType::Byte { types::I8 } else { types::I16 }, value);
                if to == BasicType::Char { self.ins().uextend(ty, narrow) } else { self.ins().sextend(ty, narrow) }
            }
            _ => match (from.is_float(), ty.is_float(), from.bits() < ty.bits()) {
                (false, false, true) => self.ins().sextend(ty, value),
                (false, false, false) => self.ins().ireduce(ty, value),
                (false, true, _) => self.ins().fcvt_from_sint(ty, value),
                (true, false, _) => self.ins().fcvt_to_sint_sat(ty, value),
                (true, true, true) => self.ins().fpromote(ty, value),
                (true, true, false) => self.ins().fdemote(ty, value),
            },
        }
    }

    fn compare(&mut self, left: clif::Value, right: clif::Value, unordered: i8) -> clif::Value {
        // With floats, the side that NaN belongs to is the negation of the other side's `<=`.
        let mut is_less = |left, right, or_unordered: bool| {
            let flag = match (self.type_of(left).is_float(), or_unordered) {
                (false, _) => self.ins().icmp(IntCC::SignedLessThan, left, right),
                (true, false) => self.ins().fcmp(FloatCC::LessThan, left, right),
                (true, true) => {
                    let flag = self.ins().fcmp(FloatCC::LessThanOrEqual, right, left);
                    self.ins().bxor_imm_u(flag, 1)
                }
            };
            self.ins().uextend(types::I32, flag)
        };
        let (above, below) = (is_less(right, left, unordered > 0), is_less(left, right, unordered < 0));
        self.ins().isub(above, below)
    }

    /// A shift and a sum are quicker than a product.
    fn multiply(&mut self, left: clif::Value, right: clif::Value, constant: Option<i64>) -> clif::Value {
        match constant.filter(|&constant| constant > 2).map(i64::cast_unsigned) {
            Some(factor) if (factor - 1).is_power_of_two() => {
                let shifted = self.ins().ishl_imm_u(left, i64::from(factor.ilog2()));
                self.ins().iadd(left, shifted)
            }
            Some(factor) if (factor + 1).is_power_of_two() => {
                let shifted = self.ins().ishl_imm_u(left, i64::from(factor.ilog2() + 1));
                self.ins().isub(shifted, left)
            }
            _ => self.ins().imul(left, right),
        }
    }

    fn divide(&mut self, operator: Operator, left: clif::Value, right: clif::Value, node: &Node) -> clif::Value {
        let (ty, constant) = (self.type_of(left), self.graph.integer(node.inputs[1]));
        let [is_natural, divisor_is_natural] = [0, 1].map(|index| self.graph[node.inputs[index]].ty.min >= 0);
        match (
            operator,
            constant.filter(|constant| constant.unsigned_abs() > 1 && constant.unsigned_abs() < 1 << (ty.bits() - 1)),
        ) {
            (Operator::Div, Some(divisor)) => self.divide_by_constant(left, divisor, is_natural),
            (_, Some(divisor)) => {
                let quotient = self.divide_by_constant(left, divisor, is_natural);
                let product = match divisor > 0 && divisor.count_ones() == 1 {
                    true => self.ins().ishl_imm_u(quotient, i64::from(divisor.ilog2())),
                    false => self.ins().imul(quotient, right),
                };
                self.ins().isub(left, product)
            }
            (Operator::Div, None) if is_natural || divisor_is_natural => self.ins().sdiv(left, right),
            // `sdiv` traps where Java wraps: on the least value over -1.
            (Operator::Div, None) => {
                let (negates, one, negated) =
                    (self.ins().icmp_imm_s(IntCC::Equal, right, -1), self.ins().iconst(ty, 1), self.ins().ineg(left));
                let (left, right) = (self.ins().select(negates, negated, left), self.ins().select(negates, one, right));
                self.ins().sdiv(left, right)
            }
            (_, None) => self.ins().srem(left, right),
        }
    }

    /// Multiplies by the rounded-up reciprocal, as in Granlund and Montgomery's "Division by Invariant Integers".
    fn divide_by_constant(&mut self, value: clif::Value, divisor: i64, is_natural: bool) -> clif::Value {
        let (bits, magnitude) = (self.type_of(value).bits(), divisor.unsigned_abs());
        let log = (magnitude - 1).ilog2() + 1;
        if divisor > 0 && magnitude.is_power_of_two() {
            let sign = self.ins().sshr_imm_u(value, i64::from(bits - 1));
            let bias = self.ins().ushr_imm_u(sign, i64::from(bits - log));
            let biased = self.ins().iadd(value, bias);
            return self.ins().sshr_imm_u(biased, i64::from(log));
        }
        let multiplier = (1u128 << (bits + log - 1)) / u128::from(magnitude) + 1;
        let floor = if bits == 32 {
            let (wide, factor) =
                (self.ins().sextend(types::I64, value), self.ins().iconst(types::I64, multiplier as i64));
            let product = self.ins().imul(wide, factor);
            let shifted = self.ins().sshr_imm_u(product, i64::from(31 + log));
            self.ins().ireduce(types::I32, shifted)
        } else {
            let factor = self.ins().iconst(types::I64, multiplier as i64);
            let high = self.ins().smulhi(value, factor);
            let sum = self.ins().iadd(high, value);
            self.ins().sshr_imm_u(sum, i64::from(log - 1))
        };
        if is_natural && divisor > 0 {
            return floor;
        }
        let sign = self.ins().sshr_imm_u(value, i64::from(bits - 1));
        if divisor > 0 { self.ins().isub(floor, sign) } else { self.ins().isub(sign, floor) }
    }
}
