//! Pairing without forming the pairs.
//!
//! The pair (i, j) is qᵢ ⊙ qⱼ / ⟨qᵢ, qⱼ⟩, so the sum of all pairs is Σᵢ qᵢ ⊙ Σ_{j>i} qⱼ / ⟨qᵢ, qⱼ⟩:
//! the Gram matrix, then one pass over the candidates.

use fearless_simd::{Level, dispatch};

const LANES: usize = 16;

/// A pair whose overlap is outside this range may have lost digits, and needs logarithms.
const SAFE_OVERLAP: std::ops::Range<f64> = 1e-100..1e100;

/// Writes the mean of all pairs of `rows`, of which there are at least two, each as long as
/// `pooled`. Returns `false` if a value is negative or a pair is not safe to compute this way.
pub(super) fn pair(rows: &[&[f64]], scales: &mut Vec<f64>, pooled: &mut [f64]) -> bool {
    dispatch!(Level::new(), _ => kernel(rows, scales, pooled))
}

#[inline(always)]
fn kernel(rows: &[&[f64]], scales: &mut Vec<f64>, pooled: &mut [f64]) -> bool {
    let pairs = (rows.len() * (rows.len() - 1) / 2) as f64;
    scales.clear();
    for (i, first) in rows.iter().enumerate() {
        if !first.iter().fold(true, |valid, &p| valid & (p >= 0.0)) {
            return false;
        }
        for second in &rows[i + 1..] {
            let overlap = dot(first, second);
            if !SAFE_OVERLAP.contains(&overlap) {
                return false;
            }
            scales.push((overlap * pairs).recip());
        }
    }
    let (blocks, rest) = pooled.as_chunks_mut::<LANES>();
    let done = blocks.len() * LANES;
    for (n, block) in blocks.iter_mut().enumerate() {
        *block = sum_of_pairs(rows, scales, n * LANES);
    }
    for (n, value) in rest.iter_mut().enumerate() {
        [*value] = sum_of_pairs(rows, scales, done + n);
    }
    true
}

/// The result for the `N` candidates from `start`, which stay in registers throughout.
#[inline(always)]
fn sum_of_pairs<const N: usize>(rows: &[&[f64]], scales: &[f64], start: usize) -> [f64; N] {
    let mut scales = scales.iter();
    let mut total = [0.0; N];
    for (i, first) in rows.iter().enumerate() {
        let mut partners = [0.0; N];
        for (second, scale) in rows[i + 1..].iter().zip(&mut scales) {
            for (sum, p) in partners.iter_mut().zip(&second[start..start + N]) {
                *sum += scale * p;
            }
        }
        for ((sum, partner), p) in total.iter_mut().zip(partners).zip(&first[start..start + N]) {
            *sum += partner * p;
        }
    }
    total
}

#[inline(always)]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut lanes = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    let quarter: [f64; 4] =
        std::array::from_fn(|n| (lanes[n] + lanes[n + 4]) + (lanes[n + 8] + lanes[n + 12]));
    let total = (quarter[0] + quarter[2]) + (quarter[1] + quarter[3]);
    a_rest.iter().zip(b_rest).fold(total, |total, (a, b)| total + a * b)
}
