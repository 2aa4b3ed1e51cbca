//! Files that a release wrote, which every later one must open. Never regenerate them.

use tempfile::TempDir;

use crate::support::{Ran, run_in};

fn run(arguments: &str, input: &str) -> Ran {
    let folder = TempDir::new().unwrap();
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored");
    for name in
        ["bundle.json", "incidents.jsonl", "v1/all.model", "v1/pipeline.toml", "v1/own.classifier"]
    {
        std::fs::copy(
            format!("{stored}/{name}"),
            folder.path().join(name.trim_start_matches("v1/")),
        )
        .unwrap();
    }
    let ran = run_in(&folder, arguments, input);
    assert_eq!(ran.code, 0, "{}", ran.err);
    ran
}

#[test]
fn a_model_of_version_1_predicts_as_it_did() {
    let results = run("rank incidents.jsonl --model all.model --format json", "").json();
    for (result, (actor, then)) in
        results.iter().zip([("G0001", 0.580_401_44), ("G0002", 0.633_106_05)])
    {
        let leader = &result["ranking"][0];
        assert!(
            leader["actor"] == actor
                && (leader["probability"].as_f64().unwrap() - then).abs() < 1e-6,
            "{leader}"
        );
    }
    assert_eq!(results.len(), 12);
}

#[test]
fn a_pipeline_of_version_1_trains() {
    let ran =
        run("train incidents.jsonl --attack bundle.json --pipeline pipeline.toml -o new.model", "");
    assert!(ran.err.contains("12 of them yours"), "{}", ran.err);
}

#[test]
fn a_classifier_of_version_1_infers() {
    let ran = run(
        "read - --classifier own.classifier --format json",
        "The malware photographed the desktop.",
    );
    assert_eq!(ran.json()[0]["techniques"][0]["id"], "T1113");
}
