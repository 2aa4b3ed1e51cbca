use std::sync::Arc;
use std::time::Instant;

use attrib_core::{Attributor, Context, Error, Incident, Learner};
use attrib_eval::{Metrics, Simulated, Simulation, plot};
use attrib_learn::{ActivityLearner, Algorithm, ClassifierLearner, GaussianLearner};
use opinion_pools::{Aggregator, Contamination, Framing, Linear, Pairing, Pool, Product, smooth};

use super::Results;

/// Gaussians are so sharp that pairs and products collapse without this.
const SMOOTHING: f64 = 0.02;

/// The opinion-pool paper's experiment: one small attributor for each feature, pooled, against one
/// classifier of all features.
///
/// The modules are Gaussians. The monoliths are smartcore's linear SVM and random forest, fitted on
/// `sample` training incidents and scored on ten times as many; with 0 they are left out. The
/// contamination and framing pools learn their rates of false flags on the first hundredth of the
/// test period, on which nothing is scored. The framing pool also has base rates: an actor's from
/// the last tenth of training, and a scapegoat's from all of it. The other pools have no place for
/// the second, and a prior alone only favours the scapegoat, so they get none.
///
/// # Errors
/// If the simulation is too small to fit on, or the context says to stop.
pub fn opinion_pools(
    simulation: &Simulation,
    sample: usize,
    context: &Context,
) -> Result<Results, Error> {
    let mut seconds = Vec::new();
    let Simulated { features, training, trials, .. } =
        timed(&mut seconds, "simulation", || simulation.run())?;
    let (validation, tests) = trials.split_at(trials.len().div_ceil(100));
    let modules: Vec<Arc<dyn Attributor>> = timed(&mut seconds, "modules: fit", || {
        features
            .iter()
            .map(|feature| GaussianLearner::new(feature).fit(&training, context))
            .collect::<Result<_, _>>()
    })?;

    let mut earlier = 0..training.len() * 9 / 10;
    let recent = training.filtered(|_, _| earlier.next().is_none());
    let [busy, famous] =
        [&recent, &training].map(|data| ActivityLearner::new(1.0).fit(data, context));
    let (busy, famous) = (busy?, famous?.attribute(&Incident::default(), context)?);
    let framing = famous.into_iter().fold(Framing::default(), Framing::with_scapegoats);

    let as_published: [Arc<dyn Pool>; 3] =
        [Arc::new(Linear), Arc::new(Product), Arc::new(Pairing::default())];
    let doubting: [Arc<dyn Pool>; 2] = [Arc::new(Contamination::default()), Arc::new(framing)];
    let monoliths =
        [Algorithm::LinearSvm, Algorithm::RandomForest].into_iter().filter(|_| sample > 0);
    let (mut methods, count) =
        (Vec::new(), as_published.len() + doubting.len() + monoliths.clone().count());
    for (pool, learns) in
        as_published.into_iter().map(|p| (p, false)).chain(doubting.map(|p| (p, true)))
    {
        context.report("methods", methods.len() as f64 / count as f64);
        let name = pool.name().to_owned();
        let mut builder = Aggregator::builder(&name, pool);
        if name == "framing" {
            builder = builder.prior(busy.clone());
        }
        for module in &modules {
            builder = builder.member(smooth(module.clone(), if learns { 0.0 } else { SMOOTHING })?);
        }
        let mut pool = builder.build()?;
        if learns {
            pool = timed(&mut seconds, &format!("{name}: fit"), || {
                pool.tuned_on(validation, context)
            })?;
        }
        let score = || Metrics::of(&pool, tests, training.candidates(), context);
        methods.push(timed(&mut seconds, &format!("{name}: predict"), score)?);
    }
    let some_tests: Vec<_> = tests
        .iter()
        .step_by(tests.len().div_ceil(sample.saturating_mul(10).max(1)).max(1))
        .cloned()
        .collect();
    for algorithm in monoliths {
        context.report("methods", methods.len() as f64 / count as f64);
        let learner = ClassifierLearner::new(algorithm, &features).with_sample(sample);
        let monolith = timed(&mut seconds, &format!("{}: fit a sample", algorithm.name()), || {
            learner.train_uncalibrated(&training)
        })?;
        let monolith = Aggregator::builder(algorithm.name(), Product)
            .member(monolith)
            .build()?
            .tuned_on(validation, context)?;
        let score = || Metrics::of(&monolith, &some_tests, training.candidates(), context);
        methods.push(timed(
            &mut seconds,
            &format!("{}: predict a sample", algorithm.name()),
            score,
        )?);
    }
    Ok(Results {
        setting: format!(
            "{} incidents of {} actors with {} features; {} are scored",
            training.len() + trials.len(),
            training.candidates().len(),
            features.len(),
            tests.len()
        ),
        figures: vec![
            ("figure-5-top-k.svg", plot::top_k(&methods, 30)),
            ("figure-6-precision-recall.svg", plot::precision_recall(&methods, true)),
            ("figure-7-run-time.svg", plot::bars("Run time", "s", &seconds)),
        ],
        methods,
        seconds,
    })
}

fn timed<T>(log: &mut Vec<(String, f64)>, task: &str, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    log.push((task.to_owned(), start.elapsed().as_secs_f64()));
    result
}
