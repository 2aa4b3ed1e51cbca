use std::fmt;

use attrib_core::Interval;

use super::Bindings;
use crate::{Literal, Term};

/// A statement about the world, in an annotation or a [`Belief`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    /// Holds in every world.
    True,
    /// An event.
    Atom(Atom),
    /// `not f`
    Not(Box<Formula>),
    /// `f and g and …`
    And(Vec<Formula>),
    /// `f or g or …`
    Or(Vec<Formula>),
}

/// An event, such as `conflict(baja, krasnovia)`, or a variable in a state, such as `Weather=rain`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Atom {
    pub(crate) event: Literal,
    pub(crate) state: Option<String>,
}

/// A formula with bounds on its probability: `a or not b : [0.7, 0.9].`
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Belief {
    /// The formula.
    pub formula: Formula,
    /// The bounds.
    pub probability: Interval,
    /// The line on which it was read, from 1; 0 if it was built in code.
    pub line: usize,
}

impl Belief {
    /// A belief built in code.
    pub fn new(formula: Formula, probability: Interval) -> Self {
        Self { formula, probability, line: 0 }
    }
}

impl Atom {
    /// The name of the event or variable: its text, with no quotes or spaces, as in `conflict(a,b)`.
    pub fn name(&self) -> String {
        let terms: Vec<&str> = self.event.terms.iter().map(Term::text).collect();
        if terms.is_empty() {
            self.event.predicate.to_string()
        } else {
            format!("{}({})", self.event.predicate, terms.join(","))
        }
    }

    /// The state, if one is named.
    pub fn state(&self) -> Option<&str> {
        self.state.as_deref()
    }

    /// Whether `other` is an instance of it.
    pub fn covers(&self, other: &Self) -> bool {
        self.event.matches(&other.event, &mut Vec::new())
    }

    /// Whether it has no logic variables.
    pub fn is_ground(&self) -> bool {
        self.event.is_ground()
    }
}

impl Formula {
    /// The formula that a literal states: its event, or `not` that for a negated one.
    pub fn event(literal: &Literal) -> Self {
        let atom =
            Self::Atom(Atom { event: Literal { negated: false, ..literal.clone() }, state: None });
        if literal.negated { Self::Not(Box::new(atom)) } else { atom }
    }

    /// `variable=state`
    pub fn state(variable: &str, state: &str) -> Self {
        Self::Atom(Atom { event: Literal::new(variable, []), state: Some(state.to_owned()) })
    }

    /// Every atom in it, in order.
    pub fn atoms(&self) -> Vec<&Atom> {
        match self {
            Self::True => Vec::new(),
            Self::Atom(atom) => vec![atom],
            Self::Not(inner) => inner.atoms(),
            Self::And(parts) | Self::Or(parts) => parts.iter().flat_map(Self::atoms).collect(),
        }
    }

    pub(crate) fn substituted(&self, bindings: &Bindings) -> Self {
        let each = |parts: &[Self]| parts.iter().map(|part| part.substituted(bindings)).collect();
        match self {
            Self::True => Self::True,
            Self::Atom(Atom { event, state }) => {
                Self::Atom(Atom { event: event.substituted(bindings), state: state.clone() })
            }
            Self::Not(inner) => Self::Not(Box::new(inner.substituted(bindings))),
            Self::And(parts) => Self::And(each(parts)),
            Self::Or(parts) => Self::Or(each(parts)),
        }
    }
}

impl fmt::Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.event)?;
        self.state.iter().try_for_each(|state| write!(f, "={}", Term::constant(state)))
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operand = |part: &Self| match part {
            Self::And(_) | Self::Or(_) => format!("({part})"),
            _ => part.to_string(),
        };
        match self {
            Self::Atom(atom) => write!(f, "{atom}"),
            Self::Not(inner) => write!(f, "not {}", operand(inner)),
            Self::Or(parts) if parts.is_empty() => f.write_str("not true"),
            Self::Or(parts) => {
                super::join(f, &parts.iter().map(operand).collect::<Vec<_>>(), " or ")
            }
            Self::And(parts) if !parts.is_empty() => {
                super::join(f, &parts.iter().map(operand).collect::<Vec<_>>(), " and ")
            }
            Self::True | Self::And(_) => f.write_str("true"),
        }
    }
}

impl fmt::Display for Belief {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.probability.lower(), self.probability.upper()) {
            (lower, upper) if lower == upper => write!(f, "{} : {lower}.", self.formula),
            (lower, upper) => write!(f, "{} : [{lower}, {upper}].", self.formula),
        }
    }
}

/// A formula with its range, as `a or b : [0.8, 1]`, or alone if it is certain.
impl std::str::FromStr for Belief {
    type Err = crate::Error;

    fn from_str(text: &str) -> Result<Self, crate::Error> {
        if let Ok(formula) =
            text.parse().or_else(|_| text.parse().map(|literal| Formula::event(&literal)))
        {
            return Ok(Self::new(formula, Interval::CERTAIN));
        }
        let program: crate::Program =
            format!("{}.", text.trim_end().trim_end_matches('.')).parse()?;
        match (program.beliefs(), program.rules()) {
            ([belief], []) => Ok(belief.clone()),
            _ => Err(crate::Error::Invalid(format!(
                "`{text}` is no formula, with or without a range"
            ))),
        }
    }
}
