//! Fits what users have in common, by Newton steps on the marginal likelihood.
//!
//! Every parameter has a prior of its own, which is what keeps the fit sensible for four users.

use foldhash::HashMap;
use nalgebra::{DMatrix, DVector};

use super::dot;
use super::grid::{self, Curve, EFFECTS, Grid, Key, Row, effect, read};
use crate::Tally;

/// Types' log odds lie around this, moving together by the first spread and apart by the second.
const TYPES: (f64, [f64; 2]) = (-1.5, [1.2, 0.7]);
/// The likeliest spread of users, and of pairs, and how far its log may stray.
const USERS: (f64, f64) = (0.8, 0.6);
const PAIRS: (f64, f64) = (0.6, 0.4);
const DEPARTMENT_SPREAD: f64 = 0.4;
/// The log density of users' effects is a parabola plus this many bumps, for two populations and the like.
const BUMPS: usize = 7;
const BUMP_SPREAD: f64 = 0.7;
/// Smaller departments than these get no effect of their own.
const MAX_DEPARTMENTS: usize = 300;

/// Users with the same department and counts.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Profile {
    pub(super) department: Option<usize>,
    pub(super) keys: Vec<Key>,
}

pub(super) struct Profiles {
    pub(super) all: Vec<Profile>,
    pub(super) of_user: Vec<usize>,
    sizes: Vec<f64>,
    types: usize,
    departments: usize,
}

impl Profiles {
    pub(super) fn new(tally: &Tally) -> Self {
        let mut members =
            vec![0; tally.departments.iter().flatten().max().map_or(0, |last| last + 1)];
        tally.departments.iter().flatten().for_each(|&department| members[department] += 1);
        let mut largest: Vec<usize> = (0..members.len()).filter(|&at| members[at] > 1).collect();
        largest.sort_by_key(|&at| std::cmp::Reverse(members[at]));
        let numbers: HashMap<usize, usize> = largest.into_iter().zip(0..MAX_DEPARTMENTS).collect();

        let mut profiles = Self {
            all: Vec::new(),
            of_user: Vec::new(),
            sizes: Vec::new(),
            types: tally.types,
            departments: numbers.len(),
        };
        let mut places = HashMap::default();
        for (counts, department) in tally.counts.chunks(tally.types).zip(&tally.departments) {
            let profile = Profile {
                department: department.and_then(|own| numbers.get(&own).copied()),
                keys: counts.iter().map(|&count| count.into()).collect(),
            };
            let place = *places.entry(profile).or_insert_with_key(|profile| {
                profiles.all.push(profile.clone());
                profiles.sizes.push(0.0);
                profiles.all.len() - 1
            });
            profiles.sizes[place] += 1.0;
            profiles.of_user.push(place);
        }
        profiles
    }
}

pub(super) struct Prior {
    /// Those of types, then of departments.
    effects: Vec<f64>,
    types: usize,
    pub(super) user_effects: Row,
    /// For each type. It includes the doubt that is left about the type's own effect.
    pub(super) pair_spreads: Vec<f64>,
}

/// The parameters are: the log spread of pairs, that of users, the bumps, the types, the departments.
const FIRST_TYPE: usize = 2 + BUMPS;

/// The log posterior, its gradient, and the outer product of users' gradients for its curvature.
struct Evaluation {
    value: f64,
    gradient: DVector<f64>,
    curvature: DMatrix<f64>,
}

impl Prior {
    pub(super) fn centre(&self, kind: usize, department: Option<usize>) -> f64 {
        self.effects[kind] + department.map_or(0.0, |own| self.effects[self.types + own])
    }

    pub(super) fn fit(profiles: &Profiles, grid: &Grid) -> Self {
        let (start, precision) = hyperprior(profiles);
        let evaluate = |parameters: &DVector<f64>| {
            let (mut evaluation, pull) =
                (likelihood(parameters, profiles, grid), &precision * (parameters - &start));
            evaluation.value -= pull.dot(&(parameters - &start)) / 2.0;
            evaluation.gradient -= pull;
            evaluation.curvature += &precision;
            evaluation
        };
        let (mut parameters, mut current) = (start.clone(), evaluate(&start));
        for _ in 0..30 {
            let Some(step) =
                current.curvature.clone().cholesky().map(|factor| factor.solve(&current.gradient))
            else {
                break;
            };
            if step.dot(&current.gradient) < 0.02 {
                break;
            }
            let longest = step.amax().max(1.0);
            let tries =
                [1.0, 0.3, 0.1].into_iter().map(|share| &parameters + &step * (share / longest));
            let Some(better) = tries
                .map(|next| (evaluate(&next), next))
                .find(|(tried, _)| tried.value > current.value)
            else {
                break;
            };
            (current, parameters) = better;
        }
        let doubt = |kind: usize| current.curvature[(FIRST_TYPE + kind, FIRST_TYPE + kind)].recip();
        let pair_spreads = (0..profiles.types)
            .map(|kind| (pair_spread(&parameters).powi(2) + doubt(kind)).sqrt())
            .collect();
        Self { pair_spreads, ..Self::of(&parameters, profiles.types) }
    }

    fn of(parameters: &DVector<f64>, types: usize) -> Self {
        let log_density = |at: usize| {
            -features(parameters, at)[0] / 2.0
                + dot(&features(parameters, at)[1..], &parameters.as_slice()[2..FIRST_TYPE])
        };
        let mut user_effects = [1.0; EFFECTS];
        grid::update(
            &mut user_effects,
            &std::array::from_fn::<_, EFFECTS, _>(|at| log_density(at).exp().max(1e-12)),
        );
        Self {
            effects: parameters.as_slice()[FIRST_TYPE..].to_vec(),
            types,
            user_effects,
            pair_spreads: Vec::new(),
        }
    }
}

/// Below this the grid cannot follow.
fn pair_spread(parameters: &DVector<f64>) -> f64 {
    parameters[0].exp().max(0.08)
}

/// The derivatives of a user effect's log density by the log spread and by each bump.
fn features(parameters: &DVector<f64>, at: usize) -> [f64; 1 + BUMPS] {
    std::array::from_fn(|feature| match feature {
        0 => (effect(at) / parameters[1].exp()).powi(2),
        bump => (-(effect(at) - (bump as f64 - (1 + BUMPS / 2) as f64)).powi(2)).exp(),
    })
}

/// The parameters' prior means and precision.
fn hyperprior(profiles: &Profiles) -> (DVector<f64>, DMatrix<f64>) {
    let types = FIRST_TYPE..FIRST_TYPE + profiles.types;
    let own = |at: usize| match at {
        0 => (PAIRS.0.ln(), PAIRS.1),
        1 => (USERS.0.ln(), USERS.1),
        2..FIRST_TYPE => (0.0, BUMP_SPREAD),
        _ if types.contains(&at) => (TYPES.0, TYPES.1[1]),
        _ => (0.0, DEPARTMENT_SPREAD),
    };
    // The inverse of a diagonal plus a constant, by Sherman and Morrison.
    let [together, apart] = TYPES.1.map(|spread| spread * spread);
    let shared = together / (apart * (apart + together * profiles.types as f64));
    let entry = |row: usize, column: usize| {
        f64::from(row == column) / own(row).1.powi(2)
            - shared * f64::from(types.contains(&row) && types.contains(&column))
    };
    let size = types.end + profiles.departments;
    (DVector::from_fn(size, |at, _| own(at).0), DMatrix::from_fn(size, size, entry))
}

fn likelihood(parameters: &DVector<f64>, profiles: &Profiles, grid: &Grid) -> Evaluation {
    let (prior, kernels) = (
        Prior::of(parameters, profiles.types),
        grid::kernel_with_derivatives(pair_spread(parameters)),
    );
    let by_effect: Vec<_> = (0..EFFECTS).map(|at| features(parameters, at)).collect();
    let features: [Row; 1 + BUMPS] =
        std::array::from_fn(|feature| std::array::from_fn(|at| by_effect[at][feature]));
    let expected = features.map(|feature| dot(&feature, &prior.user_effects));
    let size = parameters.len();
    let mut total = Evaluation {
        value: 0.0,
        gradient: DVector::zeros(size),
        curvature: DMatrix::zeros(size, size),
    };
    let (mut curves, mut slopes, mut score) =
        (HashMap::<Key, [Curve; 3]>::default(), Vec::new(), Vec::new());
    for (profile, users) in profiles.all.iter().zip(&profiles.sizes) {
        let mut weights = prior.user_effects;
        slopes.clear();
        for (kind, &key) in
            profile.keys.iter().enumerate().filter(|(_, key)| **key != Key::default())
        {
            let [own, by_centre, by_spread] = curves.entry(key).or_insert_with(|| {
                let likelihood = grid.likelihood(key);
                let [own, by_centre, by_spread] =
                    kernels.each_ref().map(|kernel| grid::blur(&likelihood, kernel));
                let of_log = |curve: Curve| std::array::from_fn(|at| curve[at] / own[at]);
                [own, of_log(by_centre), of_log(by_spread)]
            });
            let place = grid.place(prior.centre(kind, profile.department));
            total.value += users * grid::update(&mut weights, &read(own, place)).ln();
            slopes.push((kind, read(by_centre, place), read(by_spread, place)));
        }
        score.clear();
        score.push((0, slopes.iter().map(|(_, _, by_spread)| dot(&weights, by_spread)).sum()));
        score.extend(
            (1..).zip(
                features
                    .iter()
                    .zip(expected)
                    .map(|(feature, expected)| dot(feature, &weights) - expected),
            ),
        );
        score.extend(
            slopes.iter().map(|(kind, by_centre, _)| (FIRST_TYPE + kind, dot(&weights, by_centre))),
        );
        let all_types: f64 = score[FIRST_TYPE..].iter().map(|(_, slope)| slope).sum();
        score.extend(profile.department.map(|own| (FIRST_TYPE + profiles.types + own, all_types)));
        for &(column, slope) in &score {
            total.gradient[column] += users * slope;
            score
                .iter()
                .for_each(|&(row, other)| total.curvature[(row, column)] += users * slope * other);
        }
    }
    total
}
