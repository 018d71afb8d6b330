//! The logs of `-Xlog` and `-verbose`, in the line format that tools know from HotSpot.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::sync::Mutex;

use merapi_options::LogOutput;
use merapi_runtime::heap::{Outcome, Request};
use merapi_runtime::{abort_boot, vm};

pub struct Log {
    tags: &'static str,
    output: Mutex<Box<dyn Write + Send>>,
}

impl Log {
    /// Ends the process if the file cannot be written.
    pub fn open(tags: &'static str, output: &LogOutput) -> Log {
        let output: Box<dyn Write + Send> = match output {
            LogOutput::Stdout => Box::new(io::stdout()),
            LogOutput::Stderr => Box::new(io::stderr()),
            LogOutput::File(path) => {
                // Appending lets two logs share one file.
                let file = File::create(path).and_then(|_| File::options().append(true).open(path));
                let refuse = |error| abort_boot(format_args!("Error opening log file '{}': {error}", path.display()));
                Box::new(file.unwrap_or_else(refuse))
            }
        };
        Log { tags, output: Mutex::new(output) }
    }

    /// A line that cannot be written is dropped, so that the program goes on.
    pub fn write(&self, message: impl Display) {
        self.write_at(vm().started, message);
    }

    fn write_at(&self, started: std::time::Instant, message: impl Display) {
        let line = format!("[{:.3}s][info][{}] {message}\n", started.elapsed().as_secs_f64(), self.tags);
        let _ = self.output.lock().map(|mut output| output.write_all(line.as_bytes()));
    }
}

/// The cache is opened before there is a VM to tell the time.
pub fn for_cache(output: &LogOutput) -> merapi_runtime::cache::Log {
    let (log, started) = (Log::open("cache", output), std::time::Instant::now());
    Box::leak(Box::new(move |message: std::fmt::Arguments| log.write_at(started, message)))
}

/// `GC(3) Pause Young (Allocation Failure) 24M->2M(96M) 1.250ms`
pub fn describe_collection(request: Request, outcome: &Outcome) -> String {
    let number = outcome.before.young.count + outcome.before.full.count;
    let extent = if outcome.full { "Full" } else { "Young" };
    let cause = match request {
        Request::Allocation { .. } => "Allocation Failure",
        Request::LastResort { .. } => "Last Resort",
        Request::Young | Request::Full => "Requested",
    };
    let [before, after, size] =
        [outcome.before.used(), outcome.after.used(), outcome.after.committed()].map(|n| n >> 20);
    let milliseconds = outcome.pause.as_secs_f64() * 1000.0;
    format!("GC({number}) Pause {extent} ({cause}) {before}M->{after}M({size}M) {milliseconds:.3}ms")
}
