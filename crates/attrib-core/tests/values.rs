//! Values are checked when they are built and when they are read.
#![cfg(test)]

use attrib_core::{Candidate, Candidates, Incident, Indicator, Interval, Opinion, testing};
use proptest::prelude::*;

fn pair() -> Candidates {
    Candidates::new(["a", "b"]).unwrap()
}

#[test]
fn bad_opinions_are_refused() {
    let (nan, inf) = (f64::NAN, f64::INFINITY);
    for weights in [&[1.0][..], &[nan, 1.0], &[-1.0, 2.0], &[0.0, 0.0], &[inf, 1.0]] {
        assert!(Opinion::from_weights(&pair(), weights).is_err(), "{weights:?}");
    }
    for scores in [&[1.0][..], &[nan, 1.0], &[-inf, -inf], &[inf, 1.0]] {
        assert!(Opinion::from_log_scores(&pair(), scores).is_err(), "{scores:?}");
    }
}

#[test]
fn extreme_values_normalise() {
    for weight in [f64::MAX, 5e-324] {
        assert_eq!(Opinion::from_weights(&pair(), [weight; 2]).unwrap().probabilities(), [0.5; 2]);
    }
    let far_apart = Opinion::from_log_scores(&pair(), [f64::MAX, f64::MIN]).unwrap();
    assert_eq!(far_apart.probabilities(), [1.0, 0.0]);
}

#[test]
fn bad_values_are_refused_when_read() {
    let opinion = |a: f64, b: f64| {
        serde_json::from_value::<Opinion>(serde_json::json!([
            {"id": "a", "name": "A", "probability": a}, {"id": "b", "name": "B", "probability": b}
        ]))
    };
    assert!(opinion(0.25, 0.75).is_ok());
    assert!(opinion(0.25, 0.25).is_err());
    assert!(opinion(-0.25, 1.25).is_err());
    assert!(
        serde_json::from_str::<Indicator>(r#"{"kind":"k","value":"v","confidence":2}"#).is_err()
    );
    assert!(serde_json::from_str::<Interval>(r#"{"lower":0.6,"upper":0.5,"exact":true}"#).is_err());
    assert!(serde_json::from_str::<Candidates>("[]").is_err());
}

#[test]
fn candidates_are_distinct_and_say_how_they_differ() {
    assert!(Candidates::new(["a", "a"]).is_err());
    let other = Candidates::new(["a", "c"]).unwrap();
    assert!(pair().require_same(&other).unwrap_err().to_string().contains("`b` is missing"));
    assert_ne!(Candidates::new(["ab", "c"]).unwrap(), Candidates::new(["a", "bc"]).unwrap());
}

#[test]
fn the_unknown_candidate_takes_no_rank_and_ties_keep_their_order() {
    let candidates =
        Candidates::new([Candidate::unknown(), "a".into(), "b".into(), "c".into()]).unwrap();
    let opinion = Opinion::from_weights(&candidates, [4.0, 1.0, 2.0, 1.0]).unwrap();
    assert_eq!(opinion.ranking().map(|(c, _)| c.id()).collect::<Vec<_>>(), ["b", "a", "c"]);
    assert_eq!((opinion.rank(0), opinion.unknown()), (None, Some(0.5)));
}

#[test]
fn intervals_become_one_distribution() {
    let convert = |bounds: [(f64, f64); 2]| {
        let intervals = bounds.map(|(lower, upper)| Interval::new(lower, upper).unwrap());
        Opinion::from_intervals(&pair(), &intervals).unwrap().map(|o| o.probabilities().to_vec())
    };
    assert_eq!(convert([(1.0, 1.0), (0.25, 1.0)]), Some(vec![0.8, 0.2]));
    assert_eq!(convert([(0.0, 0.375), (0.0, 0.125)]), Some(vec![0.75, 0.25]));
    assert_eq!(convert([(0.0, 1.0), (0.0, 1.0)]), None);
    assert_eq!(convert([(0.0, 0.0), (0.0, 0.0)]), None);
}

proptest! {
    #[test]
    fn opinions_rank_consistently_and_survive_serialisation(
        opinion in testing::candidates(1..=40).prop_flat_map(|c| testing::opinions(&c))
    ) {
        prop_assert!((opinion.probabilities().iter().sum::<f64>() - 1.0).abs() < 1e-12);
        for (place, position) in opinion.top(5).into_iter().enumerate() {
            prop_assert_eq!(opinion.rank(position), Some(place + 1));
        }
        let read: Opinion = serde_json::from_str(&serde_json::to_string(&opinion)?)?;
        for (a, b) in read.log_probabilities().iter().zip(opinion.log_probabilities().iter()) {
            prop_assert!(a == b || (a - b).abs() < 1e-9);
        }
    }

    #[test]
    fn incidents_survive_serialisation(incident in testing::incidents(&[
        Indicator::technique("T1").with_tactic("impact").with_source("log"),
        Indicator::number("size", 0.1).unwrap(),
    ])) {
        prop_assert_eq!(serde_json::from_str::<Incident>(&serde_json::to_string(&incident)?)?, incident);
    }
}

#[test]
fn opinions_are_equal_however_they_were_built() {
    let scored = |scores: [f64; 2]| Opinion::from_log_scores(&pair(), scores).unwrap();
    assert_eq!(scored([3.0, 3.0]), Opinion::uniform(&pair()));
    assert_ne!(scored([0.0, -2000.0]), scored([0.0, f64::NEG_INFINITY]));
}
