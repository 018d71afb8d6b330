//! x86-64.

use std::arch::naked_asm;
use std::io;
use std::ops::Range;

use cranelift_codegen::binemit::Reloc;
use merapi_runtime::thread::offsets::HELPER_RESULT;

/// Whether other threads see a thread's stores in program order, and its loads take effect in that order.
pub const ORDERS_STORES: bool = true;

/// The relocations that Cranelift makes for our code.
pub const RELOCATIONS: &[Reloc] = &[Reloc::Abs8, Reloc::X86CallPCRel4, Reloc::X86PCRel4];

/// Makes code that has just been written safe for any thread to run. The processor sees to that itself.
pub fn publish_code(_: Range<usize>) -> io::Result<()> {
    Ok(())
}

/// Calls `function(first, second, thread)` and leaves its result in the thread, with every register as it was.
///
/// # Safety
/// Only compiled code may call it.
#[unsafe(naked)]
pub unsafe extern "C" fn call_preserving(first: usize, second: usize, function: usize) {
    naked_asm!(
        "push rbp
         mov rbp, rsp
         .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, r11
         push \\register
         .endr
         sub rsp, 256
         .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
         movups [rsp + 16 * \\number], xmm\\number
         .endr
         mov rax, rdx
         mov rdx, r15
         call rax
         mov [r15 + {result}], rax
         .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
         movups xmm\\number, [rsp + 16 * \\number]
         .endr
         add rsp, 256
         .irp register, r11, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
         pop \\register
         .endr
         pop rbp
         ret",
        result = const HELPER_RESULT,
    )
}
