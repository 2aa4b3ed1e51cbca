//! The language: its values, and their way from text and back.

mod formula;
mod lexer;
mod literal;
mod parser;
mod program;
mod rule;
mod warnings;

pub use formula::{Atom, Belief, Formula};
pub(crate) use literal::Bindings;
pub use literal::{Literal, Term};
pub use program::Program;
pub(crate) use program::RulePattern;
pub use rule::{Condition, Operator, Rule};

/// Writes `items` with `separator` between them.
fn join(
    f: &mut std::fmt::Formatter<'_>,
    items: &[impl std::fmt::Display],
    separator: &str,
) -> std::fmt::Result {
    items
        .iter()
        .enumerate()
        .try_for_each(|(at, item)| write!(f, "{}{item}", if at == 0 { "" } else { separator }))
}

/// These values serialise as their text.
macro_rules! as_text {
    ($($value:ty: $parse:path),*) => {$(
        impl std::str::FromStr for $value {
            type Err = crate::Error;

            fn from_str(text: &str) -> Result<Self, crate::Error> {
                $parse(text)
            }
        }

        impl serde::Serialize for $value {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $value {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    )*};
}

as_text!(Literal: parser::literal, Rule: parser::rule, Formula: parser::formula, Program: parser::program);
