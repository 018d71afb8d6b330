//! aarch64.

use std::arch::naked_asm;
use std::io;
use std::ops::Range;
use std::sync::Once;

use cranelift_codegen::binemit::Reloc;
use merapi_runtime::thread::offsets::HELPER_RESULT;

/// Whether other threads see a thread's stores in program order, and its loads take effect in that order.
pub const ORDERS_STORES: bool = false;

/// The relocations that Cranelift makes for our code. Calls go through registers, so none has a branch's short range.
pub const RELOCATIONS: &[Reloc] = &[Reloc::Abs8, Reloc::Aarch64AdrPrelPgHi21, Reloc::Aarch64AddAbsLo12Nc];

unsafe extern "C" {
    /// From the C compiler's runtime: cleans the data cache and invalidates the instruction cache of every core.
    fn __clear_cache(start: usize, end: usize);
}

fn membarrier(command: libc::c_int) -> io::Result<()> {
    // SAFETY: the call takes no pointer.
    let succeeded = unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) } == 0;
    if succeeded { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Makes code that has just been written safe for any thread to run, whatever these addresses held before.
pub fn publish_code(code: Range<usize>) -> io::Result<()> {
    static REGISTERED: Once = Once::new();
    // SAFETY: the range is mapped, and its contents do not change.
    unsafe { __clear_cache(code.start, code.end) };
    // If registering fails, so does the command below.
    REGISTERED.call_once(|| _ = membarrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE));
    // Other cores must also drop the instructions that they have already fetched.
    membarrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE)
}

/// Calls `function(first, second, thread)` and leaves its result in the thread, with every register that Cranelift
/// allocates as it was. The C convention keeps only half of v8 to v15, so those are saved too.
///
/// # Safety
/// Only compiled code may call it.
#[unsafe(naked)]
pub unsafe extern "C" fn call_preserving(first: usize, second: usize, function: usize) {
    naked_asm!(
        "stp x29, x30, [sp, #-16]!
         mov x29, sp
         sub sp, sp, #640
         .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
         str x\\number, [sp, #512 + 8 * \\number]
         .endr
         mov x9, sp
         .irp four, v0.2d-v3.2d, v4.2d-v7.2d, v8.2d-v11.2d, v12.2d-v15.2d, v16.2d-v19.2d, v20.2d-v23.2d, v24.2d-v27.2d, v28.2d-v31.2d
         st1 {{\\four}}, [x9], #64
         .endr
         mov x9, x2
         mov x2, x21
         blr x9
         str x0, [x21, #{result}]
         mov x9, sp
         .irp four, v0.2d-v3.2d, v4.2d-v7.2d, v8.2d-v11.2d, v12.2d-v15.2d, v16.2d-v19.2d, v20.2d-v23.2d, v24.2d-v27.2d, v28.2d-v31.2d
         ld1 {{\\four}}, [x9], #64
         .endr
         .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
         ldr x\\number, [sp, #512 + 8 * \\number]
         .endr
         mov sp, x29
         ldp x29, x30, [sp], #16
         ret",
        result = const HELPER_RESULT,
    )
}
