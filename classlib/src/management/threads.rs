//! Counts of threads, and what each has used.

use foldhash::HashMap;
use merapi_runtime::thread::ThreadKind;
use merapi_runtime::{Handle, Result, Thread, World, jdk, string};
use parking_lot::Mutex;

/// The id that stands for the current thread, or for every thread.
const NO_ID: i64 = 0;
const UNKNOWN: i64 = -1;

pub struct Counts {
    pub started: i64,
    pub live: i64,
    pub peak: i64,
    pub daemons: i64,
}

pub static COUNTS: Mutex<Counts> = Mutex::new(Counts { started: 0, live: 0, peak: 0, daemons: 0 });

pub fn thread_started(thread: &mut Thread) {
    let mut counts = COUNTS.lock();
    counts.started += 1;
    counts.live += 1;
    counts.peak = counts.peak.max(counts.live);
    counts.daemons += i64::from(thread.kind() == ThreadKind::Daemon);
}

pub fn thread_ending(thread: &mut Thread) {
    let mut counts = COUNTS.lock();
    counts.live -= 1;
    counts.daemons -= i64::from(thread.kind() == ThreadKind::Daemon);
}

/// The threads that Java code can see, with their ids. One that is attaching has none yet.
pub fn java_threads<'w>(world: &'w World) -> impl Iterator<Item = (i64, &'w Thread)> {
    let with_id = world.threads().filter_map(|thread| Some((thread.object()?.get(&jdk::THREAD_ID), thread)));
    with_id.filter(|&(id, _)| id != NO_ID)
}

/// The thread with each id, if it is alive.
pub fn find_each<'w>(world: &'w World, ids: &[i64]) -> Vec<Option<&'w Thread>> {
    let by_id: HashMap<i64, &Thread> = java_threads(world).collect();
    ids.iter().map(|id| by_id.get(id).copied()).collect()
}

fn measure_each(thread: &mut Thread, ids: &[i64], measure: impl Fn(&Thread) -> i64) -> Vec<i64> {
    let own = thread.object().map(|object| object.get(&jdk::THREAD_ID));
    if let &[id] = ids
        && (id == NO_ID || Some(id) == own)
    {
        return vec![measure(thread)];
    }
    thread.stop_world(|world| find_each(world, ids).iter().map(|thread| thread.map_or(UNKNOWN, &measure)).collect())
}

fn measure_into(thread: &mut Thread, ids: Handle, results: Handle, measure: impl Fn(&Thread) -> i64) -> Result<()> {
    let ids = ids.get(thread).as_slice().to_vec();
    let figures = measure_each(thread, &ids, measure);
    results.get(thread).copy_from(0, &figures);
    Ok(())
}

/// Nanoseconds on the kernel's clock for one thread, whose id `pthread_getcpuclockid` would make in the same way.
fn clock_time(os_id: i32, with_system: bool) -> i64 {
    const PER_THREAD: i32 = 4;
    let clock = !os_id << 3 | PER_THREAD | if with_system { 2 } else { 1 };
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call only writes `time`.
    let failed = unsafe { libc::clock_gettime(clock, &mut time) } != 0;
    if failed { UNKNOWN } else { time.tv_sec * 1_000_000_000 + time.tv_nsec }
}

/// User time is sampled at ticks, so it can run ahead of the exact total.
fn time_of(thread: &Thread, with_system: bool) -> i64 {
    let total = if thread.os_id == 0 { 0 } else { clock_time(thread.os_id, true) };
    if with_system { total } else { clock_time(thread.os_id, false).min(total) }
}

pub fn cpu_time(thread: &mut Thread, id: i64, with_system: bool) -> Result<i64> {
    Ok(measure_each(thread, &[id], |thread| time_of(thread, with_system))[0])
}

pub fn cpu_time_of_each(thread: &mut Thread, ids: Handle, results: Handle, with_system: bool) -> Result<()> {
    measure_into(thread, ids, results, |thread| time_of(thread, with_system))
}

pub fn allocated_bytes(thread: &mut Thread, id: i64) -> Result<i64> {
    Ok(measure_each(thread, &[id], |thread| thread.allocated_bytes() as i64)[0])
}

pub fn allocated_bytes_of_each(thread: &mut Thread, ids: Handle, results: Handle) -> Result<()> {
    measure_into(thread, ids, results, |thread| thread.allocated_bytes() as i64)
}

pub fn reset_contention_times(thread: &mut Thread, id: i64) {
    thread.stop_world(|world| {
        let chosen = java_threads(world).filter(|&(own, _)| id == NO_ID || id == own);
        chosen
            .flat_map(|(_, thread)| [&thread.signals.blocked, &thread.signals.waited])
            .for_each(|tally| tally.reset_time());
    });
}

/// The kernel's ids of the VM's own threads.
pub fn internal(thread: &mut Thread) -> Vec<i32> {
    let is_internal = |thread: &&Thread| thread.kind() == ThreadKind::Internal;
    thread.stop_world(|world| world.threads().filter(is_internal).map(|thread| thread.os_id).collect())
}

pub fn internal_times(thread: &mut Thread, names: Handle, times: Handle) -> Result<i32> {
    let mut threads = internal(thread);
    threads.truncate(names.get(thread).length());
    for (index, &os_id) in threads.iter().enumerate() {
        let name = std::fs::read_to_string(format!("/proc/self/task/{os_id}/comm")).unwrap_or_default();
        let name = string::from_str(thread, name.trim_end())?;
        names.get(thread).set_element(index, Some(name.get(thread)));
        times.get(thread).copy_from(index, &[clock_time(os_id, true)]);
    }
    Ok(threads.len() as i32)
}
