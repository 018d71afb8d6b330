//! Calls of leaves in place of methods. A leaf declines whatever would throw or collect, and the method then runs.

use merapi_runtime::Method;
use merapi_runtime::classfile::{BasicType, Kind};
use merapi_runtime::profile::Reason;

use super::Parser;
use super::calls::Invocation;
use super::intrinsics::Expansion;
use crate::ir::{Callee, Comparison, Condition, Op, Type, Value};
use crate::leaves::{DECLINED, Effect, Leaf};

/// The share of its calls that a leaf is taken to decline, once it has declined any.
const DECLINING: f32 = 0.02;

impl Parser<'_, '_, '_, '_> {
    /// Gives the result, and the condition that it is one.
    fn attempt(&mut self, leaf: Leaf, arguments: &[Value], result: Type) -> (Value, Condition) {
        let (kind, ty, declined) = match result.kind {
            Some(Kind::Reference) => (Kind::Reference, Type { is_non_null: false, ..result }, 0),
            _ => (Kind::Long, Type::LONG, DECLINED),
        };
        let answer = self.builder.node(Op::Leaf(leaf), arguments, ty);
        let declined = self.builder.constant(kind, declined as u64);
        let value = if result.kind == Some(Kind::Int) { self.builder.convert(answer, BasicType::Int) } else { answer };
        (value, Condition::new(Comparison::Equal, answer, declined).negated())
    }

    /// Leaves if the leaf declines.
    pub(super) fn bet_on_leaf(&mut self, leaf: Leaf, arguments: &[Value], result: Type) -> Value {
        let exit = self.exit(Reason::Speculation);
        let (value, is_done) = self.attempt(leaf, arguments, result);
        self.builder.guard(is_done, |_| exit);
        value
    }

    pub(super) fn leaf(&mut self, method: &'static Method, invocation: &Invocation) -> Option<Expansion> {
        let (leaf, arguments) = (Leaf::for_method(method)?, &invocation.arguments);
        if leaf.effect() == Effect::Pure {
            return Some(Expansion::Value(self.builder.node(Op::Leaf(leaf), arguments, invocation.result)));
        }
        let result = if method.name() == b"clone" { self.builder.type_of(arguments[0]) } else { invocation.result };
        if self.surprises(Reason::Speculation) == 0 {
            return Some(Expansion::Value(self.bet_on_leaf(leaf, arguments, result)));
        }
        // One that allocates declines whenever eden is full, which is no reason to give it up.
        let (value, is_done) = self.attempt(leaf, arguments, result);
        let [done, declined] = self.fork(is_done, 1.0 - DECLINING);
        let mut outcomes =
            Vec::from_iter(self.continue_on(done).and_then(|()| self.outcome(result.kind.map(|_| value))));
        self.along(declined, |parser| {
            let word = parser.builder.method_id(method);
            outcomes.extend(parser.call_out(Callee::Exact, word, invocation));
        });
        self.discard(invocation.slots);
        Some(Expansion::Done(self.conclude(outcomes)))
    }

    /// Makes the whole method a call of its leaf, for the sake of callers that are still interpreted.
    pub(super) fn enter_leaf(&mut self) -> Option<()> {
        let (method, result) = (self.method, Type::stored(self.method.return_type()));
        let is_wanted = method.class().loader.is_boot() && self.surprises(Reason::Speculation) == 0;
        let leaf = Leaf::for_method(method).filter(|leaf| is_wanted && leaf.effect() != Effect::Pure)?;
        let arguments: Vec<Value> = self.variables[..self.monitor_position()].iter().flatten().copied().collect();
        let value = self.bet_on_leaf(leaf, &arguments, result);
        result.kind.inspect(|_| self.push(value));
        self.finish(result.kind)
    }
}
