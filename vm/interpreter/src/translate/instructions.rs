//! The operations for each instruction.

use merapi_runtime::classfile::bytecode::{self, Condition, Instruction, InvokeKind, Operator};
use merapi_runtime::classfile::flow::{StackEffect, stack_effect};
use merapi_runtime::classfile::{Constant, Kind};

use super::{Operand, Purpose, Translator};
use crate::code_map::ProfileKind;
use crate::machine::{CallTail, Encoded, Handler, Ref, Slot, Word};
use crate::ops::arithmetic::{self, Binary, Unary};
use crate::ops::arrays::{self, Element};
use crate::ops::calls::{CallSlots, DispatchingCall, FixedCall, MAX_FETCHED};
use crate::ops::control::{self, Branch, Case, Switch};
use crate::ops::fields::{InstanceField, StaticField};
use crate::ops::linking::{Link, Symbolic, link_and_run};
use crate::ops::locking;
use crate::ops::moves::{self, LargeConstant};
use crate::ops::objects::{self, New, NewArray, TypeCheck};

use Kind::{Int, Reference};

impl Translator {
    pub(super) fn instruction(&mut self, instruction: Instruction<'_>) {
        let bci = self.site.bci;
        match instruction {
            Instruction::Nop => {}
            Instruction::Null => self.constant(Reference, Ref(0)),
            Instruction::Int(value) => self.constant(Int, value),
            Instruction::Long(value) => self.constant(Kind::Long, value),
            Instruction::Float(value) => self.constant(Kind::Float, value),
            Instruction::Double(value) => self.constant(Kind::Double, value),
            Instruction::Ldc(index) | Instruction::Ldc2(index) => self.pool_constant(instruction, index),
            Instruction::Load(kind, index) => self.push(kind, Operand::Slot(self.local(index))),
            Instruction::Store(kind, index) => {
                let value = self.pop_operand(kind);
                let target = self.release(index, kind);
                self.assign(target, value);
            }
            Instruction::Increment(index, amount) => {
                let target = self.release(index, Int);
                self.main(
                    arithmetic::binary(Int, Operator::Add),
                    Binary { target, left: target, right: i32::from(amount) },
                );
            }
            Instruction::Shuffle(shuffle) => self.shuffle(shuffle),

            Instruction::Arithmetic(kind, operator) => {
                let kinds = [kind, if operator.is_shift() { Int } else { kind }, kind];
                self.binary(kinds, arithmetic::binary(kind, operator), arithmetic::binary(kind, operator));
            }
            Instruction::Compare(kind, unordered) => {
                self.binary(
                    [kind, kind, Int],
                    arithmetic::compare(kind, unordered),
                    arithmetic::compare(kind, unordered),
                );
            }
            Instruction::Negate(kind) => self.unary(kind, kind, arithmetic::negate(kind)),
            Instruction::Convert(from, to) => self.unary(from, to.kind().unwrap_or(Int), arithmetic::convert(from, to)),

            Instruction::IfZero(condition, target) => self.branch_on_constant::<i32>(Int, 0, condition, target),
            Instruction::IfNull(condition, target) => self.branch_on_constant::<Ref>(Reference, 0, condition, target),
            Instruction::IfReferences(condition, target) => self.branch_on_slots::<Ref>(Reference, condition, target),
            Instruction::IfInts(condition, target) => match self.pop_small(Int) {
                Some(right) => self.branch_on_constant::<i32>(Int, right, condition, target),
                None => self.branch_on_slots::<i32>(Int, condition, target),
            },
            Instruction::Goto(target) => {
                self.settle_all();
                self.buffer.goto(target, self.stack.len());
            }
            Instruction::Switch(switch) => self.switch(switch),
            Instruction::Return(kind) => self.leave(kind),
            Instruction::Throw => self.consume(control::throw),
            Instruction::Jsr(_) | Instruction::Ret(_) => unreachable!("linking has inlined subroutines"),

            Instruction::ArrayLength => self.unary(Reference, Int, arrays::length),
            Instruction::ArrayLoad(element) => {
                let (index, array) = (self.pop(Int), self.pop(Reference));
                let value = self.target(element.kind().unwrap_or(Int));
                self.main(arrays::load_handler(element), Element { value, array, index });
            }
            Instruction::ArrayStore(element) => {
                let (value, index, array) =
                    (self.pop(element.kind().unwrap_or(Int)), self.pop(Int), self.pop(Reference));
                self.main(arrays::store_handler(element), Element { value, array, index });
            }
            Instruction::GetField(index) => {
                let (object, value) = (self.pop(Reference), self.target(self.field_kind(index)));
                self.symbolic(instruction, InstanceField { value, object, bci, offset: 0.into() });
            }
            Instruction::PutField(index) => {
                let (value, object) = (self.pop(self.field_kind(index)), self.pop(Reference));
                self.symbolic(instruction, InstanceField { value, object, bci, offset: 0.into() });
            }
            Instruction::GetStatic(index) => {
                let value = self.target(self.field_kind(index));
                self.symbolic(instruction, StaticField { value, bci, field: 0.into(), address: 0.into() });
            }
            Instruction::PutStatic(index) => {
                let value = self.pop(self.field_kind(index));
                self.symbolic(instruction, StaticField { value, bci, field: 0.into(), address: 0.into() });
            }

            Instruction::Invoke(..) | Instruction::InvokeDynamic(_) => {
                let StackEffect { popped, pushed } = self.effect(instruction);
                self.call(instruction, popped, pushed);
            }
            Instruction::New(_) => {
                let target = self.target(Reference);
                self.symbolic(instruction, New { target, bci, class: 0.into() });
            }
            Instruction::NewArray(_) | Instruction::NewReferenceArray(_) => {
                let length = self.pop(Int);
                self.new_array(instruction, length);
            }
            Instruction::NewMultiArray(_, dimensions) => {
                let base = self.stack.len() - usize::from(dimensions);
                self.settle(base, |_, _| true);
                self.stack.truncate(base);
                self.new_array(instruction, Slot::stack(base));
            }
            Instruction::CheckCast(_) => {
                let object = self.pop(Reference);
                self.push(Reference, Operand::Slot(object));
                self.site.result = Some(object);
                self.type_check(instruction, objects::check_type::<true>, object, object);
            }
            Instruction::InstanceOf(_) => {
                let (object, target) = (self.pop(Reference), self.target(Int));
                self.type_check(instruction, objects::check_type::<false>, object, target);
            }
            Instruction::MonitorEnter => self.consume(objects::monitor_enter),
            Instruction::MonitorExit if self.lock_height.is_some() => self.consume(locking::monitor_exit),
            Instruction::MonitorExit => self.consume(objects::monitor_exit),
        }
    }

    fn ahead<'a>(&self, instruction: Instruction<'a>) -> Option<Symbolic<'a>> {
        (self.purpose == Purpose::RunLater).then(|| Symbolic::ahead(self.method, instruction))
    }

    fn symbolic<T: Link>(&mut self, instruction: Instruction<'_>, operands: T) {
        let linked = self.ahead(instruction).and_then(|mut symbolic| operands.link(&mut symbolic).ok());
        self.main(linked.unwrap_or(link_and_run), operands);
    }

    fn effect(&self, instruction: Instruction<'_>) -> StackEffect {
        stack_effect(instruction, self.method.pool()).expect("the code has been verified")
    }

    fn field_kind(&self, index: u16) -> Kind {
        self.effect(Instruction::GetStatic(index)).pushed.unwrap_or(Int)
    }

    fn constant(&mut self, kind: Kind, value: impl Word) {
        self.push(kind, Operand::Constant(value.to_word()));
    }

    fn pool_constant(&mut self, instruction: Instruction<'_>, index: u16) {
        match self.method.pool().get(index) {
            Some(Constant::Integer(value)) => self.constant(Int, value),
            Some(Constant::Float(bits)) => self.constant(Kind::Float, bits as i32),
            Some(Constant::Long(value)) => self.constant(Kind::Long, value),
            Some(Constant::Double(bits)) => self.constant(Kind::Double, bits),
            _ => {
                let target = self.target(self.effect(instruction).pushed.unwrap_or(Reference));
                self.main(moves::resolve_constant, LargeConstant { target, bci: self.site.bci, bits: 0.into() });
            }
        }
    }

    fn consume(&mut self, handler: Handler<Slot>) {
        let object = self.pop(Reference);
        self.main(handler, object);
    }

    fn unary(&mut self, from: Kind, to: Kind, handler: Handler<Unary>) {
        let (source, target) = (self.pop(from), self.target(to));
        self.main(handler, Unary { target, source });
    }

    fn binary(
        &mut self,
        [left, right, result]: [Kind; 3],
        on_slots: Handler<Binary<Slot>>,
        on_constant: Handler<Binary<i32>>,
    ) {
        if let Some(right) = self.pop_small(right) {
            let (left, target) = (self.pop(left), self.target(result));
            self.main(on_constant, Binary { target, left, right });
        } else {
            let (right, left, target) = (self.pop(right), self.pop(left), self.target(result));
            self.main(on_slots, Binary { target, left, right });
        }
    }

    fn branch_on_constant<T: Word + PartialOrd>(&mut self, kind: Kind, right: i16, condition: Condition, target: u32) {
        let left = self.pop(kind);
        self.branch(control::branch_handler::<T, true>(condition), left, right, target);
    }

    fn branch_on_slots<T: Word + PartialOrd>(&mut self, kind: Kind, condition: Condition, target: u32) {
        let (right, left) = (self.pop(kind), self.pop(kind));
        self.branch(control::branch_handler::<T, false>(condition), left, right.0, target);
    }

    fn branch(&mut self, handler: Handler<Branch>, left: Slot, right: i16, target: u32) {
        self.settle_all();
        self.buffer.link(self.buffer.offset(), 8, target, self.stack.len());
        self.site.profile = Some(ProfileKind::Branch);
        let (taken, not_taken) = Default::default();
        self.main(handler, Branch { distance: 0, left, right, taken, not_taken });
    }

    fn switch(&mut self, switch: bytecode::Switch<'_>) {
        let key = self.pop(Int);
        self.settle_all();
        self.site.profile = Some(ProfileKind::Switch);
        let handler = if switch.is_table() { control::switch::<true> } else { control::switch::<false> };
        self.main(handler, Switch { key, cases: switch.len() as u32 });
        let cases: Vec<(i32, u32)> = switch.cases().chain([(0, switch.default())]).collect();
        for (index, &(_, target)) in cases.iter().enumerate() {
            let field = size_of::<Encoded<Switch>>() + index * size_of::<Case>();
            self.buffer.link(self.site.main, field as u32, target, self.stack.len());
        }
        self.buffer.append(cases.into_iter().map(|(key, _)| Case { distance: 0, key, count: Default::default() }));
    }

    fn leave(&mut self, kind: Option<Kind>) {
        let result = kind.map(|kind| self.pop(kind));
        if self.lock_height.is_some() {
            self.main(locking::before_return, ());
        } else if self.method.access.is_synchronized() {
            self.main(objects::monitor_exit, Slot(-1));
        }
        match result {
            Some(result) => self.buffer.emit(control::return_handler(self.method.return_type()), result),
            None if self.method.freezes_final_fields() => self.buffer.emit(control::return_freezing, ()),
            None => self.buffer.emit(control::return_void, ()),
        }
    }

    fn new_array(&mut self, instruction: Instruction<'_>, length: Slot) {
        let target = self.target(Reference);
        self.symbolic(instruction, NewArray { target, length, bci: self.site.bci, class: 0.into() });
    }

    fn type_check(&mut self, instruction: Instruction<'_>, handler: Handler<TypeCheck>, object: Slot, target: Slot) {
        self.site.profile = Some(ProfileKind::TypeCheck);
        let (saw_null, class, operands) = Default::default();
        let check = TypeCheck { target, object, bci: self.site.bci, saw_null, class, operands };
        self.ahead(instruction).map(|mut symbolic| check.resolve(&mut symbolic));
        self.main(handler, check);
    }

    pub(super) fn call(&mut self, instruction: Instruction<'_>, argument_slots: usize, result: Option<Kind>) {
        let base = self.stack.len() - argument_slots;
        self.settle(base, |depth, operand| depth >= base + MAX_FETCHED || matches!(operand, Operand::Constant(_)));
        let sources = std::array::from_fn(|index| match self.stack.get(base + index) {
            Some(&Operand::Slot(slot)) => slot,
            _ => Slot::stack(base + index),
        });
        self.stack.truncate(base);
        self.site.base = base as u16;
        let arguments = Slot::stack(base);
        let tail = CallTail { bci: self.site.bci, result: result.map_or(arguments, |kind| self.target(kind)) };
        let (slots, (method, appendix)) = (CallSlots { sources, arguments, tail }, Default::default());
        if let Instruction::Invoke(InvokeKind::Virtual | InvokeKind::Interface, _) = instruction {
            self.site.profile = Some(ProfileKind::DispatchingCall);
            let operands =
                DispatchingCall { receivers: Default::default(), method, appendix, interface: 0.into(), slots };
            self.symbolic(instruction, operands);
        } else {
            self.site.profile = Some(ProfileKind::Call);
            self.symbolic(instruction, FixedCall { method, appendix, count: Default::default(), slots });
        }
    }
}
