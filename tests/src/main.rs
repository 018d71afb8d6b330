//! The tests that start a VM: Java programs in every mode, the launcher, random programs, mutants and the JIT's output.
//! `docs/testing.md` is the manual.

mod barriers;
mod cache;
mod case;
mod expectation;
mod hprof;
mod ir;
mod java_suite;
mod javac;
mod launcher;
mod mode;
mod mutants;
mod process;
mod random;
mod release;
mod statistics;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed};

type Outcome<T = ()> = Result<T, Failed>;

fn main() -> ExitCode {
    let arguments = Arguments::from_args();
    // Whoever names a test wants all of its modes.
    let full_matrix = arguments.filter.is_some() || std::env::var("MERAPI_MATRIX").is_ok_and(|matrix| matrix == "full");
    // The cache would otherwise grow with each build.
    let _ = std::fs::remove_dir_all(process::shared_cache());
    let mut trials = java_suite::trials(full_matrix);
    trials.extend(launcher::trials());
    trials.extend(barriers::trials());
    trials.extend(random::trials(full_matrix));
    trials.extend(process::jvm_is_merapi().then(cache::trials).unwrap_or_default());
    // Snapshots and mutants are made from what the oldest JDK compiles.
    if process::jvm_is_merapi() && release::release() == merapi_options::RELEASES[0] {
        trials.extend([ir::trials(), mutants::trials()].into_iter().flatten());
    }
    libtest_mimic::run(&arguments, trials).exit_code()
}
