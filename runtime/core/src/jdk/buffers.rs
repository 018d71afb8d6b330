//! The fields of `java.nio.Buffer` that JNI reads.

use crate::{known_classes, known_fields};

known_classes! {
    BUFFER = "java/nio/Buffer";
}

known_fields! {
    BUFFER_ADDRESS: i64 = BUFFER."address";
    BUFFER_CAPACITY: i32 = BUFFER."capacity";
}
