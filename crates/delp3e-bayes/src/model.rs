use std::sync::Arc;

use delp::worlds::{Annotated, Compiled, Diagrams, Question, WorldSet};
use delp::{Literal, Program};

use crate::budget::{Budget, DEFAULT_STEPS};
use crate::evidence::Observed;
use crate::trellis::Plan;
use crate::{Context, Error, Evidence, Interval, Network};

/// An annotated program with the network that its annotations speak of. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Model {
    program: Arc<Program>,
    pub(crate) annotated: Arc<Annotated>,
    pub(crate) network: Arc<Network>,
    pub(crate) tolerates_contradiction: bool,
}

/// How intervals are computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Exactly, from the compiled sets of worlds. Past the budget it turns to partial worlds, the
    /// likeliest first, and gives a sound wider interval.
    #[default]
    Compile,
    /// World by world, as the paper's Algorithm 1, the likeliest first and until the budget ends.
    Enumerate,
    /// The paper's approximation: judge the distinct worlds among some drawn from the network.
    Sample {
        /// How many to draw.
        draws: usize,
        /// The seed.
        seed: u64,
    },
}

/// Queries that are compiled once, and weighed again as evidence arrives.
#[derive(Debug)]
pub struct Registered {
    pub(crate) model: Model,
    pub(crate) question: Question,
    pub(crate) count: usize,
    /// `None` if the budget did not allow it.
    pub(crate) compiled: Option<(Diagrams, Compiled)>,
}

/// The log probabilities, each together with the evidence, of all worlds and of each query's two sides.
pub(crate) struct Masses {
    pub(crate) all: f64,
    pub(crate) sides: Vec<[f64; 2]>,
}

impl Model {
    /// Joins a program and a network. The program's point probabilities, such as `e1 : 0.3.`, are
    /// added to the network as independent events, so the network may be empty.
    ///
    /// # Errors
    /// If an annotation names no variable or state, or the program has InCA's ranges.
    pub fn new(program: Program, network: Network) -> Result<Self, Error> {
        let (network, annotated) = (network.with_events_of(&program)?, Annotated::new(&program)?);
        annotated.check(network.variables())?;
        let program = Arc::new(program.without_beliefs(|_| true));
        Ok(Self {
            program,
            annotated: Arc::new(annotated),
            network: Arc::new(network),
            tolerates_contradiction: false,
        })
    }

    /// Counts a possible world with contradictory facts and strict rules as undecided, not as an error.
    #[must_use]
    pub fn tolerating_contradiction(self) -> Self {
        Self { tolerates_contradiction: true, ..self }
    }

    /// A what-if: this model with its program changed.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn what_if(&self, change: impl FnOnce(Program) -> Program) -> Result<Self, Error> {
        let changed = Self::new(change(self.program().clone()), self.network().clone())?;
        Ok(Self { tolerates_contradiction: self.tolerates_contradiction, ..changed })
    }

    /// The program, without its probabilities.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The network, with those probabilities.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The compiled program.
    pub fn annotated(&self) -> &Annotated {
        &self.annotated
    }

    /// The intervals of some ground queries, by any method.
    ///
    /// # Errors
    /// As [`register`](Self::register) and [`Registered::intervals`].
    pub fn intervals(
        &self,
        queries: &[Literal],
        evidence: &Evidence,
        method: Method,
        context: &Context,
    ) -> Result<Vec<Interval>, Error> {
        let observed = evidence.resolve(self.network.variables())?;
        let mut registered = self.uncompiled(queries, context)?;
        match method {
            Method::Compile => match registered.compile(&observed, context)? {
                Some(masses) => registered.exactly(&masses, &observed, context),
                None => self.one_by_one(queries, &observed, context),
            },
            Method::Enumerate => registered.visit(&observed, false, context),
            Method::Sample { draws, seed } => registered.sample(&observed, draws, seed, context),
        }
    }

    /// One hard query must not cost the others their exact answers. They share the budget.
    fn one_by_one(
        &self,
        queries: &[Literal],
        observed: &Observed,
        context: &Context,
    ) -> Result<Vec<Interval>, Error> {
        let steps = context.step_limit().unwrap_or(DEFAULT_STEPS) / queries.len().max(1) as u64;
        let mut exact = vec![None; queries.len()];
        for at in (0..queries.len()).filter(|_| queries.len() > 1) {
            let share = context.share(1.0 / (queries.len() - at) as f64).with_step_limit(steps);
            let alone = self.uncompiled(&queries[at..=at], &share).and_then(|mut alone| {
                alone
                    .compile(observed, &share)?
                    .map(|masses| alone.exactly(&masses, observed, context))
                    .transpose()
            });
            exact[at] = match alone {
                Err(Error::OverBudget(_)) => None,
                alone => alone?.map(|intervals| intervals[0]),
            };
        }
        let hard: Vec<Literal> = queries
            .iter()
            .zip(&exact)
            .filter(|(_, found)| found.is_none())
            .map(|(query, _)| query.clone())
            .collect();
        let mut wider =
            self.uncompiled(&hard, context)?.visit(observed, true, context)?.into_iter();
        Ok(exact.into_iter().filter_map(|found| found.or_else(|| wider.next())).collect())
    }

    /// Compiles some ground queries.
    ///
    /// # Errors
    /// If a query has variables, or grounding exceeds the budget. Compiling may exceed it.
    pub fn register(&self, queries: &[Literal], context: &Context) -> Result<Registered, Error> {
        let mut registered = self.uncompiled(queries, context)?;
        // A contradictory world is no fault yet: later evidence may rule it out.
        registered.model.tolerates_contradiction = true;
        registered.compile(&vec![None; self.network.variables().len()], context)?;
        Ok(Registered { model: self.clone(), ..registered })
    }

    fn uncompiled(&self, queries: &[Literal], context: &Context) -> Result<Registered, Error> {
        let question =
            self.annotated.question(queries, self.network.variables(), &context.for_setup())?;
        Ok(Registered { model: self.clone(), question, count: queries.len(), compiled: None })
    }
}

impl Registered {
    /// Each query's interval given the evidence.
    ///
    /// # Errors
    /// If the evidence is unknown or impossible, or a world that is still possible is contradictory.
    pub fn intervals(
        &self,
        evidence: &Evidence,
        context: &Context,
    ) -> Result<Vec<Interval>, Error> {
        let observed = evidence.resolve(self.model.network.variables())?;
        match self.compiled.as_ref().map(|(diagrams, compiled)| {
            self.weigh(diagrams, compiled, &observed, &context.share(0.5))
        }) {
            Some(Ok(masses)) => self.exactly(&masses, &observed, context),
            None | Some(Err(Error::OverBudget(_))) => self.visit(&observed, true, context),
            Some(Err(error)) => Err(error),
        }
    }

    /// The size of a diagram depends on the order of its variables, and nobody knows the best. So
    /// the network's order and the program's take turns, with growing budgets.
    fn compile(&mut self, observed: &Observed, context: &Context) -> Result<Option<Masses>, Error> {
        let (orders, context) = ([Vec::new(), self.question.variables()], context.share(0.5));
        let limit = context.step_limit().unwrap_or(DEFAULT_STEPS) / 2;
        let growing = std::iter::successors(Some(limit.min(1 << 21)), |&steps| {
            (steps < limit).then(|| steps.saturating_mul(8).min(limit))
        });
        for (steps, order) in
            growing.flat_map(|steps| orders.iter().map(move |order| (steps, order)))
        {
            let attempt = context.clone().with_step_limit(steps);
            let mut diagrams = Diagrams::new(self.model.network.variables(), order, &attempt);
            match self.question.compile(&mut diagrams).and_then(|compiled| {
                Ok((self.weigh(&diagrams, &compiled, observed, &attempt)?, compiled))
            }) {
                Ok((masses, compiled)) => {
                    self.compiled = Some((diagrams, compiled));
                    return Ok(Some(masses));
                }
                Err(Error::OverBudget(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(None)
    }

    pub(crate) fn weigh(
        &self,
        diagrams: &Diagrams,
        compiled: &Compiled,
        observed: &Observed,
        context: &Context,
    ) -> Result<Masses, Error> {
        let (network, mut budget) = (&self.model.network, Budget::new(context));
        if compiled.contradictory != WorldSet::NONE && !self.model.tolerates_contradiction {
            let plan = Plan::new(
                network,
                &diagrams.support(&[compiled.contradictory]),
                observed,
                &mut budget,
            )?;
            if let Some((_, states)) =
                plan.trellis(diagrams, compiled.contradictory, &mut budget)?.best(1).pop()
            {
                self.question.answers_in(
                    &self.world(&states, observed),
                    network.variables(),
                    context,
                )?;
            }
        }
        let mut log_mass =
            |set: WorldSet| match set {
                WorldSet::NONE => Ok(f64::NEG_INFINITY),
                _ => Plan::new(network, &diagrams.support(&[set]), observed, &mut budget)?
                    .log_mass(diagrams, set, &mut budget),
            };
        let sides = compiled
            .warrants
            .iter()
            .map(|warrant| Ok([log_mass(warrant.yes)?, log_mass(warrant.no)?]));
        Ok(Masses { sides: sides.collect::<Result<_, Error>>()?, all: log_mass(WorldSet::ALL)? })
    }

    fn exactly(
        &self,
        masses: &Masses,
        observed: &Observed,
        context: &Context,
    ) -> Result<Vec<Interval>, Error> {
        if !masses.all.is_finite() {
            return Err(self.model.network.impossible(observed, context));
        }
        masses
            .sides
            .iter()
            .map(|sides| interval(sides.map(|log| (log - masses.all).exp()), true))
            .collect()
    }

    /// A whole world with these states and the evidence. Other variables take their last state,
    /// which for an event is `false`.
    pub(crate) fn world(&self, states: &[(usize, usize)], observed: &Observed) -> Vec<usize> {
        let last = |variable| self.model.network.variables().states(variable).len() - 1;
        let mut world: Vec<usize> = observed
            .iter()
            .enumerate()
            .map(|(variable, state)| state.unwrap_or(last(variable)))
            .collect();
        states.iter().for_each(|&(variable, state)| world[variable] = state);
        world
    }
}

/// From the probabilities of YES and of NO, which rounding may have pushed a little too far.
pub(crate) fn interval([yes, no]: [f64; 2], exact: bool) -> Result<Interval, Error> {
    let lower = yes.clamp(0.0, 1.0);
    Ok(Interval::new(lower, (1.0 - no).max(lower).min(1.0))?.with_exactness(exact))
}

/// The paper's quality of a sound approximation: the share that it has found of what the exact
/// interval rules out. It is 1 if that is nothing.
pub fn quality(approximation: Interval, exact: Interval) -> f64 {
    let decided = |interval: Interval| 1.0 - (interval.upper() - interval.lower());
    if decided(exact) > 0.0 { (decided(approximation) / decided(exact)).min(1.0) } else { 1.0 }
}
