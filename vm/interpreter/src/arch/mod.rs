//! The stubs between the interpreter, compiled code and the VM.
//!
//! Compiled code takes the method and five argument slots in the C argument registers, finds any further slots in the
//! thread's free slots, keeps the thread in the pinned register, and preserves no other. Only `enter_java` has a Rust
//! frame under it that cares, so only it saves registers.

mod c_call;
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
mod native;

use merapi_runtime::code::Helper;

pub use self::native::{call_compiled, enter_java, replace_stub, return_from};

#[inline(always)]
pub fn interpreter_entry() -> usize {
    native::interpret as *const () as usize
}

pub fn thaw_entry() -> usize {
    native::thaw as *const () as usize
}

pub fn deoptimizing_return() -> usize {
    native::deoptimize_at_return as *const () as usize
}

pub fn helper_address(helper: Helper) -> usize {
    let stub: unsafe extern "C" fn() = match helper {
        Helper::Exit => native::deoptimize_at_exit,
        Helper::Step => native::step,
        Helper::Select => native::select_and_call,
        Helper::Throw => native::throw,
        Helper::CallC => c_call::call_c,
    };
    stub as usize
}
