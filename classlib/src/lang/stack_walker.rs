//! `StackWalker`, which takes frames in batches while the program's own code runs above them.
//!
//! Most walks end within the first batch, so only that is read at first. If the program asks for more, the rest of the
//! stack is read once and kept.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;

use merapi_runtime::classfile::mutf8;
use merapi_runtime::thread::continuation;
use merapi_runtime::{Annotation, Handle, JavaFrame, Result, Thread, jdk, known_classes, known_methods, string};

use super::{live_frames, stack_trace};
use crate::binding::Native;
use crate::{export, invoke, natives, reflect};

const CLASSES_ONLY: i64 = 0x2;
const FOR_CALLER_CLASS: i64 = 0x4;
const SHOW_HIDDEN: i64 = 0x20;
const LIVE_FRAMES: i64 = 0x100;
/// Among the flags of a `ClassFrameInfo`.
const HIDDEN_MEMBER: i32 = 1 << 22;

known_classes! {
    STACK_WALKER = "java/lang/StackWalker";
    ABSTRACT_WALKER = "java/lang/StackStreamFactory$AbstractStackWalker";
}

known_methods! {
    DO_STACK_WALK = ABSTRACT_WALKER."doStackWalk" "(JIIII)Ljava/lang/Object;";
}

pub static NATIVES: &[Native] = natives! {
    "java/lang/StackStreamFactory$AbstractStackWalker" {
        "callStackWalk" "(JIII[Ljava/lang/Object;)Ljava/lang/Object;" => begin_17;
        "callStackWalk"
            "(JILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;II[Ljava/lang/Object;)Ljava/lang/Object;"
            => begin_21;
        "callStackWalk"
            "(IILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;II[Ljava/lang/Object;)Ljava/lang/Object;"
            => begin_25;
        "fetchStackFrames" "(JJII[Ljava/lang/Object;)I" => fetch_more;
        "fetchStackFrames" "(IJIII[Ljava/lang/Object;)I" => fetch_more_25;
        "setContinuation" "(J[Ljava/lang/Object;Ljdk/internal/vm/Continuation;)V" => turn_to;
    }
    "java/lang/StackFrameInfo" { "expandStackFrameInfo" "()V" => expand; }
};

export! {
    JVM_InitStackTraceElement => fill_element(Handle, Handle) -> ();
}

/// The frames to fetch, and where to put them.
#[derive(Clone, Copy)]
struct Batch {
    mode: i64,
    count: i32,
    start: i32,
    buffer: Handle,
}

struct Walk {
    mode: i64,
    /// The number of frames that have been passed.
    passed: usize,
    rest: Option<VecDeque<JavaFrame>>,
}

thread_local! {
    /// The walks under way, outermost first. An *anchor* is a position here, counted from one.
    static WALKS: RefCell<Vec<Walk>> = const { RefCell::new(Vec::new()) };
}

/// The frames that a walk shows, when `inner` other walks are under way above it.
fn visible_frames(thread: &Thread, mode: i64, inner: usize) -> impl Iterator<Item = JavaFrame> {
    visible_with_depths(thread, mode, inner).map(|(_, frame)| frame)
}

/// For a live walk of the current thread, completes the infos of a batch that is this range of the visible frames.
fn add_values(thread: &mut Thread, inner: usize, range: Range<usize>, batch: Batch) -> Result<()> {
    if batch.mode & LIVE_FRAMES == 0 {
        return Ok(());
    }
    let frames = visible_with_depths(thread, batch.mode, inner).take(range.end).skip(range.start);
    let depths: Vec<usize> = frames.map(|(depth, _)| depth).collect();
    live_frames::fill(thread, &depths, batch.buffer, batch.start as usize)
}

fn visible_with_depths(thread: &Thread, mode: i64, inner: usize) -> impl Iterator<Item = (usize, JavaFrame)> {
    let begins_walk = |(_, frame): &(usize, JavaFrame)| {
        frame.method.name() == b"callStackWalk" && ABSTRACT_WALKER.get() == Some(frame.method.class())
    };
    let is_machinery = |(_, frame): &(usize, JavaFrame)| {
        STACK_WALKER.get() == Some(frame.method.class()) || ABSTRACT_WALKER.is_superclass_of(frame.method.class())
    };
    let mut frames = thread.java_frames().enumerate();
    frames.by_ref().filter(begins_walk).nth(inner);
    frames.skip_while(is_machinery).filter(move |(_, frame)| mode & SHOW_HIDDEN != 0 || !frame.method.is_hidden())
}

fn frozen_frames(thread: &Thread, mode: i64, frozen: Handle) -> VecDeque<JavaFrame> {
    let frames = continuation::inspect(thread, frozen.get(thread)).frames.into_iter();
    frames.filter(|frame| mode & SHOW_HIDDEN != 0 || !frame.method.is_hidden()).collect()
}

fn begin_17(
    thread: &mut Thread,
    walker: Handle,
    mode: i64,
    skip: i32,
    count: i32,
    start: i32,
    buffer: Handle,
) -> Result<Option<Handle>> {
    begin(thread, walker, skip, None, Batch { mode, count, start, buffer })
}

#[expect(clippy::too_many_arguments, reason = "they are those of the Java method")]
fn begin_21(
    thread: &mut Thread,
    walker: Handle,
    mode: i64,
    skip: i32,
    _scope: Option<Handle>,
    frozen: Option<Handle>,
    count: i32,
    start: i32,
    buffer: Handle,
) -> Result<Option<Handle>> {
    begin(thread, walker, skip, frozen, Batch { mode, count, start, buffer })
}

#[expect(clippy::too_many_arguments, reason = "they are those of the Java method")]
fn begin_25(
    thread: &mut Thread,
    walker: Handle,
    mode: i32,
    skip: i32,
    _scope: Option<Handle>,
    frozen: Option<Handle>,
    end: i32,
    start: i32,
    buffer: Handle,
) -> Result<Option<Handle>> {
    begin(thread, walker, skip, frozen, Batch { mode: mode.into(), count: end - start, start, buffer })
}

/// Walks a frozen continuation, or else the current thread.
fn begin(
    thread: &mut Thread,
    walker: Handle,
    skip: i32,
    frozen: Option<Handle>,
    wanted: Batch,
) -> Result<Option<Handle>> {
    let Batch { mode, count, start, .. } = wanted;
    let mode = if frozen.is_some() { mode & !LIVE_FRAMES } else { mode };
    let mut rest = frozen.map(|frozen| frozen_frames(thread, mode, frozen));
    let batch: Vec<JavaFrame> = match &mut rest {
        Some(rest) => rest.drain(..rest.len().min((skip + count) as usize)).skip(skip as usize).collect(),
        None => visible_frames(thread, mode, 0).skip(skip as usize).take(count as usize).collect(),
    };
    let sensitive = batch.first().filter(|frame| frame.method.has(Annotation::CallerSensitive));
    if let Some(JavaFrame { method, .. }) = sensitive.filter(|_| mode & FOR_CALLER_CLASS != 0) {
        let name = mutf8::display(&[method.name(), method.descriptor()].concat());
        let message =
            format!("StackWalker::getCallerClass called from @CallerSensitive {}.{name} method", method.class());
        return Err(thread.throw(&jdk::UNSUPPORTED_OPERATION_EXCEPTION, message));
    }
    let end = fill_buffer(thread, &batch, wanted)?;
    let count = if jdk::release() < 25 { count } else { end - start };
    add_values(thread, 0, skip as usize..skip as usize + batch.len(), Batch { mode, ..wanted })?;
    let method = DO_STACK_WALK.get(thread)?;
    let anchor = WALKS.with_borrow_mut(|walks| {
        walks.push(Walk { mode, passed: skip as usize + batch.len(), rest });
        walks.len() as i64
    });
    let result =
        thread.call(method, &[walker.into(), anchor.into(), skip.into(), count.into(), start.into(), end.into()]);
    WALKS.with_borrow_mut(Vec::pop);
    Ok(result?.object())
}

fn fetch_more(
    thread: &mut Thread,
    _walker: Handle,
    mode: i64,
    anchor: i64,
    count: i32,
    start: i32,
    buffer: Handle,
) -> Result<i32> {
    let batch = WALKS.with_borrow_mut(|walks| {
        let inner = walks.len().checked_sub(anchor as usize)?;
        let Walk { passed, rest, mode: own_mode } = walks.get_mut((anchor as usize).checked_sub(1)?)?;
        let rest = rest.get_or_insert_with(|| visible_frames(thread, mode, inner).skip(*passed).collect());
        let batch: Vec<_> = rest.drain(..rest.len().min(count as usize)).collect();
        *passed += batch.len();
        Some((*own_mode, inner, *passed - batch.len()..*passed, batch))
    });
    let (own_mode, inner, range, batch) =
        batch.ok_or_else(|| thread.throw(&jdk::INTERNAL_ERROR, "doStackWalk: corrupted buffers"))?;
    add_values(thread, inner, range, Batch { mode: own_mode, count, start, buffer })?;
    fill_buffer(thread, &batch, Batch { mode, count, start, buffer })
}

/// Gives the number of frames, where older JDKs get the index after the last.
#[expect(clippy::too_many_arguments, reason = "they are those of the Java method")]
fn fetch_more_25(
    thread: &mut Thread,
    walker: Handle,
    mode: i32,
    anchor: i64,
    _last_count: i32,
    end: i32,
    start: i32,
    buffer: Handle,
) -> Result<i32> {
    fetch_more(thread, walker, mode.into(), anchor, end - start, start, buffer).map(|end| end - start)
}

/// Goes on in the continuation that a frozen one was nested in.
fn turn_to(thread: &mut Thread, _walker: Handle, anchor: i64, _buffer: Handle, frozen: Handle) -> Result<()> {
    WALKS.with_borrow_mut(|walks| {
        if let Some(walk) = walks.get_mut((anchor as usize).wrapping_sub(1)) {
            walk.rest = Some(frozen_frames(thread, walk.mode, frozen));
        }
    });
    Ok(())
}

/// Stores classes, or fills in `StackFrameInfo`s, from `start` on. Gives the index after the last.
fn fill_buffer(thread: &mut Thread, frames: &[JavaFrame], Batch { mode, start, buffer, .. }: Batch) -> Result<i32> {
    if usize::try_from(start).is_ok_and(|start| start + frames.len() > buffer.get(thread).length()) || start < 0 {
        return Err(thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, "not enough space in buffers"));
    }
    for (index, frame) in (start as usize..).zip(frames) {
        if jdk::release() >= 25 {
            let info = thread.root_nullable(buffer.get(thread).element(index));
            info.map_or(Ok(()), |info| fill_frame_info(thread, info, mode, *frame))?;
            continue;
        }
        let buffer = buffer.get(thread);
        if mode & CLASSES_ONLY != 0 {
            buffer.set_element(index, Some(frame.method.class().mirror(thread)));
        } else if let Some(info) = buffer.element(index) {
            info.set(&jdk::FRAME_INFO_BCI, frame.bci as i32);
            if let Some(member) = thread.root_nullable(info.get(&jdk::FRAME_INFO_MEMBER)) {
                invoke::init_member_name(thread, member, frame.method);
            }
        }
    }
    Ok(start + frames.len() as i32)
}

/// Since JDK 25 even a class comes in a `ClassFrameInfo`, and a method needs no `MemberName`.
fn fill_frame_info(thread: &mut Thread, info: Handle, mode: i64, frame: JavaFrame) -> Result<()> {
    let mut subject = frame.method.class().mirror_handle();
    if mode & CLASSES_ONLY == 0 {
        let class = jdk::RESOLVED_METHOD_NAME.initialized(thread)?;
        let name = thread.new_instance(class)?;
        name.get(thread).set(&jdk::RESOLVED_METHOD_CLASS, Some(subject.get(thread)));
        name.get(thread).set(&jdk::RESOLVED_METHOD_VM_METHOD, frame.method.id().bits() as i32);
        info.get(thread).set(&jdk::FRAME_INFO_BCI, frame.bci as i32);
        subject = name;
    }
    let (info, hidden) = (info.get(thread), if frame.method.is_hidden() { HIDDEN_MEMBER } else { 0 });
    info.set(&jdk::FRAME_INFO_SUBJECT, Some(subject.get(thread)));
    info.set(&jdk::FRAME_INFO_FLAGS, info.get(&jdk::FRAME_INFO_FLAGS) | invoke::method_flags(frame.method) | hidden);
    Ok(())
}

fn expand(thread: &mut Thread, info: Handle) -> Result<()> {
    let method = jdk::frame_info_method(info.get(thread)).ok_or_else(|| thread.throw_null_pointer())?;
    for (part, text) in [(&jdk::FRAME_INFO_NAME, method.name()), (&jdk::FRAME_INFO_TYPE, method.descriptor())] {
        if info.get(thread).get(part).is_none() {
            reflect::fill(thread, info, part, |thread| string::intern_mutf8(thread, text))?;
        }
    }
    Ok(())
}

fn fill_element(thread: &mut Thread, element: Handle, info: Handle) -> Result<()> {
    let bci = info.get(thread).get(&jdk::FRAME_INFO_BCI) as u32;
    let method = jdk::frame_info_method(info.get(thread));
    let method = method.ok_or_else(|| thread.throw_null_pointer())?;
    stack_trace::fill_element(thread, element, JavaFrame { method, bci })
}
