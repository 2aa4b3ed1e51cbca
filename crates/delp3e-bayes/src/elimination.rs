//! Variable elimination.

use crate::budget::Budget;
use crate::evidence::Observed;
use crate::factor::Factor;
use crate::{Error, Network};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Combine {
    Sum,
    Max,
}

/// A product of factors, each scaled so that long products do not underflow.
pub(crate) struct Factors {
    tables: Vec<Option<Factor>>,
    /// For each variable, the factors that have or had it.
    containing: Vec<Vec<usize>>,
    /// The log of the constant that the factors are to be multiplied by.
    pub(crate) log_scale: f64,
}

impl Factors {
    /// The tables that can matter to `targets`, under the evidence.
    pub(crate) fn new(network: &Network, targets: &[usize], observed: &Observed) -> Self {
        let mut factors = Self {
            tables: Vec::new(),
            containing: vec![Vec::new(); observed.len()],
            log_scale: 0.0,
        };
        network
            .relevant(targets, observed)
            .into_iter()
            .for_each(|variable| factors.add(network.tables[variable].given(observed)));
        factors
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Factor> {
        self.tables.iter().flatten()
    }

    fn add(&mut self, mut factor: Factor) {
        if factor.scope.is_empty() || factor.values.iter().all(|&value| value < 1e-3) {
            let largest = factor.values.iter().copied().fold(0.0, f64::max);
            self.log_scale += largest.ln();
            factor
                .values
                .iter_mut()
                .filter(|value| **value > 0.0)
                .for_each(|value| *value /= largest);
        }
        if !factor.scope.is_empty() {
            factor
                .scope
                .iter()
                .for_each(|&(variable, _)| self.containing[variable].push(self.tables.len()));
            self.tables.push(Some(factor));
        }
    }

    /// Eliminates the variables that pass `wanted`, while that makes no table larger than `largest`.
    /// When maximising, it returns each with the factors that it was in.
    pub(crate) fn eliminate(
        &mut self,
        wanted: impl Fn(usize) -> bool,
        largest: f64,
        combine: Combine,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<(usize, Vec<Factor>)>, Error> {
        let scopes = self.all().map(|factor| &factor.scope[..]);
        let order = delp::worlds::elimination_order(scopes, wanted, largest, budget.context())?;
        let mut buckets = Vec::new();
        for variable in order {
            let places = std::mem::take(&mut self.containing[variable]);
            let mut bucket: Vec<Factor> =
                places.into_iter().filter_map(|at| self.tables[at].take()).collect();
            bucket.sort_by_key(|factor| factor.values.len());
            let Some((biggest, rest)) = bucket.split_last() else { continue };
            let mut others = Factor { scope: Vec::new(), values: vec![1.0] };
            let cells = |a: &Factor, b: &Factor| {
                a.values.len() as f64
                    * b.scope
                        .iter()
                        .filter(|own| !a.scope.contains(own))
                        .map(|(_, size)| *size as f64)
                        .product::<f64>()
            };
            for factor in rest {
                budget.spend(4.0 * cells(factor, &others))?;
                others = factor.combined(&others, None, combine);
                self.log_scale += rescue(&mut others);
            }
            let out = biggest.scope.iter().copied().find(|&(own, _)| own == variable);
            budget.spend(
                cells(biggest, &others) * (0.5 + 3.0 / out.map_or(1.0, |(_, size)| size as f64)),
            )?;
            self.add(biggest.combined(&others, out, combine));
            buckets.extend((combine == Combine::Max).then_some((variable, bucket)));
        }
        Ok(buckets)
    }
}

/// Scales up a running product that nears underflow, as under hundreds of observed children, and
/// returns the log of what it was divided by.
fn rescue(factor: &mut Factor) -> f64 {
    if factor.values.iter().any(|&value| value > 1e-30)
        || factor.values.iter().all(|&value| value == 0.0)
    {
        return 0.0;
    }
    factor.values.iter_mut().for_each(|value| *value *= 1e30);
    -(1e30f64.ln())
}
