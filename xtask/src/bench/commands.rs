//! Every command from process start to exit, on all cores, at its usual size and at ten times that.

use std::io::Read;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::{best_time, duration, inputs, row};
use crate::shell::{attributor, output, read};

/// What each is run on, and its arguments. The files are those of [`inputs`].
const COMMANDS: &[(&str, &str)] = &[
    ("20 indicators", "rank incident.json"),
    ("20 indicators", "rank incident.json --format=html"),
    ("20 indicators", "rank incident.json --attack=bundle.json"),
    ("100,000 incidents", "rank many.jsonl --format=json"),
    ("100,000 incidents", "read many.jsonl --format=json"),
    ("200 sentences", "rank report.txt"),
    ("10,000 incidents", "pool opinions.jsonl --pool=pairing --format=json"),
    ("500 incidents", "train labelled.jsonl"),
    ("500 incidents", "evaluate labelled.jsonl"),
    ("2,000 sentences", "train-classifier sentences.csv --from-scratch"),
    ("100 debates", "delp debates.delp"),
    ("100 variables", "delp3e chain.delp held(0) --network=chain.bif"),
    ("100 variables", "network chain.bif v0 --evidence=v99=yes"),
    ("100 events", "inca ranges.delp held(0)"),
    ("1,000 cases", "estimate cases.csv"),
    ("10 groups", "threat situation.toml intensify_mit(M)"),
    ("500 users", "bandit plan --roster=roster.csv --types=a,b,c,d --tests=250 results.csv"),
    ("500 users", "bandit report --roster=roster.csv --types=a,b,c,d results.csv --format=csv"),
    (
        "500 users",
        "bandit simulate --roster=roster.csv --types=a,b,c,d --runs=1 --rounds=10 results.csv",
    ),
    ("the same", "kb show APT29"),
];
/// A child starts with its parent's peak, so its own is read from GNU time and not from here.
const PEAK: [&str; 3] = ["--format=%M", "--output=peak", "--"];

pub(super) fn run(bundle: &Path, python: &Path, folder: &Path) -> Result<()> {
    let (mut bytes, program) = (Vec::new(), attributor()?);
    flate2::read::GzDecoder::new(&read(bundle)?[..]).read_to_end(&mut bytes)?;
    for scale in [1, 10] {
        let own = folder.join(scale.to_string());
        inputs::write(&own, scale)?;
        std::fs::write(own.join("bundle.json"), &bytes)?;
    }
    let attempt = |command: &mut Command, arguments: &str, scale: &str| {
        let done = command
            .current_dir(folder.join(scale))
            .args(arguments.split(' '))
            .arg("--output=/dev/null")
            .output()?;
        anyhow::ensure!(
            done.status.success(),
            "{arguments}: {}",
            String::from_utf8_lossy(&done.stderr)
        );
        Ok(())
    };
    let time = |arguments: &str, scale: &str| {
        best_time(|| attempt(&mut Command::new(&program), arguments, scale)).map(|(time, ())| time)
    };

    let load = "import gc, json, sys, timeit; print(min(timeit.repeat(lambda: json.load(open(sys.argv[1])), gc.enable, number=1)))";
    let theirs = output(Command::new(python).args(["-c", load]).arg(folder.join("1/bundle.json")))?
        .trim()
        .parse()?;
    for (arguments, aim) in [(COMMANDS[0].1, 10.0), (COMMANDS[2].1, 2.0)] {
        row(
            &format!("`{arguments}`"),
            time(arguments, "1")?,
            Some(("`json.load` of the bundle", theirs, aim)),
        );
    }

    println!(
        "\n| Command | Usual size | Time | Memory | At ten times | Memory |\n|---|---|--:|--:|--:|--:|"
    );
    for (size, arguments) in COMMANDS {
        let cells = |scale: &str| {
            let peak = attempt(Command::new("time").args(PEAK).arg(&program), arguments, scale)
                .and_then(|()| {
                    Ok(std::fs::read_to_string(folder.join(scale).join("peak"))?
                        .trim()
                        .parse::<u64>()?
                        / 1024)
                });
            let memory =
                peak.map_or_else(|_| "needs GNU time".to_owned(), |peak| format!("{peak} MB"));
            anyhow::Ok(format!("{} | {memory}", duration(time(arguments, scale)?)))
        };
        println!("| `{arguments}` | {size} | {} | {} |", cells("1")?, cells("10")?);
    }
    Ok(())
}
