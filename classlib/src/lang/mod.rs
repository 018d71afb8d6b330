//! The VM's half of `java.lang` and `java.security`, apart from reflection and method handles.

mod absent;
mod assertions;
pub(crate) mod classes;
mod live_frames;
pub(crate) mod modules;
pub(crate) mod object;
pub(crate) mod references;
pub(crate) mod security;
mod sharing;
pub(crate) mod signals;
pub(crate) mod stack_trace;
pub(crate) mod stack_walker;
pub(crate) mod system;
pub(crate) mod thread_dump;
mod thread_snapshot;
pub(crate) mod threads;
pub(crate) mod throwable;
pub(crate) mod virtual_threads;
