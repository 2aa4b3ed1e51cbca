//! Fuzzes the parsers with libFuzzer, on the stable compiler.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::shell::{in_workspace, output, read};

pub(crate) const TARGETS: [&str; 6] = ["delp", "formulas", "bif", "incidents", "pipeline", "model"];
const COVERAGE: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

pub(crate) fn run(target: &str, seconds: u32) -> Result<()> {
    let (folder, host) =
        (in_workspace("target/fuzz"), output(Command::new("rustc").arg("--print=host-tuple"))?);
    let mut cargo = Command::new(env!("CARGO"));
    // With a target named, build scripts are spared the flags.
    cargo
        .args(["build", "--quiet", "--release", "--target", host.trim(), "--target-dir"])
        .arg(&folder);
    output(cargo.current_dir(in_workspace("xtask/fuzz")).env("RUSTFLAGS", COVERAGE))?;
    let corpus = folder.join(target);
    std::fs::create_dir_all(&corpus)?;
    for (at, seed) in seeds(target)?.iter().enumerate() {
        std::fs::write(corpus.join(format!("seed-{at}")), seed)?;
    }
    let mut fuzzer = Command::new(folder.join(host.trim()).join("release/attrib-fuzz"));
    fuzzer.current_dir(&folder).env("FUZZ_TARGET", target).env("RAYON_NUM_THREADS", "1");
    let status = fuzzer
        .arg(&corpus)
        .args(["-timeout=20", &format!("-max_total_time={seconds}")])
        .status()?;
    ensure!(status.success(), "the input that failed is in {}", folder.display());
    Ok(())
}

/// The project's own examples. More can be put in `target/fuzz/TARGET`.
fn seeds(target: &str) -> Result<Vec<Vec<u8>>> {
    let endings: &[&str] = match target {
        "delp" | "formulas" => &["delp"],
        "bif" => &["bif"],
        "incidents" => &["json", "jsonl", "md"],
        "pipeline" => &["toml"],
        _ => return members(),
    };
    let listed = output(
        Command::new("git")
            .args(["ls-files", "crates/*/examples/*", "crates/*/tests/*"])
            .current_dir(in_workspace("")),
    )?;
    let is_seed = |path: &&str| {
        Path::new(path).extension().is_some_and(|own| endings.iter().any(|ending| own == *ending))
    };
    listed.lines().filter(is_seed).map(|path| read(&in_workspace(path))).collect()
}

/// Each part of the stored model, as the content of a model file.
fn members() -> Result<Vec<Vec<u8>>> {
    let file: Value = serde_json::from_slice(&read(&in_workspace(
        "crates/attrib-cli/tests/stored/v1/all.model",
    ))?)?;
    let (mut pending, mut seeds) =
        (vec![file["content"].get("attributor").context("no attributor")?], Vec::new());
    while let Some(node) = pending.pop() {
        seeds.push(serde_json::to_vec(
            &json!({"attributor": node, "base": file["content"]["base"], "learned_from": []}),
        )?);
        pending.extend(node["children"].as_array().into_iter().flatten());
    }
    Ok(seeds)
}
