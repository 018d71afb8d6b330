//! Looking inside a run: the profiler, `-XX:Explain` and the map for `perf`. Each hears of events from here.

mod explain;
mod perf_map;
mod profile;

use std::cell::RefCell;
use std::fmt::Display;
use std::fs::File;
use std::path::Path;

pub use explain::{deoptimized, retired};
use merapi_jit::{Decision, Decline};
use merapi_options::ToolOptions;
use merapi_runtime::code::CompiledCode;
use merapi_runtime::{Method, abort_boot};
pub use perf_map::installed;
pub use profile::{collected, is_profiling};

use crate::crash;

/// Ends the process if a report could not be written, since finding out at the end would waste the run.
pub fn start(options: &'static ToolOptions) {
    let explanation = options.explain.as_ref().map(|pattern| (pattern, explain::path(options)));
    for path in options.profile.as_deref().into_iter().chain(explanation.map(|(_, path)| path)) {
        File::create(path).unwrap_or_else(|error| abort_boot(format_args!("Cannot write {}: {error}", path.display())));
    }
    explanation.inspect(|(pattern, _)| explain::start(pattern));
    options.profile.as_ref().inspect(|_| profile::start());
    if options.perf_map {
        perf_map::start();
    }
}

pub fn finish(options: &ToolOptions) {
    options.profile.as_deref().inspect(|path| write(path, &profile::finish(path)));
    explain::finish().inspect(|page| write(explain::path(options), page));
}

fn write(path: &Path, text: &str) {
    if let Err(error) = std::fs::write(path, text) {
        merapi_runtime::report!("Merapi VM warning: Could not write {}: {error}", path.display());
    }
}

/// A name from a class file, for a format in which a line is a record.
pub fn printable(name: impl Display) -> String {
    name.to_string().replace(char::is_control, "?")
}

/// A page with the style that both reports share. It can load nothing.
fn page(title: &str, body: &str) -> String {
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n\
         <title>{}</title>\n<style>\n{}</style>\n{body}</html>\n",
        html_escape::encode_text(title),
        include_str!("page.css"),
    )
}

/// Watches one compilation on the current thread.
pub struct Watch {
    method: &'static Method,
    osr_bci: Option<u32>,
    decisions: RefCell<Vec<Decision>>,
    /// The text after each pass, if the method is to be explained.
    stages: Option<RefCell<Vec<(String, String)>>>,
}

impl Watch {
    pub fn begin(method: &'static Method, osr_bci: Option<u32>) -> Watch {
        crash::COMPILING.set(Some(method));
        Watch { method, osr_bci, decisions: RefCell::default(), stages: explain::covers(method).then(RefCell::default) }
    }

    pub fn wants_passes(&self) -> bool {
        self.stages.is_some()
    }

    pub fn after_pass(&self, pass: &str, text: &str) {
        self.stages.as_ref().inspect(|stages| stages.borrow_mut().push((pass.into(), text.into())));
    }

    pub fn decided(&self, decision: Decision) {
        self.decisions.borrow_mut().extend(explain::is_on().then_some(decision));
    }

    /// Hands the outcome on.
    pub fn end(&self, outcome: Result<&'static CompiledCode, Decline>) -> Result<&'static CompiledCode, Decline> {
        crash::COMPILING.set(None);
        let stages = self.stages.as_ref().map(RefCell::take);
        explain::compiled(self.method, self.osr_bci, outcome, &self.decisions.take(), stages);
        outcome
    }
}
