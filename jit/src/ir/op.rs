//! What a node does.

use merapi_runtime::classfile::BasicType;
use merapi_runtime::classfile::bytecode::Operator;
use merapi_runtime::code::{Helper, OnException, SymbolId};
use merapi_runtime::native::SignatureId;

use crate::leaves::{Effect, Leaf};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The bits of a number, with an int's upper half zero, or null.
    Constant(u64),
    Object(SymbolId),
    /// The `java.lang.Class` of a class.
    Mirror(SymbolId),
    /// The id of a class or method, as a long.
    Metadata(SymbolId),
    /// In frame states only: an object that is not allocated.
    Virtual(u32),

    /// The argument that starts at this slot.
    Parameter(u32),
    Phi,
    /// Its input, with a better type that holds after a guard, or from here on if there is none.
    Refine,
    /// A place that dependent nodes stay below.
    Anchor,

    Binary(Binary),
    Unary(Unary),
    /// As the conversion instructions, from its input's kind. To `Boolean` it keeps the lowest bit.
    Convert(BasicType),
    /// -1, 0 or 1, or this for unordered operands.
    Compare(i8),
    /// `a * b + c`, rounded once.
    MultiplyAdd,
    /// The third input if the test holds for the first two, else the fourth.
    Select(Test),

    /// The id of an object's class.
    ClassOf,
    /// The `java.lang.Class` for a class id.
    MirrorOf,
    Length,
    CurrentThread,
    /// The reference at this offset in the thread, which a call may change. A virtual thread can come back on another.
    ThreadField(u16),
    SetThreadField(u16),
    /// From an object, and perhaps an index.
    Load(Access),
    /// The value is the last input.
    Store(Access),
    /// Takes the expected and the new value last, and gives the old one.
    CompareAndSwap(Access),
    Swap(Access),
    FetchAdd(Access),
    Fence(Order),

    /// Leaves unless the test holds.
    Guard(Test),
    /// Leaves if a safepoint is waiting, or the stack is used up.
    Poll,
    /// Offers its exit to guards that move out of the loop that follows. It does nothing itself.
    LoopEntry,
    New(SymbolId),
    /// The length is not negative.
    NewArray(SymbolId),
    /// As `valueOf` of this class. It takes the number, the class's cache of boxes and the length of that.
    Box(SymbolId),
    MonitorEnter,
    MonitorExit,
    /// Keeps its input reachable up to here.
    KeepAlive,

    /// The first input is the method, or the helper's word.
    Call(Callee, OnException),
    /// Gives the pending exception, and clears it.
    TakeException,
    Leaf(Leaf),
    /// One of the graph's vector loops. They are made after all that moves nodes.
    Vector(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// As the instruction. The divisor of an integer division is not zero.
    Java(Operator),
    Min,
    Max,
    RotateLeft,
    MultiplyHigh,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Negate,
    Absolute,
    SquareRoot,
    Floor,
    Ceiling,
    RoundToEven,
    /// The same bits as another kind.
    Reinterpret,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    ReverseBytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Exact,
    /// By this entry of the receiver's vtable.
    Virtual(u32),
    Interface,
    Helper(Helper),
    /// A C function. The inputs are what the moves of the signature take.
    C(SignatureId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Test {
    pub comparison: Comparison,
    pub is_negated: bool,
}

/// Comparisons of floats are false for NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    Less,
    /// For floats only. For integers it is a negated `Less`.
    LessOrEqual,
    /// Less, without sign.
    Below,
    /// Of an object that is not null.
    Instance(SymbolId),
    /// Null, or an instance.
    Castable(SymbolId),
    /// Whether the array on the left can hold the reference on the right.
    Storable,
    /// Whether the call just before threw. The operands mean nothing, so an earlier answer is never reused.
    Threw,
}

/// A place in memory: the first input, plus `offset`, plus the index if there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub stored: BasicType,
    pub offset: i32,
    /// The index counts in units of `1 << scale`. It is an int that is not negative, or a long.
    pub scale: Option<u8>,
    pub alias: Alias,
    pub order: Order,
}

/// Accesses of two different classes never touch the same memory, unless one is `Bytes` or `Raw`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alias {
    /// An ordinary field, by its offset.
    Field,
    /// A field that only its constructor writes.
    Final,
    /// An array element, by its type.
    Element,
    /// Any bytes of a primitive array, or memory outside the heap. Such an access is never moved or removed.
    Bytes,
    /// Anything. Such an access is never moved or removed.
    Raw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    Plain,
    Acquire,
    Release,
    Volatile,
}

impl Binary {
    /// Whether the second operand is a number of bits.
    pub fn takes_count(self) -> bool {
        matches!(self, Binary::Java(Operator::Shl | Operator::Shr | Operator::Ushr) | Binary::RotateLeft)
    }
}

impl Test {
    /// Whether it only compares its operands, and reads no memory.
    pub fn is_plain(self) -> bool {
        use Comparison::*;
        matches!(self.comparison, Equal | Less | LessOrEqual | Below)
    }
}

impl Access {
    pub fn field(stored: BasicType, offset: usize) -> Access {
        Access { stored, offset: offset as i32, scale: None, alias: Alias::Field, order: Order::Plain }
    }

    /// Whether its value depends on nothing but ordinary stores.
    pub fn is_plain(self) -> bool {
        self.order == Order::Plain && self.is_typed()
    }

    /// Whether it is of a whole field or element.
    pub fn is_typed(self) -> bool {
        !matches!(self.alias, Alias::Bytes | Alias::Raw)
    }
}

impl Op {
    pub fn is_constant(self) -> bool {
        matches!(self, Op::Constant(_) | Op::Object(_) | Op::Mirror(_) | Op::Metadata(_) | Op::Virtual(_))
    }

    /// Whether its value depends on its inputs alone.
    pub fn is_pure(self) -> bool {
        use Op::*;
        match self {
            Binary(_) | Unary(_) | Convert(_) | Compare(_) | MultiplyAdd | Select(_) => true,
            ClassOf | MirrorOf | Length | CurrentThread => true,
            Leaf(leaf) => leaf.effect() == Effect::Pure,
            _ => self.is_constant(),
        }
    }

    /// Whether running it again would be noticed, so that the interpreter cannot start over from before it.
    pub fn is_side_effect(self) -> bool {
        use Op::*;
        match self {
            Store(_) | CompareAndSwap(_) | Swap(_) | FetchAdd(_) | MonitorEnter | MonitorExit => true,
            Call(..) | TakeException | Vector(_) | SetThreadField(_) => true,
            Leaf(leaf) => matches!(leaf.effect(), Effect::Writes | Effect::Changes),
            _ => false,
        }
    }

    /// Whether it can go if nothing uses its value.
    pub fn is_removable(self) -> bool {
        match self {
            Op::Parameter(_) | Op::Phi | Op::Refine | Op::Anchor | Op::New(_) | Op::Box(_) | Op::ThreadField(_) => true,
            Op::Load(access) => access.order == Order::Plain,
            Op::Leaf(leaf) => matches!(leaf.effect(), Effect::Pure | Effect::Reads),
            _ => self.is_pure(),
        }
    }

    pub fn is_call(self) -> bool {
        matches!(self, Op::Call(..))
    }
}
