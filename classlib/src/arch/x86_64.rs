//! The System V AMD64 calling convention.

use std::arch::naked_asm;
use std::mem::offset_of;

use merapi_runtime::native::{Results, word};

use super::{THUNK_DISTANCE, take};
use crate::foreign::{self, Incoming};

/// Calls the function that `words` name. The count of those for the stack must be even.
///
/// # Safety
/// The words must be the arguments that the function expects. Those that it does not read need not be initialised.
#[unsafe(naked)]
pub unsafe extern "C" fn call(words: *const u64, stack_words: usize, results: &mut Results) {
    naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "push rdx",
        "push rdx",
        "mov r10, rdi",
        "test esi, esi",
        "jz 3f",
        "2: push qword ptr [r10 + rsi * 8 + {stack} - 8]",
        "dec esi",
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
        // A valid bound on the vector registers of any variadic call.
        "mov eax, 8",
        "call [r10 + {function}]",
        "mov rcx, [rbp - 8]",
        "mov [rcx], rax",
        "mov [rcx + 8], rdx",
        "movq qword ptr [rcx + 16], xmm0",
        "movq qword ptr [rcx + 24], xmm1",
        "leave",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
        function = const word::FUNCTION * 8,
        stack = const word::STACK * 8,
    )
}

/// The template of a thunk: it jumps to the address in its cell, with the cell in r10.
#[unsafe(naked)]
pub unsafe extern "C" fn thunk() {
    // The first instruction has 7 bytes, and the second 3.
    naked_asm!("lea r10, [rip + {distance} - 7]", "jmp [r10]", ".fill 6, 1, 0xCC", distance = const THUNK_DISTANCE)
}

/// Where every thunk leads. It saves the argument registers, and loads the result registers.
#[unsafe(naked)]
pub unsafe extern "C" fn upcall_entry() {
    naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "sub rsp, {size}",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
        "movq qword ptr [rsp + 8 * \\n], xmm\\n",
        ".endr",
        "mov [rsp + 64], rdi",
        "mov [rsp + 72], rsi",
        "mov [rsp + 80], rdx",
        "mov [rsp + 88], rcx",
        "mov [rsp + 96], r8",
        "mov [rsp + 104], r9",
        "mov [rsp + 112], rax",
        "lea rax, [rbp + 16]",
        "mov [rsp + {stack}], rax",
        "mov rdi, r10",
        "mov rsi, rsp",
        "call {answer}",
        "mov rax, [rsp + {results}]",
        "mov rdx, [rsp + {results} + 8]",
        "movq xmm0, qword ptr [rsp + {results} + 16]",
        "movq xmm1, qword ptr [rsp + {results} + 24]",
        "leave",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
        size = const size_of::<Incoming>().next_multiple_of(16),
        stack = const offset_of!(Incoming, stack),
        results = const offset_of!(Incoming, results),
        answer = sym foreign::answer,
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
            false => (&mut self.integer_offset, 8, word::INTEGERS.len() * 8),
            true => (&mut self.float_offset, 16, word::INTEGERS.len() * 8 + word::FLOATS.len() * 16),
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
