use std::path::PathBuf;

use anyhow::Result;
use attrib::formats::{self, Record, Rendered, plain_text};
use attrib::kb::KnowledgeBase;
use attrib::{Indicator, Value};

use crate::batch::{Done, Incidents};
use crate::console::Console;
use crate::options::{Format, Global};
use crate::output::json_line;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  attributor read notes.txt
  attributor read report.pdf --format json --output incident.json")]
pub(crate) struct Read {
    #[command(flatten)]
    incidents: Incidents,
    /// Read against the base of this model file, with its private groups and malware
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
}

impl Read {
    pub(super) fn run(self, global: &Global, console: &Console) -> Result<()> {
        let base = match &self.model {
            Some(path) => global.stored_model(path)?.base().clone(),
            None => global.base()?,
        };
        let is_json = global.format == Format::Json;
        let frame = if is_json { formats::Format::Json } else { formats::Format::Text };
        self.incidents.run(&base, global.output()?, frame, console, |record| {
            let (text, notes) = if is_json {
                (json_line(&record)?, Vec::new())
            } else {
                (describe(&base, &record), record.notes().to_vec())
            };
            Ok(Done { line: record.line(), part: Rendered::from_text(text), notes })
        })
    }
}

fn describe(base: &KnowledgeBase, record: &Record) -> String {
    let incident = record.incident();
    let facts = [
        ("year", incident.year().map(|year| year.to_string())),
        ("tlp", record.tlp().map(String::from)),
        (
            "label",
            record
                .actor()
                .map(|id| base.get(id).map_or_else(|| id.to_owned(), |group| group.to_string())),
        ),
        ("order", incident.is_ordered().then(|| "as listed".to_owned())),
    ];
    let facts =
        facts.into_iter().filter_map(|(label, text)| Some(format!("  {label:10} {}", text?)));
    let row = |indicator: &Indicator| {
        let value = match indicator.value() {
            Value::Text(id) => base
                .get(id)
                .map_or_else(|| id.to_owned(), |entry| format!("{id:10} {}", entry.name())),
            other => serde_json::json!(other).to_string(),
        };
        let doubt = match (indicator.is_inferred(), indicator.confidence()) {
            (true, confidence) => format!("  (inferred, confidence {confidence})"),
            (false, 1.0) => String::new(),
            (false, confidence) => format!("  (confidence {confidence})"),
        };
        let source = indicator.source().map(|source| format!("{:24}“{source}”", ""));
        [format!("  {:10} {value}{doubt}", indicator.kind())].into_iter().chain(source)
    };
    let title = format!("Incident {}", incident.id().unwrap_or_default());
    let lines = [title].into_iter().chain(facts).chain(incident.indicators().iter().flat_map(row));
    lines.map(|line| plain_text(line.trim_end()).into_owned() + "\n").collect()
}
