//! Weighs a set of worlds with a network.
//!
//! The variables are decided one by one, in the diagram's order. All that the past means for the
//! future is the diagram's node and the states of those variables that an unfinished factor still
//! needs, so pasts that agree on these merge. The result is a layered graph whose paths are the
//! worlds of the set: summing over it gives probabilities, and maximising gives scenarios.

use std::collections::BinaryHeap;

use delp::worlds::{Diagrams, WorldSet};
use foldhash::HashMap;

use crate::budget::{Budget, too_entangled};
use crate::elimination::{Combine, Factors};
use crate::evidence::Observed;
use crate::factor::Factor;
use crate::network::Ranked;
use crate::{Error, Network};

/// Other variables are summed out beforehand while that makes no table larger than this.
const SMALL_TABLE: f64 = 256.0;
const EDGE_COST: usize = 12;

/// The order of work, which is the same for every set.
pub(crate) struct Plan {
    steps: Vec<Step>,
    log_scale: f64,
}

struct Step {
    variable: usize,
    states: std::ops::Range<usize>,
    /// Where its state is kept among the bits of a past.
    shift: u32,
    /// The factors that it completes, each with every variable's shift, mask and stride.
    factors: Vec<(Vec<f64>, Vec<(u32, u64, usize)>)>,
    /// The bits that later steps need.
    kept: u64,
}

#[derive(Clone, Copy)]
struct Edge {
    from: u32,
    to: u32,
    state: u32,
    weight: f64,
}

pub(crate) struct Trellis {
    /// Each variable, its edges, and the probability of reaching each node before it, up to scale.
    layers: Vec<(usize, Vec<Edge>, Vec<f64>)>,
    /// The log probability of the set together with the evidence.
    pub(crate) log_mass: f64,
}

impl Plan {
    /// A plan that decides each of `decided`, which are in the diagrams' order.
    pub(crate) fn new(
        network: &Network,
        decided: &[usize],
        observed: &Observed,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Error> {
        let mut is_placed = vec![false; observed.len()];
        decided.iter().for_each(|&variable| is_placed[variable] = true);
        let mut product = Factors::new(network, decided, observed);
        product.eliminate(|variable| !is_placed[variable], SMALL_TABLE, Combine::Sum, budget)?;
        let mut containing: Vec<Vec<&Factor>> = vec![Vec::new(); observed.len()];
        product.all().for_each(|factor| {
            factor.scope.iter().for_each(|&(variable, _)| containing[variable].push(factor))
        });

        // Any other variable that is left is decided just before the first one that it shares a factor with.
        let mut order = Vec::new();
        for &variable in decided {
            let others = containing[variable]
                .iter()
                .flat_map(|factor| &factor.scope)
                .map(|&(other, _)| other);
            order.extend(
                others
                    .filter(|&other| !std::mem::replace(&mut is_placed[other], true))
                    .chain([variable]),
            );
        }
        order.extend(
            (0..observed.len())
                .filter(|&variable| !is_placed[variable] && !containing[variable].is_empty()),
        );
        let mut turns = vec![0; observed.len()];
        order.iter().enumerate().for_each(|(turn, &variable)| turns[variable] = turn);
        let completed_at = |factor: &Factor| {
            factor.scope.iter().map(|&(variable, _)| turns[variable]).max().unwrap_or(0)
        };

        let (mut fields, mut freed, mut kept) =
            (vec![(0, 0); observed.len()], vec![0; order.len()], 0u64);
        let mut steps = Vec::with_capacity(order.len());
        for (turn, &variable) in order.iter().enumerate() {
            let size = network.variables().states(variable).len();
            let mask =
                if observed[variable].is_some() { 0 } else { size.next_power_of_two() as u64 - 1 };
            let shift = (0..mask.leading_zeros().min(63))
                .find(|shift| kept & mask << shift == 0)
                .ok_or_else(too_entangled)?;
            fields[variable] = (shift, mask);
            freed[containing[variable]
                .iter()
                .map(|factor| completed_at(factor))
                .max()
                .unwrap_or(turn)] |= mask << shift;
            kept = (kept | mask << shift) & !freed[turn];
            let located = |factor: &&Factor| {
                (
                    factor.values.clone(),
                    factor
                        .scope
                        .iter()
                        .map(|&(own, _)| (fields[own].0, fields[own].1, factor.stride(own)))
                        .collect(),
                )
            };
            let factors = containing[variable]
                .iter()
                .filter(|factor| completed_at(factor) == turn)
                .map(located)
                .collect();
            steps.push(Step {
                variable,
                states: observed[variable].map_or(0..size, |state| state..state + 1),
                shift,
                factors,
                kept,
            });
        }
        Ok(Self { steps, log_scale: product.log_scale })
    }

    /// The log probability of a set together with the evidence.
    pub(crate) fn log_mass(
        &self,
        diagrams: &Diagrams,
        set: WorldSet,
        budget: &mut Budget<'_>,
    ) -> Result<f64, Error> {
        Ok(self.sweep(diagrams, set, false, budget)?.log_mass)
    }

    pub(crate) fn trellis(
        &self,
        diagrams: &Diagrams,
        set: WorldSet,
        budget: &mut Budget<'_>,
    ) -> Result<Trellis, Error> {
        self.sweep(diagrams, set, true, budget)
    }

    fn sweep(
        &self,
        diagrams: &Diagrams,
        set: WorldSet,
        keep_edges: bool,
        budget: &mut Budget<'_>,
    ) -> Result<Trellis, Error> {
        let (mut pasts, mut masses) = (vec![(set, 0u64)], vec![1.0]);
        let (mut layers, mut log_mass, mut places) =
            (Vec::new(), self.log_scale, HashMap::default());
        for step in &self.steps {
            budget.spend((EDGE_COST * pasts.len() * step.states.len()) as f64)?;
            let (mut next, mut next_masses, mut edges) = (Vec::new(), Vec::new(), Vec::new());
            for (from, (&(node, bits), mass)) in pasts.iter().zip(&masses).enumerate() {
                for state in step.states.clone() {
                    let (node, bits) = (
                        diagrams.after(node, step.variable, state),
                        bits | ((state - step.states.start) as u64) << step.shift,
                    );
                    let index = |fields: &[(u32, u64, usize)]| {
                        fields
                            .iter()
                            .map(|(shift, mask, stride)| (bits >> shift & mask) as usize * stride)
                            .sum::<usize>()
                    };
                    let weight: f64 =
                        step.factors.iter().map(|(values, fields)| values[index(fields)]).product();
                    if node != WorldSet::NONE && weight > 0.0 {
                        let to =
                            *places.entry((node, bits & step.kept)).or_insert_with_key(|past| {
                                next.push(*past);
                                next_masses.push(0.0);
                                next.len() - 1
                            });
                        next_masses[to] += mass * weight;
                        edges.extend(keep_edges.then_some(Edge {
                            from: from as u32,
                            to: to as u32,
                            state: state as u32,
                            weight,
                        }));
                    }
                }
            }
            places.clear();
            let total: f64 = next_masses.iter().sum();
            log_mass += total.ln();
            next_masses
                .iter_mut()
                .chain(edges.iter_mut().map(|edge| &mut edge.weight))
                .for_each(|value| *value /= total);
            pasts = next;
            let before = std::mem::replace(&mut masses, next_masses);
            layers.extend(keep_edges.then_some((step.variable, edges, before)));
        }
        let is_empty = set == WorldSet::NONE || !log_mass.is_finite();
        Ok(if is_empty {
            Trellis { layers: Vec::new(), log_mass: f64::NEG_INFINITY }
        } else {
            Trellis { layers, log_mass }
        })
    }
}

impl Trellis {
    /// For each layer, and one past the last, the sum or the largest of the paths from each node on.
    fn ahead(&self, combine: fn(f64, f64) -> f64) -> Vec<Vec<f64>> {
        let mut ahead: Vec<Vec<f64>> = self
            .layers
            .iter()
            .map(|(_, _, nodes)| vec![0.0; nodes.len()])
            .chain([vec![1.0]])
            .collect();
        for (at, (_, edges, _)) in self.layers.iter().enumerate().rev() {
            for edge in edges {
                ahead[at][edge.from as usize] = combine(
                    ahead[at][edge.from as usize],
                    edge.weight * ahead[at + 1][edge.to as usize],
                );
            }
        }
        ahead
    }

    /// The probability of each variable's states within the set.
    pub(crate) fn marginals(&self) -> HashMap<(usize, usize), f64> {
        let (ahead, mut marginals) = (self.ahead(|a, b| a + b), HashMap::default());
        for ((variable, edges, before), after) in self.layers.iter().zip(&ahead[1..]) {
            for edge in edges {
                *marginals.entry((*variable, edge.state as usize)).or_default() +=
                    before[edge.from as usize] * edge.weight * after[edge.to as usize];
            }
        }
        marginals
    }

    /// The most probable paths, each with its probability within the set.
    pub(crate) fn best(&self, count: usize) -> Vec<(f64, Vec<(usize, usize)>)> {
        let (ahead, mut found) = (self.ahead(f64::max), Vec::new());
        let mut pending: BinaryHeap<_> = self
            .log_mass
            .is_finite()
            .then(|| Ranked(ahead[0][0], (0, Vec::new())))
            .into_iter()
            .collect();
        while let Some(Ranked(probability, (mut node, mut path))) =
            pending.pop().filter(|_| found.len() < count)
        {
            for (at, (variable, edges, _)) in self.layers.iter().enumerate().skip(path.len()) {
                let own = edges[edges.partition_point(|edge| edge.from < node)..]
                    .iter()
                    .take_while(|edge| edge.from == node);
                let mut options: Vec<_> = own
                    .map(|edge| Ranked(edge.weight * ahead[at + 1][edge.to as usize], edge))
                    .collect();
                options.sort_by(|a, b| b.cmp(a));
                let Some(&Ranked(best, chosen)) = options.first() else { break };
                for Ranked(other, edge) in
                    options[1..].iter().filter(|other| other.0 > 0.0).take(count - 1)
                {
                    pending.push(Ranked(
                        probability * other / best,
                        (edge.to, [&path[..], &[(*variable, edge.state as usize)]].concat()),
                    ));
                }
                path.push((*variable, chosen.state as usize));
                node = chosen.to;
            }
            found.push((probability, path));
        }
        found
    }
}
