//! The model behind [`Shared`](crate::Shared):
//!
//! logit θ = (type + department + user) + pair, where the bracket is the pair's *centre*.
//!
//! Effects of types and departments, and the spreads of the other two, are fitted by their marginal
//! likelihood ([`fit`]). Those of users and pairs are summed out on grids ([`grid`]).

mod fit;
mod grid;

use foldhash::HashMap;
use rand::RngExt;

use self::fit::{Prior, Profiles};
use self::grid::{Curve, EFFECTS, Grid, Key, Row, read};
use crate::{Count, Risk, Rng, Tally, UserRisk};

pub(crate) fn logit(probability: f64) -> f64 {
    (probability / (1.0 - probability)).ln()
}

pub(crate) fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// For one type and count, by the pair's centre: the likelihood, and given the centre the expected
/// rate, whether it exceeds the threshold, and the product of those two.
type Curves = [Curve; 4];

pub(crate) struct Posterior {
    grid: Grid,
    profiles: Profiles,
    prior: Prior,
    /// For each type, the distribution of a pair's own effect.
    kernels: Vec<Vec<f64>>,
    curves: HashMap<(usize, Key), Curves>,
}

/// One profile: the probability of each user effect, and by that effect each type's [`Curves`].
struct View {
    weights: Row,
    types: Vec<[Row; 4]>,
}

impl Posterior {
    pub(crate) fn new(tally: &Tally) -> Self {
        let (grid, profiles) = (Grid::new(tally.threshold), Profiles::new(tally));
        let prior = Prior::fit(&profiles, &grid);
        let kernels: Vec<_> =
            prior.pair_spreads.iter().map(|&spread| grid::kernel(spread)).collect();
        let mut curves = HashMap::default();
        for (kind, &key) in profiles.all.iter().flat_map(|profile| profile.keys.iter().enumerate())
        {
            curves.entry((kind, key)).or_insert_with(|| {
                let likelihood = grid.likelihood(key);
                let weighted = |weight: &dyn Fn(usize) -> f64| {
                    grid::blur(
                        &std::array::from_fn(|at| likelihood[at] * weight(at)),
                        &kernels[kind],
                    )
                };
                let total = weighted(&|_| 1.0);
                let given_centre = |curve: Curve| std::array::from_fn(|at| curve[at] / total[at]);
                let exceeds = |at: usize| f64::from(grid.rates[at] > tally.threshold);
                [
                    total,
                    given_centre(weighted(&|at| grid.rates[at])),
                    given_centre(weighted(&exceeds)),
                    given_centre(weighted(&|at| exceeds(at) * grid.rates[at])),
                ]
            });
        }
        Self { grid, profiles, prior, kernels, curves }
    }

    /// Works once for all users with the same department and counts.
    fn for_each_user<T: Clone>(&self, work: impl Fn(usize, View) -> T) -> impl Iterator<Item = T> {
        let results: Vec<T> =
            (0..self.profiles.all.len()).map(|profile| work(profile, self.view(profile))).collect();
        self.profiles.of_user.iter().map(move |&profile| results[profile].clone())
    }

    fn view(&self, profile: usize) -> View {
        let (profile, mut weights) = (&self.profiles.all[profile], self.prior.user_effects);
        let own = |(kind, key): (usize, &Key)| {
            let place = self.grid.place(self.prior.centre(kind, profile.department));
            self.curves[&(kind, *key)].each_ref().map(|curve| read(curve, place))
        };
        let types: Vec<[Row; 4]> = profile.keys.iter().enumerate().map(own).collect();
        for [likelihood, ..] in &types {
            grid::update(&mut weights, likelihood);
        }
        View { weights, types }
    }

    pub(crate) fn probabilities(&self) -> Vec<f64> {
        self.for_each_user(|_, view| {
            view.types
                .iter()
                .map(|[_, _, exceeds, _]| dot(&view.weights, exceeds))
                .collect::<Vec<_>>()
        })
        .flatten()
        .collect()
    }

    /// One result of a pair with rate θ removes Cov(X, θ)² / θ̄(1 − θ̄) from the variance of any X.
    /// This sums that over X = "at risk", for each of the user's types.
    pub(crate) fn priorities(&self) -> Vec<f64> {
        let of_user = |_, View { weights, types }| {
            let chances: Vec<f64> =
                types.iter().map(|[_, _, exceeds, _]| dot(&weights, exceeds)).collect();
            let gain = |(tested, [_, rate, _, both]): (usize, &[Row; 4])| {
                let (mean, weighted): (f64, Row) =
                    (dot(&weights, rate), std::array::from_fn(|at| weights[at] * rate[at]));
                let joint = |other: usize| {
                    if other == tested {
                        dot(&weights, both)
                    } else {
                        dot(&weighted, &types[other][2])
                    }
                };
                (0..types.len())
                    .map(|other| (joint(other) - chances[other] * mean).powi(2))
                    .sum::<f64>()
                    / (mean * (1.0 - mean))
            };
            types.iter().enumerate().map(gain).collect::<Vec<_>>()
        };
        self.for_each_user(of_user).flatten().collect()
    }

    /// A pair's distribution over the grid, given these weights of its user's effect.
    fn marginal(&self, profile: usize, kind: usize, weights: &Row, likelihood: &Row) -> Curve {
        let profile = &self.profiles.all[profile];
        let place = self.grid.place(self.prior.centre(kind, profile.department));
        let centres = grid::spread(&std::array::from_fn(|at| weights[at] / likelihood[at]), place);
        let (mut marginal, own) =
            (grid::blur(&centres, &self.kernels[kind]), self.grid.likelihood(profile.keys[kind]));
        grid::update(&mut marginal, &own);
        marginal
    }

    pub(crate) fn risks(&self, counts: &[Count]) -> Vec<UserRisk> {
        let of_user = |profile, View { weights, types }| {
            let risk = |(kind, [likelihood, rate, exceeds, _]): (usize, &[Row; 4])| {
                let marginal = self.marginal(profile, kind, &weights, likelihood);
                let [lower, upper] = [0.05, 0.95].map(|share| self.grid.quantile(&marginal, share));
                Risk {
                    probability: dot(&weights, exceeds).min(1.0),
                    rate: dot(&weights, rate),
                    lower,
                    upper,
                    tests: 0.0,
                    responses: 0.0,
                }
            };
            let none = (0..EFFECTS).map(|at| {
                types
                    .iter()
                    .fold(weights[at], |none, [_, _, exceeds, _]| none * (1.0 - exceeds[at]))
            });
            UserRisk {
                any: (1.0 - none.sum::<f64>()).clamp(0.0, 1.0),
                types: types.iter().enumerate().map(risk).collect(),
            }
        };
        let mut all: Vec<UserRisk> = self.for_each_user(of_user).collect();
        for (risk, count) in all.iter_mut().flat_map(|user| &mut user.types).zip(counts) {
            (risk.tests, risk.responses) = (count.tests(), count.responses);
        }
        all
    }

    /// One guess at every pair's rate.
    pub(crate) fn draw(&self, rng: &mut Rng) -> Vec<f64> {
        let mut rates = Vec::new();
        for &profile in &self.profiles.of_user {
            let View { weights, types } = self.view(profile);
            let (effect, _) = grid::locate(&weights, rng.random());
            let only: Row = std::array::from_fn(|at| f64::from(at == effect));
            for (kind, [likelihood, ..]) in types.iter().enumerate() {
                let marginal = self.marginal(profile, kind, &only, likelihood);
                rates.push(self.grid.quantile(&marginal, rng.random()));
            }
        }
        rates
    }
}
