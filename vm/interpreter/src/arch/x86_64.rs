//! The stubs for x86-64. The thread is in r15.

use std::arch::naked_asm;

use merapi_runtime::thread::offsets::{EXCEPTION, FREE_SLOTS, TOP};
use merapi_runtime::{Method, Thread};

use crate::machine::{Exit, Frame, Pc};
use crate::{continuation, deoptimize, invocation, unwind};

macro_rules! load_arguments {
    () => {
        "mov rax, [r15 + {free}]
         mov rsi, [rax]
         mov rdx, [rax + 8]
         mov rcx, [rax + 16]
         mov r8, [rax + 24]
         mov r9, [rax + 32]"
    };
}

/// Calls a method from the VM, through an entry frame that keeps the thread's last position.
///
/// # Safety
/// `callee` must start with an entry point, as a method does, whose arguments must be in the thread's free slots.
#[unsafe(naked)]
pub unsafe extern "C" fn enter_java(thread: &mut Thread, callee: *const ()) -> u64 {
    naked_asm!(
        "push rbp
         mov rbp, rsp
         push qword ptr [rdi + {top} + 8]
         push qword ptr [rdi + {top}]
         push rbx
         push r12
         push r13
         push r14
         push r15
         push rax
         mov r15, rdi
         mov rdi, rsi",
        load_arguments!(),
        "call [rdi]
         pop rcx
         pop r15
         pop r14
         pop r13
         pop r12
         pop rbx
         leave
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
        "push rbp
         mov rbp, rsp
         push rdi
         push rsi
         mov r15, rdx
         mov rdi, rcx
         mov r11, r8",
        load_arguments!(),
        "call r11
         pop rsi
         pop rdi
         pop rbp
         mov rdx, r15
         mov rcx, rax
         jmp {resume}",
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
        "mov rsp, rdi
         pop rbp
         mov r15, rsi
         mov rdi, rdx
         mov r11, rcx",
        load_arguments!(),
        "jmp r11",
        free = const FREE_SLOTS,
    )
}

/// Called by `enter_java`: makes room for the native frames of a continuation, and runs the interpreted frames above the
/// topmost, which is a stub frame. The lowest brings its own return address.
#[unsafe(naked)]
pub unsafe extern "C" fn thaw() {
    naked_asm!(
        "pop rax
         sub rsp, [rdi + {bytes}]
         mov rsi, rsp
         mov rdx, r15
         call {refill}
         lea rbp, [rsp + 16]
         mov rdi, rax
         mov rsi, rdx
         mov rdx, r15
         call [rdi]
         jmp {leave}",
        bytes = const std::mem::offset_of!(continuation::Thaw, bytes),
        refill = sym continuation::refill,
        leave = sym leave_stub,
    )
}

/// # Safety
/// The frame must be on this thread's stack, and its caller must be `enter_java`, which restores every register.
#[unsafe(naked)]
pub unsafe extern "C" fn return_from(frame_pointer: usize) -> ! {
    naked_asm!("mov rsp, rdi", "pop rbp", "ret")
}

/// Defines a stub that compiled code calls like a method, and that runs `function(word, stub frame, thread)`.
/// Below the frame pointer it has a slot for the result, and then the thread's free slots as it found them.
macro_rules! stub {
    ($name:ident) => {
        #[unsafe(naked)]
        pub unsafe extern "C" fn $name() {
            naked_asm!(
                "push rbp
                 mov rbp, rsp
                 mov rax, [r15 + {free}]
                 push rax
                 push rax
                 mov [rax], rsi
                 mov [rax + 8], rdx
                 mov [rax + 16], rcx
                 mov [rax + 24], r8
                 mov [rax + 32], r9
                 mov rsi, rbp
                 mov rdx, r15
                 call {function}
                 jmp {leave}",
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
#[unsafe(naked)]
unsafe extern "C" fn leave_stub() {
    naked_asm!(
        "mov rcx, [rbp - 16]
         mov [r15 + {free}], rcx
         cmp qword ptr [r15 + {exception}], 0
         jne 2f
         leave
         ret
      2: mov rdi, r15
         mov rsi, rbp
         call {unwind}
         mov rsp, rax
         pop rbp
         ret",
        free = const FREE_SLOTS,
        exception = const EXCEPTION,
        unwind = sym unwind::through_compiled,
    )
}

#[unsafe(naked)]
pub unsafe extern "C" fn deoptimize_at_exit() {
    naked_asm!("lea r11, [rip + {rebuild}]", "jmp {then}", rebuild = sym deoptimize::at_exit, then = sym deoptimize_with)
}

/// Reached by a return. It steps back over the return address, so that its frame is where the callee's was.
#[unsafe(naked)]
pub unsafe extern "C" fn deoptimize_at_return() {
    naked_asm!(
        "sub rsp, 8
         mov rdi, rax
         lea r11, [rip + {rebuild}]
         jmp {then}",
        rebuild = sym deoptimize::at_return,
        then = sym deoptimize_with,
    )
}

/// Calls r11 to build the interpreted frames, cuts the compiled frame down to a stub frame, and runs them.
#[unsafe(naked)]
unsafe extern "C" fn deoptimize_with() {
    naked_asm!(
        "push rbp
         mov rbp, rsp
         mov rsi, rbp
         mov rdx, r15
         call r11
         mov rbp, [rbp]
         lea rsp, [rbp - 16]
         mov rcx, [r15 + {free}]
         mov [rsp], rcx
         mov rdi, rax
         mov rsi, rdx
         mov rdx, r15
         call [rdi]
         jmp {leave}",
        free = const FREE_SLOTS,
        leave = sym leave_stub,
    )
}
