//! Instance and static fields.

use std::sync::atomic::Ordering::{self, Relaxed, SeqCst};
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicUsize};

use merapi_runtime::classfile::bytecode::Instruction;
use merapi_runtime::{Field, Result, Thread, Value};

use super::for_stored_type;
use super::linking::{Link, Symbolic};
use crate::machine::{Exit, Frame, Handler, Op, Slot, Stored, done, field_from};
use crate::unwind::null_pointer;

#[inline(always)]
const fn ordering(is_volatile: bool) -> Ordering {
    if is_volatile { SeqCst } else { Relaxed }
}

/// The field that the instruction uses, and whether it writes it.
fn resolve(symbolic: &mut Symbolic) -> Result<(&'static Field, bool)> {
    let (index, is_static, is_write) = match symbolic.instruction {
        Instruction::GetField(index) => (index, false, false),
        Instruction::PutField(index) => (index, false, true),
        Instruction::GetStatic(index) => (index, true, false),
        Instruction::PutStatic(index) => (index, true, true),
        _ => unreachable!("the operation was made for a field instruction"),
    };
    let user = symbolic.method;
    Ok((symbolic.resolver().field_for(user, index, is_static, is_write)?, is_write))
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

impl Link for InstanceField {
    fn bci(&self) -> u16 {
        self.bci
    }

    fn link(&self, symbolic: &mut Symbolic) -> Result<Handler<Self>> {
        let (field, is_write) = resolve(symbolic)?;
        let Ok(offset) = u16::try_from(field.offset()) else { return Ok(access_distant) };
        self.offset.store(offset, Relaxed);
        Ok(match (is_write, field.access.is_volatile()) {
            (false, false) => for_stored_type!(field.basic_type(), get, false),
            (false, true) => for_stored_type!(field.basic_type(), get, true),
            (true, false) => for_stored_type!(field.basic_type(), put, false),
            (true, true) => for_stored_type!(field.basic_type(), put, true),
        })
    }
}

/// A field past the first 64 KB of its object has no quick form.
extern "C" fn access_distant(op: Op<InstanceField>, frame: Frame, thread: &mut Thread) -> Exit {
    op.in_vm(frame, thread, |op, frame, thread| {
        let (field, is_write) = resolve(&mut Symbolic::running(frame, op.bci, thread))?;
        let object = frame.object(op.object).ok_or_else(|| thread.throw_null_pointer())?;
        if is_write {
            // SAFETY: the verifier has checked that the slot holds a value of the field's type.
            let value = unsafe { Value::from_bits(thread, field.basic_type(), frame.get(op.value)) };
            object.set_field(thread, field, value);
        } else {
            frame.set(op.value, object.field(thread, field).bits(thread));
        }
        Ok(done)
    })
}

pub struct StaticField {
    pub value: Slot,
    pub bci: u16,
    pub field: AtomicU32,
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

impl Link for StaticField {
    fn bci(&self) -> u16 {
        self.bci
    }

    fn link(&self, symbolic: &mut Symbolic) -> Result<Handler<Self>> {
        let (field, is_write) = resolve(symbolic)?;
        self.field.store(field.id().bits(), Relaxed);
        Ok(if is_write { initialize_and_access::<true> } else { initialize_and_access::<false> })
    }
}

extern "C" fn initialize_and_access<const WRITE: bool>(op: Op<StaticField>, frame: Frame, thread: &mut Thread) -> Exit {
    op.in_vm(frame, thread, |op, frame, thread| {
        let field = field_from(op.field.load(Relaxed));
        field.class().initialize(thread)?;
        op.address.store(field.class().mirror_address() + field.offset(), Relaxed);
        let handler: Handler<StaticField> = match (WRITE, field.access.is_volatile()) {
            (false, false) => for_stored_type!(field.basic_type(), get_static, false),
            (false, true) => for_stored_type!(field.basic_type(), get_static, true),
            (true, false) => for_stored_type!(field.basic_type(), put_static, false),
            (true, true) => for_stored_type!(field.basic_type(), put_static, true),
        };
        Ok(op.quicken_after(field.class(), frame, handler))
    })
}
