//! Closing a shared memory scope while other threads may be using its memory.
//!
//! By the time the VM is asked, the scope refuses new accesses. What is left is to wait out those that have passed the
//! check. Compiled code may check once for a whole loop, but it stops only by leaving or in a call, and checks anew after
//! either.

use merapi_runtime::classfile::annotation_types;
use merapi_runtime::{Handle, Method, Result, Thread};

use super::register_natives;
use crate::binding::{Native, natives};

pub static NATIVES: &[Native] = natives! {
    "jdk/internal/misc/ScopedMemoryAccess" {
        "registerNatives" "()V" => register_natives;
        "closeScope0"
            "(Ljdk/internal/misc/ScopedMemoryAccess$Scope;Ljdk/internal/misc/ScopedMemoryAccess$Scope$ScopedAccessError;)Z"
            => |thread: &mut Thread, _: Handle, _: Handle, _: Handle| wait_out_accesses(thread).map(|()| true);
        "closeScope0" "(Ljdk/internal/foreign/MemorySessionImpl;)Z"
            => |thread: &mut Thread, _: Handle, _: Handle| wait_out_accesses(thread).map(|()| true);
        "closeScope0" "(Ljdk/internal/foreign/MemorySessionImpl;Ljdk/internal/misc/ScopedMemoryAccess$ScopedAccessError;)V"
            => |thread: &mut Thread, _: Handle, _: Handle, _: Handle| wait_out_accesses(thread);
    }
};

/// How far down a stack the class library may be between checking a scope and using its memory.
const MAX_ACCESS_DEPTH: usize = 10;

fn is_access(method: &Method) -> bool {
    let mut annotations = annotation_types(method.member.attributes, method.declared_pool());
    method.class().loader.is_boot() && annotations.any(|name| name == b"Ljdk/internal/misc/ScopedMemoryAccess$Scoped;")
}

fn is_accessing(thread: &Thread) -> bool {
    thread.java_frames().take(MAX_ACCESS_DEPTH).any(|frame| is_access(frame.method))
}

/// Returns once each other thread has been seen outside any access.
fn wait_out_accesses(thread: &mut Thread) -> Result<()> {
    let (own, mut busy) = (thread.os_id, None::<Vec<i32>>);
    loop {
        let is_unsettled = |id: i32| id != own && busy.as_ref().is_none_or(|busy| busy.contains(&id));
        let still_busy: Vec<i32> = thread.stop_world(|world| {
            let unsettled = world.threads().filter(|other| is_unsettled(other.os_id) && is_accessing(other));
            unsettled.map(|other| other.os_id).collect()
        });
        if still_busy.is_empty() {
            return Ok(());
        }
        busy = Some(still_busy);
        thread.blocking(std::thread::yield_now);
    }
}
