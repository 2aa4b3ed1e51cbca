use attrib_core::{Attributor, Candidates, Explanation, Incident, Opinion, Stored};
use delp::worlds::Event;
use delp::{Inquiry, Literal, Program};
use serde::{Deserialize, Serialize};

use crate::{Context, Error, Evidence, Model, Network};

/// A DeLP3E [`Model`] as an attributor. Each candidate's goal gets an interval, and those become one
/// opinion by [`Opinion::from_intervals`].
///
/// A literal indicator that names an event, or an indicator whose kind is a variable and whose value
/// is a state, is evidence for the network. With confidence c it makes the other states 1 − c times
/// as likely. Any other indicator is added to the program, as the [`Inquiry`] says.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "State")]
pub struct Delp3e {
    name: String,
    model: Model,
    inquiry: Inquiry,
}

#[derive(Serialize, Deserialize)]
struct State {
    name: String,
    program: Program,
    network: Network,
    tolerates_contradiction: bool,
    inquiry: Inquiry,
}

impl TryFrom<State> for Delp3e {
    type Error = Error;

    fn try_from(state: State) -> Result<Self, Error> {
        let mut model = Model::new(state.program, state.network)?;
        model.tolerates_contradiction = state.tolerates_contradiction;
        Self::new(state.name, model, state.inquiry)
    }
}

impl Delp3e {
    /// The kind under which it is stored.
    pub const KIND: &str = "delp3e";

    /// An attributor called `name`.
    ///
    /// # Errors
    /// If no rule speaks of the inquiry's goal.
    pub fn new(name: impl Into<String>, model: Model, inquiry: Inquiry) -> Result<Self, Error> {
        model.annotated.briefed(&inquiry, &[], None)?;
        Ok(Self { name: name.into(), model, inquiry })
    }

    /// What an indicator's literal says of one variable.
    fn observation(&self, literal: &Literal) -> Result<Option<Event>, Error> {
        let variables = self.model.network.variables();
        match literal.terms() {
            [incident, state]
                if incident.text() == "incident"
                    && variables.position(literal.predicate()).is_ok() =>
            {
                variables
                    .find(literal.predicate(), Some(state.text()))
                    .map(|(variable, state)| Some(Event::Is(variable, state)))
            }
            _ => Ok(self.model.network.event(literal)),
        }
    }

    /// The model for one incident, and its evidence; `None` if it can use nothing.
    fn brief(&self, incident: &Incident) -> Result<Option<(Model, Evidence)>, Error> {
        let (mut model, mut evidence, mut facts) =
            (self.model.clone(), Evidence::default(), Vec::new());
        let variables = self.model.network.variables();
        for (literal, confidence) in self.inquiry.evidence(incident)? {
            let Some(event) = self.observation(&literal)? else {
                facts.push((literal, confidence));
                continue;
            };
            // A report is a child of its variable, which lets it be doubted or be about several states.
            let (variable, report) = (event.variables()[0], format!("report of {literal}"));
            let chance = |state| {
                if event.happens(&vec![state; variable + 1]) { 1.0 } else { 1.0 - confidence }
            };
            let table: Vec<f64> = (0..variables.states(variable).len())
                .map(chance)
                .flat_map(|p| [p, 1.0 - p])
                .collect();
            model.network = model
                .network()
                .clone()
                .with_variable(&report, ["true", "false"], &[variables.name(variable)], &table)?
                .into();
            evidence = evidence.with(&report, "true");
        }
        let (annotated, has_facts) =
            model.annotated.briefed(&self.inquiry, &facts, incident.year())?;
        model.annotated = annotated.into();
        Ok((has_facts || evidence != Evidence::default()).then_some((model, evidence)))
    }

    fn judge(
        &self,
        incident: &Incident,
        context: &Context,
        with_reasons: bool,
    ) -> Result<Explanation, attrib_core::Error> {
        let Some((model, evidence)) = self.brief(incident)? else {
            return Ok(Explanation::new(&self.name, None));
        };
        let mut registered = model.register(&self.inquiry.queries(), context)?;
        let intervals = registered.intervals(&evidence, context)?;
        self.inquiry.conclude(
            &self.name,
            &intervals,
            with_reasons.then_some(context),
            |candidate| {
                let account = match registered.explain(candidate, &evidence, context) {
                    Err(Error::OverBudget(_)) => return Ok(Vec::new()),
                    account => account?,
                };
                let likeliest = [account.cases_for, account.cases_against]
                    .into_iter()
                    .filter_map(|cases| cases.into_iter().next());
                Ok(likeliest
                    .flat_map(|case| case.verdict.trees)
                    .filter(|tree| tree.undefeated)
                    .collect())
            },
        )
    }
}

impl Attributor for Delp3e {
    fn name(&self) -> &str {
        &self.name
    }

    fn candidates(&self) -> &Candidates {
        self.inquiry.candidates()
    }

    fn attribute(
        &self,
        incident: &Incident,
        context: &Context,
    ) -> Result<Option<Opinion>, attrib_core::Error> {
        Ok(self.judge(incident, context, false)?.opinion().cloned())
    }

    fn explain(
        &self,
        incident: &Incident,
        context: &Context,
    ) -> Result<Explanation, attrib_core::Error> {
        self.judge(incident, context, true)
    }

    fn store(&self) -> Result<Stored, attrib_core::Error> {
        self.model.program().require_printable()?;
        let (program, network) = (self.model.program().clone(), self.model.network().clone());
        let (name, inquiry, tolerates_contradiction) =
            (self.name.clone(), self.inquiry.clone(), self.model.tolerates_contradiction);
        Stored::new(Self::KIND, &State { name, program, network, tolerates_contradiction, inquiry })
    }
}
