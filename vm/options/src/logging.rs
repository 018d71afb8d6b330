//! `-verbose` and `-Xlog`. Merapi has three logs: collections, class loading and class unloading.

use std::path::PathBuf;

use crate::error::Outcome;
use crate::options::Options;
use crate::value::Value;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LogOutput {
    Stdout,
    Stderr,
    File(PathBuf),
}

/// What may stand in brackets at the start of a line, in the order in which it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decorator {
    Time,
    UtcTime,
    Uptime,
    TimeMillis,
    UptimeMillis,
    UptimeNanos,
    Pid,
    Tid,
    Level,
    Tags,
}

const DECORATOR_NAMES: [(Decorator, [&str; 2]); 10] = [
    (Decorator::Time, ["time", "t"]),
    (Decorator::UtcTime, ["utctime", "utc"]),
    (Decorator::Uptime, ["uptime", "u"]),
    (Decorator::TimeMillis, ["timemillis", "tm"]),
    (Decorator::UptimeMillis, ["uptimemillis", "um"]),
    (Decorator::UptimeNanos, ["uptimenanos", "un"]),
    (Decorator::Pid, ["pid", "p"]),
    (Decorator::Tid, ["tid", "ti"]),
    (Decorator::Level, ["level", "l"]),
    (Decorator::Tags, ["tags", "tg"]),
];

/// The decorators that were chosen for each output. The last choice counts.
#[derive(Clone, Debug, Default)]
pub struct Decorators(Vec<(LogOutput, Vec<Decorator>)>);

impl Decorators {
    pub fn of(&self, output: &LogOutput) -> &[Decorator] {
        let chosen = self.0.iter().rfind(|(other, _)| other == output);
        chosen.map_or(&[Decorator::Uptime, Decorator::Level, Decorator::Tags], |(_, decorators)| decorators)
    }
}

fn decorate(options: &mut Options, output: &LogOutput, list: &str) {
    let asked: Vec<&str> = list.split(',').filter(|&name| name != "none").collect();
    for name in asked.iter().filter(|name| !DECORATOR_NAMES.iter().any(|(_, names)| names.contains(name))) {
        options.warn(format_args!("Ignoring the log decorator '{name}', which Merapi does not have"));
    }
    let chosen = DECORATOR_NAMES.iter().filter(|(_, names)| names.iter().any(|name| asked.contains(name)));
    options.log_decorators.0.push((output.clone(), chosen.map(|&(decorator, _)| decorator).collect()));
}

/// A log has one output. A file wins over a stream, and turning off another output leaves it alone.
fn direct(log: &mut Option<LogOutput>, output: &LogOutput, is_on: bool) {
    if !is_on {
        log.take_if(|present| present == output);
    } else if matches!(output, LogOutput::File(_)) || !matches!(log, Some(LogOutput::File(_))) {
        *log = Some(output.clone());
    }
}

/// `-verbose[:class|gc]`
pub(crate) fn verbose(options: &mut Options, subsystem: Value) -> Outcome {
    match subsystem.text.to_str() {
        Some("" | ":class") => {
            direct(&mut options.class_log, &LogOutput::Stdout, true);
            direct(&mut options.unload_log, &LogOutput::Stdout, true);
        }
        Some(":gc") => direct(&mut options.gc_log, &LogOutput::Stdout, true),
        _ => options.warn_ignored(subsystem.argument),
    }
    Ok(())
}

/// `-Xlog[:selections[:output[:decorators[:output-options]]]]`
pub(crate) fn configure(options: &mut Options, configuration: Value) -> Outcome {
    let text = configuration.text.to_string_lossy();
    let mut parts = text.split(':').skip(1);
    let selections = parts.next().filter(|selections| !selections.is_empty()).unwrap_or("all");
    let output = match parts.next().unwrap_or_default() {
        "" | "stdout" => LogOutput::Stdout,
        "stderr" => LogOutput::Stderr,
        file => LogOutput::File(file.strip_prefix("file=").unwrap_or(file).trim_matches('"').into()),
    };
    parts.next().filter(|list| !list.is_empty()).inspect(|list| decorate(options, &output, list));
    let mut understood = false;
    for selection in selections.split(',') {
        let (tags, level) = selection.split_once('=').unwrap_or((selection, "info"));
        let is_on = matches!(level, "info" | "debug" | "trace");
        let Options { gc_log, class_log, unload_log, cache_log, .. } = options;
        let logs = match tags {
            "all" => vec![gc_log, class_log, unload_log],
            "gc" | "gc*" => vec![gc_log],
            "class*" => vec![class_log, unload_log],
            "class+load" | "class+load*" => vec![class_log],
            "class+unload" | "class+unload*" => vec![unload_log],
            "cache" | "cache*" => vec![cache_log],
            "disable" => {
                (*gc_log, *class_log, *unload_log, *cache_log) = (None, None, None, None);
                Vec::new()
            }
            _ if !is_on => Vec::new(),
            _ => continue,
        };
        logs.into_iter().for_each(|log| direct(log, &output, is_on));
        understood = true;
    }
    if !understood {
        options.warn_ignored(configuration.argument);
    }
    Ok(())
}
