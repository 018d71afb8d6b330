//! The rare parts of a call from compiled code to C. The stub in `arch/c_call` does the rest.
//!
//! Compiled code puts the arguments in C's own registers, and every other word in the thread's free slots. The stub
//! makes its frame the thread's last, marks the thread safe and calls. It gives back a result as a Java method would.

use std::mem::MaybeUninit;

use merapi_runtime::Thread;
use merapi_runtime::native::{Results, Signature};
use merapi_runtime::thread::HandleMark;

use crate::unwind;

/// The `pc` of the thread's last position, when that is the stub's frame. No interpreted frame has it.
pub const IN_C: usize = 2;

/// For a thread that has been asked to stop, or that has faulted on a mapped file.
pub extern "C" fn begin(thread: &mut Thread) {
    // SAFETY: the stub uses the thread no more until the function has returned.
    unsafe { thread.enter_native() }
}

/// What the stub has kept across the call, and what the function has returned.
#[repr(C)]
pub struct Returned {
    results: Results,
    signature: &'static Signature,
    buffer: MaybeUninit<u64>,
    captured_state: MaybeUninit<u64>,
    handles: HandleMark,
}

#[repr(C)]
pub struct Leaving {
    result: u64,
    /// The frame to return from: the stub's, unless an exception unwinds further.
    frame: usize,
}

/// For `errno`, a result in several registers, a weak reference, an exception, or a safepoint in progress.
pub extern "C" fn finish(thread: &mut Thread, returned: &Returned) -> Leaving {
    let Returned { results, signature, buffer, captured_state, handles } = returned;
    // SAFETY: these are the words of the call, which has just come back on this thread.
    unsafe {
        signature.save_results(results, *buffer, *captured_state);
        thread.leave_native();
    }
    let stub = thread.top.frame;
    let leaving = match thread.check() {
        // SAFETY: the function has returned these.
        Ok(()) => Leaving { result: unsafe { signature.result(thread, results) }.bits(thread), frame: stub },
        Err(_) => Leaving { result: 0, frame: unwind::through_compiled(thread, stub) },
    };
    thread.free_handles(*handles);
    leaving
}
