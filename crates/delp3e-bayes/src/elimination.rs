//! Variable elimination.

use std::collections::BinaryHeap;

use crate::budget::Budget;
use crate::evidence::Observed;
use crate::factor::Factor;
use crate::network::Ranked;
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

/// Which variables share a factor.
#[derive(Clone)]
struct Graph {
    neighbours: Vec<Vec<usize>>,
    sizes: Vec<f64>,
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
        let largest = factor
            .values
            .iter()
            .fold(0.0, |largest, &value| if value > largest { value } else { largest });
        if factor.scope.is_empty() || largest == 0.0 {
            self.log_scale += largest.ln();
        } else if largest < 0.5 {
            self.log_scale += largest.ln();
            factor.values.iter_mut().for_each(|value| *value /= largest);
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
        /// Below this much work, a second opinion on the order costs more than it can save.
        const WORTH_RETHINKING: f64 = 300_000.0;
        let graph = Graph::new(self, budget)?;
        let (mut order, work) = graph.clone().order(&wanted, largest, Graph::table_size, budget)?;
        if work > WORTH_RETHINKING && largest.is_infinite() {
            let (other, other_work) = graph.order(&wanted, largest, Graph::fill, budget)?;
            order = if other_work < work { other } else { order };
        }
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

impl Graph {
    fn new(factors: &Factors, budget: &mut Budget<'_>) -> Result<Self, Error> {
        let mut graph = Self {
            neighbours: vec![Vec::new(); factors.containing.len()],
            sizes: vec![0.0; factors.containing.len()],
        };
        for Factor { scope, .. } in factors.all() {
            for &(variable, size) in scope {
                graph.sizes[variable] = size as f64;
                graph.neighbours[variable].extend(
                    scope.iter().map(|&(other, _)| other).filter(|&other| other != variable),
                );
            }
        }
        for neighbours in &mut graph.neighbours {
            neighbours.sort_unstable();
            neighbours.dedup();
        }
        budget.spend(graph.sizes.len() as f64).map(|()| graph)
    }

    fn table_size(&self, variable: usize) -> f64 {
        self.neighbours[variable].iter().map(|&other| self.sizes[other]).product()
    }

    /// The weight of the edges that eliminating a variable would add.
    fn fill(&self, variable: usize) -> f64 {
        let around = &self.neighbours[variable];
        if around.len() > 64 {
            return self.table_size(variable);
        }
        let pairs = around
            .iter()
            .enumerate()
            .flat_map(|(at, &a)| around[..at].iter().map(move |&b| (a, b)));
        pairs
            .filter(|(a, b)| self.neighbours[*a].binary_search(b).is_err())
            .map(|(a, b)| self.sizes[a] * self.sizes[b])
            .sum()
    }

    /// A greedy order by least `cost`, and the number of cells that it touches.
    fn order(
        mut self,
        wanted: impl Fn(usize) -> bool,
        largest: f64,
        cost: fn(&Self, usize) -> f64,
        budget: &mut Budget<'_>,
    ) -> Result<(Vec<usize>, f64), Error> {
        let present = (0..self.sizes.len())
            .filter(|&variable| self.sizes[variable] > 0.0 && wanted(variable));
        let mut pending: BinaryHeap<_> =
            present.map(|variable| Ranked(-cost(&self, variable), variable)).collect();
        let (mut order, mut work) = (Vec::new(), 0.0);
        while let Some(Ranked(stated, variable)) = pending.pop() {
            // An entry is stale if the variable is gone, or its neighbourhood has changed since.
            let now = -cost(&self, variable);
            if self.sizes[variable] == 0.0 || self.table_size(variable) > largest {
                continue;
            }
            if now < stated {
                pending.push(Ranked(now, variable));
                continue;
            }
            work += self.table_size(variable) * std::mem::take(&mut self.sizes[variable]);
            let around = std::mem::take(&mut self.neighbours[variable]);
            budget.spend(
                around
                    .iter()
                    .map(|&other| self.neighbours[other].len() + around.len())
                    .sum::<usize>() as f64,
            )?;
            for &other in &around {
                let theirs = &mut self.neighbours[other];
                theirs.extend(&around);
                theirs.retain(|&own| own != variable && own != other);
                theirs.sort_unstable();
                theirs.dedup();
            }
            pending.extend(
                around
                    .into_iter()
                    .filter(|&other| wanted(other))
                    .map(|other| Ranked(-cost(&self, other), other)),
            );
            order.push(variable);
        }
        Ok((order, work))
    }
}
