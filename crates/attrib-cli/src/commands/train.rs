use anyhow::{Result, ensure};

use crate::console::Console;
use crate::options::{Choice, Global, Labels};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  attributor train ours.jsonl --new-group 'Grey Heron' --output team.model
  attributor train ours.jsonl --from-scratch --pipeline pools.toml --output team.model
  attributor train reports/ --from-scratch --method captain --output baseline.model
  attributor rank incident.json --model team.model")]
pub(crate) struct Train {
    #[command(flatten)]
    labels: Labels,
    #[command(flatten)]
    choice: Choice,
    /// The seed of the folds on which constants and pools are fitted
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Train {
    pub(super) fn run(self, global: &Global, console: &Console) -> Result<()> {
        global.require_output("`train` needs `--output MODEL`");
        let pipeline = self.choice.pipeline(console)?.with_seed(self.seed).refitting();
        let corpus = self.labels.corpus(&global.base()?, console);
        // A model that silently lacked some incidents would outlive the message.
        ensure!(!console.has_errors(), "no model was written: mend or remove the records above");
        let corpus = corpus?;
        if !corpus.is_testable() {
            console.note("with the embedded base the default model keeps its shipped constants; `--attack` refits them");
        }
        let file = self.choice.train(&pipeline, &corpus, console)?.to_bytes()?;
        crate::output::Output::put(global.output.as_deref(), file)?;
        let (data, own) = (corpus.dataset(), corpus.own_trials().len());
        console.note(&format!(
            "trained on {} incidents ({own} of them yours) of {} groups",
            data.len(),
            data.candidates().len() - 1
        ));
        Ok(())
    }
}
