//! The metrics that are more than one number.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::outcome::Outcome;

/// Precision, recall and F1 of the leader, each averaged over the actors that occur as the truth
/// or as a leader, so that rare actors count as much as common ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Macro {
    /// How often a named actor is the right one. It is 0 for an actor that is never named.
    pub precision: f64,
    /// How often an actor is named when it is the right one.
    pub recall: f64,
    /// Their harmonic mean, taken for each actor.
    pub f1: f64,
}

/// What happens if the leader is named only from some probability up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Threshold {
    /// That probability.
    pub probability: f64,
    /// Right answers, as a share of answers.
    pub precision: f64,
    /// Right answers, as a share of all trials.
    pub recall: f64,
    /// Right answers, as a share of the trials whose leader is right. The opinion-pool paper calls
    /// this recall.
    pub recall_of_ranked: f64,
}

/// The trials whose leader has a probability in one tenth of the range.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CalibrationBin {
    /// How many there are.
    pub trials: usize,
    /// The leaders' mean probability.
    pub stated: f64,
    /// How often the leader is right.
    pub observed: f64,
}

pub(crate) fn harmonic_mean(a: f64, b: f64) -> f64 {
    if a + b > 0.0 { 2.0 * a * b / (a + b) } else { 0.0 }
}

fn share(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

pub(crate) fn top_k(known: &[Outcome], groups: usize) -> Vec<f64> {
    let mut counts = vec![0.0; groups.max(1)];
    known.iter().for_each(|outcome| counts[outcome.rank - 1] += 1.0);
    let running = counts.iter().scan(0.0, |total, count| {
        *total += count;
        Some(*total / known.len() as f64)
    });
    running.collect()
}

/// As the CAPTAIN paper's top-n: the prediction is the actor if it is among the first `n`, and
/// otherwise the leader.
pub(crate) fn macro_average(known: &[Outcome], n: usize) -> Macro {
    let mut tallies: BTreeMap<usize, [f64; 3]> = BTreeMap::new();
    for outcome in known {
        let named =
            outcome.leader.and(outcome.actor.filter(|_| outcome.rank <= n)).or(outcome.leader);
        let hit = named.filter(|_| named == outcome.actor);
        for (slot, actor) in [hit, named, outcome.actor].into_iter().enumerate() {
            actor.into_iter().for_each(|actor| tallies.entry(actor).or_default()[slot] += 1.0);
        }
    }
    let mean = |of: &dyn Fn(f64, f64) -> f64| {
        let each = tallies
            .values()
            .map(|&[hits, named, true_]| of(share(hits, named), share(hits, true_)));
        share(each.sum(), tallies.len() as f64)
    };
    Macro { precision: mean(&|p, _| p), recall: mean(&|_, r| r), f1: mean(&harmonic_mean) }
}

/// One point for each distinct probability of a leader, from the highest down.
pub(crate) fn precision_recall(known: &[Outcome]) -> Vec<Threshold> {
    let mut answers: Vec<(f64, bool)> = known
        .iter()
        .filter(|o| o.leader.is_some())
        .map(|o| (o.leader_probability, o.is_right()))
        .collect();
    answers.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let right_in =
        |answers: &[(f64, bool)]| answers.iter().filter(|(_, right)| *right).count() as f64;
    let (all_right, mut right, mut given) = (right_in(&answers), 0.0, 0.0);
    let point = |tie: &[(f64, bool)]| {
        (right, given) = (right + right_in(tie), given + tie.len() as f64);
        let (recall, recall_of_ranked) = (right / known.len() as f64, share(right, all_right));
        Threshold { probability: tie[0].0, precision: right / given, recall, recall_of_ranked }
    };
    answers.chunk_by(|a, b| a.0 == b.0).map(point).collect()
}

pub(crate) fn calibration(outcomes: &[Outcome]) -> Vec<CalibrationBin> {
    let mut bins = [(0, 0.0, 0.0); 10];
    for outcome in outcomes.iter().filter(|outcome| outcome.leader.is_some()) {
        let tenth = (1..10)
            .take_while(|&edge| outcome.leader_probability >= f64::from(edge) / 10.0)
            .count();
        let (trials, stated, right) = &mut bins[tenth];
        (*trials, *stated, *right) = (
            *trials + 1,
            *stated + outcome.leader_probability,
            *right + f64::from(outcome.is_right()),
        );
    }
    let bin = |(trials, stated, right): (usize, f64, f64)| CalibrationBin {
        trials,
        stated: stated / trials as f64,
        observed: right / trials as f64,
    };
    bins.into_iter().filter(|(trials, ..)| *trials > 0).map(bin).collect()
}
