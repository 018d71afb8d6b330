//! The rare ends of inline sequences. They are called through a stub that keeps every register, so the register
//! allocator need not care that they are there.

use merapi_runtime::{Class, Obj, Thread, monitor};
use serde::{Deserialize, Serialize};

/// Each takes two words, and gives zero if it fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SlowPath {
    Allocate,
    IsSubtype,
    EnterMonitor,
    ExitMonitor,
}

impl SlowPath {
    pub fn address(self) -> usize {
        (match self {
            SlowPath::Allocate => allocate as *const (),
            SlowPath::IsSubtype => is_subtype as *const (),
            SlowPath::EnterMonitor => enter_monitor as *const (),
            SlowPath::ExitMonitor => exit_monitor as *const (),
        }) as usize
    }
}

extern "C" fn allocate(class: &'static Class, length: usize, thread: &mut Thread) -> usize {
    Obj::address_of(thread.try_allocate(class, class.is_array().then_some(length)))
}

extern "C" fn is_subtype(class: &'static Class, other: &'static Class, _: &Thread) -> usize {
    class.is_subtype_of(other).into()
}

extern "C" fn enter_monitor(object: Obj<'_>, _: usize, thread: &mut Thread) -> usize {
    // SAFETY: it is an object.
    unsafe { monitor::try_enter(thread, object.address()) }.into()
}

extern "C" fn exit_monitor(object: Obj<'_>, _: usize, thread: &mut Thread) -> usize {
    monitor::try_exit(thread, object.address()).into()
}
