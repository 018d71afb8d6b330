//! What an instruction does to the operand stack.

use crate::bytecode::{Instruction, InvokeKind};
use crate::descriptor::shape;
use crate::{BasicType, ConstantPool, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StackEffect {
    /// How many slots are popped.
    pub popped: usize,
    /// The value that is then pushed. A return address counts as a reference.
    pub pushed: Option<Kind>,
}

/// `None` for a shuffle, which has its own `effect`, and for an operand that is the wrong sort of constant.
#[inline]
pub fn stack_effect(instruction: Instruction<'_>, pool: &ConstantPool<'_>) -> Option<StackEffect> {
    use Instruction as I;
    const INT: Option<Kind> = Some(Kind::Int);
    const REFERENCE: Option<Kind> = Some(Kind::Reference);
    let field = |index| Some(BasicType::of(pool.member(index)?.descriptor));
    let call = |descriptor, receiver| {
        let (slots, result) = shape(descriptor);
        (receiver + slots, BasicType::of(result).kind())
    };
    let (popped, pushed) = match instruction {
        I::Shuffle(_) => return None,
        I::Nop | I::Increment(..) | I::Goto(_) | I::Ret(_) | I::Return(None) => (0, None),
        I::Null | I::Jsr(_) | I::New(_) => (0, REFERENCE),
        I::Int(_) => (0, INT),
        I::Long(_) => (0, Some(Kind::Long)),
        I::Float(_) => (0, Some(Kind::Float)),
        I::Double(_) => (0, Some(Kind::Double)),
        I::Ldc(index) | I::Ldc2(index) => (0, BasicType::of(pool.loadable_type(index)?).kind()),
        I::Load(kind, _) => (0, Some(kind)),
        I::Store(kind, _) | I::Return(Some(kind)) => (kind.slots(), None),
        I::ArrayLoad(element) => (2, element.kind()),
        I::ArrayStore(element) => (2 + element.slots(), None),
        I::Arithmetic(kind, operator) if operator.is_shift() => (kind.slots() + 1, Some(kind)),
        I::Arithmetic(kind, _) => (2 * kind.slots(), Some(kind)),
        I::Negate(kind) => (kind.slots(), Some(kind)),
        I::Convert(kind, result) => (kind.slots(), result.kind()),
        I::Compare(kind, _) => (2 * kind.slots(), INT),
        I::IfZero(..) | I::IfNull(..) | I::Switch(_) | I::Throw | I::MonitorEnter | I::MonitorExit => (1, None),
        I::IfInts(..) | I::IfReferences(..) => (2, None),
        I::GetStatic(index) => (0, field(index)?.kind()),
        I::PutStatic(index) => (field(index)?.slots(), None),
        I::GetField(index) => (1, field(index)?.kind()),
        I::PutField(index) => (1 + field(index)?.slots(), None),
        I::Invoke(kind, index) => call(pool.member(index)?.descriptor, usize::from(kind != InvokeKind::Static)),
        I::InvokeDynamic(index) => call(pool.dynamic(index)?.descriptor, 0),
        I::NewArray(_) | I::NewReferenceArray(_) | I::CheckCast(_) => (1, REFERENCE),
        I::NewMultiArray(_, dimensions) => (dimensions.into(), REFERENCE),
        I::ArrayLength | I::InstanceOf(_) => (1, INT),
    };
    Some(StackEffect { popped, pushed })
}
