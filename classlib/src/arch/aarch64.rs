//! The AAPCS64 calling convention, as Linux uses it.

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
        "stp x29, x30, [sp, #-16]!",
        "mov x29, sp",
        ".cfi_def_cfa x29, 16",
        ".cfi_offset x30, -8",
        ".cfi_offset x29, -16",
        "str x2, [sp, #-16]!",
        "mov x9, x0",
        "cbz x1, 3f",
        "add x10, x9, #{stack}",
        "add x10, x10, x1, lsl #3",
        "2: ldp x11, x12, [x10, #-16]!",
        "stp x11, x12, [sp, #-16]!",
        "sub x1, x1, #2",
        "cbnz x1, 2b",
        "3: ldp d0, d1, [x9]",
        "ldp d2, d3, [x9, #16]",
        "ldp d4, d5, [x9, #32]",
        "ldp d6, d7, [x9, #48]",
        "ldp x0, x1, [x9, #64]",
        "ldp x2, x3, [x9, #80]",
        "ldp x4, x5, [x9, #96]",
        "ldp x6, x7, [x9, #112]",
        "ldr x8, [x9, #128]",
        "ldr x16, [x9, #{function}]",
        "blr x16",
        "ldur x9, [x29, #-16]",
        "stp x0, x1, [x9]",
        "stp d0, d1, [x9, #16]",
        "stp d2, d3, [x9, #32]",
        "mov sp, x29",
        "ldp x29, x30, [sp], #16",
        ".cfi_def_cfa sp, 0",
        "ret",
        ".cfi_endproc",
        function = const word::FUNCTION * 8,
        stack = const word::STACK * 8,
    )
}

/// The template of a thunk: it jumps to the address in its cell, with the cell in x16.
#[unsafe(naked)]
pub unsafe extern "C" fn thunk() {
    naked_asm!("adr x16, #{distance}", "ldr x17, [x16]", "br x17", "brk #0", distance = const THUNK_DISTANCE)
}

/// Where every thunk leads. It saves the argument registers, and loads the result registers.
#[unsafe(naked)]
pub unsafe extern "C" fn upcall_entry() {
    naked_asm!(
        ".cfi_startproc",
        "stp x29, x30, [sp, #-16]!",
        "mov x29, sp",
        ".cfi_def_cfa x29, 16",
        ".cfi_offset x30, -8",
        ".cfi_offset x29, -16",
        "sub sp, sp, #{size}",
        "stp d0, d1, [sp]",
        "stp d2, d3, [sp, #16]",
        "stp d4, d5, [sp, #32]",
        "stp d6, d7, [sp, #48]",
        "stp x0, x1, [sp, #64]",
        "stp x2, x3, [sp, #80]",
        "stp x4, x5, [sp, #96]",
        "stp x6, x7, [sp, #112]",
        "str x8, [sp, #128]",
        "add x9, x29, #16",
        "str x9, [sp, #{stack}]",
        "mov x0, x16",
        "mov x1, sp",
        "bl {answer}",
        "add x9, sp, #{results}",
        "ldp x0, x1, [x9]",
        "ldp d0, d1, [x9, #16]",
        "ldp d2, d3, [x9, #32]",
        "mov sp, x29",
        "ldp x29, x30, [sp], #16",
        ".cfi_def_cfa sp, 0",
        "ret",
        ".cfi_endproc",
        size = const size_of::<Incoming>().next_multiple_of(16),
        stack = const offset_of!(Incoming, stack),
        results = const offset_of!(Incoming, results),
        answer = sym foreign::answer,
    )
}

/// What a `va_list` parameter points at: a structure this large is passed by reference.
#[derive(Clone)]
#[repr(C)]
pub struct VaList {
    stack: *const u64,
    integers_end: *const u64,
    floats_end: *const u64,
    integer_offset: i32,
    float_offset: i32,
}

impl VaList {
    /// # Safety
    /// The next argument must be a `double` if `is_float`, and otherwise an integer or a pointer.
    pub unsafe fn next(&mut self, is_float: bool) -> u64 {
        let (offset, size, end) = match is_float {
            false => (&mut self.integer_offset, 8, self.integers_end),
            true => (&mut self.float_offset, 16, self.floats_end),
        };
        let at = *offset as isize;
        if at >= 0 {
            // SAFETY: promised by the caller; the registers are used up.
            return unsafe { take(&mut self.stack) };
        }
        *offset += size;
        // SAFETY: a negative offset lies within the saved registers.
        unsafe { end.byte_offset(at).read() }
    }
}

/// The body of a naked variadic function. It calls `extern "C" fn(&mut VaList)` with a list of all the arguments, the
/// named ones too, and returns its result.
macro_rules! forward_variadic {
    ($target:path) => {
        std::arch::naked_asm!(
            "stp x29, x30, [sp, #-240]!",
            "mov x29, sp",
            "stp q0, q1, [sp, #48]",
            "stp q2, q3, [sp, #80]",
            "stp q4, q5, [sp, #112]",
            "stp q6, q7, [sp, #144]",
            "stp x0, x1, [sp, #176]",
            "stp x2, x3, [sp, #192]",
            "stp x4, x5, [sp, #208]",
            "stp x6, x7, [sp, #224]",
            "add x9, sp, #240",
            "stp x9, x9, [sp, #16]",
            "add x9, sp, #176",
            "str x9, [sp, #32]",
            "mov w9, #-64",
            "mov w10, #-128",
            "stp w9, w10, [sp, #40]",
            "add x0, sp, #16",
            "bl {target}",
            "ldp x29, x30, [sp], #240",
            "ret",
            target = sym $target,
        )
    };
}

pub(crate) use forward_variadic;
