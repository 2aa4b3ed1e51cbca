use std::sync::Arc;

use attrib_core::{Candidates, Error, Opinion, Stored};
use serde::{Deserialize, Serialize};

use crate::combine::{contradiction, mix, multiply};
use crate::{Doubt, Pool, Votes};

/// A product in which each member's evidence may be noise: P(a) ∝ πₐ ∏ₖ ((1 − εₖ)·qₖ(a)/πₐ + εₖ).
///
/// No member can veto, however sure it is. Weights are exponents of the factors.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Contamination(Doubt);

impl Contamination {
    /// The pool with these rates of noise.
    pub fn new(doubt: Doubt) -> Self {
        Self(doubt)
    }
}

impl Pool for Contamination {
    fn name(&self) -> &str {
        "contamination"
    }

    fn pool(&self, votes: &Votes<'_>) -> Result<Opinion, Error> {
        let candidates = votes.candidates();
        let rates = self.0.base_rates(candidates)?;
        let inverse: Vec<f64> = rates.probabilities().iter().map(|rate| rate.recip()).collect();
        let inverse = Opinion::from_weights(candidates, inverse)?;
        let mut diluted = Vec::with_capacity(votes.len());
        for vote in votes.iter() {
            let epsilon = self.0.of(vote)?;
            diluted.push(mix(
                candidates,
                [(1.0 - epsilon, vote.opinion), (epsilon, &rates)].into_iter(),
            )?);
        }
        let factors =
            votes.iter().zip(&diluted).flat_map(|(v, q)| [(v.weight, q), (v.weight, &inverse)]);
        multiply(candidates, factors.chain([(1.0, &rates)]))?.ok_or_else(contradiction)
    }

    fn check(&self, members: usize, candidates: &Candidates) -> Result<(), Error> {
        self.0.check(members, candidates)
    }

    fn tuned(
        &self,
        members: usize,
        cases: &[(Votes<'_>, usize)],
    ) -> Result<Option<Arc<dyn Pool>>, Error> {
        let doubt = self.0.learn(members, cases, |doubt, votes, actor| {
            let rate = doubt.base_rates(votes.candidates())?.probabilities()[actor];
            let misled = votes.iter().map(|vote| {
                let epsilon = doubt.of(vote)?;
                Ok(epsilon
                    / (epsilon + (1.0 - epsilon) * vote.opinion.probabilities()[actor] / rate))
            });
            misled.collect()
        })?;
        Ok(Some(Arc::new(Self(doubt))))
    }

    fn store(&self) -> Result<Stored, Error> {
        Stored::new(self.name(), self)
    }
}
