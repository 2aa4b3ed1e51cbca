//! The reasoners, on programs with known answers.

use anyhow::{Result, ensure};

use super::{Row, Run, cases};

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

fn is_near(found: &serde_json::Value, wanted: &str) -> bool {
    found.as_f64().zip(wanted.parse::<f64>().ok()).is_some_and(|(a, b)| (a - b).abs() < 1e-6)
}

fn has_bounds(result: &serde_json::Value, row: &Row) -> bool {
    result["exact"] == true
        && ["lower", "upper"].iter().all(|&bound| is_near(&result[bound], &row[bound]))
}

fn evidence(cell: &str) -> impl Iterator<Item = &str> {
    cell.split(';').filter(|item| *item != "-").flat_map(|item| ["--evidence", item])
}

pub(super) fn delp3e(run: &mut Run) -> Result<()> {
    let folder = "cases/delp3e/generated";
    for (key, rows) in cases(run, folder, &["file", "network", "evidence"])? {
        let [file, network] = [0, 1].map(|at| format!("{folder}/{}", key[at]));
        let command: Vec<&str> =
            ["delp3e", &file, "--network", &network].into_iter().chain(evidence(&key[2])).collect();
        ask(run, &command, &rows, has_bounds);
    }
    // The authors' form has no probabilities, so each event has ½.
    let row = [("query", "f"), ("lower", "0.28125"), ("upper", "0.875")]
        .map(|(k, v)| (k.to_owned(), v.to_owned()));
    ask(run, &["delp3e", "cases/delp3e/authors/exp2_program.json"], &[row.into()], has_bounds);
    let example = run.attributor(&["delp3e", "cases/delp3e/authors/cyberExample.d3e.json"])?;
    run.check(!example.is_empty(), "the authors' example has conclusions");

    let situation = run.scratch_file(
        "situation.toml",
        "other_groups = 0.01\ngroups.TA505 = 0.5\nmitigations.M1026 = 0.6",
    )?;
    let data = [
        "--attack",
        "data/attack/enterprise-attack-19.1.json.gz",
        "--capec",
        "data/capec/stix-capec.json.gz",
    ];
    let queries = [
        r#"pos_threat("T1134", "S0344")"#,
        r#"intensify_mit("M1026")"#,
        "--what-if",
        "deployed(M1026)",
    ];
    let results = run.attributor(&[&["threat", &situation][..], &data, &queries].concat())?;
    ensure!(
        results.len() == 2 && results.iter().all(|result| result["exact"] == true),
        "{results:?}"
    );
    run.figure("the threat of T1134 by Azorult", results[0]["lower"].as_f64(), 0.199..0.201);
    run.figure(
        "that threat once M1026 is deployed",
        results[0]["what_if"]["lower"].as_f64(),
        ..1e-9,
    );
    Ok(())
}

pub(super) fn bif(run: &mut Run) -> Result<()> {
    for (key, rows) in cases(run, "cases/bif", &["network", "evidence", "variable"])? {
        let file = format!("cases/bif/{}", key[0]);
        let results = run.attributor(
            &["network", &file, &key[2]].into_iter().chain(evidence(&key[1])).collect::<Vec<_>>(),
        )?;
        for row in rows {
            let result = results.iter().find(|result| result["state"] == row["state"]);
            run.check(
                result.is_some_and(|result| is_near(&result["probability"], &row["probability"])),
                &format!("{row:?}"),
            );
        }
    }
    for file in std::fs::read_dir(run.folder.join("cases/bif/dialects"))? {
        let path = file?.path().display().to_string();
        let wanted = match path.rsplit('/').next() {
            Some("bad_sum.bif" | "missing_row.bif") => None,
            Some("default_row.bif") => Some(["0.1", "0.1", "0.3", "0.1"]),
            _ => Some(["0.1", "0.2", "0.3", "0.4"]),
        };
        let found = table_of_c(run, &path);
        let holds = match (&found, wanted) {
            (Ok(found), Some(wanted)) => {
                found.len() == 4 && found.iter().zip(wanted).all(|(p, wanted)| is_near(p, wanted))
            }
            (Err(error), None) => error.to_string().contains("line"),
            _ => false,
        };
        run.check(holds, &format!("{path}: {found:?}"));
    }
    Ok(())
}

/// The probability of C's first state, given each state of A and, fastest, of B.
fn table_of_c(run: &Run, path: &str) -> Result<Vec<serde_json::Value>> {
    let observations = |variable: &str| -> Result<Vec<String>> {
        let states = run.attributor(&["network", path, variable])?;
        Ok(states
            .iter()
            .map(|row| {
                format!("--evidence={variable}={}", row["state"].as_str().unwrap_or_default())
            })
            .collect())
    };
    let mut table = Vec::new();
    for a in observations("A")? {
        for b in observations("B")? {
            table.extend(
                run.attributor(&["network", path, "C", &a, &b])?
                    .first()
                    .map(|row| row["probability"].clone()),
            );
        }
    }
    Ok(table)
}

pub(super) fn inca(run: &mut Run) -> Result<()> {
    let folder = "cases/inca/generated";
    for (key, rows) in cases(run, folder, &["file"])? {
        ask(run, &["inca", &format!("{folder}/{}", key[0])], &rows, has_bounds);
    }
    Ok(())
}
