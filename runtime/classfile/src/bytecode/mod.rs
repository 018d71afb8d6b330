//! Instructions in normal form, shared by the interpreter, the JIT and the verifier (JVMS 6.5).
//!
//! Short, wide and typed variants of an operation are one instruction with operands, and branch targets are absolute.

mod decode;

use std::cmp::Ordering;
use std::iter;

pub use decode::decode;

use crate::{BasicType, Kind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction<'a> {
    Nop,
    Null,
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Ldc(u16),
    Ldc2(u16),
    Load(Kind, u16),
    Store(Kind, u16),
    Increment(u16, i16),
    /// `Byte` also stands for arrays of booleans.
    ArrayLoad(BasicType),
    ArrayStore(BasicType),
    Shuffle(Shuffle),
    /// The right operand of a shift is an int, whatever the kind.
    Arithmetic(Kind, Operator),
    Negate(Kind),
    Convert(Kind, BasicType),
    /// The second operand is the result for unordered values; 0 for longs.
    Compare(Kind, i8),
    IfZero(Condition, u32),
    IfInts(Condition, u32),
    /// `Eq` branches on null.
    IfNull(Condition, u32),
    IfReferences(Condition, u32),
    Goto(u32),
    Jsr(u32),
    Ret(u16),
    Switch(Switch<'a>),
    Return(Option<Kind>),
    GetStatic(u16),
    PutStatic(u16),
    GetField(u16),
    PutField(u16),
    Invoke(InvokeKind, u16),
    InvokeDynamic(u16),
    New(u16),
    NewArray(BasicType),
    /// The index is that of the element class.
    NewReferenceArray(u16),
    /// The index of the array class, and how many lengths are on the stack.
    NewMultiArray(u16, u8),
    ArrayLength,
    Throw,
    CheckCast(u16),
    InstanceOf(u16),
    MonitorEnter,
    MonitorExit,
}

impl<'a> Instruction<'a> {
    /// Whether control can pass directly to the next instruction. After `jsr` it gets there only through `ret`.
    #[inline]
    pub fn falls_through(&self) -> bool {
        !matches!(self, Self::Goto(_) | Self::Jsr(_) | Self::Ret(_) | Self::Switch(_) | Self::Return(_) | Self::Throw)
    }

    /// Where the instruction can branch to, possibly with repeats. A switch's default comes first.
    #[inline]
    pub fn targets(&self) -> impl Iterator<Item = u32> + use<'a> {
        let first = match *self {
            Self::IfZero(_, target)
            | Self::IfInts(_, target)
            | Self::IfNull(_, target)
            | Self::IfReferences(_, target)
            | Self::Goto(target)
            | Self::Jsr(target) => Some(target),
            Self::Switch(switch) => Some(switch.default()),
            _ => None,
        };
        first.into_iter().chain(self.switch().cases().map(|(_, target)| target))
    }

    /// Whether it has any of those.
    #[inline]
    pub fn branches(&self) -> bool {
        use Instruction::*;
        matches!(self, IfZero(..) | IfInts(..) | IfNull(..) | IfReferences(..) | Goto(_) | Jsr(_) | Switch(_))
    }

    /// The instruction as a switch, which has no cases unless it is one.
    #[inline]
    fn switch(&self) -> Switch<'a> {
        if let Self::Switch(switch) = *self { switch } else { Switch { bci: 0, default: 0, low: None, words: &[] } }
    }
}

/// The instructions of a method with their positions, up to the first that is malformed.
#[inline]
pub fn instructions(bytecode: &[u8]) -> impl Iterator<Item = (u32, Instruction<'_>)> + Clone {
    instructions_from(bytecode, 0)
}

/// Like [`instructions`], from the one at `bci`.
#[inline]
pub fn instructions_from(bytecode: &[u8], mut bci: u32) -> impl Iterator<Item = (u32, Instruction<'_>)> + Clone {
    iter::from_fn(move || {
        let (instruction, next) = decode(bytecode, bci)?;
        Some((std::mem::replace(&mut bci, next), instruction))
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shuffle {
    Pop,
    Pop2,
    Dup,
    DupX1,
    DupX2,
    Dup2,
    Dup2X1,
    Dup2X2,
    Swap,
}

impl Shuffle {
    /// How many slots are popped, and which of them are pushed, in order. 0 is the deepest popped slot.
    #[inline]
    pub const fn effect(self) -> (usize, &'static [u8]) {
        match self {
            Self::Pop => (1, &[]),
            Self::Pop2 => (2, &[]),
            Self::Dup => (1, &[0, 0]),
            Self::DupX1 => (2, &[1, 0, 1]),
            Self::DupX2 => (3, &[2, 0, 1, 2]),
            Self::Dup2 => (2, &[0, 1, 0, 1]),
            Self::Dup2X1 => (3, &[1, 2, 0, 1, 2]),
            Self::Dup2X2 => (4, &[2, 3, 0, 1, 2, 3]),
            Self::Swap => (2, &[1, 0]),
        }
    }

    /// Rearranges a stack with one entry for each slot. `None` if it is too shallow.
    pub fn apply<T: Clone>(self, stack: &mut Vec<T>) -> Option<()> {
        let (popped, pushed) = self.effect();
        let base = stack.len().checked_sub(popped)?;
        for &slot in pushed {
            stack.push(stack[base + usize::from(slot)].clone());
        }
        stack.drain(base..base + popped);
        Some(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    Ushr,
    And,
    Or,
    Xor,
}

impl Operator {
    #[inline]
    pub const fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Shr | Self::Ushr)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

impl Condition {
    /// The condition that holds exactly when this one does not.
    pub const fn negate(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Ge => Self::Lt,
            Self::Gt => Self::Le,
            Self::Le => Self::Gt,
        }
    }

    /// The same condition with its operands exchanged.
    pub const fn swap(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Lt => Self::Gt,
            Self::Ge => Self::Le,
            Self::Gt => Self::Lt,
            Self::Le => Self::Ge,
        }
    }

    #[inline]
    pub const fn holds(self, ordering: Ordering) -> bool {
        match self {
            Self::Eq => ordering.is_eq(),
            Self::Ne => ordering.is_ne(),
            Self::Lt => ordering.is_lt(),
            Self::Ge => ordering.is_ge(),
            Self::Gt => ordering.is_gt(),
            Self::Le => ordering.is_le(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InvokeKind {
    Virtual,
    Special,
    Static,
    Interface,
}

/// A `tableswitch` or `lookupswitch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Switch<'a> {
    bci: u32,
    default: u32,
    /// The first key of a table, whose words are offsets. Without it the words alternate between key and offset.
    low: Option<i32>,
    words: &'a [[u8; 4]],
}

impl<'a> Switch<'a> {
    #[inline]
    pub fn default(&self) -> u32 {
        self.default
    }

    /// Whether the keys are consecutive by construction.
    #[inline]
    pub fn is_table(&self) -> bool {
        self.low.is_some()
    }

    /// How many cases there are besides the default.
    #[inline]
    pub fn len(&self) -> usize {
        if self.is_table() { self.words.len() } else { self.words.len() / 2 }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Each key with its target. In verified code the keys ascend.
    #[inline]
    pub fn cases(&self) -> impl ExactSizeIterator<Item = (i32, u32)> + DoubleEndedIterator + Clone + use<'a> {
        let Self { bci, low, words, .. } = *self;
        let word = move |index: usize| i32::from_be_bytes(words[index]);
        (0..self.len()).map(move |case| match low {
            Some(low) => (low.wrapping_add(case as i32), bci.wrapping_add_signed(word(case))),
            None => (word(2 * case), bci.wrapping_add_signed(word(2 * case + 1))),
        })
    }
}
