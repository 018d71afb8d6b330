//! Allocation, type checks and monitors.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};

use merapi_runtime::classfile::bytecode::Instruction;
use merapi_runtime::{Class, Result, Thread, jdk, link, monitor};

use super::linking::{Link, Symbolic};
use crate::machine::{Exit, Frame, Handler, Op, Place, Ref, Slot, class_from, done};
use crate::profile::TypeCache;
use crate::unwind::null_pointer;

pub struct New {
    pub target: Slot,
    pub bci: u16,
    pub class: AtomicU32,
}

extern "C" fn new(op: Op<New>, frame: Frame, thread: &mut Thread) -> Exit {
    let Some(object) = thread.try_bump(class_from(op.class.load(Relaxed)), None) else {
        return new_slowly(op, frame, thread);
    };
    frame.set(op.target, Ref(object.address()));
    op.next(frame, thread)
}

#[inline(never)]
extern "C" fn new_slowly(op: Op<New>, frame: Frame, thread: &mut Thread) -> Exit {
    op.in_vm(frame, thread, |op, frame, thread| {
        let object = thread.new_instance(class_from(op.class.load(Relaxed)))?;
        frame.set(op.target, Ref(object.get(thread).address()));
        Ok(done)
    })
}

impl Link for New {
    fn bci(&self) -> u16 {
        self.bci
    }

    fn link(&self, symbolic: &mut Symbolic) -> Result<Handler<Self>> {
        let Instruction::New(index) = symbolic.instruction else { unreachable!("the operation was made for `new`") };
        let class = symbolic.resolver().class(index)?;
        if class.access.is_abstract() || class.is_interface() {
            return Err(symbolic.thread()?.throw(&jdk::INSTANTIATION_ERROR, class));
        }
        if jdk::CLASS.is_superclass_of(class) {
            return Err(symbolic.thread()?.throw(&jdk::ILLEGAL_ACCESS_ERROR, class));
        }
        self.class.store(class.id().bits(), Relaxed);
        Ok(initialize_and_new)
    }
}

extern "C" fn initialize_and_new(op: Op<New>, frame: Frame, thread: &mut Thread) -> Exit {
    op.in_vm(frame, thread, |op, frame, thread| {
        let class = class_from(op.class.load(Relaxed));
        class.initialize(thread)?;
        Ok(op.quicken_after(class, frame, if class.has_finalizer() { new_slowly } else { new }))
    })
}

pub struct NewArray {
    pub target: Slot,
    /// For `multianewarray`, the first of the lengths.
    pub length: Slot,
    pub bci: u16,
    pub class: AtomicU32,
}

extern "C" fn new_array(op: Op<NewArray>, frame: Frame, thread: &mut Thread) -> Exit {
    // A negative length becomes one that no buffer has room for.
    let length = frame.get::<i32>(op.length) as u32 as usize;
    let Some(array) = thread.try_bump(class_from(op.class.load(Relaxed)), Some(length)) else {
        return new_array_slowly(op, frame, thread);
    };
    frame.set(op.target, Ref(array.address()));
    op.next(frame, thread)
}

#[inline(never)]
extern "C" fn new_array_slowly(op: Op<NewArray>, frame: Frame, thread: &mut Thread) -> Exit {
    op.in_vm(frame, thread, |op, frame, thread| {
        let class = class_from(op.class.load(Relaxed));
        let array = match frame.body().instruction(op.bci) {
            Instruction::NewMultiArray(_, count) => {
                let lengths: Vec<i32> = (0..count.into()).map(|index| frame.get(op.length.plus(index))).collect();
                thread.new_multi_array(class, &lengths)?
            }
            _ => thread.new_array(class, frame.get(op.length))?,
        };
        frame.set(op.target, Ref(array.get(thread).address()));
        Ok(done)
    })
}

impl Link for NewArray {
    fn bci(&self) -> u16 {
        self.bci
    }

    fn link(&self, symbolic: &mut Symbolic) -> Result<Handler<Self>> {
        let component = match symbolic.instruction {
            Instruction::NewArray(element) => Class::primitive(element),
            Instruction::NewReferenceArray(index) => symbolic.resolver().class(index)?,
            Instruction::NewMultiArray(index, _) => {
                self.class.store(symbolic.resolver().class(index)?.id().bits(), Relaxed);
                return Ok(new_array_slowly);
            }
            _ => unreachable!("the operation was made for an array instruction"),
        };
        let class = component.existing_array_class().map_or_else(|| component.array_class(symbolic.thread()?), Ok)?;
        self.class.store(class.id().bits(), Relaxed);
        Ok(new_array)
    }
}

pub struct TypeCheck {
    /// Where `instanceof` puts its answer.
    pub target: Slot,
    pub object: Slot,
    pub bci: u16,
    pub saw_null: AtomicBool,
    /// It may be zero until an object other than null has come by.
    pub class: AtomicU32,
    pub operands: TypeCache,
}

impl TypeCheck {
    pub fn resolve(&self, symbolic: &mut Symbolic) -> Result<()> {
        let (Instruction::CheckCast(index) | Instruction::InstanceOf(index)) = symbolic.instruction else {
            unreachable!("the operation was made for a type check")
        };
        symbolic.resolver().class(index).map(|class| self.class.store(class.id().bits(), Release))
    }
}

/// `checkcast` if `CAST`, else `instanceof`.
pub extern "C" fn check_type<const CAST: bool>(op: Op<TypeCheck>, frame: Frame, thread: &mut Thread) -> Exit {
    let Some(object) = frame.object(op.object) else {
        op.saw_null.store(true, Relaxed);
        return conclude::<CAST>(op, CAST, frame, thread);
    };
    match op.operands.hit(object.class()) {
        Some(answer) => conclude::<CAST>(op, answer != 0, frame, thread),
        None => check_other_type::<CAST>(op, frame, thread),
    }
}

#[inline(never)]
extern "C" fn check_other_type<const CAST: bool>(op: Op<TypeCheck>, frame: Frame, thread: &mut Thread) -> Exit {
    let (Some(object), expected @ 1..) = (frame.object(op.object), op.class.load(Acquire)) else {
        return op.in_vm(frame, thread, |op, frame, thread| {
            op.resolve(&mut Symbolic::running(frame, op.bci, thread))?;
            Ok(check_other_type::<CAST>)
        });
    };
    let answer = object.is_instance_of(class_from(expected));
    op.operands.miss(object.class(), answer.into());
    conclude::<CAST>(op, answer, frame, thread)
}

#[inline(always)]
fn conclude<const CAST: bool>(op: Op<TypeCheck>, answer: bool, frame: Frame, thread: &mut Thread) -> Exit {
    if !CAST {
        frame.set(op.target, answer);
    } else if !answer {
        return bad_cast(op, frame, thread);
    }
    op.next(frame, thread)
}

#[cold]
#[inline(never)]
extern "C" fn bad_cast(op: Op<TypeCheck>, frame: Frame, thread: &mut Thread) -> Exit {
    op.in_vm(frame, thread, |op, frame, thread| {
        let Some(found) = frame.object(op.object).map(|object| object.class()) else { return Ok(done) };
        let expected = class_from(op.class.load(Relaxed));
        let message =
            format!("class {found} cannot be cast to class {expected} ({})", link::describe_places(found, expected));
        Err(thread.throw(&jdk::CLASS_CAST_EXCEPTION, message))
    })
}

fn try_enter(object: Ref, thread: &mut Thread) -> bool {
    // SAFETY: a reference that is not null is an object.
    object.0 != 0 && unsafe { monitor::try_enter(thread, object.0) }
}

pub extern "C" fn monitor_enter(op: Op<Slot>, frame: Frame, thread: &mut Thread) -> Exit {
    if try_enter(frame.get(*op), thread) {
        return op.next(frame, thread);
    }
    op.in_vm(frame, thread, |op, frame, thread| {
        let object = frame.handle(*op, thread).ok_or_else(|| thread.throw_null_pointer())?;
        // SAFETY: the operation has changed nothing yet.
        unsafe { monitor::enter_or_unmount(thread, object) };
        Ok(done)
    })
}

pub extern "C" fn monitor_exit(op: Op<Slot>, frame: Frame, thread: &mut Thread) -> Exit {
    match frame.get::<Ref>(*op) {
        Ref(0) => null_pointer(op, frame, thread),
        Ref(address) if monitor::try_exit(thread, address) => op.next(frame, thread),
        _ => op.in_vm(frame, thread, |_, _, thread| Err(monitor::not_owner(thread))),
    }
}

pub struct MethodMonitor {
    /// Where the method keeps the object.
    pub monitor: Slot,
    pub receiver: Slot,
    /// The id of its class for a static method, else zero.
    pub class: u32,
}

/// The first operation of a synchronized method.
pub extern "C" fn enter_method_monitor(op: Op<MethodMonitor>, frame: Frame, thread: &mut Thread) -> Exit {
    #[inline(never)]
    fn wait_for(object: Ref, frame: Frame, thread: &mut Thread) -> Ref {
        frame.suspend(Place::Entry, thread);
        thread.scope(|thread| {
            let Some(object) = thread.root_nullable(object.object()) else { return object };
            // SAFETY: this is the first operation of the method, and has changed nothing yet.
            unsafe { monitor::enter_or_unmount(thread, object) };
            Ref(object.get(thread).address())
        })
    }
    let object = if op.class == 0 { frame.get(op.receiver) } else { Ref(class_from(op.class).mirror_address()) };
    frame.set(op.monitor, if try_enter(object, thread) { object } else { wait_for(object, frame, thread) });
    op.next(frame, thread)
}
