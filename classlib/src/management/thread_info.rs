//! `ThreadInfo`: a thread's state, trace and locks, all taken at one safepoint.

use merapi_runtime::classfile::BasicType;
use merapi_runtime::thread::JavaStatus;
use merapi_runtime::{Handle, JavaFrame, Obj, Result, Thread, Value, World, jdk, known_classes, monitor};

use super::attributes::{CONTENTION_MONITORING, is_on};
use super::locks::{Owners, owned_synchronizers};
use super::threads::{find_each, java_threads};
use crate::lang::stack_trace;

known_classes! {
    THREAD_INFO = "java/lang/management/ThreadInfo";
}

const CONSTRUCTOR: &str = "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;\
    [Ljava/lang/Object;[I[Ljava/lang/Object;)V";
const SUSPENDED: i32 = 0x10_0000;
const IN_NATIVE: i32 = 0x40_0000;
const UNKNOWN_DEPTH: i32 = -1;

#[derive(Clone, Copy)]
struct Detail {
    /// All frames if negative.
    depth: i32,
    monitors: bool,
    synchronizers: bool,
}

struct Snapshot {
    /// The constructor's arguments before the trace.
    state: [Value; 8],
    frames: Vec<JavaFrame>,
    /// Each with the depth of the frame that entered it.
    monitors: Vec<(Handle, i32)>,
    synchronizers: Vec<Handle>,
}

/// How many monitors a frame holds. A compiler guards each `synchronized` block with a handler that leaves it.
fn monitors_held(frame: &JavaFrame) -> usize {
    const MONITOREXIT: u8 = 0xC3;
    /// What follows an `astore` or `aload` at the start of `code`, given the opcodes of its two forms.
    fn local_access(code: &[u8], general: u8, first_short: u8) -> Option<&[u8]> {
        match code {
            [opcode, rest @ ..] if (first_short..first_short + 4).contains(opcode) => Some(rest),
            [opcode, _, rest @ ..] | [0xC4, opcode, _, _, rest @ ..] if *opcode == general => Some(rest),
            _ => None,
        }
    }
    let blocks = frame.method.code().map_or(0, |code| {
        let leaves_monitor = |handler: usize| {
            let after_store = local_access(code.bytecode.get(handler..)?, 0x3A, 0x4B)?;
            Some(local_access(after_store, 0x19, 0x2A)?.first() == Some(&MONITOREXIT))
        };
        let guards = code.handlers().filter(|handler| handler.catch_type == 0 && handler.covers(frame.bci));
        guards.filter(|handler| leaves_monitor(handler.target.into()) == Some(true)).count()
    });
    blocks + usize::from(frame.method.access.is_synchronized())
}

/// The lock stack does not name frames, so its entries are dealt out to them, outermost first.
pub(crate) fn locked_monitors(
    current: &Thread,
    (entries, awaited): (Vec<Obj<'_>>, Option<Obj<'_>>),
    frames: &[JavaFrame],
    shown: usize,
) -> Vec<(Handle, i32)> {
    let entered_by = |(depth, frame)| std::iter::repeat_n(depth as i32, monitors_held(frame));
    let mut depths: Vec<i32> = frames.iter().enumerate().rev().flat_map(entered_by).collect();
    // A synchronized method that is blocked at its start has a frame, but no entry yet.
    if depths.len() != entries.len() && (awaited.is_none() || depths.len() != entries.len() + 1) {
        depths = vec![UNKNOWN_DEPTH; entries.len()];
    }
    let held = entries.into_iter().zip(depths).filter(|&(lock, depth)| Some(lock) != awaited && depth < shown as i32);
    held.rev().map(|(lock, depth)| (current.root(lock), depth)).collect()
}

fn snapshot<'w>(current: &Thread, thread: &'w Thread, owners: &Owners<'w>, detail: Detail) -> Option<Snapshot> {
    let (object, obstacle) = (thread.object()?, owners.obstacle(thread));
    let status = jdk::THREAD_STATUS.of(object);
    let is_native = thread.java_frames().next().is_some_and(|frame| frame.method.access.is_native());
    let in_native = is_native && status == JavaStatus::Runnable as i32 && !std::ptr::eq(current, thread);
    let [blocked, waited] = [&thread.signals.blocked, &thread.signals.waited].map(|tally| {
        let time = if is_on(CONTENTION_MONITORING) { tally.time().as_millis() as i64 } else { -1 };
        [tally.count() as i64, time].map(Value::Long)
    });
    let state = [
        current.root(object).into(),
        (status | if in_native { IN_NATIVE } else { 0 } | if thread.signals.is_suspended() { SUSPENDED } else { 0 })
            .into(),
        current.root_nullable(obstacle.map(|obstacle| obstacle.lock)).into(),
        current.root_nullable(obstacle.and_then(|obstacle| obstacle.owner)).into(),
        blocked[0],
        blocked[1],
        waited[0],
        waited[1],
    ];
    let limit = usize::try_from(detail.depth).unwrap_or(usize::MAX);
    let frames = thread.platform_frames().take(if detail.monitors { usize::MAX } else { limit });
    let mut frames = stack_trace::capture(current, frames);
    let shown = frames.len().min(limit);
    let locks = || (monitor::entered(thread).collect(), monitor::awaited(thread));
    let monitors = if detail.monitors { locked_monitors(current, locks(), &frames, shown) } else { Vec::new() };
    frames.truncate(shown);
    Some(Snapshot { state, frames, monitors, synchronizers: Vec::new() })
}

fn snapshots(world: &mut World, ids: Option<&[i64]>, detail: Detail) -> Vec<Option<Snapshot>> {
    let owned = if detail.synchronizers { owned_synchronizers(world) } else { Default::default() };
    let owners = Owners::new(world);
    let all = || java_threads(world).map(|(_, thread)| Some(thread)).collect();
    let take = |thread: Option<_>| {
        let synchronizers = owned.get(&Thread::object(thread?)?.address()).cloned().unwrap_or_default();
        Some(Snapshot { synchronizers, ..snapshot(world.current(), thread?, &owners, detail)? })
    };
    ids.map_or_else(all, |ids| find_each(world, ids)).into_iter().map(take).collect()
}

fn new_info(thread: &mut Thread, snapshot: Snapshot) -> Result<Handle> {
    let (class, object) = (THREAD_INFO.load(thread)?, jdk::OBJECT.load(thread)?);
    let (monitors, depths): (Vec<_>, Vec<_>) = snapshot.monitors.into_iter().unzip();
    let arrays = [
        stack_trace::new_elements(thread, &snapshot.frames)?,
        thread.new_array_from(object, monitors, |_, lock| Ok(Some(lock)))?,
        thread.new_primitive_array(BasicType::Int, &depths)?,
        thread.new_array_from(object, snapshot.synchronizers, |_, lock| Ok(Some(lock)))?,
    ];
    thread.construct(class, CONSTRUCTOR, &[&snapshot.state[..], &arrays.map(Value::from)].concat())
}

/// The infos of these threads, with null for one that is not alive, or of all.
pub fn dump(
    thread: &mut Thread,
    ids: Option<Handle>,
    monitors: bool,
    synchronizers: bool,
    depth: i32,
) -> Result<Handle> {
    let (class, detail) = (THREAD_INFO.load(thread)?, Detail { depth, monitors, synchronizers });
    let ids = ids.map(|ids| ids.get(thread).as_slice().to_vec());
    let snapshots = thread.stop_world(|world| snapshots(world, ids.as_deref(), detail));
    thread
        .new_array_from(class, snapshots, |thread, snapshot| snapshot.map(|taken| new_info(thread, taken)).transpose())
}

pub fn fill(thread: &mut Thread, ids: Handle, depth: i32, results: Handle) -> Result<i32> {
    let infos = dump(thread, Some(ids), false, false, depth)?;
    infos.get(thread).elements().enumerate().for_each(|(index, info)| results.get(thread).set_element(index, info));
    Ok(0)
}
