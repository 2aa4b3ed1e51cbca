//! The axioms of opinion pooling, as seeded property tests for any [`Pool`].
//!
//! No useful pool has them all, so a counterexample describes a pool and does not condemn it.
//!
//! ```
//! use opinion_pools::{Linear, Log, axioms::Axiom};
//! assert!(Axiom::Marginalisation.check(&Linear).is_ok());
//! let counterexample = Axiom::Marginalisation.check(&Log).unwrap_err();
//! println!("{counterexample}");
//! ```

use std::fmt;

use attrib_core::testing::{candidates, distance, positive_opinions};
use attrib_core::{Candidates, Error, Opinion};
use proptest::collection::vec;
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};

use crate::{Pool, Product, Votes};

const ROUNDING: f64 = 1e-9;

/// A property that a pool may have, with equal weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Axiom {
    /// The order of the opinions does not matter.
    Symmetry,
    /// A candidate that all rule out stays ruled out.
    ZeroPreservation,
    /// Identical opinions pool to themselves.
    Unanimity,
    /// Merging two candidates before pooling is the same as after.
    Marginalisation,
    /// A Bayesian update of every opinion is the same as one of the result.
    ExternalBayesianity,
}

/// Opinions on which a pool breaks an axiom.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counterexample {
    /// The axiom.
    pub axiom: Axiom,
    /// The opinions. For [`Axiom::ExternalBayesianity`] the first is also the likelihood.
    pub opinions: Vec<Opinion>,
    /// What was expected and what came out.
    pub outcome: String,
}

impl Axiom {
    /// Every axiom.
    pub const ALL: &[Self] = &[
        Self::Symmetry,
        Self::ZeroPreservation,
        Self::Unanimity,
        Self::Marginalisation,
        Self::ExternalBayesianity,
    ];

    /// Tries the axiom on 256 random sets of 2 to 5 opinions.
    ///
    /// # Errors
    /// A small counterexample, if there is one. A pool's error or panic counts as one.
    pub fn check(self, pool: &dyn Pool) -> Result<(), Counterexample> {
        let config =
            Config { failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..Config::default() };
        let cases = candidates(3..=6).prop_flat_map(|c| vec(positive_opinions(&c), 2..=5));
        let outcome =
            TestRunner::new(config).run(&cases, |opinions| match self.sides(pool, &opinions) {
                Ok((expected, found)) if distance(&expected, &found) < ROUNDING => Ok(()),
                Ok((expected, found)) => Err(TestCaseError::fail(format!(
                    "expected {:?}, found {:?}",
                    expected.probabilities(),
                    found.probabilities()
                ))),
                Err(error) => Err(TestCaseError::fail(error.to_string())),
            });
        outcome.map_err(|failure| {
            let (why, opinions) = match failure {
                TestError::Fail(why, opinions) => (why, opinions),
                TestError::Abort(why) => (why, Vec::new()),
            };
            Counterexample { axiom: self, opinions, outcome: why.to_string() }
        })
    }

    /// The two opinions that the axiom says are equal.
    fn sides(self, pool: &dyn Pool, opinions: &[Opinion]) -> Result<(Opinion, Opinion), Error> {
        let pooled = |opinions: &[Opinion]| pool.pool(&Votes::equal(opinions)?);
        let pooled_after = |change: &dyn Fn(&Opinion) -> Result<Opinion, Error>| {
            pooled(&opinions.iter().map(change).collect::<Result<Vec<_>, _>>()?)
        };
        let first = &opinions[0];
        Ok(match self {
            Self::Symmetry => {
                let rotated: Vec<Opinion> = opinions[1..].iter().chain([first]).cloned().collect();
                (pooled(opinions)?, pooled(&rotated)?)
            }
            Self::ZeroPreservation => {
                let found = pooled_after(&rule_out_first)?;
                (rule_out_first(&found)?, found)
            }
            Self::Unanimity => (first.clone(), pooled_after(&|_| Ok(first.clone()))?),
            Self::Marginalisation => {
                (merge_first_two(&pooled(opinions)?)?, pooled_after(&merge_first_two)?)
            }
            Self::ExternalBayesianity => {
                let update =
                    |q: &Opinion| Product.pool(&Votes::equal(&[q.clone(), first.clone()])?);
                (update(&pooled(opinions)?)?, pooled_after(&update)?)
            }
        })
    }
}

fn rule_out_first(opinion: &Opinion) -> Result<Opinion, Error> {
    let mut weights = opinion.probabilities().to_vec();
    weights[0] = 0.0;
    Opinion::from_weights(opinion.candidates(), weights)
}

fn merge_first_two(opinion: &Opinion) -> Result<Opinion, Error> {
    let mut weights = opinion.probabilities()[1..].to_vec();
    weights[0] += opinion.probabilities()[0];
    Opinion::from_weights(&Candidates::new(opinion.candidates()[1..].to_vec())?, weights)
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let opinions: Vec<_> = self.opinions.iter().map(Opinion::probabilities).collect();
        write!(f, "{:?} fails on {opinions:?}: {}", self.axiom, self.outcome)
    }
}

impl std::error::Error for Counterexample {}
