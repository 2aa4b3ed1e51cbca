use std::fmt;

use attrib_core::{Context, Error};
use attrib_eval::plot;
use bandit_testing::{ErrorRates, Organisation, Policy};
use rayon::prelude::*;
use serde::Serialize;

/// What to simulate.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Schedule {
    /// The tests in a round.
    pub tests: usize,
    /// The rounds in a run.
    pub rounds: usize,
    /// The runs to average.
    pub runs: usize,
    /// The error to reach, as a share of pairs.
    pub target: f64,
    /// The first run's seed.
    pub seed: u64,
}

/// How the error falls under each policy, in simulation. It displays as a table.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Forecast {
    /// What was simulated, in a few words.
    pub setting: String,
    /// How.
    pub schedule: Schedule,
    /// One for each policy.
    pub curves: Vec<Curve>,
}

/// One policy's mean errors.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Curve {
    /// Its name.
    pub policy: String,
    /// The first round from which the error stays at or below the target.
    pub rounds_to_target: Option<usize>,
    /// The tests made by then.
    pub tests_to_target: Option<f64>,
    /// Before the first round, and after each.
    pub errors: Vec<ErrorRates>,
}

impl Forecast {
    /// Runs each policy on the organisations that `draw` makes from each run's seed, on all cores.
    ///
    /// # Errors
    /// If the schedule is not possible, or `draw` fails.
    pub fn new(
        setting: &str,
        draw: impl Fn(u64) -> Result<Organisation, Error> + Sync,
        policies: &[&dyn Policy],
        schedule: Schedule,
        context: &Context,
    ) -> Result<Self, Error> {
        let Schedule { tests, rounds, runs, target, seed } = schedule;
        if !(target > 0.0 && target < 1.0) {
            return Err(Error::invalid(format!(
                "the target is a share between 0 and 1, such as 0.1, but is {target}"
            )));
        }
        if !(1..=1_000_000).contains(&runs.saturating_mul(rounds)) {
            return Err(Error::invalid("runs times rounds must be from 1 to a million"));
        }
        let curve = |(done, policy): (usize, &&dyn Policy)| {
            context.report(setting, done as f64 / policies.len() as f64);
            let seeds = (0..runs).into_par_iter().map(|run| seed.wrapping_add(run as u64));
            let errors = ErrorRates::mean(
                &seeds
                    .map(|seed| draw(seed)?.run(*policy, tests, rounds, seed, context))
                    .collect::<Result<Vec<_>, _>>()?,
            );
            let reached = errors
                .iter()
                .rposition(|after| after.total() > target)
                .map_or(0, |round| round + 1);
            Ok(Curve {
                policy: policy.name().to_owned(),
                rounds_to_target: (reached <= rounds).then_some(reached),
                tests_to_target: errors.get(reached).map(|after| after.tests),
                errors,
            })
        };
        Ok(Self {
            setting: setting.to_owned(),
            schedule,
            curves: policies.iter().enumerate().map(curve).collect::<Result<_, Error>>()?,
        })
    }

    /// The total error, underestimation and overestimation against tests: a name and an SVG document each.
    pub fn figures(&self) -> [(&'static str, String); 3] {
        let figure = |name: &'static str, error: fn(&ErrorRates) -> f64| {
            let points = |curve: &Curve| {
                (
                    curve.policy.clone(),
                    curve.errors.iter().map(|after| (after.tests, error(after))).collect(),
                )
            };
            let series: Vec<plot::Series> = self.curves.iter().map(points).collect();
            (
                name,
                plot::lines(
                    &format!("{}: {name}", self.setting),
                    ("Tests", "Share of pairs"),
                    &series,
                ),
            )
        };
        [
            figure("error", ErrorRates::total),
            figure("underestimation", |after| after.underestimation),
            figure("overestimation", |after| after.overestimation),
        ]
    }
}

impl fmt::Display for Forecast {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Schedule { tests, rounds, runs, target, .. } = self.schedule;
        writeln!(f, "{}; {rounds} rounds of {tests} tests; the mean of {runs} runs", self.setting)?;
        writeln!(
            f,
            "  {:20}{:11}{:28}Last error = missed + wrongly flagged",
            "Policy",
            "Error now",
            format!("To {:.1}% error", 100.0 * target)
        )?;
        for Curve { policy, rounds_to_target, tests_to_target, errors } in &self.curves {
            let reached = rounds_to_target
                .zip(*tests_to_target)
                .map_or("not reached".to_owned(), |(rounds, tests)| {
                    format!("{rounds} rounds, {tests:.0} tests")
                });
            let last = errors.last().copied().unwrap_or_default();
            let [total, under, over, expected] =
                [last.total(), last.underestimation, last.overestimation, last.expected]
                    .map(|share| 100.0 * share);
            let now = format!("{:4.1}%", 100.0 * errors.first().map_or(0.0, ErrorRates::total));
            writeln!(
                f,
                "  {policy:20}{now:11}{reached:28}{total:4.1}% = {under:4.1} + {over:4.1}  (it expects {expected:.1}%)"
            )?;
        }
        let made = self.curves.iter().filter_map(|curve| Some(curve.errors.last()?.tests));
        if let Some(made) =
            made.reduce(f64::max).filter(|&made| made < tests as f64 * rounds as f64)
        {
            writeln!(f, "  The cap and the rest period allow only {made:.0} of the tests.")?;
        }
        Ok(())
    }
}
