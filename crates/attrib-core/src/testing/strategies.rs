use std::ops::RangeInclusive;

use proptest::collection::vec;
use proptest::prelude::*;

use crate::{Candidates, Incident, Indicator, Opinion};

/// Sets of candidates called `c0`, `c1` and so on. `size` is raised to at least 1.
pub fn candidates(size: RangeInclusive<usize>) -> impl Strategy<Value = Candidates> {
    let (smallest, largest) = ((*size.start()).max(1), *size.end());
    (smallest..=largest.max(smallest)).prop_filter_map("no candidates", |count| {
        Candidates::new((0..count).map(|n| format!("c{n}"))).ok()
    })
}

/// Opinions of every sort: mild, with zeros, and with probabilities too small for `f64`.
pub fn opinions(candidates: &Candidates) -> impl Strategy<Value = Opinion> + use<> {
    let score = prop_oneof![6 => -6.0..0.0, 1 => -1500.0..-600.0, 1 => Just(f64::NEG_INFINITY)];
    from_scores(candidates.clone(), score)
}

/// Mild opinions that rule nobody out.
pub fn positive_opinions(candidates: &Candidates) -> impl Strategy<Value = Opinion> + use<> {
    from_scores(candidates.clone(), -6.0..0.0)
}

fn from_scores(
    candidates: Candidates,
    score: impl Strategy<Value = f64>,
) -> impl Strategy<Value = Opinion> {
    vec(score, candidates.len()).prop_filter_map("all ruled out", move |scores| {
        Opinion::from_log_scores(&candidates, scores).ok()
    })
}

/// Incidents of up to 12 indicators from `vocabulary`, with repeats, doubts, years and order.
pub fn incidents(vocabulary: &[Indicator]) -> impl Strategy<Value = Incident> + use<> {
    let vocabulary = vocabulary.to_vec();
    let confidence = prop_oneof![4 => Just(1.0), 1 => Just(0.0), 1 => 0.0..1.0];
    let picks = vec((0..vocabulary.len().max(1), confidence), 0..=12);
    (picks, proptest::option::of(1990..2040), any::<bool>()).prop_map(
        move |(picks, year, ordered)| {
            let incident: Incident = picks
                .into_iter()
                .filter_map(|(at, confidence)| {
                    vocabulary.get(at)?.clone().with_confidence(confidence).ok()
                })
                .collect();
            year.into_iter().fold(incident.with_order(ordered), Incident::with_year)
        },
    )
}

/// The largest difference between two opinions' probabilities; ∞ if their candidates differ.
pub fn distance(a: &Opinion, b: &Opinion) -> f64 {
    if a.candidates() != b.candidates() {
        return f64::INFINITY;
    }
    a.probabilities().iter().zip(b.probabilities()).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}
