//! The gate with no clock in it: Merapi's own counts, held against a committed baseline.
//!
//! Every number in the statistics is a count, named by its path, so a new counter needs no change here.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use crate::jvm::Jvm;
use crate::runner::Side;
use crate::suite::{Benchmark, Filter, Suite};
use crate::workspace::{self, Workspace};
use crate::{Status, format, options, print};

const BASELINE_VERSION: u32 = 1;
const STATISTICS_VERSION: u32 = 1;
const TAG: &str = "counts";

type Counts = BTreeMap<String, Number>;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Baseline {
    version: u32,
    architecture: String,
    /// By the count's path or a leading part of it, with "default" for the rest.
    tolerances: BTreeMap<String, Tolerance>,
    benchmarks: BTreeMap<String, Counts>,
}

/// A count may move by the larger of the two amounts.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
struct Tolerance {
    percent: f64,
    absolute: f64,
    /// The count is checked only on the baseline's architecture.
    per_architecture: bool,
}

impl Baseline {
    fn empty() -> Self {
        let default = Tolerance { percent: 2.0, absolute: 2.0, per_architecture: false };
        let code = Tolerance { percent: 5.0, per_architecture: true, ..default };
        Self {
            version: BASELINE_VERSION,
            architecture: std::env::consts::ARCH.into(),
            tolerances: [("default".into(), default), ("code_bytes".into(), code)].into(),
            benchmarks: BTreeMap::new(),
        }
    }

    fn tolerance(&self, count: &str) -> Tolerance {
        let paths = std::iter::successors(Some(count), |path| Some(path.rsplit_once('.')?.0));
        paths.chain(["default"]).find_map(|path| self.tolerances.get(path)).copied().unwrap_or_default()
    }

    /// A table row for each count that has moved too far. One that is absent, such as an unseen reason, is zero.
    fn differences(&self, benchmark: &str, expected: &Counts, actual: &Counts) -> Vec<Vec<String>> {
        let names: BTreeSet<&String> = expected.keys().chain(actual.keys()).collect();
        let row = |name: &String| {
            let [before, now] =
                [expected, actual].map(|counts| counts.get(name).and_then(Number::as_f64).unwrap_or(0.0));
            let tolerance = self.tolerance(name);
            let applies = !tolerance.per_architecture || self.architecture == std::env::consts::ARCH;
            let allowed = tolerance.absolute.max(before.abs() * tolerance.percent / 100.0);
            (applies && (now - before).abs() > allowed).then(|| {
                let change =
                    if before == 0.0 { "new".into() } else { format!("{:+.1}%", (now / before - 1.0) * 100.0) };
                vec![benchmark.into(), name.clone(), before.to_string(), now.to_string(), change]
            })
        };
        names.into_iter().filter_map(row).collect()
    }
}

fn flatten(path: &str, value: &Value, counts: &mut Counts) {
    let mut descend = |key: &str, value| flatten(format!("{path}.{key}").trim_start_matches('.'), value, counts);
    match value {
        Value::Object(fields) => fields.iter().for_each(|(key, value)| descend(key, value)),
        Value::Array(items) => items.iter().enumerate().for_each(|(index, item)| descend(&index.to_string(), item)),
        Value::Number(number) if path != "version" => drop(counts.insert(path.into(), number.clone())),
        _ => {}
    }
}

fn count(side: &Side, benchmark: &Benchmark, workspace: &Workspace) -> Result<Counts> {
    let run = || {
        let cache = workspace.folder("caches").join("counts");
        workspace::empty_folder(&cache)?;
        side.run(benchmark, &cache)?;
        let mut counts = Counts::new();
        let statistics = format::read_json(&side.folder(benchmark).join("out/stats.json"), STATISTICS_VERSION)?;
        flatten("", &statistics, &mut counts);
        ensure!(!counts.is_empty(), "the statistics hold no count");
        Ok(counts)
    };
    run().with_context(|| benchmark.name.clone())
}

fn table(headings: [&str; 2], mut rows: Vec<Vec<String>>) -> String {
    rows.insert(0, ["benchmark", "count", headings[0], headings[1], "change"].map(String::from).into());
    format::columns(&rows, 2..5)
}

pub fn run(options: &options::Counts) -> Result<Status> {
    let suite = Suite::load(options.suite.as_deref())?;
    let benchmarks = suite.select(&Filter { words: &options.filter, skip: &[], tag: Some(TAG) })?;
    let root = suite.root(None)?;
    let file = options.baseline.clone().unwrap_or_else(|| root.join("counts.json"));
    let mut baseline = if file.exists() {
        format::read_json(&file, BASELINE_VERSION)?
    } else {
        ensure!(options.update, "there is no baseline {}; `ci/bench counts --update` makes it", file.display());
        Baseline::empty()
    };

    let workspace = Workspace::open()?;
    let own_build = workspace::project().join("target/release/merapi");
    let jvm = Jvm::find(options.jvm.as_deref().unwrap_or(&own_build.to_string_lossy()), &workspace)?;
    let mut side = Side::prepare(jvm, root, &benchmarks, &workspace)?;
    side.jvm
        .options
        .extend(["-XX:+Deterministic", "-XX:Stats=out/stats.json", "-Dbench.counting=true"].map(String::from));
    let count = |benchmark: &Benchmark| count(&side, benchmark, &workspace);
    if !options.update {
        return check(&baseline, &benchmarks, count);
    }
    if options.filter.is_empty() {
        baseline.benchmarks.clear();
        baseline.architecture = std::env::consts::ARCH.into();
    }
    update(baseline, &file, &benchmarks, count)
}

/// A fall fails as a rise does: it may be code that is no longer compiled, and a slack baseline hides the next rise.
fn check(
    baseline: &Baseline,
    benchmarks: &[&Benchmark],
    count: impl Fn(&Benchmark) -> Result<Counts>,
) -> Result<Status> {
    let mut rows = Vec::new();
    for benchmark in benchmarks {
        let name = &benchmark.name;
        let expected = baseline.benchmarks.get(name);
        let expected =
            expected.with_context(|| format!("the baseline lacks {name}; run `ci/bench counts --update`"))?;
        rows.extend(baseline.differences(name, expected, &count(benchmark)?));
    }
    if rows.is_empty() {
        print(&format!("The counts of {} benchmarks are within their tolerances\n", benchmarks.len()))?;
        return Ok(Status::Passed);
    }
    let table = table(["baseline", "now"], rows);
    print(&format!("{table}\nCounts have moved. If that is intended, run `ci/bench counts --update` and commit it\n"))?;
    Ok(Status::Regressed)
}

/// Counts twice, because a baseline that does not repeat would fail other people's changes.
fn update(
    mut baseline: Baseline,
    file: &Path,
    benchmarks: &[&Benchmark],
    count: impl Fn(&Benchmark) -> Result<Counts>,
) -> Result<Status> {
    let architecture = &baseline.architecture;
    ensure!(architecture == std::env::consts::ARCH, "the baseline is from {architecture}, so update all of it or none");
    let mut exact = 0;
    for benchmark in benchmarks {
        let (first, second) = (count(benchmark)?, count(benchmark)?);
        let rows = baseline.differences(&benchmark.name, &first, &second);
        ensure!(rows.is_empty(), "the counts do not repeat:\n{}", table(["first run", "second run"], rows));
        exact += usize::from(first == second);
        baseline.benchmarks.insert(benchmark.name.clone(), first);
    }
    workspace::write(file, &(serde_json::to_string_pretty(&baseline)? + "\n"))?;
    print(&format!("Wrote {}; {exact} of {} benchmarks repeated exactly\n", file.display(), benchmarks.len()))?;
    Ok(Status::Passed)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn moved(baseline: &Baseline, before: Value, now: Value) -> Vec<String> {
        let [before, now] = [before, now].map(|value| {
            let mut counts = Counts::new();
            flatten("", &value, &mut counts);
            counts
        });
        baseline.differences("b", &before, &now).into_iter().map(|row| row[1].clone()).collect()
    }

    #[test]
    fn counts_move_within_their_tolerance_only() {
        let before = json!({"version": 1, "a": 1000, "b": 1000, "c": 1, "reasons": {"gone": 9}});
        let now = json!({"version": 9, "a": 1020, "b": 979, "c": 3, "reasons": {"new": 3}, "list": [7], "text": "x"});
        assert_eq!(moved(&Baseline::empty(), before, now), ["b", "list.0", "reasons.gone", "reasons.new"]);
    }

    #[test]
    fn the_longest_path_sets_the_tolerance() {
        let mut baseline = Baseline::empty();
        baseline.tolerances.insert("reasons".into(), Tolerance { absolute: 50.0, ..Tolerance::default() });
        baseline.tolerances.insert("reasons.never".into(), Tolerance::default());
        assert_eq!(moved(&baseline, json!({}), json!({"reasons": {"often": 40, "never": 1}})), ["reasons.never"]);
    }

    #[test]
    fn code_size_is_checked_on_one_architecture_only() {
        let mut baseline = Baseline::empty();
        assert_eq!(moved(&baseline, json!({"code_bytes": 100}), json!({"code_bytes": 200})), ["code_bytes"]);
        baseline.architecture = "another".into();
        assert!(moved(&baseline, json!({"code_bytes": 100}), json!({"code_bytes": 200})).is_empty());
    }
}
