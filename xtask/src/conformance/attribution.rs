//! The accuracy and the honesty of the default model and of the pools.

use anyhow::{Context, Result};
use attrib::kb::{Kind, KnowledgeBase};
use serde_json::{Value, json};

use super::Run;

const INCIDENTS: &str = "data/incidents/public.jsonl";

fn bundle(version: &str) -> String {
    format!("data/attack/enterprise-attack-{version}.json.gz")
}

pub(super) fn ranking(run: &mut Run) -> Result<()> {
    let labels: Vec<Value> =
        run.text(INCIDENTS)?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    let results = run.attributor(&["rank", INCIDENTS])?;
    let within = |places: usize| {
        let is_hit = |(result, label): &(&Value, &Value)| {
            (0..places).any(|at| result["ranking"][at]["actor"] == label["actor"])
        };
        Some(results.iter().zip(&labels).filter(is_hit).count() as f64 / labels.len() as f64)
    };
    run.figure("top-1 on the public incidents", within(1), 0.50..);
    run.figure("top-5 on the public incidents", within(5), 0.63..);

    for version in [None, Some("15.1"), Some("18.1"), Some("19.1")] {
        let path = version.map(bundle);
        let base = match &path {
            Some(path) => KnowledgeBase::from_bundle(&crate::shell::read(&run.folder.join(path))?)?,
            None => KnowledgeBase::embedded(),
        };
        // The prior depends on the year, so every year is tried.
        let years = || (2008..=2030).map(Some).chain([None]);
        let singles = base
            .entries(Kind::Technique)
            .flat_map(|t| years().map(move |year| json!({"year": year, "techniques": [t.id()]})));
        let file = run.scratch_file(
            "singles.jsonl",
            &singles.map(|single| single.to_string() + "\n").collect::<String>(),
        )?;
        let attack = path.iter().flat_map(|path| ["--attack", path]);
        let results = run.attributor(
            &["rank", &file, "--top=1"].into_iter().chain(attack).collect::<Vec<_>>(),
        )?;
        let most = results
            .iter()
            .filter_map(|result| result["ranking"][0]["probability"].as_f64())
            .reduce(f64::max);
        run.figure(
            &format!("most from one technique, {} base", version.unwrap_or("embedded")),
            most,
            ..=0.5,
        );
    }
    Ok(())
}

pub(super) fn evaluation(run: &mut Run) -> Result<()> {
    let metrics = run
        .attributor(&["evaluate", "--attack", &bundle("19.1"), "--repeats=5"])?
        .pop()
        .context("no result")?;
    run.figure("top-1 on the grouped split", metrics["top_1"]["value"].as_f64(), 0.46..);
    run.figure("right at p ≥ 0.5", metrics["confident_right"]["value"].as_f64(), 0.85..);
    run.figure("AUROC for hidden groups", metrics["unknown_auroc"]["value"].as_f64(), 0.67..);
    run.figure(
        "planted malware's owner at p ≥ 0.8",
        metrics["false_flags"]["framed_sure"]["value"].as_f64(),
        ..=0.03,
    );
    Ok(())
}

pub(super) fn simulation(run: &mut Run) -> Result<()> {
    let findings =
        run.attributor(&["experiment", "pools", "--sample=0"])?.pop().context("no result")?;
    let method = |name: &str| {
        findings["methods"]
            .as_array()
            .into_iter()
            .flatten()
            .find(|m| m["name"] == name)
            .context("no such method")
    };
    let (pairing, framing) = (method("pairing")?, method("framing")?);
    let lead = |key: &str| Some(framing[key]["value"].as_f64()? - pairing[key]["value"].as_f64()?);
    run.figure(
        "pairing's best F, by the paper's recall",
        pairing["best_f_of_ranked"].as_f64(),
        0.783..,
    );
    run.figure("framing's top-1, less pairing's", lead("top_1"), 0.001..);
    run.figure("framing's log loss, less pairing's", lead("log_loss"), ..0.0);
    Ok(())
}
