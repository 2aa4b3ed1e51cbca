//! Normalisation, the inner loop of every attributor.
//!
//! The loops are written so that the compiler vectorises them for the processor found at run time.
//! Sums use a fixed number of lanes and nothing is fused, so every processor gives the same bits.

use fearless_simd::{Level, dispatch};

const LANES: usize = 8;

/// Below this, `exp` would leave the normal range of `f64`.
const SMALLEST_EXPONENT: f64 = -708.0;

/// Turns scores into log-probabilities in place, and returns the probabilities.
/// `None` if a score is NaN or +∞, or all are −∞.
pub(crate) fn softmax(scores: &mut [f64]) -> Option<Vec<f64>> {
    let mut probabilities = vec![0.0; scores.len()];
    let valid = dispatch!(Level::new(), _ => softmax_kernel(scores, &mut probabilities));
    valid.then_some(probabilities)
}

/// Scales weights to sum to 1. `false` if one is negative or not finite, or all are 0.
pub(crate) fn normalise(weights: &mut [f64]) -> bool {
    dispatch!(Level::new(), _ => normalise_kernel(weights))
}

#[inline(always)]
fn softmax_kernel(scores: &mut [f64], probabilities: &mut [f64]) -> bool {
    let largest = largest(scores);
    if !largest.is_finite() || !all(scores, |score| !score.is_nan()) {
        return false;
    }
    for (probability, score) in probabilities.iter_mut().zip(scores.iter_mut()) {
        *score -= largest;
        *probability = exp_nonpositive(*score);
    }
    let total = fold(probabilities, 0.0, |a, b| a + b);
    let (scale, shift) = (total.recip(), total.ln());
    for (probability, score) in probabilities.iter_mut().zip(scores) {
        *probability *= scale;
        *score -= shift;
    }
    true
}

#[inline(always)]
fn normalise_kernel(weights: &mut [f64]) -> bool {
    if !all(weights, |weight| (0.0..f64::INFINITY).contains(&weight)) {
        return false;
    }
    let mut total = fold(weights, 0.0, |a, b| a + b);
    if total == f64::INFINITY {
        for weight in weights.iter_mut() {
            *weight *= 1e-30;
        }
        total = fold(weights, 0.0, |a, b| a + b);
    }
    for weight in weights {
        *weight /= total;
    }
    total > 0.0
}

#[inline(always)]
fn largest(values: &[f64]) -> f64 {
    fold(values, f64::NEG_INFINITY, |a, b| if b > a { b } else { a })
}

/// `Iterator::all` without the early exit, which would prevent vectorisation.
#[inline(always)]
fn all(values: &[f64], test: impl Fn(f64) -> bool) -> bool {
    values.iter().fold(true, |all, &value| all & test(value))
}

#[inline(always)]
fn fold(values: &[f64], start: f64, combine: impl Fn(f64, f64) -> f64) -> f64 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [start; LANES];
    for chunk in chunks {
        for (lane, &value) in lanes.iter_mut().zip(chunk) {
            *lane = combine(*lane, value);
        }
    }
    lanes.iter().chain(rest).fold(start, |a, &b| combine(a, b))
}

/// e^x for x ≤ 0, without branches: 2^k · e^r, with |r| ≤ ln 2 / 2 and a Taylor series for e^r.
#[inline(always)]
fn exp_nonpositive(x: f64) -> f64 {
    /// Adding 1.5 · 2^52 rounds to an integer, and leaves that integer in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    /// ln 2 in two parts, the first short enough that k times it is exact.
    const LN_2_HIGH: f64 = 0.693_145_751_953_125;
    const LN_2_LOW: f64 = 1.428_606_820_309_417_3e-6;
    const TAYLOR: [f64; 14] = {
        let (mut terms, mut n) = ([1.0; 14], 1);
        while n < terms.len() {
            terms[n] = terms[n - 1] / n as f64;
            n += 1;
        }
        terms
    };
    let rounded = x * std::f64::consts::LOG2_E + ROUNDER;
    let k = rounded - ROUNDER;
    let r = x - k * LN_2_HIGH - k * LN_2_LOW;
    // Even and odd terms form two independent chains, which halves the latency.
    let (mut even, mut odd) = (TAYLOR[12], TAYLOR[13]);
    for n in (0..6).rev() {
        even = even * (r * r) + TAYLOR[2 * n];
        odd = odd * (r * r) + TAYLOR[2 * n + 1];
    }
    let power = f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52);
    if x < SMALLEST_EXPONENT { 0.0 } else { (even + odd * r) * power }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn exp_agrees_with_the_standard_library(x in prop_oneof![-708.0..=0.0f64, -2.0..=0.0f64]) {
            prop_assert!((exp_nonpositive(x) / x.exp() - 1.0).abs() < 1e-15);
        }
    }

    #[test]
    fn exp_is_exact_at_its_ends() {
        assert_eq!([0.0, -1e4, f64::NEG_INFINITY].map(exp_nonpositive), [1.0, 0.0, 0.0]);
    }
}
