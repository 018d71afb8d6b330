//! Copies and constants.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use merapi_runtime::Thread;
use merapi_runtime::classfile::bytecode::{Instruction, Shuffle};
use merapi_runtime::classfile::tag;

use super::linking::Symbolic;
use crate::machine::{Exit, Frame, Op, Slot, Stored};

#[derive(Clone, Copy)]
pub struct Move {
    pub target: Slot,
    pub source: Slot,
}

pub extern "C" fn copy<const N: usize>(op: Op<[Move; N]>, frame: Frame, thread: &mut Thread) -> Exit {
    for each in *op {
        frame.set(each.target, frame.get::<u64>(each.source));
    }
    op.next(frame, thread)
}

pub struct SmallConstant {
    pub target: Slot,
    pub bits: u32,
}

pub extern "C" fn small_constant(op: Op<SmallConstant>, frame: Frame, thread: &mut Thread) -> Exit {
    frame.set(op.target, u64::from(op.bits));
    op.next(frame, thread)
}

pub struct LargeConstant {
    pub target: Slot,
    pub bci: u16,
    pub bits: AtomicU64,
}

pub extern "C" fn large_constant(op: Op<LargeConstant>, frame: Frame, thread: &mut Thread) -> Exit {
    frame.set(op.target, op.bits.load(Relaxed));
    op.next(frame, thread)
}

/// The bits are the address of a root.
extern "C" fn object_constant(op: Op<LargeConstant>, frame: Frame, thread: &mut Thread) -> Exit {
    frame.set(op.target, i64::load(op.bits.load(Relaxed) as usize, Relaxed));
    op.next(frame, thread)
}

pub extern "C" fn resolve_constant(op: Op<LargeConstant>, frame: Frame, thread: &mut Thread) -> Exit {
    op.in_vm(frame, thread, |op, frame, thread| {
        let mut symbolic = Symbolic::running(frame, op.bci, thread);
        let (Instruction::Ldc(index) | Instruction::Ldc2(index)) = symbolic.instruction else { unreachable!() };
        let (mut resolver, tag) = (symbolic.resolver(), frame.body().origin().pool().tag(index));
        if tag != Some(tag::STRING) {
            let value = resolver.constant(index)?;
            // A mirror does not move, so its address is as constant as a number.
            if value.object().is_none() || tag == Some(tag::CLASS) {
                op.bits.store(value.bits(thread), Relaxed);
                return Ok(op.quicken(large_constant));
            }
        }
        op.bits.store(resolver.object_constant(index)?.address() as u64, Relaxed);
        Ok(op.quicken(object_constant))
    })
}

pub struct Rearrange {
    pub base: Slot,
    pub shuffle: Shuffle,
}

pub extern "C" fn rearrange(op: Op<Rearrange>, frame: Frame, thread: &mut Thread) -> Exit {
    let [a, b, c, d] = [0, 1, 2, 3].map(|index| frame.get::<u64>(op.base.plus(index)));
    for (index, source) in op.shuffle.effect().1.iter().enumerate() {
        let (first, second) = if source & 2 == 0 { (a, b) } else { (c, d) };
        frame.set(op.base.plus(index), if source & 1 == 0 { first } else { second });
    }
    op.next(frame, thread)
}
