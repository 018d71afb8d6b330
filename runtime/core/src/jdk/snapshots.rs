//! The fields of the `ThreadSnapshot`s from which JDK 25 writes thread dumps.

use crate::{Reference, known_classes, known_fields};

known_classes! {
    pub THREAD_SNAPSHOT = "jdk/internal/vm/ThreadSnapshot";
    pub SNAPSHOT_LOCK = "jdk/internal/vm/ThreadSnapshot$ThreadLock";
}

known_fields! {
    SNAPSHOT_NAME: Reference = THREAD_SNAPSHOT."name";
    SNAPSHOT_STATUS: i32 = THREAD_SNAPSHOT."threadStatus";
    SNAPSHOT_CARRIER: Reference = THREAD_SNAPSHOT."carrierThread";
    SNAPSHOT_TRACE: Reference = THREAD_SNAPSHOT."stackTrace";
    SNAPSHOT_LOCKS: Reference = THREAD_SNAPSHOT."locks";
    SNAPSHOT_BLOCKER: Reference = THREAD_SNAPSHOT."blockerObject";
    /// 0 for parking, 1 for entering a monitor, 2 for waiting on one.
    SNAPSHOT_BLOCKER_KIND: i32 = THREAD_SNAPSHOT."blockerTypeOrdinal";
    SNAPSHOT_LOCK_DEPTH: i32 = SNAPSHOT_LOCK."depth";
    SNAPSHOT_LOCK_OBJECT: Reference = SNAPSHOT_LOCK."obj";
}
