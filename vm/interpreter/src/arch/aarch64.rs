//! The stubs for aarch64. The thread is in x21.
//!
//! A frame record is at the top of every stub frame and compiled frame, so returning from one needs only its address.

use std::arch::naked_asm;

use merapi_runtime::thread::offsets::{EXCEPTION, FREE_SLOTS, TOP};
use merapi_runtime::{Method, Thread};

use crate::machine::{Exit, Frame, Pc};
use crate::{continuation, deoptimize, invocation, unwind};

macro_rules! load_arguments {
    () => {
        "ldr x5, [x21, #{free}]
         ldp x1, x2, [x5]
         ldp x3, x4, [x5, #16]
         ldr x5, [x5, #32]"
    };
}

/// Calls a method from the VM, through an entry frame that keeps the thread's last position.
///
/// # Safety
/// `callee` must start with an entry point, as a method does, whose arguments must be in the thread's free slots.
#[unsafe(naked)]
pub unsafe extern "C" fn enter_java(thread: &mut Thread, callee: *const ()) -> u64 {
    naked_asm!(
        "stp x29, x30, [sp, #-16]!
         mov x29, sp
         ldr x9, [x0, #{top}]
         ldr x10, [x0, #{top} + 8]
         stp x9, x10, [sp, #-16]!
         stp x19, x20, [sp, #-144]!
         stp x21, x22, [sp, #16]
         stp x23, x24, [sp, #32]
         stp x25, x26, [sp, #48]
         stp x27, x28, [sp, #64]
         stp d8, d9, [sp, #80]
         stp d10, d11, [sp, #96]
         stp d12, d13, [sp, #112]
         stp d14, d15, [sp, #128]
         mov x21, x0
         mov x0, x1",
        load_arguments!(),
        "ldar x9, [x0]
         blr x9
         ldp x19, x20, [sp]
         ldp x21, x22, [sp, #16]
         ldp x23, x24, [sp, #32]
         ldp x25, x26, [sp, #48]
         ldp x27, x28, [sp, #64]
         ldp d8, d9, [sp, #80]
         ldp d10, d11, [sp, #96]
         ldp d12, d13, [sp, #112]
         ldp d14, d15, [sp, #128]
         mov sp, x29
         ldp x29, x30, [sp], #16
         ret",
        top = const TOP,
        free = const FREE_SLOTS,
    )
}

/// Calls compiled code from the interpreter, and then goes on at `pc` of `frame`.
///
/// # Safety
/// As for `enter_java`. The call must be the last thing that its Rust caller does, as no register survives it.
#[unsafe(naked)]
pub unsafe extern "C" fn call_compiled(
    pc: Pc,
    frame: Frame,
    thread: &mut Thread,
    method: &'static Method,
    entry: usize,
) -> Exit {
    naked_asm!(
        "stp x29, x30, [sp, #-16]!
         mov x29, sp
         stp x1, x0, [sp, #-16]!
         mov x21, x2
         mov x0, x3
         mov x9, x4",
        load_arguments!(),
        "blr x9
         mov x3, x0
         mov x2, x21
         ldp x1, x0, [sp], #16
         ldp x29, x30, [sp], #16
         b {resume}",
        free = const FREE_SLOTS,
        resume = sym invocation::resume,
    )
}

/// Hands the call that made `stub` to compiled code, which returns in the stub's place.
///
/// # Safety
/// As for `call_compiled`. No interpreted frame may be left above the stub.
#[unsafe(naked)]
pub unsafe extern "C" fn replace_stub(stub: Frame, thread: &mut Thread, method: &'static Method, entry: usize) -> Exit {
    naked_asm!(
        "mov sp, x0
         ldp x29, x30, [sp], #16
         mov x21, x1
         mov x0, x2
         mov x9, x3",
        load_arguments!(),
        "br x9",
        free = const FREE_SLOTS,
    )
}

/// Called by `enter_java`: makes room for the native frames of a continuation, and runs the interpreted frames above the
/// topmost, which is a stub frame. The lowest brings its own return address.
#[unsafe(naked)]
pub unsafe extern "C" fn thaw() {
    naked_asm!(
        "ldr x9, [x0, #{bytes}]
         sub sp, sp, x9
         mov x1, sp
         mov x2, x21
         bl {refill}
         add x29, sp, #16
         mov x2, x21
         ldar x9, [x0]
         blr x9
         b {leave}",
        bytes = const std::mem::offset_of!(continuation::Thaw, bytes),
        refill = sym continuation::refill,
        leave = sym leave_stub,
    )
}

/// # Safety
/// The frame must be on this thread's stack, and its caller must be `enter_java`, which restores every register.
#[unsafe(naked)]
pub unsafe extern "C" fn return_from(frame_pointer: usize) -> ! {
    naked_asm!("mov sp, x0", "ldp x29, x30, [sp], #16", "ret")
}

/// Defines a stub that compiled code calls like a method, and that runs `function(word, stub frame, thread)`.
/// Below the frame pointer it has a slot for the result, and then the thread's free slots as it found them.
macro_rules! stub {
    ($name:ident) => {
        #[unsafe(naked)]
        pub unsafe extern "C" fn $name() {
            naked_asm!(
                "stp x29, x30, [sp, #-16]!
                 mov x29, sp
                 ldr x9, [x21, #{free}]
                 str x9, [sp, #-16]!
                 stp x1, x2, [x9]
                 stp x3, x4, [x9, #16]
                 str x5, [x9, #32]
                 mov x1, x29
                 mov x2, x21
                 bl {function}
                 b {leave}",
                free = const FREE_SLOTS,
                function = sym invocation::$name,
                leave = sym leave_stub,
            )
        }
    };
}

stub!(interpret);
stub!(step);
stub!(select_and_call);
stub!(throw);

/// Returns from a stub frame, or from as many frames above it as a pending exception unwinds.
///
/// Cranelift believes that calls preserve x28, so the JIT keeps every value out of registers across them. Spoiling x28
/// here makes a lapse show at once, and not only after an exception or a deoptimisation.
#[unsafe(naked)]
unsafe extern "C" fn leave_stub() {
    naked_asm!(
        "ldur x9, [x29, #-16]
         str x9, [x21, #{free}]
         ldr x9, [x21, #{exception}]
         cbz x9, 2f
         mov x0, x21
         mov x1, x29
         bl {unwind}
         mov x29, x0
      2: mov x28, #-1
         mov sp, x29
         ldp x29, x30, [sp], #16
         ret",
        free = const FREE_SLOTS,
        exception = const EXCEPTION,
        unwind = sym unwind::through_compiled,
    )
}

/// Defines a stub that calls `rebuild` to build the interpreted frames, cuts the compiled frame down to a stub frame,
/// and runs them. Reached by a return, it has its frame where the callee's was, and the result as its argument.
macro_rules! deoptimizing_stub {
    ($name:ident, $rebuild:path) => {
        #[unsafe(naked)]
        pub unsafe extern "C" fn $name() {
            naked_asm!(
                "stp x29, x30, [sp, #-16]!
                 mov x29, sp
                 mov x1, x29
                 mov x2, x21
                 bl {rebuild}
                 ldr x29, [x29]
                 sub sp, x29, #16
                 ldr x9, [x21, #{free}]
                 str x9, [sp]
                 mov x2, x21
                 ldar x9, [x0]
                 blr x9
                 b {leave}",
                rebuild = sym $rebuild,
                free = const FREE_SLOTS,
                leave = sym leave_stub,
            )
        }
    };
}

deoptimizing_stub!(deoptimize_at_exit, deoptimize::at_exit);
deoptimizing_stub!(deoptimize_at_return, deoptimize::at_return);
