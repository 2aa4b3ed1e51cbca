//! The project's chores: `cargo xtask --help`.

mod bench;
mod conformance;
mod constants;
mod fuzz;
mod inference;
mod packages;
mod shell;
mod snapshot;

use std::path::PathBuf;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Check the `attributor` command against a folder of public data and cases
    Conformance {
        /// Its layout is in docs/architecture.md
        folder: PathBuf,
        /// Run only the suite of this name
        #[arg(long)]
        only: Option<String>,
    },
    /// Time the libraries and the command beside their Python peers, which it installs
    Bench {
        /// The conformance run's data; without it, only generated work is timed
        folder: Option<PathBuf>,
        /// Run only the workloads whose name has this text
        #[arg(long, default_value = "")]
        only: String,
    },
    /// Feed a parser mutated input
    Fuzz {
        /// Which one
        #[arg(value_parser = fuzz::TARGETS)]
        target: String,
        /// For how long
        #[arg(long, default_value_t = 600)]
        seconds: u32,
    },
    /// Build each feature by itself, and each crate from its package
    Packages,
    /// Rebuild the embedded knowledge base and classifier
    Snapshot,
    /// Measure what attribution loses when techniques are inferred from sentences
    Inference {
        /// A full bundle
        bundle: PathBuf,
    },
    /// Fit the default model's shipped constants, and print them
    Constants {
        /// The full bundle of the release that is embedded
        same_as_embedded: PathBuf,
        /// The newest full bundle
        newest: PathBuf,
    },
}

fn main() -> anyhow::Result<()> {
    match Chore::parse() {
        Chore::Conformance { folder, only } => conformance::run(&folder, only.as_deref()),
        Chore::Bench { folder, only } => bench::run(folder.as_deref(), &only),
        Chore::Inference { bundle } => inference::run(&bundle),
        Chore::Fuzz { target, seconds } => fuzz::run(&target, seconds),
        Chore::Packages => packages::run(),
        Chore::Snapshot => snapshot::run(),
        Chore::Constants { same_as_embedded, newest } => constants::run(&same_as_embedded, &newest),
    }
}
