//! The dump of every thread that SIGQUIT prints.

use std::io::Write;

use merapi_runtime::thread::{JavaStatus, ThreadKind};
use merapi_runtime::{Obj, Thread, World, jdk, monitor, string};

use super::stack_trace;
use crate::management::locks::{self, Owners};

const STATES: [(JavaStatus, &str); 7] = [
    (JavaStatus::Runnable, "RUNNABLE"),
    (JavaStatus::Sleeping, "TIMED_WAITING (sleeping)"),
    (JavaStatus::Waiting, "WAITING (on object monitor)"),
    (JavaStatus::TimedWaiting, "TIMED_WAITING (on object monitor)"),
    (JavaStatus::Parked, "WAITING (parking)"),
    (JavaStatus::TimedParked, "TIMED_WAITING (parking)"),
    (JavaStatus::Blocked, "BLOCKED (on object monitor)"),
];

pub(super) fn print(thread: &mut Thread) {
    let text = text(thread);
    let _ = thread.blocking(|| std::io::stdout().write_all(text.as_bytes()));
}

pub fn text(thread: &mut Thread) -> String {
    let mut lines = vec![format!("Full thread dump Merapi ({}):", env!("CARGO_PKG_VERSION"))];
    thread.stop_world(|world| {
        let threads = world.threads().filter_map(|thread| Some(describe(thread, thread.object()?)));
        lines.extend(threads.flatten().chain(describe_deadlocks(world)));
    });
    lines.join("\n") + "\n\n"
}

fn name_of(thread: Obj<'_>) -> String {
    thread.get(&jdk::THREAD_NAME).map(string::to_string).unwrap_or_default()
}

fn describe_deadlocks(world: &World) -> Vec<String> {
    let (deadlocked, owners) = (locks::deadlocked(world, false), Owners::new(world));
    let describe = |thread| {
        let (obstacle, waiter) = (owners.obstacle(thread)?, thread.object().filter(|it| deadlocked.contains(it))?);
        let (waiter, owner) = (name_of(waiter), name_of(obstacle.owner?));
        Some(format!("\"{waiter}\" waits for a {}, which is held by \"{owner}\"", obstacle.lock.class()))
    };
    let heading = (!deadlocked.is_empty()).then(|| "\nFound a Java-level deadlock:".to_owned());
    heading.into_iter().chain(world.threads().filter_map(describe)).collect()
}

fn describe_lock(verb: &str, object: Obj<'_>) -> String {
    format!("\t- {verb} <{:#018x}> (a {})", object.address(), object.class())
}

fn describe(thread: &Thread, object: Obj<'_>) -> Vec<String> {
    let name = name_of(object);
    let daemon = if thread.kind() == ThreadKind::Daemon { " daemon" } else { "" };
    let (id, priority) = (object.get(&jdk::THREAD_ID), jdk::THREAD_PRIORITY.of(object));
    let status = jdk::THREAD_STATUS.of(object);
    let state = STATES.iter().find(|(known, _)| *known as i32 == status).map_or("TERMINATED", |(_, state)| state);
    let mut lines = vec![
        format!("\n\"{name}\" #{id}{daemon} prio={priority} nid={:#x}", thread.os_id),
        format!("   java.lang.Thread.State: {state}"),
    ];
    let mut frames = thread.platform_frames().take(stack_trace::depth_limit()).map(stack_trace::describe);
    lines.extend(frames.next());
    let verb = if status == JavaStatus::Blocked as i32 { "waiting to lock" } else { "waiting on" };
    lines.extend(monitor::awaited(thread).map(|object| describe_lock(verb, object)));
    lines.extend(frames);
    if let Some(carried) = thread.current_object().filter(|_| thread.carrier_position().is_some()) {
        lines.push(format!("   Mounted virtual thread #{}", carried.get(&jdk::THREAD_ID)));
        lines.extend(thread.java_frames().take(stack_trace::depth_limit()).map(stack_trace::describe));
    }
    lines.extend(monitor::held(thread).map(|object| describe_lock("locked", object)));
    lines
}
