#![doc = include_str!("../README.md")]

mod attributor;
mod constraint;
mod environment;
mod error;
mod estimate;
mod explanation;
mod model;
mod solver;

pub use attrib_core;
pub use attrib_core::{Context, Interval};
pub use attributor::Inca;
pub use constraint::Constraint;
pub use delp;
pub use environment::Environment;
pub use error::Error;
pub use estimate::Observations;
pub use explanation::{Account, Bound, Prospect, Scenario, Worlds};
pub use model::{Model, Suspect};
