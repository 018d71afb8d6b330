//! Handing a Java agent to `libinstrument`, which reads its manifest and calls it.

use std::ffi::{CStr, CString, c_char};
use std::os::unix::ffi::OsStrExt;

use merapi_runtime::{Result, Thread, abort_boot, jdk, known_methods, string};

use super::events::MODULES;
use crate::jni::{self, JavaVm};
use crate::{java_home, options};

known_methods! {
    LOAD_MODULE = MODULES."loadModule" "(Ljava/lang/String;)Ljava/lang/Module;";
}

/// Calls `Agent_OnLoad` or `Agent_OnAttach` for `jar` or `jar=options`, and gives its result.
fn call_library(thread: &mut Thread, entry: &CStr, agent: &[u8]) -> std::result::Result<i32, String> {
    let mut agent = CString::new(agent).map_err(|error| error.to_string())?.into_bytes_with_nul();
    thread.blocking(|| {
        type Start = unsafe extern "C" fn(JavaVm, *mut c_char, usize) -> i32;
        // SAFETY: the library is never closed, and both entries have this type in jvmti.h.
        unsafe {
            let start: Option<Start> =
                std::mem::transmute(libc::dlsym(jni::open_in_jdk(java_home(), "instrument")?, entry.as_ptr()));
            Ok(start.ok_or("libinstrument lacks its entry")?(jni::java_vm(), agent.as_mut_ptr().cast(), 0))
        }
    })
}

/// Prepares the agents of the command line, before the JDK boots. Ends the process if one is unusable.
pub fn load_agents(thread: &mut Thread) {
    for agent in &options().tools.agents {
        match call_library(thread, c"Agent_OnLoad", agent.as_bytes()) {
            Ok(0) => {}
            // The library has printed the cause.
            Ok(_) => abort_boot("agent library failed to init: instrument"),
            Err(cause) => abort_boot(format_args!("Java agents need the module java.instrument: {cause}")),
        }
    }
}

/// Starts an agent in the running VM. Gives zero, or the code by which the library reports a failure.
pub fn attach_agent(thread: &mut Thread, agent: &[u8]) -> Result<i32> {
    let module = string::from_str(thread, "java.instrument")?;
    LOAD_MODULE.call(thread, &[module.into()])?;
    let outcome = call_library(thread, c"Agent_OnAttach", agent);
    thread.check()?;
    outcome.map_err(|cause| thread.throw(&jdk::UNSATISFIED_LINK_ERROR, cause))
}

#[unsafe(no_mangle)]
extern "C" fn JVM_PrintWarningAtDynamicAgentLoad() -> bool {
    options().tools.admits_late_agents.is_none()
}
