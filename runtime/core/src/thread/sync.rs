//! What the protocols in `status` and `lock_word` are built from. `runtime/models` compiles them over loom's types.

use std::sync::OnceLock;
pub(super) use std::sync::atomic::{AtomicU32, fence};

pub(super) use parking_lot::{Condvar, Mutex};

fn membarrier(command: libc::c_int) -> bool {
    // SAFETY: the call takes no pointer.
    unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 }
}

/// The first call takes a microsecond while the process has one thread, and milliseconds later.
pub fn can_fence_others() -> bool {
    static IS_REGISTERED: OnceLock<bool> = OnceLock::new();
    *IS_REGISTERED.get_or_init(|| membarrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED))
}

/// Makes every other thread of the process pass a full fence, if the kernel can.
pub(super) fn fence_others() {
    assert!(!can_fence_others() || membarrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED), "membarrier is now refused");
}
