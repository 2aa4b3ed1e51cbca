use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use attrib_core::Context;
use serde::Serialize;

use crate::budget::{Budget, Stop};
use crate::dialectic::{Dialectic, OneWorld, Settings, Worlds};
use crate::ground::{Grounder, Level, Lit, Slice, Tables};
use crate::{DefeatGraph, Error, Extent, Literal, Program, Rule, Verdict};

/// What a program says of a literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Answer {
    /// It is warranted.
    Yes,
    /// Its complement is warranted.
    No,
    /// Neither is.
    Undecided,
    /// The program never mentions its predicate, or one of its constants.
    Unknown,
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["YES", "NO", "UNDECIDED", "UNKNOWN"][*self as usize])
    }
}

/// A program, compiled to answer many queries.
///
/// Each call has a budget of steps, from [`Context::step_limit`] or else about a few seconds' worth.
/// Past it there is an error that names the rule or the argument that exploded.
#[derive(Debug)]
pub struct Reasoner {
    pub(crate) tables: Arc<Tables>,
    pub(crate) settings: Arc<Settings>,
    /// What has been derived for earlier queries.
    grounder: Mutex<Grounder>,
}

impl Reasoner {
    /// Compiles a program without annotations.
    ///
    /// # Errors
    /// If its facts and strict rules are contradictory, a priority names no rule, or it has an
    /// annotation, which a plain reasoner could only ignore.
    pub fn new(program: &Program) -> Result<Self, Error> {
        Self::compile(program)?.checked(0, &Context::default())
    }

    /// This program with more facts or rules. It costs less than compiling again.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn with_rules(
        &self,
        rules: impl IntoIterator<Item = Rule>,
        context: &Context,
    ) -> Result<Self, Error> {
        self.extended(rules, [])?.checked(self.tables.rules.len(), context)
    }

    /// Answers a ground query.
    ///
    /// # Errors
    /// If it has variables, or the budget runs out.
    pub fn answer(&self, query: &Literal, context: &Context) -> Result<Answer, Error> {
        Ok(self.answers(std::slice::from_ref(query), context)?[0])
    }

    /// Answers several ground queries, which share their work and one budget.
    ///
    /// # Errors
    /// As [`answer`](Self::answer).
    pub fn answers(&self, queries: &[Literal], context: &Context) -> Result<Vec<Answer>, Error> {
        self.argue(queries, context, |dialectic, goals| {
            goals.iter().map(|&goal| dialectic.answer(goal)).collect()
        })
    }

    /// The ground queries that a query with variables stands for: those of which the program can
    /// derive either sign, sorted. A ground query stands for itself.
    ///
    /// ```
    /// # use delp::{Context, Reasoner};
    /// let reasoner = Reasoner::new(&"p(a).  ~p(b) -< true.  q(c).".parse()?)?;
    /// let instances = reasoner.instances(&"p(X)".parse()?, &Context::default())?;
    /// assert_eq!(instances, ["p(a)".parse()?, "p(b)".parse()?]);
    /// # Ok::<(), delp::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the budget runs out.
    pub fn instances(&self, query: &Literal, context: &Context) -> Result<Vec<Literal>, Error> {
        if query.is_ground() {
            return Ok(vec![query.clone()]);
        }
        let (mut instances, mut budget) = (Vec::new(), Budget::new(context));
        for predicate in self
            .tables
            .predicate_of(query)
            .into_iter()
            .flat_map(|predicate| [predicate, predicate ^ 1])
        {
            let mut grounder = self.grounder();
            let derived = grounder.all(&self.tables, Level::Any, predicate, &mut budget)?.iter();
            let signed =
                derived.map(|key| Literal { negated: query.negated, ..self.tables.literal(key) });
            instances.extend(signed.filter(|literal| query.matches(literal, &mut Vec::new())));
        }
        instances.sort_unstable();
        instances.dedup();
        Ok(instances)
    }

    /// Every derivable literal of a predicate that has rules, sorted: all that is worth asking.
    ///
    /// # Errors
    /// If the budget runs out.
    pub fn conclusions(&self, context: &Context) -> Result<Vec<Literal>, Error> {
        let keys = self.grounder().conclusions(&self.tables, &mut Budget::new(context))?;
        let mut literals: Vec<Literal> = keys.iter().map(|key| self.tables.literal(key)).collect();
        literals.sort_unstable();
        Ok(literals)
    }

    /// The answer with its marked dialectical trees.
    ///
    /// # Errors
    /// As [`answer`](Self::answer).
    pub fn explain(
        &self,
        query: &Literal,
        extent: Extent,
        context: &Context,
    ) -> Result<Verdict, Error> {
        self.argue(std::slice::from_ref(query), context, |dialectic, goals| {
            dialectic.verdict(query, goals[0], extent)
        })
    }

    /// The arguments for and against these queries, all that defeat those in turn, and every defeat
    /// among them, acceptable in a line or not.
    ///
    /// # Errors
    /// As [`answer`](Self::answer).
    pub fn defeat_graph(
        &self,
        queries: &[Literal],
        context: &Context,
    ) -> Result<DefeatGraph, Error> {
        self.argue(queries, context, |dialectic, goals| {
            dialectic.defeat_graph(goals.iter().flatten().copied())
        })
    }

    /// Compiles any program, without looking for a contradiction.
    pub(crate) fn compile(program: &Program) -> Result<Self, Error> {
        /// A `oneOf` between n literals makes n² rules.
        const MAX_EXCLUSIONS: usize = 1_000_000;
        for pattern in program.priorities.iter().flatten() {
            if !program.rules.iter().any(|rule| !rule.is_strict && pattern.may_name(rule)) {
                return Err(Error::Invalid(format!(
                    "a priority names {pattern}, which is no defeasible rule of the program"
                )));
            }
        }
        if program.exclusion_rules().nth(MAX_EXCLUSIONS).is_some() {
            return Err(Error::Invalid(
                "`oneOf` takes at most 1,000 literals; write a strict rule with `!=`".to_owned(),
            ));
        }
        let empty = Self {
            tables: Arc::default(),
            settings: Arc::new(Settings::of(program)),
            grounder: Mutex::default(),
        };
        empty.extended(program.rules.iter().cloned().chain(program.exclusion_rules()), [])
    }

    pub(crate) fn extended<'a>(
        &self,
        rules: impl IntoIterator<Item = Rule>,
        constants: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self, Error> {
        let mut tables = Tables::clone(&self.tables);
        rules.into_iter().try_for_each(|rule| tables.add(rule))?;
        constants.into_iter().for_each(|constant| tables.add_constant(constant));
        Ok(Self {
            tables: Arc::new(tables),
            settings: self.settings.clone(),
            grounder: Mutex::default(),
        })
    }

    /// Refuses a contradiction, and an annotation on any rule from `first` on.
    pub(crate) fn checked(self, first: usize, context: &Context) -> Result<Self, Error> {
        if let Some(rule) = self.tables.rules[first..].iter().find(|rule| rule.annotation.is_some())
        {
            let line = rule.line;
            return Err(Error::Invalid(format!(
                "line {line}: plain DeLP has no annotations (`@`); ask DeLP3E or InCA: {rule}"
            )));
        }
        let mut world = OneWorld(Budget::new(context));
        let (slice, clashes) = self.clashes(world.budget())?;
        let Some(&clash) = clashes.first() else { return Ok(self) };
        let dialectic =
            Dialectic::new(&slice, &self.settings, &mut world, vec![true; slice.rules.len()])?;
        Err(dialectic.contradiction(clash, String::new()))
    }

    /// The literals that the facts and strict rules contradict if all annotations hold, and the
    /// slice that derives them.
    pub(crate) fn clashes(&self, budget: &mut Budget) -> Result<(Slice, Vec<Lit>), Stop> {
        let mut grounder = self.grounder();
        let keys = grounder.clashes(&self.tables, budget)?;
        let slice = Slice::new(&self.tables, &mut grounder, Level::Strict, &keys, budget)?;
        let clashes = keys.iter().filter_map(|key| slice.lit(key)).collect();
        Ok((slice, clashes))
    }

    /// The slice for some queries, and each query in it; `None` for an unknown one.
    pub(crate) fn slice(
        &self,
        queries: &[Literal],
        budget: &mut Budget,
    ) -> Result<(Slice, Vec<Option<Lit>>), Error> {
        if let Some(query) = queries.iter().find(|query| !query.is_ground()) {
            return Err(Error::Invalid(format!("`{query}` has variables: ask for its instances")));
        }
        let keys: Vec<_> = queries.iter().map(|query| self.tables.key_of(query)).collect();
        let known: Vec<_> = keys.iter().flatten().cloned().collect();
        let slice = Slice::new(&self.tables, &mut self.grounder(), Level::Any, &known, budget)?;
        let goals = keys.iter().map(|key| slice.lit(key.as_ref()?)).collect();
        Ok((slice, goals))
    }

    pub(crate) fn argue<T>(
        &self,
        queries: &[Literal],
        context: &Context,
        work: impl FnOnce(&mut Dialectic<'_, OneWorld>, &[Option<Lit>]) -> Result<T, Stop>,
    ) -> Result<T, Error> {
        let mut world = OneWorld(Budget::new(context));
        let (slice, goals) = self.slice(queries, world.budget())?;
        Ok(work(
            &mut Dialectic::new(&slice, &self.settings, &mut world, vec![true; slice.rules.len()])?,
            &goals,
        )?)
    }

    fn grounder(&self) -> std::sync::MutexGuard<'_, Grounder> {
        self.grounder.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Dialectic<'_, OneWorld> {
    pub(crate) fn answer(&mut self, goal: Option<Lit>) -> Result<Answer, Stop> {
        Ok(match goal {
            None => Answer::Unknown,
            Some(goal) if self.warranted(goal)? => Answer::Yes,
            Some(goal) if self.warranted(goal ^ 1)? => Answer::No,
            Some(_) => Answer::Undecided,
        })
    }
}
