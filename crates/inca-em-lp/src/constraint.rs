use std::fmt;

use attrib_core::Interval;
use delp::worlds::{Diagrams, Variables, WorldSet};
use delp::{Belief, Formula};

/// One statement of an environmental model. It shows as its place and its text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Constraint {
    /// A formula of the model, with its range.
    Belief(Belief),
    /// One that was added as evidence.
    Evidence(Belief),
    /// At most one of these events happens.
    OneOf {
        /// The events.
        events: Vec<Formula>,
        /// The line that says so, or 0.
        line: usize,
    },
}

impl Constraint {
    /// The worlds that it speaks of, and their probability.
    pub(crate) fn compile(
        &self,
        variables: &Variables,
        diagrams: &mut Diagrams,
    ) -> Result<(WorldSet, Interval), delp::Error> {
        let events = match self {
            Self::Belief(belief) | Self::Evidence(belief) => {
                return Ok((
                    diagrams.of(&variables.resolve(&belief.formula)?)?,
                    belief.probability,
                ));
            }
            Self::OneOf { events, .. } => events,
        };
        let (mut none, mut at_most_one) = (WorldSet::ALL, WorldSet::ALL);
        let distinct =
            events.iter().enumerate().filter(|(at, event)| !events[..*at].contains(event));
        for (_, event) in distinct.rev() {
            let happens = diagrams.of(&variables.resolve(event)?)?;
            let without = diagrams.difference(at_most_one, happens)?;
            at_most_one = diagrams.union(none, without)?;
            none = diagrams.difference(none, happens)?;
        }
        Ok((at_most_one, Interval::CERTAIN))
    }

    pub(crate) fn formulas(&self) -> &[Formula] {
        match self {
            Self::Belief(belief) | Self::Evidence(belief) => std::slice::from_ref(&belief.formula),
            Self::OneOf { events, .. } => events,
        }
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = |line: usize| if line == 0 { String::new() } else { format!("line {line}: ") };
        match self {
            Self::Belief(belief) => write!(f, "{}{belief}", place(belief.line)),
            Self::Evidence(belief) => write!(f, "evidence: {belief}"),
            Self::OneOf { events, line } => {
                let events: Vec<String> = events.iter().map(ToString::to_string).collect();
                write!(f, "{}oneOf({}).", place(*line), events.join(", "))
            }
        }
    }
}

impl serde::Serialize for Constraint {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
