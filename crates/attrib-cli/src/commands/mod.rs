//! One file for each subcommand.

mod delp;
mod delp3e;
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

use crate::console::Console;
use crate::options::Global;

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
}

impl Command {
    pub(crate) fn run(self, global: &Global, console: &Console) -> anyhow::Result<()> {
        match self {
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
            Self::Kb(command) => command.run(global),
        }
    }
}
