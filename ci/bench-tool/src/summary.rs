//! What every report shows: a row for each judged metric, the means of each group, and a verdict in one line.

use std::collections::BTreeMap;

use crate::format::quantity;
use crate::results::{Finding, Results, Samples, Side};
use crate::statistics::{Estimate, median};
use crate::suite::group_of;
use crate::verdict::Verdict;

pub struct Row<'a> {
    pub benchmark: &'a str,
    pub metric: &'a str,
    pub samples: &'a Samples,
    pub finding: &'a Finding,
}

/// One metric over one group. Times are never averaged with sizes, nor start-up with steady state.
pub struct Mean<'a> {
    group: &'a str,
    metric: &'a str,
    count: usize,
    estimate: Estimate,
    worst: (&'a str, f64),
}

impl Row<'_> {
    pub const HEADINGS: [&'static str; 8] =
        ["benchmark", "metric", "base", "new", "new/base", "95% interval", "pairs", "verdict"];

    pub fn cells(&self) -> Vec<String> {
        let typical = |values| quantity(median(values), &self.samples.unit);
        vec![
            self.benchmark.into(),
            self.metric.into(),
            typical(&self.samples.base),
            typical(&self.samples.new),
            format!("{:.3}", self.finding.estimate.ratio),
            interval(self.finding.estimate),
            self.samples.new.len().to_string(),
            self.finding.verdict.name().into(),
        ]
    }
}

impl Mean<'_> {
    pub const HEADINGS: [&'static str; 7] =
        ["group", "metric", "benchmarks", "geometric mean", "95% interval", "worst", "worst benchmark"];

    pub fn cells(&self) -> Vec<String> {
        vec![
            if self.group.is_empty() { "-" } else { self.group }.into(),
            self.metric.into(),
            self.count.to_string(),
            format!("{:.3}", self.estimate.ratio),
            interval(self.estimate),
            format!("{:.3}", self.worst.1),
            self.worst.0.into(),
        ]
    }
}

fn interval(estimate: Estimate) -> String {
    estimate.interval.map_or("too few pairs".into(), |interval| format!("{:.3} to {:.3}", interval.low, interval.high))
}

pub fn rows(results: &Results) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    for benchmark in &results.benchmarks {
        for (metric, finding) in &benchmark.findings {
            rows.push(Row { benchmark: &benchmark.name, metric, samples: &benchmark.samples[metric], finding });
        }
    }
    rows
}

pub fn means<'a>(rows: &[Row<'a>]) -> Vec<Mean<'a>> {
    let mut groups: BTreeMap<_, Vec<&Row>> = BTreeMap::new();
    for row in rows {
        groups.entry((group_of(row.benchmark), row.metric)).or_default().push(row);
    }
    let mean = |((group, metric), rows): (_, Vec<&Row<'a>>)| {
        let estimates: Vec<_> = rows.iter().map(|row| row.finding.estimate).collect();
        let ratios = rows.iter().map(|row| (row.benchmark, row.finding.estimate.ratio));
        let worst = ratios.max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(Mean { group, metric, count: rows.len(), estimate: Estimate::geometric_mean(&estimates), worst })
    };
    groups.into_iter().filter_map(mean).collect()
}

/// The verdict. It holds no text of the user's, so it needs no escaping.
pub fn headline(results: &Results) -> String {
    let rows = rows(results);
    let count = |verdict| rows.iter().filter(|row| row.finding.verdict == verdict).count();
    let regressions = rows.iter().filter(|row| row.finding.verdict == Verdict::Regression);
    let worst = regressions.map(|row| row.finding.estimate.ratio).max_by(f64::total_cmp);
    let opening = match (results.errors().count(), worst) {
        (failed @ 1.., _) => format!("Error in {failed} of {} benchmarks", results.benchmarks.len()),
        (0, Some(worst)) => format!("Regression of up to {:.1}%", (worst - 1.0) * 100.0),
        (0, None) if rows.iter().all(|row| row.finding.verdict.is_final()) => "No regression".into(),
        (0, None) => "No regression confirmed, but some metrics need more pairs".into(),
    };
    let verdicts = [Verdict::Regression, Verdict::Suspect, Verdict::Unclear, Verdict::Ok, Verdict::Better];
    let present = verdicts.into_iter().filter(|&verdict| count(verdict) > 0);
    let tally: Vec<_> = present.map(|verdict| format!("{} {}", verdict.name(), count(verdict))).collect();
    if tally.is_empty() { opening } else { format!("{opening} ({})", tally.join(", ")) }
}

/// What was compared and where, as labelled lines.
pub fn context(results: &Results) -> [(&'static str, String); 4] {
    let describe = |side: &Side| {
        let mut parts = vec![side.jvm.as_str()];
        parts.extend(side.commit.as_deref());
        parts.extend(side.version.lines().last());
        if results.base.root != results.new.root {
            parts.push(&side.root);
        }
        parts.join("; ")
    };
    [
        ("base", describe(&results.base)),
        ("new", describe(&results.new)),
        ("machine", results.machine.describe()),
        ("time", format!("{:.0} s", results.seconds)),
    ]
}
