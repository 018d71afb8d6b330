//! The state of one thread, virtual or not, from which JDK 25 writes `HotSpotDiagnosticMXBean.dumpThreads`.

use merapi_runtime::jdk::STACK_TRACE_ELEMENT;
use merapi_runtime::thread::JavaStatus;
use merapi_runtime::thread::continuation::{self, Contents};
use merapi_runtime::{Handle, JavaFrame, Result, Thread, World, jdk, known_methods, monitor};

use super::{stack_trace, threads};
use crate::export;
use crate::management::thread_info::locked_monitors;
use crate::reflect::fill;

known_methods! {
    FORMAT_ELEMENTS = STACK_TRACE_ELEMENT."of" "([Ljava/lang/StackTraceElement;)[Ljava/lang/StackTraceElement;";
}

export! {
    JVM_CreateThreadSnapshot => create(Handle) -> Option<Handle>;
}

/// A monitor's object, and what the thread is doing with it.
type Monitor = (Handle, i32);

/// Fills in what needs no allocation, and gives the frames and the monitors. `None` if the thread has ended.
fn take(world: &World, object: Handle, snapshot: Handle) -> Option<(Vec<JavaFrame>, Vec<Monitor>)> {
    let current = world.current();
    let (target, snapshot) = (object.get(current), snapshot.get(current));
    let (status, mut contents) = match threads::find_running(world, object) {
        Some((thread, frames)) => {
            snapshot.set(&jdk::SNAPSHOT_CARRIER, thread.object().filter(|&carrier| carrier != target));
            let (entered, awaited) = (monitor::entered(thread).collect(), monitor::awaited(thread));
            (jdk::THREAD_STATUS.of(thread.object()?), Contents { frames, entered, awaited })
        }
        None if jdk::VIRTUAL_THREAD.is_superclass_of(target.class()) => {
            let status = Some(jdk::unmounted_status(target)).filter(|&status| status != JavaStatus::Terminated)?;
            (status as i32, continuation::inspect(current, target.get(&jdk::VIRTUAL_CONTINUATION)?))
        }
        None => return None,
    };
    snapshot.set(&jdk::SNAPSHOT_NAME, target.get(&jdk::THREAD_NAME));
    snapshot.set(&jdk::SNAPSHOT_STATUS, status);
    snapshot.set(&jdk::SNAPSHOT_BLOCKER, contents.awaited.or(target.get(&jdk::THREAD_PARK_BLOCKER)));
    let kind = contents.awaited.map_or(0, |_| if status == JavaStatus::Blocked as i32 { 1 } else { 2 });
    snapshot.set(&jdk::SNAPSHOT_BLOCKER_KIND, kind);
    contents.frames.retain(|frame| !frame.method.is_hidden());
    let monitors = locked_monitors(current, (contents.entered, contents.awaited), &contents.frames, i32::MAX as usize);
    Some((contents.frames, monitors))
}

fn create(thread: &mut Thread, object: Handle) -> Result<Option<Handle>> {
    let (class, lock_class) = (jdk::THREAD_SNAPSHOT.initialized(thread)?, jdk::SNAPSHOT_LOCK.initialized(thread)?);
    let snapshot = thread.new_instance(class)?;
    let Some((frames, monitors)) = thread.stop_world(|world| take(world, object, snapshot)) else { return Ok(None) };
    let trace = stack_trace::new_elements(thread, &frames)?;
    FORMAT_ELEMENTS.call(thread, &[trace.into()])?;
    fill(thread, snapshot, &jdk::SNAPSHOT_TRACE, |_| Ok(trace))?;
    let locks = thread.new_array_from(lock_class, monitors, |thread, (monitor, depth)| {
        let lock = thread.new_instance(lock_class)?;
        lock.get(thread).set(&jdk::SNAPSHOT_LOCK_DEPTH, depth);
        fill(thread, lock, &jdk::SNAPSHOT_LOCK_OBJECT, |_| Ok(monitor)).map(|()| Some(lock))
    })?;
    fill(thread, snapshot, &jdk::SNAPSHOT_LOCKS, |_| Ok(locks)).map(|()| Some(snapshot))
}
