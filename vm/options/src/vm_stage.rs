//! The VM stage: applies one-word options, from the environment and the launcher, and checks them against each other.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use crate::argument_file;
use crate::environment::{Environment, split_words};
use crate::error::{Outcome, UsageError};
use crate::options::{Collector, HeapOptions, Options};
use crate::table::{self, Form};
use crate::text::Text;
use crate::value::Value;

pub const OPTIONS_FILE: &str = "-XX:VMOptionsFile=";
pub const IGNORE_UNRECOGNIZED: &str = "-XX:+IgnoreUnrecognizedVMOptions";
const LOW_PAUSE_MILLIS: u32 = 5;

pub fn read(from_launcher: Vec<OsString>, environment: &Environment, options: &mut Options) -> Outcome {
    let first = variable("JAVA_TOOL_OPTIONS", environment.java_tool_options.as_deref(), options)?;
    let last = variable("_JAVA_OPTIONS", environment.overriding_java_options.as_deref(), options)?;
    let mut arguments = Vec::new();
    for argument in first.into_iter().chain(from_launcher).chain(last) {
        match argument.after(OPTIONS_FILE) {
            Some(path) => arguments.extend(words(OsStr::from_bytes(&argument_file::read(path)?), path)?),
            None => arguments.push(argument),
        }
    }
    let lenient = arguments.iter().any(|argument| argument == IGNORE_UNRECOGNIZED);
    options.properties.set("java.class.path", "");
    for argument in arguments {
        if !apply(&argument, options)? && !lenient {
            unrecognized(&argument, options)?;
        }
        if !["-Djava.class.path", "-Dsun.java.command", "-Dsun.java.launcher"].iter().any(|own| argument.begins(own)) {
            options.vm_arguments.push(argument);
        }
    }
    check_heap(&options.heap)?;
    if let Some(Collector::LowPause(name)) = options.heap.collector() {
        let target = *options.heap.pause_target_millis.get_or_insert(LOW_PAUSE_MILLIS);
        options.warn(format_args!(
            "Using the garbage-first collector with a pause target of {target} ms in place of {name}"
        ));
    }
    Ok(())
}

fn variable(name: &str, text: Option<&OsStr>, options: &mut Options) -> Outcome<Vec<OsString>> {
    let Some(text) = text.filter(|text| !text.is_empty()) else { return Ok(Vec::new()) };
    options.notices.push(format!("Picked up {name}: {}", text.display()));
    words(text, name.as_ref())
}

fn words(text: &OsStr, origin: &OsStr) -> Outcome<Vec<OsString>> {
    split_words(text).ok_or_else(|| UsageError::vm(format!("Unmatched quote in {}", origin.display())))
}

/// Returns whether the argument is a VM option.
fn apply(argument: &OsStr, options: &mut Options) -> Outcome<bool> {
    let Some((form, attached)) = table::find(argument) else { return Ok(false) };
    let setting = argument.after("-XX:").unwrap_or_default();
    let has_sign = setting.begins("+") || setting.begins("-");
    let misuse =
        |cause: &str| Err(UsageError::vm(format!("{cause} VM option '{}'", table::unsigned(setting).display())));
    match (form, attached) {
        (Form::Word(apply), _) => apply(options),
        (Form::Prefix(apply), Some(text)) => apply(options, Value { argument, text })?,
        (Form::Modules { apply, .. }, Some(text)) => apply(&mut options.properties, text)?,
        (Form::Toggle(_), _) if !has_sign => return misuse("Missing +/- setting for"),
        (Form::Toggle(apply), None) => apply(options, setting.begins("+")),
        (Form::Setting(_), _) if has_sign => return misuse("Unexpected +/- setting in"),
        (Form::Setting(apply), Some(text)) => apply(options, Value { argument, text })?,
        (Form::Toggle(_) | Form::Setting(_), _) => return misuse("Improperly specified"),
        (Form::Ignored, _) => {}
        (Form::Refused(_), _) if setting.begins("-") => {}
        (Form::Refused(reason), _) => {
            return Err(UsageError::vm(format!("{} is not supported: {reason}", argument.display())));
        }
        _ => return Ok(false),
    }
    Ok(true)
}

/// Launch scripts carry all sorts of HotSpot flags, so a well-formed one costs a warning and not the run.
fn unrecognized(argument: &OsStr, options: &mut Options) -> Outcome {
    let Some(setting) = argument.after("-XX:") else {
        return Err(UsageError::vm(format!("Unrecognized option: {}", argument.display())));
    };
    let flag = table::unsigned(setting);
    let name = if flag.len() < setting.len() { Some(flag) } else { flag.cut(b'=').map(|(name, _)| name) };
    let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    if !name.is_some_and(|name| !name.is_empty() && name.as_bytes().iter().all(is_name_byte)) {
        return Err(UsageError::vm(format!("Unrecognized VM option '{}'", flag.display())));
    }
    options.warn_ignored(argument);
    Ok(())
}

fn check_heap(heap: &HeapOptions) -> Outcome {
    let cause = match (heap.initial_size, heap.maximum_size) {
        (_, Some(maximum)) if maximum < 2 << 20 => "Too small maximum heap",
        (Some(initial), _) if initial < 1 << 20 => "Too small initial heap",
        (Some(initial), Some(maximum)) if initial > maximum => {
            "Initial heap size set to a larger value than the maximum heap size"
        }
        _ if heap.max_tenuring_threshold.is_some_and(|maximum| heap.initial_tenuring_threshold > Some(maximum)) => {
            "InitialTenuringThreshold must be less than or equal to MaxTenuringThreshold"
        }
        _ if heap.collectors.len() > 1 => "Multiple garbage collectors selected",
        _ => return Ok(()),
    };
    Err(UsageError::initialization(cause))
}
