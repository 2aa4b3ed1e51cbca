//! Times us beside the peers, one thread each, and checks that the answers agree.

mod commands;
mod inputs;
mod server;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use attrib_benches::Workload;
use serde_json::Value;

use crate::shell::{attributor, in_workspace, output};

const ENOUGH_SECONDS: f64 = 2.0;
const AGREEMENT: f64 = 1e-6;

pub(crate) fn run(data: Option<&Path>, only: &str) -> Result<()> {
    let (python, folder) = (install_peers()?, tempfile::tempdir()?);
    println!(
        "| Work, for each item | Ours | Peer | Its time | Ratio | Aim |\n|---|--:|---|--:|--:|--:|"
    );
    for workload in
        attrib_benches::workloads(data)?.iter().filter(|workload| workload.name.contains(only))
    {
        compare(workload, &python, folder.path()).with_context(|| workload.name.clone())?;
    }
    if let Some(data) = data.filter(|_| "commands".contains(only)) {
        commands::run(
            &data.join("data/attack/enterprise-attack-19.1.json.gz"),
            &python,
            folder.path(),
        )?;
    }
    if "server".contains(only) {
        server::run(&attributor()?)?;
    }
    Ok(())
}

fn install_peers() -> Result<PathBuf> {
    let environment = in_workspace("target/peers");
    let python = environment.join("bin/python");
    if !python.exists() {
        output(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
    }
    let install =
        ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--requirement"];
    output(
        Command::new(&python).args(install).arg(in_workspace("benches/peers/requirements.txt")),
    )?;
    Ok(python)
}

/// The best time of as many runs as fit in a few seconds.
fn best_time<T>(mut work: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
    let (start, mut best) = (Instant::now(), f64::INFINITY);
    loop {
        let before = Instant::now();
        let result = work()?;
        best = best.min(before.elapsed().as_secs_f64());
        if start.elapsed().as_secs_f64() > ENOUGH_SECONDS {
            return Ok((best, result));
        }
    }
}

fn duration(seconds: f64) -> String {
    match seconds {
        1.0.. => format!("{seconds:.2} s"),
        1e-3.. => format!("{:.1} ms", seconds * 1e3),
        _ => format!("{:.2} µs", seconds * 1e6),
    }
}

fn row(name: &str, ours: f64, peer: Option<(&str, f64, f64)>) {
    let Some((peer, theirs, aim)) = peer else {
        return println!("| {name} | {} | | | | |", duration(ours));
    };
    let verdict = if theirs / ours >= aim { "" } else { ", missed" };
    println!(
        "| {name} | {} | {peer} | {} | {:.1}× | {aim}×{verdict} |",
        duration(ours),
        duration(theirs),
        theirs / ours
    );
}

fn compare(workload: &Workload, python: &Path, folder: &Path) -> Result<()> {
    let ((ours, answer), items) = (best_time(&workload.run)?, workload.items as f64);
    let input = folder.join("input.json");
    std::fs::write(&input, serde_json::to_vec(&workload.input)?)?;
    if workload.peers.is_empty() {
        row(&workload.name, ours / items, None);
    }
    for &(peer, aim) in &workload.peers {
        let mut command = Command::new(python);
        // A forced BLAS kernel would slow the peer down.
        command
            .env("OPENBLAS_NUM_THREADS", "1")
            .env_remove("OPENBLAS_CORETYPE")
            .env_remove("OPENBLAS_L2_SIZE");
        let mut result: Value = serde_json::from_str(&output(
            command.arg(in_workspace("benches/peers/run.py")).arg(peer).arg(&input),
        )?)?;
        let theirs: Vec<f64> = serde_json::from_value(result["answer"].take())?;
        let agree = theirs.len() == answer.len()
            && theirs.iter().zip(&answer).all(|(a, b)| (a - b).abs() < AGREEMENT);
        ensure!(agree, "{peer} gives another answer");
        row(
            &workload.name,
            ours / items,
            Some((peer, result["seconds"].as_f64().context("no time")? / items, aim)),
        );
    }
    Ok(())
}
