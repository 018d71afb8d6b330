//! Damaged copies of the Java tests' classes go through the whole VM. The driver is `tests/mutants/Mutants.java`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::LazyLock;

use libtest_mimic::Trial;

use crate::process::{Output, jvm, run, scratch, setting};
use crate::statistics::Statistics;
use crate::{Outcome, java_suite, javac};

/// Classes are never unloaded, so a process takes only so many.
const MUTANTS_PER_PROCESS: u64 = 10_000;
/// One in so many of the mutants that finish within the budget runs again as compiled code.
const COMPILED_SAMPLE: usize = 8;
const MAXIMUM_RESIDENT_KILOBYTES: u64 = 1 << 20;
const OPTIONS: [&str; 4] = ["-Xmx32m", "-XX:+UseSerialGC", "-XX:BytecodeBudget=5000", javac::EXPORT_ASM];

pub fn trials() -> Vec<Trial> {
    let first = setting("MERAPI_MUTANT_SEED", 0);
    let trial = |batch| {
        let start = first + batch * MUTANTS_PER_PROCESS;
        let seeds = start..start + MUTANTS_PER_PROCESS;
        Trial::test(format!("mutants::seeds_{start}_to_{}", seeds.end - 1), move || check(seeds))
    };
    (0..setting("MERAPI_MUTANTS", 1).div_ceil(MUTANTS_PER_PROCESS)).map(trial).collect()
}

struct Report<'a> {
    seed: &'a str,
    class: &'a str,
    /// `refused`, `returned`, `threw` or `stopped`.
    fate: &'a str,
    /// The result, or the class of the exception.
    detail: &'a str,
}

fn reports(output: &Output) -> Vec<Report<'_>> {
    let read = |line| {
        let [seed, class, fate, detail] = str::splitn(line, 4, ' ').collect::<Vec<_>>().try_into().ok()?;
        Some(Report { seed, class, fate, detail }).filter(|_| seed.parse::<u64>().is_ok())
    };
    output.stdout.lines().filter_map(read).collect()
}

fn launch(options: &[&str], seeds: &[&str]) -> Outcome<Output> {
    static DRIVER: LazyLock<Outcome<PathBuf>> = LazyLock::new(|| {
        let (classes, sources) = (scratch().join("mutants"), javac::sources_in("tests/mutants"));
        javac::compile_changed(&sources, &sources, &classes).map(|()| classes)
    });
    let (mut vm, directory) = (jvm()?, tempfile::tempdir()?);
    vm.current_dir(&directory).args(OPTIONS).args(options).arg("-cp").arg(DRIVER.clone()?);
    let output = run(vm.arg("Mutants").arg(java_suite::classes()?).args(seeds))?;
    let last = output.stdout.lines().last().unwrap_or_default();
    let peak = last.strip_prefix("VmHWM:").and_then(|text| text.split_whitespace().next()?.parse::<u64>().ok());
    output.require(peak.is_some(), || format!("crashed or hung in mutant {last}"))?.exits(0)?;
    output.require(peak < Some(MAXIMUM_RESIDENT_KILOBYTES), || format!("took too much memory: {last}"))?;
    Ok(output)
}

fn check(seeds: Range<u64>) -> Outcome {
    // Compiled code has no budget, so only the JDK may be compiled.
    let output = launch(&["-XX:CompileOnly=java.*,jdk.*,sun.*"], &[&format!("{seeds:?}")])?;
    let interpreted = reports(&output);
    let mut fates = BTreeMap::new();
    interpreted.iter().for_each(|report| *fates.entry(report.fate).or_insert(0) += 1);
    let is_varied = fates.len() == 4 && fates["returned"] >= MUTANTS_PER_PROCESS / 50;
    output.require(is_varied && fates.values().sum::<u64>() == MUTANTS_PER_PROCESS, || format!("{fates:?}"))?;
    let finished = interpreted.iter().filter(|report| matches!(report.fate, "returned" | "threw"));
    // Compiled code has smaller frames and allocates less, so it would get further than these did.
    let finished = finished.filter(|report| {
        !["StackOverflowError", "OutOfMemoryError"].iter().any(|error| report.detail.ends_with(error))
    });
    let sample: Vec<&Report> = finished.step_by(COMPILED_SAMPLE).collect();
    let methods = check_compiled(&sample)?;
    println!("{fates:?}; {} ran again, with {methods} methods compiled", sample.len());
    Ok(())
}

/// Compiled code must come to the same end as the interpreter. Gives the number of compilations.
fn check_compiled(sample: &[&Report]) -> Outcome<u64> {
    let classes: BTreeSet<&str> = sample.iter().map(|report| report.class).collect();
    let only = format!("-XX:CompileOnly={}", Vec::from_iter(classes).join(","));
    let seeds: Vec<&str> = sample.iter().map(|report| report.seed).collect();
    let statistics = Statistics::new()?;
    let output = launch(&["-Xcomp", "-XX:+VerifyIR", &only, &statistics.option()], &seeds)?;
    let compiled = reports(&output);
    output.require(compiled.len() == sample.len(), || "some mutants were not reported".into())?;
    for (&&Report { seed, fate, detail, .. }, ours) in sample.iter().zip(compiled) {
        output.require((ours.fate, ours.detail) == (fate, detail) || is_erratic(seed)?, || {
            format!("mutant {seed} {} {}, but interpreted it {fate} {detail}", ours.fate, ours.detail)
        })?;
    }
    let methods = statistics.read(&output)?["methods_compiled"].as_u64().unwrap_or(0);
    output.require(methods >= sample.len() as u64 / 2, || format!("only {methods} methods were compiled"))?;
    Ok(methods)
}

/// Whether the interpreter disagrees with itself, as it does over identity hashes.
fn is_erratic(seed: &str) -> Outcome<bool> {
    let output = launch(&["-Xint"], &[seed; 16])?;
    Ok(reports(&output).windows(2).any(|pair| pair[0].detail != pair[1].detail))
}
