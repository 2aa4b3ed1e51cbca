//! Checks the crates as their users get them: each feature by itself, and each crate from its package.

use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::shell::{in_workspace, output};

pub(crate) fn run() -> Result<()> {
    let metadata: Value = serde_json::from_str(&cargo("metadata --no-deps --format-version=1")?)?;
    let packages = metadata["packages"].as_array().context("cargo lists no packages")?;
    for package in packages.iter().filter(|package| package["publish"].is_null()) {
        let name = package["name"].as_str().context("a package has no name")?;
        let features = package["features"].as_object().into_iter().flat_map(|all| all.keys());
        for feature in std::iter::once("").chain(features.map(String::as_str)) {
            println!("{name} [{feature}]");
            let only = format!("--package={name} --no-default-features --features={feature}");
            cargo(&format!("clippy --quiet --locked {only} -- -D warnings"))?;
        }
    }
    // This builds each package against the others' packages, so a file that one leaves out is missed.
    cargo("package --quiet --locked --allow-dirty")?;
    println!("every crate builds from its package");
    Ok(())
}

fn cargo(arguments: &str) -> Result<String> {
    output(Command::new(env!("CARGO")).current_dir(in_workspace("")).args(arguments.split(' ')))
}
