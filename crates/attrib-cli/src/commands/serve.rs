use anyhow::{Context, Result};
use attrib_workbench::Workbench;

use crate::console::Console;
use crate::options::{Global, Prose, WhichModel};
use crate::output::Output;

#[derive(clap::Args)]
#[command(after_help = "It prints its address, and runs until it is interrupted.

Examples:
  attributor serve
  attributor serve --port 0 --model team.model")]
pub(crate) struct Serve {
    /// The port on 127.0.0.1; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 7427)]
    port: u16,
    #[command(flatten)]
    model: WhichModel,
    #[command(flatten)]
    prose: Prose,
}

impl Serve {
    pub(super) fn run(self, global: &Global, console: &Console) -> Result<()> {
        let model = self.model.load(global, console)?;
        let reader = self.prose.reader(model.base())?;
        let workbench = Workbench::bind(model, self.port).with_context(|| {
            format!("cannot listen on port {}; choose another with `--port`", self.port)
        })?;
        Output::put(None, format!("http://{}\n", workbench.address()))?;
        Ok(workbench.with_reader(reader).run()?)
    }
}
