//! Tables of numbers over some variables.

use fearless_simd::{Level, dispatch};

use crate::elimination::Combine;
use crate::evidence::Observed;

#[derive(Clone, Debug)]
pub(crate) struct Factor {
    /// Each variable with its number of states. The last varies fastest.
    pub(crate) scope: Vec<(usize, usize)>,
    pub(crate) values: Vec<f64>,
}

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
    ///
    /// For each state of the variables that they share, this is a product of two matrices.
    pub(crate) fn combined(
        &self,
        other: &Self,
        out: Option<(usize, usize)>,
        combine: Combine,
    ) -> Self {
        let kept = self.scope.iter().copied().filter(|&own| Some(own) != out);
        let (shared, columns): (Vec<_>, Vec<_>) = kept.partition(|own| other.scope.contains(own));
        let rows: Vec<_> =
            other.scope.iter().copied().filter(|own| !self.scope.contains(own)).collect();
        let own = [&shared[..], out.as_slice(), &columns].map(|part| self.offsets(part));
        let others = [&shared[..], out.as_slice(), &rows].map(|part| other.offsets(part));
        let sides = [(&self.values[..], &own), (&other.values[..], &others)];
        let values = match combine {
            Combine::Sum => dispatch!(Level::new(), _ => multiply(sides, |a, b| a + b)),
            Combine::Max => multiply(sides, f64::max),
        };
        Self { scope: [shared, rows, columns].concat(), values }
    }
}

/// Values, with the offsets of the shared variables' states, of the inner dimension, and of its own.
type Side<'a> = (&'a [f64], &'a [Vec<usize>; 3]);

#[inline(always)]
fn multiply([a, b]: [Side<'_>; 2], add: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    let ((a, [a_starts, a_inner, columns]), (b, [b_starts, b_inner, rows])) = (a, b);
    let (width, block) = (columns.len(), rows.len() * columns.len());
    let mut values = vec![0.0; a_starts.len() * block];
    // Gathered once for all rows, so that the innermost loop is over neighbours.
    let mut matrix = vec![0.0; a_inner.len() * width];
    for (cells, (a_start, b_start)) in
        values.chunks_exact_mut(block).zip(a_starts.iter().zip(b_starts))
    {
        for (line, step) in matrix.chunks_exact_mut(width).zip(a_inner) {
            let a = &a[a_start + step..];
            line.iter_mut().zip(columns).for_each(|(cell, &column)| *cell = a[column]);
        }
        for (cells, row) in cells.chunks_exact_mut(width).zip(rows) {
            for (line, step) in matrix.chunks_exact(width).zip(b_inner) {
                let factor = b[b_start + row + step];
                cells.iter_mut().zip(line).for_each(|(cell, a)| *cell = add(*cell, a * factor));
            }
        }
    }
    values
}
