//! Compiled code as plain data, and the one function that installs it.

use std::sync::atomic::{AtomicU32, Ordering};

use cranelift_codegen::ir::{LibCall, Signature};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Linkage, Module, ModuleReloc, ModuleRelocTarget};
use merapi_runtime::code::{Assumption, Binding, CODE_GRANULE, CompiledCode, Helper, PackedTables, SymbolId};
use merapi_runtime::{Method, native};
use serde::{Deserialize, Serialize};

use crate::code_heap::{self, Allocation, Provider};
use crate::knowledge::{Assumed, Knowledge};
use crate::leaves::Leaf;
use crate::leaves::slow_paths::SlowPath;
use crate::{Decline, arch};

/// What code refers to by address.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Target {
    /// A class, a method, or the root of an object.
    Symbol(SymbolId),
    Mirror(SymbolId),
    Helper(Helper),
    Leaf(Leaf),
    SlowPath(SlowPath),
    PreservingCall,
    Signature(native::Signature),
    /// A function of the C library that stands in for an instruction that the processor lacks.
    Library(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Relocation {
    pub offset: u32,
    /// An index into the processor's list of kinds.
    pub kind: u8,
    pub target: Target,
    pub addend: i64,
}

/// The result of a compilation. It holds no address, so it fits another run of the same build where its premises hold.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Artifact {
    pub(crate) osr_bci: Option<u32>,
    #[serde(with = "serde_bytes")]
    pub(crate) code: Vec<u8>,
    pub(crate) relocations: Vec<Relocation>,
    pub(crate) slots_offset: u32,
    pub(crate) tables: PackedTables,
    pub(crate) assumptions: Vec<Assumed>,
}

/// What installing needs from the rest of the VM.
#[derive(Clone, Copy)]
pub struct Linker {
    pub helper_address: fn(Helper) -> usize,
    /// Hears of the code as it comes into use.
    pub publish: fn(&'static CompiledCode),
}

static INSTALLED: AtomicU32 = AtomicU32::new(0);

impl Artifact {
    pub(crate) fn install(
        self,
        mut knowledge: Knowledge,
        isa: &OwnedTargetIsa,
        linker: Linker,
    ) -> Result<&'static CompiledCode, Decline> {
        let method = knowledge.method(Knowledge::ROOT_METHOD);
        code_heap::make_room(knowledge.thread, self.code.len());
        let memory = self.link(method, knowledge.bindings(), isa, linker).ok_or(Decline::NoRoom)?;
        let root = |symbol: SymbolId| match knowledge.bindings()[symbol.index()] {
            Binding::Object(root) => root,
            _ => panic!("a call site and its target are objects"),
        };
        let assumption = |assumed: &Assumed| match *assumed {
            Assumed::NotOverridden(method) => Assumption::NotOverridden(knowledge.method(method)),
            Assumed::CallSiteTarget { call_site, target } => {
                Assumption::call_site(knowledge.thread, root(call_site), root(target))
            }
        };
        let code = CompiledCode {
            number: INSTALLED.fetch_add(1, Ordering::Relaxed) + 1,
            method,
            osr_bci: self.osr_bci,
            start: memory.start(),
            size: self.code.len(),
            slots_offset: self.slots_offset,
            tables: self.tables,
            assumptions: self.assumptions.iter().map(assumption).collect(),
            bindings: knowledge.take_bindings(),
            memory: Box::new(memory),
            exits: AtomicU32::new(0),
            is_retired: false.into(),
            redefinitions: merapi_runtime::redefinitions(),
            keeper: Default::default(),
        };
        code.activate(knowledge.thread, linker.publish).ok_or(Decline::Outdated)
    }

    /// Copies the code into the code heap and fills in its addresses. A module keeps its symbols, so each is used once.
    fn link(&self, method: &Method, bindings: &[Binding], isa: &OwnedTargetIsa, linker: Linker) -> Option<Allocation> {
        let (provider, allocation) = Provider::new();
        let mut builder = JITBuilder::with_isa(isa.clone(), cranelift_module::default_libcall_names());
        builder.memory_provider(Box::new(provider));
        // A symbol's name is its address.
        builder.symbol_lookup_fn(Box::new(|name| name.parse::<usize>().ok().map(|address| address as *const u8)));
        let (mut module, signature) = (JITModule::new(builder), Signature::new(isa.default_call_conv()));
        let mut relocations = Vec::with_capacity(self.relocations.len());
        for Relocation { offset, kind, target, addend } in &self.relocations {
            let mut at = |address: usize| {
                module.declare_function(&address.to_string(), Linkage::Import, &signature).ok().map(Into::into)
            };
            let name = match target {
                Target::Symbol(symbol) => at(bindings[symbol.index()].address())?,
                Target::Mirror(symbol) if let Binding::Class(class) = bindings[symbol.index()] => {
                    at(class.mirror_address())?
                }
                Target::Mirror(_) => return None,
                Target::Helper(helper) => at((linker.helper_address)(*helper))?,
                Target::Leaf(leaf) => at(leaf.address())?,
                Target::SlowPath(path) => at(path.address())?,
                Target::PreservingCall => at(arch::call_preserving as *const () as usize)?,
                Target::Signature(signature) => at(std::ptr::from_ref(signature.clone().intern().get()) as usize)?,
                Target::Library(name) => ModuleRelocTarget::LibCall(name.parse::<LibCall>().ok()?),
            };
            relocations.push(ModuleReloc {
                offset: *offset,
                kind: arch::RELOCATIONS[usize::from(*kind)],
                name,
                addend: *addend,
            });
        }
        // Under `perf`, which sets this variable, the module writes the function's name to the process's map.
        let function = match std::env::var_os("PERF_BUILDID_DIR") {
            Some(_) => {
                module.declare_function(&method.source_name().escape_debug().to_string(), Linkage::Local, &signature)
            }
            None => module.declare_anonymous_function(&signature),
        };
        let function = function.ok()?;
        module.define_function_bytes(function, CODE_GRANULE as u64, &self.code, &relocations).ok()?;
        module.finalize_definitions().ok()?;
        allocation.lock().take()
    }
}
