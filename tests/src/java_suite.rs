//! Runs each program under `tests/java/<area>/` in each mode.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};

use libtest_mimic::Trial;
use merapi_options::Jdk;

use crate::case::Case;
use crate::mode::{CACHED_RUNS, Mode};
use crate::process::{Output, jvm, jvm_is_emulated, jvm_is_merapi, oracle, run, scratch};
use crate::release::release;
use crate::statistics::Statistics;
use crate::{Outcome, javac};

/// The quick matrix has each slow mode for one test in so many.
const SLOW_SAMPLE: u32 = 4;
/// The area whose tests run under every collector even so.
const COLLECTORS: &str = "gc";
const SUPPORT: &str = "support";

pub fn trials(full_matrix: bool) -> Vec<Trial> {
    let recording = std::env::var_os("MERAPI_RECORD").is_some();
    let mut trials = Vec::new();
    for path in sources().0 {
        let area = path.parent().and_then(Path::file_name).unwrap_or_default().display();
        let name = format!("java::{area}::{}", path.file_stem().unwrap_or_default().display());
        match Case::read(&path).map(Arc::new) {
            Err(error) => trials.push(Trial::test(name, || Err(error))),
            Ok(case) if !case.is_for(release()) || case.needs_hardware && jvm_is_emulated() => {}
            Ok(case) if recording => trials.push(Trial::test(name, move || record(&case))),
            Ok(case) => {
                let wanted = |mode: &Mode| !case.skipped.contains(mode) && (full_matrix || is_quick(&case, *mode));
                trials.extend(Mode::ALL.into_iter().filter(wanted).map(|mode| {
                    let case = Arc::clone(&case);
                    Trial::test(format!("{name}::{}", mode.name()), move || check(&case, mode))
                }));
            }
        }
    }
    trials
}

/// Whether the quick matrix runs a test in a mode. The slow modes take turns.
fn is_quick(case: &Case, mode: Mode) -> bool {
    let Some(turn) = Mode::ALL.into_iter().filter(|mode| mode.is_slow()).position(|slow| slow == mode) else {
        return true;
    };
    case.class.bytes().map(u32::from).sum::<u32>() % SLOW_SAMPLE == turn as u32
        || mode.verifies_collector() && case.path.parent().is_some_and(|area| area.ends_with(COLLECTORS))
}

/// The tests, and the classes that they share.
fn sources() -> (Vec<PathBuf>, Vec<PathBuf>) {
    let files = javac::sources_in("tests/java");
    files.into_iter().partition(|file| !file.parent().is_some_and(|area| area.ends_with(SUPPORT)))
}

/// The directory of the compiled tests.
pub fn classes() -> Outcome<PathBuf> {
    static CLASSES: LazyLock<Outcome<PathBuf>> = LazyLock::new(|| {
        let (classes, (tests, support)) = (scratch().join("java"), sources());
        javac::compile_changed(&tests, &support, &classes).map(|()| classes)
    });
    CLASSES.clone()
}

fn launch(vm: &mut Command, case: &Case) -> Outcome<Output> {
    let directory = tempfile::tempdir()?;
    vm.current_dir(&directory).args(&case.options).arg("-cp").arg(classes()?);
    let library = case.path.with_extension("c");
    if library.exists() {
        build_library(&library, &directory.path().join(format!("lib{}.so", case.class)))?;
        vm.args(["-Djava.library.path=.", "--enable-native-access=ALL-UNNAMED"]);
    }
    let output = run(vm.arg(&case.class).args(&case.arguments))?;
    output.exits(case.status)?.complains(&case.stderr)?;
    Ok(output)
}

/// Compiles the JNI library of a test with `$MERAPI_TEST_CC`, or `cc`.
fn build_library(source: &Path, library: &Path) -> Outcome {
    let headers = Jdk::locate()?.home.join("include");
    let mut compiler = Command::new(std::env::var_os("MERAPI_TEST_CC").unwrap_or("cc".into()));
    compiler.args(["-shared", "-fPIC", "-pthread", "-I"]).arg(&headers).arg("-I").arg(headers.join("linux"));
    run(compiler.arg("-o").arg(library).arg(source))?.exits(0).map(drop)
}

fn check(case: &Case, mode: Mode) -> Outcome {
    if mode != Mode::Cached {
        return check_run(case, mode, jvm()?);
    }
    let cache = tempfile::tempdir()?;
    CACHED_RUNS.iter().enumerate().try_for_each(|(index, options)| {
        let mut vm = jvm()?;
        vm.env("XDG_CACHE_HOME", cache.path()).args(*options);
        // Only the second run is sure to install code before it ends.
        check_run(case, if index == 1 { mode } else { Mode::Default }, vm)
    })
}

fn check_run(case: &Case, mode: Mode, mut vm: Command) -> Outcome {
    let expected = case.stdout.as_ref().ok_or("no expected output: record it with MERAPI_RECORD=1")?;
    vm.args(mode.options(case.periods));
    // Counting adds operations to the interpreter, so the two modes that users run go without.
    let is_counted = jvm_is_merapi() && !matches!(mode, Mode::Default | Mode::Interpreted);
    let statistics = is_counted.then(Statistics::new).transpose()?;
    vm.args(statistics.as_ref().map(Statistics::option));
    let output = launch(&mut vm, case)?;
    output.prints(expected)?;
    statistics.map_or(Ok(()), |statistics| statistics.check(&output, mode, case.has_hot_code()))
}

/// An expectation always comes from HotSpot, never from the VM under test.
fn record(case: &Case) -> Outcome {
    case.record(&launch(&mut oracle()?, case)?.stdout)
}
