//! Fitting of pools to opinions that their members gave out of fold.
//!
//! Each member is first calibrated by itself, with a temperature and some smoothing. Then the pool
//! learns its own parameters if it [has any](crate::Pool::tuned), and otherwise its weights.

mod learner;
mod newton;
mod tuning;

pub use learner::{Calibrated, PoolLearner};
pub use newton::maximise_likelihood;
