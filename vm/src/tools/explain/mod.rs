//! `-XX:Explain`: keeps what happens to the chosen methods, as text, since their classes and code may not last.

mod bytecode;
mod report;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use merapi_jit::{Decision, Decline, Verdict};
use merapi_options::{MethodPattern, ToolOptions};
use merapi_runtime::code::CompiledCode;
use merapi_runtime::profile::Reason;
use merapi_runtime::{JavaFrame, Loader, Method, vm};
use parking_lot::Mutex;

/// A call that the compiler met.
struct Call {
    depth: usize,
    bci: u32,
    callee: String,
    verdict: Verdict,
}

struct Compilation {
    time: Duration,
    osr_bci: Option<u32>,
    /// The number and size of the code.
    outcome: Result<(u32, usize), Decline>,
    calls: Vec<Call>,
    /// The name of each pass with the text after it. The last is the machine code.
    stages: Vec<(String, String)>,
}

/// The code that was left, its method, the reason, and the place.
type Exit = (u32, String, Reason, String);

#[derive(Default)]
struct Story {
    compilations: Vec<Compilation>,
    /// Each other method whose compilation met a call of this one, and what became of the call.
    callers: Vec<(String, Verdict)>,
    /// Each with its first time, and its count.
    exits: BTreeMap<Exit, (Duration, u64)>,
    /// By the number of the code.
    retirements: BTreeMap<u32, Duration>,
    lines: Vec<bytecode::Line>,
    interpreted_calls: u32,
}

static PATTERN: OnceLock<&'static MethodPattern> = OnceLock::new();
/// By the method's name with its signature.
static STORIES: Mutex<BTreeMap<String, Story>> = Mutex::new(BTreeMap::new());

pub fn path(options: &ToolOptions) -> &Path {
    options.explain_file.as_deref().unwrap_or("merapi-explain.html".as_ref())
}

pub fn start(pattern: &'static MethodPattern) {
    PATTERN.get_or_init(|| pattern);
}

pub fn is_on() -> bool {
    PATTERN.get().is_some()
}

pub fn covers(method: &Method) -> bool {
    PATTERN.get().is_some_and(|pattern| pattern.matches(&method.to_string()))
}

fn tell(method: &Method, event: impl FnOnce(&mut Story)) {
    if covers(method) {
        event(STORIES.lock().entry(method.source_name()).or_default());
    }
}

pub fn compiled(
    method: &'static Method,
    osr_bci: Option<u32>,
    outcome: Result<&CompiledCode, Decline>,
    decisions: &[Decision],
    stages: Option<Vec<(String, String)>>,
) {
    for call in decisions.iter().filter(|call| call.callee != method && outcome.is_ok()) {
        let caller = (method.source_name(), call.verdict);
        tell(call.callee, |story| story.callers.extend(Some(caller).filter(|new| !story.callers.contains(new))));
    }
    let Some(stages) = stages else { return };
    let calls = decisions.iter().map(|call| Call {
        depth: call.depth,
        bci: call.bci,
        callee: call.callee.source_name(),
        verdict: call.verdict,
    });
    let (time, outcome) = (vm().started.elapsed(), outcome.map(|code| (code.number, code.size)));
    tell(method, |story| {
        story.compilations.push(Compilation { time, osr_bci, outcome, calls: calls.collect(), stages })
    });
}

/// An exit belongs to the method that was compiled, and to the inlined one that it is in.
pub fn deoptimized(code: &CompiledCode, reason: Reason, at: JavaFrame) {
    let count = |story: &mut Story| {
        let line = at.method.line_at(at.bci).map(|line| format!(", line {line}")).unwrap_or_default();
        let exit = (code.number, code.method.to_string(), reason, format!("{} at {}{line}", at.method, at.bci));
        story.exits.entry(exit).or_insert((vm().started.elapsed(), 0)).1 += 1;
    };
    tell(code.method, count);
    if at.method != code.method {
        tell(at.method, count);
    }
}

pub fn retired(code: &CompiledCode) {
    tell(code.method, |story| _ = story.retirements.insert(code.number, vm().started.elapsed()));
}

/// The page, if one was asked for.
pub fn finish() -> Option<String> {
    PATTERN.get()?;
    Loader::for_each(|loader| {
        for method in loader.defined_classes().iter().flat_map(|class| class.methods) {
            tell(method, |story| {
                let calls = merapi_interpreter::profile_of(method).map_or(0, |profile| profile.invocations);
                // Of several classes with one name, the page shows the busiest.
                if calls >= story.interpreted_calls {
                    (story.lines, story.interpreted_calls) = (bytecode::lines(method), calls);
                }
            });
        }
    });
    let stories = STORIES.lock();
    if stories.is_empty() {
        merapi_runtime::report!("Merapi VM warning: No loaded method matches -XX:Explain");
    }
    Some(report::write(&stories))
}
