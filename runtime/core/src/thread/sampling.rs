//! What a signal handler may do with the thread that it has interrupted, for the profiler and the crash report.

use std::sync::OnceLock;

use super::{Position, Thread};

static SAMPLER: OnceLock<fn(&Thread)> = OnceLock::new();

/// From now on, each thread calls `sampler` whenever it polls.
pub fn sample_at_polls(sampler: fn(&Thread)) {
    SAMPLER.get_or_init(|| sampler);
}

impl Thread {
    /// Whether it is in Java or in the VM, and not blocked or in native code.
    pub fn is_running(&self) -> bool {
        self.status.is_running()
    }

    /// Makes it poll soon. This only writes atomics.
    pub fn request_poll(&self) {
        self.stack.arm();
    }

    /// Its frames must be fit to walk.
    #[inline]
    pub fn offer_sample(&self) {
        SAMPLER.get().inspect(|sampler| sampler(self));
    }

    /// Runs `action` while the thread's frames are the callers of the compiled frame at `frame_pointer`.
    ///
    /// # Safety
    /// This must be the current thread, running, and interrupted in compiled code that has this frame.
    pub unsafe fn with_callers_of<R>(&mut self, frame_pointer: usize, action: impl FnOnce(&Thread) -> R) -> R {
        let top = std::mem::replace(&mut self.top, Position { frame: frame_pointer, pc: 0 });
        let result = action(self);
        self.top = top;
        result
    }
}
