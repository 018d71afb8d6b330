//! The options for agents, and for looking inside a run.

use std::ffi::OsString;
use std::path::PathBuf;

use super::Form::{Operand, Prefix, Setting, Toggle};
use super::{Section, define, store};
use crate::error::{Outcome, UsageError};
use crate::options::{Action, MethodPattern, Options};
use crate::value::{Value, with_process_id};

#[derive(Clone, Debug, Default)]
pub struct ToolOptions {
    /// What follows each `-javaagent:`, which is `jar` or `jar=options`.
    pub agents: Vec<OsString>,
    pub refuses_attach: bool,
    /// Unless this is set, JDK 21 and later warn of an agent that is loaded into the running VM.
    pub admits_late_agents: Option<bool>,
    pub profile: Option<PathBuf>,
    pub explain: Option<MethodPattern>,
    pub explain_file: Option<PathBuf>,
    pub perf_map: bool,
}

fn add_agent(options: &mut Options, agent: Value) -> Outcome {
    options.tools.agents.push(agent.text.into());
    options.properties.append("jdk.module.addmods", "java.instrument".as_ref())
}

fn report_file(name: Value) -> Outcome<Option<PathBuf>> {
    Ok(Some(with_process_id(name.text).into()))
}

/// `Class.method` or `Class::method`, where the class may lack its package.
fn explained_methods(name: Value) -> Outcome<Option<MethodPattern>> {
    let text = name.text.to_string_lossy();
    match text.split_once("::").or_else(|| text.rsplit_once('.')) {
        Some((class, method)) if !class.is_empty() && !method.is_empty() => {
            Ok(Some(MethodPattern(format!("{class}::{method},*.{class}::{method}"))))
        }
        _ => Err(UsageError::vm(format!("{} names no method: write Class.method", name.argument.display()))),
    }
}

#[rustfmt::skip]
pub const TOOLS: Section = Section { title: "Tools", definitions: &[
    define("--make-jdk", " <directory>", "Make a JAVA_HOME whose java, javac and other tools run on Merapi.",
        Operand { missing: "a directory", apply: |launcher, home| launcher.query = Some(Action::MakeJdk(home.into())) }),
    define("-javaagent:", "<jar>[=<options>]", "Run a Java agent.", Prefix(add_agent)),
    define("DisableAttachMechanism", "", "Let no other process load an agent or ask for a thread dump.",
        Toggle(|options, on| options.tools.refuses_attach = on)),
    define("EnableDynamicAgentLoading", "", "Let agents be loaded into the running VM, with no warning.",
        Toggle(|options, on| options.tools.admits_late_agents = Some(on))),
    define("Profile", "<file>", "Write a flame graph to an .html file, or collapsed stacks to any other.",
        Setting(|options, file| store(&mut options.tools.profile, report_file(file)))),
    define("Explain", "<class>.<method>", "Write a page that shows the method's way through the VM.",
        Setting(|options, name| store(&mut options.tools.explain, explained_methods(name)))),
    define("ExplainFile", "<file>", "Where that page goes. The default is merapi-explain.html.",
        Setting(|options, file| store(&mut options.tools.explain_file, report_file(file)))),
    define("PerfMap DumpPerfMapAtExit", "", "Name compiled methods for perf, in /tmp/perf-<pid>.map.",
        Toggle(|options, on| options.tools.perf_map = on)),
]};
