//! The sequential test that decides, pair by pair, whether one metric of one benchmark has regressed.
//!
//! The rule tells "unchanged" from "slower by twice the threshold or more"; between the two, the estimate decides.
//! Looking after every pair, at many metrics, gives chance many tries. So a slowdown is at first only a suspect. It
//! must be found again in pairs that played no part in raising it, at a level divided by the number of metrics.

use serde::{Deserialize, Serialize};

use crate::statistics::{Estimate, TAIL};

/// From best to worst.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Better,
    Ok,
    /// More pairs are needed.
    Unclear,
    /// It looked worse, and the recheck has not ended.
    Suspect,
    Regression,
}

impl Verdict {
    pub fn is_final(self) -> bool {
        !matches!(self, Self::Unclear | Self::Suspect)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Better => "better",
            Self::Ok => "ok",
            Self::Unclear => "unclear",
            Self::Suspect => "suspect",
            Self::Regression => "regression",
        }
    }
}

pub struct Judge {
    /// As a fraction: 0.05 for 5%.
    threshold: f64,
    min_pairs: usize,
    recheck_tail: f64,
    ratios: Vec<f64>,
    /// How many pairs came before the recheck.
    pub recheck_from: Option<usize>,
    pub verdict: Verdict,
}

impl Judge {
    /// `metrics` is the number of judges in the whole comparison.
    pub fn new(threshold_percent: f64, min_pairs: usize, metrics: usize) -> Self {
        Self {
            threshold: threshold_percent / 100.0,
            min_pairs,
            recheck_tail: TAIL / metrics as f64,
            ratios: Vec::new(),
            recheck_from: None,
            verdict: Verdict::Unclear,
        }
    }

    /// Takes one pair's ratio of new to base. After a final verdict, it only sharpens the estimate.
    pub fn observe(&mut self, ratio: f64) {
        self.ratios.push(ratio);
        if self.verdict.is_final() || self.ratios.len() < self.min_pairs {
            return;
        }
        self.verdict = match self.recheck_from {
            None => match self.read(&self.ratios, TAIL) {
                Verdict::Regression => {
                    self.recheck_from = Some(self.ratios.len());
                    Verdict::Suspect
                }
                verdict => verdict,
            },
            Some(start) => match self.read(&self.ratios[start..], self.recheck_tail) {
                Verdict::Unclear => Verdict::Suspect,
                Verdict::Better => Verdict::Ok,
                verdict => verdict,
            },
        };
    }

    pub fn estimate(&self) -> Estimate {
        Estimate::of(&self.ratios, TAIL)
    }

    fn read(&self, ratios: &[f64], tail: f64) -> Verdict {
        let Estimate { ratio, interval: Some(interval) } = Estimate::of(ratios, tail) else {
            return Verdict::Unclear;
        };
        let limit = 1.0 + self.threshold;
        if ratio > limit && interval.low > 1.0 {
            Verdict::Regression
        } else if ratio < 1.0 / limit && interval.high < 1.0 {
            Verdict::Better
        } else if ratio <= limit && interval.high < limit + self.threshold {
            Verdict::Ok
        } else {
            Verdict::Unclear
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::statistics::FEWEST_PAIRS;
    use crate::statistics::simulation::Noise;

    const METRICS: usize = 15;
    const USUAL: [Noise; 4] = [Noise::Smooth(0.02), Noise::Smooth(0.05), Noise::Outliers, Noise::TwoModes];

    fn judge(ratios: impl IntoIterator<Item = f64>) -> Judge {
        let mut judge = Judge::new(5.0, FEWEST_PAIRS, METRICS);
        for ratio in ratios.into_iter().take(100) {
            judge.observe(ratio);
            if judge.verdict.is_final() {
                break;
            }
        }
        judge
    }

    /// The share of simulated metrics that end as regressions, and the mean number of pairs.
    fn simulate(noise: Noise, truth: f64, trials: usize) -> (f64, f64) {
        let mut random = fastrand::Rng::with_seed(7);
        let (mut regressions, mut pairs) = (0, 0);
        for _ in 0..trials {
            let judge = judge(std::iter::repeat_with(|| noise.pair(truth, &mut random)));
            regressions += usize::from(judge.verdict == Verdict::Regression);
            pairs += judge.ratios.len();
        }
        let (share, pairs) = (regressions as f64 / trials as f64, pairs as f64 / trials as f64);
        println!("{noise:?}, true ratio {truth}: {:.2}% regressions after {pairs:.1} pairs", share * 100.0);
        (share, pairs)
    }

    #[test]
    fn false_alarms_are_rare_in_any_noise() {
        for noise in USUAL.into_iter().chain([Noise::Smooth(0.15), Noise::Smooth(1.0)]) {
            let (share, _) = simulate(noise, 1.0, 3000);
            assert!(share * (METRICS as f64) < 0.05, "{noise:?}");
        }
    }

    #[test]
    fn a_slowdown_of_twice_the_threshold_is_caught() {
        for noise in USUAL {
            assert!(simulate(noise, 1.1, 1000).0 > 0.95, "{noise:?}");
        }
    }

    #[test]
    fn noise_decides_how_many_pairs_are_taken() {
        assert!(simulate(Noise::Smooth(0.02), 1.0, 200).1 < 6.5);
        assert!(simulate(Noise::Smooth(0.15), 1.0, 200).1 > 12.0);
    }

    #[test]
    fn a_suspect_needs_fresh_evidence() {
        assert_eq!(judge([1.5; 6]).verdict, Verdict::Suspect);
        assert_eq!(judge([1.5; 6].into_iter().chain([1.0; 10])).verdict, Verdict::Ok);
        assert_eq!(judge([1.5; 16]).verdict, Verdict::Regression);
    }

    #[test]
    fn changes_within_the_threshold_are_ok() {
        assert_eq!(judge([1.04; 6]).verdict, Verdict::Ok);
        assert_eq!(judge([0.97; 6]).verdict, Verdict::Ok);
        assert_eq!(judge([0.9; 6]).verdict, Verdict::Better);
    }
}
