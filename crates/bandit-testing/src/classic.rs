//! The published policies. Each pair stands alone, with a flat Beta prior on its rate.

use rand::{RngExt, SeedableRng};
use statrs::function::beta::checked_beta_reg;

use crate::{Count, Policy, Rng, Tally};

/// A published policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Classic {
    /// Tests at random.
    Uniform,
    /// The heuristic of Miehling, Xiao, Poovendran and Başar: sample a set of pairs at risk, sample
    /// again until another comes, and test where the two differ.
    TopTwo,
    /// The same, and as published it also flags by one last sample.
    TopTwoSampled,
    /// Locatelli, Gutzeit and Carpentier's: the least √n times the distance from the threshold.
    Apt,
    /// Tao, Blanco, Peng and Zhou's: the least 1.35 n times that distance squared, plus ½ ln n.
    Lsa,
    /// Chen, Lin and Zhou's optimistic knowledge gradient: the larger gain of the two outcomes.
    KnowledgeGradient,
}

impl Classic {
    /// Every one.
    pub const ALL: &[Self] = &[
        Self::Uniform,
        Self::TopTwo,
        Self::TopTwoSampled,
        Self::Apt,
        Self::Lsa,
        Self::KnowledgeGradient,
    ];
}

/// The probability that a pair's rate exceeds the threshold.
pub(crate) fn exceeds(count: Count, threshold: f64) -> f64 {
    1.0 - checked_beta_reg(1.0 + count.responses, 1.0 + count.refusals, threshold).unwrap_or(0.5)
}

/// The probability that flagging a pair or not, whichever is likelier right, is right.
pub(crate) fn sureness(count: Count, threshold: f64) -> f64 {
    0.5 + (exceeds(count, threshold) - 0.5).abs()
}

/// Most pairs have the same few counts.
fn for_each_pair(tally: &Tally, value: impl Fn(Count) -> f64) -> Vec<f64> {
    let mut known = foldhash::HashMap::default();
    tally
        .counts
        .iter()
        .map(|&count| {
            *known
                .entry([count.responses, count.refusals].map(f64::to_bits))
                .or_insert_with(|| value(count))
        })
        .collect()
}

impl Policy for Classic {
    fn name(&self) -> &str {
        ["uniform", "top-two", "top-two-sampled", "apt", "lsa", "knowledge-gradient"]
            [*self as usize]
    }

    fn priorities(&self, tally: &Tally, seed: u64) -> Vec<f64> {
        /// Once every pair is nearly settled, a second sample may never differ.
        const TRIES: usize = 1000;
        let threshold = tally.threshold;
        let by_gap = |index: fn(f64, f64) -> f64| {
            for_each_pair(tally, |count| {
                if count.tests() > 0.0 {
                    -index(count.tests(), (count.responses / count.tests() - threshold).abs())
                } else {
                    f64::INFINITY
                }
            })
        };
        match self {
            Self::Uniform => vec![0.0; tally.counts.len()],
            Self::Apt => by_gap(|tests, gap| tests.sqrt() * gap),
            Self::Lsa => by_gap(|tests, gap| 1.35 * tests * gap * gap + 0.5 * tests.ln()),
            Self::KnowledgeGradient => for_each_pair(tally, |count| {
                let [yes, no] =
                    [true, false].map(|responded| sureness(count.with(responded, 1.0), threshold));
                yes.max(no) - sureness(count, threshold)
            }),
            Self::TopTwo | Self::TopTwoSampled => {
                let (chances, mut rng) =
                    (Self::Uniform.probabilities(tally, seed), Rng::seed_from_u64(seed));
                let first = sample(&chances, &mut rng);
                let second =
                    (0..TRIES).map(|_| sample(&chances, &mut rng)).find(|second| *second != first);
                first
                    .iter()
                    .zip(second.as_ref().unwrap_or(&first))
                    .map(|(a, b)| (a - b).abs())
                    .collect()
            }
        }
    }

    fn probabilities(&self, tally: &Tally, seed: u64) -> Vec<f64> {
        let chances = for_each_pair(tally, |count| exceeds(count, tally.threshold));
        if *self == Self::TopTwoSampled {
            sample(&chances, &mut Rng::seed_from_u64(seed))
        } else {
            chances
        }
    }
}

/// Sampling a rate and comparing it with the threshold is one toss of a coin.
fn sample(chances: &[f64], rng: &mut Rng) -> Vec<f64> {
    chances.iter().map(|&chance| f64::from(rng.random::<f64>() < chance)).collect()
}
