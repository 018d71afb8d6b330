//! Interrupted code on aarch64.

/// `stp x29, x30, [sp, #-16]!; mov x29, sp`
pub const PROLOGUE_BYTES: usize = 8;
/// `ret`, which follows `ldp x29, x30, [sp], #16`.
pub const RETURN: &[u8] = &0xD65F_03C0_u32.to_le_bytes();

pub fn program_counter(context: &libc::ucontext_t) -> usize {
    context.uc_mcontext.pc as usize
}

pub fn frame_pointer(context: &libc::ucontext_t) -> usize {
    context.uc_mcontext.regs[29] as usize
}
