//! Loops over vectors: a main one that holds the steps several times, and a short one for what that leaves.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, types};
use merapi_runtime::classfile::bytecode::Operator::{Add, Mul, Xor};
use merapi_runtime::heap::layout::ARRAY_BASE;
use smallvec::SmallVec;

use super::memory::{ANYWHERE, stored_type};
use super::{Lowering, POINTER};
use crate::ir::{Binary, Lane, Node, Op, Reduction, Step, VectorLoop};

/// The lanes of a step, those of the lowest address first.
type Vectors = SmallVec<[clif::Value; 4]>;

/// What is worked out before the loops.
struct Setting<'a> {
    body: &'a VectorLoop,
    inputs: Vec<clif::Value>,
    /// By step: its vector if that never changes, the address of its first lane, or what the accumulator is multiplied by.
    prepared: Vec<Option<clif::Value>>,
}

pub(super) fn vector_of(lane: clif::Type) -> clif::Type {
    lane.by(VectorLoop::BYTES / lane.bytes()).expect("every number has a vector type")
}

fn power(factor: i64, exponent: u32) -> i64 {
    (factor as i32).wrapping_pow(exponent).into()
}

impl Lowering<'_> {
    pub(super) fn vector_loop(&mut self, body: &VectorLoop, node: &Node) -> Option<clif::Value> {
        let inputs: Vec<clif::Value> = node.inputs.iter().map(|&input| self.get(input)).collect();
        let (start, done) = (body.reduction.map(|_| inputs[1]), self.builder.create_block());
        let result = start.map(|start| self.builder.append_block_param(done, self.type_of(start)));
        let (turns, entered) = (self.widen(inputs[0]), self.builder.create_block());
        self.ins().brif(turns, entered, &[], done, start.map(BlockArg::from).as_slice());
        self.switch_to(entered);

        let prepared = body.steps.iter().map(|&step| self.prepare(body, step, &inputs)).collect();
        let setting = Setting { body, inputs, prepared };
        let mut state: Vectors = [self.ins().iconst(POINTER, 0)].into_iter().collect();
        state.extend(body.reduction.zip(start).into_iter().flat_map(|(how, start)| self.spread(body, how, start)));
        if body.copies() > 1 {
            let bulk = self.ins().band_imm_s(turns, -i64::from(body.lanes() * body.copies()));
            state = self.repeat_widely(&setting, bulk, state);
        }
        state = self.repeat(&setting, 1, turns, &state);
        let total = body.reduction.map(|reduction| self.gather(body, reduction, &state[1..]));
        self.ins().jump(done, total.map(BlockArg::from).as_slice());
        self.switch_to(done);
        result
    }

    fn splat(&mut self, lane: clif::Type, value: clif::Value) -> clif::Value {
        let value = if self.type_of(value) == lane { value } else { self.ins().ireduce(lane, value) };
        self.ins().splat(vector_of(lane), value)
    }

    fn splat_constant(&mut self, lane: clif::Type, value: i64) -> clif::Value {
        let value = self.ins().iconst(POINTER, value);
        self.splat(lane, value)
    }

    fn prepare(&mut self, body: &VectorLoop, step: Step, inputs: &[clif::Value]) -> Option<clif::Value> {
        // Going down, a vector ends at the element of its first turn.
        let (lane, back) =
            (stored_type(step.element), if body.direction < 0 { 1 - i64::from(body.lanes()) } else { 0 });
        Some(match step.lane {
            Lane::Splat(input) => self.splat(lane, inputs[input]),
            Lane::Constant(value) => self.splat_constant(lane, value),
            Lane::Counter(input) => self.ins().iadd_imm_s(inputs[input], back),
            Lane::Accumulator => {
                let factor = body.reduction.map(|reduction| reduction.factor).filter(|&factor| factor != 1)?;
                self.splat_constant(lane, power(factor, body.lanes()))
            }
            Lane::Load(place) | Lane::Store(place, _) => {
                let (index, shift) = (self.widen(inputs[place.index]), i64::from(step.element.size_shift()));
                let offset = self.ins().ishl_imm_u(index, shift);
                let element = self.ins().iadd(inputs[place.array], offset);
                self.ins().iadd_imm_s(element, ARRAY_BASE as i64 + (back << shift))
            }
            _ => return None,
        })
    }

    /// The accumulator's first vectors. The start is in the lane of the last turn, and in others where that does no harm.
    fn spread(&mut self, body: &VectorLoop, reduction: Reduction, start: clif::Value) -> Vectors {
        let (lane, count) = (self.type_of(start), vector_of(self.type_of(start)).lane_count());
        let filler = match reduction.op {
            Op::Binary(Binary::Java(Add | Xor)) => self.splat_constant(lane, 0),
            Op::Binary(Binary::Java(Mul)) => self.splat_constant(lane, 1),
            _ => self.splat(lane, start),
        };
        let mut vectors: Vectors = smallvec::smallvec![filler; (body.lanes() / count) as usize];
        let last = if body.direction > 0 { body.lanes() - 1 } else { 0 };
        vectors[(last / count) as usize] = self.ins().insertlane(filler, start, (last % count) as u8);
        vectors
    }

    /// Combines the accumulator's lanes in the order of their turns.
    fn gather(
        &mut self,
        body: &VectorLoop,
        Reduction { op, factor, .. }: Reduction,
        vectors: &[clif::Value],
    ) -> clif::Value {
        let combine = |this: &mut Self, mut parts: Vectors, weight: Option<clif::Value>| {
            if body.direction < 0 {
                parts.reverse();
            }
            parts[1..].iter().fold(parts[0], |total, &part| {
                let total = weight.map_or(total, |weight| this.ins().imul(total, weight));
                this.lanewise(op, [total, part, part])
            })
        };
        let count = self.type_of(vectors[0]).lane_count();
        let weight = (factor != 1).then(|| self.splat_constant(types::I32, power(factor, count)));
        let vector = combine(self, vectors.into(), weight);
        let lanes = (0..count as u8).map(|index| self.ins().extractlane(vector, index)).collect();
        let weight = (factor != 1).then(|| self.ins().iconst(types::I32, i64::from(factor as u32)));
        combine(self, lanes, weight)
    }

    /// Runs the main loop. An accumulator whose operation is slow gets a twin for each copy of the steps.
    fn repeat_widely(&mut self, setting: &Setting, turns: clif::Value, mut state: Vectors) -> Vectors {
        let (body, size) = (setting.body, state.len() - 1);
        let slow = body.reduction.filter(|_| self.type_of(state[1]).lane_type().is_float());
        // Only the least or greatest float is accumulated, so the start may be in every twin.
        for _ in (1..body.copies()).filter(|_| slow.is_some()) {
            state.extend(Vectors::from(&state[1..=size]));
        }
        state = self.repeat(setting, body.copies(), turns, &state);
        for (index, twin) in state.drain(1 + size..).collect::<Vectors>().into_iter().enumerate() {
            let own = &mut state[1 + index % size];
            *own = slow.map_or(*own, |reduction| self.lanewise(reduction.op, [*own, twin, twin]));
        }
        state
    }

    /// Runs until `turns` have been made. The state is the position, in elements, and the accumulator.
    fn repeat(&mut self, setting: &Setting, copies: u32, turns: clif::Value, state: &[clif::Value]) -> Vectors {
        let (body, blocks) = (setting.body, [(); 2].map(|()| self.builder.create_block()));
        let [mut current, last] = blocks.map(|block| -> Vectors {
            state.iter().map(|&value| self.builder.append_block_param(block, self.type_of(value))).collect()
        });
        let end = if body.direction > 0 { turns } else { self.ins().ineg(turns) };
        let go_on = |this: &mut Self, state: &[clif::Value]| {
            let arguments: Vec<BlockArg> = state.iter().copied().map(BlockArg::from).collect();
            let has_more = this.ins().icmp(IntCC::NotEqual, state[0], end);
            this.ins().brif(has_more, blocks[0], &arguments, blocks[1], &arguments);
        };
        go_on(self, state);
        self.switch_to(blocks[0]);
        let advance = i64::from(body.lanes()) * body.direction;
        for copy in 0..i64::from(copies) {
            let mut made: Vec<Vectors> = Vec::new();
            for index in 0..body.steps.len() {
                made.push(self.step(setting, index, &made, &current, copy * advance));
            }
            body.reduction.inspect(|reduction| {
                // With twins, the next one comes to the front.
                let next = &made[reduction.next];
                current[1..=next.len()].copy_from_slice(next);
                current[1..].rotate_left(next.len());
            });
        }
        current[0] = self.ins().iadd_imm_s(current[0], advance * i64::from(copies));
        go_on(self, &current);
        self.switch_to(blocks[1]);
        last
    }

    /// Makes the vectors of a step, `ahead` elements past the position.
    fn step(
        &mut self,
        setting: &Setting,
        index: usize,
        made: &[Vectors],
        state: &[clif::Value],
        ahead: i64,
    ) -> Vectors {
        let (Step { lane, element }, prepared) = (setting.body.steps[index], setting.prepared[index]);
        let (ty, shift) = (vector_of(stored_type(element)), i64::from(element.size_shift()));
        let parts = 0..(setting.body.lanes() / ty.lane_count()) as usize;
        let address = |this: &mut Self, base: clif::Value, part: usize| {
            let offset = if shift == 0 { state[0] } else { this.ins().ishl_imm_u(state[0], shift) };
            (this.ins().iadd(base, offset), (ahead << shift) as i32 + part as i32 * VectorLoop::BYTES as i32)
        };
        let make = |part: usize| match (lane, prepared) {
            (Lane::Splat(_) | Lane::Constant(_), Some(vector)) => vector,
            (Lane::Accumulator, weight) => weight.map_or(state[1 + part], |by| self.ins().imul(state[1 + part], by)),
            (Lane::Counter(_), Some(start)) => self.count(start, state[0], ahead as i32 + part as i32 * 4),
            (Lane::Load(_), Some(base)) => {
                let (address, displacement) = address(self, base, part);
                self.ins().load(ty, ANYWHERE, address, displacement)
            }
            (Lane::Store(_, value), Some(base)) => {
                let (address, displacement) = address(self, base, part);
                self.ins().store(ANYWHERE, made[value][part], address, displacement);
                made[value][part]
            }
            (Lane::Compute(op @ Op::Binary(operator), [value, count, _]), _) if operator.takes_count() => {
                self.lanewise(op, [made[value][part], setting.inputs[count], setting.inputs[count]])
            }
            (Lane::Compute(op, operands), _) => self.lanewise(op, operands.map(|step| made[step][part])),
            (Lane::Select(test, steps), _) => self.blend(test, steps.map(|step| &made[step][..]), part),
            (Lane::Extend(step, is_signed), _) => self.extend(&made[step], part, is_signed),
            (Lane::Truncate(step), _) => self.truncate(&made[step], part, ty),
            (Lane::Convert(step), _) => self.convert_lanes(&made[step], part, ty),
            (_, None) => panic!("{lane:?} was not prepared"),
        };
        parts.map(make).collect()
    }
}
