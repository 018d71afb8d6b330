//! The side tables of compiled code. They name nothing by address, so they can be stored with the code.
//!
//! Compiled code meets the collector only at calls. There every live value is in a numbered slot of the frame, and one
//! [`Site`], found by return address, serves the collector, stack traces and deoptimisation.

use std::ops::Deref;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::profile::Reason;

/// An index into the code's list of classes, methods and object constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SymbolId(pub u32);

impl SymbolId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A run of entries in one of the tables.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// Appends `entries` to `table`.
    pub fn append<T>(table: &mut Vec<T>, entries: impl IntoIterator<Item = T>) -> Span {
        let start = table.len() as u32;
        table.extend(entries);
        Span { start, end: table.len() as u32 }
    }

    #[inline]
    pub fn of<T>(self, table: &[T]) -> &[T] {
        &table[self.start as usize..self.end as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SiteKind {
    /// A call, whose innermost state is after its arguments were taken.
    Call(OnException),
    /// A way out to the interpreter, whose innermost state is before its instruction.
    Exit,
}

/// What becomes of a compiled frame when its callee throws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum OnException {
    /// It has no handler there and holds no monitor, so it is dropped.
    Unwind,
    /// The call returns, and the code after it looks for the pending exception.
    Catch,
    /// It has a handler that was not compiled.
    Deoptimize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Site {
    pub return_offset: u32,
    pub kind: SiteKind,
    /// The innermost frame state.
    pub state: u32,
    /// The slots that hold references.
    pub references: Span,
    /// The objects that were never allocated, but that the states refer to.
    pub virtual_objects: Span,
}

/// The bci of a method that has its arguments, but has not yet entered its monitor or begun.
pub const ENTRY_BCI: u16 = u16::MAX;
/// In the word for [`Helper::Step`]: the code should be compiled again if the step runs often.
pub const STEP_IS_PROVISIONAL: u64 = 1 << 48;

/// One interpreted frame that a compiled frame stands for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FrameState {
    pub caller: Option<u32>,
    pub method: SymbolId,
    pub bci: u16,
    /// Live values by position: the locals, one more for a synchronized method's monitor, then the operand stack.
    pub values: Span,
}

/// Where a value of a frame state is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Location {
    /// The low half of a slot.
    Narrow(u16),
    Wide(u16),
    Reference(u16),
    /// These bits, with zeros above them.
    Small(u32),
    /// An index into the table of wide constants.
    Large(u32),
    /// An object constant, or the mirror of a class.
    Object(SymbolId),
    /// The site's virtual object with this id.
    Virtual(u32),
}

/// An object to allocate when its frame is deoptimised.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct VirtualObject {
    pub id: u32,
    pub class: SymbolId,
    pub length: Option<u32>,
    /// Values by offset.
    pub fields: Span,
}

impl VirtualObject {
    /// In place of a field's offset: how often the object's monitor would have been entered.
    pub const LOCKS: u32 = 0;
    /// In place of the offset of a box's second field: the JDK's cache, whose box for the number is used if it has one.
    pub const CACHE: u32 = 1;
}

/// The check that sent code to an exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Guard {
    pub reason: Reason,
    pub method: SymbolId,
    pub bci: u16,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tables {
    /// In order of return offset.
    pub sites: Vec<Site>,
    pub references: Vec<u16>,
    pub states: Vec<FrameState>,
    pub values: Vec<(u32, Location)>,
    pub large_constants: Vec<u64>,
    pub virtual_objects: Vec<VirtualObject>,
    pub guards: Vec<Guard>,
    pub scopes: super::Scopes,
}

/// Tables in a fraction of their size, until a frame of their code is first walked. Most never is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PackedTables {
    #[serde(with = "serde_bytes")]
    bytes: Box<[u8]>,
    #[serde(skip)]
    unpacked: OnceLock<Box<Tables>>,
}

impl From<Tables> for PackedTables {
    fn from(tables: Tables) -> PackedTables {
        PackedTables {
            bytes: merapi_cache::encode(&tables).expect("tables are plain data").into(),
            unpacked: OnceLock::new(),
        }
    }
}

impl PackedTables {
    #[inline]
    pub fn unpack(&self) -> &Tables {
        self.unpacked.get_or_init(|| merapi_cache::decode(&self.bytes).expect("this build has packed them"))
    }
}

impl Deref for PackedTables {
    type Target = Tables;

    #[inline]
    fn deref(&self) -> &Tables {
        self.unpack()
    }
}

impl Tables {
    #[inline]
    pub fn references(&self, site: &Site) -> &[u16] {
        site.references.of(&self.references)
    }

    /// Innermost first.
    #[inline]
    pub fn states_at(&self, site: &Site) -> impl Iterator<Item = &FrameState> {
        let state = |index: u32| &self.states[index as usize];
        std::iter::successors(Some(state(site.state)), move |inner| inner.caller.map(state))
    }
}

/// The ways into the interpreter that compiled code calls like a Java method, with another word in place of the method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Helper {
    /// Leaves for the interpreter, and does not return. Takes the index of a guard.
    Exit,
    /// Carries out one instruction on the operands passed. Takes a method id, with the bci in the high half.
    Step,
    /// Selects an interface method on the first argument and calls it. Takes the method.
    Select,
    /// Throws the first argument.
    Throw,
    /// Calls a C function. It takes the words of a `Signature`, and no other.
    CallC,
}
