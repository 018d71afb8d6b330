//! The invocation interface: the `JavaVM`, and threads that C has started joining and leaving it.

use std::ffi::{CStr, c_char};
use std::ptr::NonNull;
use std::sync::LazyLock;

use merapi_runtime::thread::{self, ThreadKind};
use merapi_runtime::{Result, Thread, string, vm};

use super::{JNI_ERR, JNI_OK, JNI_VERSION_1_1, is_supported_version};
use crate::binding::{Entry, Env, FromC, FunctionTable, Reference};
use crate::boot::threads::{ThreadPlace, adopt_new_thread, main_group};

const JNI_EDETACHED: i32 = -2;
const JNI_EVERSION: i32 = -3;
const JNI_ENOMEM: i32 = -4;
const JNI_EEXIST: i32 = -5;

/// A `JavaVM*`: the address of the address of the table.
pub type JavaVm = &'static usize;

pub fn java_vm() -> JavaVm {
    static TABLE: LazyLock<FunctionTable> = LazyLock::new(|| {
        let reserved = std::ptr::null();
        let (user, daemon) = (attach::<false> as Entry, attach::<true> as Entry);
        FunctionTable::new(&[reserved, reserved, reserved, destroy as _, user, detach as _, get_env as _, daemon])
    });
    static JAVA_VM: LazyLock<usize> = LazyLock::new(|| TABLE.address());
    &JAVA_VM
}

pub unsafe extern "C" fn get_java_vm(_: Env, result: *mut JavaVm) -> i32 {
    // SAFETY: C passes room for the result.
    unsafe { result.write(java_vm()) };
    JNI_OK
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JNI_GetCreatedJavaVMs(result: *mut JavaVm, capacity: i32, count: *mut i32) -> i32 {
    // SAFETY: C passes room for `capacity` results, and null or room for the count.
    unsafe {
        NonNull::new(result).filter(|_| capacity > 0).inspect(|result| result.write(java_vm()));
        NonNull::new(count).inspect(|count| count.write(1));
    }
    JNI_OK
}

/// C code runs only in a process whose VM exists already.
#[unsafe(no_mangle)]
extern "C" fn JNI_CreateJavaVM() -> i32 {
    JNI_EEXIST
}

#[unsafe(no_mangle)]
extern "C" fn JNI_GetDefaultJavaVMInitArgs(version: &i32) -> i32 {
    if *version != JNI_VERSION_1_1 && is_supported_version(*version) { JNI_OK } else { JNI_ERR }
}

/// The launcher alone ends the VM.
extern "C" fn destroy() -> i32 {
    JNI_ERR
}

unsafe extern "C" fn get_env(_: JavaVm, result: *mut Option<Env>, version: i32) -> i32 {
    let (env, status) = match thread::current() {
        None => (None, JNI_EDETACHED),
        Some(_) if let Some(tools) = crate::jvmti::new_environment(version) => (NonNull::new(tools as _), JNI_OK),
        Some(_) if !is_supported_version(version) => (None, JNI_EVERSION),
        env => (env, JNI_OK),
    };
    // SAFETY: C passes room for the result.
    unsafe { result.write(env) };
    status
}

/// A `JavaVMAttachArgs`.
#[repr(C)]
struct Attachment {
    version: i32,
    name: *const c_char,
    group: Reference,
}

unsafe extern "C" fn attach<const DAEMON: bool>(_: JavaVm, result: *mut Option<Env>, how: Option<&Attachment>) -> i32 {
    if thread::current().is_none() {
        let Ok(thread) = thread::attach(vm().settings.stack_size) else { return JNI_ENOMEM };
        let kind = if DAEMON { ThreadKind::Daemon } else { ThreadKind::User };
        let how = how.filter(|how| is_supported_version(how.version));
        if thread.scope(|thread| become_java_thread(thread, how, kind)).is_err() {
            thread.clear_exception();
            thread::detach(thread);
            return JNI_ERR;
        }
        // SAFETY: C uses the thread only through its `JNIEnv*`, until it detaches.
        unsafe { thread.enter_native() };
    }
    // SAFETY: C passes room for the result.
    unsafe { result.write(thread::current()) };
    JNI_OK
}

fn become_java_thread(thread: &mut Thread, how: Option<&Attachment>, kind: ThreadKind) -> Result<()> {
    let (name, group) = match how {
        // SAFETY: C passes null or a string, and null or a global reference.
        Some(how) => unsafe { (Option::<&CStr>::from_c(thread, how.name)?, how.group.resolve(thread)) },
        None => (None, None),
    };
    let name = name.map(|name| string::from_mutf8(thread, name.to_bytes())).transpose()?;
    let group = group.or_else(|| main_group(thread));
    adopt_new_thread(thread, ThreadPlace { group, name, kind }).map(drop)
}

unsafe extern "C" fn detach(_: JavaVm) -> i32 {
    let Some(mut env) = thread::current() else { return JNI_OK };
    // SAFETY: this is the current thread, in native code; with no Java frame, `attach` left it there.
    unsafe {
        let thread = env.as_mut();
        if thread.reenter(|thread| thread.frames().next().is_some()) {
            return JNI_ERR;
        }
        thread.leave_native();
        thread::detach(thread);
    }
    JNI_OK
}

/// How long a thread that C has started stays in the VM, once it has made an upcall.
#[derive(Clone, Copy)]
pub enum Stay {
    /// As a user thread.
    OneCall,
    /// As a daemon.
    UntilExit,
}

/// Detaches the current thread when dropped.
struct Guest;

impl Drop for Guest {
    fn drop(&mut self) {
        // SAFETY: its upcalls have returned, so the thread is in native code.
        unsafe { detach(java_vm()) };
    }
}

/// Runs `action` on the current thread, which is attached first if need be. `None` if that fails.
#[inline]
pub fn while_attached(stay: Stay, action: impl FnOnce(Env)) -> Option<()> {
    thread_local!(static UNTIL_EXIT: Guest = const { Guest });
    let (mut env, mut _one_call) = (thread::current(), None);
    if env.is_none() {
        let attach = if let Stay::OneCall = stay { attach::<false> } else { attach::<true> };
        // SAFETY: there is room for the result.
        unsafe { attach(java_vm(), &mut env, None) };
        let stays = matches!(stay, Stay::UntilExit) && UNTIL_EXIT.try_with(|_| ()).is_ok();
        _one_call = (!stays).then(|| Guest);
    }
    env.map(action)
}
