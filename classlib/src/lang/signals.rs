//! Signals for `sun.misc.Signal` and shutdown hooks. The handler only counts; a thread of the VM runs the Java code.

use std::ffi::{CStr, c_char, c_int};
use std::io::{self, PipeWriter, Read};
use std::os::fd::AsRawFd;
use std::sync::OnceLock;

use libc::{SIG_ERR, SIG_IGN, sighandler_t};
use merapi_runtime::{Thread, abort_boot, known_classes, known_methods};

use super::{thread_dump, throwable};
use crate::{attach, boot, options};

/// What `Signal.handle0` passes and expects for a handler written in Java.
const JAVA_HANDLER: sighandler_t = 2;
const SHUTDOWN_SIGNALS: [c_int; 3] = [libc::SIGHUP, libc::SIGINT, libc::SIGTERM];
/// A fault cannot wait for another thread to handle it.
const FAULTS: [c_int; 3] = [libc::SIGFPE, libc::SIGILL, libc::SIGSEGV];

/// The names of signals 1 to 31, which have the same numbers on both processors (signal(7)).
const NAMES: &str = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP \
                     TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS";
const ALIASES: [(&str, c_int); 3] = [("IOT", libc::SIGABRT), ("CLD", libc::SIGCHLD), ("POLL", libc::SIGIO)];

known_classes! {
    SIGNAL = "jdk/internal/misc/Signal";
}

known_methods! {
    DISPATCH = SIGNAL."dispatch" "(I)V";
}

/// Each signal that arrives is written here as a byte.
static ARRIVALS: OnceLock<PipeWriter> = OnceLock::new();

extern "C" fn on_signal(signal: c_int) {
    let Some(pipe) = ARRIVALS.get() else { return };
    // SAFETY: `write` may be called from a handler, and the interrupted code gets its `errno` back.
    unsafe {
        let errno = *libc::__errno_location();
        libc::write(pipe.as_raw_fd(), [signal as u8].as_ptr().cast(), 1);
        *libc::__errno_location() = errno;
    }
}

extern "C" fn do_nothing(_: c_int) {}

fn dispatching_handler() -> sighandler_t {
    on_signal as extern "C" fn(c_int) as sighandler_t
}

/// Installs `handler`, if there is one, and gives the one before.
fn exchange_handler(signal: c_int, handler: Option<sighandler_t>) -> sighandler_t {
    // SAFETY: zeros are a valid `sigaction`, and a handler is ours, a constant, or one that was installed before.
    unsafe {
        let (mut action, mut previous): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
        (action.sa_sigaction, action.sa_flags) = (handler.unwrap_or_default(), libc::SA_RESTART);
        let action = if handler.is_some() { &raw const action } else { std::ptr::null() };
        if libc::sigaction(signal, action, &mut previous) == 0 { previous.sa_sigaction } else { SIG_ERR }
    }
}

static READER: OnceLock<io::PipeReader> = OnceLock::new();

/// Must come before the JDK registers its first handler.
pub(crate) fn prepare() {
    merapi_runtime::thread::catch_mapping_faults();
    let (reader, writer) = io::pipe().unwrap_or_else(|error| abort_boot(format_args!("No pipe for signals: {error}")));
    // SAFETY: the descriptor is open. With a full pipe a signal is dropped, where waiting could hang the dispatcher.
    unsafe { libc::fcntl(writer.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) };
    let _ = (READER.set(reader), ARRIVALS.set(writer));
    // The failed call reports these. Were they ignored instead, child processes would inherit that.
    for signal in [libc::SIGPIPE, libc::SIGXFSZ] {
        exchange_handler(signal, Some(do_nothing as extern "C" fn(c_int) as sighandler_t));
    }
}

pub(crate) fn start_dispatcher(thread: &mut Thread) {
    if !options().reduce_signal_usage {
        attach::remove_socket();
        boot::start_system_thread(thread, "Signal Dispatcher", dispatch);
        exchange_handler(libc::SIGQUIT, Some(dispatching_handler()));
    }
}

fn dispatch(thread: &mut Thread) {
    let (Some(mut pipe), mut arrival) = (READER.get(), [0]) else { return };
    while thread.blocking(|| pipe.read_exact(&mut arrival)).is_ok() {
        thread.scope(|thread| match c_int::from(arrival[0]) {
            libc::SIGQUIT if attach::start_if_asked(thread) => {}
            libc::SIGQUIT => thread_dump::print(thread),
            signal => {
                if let Err(thrown) = DISPATCH.call(thread, &[signal.into()]) {
                    let exception = thread.catch(thrown);
                    let exception = throwable::describe(thread, exception);
                    merapi_runtime::report!("Merapi VM warning: could not dispatch signal {signal}: {exception}");
                }
            }
        });
    }
}

fn is_left_alone(signal: c_int) -> bool {
    options().reduce_signal_usage && (signal == libc::SIGQUIT || SHUTDOWN_SIGNALS.contains(&signal))
}

/// A shell ignores these for a background job, and `nohup` does, and the program must not undo that.
fn is_inherited_as_ignored(signal: c_int) -> bool {
    SHUTDOWN_SIGNALS.contains(&signal) && exchange_handler(signal, None) == SIG_IGN
}

#[unsafe(no_mangle)]
extern "C" fn JVM_RegisterSignal(signal: c_int, handler: sighandler_t) -> sighandler_t {
    if signal == libc::SIGQUIT || FAULTS.contains(&signal) || is_left_alone(signal) {
        return SIG_ERR;
    }
    if is_inherited_as_ignored(signal) {
        return SIG_IGN;
    }
    let previous =
        exchange_handler(signal, Some(if handler == JAVA_HANDLER { dispatching_handler() } else { handler }));
    if previous == dispatching_handler() { JAVA_HANDLER } else { previous }
}

#[unsafe(no_mangle)]
extern "C" fn JVM_RaiseSignal(signal: c_int) -> bool {
    // The dispatcher is one of them.
    merapi_runtime::thread::release_daemons();
    // SAFETY: the call has no precondition.
    !is_left_alone(signal) && !is_inherited_as_ignored(signal) && unsafe { libc::raise(signal) } == 0
}

/// The number of a signal named without `SIG`, or -1.
#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_FindSignal(name: *const c_char) -> c_int {
    // SAFETY: libjava passes a C string.
    let name = unsafe { CStr::from_ptr(name) }.to_bytes();
    let mut signals = NAMES.split(' ').zip(1..).chain(ALIASES);
    signals.find(|(known, _)| known.as_bytes() == name).map_or(-1, |(_, signal)| signal)
}
