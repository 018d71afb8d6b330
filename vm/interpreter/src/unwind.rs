//! Carrying a pending exception to its handler, through frames of either tier.

use merapi_runtime::classfile::bytecode::Instruction;
use merapi_runtime::code::{OnException, SiteKind};
use merapi_runtime::link::Resolver;
use merapi_runtime::profile::Reason;
use merapi_runtime::{Obj, Thread, monitor};

use crate::body::Source;
use crate::budget;
use crate::invocation::is_stub;
use crate::machine::{Exit, Frame, Next, Op, Place, Ref, Slot};
use crate::ops::locking;

/// The handler for an operation that has thrown.
#[inline(never)]
pub extern "C" fn throw_pending<T>(op: Op<T>, frame: Frame, thread: &mut Thread) -> Exit {
    from(frame, Place::Before(op.pc()), thread).run(thread)
}

#[cold]
#[inline(never)]
pub extern "C" fn null_pointer<T>(op: Op<T>, frame: Frame, thread: &mut Thread) -> Exit {
    op.in_vm(frame, thread, |_, _, thread| Err(thread.throw_null_pointer()))
}

/// Finds the handler, starting in `frame`. If no interpreted frame has one, the result leads back to the stub.
#[inline(always)]
pub fn from(frame: Frame, place: Place, thread: &mut Thread) -> Next {
    frame.suspend(place, thread);
    from_suspended(thread)
}

/// For an exception that has left the callee of `caller`.
#[inline(always)]
pub fn into_caller(caller: Next, thread: &mut Thread) -> Next {
    if is_stub(caller) { caller } else { from(caller.frame, Place::InCall(caller.pc), thread) }
}

#[inline(never)]
pub fn from_suspended(thread: &mut Thread) -> Next {
    let (mut frame, mut place) = Frame::walked(merapi_runtime::thread::InterpretedFrame(thread.top));
    loop {
        if let Some(handler) = find_handler(frame, place, thread) {
            return handler;
        }
        let caller = match frame.body().lock_height {
            None => leave(frame, thread),
            Some(_) => {
                locking::abandon(frame, place, thread);
                frame.caller()
            }
        };
        if is_stub(caller) {
            return caller;
        }
        (frame, place) = (caller.frame, Place::InCall(caller.pc));
    }
}

/// Gives up a frame and the monitor of its method.
#[inline(always)]
pub fn leave(frame: Frame, thread: &mut Thread) -> Next {
    if let Some(slot) = frame.body().monitor_slot() {
        monitor::try_exit(thread, frame.get::<Ref>(slot).0);
    }
    frame.caller()
}

fn find_handler(frame: Frame, place: Place, thread: &mut Thread) -> Option<Next> {
    let body = frame.body();
    let Source::Bytecode(code) = &body.source else { return None };
    budget::spend(body.method, 1).then_some(())?;
    let bci = body.bci_at(place);
    let is_check = matches!(place, Place::Before(_)) && !matches!(body.instruction(bci as u16), Instruction::Throw);
    body.note_surprise(bci, if is_check { Reason::Check } else { Reason::Exception });
    let handler = code.handlers().filter(|handler| handler.covers(bci)).find(|handler| {
        frame.suspend(place, thread);
        thread.scope(|thread| catches(frame, handler.catch_type, thread))
    })?;
    frame.set(Slot::stack(0), Ref(Obj::address_of(thread.exception())));
    thread.clear_exception();
    Some(Next { pc: body.pc_at(body.map().site_for(handler.target.into()).start), frame })
}

/// If the handler's class does not resolve, that error takes the place of the exception.
fn catches(frame: Frame, catch_type: u16, thread: &mut Thread) -> bool {
    let Err(thrown) = thread.check() else { return false };
    let exception = thread.catch(thrown);
    // A loop can consist of a throw and its handler, so this is a place to poll.
    let class = thread.poll().and_then(|()| match catch_type {
        0 => Ok(exception.class(thread)),
        _ => Resolver::new(thread, frame.body().origin().edition()).class(catch_type),
    });
    class.is_ok_and(|class| {
        thread.throw_object(exception);
        exception.class(thread).is_subtype_of(class)
    })
}

/// Called by a stub with an exception pending. Gives the frame to return from: all below it are dropped.
pub extern "C" fn through_compiled(thread: &mut Thread, mut callee: usize) -> usize {
    // SAFETY: the walk starts at the stub's frame, and goes on only through compiled frames.
    while let Some(frame) = unsafe { thread.compiled_caller(callee) } {
        match frame.site.kind {
            SiteKind::Call(OnException::Unwind) => thread.forget_diversion(&frame),
            SiteKind::Call(OnException::Catch) => break,
            SiteKind::Call(OnException::Deoptimize) | SiteKind::Exit => {
                thread.divert(&frame);
                break;
            }
        }
        callee = frame.frame_pointer;
    }
    callee
}
