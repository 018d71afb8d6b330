//! The end of the process.

use merapi_runtime::thread::{self, ThreadKind};
use merapi_runtime::{Result, Thread, known_classes, known_methods, string};

use crate::binding::with_current_thread;
use crate::boot::{self, ThreadPlace};
use crate::library::library;

known_classes! {
    SHUTDOWN = "java/lang/Shutdown";
}

known_methods! {
    RUN_SHUTDOWN_HOOKS = SHUTDOWN."shutdown" "()V";
}

/// Ends the main thread, which reports a pending exception, and then the VM, once no other thread keeps it alive.
pub(super) fn finish(thread: &mut Thread, status: i32) -> ! {
    thread.end_java_thread();
    // Without memory for a new thread object, the hooks cannot run, but the program's threads still may.
    let has_object = become_destroyer(thread).is_ok();
    thread.clear_exception();
    thread::wait_for_user_threads(thread);
    if has_object && RUN_SHUTDOWN_HOOKS.call(thread, &[]).is_err() {
        thread.clear_exception();
    }
    halt(thread, status)
}

/// The main thread must be seen to end, so the hooks run on a new one. Programs know it by this name.
fn become_destroyer(thread: &mut Thread) -> Result<()> {
    let name = Some(string::from_str(thread, "DestroyJavaVM")?);
    let place = ThreadPlace { group: boot::main_group(thread), name, kind: ThreadKind::User };
    boot::adopt_new_thread(thread, place).map(drop)
}

/// Ends the process without running shutdown hooks.
pub fn halt(thread: &mut Thread, status: i32) -> ! {
    crate::boot::places::save();
    (library().hooks.at_exit)(thread, library().options);
    // No Java code may run while the destructors of native libraries do.
    thread.stop_world(|_| std::process::exit(status))
}

#[unsafe(no_mangle)]
extern "C" fn JVM_Halt(status: i32) {
    with_current_thread(|thread| -> Result<()> { halt(thread, status) });
}

/// HotSpot writes its archives and recordings here. Merapi does all such work in [`halt`].
#[unsafe(no_mangle)]
extern "C" fn JVM_BeforeHalt() {}
