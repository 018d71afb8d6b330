//! Closing a shared memory scope while other threads may be using its memory.
//!
//! By the time the VM is asked, the scope refuses new accesses. What is left is to wait out those that have passed the
//! check, and to deoptimise code that may have checked once for a whole loop.

use merapi_runtime::classfile::annotation_types;
use merapi_runtime::thread::Frame;
use merapi_runtime::{Handle, Method, Result, Thread};

use super::register_natives;
use crate::binding::{Native, natives};

pub static NATIVES: &[Native] = natives! {
    "jdk/internal/misc/ScopedMemoryAccess" {
        "registerNatives" "()V" => register_natives;
        "closeScope0"
            "(Ljdk/internal/misc/ScopedMemoryAccess$Scope;Ljdk/internal/misc/ScopedMemoryAccess$Scope$ScopedAccessError;)Z"
            => close_scope;
    }
};

/// How far down a stack the class library may be between checking a scope and using its memory.
const MAX_ACCESS_DEPTH: usize = 10;

fn is_access(method: &Method) -> bool {
    let mut annotations = annotation_types(method.member.attributes, method.declared_pool());
    method.class().loader.is_boot() && annotations.any(|name| name == b"Ljdk/internal/misc/ScopedMemoryAccess$Scoped;")
}

/// Makes sure that a stopped thread checks scopes anew. False if it is in the middle of an access.
fn settle(thread: &mut Thread) -> bool {
    let top = thread.frames().next();
    if let Some(Frame::Compiled(frame)) = top {
        thread.divert(&frame);
    }
    !thread.java_frames().take(MAX_ACCESS_DEPTH).any(|frame| is_access(frame.method))
}

fn close_scope(thread: &mut Thread, _: Handle, _scope: Handle, _error: Handle) -> Result<bool> {
    let mut settled = vec![thread.os_id];
    loop {
        let busy = thread.stop_world(|world| {
            let mut busy = 0;
            for other in world.threads_mut() {
                match settled.contains(&other.os_id) {
                    true => {}
                    false if settle(other) => settled.push(other.os_id),
                    false => busy += 1,
                }
            }
            busy
        });
        if busy == 0 {
            return Ok(true);
        }
        thread.blocking(std::thread::yield_now);
    }
}
