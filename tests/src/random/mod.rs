//! Seeded random Java programs, whose results must agree between HotSpot's interpreter and every mode of the VM.

mod expression;
mod program;
mod scope;
mod statement;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::Trial;

use crate::mode::{CACHED_RUNS, Mode, StressPeriods};
use crate::process::{Output, jvm, oracle, run, scratch, setting, workspace};
use crate::{Outcome, javac};

const PROGRAMS_PER_PROCESS: u64 = 10;
const DEFAULT_PROGRAMS: u64 = 20;
const PERIODS: StressPeriods = StressPeriods { gc: 503, deopt: 1009 };

pub fn trials(full_matrix: bool) -> Vec<Trial> {
    let first = setting("MERAPI_RANDOM_SEED", 0);
    let batches = setting("MERAPI_RANDOM_PROGRAMS", DEFAULT_PROGRAMS).div_ceil(PROGRAMS_PER_PROCESS);
    let trial = |batch| {
        let start = first + batch * PROGRAMS_PER_PROCESS;
        let seeds = start..start + PROGRAMS_PER_PROCESS;
        Trial::test(format!("random::seeds_{start}_to_{}", seeds.end - 1), move || check(seeds, full_matrix))
    };
    (0..batches).map(trial).collect()
}

/// The sources of a batch that fails are left in its directory.
fn check(seeds: Range<u64>, full_matrix: bool) -> Outcome {
    let directory = scratch().join("random").join(seeds.start.to_string());
    let classes = generate(seeds, &directory)?;
    let launch = |vm: &mut Command| run(vm.arg("-cp").arg(&directory).arg("Program").args(&classes));
    let expected = launch(&mut oracle()?)?;
    expected.exits(0)?;
    let modes = Mode::ALL.into_iter().filter(|&mode| mode != Mode::Cached && (full_matrix || mode != Mode::Compiled));
    let mut runs: Vec<Vec<String>> = modes.map(|mode| mode.options(PERIODS)).collect();
    let cached =
        CACHED_RUNS.iter().map(|added| added.iter().chain(&["-XX:+VerifyIR"]).map(|&word| word.into()).collect());
    // These come first, so that the first of them finds the cache empty.
    runs.splice(..1, cached.map(|added: Vec<String>| [Mode::Cached.options(PERIODS), added].concat()));
    for options in runs {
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
