//! Calls that go straight to C: those of JNI methods, and the downcalls of the foreign linkers.

use merapi_runtime::class_layout::METHOD_NATIVE_DATA;
use merapi_runtime::classfile::BasicType;
use merapi_runtime::code::OnException;
use merapi_runtime::native::Signature;
use merapi_runtime::profile::Reason;
use merapi_runtime::{Method, vm};

use super::Parser;
use super::calls::Invocation;
use crate::build::Edge;
use crate::ir::{Access, Alias, Callee, Node, Op, Order, State, Type, Value};

impl Parser<'_, '_, '_, '_> {
    /// Ends the path and pops the operands. `None`, with nothing changed, if the method must be called like any other.
    pub(super) fn call_jni(&mut self, target: &'static Method, invocation: &Invocation) -> Option<Vec<Edge>> {
        let is_jni = target.access.is_native() && vm().library.replacement(target).is_none();
        // If it throws, deoptimising is what leaves its monitor.
        let may_throw = !self.has_profile() || self.surprises(Reason::Exception) + self.surprises(Reason::Check) > 0;
        if !is_jni || self.surprises(Reason::Unresolved) > 0 || target.access.is_synchronized() && may_throw {
            return None;
        }
        Some(self.jni_outcome(target, invocation).into_iter().collect())
    }

    fn jni_outcome(&mut self, target: &'static Method, invocation: &Invocation) -> Option<Edge> {
        let function = self.jni_function(target)?;
        let class = target.access.is_static().then(|| self.builder.mirror(target.class()));
        let arguments: Vec<Value> = class.into_iter().chain(invocation.arguments.iter().copied()).collect();
        let monitor = target.access.is_synchronized().then(|| arguments[0]);
        if let Some(object) = monitor {
            let exit = self.exit(Reason::Contention);
            self.builder.add(Node::new(Op::MonitorEnter, &[object], Type::VOID).leaving(exit));
        }
        self.discard(invocation.slots);
        let callee = Callee::C(Signature::of_jni(target).intern());
        let call = self.call(callee, function, &arguments, invocation.result)?;
        self.add_activation(call, target, monitor);
        if let Some(object) = monitor {
            self.builder.graph[call].op = Op::Call(callee, OnException::Deoptimize);
            self.builder.node(Op::MonitorExit, &[object], Type::VOID);
        }
        self.outcome(invocation.result.kind.map(|_| call))
    }

    /// Read at each call, since `RegisterNatives` can change it, and another process has it elsewhere. The interpreter
    /// links a method that has none.
    fn jni_function(&mut self, target: &'static Method) -> Option<Value> {
        let load =
            |offset, order| Op::Load(Access { alias: Alias::Raw, order, ..Access::field(BasicType::Long, offset) });
        let method = self.builder.method_id(target);
        let bound = self.builder.node(load(METHOD_NATIVE_DATA, Order::Acquire), &[method], Type::LONG);
        let is_unbound = self.builder.is_zero(bound);
        self.guard(is_unbound.negated(), Reason::Unresolved)?;
        Some(self.builder.node(load(0, Order::Plain), &[bound], Type::LONG))
    }

    /// Makes the native method show in stack traces, as if it were inlined. Its only value is its monitor.
    fn add_activation(&mut self, call: Value, target: &'static Method, monitor: Option<Value>) {
        let (method, graph) = (self.builder.knowledge.method_symbol(target), &mut self.builder.graph);
        let values = monitor.map(|object| (0, graph.base(object))).into_iter().collect();
        let state = State { caller: graph[call].state, method, bci: 0, values, virtual_objects: Vec::new() };
        graph[call].state = Some(graph.create_state(state));
    }

    /// `linkToNative`, whose last argument says how to pass the others.
    pub(super) fn link_to_native(&mut self, linker: &'static Method, mut invocation: Invocation) -> Option<()> {
        let entry_point = self.builder.constant_object(*invocation.arguments.last()?);
        let (callee, word) = match entry_point.and_then(|each| self.builder.knowledge.downcall_signature(each)) {
            Some(signature) => {
                invocation.arguments.pop();
                (Callee::C(signature), invocation.arguments.remove(0))
            }
            None => (Callee::Exact, self.builder.method_id(linker)),
        };
        let outcomes = self.call_out(callee, word, &invocation);
        self.conclude(outcomes)
    }
}
