//! One file for each subcommand.

mod bandit;
mod delp;
mod delp3e;
mod estimate;
mod evaluate;
mod experiment;
mod inca;
mod kb;
mod network;
mod pool;
mod rank;
mod read;
#[cfg(feature = "serve")]
mod serve;
mod threat;
mod train;
mod train_classifier;

use clap::error::ErrorKind;
use clap::{CommandFactory, ValueEnum};

use crate::console::Console;
use crate::options::{Format, Global};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Rank the groups that may be behind each incident
    Rank(rank::Rank),
    /// Show the incidents that were understood, with ids as the knowledge base knows them
    Read(read::Read),
    /// Start the workbench, for a browser on this machine
    #[cfg(feature = "serve")]
    Serve(serve::Serve),
    /// Pool opinions that were made elsewhere
    Pool(pool::Pool),
    /// Fit a model to labelled incidents, and save it
    Train(train::Train),
    /// Fit the classifier that infers techniques from sentences, and save it
    TrainClassifier(train_classifier::TrainClassifier),
    /// Score models on labelled incidents that they have not seen
    Evaluate(evaluate::Evaluate),
    /// Ask a defeasible logic program
    Delp(delp::Delp),
    /// Ask a program whose clauses depend on a Bayesian network
    Delp3e(delp3e::Delp3e),
    /// Ask a program whose clauses depend on events with ranges of probability
    Inca(inca::Inca),
    /// Estimate such ranges from a table of past cases
    Estimate(estimate::Estimate),
    /// Ask a Bayesian network for posteriors or its most probable scenarios
    Network(network::Network),
    /// Ask which techniques and software threaten us, on all of ATT&CK
    Threat(threat::Threat),
    /// Plan your own phishing-awareness tests, and see who needs training
    #[command(subcommand)]
    Bandit(bandit::Bandit),
    /// Rerun a source paper's experiment
    #[command(subcommand)]
    Experiment(experiment::Experiment),
    /// The knowledge base
    #[command(subcommand)]
    Kb(kb::Kb),
    /// Write a shell's completion script
    #[command(
        after_help = "Example:\n  attributor completions bash > ~/.local/share/bash-completion/completions/attributor"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub(crate) fn run(self, global: &Global, console: &Console) -> anyhow::Result<()> {
        let formats = match &self {
            Self::Rank(_) => Format::value_variants().to_vec(),
            Self::Bandit(command) => [&[Format::Text, Format::Json], command.formats()].concat(),
            _ => vec![Format::Text, Format::Json],
        };
        if !formats.contains(&global.format) {
            let names: Vec<String> = formats
                .iter()
                .filter_map(|format| Some(format.to_possible_value()?.get_name().to_owned()))
                .collect();
            clap::Error::raw(
                ErrorKind::InvalidValue,
                format!("this command writes only `--format {}`\n", names.join("` or `")),
            )
            .exit();
        }
        match self {
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(
                    shell,
                    &mut crate::Cli::command(),
                    "attributor",
                    &mut script,
                );
                crate::output::Output::put(global.output.as_deref(), script)
            }
            Self::Estimate(command) => command.run(global, console),
            Self::Bandit(command) => command.run(global, console),
            Self::Rank(command) => command.run(global, console),
            Self::Read(command) => command.run(global, console),
            #[cfg(feature = "serve")]
            Self::Serve(command) => command.run(global, console),
            Self::Pool(command) => command.run(global, console),
            Self::Train(command) => command.run(global, console),
            Self::TrainClassifier(command) => command.run(global, console),
            Self::Evaluate(command) => command.run(global, console),
            Self::Delp(command) => command.run(global, console),
            Self::Delp3e(command) => command.run(global, console),
            Self::Inca(command) => command.run(global, console),
            Self::Network(command) => command.run(global),
            Self::Threat(command) => command.run(global, console),
            Self::Experiment(command) => command.run(global, console),
            Self::Kb(command) => command.run(global, console),
        }
    }
}
