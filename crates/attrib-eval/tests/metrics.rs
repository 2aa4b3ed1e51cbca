//! Metrics on cases small enough to work out by hand.
#![cfg(test)]

use std::sync::Mutex;

use attrib_core::testing::Fixed;
use attrib_core::{
    Attributor, Candidate, Candidates, Context, Dataset, Error, Incident, Indicator, Opinion,
    Split, Trial,
};
use attrib_eval::{Metrics, Simulation, Study, plot};
use proptest::collection::vec;
use proptest::prelude::*;

/// Says what the incident tells it to.
struct Echo(Candidates);

impl Attributor for Echo {
    fn name(&self) -> &str {
        "<echo>"
    }

    fn candidates(&self) -> &Candidates {
        &self.0
    }

    fn attribute(&self, incident: &Incident, _: &Context) -> Result<Option<Opinion>, Error> {
        let weights: Option<Vec<f64>> = self.0.iter().map(|c| incident.number(c.id())).collect();
        weights.map(|weights| Opinion::from_weights(&self.0, weights)).transpose()
    }
}

fn score(cases: &[(Option<usize>, &[f64])]) -> Result<Metrics, Error> {
    let echo = Echo(Candidates::new(["a".into(), "b".into(), Candidate::unknown()]).unwrap());
    let trial = |(actor, weights): &(Option<usize>, &[f64])| {
        Trial::new(
            echo.0
                .iter()
                .zip(*weights)
                .map(|(c, w)| Indicator::number(c.id(), *w).unwrap())
                .collect(),
            *actor,
        )
    };
    Metrics::of(&echo, &cases.iter().map(trial).collect::<Vec<_>>(), &echo.0, &Context::default())
}

#[test]
fn a_worked_example() {
    let m = score(&[
        (Some(0), &[0.9, 0.05, 0.05]),
        (Some(1), &[0.7, 0.2, 0.1]),
        (Some(1), &[0.1, 0.3, 0.6]),
        (Some(0), &[]),
        (None, &[0.55, 0.05, 0.4]),
    ])
    .unwrap();
    let close = |a: f64, b: f64| assert!((a - b).abs() < 1e-12, "{a} {b}");
    assert_eq!((m.trials, m.unknown_trials, &m.top_k[..]), (4, 1, &[0.5, 1.0][..]));
    close(m.top_5.value, 0.75);
    close(m.mean_rank.value, 1.5);
    close(m.log_loss.value, -(0.9f64 * 0.2 * 0.3 / 3.0).ln() / 4.0);
    close(m.macro_top_n[0].precision, 0.75);
    close(m.macro_top_n[0].f1, f64::midpoint(0.5, 2.0 / 3.0));
    close(m.best_f, 4.0 / 7.0);
    close(m.best_f_of_ranked, 0.8);
    close(m.confident_right.unwrap().value, 0.5);
    close(m.confident_right_overall.unwrap().value, 1.0 / 3.0);
    close(m.calibration_error, (0.1 + 0.7 + 0.7 + 0.55) / 4.0);
    close(m.unknown_auroc.unwrap().value, 2.0 / 3.0);
    assert!(m.top_1.lower < 0.5 && 0.5 < m.top_1.upper);
    assert!(plot::calibration(&[m]).contains("&lt;echo&gt;"));
    assert!(score(&[(None, &[1.0; 3])]).is_err());
    assert!(score(&[(Some(3), &[1.0; 3])]).unwrap_err().to_string().contains("position 3"));
}

#[test]
fn a_study_refits_in_every_fold_without_the_tests() {
    let data = Simulation::default().with_actors(4).with_steps(2_000).run().unwrap().training;
    let sizes = Mutex::new(Vec::new());
    let learner = |training: &Dataset| {
        sizes.lock().unwrap().push(training.len());
        Ok(Fixed::new("guess", Opinion::uniform(training.candidates())))
    };
    let metrics = Study::new(Split::Random(4))
        .with_seeds([1, 2])
        .run(&learner, &data, &Context::default())
        .unwrap();
    assert_eq!(metrics.trials + metrics.unknown_trials, 2 * data.len());
    assert_eq!(sizes.into_inner().unwrap().iter().sum::<usize>(), 2 * 3 * data.len());
}

#[test]
fn false_flags_come_at_their_rate_from_the_scapegoats_training() {
    let simulation =
        Simulation::default().with_actors(8).with_steps(20_000).with_false_flag_rates([0.0, 0.3]);
    let simulated = simulation.run().unwrap();
    let flagged: Vec<&Trial> =
        simulated.trials.iter().filter(|trial| trial.framed.is_some()).collect();
    assert!((flagged.len() as f64 / simulated.trials.len() as f64 - 0.3).abs() < 0.03);
    for trial in flagged.iter().take(20) {
        let mut sources = simulated
            .training
            .iter()
            .filter(|(seen, _)| seen.number("f1") == trial.incident.number("f1"));
        assert!(
            sources.any(|(_, actor)| Some(actor) == trial.framed) && trial.framed != trial.actor
        );
    }
    assert_eq!(simulation.run().unwrap().trials[9].incident, simulated.trials[9].incident);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]
    #[test]
    fn auroc_counts_pairs(known in vec(1..6u8, 1..12), unknown in vec(1..6u8, 1..12)) {
        let weights: Vec<[f64; 3]> = known.iter().chain(&unknown).map(|&w| [1.0, 1.0, w.into()]).collect();
        let cases: Vec<_> = weights.iter().enumerate().map(|(at, w)| ((at < known.len()).then_some(0), &w[..])).collect();
        let wins: f64 = unknown.iter().flat_map(|u| known.iter().map(move |k| f64::from(u > k) + f64::from(u == k) / 2.0)).sum();
        let auroc = score(&cases)?.unknown_auroc.unwrap().value;
        prop_assert!((auroc - wins / (known.len() * unknown.len()) as f64).abs() < 1e-12);
    }
}
