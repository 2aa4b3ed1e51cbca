use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use attrib::text::{Example, Extractor, LinearClassifier};

use crate::console::Console;
use crate::input;
use crate::options::Global;
use crate::output::Output;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  attributor train-classifier --attack enterprise-attack.json ours.csv --output team.classifier
  attributor rank report.pdf --classifier team.classifier")]
pub(crate) struct TrainClassifier {
    /// Labelled sentences: a table or JSON Lines with `text` and `technique`
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Tell sub-techniques apart, which is less reliable
    #[arg(long)]
    sub_techniques: bool,
    /// Learn from FILE alone, without the text of an ATT&CK bundle
    #[arg(long, requires = "files")]
    from_scratch: bool,
}

impl TrainClassifier {
    pub(super) fn run(self, global: &Global, console: &Console) -> Result<()> {
        global.require_output("`train-classifier` needs `--output FILE`");
        let (extractor, mut examples) = (Extractor::new(&global.base()?), Vec::new());
        for path in &self.files {
            for example in attrib::formats::read_examples(&extractor, input::open(path)?) {
                match example {
                    Ok(example) => examples.push(example),
                    Err(error) => console.error(&format!("{}: {error}", input::name(path))),
                }
            }
        }
        ensure!(
            !console.has_errors(),
            "no classifier was written: mend or remove the records above"
        );
        let own = examples.len();
        if !self.from_scratch {
            let bundle = global.bundle().context(
                "the embedded base has no text to learn from: give `--attack BUNDLE`, run `kb update`, or add `--from-scratch`",
            )?;
            examples.extend(extractor.examples(&attrib::kb::passages(&input::bytes(&bundle)?)?));
        }
        if !self.sub_techniques {
            examples = examples.into_iter().map(Example::with_parents).collect();
        }
        let classifier = LinearClassifier::train(&examples, &console.context())?;
        Output::put(global.output.as_deref(), classifier.to_bytes()?)?;
        let (all, techniques) = (examples.len(), classifier.techniques().len());
        console.note(&format!(
            "trained on {all} sentences ({own} of them yours) of {techniques} techniques"
        ));
        Ok(())
    }
}
