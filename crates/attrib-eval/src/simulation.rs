//! The simulator of the opinion-pool paper, as its published code behaves.

use attrib_core::{Candidates, Dataset, Error, Incident, Indicator, Labelled, Trial};
use rand::distr::Distribution;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use statrs::distribution::Normal;

/// The standard deviation of each step of drift.
const DRIFT: f64 = 0.01;
const MAX_ACTIVITY: f64 = 0.1;
/// Actors × steps × features: ten times the paper's.
const MAX_SIZE: usize = 1_100_000_000;

/// Actors who cause incidents at random, each with a narrow normal distribution for every feature.
///
/// The first half of the time trains, and the second tests. There each feature may be replaced by a
/// false flag, copied from the training incidents of one other actor. Only the last actor drifts;
/// with all drifting, as the paper's text has it, every method falls to chance.
///
/// The default is the paper's: 128 actors, 100,000 steps, and 8 features flagged at a rate of 0.4.
#[derive(Clone, Debug)]
#[must_use]
pub struct Simulation {
    actors: usize,
    steps: usize,
    flag_rates: Vec<f64>,
    seed: u64,
}

/// The data of one [`Simulation`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Simulated {
    /// The kinds of the numeric indicators.
    pub features: Vec<String>,
    /// The earlier half, without false flags.
    pub training: Dataset,
    /// The later half, in order of time.
    pub trials: Vec<Trial>,
}

struct Actor {
    activity: f64,
    active: std::ops::Range<f64>,
    /// Mean and standard deviation.
    features: Vec<(f64, f64)>,
}

impl Default for Simulation {
    fn default() -> Self {
        Self { actors: 128, steps: 100_000, flag_rates: vec![0.4; 8], seed: 0 }
    }
}

impl Simulation {
    /// Sets the number of actors.
    pub fn with_actors(self, actors: usize) -> Self {
        Self { actors, ..self }
    }

    /// Sets the number of time steps. Each yields about 0.03 incidents an actor.
    pub fn with_steps(self, steps: usize) -> Self {
        Self { steps, ..self }
    }

    /// Sets the features, by the rate at which each is a false flag.
    pub fn with_false_flag_rates(self, rates: impl Into<Vec<f64>>) -> Self {
        Self { flag_rates: rates.into(), ..self }
    }

    /// Sets the seed.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Generates the data.
    ///
    /// # Errors
    /// If a rate is not between 0 and 1, the size is over ten times the paper's, or fewer than two
    /// actors cause a training incident.
    pub fn run(&self) -> Result<Simulated, Error> {
        if self.flag_rates.is_empty()
            || !self.flag_rates.iter().all(|rate| (0.0..=1.0).contains(rate))
        {
            return Err(Error::invalid(
                "there must be a feature, and each rate of false flags between 0 and 1",
            ));
        }
        if self.actors.saturating_mul(self.steps.max(1_000)).saturating_mul(self.flag_rates.len())
            > MAX_SIZE
        {
            return Err(Error::invalid("the simulation may be at most ten times the paper's size"));
        }
        let candidates = Candidates::new((0..self.actors).map(|actor| format!("actor-{actor}")))?;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let [earlier, later] = self.history(&mut rng);
        let mut by_actor = vec![Vec::new(); self.actors];
        earlier.iter().for_each(|(actor, values)| by_actor[*actor].push(values));
        if by_actor.iter().filter(|own| !own.is_empty()).count() < 2 {
            return Err(Error::invalid(
                "the simulation is too short: fewer than two actors did anything",
            ));
        }

        let features: Vec<String> =
            (0..self.flag_rates.len()).map(|feature| format!("f{feature}")).collect();
        let incident = |values: &[f64]| -> Result<Incident, Error> {
            features
                .iter()
                .zip(values)
                .map(|(kind, &value)| Indicator::number(kind, value))
                .collect()
        };
        let mut trials = Vec::with_capacity(later.len());
        for (actor, mut values) in later {
            let mut draws =
                std::iter::repeat_with(|| earlier[rng.random_range(0..earlier.len())].0);
            let scapegoat = draws.find(|&other| other != actor).unwrap_or(actor);
            let mut framed = None;
            for (feature, &rate) in self.flag_rates.iter().enumerate() {
                if rng.random_bool(rate) {
                    values[feature] = by_actor[scapegoat]
                        [rng.random_range(0..by_actor[scapegoat].len())][feature];
                    framed = Some(scapegoat);
                }
            }
            let mut trial =
                Trial::new(incident(&values)?, (!by_actor[actor].is_empty()).then_some(actor));
            trial.framed = framed;
            trials.push(trial);
        }
        let labelled = earlier
            .iter()
            .map(|(actor, values)| Ok(Labelled::new(incident(values)?, candidates[*actor].id())));
        let training = Dataset::new(&candidates, labelled.collect::<Result<Vec<_>, Error>>()?)?;
        Ok(Simulated { features, training, trials })
    }

    /// The actor and true values of each incident, in the two halves of the time.
    fn history(&self, rng: &mut Xoshiro256PlusPlus) -> [Vec<(usize, Vec<f64>)>; 2] {
        let (normal, widest) = (Normal::standard(), (self.actors as f64).recip());
        let mut actor = |_| Actor {
            activity: rng.random_range(0.0001..MAX_ACTIVITY),
            active: rng.random_range(0.0..0.4)..rng.random_range(0.6..1.0),
            features: self
                .flag_rates
                .iter()
                .map(|_| (rng.random_range(-1.0..1.0), rng.random_range(0.0..widest)))
                .collect(),
        };
        let mut actors: Vec<Actor> = (0..self.actors).map(&mut actor).collect();
        let mut halves = [Vec::new(), Vec::new()];
        for step in 0..self.steps {
            let time = step as f64 / self.steps as f64;
            for (index, actor) in actors.iter().enumerate() {
                if actor.active.contains(&time) && rng.random_bool(actor.activity) {
                    let values = actor
                        .features
                        .iter()
                        .map(|(mean, deviation)| mean + deviation * normal.sample(rng));
                    halves[usize::from(time >= 0.5)].push((index, values.collect()));
                }
            }
            let mut drift = |value: &mut f64, low, high| {
                *value = (*value + DRIFT * normal.sample(rng)).clamp(low, high)
            };
            if let Some(last) = actors.last_mut() {
                drift(&mut last.activity, 0.0, MAX_ACTIVITY);
                for (mean, deviation) in &mut last.features {
                    drift(mean, -1.0, 1.0);
                    drift(deviation, 0.0, widest);
                }
            }
        }
        halves
    }
}
