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

/// `-verbose[:class|gc]`
pub(crate) fn verbose(options: &mut Options, subsystem: Value) -> Outcome {
    match subsystem.text.to_str() {
        Some("" | ":class") => {
            (options.class_log, options.unload_log) = (Some(LogOutput::Stdout), Some(LogOutput::Stdout))
        }
        Some(":gc") => options.gc_log = Some(LogOutput::Stdout),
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
        let log = (tags != "disable" && matches!(level, "info" | "debug" | "trace")).then(|| output.clone());
        if matches!(tags, "all" | "disable" | "class*" | "class+unload" | "class+unload*") {
            options.unload_log = log.clone();
        }
        match tags {
            "class+unload" | "class+unload*" => {}
            "all" | "disable" => (options.gc_log, options.class_log) = (log.clone(), log),
            "gc" | "gc*" => options.gc_log = log,
            "class+load" | "class+load*" | "class*" => options.class_log = log,
            "cache" | "cache*" => options.cache_log = log,
            _ if log.is_none() => {}
            _ => continue,
        }
        understood = true;
    }
    if !understood {
        options.warn_ignored(configuration.argument);
    }
    Ok(())
}
