//! From opcodes to instructions. Opcodes come in runs over types or conditions, so each run is one table (JVMS 7).

use super::{Condition, Instruction, InvokeKind, Operator, Shuffle, Switch};
use crate::{BasicType, Kind, Reader};

const KINDS: [Kind; 5] = [Kind::Int, Kind::Long, Kind::Float, Kind::Double, Kind::Reference];
const CONDITIONS: [Condition; 6] = {
    use Condition::*;
    [Eq, Ne, Lt, Ge, Gt, Le]
};
const ELEMENTS: [BasicType; 8] = {
    use BasicType::*;
    [Int, Long, Float, Double, Reference, Byte, Char, Short]
};
/// The operands of `newarray`, from 4.
const NEW_ELEMENTS: [BasicType; 8] = {
    use BasicType::*;
    [Boolean, Char, Float, Double, Byte, Short, Int, Long]
};
/// The results of conversions: three from each numeric kind, then the narrowings of an int.
const CONVERSIONS: [BasicType; 15] = {
    use BasicType::*;
    [Long, Float, Double, Int, Float, Double, Int, Long, Double, Int, Long, Float, Byte, Char, Short]
};
const SHUFFLES: [Shuffle; 9] = {
    use Shuffle::*;
    [Pop, Pop2, Dup, DupX1, DupX2, Dup2, Dup2X1, Dup2X2, Swap]
};
const OPERATORS: [Operator; 11] = {
    use Operator::*;
    [Add, Sub, Mul, Div, Rem, Shl, Shr, Ushr, And, Or, Xor]
};
const INVOKES: [InvokeKind; 3] = [InvokeKind::Virtual, InvokeKind::Special, InvokeKind::Static];

/// The instruction at `bci` and the position of the next; `None` if it is unknown or cut short.
///
/// Branch targets are not checked: one before the start of the method wraps to a large number.
#[inline(always)]
pub fn decode(bytecode: &[u8], bci: u32) -> Option<(Instruction<'_>, u32)> {
    let mut reader = Reader::new(bytecode.get(bci as usize..)?);
    let instruction = read(&mut reader, bci)?;
    Some((instruction, (bytecode.len() - reader.rest().len()) as u32))
}

#[inline(always)]
fn read<'a>(reader: &mut Reader<'a>, bci: u32) -> Option<Instruction<'a>> {
    use Instruction as I;
    let opcode = reader.u8()?;
    let from = |first: u8| usize::from(opcode - first);
    let near = |reader: &mut Reader| Some(bci.wrapping_add_signed((reader.u16()? as i16).into()));
    Some(match opcode {
        0x00 => I::Nop,
        0x01 => I::Null,
        0x02..=0x08 => I::Int(i32::from(opcode) - 0x03),
        0x09..=0x0a => I::Long((opcode - 0x09).into()),
        0x0b..=0x0d => I::Float((opcode - 0x0b).into()),
        0x0e..=0x0f => I::Double((opcode - 0x0e).into()),
        0x10 => I::Int((reader.u8()? as i8).into()),
        0x11 => I::Int((reader.u16()? as i16).into()),
        0x12 => I::Ldc(reader.u8()?.into()),
        0x13 => I::Ldc(reader.u16()?),
        0x14 => I::Ldc2(reader.u16()?),
        0x15..=0x19 => I::Load(KINDS[from(0x15)], reader.u8()?.into()),
        0x1a..=0x2d => I::Load(KINDS[from(0x1a) / 4], from(0x1a) as u16 % 4),
        0x2e..=0x35 => I::ArrayLoad(ELEMENTS[from(0x2e)]),
        0x36..=0x3a => I::Store(KINDS[from(0x36)], reader.u8()?.into()),
        0x3b..=0x4e => I::Store(KINDS[from(0x3b) / 4], from(0x3b) as u16 % 4),
        0x4f..=0x56 => I::ArrayStore(ELEMENTS[from(0x4f)]),
        0x57..=0x5f => I::Shuffle(SHUFFLES[from(0x57)]),
        0x60..=0x73 => I::Arithmetic(KINDS[from(0x60) % 4], OPERATORS[from(0x60) / 4]),
        0x74..=0x77 => I::Negate(KINDS[from(0x74)]),
        0x78..=0x83 => I::Arithmetic(KINDS[from(0x78) % 2], OPERATORS[5 + from(0x78) / 2]),
        0x84 => I::Increment(reader.u8()?.into(), (reader.u8()? as i8).into()),
        0x85..=0x93 => I::Convert(KINDS[from(0x85) / 3 % 4], CONVERSIONS[from(0x85)]),
        0x94 => I::Compare(Kind::Long, 0),
        0x95..=0x98 => I::Compare(KINDS[2 + from(0x95) / 2], [-1, 1][from(0x95) % 2]),
        0x99..=0x9e => I::IfZero(CONDITIONS[from(0x99)], near(reader)?),
        0x9f..=0xa4 => I::IfInts(CONDITIONS[from(0x9f)], near(reader)?),
        0xa5..=0xa6 => I::IfReferences(CONDITIONS[from(0xa5)], near(reader)?),
        0xa7 => I::Goto(near(reader)?),
        0xa8 => I::Jsr(near(reader)?),
        0xa9 => I::Ret(reader.u8()?.into()),
        0xaa..=0xab => I::Switch(read_switch(reader, bci, opcode == 0xaa)?),
        0xac..=0xb0 => I::Return(Some(KINDS[from(0xac)])),
        0xb1 => I::Return(None),
        0xb2 => I::GetStatic(reader.u16()?),
        0xb3 => I::PutStatic(reader.u16()?),
        0xb4 => I::GetField(reader.u16()?),
        0xb5 => I::PutField(reader.u16()?),
        0xb6..=0xb8 => I::Invoke(INVOKES[from(0xb6)], reader.u16()?),
        0xb9 => I::Invoke(InvokeKind::Interface, (reader.u32()? >> 16) as u16),
        0xba => I::InvokeDynamic((reader.u32()? >> 16) as u16),
        0xbb => I::New(reader.u16()?),
        0xbc => I::NewArray(*NEW_ELEMENTS.get(usize::from(reader.u8()?.wrapping_sub(4)))?),
        0xbd => I::NewReferenceArray(reader.u16()?),
        0xbe => I::ArrayLength,
        0xbf => I::Throw,
        0xc0 => I::CheckCast(reader.u16()?),
        0xc1 => I::InstanceOf(reader.u16()?),
        0xc2 => I::MonitorEnter,
        0xc3 => I::MonitorExit,
        0xc4 => read_wide(reader)?,
        0xc5 => I::NewMultiArray(reader.u16()?, reader.u8()?),
        0xc6..=0xc7 => I::IfNull(CONDITIONS[from(0xc6)], near(reader)?),
        0xc8 => I::Goto(bci.wrapping_add(reader.u32()?)),
        0xc9 => I::Jsr(bci.wrapping_add(reader.u32()?)),
        _ => return None,
    })
}

fn read_wide<'a>(reader: &mut Reader<'a>) -> Option<Instruction<'a>> {
    let (opcode, slot) = (usize::from(reader.u8()?), reader.u16()?);
    Some(match opcode {
        0x15..=0x19 => Instruction::Load(KINDS[opcode - 0x15], slot),
        0x36..=0x3a => Instruction::Store(KINDS[opcode - 0x36], slot),
        0x84 => Instruction::Increment(slot, reader.u16()? as i16),
        0xa9 => Instruction::Ret(slot),
        _ => return None,
    })
}

fn read_switch<'a>(reader: &mut Reader<'a>, bci: u32, is_table: bool) -> Option<Switch<'a>> {
    reader.take(3 - bci as usize % 4)?;
    let default = bci.wrapping_add(reader.u32()?);
    let (low, words) = if is_table {
        let (low, high) = (reader.u32()? as i32, reader.u32()? as i32);
        (Some(low), usize::try_from(i64::from(high) - i64::from(low)).ok()? + 1)
    } else {
        (None, 2 * reader.u32()? as usize)
    };
    Some(Switch { bci, default, low, words: reader.take(4 * words)?.as_chunks().0 })
}
