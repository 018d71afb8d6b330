//! The logs of `-Xlog` and `-verbose`, in the line format that tools know from HotSpot.

use std::ffi::CStr;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use merapi_options::{Decorator, LogOutput, Options, with_process_id};
use merapi_runtime::abort_boot;
use merapi_runtime::clock::since_epoch;

const KEPT_LOGS: u32 = 5;

/// When the first log was opened. That of the cache is written before there is a VM to tell the time.
static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

pub struct Log {
    tags: &'static str,
    decorators: &'static [Decorator],
    output: Mutex<Box<dyn Write + Send>>,
}

impl Log {
    /// Ends the process if the file cannot be written.
    pub fn open(tags: &'static str, output: &LogOutput, options: &'static Options) -> Log {
        LazyLock::force(&STARTED);
        let decorators = options.log_decorators.of(output);
        let output: Box<dyn Write + Send> = match output {
            LogOutput::Stdout => Box::new(io::stdout()),
            LogOutput::Stderr => Box::new(io::stderr()),
            LogOutput::File(path) => {
                let path = expand(path);
                set_aside(&path);
                // Appending lets two logs share one file.
                let file = File::options().append(true).create(true).open(&path);
                let refuse = |error| abort_boot(format_args!("Error opening log file '{}': {error}", path.display()));
                Box::new(file.unwrap_or_else(refuse))
            }
        };
        Log { tags, decorators, output: Mutex::new(output) }
    }

    /// A line that cannot be written is dropped, so that the program goes on.
    pub fn write(&self, message: impl Display) {
        let prefix: String = self.decorators.iter().map(|&decorator| format!("[{}]", self.show(decorator))).collect();
        let line = format!("{prefix}{}{message}\n", if prefix.is_empty() { "" } else { " " });
        let _ = self.output.lock().map(|mut output| output.write_all(line.as_bytes()));
    }

    fn show(&self, decorator: Decorator) -> String {
        let (uptime, now) = (STARTED.elapsed(), since_epoch());
        let date = |is_local| {
            let [time, zone] = [c"%FT%T", c"%z"].map(|pattern| calendar(now, pattern, is_local));
            format!("{time}.{:03}{zone}", now.subsec_millis())
        };
        match decorator {
            Decorator::Time => date(true),
            Decorator::UtcTime => date(false),
            Decorator::Uptime => format!("{:.3}s", uptime.as_secs_f64()),
            Decorator::TimeMillis => format!("{}ms", now.as_millis()),
            Decorator::UptimeMillis => format!("{}ms", uptime.as_millis()),
            Decorator::UptimeNanos => format!("{}ns", uptime.as_nanos()),
            Decorator::Pid => std::process::id().to_string(),
            // SAFETY: the call has no precondition.
            Decorator::Tid => unsafe { libc::gettid() }.to_string(),
            Decorator::Level => "info".to_owned(),
            Decorator::Tags => self.tags.to_owned(),
        }
    }
}

pub fn for_cache(output: &LogOutput, options: &'static Options) -> merapi_runtime::cache::Log {
    let log = Log::open("cache", output, options);
    Box::leak(Box::new(move |message: std::fmt::Arguments| log.write(message)))
}

/// Keeps the log of an earlier run, under the number that is free or was used longest ago.
fn set_aside(path: &Path) {
    static IN_USE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    let Ok(mut in_use) = IN_USE.lock() else { return };
    if !in_use.iter().any(|known| known == path) && path.symlink_metadata().is_ok_and(|old| old.is_file()) {
        let names = (0..KEPT_LOGS).map(|number| path.with_added_extension(number.to_string()));
        let oldest = names.min_by_key(|name| name.metadata().and_then(|old| old.modified()).ok());
        oldest.map(|name| fs::rename(path, name));
    }
    in_use.push(path.into());
}

/// In a file's name, `%p` is the process id and `%t` the time.
fn expand(name: &Path) -> PathBuf {
    let name = with_process_id(name.as_os_str());
    let now = calendar(since_epoch(), c"%F_%H-%M-%S", true);
    name.to_str().map_or_else(|| name.clone().into(), |name| name.replace("%t", &now).into())
}

/// Formats a time with `strftime`.
fn calendar(since_epoch: Duration, pattern: &CStr, is_local: bool) -> String {
    let (seconds, mut text) = (since_epoch.as_secs() as i64, [0_u8; 64]);
    // SAFETY: zeroes are a valid `tm`, and each call writes only within what it is given.
    let length = unsafe {
        let mut fields = std::mem::zeroed();
        (if is_local { libc::localtime_r } else { libc::gmtime_r })(&seconds, &mut fields);
        libc::strftime(text.as_mut_ptr().cast(), text.len(), pattern.as_ptr(), &fields)
    };
    String::from_utf8_lossy(&text[..length]).into_owned()
}
