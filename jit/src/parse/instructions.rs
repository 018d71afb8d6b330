//! The nodes for each instruction.

use merapi_runtime::classfile::bytecode::{Instruction, Operator};
use merapi_runtime::classfile::{BasicType, Constant, Kind};
use merapi_runtime::profile::Reason;
use merapi_runtime::{Class, link};

use super::Parser;
use crate::ir::{Binary, Node, Op, Type, Unary};
use crate::leaves::Leaf;

impl Parser<'_, '_, '_, '_> {
    pub(super) fn instruction(&mut self, instruction: Instruction<'_>) -> Option<()> {
        match instruction {
            Instruction::Nop => {}
            Instruction::Null => self.push_constant(Kind::Reference, 0),
            Instruction::Int(value) => self.push_constant(Kind::Int, value as u64),
            Instruction::Long(value) => self.push_constant(Kind::Long, value as u64),
            Instruction::Float(value) => self.push_constant(Kind::Float, value.to_bits().into()),
            Instruction::Double(value) => self.push_constant(Kind::Double, value.to_bits()),
            Instruction::Ldc(index) | Instruction::Ldc2(index) => self.pool_constant(index)?,
            Instruction::Load(_, index) => {
                self.push(self.variables[usize::from(index)].expect("the local has been set"))
            }
            Instruction::Store(kind, index) => {
                self.variables[usize::from(index) + kind.slots() - 1] = None;
                self.variables[usize::from(index)] = Some(self.pop(kind));
            }
            Instruction::Increment(index, amount) => {
                let local = &mut self.variables[usize::from(index)];
                *local = local.map(|value| self.builder.binary_with(Operator::Add, value, amount.into()));
            }
            Instruction::Shuffle(shuffle) => _ = shuffle.apply(&mut self.variables),

            Instruction::Arithmetic(kind, operator) => self.arithmetic(kind, operator)?,
            Instruction::Negate(kind) => self.compute(Op::Unary(Unary::Negate), kind.slots(), Type::of(kind)),
            Instruction::Convert(from, to) => self.compute(Op::Convert(to), from.slots(), Type::stored(to)),
            Instruction::Compare(kind, unordered) => {
                // If the branch that follows becomes a guard, it starts over from here and needs no three-way result.
                if self.has_profile() {
                    self.exit(Reason::Unreached);
                }
                self.compute(Op::Compare(unordered), kind.slots() * 2, Type::between(-1, 1));
            }

            Instruction::IfZero(relation, target) | Instruction::IfNull(relation, target) => {
                self.compare_with_zero(relation, target)?;
            }
            Instruction::IfInts(relation, target) | Instruction::IfReferences(relation, target) => {
                self.branch(self.builder.relation(relation, self.peek(2), self.peek(1)), 2, target)?;
            }
            Instruction::Goto(target) => {
                self.flow_to(target);
                return None;
            }
            Instruction::Switch(switch) => self.switch(switch)?,
            Instruction::Return(kind) => self.finish(kind)?,
            Instruction::Throw => {
                let exception = self.non_null(self.peek(1))?;
                self.raise(exception)?;
            }
            Instruction::Jsr(_) | Instruction::Ret(_) => unreachable!("linking has inlined subroutines"),

            Instruction::ArrayLength => {
                self.non_null(self.peek(1))?;
                self.compute(Op::Length, 1, Type::LENGTH);
            }
            Instruction::ArrayLoad(element) => self.load_element(element)?,
            Instruction::ArrayStore(element) => self.store_element(element)?,
            Instruction::GetField(index) => self.access_field(index, false, false)?,
            Instruction::PutField(index) => self.access_field(index, false, true)?,
            Instruction::GetStatic(index) => self.access_field(index, true, false)?,
            Instruction::PutStatic(index) => self.access_field(index, true, true)?,
            Instruction::Invoke(..) | Instruction::InvokeDynamic(_) => self.invoke(instruction)?,

            Instruction::New(index) => self.new_instance(index)?,
            Instruction::NewArray(element) => self.new_array_of(Some(Class::primitive(element)))?,
            Instruction::NewReferenceArray(index) => {
                let component = self.builder.knowledge.pool_class(self.method, index);
                self.new_array_of(component)?;
            }
            Instruction::NewMultiArray(index, dimensions) => self.new_multi_array(index, dimensions.into())?,
            Instruction::CheckCast(index) | Instruction::InstanceOf(index) => {
                match (self.builder.knowledge.pool_class(self.method, index), instruction) {
                    (Some(class), Instruction::CheckCast(_)) => self.cast(class)?,
                    (Some(class), _) => self.instance_of(class)?,
                    (None, _) => self.unresolved_type_check(instruction)?,
                }
            }
            Instruction::MonitorEnter => self.monitor(Op::MonitorEnter)?,
            Instruction::MonitorExit => self.monitor(Op::MonitorExit)?,
        }
        Some(())
    }

    fn push_constant(&mut self, kind: Kind, bits: u64) {
        let constant = self.builder.constant(kind, bits);
        self.push(constant);
    }

    /// Replaces the operands in the top `slots` slots by one node.
    fn compute(&mut self, op: Op, slots: usize, ty: Type) {
        let result = self.builder.node(op, &self.operands(slots), ty);
        self.replace(slots, result);
    }

    fn pool_constant(&mut self, index: u16) -> Option<()> {
        let pool = self.method.pool();
        let (constant, kind) = (pool.get(index)?, BasicType::of(pool.loadable_type(index)?).kind()?);
        let knowledge = &mut *self.builder.knowledge;
        let value = match (link::numeric_value(constant), constant) {
            (Some(number), _) => Some(number.bits(knowledge.thread)).map(|bits| self.builder.constant(kind, bits)),
            (_, Constant::Class(_)) => knowledge.pool_class(self.method, index).map(|class| self.builder.mirror(class)),
            _ => knowledge.pool_object(self.method, index).and_then(|answer| {
                let object = self.builder.answered(Kind::Reference, answer);
                let literal = self.builder.constant_object(object).filter(|_| matches!(constant, Constant::String(_)));
                self.shared.literals.extend(literal);
                if kind == Kind::Reference { Some(object) } else { self.unbox_constant(object) }
            }),
        };
        match value {
            Some(value) => self.push(value),
            None => self.unresolved()?,
        }
        Some(())
    }

    fn arithmetic(&mut self, kind: Kind, operator: Operator) -> Option<()> {
        let right_slots = if operator.is_shift() { 1 } else { kind.slots() };
        let (slots, ty) = (kind.slots() + right_slots, Type::of(kind));
        let mut node = Node::new(Op::Binary(Binary::Java(operator)), &self.operands(slots), ty);
        match (kind, operator) {
            (Kind::Int | Kind::Long, Operator::Div | Operator::Rem) => {
                let is_zero = self.builder.is_zero(self.peek(right_slots));
                node.after = self.check(is_zero.negated())?;
            }
            (Kind::Float, Operator::Rem) => node.op = Op::Leaf(Leaf::FLOAT_REMAINDER),
            (Kind::Double, Operator::Rem) => node.op = Op::Leaf(Leaf::DOUBLE_REMAINDER),
            _ => {}
        }
        let result = self.builder.add(node);
        self.replace(slots, result);
        Some(())
    }

    /// A monitor that is contended, or that the thread does not hold, is left to the interpreter.
    fn monitor(&mut self, op: Op) -> Option<()> {
        let object = self.non_null(self.peek(1))?;
        let exit = self.exit(Reason::Contention);
        self.builder.add(Node::new(op, &[object], Type::VOID).leaving(exit));
        self.discard(1);
        Some(())
    }
}
