//! Each learner against its formula, the trait's contract, and storage.
#![cfg(test)]

use attrib_core::{
    Attributor, Candidate, Candidates, Context, Dataset, Incident, Indicator, Labelled, Learner,
    Opinion, testing,
};
use attrib_learn::{
    Activity, ActivityLearner, Algorithm, Classifier, ClassifierLearner, CountModel, Counts,
    CountsLearner, Gaussian, GaussianLearner,
};
use proptest::collection::vec;
use proptest::prelude::*;

const VALUES: [&str; 5] = ["v", "w", "x", "y", "z"];

fn number(value: f64) -> Indicator {
    Indicator::number("hour", value).unwrap()
}

fn ask(attributor: &dyn Attributor, incident: &Incident) -> Opinion {
    attributor.attribute(incident, &Context::default()).unwrap().unwrap()
}

/// Three actors, each with its own hours and its own favourite value, and an unknown candidate.
fn data() -> Dataset {
    let candidates =
        Candidates::new(["0".into(), "1".into(), "2".into(), Candidate::unknown()]).unwrap();
    let incident = |n: u8| {
        let actor = n % 3;
        let hour = f64::from(actor) * 8.0 + f64::from(n) / 30.0;
        let values = [actor, 3 + n % 2].map(|at| Indicator::new("value", VALUES[usize::from(at)]));
        let incident =
            Incident::from_iter(values).with(number(hour)).with_year(2010 + 5 * i32::from(actor));
        Labelled::new(incident, actor.to_string())
    };
    Dataset::new(&candidates, (0..60).map(incident)).unwrap()
}

fn vocabulary() -> Vec<Indicator> {
    VALUES
        .iter()
        .map(|value| Indicator::new("value", value))
        .chain([1.0, 9.0, 1e300].map(number))
        .collect()
}

/// It conforms, recognises actor 1, leaves room for the unknown, and is the same once stored.
fn check<A: Attributor + serde::de::DeserializeOwned>(attributor: &A) {
    testing::check(attributor, &vocabulary()).unwrap();
    let incident = Incident::from_iter([Indicator::new("value", "w"), number(9.0)]);
    let opinion = ask(attributor, &incident);
    assert_eq!(opinion.top(1), [1], "{}", attributor.name());
    assert!(opinion.unknown() > Some(0.01), "{}", attributor.name());
    let text = serde_json::to_string(&attributor.store().unwrap()).unwrap();
    let restored: A = serde_json::from_str::<attrib_core::Stored>(&text).unwrap().state().unwrap();
    assert_eq!(ask(&restored, &incident), opinion);
}

#[test]
fn every_learner_conforms_and_can_be_stored() {
    for model in [
        CountModel::Smoothed { strength: 3.0, discount: 0.25 },
        CountModel::Bernoulli { alpha: 1.0 },
        CountModel::Complement { alpha: 1.0 },
    ] {
        check::<Counts>(&CountsLearner::new("value").with_model(model).train(&data()).unwrap());
    }
    check::<Gaussian>(&GaussianLearner::new("hour").train(&data()).unwrap());
    for &algorithm in Algorithm::ALL {
        check::<Classifier>(
            &ClassifierLearner::new(algorithm, ["value", "hour"])
                .train_uncalibrated(&data())
                .unwrap(),
        );
    }
}

#[test]
fn calibration_makes_a_reliable_svm_sure() {
    let learner = ClassifierLearner::new(Algorithm::LinearSvm, ["value"]);
    let incident = Incident::from_iter([Indicator::new("value", "w")]);
    let raw = ask(&learner.train_uncalibrated(&data()).unwrap(), &incident).probabilities()[1];
    let calibrated =
        ask(&learner.fit(&data(), &Context::default()).unwrap(), &incident).probabilities()[1];
    assert!(calibrated > raw + 0.05, "{raw} {calibrated}");
}

#[test]
fn activity_follows_the_year_and_halves_with_the_unknown() {
    let activity: Activity = ActivityLearner::new(1.0).train(&data()).unwrap();
    testing::check_prior(&activity, &vocabulary()).unwrap();
    let in_2013 = ask(&activity, &Incident::default().with_year(2013));
    let ratio = in_2013.probabilities()[0] / in_2013.probabilities()[1];
    assert!((ratio - 10.1 / (0.1 + 20.0 * 0.5f64.powf(2.0 / 3.0))).abs() < 1e-12);
    assert_eq!(
        (in_2013.unknown(), ask(&activity, &Incident::default()).top(1)),
        (Some(0.5), vec![2])
    );
    ask(&activity, &Incident::default().with_year(i32::MIN));
}

#[test]
fn a_value_that_nobody_has_shown_points_to_the_unknown() {
    let learner = CountsLearner::new("value").with_vocabulary(["v", "new"]);
    let incident = Incident::from_iter([Indicator::new("value", "new")]);
    assert_eq!(
        learner.train(&data()).unwrap().attribute(&incident, &Context::default()).unwrap(),
        None
    );
    let opinion = ask(&learner.with_novelty(3f64.ln()).train(&data()).unwrap(), &incident);
    assert!((opinion.unknown().unwrap() - 0.5).abs() < 1e-12);
}

proptest! {
    #[test]
    fn sparse_counts_agree_with_the_dense_formulas(
        table in vec(vec(vec(any::<bool>(), 4), 1..5), 3),
        query in vec(any::<bool>(), 4),
    ) {
        // Value 4 is in every incident, so that each is counted.
        let has = |row: &Vec<bool>, value: usize| row.get(value).is_none_or(|has| *has);
        let incident = |row: &Vec<bool>| (0..5).filter(|&v| has(row, v)).map(|v| Indicator::new("value", VALUES[v])).collect();
        let labelled = table.iter().enumerate().flat_map(|(a, rows)| rows.iter().map(move |row| Labelled::new(incident(row), a.to_string())));
        let data = Dataset::new(&Candidates::new(["0", "1", "2"])?, labelled)?;
        let count = |a: usize, v: usize| table[a].iter().filter(|row| has(row, v)).count() as f64;
        let df = |v: usize| (0..3).filter(|&a| count(a, v) > 0.0).count() as f64;
        let values = || (0..5).filter(|&v| df(v) > 0.0);
        let total = |a: usize| values().map(|v| count(a, v)).sum::<f64>();
        let others = |a: usize, v: usize| 1.0 + (0..3).filter(|&b| b != a).map(|b| count(b, v)).sum::<f64>();
        let term = |model, a: usize, v: usize| match (model, has(&query, v)) {
            (CountModel::Smoothed { .. }, true) => {
                let b = (df(v) + 0.5) / values().map(|v| df(v) + 0.5).sum::<f64>();
                ((count(a, v) + 2.0 * b) / ((total(a) + 2.0) * b)).ln() / df(v).sqrt()
            }
            (CountModel::Bernoulli { .. }, seen) => {
                let rate = (count(a, v) + 1.0) / (table[a].len() as f64 + 2.0);
                (if seen { rate } else { 1.0 - rate }).ln()
            }
            (_, true) => -(others(a, v) / values().map(|v| others(a, v)).sum::<f64>()).ln(),
            (_, false) => 0.0,
        };
        for model in [
            CountModel::Smoothed { strength: 2.0, discount: 0.5 },
            CountModel::Bernoulli { alpha: 1.0 },
            CountModel::Complement { alpha: 1.0 },
        ] {
            let expected = Opinion::from_log_scores(data.candidates(), [0, 1, 2].map(|a| values().map(|v| term(model, a, v)).sum()))?;
            let found = ask(&CountsLearner::new("value").with_model(model).train(&data)?, &incident(&query));
            prop_assert!(testing::distance(&found, &expected) < 1e-9, "{model:?}");
        }
    }
}
