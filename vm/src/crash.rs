//! What the user sees when the VM finds that it has gone wrong.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::io::{self, Write};

/// After the hook, the process aborts.
pub fn install_hook() {
    std::panic::set_hook(Box::new(|panic| {
        let (version, thread) = (env!("CARGO_PKG_VERSION"), std::thread::current());
        let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
        let backtrace = Backtrace::capture();
        let detail = match backtrace.status() {
            BacktraceStatus::Captured => backtrace.to_string(),
            _ => "# Run with RUST_BACKTRACE=1 to see the VM's own frames.".into(),
        };
        let _ = writeln!(
            io::stderr(),
            "# Internal error in Merapi {version}{place}, in thread \"{}\":\n#   {}\n\
             # This is a fault of the VM, not of the program.\n{detail}",
            thread.name().unwrap_or("native"),
            panic.payload_as_str().unwrap_or("no message"),
        );
    }));
}
