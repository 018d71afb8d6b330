//! Cache hints on x86-64.

use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

/// Starts to fetch the line at `address`.
#[inline(always)]
pub(crate) fn prefetch(address: usize) {
    // SAFETY: a prefetch never faults, and SSE is part of x86-64.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address as *const i8) }
}
