//! What the attributors of this crate share.

use attrib_core::Error;

/// Gives the candidates at `untrained` the mean probability of the others. A model with no data on
/// a candidate has nothing to say for it or against it.
pub(crate) fn fill_untrained(log_scores: &mut [f64], untrained: &[usize]) {
    if untrained.is_empty() {
        return;
    }
    for &at in untrained {
        log_scores[at] = f64::NEG_INFINITY;
    }
    let largest = log_scores.iter().copied().fold(f64::MIN, f64::max);
    let total: f64 = log_scores.iter().map(|score| (score - largest).exp()).sum();
    let mean = largest + (total / (log_scores.len() - untrained.len()) as f64).ln();
    for &at in untrained {
        log_scores[at] = mean;
    }
}

pub(crate) fn require(holds: bool, otherwise: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::invalid(otherwise)) }
}

pub(crate) fn is_positive(value: f64) -> bool {
    value > 0.0 && value.is_finite()
}
