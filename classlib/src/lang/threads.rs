//! `java.lang.Thread`.

use std::ffi::CString;
use std::time::Duration;

use merapi_runtime::thread::Signals;
use merapi_runtime::{Handle, JavaFrame, Result, Thread, World, jdk, monitor, string, vm};

use super::{object, stack_trace};
use crate::binding::Native;
use crate::boot::threads::NEXT_THREAD_ID;
use crate::{export, natives};

/// The JDK treats a thread's stack size as a hint, so one outside these bounds is brought within them.
const STACK_SIZES: (usize, usize) = (136 << 10, 1 << 30);

pub static NATIVES: &[Native] = natives! {
    "java/lang/Thread" {
        "currentThread" "()Ljava/lang/Thread;" => current;
        "holdsLock" "(Ljava/lang/Object;)Z" => holds_lock;
    }
};

export! {
    JVM_CurrentThread => current() -> Option<Handle>;
    JVM_HoldsLock => holds_lock_for_c(Option<Handle>, Handle) -> bool;
    JVM_StartThread => start(Handle) -> ();
    JVM_StopThread => stop(Handle, Handle) -> ();
    JVM_SuspendThread => suspend(Handle) -> ();
    JVM_ResumeThread => resume(Handle) -> ();
    JVM_Interrupt => interrupt(Handle) -> ();
    JVM_Sleep => sleep(Option<Handle>, i64) -> ();
    JVM_SleepNanos => sleep(Option<Handle>, i64) -> ();
    JVM_GetNextThreadIdOffset => next_id_address() -> i64;
    JVM_GetStackTrace => stack_trace_of(Handle) -> Option<Handle>;
    JVM_Yield => yield_now() -> ();
    JVM_SetThreadPriority => set_priority(Handle, i32) -> ();
    JVM_SetNativeThreadName => set_native_name(Handle, Handle) -> ();
    JVM_GetAllThreads => all_threads() -> Handle;
    JVM_DumpThreads => stack_traces(Option<Handle>, Handle) -> Handle;
}

fn current(thread: &mut Thread) -> Result<Option<Handle>> {
    Ok(thread.root_nullable(thread.current_object()))
}

fn is_current(thread: &Thread, object: Handle) -> bool {
    thread.object() == Some(object.get(thread))
}

fn holds_lock(thread: &mut Thread, object: Handle) -> Result<bool> {
    Ok(monitor::holds(thread, object.get(thread)))
}

fn holds_lock_for_c(thread: &mut Thread, _class: Option<Handle>, object: Handle) -> Result<bool> {
    holds_lock(thread, object)
}

fn start(thread: &mut Thread, object: Handle) -> Result<()> {
    let target = object.get(thread);
    if Signals::of(target).is_some() {
        return Err(thread.throw_without_message(&jdk::ILLEGAL_THREAD_STATE_EXCEPTION));
    }
    let name = target.get(&jdk::THREAD_NAME).map(string::to_string).unwrap_or_default();
    let stack_size = match jdk::THREAD_STACK_SIZE.of(target) {
        ..=0 => vm().settings.stack_size,
        size => (size as usize).clamp(STACK_SIZES.0, STACK_SIZES.1),
    };
    thread.start(object, &name, stack_size)
}

/// The stopped thread of a `java.lang.Thread`, if that is alive.
fn find<'w>(world: &'w mut World, object: Handle) -> Option<&'w mut Thread> {
    world.threads_mut().find(|thread| is_current(thread, object))
}

fn stop(thread: &mut Thread, object: Handle, exception: Handle) -> Result<()> {
    if is_current(thread, object) {
        return Err(thread.throw_object(exception));
    }
    thread.stop_world(|world| match find(world, object) {
        Some(target) => target.throw_asynchronously(exception),
        None => object.get(world.current()).set(&jdk::THREAD_STILLBORN, true),
    });
    Ok(())
}

fn suspend(thread: &mut Thread, object: Handle) -> Result<()> {
    thread.stop_world(|world| find(world, object).map(|target| target.suspend()));
    thread.poll()
}

fn resume(thread: &mut Thread, object: Handle) -> Result<()> {
    Signals::of(object.get(thread)).inspect(|signals| signals.resume());
    Ok(())
}

fn interrupt(thread: &mut Thread, object: Handle) -> Result<()> {
    Signals::of(object.get(thread)).inspect(|signals| signals.interrupt());
    Ok(())
}

fn next_id_address(_: &mut Thread) -> Result<i64> {
    Ok(NEXT_THREAD_ID.as_ptr() as i64)
}

/// JDK 17 gives milliseconds. Later ones give nanoseconds, which they have checked.
fn sleep(thread: &mut Thread, _class: Option<Handle>, time: i64) -> Result<()> {
    let duration = if jdk::release() < 21 { object::timeout(thread, time)? } else { Duration::from_nanos(time as u64) };
    if duration.is_zero() {
        yield_now(thread)?;
    }
    thread.sleep(duration)
}

fn yield_now(thread: &mut Thread) -> Result<()> {
    thread.blocking(std::thread::yield_now);
    Ok(())
}

/// Linux gives ordinary threads one priority, so this is only recorded, as in HotSpot.
fn set_priority(thread: &mut Thread, object: Handle, priority: i32) -> Result<()> {
    jdk::THREAD_PRIORITY.set(object.get(thread), priority);
    Ok(())
}

fn set_native_name(thread: &mut Thread, object: Handle, name: Handle) -> Result<()> {
    // The main thread of the VM is not the first of the process, so this never renames the process.
    if let Some(name) = CString::new(string::to_mutf8(name.get(thread))).ok().filter(|_| is_current(thread, object)) {
        // SAFETY: the name ends in a zero byte, and the kernel cuts it to length.
        unsafe { libc::prctl(libc::PR_SET_NAME, name.as_ptr()) };
    }
    Ok(())
}

fn all_threads(thread: &mut Thread) -> Result<Handle> {
    let objects: Vec<Handle> = thread.stop_world(|world| {
        // A thread that is attaching has no name until its constructor has run.
        let named = world.threads().filter_map(Thread::object).filter(|object| object.get(&jdk::THREAD_NAME).is_some());
        named.map(|object| world.current().root(object)).collect()
    });
    let class = jdk::THREAD.load(thread)?;
    thread.new_array_from(class, objects, |_, object| Ok(Some(object)))
}

/// The stopped thread that runs a platform thread or a mounted virtual one, with the frames of that.
pub(super) fn find_running<'w>(world: &'w World, object: Handle) -> Option<(&'w Thread, Vec<JavaFrame>)> {
    let carries = |thread: &&Thread| thread.current_object() == Some(object.get(thread));
    match world.threads().find(|thread| is_current(thread, object)) {
        Some(thread) => Some((thread, thread.platform_frames().collect())),
        None => {
            let carrier = world.threads().find(carries).filter(|thread| thread.carrier_position().is_some())?;
            Some((carrier, carrier.java_frames().collect()))
        }
    }
}

/// Null for a thread that is not alive, or not mounted.
fn stack_trace_of(thread: &mut Thread, object: Handle) -> Result<Option<Handle>> {
    let Some(mut frames) = thread.stop_world(|world| Some(find_running(world, object)?.1)) else { return Ok(None) };
    frames.retain(|frame| !frame.method.is_hidden());
    frames.truncate(stack_trace::depth_limit());
    stack_trace::new_elements(thread, &frames).map(Some)
}

/// The trace of each thread of an array, or null for one that is not alive.
fn stack_traces(thread: &mut Thread, _class: Option<Handle>, objects: Handle) -> Result<Handle> {
    let traces: Vec<Option<Vec<JavaFrame>>> = thread.stop_world(|world| {
        let threads: foldhash::HashMap<usize, &Thread> =
            world.threads().filter_map(|thread| Some((thread.object()?.address(), thread))).collect();
        let frames = |thread: &&Thread| {
            stack_trace::capture(world.current(), thread.platform_frames().take(stack_trace::depth_limit()))
        };
        objects.get(world.current()).elements().map(|object| threads.get(&object?.address()).map(frames)).collect()
    });
    let class = jdk::STACK_TRACE_ELEMENT.load(thread)?.array_class(thread)?;
    thread.new_array_from(class, traces, |thread, frames| {
        frames.map(|frames| stack_trace::new_elements(thread, &frames)).transpose()
    })
}
