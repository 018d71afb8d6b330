//! The System V AMD64 calling convention.

use std::arch::naked_asm;

use super::{FLOAT_REGISTERS, Returned, take};

pub const INTEGER_REGISTERS: usize = 6;

/// Calls `function`. `words` holds the floating-point registers, then the integer ones, then the words for the stack.
///
/// # Safety
/// The words must be the arguments that the function expects. Those of unused registers need not be initialised.
#[unsafe(naked)]
pub unsafe extern "C" fn call(function: usize, words: *const u64, stack_words: usize) -> Returned {
    naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "mov r11, rdi",
        "mov r10, rsi",
        "test edx, edx",
        "jz 3f",
        "test dl, 1",
        "jz 2f",
        "push rax",
        "2: push qword ptr [r10 + rdx * 8 + 104]",
        "dec edx",
        "jnz 2b",
        "3:",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
        "movq xmm\\n, qword ptr [r10 + 8 * \\n]",
        ".endr",
        "mov rdi, [r10 + 64]",
        "mov rsi, [r10 + 72]",
        "mov rdx, [r10 + 80]",
        "mov rcx, [r10 + 88]",
        "mov r8, [r10 + 96]",
        "mov r9, [r10 + 104]",
        "call r11",
        "leave",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
    )
}

/// What a `va_list` parameter points at.
#[derive(Clone)]
#[repr(C)]
pub struct VaList {
    integer_offset: u32,
    float_offset: u32,
    stack: *const u64,
    registers: *const u64,
}

impl VaList {
    /// # Safety
    /// The next argument must be a `double` if `is_float`, and otherwise an integer or a pointer.
    pub unsafe fn next(&mut self, is_float: bool) -> u64 {
        let (offset, size, end) = match is_float {
            false => (&mut self.integer_offset, 8, INTEGER_REGISTERS * 8),
            true => (&mut self.float_offset, 16, INTEGER_REGISTERS * 8 + FLOAT_REGISTERS * 16),
        };
        let at = *offset as usize;
        if at >= end {
            // SAFETY: promised by the caller; the registers are used up.
            return unsafe { take(&mut self.stack) };
        }
        *offset += size;
        // SAFETY: the offset lies within the saved registers.
        unsafe { self.registers.byte_add(at).read() }
    }
}

/// The body of a naked variadic function. It calls `extern "C" fn(&mut VaList)` with a list of all the arguments, the
/// named ones too, and returns its result.
macro_rules! forward_variadic {
    ($target:path) => {
        std::arch::naked_asm!(
            "push rbp",
            "mov rbp, rsp",
            "sub rsp, 208",
            "mov [rsp], rdi",
            "mov [rsp + 8], rsi",
            "mov [rsp + 16], rdx",
            "mov [rsp + 24], rcx",
            "mov [rsp + 32], r8",
            "mov [rsp + 40], r9",
            ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
            "movups [rsp + 48 + 16 * \\n], xmm\\n",
            ".endr",
            "lea rdi, [rsp + 176]",
            "mov dword ptr [rdi], 0",
            "mov dword ptr [rdi + 4], 48",
            "lea rax, [rbp + 16]",
            "mov [rdi + 8], rax",
            "mov [rdi + 16], rsp",
            "call {target}",
            "leave",
            "ret",
            target = sym $target,
        )
    };
}

pub(crate) use forward_variadic;
