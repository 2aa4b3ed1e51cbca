//! Folds must not leak.
#![cfg(test)]

use attrib_core::{Candidates, Dataset, Incident, Indicator, Labelled, Protocol, Split};

/// Ten actors with two reports in each of six years, each with its own malware.
fn data() -> Dataset {
    let candidates = Candidates::new((0..10).map(|actor| actor.to_string())).unwrap();
    let report = |n: i32| {
        let incident = Incident::from_iter([Indicator::software(&format!("m{}", n % 10))]);
        Labelled::new(
            incident.with_id(&format!("r{n}")).with_year(2020 + n / 20),
            (n % 10).to_string(),
        )
    };
    let joint = Incident::default().with_id("joint").with_year(2021);
    let joint = ["0", "1"].map(|actor| Labelled::new(joint.clone(), actor));
    Dataset::new(&candidates, (0..120).map(report).chain(joint)).unwrap()
}

#[test]
fn a_group_year_is_never_on_both_sides_and_each_report_is_tested_once() {
    let folds = Protocol::new(Split::GroupYear(5), 7).folds(&data()).unwrap();
    assert_eq!(folds.iter().map(|fold| fold.trials().len()).sum::<usize>(), 120);
    for fold in &folds {
        for trial in fold.trials() {
            let same = |(seen, actor): (&Incident, usize)| {
                Some(actor) == trial.actor && seen.year() == trial.incident.year()
            };
            assert!(!fold.training().iter().any(same));
            assert!(fold.training().is_withheld(trial.incident.id().unwrap(), None));
        }
    }
}

#[test]
fn a_split_by_time_withholds_every_later_source() {
    let folds = Protocol::new(Split::Time(2022), 0).folds(&data()).unwrap();
    let training = folds[0].training();
    assert!(training.iter().all(|(incident, _)| incident.year() <= Some(2022)));
    assert!(
        training.is_withheld("a blog", Some(2023)) && !training.is_withheld("a blog", Some(2022))
    );
    assert!(Protocol::new(Split::Time(2030), 0).folds(&data()).is_err());
    assert!(Protocol::new(Split::Random(0), 0).folds(&data()).is_err());
}

#[test]
fn hidden_actors_are_unknown_and_false_flags_blame_another() {
    let protocol = Protocol::new(Split::GroupYear(5), 1)
        .with_hidden_actors(0.3)
        .with_false_flags(1.0, |_| true);
    let folds = protocol.folds(&data()).unwrap();
    let trials: Vec<_> = folds.iter().flat_map(attrib_core::Fold::trials).collect();
    assert!(trials.iter().any(|trial| trial.actor.is_none()));
    for trial in trials {
        let framed = trial.framed.unwrap();
        assert_ne!(Some(framed), trial.actor);
        assert_eq!(trial.incident.indicators()[1].text(), Some(format!("m{framed}").as_str()));
    }
}

#[test]
fn data_of_one_year_is_split_at_random() {
    let data = data();
    assert_eq!(Split::suited_to(&data, 5), Split::GroupYear(5));
    let same_year =
        data.iter().map(|(i, actor)| Labelled::new(i.clone().with_year(2026), actor.to_string()));
    assert_eq!(
        Split::suited_to(&data.replacing_incidents(same_year).unwrap(), 5),
        Split::Random(5)
    );
}
