//! From the graph to Cranelift's IR, and from its machine code to an [`Artifact`].
//!
//! Java methods use Cranelift's `Winch` convention, which has no callee-saved register. A frame is then complete in
//! itself, so unwinding and deoptimising need no register maps. A poll, a failed allocation and a contended monitor are
//! exits, not calls that come back, so the collector meets compiled code only at real calls, and references stay in
//! registers everywhere else.

mod arithmetic;
mod boxes;
mod c_calls;
mod calls;
mod conditions;
mod lanes;
mod memory;
mod residence;
mod sites;
mod vector;

use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{self as clif, AbiParam, BlockArg, InstBuilder, MemFlagsData, Signature, types};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_codegen::{Context, FinalizedRelocTarget};
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder, FunctionBuilderContext, Switch, Variable};
use foldhash::HashMap;
use merapi_runtime::classfile::Kind;
use merapi_runtime::code::REGISTER_SLOTS;
use merapi_runtime::thread::offsets;

use self::residence::{Home, Residence};
use self::sites::Sites;
use crate::artifact::{Artifact, Relocation, Target};
use crate::ir::{BlockId, Graph, Op, StateId, Terminator, Value};
use crate::{Decline, arch};

/// The stack's headroom must hold a frame, since the limit is checked against the frame pointer.
const MAX_FRAME_BYTES: u32 = 24 * 1024;
/// A block that runs at most this share as often as its dominator goes to the end of the code.
const COLD: f32 = 0.03;
const TRUSTED: MemFlagsData = MemFlagsData::trusted();
const POINTER: clif::Type = types::I64;

/// What lowering needs to know about classes, gathered beforehand so that it can run without holding up safepoints.
pub type Classes = HashMap<merapi_runtime::code::SymbolId, &'static merapi_runtime::Class>;

/// What holds along a path since its last call.
#[derive(Clone, Default)]
struct SinceCall {
    /// Register copies of values that live in slots, and of object constants.
    copies: Vec<(Value, clif::Value)>,
    /// Objects that are still young, so that stores into them need no barrier.
    fresh: Vec<Value>,
    /// The latest exit, for other guards with its state.
    exit: Option<(StateId, clif::Block)>,
    /// The latest index in this block, and its extension to 64 bits.
    index: Option<(clif::Value, clif::Value)>,
}

struct Lowering<'a> {
    graph: &'a Graph,
    classes: &'a Classes,
    isa: &'a dyn TargetIsa,
    builder: FunctionBuilder<'a>,
    residence: &'a Residence,
    frame: clif::StackSlot,
    blocks: Vec<clif::Block>,
    values: Vec<Option<clif::Value>>,
    variables: HashMap<Value, Variable>,
    since_call: SinceCall,
    is_cold: bool,
    /// The argument registers.
    arguments: Vec<clif::Value>,
    sites: Sites,
    targets: Vec<Target>,
    symbols: HashMap<Target, clif::GlobalValue>,
    signatures: HashMap<Signature, clif::SigRef>,
}

fn machine_type(kind: Kind) -> clif::Type {
    match kind {
        Kind::Int => types::I32,
        Kind::Long | Kind::Reference => types::I64,
        Kind::Float => types::F32,
        Kind::Double => types::F64,
    }
}

/// Floats travel between methods as their bits, so that the interpreter can call any method in one way.
fn word_type(kind: Kind) -> clif::Type {
    machine_type(kind).as_int()
}

fn signature(
    convention: CallConv,
    parameters: impl IntoIterator<Item = clif::Type>,
    result: Option<clif::Type>,
) -> Signature {
    Signature {
        params: parameters.into_iter().map(AbiParam::new).collect(),
        returns: result.map(AbiParam::new).into_iter().collect(),
        call_conv: convention,
    }
}

/// Cranelift's state, reused from one compilation to the next.
pub struct Backend {
    context: Context,
    builder_context: FunctionBuilderContext,
}

impl Backend {
    pub fn new() -> Backend {
        Backend { context: Context::new(), builder_context: FunctionBuilderContext::new() }
    }

    pub fn compile(
        &mut self,
        graph: &Graph,
        classes: &Classes,
        isa: &dyn TargetIsa,
        result: Option<Kind>,
        keeps_listing: bool,
    ) -> Result<Artifact, Decline> {
        let residence = Residence::new(graph).ok_or(Decline::Size)?;
        self.context.clear();
        self.context.set_disasm(keeps_listing);
        self.context.func.signature = signature(CallConv::Winch, [POINTER; REGISTER_SLOTS + 1], result.map(word_type));
        // Locations are kept relative to this one, and the one just below it would read as none.
        self.context.func.params.ensure_base_srcloc(clif::SourceLoc::new(0));
        let mut builder = FunctionBuilder::new(&mut self.context.func, &mut self.builder_context);
        let frame = builder.create_sized_stack_slot(clif::StackSlotData::new(clif::StackSlotKind::ExplicitSlot, 0, 3));
        let mut lowering = Lowering {
            graph,
            classes,
            isa,
            blocks: graph.blocks.iter().map(|_| builder.create_block()).collect(),
            builder,
            residence: &residence,
            frame,
            values: vec![None; graph.nodes.len()],
            variables: HashMap::default(),
            since_call: SinceCall::default(),
            is_cold: false,
            arguments: Vec::new(),
            sites: Sites::new(residence.slots, graph),
            targets: Vec::new(),
            symbols: HashMap::default(),
            signatures: HashMap::default(),
        };
        lowering.run();
        let Lowering { builder, sites, targets, .. } = lowering;
        builder.finalize(isa.frontend_config());
        self.context.func.sized_stack_slots[frame].size = sites.slots() as u32 * 8;
        self.emit(isa, frame, sites, &targets)
    }

    /// The instructions of the last compilation, if it was asked to keep them.
    pub fn listing(&self) -> Option<&str> {
        self.context.compiled_code()?.vcode.as_deref()
    }

    fn emit(
        &mut self,
        isa: &dyn TargetIsa,
        frame: clif::StackSlot,
        sites: Sites,
        targets: &[Target],
    ) -> Result<Artifact, Decline> {
        match self.context.compile(isa, &mut Default::default()).map_err(|error| error.inner) {
            Ok(_) => {}
            Err(cranelift_codegen::CodegenError::ImplLimitExceeded | cranelift_codegen::CodegenError::CodeTooLarge) => {
                return Err(Decline::Size);
            }
            Err(error) => panic!("Cranelift refused the code: {error:?}\n{}", self.context.func),
        }
        let buffer = &self.context.compiled_code().expect("it has just been compiled").buffer;
        let layout =
            buffer.frame_layout().filter(|layout| layout.frame_to_fp_offset <= MAX_FRAME_BYTES).ok_or(Decline::Size)?;
        let relocations = buffer.relocs().iter().map(|reloc| {
            let target = match &reloc.target {
                FinalizedRelocTarget::ExternalName(clif::ExternalName::User(name)) => {
                    targets[self.context.func.params.user_named_funcs()[*name].index as usize].clone()
                }
                FinalizedRelocTarget::ExternalName(clif::ExternalName::LibCall(call)) => {
                    Target::Library(call.to_string())
                }
                other => panic!("unexpected relocation against {other:?}"),
            };
            let kind = arch::RELOCATIONS
                .iter()
                .position(|&kind| kind == reloc.kind)
                .expect("the relocation is of a known kind");
            Relocation { offset: reloc.offset, kind: kind as u8, target, addend: reloc.addend }
        });
        Ok(Artifact {
            code: buffer.data().to_vec(),
            relocations: relocations.collect(),
            slots_offset: layout.frame_to_fp_offset - layout.stackslots[frame].offset,
            tables: sites.finish(buffer).into(),
            ..Artifact::default()
        })
    }
}

impl<'a> Lowering<'a> {
    fn ins(&mut self) -> FuncInstBuilder<'_, 'a> {
        self.builder.ins()
    }

    fn run(&mut self) {
        let graph = self.graph;
        self.builder.append_block_params_for_function_params(self.blocks[0]);
        self.arguments = self.builder.block_params(self.blocks[0])[1..].to_vec();
        for (block, &target) in graph.blocks.iter().zip(&self.blocks) {
            block
                .phis
                .iter()
                .for_each(|&phi| _ = self.builder.append_block_param(target, machine_type(graph.kind(phi))));
        }
        let mut at_end: Vec<(SinceCall, bool)> = Vec::new();
        for (id, block) in graph.block_ids().zip(&graph.blocks) {
            if !matches!(block.terminator, Terminator::Open) {
                self.begin_block(id, &at_end);
                block.nodes.iter().for_each(|&node| self.node(node));
                self.terminator(id);
            }
            at_end.push((std::mem::take(&mut self.since_call), self.is_cold));
        }
        self.emit_exits();
        self.builder.seal_all_blocks();
    }

    fn begin_block(&mut self, id: BlockId, at_end: &[(SinceCall, bool)]) {
        let (graph, block) = (self.graph, &self.graph[id]);
        self.is_cold = block.dominator.is_some_and(|dominator| {
            let share = if at_end[dominator.index()].1 { 1.01 } else { COLD };
            block.frequency <= graph[dominator].frequency * share
        });
        self.switch_to(self.blocks[id.index()]);
        let mut incoming = block.predecessors.iter().filter(|&&from| from < id).map(|from| &at_end[from.index()].0);
        if let Some(first) = incoming.next().filter(|_| !graph.loop_at(id).is_some_and(|it| it.has_calls(graph))) {
            self.since_call = SinceCall { index: None, ..first.clone() };
            for other in incoming {
                self.since_call.copies.retain(|copy| other.copies.contains(copy));
                self.since_call.fresh.retain(|object| other.fresh.contains(object));
                self.since_call.exit.take_if(|exit| other.exit != Some(*exit));
            }
        }
        for (index, &phi) in block.phis.iter().enumerate() {
            self.define(phi, self.builder.block_params(self.blocks[id.index()])[index]);
        }
    }

    /// Goes on in a block that is as cold as the current one.
    fn switch_to(&mut self, block: clif::Block) {
        if self.is_cold {
            self.builder.set_cold_block(block);
        }
        self.builder.switch_to_block(block);
    }

    fn cold_block(&mut self) -> clif::Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }

    fn store_slot(&mut self, slot: u16, value: clif::Value) {
        let frame = self.frame;
        self.ins().stack_store(POINTER, value, frame, i32::from(slot) * 8);
    }

    fn load_slot(&mut self, slot: u16, value: Value) -> clif::Value {
        let (frame, ty) = (self.frame, machine_type(self.graph.kind(value)));
        self.ins().stack_load(POINTER, ty, frame, i32::from(slot) * 8)
    }

    fn define(&mut self, value: Value, result: clif::Value) {
        match self.residence.homes[value.index()] {
            Home::Register => self.values[value.index()] = Some(result),
            Home::Slot(slot) => {
                self.store_slot(slot, result);
                self.since_call.copies.push((value, result));
            }
            Home::RegisterSavedIn(_) => {
                let ty = machine_type(self.graph.kind(value));
                let variable = *self.variables.entry(value).or_insert_with(|| self.builder.declare_var(ty));
                self.builder.def_var(variable, result);
            }
        }
    }

    /// Must not be called in a block that only some paths through the current node reach.
    fn get(&mut self, value: Value) -> clif::Value {
        if let Some(copy) = self.values[value.index()]
            .or_else(|| self.since_call.copies.iter().rfind(|copy| copy.0 == value).map(|copy| copy.1))
        {
            return copy;
        }
        let copy = match (self.graph[value].op, self.residence.homes[value.index()]) {
            (Op::Constant(bits), _) => {
                return match self.graph.kind(value) {
                    Kind::Float => self.ins().f32const(Ieee32::with_bits(bits as u32)),
                    Kind::Double => self.ins().f64const(Ieee64::with_bits(bits)),
                    kind => self.ins().iconst(machine_type(kind), bits as i64),
                };
            }
            (Op::Metadata(symbol), _) => return self.address_of(Target::Symbol(symbol)),
            (Op::Mirror(symbol), _) => return self.address_of(Target::Mirror(symbol)),
            (_, Home::RegisterSavedIn(_)) => return self.builder.use_var(self.variables[&value]),
            (Op::Object(symbol), _) => {
                let root = self.address_of(Target::Symbol(symbol));
                self.ins().load(POINTER, TRUSTED, root, 0)
            }
            (_, Home::Slot(slot)) => self.load_slot(slot, value),
            (op, Home::Register) => panic!("v{} ({op:?}) is used before it is made", value.0),
        };
        self.since_call.copies.push((value, copy));
        copy
    }

    fn address_of(&mut self, target: Target) -> clif::Value {
        let symbol = *self.symbols.entry(target.clone()).or_insert_with(|| {
            let name = clif::UserExternalName::new(0, self.targets.len() as u32);
            let name = clif::ExternalName::user(self.builder.func.declare_imported_user_function(name));
            let colocated = matches!(target, Target::Symbol(_));
            self.targets.push(target);
            self.builder.create_global_value(clif::GlobalValueData::Symbol {
                name,
                offset: 0.into(),
                colocated,
                tls: false,
            })
        });
        self.ins().symbol_value(POINTER, symbol)
    }

    fn thread_field(&mut self, offset: usize) -> clif::Value {
        let thread = self.ins().get_pinned_reg(POINTER);
        self.ins().load(POINTER, TRUSTED, thread, offset as i32)
    }

    fn set_thread_field(&mut self, offset: usize, value: clif::Value) {
        let thread = self.ins().get_pinned_reg(POINTER);
        self.ins().store(TRUSTED, value, thread, offset as i32);
    }

    fn node(&mut self, value: Value) {
        let node = &self.graph[value];
        node.scope.inspect(|&scope| self.builder.set_srcloc(crate::trace::location_of(scope)));
        let result = match node.op {
            Op::Parameter(slot) => Some(self.parameter(slot as usize, self.graph.kind(value))),
            Op::Binary(_) | Op::Unary(_) | Op::Convert(_) | Op::Compare(_) | Op::MultiplyAdd => {
                Some(self.arithmetic(node))
            }
            Op::Select(_) => Some(self.select(node)),
            Op::Box(class) => Some(self.make_box(value, class)),
            Op::Guard(_) => return self.guard(node),
            Op::Poll => return self.poll(node),
            Op::Call(..) => self.call(value),
            Op::Leaf(leaf) => self.call_leaf(leaf, node),
            Op::Vector(index) => self.vector_loop(&self.graph.vector_loops[index as usize], node),
            Op::CurrentThread => Some(self.thread_field(offsets::CURRENT)),
            Op::ThreadField(offset) => Some(self.thread_field(offset.into())),
            Op::SetThreadField(offset) => {
                let object = self.get(node.inputs[0]);
                self.set_thread_field(offset.into(), object);
                None
            }
            Op::TakeException => {
                let (exception, none) = (self.thread_field(offsets::EXCEPTION), self.ins().iconst(POINTER, 0));
                self.set_thread_field(offsets::EXCEPTION, none);
                Some(exception)
            }
            Op::KeepAlive | Op::Anchor => None,
            _ => self.memory(value),
        };
        result.inspect(|&result| self.define(value, result));
    }

    fn terminator(&mut self, id: BlockId) {
        let graph = self.graph;
        match &graph[id].terminator {
            &Terminator::Jump(target) => {
                if let Some(the_loop) = graph.loop_at(target).filter(|it| it.preheader == id && !it.has_calls(graph)) {
                    // What the loop reads from slots is read once, before it.
                    let inputs = the_loop.nodes(graph).flat_map(|node| graph[node].inputs.clone());
                    let inputs = inputs.chain(the_loop.blocks().flat_map(|block| graph[block].terminator.inputs()));
                    let is_loaded = |input: Value| {
                        matches!(self.residence.homes[input.index()], Home::Slot(_))
                            || matches!(graph[input].op, Op::Object(_))
                    };
                    let wanted: Vec<Value> =
                        inputs.filter(|&input| is_loaded(input) && !the_loop.defines(graph, input)).collect();
                    wanted.into_iter().filter(|_| the_loop.is_innermost(graph)).for_each(|input| _ = self.get(input));
                }
                let position =
                    graph[target].predecessors.iter().position(|&from| from == id).expect("the edge is listed");
                let arguments: Vec<BlockArg> =
                    graph[target].phis.iter().map(|&phi| self.get(graph[phi].inputs[position]).into()).collect();
                let target = self.blocks[target.index()];
                self.ins().jump(target, &arguments);
            }
            Terminator::Branch(condition, targets) => {
                let [yes, no] = targets.map(|target| self.blocks[target.index()]);
                self.branch(*condition, yes, no, graph[targets[0]].frequency >= graph[targets[1]].frequency);
            }
            Terminator::Switch { key, cases, targets } => {
                let (key, mut switch) = (self.get(*key), Switch::new());
                let block = |target: usize| self.blocks[targets[target].index()];
                cases.iter().for_each(|&(case, target)| switch.set_entry((case as u32).into(), block(target as usize)));
                let default = block(targets.len() - 1);
                switch.emit(&mut self.builder, key, default);
            }
            Terminator::Return(value) => {
                let result = value.map(|value| self.word(value));
                self.ins().return_(result.as_slice());
            }
            Terminator::Exit(exit) => {
                let target = self.exit_block(*exit);
                self.ins().jump(target, &[]);
            }
            Terminator::Unreachable | Terminator::Open => self.unreachable(),
        }
    }

    fn unreachable(&mut self) {
        self.ins().trap(clif::TrapCode::unwrap_user(1));
    }
}
