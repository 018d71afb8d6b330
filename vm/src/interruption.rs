//! Signal handlers, and finding out what the thread that they interrupt was doing.

use std::ffi::c_int;

use merapi_runtime::code::{self, CompiledCode};
use merapi_runtime::{Thread, thread};

use crate::arch;

pub type Handler = extern "C" fn(c_int, &libc::siginfo_t, &Interruption);

pub fn handle(signal: c_int, flags: c_int, handler: Handler) {
    // SAFETY: zeros are a valid `sigaction`, and the handler has the form that `SA_SIGINFO` asks for.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        (action.sa_sigaction, action.sa_flags) = (handler as libc::sighandler_t, libc::SA_SIGINFO | flags);
        libc::sigaction(signal, &action, std::ptr::null_mut());
    }
}

/// Runs `action` on the current thread, if it is one of the VM's. A handler may use only its atomics and its top frame.
pub fn with_current_thread<R>(action: impl FnOnce(&Thread) -> R) -> Option<R> {
    // SAFETY: a thread outlives the code that runs on it.
    thread::current().map(|thread| action(unsafe { thread.as_ref() }))
}

/// The registers at a signal. Only the kernel makes one.
#[repr(transparent)]
pub struct Interruption(libc::ucontext_t);

impl Interruption {
    pub fn address(&self) -> usize {
        arch::program_counter(&self.0)
    }

    /// The compiled code that was running, and the offset in it.
    pub fn compiled_code(&self) -> Option<(&'static CompiledCode, usize)> {
        code::containing(self.address()).map(|code| (code, self.address() - code.start))
    }

    /// If compiled code was running with its frame in place, calls `action` with a thread whose frames are its callers.
    ///
    /// Compiled code holds no lock of the VM and is never inside the allocator, so `action` may use both.
    pub fn with_callers<R>(&self, action: impl FnOnce(&Thread) -> R) -> Option<R> {
        self.compiled_code().filter(|&(_, offset)| offset >= arch::PROLOGUE_BYTES)?;
        // SAFETY: the instruction is in the code heap, which can be read. The thread is this one, and between its
        // prologue and its return, compiled code has its own frame pointer.
        unsafe {
            let instruction = std::slice::from_raw_parts(self.address() as *const u8, arch::RETURN.len());
            let thread = thread::current()?.as_mut();
            let has_frame = instruction != arch::RETURN && thread.is_running();
            has_frame.then(|| thread.with_callers_of(arch::frame_pointer(&self.0), action))
        }
    }
}

/// The kernel's name for the current thread, padded with zeros. A handler may ask this.
pub fn thread_name() -> [u8; 16] {
    let mut name = [0; 16];
    // SAFETY: the kernel writes at most 16 bytes.
    unsafe { libc::prctl(libc::PR_GET_NAME, name.as_mut_ptr()) };
    name
}

pub fn unpadded(name: &[u8]) -> String {
    String::from_utf8_lossy(name.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}
