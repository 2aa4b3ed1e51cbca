use std::sync::Arc;

use attrib_core::Context;

use super::{Diagrams, Event, Variables, WorldSet};
use crate::budget::{Budget, KEPT, Stop};
use crate::dialectic::{Dialectic, OneWorld, Settings, Worlds};
use crate::ground::{Lit, Slice};
use crate::{Answer, Error, Extent, Formula, Inquiry, Literal, Program, Reasoner, Rule, Verdict};

/// An annotated program, compiled to be asked many [`Question`]s.
#[derive(Debug)]
pub struct Annotated(Reasoner);

/// Some ground queries with the part of a program that can affect them.
#[derive(Debug)]
pub struct Question {
    settings: Arc<Settings>,
    queries: Vec<(Literal, Option<Lit>)>,
    relevant: Conditional,
    /// The strict part that could be contradictory, and the literals on which it could be.
    strict: Conditional,
    clashes: Vec<Lit>,
}

/// A slice with, for each rule, the event under which it holds; `None` for always.
#[derive(Debug)]
struct Conditional {
    slice: Slice,
    events: Vec<Option<Event>>,
}

/// A [`Question`] answered for all worlds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// One for each query. Neither side has any contradictory world.
    pub warrants: Vec<Warrant>,
    /// The worlds whose facts and strict rules are contradictory.
    pub contradictory: WorldSet,
}

/// Where a query is decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Warrant {
    /// The worlds that answer YES.
    pub yes: WorldSet,
    /// The worlds that answer NO.
    pub no: WorldSet,
}

impl Annotated {
    /// Compiles a program. Its beliefs are not looked at.
    ///
    /// # Errors
    /// If a priority names no rule.
    pub fn new(program: &Program) -> Result<Self, Error> {
        Reasoner::compile(program).map(Self)
    }

    /// This program with an incident's evidence added as an [`Inquiry`] says, and whether it speaks
    /// of any of that evidence.
    ///
    /// # Errors
    /// If no rule speaks of the inquiry's goal.
    #[doc(hidden)]
    pub fn briefed(
        &self,
        inquiry: &Inquiry,
        evidence: &[(Literal, f64)],
        year: Option<i32>,
    ) -> Result<(Self, bool), Error> {
        inquiry.check(&self.0)?;
        inquiry
            .brief(&self.0, evidence, year)
            .map(|(reasoner, has_evidence)| (Self(reasoner), has_evidence))
    }

    /// As [`Reasoner::instances`].
    ///
    /// # Errors
    /// If the budget runs out.
    pub fn instances(&self, query: &Literal, context: &Context) -> Result<Vec<Literal>, Error> {
        self.0.instances(query, context)
    }

    /// As [`Reasoner::conclusions`].
    ///
    /// # Errors
    /// If the budget runs out.
    pub fn conclusions(&self, context: &Context) -> Result<Vec<Literal>, Error> {
        self.0.conclusions(context)
    }

    /// Whether the program mentions the query's predicate and constants.
    pub fn knows(&self, query: &Literal) -> bool {
        self.0.tables.predicate_of(query).is_some()
    }

    /// Checks every annotation without logic variables, whether or not a query would reach it.
    ///
    /// # Errors
    /// If one names no variable or state, with its line.
    pub fn check(&self, variables: &Variables) -> Result<(), Error> {
        let atoms = self.0.tables.rules.iter().flat_map(|rule| {
            rule.annotation().into_iter().flat_map(Formula::atoms).map(move |a| (rule, a))
        });
        let mut ground = atoms.filter(|(_, atom)| atom.is_ground());
        ground.try_for_each(|(rule, atom)| {
            variables
                .find(&atom.name(), atom.state())
                .map(drop)
                .map_err(|error| in_rule(rule, error))
        })
    }

    /// Adds to `variables` the events that these queries reach through annotations with logic variables.
    ///
    /// # Errors
    /// As [`question`](Self::question).
    #[doc(hidden)]
    pub fn add_events(
        &self,
        queries: &[Literal],
        variables: &mut Variables,
        context: &Context,
    ) -> Result<(), Error> {
        if self
            .0
            .tables
            .rules
            .iter()
            .filter_map(Rule::annotation)
            .flat_map(Formula::atoms)
            .all(crate::Atom::is_ground)
        {
            return Ok(());
        }
        let mut budget = Budget::new(context);
        for slice in [self.0.slice(queries, &mut budget)?.0, self.0.clashes(&mut budget)?.0] {
            let instances = (0..slice.rules.len()).flat_map(|rule| slice.instances(rule));
            instances
                .filter_map(|rule| rule.annotation)
                .for_each(|formula| variables.add_events(&formula));
        }
        Ok(())
    }

    /// Grounds what can affect these queries.
    ///
    /// # Errors
    /// If a query has variables, an annotation names no variable or state, or the budget runs out.
    pub fn question(
        &self,
        queries: &[Literal],
        variables: &Variables,
        context: &Context,
    ) -> Result<Question, Error> {
        let mut budget = Budget::new(context);
        let ((slice, goals), (strict, clashes)) =
            (self.0.slice(queries, &mut budget)?, self.0.clashes(&mut budget)?);
        Ok(Question {
            settings: self.0.settings.clone(),
            queries: queries.iter().cloned().zip(goals).collect(),
            relevant: Conditional::new(slice, variables, &mut budget)?,
            strict: Conditional::new(strict, variables, &mut budget)?,
            clashes,
        })
    }
}

fn in_rule(rule: &Rule, error: Error) -> Error {
    match error {
        Error::Invalid(cause) => Error::Syntax(vec![crate::Diagnostic::of_rule(rule, cause)]),
        error => error,
    }
}

impl Conditional {
    fn new(slice: Slice, variables: &Variables, budget: &mut Budget) -> Result<Self, Error> {
        let mut events = Vec::with_capacity(slice.rules.len());
        for rule in 0..slice.rules.len() {
            if slice.sources(rule).any(|source| source.annotation().is_none()) {
                events.push(None);
                continue;
            }
            budget.spend(KEPT)?;
            let mut resolve = |rule: Rule| {
                variables
                    .resolve_within(rule.annotation().unwrap_or(&Formula::True), budget)
                    .map_err(|error| in_rule(&rule, error))
            };
            events.push(Some(Event::Or(
                slice.instances(rule).map(&mut resolve).collect::<Result<_, _>>()?,
            )));
        }
        Ok(Self { slice, events })
    }

    fn dialectic<'a, W: Worlds>(
        &'a self,
        settings: &'a Settings,
        worlds: &'a mut W,
        of: impl Fn(&mut W, &Event) -> W::Set,
    ) -> Result<Dialectic<'a, W>, Stop> {
        let holds = self
            .events
            .iter()
            .map(|event| event.as_ref().map_or(W::ALL, |event| of(worlds, event)))
            .collect();
        Dialectic::new(&self.slice, settings, worlds, holds)
    }

    /// Appends the variables as a depth-first walk from `start` meets them.
    fn walk(&self, start: impl DoubleEndedIterator<Item = Lit>, order: &mut Vec<usize>) {
        enum Step {
            Literal(Lit),
            Rule(usize),
        }
        let (slice, mut pending) =
            (&self.slice, start.rev().map(Step::Literal).collect::<Vec<_>>());
        let mut seen = vec![false; slice.literal_count()];
        while let Some(step) = pending.pop() {
            match step {
                Step::Literal(lit) if !std::mem::replace(&mut seen[lit], true) => {
                    pending.extend(
                        slice.strict_uses[lit]
                            .iter()
                            .map(|&rule| Step::Literal(slice.rules[rule].head)),
                    );
                    pending.push(Step::Literal(lit ^ 1));
                    pending
                        .extend(slice.concluding[lit].iter().rev().map(|&rule| Step::Rule(rule)));
                }
                Step::Literal(_) => {}
                Step::Rule(number) => {
                    let rule = &slice.rules[number];
                    order.extend(self.events[number].iter().flat_map(Event::variables));
                    pending.extend(
                        rule.body.iter().chain(&rule.assumed).rev().map(|&lit| Step::Literal(lit)),
                    );
                }
            }
        }
    }
}

impl Question {
    /// The variables that can affect the answers, in an order that tends to keep diagrams small.
    pub fn variables(&self) -> Vec<usize> {
        let (mut order, mut seen) = (Vec::new(), foldhash::HashSet::default());
        self.relevant.walk(self.queries.iter().filter_map(|(_, goal)| *goal), &mut order);
        self.strict.walk(self.clashes.iter().copied(), &mut order);
        order.retain(|&variable| seen.insert(variable));
        order
    }

    /// Answers in all worlds at once, within the diagrams' budget.
    ///
    /// # Errors
    /// If the budget runs out.
    pub fn compile(&self, diagrams: &mut Diagrams) -> Result<Compiled, Error> {
        let mut strict = self.strict.dialectic(&self.settings, diagrams, Diagrams::build)?;
        let contradictory = self.clashes.iter().fold(WorldSet::NONE, |found, &lit| {
            let both = strict.clash(lit);
            strict.worlds.or(found, both)
        });
        let mut dialectic = self.relevant.dialectic(&self.settings, diagrams, Diagrams::build)?;
        let mut warrants = Vec::with_capacity(self.queries.len());
        for (_, goal) in &self.queries {
            let [yes, no] = match goal {
                Some(goal) => [dialectic.warranted(*goal)?, dialectic.warranted(goal ^ 1)?],
                None => [WorldSet::NONE; 2],
            };
            let decided = dialectic.worlds.union(yes, contradictory)?;
            warrants.push(Warrant {
                yes: dialectic.worlds.difference(yes, contradictory)?,
                no: dialectic.worlds.difference(no, decided)?,
            });
        }
        diagrams.budget().spend(0)?;
        Ok(Compiled { warrants, contradictory })
    }

    /// The answers in one world.
    ///
    /// # Errors
    /// [`Error::Contradiction`] if that world is contradictory, or if the budget runs out.
    pub fn answers_in(
        &self,
        world: &[usize],
        variables: &Variables,
        context: &Context,
    ) -> Result<Vec<Answer>, Error> {
        self.in_world(world, variables, context, |dialectic| {
            self.queries.iter().map(|(_, goal)| dialectic.answer(*goal)).collect()
        })
    }

    /// The dialectical trees, in one world, of the query at this position.
    ///
    /// # Errors
    /// As [`answers_in`](Self::answers_in), or if there is no such query.
    pub fn explain_in(
        &self,
        query: usize,
        world: &[usize],
        variables: &Variables,
        context: &Context,
    ) -> Result<Verdict, Error> {
        let (literal, goal) = self
            .queries
            .get(query)
            .ok_or_else(|| Error::Invalid(format!("there is no query {query}")))?;
        self.in_world(world, variables, context, |dialectic| {
            dialectic.verdict(literal, *goal, Extent::Decisive)
        })
    }

    fn in_world<T>(
        &self,
        world: &[usize],
        variables: &Variables,
        context: &Context,
        work: impl FnOnce(&mut Dialectic<'_, OneWorld>) -> Result<T, Stop>,
    ) -> Result<T, Error> {
        let (mut one, happens) =
            (OneWorld(Budget::new(context)), |_: &mut OneWorld, event: &Event| {
                event.happens(world)
            });
        let mut strict = self.strict.dialectic(&self.settings, &mut one, happens)?;
        if let Some(&clash) = self.clashes.iter().find(|&&lit| strict.clash(lit)) {
            let mut error = strict.contradiction(clash, String::new());
            if let Error::Contradiction { derivations, world: witness, .. } = &mut error {
                let events = derivations
                    .iter()
                    .flatten()
                    .filter_map(|rule| variables.resolve(rule.annotation()?).ok());
                let involved: std::collections::BTreeSet<usize> =
                    events.flat_map(|event| event.variables()).collect();
                *witness = variables.describe(
                    &involved
                        .into_iter()
                        .filter_map(|at| Some((at, *world.get(at)?)))
                        .collect::<Vec<_>>(),
                );
            }
            return Err(error);
        }
        Ok(work(&mut self.relevant.dialectic(&self.settings, &mut one, happens)?)?)
    }
}

impl<W: Worlds> Dialectic<'_, W> {
    /// The worlds in which Π derives both a literal and its complement.
    fn clash(&mut self, lit: Lit) -> W::Set {
        self.worlds.and(self.strictly(lit), self.strictly(lit ^ 1))
    }
}
