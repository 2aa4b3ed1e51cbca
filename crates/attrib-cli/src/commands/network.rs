use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use attrib::Context;
use attrib::delp3e::{self, Evidence};
use serde_json::json;

use crate::input;
use crate::logic::block;
use crate::options::{Format, Global};
use crate::output::json_line;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  attributor network office.bif Exposed --evidence Alert=yes
  attributor network office.bif --evidence Alert=yes --scenarios 3")]
pub(crate) struct Network {
    /// The network, in BIF; `-` is standard input
    file: PathBuf,
    /// The variables whose posteriors to show [default: all]
    #[arg(value_name = "VAR")]
    variables: Vec<String>,
    /// What has been observed
    #[arg(long, value_name = "VAR=STATE")]
    evidence: Vec<String>,
    /// Show this many of the most probable scenarios, in place of posteriors
    #[arg(long, value_name = "K", conflicts_with = "variables")]
    scenarios: Option<usize>,
}

pub(super) fn read_network(path: &Path) -> Result<delp3e::Network> {
    input::text(path)?.parse().with_context(|| input::name(path))
}

/// Adds observations, which replace earlier ones but must agree among themselves.
pub(super) fn observe(evidence: Evidence, texts: &[String]) -> Result<Evidence> {
    let variable = |text: &'_ String| text.split('=').next().unwrap_or_default().trim().to_owned();
    for (at, text) in texts.iter().enumerate() {
        for earlier in texts[..at].iter().filter(|earlier| variable(earlier) == variable(text)) {
            ensure!(earlier == text, "the evidence has both `{earlier}` and `{text}`");
        }
    }
    Ok(texts.iter().fold(evidence, |evidence, text| evidence.with_assignment(text)))
}

impl Network {
    pub(super) fn run(self, global: &Global) -> Result<()> {
        let rows =
            self.rows(&read_network(&self.file)?).with_context(|| input::name(&self.file))?;
        let mut output = global.output()?;
        for (text, result) in rows {
            output.write(&if global.format == Format::Json {
                json_line(&result)?
            } else {
                block(&text, "")
            })?;
        }
        output.finish()
    }

    /// Each result as text and as JSON.
    fn rows(&self, network: &delp3e::Network) -> Result<Vec<(String, serde_json::Value)>> {
        let (evidence, context) =
            (observe(Evidence::default(), &self.evidence)?, Context::default());
        if let Some(count) = self.scenarios {
            let scenarios = network.most_probable(count, &evidence, &context)?.into_iter();
            return Ok(scenarios
                .map(|scenario| {
                    (format!("{:.4e}  {scenario}", scenario.probability), json!(scenario))
                })
                .collect());
        }
        let (all, mut rows) = (network.variables(), Vec::new());
        let unnamed = (0..all.len()).filter(|_| self.variables.is_empty()).map(|at| all.name(at));
        for variable in self.variables.iter().map(String::as_str).chain(unnamed) {
            let posterior = network.posterior(variable, &evidence, &context)?;
            rows.extend(all.states(all.position(variable)?).iter().zip(posterior).map(
                |(state, probability)| {
                    (
                        format!("{probability:.6}  {variable}={state}"),
                        json!({"variable": variable, "state": state, "probability": probability}),
                    )
                },
            ));
        }
        Ok(rows)
    }
}
