use anyhow::{Context as _, Result};
use attrib::Context;
use attrib::formats::{self, Detail};

use crate::batch::{Done, Incidents};
use crate::console::Console;
use crate::options::{Format, Global, WhichModel};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  attributor rank incident.json
  attributor rank report.pdf
  echo 'T1566.002, T1059.001, WellMess' | attributor rank - --explain
  attributor rank alerts.json layer.json notes.md --merge --format html --output report.html
  attributor rank incidents.jsonl --format json --top 3 --output ranked.jsonl")]
pub(crate) struct Rank {
    #[command(flatten)]
    incidents: Incidents,
    /// How many groups to list; 0 lists all
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// Add what would change the answer and what to look for next; in JSON, all reasons
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    model: WhichModel,
}

impl Rank {
    pub(super) fn run(self, global: &Global, console: &Console) -> Result<()> {
        let model = self.model.load(global, console)?;
        let output = global.output()?;
        let format = match global.format {
            Format::Text if output.has_colour() => formats::Format::ColouredText,
            Format::Text => formats::Format::Text,
            Format::Json => formats::Format::Json,
            Format::Csv => formats::Format::Csv,
            Format::Markdown => formats::Format::Markdown,
            Format::Layer => formats::Format::Layer,
            Format::Stix => formats::Format::Stix,
            Format::Html => formats::Format::Html,
        };
        let extension = global.output.as_ref().and_then(|path| path.extension()?.to_str());
        if let Some(name @ ("html" | "csv" | "md" | "json")) =
            extension.filter(|_| global.format == Format::Text)
        {
            console.note(&format!(
                "the output is plain text; for anything else add `--format {name}`"
            ));
        }
        let detail = if self.explain { Detail::Full } else { format.detail() };
        self.incidents.run(model.base(), output, format, console, |record| {
            let line = record.line();
            let assessment = model.assess_record(record, detail, &Context::default());
            let place =
                || line.map_or("cannot be ranked".to_owned(), |line| format!("line {line}"));
            let assessment = assessment.with_context(place)?.with_top(self.top);
            let notes = assessment
                .notes()
                .filter(|_| global.format != Format::Json)
                .map(String::from)
                .collect();
            Ok(Done { line, part: format.render(&assessment)?, notes })
        })
    }
}
