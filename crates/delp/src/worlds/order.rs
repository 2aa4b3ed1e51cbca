//! The order in which to eliminate variables from a set of tables.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use attrib_core::Context;

use crate::Error;
use crate::budget::{Budget, Stop};

/// Which variables share a table, and how many states each has; 0 if it is absent.
#[derive(Clone, Default)]
struct Graph {
    neighbours: Vec<Vec<usize>>,
    sizes: Vec<f64>,
}

/// A good order in which to eliminate the `wanted` variables, as far as that makes no table with more
/// than `largest` cells. Each scope lists one table's variables, with their numbers of states.
///
/// # Errors
/// If the budget runs out.
pub fn elimination_order<'a>(
    scopes: impl IntoIterator<Item = &'a [(usize, usize)]>,
    wanted: impl Fn(usize) -> bool,
    largest: f64,
    context: &Context,
) -> Result<Vec<usize>, Error> {
    /// Below this much work, a second opinion on the order costs more than it can save.
    const WORTH_RETHINKING: f64 = 300_000.0;
    /// For each variable, the work that pays for one more try, with a tenth of its time.
    const CELLS_PER_TRY: f64 = 10_000.0;
    const MOST_ATTEMPTS: u32 = 32;
    let (graph, mut budget) = (Graph::new(scopes), Budget::new(context));
    let mut by = |cost: &dyn Fn(&Graph, usize) -> f64| {
        let order = graph.clone().order(&wanted, largest, cost, &mut budget);
        order.map_err(|stop| stop.during(|| "the variables are too entangled".to_owned()))
    };
    let (mut order, mut work) = by(&Graph::table_size)?;
    // Greedy orders differ severalfold, so a costly one is worth some more tries with jittered costs.
    for attempt in (0..MOST_ATTEMPTS).take_while(|_| largest.is_infinite()) {
        if work <= WORTH_RETHINKING.max(f64::from(attempt) * CELLS_PER_TRY * order.len() as f64) {
            break;
        }
        let jitter =
            |variable: usize| 1.0 + (f64::from(attempt) * (variable as f64 + 2.0).sqrt()).fract();
        let other = by(&|graph, variable| graph.fill(variable) * jitter(variable).powi(2))?;
        if other.1 < work {
            (order, work) = other;
        }
    }
    Ok(order)
}

impl Graph {
    fn new<'a>(scopes: impl IntoIterator<Item = &'a [(usize, usize)]>) -> Self {
        let mut graph = Self::default();
        for scope in scopes {
            for &(variable, size) in scope {
                if graph.sizes.len() <= variable {
                    graph.sizes.resize(variable + 1, 0.0);
                    graph.neighbours.resize(variable + 1, Vec::new());
                }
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
        graph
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
        cost: &dyn Fn(&Self, usize) -> f64,
        budget: &mut Budget,
    ) -> Result<(Vec<usize>, f64), Stop> {
        // Floats that are not negative are ordered as their bits are.
        let entry = |graph: &Self, variable| Reverse((cost(graph, variable).to_bits(), variable));
        let present = (0..self.sizes.len())
            .filter(|&variable| self.sizes[variable] > 0.0 && wanted(variable));
        let mut pending: BinaryHeap<_> = present.map(|variable| entry(&self, variable)).collect();
        let (mut order, mut work) = (Vec::new(), 0.0);
        while let Some(stated @ Reverse((_, variable))) = pending.pop() {
            // An entry is stale if the variable is gone, or its neighbourhood has changed since.
            let now = entry(&self, variable);
            if self.sizes[variable] == 0.0 || self.table_size(variable) > largest {
                continue;
            }
            if now < stated {
                pending.push(now);
                continue;
            }
            work += self.table_size(variable) * std::mem::take(&mut self.sizes[variable]);
            let around = std::mem::take(&mut self.neighbours[variable]);
            budget.spend(
                around
                    .iter()
                    .map(|&other| self.neighbours[other].len() + around.len())
                    .sum::<usize>(),
            )?;
            for &other in &around {
                let theirs = &mut self.neighbours[other];
                theirs.extend(&around);
                theirs.retain(|&own| own != variable && own != other);
                theirs.sort_unstable();
                theirs.dedup();
            }
            pending.extend(
                around.into_iter().filter(|&other| wanted(other)).map(|other| entry(&self, other)),
            );
            order.push(variable);
        }
        Ok((order, work))
    }
}
