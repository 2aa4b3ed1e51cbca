//! The project's chores: `cargo xtask --help`.

mod shell;
mod snapshot;

fn main() -> anyhow::Result<()> {
    snapshot::run()
}
