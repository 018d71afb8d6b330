//! Tests the quick gate itself on this machine: how often it raises a false alarm, and how often it misses.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail};

use crate::compare::{self, Limits};
use crate::jvm::Jvm;
use crate::results::Results;
use crate::runner::Side;
use crate::suite::{Filter, QUICK_TAG, Suite};
use crate::verdict::Verdict;
use crate::workspace::Workspace;
use crate::{Status, options, print, report, summary};

pub fn run(options: &options::Trials) -> Result<Status> {
    let suite = Suite::load(options.suite.as_deref())?;
    let benchmarks = suite.select(&Filter { words: &[], skip: &[], tag: Some(QUICK_TAG) })?;
    let workspace = Workspace::open()?;
    let jvm = Jvm::find(&options.jvm, &workspace)?;
    let side = || Side::prepare(jvm.clone(), suite.root(None)?, &benchmarks, &workspace);
    let mut sides = [side()?, side()?];
    let trial = |name: String, sides: &[Side; 2]| -> Result<Results> {
        let results = compare::run(&benchmarks, sides, Limits::QUICK, &workspace);
        report::save(&results, &workspace.folder("trials").join(&name))?;
        if let Some((benchmark, error)) = results.errors().next() {
            bail!("{benchmark}: {error}");
        }
        print(&format!("{name}, {:.0} s: {}\n", results.seconds, summary::headline(&results)))?;
        Ok(results)
    };

    let mut quiet = 0;
    for number in 1..=options.same {
        quiet += usize::from(trial(format!("same-{number}"), &sides)?.status() == Status::Passed);
    }
    let tool = std::env::current_exe()?.to_string_lossy().into_owned();
    let mut caught = 0;
    for number in 1..=options.planted {
        let victim = fastrand::usize(..benchmarks.len());
        let name = &benchmarks[victim].name;
        // The base is wrapped too, so that the wrapper's own start is no part of the slowdown.
        for (side, percent) in sides.iter_mut().zip([0, options.percent]) {
            side.wrapper = Some((name.clone(), vec![tool.clone(), "slow".into(), percent.to_string(), "--".into()]));
        }
        let found = trial(format!("planted-{number}"), &sides)?.benchmarks[victim].has(Verdict::Regression);
        print(&format!("  the slowdown in {name} was {}\n", if found { "caught" } else { "missed" }))?;
        caught += usize::from(found);
    }
    let options::Trials { same, planted, percent, .. } = *options;
    print(&format!("No false alarm in {quiet} of {same}; a slowdown of {percent}% caught in {caught} of {planted}\n"))?;
    Ok(if quiet * 20 >= same * 19 && caught * 10 >= planted * 9 { Status::Passed } else { Status::Regressed })
}

/// Runs a JVM and then keeps a processor busy for a share of the time that it took. A program that times itself
/// would not see that, so it is asked by a property to do the same in each of its rounds.
pub fn run_slowly(options: &options::Slow) -> Result<Status> {
    let start = Instant::now();
    let mut command = Command::new(&options.executable);
    command.arg(format!("-Dbench.slowdown={}", options.percent)).args(&options.arguments);
    let status = command.status().with_context(|| format!("cannot run {}", options.executable.display()))?;
    let end = start.elapsed().mul_f64(1.0 + f64::from(options.percent) / 100.0);
    while start.elapsed() < end {
        std::hint::spin_loop();
    }
    Ok(if status.success() { Status::Passed } else { Status::Failed })
}
