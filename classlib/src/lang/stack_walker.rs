//! `StackWalker`, which takes frames in batches while the program's own code runs above them.
//!
//! Most walks end within the first batch, so only that is read at first. If the program asks for more, the rest of the
//! stack is read once and kept.

use std::cell::RefCell;
use std::collections::VecDeque;

use merapi_runtime::classfile::mutf8;
use merapi_runtime::{Annotation, Handle, JavaFrame, Result, Thread, jdk, known_classes, known_methods};

use super::stack_trace;
use crate::{export, invoke};

const CLASSES_ONLY: i64 = 0x2;
const FOR_CALLER_CLASS: i64 = 0x4;
const SHOW_HIDDEN: i64 = 0x20;
const LIVE_FRAMES: i64 = 0x100;

known_classes! {
    STACK_WALKER = "java/lang/StackWalker";
    ABSTRACT_WALKER = "java/lang/StackStreamFactory$AbstractStackWalker";
}

known_methods! {
    DO_STACK_WALK = ABSTRACT_WALKER."doStackWalk" "(JIIII)Ljava/lang/Object;";
}

export! {
    JVM_CallStackWalk => begin(Handle, i64, i32, i32, i32, Handle) -> Option<Handle>;
    JVM_MoreStackWalk => fetch_more(Handle, i64, i64, i32, i32, Handle) -> i32;
    JVM_InitStackTraceElement => fill_element(Handle, Handle) -> ();
}

struct Walk {
    /// The number of frames that the first batch passed.
    passed: usize,
    rest: Option<VecDeque<JavaFrame>>,
}

thread_local! {
    /// The walks under way, outermost first. An *anchor* is a position here, counted from one.
    static WALKS: RefCell<Vec<Walk>> = const { RefCell::new(Vec::new()) };
}

/// The frames that a walk shows, when `inner` other walks are under way above it.
fn visible_frames(thread: &Thread, mode: i64, inner: usize) -> impl Iterator<Item = JavaFrame> {
    let begins_walk = |frame: &JavaFrame| {
        frame.method.name() == b"callStackWalk" && ABSTRACT_WALKER.get() == Some(frame.method.class())
    };
    let is_machinery = |frame: &JavaFrame| {
        STACK_WALKER.get() == Some(frame.method.class()) || ABSTRACT_WALKER.is_superclass_of(frame.method.class())
    };
    let mut frames = thread.java_frames();
    frames.by_ref().filter(begins_walk).nth(inner);
    frames.skip_while(is_machinery).filter(move |frame| mode & SHOW_HIDDEN != 0 || !frame.method.is_hidden())
}

fn begin(
    thread: &mut Thread,
    walker: Handle,
    mode: i64,
    skip: i32,
    count: i32,
    start: i32,
    buffer: Handle,
) -> Result<Option<Handle>> {
    if mode & LIVE_FRAMES != 0 {
        return Err(thread.throw(&jdk::UNSUPPORTED_OPERATION_EXCEPTION, "Merapi does not show locals and operands"));
    }
    let batch: Vec<JavaFrame> = visible_frames(thread, mode, 0).skip(skip as usize).take(count as usize).collect();
    let sensitive = batch.first().filter(|frame| frame.method.has(Annotation::CallerSensitive));
    if let Some(JavaFrame { method, .. }) = sensitive.filter(|_| mode & FOR_CALLER_CLASS != 0) {
        let name = mutf8::display(&[method.name(), method.descriptor()].concat());
        let message =
            format!("StackWalker::getCallerClass called from @CallerSensitive {}.{name} method", method.class());
        return Err(thread.throw(&jdk::UNSUPPORTED_OPERATION_EXCEPTION, message));
    }
    let end = fill_buffer(thread, mode, &batch, start, buffer)?;
    let method = DO_STACK_WALK.get(thread)?;
    let anchor = WALKS.with_borrow_mut(|walks| {
        walks.push(Walk { passed: skip as usize + batch.len(), rest: None });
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
        let Walk { passed, rest } = walks.get_mut((anchor as usize).checked_sub(1)?)?;
        let rest = rest.get_or_insert_with(|| visible_frames(thread, mode, inner).skip(*passed).collect());
        Some(rest.drain(..rest.len().min(count as usize)).collect::<Vec<_>>())
    });
    let batch = batch.ok_or_else(|| thread.throw(&jdk::INTERNAL_ERROR, "doStackWalk: corrupted buffers"))?;
    fill_buffer(thread, mode, &batch, start, buffer)
}

/// Stores classes, or fills in `StackFrameInfo`s, from `start` on. Gives the index after the last.
fn fill_buffer(thread: &mut Thread, mode: i64, frames: &[JavaFrame], start: i32, buffer: Handle) -> Result<i32> {
    if usize::try_from(start).is_ok_and(|start| start + frames.len() > buffer.get(thread).length()) || start < 0 {
        return Err(thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, "not enough space in buffers"));
    }
    for (index, frame) in (start as usize..).zip(frames) {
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

fn fill_element(thread: &mut Thread, element: Handle, info: Handle) -> Result<()> {
    let bci = info.get(thread).get(&jdk::FRAME_INFO_BCI) as u32;
    let method = info.get(thread).get(&jdk::FRAME_INFO_MEMBER).and_then(jdk::member_method);
    let method = method.ok_or_else(|| thread.throw_null_pointer())?;
    stack_trace::fill_element(thread, element, JavaFrame { method, bci })
}
