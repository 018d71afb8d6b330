//! What the protocols in `status` and `lock_word` are built from. `runtime/models` compiles them over loom's types.

pub(super) use std::sync::atomic::AtomicU32;

pub(super) use parking_lot::{Condvar, Mutex};
