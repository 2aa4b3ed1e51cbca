use attrib_core::{Error, Opinion, Reason, Stored};
use serde::{Deserialize, Serialize};

use crate::combine::{contradiction, from_logs, mix, multiply};
use crate::{Pool, Votes};

/// The weighted average, Σ wₖ·qₖ. Disagreement shows as doubt, and nobody has a veto.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(from = "NoOptions")]
pub struct Linear;

/// The weighted geometric mean, ∏ qₖ^wₖ, with the weights scaled to sum to 1. A zero is a veto.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(from = "NoOptions")]
pub struct Log;

/// ∏ qₖ^wₖ with the weights as given: Bayes' rule for independent evidence. A zero is a veto.
///
/// This is what the paper's code and figures call the logarithmic pool.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(from = "NoOptions")]
pub struct Product;

/// The power mean, (Σ wₖ·qₖ^α)^(1/α): [`Linear`] at α = 1 and [`Log`] at α = 0.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "HolderFields")]
pub struct Holder {
    alpha: f64,
}

impl Pool for Linear {
    fn name(&self) -> &str {
        "linear"
    }

    fn pool(&self, votes: &Votes<'_>) -> Result<Opinion, Error> {
        mix(votes.candidates(), votes.shares())
    }

    fn store(&self) -> Result<Stored, Error> {
        Stored::new(self.name(), &NoOptions {})
    }
}

impl Pool for Log {
    fn name(&self) -> &str {
        "log"
    }

    fn pool(&self, votes: &Votes<'_>) -> Result<Opinion, Error> {
        multiply(votes.candidates(), votes.shares())?.ok_or_else(contradiction)
    }

    fn reasons(&self, votes: &Votes<'_>) -> Result<Vec<Reason>, Error> {
        Ok(vetoes(votes))
    }

    fn store(&self) -> Result<Stored, Error> {
        Stored::new(self.name(), &NoOptions {})
    }
}

impl Pool for Product {
    fn name(&self) -> &str {
        "product"
    }

    fn pool(&self, votes: &Votes<'_>) -> Result<Opinion, Error> {
        let factors = votes.iter().map(|vote| (vote.weight, vote.opinion));
        multiply(votes.candidates(), factors)?.ok_or_else(contradiction)
    }

    fn reasons(&self, votes: &Votes<'_>) -> Result<Vec<Reason>, Error> {
        Ok(vetoes(votes))
    }

    fn store(&self) -> Result<Stored, Error> {
        Stored::new(self.name(), &NoOptions {})
    }
}

impl Holder {
    /// The pool with exponent `alpha`. At 0 and below, a zero is a veto.
    ///
    /// # Errors
    /// If `alpha` is not finite.
    pub fn new(alpha: f64) -> Result<Self, Error> {
        if alpha.is_finite() {
            return Ok(Self { alpha });
        }
        Err(Error::invalid(format!("α must be finite, but is {alpha}")))
    }
}

impl Default for Holder {
    /// α = ½, halfway between the linear and the log pool.
    fn default() -> Self {
        Self { alpha: 0.5 }
    }
}

impl Pool for Holder {
    fn name(&self) -> &str {
        "holder"
    }

    fn pool(&self, votes: &Votes<'_>) -> Result<Opinion, Error> {
        let alpha = self.alpha;
        if alpha == 0.0 {
            return Log.pool(votes);
        }
        let parts: Vec<_> =
            votes.shares().map(|(share, q)| (share, q.log_probabilities())).collect();
        let mean = |at: usize| {
            let powers = || parts.iter().map(|(share, logs)| (share, alpha * logs[at]));
            let largest = powers().map(|(_, power)| power).fold(f64::NEG_INFINITY, f64::max);
            if largest.is_infinite() {
                return f64::NEG_INFINITY;
            }
            // `exp_m1` and `ln_1p` keep the digits that division by a small α would expose.
            let shortfall: f64 =
                powers().map(|(share, power)| share * (power - largest).exp_m1()).sum();
            (largest + shortfall.max(-1.0).ln_1p()) / alpha
        };
        let candidates = votes.candidates();
        from_logs(candidates, (0..candidates.len()).map(mean).collect())?.ok_or_else(contradiction)
    }

    fn reasons(&self, votes: &Votes<'_>) -> Result<Vec<Reason>, Error> {
        Ok(if self.alpha <= 0.0 { vetoes(votes) } else { Vec::new() })
    }

    fn store(&self) -> Result<Stored, Error> {
        Stored::new(self.name(), self)
    }
}

/// The stored form of a pool without parameters.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct NoOptions {}

macro_rules! without_options {
    ($($pool:ident),*) => {$(
        impl From<NoOptions> for $pool {
            fn from(_: NoOptions) -> Self {
                Self
            }
        }
    )*};
}

without_options!(Linear, Log, Product);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct HolderFields {
    alpha: Option<f64>,
}

impl TryFrom<HolderFields> for Holder {
    type Error = Error;

    fn try_from(fields: HolderFields) -> Result<Self, Error> {
        fields.alpha.map_or_else(|| Ok(Self::default()), Self::new)
    }
}

pub(crate) fn vetoes(votes: &Votes<'_>) -> Vec<Reason> {
    let veto = |vote: &crate::Vote<'_>| {
        let logs = vote.opinion.log_probabilities();
        let excluded =
            votes.candidates().iter().zip(logs.iter()).filter(|(_, log)| log.is_infinite());
        let candidates: Vec<String> =
            excluded.map(|(candidate, _)| candidate.id().to_owned()).collect();
        (!candidates.is_empty()).then(|| Reason::Veto { member: vote.name.to_owned(), candidates })
    };
    votes.iter().filter_map(veto).collect()
}
