//! The least probability of a set of worlds, over all distributions that satisfy the constraints.
//!
//! Two methods propose solutions: [`columns`] for few formulas, however dense, and [`marginals`] for
//! many, if their junction tree is narrow. Neither is trusted. A bound is always the Lagrangian of
//! the proposed multipliers, worked out on the [`tree`], which is sound whatever they are. It is exact
//! if the proposed distribution satisfies the constraints and attains it.

mod columns;
mod encoding;
mod lp;
mod marginals;
mod part;
mod tree;

use attrib_core::{Context, Interval};
use delp::worlds::{Diagrams, WorldSet};
use foldhash::{HashMap, HashSet};
use petgraph::unionfind::UnionFind;

pub(crate) use self::part::Least;
use self::part::{Outcome, Part};
use crate::{Environment, Error};

const DEFAULT_STEPS: u64 = Context::DEFAULT_STEPS;

/// A constraint as a set of worlds.
struct Row {
    set: WorldSet,
    range: Interval,
    support: Vec<usize>,
}

pub(crate) struct Solver<'a> {
    environment: &'a Environment,
    diagrams: &'a Diagrams,
    context: &'a Context,
    /// One for each constraint.
    rows: Vec<Row>,
    /// For each event, the rows that depend on it.
    rows_of: Vec<Vec<usize>>,
    /// For each row, whether it and all that it is connected with are known to be satisfiable.
    is_consistent: Vec<bool>,
}

impl<'a> Solver<'a> {
    pub(crate) fn new(
        environment: &'a Environment,
        diagrams: &'a mut Diagrams,
        context: &'a Context,
    ) -> Result<Self, Error> {
        let (mut rows, mut rows_of) = (Vec::new(), vec![Vec::new(); environment.variables.len()]);
        diagrams.renew(&context.for_setup());
        for constraint in &environment.constraints {
            let (set, range) = constraint.compile(&environment.variables, diagrams)?;
            let support = diagrams.support(&[set]);
            support.iter().for_each(|&event| rows_of[event].push(rows.len()));
            rows.push(Row { set, range, support });
        }
        Ok(Self {
            environment,
            diagrams,
            context,
            is_consistent: vec![false; rows.len()],
            rows,
            rows_of,
        })
    }

    /// For each pair of sets, from the least probability of the first to one minus that of the second.
    pub(crate) fn intervals(&mut self, pairs: &[[WorldSet; 2]]) -> Result<Vec<Interval>, Error> {
        let mut known = HashMap::default();
        for &set in pairs.iter().flatten() {
            if let std::collections::hash_map::Entry::Vacant(place) = known.entry(set) {
                let least = self.least(set, false)?;
                place.insert((least.value, least.is_exact));
            }
        }
        let is_consistent = self.check()?;
        let interval = |[yes, no]: &[WorldSet; 2]| {
            let ((lower, lower_is_exact), (refuted, upper_is_exact)) = (known[yes], known[no]);
            let interval = Interval::new(lower, tidy(1.0 - refuted).max(lower))?;
            Ok(interval.with_exactness(lower_is_exact && upper_is_exact && is_consistent))
        };
        pairs.iter().map(interval).collect()
    }

    /// If all the formulas that bear on the set are too much, it keeps the nearer half, and so on.
    pub(crate) fn least(&mut self, set: WorldSet, with_distribution: bool) -> Result<Least, Error> {
        if set == WorldSet::NONE || set == WorldSet::ALL {
            return Ok(Least::trivial(f64::from(set == WorldSet::ALL), true));
        }
        let all = self.connected(self.diagrams.support(&[set]));
        let mut rows = &all[..];
        loop {
            match self.solve(rows, set, with_distribution)? {
                Some(Outcome::Conflict(conflict)) => return Err(self.inconsistent(conflict)),
                Some(Outcome::Least(least)) if rows.len() == all.len() => {
                    rows.iter().for_each(|&row| self.is_consistent[row] |= least.is_feasible);
                    return Ok(least);
                }
                Some(Outcome::Least(least)) => {
                    return Ok(Least {
                        binding: least.binding,
                        ..Least::trivial(least.value, false)
                    });
                }
                None if rows.is_empty() => return Ok(Least::trivial(0.0, false)),
                None => rows = &rows[..rows.len() / 2],
            }
        }
    }

    /// Whether the constraints are known to be satisfiable.
    pub(crate) fn check(&mut self) -> Result<bool, Error> {
        let mut parts = UnionFind::new(self.rows.len());
        self.rows_of
            .iter()
            .flat_map(|rows| rows.windows(2))
            .for_each(|pair| _ = parts.union(pair[0], pair[1]));
        let mut unchecked: Vec<(usize, usize)> = parts
            .into_labeling()
            .into_iter()
            .zip(0..)
            .filter(|&(_, row)| !self.is_consistent[row])
            .collect();
        unchecked.sort_unstable();
        for part in unchecked.chunk_by(|a, b| a.0 == b.0) {
            let rows: Vec<usize> = part.iter().map(|&(_, row)| row).collect();
            let is_consistent = match self.solve(&rows, WorldSet::NONE, false)? {
                Some(Outcome::Conflict(conflict)) => return Err(self.inconsistent(conflict)),
                Some(Outcome::Least(least)) => least.is_feasible,
                None => false,
            };
            rows.iter().for_each(|&row| self.is_consistent[row] = is_consistent);
        }
        Ok(!self.is_consistent.contains(&false))
    }

    /// `None` if it is past the budget.
    fn solve(
        &self,
        rows: &[usize],
        set: WorldSet,
        with_distribution: bool,
    ) -> Result<Option<Outcome>, Error> {
        // One formula that can be true and can be false is satisfiable, whatever its range.
        if let ([row], WorldSet::NONE) = (rows, set)
            && !self.rows[*row].support.is_empty()
        {
            return Ok(Some(Outcome::Least(Least::trivial(0.0, true))));
        }
        match Part::new(self, rows, set)
            .and_then(|part| part.map(|part| part.solve(with_distribution)).transpose())
        {
            Err(delp::Error::OverBudget(_)) => Ok(None),
            outcome => Ok(outcome?),
        }
    }

    /// The rows that these events are connected with, the nearest first.
    fn connected(&self, mut events: Vec<usize>) -> Vec<usize> {
        let (mut rows, mut seen_rows) = (Vec::new(), HashSet::default());
        let mut seen_events: HashSet<usize> = events.iter().copied().collect();
        let mut next = 0;
        while let Some(&event) = events.get(next) {
            for &row in self.rows_of[event].iter().filter(|&&row| seen_rows.insert(row)) {
                rows.push(row);
                events.extend(
                    self.rows[row].support.iter().filter(|&&event| seen_events.insert(event)),
                );
            }
            next += 1;
        }
        rows
    }

    /// Pares a conflict down by trying it without each of its rows.
    fn inconsistent(&self, mut conflict: Vec<usize>) -> Error {
        for row in conflict.clone() {
            let rest: Vec<usize> = conflict.iter().copied().filter(|&other| other != row).collect();
            if rest.len() < conflict.len()
                && let Ok(Some(Outcome::Conflict(smaller))) =
                    self.solve(&rest, WorldSet::NONE, false)
            {
                conflict = smaller;
            }
        }
        conflict.sort_unstable();
        Error::Inconsistent(
            conflict.into_iter().map(|row| self.environment.constraints[row].clone()).collect(),
        )
    }
}

/// Removes a solver's noise from a probability that has few decimals.
fn tidy(probability: f64) -> f64 {
    let round = (probability * 1e6).round() / 1e6;
    // Adding zero turns -0 into 0.
    (if (round - probability).abs() < 1e-7 { round } else { probability }).clamp(0.0, 1.0) + 0.0
}
