//! Entering and leaving methods, from either tier to either tier.

use std::sync::atomic::Ordering::Relaxed;

use merapi_runtime::code::{self, STEP_IS_PROVISIONAL};
use merapi_runtime::thread::Position;
use merapi_runtime::{Annotation, Method, Thread, link};

use crate::body::{Body, Source};
use crate::machine::{CallTail, Encoded, Exit, Frame, Next, Op, Pc, Place, Slot, method_from};
use crate::ops::calls::run_native;
use crate::{Interpreter, arch, unwind};

/// How far up the stack a `@ReservedStackAccess` method still lets its callees go past the limit.
const RESERVED_DEPTH: usize = 12;

/// A stand-in for a call, so that returning to a stub frame is no special case.
#[repr(C)]
struct StubReturn {
    padding: u32,
    tail: CallTail,
    op: Encoded<()>,
}

const STUB_RESULT: Slot = Slot(-1);

static STUB_RETURN: StubReturn =
    StubReturn { padding: 0, tail: CallTail { bci: 0, result: STUB_RESULT }, op: Encoded::new(leave_interpreter, ()) };

extern "C" fn leave_interpreter(_: Op<()>, stub: Frame, _: &mut Thread) -> Exit {
    Exit(stub.get(STUB_RESULT))
}

/// The way back to the compiled code or VM code that called through the stub whose frame this is.
#[inline(always)]
pub fn return_to_stub(stub: Frame) -> Next {
    Next { pc: STUB_RETURN.op.pc(), frame: stub }
}

#[inline(always)]
pub fn is_stub(caller: Next) -> bool {
    caller.pc == STUB_RETURN.op.pc()
}

/// Calls `method`, whose arguments are in the slots from `arguments` on.
#[inline(always)]
pub fn invoke(method: &'static Method, arguments: *mut u64, caller: Next, thread: &mut Thread) -> Exit {
    let entry = method.entry();
    if entry != arch::interpreter_entry() {
        return call_compiled(method, entry, arguments, caller, thread);
    }
    match Body::existing(method) {
        Some(body) => begin(body, arguments, caller, thread),
        None => translate_and_begin(caller.pc, caller.frame, thread, method, arguments),
    }
}

#[inline(never)]
extern "C" fn translate_and_begin(
    pc: Pc,
    frame: Frame,
    thread: &mut Thread,
    method: &'static Method,
    arguments: *mut u64,
) -> Exit {
    begin(Body::of(method), arguments, Next { pc, frame }, thread)
}

#[inline(always)]
fn call_compiled(
    method: &'static Method,
    entry: usize,
    arguments: *mut u64,
    caller: Next,
    thread: &mut Thread,
) -> Exit {
    thread.stack.free = arguments;
    // SAFETY: the arguments are in the free slots, and `entry` is code for them.
    unsafe { arch::call_compiled(caller.pc, caller.frame, thread, method, entry) }
}

/// Gives up the frame whose slots begin at `arguments` to compiled code.
#[inline(always)]
pub fn hand_over(
    method: &'static Method,
    entry: usize,
    arguments: *mut u64,
    caller: Next,
    thread: &mut Thread,
) -> Exit {
    if !is_stub(caller) {
        return call_compiled(method, entry, arguments, caller, thread);
    }
    // The stub goes too, or a loop that leaves its code and enters it again would pile them up.
    thread.stack.free = arguments;
    // SAFETY: the frame was the only one above the stub, and its slots are now the free ones.
    unsafe { arch::replace_stub(caller.frame, thread, method, entry) }
}

/// Where `arch::call_compiled` goes when the compiled code returns or throws.
pub extern "C" fn resume(pc: Pc, frame: Frame, thread: &mut Thread, result: u64) -> Exit {
    match thread.check() {
        Ok(()) => Next { pc, frame }.deliver(result, thread),
        Err(_) => unwind::into_caller(Next { pc, frame }, thread).run(thread),
    }
}

#[inline(always)]
fn begin(body: &'static Body, arguments: *mut u64, caller: Next, thread: &mut Thread) -> Exit {
    let frame = Frame::push(body, arguments, caller);
    let countdown = body.countdown.load(Relaxed).wrapping_sub(1);
    body.countdown.store(countdown, Relaxed);
    if countdown < 0 || !thread.stack.admits(frame.0.wrapping_add(body.extent)) {
        return begin_carefully(body.start.cast(), frame, thread);
    }
    body.start.run(frame, thread)
}

/// The operation for a frame that compiled code gave up at its entry, to poll or for lack of stack.
pub static BEGIN_CAREFULLY: Encoded<()> = Encoded::new(begin_carefully, ());

enum Beginning {
    Interpret,
    /// By the method's entry point, which may now be compiled code.
    Enter,
    Throw,
}

#[inline(never)]
extern "C" fn begin_carefully(_: Op<()>, frame: Frame, thread: &mut Thread) -> Exit {
    let (beginning, body) = (prepare_to_begin(frame, thread), frame.body());
    let entry = body.method.entry();
    match beginning {
        Beginning::Throw => unwind::into_caller(frame.caller(), thread).run(thread),
        Beginning::Enter if entry != arch::interpreter_entry() => {
            hand_over(body.method, entry, frame.arguments(), frame.caller(), thread)
        }
        _ => body.start.run(frame, thread),
    }
}

#[inline(never)]
fn prepare_to_begin(frame: Frame, thread: &mut Thread) -> Beginning {
    let body = frame.body();
    frame.suspend(Place::Entry, thread);
    if thread.poll().is_err() {
        return Beginning::Throw;
    }
    if thread.stack.is_exhausted(frame.end()) {
        let is_reserved =
            thread.java_frames().take(RESERVED_DEPTH).any(|f| f.method.has(Annotation::ReservedStackAccess));
        if is_reserved && thread.stack.has_reserve(frame.end()) {
            return Beginning::Interpret;
        }
        thread.throw_stack_overflow();
        return Beginning::Throw;
    }
    let is_compilable = body.is_compilable();
    if body.countdown.load(Relaxed) < 0 {
        let host = Interpreter::get().host;
        let is_interpreted = body.method.entry() == arch::interpreter_entry() && !code::wake(body.method);
        match is_compilable.then(|| body.schedule_report()) {
            None => body.set_countdown(i32::MAX),
            Some(true) if is_interpreted => host.report_hot(thread, body.method, None),
            Some(false) if is_interpreted && body.outlook().has_stored_code => {
                host.report_warm(thread, body.method, None)
            }
            Some(_) => {}
        }
    }
    if is_compilable { Beginning::Enter } else { Beginning::Interpret }
}

// The functions below are called by stubs, which have stored the arguments in the thread's free slots.

pub extern "C" fn interpret(method: &'static Method, stub: Frame, thread: &mut Thread) -> Exit {
    let (body, arguments) = (Body::of(method), thread.stack.free);
    // With no monitor to enter, a native method needs no operation run.
    if matches!(body.source, Source::Native)
        && !method.access.is_synchronized()
        && thread.stack.admits(arguments.wrapping_add(body.locals + body.extent))
    {
        return Exit(run_native(Frame::push(body, arguments, return_to_stub(stub)), thread));
    }
    begin(body, arguments, return_to_stub(stub), thread)
}

pub extern "C" fn step(word: u64, stub: Frame, thread: &mut Thread) -> Exit {
    let body = step_body(word, stub, thread);
    begin(body, thread.stack.free, return_to_stub(stub), thread)
}

#[inline(never)]
fn step_body(word: u64, stub: Frame, thread: &mut Thread) -> &'static Body {
    let body = Body::of(method_from(word as u32)).step(u32::from((word >> 32) as u16));
    // By now the instruction has probably resolved. If it has not, the next attempt comes much later.
    let calls = body.calls();
    if word & STEP_IS_PROVISIONAL != 0 && calls >= 256 && calls.is_power_of_two() && calls.ilog2().is_multiple_of(2) {
        // SAFETY: this is the frame of the stub that compiled code called.
        if let Some(caller) = unsafe { thread.compiled_caller(stub.0 as usize) } {
            caller.code.retire();
            thread.divert(&caller);
        }
    }
    body
}

pub extern "C" fn select_and_call(method: &'static Method, stub: Frame, thread: &mut Thread) -> Exit {
    match select(method, stub, thread) {
        Some(target) => invoke(target, thread.stack.free, return_to_stub(stub), thread),
        None => Exit(0),
    }
}

#[inline(never)]
fn select(method: &'static Method, stub: Frame, thread: &mut Thread) -> Option<&'static Method> {
    let receiver = Frame(thread.stack.free).object(Slot(0)).expect("compiled code has checked the receiver");
    thread.top = Position { frame: stub.0 as usize, pc: 0 };
    link::select(receiver.class(), method).map_err(|error| error.throw(thread)).ok()
}

pub extern "C" fn throw(_: u64, _: Frame, thread: &mut Thread) -> Exit {
    thread.throw_address(Frame(thread.stack.free).get::<u64>(Slot(0)) as usize);
    Exit(0)
}
