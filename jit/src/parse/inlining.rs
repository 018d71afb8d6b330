//! Which calls to inline, and parsing the callee in place.

use merapi_runtime::classfile::Kind;
use merapi_runtime::code::Scope;
use merapi_runtime::profile::Reason;
use merapi_runtime::{Annotation, Method, code, jdk, vm};

use super::calls::Invocation;
use super::{Context, Parser};
use crate::build::Edge;
use crate::ir::{Node, Op, Type};
use crate::trace::{Decision, Verdict};

/// Bytes of bytecode up to which a callee is no larger than its call.
const TRIVIAL: usize = 12;
const SMALL: usize = 36;
const LARGE: usize = 325;
/// The frequencies from which small and large callees are worth their compile time.
const WARM: f32 = 0.02;
const HOT: f32 = 0.25;
/// The calls that the interpreter must have made from a site before a large callee is inlined there.
const PROVEN: u32 = 100;
/// A callee whose own code is larger than this, in bytes, would only be compiled twice.
const COMPILED_LARGE: usize = 2500;
/// The size of graph at which inlining stops: for large callees, for small ones, and for any.
const BUDGETS: [usize; 3] = [1000, 2500, 12_000];
const MAX_DEPTH: usize = 12;
/// Method handles nest deeply, and fold away.
const MAX_FORCED_DEPTH: usize = 80;
/// Deoptimisation builds every inlined frame at once, in the headroom of the stack.
const MAX_FRAME_SLOTS: u16 = 256;
const NO_BUDGET: &str = "the compilation is large already";

impl Parser<'_, '_, '_, '_> {
    /// `Err` says why not.
    fn should_inline(&self, target: &'static Method, invocation: &Invocation) -> Result<(), &'static str> {
        let require = |holds: bool, otherwise| holds.then_some(()).ok_or(otherwise);
        let code = target.code().ok_or("no bytecode")?;
        require(code.max_locals.max(code.max_stack) <= MAX_FRAME_SLOTS, "its frame is too large")?;
        let (size, nodes, active) = (code.bytecode.len(), self.builder.graph.nodes.len(), &self.shared.active);
        let is_replaced = target.class().loader.is_boot() && vm().library.replacement(target).is_some();
        require(!is_replaced && !target.has(Annotation::DontInline), "it is never inlined")?;
        require(nodes <= BUDGETS[2] && active.len() <= MAX_FORCED_DEPTH, NO_BUDGET)?;
        let keeps_thread = !jdk::changes_current_thread(target) || jdk::changes_current_thread(active[0]);
        require(keeps_thread, "it changes the current thread")?;
        let recursion = active.iter().filter(|&&method| method == target).count();
        if target.has(Annotation::ForceInline) {
            return require(recursion < 2 || target.has(Annotation::Compiled), "recursion");
        }
        let depth = active.iter().filter(|method| !method.is_hidden() && !method.has(Annotation::ForceInline)).count();
        require(recursion < 2, "recursion")?;
        require(depth <= MAX_DEPTH, "too deep")?;
        require(!target.is_constructor() || !jdk::THROWABLE.is_superclass_of(target.class()), "it makes an exception")?;
        if size <= TRIVIAL {
            return Ok(());
        }
        require(self.shared.request.speculates, "the profile is not in use")?;
        require(size <= LARGE, "too much bytecode")?;
        // What is hot beside the method's entry can still be cold beside its loops.
        let frequency = self.builder.frequency() / (self.shared.peak / 20.0).max(1.0);
        let is_compiled_large = || code::containing(target.entry()).is_some_and(|code| code.size > COMPILED_LARGE);
        let is_small = size <= SMALL;
        require(nodes < BUDGETS[usize::from(is_small)], NO_BUDGET)?;
        let is_frequent = if is_small { frequency >= WARM } else { frequency >= HOT && invocation.count >= PROVEN };
        require(is_frequent, "too rare for its size")?;
        require(is_small && frequency >= HOT || !is_compiled_large(), "it has large code of its own")
    }

    /// Tells what becomes of the call that is being parsed.
    pub(super) fn note(&self, callee: &'static Method, verdict: Verdict) {
        (self.shared.request.decide)(Decision { depth: self.shared.active.len() - 1, bci: self.bci, callee, verdict });
    }

    /// Makes the nodes from here on belong to `callee`, and gives the scope to go back to.
    fn enter_scope(&mut self, callee: &'static Method) -> Option<Scope> {
        let (symbol, graph) = (self.builder.knowledge.method_symbol(callee), &mut self.builder.graph);
        graph.inlined.push((symbol, graph.scope.unwrap_or_default()));
        std::mem::replace(&mut graph.scope, graph.inlined.len().try_into().ok().map(Scope))
    }

    /// Ends the path, pops the operands and gives the ways in which the callee returns. `None` if it is not inlined.
    pub(super) fn inline(&mut self, target: &'static Method, invocation: &Invocation) -> Option<Vec<Edge>> {
        let analysis = self.should_inline(target, invocation);
        let analysis =
            analysis.and_then(|()| (!target.needs_monitor_checks()).then_some(()).ok_or("unbalanced monitors"));
        let thread = &*self.builder.knowledge.thread;
        let analysis =
            analysis.and_then(|()| self.shared.analyse(thread, target, 0).map_err(|_| "too large to compile"));
        self.note(target, analysis.as_ref().map_or_else(|&why| Verdict::Called(why), |_| Verdict::Inlined));
        let analysis = analysis.ok()?;
        let monitor = target.access.is_synchronized().then(|| {
            let (object, exit) =
                (self.monitor_of(target, invocation.arguments.first().copied()), self.exit(Reason::Contention));
            self.builder.add(Node::new(Op::MonitorEnter, &[object], Type::VOID).leaving(exit));
            object
        });
        self.discard(invocation.slots);
        let discarded = self.discarded();
        let context = Context { caller: Some(self.capture()), is_protected: self.is_protected(), discarded };
        self.shared.active.push(target);
        let outer_scope = self.enter_scope(target);
        let mut callee = Parser::new(self.builder, self.shared, target, &analysis, context);
        let mut slot = 0;
        for &argument in &invocation.arguments {
            callee.variables[slot] = Some(argument);
            slot += callee.builder.graph[argument].ty.kind.map_or(1, Kind::slots);
        }
        let position = callee.monitor_position();
        callee.variables[position] = monitor;
        callee.run();
        let Parser { mut returns, throws, .. } = callee;
        self.shared.active.pop();
        self.builder.graph.scope = outer_scope;
        if let Some(exception) = self.builder.merge(throws).and_then(|variables| variables[0]) {
            let path = self.builder.suspend(Vec::new()).map(|edge| edge.path);
            self.along(path, |parser| parser.raise(exception));
        }
        // Through a method handle, a result can be dropped.
        returns.iter_mut().filter(|_| invocation.result.kind.is_none()).for_each(|edge| edge.variables[0] = None);
        Some(returns)
    }
}
