//! What the user sees when the VM finds that it has gone wrong, or when a fault stops it.
//!
//! The report is written a line at a time, surest first, since reading a damaged stack may fault again.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int};
use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering};

use merapi_runtime::{Method, Thread, report};

use crate::interruption::{self, Interruption, with_current_thread};
use crate::tools::printable;

const FAULTS: [(c_int, &str); 4] =
    [(libc::SIGSEGV, "SIGSEGV"), (libc::SIGBUS, "SIGBUS"), (libc::SIGILL, "SIGILL"), (libc::SIGFPE, "SIGFPE")];
const SHOWN_FRAMES: usize = 48;
/// The report may wait for a lock that the broken code holds.
const SECONDS_ALLOWED: u32 = 20;

thread_local! {
    pub static COMPILING: Cell<Option<&'static Method>> = const { Cell::new(None) };
    static IS_REPORTING: Cell<bool> = const { Cell::new(false) };
}

/// After a report, the process aborts.
pub fn install_hook() {
    FAULTS.iter().for_each(|&(signal, _)| interruption::handle(signal, libc::SA_NODEFER, on_fault));
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
        begin(format_args!("Internal error in Merapi {}{place}", env!("CARGO_PKG_VERSION")));
        report!("#   {}", panic.payload_as_str().unwrap_or("no message"));
        report!("# This is a fault of the VM, not of the program.");
        let backtrace = Backtrace::capture();
        match backtrace.status() {
            BacktraceStatus::Captured => report!("{backtrace}"),
            _ => report!("# Run with RUST_BACKTRACE=1 to see the VM's own frames."),
        }
        describe_work();
    }));
}

/// Lets one thread report, once.
fn begin(heading: impl Display) {
    static HAS_BEGUN: AtomicBool = AtomicBool::new(false);
    if IS_REPORTING.replace(true) {
        report!("# The rest of the stack cannot be read.");
        std::process::abort();
    }
    while HAS_BEGUN.swap(true, Ordering::AcqRel) {
        std::thread::park();
    }
    // SAFETY: the calls have no precondition.
    unsafe {
        libc::signal(libc::SIGALRM, libc::SIG_DFL);
        libc::alarm(SECONDS_ALLOWED);
    }
    report!("# {heading}, in thread \"{}\":", printable(interruption::unpadded(&interruption::thread_name())));
}

extern "C" fn on_fault(signal: c_int, details: &libc::siginfo_t, interruption: &Interruption) {
    let name = FAULTS.iter().find(|fault| fault.0 == signal).map_or("a signal", |fault| fault.1);
    begin(format_args!("Merapi {} was stopped by {name}", env!("CARGO_PKG_VERSION")));
    match details.si_code {
        // SAFETY: the kernel sets the address for a fault.
        1.. => report!("#   The faulting address is {:#x}.", unsafe { details.si_addr() } as usize),
        _ => report!("#   The signal was sent, not caused by a fault."),
    }
    match interruption.compiled_code() {
        Some((code, offset)) => {
            report!("# Running: compiled code of {} +{offset:#x}", printable(code.method));
            interruption.with_callers(|thread| print_stack("Its callers", thread));
        }
        None => {
            report!("# Running: {}", describe_native(interruption.address()));
            describe_work();
        }
    }
    std::process::abort()
}

/// The library and the nearest exported function.
fn describe_native(address: usize) -> String {
    // SAFETY: `dladdr` leaves each name null, or points it at a string of the library.
    unsafe {
        let mut place: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(address as *const _, &mut place);
        let text = |name: *const c_char| (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy());
        let function = text(place.dli_sname).map(|name| format!(" ({name})")).unwrap_or_default();
        let library = text(place.dli_fname).unwrap_or("no library".into());
        format!("{library} +{:#x}{function}", address - place.dli_fbase as usize)
    }
}

fn describe_work() {
    COMPILING.get().inspect(|method| report!("# Compiling: {}", printable(method.source_name())));
    // The interpreter records its frame only when it calls into the VM.
    let heading =
        |thread: &Thread| if thread.is_running() { "Java stack at the last call of the VM" } else { "Java stack" };
    with_current_thread(|thread| print_stack(heading(thread), thread));
}

fn print_stack(heading: &str, thread: &Thread) {
    for (depth, frame) in thread.java_frames().take(SHOWN_FRAMES + 1).enumerate() {
        if depth == 0 {
            report!("# {heading}:");
        }
        let line = if depth < SHOWN_FRAMES { merapi_classlib::describe_frame(frame) } else { "...".into() };
        report!("\t{}", printable(line.trim_start()));
    }
}
