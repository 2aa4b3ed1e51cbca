use std::collections::BTreeMap;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde::Serialize;

use crate::outcome::Outcome;

const RESAMPLES: usize = 1_000;

/// A measurement with its 95% bootstrap interval. An actor's incidents of one year are resampled
/// together, so repeating a study with more seeds does not narrow the interval unduly.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The value on all trials.
    pub value: f64,
    /// The 2.5th percentile.
    pub lower: f64,
    /// The 97.5th percentile.
    pub upper: f64,
}

impl Estimate {
    /// The mean of `measure` over the outcomes that it applies to; `None` if there are none.
    pub(crate) fn mean(
        outcomes: &[Outcome],
        measure: impl Fn(&Outcome) -> Option<f64>,
    ) -> Option<Self> {
        let mut clusters: BTreeMap<_, (f64, f64)> = BTreeMap::new();
        for (outcome, value) in outcomes.iter().filter_map(|o| Some((o, measure(o)?))) {
            let (sum, count) = clusters.entry(outcome.cluster).or_default();
            (*sum, *count) = (*sum + value, *count + 1.0);
        }
        Self::resample(clusters.len(), |weights| {
            let weighted = clusters.values().zip(weights);
            let (sum, count) =
                weighted.fold((0.0, 0.0), |(s, c), ((sum, count), w)| (s + w * sum, c + w * count));
            sum / count
        })
    }

    /// The chance that an unknown actor's trial gets a higher P(unknown) than a known one's.
    pub(crate) fn unknown_auroc(outcomes: &[Outcome]) -> Option<Self> {
        let mut numbers = BTreeMap::new();
        let mut number = |cluster| {
            let next = numbers.len();
            *numbers.entry(cluster).or_insert(next)
        };
        let mut scored: Vec<(f64, bool, usize)> = outcomes
            .iter()
            .filter_map(|o| Some((o.unknown?, o.actor.is_none(), number(o.cluster))))
            .collect();
        scored.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self::resample(numbers.len(), |weights| {
            let (mut wins, mut known, mut unknown) = (0.0, 0.0, 0.0);
            for tie in scored.chunk_by(|a, b| a.0 == b.0) {
                let weight =
                    |side| tie.iter().filter(|t| t.1 == side).map(|t| weights[t.2]).sum::<f64>();
                wins += weight(true) * (known + weight(false) / 2.0);
                (known, unknown) = (known + weight(false), unknown + weight(true));
            }
            wins / (known * unknown)
        })
    }

    /// `statistic` takes how often each cluster was drawn, and gives NaN where it is undefined.
    fn resample(clusters: usize, statistic: impl Fn(&[f64]) -> f64) -> Option<Self> {
        let mut weights = vec![1.0; clusters];
        let value = Some(statistic(&weights)).filter(|value| value.is_finite())?;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let draw = |_| {
            weights.fill(0.0);
            (0..clusters).for_each(|_| weights[rng.random_range(0..clusters)] += 1.0);
            statistic(&weights)
        };
        let mut values: Vec<f64> =
            (0..RESAMPLES).map(draw).filter(|value| value.is_finite()).collect();
        values.sort_by(f64::total_cmp);
        let percentile = |thousandths: usize| {
            values.get(values.len() * thousandths / 1000).copied().unwrap_or(value)
        };
        Some(Self { value, lower: percentile(25), upper: percentile(975) })
    }
}
