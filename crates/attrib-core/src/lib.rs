#![doc = include_str!("../README.md")]

mod attributor;
mod candidates;
mod context;
mod contribution;
mod dataset;
mod error;
mod explanation;
mod incident;
mod indicator;
mod interval;
mod learner;
mod opinion;
mod protocol;
mod sensitivity;
mod softmax;
mod stored;
mod symbols;
#[cfg(feature = "testing")]
pub mod testing;

pub use attributor::Attributor;
pub use candidates::{Candidate, Candidates};
pub use context::{Context, Progress};
pub use dataset::{Dataset, Labelled};
pub use error::Error;
pub use explanation::{ArgumentTree, Explanation, Reason};
pub use incident::Incident;
pub use indicator::{Indicator, Value, kind};
pub use interval::Interval;
pub use learner::Learner;
pub use opinion::Opinion;
pub use protocol::{Fold, Protocol, Split, Trial};
pub use sensitivity::{Sensitivity, Shift};
pub use stored::Stored;
#[doc(hidden)]
pub use symbols::Symbols;
