//! Loops over vectors.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder};
use merapi_runtime::classfile::bytecode::Operator;
use merapi_runtime::heap::layout::ARRAY_BASE;

use super::memory::{ANYWHERE, stored_type};
use super::{Lowering, POINTER};
use crate::ir::{Binary, Lane, Node, Op, VectorLoop};

impl Lowering<'_> {
    fn lanewise(&mut self, op: Op, left: clif::Value, right: clif::Value) -> clif::Value {
        match op {
            Op::Binary(operator) => self.binary(operator, left, right),
            Op::Unary(operator) => self.unary(operator, left, self.builder.func.dfg.value_type(left)),
            _ => panic!("{op:?} has no form for vectors"),
        }
    }

    pub(super) fn vector_loop(&mut self, body: &VectorLoop, node: &Node) -> Option<clif::Value> {
        let lane = stored_type(body.element);
        let ty = lane.by(VectorLoop::BYTES / lane.bytes()).expect("every number has a vector type");
        let inputs: Vec<clif::Value> = node.inputs.iter().map(|&input| self.get(input)).collect();
        let splat = |this: &mut Self, value: clif::Value| {
            let value = if lane.bits() < 32 { this.ins().ireduce(lane, value) } else { value };
            this.ins().splat(ty, value)
        };
        let invariant =
            |step: &Lane| if let Lane::Splat(input) = *step { Some(splat(self, inputs[input])) } else { None };
        let splats: Vec<Option<clif::Value>> = body.steps.iter().map(invariant).collect();
        // Adding the initial value into every lane would count it several times, so for those operations lanes start at zero.
        let counts = |op: Op| matches!(op, Op::Binary(Binary::Java(Operator::Add | Operator::Xor)));
        let initial = body.reduction.map(|(op, _)| if counts(op) { self.ins().iconst(lane, 0) } else { inputs[2] });
        let initial = initial.map(|initial| splat(self, initial));

        let [start, end] = [inputs[0], inputs[1]].map(|bound| {
            let wide = self.ins().sextend(POINTER, bound);
            self.ins().ishl_imm_u(wide, i64::from(body.element.size_shift()))
        });
        let (turn, done) = (self.builder.create_block(), self.builder.create_block());
        let position = self.builder.append_block_param(turn, POINTER);
        let mut sum = initial.map(|_| self.builder.append_block_param(turn, ty));
        let total = initial.map(|_| self.builder.append_block_param(done, ty));
        let go_on = |this: &mut Self, position: clif::Value, sum: Option<clif::Value>| {
            let arguments: Vec<BlockArg> = [position].into_iter().chain(sum).map(BlockArg::from).collect();
            let is_finished = this.ins().icmp(IntCC::Equal, position, end);
            this.ins().brif(is_finished, done, &arguments[1..], turn, &arguments);
        };
        go_on(self, start, initial);
        self.switch_to(turn);
        for copy in 0..VectorLoop::UNROLLING {
            let vectors = self.vector_steps(body, ty, (&inputs, &splats), (position, copy * VectorLoop::BYTES));
            sum = body.reduction.zip(sum).map(|((op, term), sum)| self.lanewise(op, sum, vectors[term]));
        }
        let next = self.ins().iadd_imm_u(position, i64::from(VectorLoop::BYTES * VectorLoop::UNROLLING));
        go_on(self, next, sum);
        self.switch_to(done);

        let ((op, _), total) = body.reduction.zip(total)?;
        Some((0..ty.lane_count() as u8).fold(inputs[2], |result, index| {
            let part = self.ins().extractlane(total, index);
            self.lanewise(op, result, part)
        }))
    }

    fn vector_steps(
        &mut self,
        body: &VectorLoop,
        ty: clif::Type,
        (inputs, splats): (&[clif::Value], &[Option<clif::Value>]),
        (position, displacement): (clif::Value, u32),
    ) -> Vec<clif::Value> {
        let (mut vectors, displacement) = (Vec::<clif::Value>::new(), (ARRAY_BASE as u32 + displacement) as i32);
        for (&step, &splat) in body.steps.iter().zip(splats) {
            vectors.push(match step {
                Lane::Splat(_) => splat.expect("it was made before the loop"),
                Lane::Load { array, offset } => {
                    let address = self.ins().iadd(inputs[array], position);
                    self.ins().load(ty, ANYWHERE, address, displacement + (offset << body.element.size_shift()))
                }
                Lane::Store { array, value } => {
                    let address = self.ins().iadd(inputs[array], position);
                    self.ins().store(ANYWHERE, vectors[value], address, displacement);
                    vectors[value]
                }
                Lane::Compute(op @ Op::Binary(Binary::Java(operator)), shifted, count) if operator.is_shift() => {
                    self.lanewise(op, vectors[shifted], inputs[count])
                }
                Lane::Compute(op, left, right) => self.lanewise(op, vectors[left], vectors[right]),
            });
        }
        vectors
    }
}
