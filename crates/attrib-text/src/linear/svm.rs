//! One linear machine, by coordinate descent on the dual (Hsieh and others, 2008).

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

/// The weight of the squared hinge loss against ½‖w‖².
const COST: f32 = 0.5;
const TOLERANCE: f32 = 0.02;
const MOST_PASSES: usize = 200;

/// The weights of the terms, and then the intercept, which is the weight of a term that is always 1.
pub(super) fn fit(rows: &[Vec<(u32, f32)>], is_positive: &[bool], terms: usize) -> Vec<f32> {
    let ridge = 0.5 / COST;
    let (mut weights, mut duals) = (vec![0.0; terms + 1], vec![0.0f32; rows.len()]);
    let mut order: Vec<usize> = (0..rows.len()).collect();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    for _ in 0..MOST_PASSES {
        order.shuffle(&mut random);
        let mut steepest = 0.0f32;
        for &at in &order {
            let (row, sign) = (&rows[at], if is_positive[at] { 1.0 } else { -1.0 });
            let gradient = sign * margin(&weights, row) - 1.0 + ridge * duals[at];
            if gradient < 0.0 || duals[at] > 0.0 {
                steepest = steepest.max(gradient.abs());
                let curvature = row.iter().map(|(_, x)| x * x).sum::<f32>() + 1.0 + ridge;
                let step = (-gradient / curvature).max(-duals[at]);
                duals[at] += step;
                row.iter().for_each(|&(term, x)| weights[term as usize] += sign * step * x);
                weights[terms] += sign * step;
            }
        }
        if steepest < TOLERANCE {
            break;
        }
    }
    weights
}

fn margin(weights: &[f32], row: &[(u32, f32)]) -> f32 {
    row.iter().map(|&(term, x)| weights[term as usize] * x).sum::<f32>()
        + weights[weights.len() - 1]
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn it_agrees_with_gradient_descent_on_the_primal(
            data in vec((vec(-0.5f32..0.5, 4), any::<bool>()), 1..12)
        ) {
            let (rows, labels): (Vec<Vec<_>>, Vec<_>) =
                data.into_iter().map(|(values, label)| ((0..).zip(values).collect(), label)).unzip();
            let mut plain = vec![0.0; 5];
            for _ in 0..500 {
                let mut gradient = plain.clone();
                for (row, &label) in rows.iter().zip(&labels) {
                    let sign = if label { 1.0 } else { -1.0 };
                    let pull = 2.0 * COST * sign * (1.0 - sign * margin(&plain, row)).max(0.0);
                    row.iter().chain(&[(4, 1.0)]).for_each(|&(term, x)| gradient[term as usize] -= pull * x);
                }
                plain.iter_mut().zip(gradient).for_each(|(weight, slope)| *weight -= 0.04 * slope);
            }
            for (fast, plain) in fit(&rows, &labels, 4).iter().zip(plain) {
                prop_assert!((fast - plain).abs() < 0.04, "{fast} {plain}");
            }
        }
    }
}
