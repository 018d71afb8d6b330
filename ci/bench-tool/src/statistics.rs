//! The Hodges-Lehmann estimate of paired differences, with the exact interval of Wilcoxon's signed-rank test.
//!
//! Run times have outliers and several modes, which a t-interval takes badly. This one assumes only that the
//! differences are symmetric about the true shift, and running each pair in a random order sees to that.

use std::cell::RefCell;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};

/// The chance, on each side, that the truth is outside a reported interval.
pub const TAIL: f64 = 0.025;
/// The fewest pairs that give an interval at [`TAIL`]: six signs agree by chance once in 64 times.
pub const FEWEST_PAIRS: usize = 6;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// A ratio of new to base.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct Estimate {
    pub ratio: f64,
    /// Absent if there are too few pairs for the confidence asked for.
    pub interval: Option<Interval>,
}

impl Estimate {
    /// From the ratio within each pair, of which there must be at least one.
    pub fn of(ratios: &[f64], tail: f64) -> Self {
        let roots: Vec<f64> = ratios.iter().map(|ratio| ratio.sqrt()).collect();
        // The Walsh averages of the logarithms, as ratios again.
        let mut means: Vec<f64> =
            roots.iter().enumerate().flat_map(|(i, a)| roots[i..].iter().map(move |b| a * b)).collect();
        let count = means.len();
        let mut rank = |index: usize| *means.select_nth_unstable_by(index, f64::total_cmp).1;
        let ratio = (rank((count - 1) / 2) * rank(count / 2)).sqrt();
        let interval =
            critical_sum(ratios.len(), tail).map(|sum| Interval { low: rank(sum), high: rank(count - 1 - sum) });
        Self { ratio, interval }
    }

    /// The geometric mean of independent estimates. On each side, their margins add in quadrature.
    pub fn geometric_mean(estimates: &[Self]) -> Self {
        let count = estimates.len() as f64;
        let ratio = (estimates.iter().map(|estimate| estimate.ratio.ln()).sum::<f64>() / count).exp();
        let margin = |bound: fn(Interval) -> f64| {
            let squares = estimates.iter().map(|each| Some((bound(each.interval?) / each.ratio).ln().powi(2)));
            Some((squares.sum::<Option<f64>>()?.sqrt() / count).exp())
        };
        let margins = margin(|interval| interval.low).zip(margin(|interval| interval.high));
        Self { ratio, interval: margins.map(|(below, above)| Interval { low: ratio / below, high: ratio * above }) }
    }
}

pub fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2.0
}

/// The largest sum of signed ranks that chance alone stays at or below with probability at most `tail`.
fn critical_sum(pairs: usize, tail: f64) -> Option<usize> {
    thread_local! {
        static KNOWN: RefCell<HashMap<(usize, u64), Option<usize>>> = RefCell::default();
    }
    let compute = || {
        // Only the lower half of the distribution is needed. Each rank joins the sum with probability one half.
        let mut probability = vec![0.0; pairs * (pairs + 1) / 4 + 1];
        probability[0] = 1.0;
        for rank in 1..=pairs {
            for sum in (0..probability.len()).rev() {
                let with_rank = sum.checked_sub(rank).map_or(0.0, |rest| probability[rest]);
                probability[sum] = (probability[sum] + with_rank) / 2.0;
            }
        }
        let cumulative = probability.iter().scan(0.0, |total, p| {
            *total += p;
            Some(*total)
        });
        cumulative.take_while(|&total| total <= tail).count().checked_sub(1)
    };
    KNOWN.with_borrow_mut(|known| *known.entry((pairs, tail.to_bits())).or_insert_with(compute))
}

/// Seeded noise of the kinds that real runs show.
#[cfg(test)]
pub mod simulation {
    use fastrand::Rng;

    #[derive(Clone, Copy, Debug)]
    pub enum Noise {
        /// Log-normal, with this standard deviation.
        Smooth(f64),
        /// 2% of smooth noise, and one run in ten is disturbed by up to 100%.
        Outliers,
        /// 1% of smooth noise, and three runs in ten get code that is 12% slower.
        TwoModes,
    }

    impl Noise {
        fn run(self, random: &mut Rng) -> f64 {
            let normal = (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos();
            match self {
                Self::Smooth(deviation) => (normal * deviation).exp(),
                Self::Outliers => (normal * 0.02).exp() * if random.f64() < 0.1 { 1.0 + random.f64() } else { 1.0 },
                Self::TwoModes => (normal * 0.01).exp() * if random.f64() < 0.3 { 1.12 } else { 1.0 },
            }
        }

        /// The measured ratio of one pair whose true ratio is `truth`.
        pub fn pair(self, truth: f64, random: &mut Rng) -> f64 {
            truth * self.run(random) / self.run(random)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::simulation::Noise;
    use super::*;

    #[test]
    fn critical_sums_match_counting_every_choice_of_signs() {
        for pairs in 1..=14 {
            let sum_of = |signs: usize| (0..pairs).filter(|bit| signs >> bit & 1 == 1).map(|bit| bit + 1).sum();
            let mut sums: Vec<usize> = (0..1 << pairs).map(sum_of).collect();
            sums.sort();
            let first_too_likely = sums[(sums.len() as f64 * TAIL) as usize];
            assert_eq!(critical_sum(pairs, TAIL), first_too_likely.checked_sub(1), "{pairs} pairs");
            assert_eq!(critical_sum(pairs, TAIL).is_some(), pairs >= FEWEST_PAIRS);
        }
    }

    #[test]
    fn an_outlier_barely_moves_the_estimate() {
        let estimate = Estimate::of(&[1.09, 1.1, 1.11, 1.1, 1.09, 1.11, 9.0], TAIL);
        assert!((estimate.ratio - 1.1).abs() < 0.01, "{estimate:?}");
    }

    #[test]
    fn intervals_cover_the_truth_in_every_kind_of_noise() {
        let mut random = fastrand::Rng::with_seed(1);
        for noise in [Noise::Smooth(0.05), Noise::Outliers, Noise::TwoModes] {
            let mut estimate = || Estimate::of(&[(); 15].map(|()| noise.pair(1.3, &mut random)), TAIL);
            let singles: Vec<Estimate> = (0..4000).map(|_| estimate()).collect();
            let means: Vec<Estimate> = singles.chunks(8).map(Estimate::geometric_mean).collect();
            for estimates in [singles, means] {
                let covers = |each: &&Estimate| each.interval.is_some_and(|it| it.low <= 1.3 && 1.3 <= it.high);
                let share = estimates.iter().filter(covers).count() as f64 / estimates.len() as f64;
                assert!(share > 0.93, "{noise:?}: {share}");
            }
        }
    }
}
