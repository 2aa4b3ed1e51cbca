//! Pairing without forming the pairs.
//!
//! The pair (i, j) is qᵢ ⊙ qⱼ / ⟨qᵢ, qⱼ⟩, so the sum of all pairs is Σᵢ qᵢ ⊙ Σ_{j>i} qⱼ / ⟨qᵢ, qⱼ⟩:
//! the Gram matrix, then one pass over the candidates.

use fearless_simd::{Level, dispatch};

const LANES: usize = 16;

/// A pair whose overlap is outside this range may have lost digits, and needs logarithms.
const SAFE_OVERLAP: std::ops::Range<f64> = 1e-100..1e100;

/// Some candidates of one opinion. Aligned, since a load across two cache lines costs two.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Block([f64; LANES]);

/// Memory that one incident leaves for the next.
#[derive(Default)]
pub(super) struct Scratch {
    /// Each opinion in turn, padded with zeros.
    blocks: Vec<Block>,
    scales: Vec<f64>,
}

/// Writes the mean of all pairs of `rows`, of which there are at least two, each as long as
/// `pooled`. Returns `false` if a value is negative or a pair is not safe to compute this way.
pub(super) fn pair(rows: &[&[f64]], scratch: &mut Scratch, pooled: &mut [f64]) -> bool {
    dispatch!(Level::new(), _ => kernel(rows, scratch, pooled))
}

#[inline(always)]
fn kernel(rows: &[&[f64]], Scratch { blocks, scales }: &mut Scratch, pooled: &mut [f64]) -> bool {
    let (width, pairs) = (pooled.len().div_ceil(LANES), (rows.len() * (rows.len() - 1) / 2) as f64);
    blocks.resize(rows.len() * width, Block::default());
    let mut least = [0.0; LANES];
    for (row, own) in rows.iter().zip(blocks.chunks_exact_mut(width)) {
        let (whole, rest) = row.as_chunks::<LANES>();
        for (block, values) in own.iter_mut().zip(whole) {
            block.0 = *values;
            least = std::array::from_fn(|lane| {
                if values[lane] < least[lane] { values[lane] } else { least[lane] }
            });
        }
        own[width - 1].0.iter_mut().zip(rest).for_each(|(slot, value)| *slot = *value);
        if rest.iter().any(|value| *value < 0.0) {
            return false;
        }
    }
    let row = |at: usize| &blocks[at * width..][..width];
    scales.clear();
    for i in 0..rows.len() {
        for j in i + 1..rows.len() {
            scales.push(dot(row(i), row(j)));
        }
    }
    // A NaN shows in an overlap.
    if least.iter().any(|value| *value < 0.0)
        || !scales.iter().all(|overlap| SAFE_OVERLAP.contains(overlap))
    {
        return false;
    }
    scales.iter_mut().for_each(|overlap| *overlap = (*overlap * pairs).recip());

    for (at, result) in pooled.chunks_mut(LANES).enumerate() {
        let (mut scales, mut total) = (scales.iter(), [0.0; LANES]);
        for i in 0..rows.len() - 1 {
            let mut partners = [0.0; LANES];
            for (j, scale) in (i + 1..rows.len()).zip(&mut scales) {
                partners
                    .iter_mut()
                    .zip(&blocks[j * width + at].0)
                    .for_each(|(sum, p)| *sum += scale * p);
            }
            for ((sum, partner), p) in total.iter_mut().zip(partners).zip(&blocks[i * width + at].0)
            {
                *sum += partner * p;
            }
        }
        match <&mut [f64; LANES]>::try_from(&mut *result) {
            Ok(whole) => *whole = total,
            Err(_) => result.iter_mut().zip(total).for_each(|(slot, value)| *slot = value),
        }
    }
    true
}

#[inline(always)]
fn dot(a: &[Block], b: &[Block]) -> f64 {
    let mut lanes = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for (lane, sum) in lanes.iter_mut().enumerate() {
            *sum += a.0[lane] * b.0[lane];
        }
    }
    let half: [f64; 8] = std::array::from_fn(|n| lanes[n] + lanes[n + 8]);
    let quarter: [f64; 4] = std::array::from_fn(|n| half[n] + half[n + 4]);
    (quarter[0] + quarter[2]) + (quarter[1] + quarter[3])
}
