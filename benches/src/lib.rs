//! The work that is timed. Inputs are generated from a seed, and are not ones that code was tuned to.

mod attack;
mod attribution;
mod bandit;
mod delp3e;
mod inca;
mod prose;
mod reasoning;

/// The manual's examples run as this crate's doctests, since no published crate can reach them.
#[cfg(doctest)]
#[doc = include_str!("../../docs/extending.md")]
struct Manual;

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

/// One job, for us and for the peers that do the same.
#[expect(missing_debug_implementations, reason = "it is mostly a closure")]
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

impl Workload {
    /// One item of work that no peer can do.
    fn alone(name: String, run: impl Fn() -> Result<Vec<f64>> + 'static) -> Self {
        Self { name, items: 1, run: Box::new(run), peers: Vec::new(), input: Value::Null }
    }
}

/// Every workload. Some need the conformance run's `data`.
///
/// # Errors
/// If one cannot be set up.
pub fn workloads(data: Option<&Path>) -> Result<Vec<Workload>> {
    Ok([
        data.map(attack::workload).into_iter().collect::<Result<_>>()?,
        attribution::workloads()?,
        reasoning::workloads(data)?,
        delp3e::workloads(data)?,
        inca::workloads(data)?,
        bandit::workloads()?,
        prose::workloads()?,
    ]
    .into_iter()
    .flatten()
    .collect())
}
