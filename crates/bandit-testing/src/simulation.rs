//! Programmes whose true rates are known.

use rand::{RngExt, SeedableRng};
use serde::Serialize;
use statrs::distribution::Normal;

use crate::hierarchy::{Posterior, logistic, logit};
use crate::{Error, Outcome, Policy, Programme, Rng, User};

/// How the rates of an [`Organisation`] are drawn. Unless it says otherwise, the types' typical
/// rates run from 5% to 22%, and each pair's log odds vary by 0.5 around its user's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Population {
    /// Users' log odds are normal, with spread 1.
    Typical,
    /// The same total spread, all of it between pairs: one type says nothing of another.
    NoUserEffect,
    /// A fifth of the users have log odds 2.5 higher than the rest.
    TwoPopulations,
    /// Twenty departments have half of the variance between users.
    Departments,
    /// Each rate is uniform from 0.1 to 0.45, as in the slides' tables.
    Flat,
}

/// A programme with the true response rate of each pair.
#[derive(Clone, Debug)]
pub struct Organisation {
    programme: Programme,
    rates: Vec<f64>,
}

/// The errors after some rounds, as shares of all pairs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ErrorRates {
    /// The tests made.
    pub tests: f64,
    /// Pairs at risk that are not flagged.
    pub underestimation: f64,
    /// Pairs that are flagged but not at risk.
    pub overestimation: f64,
    /// What the policy's own probabilities expect the two to add up to.
    pub expected: f64,
}

impl ErrorRates {
    /// Both kinds.
    pub fn total(&self) -> f64 {
        self.underestimation + self.overestimation
    }

    /// The mean of several runs, round by round.
    pub fn mean(runs: &[Vec<Self>]) -> Vec<Self> {
        let at = |round: usize| {
            let mean = |field: fn(&Self) -> f64| {
                runs.iter().map(|run| field(&run[round])).sum::<f64>() / runs.len() as f64
            };
            Self {
                tests: mean(|e| e.tests),
                underestimation: mean(|e| e.underestimation),
                overestimation: mean(|e| e.overestimation),
                expected: mean(|e| e.expected),
            }
        };
        (0..runs.iter().map(Vec::len).min().unwrap_or(0)).map(at).collect()
    }
}

impl Organisation {
    /// A programme with these rates: by user, and within a user by type.
    ///
    /// # Errors
    /// Unless each pair has a probability.
    pub fn new(programme: Programme, rates: Vec<f64>) -> Result<Self, Error> {
        if rates.len() != programme.users().len() * programme.types().len()
            || !rates.iter().all(|rate| (0.0..=1.0).contains(rate))
        {
            return Err(Error::invalid("each pair of a user and a type needs a rate from 0 to 1"));
        }
        Ok(Self { programme, rates })
    }

    /// A new programme whose rates are drawn.
    ///
    /// # Errors
    /// As [`Programme::new`].
    pub fn drawn(
        population: Population,
        users: usize,
        types: usize,
        threshold: f64,
        seed: u64,
    ) -> Result<Self, Error> {
        const TYPICAL_RATES: [f64; 4] = [0.05, 0.10, 0.15, 0.22];
        crate::Tally::new(users, types, threshold)?;
        let (mut rng, normal) = (Rng::seed_from_u64(seed), Normal::standard());
        let departments: Vec<f64> = (0..20).map(|_| rng.sample(normal)).collect();
        let mut rates = Vec::new();
        for user in 0..users {
            let own: f64 = rng.sample(normal);
            let (effect, spread) = match population {
                Population::NoUserEffect => (0.0, 1.25f64.sqrt()),
                Population::TwoPopulations => (if rng.random_bool(0.2) { 2.0 } else { -0.5 }, 0.5),
                Population::Departments => ((departments[user % 20] + own) * 0.5f64.sqrt(), 0.5),
                Population::Typical | Population::Flat => (own, 0.5),
            };
            rates.extend((0..types).map(|kind| match population {
                Population::Flat => rng.random_range(0.1..0.45),
                _ => logistic(
                    logit(TYPICAL_RATES[3 - kind % 4])
                        + effect
                        + spread * rng.sample::<f64, _>(normal),
                ),
            }));
        }
        let department = |user: usize| {
            if population == Population::Departments {
                format!("d{}", user % 20)
            } else {
                String::new()
            }
        };
        let users =
            (0..users).map(|user| User::new(format!("u{user}")).with_department(&department(user)));
        Self::new(
            Programme::new(users, (0..types).map(|kind| format!("t{kind}")), threshold)?,
            rates,
        )
    }

    /// A real programme, with rates that its results so far make plausible.
    pub fn like(programme: &Programme, seed: u64) -> Self {
        Self {
            rates: Posterior::new(&programme.tally()).draw(&mut Rng::seed_from_u64(seed)),
            programme: programme.clone(),
        }
    }

    /// The programme, with the rounds run so far.
    pub fn programme(&self) -> &Programme {
        &self.programme
    }

    /// The true rates.
    pub fn rates(&self) -> &[f64] {
        &self.rates
    }

    /// Runs more rounds within the programme's limits, and returns the errors before the first and after each.
    ///
    /// # Errors
    /// As [`Programme::plan`], or if the context says to stop.
    pub fn run(
        &mut self,
        policy: &dyn Policy,
        tests: usize,
        rounds: usize,
        seed: u64,
        context: &attrib_core::Context,
    ) -> Result<Vec<ErrorRates>, Error> {
        // Not the stream that drew the rates, if the caller uses one seed for both.
        let (mut rng, mut made) = (Rng::seed_from_u64(!seed), 0);
        let mut all = vec![self.errors(policy, made, rng.random())?];
        for _ in 0..rounds {
            context.check()?;
            let pairs = self.programme.choose(policy, tests, rng.random())?;
            made += pairs.len();
            let outcome = |pair: usize| {
                (
                    pair,
                    if rng.random_bool(self.rates[pair]) {
                        Outcome::Responded
                    } else {
                        Outcome::Ignored
                    },
                )
            };
            self.programme.advance(pairs.into_iter().map(outcome));
            all.push(self.errors(policy, made, rng.random())?);
        }
        Ok(all)
    }

    fn errors(&self, policy: &dyn Policy, tests: usize, seed: u64) -> Result<ErrorRates, Error> {
        let (tally, mut errors) =
            (self.programme.tally(), ErrorRates { tests: tests as f64, ..ErrorRates::default() });
        let share = (self.rates.len() as f64).recip();
        for (probability, &rate) in
            tally.checked(policy, policy.probabilities(&tally, seed))?.into_iter().zip(&self.rates)
        {
            let (is_flagged, is_at_risk) = (probability > 0.5, rate > tally.threshold);
            errors.underestimation += share * f64::from(is_at_risk && !is_flagged);
            errors.overestimation += share * f64::from(is_flagged && !is_at_risk);
            errors.expected += share * probability.min(1.0 - probability);
        }
        Ok(errors)
    }
}
