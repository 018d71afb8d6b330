//! Branches, loops, returns and throws.

use std::sync::atomic::{AtomicI32, AtomicU32, AtomicU64, Ordering::Relaxed};

use merapi_runtime::Thread;
use merapi_runtime::classfile::BasicType;
use merapi_runtime::classfile::bytecode::Condition;

use crate::Interpreter;
use crate::invocation::hand_over;
use crate::machine::{Exit, Frame, Handler, Op, Ref, Slot, Word};
use crate::profile::Counter;
use crate::unwind::{null_pointer, throw_pending};

/// The turns of a loop between two looks at its heat.
const TURNS_PER_TICK: i32 = 256;
/// The heat that those turns add to the method.
const HEAT_PER_TICK: i32 = 32;

/// Every operation that jumps starts with the distance in bytes, which the translator fills in.
#[repr(C)]
pub struct Branch {
    pub distance: i32,
    pub left: Slot,
    /// A slot, or a small constant.
    pub right: i16,
    pub taken: Counter,
    pub not_taken: Counter,
}

extern "C" fn branch<T: Word + PartialOrd, const CONDITION: u8, const CONSTANT: bool>(
    op: Op<Branch>,
    frame: Frame,
    thread: &mut Thread,
) -> Exit {
    let left: T = frame.get(op.left);
    let right: T = if CONSTANT { T::from_word(op.right.to_word()) } else { frame.get(Slot(op.right)) };
    let holds = match CONDITION {
        0 => left == right,
        1 => left != right,
        2 => left < right,
        3 => left >= right,
        4 => left > right,
        _ => left <= right,
    };
    if holds {
        op.taken.bump();
        op.jump(op.distance, frame, thread)
    } else {
        op.not_taken.bump();
        op.next(frame, thread)
    }
}

pub fn branch_handler<T: Word + PartialOrd, const CONSTANT: bool>(condition: Condition) -> Handler<Branch> {
    match condition {
        Condition::Eq => branch::<T, 0, CONSTANT>,
        Condition::Ne => branch::<T, 1, CONSTANT>,
        Condition::Lt => branch::<T, 2, CONSTANT>,
        Condition::Ge => branch::<T, 3, CONSTANT>,
        Condition::Gt => branch::<T, 4, CONSTANT>,
        Condition::Le => branch::<T, 5, CONSTANT>,
    }
}

pub extern "C" fn goto(op: Op<i32>, frame: Frame, thread: &mut Thread) -> Exit {
    op.jump(*op, frame, thread)
}

/// Followed by its cases in order of key, and then the default.
pub struct Switch {
    pub key: Slot,
    pub cases: u32,
}

#[repr(C)]
pub struct Case {
    pub distance: i32,
    pub key: i32,
    pub count: Counter,
}

/// With `DENSE`, the keys are consecutive.
pub extern "C" fn switch<const DENSE: bool>(op: Op<Switch>, frame: Frame, thread: &mut Thread) -> Exit {
    let (key, default) = (frame.get::<i32>(op.key), op.cases as usize);
    let cases = op.trailing::<Case>(default + 1);
    let index = match DENSE {
        true => (key.wrapping_sub(cases[0].key) as u32 as usize).min(default),
        false => cases[..default].binary_search_by_key(&key, |case| case.key).unwrap_or(default),
    };
    cases[index].count.bump();
    op.jump(cases[index].distance, frame, thread)
}

/// Every jump backwards passes through one of these.
#[repr(C)]
pub struct BackEdge {
    pub distance: i32,
    pub header: u16,
    /// The depth of the operand stack at the header.
    pub depth: u16,
    pub countdown: AtomicI32,
    /// The turns since the method was last called.
    pub streak: AtomicU32,
    pub calls_seen: AtomicU32,
}

pub extern "C" fn back_edge(op: Op<BackEdge>, frame: Frame, thread: &mut Thread) -> Exit {
    let countdown = op.countdown.load(Relaxed) - 1;
    op.countdown.store(countdown, Relaxed);
    if countdown < 0 || !thread.stack.admits(frame.0) {
        return tick(op, frame, thread);
    }
    op.jump(op.distance, frame, thread)
}

#[inline(never)]
extern "C" fn tick(op: Op<BackEdge>, frame: Frame, thread: &mut Thread) -> Exit {
    op.in_vm(frame, thread, |op, frame, thread| {
        thread.poll()?;
        let (body, interpreter) = (frame.body(), Interpreter::get());
        if op.countdown.load(Relaxed) < 0 && body.loop_entry(op.header.into()).is_none() {
            op.countdown.store(TURNS_PER_TICK, Relaxed);
            body.set_countdown(body.countdown.load(Relaxed).max(0) - HEAT_PER_TICK);
            body.loop_heat.store(body.loop_heat.load(Relaxed).saturating_add(HEAT_PER_TICK as u32), Relaxed);
            // Short loops in a method that is often called are served by compiling the method.
            let is_same_call = op.calls_seen.swap(body.calls(), Relaxed) == body.calls();
            let streak = if is_same_call { op.streak.load(Relaxed) } else { 0 } + TURNS_PER_TICK as u32;
            let is_hot = streak >= interpreter.tuning.loop_report;
            op.streak.store(if is_hot { streak / 2 } else { streak }, Relaxed);
            if is_hot && body.is_compilable() {
                interpreter.host.report_hot(thread, body.method, Some(op.header.into()));
            } else if is_same_call
                && (streak / TURNS_PER_TICK as u32).is_power_of_two()
                && body.is_compilable()
                && body.outlook().has_stored_code
            {
                interpreter.host.report_warm(thread, body.method, Some(op.header.into()));
            }
        }
        Ok(enter_loop)
    })
}

/// Hands the frame to compiled code, if there is some, as a call whose arguments are all its values.
extern "C" fn enter_loop(op: Op<BackEdge>, frame: Frame, thread: &mut Thread) -> Exit {
    #[inline(never)]
    fn entry_for(op: Op<BackEdge>, frame: Frame, thread: &Thread) -> usize {
        let entry = frame.body().loop_entry(op.header.into()).filter(|_| !thread.stack.is_exhausted(frame.end()));
        entry.unwrap_or(0)
    }
    let entry = entry_for(op, frame, thread);
    if entry == 0 {
        return op.jump(op.distance, frame, thread);
    }
    // The next frame to come by enters at once.
    op.countdown.store(0, Relaxed);
    let (body, arguments, caller) = (frame.body(), frame.arguments(), frame.caller());
    // As in a frame state, there is a place for a monitor between the locals and the stack.
    let stack = Slot(i16::from(body.monitor_slot().is_none()));
    (0..op.depth.into()).for_each(|depth| frame.set(stack.plus(depth), frame.get::<u64>(Slot::stack(depth))));
    hand_over(body.method, entry, arguments, caller, thread)
}

extern "C" fn return_value<T: Word>(op: Op<Slot>, frame: Frame, thread: &mut Thread) -> Exit {
    frame.caller().deliver(frame.get::<T>(*op).to_word(), thread)
}

pub extern "C" fn return_void(_: Op<()>, frame: Frame, thread: &mut Thread) -> Exit {
    frame.caller().run(thread)
}

/// Ends a constructor, whose final fields a thread must see if it sees any later store of the object.
pub extern "C" fn return_freezing(op: Op<()>, frame: Frame, thread: &mut Thread) -> Exit {
    std::sync::atomic::fence(std::sync::atomic::Ordering::Release);
    return_void(op, frame, thread)
}

/// `ireturn` narrows its operand to the method's return type.
pub fn return_handler(return_type: BasicType) -> Handler<Slot> {
    match return_type {
        BasicType::Boolean => return_value::<bool>,
        BasicType::Byte => return_value::<i8>,
        BasicType::Char => return_value::<u16>,
        BasicType::Short => return_value::<i16>,
        _ => return_value::<u64>,
    }
}

pub extern "C" fn throw(op: Op<Slot>, frame: Frame, thread: &mut Thread) -> Exit {
    let Ref(exception @ 1..) = frame.get(*op) else { return null_pointer(op, frame, thread) };
    thread.throw_address(exception);
    throw_pending(op, frame, thread)
}

static BYTECODES: AtomicU64 = AtomicU64::new(0);

/// The instructions in the basic blocks that the interpreter has entered, if it was asked to count them.
pub fn bytecodes_interpreted() -> u64 {
    BYTECODES.load(Relaxed)
}

pub extern "C" fn count_bytecodes(op: Op<u32>, frame: Frame, thread: &mut Thread) -> Exit {
    BYTECODES.fetch_add((*op).into(), Relaxed);
    op.next(frame, thread)
}

impl BackEdge {
    pub fn new(header: u16, depth: u16) -> BackEdge {
        let (streak, calls_seen) = Default::default();
        BackEdge { distance: 0, header, depth, countdown: TURNS_PER_TICK.into(), streak, calls_seen }
    }
}
