use std::collections::BinaryHeap;

use delp::Program;
use delp::worlds::{Event, Variables};
use serde::{Deserialize, Serialize};

use crate::budget::Budget;
use crate::elimination::{Combine, Factors};
use crate::evidence::{Observed, pairs};
use crate::factor::Factor;
use crate::{Context, Error, Evidence, Scenario};

/// How far from 1 a row may sum and still be put down to rounding.
const ROUNDING: f64 = 1e-3 + 1e-9;

/// A Bayesian network over variables with any number of states.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Vec<Node>", into = "Vec<Node>")]
pub struct Network {
    variables: Variables,
    /// For each variable, a factor over its parents and then itself. Parents come earlier.
    pub(crate) tables: Vec<Factor>,
}

#[derive(Serialize, Deserialize)]
struct Node {
    name: String,
    states: Vec<String>,
    parents: Vec<String>,
    table: Vec<f64>,
}

/// Orders a heap by its first field alone.
pub(crate) struct Ranked<T>(pub(crate) f64, pub(crate) T);

impl<T> Ord for Ranked<T> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.total_cmp(&other.0)
    }
}
impl<T> PartialOrd for Ranked<T> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}
impl<T> PartialEq for Ranked<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}
impl<T> Eq for Ranked<T> {}

/// Scales a row to sum to 1, or says what is wrong with it.
pub(crate) fn normalise(row: &mut [f64]) -> Result<(), String> {
    let total: f64 = row.iter().sum();
    if !row.iter().all(|p| *p >= 0.0) || (total - 1.0).abs() > ROUNDING {
        return Err(format!("the probabilities {row:?} must not be negative, and must sum to 1"));
    }
    if (total - 1.0).abs() > 1e-12 {
        row.iter_mut().for_each(|p| *p /= total);
    }
    Ok(())
}

impl Network {
    /// Adds a variable under parents that are there already. `table` has one row for each
    /// combination of their states, the last parent varying fastest.
    ///
    /// # Errors
    /// If a name is taken or unknown, or the table has the wrong size or a row that is no distribution.
    pub fn with_variable(
        mut self,
        name: &str,
        states: impl IntoIterator<Item = impl Into<String>>,
        parents: &[&str],
        table: &[f64],
    ) -> Result<Self, Error> {
        let mut scope = parents
            .iter()
            .map(|parent| self.variables.position(parent))
            .collect::<Result<Vec<_>, _>>()?;
        if (1..scope.len()).any(|at| scope[..at].contains(&scope[at])) {
            return Err(Error::Invalid(format!("`{name}` has the same parent twice")));
        }
        scope.push(self.variables.add(name, states)?);
        let scope: Vec<(usize, usize)> =
            scope.into_iter().map(|at| (at, self.variables.states(at).len())).collect();
        let (size, mut values) =
            (scope.iter().map(|(_, size)| *size as f64).product::<f64>(), table.to_vec());
        if values.len() as f64 != size {
            return Err(Error::Invalid(format!(
                "`{name}` needs {size} probabilities, and has {}",
                values.len()
            )));
        }
        values
            .chunks_mut(scope[scope.len() - 1].1)
            .try_for_each(normalise)
            .map_err(|why| Error::Invalid(format!("`{name}`: {why}")))?;
        self.tables.push(Factor { scope, values });
        Ok(self)
    }

    /// Adds an independent event.
    ///
    /// # Errors
    /// If its name is taken, or `probability` is none.
    pub fn with_event(self, name: &str, probability: f64) -> Result<Self, Error> {
        self.with_variable(name, ["true", "false"], &[], &[probability, 1.0 - probability])
    }

    /// Adds an independent event for each of a program's point probabilities, such as `e1 : 0.3.`
    ///
    /// # Errors
    /// If a belief is a range or is about a compound formula, or there is a `oneOf` between events.
    /// Those need InCA.
    pub fn with_events_of(self, program: &Program) -> Result<Self, Error> {
        if !program.exclusive_events().is_empty() {
            return Err(Error::Invalid("independent events cannot exclude one another: use a variable with several states, or InCA".to_owned()));
        }
        program.beliefs().iter().try_fold(self, |network, belief| {
            let in_line = |why: &dyn std::fmt::Display| {
                Error::Invalid(format!("line {}: {why}: {belief}", belief.line))
            };
            match &belief.formula {
                delp::Formula::Atom(atom)
                    if atom.is_ground()
                        && atom.state().is_none()
                        && belief.probability.lower() == belief.probability.upper() =>
                {
                    network
                        .with_event(&atom.name(), belief.probability.lower())
                        .map_err(|error| in_line(&error))
                }
                _ => Err(in_line(
                    &"DeLP3E takes one probability for one event; ranges and formulas are InCA's",
                )),
            }
        })
    }

    /// An explicit table of worlds: each is the truth of every event, with its probability. The
    /// network has one more variable, `world`, whose states are the rows' numbers from 1.
    ///
    /// # Errors
    /// If a row has the wrong length, or the probabilities do not sum to 1.
    pub fn from_worlds(events: &[&str], worlds: &[(&[bool], f64)]) -> Result<Self, Error> {
        if worlds.iter().any(|(truths, _)| truths.len() != events.len()) {
            return Err(Error::Invalid(
                "each world needs one truth value for each event".to_owned(),
            ));
        }
        let chances: Vec<f64> = worlds.iter().map(|(_, probability)| *probability).collect();
        let network = Self::default().with_variable(
            "world",
            (1..=worlds.len()).map(|row| row.to_string()),
            &[],
            &chances,
        )?;
        events.iter().enumerate().try_fold(network, |network, (at, event)| {
            let table: Vec<f64> = worlds
                .iter()
                .flat_map(|(truths, _)| [truths[at], !truths[at]].map(f64::from))
                .collect();
            network.with_variable(event, ["true", "false"], &["world"], &table)
        })
    }

    /// The variables, parents before children.
    pub fn variables(&self) -> &Variables {
        &self.variables
    }

    /// The probability of each of a variable's states, given the evidence.
    ///
    /// # Errors
    /// If a name is unknown, the evidence is impossible, or the budget runs out.
    pub fn posterior(
        &self,
        variable: &str,
        evidence: &Evidence,
        context: &Context,
    ) -> Result<Vec<f64>, Error> {
        let (target, observed) =
            (self.variables.position(variable)?, evidence.resolve(&self.variables)?);
        let mut factors = Factors::new(self, &[target], &observed);
        factors.eliminate(
            |variable| variable != target,
            f64::INFINITY,
            Combine::Sum,
            &mut Budget::new(context),
        )?;
        let is_possible = |state| {
            observed[target].is_none_or(|seen| seen == state) && factors.log_scale.is_finite()
        };
        let weight = |state| {
            factors.all().map(|factor| factor.values[state]).product::<f64>()
                * f64::from(is_possible(state))
        };
        let weights: Vec<f64> = (0..self.variables.states(target).len()).map(weight).collect();
        match weights.iter().sum::<f64>() {
            0.0 => Err(self.impossible(&observed, context)),
            total => Ok(weights.iter().map(|weight| weight / total).collect()),
        }
    }

    /// The `count` most probable states of all unobserved variables together, given the evidence.
    ///
    /// # Errors
    /// As [`posterior`](Self::posterior).
    pub fn most_probable(
        &self,
        count: usize,
        evidence: &Evidence,
        context: &Context,
    ) -> Result<Vec<Scenario>, Error> {
        let (observed, mut budget) = (evidence.resolve(&self.variables)?, Budget::new(context));
        let log_evidence = self.possible(&observed, context)?;
        let mut factors =
            Factors::new(self, &(0..self.tables.len()).collect::<Vec<_>>(), &observed);
        let buckets = factors.eliminate(|_| true, f64::INFINITY, Combine::Max, &mut budget)?;
        // Going back through the buckets, each choice's loss against the best one is known exactly.
        let (mut found, mut world) = (Vec::new(), vec![0; self.tables.len()]);
        let mut pending = BinaryHeap::from([Ranked(factors.log_scale - log_evidence, Vec::new())]);
        while let Some(Ranked(log, mut chosen)) = pending.pop().filter(|_| found.len() < count) {
            chosen.iter().for_each(|&(variable, state)| world[variable] = state);
            for (variable, bucket) in buckets.iter().rev().skip(chosen.len()) {
                let states = 0..self.variables.states(*variable).len();
                budget.spend((states.len() * (bucket.len() + 4 * chosen.len())) as f64)?;
                let mut weight = |state| {
                    world[*variable] = state;
                    Ranked(bucket.iter().map(|factor| factor.at(&world)).product(), state)
                };
                let mut options: Vec<Ranked<usize>> =
                    states.map(&mut weight).filter(|option| option.0 > 0.0).collect();
                options.sort_by(|a, b| b.cmp(a));
                let Some(&Ranked(best, state)) = options.first() else { break };
                let others = options[1..].iter().take(count - found.len() - 1);
                pending.extend(others.map(|other| {
                    Ranked(
                        log + (other.0 / best).ln(),
                        [&chosen[..], &[(*variable, other.1)]].concat(),
                    )
                }));
                world[*variable] = state;
                chosen.push((*variable, state));
            }
            found.push(Scenario::new(log.exp(), &chosen, &self.variables));
        }
        Ok(found)
    }

    /// The log probability of the evidence, which must not be 0.
    pub(crate) fn possible(&self, observed: &Observed, context: &Context) -> Result<f64, Error> {
        Some(self.log_probability(observed, context)?)
            .filter(|log| log.is_finite())
            .ok_or_else(|| self.impossible(observed, context))
    }

    fn log_probability(&self, observed: &Observed, context: &Context) -> Result<f64, Error> {
        let mut factors = Factors::new(self, &[], observed);
        factors.eliminate(|_| true, f64::INFINITY, Combine::Sum, &mut Budget::new(context))?;
        Ok(factors.log_scale)
    }

    /// The error for impossible evidence, with as few of the observations as are still impossible.
    pub(crate) fn impossible(&self, observed: &Observed, context: &Context) -> Error {
        let mut kept = observed.clone();
        for (variable, state) in pairs(observed) {
            kept[variable] = None;
            kept[variable] =
                self.log_probability(&kept, context).map_or(true, f64::is_finite).then_some(state);
        }
        Error::Invalid(format!(
            "the evidence is impossible: the network gives probability 0 to {}",
            self.variables.describe(&pairs(&kept))
        ))
    }

    /// These variables, the observed ones and all their ancestors, in order. No other can matter.
    pub(crate) fn relevant(&self, targets: &[usize], observed: &Observed) -> Vec<usize> {
        let mut needed: Vec<bool> = observed.iter().map(Option::is_some).collect();
        targets.iter().for_each(|&target| needed[target] = true);
        for variable in (0..needed.len()).rev() {
            if needed[variable] {
                self.tables[variable].scope.iter().for_each(|&(parent, _)| needed[parent] = true);
            }
        }
        (0..needed.len()).filter(|&variable| needed[variable]).collect()
    }

    /// A variable's probabilities, given its parents' states in `world`.
    pub(crate) fn row(&self, variable: usize, world: &[usize]) -> &[f64] {
        let Factor { scope, values } = &self.tables[variable];
        let (parents, size) = (&scope[..scope.len() - 1], scope[scope.len() - 1].1);
        &values
            [size * parents.iter().fold(0, |index, &(parent, size)| index * size + world[parent])..]
            [..size]
    }

    /// What a literal says of a variable, if it names one.
    pub(crate) fn event(&self, literal: &delp::Literal) -> Option<Event> {
        self.variables.resolve(&delp::Formula::event(literal)).ok()
    }
}

impl From<Network> for Vec<Node> {
    fn from(Network { variables, tables }: Network) -> Self {
        let node = |(at, Factor { scope, values }): (usize, Factor)| Node {
            name: variables.name(at).to_owned(),
            states: variables.states(at).to_vec(),
            parents: scope[..scope.len() - 1]
                .iter()
                .map(|&(parent, _)| variables.name(parent).to_owned())
                .collect(),
            table: values,
        };
        tables.into_iter().enumerate().map(node).collect()
    }
}

impl TryFrom<Vec<Node>> for Network {
    type Error = Error;

    fn try_from(nodes: Vec<Node>) -> Result<Self, Error> {
        nodes.into_iter().try_fold(Self::default(), |network, node| {
            network.with_variable(
                &node.name,
                node.states,
                &node.parents.iter().map(String::as_str).collect::<Vec<_>>(),
                &node.table,
            )
        })
    }
}
