use std::fmt;
use std::ops::Range;

use crate::{Literal, Rule};

/// Why a program could not be read, or a query not answered.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is not DeLP. All faults are listed, up to twenty.
    #[error("{}", lines(.0, ""))]
    Syntax(Vec<Diagnostic>),
    /// The program or the query makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// The facts and strict rules derive a literal and its complement.
    #[error(
        "the facts and strict rules contradict each other{}.\n{literal} follows from:\n{}\n{} follows from:\n{}",
        if world.is_empty() { String::new() } else { format!(" in the worlds where {world}") },
        lines(&derivations[0], "    "), literal.complement(), lines(&derivations[1], "    ")
    )]
    #[non_exhaustive]
    Contradiction {
        /// The literal.
        literal: Literal,
        /// The facts and rules that derive it, and those that derive its complement.
        derivations: Box<[Vec<Rule>; 2]>,
        /// For an annotated program, the events under which this happens.
        world: String,
    },
    /// The budget ran out. The text names the rule or the argument that took it.
    #[error("no answer within the budget: {0}")]
    OverBudget(String),
    /// The caller cancelled the work.
    #[error("cancelled")]
    Cancelled,
}

fn lines(items: &[impl fmt::Display], indent: &str) -> String {
    /// A longer derivation is shown by its end.
    const MOST: usize = 40;
    let skipped = items.len().saturating_sub(MOST);
    let gap = (skipped > 0).then(|| format!("{indent}({skipped} earlier steps)"));
    gap.into_iter()
        .chain(items[skipped..].iter().map(|item| format!("{indent}{item}")))
        .collect::<Vec<_>>()
        .join("\n")
}

impl From<Error> for attrib_core::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::OverBudget(what) => Self::OverBudget(what),
            Error::Cancelled => Self::Cancelled,
            Error::Invalid(why) => Self::Invalid(why),
            error => Self::failed(error),
        }
    }
}

impl From<attrib_core::Error> for Error {
    fn from(error: attrib_core::Error) -> Self {
        match error {
            attrib_core::Error::OverBudget(what) => Self::OverBudget(what),
            attrib_core::Error::Cancelled => Self::Cancelled,
            error => Self::Invalid(error.to_string()),
        }
    }
}

/// A fault or a doubt at one place in a text. It shows as the line with a caret under the place.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The line, from 1; 0 for something that was built in code.
    pub line: usize,
    /// The column, in characters from 1.
    pub column: usize,
    /// What is wrong.
    pub message: String,
    /// The line, or the part of a long one around the place.
    excerpt: String,
    /// The place within the excerpt, in characters.
    carets: Range<usize>,
}

impl Diagnostic {
    /// A diagnostic about the bytes `span` of `text`.
    pub fn new(text: &str, span: Range<usize>, message: impl Into<String>) -> Self {
        /// How much of a long line is shown on each side.
        const CONTEXT: usize = 60;
        let (before, after) = text.split_at_checked(span.start).unwrap_or((text, ""));
        let lead = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        let rest = after.split(['\n', '\r']).next().unwrap_or_default();
        let (column, width) =
            (lead.chars().count(), rest.get(..span.len()).unwrap_or(rest).chars().count());
        let shown =
            lead.chars().skip(column.saturating_sub(CONTEXT)).chain(rest.chars().take(CONTEXT));
        let start = column.min(CONTEXT);
        Self {
            line: before.matches('\n').count() + 1,
            column: column + 1,
            message: message.into(),
            excerpt: shown.map(|c| if c.is_control() { ' ' } else { c }).collect(),
            carets: start..start + width.clamp(1, CONTEXT),
        }
    }

    /// A diagnostic about a whole rule.
    pub(crate) fn of_rule(rule: &Rule, message: String) -> Self {
        let excerpt: String = rule.to_string().chars().take(120).collect();
        Self { line: rule.line(), column: 1, message, excerpt, carets: 0..0 }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { line, column, message, excerpt, carets } = self;
        match (line, carets.len()) {
            (0, _) => write!(f, "{message}\n  | {excerpt}"),
            (_, 0) => write!(f, "line {line}: {message}\n  | {excerpt}"),
            (_, width) => write!(
                f,
                "line {line}, column {column}: {message}\n  | {excerpt}\n  | {}{}",
                " ".repeat(carets.start),
                "^".repeat(width)
            ),
        }
    }
}
