use attrib_core::{Attributor, Candidates, Context, Error, Trial};
use serde::Serialize;

use crate::curves::{self, harmonic_mean};
use crate::outcome::{Outcome, outcomes};
use crate::{CalibrationBin, Estimate, Macro, Threshold};

/// The log loss of a probability of 0.
const SMALLEST_PROBABILITY: f64 = 1e-15;
/// The precision-recall curve is thinned to about this many points.
const CURVE_POINTS: usize = 200;

/// How well an attributor did. Unless a field says otherwise, it is over the trials of known
/// actors. The unknown candidate takes no rank, and an abstention is a miss.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Metrics {
    /// The attributor's name.
    pub name: String,
    /// The number of trials of known actors.
    pub trials: usize,
    /// The number of trials of actors that training had never seen.
    pub unknown_trials: usize,
    /// How often the actor is first.
    pub top_1: Estimate,
    /// How often the actor is among the first five.
    pub top_5: Estimate,
    /// How often the actor is among the first k, for k from 1.
    pub top_k: Vec<f64>,
    /// The actor's mean place.
    pub mean_rank: Estimate,
    /// The mean of −ln P(actor).
    pub log_loss: Estimate,
    /// Macro averages when the first n candidates count, for n from 1 to 10.
    pub macro_top_n: Vec<Macro>,
    /// The micro precision-recall curve.
    pub precision_recall: Vec<Threshold>,
    /// The best F1 on that curve.
    pub best_f: f64,
    /// The best F1 with [`Threshold::recall_of_ranked`] for recall.
    pub best_f_of_ranked: f64,
    /// How often the leader has a probability of at least 0.5.
    pub confident: Estimate,
    /// How often such a leader is right.
    pub confident_right: Option<Estimate>,
    /// The same, with the trials of unknown actors counted, in which any leader is wrong.
    pub confident_right_overall: Option<Estimate>,
    /// Stated against observed probabilities of the leader, over all trials.
    pub calibration: Vec<CalibrationBin>,
    /// The mean gap between the two.
    pub calibration_error: f64,
    /// The chance that an unknown actor's trial gets a higher P(unknown) than a known one's.
    pub unknown_auroc: Option<Estimate>,
    /// What planted evidence does.
    pub false_flags: Option<FalseFlags>,
}

/// What happens in trials with a false flag.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FalseFlags {
    /// How often the true actor is still first.
    pub top_1: Estimate,
    /// How often the framed actor is first.
    pub framed_first: Estimate,
    /// How often the framed actor has a probability of at least 0.8.
    pub framed_sure: Estimate,
}

impl Metrics {
    /// Scores a fitted attributor. The trials' positions are among `labels`, and are matched to the
    /// attributor's own candidates by id.
    ///
    /// # Errors
    /// If the attributor fails, or no trial is of a known actor.
    pub fn of(
        attributor: &dyn Attributor,
        trials: &[Trial],
        labels: &Candidates,
        context: &Context,
    ) -> Result<Self, Error> {
        let all = outcomes(attributor, trials, labels, context)?;
        Self::new(attributor.name(), labels, &all, &all, &all)
    }

    /// `hidden` is scored for unknown actors and `flagged` for false flags, and `plain` for the rest.
    pub(crate) fn new(
        name: &str,
        labels: &Candidates,
        plain: &[Outcome],
        hidden: &[Outcome],
        flagged: &[Outcome],
    ) -> Result<Self, Error> {
        let known: Vec<Outcome> =
            plain.iter().filter(|outcome| outcome.actor.is_some()).copied().collect();
        let mean = |measure: &dyn Fn(&Outcome) -> f64| {
            Estimate::mean(&known, |outcome| Some(measure(outcome))).ok_or_else(|| {
                Error::invalid("there is nothing to score: no test incident is of an actor that training has seen")
            })
        };
        let is_confident = |outcome: &Outcome| outcome.leader_probability >= 0.5;
        let right_if_confident =
            |outcome: &Outcome| is_confident(outcome).then(|| outcome.is_right().into());
        let (curve, calibration) = (curves::precision_recall(&known), curves::calibration(plain));
        let best_f = |recall: fn(&Threshold) -> f64| {
            curve.iter().map(|t| harmonic_mean(t.precision, recall(t))).fold(0.0, f64::max)
        };
        let gaps =
            calibration.iter().map(|bin| bin.trials as f64 * (bin.stated - bin.observed).abs());
        let thinned = curve.iter().rev().step_by(curve.len().div_ceil(CURVE_POINTS).max(1)).rev();
        Ok(Self {
            name: name.to_owned(),
            trials: known.len(),
            unknown_trials: plain.len() - known.len(),
            top_1: mean(&|o| o.is_right().into())?,
            top_5: mean(&|o| (o.leader.is_some() && o.rank <= 5).into())?,
            top_k: curves::top_k(
                &known,
                labels.len() - usize::from(labels.unknown_position().is_some()),
            ),
            mean_rank: mean(&|o| o.rank as f64)?,
            log_loss: mean(&|o| -o.probability.max(SMALLEST_PROBABILITY).ln())?,
            macro_top_n: (1..=10).map(|n| curves::macro_average(&known, n)).collect(),
            best_f: best_f(|t| t.recall),
            best_f_of_ranked: best_f(|t| t.recall_of_ranked),
            precision_recall: thinned.copied().collect(),
            confident: mean(&|o| is_confident(o).into())?,
            confident_right: Estimate::mean(&known, right_if_confident),
            confident_right_overall: Estimate::mean(plain, right_if_confident),
            calibration_error: gaps.sum::<f64>()
                / calibration.iter().map(|bin| bin.trials).sum::<usize>().max(1) as f64,
            calibration,
            unknown_auroc: Estimate::unknown_auroc(hidden),
            false_flags: FalseFlags::new(flagged),
        })
    }
}

impl FalseFlags {
    fn new(outcomes: &[Outcome]) -> Option<Self> {
        let share = |holds: &dyn Fn(&Outcome) -> bool| {
            Estimate::mean(outcomes, |o| o.framed.and(o.actor).map(|_| holds(o).into()))
        };
        Some(Self {
            top_1: share(&Outcome::is_right)?,
            framed_first: share(&|o| o.leader == o.framed)?,
            framed_sure: share(&|o| o.leader == o.framed && o.leader_probability >= 0.8)?,
        })
    }
}
