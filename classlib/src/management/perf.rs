//! `jdk.internal.perf.Perf`: named counters for the class library. They live in private memory, which no tool maps.

use std::sync::LazyLock;

use foldhash::HashSet;
use merapi_runtime::{Handle, Result, Thread, jdk, string, vm};
use parking_lot::Mutex;

use crate::binding::{Native, natives};
use crate::jni::new_direct_buffer;
use crate::unsafe_access::register_natives;

pub static NATIVES: &[Native] = natives! {
    "jdk/internal/perf/Perf" {
        "registerNatives" "()V" => register_natives;
        "attach" "(Ljava/lang/String;II)Ljava/nio/ByteBuffer;" => attach;
        "attach0" "(I)Ljava/nio/ByteBuffer;" => |thread: &mut Thread, this: Handle, id: i32| attach(thread, this, None, id, 0);
        "createLong" "(Ljava/lang/String;IIJ)Ljava/nio/ByteBuffer;" => create_long;
        "createByteArray" "(Ljava/lang/String;II[BI)Ljava/nio/ByteBuffer;" => create_byte_array;
        "highResCounter" "()J" => |_: &mut Thread, _: Handle| Ok(vm().started.elapsed().as_nanos() as i64);
        "highResFrequency" "()J" => |_: &mut Thread, _: Handle| Ok(1_000_000_000_i64);
    }
};

const UNITS_STRING: i32 = 5;

static NAMES: LazyLock<Mutex<HashSet<String>>> = LazyLock::new(Mutex::default);

/// This is how the class library expects to hear that a VM shares no counters.
fn attach(thread: &mut Thread, _: Handle, _user: Option<Handle>, _process: i32, _mode: i32) -> Result<Handle> {
    Err(thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, "Merapi has no shared performance counters"))
}

fn create_long(
    thread: &mut Thread,
    _: Handle,
    name: Handle,
    variability: i32,
    units: i32,
    value: i64,
) -> Result<Handle> {
    create(thread, name, (1..=3).contains(&variability) && (1..=6).contains(&units), &value.to_ne_bytes(), 8)
}

fn create_byte_array(
    thread: &mut Thread,
    _: Handle,
    name: Handle,
    variability: i32,
    units: i32,
    value: Handle,
    max_length: i32,
) -> Result<Handle> {
    let value = value.get(thread).as_slice::<u8>().to_vec();
    let is_valid = matches!(variability, 1 | 3) && units == UNITS_STRING && max_length >= 0;
    create(thread, name, is_valid, &value[..value.len().min(max_length as usize)], max_length.max(0) as usize + 1)
}

fn create(thread: &mut Thread, name: Handle, is_valid: bool, value: &[u8], size: usize) -> Result<Handle> {
    if !is_valid {
        return Err(thread.throw_without_message(&jdk::ILLEGAL_ARGUMENT_EXCEPTION));
    }
    if !NAMES.lock().insert(string::to_string(name.get(thread))) {
        return Err(thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, "The name of the counter already exists"));
    }
    let memory = vec![0; size].leak();
    memory[..value.len()].copy_from_slice(value);
    new_direct_buffer(thread, memory.as_mut_ptr() as usize, size as i64)
}
