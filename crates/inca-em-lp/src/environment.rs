use attrib_core::{Context, Interval};
use delp::worlds::{Diagrams, Variables, WorldSet};
use delp::{Belief, Formula, Program};

use crate::solver::Solver;
use crate::{Constraint, Error};

/// A probabilistic logic: formulas with ranges, which any number of distributions may satisfy.
///
/// ```
/// use inca_em_lp::{Context, Environment};
/// let environment = Environment::new(&"rain : 0.7.  wind : [0.5, 0.6].".parse()?)?;
/// let both = environment.interval(&"rain and wind".parse()?, &Context::default())?;
/// assert_eq!(both.to_string(), "[0.2, 0.6]");
/// # Ok::<(), inca_em_lp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Environment {
    pub(crate) variables: Variables,
    pub(crate) constraints: Vec<Constraint>,
}

impl Environment {
    /// The probabilistic formulas and `oneOf`s of a program. An event that only its annotations have
    /// may have any probability.
    ///
    /// # Errors
    /// If a formula has a logic variable or a state.
    pub fn new(program: &Program) -> Result<Self, Error> {
        let beliefs = program.beliefs().iter().cloned().map(Constraint::Belief);
        let exclusions = program
            .exclusive_events()
            .into_iter()
            .map(|(events, line)| Constraint::OneOf { events, line });
        Self { variables: Variables::events_of(program), constraints: Vec::new() }
            .with(beliefs.chain(exclusions))
    }

    fn with(mut self, constraints: impl Iterator<Item = Constraint>) -> Result<Self, Error> {
        for constraint in constraints {
            let refuse =
                |why: &dyn std::fmt::Display| Error::invalid(format!("{constraint}\n{why}"));
            for formula in constraint.formulas() {
                if !formula.atoms().iter().all(|atom| atom.is_ground()) {
                    return Err(refuse(
                        &"it has a variable; put constants that start with a capital in quotes",
                    ));
                }
                self.variables.resolve(formula).map_err(|error| refuse(&error))?;
            }
            self.constraints.push(constraint);
        }
        Ok(self)
    }

    /// Adds evidence: more formulas with ranges, `[1, 1]` for what is certain. As in the paper this
    /// constrains, and does not condition, so it can conflict with the model.
    ///
    /// # Errors
    /// If it names an event that the model lacks.
    pub fn given(self, evidence: impl IntoIterator<Item = Belief>) -> Result<Self, Error> {
        self.with(evidence.into_iter().map(Constraint::Evidence))
    }

    /// Drops the formulas that the evidence conflicts with, and returns them too.
    ///
    /// # Errors
    /// [`Error::Inconsistent`] for a conflict among the model's own formulas, or among the evidence and the `oneOf`s.
    pub fn revised(mut self, context: &Context) -> Result<(Self, Vec<Constraint>), Error> {
        let mut dropped = Vec::new();
        loop {
            let conflict = match self.check(context) {
                Err(Error::Inconsistent(conflict)) => conflict,
                checked => return checked.map(|_| (self, dropped)),
            };
            let is_belief = |constraint: &Constraint| matches!(constraint, Constraint::Belief(_));
            if !conflict.iter().any(is_belief)
                || !conflict.iter().any(|one| matches!(one, Constraint::Evidence(_)))
            {
                return Err(Error::Inconsistent(conflict));
            }
            dropped.extend(
                self.constraints.extract_if(.., |own| is_belief(own) && conflict.contains(own)),
            );
        }
    }

    /// The events.
    pub fn variables(&self) -> &Variables {
        &self.variables
    }

    /// The formulas, `oneOf`s and evidence.
    pub fn constraints(&self) -> &[Constraint] {
        &self.constraints
    }

    /// Looks for a conflict. `Ok(true)` means that there is none, and `Ok(false)` that none was found
    /// within the budget.
    ///
    /// # Errors
    /// [`Error::Inconsistent`], with a minimal conflict.
    pub fn check(&self, context: &Context) -> Result<bool, Error> {
        Solver::new(self, &mut self.diagrams(&[], context), context)?.check()
    }

    /// The tightest bounds on a formula's probability.
    ///
    /// # Errors
    /// If it names an unknown event, or the model is inconsistent.
    pub fn interval(&self, formula: &Formula, context: &Context) -> Result<Interval, Error> {
        let event = self.variables.resolve(formula)?;
        let mut diagrams = self.diagrams(&event.variables(), context);
        let yes = diagrams.of(&event)?;
        let no = diagrams.difference(WorldSet::ALL, yes)?;
        Ok(Solver::new(self, &mut diagrams, context)?.intervals(&[[yes, no]])?[0])
    }

    pub(crate) fn diagrams(&self, first: &[usize], context: &Context) -> Diagrams {
        Diagrams::new(&self.variables, first, &context.for_setup())
    }
}
