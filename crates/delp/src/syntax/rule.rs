use std::fmt;

use super::Bindings;
use crate::{Formula, Literal, Term};

/// A fact, a strict rule, a presumption or a defeasible rule.
///
/// ```
/// use delp::{Literal, Rule, Term};
/// let of_x = |predicate| Literal::new(predicate, [Term::variable("X")]);
/// let rule = Rule::defeasible(of_x("flies"), [of_x("bird")]).with_label("birds");
/// assert_eq!(rule.to_string(), "birds: flies(X) -< bird(X).");
/// ```
#[derive(Clone, Debug)]
pub struct Rule {
    pub(crate) label: Option<String>,
    pub(crate) head: Literal,
    pub(crate) body: Vec<Condition>,
    pub(crate) is_strict: bool,
    pub(crate) annotation: Option<Box<Formula>>,
    pub(crate) line: usize,
}

/// One part of a rule's body.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Condition {
    /// The literal is derived.
    Holds(Literal),
    /// Default negation, `not L`: the rule assumes that the literal is not warranted, and any
    /// argument for it defeats the rule. A variable that only `not`s have means "no such". Only
    /// defeasible rules may have it.
    Not(Literal),
    /// Two terms compare so. Numbers are ordered by value, and other constants by their text. A
    /// number is neither less nor greater than a text.
    Compare(Term, Operator, Term),
}

/// A comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are the definitions")]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Operator {
    pub(crate) fn holds(self, left: &str, right: &str) -> bool {
        let number =
            |text: &str| text.parse::<f64>().ok().filter(|_| super::lexer::is_number(text));
        let order = match (number(left), number(right)) {
            // Whole numbers too long for `f64` must still differ.
            (Some(a), Some(b)) => left
                .parse::<i128>()
                .and_then(|a| Ok(a.cmp(&right.parse()?)))
                .unwrap_or(a.total_cmp(&b)),
            (Some(_), None) | (None, Some(_)) => return self == Self::NotEqual,
            (None, None) => left.cmp(right),
        };
        match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::GreaterOrEqual => order.is_ge(),
        }
    }
}

impl From<Literal> for Condition {
    fn from(literal: Literal) -> Self {
        Self::Holds(literal)
    }
}

impl Condition {
    pub(crate) fn literal(&self) -> Option<&Literal> {
        match self {
            Self::Holds(literal) | Self::Not(literal) => Some(literal),
            Self::Compare(..) => None,
        }
    }

    pub(crate) fn terms(&self) -> impl Iterator<Item = &Term> {
        let compared =
            if let Self::Compare(left, _, right) = self { Some([left, right]) } else { None };
        self.literal().into_iter().flat_map(Literal::terms).chain(compared.into_iter().flatten())
    }
}

impl Rule {
    /// `head <- body.`
    pub fn strict(head: Literal, body: impl IntoIterator<Item = impl Into<Condition>>) -> Self {
        let body = body.into_iter().map(Into::into).collect();
        Self { label: None, head, body, is_strict: true, annotation: None, line: 0 }
    }

    /// `head -< body.`
    pub fn defeasible(head: Literal, body: impl IntoIterator<Item = impl Into<Condition>>) -> Self {
        Self { is_strict: false, ..Self::strict(head, body) }
    }

    /// `literal.`
    pub fn fact(literal: Literal) -> Self {
        Self::strict(literal, Vec::<Condition>::new())
    }

    /// `literal -< true.`
    pub fn presumption(literal: Literal) -> Self {
        Self::defeasible(literal, Vec::<Condition>::new())
    }

    /// Names the rule, for priorities and explanations.
    #[must_use]
    pub fn with_label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Makes the rule hold only in the worlds that satisfy `formula`.
    #[must_use]
    pub fn with_annotation(self, formula: Formula) -> Self {
        Self { annotation: (formula != Formula::True).then(|| Box::new(formula)), ..self }
    }

    /// The label, if it has one.
    pub fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }

    /// What it concludes.
    pub fn head(&self) -> &Literal {
        &self.head
    }

    /// What it needs. A fact or a presumption needs nothing.
    pub fn body(&self) -> &[Condition] {
        &self.body
    }

    /// Whether it is a fact or a strict rule.
    pub fn is_strict(&self) -> bool {
        self.is_strict
    }

    /// The annotation, if it has one.
    pub fn annotation(&self) -> Option<&Formula> {
        self.annotation.as_deref()
    }

    /// The line on which it was read, from 1; 0 if it was built in code.
    pub fn line(&self) -> usize {
        self.line
    }

    pub(crate) fn literals(&self) -> impl Iterator<Item = &Literal> {
        [&self.head].into_iter().chain(self.body.iter().filter_map(Condition::literal))
    }

    pub(crate) fn terms(&self) -> impl Iterator<Item = &Term> {
        self.head.terms.iter().chain(self.body.iter().flat_map(Condition::terms))
    }

    /// The instance of this rule, without the comparisons, which it is known to pass.
    pub(crate) fn instance(&self, bindings: &Bindings) -> Self {
        let condition = |condition: &Condition| match condition {
            Condition::Holds(literal) => Some(Condition::Holds(literal.substituted(bindings))),
            Condition::Not(literal) => Some(Condition::Not(literal.substituted(bindings))),
            Condition::Compare(..) => None,
        };
        Self {
            label: self.label.clone(),
            head: self.head.substituted(bindings),
            body: self.body.iter().filter_map(condition).collect(),
            annotation: self.annotation().map(|formula| Box::new(formula.substituted(bindings))),
            ..*self
        }
    }
}

/// Where a rule was read is no part of it.
impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        (&self.label, &self.head, &self.body, self.is_strict, &self.annotation)
            == (&other.label, &other.head, &other.body, other.is_strict, &other.annotation)
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Holds(literal) => write!(f, "{literal}"),
            Self::Not(literal) => write!(f, "not {literal}"),
            Self::Compare(left, operator, right) => write!(
                f,
                "{left} {} {right}",
                ["=", "!=", "<", "<=", ">", ">="][*operator as usize]
            ),
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(label) = &self.label {
            super::literal::write_symbol(f, label, super::lexer::is_name(label))?;
            f.write_str(": ")?;
        }
        let arrow = match (self.is_strict, self.body.is_empty()) {
            (true, true) => "",
            (true, false) => " <- ",
            (false, true) => " -< true",
            (false, false) => " -< ",
        };
        write!(f, "{}{arrow}", self.head)?;
        super::join(f, &self.body, ", ")?;
        self.annotation.iter().try_for_each(|formula| write!(f, " @ {formula}"))?;
        f.write_str(".")
    }
}
