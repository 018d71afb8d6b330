//! What the command line asks for when the heap runs out, in HotSpot's order.

use std::ffi::OsStr;
use std::process::{self, Command};
use std::sync::atomic::{AtomicBool, Ordering};

use merapi_classlib::management;
use merapi_options::{HeapOptions, Stream, with_process_id};
use merapi_runtime::{Thread, report};

use crate::print;

/// HotSpot's status for `-XX:+ExitOnOutOfMemoryError`.
const EXIT_STATUS: i32 = 3;

pub fn react(thread: &mut Thread, options: &HeapOptions, message: &str) {
    static HAS_RUN_COMMAND: AtomicBool = AtomicBool::new(false);
    management::dump_heap_on_out_of_memory(thread, message);
    if let Some(command) = &options.out_of_memory_command
        && !HAS_RUN_COMMAND.swap(true, Ordering::Relaxed)
    {
        let line = with_process_id(OsStr::new(&*command.to_string_lossy())).display().to_string();
        print(
            Stream::Stdout,
            format_args!("# java.lang.OutOfMemoryError: {message}\n#   Executing /bin/sh -c \"{line}\"..."),
        );
        if let Err(error) = thread.blocking(|| Command::new("/bin/sh").arg("-c").arg(&line).status()) {
            report!("Merapi VM warning: Could not run {line}: {error}");
        }
    }
    if options.crash_on_out_of_memory {
        print(Stream::Stdout, format_args!("Aborting due to java.lang.OutOfMemoryError: {message}"));
        process::abort();
    }
    if options.exit_on_out_of_memory {
        print(Stream::Stdout, format_args!("Terminating due to java.lang.OutOfMemoryError: {message}"));
        process::exit(EXIT_STATUS);
    }
}
