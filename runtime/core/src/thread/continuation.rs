//! Continuations, on which virtual threads rest: running one on top of a thread's own frames, and taking it off again.
//!
//! A continuation that yields is *frozen*: its frames are copied to the heap, and the call that mounted it returns. Its
//! top frame is always interpreted, and stands at an operation that runs again when the frames are *thawed*.

use super::frozen::{self, Survey};
use super::virtual_monitor::{self, Wakening};
use super::{Handle, JavaFrame, Position, Result, Thread};
use crate::{Obj, jdk, vm};

/// Why a continuation cannot yield.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pinned {
    CriticalSection,
    /// A frame of C or of the VM is among its frames.
    Native,
    Monitor,
}

/// A running continuation, and where the thread's stacks ended before it.
#[derive(Clone, Copy)]
pub(super) struct Mount {
    pub continuation: Handle,
    pub floor: Position,
    pub slots: *mut u64,
    pub locks: usize,
    pub is_virtual_thread: bool,
    pub pins: u32,
}

#[derive(Default)]
pub(super) struct Mounts {
    /// Outermost first.
    running: Vec<Mount>,
    /// Tells the native method at the top of thawed frames that this is its second run.
    pub wakening: Option<Wakening>,
    /// Kept for its memory.
    pub survey: Option<Box<Survey>>,
}

/// Runs the continuation until it ends or yields.
pub fn run(thread: &mut Thread, continuation: Handle, is_frozen: bool, is_virtual_thread: bool) -> Result<()> {
    let (floor, slots, locks) = (thread.top, thread.stack.free, thread.locks.height());
    let mount = Mount { continuation, floor, slots, locks, is_virtual_thread, pins: 0 };
    if is_frozen {
        return resume(thread, mount);
    }
    let enter = jdk::CONTINUATION_ENTER.get(thread)?;
    thread.continuations.running.push(mount);
    let outcome = thread.call(enter, &[continuation.into(), false.into()]);
    thread.continuations.running.pop();
    outcome.map(drop)
}

fn resume(thread: &mut Thread, mount: Mount) -> Result<()> {
    let Some(header) = frozen::header(mount.continuation.get(thread)) else {
        return Err(thread.throw(&jdk::ILLEGAL_STATE_EXCEPTION, "The continuation has no frames"));
    };
    if !thread.stack.has_room(header.slot_bytes(), header.native_bytes()) {
        return Err(thread.throw_stack_overflow());
    }
    thread.continuations.wakening = match header.parked {
        0 => Some(Wakening::Continued),
        // SAFETY: the header holds what `virtual_monitor` gave it.
        parked => match unsafe { virtual_monitor::try_to_go_on(thread, parked) } {
            Some(wakening) => wakening,
            None => return Ok(()),
        },
    };
    thread.continuations.running.push(mount);
    // SAFETY: there is room, and the frames were frozen from the top of an entry frame.
    unsafe {
        vm().engine.resume(thread, header.native_bytes(), &mut |thread, native| frozen::thaw(thread, &mount, native));
    }
    thread.continuations.running.pop();
    (thread.top, thread.stack.free) = (mount.floor, mount.slots);
    thread.check()
}

/// Freezes the innermost continuation and returns from its `run`. Gives `None` when it is run again.
///
/// # Safety
/// The caller must be a native method that is not synchronized, and that does nothing else and owns nothing.
pub unsafe fn yield_now(thread: &mut Thread) -> Result<Option<Pinned>> {
    if thread.continuations.wakening.take().is_some() {
        return Ok(None);
    }
    let Some(mount) = thread.innermost_mount() else {
        return Err(thread.throw(&jdk::ILLEGAL_STATE_EXCEPTION, "No continuation is running"));
    };
    match frozen::prepare(thread, &mount)? {
        Ok(prepared) => {
            let bottom = frozen::freeze(thread, &mount, prepared, 0);
            // SAFETY: promised by the caller.
            unsafe { vm().engine.abandon(bottom) }
        }
        Err(pinned) => Ok(Some(pinned)),
    }
}

/// What would stop the continuations from the innermost out to the first of `scope` from yielding.
pub fn pinned(thread: &Thread, scope: Option<Obj<'_>>) -> Option<Pinned> {
    let (mut top, mut locks) = (thread.top, thread.locks.height());
    for mount in thread.continuations.running.iter().rev() {
        let pinned = Survey::default().take(thread, top, locks, mount).err();
        if pinned.is_some() || mount.continuation.get(thread).get(&jdk::CONTINUATION_SCOPE) == scope {
            return pinned;
        }
        (top, locks) = (mount.floor, mount.locks);
    }
    None
}

/// Begins or ends a critical section. Outside a continuation it does nothing.
pub fn pin(thread: &mut Thread, begins: bool) -> Result<()> {
    let Some(mount) = thread.continuations.running.last_mut() else { return Ok(()) };
    match mount.pins.checked_add_signed(if begins { 1 } else { -1 }) {
        Some(pins) => mount.pins = pins,
        None if begins => return Err(thread.throw(&jdk::ILLEGAL_STATE_EXCEPTION, "pin overflow")),
        None => return Err(thread.throw(&jdk::ILLEGAL_STATE_EXCEPTION, "pin underflow")),
    }
    Ok(())
}

/// What a frozen continuation holds.
#[derive(Default)]
pub struct Contents<'t> {
    /// Innermost first.
    pub frames: Vec<JavaFrame>,
    /// As [`monitor::entered`](super::monitor::entered).
    pub entered: Vec<Obj<'t>>,
    /// The monitor that it is blocked or waiting on.
    pub awaited: Option<Obj<'t>>,
}

/// Nothing, unless the continuation is frozen. It must not be thawed meanwhile.
pub fn inspect<'t>(thread: &'t Thread, continuation: Obj<'t>) -> Contents<'t> {
    frozen::inspect(thread, continuation)
}

impl Thread {
    pub(super) fn innermost_mount(&self) -> Option<Mount> {
        self.continuations.running.last().copied()
    }

    /// Where the platform thread's own frames begin, while those of a virtual thread lie on top of them.
    #[inline]
    pub fn carrier_position(&self) -> Option<Position> {
        self.continuations.running.iter().find(|mount| mount.is_virtual_thread).map(|mount| mount.floor)
    }
}
