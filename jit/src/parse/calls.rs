//! Finding the target of a call: from types, from the class hierarchy, from constants and from the profile.

use merapi_runtime::classfile::bytecode::{Instruction, InvokeKind};
use merapi_runtime::classfile::flow::stack_effect;
use merapi_runtime::classfile::{BasicType, Kind, descriptor};
use merapi_runtime::link::Dispatch;
use merapi_runtime::profile::Reason;
use merapi_runtime::{Class, Method, Polymorphic, jdk};

use super::Parser;
use crate::build::Edge;
use crate::ir::{Access, Callee, Comparison, Condition, Op, Type, Value};
use crate::knowledge::Assumed;
use crate::leaves::Leaf;
use crate::trace::Verdict;

/// Among many receivers, one is tested for if it makes up at least this share.
const WORTH_A_TEST: f32 = 0.3;

/// A call whose operands are still on the stack.
pub(super) struct Invocation {
    /// The slots that the instruction pops.
    pub slots: usize,
    pub arguments: Vec<Value>,
    pub result: Type,
    /// How often the interpreter has made it.
    pub count: u32,
    /// An interface that the receiver must implement, and that selecting the method does not check.
    interface: Option<&'static Class>,
}

impl Parser<'_, '_, '_, '_> {
    pub(super) fn invoke(&mut self, instruction: Instruction<'_>) -> Option<()> {
        let Some((call, appendix)) = self.builder.knowledge.call(self.method, self.bci) else {
            return self.unresolved();
        };
        let count = self.profile().map_or(0, |profile| profile.count());
        // Calls of method handles on a receiver keep no count.
        let is_counted = call.method.polymorphic.is_none() && appendix.is_none();
        if count == 0 && is_counted && self.may_bet(Reason::Unreached) && self.surprises(Reason::Check) == 0 {
            return self.leave(Reason::Unreached);
        }
        if call.dispatch == Dispatch::Static && !self.is_ready(call.method.class()) {
            return self.unresolved();
        }
        let slots = stack_effect(instruction, self.method.pool()).expect("the code has been verified").popped;
        if !matches!(instruction, Instruction::Invoke(InvokeKind::Static, _) | Instruction::InvokeDynamic(_)) {
            self.non_null(self.peek(slots))?;
        }
        let mut arguments = self.operands(slots);
        arguments.extend(appendix.map(|appendix| self.builder.answered(Kind::Reference, appendix)));
        let result = self.declared_type(call.method.class(), descriptor::return_type(call.method.descriptor()));
        let count = if is_counted { count } else { count.max(self.analysis.profile.invocations) };
        let invocation = Invocation { slots, arguments, result, count, interface: call.interface };
        match (call.method.polymorphic, call.dispatch) {
            (Some(Polymorphic::LinkToNative), _) => self.link_to_native(call.method, invocation),
            (Some(polymorphic), _) => self.invoke_polymorphic(polymorphic, invocation),
            (None, Dispatch::Static | Dispatch::Direct) => self.invoke_exact(call.method, &invocation),
            (None, _) => self.invoke_selected(call.method, &invocation),
        }
    }

    /// Calls, inlines or replaces a method that is known.
    fn invoke_exact(&mut self, target: &'static Method, invocation: &Invocation) -> Option<()> {
        self.check_interface(invocation)?;
        if let Some(outcome) = self.intrinsic(target, invocation) {
            self.note(target, Verdict::Intrinsic);
            return outcome;
        }
        let outcomes = self.outcomes_of(target, invocation);
        self.conclude(outcomes)
    }

    fn check_interface(&mut self, invocation: &Invocation) -> Option<()> {
        let Some(interface) = invocation.interface else { return Some(()) };
        let (receiver, interface) = (invocation.arguments[0], self.builder.knowledge.class_symbol(interface));
        self.check(Condition::new(Comparison::Instance(interface), receiver, receiver)).map(drop)
    }

    /// Ends the path and pops the operands.
    fn outcomes_of(&mut self, target: &'static Method, invocation: &Invocation) -> Vec<Edge> {
        self.builder.knowledge.declaring_class(target);
        self.inline(target, invocation).or_else(|| self.call_jni(target, invocation)).unwrap_or_else(|| {
            let word = self.builder.method_id(target);
            self.call_out(Callee::Exact, word, invocation)
        })
    }

    pub(super) fn call_out(&mut self, callee: Callee, word: Value, invocation: &Invocation) -> Vec<Edge> {
        self.discard(invocation.slots);
        let call = self.call(callee, word, &invocation.arguments, invocation.result);
        call.and_then(|call| self.outcome(invocation.result.kind.map(|_| call))).into_iter().collect()
    }

    fn invoke_selected(&mut self, method: &'static Method, invocation: &Invocation) -> Option<()> {
        if let Some(target) = self.only_target(method, invocation.arguments[0]) {
            return self.invoke_exact(target, invocation);
        }
        let receiver = invocation.arguments[0];
        let types = self.type_profile().unwrap_or_default();
        let known = self.builder.type_of(receiver).class;
        // A profile is shared by all callers, so it may name classes that cannot be here.
        let is_possible =
            |class: &'static Class| known.iter().chain(&invocation.interface).all(|known| class.is_subtype_of(known));
        let is_closed = types.others == 0 && types.classes.iter().flatten().any(|entry| is_possible(entry.0));
        let is_wanted = |&(class, count): &(&'static Class, u32)| {
            is_possible(class) && (is_closed || count as f32 >= WORTH_A_TEST * types.total() as f32)
        };
        let mut cases: Vec<_> = types.classes.into_iter().flatten().filter(is_wanted).collect();
        cases.sort_by_key(|case| std::cmp::Reverse(case.1));
        let targets =
            cases.iter().map(|&(class, count)| Some((class, count, self.builder.knowledge.select(class, method)?)));
        let cases = targets.collect::<Option<Vec<_>>>().unwrap_or_default();
        if let (&[(class, _, target)], true) = (&cases[..], is_closed) {
            let condition = self.has_class(receiver, class);
            self.guard(condition, Reason::Speculation)?;
            return self.invoke_exact(target, invocation);
        }
        let (mut outcomes, mut remaining) = (Vec::new(), types.total() as f32 + 1.0);
        for &(class, count, target) in &cases {
            let condition = self.has_class(receiver, class);
            let [matches, differs] = self.fork(condition, count as f32 / remaining);
            self.along(matches, |parser| outcomes.extend(parser.outcomes_of(target, invocation)));
            remaining = (remaining - count as f32).max(1.0);
            if self.continue_on(differs).is_none() {
                break;
            }
        }
        if is_closed && !cases.is_empty() && self.builder.is_reachable() {
            self.leave::<()>(Reason::Speculation);
        }
        let path = self.builder.suspend(Vec::new()).map(|edge| edge.path);
        self.along(path, |parser| {
            parser.check_interface(invocation).map(|()| outcomes.extend(parser.dispatch(method, invocation)))
        });
        self.discard(invocation.slots);
        self.conclude(outcomes)
    }

    fn dispatch(&mut self, method: &'static Method, invocation: &Invocation) -> Vec<Edge> {
        self.note(method, Verdict::Called("receivers of many classes"));
        let word = self.builder.method_id(method);
        self.call_out(
            method.vtable_index().map_or(Callee::Interface, |index| Callee::Virtual(index as u32)),
            word,
            invocation,
        )
    }

    /// The one method that the call can reach, perhaps only until another class is loaded.
    fn only_target(&mut self, method: &'static Method, receiver: Value) -> Option<&'static Method> {
        let ty = self.builder.type_of(receiver);
        let class = ty.class.filter(|class| !class.is_interface() && class.is_subtype_of(method.class()));
        let knowledge = &mut *self.builder.knowledge;
        let target = match class {
            _ if method.is_statically_bound() => method,
            Some(class) => knowledge.select(class, method)?,
            None => Some(method).filter(|method| !method.access.is_abstract())?,
        };
        if target.is_statically_bound() || ty.is_exact && class.is_some() {
            return Some(target);
        }
        (target.vtable_index().is_some() && !target.is_overridden()).then(|| {
            knowledge.assume(Assumed::NotOverridden(knowledge.method_symbol(target)));
            target
        })
    }

    fn invoke_polymorphic(&mut self, polymorphic: Polymorphic, mut invocation: Invocation) -> Option<()> {
        let is_basic = polymorphic == Polymorphic::InvokeBasic;
        let holder = if is_basic { invocation.arguments[0] } else { invocation.arguments.pop()? };
        let knowledge = self.builder.constant_object(holder).map(|holder| (holder, &mut *self.builder.knowledge));
        let target = knowledge
            .and_then(|(holder, ask)| if is_basic { ask.handle_entry(holder) } else { ask.member_method(holder) });
        let target = target.filter(|target| target.polymorphic.is_none());
        if polymorphic == Polymorphic::LinkToSelected || target.is_some_and(|target| !target.access.is_static()) {
            self.non_null(invocation.arguments[0])?;
        }
        let Some(target) = target else { return self.invoke_variable(polymorphic, holder, &invocation) };
        self.builder.knowledge.declaring_class(target);
        self.adopt_signature(target, &mut invocation);
        match polymorphic {
            Polymorphic::LinkToSelected => self.invoke_selected(target, &invocation),
            _ => self.invoke_exact(target, &invocation),
        }
    }

    /// Method handles pass every reference as `Object`, having checked it against the target's own signature.
    fn adopt_signature(&mut self, target: &'static Method, invocation: &mut Invocation) {
        let receiver = (!target.access.is_static()).then(|| Type::declared(Some(target.class())));
        let declared = descriptor::parameters(target.descriptor()).map(|each| self.declared_type(target.class(), each));
        for (&argument, ty) in invocation.arguments.iter().zip(receiver.into_iter().chain(declared.collect::<Vec<_>>()))
        {
            if ty.class.is_some() {
                self.builder.refine(argument, ty, None);
            }
        }
    }

    /// For a `MethodHandle` or `MemberName` that is not constant.
    fn invoke_variable(&mut self, polymorphic: Polymorphic, holder: Value, invocation: &Invocation) -> Option<()> {
        let offsets =
            [jdk::METHOD_HANDLE_FORM.offset(), jdk::LAMBDA_FORM_ENTRY.offset(), jdk::MEMBER_NAME_VM_METHOD.offset()];
        let [Some(form), Some(entry), Some(method)] = offsets else { return self.step(false) };
        let mut member = holder;
        for offset in [form, entry].into_iter().filter(|_| polymorphic == Polymorphic::InvokeBasic) {
            member =
                self.builder.node(Op::Load(Access::field(BasicType::Reference, offset)), &[member], Type::REFERENCE);
            member = self.non_null(member)?;
        }
        let member = self.non_null(member)?;
        let id = self.builder.node(Op::Load(Access::field(BasicType::Int, method)), &[member], Type::LENGTH);
        let mut word = self.builder.convert(id, BasicType::Long);
        if polymorphic == Polymorphic::LinkToSelected {
            word = self.builder.node(Op::Leaf(Leaf::SELECT), &[invocation.arguments[0], word], Type::LONG);
            let failed = self.builder.is_zero(word);
            self.check(failed.negated())?;
        }
        let outcomes = self.call_out(Callee::Exact, word, invocation);
        self.conclude(outcomes)
    }
}
