//! Seeded random Java programs, whose results must agree between HotSpot's interpreter and every mode of the VM.

mod expression;
mod program;
mod scope;
mod statement;
mod sweep;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::Trial;

use crate::mode::{CACHED_RUNS, Mode, StressPeriods};
use crate::process::{Output, jvm, oracle, run, scratch, setting, workspace};
use crate::{Outcome, javac};

const PROGRAMS_PER_PROCESS: u64 = 250;
const DEFAULT_PROGRAMS: u64 = 40;
const PERIODS: StressPeriods = StressPeriods { gc: 2003, deopt: 211 };
const EARLY: [&str; 3] = ["-XX:+VerifyIR", "-XX:CompileAfter=200", "-XX:CompileOnly=Seed*,Program*,java.util.Arrays"];

/// In how many ways each program is run.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Breadth {
    /// Interpreted, compiled, and under both kinds of stress: what a long run can afford.
    Essential,
    /// Also from the cache.
    Usual,
    /// Also under `-Xcomp`, and under each collector.
    Full,
}

pub fn trials(full_matrix: bool) -> Vec<Trial> {
    let breadth = match (std::env::var_os("MERAPI_RANDOM_PROGRAMS"), full_matrix) {
        (Some(_), _) => Breadth::Essential,
        (None, false) => Breadth::Usual,
        (None, true) => Breadth::Full,
    };
    let first = setting("MERAPI_RANDOM_SEED", 0);
    let end = first + setting("MERAPI_RANDOM_PROGRAMS", DEFAULT_PROGRAMS);
    let trial = |start: u64| {
        let seeds = start..end.min(start + PROGRAMS_PER_PROCESS);
        Trial::test(format!("random::seeds_{start}_to_{}", seeds.end - 1), move || check(seeds, breadth))
    };
    (first..end).step_by(PROGRAMS_PER_PROCESS as usize).map(trial).collect()
}

/// The options of each run. Thresholds are low, so that few rounds bring every method through its tiers.
fn runs(breadth: Breadth) -> Vec<Vec<String>> {
    let early = |modes: &[Mode], more: &[&str]| {
        let more = more.iter().chain(&EARLY).map(|&word| word.to_owned());
        modes.iter().flat_map(|mode| mode.options(PERIODS)).chain(more).collect()
    };
    // These come first, so that the first of them finds the cache empty.
    let cached = CACHED_RUNS.iter().filter(|_| breadth >= Breadth::Usual);
    let mut runs: Vec<Vec<String>> = cached.map(|added| early(&[Mode::Cached], added)).collect();
    runs.push(Mode::Interpreted.options(PERIODS));
    runs.push(early(&[Mode::Default], &["-Xbatch", "-Xshare:off"]));
    runs.push(early(&[Mode::StressGc, Mode::StressDeopt], &[]));
    if breadth == Breadth::Full {
        runs.push(Mode::Compiled.options(PERIODS));
        runs.extend([Mode::Serial, Mode::Parallel, Mode::GarbageFirst].map(|mode| early(&[mode], &[])));
    }
    runs
}

/// The sources of a batch that fails are left in its directory.
fn check(seeds: Range<u64>, breadth: Breadth) -> Outcome {
    let directory = scratch().join("random").join(seeds.start.to_string());
    let classes = generate(seeds, &directory)?;
    let launch = |vm: &mut Command| run(vm.arg("-cp").arg(&directory).arg("Program").args(&classes));
    let expected = launch(&mut oracle()?)?;
    expected.exits(0)?;
    for options in runs(breadth) {
        let output = launch(jvm()?.env("XDG_CACHE_HOME", &directory).args(&options).arg("-XX:+PrintCompilation"))?;
        output.exits(0)?.require(output.stderr == expected.stderr, || {
            let missing = expected.stderr.lines().find(|line| !output.stderr.lines().any(|other| other == *line));
            format!("disagrees with HotSpot, whose first other result is {missing:?}")
        })?;
        if options.iter().any(|option| option == "-Xbatch") {
            require_compiled(&output, &classes)?;
        }
    }
    Ok(fs::remove_dir_all(directory)?)
}

/// Writes and compiles the programs, and returns the names of their classes.
fn generate(seeds: Range<u64>, directory: &Path) -> Outcome<Vec<String>> {
    fs::create_dir_all(directory)?;
    let mut sources = vec![workspace().join("tests/random/Program.java")];
    let mut classes = Vec::new();
    for seed in seeds {
        let class = format!("Seed{seed}");
        let source = directory.join(&class).with_extension("java");
        fs::write(&source, program::generate(&class, seed))?;
        sources.push(source);
        classes.push(class);
    }
    javac::compile(&sources.iter().map(PathBuf::as_path).collect::<Vec<_>>(), directory)?;
    Ok(classes)
}

/// Agreement says nothing about the compiler unless it ran.
fn require_compiled(output: &Output, classes: &[String]) -> Outcome {
    let entries =
        classes.iter().flat_map(|class| (0..program::ENTRIES).map(move |entry| format!("{class}::entry{entry}")));
    let missing: Vec<String> = entries.filter(|entry| !output.stdout.contains(entry)).collect();
    output.require(missing.is_empty(), || format!("never compiled: {missing:?}")).map(drop)
}
