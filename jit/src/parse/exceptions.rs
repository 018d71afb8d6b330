//! Checks that throw, calls that may throw, and the way from a throw to its handler.

use merapi_runtime::classfile::Kind;
use merapi_runtime::classfile::bytecode::{self, Operator};
use merapi_runtime::classfile::flow::stack_effect;
use merapi_runtime::code::{Helper, OnException, STEP_IS_PROVISIONAL};
use merapi_runtime::profile::Reason;

use super::Parser;
use crate::ir::{Callee, Comparison, Condition, Node, Op, Terminator, Type, Value};

/// The share of a path that is taken to throw, once it has been seen to.
const THROWING: f32 = 0.02;

impl Parser<'_, '_, '_, '_> {
    /// A check that makes the current instruction throw if it fails. The interpreter does the throwing: after an exit at
    /// first, and as a step once that has happened.
    pub(super) fn check(&mut self, condition: Condition) -> Option<Option<Value>> {
        if self.surprises(Reason::Check) == 0 || self.builder.decide(condition) == Some(true) {
            return self.guard(condition, Reason::Check);
        }
        let [passes, fails] = self.fork(condition, 1.0 - THROWING);
        self.along(fails, |parser| {
            if !parser.throw_discarded(condition) {
                parser.step(false);
                parser.builder.terminate(Terminator::Unreachable);
            }
        });
        self.continue_on(passes)?;
        Some(Some(self.builder.anchor()))
    }

    pub(super) fn non_null(&mut self, object: Value) -> Option<Value> {
        let is_null = self.builder.is_zero(object);
        self.check(is_null.negated())?;
        Some(self.builder.refined(object))
    }

    /// For an instruction whose class, field or method is not ready.
    pub(super) fn unresolved(&mut self) -> Option<()> {
        match self.has_profile() && self.surprises(Reason::Unresolved) == 0 {
            true => self.leave(Reason::Unresolved),
            false => self.step(true),
        }
    }

    /// Has the interpreter carry out the current instruction.
    pub(super) fn step(&mut self, is_provisional: bool) -> Option<()> {
        let (instruction, _) = bytecode::decode(self.analysis.code.bytecode, self.bci)?;
        let effect = stack_effect(instruction, self.method.pool()).expect("the code has been verified");
        let method = self.builder.method_id(self.method);
        let details = u64::from(self.bci) << 32 | if is_provisional { STEP_IS_PROVISIONAL } else { 0 };
        let word = self.builder.binary_with(Operator::Or, method, details as i64);
        let operands = self.operands(effect.popped);
        self.discard(effect.popped);
        let result =
            self.call(Callee::Helper(Helper::Step), word, &operands, effect.pushed.map_or(Type::VOID, Type::of))?;
        self.push(result);
        Some(())
    }

    /// Whether an exception here would meet a handler or a monitor, in this activation or one that it is inlined in.
    pub(super) fn is_protected(&self) -> bool {
        let block = self.analysis.plan.steps[self.step].block;
        self.context.is_protected
            || self.method.access.is_synchronized()
            || self.analysis.blocks.scope_of(block).is_some()
    }

    /// Calls out of the compiled code. The arguments have been popped.
    pub(super) fn call(&mut self, callee: Callee, word: Value, arguments: &[Value], result: Type) -> Option<Value> {
        let has_thrown = self.surprises(Reason::Exception) + self.surprises(Reason::Check) > 0;
        let on_exception = match self.is_protected() {
            false => OnException::Unwind,
            true if has_thrown || !self.shared.request.speculates => OnException::Catch,
            true => OnException::Deoptimize,
        };
        let call = self.add_call(callee, on_exception, &[&[word], arguments].concat(), result);
        if on_exception == OnException::Catch {
            let nothing = self.builder.int(0);
            let [threw, returned] = self.fork(Condition::new(Comparison::Threw, nothing, nothing), THROWING);
            self.along(threw, |parser| {
                let exception = parser.builder.node(Op::TakeException, &[], Type::REFERENCE.non_null());
                parser.raise(exception)
            });
            self.continue_on(returned)?;
        }
        Some(call)
    }

    fn add_call(&mut self, callee: Callee, on_exception: OnException, inputs: &[Value], result: Type) -> Value {
        let state = Some(self.capture());
        self.builder.add(Node { state, ..Node::new(Op::Call(callee, on_exception), inputs, result) })
    }

    /// Ends the path by throwing from the current instruction.
    pub(super) fn raise(&mut self, exception: Value) -> Option<()> {
        self.variables.truncate(self.monitor_position() + 1);
        let catch = |parser: &mut Self, target: u16| {
            parser.push(exception);
            parser.flow_to(target.into());
        };
        for handler in self.analysis.blocks.handlers(self.analysis.plan.steps[self.step].block) {
            if handler.catch_type == 0 {
                catch(self, handler.target);
                return None;
            }
            let Some(class) = self.builder.knowledge.pool_class(self.method, handler.catch_type) else {
                return self.rethrow(exception, OnException::Deoptimize);
            };
            let matches = Comparison::Instance(self.builder.knowledge.class_symbol(class));
            let [caught, passed] = self.fork(Condition::new(matches, exception, exception), 0.7);
            self.along(caught, |parser| catch(parser, handler.target));
            self.continue_on(passed)?;
        }
        self.exit_method_monitor();
        if self.context.caller.is_none() {
            return self.rethrow(exception, OnException::Unwind);
        }
        self.throws.extend(self.builder.suspend(vec![Some(exception)]));
        None
    }

    fn rethrow(&mut self, exception: Value, on_exception: OnException) -> Option<()> {
        let word = self.builder.constant(Kind::Long, 0);
        self.add_call(Callee::Helper(Helper::Throw), on_exception, &[word, exception], Type::VOID);
        self.builder.terminate(Terminator::Unreachable);
        None
    }
}
