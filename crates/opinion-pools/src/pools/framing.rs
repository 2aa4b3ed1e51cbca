use std::sync::Arc;

use attrib_core::{Candidates, Error, Opinion, Reason, Stored};
use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use super::doubt::check_rates;
use crate::{Doubt, Pool, Votes};

/// The share of each opinion that is treated as noise, so that no likelihood is 0.
const NOISE: f64 = 0.02;
/// Explanations name a scapegoat from this probability up.
const WORTH_NAMING: f64 = 0.05;

/// A pool in which the actor may have planted evidence against one other candidate:
///
/// P(a, b framed) ∝ π(a) · π(b)/(1 − π(a)) · ∏ₖ ((1 − εₖ)·Lₖ(a) + εₖ·Lₖ(b)), with Lₖ = 0.98·qₖ/π + 0.02.
///
/// It sees through false flags best when members differ in ε, as when malware is easier to fake
/// than habits. Weights are exponents of the factors. Time is quadratic in the candidates.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Framing {
    #[serde(flatten)]
    doubt: Doubt,
    #[serde(skip_serializing_if = "Option::is_none")]
    scapegoats: Option<Opinion>,
}

/// The terms of the formula for one set of votes.
struct Model {
    rates: Opinion,
    scapegoats: Opinion,
    factors: Vec<Factor>,
}

struct Factor {
    epsilon: f64,
    weight: f64,
    /// Lₖ, scaled so that its largest is 1.
    likelihoods: Vec<f64>,
}

impl Framing {
    /// The pool with these rates of false flags.
    pub fn new(doubt: Doubt) -> Self {
        Self { doubt, scapegoats: None }
    }

    /// Sets how often each candidate is chosen as the scapegoat, in place of π(b). The famous are
    /// framed more than the busy, which helps to tell the two apart.
    #[must_use]
    pub fn with_scapegoats(self, rates: Opinion) -> Self {
        Self { scapegoats: Some(rates), ..self }
    }

    /// For each candidate, the probability that some member saw evidence planted against it.
    ///
    /// ```
    /// # use attrib_core::{Candidates, Opinion};
    /// # use opinion_pools::{Framing, Votes};
    /// let actors = Candidates::new(["a", "b", "c"])?;
    /// let sure_of = |at: usize| Opinion::from_weights(&actors, [0, 1, 2].map(|n| f64::from(n == at)));
    /// let opinions = [sure_of(0)?, sure_of(0)?, sure_of(0)?, sure_of(2)?];
    /// assert!(Framing::default().framed(&Votes::equal(&opinions)?)?[2] > 0.8);
    /// # Ok::<(), attrib_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the pool's parameters are for other members or candidates.
    pub fn framed(&self, votes: &Votes<'_>) -> Result<Vec<f64>, Error> {
        let actors = self.pool(votes)?;
        let model = self.model(&self.doubt, votes)?;
        let count = votes.candidates().len();
        let (mut framed, mut row) = (vec![0.0; count], vec![0.0; count]);
        for (actor, chance) in actors.probabilities().iter().enumerate().filter(|_| count > 1) {
            model.scapegoats(actor, &mut row);
            for (scapegoat, (framed, intended)) in framed.iter_mut().zip(&row).enumerate() {
                let unseen = |f: &Factor| (1.0 - f.misled(actor, scapegoat)).powf(f.weight);
                *framed +=
                    chance * intended * (1.0 - model.factors.iter().map(unseen).product::<f64>());
            }
        }
        Ok(framed)
    }
}

impl Factor {
    /// The probability that this member was misled, given the actor and the scapegoat.
    fn misled(&self, actor: usize, scapegoat: usize) -> f64 {
        let planted = self.epsilon * self.likelihoods[scapegoat];
        planted / (planted + (1.0 - self.epsilon) * self.likelihoods[actor])
    }
}

impl Framing {
    fn model(&self, doubt: &Doubt, votes: &Votes<'_>) -> Result<Model, Error> {
        let rates = doubt.base_rates(votes.candidates())?;
        let scapegoats = self.scapegoats.as_ref().map_or_else(
            || Ok(rates.clone()),
            |own| check_rates(own, votes.candidates()).cloned(),
        )?;
        let mut factors = Vec::with_capacity(votes.len());
        for vote in votes.iter() {
            let ratios = vote.opinion.probabilities().iter().zip(rates.probabilities());
            let mut likelihoods: Vec<f64> =
                ratios.map(|(q, rate)| (1.0 - NOISE) * q / rate + NOISE).collect();
            let scale = likelihoods.iter().copied().fold(0.0, f64::max).recip();
            for likelihood in &mut likelihoods {
                *likelihood *= scale;
            }
            factors.push(Factor { epsilon: doubt.of(vote)?, weight: vote.weight, likelihoods });
        }
        Ok(Model { rates, scapegoats, factors })
    }
}

impl Model {
    /// Writes P(scapegoat | actor) to `row`, and returns the actor's log score. There must be at
    /// least two candidates.
    #[inline(always)]
    fn scapegoats(&self, actor: usize, row: &mut [f64]) -> f64 {
        /// A factor is at least 10⁻¹⁴, so this many in a row cannot underflow.
        const BETWEEN_RESCALES: usize = 16;
        row.copy_from_slice(self.scapegoats.probabilities());
        let others = 1.0 - std::mem::take(&mut row[actor]);
        let mut score = (self.rates.probabilities()[actor] / others).ln();
        for factors in self.factors.chunks(BETWEEN_RESCALES) {
            for Factor { epsilon, weight, likelihoods } in factors {
                let honest = (1.0 - epsilon) * likelihoods[actor];
                let cells = row.iter_mut().zip(likelihoods);
                if *weight == 1.0 {
                    cells.for_each(|(cell, planted)| *cell *= honest + epsilon * planted);
                } else {
                    cells.for_each(|(cell, planted)| {
                        *cell *= (honest + epsilon * planted).powf(*weight);
                    });
                }
            }
            let total = sum(row).max(f64::MIN_POSITIVE);
            let scale = total.recip();
            for cell in row.iter_mut() {
                *cell *= scale;
            }
            score += total.ln();
        }
        score
    }
}

/// A sum in independent lanes, which the compiler can vectorise.
#[inline(always)]
fn sum(values: &[f64]) -> f64 {
    let (chunks, rest) = values.as_chunks::<8>();
    let lanes =
        chunks.iter().fold([0.0; 8], |sums, chunk| std::array::from_fn(|n| sums[n] + chunk[n]));
    lanes.iter().chain(rest).sum()
}

impl Pool for Framing {
    fn name(&self) -> &str {
        "framing"
    }

    fn pool(&self, votes: &Votes<'_>) -> Result<Opinion, Error> {
        let (model, candidates) = (self.model(&self.doubt, votes)?, votes.candidates());
        let (mut scores, mut row) = (vec![0.0; candidates.len()], vec![0.0; candidates.len()]);
        if candidates.len() > 1 {
            dispatch!(Level::new(), _ => for (actor, score) in scores.iter_mut().enumerate() {
                *score = model.scapegoats(actor, &mut row);
            });
        }
        Opinion::from_log_scores(candidates, scores)
    }

    fn reasons(&self, votes: &Votes<'_>) -> Result<Vec<Reason>, Error> {
        let mut framed: Vec<_> = votes.candidates().iter().zip(self.framed(votes)?).collect();
        framed.retain(|(_, probability)| *probability >= WORTH_NAMING);
        framed.sort_by(|a, b| b.1.total_cmp(&a.1));
        let reason = |(c, probability): (&attrib_core::Candidate, _)| Reason::Framed {
            candidate: c.id().to_owned(),
            probability,
        };
        Ok(framed.into_iter().map(reason).collect())
    }

    fn check(&self, members: usize, candidates: &Candidates) -> Result<(), Error> {
        self.scapegoats.iter().try_for_each(|rates| check_rates(rates, candidates).map(drop))?;
        self.doubt.check(members, candidates)
    }

    fn tuned(
        &self,
        members: usize,
        cases: &[(Votes<'_>, usize)],
    ) -> Result<Option<Arc<dyn Pool>>, Error> {
        let doubt = self.doubt.learn(members, cases, |doubt, votes, actor| {
            let model = self.model(doubt, votes)?;
            let mut row = vec![0.0; votes.candidates().len()];
            model.scapegoats(actor, &mut row);
            let misled = |factor: &Factor| {
                row.iter().enumerate().map(|(b, p)| p * factor.misled(actor, b)).sum()
            };
            Ok(model.factors.iter().map(misled).collect())
        })?;
        Ok(Some(Arc::new(Self { doubt, ..self.clone() })))
    }

    fn store(&self) -> Result<Stored, Error> {
        Stored::new(self.name(), self)
    }
}
