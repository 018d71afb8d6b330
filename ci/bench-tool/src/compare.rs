//! Runs the benchmarks in rounds, one pair of processes each, until each has its verdicts or the time is up.

use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};

use crate::format;
use crate::machine::Machine;
use crate::results::{self, Finding, Results, Samples};
use crate::runner::{Run, Side, same_output};
use crate::statistics::FEWEST_PAIRS;
use crate::suite::{Benchmark, Cache, Output};
use crate::verdict::Judge;
use crate::workspace::{self, Workspace};

const SIDE_NAMES: [&str; 2] = ["base", "new"];
const CACHE_FILLING_RUNS: usize = 3;
/// The estimate's memory grows with the square of this, and adds to the floor under every peak that is measured.
const MOST_PAIRS: usize = 500;

#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    pub min_pairs: usize,
    pub max_pairs: usize,
}

impl Limits {
    pub const FULL: Self = Self { time: Duration::from_secs(3600), min_pairs: FEWEST_PAIRS, max_pairs: 100 };
    pub const QUICK: Self = Self { time: Duration::from_secs(170), ..Self::FULL };

    pub fn check(&self) -> Result<()> {
        ensure!((1..=MOST_PAIRS).contains(&self.max_pairs), "--max-pairs must be from 1 to {MOST_PAIRS}");
        ensure!(
            self.min_pairs <= self.max_pairs.max(FEWEST_PAIRS),
            "--min-pairs is above --max-pairs, {}",
            self.max_pairs
        );
        Ok(())
    }
}

/// One benchmark while it is being measured.
struct Measurement<'a> {
    benchmark: &'a Benchmark,
    sides: &'a [Side; 2],
    caches: [PathBuf; 2],
    caches_are_warm: bool,
    first_outputs: [Option<Vec<u8>>; 2],
    judges: BTreeMap<&'a str, Judge>,
    last_pair: Duration,
    record: results::Benchmark,
}

pub fn run(benchmarks: &[&Benchmark], sides: &[Side; 2], limits: Limits, workspace: &Workspace) -> Results {
    let (machine, started, start) = (Machine::this(), SystemTime::now(), Instant::now());
    let metrics = benchmarks.iter().map(|benchmark| benchmark.gate.len()).sum();
    let mut measurements = Vec::new();
    for (index, benchmark) in benchmarks.iter().enumerate() {
        // Paths of one length: the size of the environment moves the stack, and with it the times.
        let caches = [0, 1].map(|side| workspace.folder("caches").join(format!("{index}-{side}")));
        measurements.push(Measurement::new(benchmark, sides, caches, limits.min_pairs, metrics));
    }
    let progress = Progress { start, limit: limits.time, live: std::io::stderr().is_terminal() };
    for round in 1..=limits.max_pairs {
        let open = measurements.iter().filter(|measurement| measurement.is_open()).count();
        let mut ran = false;
        for measurement in measurements.iter_mut().filter(|measurement| measurement.is_open()) {
            // The first round always runs, so that every benchmark's output is checked.
            if round == 1 || start.elapsed() + measurement.last_pair <= limits.time {
                progress.show(round, open, &measurement.benchmark.name, !ran);
                measurement.record.error = measurement.take_pair().err().map(|error| format!("{error:#}"));
                ran = true;
            }
        }
    }
    progress.clear();
    Results {
        version: results::VERSION,
        started: started.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_secs()),
        seconds: start.elapsed().as_secs_f64(),
        machine,
        base: sides[0].description.clone(),
        new: sides[1].description.clone(),
        benchmarks: measurements.into_iter().map(Measurement::finish).collect(),
    }
}

impl<'a> Measurement<'a> {
    fn new(
        benchmark: &'a Benchmark,
        sides: &'a [Side; 2],
        caches: [PathBuf; 2],
        min_pairs: usize,
        metrics: usize,
    ) -> Self {
        let gate = benchmark.gate.iter();
        Self {
            benchmark,
            sides,
            caches,
            caches_are_warm: false,
            first_outputs: [None, None],
            judges: gate
                .map(|(name, threshold)| (name.as_str(), Judge::new(threshold.0, min_pairs, metrics)))
                .collect(),
            last_pair: Duration::ZERO,
            record: results::Benchmark {
                name: benchmark.name.clone(),
                error: None,
                new_ran_first: Vec::new(),
                samples: BTreeMap::new(),
                findings: BTreeMap::new(),
            },
        }
    }

    fn is_open(&self) -> bool {
        self.record.error.is_none() && self.judges.values().any(|judge| !judge.verdict.is_final())
    }

    fn take_pair(&mut self) -> Result<()> {
        self.prepare_caches()?;
        let start = Instant::now();
        let new_first = fastrand::bool();
        let mut runs = [self.run_side(usize::from(new_first))?, self.run_side(usize::from(!new_first))?];
        if new_first {
            runs.reverse();
        }
        self.last_pair = start.elapsed();
        self.record.new_ran_first.push(new_first);
        self.add_samples(&runs)?;
        for (&metric, judge) in &mut self.judges {
            judge.observe(runs[1].metrics[metric].0 / runs[0].metrics[metric].0);
            // A cache that came out badly would slow every later run alike, so a recheck starts from new ones.
            if judge.recheck_from == Some(self.record.new_ran_first.len()) {
                self.caches_are_warm = false;
            }
        }
        Ok(())
    }

    fn prepare_caches(&mut self) -> Result<()> {
        if self.caches_are_warm {
            return Ok(());
        }
        self.caches.iter().try_for_each(|cache| workspace::empty_folder(cache))?;
        if self.benchmark.cache == Cache::Warm {
            for run in 0..2 * CACHE_FILLING_RUNS {
                self.run_side(run % 2)?;
            }
            self.caches_are_warm = true;
        }
        Ok(())
    }

    fn run_side(&mut self, side: usize) -> Result<Run> {
        let run = self.sides[side].run(self.benchmark, &self.caches[side]).and_then(|run| self.check(side, run));
        run.with_context(|| format!("{} ({})", SIDE_NAMES[side], self.sides[side].jvm.label))
    }

    fn check(&mut self, side: usize, run: Run) -> Result<Run> {
        for metric in self.benchmark.gate.keys() {
            let found = run.metrics.get(metric);
            let (value, _) = found.with_context(|| format!("it printed no line \"@metric {metric} VALUE UNIT\""))?;
            ensure!(*value > 0.0, "its metric {metric} is {value}, and a ratio needs values above zero");
        }
        let peers = match self.benchmark.output {
            Output::Same => 0..2,
            Output::SamePerSide => side..side + 1,
            Output::Ignored => return Ok(run),
        };
        for peer in peers {
            if let Some(first) = &self.first_outputs[peer] {
                same_output(&run.output, first, &format!("the first run of {} printed", SIDE_NAMES[peer]))?;
            }
        }
        self.first_outputs[side].get_or_insert_with(|| run.output.clone());
        Ok(run)
    }

    fn add_samples(&mut self, [base, new]: &[Run; 2]) -> Result<()> {
        for (metric, (base_value, unit)) in &base.metrics {
            let Some((new_value, new_unit)) = new.metrics.get(metric) else { continue };
            let empty = || Samples { unit: unit.clone(), base: Vec::new(), new: Vec::new() };
            let samples = self.record.samples.entry(metric.clone()).or_insert_with(empty);
            for unit in [unit, new_unit] {
                ensure!(*unit == samples.unit, "the metric {metric} came in {} and in {unit}", samples.unit);
            }
            samples.base.push(*base_value);
            samples.new.push(*new_value);
        }
        Ok(())
    }

    fn finish(mut self) -> results::Benchmark {
        if self.record.error.is_none() {
            for (metric, judge) in self.judges {
                let finding = Finding {
                    estimate: judge.estimate(),
                    threshold_percent: self.benchmark.gate[metric].0,
                    recheck_from: judge.recheck_from,
                    verdict: judge.verdict,
                };
                self.record.findings.insert(metric.into(), finding);
            }
        }
        self.record
    }
}

/// One line that is rewritten on a terminal, or a line for each round in a log.
struct Progress {
    start: Instant,
    limit: Duration,
    live: bool,
}

impl Progress {
    fn show(&self, round: usize, open: usize, name: &str, starts_round: bool) {
        let (spent, limit) = (self.start.elapsed().as_secs(), self.limit.as_secs());
        let line = format!("{spent} s of at most {limit}: round {round}, {open} undecided");
        if self.live {
            self.clear();
            eprint!("{line}: {:.30}", format::printable(name));
        } else if starts_round {
            eprintln!("{line}");
        }
    }

    fn clear(&self) {
        if self.live {
            eprint!("\r\x1b[K");
        }
    }
}
