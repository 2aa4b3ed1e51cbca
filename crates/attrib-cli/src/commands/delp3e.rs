use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use attrib::Interval;
use attrib::delp::{Literal, Program, Rule};
use attrib::delp3e::{Evidence, Method, Model};
use clap::ValueEnum;

use super::network::{observe, read_network};
use crate::console::Console;
use crate::logic::{Source, block, bounds, clauses, width};
use crate::options::{Format, Global};
use crate::output::json_line;

#[derive(clap::Args)]
#[command(
    after_help = "A query's interval runs from the probability that it is warranted to one minus the probability that its complement is.

Examples:
  attributor delp3e breach.delp breach --network office.bif --evidence Alert=yes --explain
  attributor delp3e breach.delp breach --network office.bif --what-if-add 'patched.'"
)]
pub(crate) struct Delp3e {
    #[command(flatten)]
    pub(super) source: Source,
    /// The Bayesian network, in BIF; without one, the program's own probabilities are independent
    #[arg(long, value_name = "FILE")]
    network: Option<PathBuf>,
    /// What has been observed
    #[arg(long, value_name = "VAR=STATE")]
    evidence: Vec<String>,
    /// Show the scenarios for and against, the events that suffice, and what is worth observing
    #[arg(long)]
    explain: bool,
    /// How to compute the intervals
    #[arg(long, value_enum, default_value_t)]
    method: MethodKind,
    /// For `--method sample`, how many worlds to draw
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    samples: usize,
    /// For `--method sample`, the seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Count a world whose facts and strict rules are contradictory as undecided, not as an error
    #[arg(long)]
    tolerate_contradiction: bool,
    #[command(flatten)]
    what_if: WhatIf,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum MethodKind {
    /// Exactly; past the budget, a sound wider interval
    #[default]
    Compile,
    /// World by world, as in the paper
    Enumerate,
    /// From a sample of worlds, as in the paper
    Sample,
}

#[derive(clap::Args)]
#[command(next_help_heading = "A what-if scenario, shown beside the present state")]
struct WhatIf {
    /// Suppose this were observed
    #[arg(id = "what-if", long, value_name = "VAR=STATE")]
    evidence: Vec<String>,
    /// Suppose this fact or rule
    #[arg(id = "what-if-add", long, value_name = "CLAUSE")]
    added: Vec<String>,
    /// Do without this fact or rule, or those with this label
    #[arg(id = "what-if-remove", long, value_name = "CLAUSE")]
    removed: Vec<String>,
}

impl WhatIf {
    fn apply(
        &self,
        model: &Model,
        evidence: &Evidence,
        console: &Console,
    ) -> Result<Option<(Model, Evidence)>> {
        if self.evidence.is_empty() && self.added.is_empty() && self.removed.is_empty() {
            return Ok(None);
        }
        let mut program = model.program().clone();
        for (text, clause) in self.removed.iter().zip(clauses(&self.removed, "--what-if-remove")?) {
            let before = program.rules().len();
            program = program.without_rules(|rule| {
                rule.label() == Some(text)
                    || (rule.head(), rule.body(), rule.is_strict())
                        == (clause.head(), clause.body(), clause.is_strict())
            });
            ensure!(
                program.rules().len() < before,
                "in --what-if-remove: the program has no clause or label `{text}`"
            );
        }
        let added = clauses(&self.added, "--what-if-add")?;
        for head in added.iter().map(Rule::head).filter(|head| !model.annotated().knows(head)) {
            console.note(&format!(
                "in --what-if-add: the program never mentions the predicate or a constant of {head}"
            ));
        }
        let program = program.with_rules(added);
        Ok(Some((model.what_if(|_| program)?, observe(evidence.clone(), &self.evidence)?)))
    }
}

impl Delp3e {
    pub(super) fn run(self, global: &Global, console: &Console) -> Result<()> {
        self.ask(self.source.program(console)?, global, console)
    }

    pub(super) fn ask(&self, program: Program, global: &Global, console: &Console) -> Result<()> {
        let network = self.network.as_deref().map(read_network).transpose()?.unwrap_or_default();
        let mut model = Model::new(program, network).with_context(|| self.source.name())?;
        if self.tolerate_contradiction {
            model = model.tolerating_contradiction();
        }
        let mut output = global.output()?;
        output.write(
            &self.answer(&model, global.format, console).with_context(|| self.source.name())?,
        )?;
        output.finish()
    }

    fn intervals(
        &self,
        model: &Model,
        queries: &[Literal],
        evidence: &Evidence,
    ) -> Result<Vec<Interval>> {
        let method = match self.method {
            MethodKind::Compile => Method::Compile,
            MethodKind::Enumerate => Method::Enumerate,
            MethodKind::Sample => Method::Sample { draws: self.samples, seed: self.seed },
        };
        Ok(model.intervals(queries, evidence, method, &self.source.context())?)
    }

    fn answer(&self, model: &Model, format: Format, console: &Console) -> Result<String> {
        let (source, evidence) = (&self.source, observe(Evidence::default(), &self.evidence)?);
        let (texts, queries) =
            source.annotated_queries(&source.queries, model.annotated(), console)?;
        let intervals = self.intervals(model, &queries, &evidence)?;
        let supposed = self
            .what_if
            .apply(model, &evidence, console)?
            .map(|(model, evidence)| {
                self.intervals(&model, &queries, &evidence).context("in the what-if scenario")
            })
            .transpose()?;
        let mut registered =
            self.explain.then(|| model.register(&queries, &source.context())).transpose()?;
        let (width, mut all) = (width(&texts), String::new());
        for (at, (text, &interval)) in texts.iter().zip(&intervals).enumerate() {
            let account = match registered
                .as_mut()
                .map(|registered| registered.explain(at, &evidence, &source.context()))
            {
                Some(Err(attrib::delp::Error::OverBudget(why))) => {
                    console.note(&format!("{text} is not explained: {why}"));
                    None
                }
                account => account.transpose()?,
            };
            let supposed = supposed.as_ref().map(|all| all[at]);
            if format == Format::Json {
                let mut result = bounds(text, interval);
                if let Some(supposed) = supposed {
                    result["what_if"] = serde_json::to_value(supposed)?;
                }
                if let Some(account) = account {
                    result["explanation"] = serde_json::to_value(account)?;
                }
                all += &json_line(&result)?;
            } else {
                let beside =
                    supposed.map(|interval| format!("  what if: {interval}")).unwrap_or_default();
                all += &block(&format!("{text:width$}  {:20}{beside}", interval.to_string()), "");
                all.extend(account.map(|account| block(&format!("{account}\n"), "  ")));
            }
        }
        Ok(all)
    }
}
