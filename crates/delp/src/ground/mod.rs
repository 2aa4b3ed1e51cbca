//! From a program with variables to the ground rules that can affect a query.
//!
//! Nothing is ground ahead of need. The literals of a predicate are derived, bottom-up, only when a
//! body asks for them, and a rule's instances are found by a join only for a literal of the slice.

mod derive;
mod join;
mod slice;
mod tables;

pub(crate) use derive::{Grounder, Level};
pub(crate) use slice::{GroundRule, Lit, Slice};
pub(crate) use tables::Tables;
