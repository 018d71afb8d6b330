//! The versions of JNI that go with each JDK, and the functions that the later ones add to the table.

use merapi_runtime::{Handle, Result, Thread, jdk, string};

use super::JNI_VERSION_1_1;
use crate::binding::{Entry, entry};

pub extern "C" fn newest() -> i32 {
    let number = match jdk::release() {
        17 => 10,
        21 => 21,
        _ => 24,
    };
    number << 16
}

pub fn is_supported_version(version: i32) -> bool {
    let is_old = matches!(version, JNI_VERSION_1_1 | 0x1_0002 | 0x1_0004 | 0x1_0006 | 0x1_0008);
    is_old || version <= newest() && [9, 10, 19, 20, 21, 24].map(|number| number << 16).contains(&version)
}

pub fn later_functions() -> [Entry; 2] {
    [entry(is_virtual_thread), entry(utf_length_as_long)]
}

fn is_virtual_thread(thread: &mut Thread, object: Option<Handle>) -> Result<bool> {
    Ok(object.is_some_and(|object| jdk::BASE_VIRTUAL_THREAD.is_superclass_of(object.class(thread))))
}

fn utf_length_as_long(thread: &mut Thread, text: Handle) -> Result<i64> {
    Ok(string::to_mutf8(text.get(thread)).len() as i64)
}
