use attrib_core::{Context, Error};
use nalgebra::{DMatrix, DVector};

const MAX_STEPS: usize = 60;
/// The step of the finite differences.
const NUDGE: f64 = 1e-6;
/// The search ends when a step gains less log-likelihood than this for each case.
const SETTLED: f64 = 1e-6;
/// No parameter moves further than this in one step.
const MAX_MOVE: f64 = 2.0;

/// Finds the parameters under which some cases are most likely.
///
/// `log_likelihoods` gives one finite value for each case, and should be smooth for parameters of
/// about unit scale. A Gaussian prior of precision `stiffness` pulls towards `start`, which
/// matters when cases are few. The search is Newton's method, with the outer product of the cases'
/// gradients for a Hessian, so it needs no derivatives.
///
/// ```
/// # use attrib_core::Context;
/// let data = [1.0, 2.0, 6.0];
/// let normal = |p: &[f64]| Ok(data.iter().map(|x| -(x - p[0]).powi(2) / 2.0).collect());
/// let mean = opinion_pools::fit::maximise_likelihood(&[0.0], 1e-6, &Context::default(), normal)?;
/// assert!((mean[0] - 3.0).abs() < 0.01);
/// # Ok::<(), attrib_core::Error>(())
/// ```
///
/// # Errors
/// If `log_likelihoods` fails or gives a varying number of values, or the context says to stop.
pub fn maximise_likelihood(
    start: &[f64],
    stiffness: f64,
    context: &Context,
    log_likelihoods: impl Fn(&[f64]) -> Result<Vec<f64>, Error>,
) -> Result<Vec<f64>, Error> {
    let origin = DVector::from_column_slice(start);
    let mut values = DVector::from_vec(log_likelihoods(start)?);
    let (cases, size) = (values.len(), origin.len());
    let evaluate = |point: &DVector<f64>| match log_likelihoods(point.as_slice())? {
        values if values.len() == cases => Ok(DVector::from_vec(values)),
        _ => Err(Error::invalid("the number of cases changed during the fit")),
    };
    let objective = |point: &DVector<f64>, values: &DVector<f64>| {
        values.sum() - 0.5 * stiffness * (point - &origin).norm_squared()
    };
    let mut point = origin.clone();
    for _ in 0..if size == 0 { 0 } else { MAX_STEPS } {
        context.check()?;
        let mut slopes = DMatrix::zeros(cases, size);
        for parameter in 0..size {
            let mut nudged = point.clone();
            nudged[parameter] += NUDGE;
            slopes.set_column(parameter, &((evaluate(&nudged)? - &values) / NUDGE));
        }
        let gradient = slopes.row_sum_tr() - (&point - &origin) * stiffness;
        let curvature = slopes.tr_mul(&slopes) + DMatrix::identity(size, size) * stiffness;
        let Some(direction) = curvature.cholesky().map(|factor| factor.solve(&gradient)) else {
            break;
        };

        // Far from the optimum the outer product overstates the curvature, so try long steps first.
        let before = objective(&point, &values);
        let mut best = (before, None);
        let mut length = (MAX_MOVE / direction.amax()).min(8.0);
        for _ in 0..14 {
            let next = &point + &direction * length;
            let next_values = evaluate(&next)?;
            match objective(&next, &next_values) {
                score if score > best.0 => best = (score, Some((next, next_values))),
                _ if best.1.is_some() => break,
                _ => {}
            }
            length /= 2.0;
        }
        let (after, Some(found)) = best else { break };
        (point, values) = found;
        if after - before < SETTLED * cases as f64 {
            break;
        }
    }
    Ok(point.as_slice().to_vec())
}
