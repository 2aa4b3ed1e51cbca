//! The work that is timed. Inputs are generated from a seed, and are not ones that code was tuned to.

mod attribution;
mod reasoning;

use anyhow::Result;
use serde_json::Value;

/// One job, for us and for the peers that do the same.
pub struct Workload {
    /// What it is.
    pub name: String,
    /// How many incidents or queries one run handles.
    pub items: usize,
    /// Does the work on one thread, and returns numbers that a peer must reproduce.
    pub run: Box<dyn Fn() -> Result<Vec<f64>>>,
    /// The functions in `peers/` that do the same, as `module.function`, each with the ratio of its
    /// time to ours that is aimed at.
    pub peers: Vec<(&'static str, f64)>,
    /// What the peers are given.
    pub input: Value,
}

/// Every workload.
///
/// # Errors
/// If one cannot be set up.
pub fn workloads() -> Result<Vec<Workload>> {
    Ok([attribution::workloads()?, reasoning::workloads()?].into_iter().flatten().collect())
}
