//! `System` and `Runtime`: clocks, memory and processors.

use merapi_runtime::heap::Request;
use merapi_runtime::memory::collection;
use merapi_runtime::{Handle, Result, Thread, clock, string, vm};

use crate::binding::{Native, with_current_thread};
use crate::{export, natives, options};

pub static NATIVES: &[Native] = natives! {
    // With no vector intrinsics, the Vector API picks its smallest shape and runs its plain Java code.
    "jdk/internal/vm/vector/VectorSupport" {
        "registerNatives" "()I" => |_: &mut Thread| Ok(0);
        "getMaxLaneCount" "(Ljava/lang/Class;)I" => |_: &mut Thread, _: Handle| Ok(-1);
        "getCPUFeatures" "()Ljava/lang/String;" => |thread: &mut Thread| string::from_str(thread, "");
    }
    "java/lang/System" {
        "currentTimeMillis" "()J" => current_time;
        "nanoTime" "()J" => nano_time;
    }
};

export! {
    JVM_CurrentTimeMillis => current_time() -> i64;
    JVM_NanoTime => nano_time() -> i64;
    JVM_GetNanoTimeAdjustment => time_since(Option<Handle>, i64) -> i64;
}

fn current_time(_: &mut Thread) -> Result<i64> {
    Ok(clock::current_time_millis())
}

fn nano_time(_: &mut Thread) -> Result<i64> {
    Ok(clock::nano_time())
}

/// Nanoseconds since a second of the epoch, or -1 if that is 2^32 seconds away or more.
fn time_since(_: &mut Thread, _vm: Option<Handle>, second: i64) -> Result<i64> {
    let now = clock::since_epoch();
    let seconds = (now.as_secs() as i64).checked_sub(second).filter(|seconds| seconds.unsigned_abs() < 1 << 32);
    Ok(seconds.map_or(-1, |seconds| seconds * 1_000_000_000 + i64::from(now.subsec_nanos())))
}

#[unsafe(no_mangle)]
extern "C" fn JVM_GC() {
    if !options().heap.disable_explicit_gc {
        with_current_thread(|thread| {
            collection::collect(thread, Request::Full);
            Ok(())
        });
    }
}

#[unsafe(no_mangle)]
extern "C" fn JVM_TotalMemory() -> i64 {
    vm().heap.usage().committed() as i64
}

#[unsafe(no_mangle)]
extern "C" fn JVM_FreeMemory() -> i64 {
    let usage = vm().heap.usage();
    usage.committed().saturating_sub(usage.used()) as i64
}

#[unsafe(no_mangle)]
extern "C" fn JVM_MaxMemory() -> i64 {
    vm().heap.usage().max as i64
}

#[unsafe(no_mangle)]
extern "C" fn JVM_ActiveProcessorCount() -> i32 {
    let available = || std::thread::available_parallelism().map_or(1, |count| count.get() as u32);
    options().active_processor_count.unwrap_or_else(available) as i32
}

/// The sizes of the heap and of the thread pools follow the limits of control groups.
#[unsafe(no_mangle)]
extern "C" fn JVM_IsUseContainerSupport() -> bool {
    true
}

/// Whether a control group limits the process, or it cannot change the groups, as in a container.
#[unsafe(no_mangle)]
extern "C" fn JVM_IsContainerized() -> bool {
    // SAFETY: zeros are a valid `statvfs`, which is all that the calls write to.
    let (is_read_only, memory, processors) = unsafe {
        let mut groups: libc::statvfs = std::mem::zeroed();
        libc::statvfs(c"/sys/fs/cgroup".as_ptr(), &mut groups);
        let memory = libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE);
        (groups.f_flag & libc::ST_RDONLY != 0, memory as usize, libc::sysconf(libc::_SC_NPROCESSORS_ONLN) as usize)
    };
    let has_fewer_processors = std::thread::available_parallelism().is_ok_and(|count| count.get() < processors);
    is_read_only || has_fewer_processors || merapi_runtime::heap::available_memory() < memory
}

#[unsafe(no_mangle)]
extern "C" fn JVM_IsPreviewEnabled() -> bool {
    vm().settings.preview_enabled
}

/// Milliseconds since the whole heap was last collected.
#[unsafe(no_mangle)]
extern "C" fn JVM_MaxObjectInspectionAge() -> i64 {
    collection::time_since_full().as_millis() as i64
}
