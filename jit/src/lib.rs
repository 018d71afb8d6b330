//! Compiles bytecode and its profile to relocatable machine code.
//!
//! [`parse`] builds an SSA graph, inlining as it goes, [`passes`] improve it, [`lower`] hands it to Cranelift, and
//! [`artifact`] installs the result. Only `leaves`, `arch` and `code_heap` hold `unsafe` code.

mod arch;
mod artifact;
mod build;
mod code_heap;
mod ir;
mod knowledge;
mod leaves;
mod lower;
mod parse;
mod passes;
mod trace;

use std::fmt;

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use merapi_runtime::code::CompiledCode;
use merapi_runtime::profile::MethodProfile;
use merapi_runtime::{Method, Thread};
use target_lexicon::Triple;

pub use crate::artifact::{Artifact, Linker};
pub use crate::code_heap::usage as code_heap_usage;
use crate::ir::{Callee, Graph, Op};
use crate::knowledge::Knowledge;
pub use crate::knowledge::{Miss, Premises};
pub use crate::leaves::stress_exits;
use crate::lower::Backend;
pub use crate::trace::{Decision, Verdict};

/// Gets the name of each pass that has changed the graph, and the graph as text.
pub type Printer<'a> = &'a dyn Fn(&str, &str);

pub struct Request<'a> {
    pub method: &'static Method,
    /// The loop header at which the code takes over an interpreted frame.
    pub osr_bci: Option<u32>,
    pub profile: &'a dyn Fn(&'static Method) -> Option<MethodProfile>,
    /// Whether to leave out what the profile has not seen.
    pub speculates: bool,
    /// Whether to inline through call sites that can change.
    pub trusts_call_sites: bool,
    /// Whether to let [`stress_exits`] strike in the code.
    pub stresses_exits: bool,
    /// Gets code that may be stored. With this, values that the program has computed are loaded rather than folded.
    pub keep: Option<&'a dyn Fn(Storable)>,
    /// Gets the name of each pass that has changed the graph, and the graph as text; last, the machine code.
    pub print: Option<Printer<'a>>,
    /// Hears of each call that the parser meets.
    pub decide: &'a dyn Fn(Decision),
}

/// What another run needs to install a compilation.
pub struct Storable<'a> {
    pub premises: &'a Premises,
    pub artifact: &'a Artifact,
    /// It names only the JDK's classes and dispatches no call. So where it does not suit a program, it leaves, and is replaced.
    pub is_general: bool,
}

/// Why there is no code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decline {
    /// The method or its frame is too large.
    Size,
    /// The code heap is full.
    NoRoom,
    /// The program changed under the compiler, or differs from the one that the code was made for.
    Outdated,
}

impl fmt::Display for Decline {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Decline::Size => "size",
            Decline::NoRoom => "no room",
            Decline::Outdated => "outdated",
        })
    }
}

/// Shows and checks the graph between passes.
struct Observer<'a> {
    request: &'a Request<'a>,
    verifies: bool,
}

impl Observer<'_> {
    fn after(&mut self, pass: &str, graph: &Graph, knowledge: &Knowledge) {
        self.request.print.inspect(|print| print(pass, &graph.print(knowledge)));
        if let Some(Err(fault)) = self.verifies.then(|| graph.verify()) {
            panic!("after {pass}, in {}: {fault}\n{}", self.request.method, graph.print(knowledge));
        }
    }
}

/// The features of this processor that compiled code may use.
pub fn processor_features() -> String {
    struct Names(String);

    impl Configurable for Names {
        fn set(&mut self, name: &str, value: &str) -> settings::SetResult<()> {
            self.0.extend([name, "=", value, " "]);
            Ok(())
        }

        fn enable(&mut self, name: &str) -> settings::SetResult<()> {
            self.set(name, "true")
        }
    }

    let mut names = Names(String::new());
    cranelift_native::infer_native_flags(&mut names).map_or_else(String::from, |()| names.0)
}

/// One for each compiler thread.
pub struct Compiler {
    isa: OwnedTargetIsa,
    backend: Backend,
    linker: Linker,
    verifies: bool,
}

impl Compiler {
    /// With `verifies`, the graph is checked after every pass, and Cranelift checks its own.
    pub fn new(linker: Linker, verifies: bool) -> Result<Compiler, String> {
        let mut flags = settings::builder();
        let verifier = verifies.to_string();
        let choices = [
            // The graph is already optimised, and Cranelift's own passes would only move code out of cold blocks.
            ("opt_level", "none"),
            ("enable_verifier", verifier.as_str()),
            ("enable_pinned_reg", "true"),
            ("preserve_frame_pointers", "true"),
            ("unwind_info", "false"),
        ];
        choices.iter().try_for_each(|(name, value)| flags.set(name, value)).map_err(|error| error.to_string())?;
        let mut isa = cranelift_codegen::isa::lookup(Triple::host()).map_err(|error| error.to_string())?;
        cranelift_native::infer_native_flags(&mut isa)?;
        let isa = isa.finish(settings::Flags::new(flags)).map_err(|error| error.to_string())?;
        Ok(Compiler { isa, backend: Backend::new(), linker, verifies })
    }

    /// Compiles a method and puts the code to use.
    pub fn compile(&mut self, thread: &mut Thread, request: &Request) -> Result<&'static CompiledCode, Decline> {
        thread.scope(|thread| self.compile_in_scope(thread, request))
    }

    fn compile_in_scope(&mut self, thread: &mut Thread, request: &Request) -> Result<&'static CompiledCode, Decline> {
        let mut knowledge = Knowledge::new(thread, request.method);
        let mut graph = parse::parse(request, &mut knowledge)?;
        let inlined = std::mem::take(&mut graph.inlined);
        passes::optimize(&mut graph, &mut knowledge, &mut Observer { request, verifies: self.verifies });
        graph.inlined = inlined;
        let (classes, result) = (knowledge.classes(), request.method.return_type().kind());
        let lower = || self.backend.compile(&graph, &classes, &*self.isa, result, request.print.is_some());
        let artifact = knowledge.thread.blocking(lower)?;
        request.print.zip(self.backend.listing()).inspect(|(print, listing)| print("lowering", listing));
        let artifact = Artifact { osr_bci: request.osr_bci, assumptions: knowledge.assumptions.clone(), ..artifact };
        if let Some(keep) = request.keep.filter(|_| !knowledge.reveals_data && !knowledge.has_redefined_code()) {
            let mut nodes = graph.blocks.iter().flat_map(|block| &block.nodes);
            let dispatches =
                nodes.any(|&node| matches!(graph[node].op, Op::Call(Callee::Virtual(_) | Callee::Interface, _)));
            keep(Storable {
                premises: &knowledge.premises(),
                artifact: &artifact,
                is_general: !dispatches && knowledge.is_all_jdk(),
            });
        }
        artifact.install(knowledge, &self.isa, self.linker)
    }

    /// Puts stored code to use, if its premises hold in this run. Only then is the code itself asked for.
    pub fn install(
        &self,
        thread: &mut Thread,
        method: &'static Method,
        premises: &Premises,
        artifact: impl FnOnce() -> Option<Artifact>,
    ) -> Result<&'static CompiledCode, Miss> {
        thread.scope(|thread| {
            let knowledge = premises.replay(thread, method)?;
            let artifact = artifact().ok_or(Miss::Missing)?;
            artifact.install(knowledge, &self.isa, self.linker).map_err(Miss::Declined)
        })
    }
}
