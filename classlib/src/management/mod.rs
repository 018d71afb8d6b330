//! What the VM reports about itself: `java.lang.management` and the class library's counters.

pub(crate) mod perf;

use merapi_runtime::Thread;

pub fn thread_started(_: &mut Thread) {}

pub fn thread_ending(_: &mut Thread) {}
