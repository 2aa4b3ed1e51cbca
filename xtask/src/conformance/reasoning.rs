//! The reasoners, on programs with known answers.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::Run;

type Row = BTreeMap<String, String>;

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

/// Asks all the rows' queries in one command, and checks each result.
fn ask(
    run: &mut Run,
    command: &[&str],
    rows: &[Row],
    agrees: impl Fn(&serde_json::Value, &Row) -> bool,
) {
    let arguments: Vec<&str> =
        command.iter().copied().chain(rows.iter().map(|row| row["query"].as_str())).collect();
    let results = run.attributor(&arguments).unwrap_or_else(|error| {
        println!("  {error:#}");
        Vec::new()
    });
    for (at, row) in rows.iter().enumerate() {
        let result = results.get(at);
        run.check(
            result.is_some_and(|result| agrees(result, row)),
            &format!("{row:?} gave {}", serde_json::json!(result)),
        );
    }
}

pub(super) fn delp(run: &mut Run) -> Result<()> {
    for folder in ["generated", "peers", "random", "scale"].map(|name| format!("cases/delp/{name}"))
    {
        for (key, rows) in cases(run, &folder, &["file", "criterion"])? {
            let command = ["delp", &format!("{folder}/{}", key[0]), "--criterion", &key[1]];
            ask(run, &command, &rows, |result, row| result["answer"] == row["answer"]);
        }
    }
    for system in ["daqap", "delpgen", "tweety"] {
        for file in std::fs::read_dir(run.folder.join("cases/delp/peers").join(system))? {
            let path = file?.path();
            if path.extension().is_some_and(|extension| extension == "delp") {
                let loaded = run.attributor(&["delp", &path.display().to_string()]);
                run.check(
                    loaded.as_ref().is_ok_and(|answers| !answers.is_empty()),
                    &format!("{}: {loaded:?}", path.display()),
                );
            }
        }
    }
    Ok(())
}
