//! Going on with the frames of a continuation, which the runtime puts back on the stacks.

use merapi_runtime::Thread;
use merapi_runtime::thread::InterpretedFrame;

use crate::arch;
use crate::machine::{Frame, Next, Place};

/// Takes the place of a method for `enter_java`, so that thawed frames return to an entry frame like their first.
#[repr(C)]
pub struct Thaw<'a> {
    entry: usize,
    /// The size of the native frames.
    pub bytes: usize,
    refill: &'a mut dyn FnMut(&mut Thread, usize),
}

/// # Safety
/// As for `Engine::resume`.
pub unsafe fn resume(thread: &mut Thread, bytes: usize, refill: &mut dyn FnMut(&mut Thread, usize)) {
    let mut thaw = Thaw { entry: arch::thaw_entry(), bytes, refill };
    // SAFETY: the stub takes no arguments from the free slots.
    unsafe { arch::enter_java(thread, (&raw mut thaw).cast()) };
}

/// Called by the stub, once it has made room at `native`. Gives the operation that froze the frames.
pub extern "C" fn refill(thaw: &mut Thaw<'_>, native: usize, thread: &mut Thread) -> Next {
    (thaw.refill)(thread, native);
    match Frame::walked(InterpretedFrame(thread.top)) {
        (frame, Place::Before(pc)) => Next { pc, frame },
        (frame, _) => Next { pc: frame.body().start, frame },
    }
}
