use std::path::PathBuf;

use anyhow::{Context, Result};
use attrib::Situation;
use attrib::kb::Capec;

use super::delp3e::Delp3e;
use crate::console::Console;
use crate::input;
use crate::options::Global;

#[derive(clap::Args)]
#[command(mut_args(|argument| match argument.get_id().as_str() {
    "file" => argument.help("The situation, in TOML: active groups, deployed mitigations and platforms"),
    "network" => argument.hide(true),
    _ => argument,
}))]
#[command(
    after_help = r#"Without a QUERY, it writes the program, to edit and give to `attributor delp3e`.

FILE:
  platforms = ["Windows"]
  groups = { TA505 = 0.5, APT29 = 0.3 }
  mitigations = { M1026 = 0.6 }

Examples:
  attributor threat situation.toml 'pos_threat("T1134", "S0344")' --what-if 'deployed(M1026)'
  attributor threat situation.toml 'intensify_mit(M)' --capec stix-capec.json"#
)]
pub(crate) struct Threat {
    /// CAPEC's STIX bundle, for the likelihood of attacks and the weaknesses that they exploit
    #[arg(long, value_name = "BUNDLE")]
    capec: Option<PathBuf>,
    /// The CWE list as CSV, for the weaknesses' vulnerabilities
    #[arg(long, value_name = "FILE", requires = "capec")]
    cwe: Option<PathBuf>,
    #[command(flatten)]
    asking: Delp3e,
}

impl Threat {
    pub(super) fn run(self, global: &Global, console: &Console) -> Result<()> {
        let (source, base, capec) = (&self.asking.source, global.base()?, self.capec()?);
        let program = input::text(&source.file)?
            .parse()
            .and_then(|situation: Situation| situation.program(&base, capec.as_ref()));
        let program = source.amended(program.with_context(|| source.name())?)?;
        if !source.queries.is_empty() {
            return self.asking.ask(program, global, console);
        }
        let mut output = global.output()?;
        output.write(&program.to_string())?;
        output.finish()
    }

    fn capec(&self) -> Result<Option<Capec>> {
        let Some(path) = &self.capec else { return Ok(None) };
        let capec = Capec::from_bundle(&input::bytes(path)?).with_context(|| input::name(path))?;
        let Some(path) = &self.cwe else { return Ok(Some(capec)) };
        Ok(Some(capec.with_cwe_list(&input::text(path)?).with_context(|| input::name(path))?))
    }
}
