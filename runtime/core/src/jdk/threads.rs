//! The fields of platform threads, virtual threads and continuations.

use merapi_classfile::annotation_types;

use super::{KnownField, THREAD, release};
use crate::thread::JavaStatus;
use crate::{Method, Obj, Reference, Storable, known_classes, known_fields, known_methods};

known_classes! {
    FIELD_HOLDER = "java/lang/Thread$FieldHolder";
    pub BASE_VIRTUAL_THREAD = "java/lang/BaseVirtualThread";
    pub VIRTUAL_THREAD = "java/lang/VirtualThread";
    pub CONTINUATION = "jdk/internal/vm/Continuation";
    pub STACK_CHUNK = "jdk/internal/vm/StackChunk";
}

known_methods! {
    pub CONTINUATION_ENTER = CONTINUATION."enter" "(Ljdk/internal/vm/Continuation;Z)V";
}

known_fields! {
    THREAD_HOLDER: Reference = THREAD."holder";
    THREAD_SCOPED_BINDINGS: Reference = THREAD."scopedValueBindings";

    /// A [`VirtualState`], or another that only Java code sets.
    VIRTUAL_STATE: i32 = VIRTUAL_THREAD."state";
    VIRTUAL_CONTINUATION: Reference = VIRTUAL_THREAD."cont";
    VIRTUAL_TIMEOUT: i64 = VIRTUAL_THREAD."timeout";
    VIRTUAL_NOTIFIED: bool = VIRTUAL_THREAD."notified";
    VIRTUAL_IS_LISTED: bool = VIRTUAL_THREAD."onWaitingList";
    VIRTUAL_NEXT: Reference = VIRTUAL_THREAD."next";

    CONTINUATION_SCOPE: Reference = CONTINUATION."scope";
    CONTINUATION_CHUNK: Reference = CONTINUATION."tail";
    /// Java code takes a chunk for empty while this is zero.
    CHUNK_IS_FULL: i32 = STACK_CHUNK."sp";
    CHUNK_WORDS: Reference = STACK_CHUNK."<words>";
    CHUNK_REFERENCES: Reference = STACK_CHUNK."<references>";
}

/// The states of a `VirtualThread` of JDK 25 that the VM reads or sets.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(i32)]
pub enum VirtualState {
    Running = 2,
    Blocking = 12,
    Blocked = 13,
    AboutToWait = 15,
    Waiting = 16,
    AboutToWaitTimed = 17,
    WaitingTimed = 18,
}

/// The status of a virtual thread of JDK 25 that no carrier runs.
pub fn unmounted_status(thread: Obj<'_>) -> JavaStatus {
    match thread.get(&VIRTUAL_STATE) & 0xFF {
        4 => JavaStatus::Parked,
        7 => JavaStatus::TimedParked,
        12 | 13 => JavaStatus::Blocked,
        16 => JavaStatus::Waiting,
        18 => JavaStatus::TimedWaiting,
        99 => JavaStatus::Terminated,
        _ => JavaStatus::Runnable,
    }
}

/// Whether a virtual thread may leave its carrier while it holds, enters or waits on a monitor.
pub fn unmounts_in_monitors() -> bool {
    release() >= 25
}

/// Whether `Thread.currentThread` may give another answer at the method's end, or in its callees, than at its start.
pub fn changes_current_thread(method: &Method) -> bool {
    method.class().name == VIRTUAL_THREAD.name()
        && annotation_types(method.member.attributes, method.pool())
            .any(|name| name == b"Ljdk/internal/vm/annotation/ChangesCurrentThread;")
}

/// A field of a platform thread. Since JDK 21 it is in a holder, which the thread's constructor makes.
pub struct ThreadField<T> {
    own: KnownField<T>,
    held: KnownField<T>,
}

pub static THREAD_DAEMON: ThreadField<bool> = ThreadField::new("daemon");
pub static THREAD_GROUP: ThreadField<Reference> = ThreadField::new("group");
pub static THREAD_PRIORITY: ThreadField<i32> = ThreadField::new("priority");
pub static THREAD_STACK_SIZE: ThreadField<i64> = ThreadField::new("stackSize");
pub static THREAD_STATUS: ThreadField<i32> = ThreadField::new("threadStatus");

impl<T: Storable> ThreadField<T> {
    const fn new(name: &'static str) -> ThreadField<T> {
        ThreadField { own: KnownField::new(&THREAD, name), held: KnownField::new(&FIELD_HOLDER, name) }
    }

    fn place<'t>(&self, thread: Obj<'t>) -> Option<(Obj<'t>, &KnownField<T>)> {
        if release() < 21 { Some((thread, &self.own)) } else { Some((thread.get(&THREAD_HOLDER)?, &self.held)) }
    }

    /// Zero for a thread that has no holder.
    pub fn of<'t>(&self, thread: Obj<'t>) -> T::Value<'t>
    where
        T::Value<'t>: Default,
    {
        self.place(thread).map(|(object, field)| object.get(field)).unwrap_or_default()
    }

    /// Does nothing for a thread that has no holder.
    pub fn set(&self, thread: Obj<'_>, value: T::Value<'_>) {
        self.place(thread).inspect(|(object, field)| object.set(field, value));
    }
}
