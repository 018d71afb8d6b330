//! Instance and static fields.

use std::sync::atomic::Ordering::{self, Relaxed, SeqCst};
use std::sync::atomic::{AtomicU16, AtomicUsize};

use merapi_runtime::classfile::bytecode::Instruction;
use merapi_runtime::{Field, Result, Thread, Value};

use super::{for_stored_type, resolver};
use crate::machine::{Exit, Frame, Handler, Op, Slot, Stored, done};
use crate::unwind::null_pointer;

#[inline(always)]
const fn ordering(is_volatile: bool) -> Ordering {
    if is_volatile { SeqCst } else { Relaxed }
}

/// The field that the instruction at `bci` uses, and whether it writes it.
fn resolve(frame: Frame, bci: u16, thread: &mut Thread) -> Result<(&'static Field, bool)> {
    let (index, is_static, is_write) = match frame.body().instruction(bci) {
        Instruction::GetField(index) => (index, false, false),
        Instruction::PutField(index) => (index, false, true),
        Instruction::GetStatic(index) => (index, true, false),
        Instruction::PutStatic(index) => (index, true, true),
        _ => unreachable!("the operation was made for a field instruction"),
    };
    Ok((resolver(frame, thread).field_for(frame.body().method, index, is_static, is_write)?, is_write))
}

pub struct InstanceField {
    /// Where a load puts the value, or a store takes it from.
    pub value: Slot,
    pub object: Slot,
    pub bci: u16,
    pub offset: AtomicU16,
}

extern "C" fn get<T: Stored, const VOLATILE: bool>(op: Op<InstanceField>, frame: Frame, thread: &mut Thread) -> Exit {
    let Some(object) = frame.object(op.object) else { return null_pointer(op, frame, thread) };
    frame.set(op.value, T::load(object.address() + usize::from(op.offset.load(Relaxed)), ordering(VOLATILE)));
    op.next(frame, thread)
}

extern "C" fn put<T: Stored, const VOLATILE: bool>(op: Op<InstanceField>, frame: Frame, thread: &mut Thread) -> Exit {
    let Some(object) = frame.object(op.object) else { return null_pointer(op, frame, thread) };
    frame.get::<T>(op.value).store(object.address() + usize::from(op.offset.load(Relaxed)), ordering(VOLATILE));
    op.next(frame, thread)
}

pub extern "C" fn resolve_instance(op: Op<InstanceField>, frame: Frame, thread: &mut Thread) -> Exit {
    op.in_vm(frame, thread, |op, frame, thread| {
        let (field, is_write) = resolve(frame, op.bci, thread)?;
        let Ok(offset) = u16::try_from(field.offset()) else {
            return access_distant(op, frame, field, is_write, thread);
        };
        op.offset.store(offset, Relaxed);
        Ok(op.quicken(match (is_write, field.access.is_volatile()) {
            (false, false) => for_stored_type!(field.basic_type(), get, false),
            (false, true) => for_stored_type!(field.basic_type(), get, true),
            (true, false) => for_stored_type!(field.basic_type(), put, false),
            (true, true) => for_stored_type!(field.basic_type(), put, true),
        }))
    })
}

/// A field past the first 64 KB of its object has no quick form.
fn access_distant(
    op: Op<InstanceField>,
    frame: Frame,
    field: &Field,
    is_write: bool,
    thread: &mut Thread,
) -> Result<Handler<InstanceField>> {
    let object = frame.object(op.object).ok_or_else(|| thread.throw_null_pointer())?;
    if is_write {
        // SAFETY: the verifier has checked that the slot holds a value of the field's type.
        object.set_field(thread, field, unsafe { Value::from_bits(thread, field.basic_type(), frame.get(op.value)) });
    } else {
        frame.set(op.value, object.field(thread, field).bits(thread));
    }
    Ok(done)
}

pub struct StaticField {
    pub value: Slot,
    pub bci: u16,
    pub address: AtomicUsize,
}

extern "C" fn get_static<T: Stored, const VOLATILE: bool>(
    op: Op<StaticField>,
    frame: Frame,
    thread: &mut Thread,
) -> Exit {
    frame.set(op.value, T::load(op.address.load(Relaxed), ordering(VOLATILE)));
    op.next(frame, thread)
}

extern "C" fn put_static<T: Stored, const VOLATILE: bool>(
    op: Op<StaticField>,
    frame: Frame,
    thread: &mut Thread,
) -> Exit {
    frame.get::<T>(op.value).store(op.address.load(Relaxed), ordering(VOLATILE));
    op.next(frame, thread)
}

pub extern "C" fn resolve_static(op: Op<StaticField>, frame: Frame, thread: &mut Thread) -> Exit {
    op.in_vm(frame, thread, |op, frame, thread| {
        let (field, is_write) = resolve(frame, op.bci, thread)?;
        field.class().initialize(thread)?;
        op.address.store(field.class().mirror_address() + field.offset(), Relaxed);
        let handler: Handler<StaticField> = match (is_write, field.access.is_volatile()) {
            (false, false) => for_stored_type!(field.basic_type(), get_static, false),
            (false, true) => for_stored_type!(field.basic_type(), get_static, true),
            (true, false) => for_stored_type!(field.basic_type(), put_static, false),
            (true, true) => for_stored_type!(field.basic_type(), put_static, true),
        };
        Ok(op.quicken_after(field.class(), frame, handler))
    })
}
