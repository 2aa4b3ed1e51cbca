#![doc = include_str!("../README.md")]

mod activity;
#[cfg(feature = "smartcore")]
mod classifier;
mod counts;
mod gaussian;
mod scores;

pub use activity::{Activity, ActivityLearner};
pub use attrib_core;
#[cfg(feature = "smartcore")]
pub use classifier::{Algorithm, Classifier, ClassifierLearner};
pub use counts::{CountModel, Counts, CountsLearner};
pub use gaussian::{Gaussian, GaussianLearner};
