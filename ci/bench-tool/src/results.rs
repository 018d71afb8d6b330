//! The stored form of a comparison, from which every report is made. Within a version, fields are only added.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::machine::Machine;
use crate::statistics::Estimate;
use crate::verdict::Verdict;
use crate::{Status, format};

pub const VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
pub struct Results {
    pub version: u32,
    /// Seconds since 1970.
    pub started: u64,
    pub seconds: f64,
    pub machine: Machine,
    pub base: Side,
    pub new: Side,
    pub benchmarks: Vec<Benchmark>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Side {
    pub jvm: String,
    pub executable: String,
    pub commit: Option<String>,
    pub version: String,
    pub root: String,
}

#[derive(Deserialize, Serialize)]
pub struct Benchmark {
    pub name: String,
    /// Why the benchmark was abandoned. It then has no findings.
    pub error: Option<String>,
    /// For each pair, which side ran first.
    pub new_ran_first: Vec<bool>,
    /// Every metric, whether it was judged or not.
    pub samples: BTreeMap<String, Samples>,
    /// The judged metrics.
    pub findings: BTreeMap<String, Finding>,
}

/// One value for each side of each pair, in the order in which they were taken.
#[derive(Deserialize, Serialize)]
pub struct Samples {
    pub unit: String,
    pub base: Vec<f64>,
    pub new: Vec<f64>,
}

#[derive(Deserialize, Serialize)]
pub struct Finding {
    #[serde(flatten)]
    pub estimate: Estimate,
    pub threshold_percent: f64,
    pub recheck_from: Option<usize>,
    pub verdict: Verdict,
}

impl Benchmark {
    pub fn has(&self, verdict: Verdict) -> bool {
        self.findings.values().any(|finding| finding.verdict == verdict)
    }
}

impl Results {
    pub fn load(file: &Path) -> Result<Self> {
        let results: Self = format::read_json(file, VERSION)?;
        for benchmark in &results.benchmarks {
            for metric in benchmark.findings.keys() {
                let samples = benchmark.samples.get(metric);
                let paired =
                    samples.is_some_and(|samples| !samples.new.is_empty() && samples.new.len() == samples.base.len());
                anyhow::ensure!(paired, "{}: {} has no paired samples of {metric}", file.display(), benchmark.name);
            }
        }
        Ok(results)
    }

    /// The name and the error of each benchmark that failed.
    pub fn errors(&self) -> impl Iterator<Item = (&str, &str)> {
        self.benchmarks.iter().filter_map(|benchmark| Some((benchmark.name.as_str(), benchmark.error.as_deref()?)))
    }

    pub fn status(&self) -> Status {
        if self.errors().next().is_some() {
            Status::Failed
        } else if self.benchmarks.iter().any(|benchmark| benchmark.has(Verdict::Regression)) {
            Status::Regressed
        } else {
            Status::Passed
        }
    }
}
