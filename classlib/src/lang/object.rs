//! Waiting on an object, and interning a string.

use std::time::Duration;

use merapi_runtime::{Handle, Result, Thread, jdk, monitor, string};

use crate::binding::Native;
use crate::{export, natives};

pub static NATIVES: &[Native] = natives! {
    "java/lang/Object" {
        "wait0" "(J)V" => wait;
        "notify" "()V" => notify;
        "notifyAll" "()V" => notify_all;
    }
    "java/lang/String" { "intern" "()Ljava/lang/String;" => intern; }
};

pub static NATIVES_OF_17: &[Native] = natives! {
    "java/lang/Object" { "wait" "(J)V" => wait; }
};

export! {
    JVM_InternString => intern(Handle) -> Handle;
}

fn intern(thread: &mut Thread, string: Handle) -> Result<Handle> {
    string::intern(thread, string)
}

pub(super) fn timeout(thread: &mut Thread, milliseconds: i64) -> Result<Duration> {
    let negative = |_| thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, "timeout value is negative");
    u64::try_from(milliseconds).map(Duration::from_millis).map_err(negative)
}

fn wait(thread: &mut Thread, object: Handle, milliseconds: i64) -> Result<()> {
    let timeout = Some(timeout(thread, milliseconds)?).filter(|timeout| !timeout.is_zero());
    // SAFETY: this is the whole of a native method, which has changed nothing so far.
    unsafe { monitor::wait(thread, object, timeout) }
}

fn notify(thread: &mut Thread, object: Handle) -> Result<()> {
    monitor::notify(thread, object, false)
}

fn notify_all(thread: &mut Thread, object: Handle) -> Result<()> {
    monitor::notify(thread, object, true)
}
