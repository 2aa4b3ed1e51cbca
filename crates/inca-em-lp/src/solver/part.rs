//! Some rows and one set to minimise: choosing a method, and checking what it proposes.

use attrib_core::{Context, Interval};
use delp::Error;
use delp::worlds::WorldSet;

use super::encoding::Encoding;
use super::tree::{Pick, Tree};
use super::{DEFAULT_STEPS, Solver, columns, marginals, tidy};

/// By how much a distribution may miss a range, and a bound the distribution's value.
const VIOLATION: f64 = 1e-8;
const GAP: f64 = 2e-7;
/// Up to this many rows, column generation is the quicker, and its solutions the simpler.
const FEW_ROWS: usize = 70;
const MOST_ROWS_FOR_COLUMNS: usize = 400;

pub(super) enum Outcome {
    Least(Least),
    /// These rows cannot all hold.
    Conflict(Vec<usize>),
}

/// A lower bound on the probability of a set.
pub(crate) struct Least {
    pub(crate) value: f64,
    pub(crate) is_exact: bool,
    /// Whether a distribution was found that satisfies the rows.
    pub(crate) is_feasible: bool,
    /// Rows, each with the rate at which the bound rises with its range.
    pub(crate) binding: Vec<(usize, f64)>,
    /// If it was asked for, one that attains the bound: the states of events, with their probability.
    pub(crate) distribution: Vec<(f64, Vec<(usize, usize)>)>,
}

impl Least {
    pub(super) fn trivial(value: f64, is_exact: bool) -> Self {
        Self {
            value,
            is_exact,
            is_feasible: is_exact,
            binding: Vec::new(),
            distribution: Vec::new(),
        }
    }
}

/// Minimise `weight` times the probability of the set, plus `penalty` times the amount by which the
/// ranges are missed. Such a problem always has a solution, and bounded multipliers.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    pub(super) weight: f64,
    pub(super) penalty: f64,
}

/// What a method makes of a goal.
pub(super) struct Proposal {
    pub(super) multipliers: Vec<f64>,
    /// The probability of each row's set, and last of the set to minimise.
    pub(super) probabilities: Vec<f64>,
    pub(super) distribution: Distribution,
}

pub(super) enum Distribution {
    Worlds(Vec<(f64, Pick)>),
    /// For each clique, the probability of each entry.
    Marginals(Vec<Vec<f64>>),
}

pub(super) struct Part<'a> {
    rows: &'a [usize],
    pub(super) ranges: Vec<Interval>,
    pub(super) tree: Tree,
    pub(super) context: &'a Context,
    pub(super) steps: f64,
    by_marginals: bool,
}

impl<'a> Part<'a> {
    /// `None` if neither method would fit the budget.
    pub(super) fn new(
        solver: &Solver<'a>,
        rows: &'a [usize],
        set: WorldSet,
    ) -> Result<Option<Self>, Error> {
        let (context, steps) =
            (solver.context, solver.context.step_limit().unwrap_or(DEFAULT_STEPS) as f64);
        let support = solver.diagrams.support(&[set]);
        let sets = || {
            rows.iter()
                .map(|&row| (solver.rows[row].set, &solver.rows[row].support[..]))
                .chain([(set, &support[..])])
        };
        // A set on a middling number of events may be cheaper either way.
        let limits: &[usize] = if sets().any(|(_, events)| (5..=16).contains(&events.len())) {
            &[4, 16]
        } else {
            &[4]
        };
        let mut trees = Vec::new();
        for encoding in limits
            .iter()
            .filter_map(|&limit| Encoding::new(solver.diagrams, sets(), limit, steps / 16.0))
        {
            trees.extend(Tree::new(encoding, steps / 8.0, context)?);
        }
        let Some(tree) = trees.into_iter().min_by_key(Tree::cells) else { return Ok(None) };
        let by_marginals = rows.len() > FEW_ROWS && marginals::cost(&tree) < steps;
        let ranges = rows.iter().map(|&row| solver.rows[row].range).collect();
        Ok((by_marginals || rows.len() <= MOST_ROWS_FOR_COLUMNS).then_some(Self {
            rows,
            ranges,
            tree,
            context,
            steps,
            by_marginals,
        }))
    }

    pub(super) fn solve(&self, with_distribution: bool) -> Result<Outcome, Error> {
        let mut best = Least::trivial(0.0, false);
        // A multiplier above the first penalty is rare, and a low penalty is kinder to the solvers.
        for (attempt, penalty) in [30.0, 1e4].into_iter().enumerate() {
            let Some(proposal) = self.propose(Goal { weight: 1.0, penalty })? else { break };
            let (bound, is_feasible) =
                (self.lagrangian(&proposal.multipliers, 1.0, 0).0, self.satisfies(&proposal));
            if attempt == 0
                && !is_feasible
                && let Some(conflict) = self.conflict()?
            {
                return Ok(Outcome::Conflict(conflict));
            }
            let is_exact =
                is_feasible && proposal.probabilities[self.rows.len()] - bound.max(0.0) < GAP;
            let binding = self
                .rows
                .iter()
                .copied()
                .zip(proposal.multipliers)
                .filter(|(_, rate)| bound > GAP && rate.abs() > 1e-5)
                .collect();
            let distribution = if is_exact && with_distribution {
                self.worlds(proposal.distribution)
            } else {
                Vec::new()
            };
            if is_exact || bound >= best.value {
                best = Least { value: tidy(bound), is_exact, is_feasible, binding, distribution };
            }
            if is_feasible {
                break;
            }
        }
        Ok(Outcome::Least(best))
    }

    fn propose(&self, goal: Goal) -> Result<Option<Proposal>, Error> {
        self.context.check()?;
        Ok(if self.by_marginals {
            marginals::propose(self, goal)
        } else {
            columns::propose(self, goal)?
        })
    }

    fn satisfies(&self, proposal: &Proposal) -> bool {
        let is_within = |(range, p): (&Interval, &f64)| {
            (range.lower() - VIOLATION..=range.upper() + VIOLATION).contains(p)
        };
        self.ranges.iter().zip(&proposal.probabilities).all(is_within)
    }

    /// Multipliers prove a conflict if they bound the minimum of nothing above zero.
    fn conflict(&self) -> Result<Option<Vec<usize>>, Error> {
        let Some(proposal) = self.propose(Goal { weight: 0.0, penalty: 1.0 })? else {
            return Ok(None);
        };
        let proof = |negligible: f64| {
            let kept: Vec<f64> = proposal
                .multipliers
                .iter()
                .map(|&rate| if rate.abs() > negligible { rate } else { 0.0 })
                .collect();
            let rows = self.rows.iter().zip(&kept).filter(|(_, rate)| **rate != 0.0);
            (self.lagrangian(&kept, 0.0, 0).0 > VIOLATION)
                .then(|| rows.map(|(&row, _)| row).collect())
        };
        Ok([1e-2, 1e-5, 0.0].into_iter().find_map(proof))
    }

    /// A lower bound on `weight` times the set's probability, for any multipliers at all, and up to
    /// `count` of the worlds that hold it down most.
    pub(super) fn lagrangian(
        &self,
        multipliers: &[f64],
        weight: f64,
        count: usize,
    ) -> (f64, Vec<Pick>) {
        let costs: Vec<f64> = multipliers.iter().map(|rate| -rate).chain([weight]).collect();
        let (least, worlds) = self.tree.cheapest(&costs, count);
        let owed = self
            .ranges
            .iter()
            .zip(multipliers)
            .map(|(range, rate)| (rate * range.lower()).min(rate * range.upper()));
        (least + owed.sum::<f64>(), worlds)
    }

    fn worlds(&self, distribution: Distribution) -> Vec<(f64, Vec<(usize, usize)>)> {
        let worlds = match distribution {
            Distribution::Worlds(worlds) => worlds,
            Distribution::Marginals(tables) => marginals::worlds(&self.tree, tables),
        };
        worlds.into_iter().map(|(mass, pick)| (mass, self.tree.states(&pick))).collect()
    }
}
