//! Why bounds are what they are.

use std::collections::BTreeMap;
use std::fmt;

use attrib_core::{Context, Interval};
use delp::worlds::{Diagrams, WorldSet};
use delp::{Belief, Formula, Literal, Verdict};
use serde::Serialize;

use crate::model::{Prepared, whole};
use crate::solver::{Least, Solver};
use crate::{Constraint, Error, Model};

/// How many partial worlds are listed, and how many events are tried as evidence.
const LISTED: usize = 64;
const TRIED: usize = 8;

type States = Vec<(usize, usize)>;

/// An interval with its reasons. It displays as text.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Account {
    /// The interval.
    pub interval: Interval,
    /// Why it is no lower.
    pub lower: Bound,
    /// Why it is no higher.
    pub upper: Bound,
    /// The worlds that warrant the query.
    pub necessary: Worlds,
    /// The worlds that do not warrant its complement.
    pub possible: Worlds,
    /// What to find out. The one that narrows the interval most on average is first.
    pub worth_observing: Vec<Prospect>,
}

/// What finding out one event would do, in place of the formulas that conflict with the finding.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Prospect {
    /// The event.
    pub name: String,
    /// The interval if it were true; `None` if that is impossible, or past the budget.
    pub if_true: Option<Interval>,
    /// The same if it were false.
    pub if_false: Option<Interval>,
}

/// The reasons for one bound.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Bound {
    /// The formulas that set it, each with the rate at which it moves with that formula's range.
    pub binding: Vec<(Constraint, f64)>,
    /// A distribution that attains it, over the events that the query depends on, the likeliest first.
    /// It is empty if the bound is not exact, or is the same under every distribution.
    pub distribution: Vec<(f64, Scenario)>,
    /// A world that warrants the query, or for the upper bound its complement, and the dialectic there.
    pub typical: Option<(Scenario, Verdict)>,
}

/// A set of worlds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Worlds {
    /// Up to 64 scenarios, no two with a world in common.
    pub scenarios: Vec<Scenario>,
    /// Whether those are all.
    pub is_complete: bool,
}

/// Some events, each with whether it happens.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Scenario {
    /// By the events' names.
    pub states: BTreeMap<String, bool>,
}

impl Model {
    /// Explains the bounds of a ground literal.
    ///
    /// # Errors
    /// As [`intervals`](Self::intervals).
    pub fn explain(&self, query: &Literal, context: &Context) -> Result<Account, Error> {
        let mut prepared = self.prepare(std::slice::from_ref(query), context)?;
        let interval = self.solve(&mut prepared, context)?[0];
        let (yes, no) = (prepared.compiled.warrants[0].yes, prepared.compiled.warrants[0].no);
        let possible = prepared.diagrams.difference(WorldSet::ALL, no)?;
        let [lower, upper] = prepared.bounds(0, context)?;
        Ok(Account {
            interval,
            lower,
            upper,
            necessary: prepared.worlds(yes)?,
            possible: prepared.worlds(possible)?,
            worth_observing: prepared.worth_observing([yes, no], interval, context)?,
        })
    }
}

impl Prepared {
    pub(crate) fn bounds(&mut self, query: usize, context: &Context) -> Result<[Bound; 2], Error> {
        let sides = [self.compiled.warrants[query].yes, self.compiled.warrants[query].no];
        let support = self.diagrams.support(&sides);
        let mut bound = |side: WorldSet, sign: f64| {
            let Least { mut binding, distribution, .. } =
                Solver::new(&self.environment, &mut self.diagrams, context)?.least(side, true)?;
            binding.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
            let mut merged = BTreeMap::<States, f64>::new();
            for (mass, mut states) in distribution {
                states.retain(|(event, _)| support.contains(event));
                *merged.entry(states).or_default() += mass;
            }
            let mut merged: Vec<(States, f64)> =
                merged.into_iter().filter(|(_, mass)| *mass > 1e-7).collect();
            merged.sort_by(|a, b| b.1.total_cmp(&a.1));
            let attained = merged
                .iter()
                .map(|(states, _)| states)
                .find(|states| self.diagrams.contains(side, &whole(states, &self.environment)));
            let typical = match attained {
                Some(states) => Some(states.clone()),
                None => self.paths(side, 1)?.pop(),
            };
            let verdict = |states: States| {
                let world = whole(&states, &self.environment);
                let verdict = self.question.explain_in(
                    query,
                    &world,
                    &self.environment.variables,
                    &context.for_setup(),
                )?;
                Ok::<_, Error>((self.scenario(&states), verdict))
            };
            Ok::<_, Error>(Bound {
                binding: binding
                    .into_iter()
                    .map(|(row, rate)| (self.environment.constraints[row].clone(), sign * rate))
                    .collect(),
                distribution: merged
                    .iter()
                    .map(|(states, mass)| (*mass, self.scenario(states)))
                    .collect(),
                typical: typical.map(verdict).transpose()?,
            })
        };
        Ok([bound(sides[0], 1.0)?, bound(sides[1], -1.0)?])
    }

    fn scenario(&self, states: &[(usize, usize)]) -> Scenario {
        Scenario {
            states: states
                .iter()
                .map(|&(event, state)| {
                    (self.environment.variables.name(event).to_owned(), state == 0)
                })
                .collect(),
        }
    }

    fn worlds(&mut self, set: WorldSet) -> Result<Worlds, Error> {
        let paths = self.paths(set, LISTED + 1)?;
        Ok(Worlds {
            is_complete: paths.len() <= LISTED,
            scenarios: paths.iter().take(LISTED).map(|states| self.scenario(states)).collect(),
        })
    }

    /// Up to `most` paths through a set's diagram that no `oneOf` rules out.
    fn paths(&mut self, set: WorldSet, most: usize) -> Result<Vec<States>, Error> {
        let Self { environment, diagrams, .. } = self;
        let support = diagrams.support(&[set]);
        let mut allowed = set;
        for constraint in
            environment.constraints.iter().filter(|one| matches!(one, Constraint::OneOf { .. }))
        {
            let (valid, _) = constraint.compile(&environment.variables, diagrams)?;
            if diagrams.support(&[valid]).iter().any(|event| support.contains(event)) {
                allowed = diagrams.intersection(allowed, valid)?;
            }
        }
        Ok(paths(diagrams, allowed).take(most).collect())
    }

    fn worth_observing(
        &mut self,
        sides: [WorldSet; 2],
        now: Interval,
        context: &Context,
    ) -> Result<Vec<Prospect>, Error> {
        let mut all = Vec::new();
        for event in self.diagrams.support(&sides).into_iter().take(TRIED) {
            let (name, literal) = (
                self.environment.variables.name(event).to_owned(),
                self.environment.variables.literal(event),
            );
            let mut if_found = |literal: &Literal| {
                let given = self
                    .environment
                    .clone()
                    .given([Belief::new(Formula::event(literal), Interval::CERTAIN)])?;
                match given.revised(context).and_then(|(revised, _)| {
                    Solver::new(&revised, &mut self.diagrams, context)?.intervals(&[sides])
                }) {
                    Ok(intervals) => Ok(Some(intervals[0])),
                    Err(Error::Inconsistent(_) | Error::Logic(delp::Error::OverBudget(_))) => {
                        Ok(None)
                    }
                    Err(error) => Err(error),
                }
            };
            all.push((name, [if_found(&literal)?, if_found(&literal.complement())?]));
        }
        let width = |interval: Interval| interval.upper() - interval.lower();
        let mean_width = |outcomes: &[Option<Interval>; 2]| {
            outcomes.iter().map(|one| width(one.unwrap_or(now))).sum::<f64>() / 2.0
        };
        all.retain(|(_, outcomes)| {
            outcomes.iter().flatten().any(|&one| width(one) < width(now) - 1e-6)
        });
        all.sort_by(|a, b| mean_width(&a.1).total_cmp(&mean_width(&b.1)));
        Ok(all
            .into_iter()
            .map(|(name, [if_true, if_false])| Prospect { name, if_true, if_false })
            .collect())
    }
}

fn paths(diagrams: &Diagrams, set: WorldSet) -> impl Iterator<Item = States> {
    let mut pending = vec![(set, States::new())];
    std::iter::from_fn(move || {
        loop {
            let (set, states) = pending.pop()?;
            match diagrams.first_variable(set) {
                None if set == WorldSet::ALL => return Some(states),
                None => {}
                Some(event) => pending.extend([1, 0].map(|state| {
                    (diagrams.after(set, event, state), [&states[..], &[(event, state)]].concat())
                })),
            }
        }
    })
}

impl fmt::Display for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let events: Vec<String> = self
            .states
            .iter()
            .map(|(name, &happens)| format!("{}{name}", if happens { "" } else { "not " }))
            .collect();
        f.write_str(&if events.is_empty() {
            "whatever happens".to_owned()
        } else {
            events.join(", ")
        })
    }
}

/// Writes a heading and the first few of some lines, if there are any.
fn section(
    f: &mut fmt::Formatter<'_>,
    heading: &str,
    lines: impl ExactSizeIterator<Item = String>,
) -> fmt::Result {
    const SHOWN: usize = 6;
    let count = lines.len();
    if count > 0 {
        writeln!(f, "  {heading}:")?;
    }
    lines.take(SHOWN).try_for_each(|line| writeln!(f, "    {line}"))?;
    if count > SHOWN { writeln!(f, "    and {} more", count - SHOWN) } else { Ok(()) }
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sides = [
            ("least", self.interval.lower(), "warranted"),
            ("most", self.interval.upper(), "refuted"),
        ];
        for (bound, (extreme, value, answer)) in [&self.lower, &self.upper].into_iter().zip(sides) {
            writeln!(f, "At {extreme} {}", (value * 1e6).round() / 1e6)?;
            section(
                f,
                "Set by these, at the rate that it moves with each",
                bound.binding.iter().map(|(constraint, rate)| format!("{rate:+.2}  {constraint}")),
            )?;
            section(
                f,
                "Attained by",
                bound.distribution.iter().map(|(mass, scenario)| format!("{mass:.3}  {scenario}")),
            )?;
            let Some((scenario, verdict)) = &bound.typical else {
                writeln!(f, "  It is {answer} in no world.")?;
                continue;
            };
            writeln!(f, "  It is {answer} when {scenario}:")?;
            let trees: String = verdict
                .trees
                .iter()
                .filter(|tree| tree.undefeated)
                .take(1)
                .map(ToString::to_string)
                .collect();
            trees.lines().try_for_each(|line| writeln!(f, "    {line}"))?;
        }
        for (at, Prospect { name, if_true, if_false }) in
            self.worth_observing.iter().take(3).enumerate()
        {
            let [yes, no] = [if_true, if_false]
                .map(|outcome| outcome.map_or("no answer".to_owned(), |one| one.to_string()));
            writeln!(
                f,
                "{}  {name}: {yes} if true, {no} if false",
                if at == 0 { "Most worth finding out\n" } else { "" }
            )?;
        }
        Ok(())
    }
}
