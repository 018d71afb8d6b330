//! Compiled code is relocatable: one process compiles a method that inlines a lambda, and another runs that code.

use std::fs;
use std::path::Path;

use libtest_mimic::Trial;

use crate::process::{Output, jvm, run, workspace};
use crate::{Outcome, ir, javac};

const METHOD: &str = "Transfer::hot";
/// A constant in the body of the lambda, and another of the same size.
const CONSTANTS: [&str; 2] = ["12345", "12346"];

pub fn trials() -> Vec<Trial> {
    vec![Trial::test("transfer::inlined_lambda", check)]
}

fn build(directory: &Path, constant: &str) -> Outcome {
    let text = fs::read_to_string(workspace().join("tests/transfer/Transfer.java"))?;
    let source = directory.join("Transfer.java");
    fs::write(&source, text.replace(CONSTANTS[0], constant))?;
    javac::compile(&[&source], directory)
}

/// Runs the program, and requires the method to get code in this way only, and the interpreter's results.
fn launch(directory: &Path, option: &str, arguments: &[&str], event: &str) -> Outcome<Output> {
    let start = |options: &[&str]| run(jvm()?.current_dir(directory).args(options).arg("Transfer").args(arguments));
    let (only, print) = (format!("-XX:CompileOnly={METHOD}"), format!("-XX:PrintIR={METHOD}"));
    let output = start(&["-Xbatch", "-XX:+PrintCompilation", &only, &print, option])?;
    let installed = output.exits(0)?.stdout.lines().filter(|line| line.contains(" bytes in "));
    let events: Vec<bool> = installed.map(|line| line.contains(event)).collect();
    output.require(events == [true], || format!("should be {event} once:\n{}", output.stdout))?;
    // Only code that runs can leave.
    output
        .require(output.stdout.contains("left: Speculation"), || format!("the code never left:\n{}", output.stdout))?;
    for result in start(&["-Xint"])?.exits(0)?.stdout.lines() {
        output.require(output.stdout.lines().any(|line| line == result), || format!("should print {result}"))?;
    }
    Ok(output)
}

fn check() -> Outcome {
    let directory = tempfile::tempdir()?;
    let directory = directory.path();
    build(directory, CONSTANTS[0])?;
    let first = launch(directory, "-XX:ExportCode=code", &[], "compiled")?;
    let graph = ir::final_graphs(&first.stdout);
    first.require(graph.contains(CONSTANTS[0]) && !graph.contains("Call"), || format!("not inlined:\n{graph}"))?;

    let second = launch(directory, "-XX:ImportCode=code", &["disturbed"], "imported")?;
    let lambda = |output: &Output| output.stderr.split('/').next().map(String::from);
    second.require(lambda(&first) != lambda(&second), || "the lambda's class should have another number".into())?;

    // The method's own class is the same; only the class of the inlined body differs.
    build(directory, CONSTANTS[1])?;
    launch(directory, "-XX:ImportCode=code", &["disturbed"], "compiled").map(drop)
}
