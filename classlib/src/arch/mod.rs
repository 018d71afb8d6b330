//! The C calling convention of each processor: calling, and being called as, a function whose signature is known only
//! at run time, and being called with a variable argument list.

#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
mod current;

pub(crate) use current::{VaList, call, forward_variadic, thunk, upcall_entry};

pub const THUNK_SIZE: usize = 16;
/// From a thunk to its cell. It is a whole number of pages of any size.
pub const THUNK_DISTANCE: usize = 64 * 1024;

/// Takes the word that `cursor` points at.
///
/// # Safety
/// There must be one.
unsafe fn take(cursor: &mut *const u64) -> u64 {
    // SAFETY: promised by the caller.
    unsafe { std::mem::replace(cursor, cursor.add(1)).read() }
}
