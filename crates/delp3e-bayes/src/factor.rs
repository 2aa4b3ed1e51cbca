//! Tables of numbers over some variables.

use crate::elimination::Combine;
use crate::evidence::Observed;

#[derive(Clone, Debug)]
pub(crate) struct Factor {
    /// Each variable with its number of states. The last varies fastest.
    pub(crate) scope: Vec<(usize, usize)>,
    pub(crate) values: Vec<f64>,
}

/// The inner loop of a combination covers at least this many cells where it can.
const BLOCK: usize = 64;

impl Factor {
    pub(crate) fn at(&self, world: &[usize]) -> f64 {
        self.values
            [self.scope.iter().fold(0, |index, &(variable, size)| index * size + world[variable])]
    }

    /// How far one state of `variable` moves in `values`; 0 if it is not in scope.
    pub(crate) fn stride(&self, variable: usize) -> usize {
        let place = self.scope.iter().position(|&(own, _)| own == variable);
        place.map_or(0, |at| self.scope[at + 1..].iter().map(|(_, size)| size).product())
    }

    /// The offset in `values` of each combination of states of `scope`, in order.
    fn offsets(&self, scope: &[(usize, usize)]) -> Vec<usize> {
        scope.iter().fold(vec![0], |offsets, &(variable, size)| {
            let stride = self.stride(variable);
            let mut longer = Vec::with_capacity(offsets.len() * size);
            offsets
                .iter()
                .for_each(|offset| longer.extend((0..size).map(|state| offset + state * stride)));
            longer
        })
    }

    /// The part of the table that agrees with the evidence.
    pub(crate) fn given(&self, observed: &Observed) -> Self {
        let scope: Vec<_> = self
            .scope
            .iter()
            .copied()
            .filter(|&(variable, _)| observed[variable].is_none())
            .collect();
        if scope.len() == self.scope.len() {
            return self.clone();
        }
        let start: usize = self
            .scope
            .iter()
            .filter_map(|&(variable, _)| Some(observed[variable]? * self.stride(variable)))
            .sum();
        Self {
            values: self
                .offsets(&scope)
                .into_iter()
                .map(|offset| self.values[start + offset])
                .collect(),
            scope,
        }
    }

    /// The product of two factors, with the variable `out`, if given, summed or maximised away.
    pub(crate) fn combined(
        &self,
        other: &Self,
        out: Option<(usize, usize)>,
        combine: Combine,
    ) -> Self {
        // The larger factor's order is kept, so that it is read almost in sequence.
        let extra = other.scope.iter().filter(|own| !self.scope.contains(own));
        let scope: Vec<_> =
            extra.chain(&self.scope).copied().filter(|&own| Some(own) != out).collect();
        let (mut split, mut block) = (scope.len(), 1);
        while split > 0 && block < BLOCK {
            split -= 1;
            block *= scope[split].1;
        }
        let [outer, inner] = [&scope[..split], &scope[split..]]
            .map(|part| (self.offsets(part), other.offsets(part)));
        let (steps, mut values) = (
            out.map_or((0, 0, 1), |(out, size)| (self.stride(out), other.stride(out), size)),
            vec![0.0; outer.0.len() * block],
        );
        let spans = (inner.0[block - 1] + 1, inner.1[block - 1] + 1);
        for (cells, (a_start, b_start)) in
            values.chunks_exact_mut(block).zip(outer.0.iter().zip(&outer.1))
        {
            let sides = |state: usize| {
                (
                    &self.values[a_start + state * steps.0..][..spans.0],
                    &other.values[b_start + state * steps.1..][..spans.1],
                )
            };
            // Four states at a time share the look-up of each offset.
            let together = if combine == Combine::Sum { steps.2 / 4 * 4 } else { 0 };
            for first in (0..together).step_by(4) {
                add_products::<4>(
                    cells,
                    std::array::from_fn(|n| sides(first + n)),
                    &inner,
                    |a, b| a + b,
                );
            }
            for state in together..steps.2 {
                match combine {
                    Combine::Sum => add_products(cells, [sides(state)], &inner, |a, b| a + b),
                    Combine::Max => add_products(cells, [sides(state)], &inner, f64::max),
                }
            }
        }
        Self { scope, values }
    }
}

#[inline(always)]
fn add_products<const N: usize>(
    cells: &mut [f64],
    sides: [(&[f64], &[f64]); N],
    offsets: &(Vec<usize>, Vec<usize>),
    add: impl Fn(f64, f64) -> f64,
) {
    for (cell, (&i, &j)) in cells.iter_mut().zip(offsets.0.iter().zip(&offsets.1)) {
        *cell = sides.iter().fold(*cell, |total, (a, b)| add(total, a[i] * b[j]));
    }
}
