//! One file for each subcommand.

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
mod threat;
mod train;

use clap::CommandFactory;
use clap::error::ErrorKind;

use crate::console::Console;
use crate::options::{Format, Global};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Rank the groups that may be behind each incident
    Rank(rank::Rank),
    /// Show the incidents that were understood, with ids as the knowledge base knows them
    Read(read::Read),
    /// Pool opinions that were made elsewhere
    Pool(pool::Pool),
    /// Fit a model to labelled incidents, and save it
    Train(train::Train),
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
        if !matches!((&self, global.format), (Self::Rank(_), _) | (_, Format::Text | Format::Json))
        {
            clap::Error::raw(
                ErrorKind::InvalidValue,
                "this command writes only `--format text` or `json`\n",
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
            Self::Estimate(command) => command.run(global),
            Self::Rank(command) => command.run(global, console),
            Self::Read(command) => command.run(global, console),
            Self::Pool(command) => command.run(global, console),
            Self::Train(command) => command.run(global, console),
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
