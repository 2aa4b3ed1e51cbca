//! The DeLP3E paper's experiment: how good is an interval from sampled worlds?

use std::time::Instant;

use attrib_core::{Context, Error};
use attrib_eval::plot;
use delp3e_bayes::{Evidence, Generator, Method, quality};
use serde::Serialize;

/// The results for one size and entropy of network.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Sampling {
    /// The number of events.
    pub variables: usize,
    /// The generator's α: the higher, the less entropy.
    pub alpha: f64,
    /// One for each number of worlds drawn.
    pub sampled: Vec<Sampled>,
    /// The mean seconds for a program's exact intervals, whose quality is 1.
    pub exact_seconds: f64,
    /// How many queries were scored.
    pub scored: usize,
    /// How many were not, because they have no exact answer within the budget.
    pub inexact: usize,
}

/// How sampling did at one size.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Sampled {
    /// The worlds drawn.
    pub draws: usize,
    /// The mean [quality] of the intervals.
    pub quality: f64,
    /// The mean seconds for a program.
    pub seconds: f64,
}

/// Generates `programs` models in each of the paper's settings, and compares sampling with the exact
/// intervals of their top-level literals. A query that is undecided in every world is left out.
///
/// # Errors
/// If there is no program, or the context says to stop.
pub fn world_sampling(
    programs: usize,
    draws: &[usize],
    seed: u64,
    context: &Context,
) -> Result<Vec<Sampling>, Error> {
    if programs == 0 {
        return Err(Error::invalid("the experiment needs at least one program"));
    }
    let settings =
        [10, 20, 30].into_iter().flat_map(|variables| [(variables, 0.7), (variables, 0.9)]);
    let run = |(done, (variables, alpha)): (usize, (usize, f64))| {
        context.report("sampling worlds", done as f64 / 6.0);
        let mut sampled: Vec<_> =
            draws.iter().map(|&draws| Sampled { draws, quality: 0.0, seconds: 0.0 }).collect();
        let (mut exact_seconds, mut scored, mut inexact) = (0.0, 0, 0);
        for seed in (0..programs as u64).map(|program| seed.wrapping_add(program)) {
            let (model, queries) = Generator::new(variables, alpha).generate(seed)?;
            let timed = |method, seconds: &mut f64| {
                let start = Instant::now();
                let intervals = model.intervals(&queries, &Evidence::default(), method, context);
                *seconds += start.elapsed().as_secs_f64() / programs as f64;
                intervals
            };
            let exact = timed(Method::Compile, &mut exact_seconds)?;
            inexact += exact.iter().filter(|interval| !interval.is_exact()).count();
            let decided: Vec<usize> = (0..exact.len())
                .filter(|&at| exact[at].is_exact() && exact[at].upper() - exact[at].lower() < 1.0)
                .collect();
            scored += decided.len();
            for Sampled { draws, quality: total, seconds } in &mut sampled {
                let found = timed(Method::Sample { draws: *draws, seed }, seconds)?;
                *total += decided.iter().map(|&at| quality(found[at], exact[at])).sum::<f64>();
            }
        }
        sampled.iter_mut().for_each(|own| own.quality /= scored.max(1) as f64);
        Ok(Sampling { variables, alpha, sampled, exact_seconds, scored, inexact })
    };
    settings.enumerate().map(run).collect()
}

impl Sampling {
    /// The paper's Figure 4b, as SVG.
    pub fn figure(all: &[Self]) -> String {
        let series = |setting: &Self| {
            let points = setting.sampled.iter().map(|own| (own.draws as f64, own.quality));
            (format!("{} variables, α {}", setting.variables, setting.alpha), points.collect())
        };
        let series: Vec<plot::Series> = all.iter().map(series).collect();
        plot::lines(
            "Quality of sampled intervals; exact ones have 1",
            ("Worlds drawn", "Quality"),
            &series,
        )
    }
}
