#![doc = include_str!("../README.md")]

mod attribution;
mod budget;
mod criterion;
mod dialectic;
mod error;
mod explain;
mod ground;
mod reasoner;
mod syntax;
#[cfg(feature = "worlds")]
pub mod worlds;

pub use attrib_core;
pub use attrib_core::Context;
pub use attribution::{Inquiry, Rules};
pub use criterion::{Criterion, Preference};
pub use error::{Diagnostic, Error};
pub use explain::{Argument, Attack, Defeat, DefeatGraph, Extent, Tree, Verdict};
pub use reasoner::{Answer, Reasoner};
pub use syntax::{Atom, Belief, Condition, Formula, Literal, Operator, Program, Rule, Term};
