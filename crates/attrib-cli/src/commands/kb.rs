use anyhow::Result;
use attrib::formats::plain_text;
use attrib::kb::Kind;
use serde_json::json;

use crate::options::{Format, Global};
use crate::output::json_line;

#[derive(clap::Subcommand)]
pub(crate) enum Kb {
    /// Which release of ATT&CK is in use, and what it holds
    #[command(after_help = "Example:\n  attributor kb info --attack enterprise-attack.json")]
    Info,
}

impl Kb {
    pub(super) fn run(self, global: &Global) -> Result<()> {
        let Self::Info = self;
        let base = global.base()?;
        let release = base.release();
        let kinds = [
            ("groups", Kind::Group),
            ("techniques", Kind::Technique),
            ("malware", Kind::Malware),
            ("tools", Kind::Tool),
            ("campaigns", Kind::Campaign),
            ("mitigations", Kind::Mitigation),
        ];
        let counts = kinds.map(|(label, kind)| (label, base.entries(kind).count())).into_iter();
        let counts = counts.chain([("reports", base.reports().len())]);
        let mut output = global.output()?;
        if global.format == Format::Json {
            let mut info = json!(release);
            counts.for_each(|(label, count)| info[label] = count.into());
            output.write(&json_line(&info)?)?;
        } else {
            let abridged = if release.abridged { " (embedded, abridged)" } else { "" };
            output.write(&format!("{}{abridged}\n", plain_text(&release.to_string())))?;
            counts
                .into_iter()
                .try_for_each(|(label, count)| output.write(&format!("{count:6} {label}\n")))?;
            output
                .write("ATT&CK® is © The MITRE Corporation, and is used with its permission.\n")?;
        }
        output.finish()
    }
}
