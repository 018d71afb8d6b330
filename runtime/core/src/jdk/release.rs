//! Which JDK this process runs on.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

static RELEASE: AtomicU32 = AtomicU32::new(17);

/// The first number of the JDK's version: 17, 21 or 25.
#[inline]
pub fn release() -> u32 {
    RELEASE.load(Relaxed)
}

/// Must come before the first class is loaded.
pub fn set_release(release: u32) {
    RELEASE.store(release, Relaxed);
}
