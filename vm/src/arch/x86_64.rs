//! Interrupted code on x86-64.

/// `push rbp; mov rbp, rsp`
pub const PROLOGUE_BYTES: usize = 4;
/// `ret`, which follows `pop rbp`.
pub const RETURN: &[u8] = &[0xC3];

pub fn program_counter(context: &libc::ucontext_t) -> usize {
    context.uc_mcontext.gregs[libc::REG_RIP as usize] as usize
}

pub fn frame_pointer(context: &libc::ucontext_t) -> usize {
    context.uc_mcontext.gregs[libc::REG_RBP as usize] as usize
}
