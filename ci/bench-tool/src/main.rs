//! `ci/bench`: measures Java programs on two JVMs and says whether the second has regressed.

mod compare;
mod counts;
mod format;
mod jvm;
mod machine;
mod options;
mod process;
mod program;
mod report;
mod results;
mod runner;
mod statistics;
mod suite;
mod summary;
mod trials;
mod verdict;
mod workspace;

use std::collections::BTreeSet;
use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use argh::FromArgs;

use compare::Limits;
use jvm::Jvm;
use options::{Command, Options};
use results::Results;
use runner::Side;
use suite::{Filter, Suite};
use workspace::Workspace;

/// How a command ended, as its exit status.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Status {
    Passed = 0,
    Regressed = 1,
    Failed = 2,
}

fn main() -> ExitCode {
    let status = run().unwrap_or_else(|error| {
        eprintln!("bench: {}", format::printable(&format!("{error:#}")));
        Status::Failed
    });
    ExitCode::from(status as u8)
}

fn run() -> Result<Status> {
    let arguments: Vec<String> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    // `argh::from_env` would exit with 1 on a bad option, which here means a regression.
    let options = match Options::from_args(&["ci/bench"], &arguments) {
        Ok(options) => options,
        Err(exit) => {
            ensure!(exit.status.is_ok(), "{}", exit.output.trim_end());
            print(&exit.output)?;
            return Ok(Status::Passed);
        }
    };
    match options.command {
        Command::Compare(options) => compare(&options),
        Command::Counts(options) => counts::run(&options),
        Command::List(options) => list(&options),
        Command::Show(options) => command(&options),
        Command::Report(options) => report(&options),
        Command::Trials(options) => trials::run(&options),
        Command::Slow(options) => trials::run_slowly(&options),
    }
}

/// Writes to standard output. A reader that has gone, such as `head`, is no error.
fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(format::printable(text).as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

fn compare(options: &options::Compare) -> Result<Status> {
    let suite = Suite::load(options.suite.as_deref())?;
    let tag = options.quick.then_some(suite::QUICK_TAG);
    let benchmarks = suite.select(&Filter { words: &options.filter, skip: &options.skip, tag })?;
    let defaults = if options.quick { Limits::QUICK } else { Limits::FULL };
    let limits = Limits {
        time: options.time.map_or(defaults.time, Duration::from_secs),
        min_pairs: options.min_pairs.unwrap_or(defaults.min_pairs),
        max_pairs: options.max_pairs.unwrap_or(defaults.max_pairs),
    };
    limits.check()?;

    let workspace = Workspace::open()?;
    let folder = options.output.clone().unwrap_or_else(|| workspace.folder("results"));
    workspace::create_folder(&folder)?;
    let side = |jvm: &str, root: &Option<_>| {
        let root = suite.root(root.as_ref())?;
        Side::prepare(Jvm::find(jvm, &workspace)?, root, &benchmarks, &workspace)
    };
    let sides = [side(&options.base, &options.base_root)?, side(&options.new, &options.new_root)?];
    let results = compare::run(&benchmarks, &sides, limits, &workspace);
    print(&report::terminal(&results))?;
    report::save(&results, &folder)?;
    eprintln!("Saved results.json, report.md and report.html in {}", folder.display());
    Ok(results.status())
}

fn list(options: &options::List) -> Result<Status> {
    let suite = Suite::load(options.suite.as_deref())?;
    let tag = options.quick.then_some(suite::QUICK_TAG);
    let benchmarks = if options.filter.is_empty() && tag.is_none() {
        suite.benchmarks.iter().collect()
    } else {
        suite.select(&Filter { words: &options.filter, skip: &[], tag })?
    };
    if options.packages {
        let packages: BTreeSet<_> = benchmarks.iter().flat_map(|benchmark| &benchmark.program.packages).collect();
        print(&packages.iter().map(|package| format!("{package}\n")).collect::<String>())?;
    } else {
        let rows = benchmarks.iter().map(|benchmark| {
            let gate: Vec<_> = benchmark.gate.iter().map(|(metric, limit)| format!("{metric} {}%", limit.0)).collect();
            let optional = if benchmark.optional { "optional" } else { "" };
            vec![benchmark.name.clone(), gate.join(", "), benchmark.tags.join(" "), optional.into()]
        });
        print(&format::columns(&rows.collect::<Vec<_>>(), 0..0))?;
    }
    Ok(Status::Passed)
}

fn command(options: &options::ShowCommand) -> Result<Status> {
    let suite = Suite::load(options.suite.as_deref())?;
    let benchmark = suite.benchmark(&options.name)?;
    let workspace = Workspace::open()?;
    let side = Side::prepare(Jvm::find(&options.jvm, &workspace)?, suite.root(None)?, &[benchmark], &workspace)?;
    let folder = side.folder(benchmark).to_string_lossy();
    let words = side.command_line(benchmark);
    print(&format!("cd {} && {}\n", shlex::try_quote(&folder)?, shlex::try_join(words.iter().map(String::as_str))?))?;
    Ok(Status::Passed)
}

fn report(options: &options::Report) -> Result<Status> {
    let results = Results::load(&options.results)?;
    print(&report::terminal(&results))?;
    if let Some(folder) = &options.output {
        report::save(&results, folder)?;
    }
    Ok(results.status())
}
