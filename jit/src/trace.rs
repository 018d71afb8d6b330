//! What a compilation tells `-XX:Explain` and the profiler: which calls it inlined, and where their code lies.

use cranelift_codegen::ir::SourceLoc;
use cranelift_codegen::{Final, MachBufferFinalized};
use merapi_runtime::Method;
use merapi_runtime::code::Scope;

/// The source locations of scopes lie above those of sites.
const FIRST_LOCATION: u32 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Inlined,
    Intrinsic,
    /// It stays a call, for this reason.
    Called(&'static str),
}

/// What became of a call. Those within an inlined method follow its own.
pub struct Decision {
    /// How many inlined calls it is within.
    pub depth: usize,
    pub bci: u32,
    pub callee: &'static Method,
    pub verdict: Verdict,
}

pub(crate) fn location_of(scope: Scope) -> SourceLoc {
    SourceLoc::new(FIRST_LOCATION + u32::from(scope.0))
}

/// For `Scopes::changes`. An instruction without a scope counts with the one before it.
pub(crate) fn scope_changes(buffer: &MachBufferFinalized<Final>) -> Vec<(u32, Scope)> {
    let scope = |location: SourceLoc| location.bits().checked_sub(FIRST_LOCATION)?.try_into().ok().map(Scope);
    let mut current = Scope::default();
    let scopes = buffer.get_srclocs_sorted().iter().filter_map(|range| Some((range.start, scope(range.loc)?)));
    scopes.filter(|&(_, scope)| std::mem::replace(&mut current, scope) != scope).collect()
}
