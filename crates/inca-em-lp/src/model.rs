use std::sync::Arc;

use attrib_core::{Context, Interval};
use delp::worlds::{Annotated, Compiled, Diagrams, Question, WorldSet};
use delp::{Belief, Literal, Program, Term};
use serde::Serialize;

use crate::solver::Solver;
use crate::{Constraint, Environment, Error};

/// The predicate that says who conducted an operation.
const CONDUCTED: &str = "condOp";

/// An environmental model with the annotated rules that argue from it. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Model {
    program: Arc<Program>,
    pub(crate) annotated: Arc<Annotated>,
    pub(crate) environment: Arc<Environment>,
    pub(crate) tolerates_contradiction: bool,
}

/// One answer to an attribution query.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Suspect {
    /// The actor.
    pub actor: String,
    /// The bounds on the probability that it conducted the operation.
    pub interval: Interval,
    /// Whether it may be the most probable suspect: no other's lower bound is above its upper one.
    pub may_be_most_probable: bool,
}

/// Queries answered for all worlds.
pub(crate) struct Prepared {
    pub(crate) environment: Environment,
    pub(crate) question: Question,
    pub(crate) diagrams: Diagrams,
    pub(crate) compiled: Compiled,
}

impl Model {
    /// Splits a program into its two models.
    ///
    /// # Errors
    /// If `condOp` is a fact, since it must be argued for, or as [`Environment::new`].
    pub fn new(program: Program) -> Result<Self, Error> {
        let mut facts =
            program.rules().iter().filter(|rule| rule.is_strict() && rule.body().is_empty());
        if let Some(fact) =
            facts.find(|fact| fact.head().predicate() == CONDUCTED && !fact.head().is_negated())
        {
            return Err(Error::invalid(format!(
                "line {}: `{CONDUCTED}` cannot be a fact; make it a presumption, with `-< true`: {fact}",
                fact.line()
            )));
        }
        let (environment, annotated) = (Environment::new(&program)?, Annotated::new(&program)?);
        annotated.check(&environment.variables)?;
        Ok(Self {
            program: program.into(),
            annotated: annotated.into(),
            environment: environment.into(),
            tolerates_contradiction: false,
        })
    }

    /// Counts a possible world with contradictory facts and strict rules as undecided, not as an error.
    #[must_use]
    pub fn tolerating_contradiction(self) -> Self {
        Self { tolerates_contradiction: true, ..self }
    }

    /// This model with [evidence](Environment::given). It may name an event that an annotation has
    /// only as a pattern, such as `origin(sample7, east)` for `origin(M, X)`.
    ///
    /// # Errors
    /// If it names any other unknown event.
    pub fn given(&self, evidence: impl IntoIterator<Item = Belief>) -> Result<Self, Error> {
        let (mut environment, evidence) = (self.environment().clone(), Vec::from_iter(evidence));
        for belief in evidence.iter().filter(|belief| self.has_events_of(&belief.formula)) {
            environment.variables.add_events(&belief.formula);
        }
        Ok(Self { environment: environment.given(evidence)?.into(), ..self.clone() })
    }

    /// Whether each atom of a formula is an event, or an instance of an annotation's atom.
    pub(crate) fn has_events_of(&self, formula: &delp::Formula) -> bool {
        let patterns = || {
            self.program
                .rules()
                .iter()
                .filter_map(delp::Rule::annotation)
                .flat_map(delp::Formula::atoms)
        };
        formula.atoms().into_iter().all(|atom| {
            self.environment.variables.position(&atom.name()).is_ok()
                || patterns().any(|pattern| pattern.covers(atom))
        })
    }

    /// As [`Environment::revised`].
    ///
    /// # Errors
    /// As that.
    pub fn revised(&self, context: &Context) -> Result<(Self, Vec<Constraint>), Error> {
        let (environment, dropped) = self.environment().clone().revised(context)?;
        Ok((Self { environment: environment.into(), ..self.clone() }, dropped))
    }

    /// The program as it was given.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The environmental model, with any evidence.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// The compiled rules.
    pub fn annotated(&self) -> &Annotated {
        &self.annotated
    }

    /// The bounds of some ground literals: from the least probability that one is warranted, to the
    /// greatest that its complement is not.
    ///
    /// # Errors
    /// If the model is inconsistent, a world that can have positive probability is contradictory, or
    /// the arguments exceed the budget.
    pub fn intervals(
        &self,
        queries: &[Literal],
        context: &Context,
    ) -> Result<Vec<Interval>, Error> {
        self.solve(&mut self.prepare(queries, context)?, context)
    }

    /// The paper's attribution query: the suspects for an operation, by the midpoints of their
    /// bounds. With no `suspects`, they are all for or against whom there is an argument.
    ///
    /// # Errors
    /// As [`intervals`](Self::intervals).
    pub fn suspects(
        &self,
        operation: &str,
        suspects: &[&str],
        context: &Context,
    ) -> Result<Vec<Suspect>, Error> {
        let query = |actor| Literal::new(CONDUCTED, [actor, Term::constant(operation)]);
        let queries = match suspects {
            [] => self.annotated.instances(&query(Term::variable("X")), &context.for_setup())?,
            named => named.iter().map(|actor| query(Term::constant(actor))).collect(),
        };
        let intervals = self.intervals(&queries, context)?;
        let surest = intervals.iter().map(|interval| interval.lower()).fold(0.0, f64::max);
        let suspect = |(query, interval): (&Literal, Interval)| Suspect {
            actor: query.terms()[0].text().to_owned(),
            interval,
            may_be_most_probable: interval.upper() >= surest,
        };
        let mut all: Vec<Suspect> = queries.iter().zip(intervals).map(suspect).collect();
        let middle = |suspect: &Suspect| suspect.interval.lower() + suspect.interval.upper();
        all.sort_by(|a, b| middle(b).total_cmp(&middle(a)));
        Ok(all)
    }

    pub(crate) fn prepare(
        &self,
        queries: &[Literal],
        context: &Context,
    ) -> Result<Prepared, Error> {
        let (mut environment, compiling) = (self.environment().clone(), context.for_setup());
        self.annotated.add_events(queries, &mut environment.variables, &compiling)?;
        let question = self.annotated.question(queries, &environment.variables, &compiling)?;
        let mut diagrams = environment.diagrams(&question.variables(), context);
        let compiled = question.compile(&mut diagrams)?;
        Ok(Prepared { environment, question, diagrams, compiled })
    }

    pub(crate) fn solve(
        &self,
        prepared: &mut Prepared,
        context: &Context,
    ) -> Result<Vec<Interval>, Error> {
        let Prepared { environment, question, diagrams, compiled } = prepared;
        let mut is_sure = true;
        if compiled.contradictory != WorldSet::NONE && !self.tolerates_contradiction {
            let sound = diagrams.difference(WorldSet::ALL, compiled.contradictory)?;
            let least = Solver::new(environment, diagrams, context)?.least(sound, true)?;
            is_sure = least.value == 1.0;
            let partial = least
                .distribution
                .into_iter()
                .filter(|(mass, _)| *mass > 1e-7)
                .map(|(_, states)| states);
            for states in
                partial.chain((sound == WorldSet::NONE).then(Vec::new)).filter(|_| !is_sure)
            {
                question.answers_in(
                    &whole(&states, environment),
                    &environment.variables,
                    &context.for_setup(),
                )?;
            }
        }
        let pairs: Vec<_> =
            compiled.warrants.iter().map(|warrant| [warrant.yes, warrant.no]).collect();
        let intervals = Solver::new(environment, diagrams, context)?.intervals(&pairs)?;
        Ok(intervals
            .into_iter()
            .map(|interval| interval.with_exactness(interval.is_exact() && is_sure))
            .collect())
    }
}

/// The world with these states, in which no other event happens.
pub(crate) fn whole(states: &[(usize, usize)], environment: &Environment) -> Vec<usize> {
    let mut world = vec![1; environment.variables.len()];
    states.iter().for_each(|&(event, state)| world[event] = state);
    world
}
