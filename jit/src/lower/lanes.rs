//! Operations on the lanes of vectors. Where a step has several vectors, each function makes the one that is `part`.

use cranelift_codegen::ir::{self as clif, Endianness, InstBuilder, MemFlagsData, types};

use super::Lowering;
use super::conditions::condition_codes;
use super::vector::vector_of;
use crate::ir::{Binary, Op, Test};

impl Lowering<'_> {
    pub(super) fn lanewise(&mut self, op: Op, [first, second, third]: [clif::Value; 3]) -> clif::Value {
        match op {
            Op::Binary(Binary::RotateLeft) => {
                let rest = self.ins().ineg(second);
                let (high, low) = (self.ins().ishl(first, second), self.ins().ushr(first, rest));
                self.ins().bor(high, low)
            }
            Op::Binary(operator) => self.binary(operator, first, second),
            Op::Unary(operator) => self.unary(operator, first, self.type_of(first)),
            Op::MultiplyAdd => self.ins().fma(first, second, third),
            _ => panic!("{op:?} has no form for vectors"),
        }
    }

    fn recast(&mut self, vector: clif::Value, ty: clif::Type) -> clif::Value {
        let flags = MemFlagsData::new().with_endianness(Endianness::Little);
        if self.type_of(vector) == ty { vector } else { self.ins().bitcast(ty, flags, vector) }
    }

    /// Picks bytes of two vectors, by their number in both together.
    fn pick(&mut self, vectors: [clif::Value; 2], ty: clif::Type, source: impl Fn(u8) -> u8) -> clif::Value {
        let [low, high] = vectors.map(|vector| self.recast(vector, types::I8X16));
        let mask = self.builder.func.dfg.immediates.push((0..16).map(source).collect());
        let bytes = self.ins().shuffle(low, high, mask);
        self.recast(bytes, ty)
    }

    /// Four ints in a row, from the sum of the three arguments.
    pub(super) fn count(&mut self, start: clif::Value, position: clif::Value, ahead: i32) -> clif::Value {
        let position = self.ins().ireduce(types::I32, position);
        let first = self.ins().iadd(start, position);
        let offsets = self.builder.func.dfg.constants.insert((ahead..ahead + 4).flat_map(i32::to_le_bytes).collect());
        let (all, offsets) = (self.ins().splat(types::I32X4, first), self.ins().vconst(types::I32X4, offsets));
        self.ins().iadd(all, offsets)
    }

    pub(super) fn extend(&mut self, narrow: &[clif::Value], part: usize, is_signed: bool) -> clif::Value {
        let (vector, ins) = (narrow[part / 2], self.ins());
        match (is_signed, part % 2) {
            (true, 0) => ins.swiden_low(vector),
            (true, _) => ins.swiden_high(vector),
            (false, 0) => ins.uwiden_low(vector),
            (false, _) => ins.uwiden_high(vector),
        }
    }

    pub(super) fn truncate(&mut self, wide: &[clif::Value], part: usize, ty: clif::Type) -> clif::Value {
        let size = ty.lane_type().bytes() as u8;
        self.pick([wide[2 * part], wide[2 * part + 1]], ty, |byte| byte / size * 2 * size + byte % size)
    }

    pub(super) fn convert_lanes(&mut self, source: &[clif::Value], part: usize, ty: clif::Type) -> clif::Value {
        match (self.type_of(source[0]), ty) {
            (types::I32X4, types::F32X4) => self.ins().fcvt_from_sint(ty, source[part]),
            (types::F32X4, types::I32X4) => self.ins().fcvt_to_sint_sat(ty, source[part]),
            (types::F64X2, _) => {
                let halves = [2 * part, 2 * part + 1].map(|each| self.ins().fvdemote(source[each]));
                self.pick(halves, ty, |byte| byte / 8 * 16 + byte % 8)
            }
            (from, _) => {
                let both = source[part / 2];
                let pair = if part.is_multiple_of(2) { both } else { self.pick([both; 2], from, |byte| byte + 8) };
                if from == types::F32X4 {
                    return self.ins().fvpromote_low(pair);
                }
                let wide = self.ins().swiden_low(pair);
                self.ins().fcvt_from_sint(ty, wide)
            }
        }
    }

    pub(super) fn blend(
        &mut self,
        test: Test,
        [left, right, yes, no]: [&[clif::Value]; 4],
        part: usize,
    ) -> clif::Value {
        let (ty, (yes, no)) = (self.type_of(yes[0]), if test.is_negated { (no, yes) } else { (yes, no) });
        let mask = self.mask(test, [left, right], ty.lane_type().as_int(), part);
        let mask = self.recast(mask, ty);
        self.ins().bitselect(mask, yes[part], no[part])
    }

    /// Ones in the lanes where the comparison holds, whether or not the test is negated.
    fn mask(&mut self, test: Test, operands: [&[clif::Value]; 2], lane: clif::Type, part: usize) -> clif::Value {
        let (compared, (integer, float)) = (self.type_of(operands[0][0]).lane_type(), condition_codes(test.comparison));
        match (lane.half_width(), lane.double_width()) {
            (Some(half), _) if lane.bits() > compared.bits() => {
                let narrow = self.mask(test, operands, half, part / 2);
                self.extend(&[narrow], part % 2, true)
            }
            (_, Some(double)) if lane.bits() < compared.bits() => {
                let wide = [2 * part, 2 * part + 1].map(|each| self.mask(test, operands, double, each));
                self.truncate(&wide, 0, vector_of(lane))
            }
            _ if compared.is_float() => self.ins().fcmp(float, operands[0][part], operands[1][part]),
            _ => self.ins().icmp(integer, operands[0][part], operands[1][part]),
        }
    }
}
