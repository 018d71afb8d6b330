//! The page of `-XX:Explain`. Text reaches it only through [`Html::element`], which escapes it.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};
use std::time::Duration;

use merapi_jit::Verdict;
use merapi_runtime::profile::Reason;

use super::{Compilation, Story};
use crate::tools::page;

#[derive(Default)]
struct Html(String);

impl Html {
    /// `tag` may have attributes.
    fn within(&mut self, tag: &'static str, content: impl FnOnce(&mut Html)) {
        let _ = write!(self.0, "<{tag}>");
        content(self);
        let _ = write!(self.0, "</{}>", tag.split(' ').next().unwrap_or(tag));
    }

    fn element(&mut self, tag: &'static str, text: impl Display) {
        self.within(tag, |html| _ = html_escape::encode_text_to_string(text.to_string(), &mut html.0));
    }

    fn table<T>(&mut self, headings: &[&str], rows: impl IntoIterator<Item = T>, cells: impl Fn(&mut Html, T)) {
        self.within("table", |html| {
            html.within("tr", |html| headings.iter().for_each(|heading| html.element("th", heading)));
            rows.into_iter().for_each(|row| html.within("tr", |html| cells(html, row)));
        });
    }
}

const NUMBER: &str = "td class=number";
const CODE: &str = "td class=code";
const NOTE: &str = "p class=quiet";

pub(super) fn write(stories: &BTreeMap<String, Story>) -> String {
    let mut html = Html::default();
    for (name, story) in stories {
        html.within("section", |html| {
            html.element("h1", name);
            interpretation(html, story);
            story.compilations.iter().for_each(|each| compilation(html, each, story));
            callers(html, story);
            exits(html, story);
        });
    }
    if stories.is_empty() {
        html.element("p", "No loaded method matches -XX:Explain.");
    }
    page(stories.keys().next().map_or("Explain", String::as_str), &html.0)
}

fn moment(time: Duration) -> String {
    format!("{} ms", time.as_millis())
}

fn interpretation(html: &mut Html, story: &Story) {
    html.element("h2", "In the interpreter");
    let (calls, compilations) = (story.interpreted_calls, story.compilations.len());
    html.element(NOTE, format_args!("Calls: {calls}. Compilations: {compilations}. Compiled code adds to no count."));
    html.table(&["Line", "bci", "Bytecode", "Operation", "Quickened to", "Profile"], &story.lines, |html, line| {
        html.element("td class='number quiet'", line.source_line.map(|line| line.to_string()).unwrap_or_default());
        html.element(NUMBER, line.bci);
        for text in [&line.instruction, &line.operation, line.quick_form.as_deref().unwrap_or_default(), &line.profile]
        {
            html.element(CODE, text);
        }
    });
}

fn verdict(html: &mut Html, verdict: Verdict) {
    html.within("td", |html| match verdict {
        Verdict::Inlined => html.element("span class='tag tier2'", "inlined"),
        Verdict::Intrinsic => html.element("span class='tag tier1'", "intrinsic"),
        Verdict::Called(reason) => {
            html.element("span class='tag tier0'", "called");
            html.element("span", reason);
        }
    });
}

fn compilation(html: &mut Html, compilation: &Compilation, story: &Story) {
    let entry = compilation.osr_bci.map(|bci| format!(", entered at the loop at {bci}")).unwrap_or_default();
    let made = moment(compilation.time);
    match compilation.outcome {
        Ok((number, size)) => {
            let fate = story.retirements.get(&number).map(|&time| format!("retired at {}", moment(time)));
            html.element("h2", format_args!("Code {number}{entry}"));
            html.element(
                NOTE,
                format_args!("{size} bytes, made at {made}, {}.", fate.unwrap_or("still in use".into())),
            );
        }
        Err(why) => html.element("h2", format_args!("Declined at {made}{entry}: {why}")),
    }
    if !compilation.calls.is_empty() {
        html.table(&["bci", "Call", "Decision"], &compilation.calls, |html, call| {
            html.element(NUMBER, call.bci);
            html.element(CODE, format_args!("{}{}", "\u{2502}\u{a0}".repeat(call.depth), call.callee));
            verdict(html, call.verdict);
        });
    }
    html.element("h3", "Passes");
    for (pass, text) in &compilation.stages {
        let title = if pass == "lowering" { "Machine code".into() } else { format!("IR after {pass}") };
        html.within(if pass == "final" { "details open" } else { "details" }, |html| {
            html.element("summary", format_args!("{title} ({} lines)", text.lines().count()));
            html.element("pre", text);
        });
    }
}

fn callers(html: &mut Html, story: &Story) {
    if !story.callers.is_empty() {
        html.element("h2", "In the code of other methods");
        html.table(&["Compiled method", "Decision"], &story.callers, |html, (caller, decision)| {
            html.element(CODE, caller);
            verdict(html, *decision);
        });
    }
}

fn meaning(reason: Reason) -> &'static str {
    match reason {
        Reason::Poll => "a safepoint; the code stays",
        Reason::Allocation => "a collection was due; the code stays",
        Reason::Contention => "a monitor was in use; the code stays",
        Reason::Stress => "-XX:StressDeopt",
        Reason::Unreached => "a path that had never run",
        Reason::Unresolved => "a class, field or method was not ready",
        Reason::Check => "a null, bounds, cast, store or division check failed",
        Reason::Speculation => "another class or value than the profile showed",
        Reason::Predicate => "a check that was moved out of its loop failed",
        Reason::Exception => "a call threw for the first time",
        Reason::Assumption => "the code was retired during a call",
    }
}

fn exits(html: &mut Html, story: &Story) {
    html.element("h2", "Deoptimisations");
    if story.exits.is_empty() {
        return html.element(NOTE, "None.");
    }
    let mut exits: Vec<_> = story.exits.iter().collect();
    exits.sort_by_key(|(_, (first, _))| first);
    html.table(&["First", "Count", "Code", "Place", "Reason"], exits, |html, (exit, &(first, count))| {
        let (number, method, reason, place) = exit;
        html.element(NUMBER, moment(first));
        html.element(NUMBER, count);
        html.element(CODE, format_args!("{number} ({method})"));
        html.element(CODE, place);
        html.element("td", format_args!("{reason:?}: {}", meaning(*reason)));
    });
}
