//! The fields that tell who holds a lock of `java.util.concurrent`, and who waits for it.

use super::THREAD;
use crate::{Reference, known_classes, known_fields};

known_classes! {
    pub OWNABLE_SYNCHRONIZER = "java/util/concurrent/locks/AbstractOwnableSynchronizer";
}

known_fields! {
    SYNCHRONIZER_OWNER: Reference = OWNABLE_SYNCHRONIZER."exclusiveOwnerThread";
    THREAD_PARK_BLOCKER: Reference = THREAD."parkBlocker";
}
