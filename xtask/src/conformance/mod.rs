//! Runs the `attributor` command on public data and on cases with known answers.

mod attribution;
mod bandit;
mod files;
mod prose;
mod reasoning;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

type Suite = fn(&mut Run) -> Result<()>;

const SUITES: &[(&str, Suite)] = &[
    ("ranking", attribution::ranking),
    ("evaluation", attribution::evaluation),
    ("simulation", attribution::simulation),
    ("delp", reasoning::delp),
    ("delp3e", reasoning::delp3e),
    ("bif", reasoning::bif),
    ("inca", reasoning::inca),
    ("files", files::read),
    ("prose", prose::tram),
    ("bandit", bandit::simulation),
];

struct Run {
    folder: PathBuf,
    program: PathBuf,
    scratch: tempfile::TempDir,
    passed: usize,
    failed: usize,
}

pub(crate) fn run(folder: &Path, only: Option<&str>) -> Result<()> {
    let folder =
        folder.canonicalize().with_context(|| format!("cannot find {}", folder.display()))?;
    let mut run = Run {
        folder,
        program: crate::shell::attributor()?,
        scratch: tempfile::tempdir()?,
        passed: 0,
        failed: 0,
    };
    for (name, suite) in SUITES.iter().filter(|(name, _)| only.is_none_or(|only| only == *name)) {
        println!("{name}");
        if let Err(error) = suite(&mut run) {
            run.check(false, &format!("{error:#}"));
        }
    }
    println!("conformance: {} passed, {} failed", run.passed, run.failed);
    ensure!(run.failed == 0 && run.passed > 0, "the conformance run failed");
    Ok(())
}

type Row = BTreeMap<String, String>;

impl Run {
    /// Runs the command in the data's folder, and returns its JSON results.
    fn attributor(&self, arguments: &[&str]) -> Result<Vec<Value>> {
        let output = Command::new(&self.program)
            .current_dir(&self.folder)
            .args(arguments)
            .arg("--format=json")
            .output()?;
        ensure!(
            output.status.success(),
            "attributor {}: {}",
            arguments.join(" "),
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(serde_json::Deserializer::from_slice(&output.stdout)
            .into_iter()
            .collect::<Result<_, _>>()?)
    }

    fn text(&self, path: &str) -> Result<String> {
        Ok(String::from_utf8(crate::shell::read(&self.folder.join(path))?)?)
    }

    /// Writes a file for this run, and returns its path.
    fn scratch_file(&self, name: &str, text: &str) -> Result<String> {
        let path = self.scratch.path().join(name);
        std::fs::write(&path, text)?;
        Ok(path.display().to_string())
    }

    /// Counts a case, and describes it if it failed.
    fn check(&mut self, holds: bool, what: &str) {
        if holds {
            self.passed += 1;
        } else {
            self.failed += 1;
            println!("  FAILED: {what}");
        }
    }

    /// Shows a figure, and checks that it is in range. A missing figure fails.
    fn figure(
        &mut self,
        what: &str,
        value: Option<f64>,
        range: impl std::ops::RangeBounds<f64> + std::fmt::Debug,
    ) {
        let value = value.unwrap_or(f64::NAN);
        println!("  {what}: {value:.3} (wanted: {range:?})");
        self.check(range.contains(&value), what);
    }
}

/// The rows of a folder's `expected.tsv`, grouped by the values of some columns.
fn cases(run: &Run, folder: &str, by: &[&str]) -> Result<BTreeMap<Vec<String>, Vec<Row>>> {
    let text = run.text(&format!("{folder}/expected.tsv"))?;
    let mut lines = text.lines().map(|line| line.split('\t').map(String::from));
    let header: Vec<String> = lines.next().context("no header")?.collect();
    let mut groups: BTreeMap<Vec<String>, Vec<Row>> = BTreeMap::new();
    for row in lines.map(|cells| header.iter().cloned().zip(cells).collect::<Row>()) {
        ensure!(row.len() == header.len(), "{folder}: a row is short");
        let key = by
            .iter()
            .map(|column| row.get(*column).cloned().context("a column is missing"))
            .collect::<Result<_>>()?;
        groups.entry(key).or_default().push(row);
    }
    ensure!(!groups.is_empty(), "{folder} has no cases");
    Ok(groups)
}
