use attrib_core::{Attributor, Context, Error, Opinion, Trial};

use super::maximise_likelihood;
use crate::adapter::smoothed;
use crate::aggregator::Hearing;
use crate::combine::{contradiction, multiply};
use crate::{Aggregator, Vote, Votes, smooth, temper};

/// A handful of parameters gains nothing from more cases than this.
pub(super) const MAX_CASES: usize = 2_500;
/// Very sharp opinions make products and pairs collapse; this much smoothing prevents it.
const LEAST_SMOOTHING: f64 = 0.02;
const STIFFNESS: f64 = 0.25;
/// A vetoed truth costs this much, so that one such case cannot decide the fit.
const WORST_LOG_LIKELIHOOD: f64 = -50.0;

/// What an aggregator's parts said of an incident that they were not fitted on.
pub(super) struct Case {
    hearing: Hearing,
    truth: usize,
}

/// A member's temperature and smoothing.
#[derive(Clone, Copy)]
struct Calibration {
    power: f64,
    epsilon: f64,
}

impl Calibration {
    /// Maps free parameters to a positive power and an ε from [`LEAST_SMOOTHING`] to 1.
    fn new(parameters: &[f64]) -> Self {
        let share = (1.0 + (-parameters[1]).exp()).recip();
        Self {
            power: parameters[0].exp(),
            epsilon: LEAST_SMOOTHING + (1.0 - LEAST_SMOOTHING) * share,
        }
    }

    fn fit(said: &[(&Opinion, usize)], context: &Context) -> Result<Self, Error> {
        let parameters = maximise_likelihood(&[0.0, -3.0], STIFFNESS, context, |parameters| {
            let calibration = Self::new(parameters);
            said.iter()
                .map(|(q, truth)| Ok(log_likelihood(&calibration.apply(q)?, *truth)))
                .collect()
        })?;
        Ok(Self::new(&parameters))
    }

    fn apply(self, opinion: &Opinion) -> Result<Opinion, Error> {
        let tempered = multiply(opinion.candidates(), [(self.power, opinion)].into_iter())?;
        smoothed(&tempered.ok_or_else(contradiction)?, self.epsilon)
    }
}

fn log_likelihood(opinion: &Opinion, truth: usize) -> f64 {
    opinion.probabilities()[truth].ln().max(WORST_LOG_LIKELIHOOD)
}

impl Aggregator {
    /// This aggregator with its members calibrated and its pool fitted on `trials`, which the
    /// members must not have been fitted on. The trials' positions are among its own candidates.
    ///
    /// # Errors
    /// If a member fails, or no trial has both an opinion and a right answer.
    pub fn tuned_on(&self, trials: &[Trial], context: &Context) -> Result<Self, Error> {
        self.tuned(&self.cases(trials, self.candidates(), MAX_CASES, context)?, context)
    }

    /// Hears about `most` of the trials, evenly spaced. Their positions are among `labels`.
    pub(super) fn cases(
        &self,
        trials: &[Trial],
        labels: &attrib_core::Candidates,
        most: usize,
        context: &Context,
    ) -> Result<Vec<Case>, Error> {
        let mut cases = Vec::new();
        for trial in trials.iter().step_by(trials.len().div_ceil(most).max(1)) {
            trial.check(labels)?;
            let known = trial.actor.and_then(|at| self.candidates().position(labels.get(at)?.id()));
            let Some(truth) = known.or(self.candidates().unknown_position()) else { continue };
            let hearing = self.hear(&trial.incident, context)?;
            if self.votes(hearing.members.iter().map(Option::as_ref))?.is_some() {
                cases.push(Case { hearing, truth });
            }
        }
        Ok(cases)
    }

    /// The cases may come from other fits of the same members, over other candidates.
    pub(super) fn tuned(&self, cases: &[Case], context: &Context) -> Result<Self, Error> {
        if cases.is_empty() {
            let name = self.name();
            return Err(Error::invalid(format!(
                "`{name}` cannot be fitted: it has no opinion on any held-out incident of a known actor"
            )));
        }
        let count = self.members().len();
        // A pool that models doubt itself must see the members unsmoothed, or it finds none.
        let learns_itself = self.pool().tuned(count, &[])?.is_some();
        let mut calibrations = Vec::with_capacity(count);
        for member in 0..count {
            let said =
                cases.iter().filter_map(|c| Some((c.hearing.members[member].as_ref()?, c.truth)));
            let calibration = Calibration::fit(&said.collect::<Vec<_>>(), context)?;
            calibrations.push(if learns_itself {
                Calibration { epsilon: 0.0, ..calibration }
            } else {
                calibration
            });
        }
        let calibrate = |case: &Case| -> Result<Vec<Option<Opinion>>, Error> {
            let said = case.hearing.members.iter().zip(&calibrations);
            said.map(|(opinion, c)| opinion.as_ref().map(|q| c.apply(q)).transpose()).collect()
        };
        let opinions = cases.iter().map(calibrate).collect::<Result<Vec<_>, _>>()?;

        let mut weights: Vec<f64> = self.members().iter().map(|member| member.weight).collect();
        let mut pool = self.pool().clone();
        if learns_itself {
            let labelled =
                opinions.iter().zip(cases).map(|(said, c)| Ok((votes(said, &weights)?, c.truth)));
            pool =
                pool.tuned(count, &labelled.collect::<Result<Vec<_>, Error>>()?)?.unwrap_or(pool);
        } else if count > 1 {
            let scaled =
                |logs: &[f64]| weights.iter().zip(logs).map(|(w, log)| w * log.exp()).collect();
            let logs = maximise_likelihood(&vec![0.0; count], STIFFNESS, context, |logs| {
                let weights: Vec<f64> = scaled(logs);
                let score = |(said, case): (&Vec<_>, &Case)| {
                    let pooled = pool.pool(&votes(said, &weights)?)?;
                    let factors =
                        [&pooled].into_iter().chain(&case.hearing.prior).map(|q| (1.0, q));
                    let posterior =
                        multiply(pooled.candidates(), factors)?.ok_or_else(contradiction)?;
                    Ok(log_likelihood(&posterior, case.truth))
                };
                opinions.iter().zip(cases).map(score).collect()
            })?;
            weights = scaled(&logs);
        }

        let mut builder = Self::builder(self.name(), pool);
        for ((member, calibration), weight) in self.members().iter().zip(calibrations).zip(weights)
        {
            let tempered = temper(member.attributor.clone(), calibration.power)?;
            builder = builder.weighted(smooth(tempered, calibration.epsilon)?, weight);
        }
        self.prior()
            .into_iter()
            .fold(builder, |builder, prior| builder.prior(prior.clone()))
            .build()
    }
}

fn votes<'a>(opinions: &'a [Option<Opinion>], weights: &[f64]) -> Result<Votes<'a>, Error> {
    let vote = |(at, opinion): (usize, &'a Option<Opinion>)| {
        Some(Vote::new(at, "member", weights[at], opinion.as_ref()?))
    };
    Votes::new(opinions.iter().enumerate().filter_map(vote))
}
