//! From bytecode and its profile to a graph, inlining on the way.
//!
//! A [`Parser`] walks one activation. Its methods give `None` once the current path has ended, whether in an exit, a
//! throw or a jump. Operands stay on the stack until an instruction's checks are done, so that an exit can start before it.

mod boxes;
mod c_calls;
mod calls;
mod constants;
mod control;
mod discarded;
mod exceptions;
mod filled;
mod inlining;
mod instructions;
mod intrinsics;
mod leaf_calls;
mod objects;
mod plan;
mod threads;
mod unsafe_access;

use std::rc::Rc;

use foldhash::HashMap;
use merapi_runtime::classfile::flow::{Blocks, FrameTypes, Liveness};
use merapi_runtime::classfile::{BasicType, Code, Kind, descriptor};
use merapi_runtime::code::{ENTRY_BCI, Guard, SymbolId};
use merapi_runtime::profile::{MethodProfile, Reason, SiteProfile};
use merapi_runtime::{Class, Method, Thread};

use self::plan::Plan;
use crate::build::{Builder, Edge, Effects, Header, Variables};
use crate::ir::{Condition, Exit, Graph, Node, Op, State, StateId, Terminator, Type, Value};
use crate::knowledge::Knowledge;
use crate::leaves::Leaf;
use crate::{Decline, Request};

/// Past this many nodes a method is not compiled: Cranelift would need too much time and memory.
const MAX_NODES: usize = 40_000;

/// A path may be left out if it has run no more than this often, and in under one of this many chances, where the code
/// has at least this frequency.
const MAX_STALE_RUNS: u32 = 64;
const STALE_RARITY: u32 = 50;
const STALE_FREQUENCY: f32 = 100.0;

/// What is worked out once for a method, however often it is inlined.
struct Analysis {
    code: Code<'static>,
    blocks: Blocks,
    liveness: Liveness,
    plan: Plan,
    profile: MethodProfile,
}

/// What all the activations of a compilation share.
struct Shared<'a> {
    request: &'a Request<'a>,
    analyses: HashMap<&'static Method, Rc<Analysis>>,
    /// Constant arrays whose elements do not change once they are set.
    stable_arrays: Vec<SymbolId>,
    /// The strings that come from class files.
    literals: Vec<SymbolId>,
    /// The methods being parsed, outermost first.
    active: Vec<&'static Method>,
    /// The frequency of the hottest loop so far.
    peak: f32,
}

impl Shared<'_> {
    fn analyse(&mut self, thread: &Thread, method: &'static Method, entry_bci: u32) -> Result<Rc<Analysis>, Decline> {
        if let Some(analysis) = self.analyses.get(method).filter(|_| entry_bci == 0) {
            return Ok(analysis.clone());
        }
        let code = method.code().expect("only methods with code are parsed");
        let blocks = Blocks::new(&code);
        let liveness = Liveness::new(&code, &blocks);
        let plan = Plan::new(&blocks, &liveness, blocks.index_at(entry_bci))?;
        let profile = (self.request.profile)(method).unwrap_or_default();
        profile.classes().for_each(|class| thread.keep_loaded(class));
        let analysis = Rc::new(Analysis { code, blocks, liveness, plan, profile });
        self.analyses.extend((entry_bci == 0).then(|| (method, analysis.clone())));
        Ok(analysis)
    }
}

/// An activation's place in its compilation.
#[derive(Clone, Copy, Default)]
struct Context {
    caller: Option<StateId>,
    /// Whether an activation further out has a handler here, or holds a monitor.
    is_protected: bool,
    discarded: discarded::Discarded,
}

struct Parser<'p, 'a, 'k, 't> {
    builder: &'p mut Builder<'k, 't>,
    shared: &'p mut Shared<'a>,
    method: &'static Method,
    analysis: &'p Analysis,
    context: Context,
    /// The locals, the method's monitor and the operand stack. The second slot of a long or double is `None`.
    variables: Variables,
    step: usize,
    bci: u32,
    /// Turns a count of the profile into a frequency.
    scale: f32,
    incoming: Vec<Vec<Edge>>,
    headers: HashMap<usize, Header>,
    /// For an inlined method, the paths that leave it, with the result or the exception.
    returns: Vec<Edge>,
    throws: Vec<Edge>,
}

pub fn parse(request: &Request, knowledge: &mut Knowledge) -> Result<Graph, Decline> {
    let (analyses, stable_arrays, literals) = Default::default();
    let mut shared = Shared { request, analyses, stable_arrays, literals, active: vec![request.method], peak: 1.0 };
    let analysis = shared.analyse(knowledge.thread, request.method, request.osr_bci.unwrap_or(0))?;
    let mut builder = Builder::new(knowledge);
    builder.graph.scope = Some(Default::default());
    let mut parser = Parser::new(&mut builder, &mut shared, request.method, &analysis, Context::default());
    match request.osr_bci {
        Some(bci) => parser.enter_at_loop(bci),
        None => parser.enter(),
    }
    parser.run();
    builder.graph.scope = None;
    if builder.graph.nodes.len() > MAX_NODES { Err(Decline::Size) } else { Ok(builder.graph) }
}

impl<'p, 'a, 'k, 't> Parser<'p, 'a, 'k, 't> {
    fn new(
        builder: &'p mut Builder<'k, 't>,
        shared: &'p mut Shared<'a>,
        method: &'static Method,
        analysis: &'p Analysis,
        context: Context,
    ) -> Self {
        Parser {
            scale: builder.frequency() / analysis.profile.invocations.max(1) as f32,
            builder,
            shared,
            method,
            analysis,
            context,
            variables: vec![None; usize::from(analysis.code.max_locals) + 1],
            step: 0,
            bci: 0,
            incoming: analysis.plan.steps.iter().map(|_| Vec::new()).collect(),
            headers: HashMap::default(),
            returns: Vec::new(),
            throws: Vec::new(),
        }
    }

    fn monitor_position(&self) -> usize {
        self.analysis.code.max_locals.into()
    }

    fn enter(&mut self) {
        let (method, mut slot) = (self.method, 0);
        self.builder.knowledge.declaring_class(method);
        let receiver = (!method.access.is_static()).then(|| Type::declared(Some(method.class())).non_null());
        let declared = descriptor::parameters(method.descriptor()).map(|each| self.declared_type(method.class(), each));
        for ty in receiver.into_iter().chain(declared.collect::<Vec<_>>()) {
            // The verifier lets any int be passed for a narrower type.
            let ty = if ty.kind == Some(Kind::Int) { Type::INT } else { ty };
            self.variables[slot] = Some(self.builder.node(Op::Parameter(slot as u32), &[], ty));
            slot += ty.kind.map_or(1, Kind::slots);
        }
        let values = (0..).zip(&self.variables).filter_map(|(position, value)| Some((position, (*value)?))).collect();
        let state = self.create_state(ENTRY_BCI, values);
        let exit = |reason| Exit { state, guard: Guard { reason, method: Knowledge::ROOT_METHOD, bci: 0 } };
        self.builder.add(Node::new(Op::Poll, &[], Type::VOID).leaving(exit(Reason::Poll)));
        if method.access.is_synchronized() {
            let object = self.monitor_of(method, self.variables[0]);
            self.builder.add(Node::new(Op::MonitorEnter, &[object], Type::VOID).leaving(exit(Reason::Contention)));
            let position = self.monitor_position();
            self.variables[position] = Some(object);
        }
        self.enter_leaf();
    }

    fn monitor_of(&mut self, method: &'static Method, first_argument: Option<Value>) -> Value {
        first_argument.filter(|_| !method.access.is_static()).unwrap_or_else(|| self.builder.mirror(method.class()))
    }

    /// The values of the interpreted frame arrive as arguments.
    fn enter_at_loop(&mut self, bci: u32) {
        let (method, Analysis { code, blocks, liveness, .. }) = (self.method, self.analysis);
        self.builder.knowledge.declaring_class(method);
        let types = FrameTypes::new(code, method.pool(), blocks, method.descriptor(), method.access.is_static());
        let (kinds, live) = (types.at(bci).expect("the loop has run"), liveness.live_at(bci));
        let locals = kinds.locals.into_iter().enumerate().map(|(index, kind)| kind.filter(|_| live.contains(index)));
        let monitor = method.access.is_synchronized().then_some(Kind::Reference);
        let parameter =
            |(kind, slot): (Option<Kind>, u32)| Some(self.builder.node(Op::Parameter(slot), &[], Type::of(kind?)));
        self.variables = locals.chain([monitor]).chain(kinds.stack).zip(0..).map(parameter).collect();
    }

    fn run(&mut self) {
        let Analysis { code, blocks, plan, .. } = self.analysis;
        self.incoming[plan.order[0]].extend(self.builder.suspend(std::mem::take(&mut self.variables)));
        for &step in &plan.order {
            let Some(variables) = self.builder.merge(std::mem::take(&mut self.incoming[step])) else { continue };
            let block = plan.steps[step].block;
            (self.variables, self.step, self.bci) = (variables, step, blocks.start(block));
            if self.builder.graph.nodes.len() > MAX_NODES {
                self.builder.terminate(Terminator::Unreachable);
                continue;
            }
            // Only roots are held, so a safepoint need not wait for the whole compilation.
            let _ = self.builder.knowledge.thread.poll();
            if plan.steps[step].loop_stores.is_some() {
                self.begin_loop();
            }
            let falls_through = blocks.instructions(code.bytecode, block).all(|(bci, instruction)| {
                self.bci = bci;
                self.instruction(instruction).is_some()
            });
            if falls_through {
                self.flow_to(blocks.end(block));
            }
        }
    }

    fn begin_loop(&mut self) {
        if self.surprises(Reason::Predicate) == 0 {
            let exit = self.exit(Reason::Predicate);
            self.builder.add(Node::new(Op::LoopEntry, &[], Type::VOID).leaving(exit));
        }
        let (stores, monitor) = (self.analysis.plan.steps[self.step].loop_stores.as_ref(), self.monitor_position());
        let changes =
            |index, kind| (index > monitor || stores.is_some_and(|set| set.contains(index))).then_some(Type::of(kind));
        self.forget_dead_locals(self.bci);
        let header = self.builder.begin_loop(&mut self.variables, changes, &Effects::unlimited());
        self.headers.insert(self.step, header);
        let first_site =
            self.analysis.profile.sites.iter().find(|site| site.0 >= self.bci).filter(|_| self.has_profile());
        let entries = self.builder.frequency();
        let frequency = first_site.map_or(entries * 8.0, |site| (site.1.count() as f32 * self.scale).max(entries));
        self.builder.set_frequency(frequency);
        self.shared.peak = self.shared.peak.max(frequency);
        let exit = self.exit(Reason::Poll);
        self.builder.add(Node::new(Op::Poll, &[], Type::VOID).leaving(exit));
    }

    fn forget_dead_locals(&mut self, bci: u32) {
        let live = self.analysis.liveness.live_at(bci);
        (0..self.monitor_position())
            .filter(|&index| !live.contains(index))
            .for_each(|index| self.variables[index] = None);
    }

    /// Ends the path with a jump to a block of this method.
    fn flow_to(&mut self, bci: u32) {
        if self.return_from(bci) {
            return;
        }
        let step = self.analysis.plan.successor(self.step, self.analysis.blocks.index_at(bci));
        self.forget_dead_locals(bci);
        match self.headers.get(&step) {
            Some(header) => self.builder.continue_loop(header, &self.variables),
            None => self.incoming[step].extend(self.builder.suspend(self.variables.clone())),
        }
    }

    // The operand stack.

    /// The value whose first slot is `depth` slots from the top, counting from one.
    fn peek(&self, depth: usize) -> Value {
        self.variables[self.variables.len() - depth].expect("the verifier has checked the operand")
    }

    /// The values in the top `slots` slots.
    fn operands(&self, slots: usize) -> Vec<Value> {
        self.variables[self.variables.len() - slots..].iter().flatten().copied().collect()
    }

    fn discard(&mut self, slots: usize) {
        self.variables.truncate(self.variables.len() - slots);
    }

    fn pop(&mut self, kind: Kind) -> Value {
        let value = self.peek(kind.slots());
        self.discard(kind.slots());
        value
    }

    fn push(&mut self, value: Value) {
        let slots = self.builder.graph[value].ty.kind.map_or(0, Kind::slots);
        self.variables.extend([Some(value), None].into_iter().take(slots));
    }

    fn replace(&mut self, slots: usize, value: Value) {
        self.discard(slots);
        self.push(value);
    }

    /// What is known of a value by the field descriptor that `user` declares it with.
    fn declared_type(&mut self, user: &'static Class, descriptor: &[u8]) -> Type {
        match BasicType::of(descriptor) {
            BasicType::Reference if descriptor == b"Ljava/lang/Object;" => Type::REFERENCE,
            BasicType::Reference => Type::declared(self.builder.knowledge.named_type(user, descriptor)),
            primitive => Type::stored(primitive),
        }
    }

    // The profile.

    fn has_profile(&self) -> bool {
        self.shared.request.speculates && self.analysis.profile.invocations > 0
    }

    fn profile(&self) -> Option<&'p SiteProfile> {
        self.analysis.profile.at(self.bci).filter(|_| self.has_profile())
    }

    fn surprises(&self, reason: Reason) -> usize {
        self.analysis.profile.surprises_at(self.bci, reason)
    }

    /// Whether what the profile has not seen here may be left out. The interpreter learns from each exit, so one more try
    /// is allowed after the first.
    fn may_bet(&self, reason: Reason) -> bool {
        self.has_profile() && self.surprises(reason) < 2
    }

    /// Whether a few of an instruction's runs are best taken for the work of a first call, such as filling a cache, and
    /// left out. Losing that bet costs a compilation, so it is made only for a callee of a hot loop.
    fn is_stale(&self, count: u32, total: u32, reason: Reason) -> bool {
        let is_in_own_loop = total / 2 > self.analysis.profile.invocations;
        let is_rare = count <= MAX_STALE_RUNS && count * STALE_RARITY < total && self.surprises(reason) == 0;
        is_rare && self.context.caller.is_some() && !is_in_own_loop && self.builder.frequency() >= STALE_FREQUENCY
    }

    // Ways out.

    fn create_state(&mut self, bci: u16, values: Vec<(u32, Value)>) -> StateId {
        let method = self.builder.knowledge.method_symbol(self.method);
        self.builder.graph.create_state(State {
            caller: self.context.caller,
            method,
            bci,
            values,
            virtual_objects: Vec::new(),
        })
    }

    /// The frame as it stands, without the locals that are dead at the current instruction.
    fn capture(&mut self) -> StateId {
        let (live, monitor) = (self.analysis.liveness.live_at(self.bci), self.monitor_position());
        let values = self.variables.iter().enumerate().filter(|&(index, _)| index >= monitor || live.contains(index));
        let values =
            values.filter_map(|(index, value)| Some((index as u32, self.builder.graph.base((*value)?)))).collect();
        self.create_state(self.bci as u16, values)
    }

    /// Exits share the first state that was needed since the last side effect.
    fn exit(&mut self, reason: Reason) -> Exit {
        let guard = Guard { reason, method: self.builder.knowledge.method_symbol(self.method), bci: self.bci as u16 };
        if let Some(state) = *self.builder.restart() {
            return Exit { state, guard };
        }
        let state = self.capture();
        *self.builder.restart() = Some(state);
        if self.shared.request.stresses_exits {
            let is_due = self.builder.node(Op::Leaf(Leaf::STRESS_IS_DUE), &[], Type::LONG);
            let condition = self.builder.is_zero(is_due);
            self.builder.guard(condition, |_| Exit { state, guard: Guard { reason: Reason::Stress, ..guard } });
        }
        Exit { state, guard }
    }

    /// Ends the path in the interpreter.
    fn leave<T>(&mut self, reason: Reason) -> Option<T> {
        let exit = self.exit(reason);
        self.builder.terminate(Terminator::Exit(exit));
        None
    }

    /// Goes on only if the condition holds. Gives what the nodes that rely on it must stay after.
    fn guard(&mut self, condition: Condition, reason: Reason) -> Option<Option<Value>> {
        let exit = (self.builder.decide(condition) != Some(true)).then(|| self.exit(reason));
        let after = self.builder.guard(condition, |_| exit.expect("a condition that is known needs no exit"));
        self.builder.is_reachable().then_some(after)
    }
}
