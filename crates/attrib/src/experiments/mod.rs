//! The source papers' experiments, each as one function.

#[cfg(feature = "bandit")]
mod bandit;
mod captain;
#[cfg(feature = "smartcore")]
mod pools;
#[cfg(feature = "delp3e")]
mod sampling;

use attrib_eval::Metrics;
use serde::Serialize;

#[cfg(feature = "bandit")]
pub use self::bandit::bandit;
pub use self::captain::captain;
#[cfg(feature = "smartcore")]
pub use self::pools::opinion_pools;
#[cfg(feature = "delp3e")]
pub use self::sampling::{Sampled, Sampling, world_sampling};

/// What an experiment found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Results {
    /// What was run, in a sentence.
    pub setting: String,
    /// Each method's results.
    pub methods: Vec<Metrics>,
    /// Seconds spent, by task.
    pub seconds: Vec<(String, f64)>,
    /// The paper's figures: a file name and an SVG document each.
    #[serde(skip)]
    pub figures: Vec<(&'static str, String)>,
}
