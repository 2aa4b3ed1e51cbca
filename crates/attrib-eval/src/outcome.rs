//! One trial, reduced to the few numbers that the metrics need.

use attrib_core::{Attributor, Candidates, Context, Error, Opinion, Trial};
use rayon::prelude::*;

/// Positions are among the dataset's candidates, whatever the attributor's own are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcome {
    /// `None` for an actor that could not be known.
    pub(crate) actor: Option<usize>,
    /// The actor's place among the known candidates; last if the attributor abstained or lacks it.
    pub(crate) rank: usize,
    pub(crate) probability: f64,
    pub(crate) leader: Option<usize>,
    pub(crate) leader_probability: f64,
    pub(crate) unknown: Option<f64>,
    pub(crate) framed: Option<usize>,
    /// Trials with the same value are not independent, and are resampled together.
    pub(crate) cluster: (Option<usize>, i64),
}

impl Outcome {
    pub(crate) fn is_right(&self) -> bool {
        self.leader.is_some() && self.leader == self.actor
    }

    fn new(trial: &Trial, opinion: Option<&Opinion>, labels: &Candidates) -> Self {
        /// An actor's undated trials fall into this many clusters, which bounds the bootstrap's work.
        const UNDATED_CLUSTERS: u64 = 32;
        let own = |opinion: &Opinion| opinion.candidates().position(labels.get(trial.actor?)?.id());
        let leader = opinion
            .and_then(|o| o.top(1).first().map(|&at| (&o.candidates()[at], o.probabilities()[at])));
        let undated = || {
            let values = trial.incident.indicators().iter().take(2).map(ToString::to_string);
            let hash = values
                .flat_map(String::into_bytes)
                .fold(0u64, |h, byte| h.wrapping_mul(31).wrapping_add(byte.into()));
            (hash % UNDATED_CLUSTERS).cast_signed()
        };
        let last = labels.len() - usize::from(labels.unknown_position().is_some());
        Self {
            actor: trial.actor,
            rank: opinion.and_then(|o| o.rank(own(o)?)).unwrap_or(last).min(last).max(1),
            // An abstention is scored as an even guess.
            probability: opinion.map_or((labels.len() as f64).recip(), |o| {
                own(o).map_or(0.0, |at| o.probabilities()[at])
            }),
            leader: leader
                .map(|(candidate, _)| labels.position(candidate.id()).unwrap_or(usize::MAX)),
            leader_probability: leader.map_or(0.0, |(_, probability)| probability),
            unknown: opinion.and_then(Opinion::unknown),
            framed: trial.framed,
            cluster: (trial.actor, trial.incident.year().map_or_else(undated, i64::from)),
        }
    }
}

/// Attributes the trials in parallel batches.
pub(crate) fn outcomes(
    attributor: &dyn Attributor,
    trials: &[Trial],
    labels: &Candidates,
    context: &Context,
) -> Result<Vec<Outcome>, Error> {
    trials.iter().try_for_each(|trial| trial.check(labels))?;
    let batch = |trials: &[Trial]| {
        context.check()?;
        let incidents: Vec<_> = trials.iter().map(|trial| trial.incident.clone()).collect();
        let opinions = attributor.attribute_batch(&incidents, context);
        if opinions.len() != trials.len() {
            let fault = Error::invalid("it does not give one result for each incident of a batch");
            return Err(fault.within(attributor.name()));
        }
        trials
            .iter()
            .zip(opinions)
            .map(|(trial, opinion)| Ok(Outcome::new(trial, opinion?.as_ref(), labels)))
            .collect()
    };
    Ok(trials.par_chunks(128).map(batch).collect::<Result<Vec<Vec<_>>, Error>>()?.concat())
}
