//! The figures and switches that `libmanagement` names by number.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use merapi_runtime::heap::Pool;
use merapi_runtime::memory::Arena;
use merapi_runtime::memory::unloading::{defined_count, loaded_classes, unloaded_count};
use merapi_runtime::{Handle, Result, Thread, clock, vm};

use super::{flags, memory, pools, threads};
use crate::binding::{FromC, Reference};
use crate::options;

const CLASSES_LOADED: i32 = 1;
const CLASSES_UNLOADED: i32 = 2;
const THREADS_STARTED: i32 = 3;
const THREADS_LIVE: i32 = 4;
const THREADS_PEAK: i32 = 5;
const THREADS_DAEMON: i32 = 6;
const START_TIME: i32 = 7;
const COMPILATION_TIME: i32 = 8;
const COLLECTION_TIME: i32 = 9;
const COLLECTION_COUNT: i32 = 10;
const UPTIME: i32 = 11;
const CLASS_BYTES: i32 = 101;
const FLAG_COUNT: i32 = 104;
const INTERNAL_THREADS: i32 = 109;
const CLASSES_INITIALIZED: i32 = 110;
const PROCESS_ID: i32 = 201;
const EXTRA_COLLECTION_ATTRIBUTES: i32 = 401;

const VERBOSE_COLLECTOR: i32 = 21;
const VERBOSE_CLASS_LOADING: i32 = 22;
pub(super) const CONTENTION_MONITORING: i32 = 23;

const RESET_THREADS_PEAK: i32 = 801;
const RESET_CONTENTION_TIMES: i32 = 803;
const RESET_POOL_PEAK: i32 = 805;

/// The switches from `VERBOSE_COLLECTOR` on. The last two are for CPU time and allocation, which cost nothing to keep.
static SWITCHES: LazyLock<[AtomicBool; 5]> = LazyLock::new(|| {
    [options().gc_log.is_some(), options().class_log.is_some(), false, true, true].map(AtomicBool::new)
});

#[derive(Clone, Copy, Default)]
pub struct CompilerUsage {
    /// Spent compiling, on all threads.
    pub time: Duration,
    pub code: Pool,
}

static COMPILER: OnceLock<fn() -> CompilerUsage> = OnceLock::new();

/// Says where the compiler's figures come from. Without a compiler they are zero.
pub fn report_compiler(usage: fn() -> CompilerUsage) {
    COMPILER.get_or_init(|| usage);
}

pub(super) fn compiler_usage() -> CompilerUsage {
    COMPILER.get().map(|usage| usage()).unwrap_or_default()
}

fn switch(attribute: i32) -> Option<&'static AtomicBool> {
    SWITCHES.get(usize::try_from(attribute - VERBOSE_COLLECTOR).ok()?)
}

pub(super) fn is_on(attribute: i32) -> bool {
    switch(attribute).is_some_and(|switch| switch.load(Ordering::Relaxed))
}

/// `-verbose:class`, or what `ClassLoadingMXBean.setVerbose` has made of it.
pub fn is_class_loading_verbose() -> bool {
    is_on(VERBOSE_CLASS_LOADING)
}

/// `-Xlog:class+unload`. The bean's switch governs this log too.
pub fn is_class_unloading_verbose() -> bool {
    let has_been_switched = is_class_loading_verbose() != options().class_log.is_some();
    if has_been_switched { is_class_loading_verbose() } else { options().unload_log.is_some() }
}

/// `-verbose:gc`, or what `MemoryMXBean.setVerbose` has made of it.
pub fn is_collector_verbose() -> bool {
    is_on(VERBOSE_COLLECTOR)
}

pub(super) fn boolean(_: &mut Thread, attribute: i32) -> Result<bool> {
    Ok(is_on(attribute))
}

pub(super) fn set_boolean(_: &mut Thread, attribute: i32, value: bool) -> Result<bool> {
    Ok(switch(attribute).is_some_and(|switch| switch.swap(value, Ordering::Relaxed)))
}

/// Minus one for the counters that only HotSpot's internals have.
pub(super) fn long(thread: &mut Thread, bean: Option<Handle>, attribute: i32) -> Result<i64> {
    static STARTED: LazyLock<Duration> = LazyLock::new(|| clock::since_epoch().saturating_sub(vm().started.elapsed()));
    Ok(match attribute {
        CLASSES_LOADED => defined_count() as i64,
        CLASSES_INITIALIZED => {
            loaded_classes().iter().filter(|class| class.file.is_some() && class.is_initialized()).count() as i64
        }
        CLASSES_UNLOADED => unloaded_count() as i64,
        CLASS_BYTES => Arena::total_size() as i64,
        THREADS_STARTED => threads::COUNTS.lock().started,
        THREADS_LIVE => threads::COUNTS.lock().live,
        THREADS_PEAK => threads::COUNTS.lock().peak,
        THREADS_DAEMON => threads::COUNTS.lock().daemons,
        INTERNAL_THREADS => threads::internal(thread).len() as i64,
        START_TIME => STARTED.as_millis() as i64,
        UPTIME => vm().started.elapsed().as_millis() as i64,
        COMPILATION_TIME => compiler_usage().time.as_millis() as i64,
        COLLECTION_TIME => pools::collections(memory::manager_of(thread, bean)?).time.as_millis() as i64,
        COLLECTION_COUNT => pools::collections(memory::manager_of(thread, bean)?).count as i64,
        EXTRA_COLLECTION_ATTRIBUTES => 1,
        FLAG_COUNT => flags::all().len() as i64,
        PROCESS_ID => std::process::id().into(),
        _ => -1,
    })
}

/// `subject` is a `jvalue`: the id of a thread, or a pool.
pub(super) fn reset(thread: &mut Thread, subject: i64, statistic: i32) -> Result<bool> {
    match statistic {
        RESET_THREADS_PEAK => {
            let mut counts = threads::COUNTS.lock();
            counts.peak = counts.live;
        }
        RESET_CONTENTION_TIMES => threads::reset_contention_times(thread, subject),
        RESET_POOL_PEAK => {
            // SAFETY: for this statistic, C passes a reference.
            let bean = unsafe { FromC::from_c(thread, Reference(subject as usize)) }?;
            pools::reset_peak(memory::pool_of(thread, bean)?);
        }
        _ => return Ok(false),
    }
    Ok(true)
}
