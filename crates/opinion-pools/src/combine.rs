//! The two operations that pools are made of: mixing and multiplying.
//!
//! Both work on plain probabilities first, and turn to logarithms only if the result is small
//! enough that underflow may have touched it.

use attrib_core::{Candidates, Error, Opinion};

/// A result above this lost nothing to underflow, even after division by a sum of 1e-100.
pub(crate) const SAFE: f64 = 1e-190;

pub(crate) fn is_safe(values: &[f64]) -> bool {
    values.iter().fold(true, |safe, &value| safe & (value >= SAFE))
}

/// Σ share · opinion.
pub(crate) fn mix<'a>(
    candidates: &Candidates,
    parts: impl Iterator<Item = (f64, &'a Opinion)> + Clone,
) -> Result<Opinion, Error> {
    let mut sums = vec![0.0; candidates.len()];
    for (share, opinion) in parts.clone() {
        for (sum, probability) in sums.iter_mut().zip(opinion.probabilities()) {
            *sum += share * probability;
        }
    }
    if is_safe(&sums) {
        return Opinion::from_weights(candidates, sums);
    }
    let parts: Vec<_> =
        parts.map(|(share, opinion)| (share.ln(), opinion.log_probabilities())).collect();
    for (at, sum) in sums.iter_mut().enumerate() {
        let terms = parts.iter().map(|(share, logs)| share + logs[at]);
        *sum = if *sum >= SAFE { sum.ln() } else { log_sum_exp(terms) };
    }
    Opinion::from_log_scores(candidates, sums)
}

/// ∏ opinion^exponent, for positive exponents. `None` if they have no candidate in common.
pub(crate) fn multiply<'a>(
    candidates: &Candidates,
    factors: impl Iterator<Item = (f64, &'a Opinion)> + Clone,
) -> Result<Option<Opinion>, Error> {
    let mut result = vec![1.0; candidates.len()];
    if factors.clone().all(|(exponent, _)| exponent == 1.0) {
        for (_, opinion) in factors.clone() {
            for (product, probability) in result.iter_mut().zip(opinion.probabilities()) {
                *product *= probability;
            }
        }
        if is_safe(&result) {
            return Opinion::from_weights(candidates, result).map(Some);
        }
    }
    result.fill(0.0);
    for (exponent, opinion) in factors {
        // An exponent that has underflowed must still keep −∞ from becoming NaN.
        let exponent = exponent.max(f64::MIN_POSITIVE);
        for (sum, log) in result.iter_mut().zip(opinion.log_probabilities().iter()) {
            *sum += exponent * log;
        }
    }
    from_logs(candidates, result)
}

/// `None` if every candidate is ruled out.
pub(crate) fn from_logs(candidates: &Candidates, logs: Vec<f64>) -> Result<Option<Opinion>, Error> {
    if logs.iter().all(|&log| log == f64::NEG_INFINITY) {
        return Ok(None);
    }
    Opinion::from_log_scores(candidates, logs).map(Some)
}

pub(crate) fn contradiction() -> Error {
    Error::invalid(
        "the opinions rule out every candidate between them; smooth the members, or pool linearly",
    )
}

pub(crate) fn log_sum_exp(terms: impl Iterator<Item = f64> + Clone) -> f64 {
    /// A term this far below the largest is lost in rounding, and not worth its `exp`.
    const LOST: f64 = -40.0;
    let largest = terms.clone().fold(f64::NEG_INFINITY, f64::max);
    if largest == f64::NEG_INFINITY {
        return largest;
    }
    let gaps = terms.map(|term| term - largest).filter(|&gap| gap > LOST);
    largest + gaps.map(f64::exp).sum::<f64>().ln()
}
