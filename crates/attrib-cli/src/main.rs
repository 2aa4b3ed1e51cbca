//! The `attributor` command.

mod batch;
mod commands;
mod console;
mod input;
mod logic;
mod options;
mod output;

use std::process::ExitCode;

use clap::Parser;

/// Says who is behind a cyber incident, with honest probabilities and reasons.
#[derive(Parser)]
#[command(name = "attributor", version, max_term_width = 100)]
#[command(
    after_help = "Exit status: 0 on success, 1 on bad input or no answer within the budget, 2 on bad usage."
)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    global: options::Global,
}

fn main() -> ExitCode {
    let Cli { command, global } = Cli::parse();
    let console = console::Console::default();
    if let Err(error) = command.run(&global, &console) {
        let closed = |cause: &std::io::Error| cause.kind() == std::io::ErrorKind::BrokenPipe;
        if !error.chain().filter_map(|cause| cause.downcast_ref()).any(closed) {
            let is_over_budget = |cause| matches!(cause, &attrib::delp::Error::OverBudget(_));
            let hint = if error.chain().filter_map(|cause| cause.downcast_ref()).any(is_over_budget)
            {
                "\nAsk less at a time, or raise `--steps`."
            } else {
                ""
            };
            console.error(&format!("{error:#}{hint}"));
        }
    }
    if console.has_errors() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
