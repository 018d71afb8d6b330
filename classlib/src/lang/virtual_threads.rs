//! What JDK 21 adds to threads: continuations, virtual threads and scoped values.

use merapi_runtime::thread::continuation::{self, Pinned};
use merapi_runtime::thread::virtual_monitor;
use merapi_runtime::{Arguments, Handle, Method, Result, Thread, Value, jdk, known_classes};

use crate::binding::Native;
use crate::{export, natives};

known_classes! {
    SCOPED_VALUE_CARRIER = "java/lang/ScopedValue$Carrier";
}

pub static NATIVES: &[Native] = natives! {
    "jdk/internal/vm/Continuation" {
        "enterSpecial" "(Ljdk/internal/vm/Continuation;ZZ)V" => continuation::run;
        "doYield" "()I" => yield_now;
        "isPinned0" "(Ljdk/internal/vm/ContinuationScope;)I" => pinned;
        "pin" "()V" => |thread: &mut Thread| continuation::pin(thread, true);
        "unpin" "()V" => |thread: &mut Thread| continuation::pin(thread, false);
    }
    "java/lang/Thread" {
        "currentCarrierThread" "()Ljava/lang/Thread;" => |thread: &mut Thread| Ok(thread.root_nullable(thread.object()));
        "setCurrentThread" "(Ljava/lang/Thread;)V" => set_current;
        "scopedValueCache" "()[Ljava/lang/Object;" => |thread: &mut Thread| Ok(thread.root_nullable(thread.scoped_value_cache()));
        "setScopedValueCache" "([Ljava/lang/Object;)V" => set_scoped_value_cache;
        // Passing an object to a native method is all that it takes to have it allocated.
        "ensureMaterializedForStackWalk" "(Ljava/lang/Object;)V" => |_: &mut Thread, _: Option<Handle>| Ok(());
    }
    // These tell JVMTI and the flight recorder, of which Merapi has neither.
    "java/lang/VirtualThread" {
        "notifyJvmtiStart" "()V" => |_: &mut Thread, _: Handle| Ok(());
        "notifyJvmtiEnd" "()V" => |_: &mut Thread, _: Handle| Ok(());
        "notifyJvmtiMount" "(Z)V" => |_: &mut Thread, _: Handle, _: bool| Ok(());
        "notifyJvmtiUnmount" "(Z)V" => |_: &mut Thread, _: Handle, _: bool| Ok(());
        "notifyJvmtiHideFrames" "(Z)V" => ignore;
        "notifyJvmtiDisableSuspend" "(Z)V" => ignore;
        "postPinnedEvent" "(Ljava/lang/String;)V" => ignore;
    }
};

export! {
    JVM_RegisterContinuationMethods => crate::unsafe_access::register_natives() -> ();
    JVM_TakeVirtualThreadListToUnblock => take_woken() -> Option<Handle>;
    JVM_FindScopedValueBindings => find_bindings() -> Option<Handle>;
}

#[unsafe(no_mangle)]
extern "C" fn JVM_IsContinuationsSupported() -> bool {
    true
}

/// `AccessController` passes an object here so that it is allocated.
#[unsafe(no_mangle)]
extern "C" fn JVM_EnsureMaterializedForStackWalk_func() {}

/// For methods that are static in some updates of a JDK, and not in others.
fn ignore(_: &mut Thread, _: &'static Method, _: Arguments) -> Result<Value> {
    Ok(Value::Void)
}

/// As `Continuation.pinnedReason` reads it.
fn reason(pinned: Option<Pinned>) -> i32 {
    match pinned {
        None => 0,
        Some(Pinned::CriticalSection) => 2,
        Some(Pinned::Native) => 3,
        Some(Pinned::Monitor) => 4,
    }
}

fn yield_now(thread: &mut Thread) -> Result<i32> {
    // SAFETY: this is the whole of the native method.
    unsafe { continuation::yield_now(thread) }.map(reason)
}

fn pinned(thread: &mut Thread, scope: Option<Handle>) -> Result<i32> {
    Ok(reason(continuation::pinned(thread, scope.map(|scope| scope.get(thread)))))
}

fn set_current(thread: &mut Thread, _carrier: Handle, current: Handle) -> Result<()> {
    thread.set_current_object(current);
    Ok(())
}

fn set_scoped_value_cache(thread: &mut Thread, cache: Option<Handle>) -> Result<()> {
    thread.set_scoped_value_cache(cache);
    Ok(())
}

fn take_woken(thread: &mut Thread) -> Result<Option<Handle>> {
    Ok(virtual_monitor::take_woken(thread))
}

/// The first parameter of the innermost `runWith`.
fn find_bindings(thread: &mut Thread) -> Result<Option<Handle>> {
    let binders = [jdk::THREAD.get(), jdk::VIRTUAL_THREAD.get(), SCOPED_VALUE_CARRIER.get()];
    let binds = |method: &Method| method.name() == b"runWith" && binders.contains(&Some(method.class()));
    let frames = thread.java_frames_with_locals().filter(|(frame, _)| binds(frame.method));
    // SAFETY: the method has that object allocated, never assigns the parameter, and uses it at its end.
    Ok(thread.root_nullable(frames.into_iter().find_map(|(_, locals)| unsafe { locals.reference(1) })))
}
