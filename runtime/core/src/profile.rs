//! What the interpreter has seen a method do, as plain data for the compiler.

use serde::{Deserialize, Serialize};

use crate::Class;

/// Why compiled code went back to the interpreter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Reason {
    /// A safepoint is waiting, or the stack is used up.
    Poll,
    /// The heap must be collected first.
    Allocation,
    /// The monitor is held by another thread.
    Contention,
    /// `-XX:StressDeopt`.
    Stress,
    /// A path that had never run.
    Unreached,
    /// An instruction whose class, field or method was not ready.
    Unresolved,
    /// A check that the specification asks for, and that had never failed: null, bounds, cast, store, division.
    Check,
    /// An object of another class, or another value, than the profile showed.
    Speculation,
    /// A check that was moved out of its loop.
    Predicate,
    /// An exception at a call that had never thrown.
    Exception,
    /// A class or call site has changed in a way that the code assumed it would not.
    Assumption,
}

impl Reason {
    /// Whether the code was wrong to expect that this would not happen, and should be compiled again.
    pub fn retires_code(self) -> bool {
        !matches!(self, Reason::Poll | Reason::Allocation | Reason::Contention | Reason::Stress)
    }
}

/// The classes that one instruction has met.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct TypeProfile<C = &'static Class> {
    /// The first two classes, with their counts.
    pub classes: [Option<(C, u32)>; 2],
    /// How often it has met any other.
    pub others: u32,
    pub saw_null: bool,
}

impl<C> Default for TypeProfile<C> {
    fn default() -> Self {
        TypeProfile { classes: [None, None], others: 0, saw_null: false }
    }
}

impl<C> TypeProfile<C> {
    pub fn total(&self) -> u32 {
        self.classes.iter().flatten().fold(self.others, |total, (_, count)| total.saturating_add(*count))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub enum SiteProfile<C = &'static Class> {
    Branch {
        taken: u32,
        not_taken: u32,
    },
    /// A count for each case, then one for the default.
    Switch(Vec<u32>),
    /// A call with a fixed target.
    Call(u32),
    /// The receivers of a call, or the operands of a type check.
    Types(TypeProfile<C>),
}

impl SiteProfile {
    /// How often the instruction has run.
    pub fn count(&self) -> u32 {
        match self {
            SiteProfile::Branch { taken, not_taken } => taken.saturating_add(*not_taken),
            SiteProfile::Switch(counts) => counts.iter().fold(0, |total, count| total.saturating_add(*count)),
            SiteProfile::Call(count) => *count,
            SiteProfile::Types(types) => types.total(),
        }
    }
}

/// Counts are approximate, since threads update them without synchronising. `C` is what names a class.
#[derive(Clone, Serialize, Deserialize)]
pub struct MethodProfile<C = &'static Class> {
    pub invocations: u32,
    /// In order of bci.
    pub sites: Vec<(u32, SiteProfile<C>)>,
    /// Each time that an instruction has made compiled code leave, and the first time that it has thrown.
    pub surprises: Vec<(u32, Reason)>,
}

impl<C> Default for MethodProfile<C> {
    fn default() -> Self {
        MethodProfile { invocations: 0, sites: Vec::new(), surprises: Vec::new() }
    }
}

impl MethodProfile {
    pub fn at(&self, bci: u32) -> Option<&SiteProfile> {
        self.sites.binary_search_by_key(&bci, |site| site.0).ok().map(|index| &self.sites[index].1)
    }

    /// The classes that it names. A profile does not keep them loaded.
    pub fn classes(&self) -> impl Iterator<Item = &'static Class> {
        let types = self
            .sites
            .iter()
            .filter_map(|(_, site)| if let SiteProfile::Types(types) = site { Some(types) } else { None });
        types.flat_map(|types| types.classes).flatten().map(|(class, _)| class)
    }

    pub fn surprises_at(&self, bci: u32, reason: Reason) -> usize {
        self.surprises.iter().filter(|&&surprise| surprise == (bci, reason)).count()
    }
}
