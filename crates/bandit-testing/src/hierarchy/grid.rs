//! Functions of log odds, on a grid.

use super::{logistic, logit};
use crate::Count;

pub(super) const POINTS: usize = 128;
const STEP: f64 = 0.125;
/// A user's effect takes this many values around 0, at every second point.
pub(super) const EFFECTS: usize = 33;

/// By log odds.
pub(super) type Curve = [f64; POINTS];
/// By a user's effect.
pub(super) type Row = [f64; EFFECTS];

/// A count in eighths, so that discounted ones are shared too.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Key([i32; 2]);

impl From<Count> for Key {
    fn from(count: Count) -> Self {
        Self([count.responses, count.refusals].map(|count| (count * 8.0).round() as i32))
    }
}

pub(super) fn effect(at: usize) -> f64 {
    2.0 * STEP * (at as f64 - (EFFECTS / 2) as f64)
}

pub(super) struct Grid {
    start: f64,
    pub(super) rates: Curve,
    /// The logs of each rate and of its complement.
    logs: [(f64, f64); POINTS],
}

/// Where a user's lowest effect puts a centre: a point, which may be off the grid, and a share of the next.
#[derive(Clone, Copy)]
pub(super) struct Place(isize, f64);

impl Grid {
    /// From about −10 to 6, with the threshold halfway between two points.
    pub(super) fn new(threshold: f64) -> Self {
        let start = -10.0 + (logit(threshold) + STEP / 2.0).rem_euclid(STEP);
        let rates: Curve = std::array::from_fn(|at| logistic(start + STEP * at as f64));
        Self { start, rates, logs: rates.map(|rate| (rate.ln(), (-rate).ln_1p())) }
    }

    /// The likelihood of a count, scaled to a peak of 1.
    pub(super) fn likelihood(&self, Key([responses, refusals]): Key) -> Curve {
        let logs = self
            .logs
            .map(|(yes, no)| (f64::from(responses) * yes + f64::from(refusals) * no) / 8.0);
        let peak = logs.iter().copied().fold(f64::MIN, f64::max);
        logs.map(|log| if log - peak > -30.0 { (log - peak).exp() } else { 0.0 })
    }

    pub(super) fn place(&self, centre: f64) -> Place {
        let steps = ((centre + effect(0) - self.start) / STEP).clamp(-1e3, 1e3);
        Place(steps.floor() as isize, steps - steps.floor())
    }

    /// The rate below which this share of a distribution lies.
    pub(super) fn quantile(&self, distribution: &Curve, share: f64) -> f64 {
        let (at, within) = locate(distribution, share);
        logistic(self.start + STEP * (at as f64 - 0.5 + within))
    }
}

impl Place {
    /// The lower of the two points around each effect.
    fn point(self, effect: usize) -> usize {
        self.0.saturating_add_unsigned(2 * effect).clamp(0, POINTS.cast_signed() - 2).unsigned_abs()
    }
}

pub(super) fn read(curve: &Curve, place: Place) -> Row {
    std::array::from_fn(|effect| {
        let at = place.point(effect);
        curve[at] + place.1 * (curve[at + 1] - curve[at])
    })
}

/// The transpose of [`read`].
pub(super) fn spread(row: &Row, place: Place) -> Curve {
    let mut curve = [0.0; POINTS];
    for (effect, weight) in row.iter().enumerate() {
        curve[place.point(effect)] += (1.0 - place.1) * weight;
        curve[place.point(effect) + 1] += place.1 * weight;
    }
    curve
}

/// Student's t with this many degrees of freedom, whose tails let one pair be far from its centre.
const FREEDOM: f64 = 10.0;

/// The distances between two points, from the most negative.
fn offsets() -> impl Iterator<Item = f64> {
    (0..2 * POINTS - 1).map(|at| STEP * (at as f64 - (POINTS - 1) as f64))
}

/// The probability of each of the [`offsets`] as a pair's own effect.
pub(super) fn kernel(spread: f64) -> Vec<f64> {
    let mut weights = vec![1.0; 2 * POINTS - 1];
    let density = |offset: f64| {
        (1.0 + (offset / spread).powi(2) / FREEDOM).sqrt().powi(-(FREEDOM as i32) - 1)
    };
    update(&mut weights, &offsets().map(density).collect::<Vec<_>>());
    weights
}

/// A kernel, and its derivatives by the centre and by the log of the spread.
pub(super) fn kernel_with_derivatives(spread: f64) -> [Vec<f64>; 3] {
    let kernel = kernel(spread);
    let pull =
        |offset: f64| (FREEDOM + 1.0) * offset / (FREEDOM * spread * spread + offset * offset);
    let mean: f64 =
        offsets().zip(&kernel).map(|(offset, weight)| weight * offset * pull(offset)).sum();
    let by_centre = offsets().zip(&kernel).map(|(offset, weight)| -weight * pull(offset)).collect();
    let by_spread = offsets()
        .zip(&kernel)
        .map(|(offset, weight)| weight * (offset * pull(offset) - mean))
        .collect();
    [kernel, by_centre, by_spread]
}

/// The convolution.
pub(super) fn blur(curve: &Curve, kernel: &[f64]) -> Curve {
    let mut blurred = [0.0; POINTS];
    for (at, value) in curve.iter().enumerate().filter(|(_, value)| **value != 0.0) {
        blurred
            .iter_mut()
            .zip(&kernel[POINTS - 1 - at..])
            .for_each(|(sum, weight)| *sum += value * weight);
    }
    blurred
}

/// Bayes' rule. Returns the normaliser.
pub(super) fn update(weights: &mut [f64], likelihood: &[f64]) -> f64 {
    weights.iter_mut().zip(likelihood).for_each(|(weight, factor)| *weight *= factor);
    let total: f64 = weights.iter().sum();
    let scale = total.recip();
    weights.iter_mut().for_each(|weight| *weight *= scale);
    total
}

/// The entry in which this share of a distribution is reached, and how far into it.
pub(super) fn locate(distribution: &[f64], mut share: f64) -> (usize, f64) {
    for (at, &weight) in distribution.iter().enumerate() {
        if share < weight {
            return (at, share / weight);
        }
        share -= weight;
    }
    (distribution.len() - 1, 1.0)
}
