use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use attrib::delp::{Formula, Literal};
use attrib::formats::{Row, Table};
use attrib::inca::Observations;

use crate::console::Console;
use crate::input;
use crate::logic::{block, bounds};
use crate::options::{Format, Global};
use crate::output::{Output, json_line};

#[derive(clap::Args)]
#[command(
    after_help = "FILE has a column for each event and a row for each past case, with yes, no, or nothing where it is not known. Other columns are ignored.

Example:
  attributor estimate cases.csv forged 'forged and relayed' >> model.delp"
)]
pub(crate) struct Estimate {
    /// The table: CSV, TSV or xlsx
    file: PathBuf,
    /// What to estimate [default: each event]
    #[arg(value_name = "FORMULA")]
    formulas: Vec<String>,
    /// The probability that all the ranges hold together
    #[arg(long, default_value_t = 0.95)]
    confidence: f64,
}

fn is_unknown(cell: &str) -> bool {
    ["", "?", "-", "na", "n/a", "unknown"].iter().any(|word| word.eq_ignore_ascii_case(cell))
}

impl Estimate {
    pub(super) fn run(self, global: &Global, console: &Console) -> Result<()> {
        let (observations, events) =
            self.observations(console).with_context(|| input::name(&self.file))?;
        let formulas = self
            .formulas
            .iter()
            .map(|text| text.parse().context("in a formula"))
            .collect::<Result<Vec<Formula>>>()?;
        let beliefs = observations
            .estimate(if formulas.is_empty() { &events } else { &formulas }, self.confidence)?;
        let line = |belief: &attrib::delp::Belief| match global.format {
            Format::Json => json_line(&bounds(&belief.formula.to_string(), belief.probability)),
            _ => Ok(block(&belief.to_string(), "")),
        };
        Output::put(global.output.as_deref(), beliefs.iter().map(line).collect::<Result<String>>()?)
    }

    fn observations(&self, console: &Console) -> Result<(Observations, Vec<Formula>)> {
        let is_header = |header: &Row, below: &[Row]| {
            below.first().is_some_and(|next| {
                (0..header.cells().len()).any(|at| {
                    !is_unknown(header.cell(at))
                        && header.flag(at).is_none()
                        && next.flag(at).is_some()
                })
            })
        };
        let table = Table::read(input::open(&self.file)?, is_header)?
            .context("it needs a header of events, with yes and no below")?;
        let header = table.header().clone();
        let rows = table.collect::<Result<Vec<Row>, _>>()?;
        let (mut observations, mut events) = (Observations::default(), Vec::new());
        for (at, name) in header.cells().iter().enumerate() {
            let (known, strange): (Vec<&Row>, Vec<&Row>) = rows
                .iter()
                .filter(|row| !is_unknown(row.cell(at)))
                .partition(|row| row.flag(at).is_some());
            match strange.first() {
                _ if name.is_empty() || known.is_empty() => continue,
                // Such as the cases' numbers.
                Some(_) if known.len() <= strange.len() => {
                    console.note(&format!(
                        "the column `{name}` is left out, since it has other values than yes and no"
                    ));
                    continue;
                }
                Some(row) => bail!(
                    "line {}: `{name}` is `{}`, and not yes, no or empty",
                    row.line(),
                    row.cell(at)
                ),
                None => {}
            }
            let event = Formula::event(
                &name
                    .parse()
                    .ok()
                    .filter(Literal::is_ground)
                    .unwrap_or_else(|| Literal::new(name, [])),
            );
            if events.contains(&event) {
                bail!("two columns are called `{name}`");
            }
            observations =
                observations.with(&event.atoms()[0].name(), rows.iter().map(|row| row.flag(at)));
            events.push(event);
        }
        Ok((observations, events))
    }
}
