//! `-XX:Profile`: where the processor's time goes.
//!
//! The kernel sends SIGPROF to whichever thread is using the time. In compiled code the handler walks the stack at once,
//! from the exact instruction, so loops without a poll and inlined methods get their due and the code is not disturbed.
//! Anywhere else the frames cannot be found from the registers. The handler then asks for a poll, which the interpreter
//! reaches at its next call or turn of a loop, and the thread takes the sample there.

mod report;
mod tree;

use std::cell::Cell;
use std::ffi::c_int;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use merapi_interpreter::inspection;
use merapi_runtime::thread::{self, Frame, ThreadKind};
use merapi_runtime::{Method, Thread, vm};

use self::tree::{Tier, Tree};
use crate::interruption::{self, Interruption, unpadded, with_current_thread};

/// Of processor time, between samples. The kernel checks at its tick, which is at least this frequent by default.
const INTERVAL_MILLISECONDS: u32 = 4;
/// A deeper stack loses its outer frames, which bounds the cost of a sample.
const MAX_DEPTH: usize = 1024;

static IS_ON: AtomicBool = AtomicBool::new(false);
static SAMPLES: LazyLock<Mutex<Tree>> = LazyLock::new(Mutex::default);
/// Samples of the threads that run no Java, by name. The lock is a bare futex, so a handler may try it.
static OTHER_THREADS: Mutex<[([u8; 16], u32); 64]> = Mutex::new([([0; 16], 0); 64]);

/// A method's name, copied without allocating and padded with zeros. Its class may be gone by the next poll.
type NativeName = [u8; 160];

thread_local! {
    /// The samples that the thread owes, from the interpreter or the VM, and from native code.
    static OWED: [AtomicU32; 2] = const { [AtomicU32::new(0), AtomicU32::new(0)] };
    /// Written only while the thread is safe, and read only while it runs.
    static NATIVE_NAME: Cell<NativeName> = const { Cell::new([0; _]) };
}

fn samples() -> MutexGuard<'static, Tree> {
    SAMPLES.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn is_profiling() -> bool {
    IS_ON.load(Ordering::Relaxed)
}

fn set_timer(milliseconds: u32) {
    let interval = libc::timeval { tv_sec: 0, tv_usec: (milliseconds * 1000).into() };
    let timer = libc::itimerval { it_interval: interval, it_value: interval };
    // SAFETY: the call only reads `timer`.
    unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut()) };
}

pub fn start() {
    IS_ON.store(true, Ordering::Relaxed);
    thread::sample_at_polls(pay_owed);
    interruption::handle(libc::SIGPROF, libc::SA_RESTART, on_tick);
    set_timer(INTERVAL_MILLISECONDS);
}

/// The content for a file of this name.
pub fn finish(path: &Path) -> String {
    set_timer(0);
    let tree = &mut samples();
    let others = *OTHER_THREADS.lock().unwrap_or_else(PoisonError::into_inner);
    for (name, count) in others.into_iter().filter(|&(_, count)| count > 0) {
        let name = unpadded(&name);
        let pool = name.trim_end_matches(|last: char| !last.is_alphabetic());
        tree.add([(format!("[{pool}]"), Tier::Vm)].into_iter(), count);
    }
    let is_page = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("html"));
    if is_page { report::flame_graph(tree, INTERVAL_MILLISECONDS) } else { report::collapsed(tree) }
}

/// A thread does not poll while it collects, so what it owes afterwards was spent on that.
pub fn collected() {
    let owed = OWED.with(|owed| owed[0].swap(0, Ordering::Relaxed));
    if owed > 0 {
        samples().add([("[collector]".into(), Tier::Vm)].into_iter(), owed);
    }
}

extern "C" fn on_tick(_: c_int, _: &libc::siginfo_t, interruption: &Interruption) {
    let sample_compiled = |callers: &Thread| {
        let (code, offset) = interruption.compiled_code()?;
        let own = code.inlined_at(offset).map(|method| (method, Tier::Inlined)).chain([(code.method, Tier::Compiled)]);
        let stack = named(own.chain(activations(callers)));
        samples().add(stack.into_iter().rev(), 1);
        Some(())
    };
    let defer = |thread: &Thread| (thread.kind() != ThreadKind::Internal).then(|| owe_sample(thread));
    if interruption.with_callers(sample_compiled).or_else(|| with_current_thread(defer)).flatten().is_none() {
        count_other_thread();
    }
}

fn owe_sample(thread: &Thread) {
    let is_native = !thread.is_running();
    if is_native {
        let mut name = [0; _];
        let parts = inspection::running_native(thread).map(|method| [method.class().name, b".", method.name()]);
        let bytes = parts.unwrap_or([b"[", b"native", b"]"]).into_iter().flatten();
        name.iter_mut().zip(bytes).for_each(|(place, &byte)| *place = if byte == b'/' { b'.' } else { byte });
        NATIVE_NAME.set(name);
    }
    OWED.with(|owed| owed[usize::from(is_native)].fetch_add(1, Ordering::Relaxed));
    thread.request_poll();
}

fn count_other_thread() {
    let (name, Ok(mut counts)) = (interruption::thread_name(), OTHER_THREADS.try_lock()) else { return };
    if let Some(entry) = counts.iter_mut().find(|entry| entry.0 == name || entry.1 == 0) {
        *entry = (name, entry.1 + 1);
    }
}

fn pay_owed(thread: &Thread) {
    let [own, native] = OWED.with(|owed| owed.each_ref().map(|count| count.swap(0, Ordering::Relaxed)));
    if own + native == 0 {
        return;
    }
    // A method that is only about to begin has used none of the time.
    let skipped = thread.frames().next().is_some_and(inspection::is_beginning);
    let (stack, tree) = (named(activations(thread).skip(skipped.into())), &mut samples());
    tree.add(stack.iter().rev().cloned(), own);
    tree.add(stack.into_iter().rev().chain([(unpadded(&NATIVE_NAME.get()), Tier::Native)]), native);
}

/// Innermost first.
fn activations(thread: &Thread) -> impl Iterator<Item = (&'static Method, Tier)> {
    thread.frames().flat_map(|frame| match frame {
        Frame::Interpreted(frame) => {
            vm().engine.locate(frame).map(|at| (at.method, Tier::Interpreted)).into_iter().collect()
        }
        Frame::Compiled(frame) => {
            let mut all: Vec<_> = frame.code.java_frames(frame.site).map(|at| (at.method, Tier::Inlined)).collect();
            all.last_mut().into_iter().for_each(|outermost| outermost.1 = Tier::Compiled);
            all
        }
    })
}

/// The frames that a stack trace would show.
fn named(activations: impl Iterator<Item = (&'static Method, Tier)>) -> Vec<(String, Tier)> {
    let name = |(method, tier): (&Method, Tier)| {
        let name = method.class().java_name() + "." + &merapi_runtime::classfile::mutf8::display(method.name());
        (name, if method.access.is_native() { Tier::Native } else { tier })
    };
    let mut stack: Vec<_> = activations.filter(|(method, _)| !method.is_hidden()).take(MAX_DEPTH).map(name).collect();
    stack.extend((stack.len() == MAX_DEPTH).then(|| ("[truncated]".into(), Tier::Vm)));
    stack
}
