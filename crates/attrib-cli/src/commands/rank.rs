use std::path::PathBuf;

use anyhow::{Context as _, Result};
use attrib::formats::{Detail, Record};
use attrib::{Context, Corpus};

use crate::batch::{self, Done};
use crate::console::Console;
use crate::options::{Choice, Format, Global};
use crate::output::json_line;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  attributor rank incident.json
  echo 'T1566.002, T1059.001, WellMess' | attributor rank - --explain
  attributor rank incidents.jsonl --format json --top 3 --output ranked.jsonl")]
pub(crate) struct Rank {
    /// Incidents; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// How many groups to list; 0 lists all
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// Add what would change the answer and what to look for next; in JSON, all reasons
    #[arg(long)]
    explain: bool,
    /// A model file from `attributor train`
    #[arg(long, value_name = "FILE", conflicts_with = "Choice")]
    model: Option<PathBuf>,
    #[command(flatten)]
    choice: Choice,
}

impl Rank {
    pub(super) fn run(self, global: &Global, console: &Console) -> Result<()> {
        let model = match &self.model {
            Some(path) => global.stored_model(path)?,
            None => self.choice.train(
                &self.choice.pipeline(console)?,
                &Corpus::builder(&global.base()?).build()?,
                console,
            )?,
        };
        let output = global.output()?;
        let (is_text, colour) = (global.format == Format::Text, output.has_colour());
        let detail = match (self.explain, is_text) {
            (true, _) => Detail::Full,
            (false, true) => Detail::Reasons,
            (false, false) => Detail::Ranking,
        };
        let rank = |record: Record| {
            let line = record.line();
            let assessment = model.assess_record(record, detail, &Context::default());
            let assessment = assessment
                .with_context(|| {
                    line.map_or("cannot be ranked".to_owned(), |line| format!("line {line}"))
                })?
                .with_top(self.top);
            Ok(match global.format {
                Format::Json => Done { line, text: json_line(&assessment)?, notes: Vec::new() },
                Format::Text => {
                    let text =
                        if colour { format!("{assessment:#}") } else { assessment.to_string() };
                    Done { line, text, notes: assessment.notes().map(String::from).collect() }
                }
            })
        };
        batch::run(&self.files, output, if is_text { "\n\n" } else { "" }, console, |part| {
            part.records(model.base()).into_iter().map(|record| rank(record?)).collect()
        })
    }
}
