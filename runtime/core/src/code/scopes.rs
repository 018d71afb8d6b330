//! Which inlined method each instruction of compiled code came from. Sites say that only at calls and exits.

use serde::{Deserialize, Serialize};

use super::{CompiledCode, SymbolId};
use crate::Method;

/// An activation: zero for the compiled method, or else one more than an index into [`Scopes::calls`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope(pub u16);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scopes {
    /// Each inlined method, with its caller.
    pub calls: Vec<(SymbolId, Scope)>,
    /// Each offset in the machine code at which the scope changes.
    pub changes: Vec<(u32, Scope)>,
}

impl CompiledCode {
    /// The inlined methods that are running at `offset`, innermost first.
    pub fn inlined_at(&self, offset: usize) -> impl Iterator<Item = &'static Method> {
        let Scopes { calls, changes } = &self.tables.scopes;
        let call = |Scope(scope)| calls.get(usize::from(scope).checked_sub(1)?);
        let innermost = changes[..changes.partition_point(|change| change.0 as usize <= offset)].last();
        let path = std::iter::successors(innermost.and_then(|change| call(change.1)), move |inner| call(inner.1));
        path.map(|&(method, _)| self.method_at(method))
    }
}
