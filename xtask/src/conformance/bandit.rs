//! Awareness tests, in simulation.

use anyhow::{Context, Result};
use serde_json::Value;

use super::Run;

pub(super) fn simulation(run: &mut Run) -> Result<()> {
    let simulated = run.attributor(&["bandit", "simulate", "--policy=shared", "--rounds=30"])?;
    let curve = &simulated.first().context("no result")?["curves"][0];
    run.figure("500 users, tests to 10% error", curve["tests_to_target"].as_f64(), ..=5750.0);
    for table in run.attributor(&["experiment", "bandit", "--runs=60", "--tables-only"])? {
        let ratio = mean_error(&table, "shared")
            .zip(mean_error(&table, "top-two"))
            .map(|(ours, theirs)| ours / theirs);
        run.figure(
            &format!("{}, mean error over the slides' method's", table["setting"]),
            ratio,
            ..=1.0,
        );
    }
    Ok(())
}

/// Over all rounds.
fn mean_error(forecast: &Value, policy: &str) -> Option<f64> {
    let curve = forecast["curves"].as_array()?.iter().find(|curve| curve["policy"] == policy)?;
    let errors = curve["errors"].as_array()?;
    let total = |after: &Value| {
        Some(after["underestimation"].as_f64()? + after["overestimation"].as_f64()?)
    };
    Some(errors.iter().map(total).sum::<Option<f64>>()? / errors.len() as f64)
}
