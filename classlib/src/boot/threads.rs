//! The first thread groups, and the `java.lang.Thread` of a thread that Java code did not create.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicI64, Ordering};

use merapi_runtime::jdk::{self, THREAD};
use merapi_runtime::thread::{JavaStatus, ThreadKind};
use merapi_runtime::{Handle, Result, Root, Thread, Value, abort_boot, known_classes, known_methods, string, vm};

const NORMAL_PRIORITY: i32 = 5;
const SYSTEM_PRIORITY: i32 = 9;

known_classes! {
    THREAD_GROUP = "java/lang/ThreadGroup";
}

known_methods! {
    ADD_THREAD = THREAD_GROUP."add" "(Ljava/lang/Thread;)V";
    NEW_NAMED_THREAD = THREAD."<init>" "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V";
    NEW_UNNAMED_THREAD = THREAD."<init>" "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V";
}

/// Since JDK 21, Java code numbers threads by adding to this.
pub static NEXT_THREAD_ID: AtomicI64 = AtomicI64::new(0);
static SYSTEM_GROUP: OnceLock<Root> = OnceLock::new();
static MAIN_GROUP: OnceLock<Root> = OnceLock::new();

/// What a new `java.lang.Thread` is to be.
#[derive(Clone, Copy)]
pub struct ThreadPlace {
    pub group: Option<Handle>,
    /// With `None`, the JDK numbers it.
    pub name: Option<Handle>,
    pub kind: ThreadKind,
}

pub fn main_group(thread: &Thread) -> Option<Handle> {
    MAIN_GROUP.get()?.load(thread)
}

pub(super) fn create_main_thread(thread: &mut Thread) -> Result<()> {
    let class = THREAD_GROUP.load(thread)?;
    let name = string::from_str(thread, "main")?;
    let system = thread.construct(class, "()V", &[])?;
    let main =
        thread.construct(class, "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", &[system.into(), name.into()])?;
    for (cell, group) in [(&SYSTEM_GROUP, system), (&MAIN_GROUP, main)] {
        let root = vm().roots.add(Some(group.get(thread)));
        let _ = cell.set(thread.require_metadata(root)?);
    }
    // In JDK 17, `System.initPhase1` adds it to its group.
    let place = ThreadPlace { group: Some(main), name: Some(name), kind: ThreadKind::User };
    let id = construct_own_object(thread, place)?.get(thread).get(&jdk::THREAD_ID);
    NEXT_THREAD_ID.store(id + 1, Ordering::Relaxed);
    Ok(())
}

/// The constructor copies from the current thread, which is the one being constructed, so that comes alive first.
fn construct_own_object(thread: &mut Thread, place: ThreadPlace) -> Result<Handle> {
    let class = THREAD.initialized(thread)?;
    let object = thread.new_instance(class)?;
    jdk::THREAD_PRIORITY.set(object.get(thread), NORMAL_PRIORITY);
    thread.adopt(object, place.kind);
    let constructor = if place.name.is_some() { &NEW_NAMED_THREAD } else { &NEW_UNNAMED_THREAD }.get(thread)?;
    thread.call(constructor, &[object.into(), place.group.into(), Value::Reference(place.name)])?;
    jdk::THREAD_DAEMON.set(object.get(thread), place.kind == ThreadKind::Daemon);
    jdk::THREAD_STATUS.set(object.get(thread), JavaStatus::Runnable as i32);
    Ok(object)
}

/// Gives a thread that has none a live `java.lang.Thread`.
pub fn adopt_new_thread(thread: &mut Thread, place: ThreadPlace) -> Result<Handle> {
    let object = construct_own_object(thread, place)?;
    // Later JDKs find the members of a group by asking for all threads.
    if jdk::release() < 21 {
        ADD_THREAD.call(thread, &[place.group.into(), object.into()])?;
    }
    Ok(object)
}

/// Runs `body` on a new daemon thread of the system group.
pub fn start_system_thread(thread: &mut Thread, name: &'static str, body: fn(&mut Thread)) {
    let set_up = |thread: &mut Thread| {
        let group = SYSTEM_GROUP.get().and_then(|group| group.load(thread));
        let place = ThreadPlace { group, name: Some(string::from_str(thread, name)?), kind: ThreadKind::Daemon };
        adopt_new_thread(thread, place).map(|object| jdk::THREAD_PRIORITY.set(object.get(thread), SYSTEM_PRIORITY))
    };
    if thread.start_with(name, vm().settings.stack_size, set_up, body).is_err() {
        abort_boot(format_args!("Could not start the thread \"{name}\""));
    }
}
