use std::fmt;

use smol_str::SmolStr;

use super::lexer::{is_name, is_number};

/// A constant or a variable. Quotes are no part of a constant: `abc` and `"abc"` are the same.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term {
    pub(crate) text: SmolStr,
    is_variable: bool,
}

/// A predicate with its arguments, perhaps under strong negation: `~flies(X)`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal {
    pub(crate) predicate: SmolStr,
    pub(crate) terms: Vec<Term>,
    pub(crate) negated: bool,
}

/// Variables with their values. There are few, so a list beats a map.
pub(crate) type Bindings = Vec<(SmolStr, Term)>;

impl Term {
    /// A constant, of any text.
    pub fn constant(text: &str) -> Self {
        Self { text: text.into(), is_variable: false }
    }

    /// A variable. Its name should start with a capital, so that it prints as one.
    pub fn variable(name: &str) -> Self {
        Self { text: name.into(), is_variable: true }
    }

    /// The constant's text, or the variable's name.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether it is a variable.
    pub fn is_variable(&self) -> bool {
        self.is_variable
    }

    pub(crate) fn substituted(&self, bindings: &Bindings) -> Self {
        let bound = bindings.iter().find(|(name, _)| self.is_variable && *name == self.text);
        bound.map_or(self, |(_, value)| value).clone()
    }
}

impl Literal {
    /// A positive literal.
    pub fn new(predicate: &str, terms: impl IntoIterator<Item = Term>) -> Self {
        Self { predicate: predicate.into(), terms: terms.into_iter().collect(), negated: false }
    }

    /// A positive literal whose arguments are all constants.
    ///
    /// ```
    /// let fact = delp::Literal::ground("uses", ["apt1", "T1566.001"]);
    /// assert_eq!(fact.complement().to_string(), r#"~uses(apt1, "T1566.001")"#);
    /// ```
    pub fn ground<'a>(predicate: &str, constants: impl IntoIterator<Item = &'a str>) -> Self {
        Self::new(predicate, constants.into_iter().map(Term::constant))
    }

    /// The literal with the opposite sign.
    #[must_use]
    pub fn complement(&self) -> Self {
        Self { negated: !self.negated, ..self.clone() }
    }

    /// The predicate's name.
    pub fn predicate(&self) -> &str {
        &self.predicate
    }

    /// The arguments.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// Whether it is under strong negation.
    pub fn is_negated(&self) -> bool {
        self.negated
    }

    /// Whether it has no variables.
    pub fn is_ground(&self) -> bool {
        !self.terms.iter().any(Term::is_variable)
    }

    pub(crate) fn signature(&self) -> (&str, usize, bool) {
        (&self.predicate, self.terms.len(), self.negated)
    }

    pub(crate) fn substituted(&self, bindings: &Bindings) -> Self {
        let terms = self.terms.iter().map(|term| term.substituted(bindings)).collect();
        Self { terms, predicate: self.predicate.clone(), negated: self.negated }
    }

    /// Extends `bindings` so that this pattern becomes `other`. On failure they may have grown.
    pub(crate) fn matches(&self, other: &Self, bindings: &mut Bindings) -> bool {
        self.signature() == other.signature()
            && self.terms.iter().zip(&other.terms).all(|(own, value)| {
                if own.is_variable && bindings.iter().all(|(name, _)| *name != own.text) {
                    bindings.push((own.text.clone(), value.clone()));
                }
                own.substituted(bindings) == *value
            })
    }
}

/// Writes `text` bare if it would read back as itself, and otherwise in quotes.
pub(super) fn write_symbol(f: &mut fmt::Formatter<'_>, text: &str, is_bare: bool) -> fmt::Result {
    if is_bare {
        return f.write_str(text);
    }
    write!(f, "\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain =
            is_name(&self.text) && !self.text.starts_with(|c: char| c.is_uppercase() || c == '_');
        write_symbol(f, &self.text, self.is_variable || is_plain || is_number(&self.text))
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.negated { "~" } else { "" })?;
        write_symbol(f, &self.predicate, is_name(&self.predicate))?;
        if !self.terms.is_empty() {
            f.write_str("(")?;
            super::join(f, &self.terms, ", ")?;
            f.write_str(")")?;
        }
        Ok(())
    }
}
