//! The stack trace of a `Throwable`.
//!
//! Most exceptions are caught and never printed, so a throw only records a `long[]` with a method and a bci in each
//! element. Names and lines are looked up when the program asks for them. If any of the methods could be unloaded, the
//! backtrace is an `Object[]` of that array and of mirrors that keep them.

use merapi_runtime::classfile::{BasicType, null_pointer_message};
use merapi_runtime::{Class, Handle, Id, JavaFrame, Obj, Result, Root, Thread, jdk, string, vm};
use parking_lot::Mutex;

use super::stack_trace;
use crate::binding::Native;
use crate::management::flags;
use crate::{export, natives};

/// Set in the first entry if the exception arose in a hidden frame above it.
const BELOW_HIDDEN: i64 = 1 << 31;

/// As in HotSpot, the first few errors that find the heap full still get the top of their stack.
const SPARE_COUNT: usize = 4;
const SPARE_DEPTH: usize = 32;

static SPARE_ERRORS: Mutex<Vec<Root>> = Mutex::new(Vec::new());

pub static NATIVES: &[Native] = natives! {
    "java/lang/Throwable" { "fillInStackTrace" "(I)Ljava/lang/Throwable;" => fill_in_and_return; }
};

export! {
    JVM_FillInStackTrace => fill_in(Handle) -> ();
    JVM_InitStackTraceElementArray => fill_elements(Handle, Handle) -> ();
    JVM_GetExtendedNPEMessage => explain_null_pointer(Handle) -> Option<Handle>;
}

fn encode(frame: JavaFrame) -> i64 {
    i64::from(frame.method.id().bits()) << 32 | i64::from(frame.bci)
}

fn decode(entry: i64) -> Option<JavaFrame> {
    // SAFETY: the VM alone fills a backtrace, with the ids of methods.
    let method = unsafe { Id::from_bits((entry >> 32) as u32) }?.get();
    Some(JavaFrame { method, bci: (entry & (BELOW_HIDDEN - 1)) as u32 })
}

fn backtrace(throwable: Obj<'_>) -> &[i64] {
    throwable.get(&jdk::THROWABLE_BACKTRACE).and_then(entry_array).map_or(&[], Obj::as_slice)
}

fn entry_array(backtrace: Obj<'_>) -> Option<Obj<'_>> {
    if backtrace.class().is_reference_array() { backtrace.element(0) } else { Some(backtrace) }
}

/// A class of each cohort that the entries need, and that could be unloaded.
fn classes_to_keep(entries: &[i64]) -> Vec<&'static Class> {
    let classes = entries.iter().copied().filter_map(decode).map(|frame| frame.method.class());
    let mut classes: Vec<_> = classes.filter(|class| !class.cohort.is_permanent()).collect();
    classes.dedup_by_key(|class| class.cohort);
    classes
}

/// A backtrace with room for the mirrors of `classes` classes.
fn new_backtrace(thread: &mut Thread, entries: &[i64], classes: usize) -> Result<Handle> {
    let entries = thread.new_primitive_array(BasicType::Long, entries)?;
    if classes == 0 {
        return Ok(entries);
    }
    let object = jdk::OBJECT.load(thread)?;
    let backtrace = thread.new_array_of(object, 1 + classes)?;
    backtrace.get(thread).set_element(0, Some(entries.get(thread)));
    Ok(backtrace)
}

fn keep_classes(thread: &Thread, backtrace: Obj<'_>, classes: &[&'static Class]) {
    (1..).zip(classes).for_each(|(index, class)| backtrace.set_element(index, Some(class.mirror(thread))));
}

fn shown_entries(frames: impl Iterator<Item = JavaFrame>) -> impl Iterator<Item = i64> {
    frames.filter(|frame| !frame.method.is_hidden()).take(stack_trace::depth_limit()).map(encode)
}

fn fill_in(thread: &mut Thread, throwable: Handle) -> Result<()> {
    let class = throwable.class(thread);
    let is_own = |name: &'static [u8]| {
        move |frame: &JavaFrame| frame.method.name() == name && class.is_subtype_of(frame.method.class())
    };
    let frames = thread.java_frames().skip_while(is_own(b"fillInStackTrace")).skip_while(is_own(b"<init>"));
    let mut frames = frames.peekable();
    let is_below_hidden = frames.peek().is_some_and(|frame| frame.method.is_hidden());
    let mut entries = Vec::with_capacity(64);
    entries.extend(shown_entries(frames));
    if let Some(first) = entries.first_mut().filter(|_| is_below_hidden) {
        *first |= BELOW_HIDDEN;
    }
    let classes = classes_to_keep(&entries);
    let backtrace = new_backtrace(thread, &entries, classes.len())?;
    keep_classes(thread, backtrace.get(thread), &classes);
    let throwable = throwable.get(thread);
    throwable.set(&jdk::THROWABLE_BACKTRACE, Some(backtrace.get(thread)));
    throwable.set(&jdk::THROWABLE_DEPTH, entries.len() as i32);
    Ok(())
}

fn fill_in_and_return(thread: &mut Thread, throwable: Handle, _: i32) -> Result<Handle> {
    fill_in(thread, throwable).map(|()| throwable)
}

pub(crate) fn make_spare_errors(thread: &mut Thread) -> Result<()> {
    let class = jdk::OUT_OF_MEMORY_ERROR.load(thread)?;
    for _ in 0..SPARE_COUNT {
        let error = thread.new_exception(class, Some("Java heap space"), None)?;
        // An entry of zero is no frame.
        let backtrace = new_backtrace(thread, &[0; SPARE_DEPTH], SPARE_DEPTH)?;
        error.get(thread).set(&jdk::THROWABLE_BACKTRACE, Some(backtrace.get(thread)));
        let root = vm().roots.add(Some(error.get(thread)));
        let root = thread.require_metadata(root)?;
        SPARE_ERRORS.lock().push(root);
    }
    Ok(())
}

pub(crate) fn take_spare_error(thread: &Thread) -> Option<Handle> {
    let root = SPARE_ERRORS.lock().pop()?;
    let error = root.load(thread)?;
    vm().roots.remove(root);
    let entries: Vec<i64> = shown_entries(thread.java_frames()).take(SPARE_DEPTH).collect();
    let backtrace = error.get(thread).get(&jdk::THROWABLE_BACKTRACE)?;
    entry_array(backtrace)?.copy_from(0, &entries);
    keep_classes(thread, backtrace, &classes_to_keep(&entries));
    error.get(thread).set(&jdk::THROWABLE_DEPTH, entries.len() as i32);
    Some(error)
}

/// JDK 17 passes the `Throwable`, and later ones its backtrace.
fn fill_elements(thread: &mut Thread, elements: Handle, source: Handle) -> Result<()> {
    let source = source.get(thread);
    let entries =
        if jdk::release() < 21 { backtrace(source) } else { entry_array(source).map_or(&[][..], Obj::as_slice) };
    let frames = stack_trace::capture(thread, entries.iter().copied().filter_map(decode));
    if frames.len() != elements.get(thread).length() {
        return Err(thread.throw_without_message(&jdk::INDEX_OUT_OF_BOUNDS_EXCEPTION));
    }
    frames.into_iter().enumerate().try_for_each(|(index, frame)| {
        thread.scope(|thread| {
            let element = thread.root_nullable(elements.get(thread).element(index));
            let element = element.ok_or_else(|| thread.throw_null_pointer())?;
            stack_trace::fill_element(thread, element, frame)
        })
    })
}

fn explain_null_pointer(thread: &mut Thread, exception: Handle) -> Result<Option<Handle>> {
    let explain = |entry: i64| {
        let JavaFrame { method, bci } = decode(entry).filter(|_| entry & BELOW_HIDDEN == 0)?;
        null_pointer_message(method.edition().file(), method.edition().member(method), &method.code()?, bci)
    };
    let is_wanted = flags::writable().helpful_null_pointer_messages;
    let top = backtrace(exception.get(thread)).first().copied().filter(|_| is_wanted);
    top.and_then(explain).map(|message| string::from_mutf8(thread, &message)).transpose()
}

/// The exception, its trace and its causes, without running Java code.
pub(crate) fn describe(thread: &Thread, throwable: Handle) -> String {
    const MAX_CAUSES: usize = 16;
    let cause = |effect: &Obj<'_>| effect.get(&jdk::THROWABLE_CAUSE).map(Obj::address) != Some(effect.address());
    let causes = std::iter::successors(Some(throwable.get(thread)), |effect| {
        effect.get(&jdk::THROWABLE_CAUSE).filter(|_| cause(effect))
    });
    let describe_one = |throwable: Obj<'_>| {
        let message = throwable.get(&jdk::THROWABLE_MESSAGE).map(|message| format!(": {}", string::to_string(message)));
        let heading = format!("{}{}", throwable.class(), message.unwrap_or_default());
        let frames = backtrace(throwable).iter().copied().filter_map(decode).map(stack_trace::describe);
        std::iter::once(heading).chain(frames).collect::<Vec<_>>().join("\n")
    };
    causes.take(MAX_CAUSES).map(describe_one).collect::<Vec<_>>().join("\nCaused by: ")
}
