//! Snapshots of the optimised IR: each file in `tests/ir` is a few methods, followed by what the JIT makes of them.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use libtest_mimic::Trial;

use crate::case::Case;
use crate::process::{difference, jvm, run, scratch, workspace};
use crate::{Outcome, javac};

const DIRECTORY: &str = "tests/ir";

pub fn trials() -> Vec<Trial> {
    let trial = |path: PathBuf| {
        Trial::test(format!("ir::{}", path.file_stem().unwrap_or_default().display()), move || check(&path))
    };
    javac::sources_in(DIRECTORY).into_iter().map(trial).collect()
}

fn check(path: &Path) -> Outcome {
    static CLASSES: LazyLock<Outcome<PathBuf>> = LazyLock::new(|| {
        let (classes, support) = (scratch().join("ir"), workspace().join("tests/java/support/Check.java"));
        javac::compile_changed(&javac::sources_in(DIRECTORY), &[support], &classes).map(|()| classes)
    });
    let case = Case::read(path)?;
    let mut vm = jvm()?;
    vm.args(["CompileOnly", "PrintIR"].map(|option| format!("-XX:{option}={}::test*", case.class)));
    let output = run(vm.args(["-Xbatch", "-XX:+VerifyIR", "-cp"]).arg(CLASSES.clone()?).arg(&case.class))?;
    // Only aarch64 has these, at the end of a constructor.
    let graphs = final_graphs(&output.exits(0)?.stdout).replace("  Fence(Release)\n", "");
    output.require(!graphs.is_empty(), || "nothing was compiled".into())?;
    // Recording cannot lose the point of a test.
    for word in &case.lacks {
        output.require(!graphs.contains(word), || format!("{word} remains:\n{graphs}"))?;
    }
    if std::env::var_os("MERAPI_RECORD_IR").is_some() {
        return case.record(&graphs);
    }
    let expected = case.stdout.unwrap_or_default();
    output.require(graphs == expected, || difference(&expected, &graphs) + "MERAPI_RECORD_IR=1 accepts this").map(drop)
}

/// From the output of `-XX:PrintIR`, the last graph of each method, in order of name.
pub fn final_graphs(printed: &str) -> String {
    let sections = printed.split("\n\n").filter_map(|section| section.split_once(" after final:\n"));
    let graphs: BTreeMap<&str, &str> = sections.collect();
    graphs.into_iter().map(|(method, graph)| format!("{method}\n{}\n", renumber(graph))).collect::<Vec<_>>().join("\n")
}

/// Numbers values and blocks in order of appearance, so that the nodes that passes make and drop leave no trace.
fn renumber(graph: &str) -> String {
    let mut numbers: HashMap<&str, HashMap<&str, usize>> = HashMap::new();
    let is_separator = |character: char| !character.is_ascii_alphanumeric();
    let rename = |piece| {
        let word = str::trim_end_matches(piece, is_separator);
        match word.split_at_checked(1) {
            Some((letter @ ("v" | "b"), digits)) if digits.parse::<u32>().is_ok() => {
                let known = numbers.entry(letter).or_default();
                let next = known.len();
                format!("{letter}{}{}", known.entry(digits).or_insert(next), &piece[word.len()..])
            }
            _ => piece.to_owned(),
        }
    };
    graph.split_inclusive(is_separator).map(rename).collect()
}
