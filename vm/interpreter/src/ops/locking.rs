//! Structured locking (JVMS 2.11.10), enforced as HotSpot does, for the rare method that is not proved to obey it.
//!
//! Such a frame notes the height of the lock stack at its start, and the entries above that are its own. It may leave
//! no other monitor, and must have left these when it ends. The method is never compiled.

use merapi_runtime::{Result, Thread, jdk, monitor};

use crate::machine::{Exit, Frame, Op, Place, Ref, Slot, done};

/// The first operation. Its operand is the slot for the height.
pub extern "C" fn note_height(op: Op<Slot>, frame: Frame, thread: &mut Thread) -> Exit {
    frame.set(*op, monitor::own_entry_count(thread) as u64);
    op.next(frame, thread)
}

/// The address of the object of each of the frame's entries, oldest first.
fn own_entries(frame: Frame, thread: &Thread) -> Vec<usize> {
    let height = frame.body().lock_height.map_or(0, |slot| frame.get::<u64>(slot) as usize);
    let mut entries: Vec<usize> = monitor::entered(thread).map(|object| object.address()).collect();
    entries.split_off(entries.len() - monitor::own_entry_count(thread).saturating_sub(height))
}

/// Whether the frame holds its method's monitor, if there is one, and no other.
fn is_balanced(frame: Frame, thread: &Thread) -> bool {
    own_entries(frame, thread) == frame.body().monitor_slot().map(|slot| frame.get::<Ref>(slot).0).as_slice()
}

fn require(is_lawful: bool, thread: &mut Thread) -> Result<()> {
    if is_lawful { Ok(()) } else { Err(thread.throw_without_message(&jdk::ILLEGAL_MONITOR_STATE_EXCEPTION)) }
}

/// Leaves all of the frame's monitors.
fn release(frame: Frame, thread: &mut Thread) {
    own_entries(frame, thread).into_iter().rev().for_each(|address| _ = monitor::try_exit(thread, address));
}

pub extern "C" fn monitor_exit(op: Op<Slot>, frame: Frame, thread: &mut Thread) -> Exit {
    op.in_vm(frame, thread, |op, frame, thread| {
        let address = frame.object(*op).ok_or_else(|| thread.throw_null_pointer())?.address();
        require(own_entries(frame, thread).contains(&address) && monitor::try_exit(thread, address), thread)?;
        Ok(done)
    })
}

/// Comes before each return. It leaves the monitor of a synchronized method.
pub extern "C" fn before_return(op: Op<()>, frame: Frame, thread: &mut Thread) -> Exit {
    op.in_vm(frame, thread, |_, frame, thread| {
        require(is_balanced(frame, thread), thread)?;
        release(frame, thread);
        Ok(done)
    })
}

/// For a frame that the pending exception ends. Unless its monitors balance, another exception takes that one's place.
#[cold]
pub fn abandon(frame: Frame, place: Place, thread: &mut Thread) {
    let is_lawful = is_balanced(frame, thread);
    release(frame, thread);
    frame.suspend(place, thread);
    let _ = require(is_lawful, thread);
}
