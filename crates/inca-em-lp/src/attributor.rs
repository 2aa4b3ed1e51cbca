use attrib_core::{
    Attributor, Candidates, Context, Explanation, Incident, Interval, Opinion, Reason, Stored,
};
use delp::{Belief, Formula, Inquiry, Program};
use serde::{Deserialize, Serialize};

use crate::{Constraint, Error, Model};

/// An InCA [`Model`] as an attributor. Each candidate's goal gets bounds, and those become one
/// opinion by [`Opinion::from_intervals`].
///
/// An indicator that names an event is evidence, with the range from its confidence to 1. Any other
/// is added to the rules, as the [`Inquiry`] says.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "State")]
pub struct Inca {
    name: String,
    model: Model,
    inquiry: Inquiry,
    replaces_conflicts: bool,
}

#[derive(Serialize, Deserialize)]
struct State {
    name: String,
    program: Program,
    /// What the model was given. It is kept apart, since only formulas can be replaced.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    evidence: Vec<String>,
    inquiry: Inquiry,
    tolerates_contradiction: bool,
    replaces_conflicts: bool,
}

impl TryFrom<State> for Inca {
    type Error = Error;

    fn try_from(state: State) -> Result<Self, Error> {
        let evidence: Result<Vec<Belief>, _> =
            state.evidence.iter().map(|text| text.parse()).collect();
        let mut model = Model::new(state.program)?.given(evidence?)?;
        model.tolerates_contradiction = state.tolerates_contradiction;
        Ok(Self {
            replaces_conflicts: state.replaces_conflicts,
            ..Self::new(state.name, model, state.inquiry)?
        })
    }
}

impl Inca {
    /// The kind under which it is stored.
    pub const KIND: &str = "inca";

    /// An attributor called `name`.
    ///
    /// # Errors
    /// If no rule speaks of the inquiry's goal, or the model is inconsistent.
    pub fn new(name: impl Into<String>, model: Model, inquiry: Inquiry) -> Result<Self, Error> {
        model.annotated.briefed(&inquiry, &[], None)?;
        model.environment.check(&Context::default())?;
        Ok(Self { name: name.into(), model, inquiry, replaces_conflicts: false })
    }

    /// Lets an incident's evidence [replace](Model::revised) the formulas that it conflicts with.
    /// Otherwise such an incident is an error.
    #[must_use]
    pub fn replacing_conflicts(self) -> Self {
        Self { replaces_conflicts: true, ..self }
    }

    /// The model for one incident, and the formulas that it lost; `None` if it can use nothing.
    fn brief(
        &self,
        incident: &Incident,
        context: &Context,
    ) -> Result<Option<(Model, Vec<Constraint>)>, Error> {
        let (events, facts): (Vec<_>, Vec<_>) = self
            .inquiry
            .evidence(incident)?
            .into_iter()
            .partition(|(literal, _)| self.model.has_events_of(&Formula::event(literal)));
        let (annotated, has_facts) =
            self.model.annotated.briefed(&self.inquiry, &facts, incident.year())?;
        if events.is_empty() && !has_facts {
            return Ok(None);
        }
        let evidence = events.iter().map(|(literal, confidence)| {
            Ok(Belief::new(Formula::event(literal), Interval::new(*confidence, 1.0)?))
        });
        let mut model = self.model.given(evidence.collect::<Result<Vec<_>, Error>>()?)?;
        model.annotated = annotated.into();
        if self.replaces_conflicts && !events.is_empty() {
            model.revised(context).map(Some)
        } else {
            Ok(Some((model, Vec::new())))
        }
    }

    fn judge(
        &self,
        incident: &Incident,
        context: &Context,
        with_reasons: bool,
    ) -> Result<Explanation, attrib_core::Error> {
        let Some((model, dropped)) = self.brief(incident, context)? else {
            return Ok(Explanation::new(&self.name, None));
        };
        let mut prepared = model.prepare(&self.inquiry.queries(), context)?;
        let intervals = model.solve(&mut prepared, context)?;
        let trees = |candidate| {
            let typical =
                prepared.bounds(candidate, context)?.into_iter().filter_map(|bound| bound.typical);
            Ok(typical
                .filter_map(|(_, verdict)| verdict.trees.into_iter().find(|tree| tree.undefeated))
                .collect())
        };
        let explanation = self.inquiry.conclude(
            &self.name,
            &intervals,
            with_reasons.then_some(context),
            trees,
        )?;
        Ok(explanation.with_reasons(
            dropped
                .iter()
                .map(|formula| Reason::Note { text: format!("the evidence replaced {formula}") }),
        ))
    }
}

impl Attributor for Inca {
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
        // Formulas that the model has lost stay lost.
        let (mut beliefs, mut evidence) = (Vec::new(), Vec::new());
        for constraint in &self.model.environment.constraints {
            match constraint {
                Constraint::Belief(belief) => beliefs.push(belief.clone()),
                Constraint::Evidence(belief) => evidence.push(belief.to_string()),
                Constraint::OneOf { .. } => {}
            }
        }
        let state = State {
            evidence,
            name: self.name.clone(),
            program: self.model.program().clone().without_beliefs(|_| true).with_beliefs(beliefs),
            inquiry: self.inquiry.clone(),
            tolerates_contradiction: self.model.tolerates_contradiction,
            replaces_conflicts: self.replaces_conflicts,
        };
        Stored::new(Self::KIND, &state)
    }
}
