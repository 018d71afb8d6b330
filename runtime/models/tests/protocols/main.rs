//! Runs the runtime's own `status.rs` and `lock_word.rs` under loom, which fails on a data race or a deadlock.

#[path = "../../../core/src/thread/lock_word.rs"]
mod lock_word;
mod monitor;
mod safepoint;
#[path = "../../../core/src/thread/status.rs"]
mod status;
mod sync;

use loom::cell::UnsafeCell;

/// Stands for the heap: loom reports any two accesses that the protocol leaves unordered.
#[derive(Default)]
struct Plain(UnsafeCell<u32>);

// SAFETY: loom runs one thread at a time, and panics before a racing access.
unsafe impl Sync for Plain {}

impl Plain {
    /// Gives the new value.
    fn add(&self, amount: u32) -> u32 {
        // SAFETY: as above.
        self.0.with_mut(|value| unsafe {
            *value += amount;
            *value
        })
    }
}

/// Explores the schedules with at most so many preemptions.
fn check(preemptions: usize, model: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.check(model);
}
