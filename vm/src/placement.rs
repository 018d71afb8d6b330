//! Starts a thread on another processor than its parent's.
//!
//! Linux may queue a new thread behind its parent while a processor is idle, and balances the load only at a later tick.
//! That is as long as a whole boot.

use std::os::unix::thread::JoinHandleExt;
use std::sync::OnceLock;
use std::thread::JoinHandle;

use libc::cpu_set_t;

/// The processors that the parent may use, once it has placed its child. `None` if they are not known.
static ALLOWED: OnceLock<Option<cpu_set_t>> = OnceLock::new();

/// Keeps `child` off this thread's processor until it calls [`settle`]. A process can do this once.
pub fn send_away(child: &JoinHandle<()>) {
    // SAFETY: a set is plain bits, the calls stay within its size, and the child has not been joined.
    ALLOWED.get_or_init(|| unsafe {
        let (mut allowed, own) = (std::mem::zeroed(), usize::try_from(libc::sched_getcpu()).ok()?);
        (libc::sched_getaffinity(0, size_of::<cpu_set_t>(), &mut allowed) == 0).then_some(())?;
        let mut others = allowed;
        libc::CPU_CLR(own, &mut others);
        // This fails if there is no other.
        libc::pthread_setaffinity_np(child.as_pthread_t(), size_of::<cpu_set_t>(), &others);
        Some(allowed)
    });
}

/// Lets the child run wherever its parent may.
pub fn settle() {
    let Some(allowed) = ALLOWED.wait() else { return };
    // The system remembers what a thread has asked for. Only one that asks for all gains processors when its container does.
    // SAFETY: a set is plain bits, and the calls stay within its size.
    unsafe {
        let mut granted: cpu_set_t = std::mem::transmute([u8::MAX; size_of::<cpu_set_t>()]);
        libc::sched_setaffinity(0, size_of::<cpu_set_t>(), &granted);
        libc::sched_getaffinity(0, size_of::<cpu_set_t>(), &mut granted);
        if !libc::CPU_EQUAL(&granted, allowed) {
            libc::sched_setaffinity(0, size_of::<cpu_set_t>(), allowed);
        }
    }
}
