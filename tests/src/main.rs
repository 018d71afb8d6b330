//! The tests that start a VM: Java programs in every mode, the launcher, and random programs.
//! `docs/testing.md` is the manual.

mod case;
mod java_suite;
mod javac;
mod launcher;
mod mode;
mod process;
mod random;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed};

type Outcome<T = ()> = Result<T, Failed>;

fn main() -> ExitCode {
    let arguments = Arguments::from_args();
    // Whoever names a test wants all of its modes.
    let full_matrix = arguments.filter.is_some() || std::env::var("MERAPI_MATRIX").is_ok_and(|matrix| matrix == "full");
    let mut trials = java_suite::trials(full_matrix);
    trials.extend(launcher::trials());
    trials.extend(random::trials(full_matrix));
    libtest_mimic::run(&arguments, trials).exit_code()
}
