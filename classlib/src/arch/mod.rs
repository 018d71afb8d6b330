//! The C calling convention of each processor: calling a function whose signature is known only at run time, and
//! being called with a variable argument list.

#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
mod current;

pub(crate) use current::{INTEGER_REGISTERS, VaList, call, forward_variadic};

pub const FLOAT_REGISTERS: usize = 8;

/// Both registers in which a C function may have left its result.
#[repr(C)]
pub struct Returned {
    pub integer: u64,
    pub float: f64,
}

/// Takes the word that `cursor` points at.
///
/// # Safety
/// There must be one.
unsafe fn take(cursor: &mut *const u64) -> u64 {
    // SAFETY: promised by the caller.
    unsafe { std::mem::replace(cursor, cursor.add(1)).read() }
}
