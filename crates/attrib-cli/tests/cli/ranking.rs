//! Ranking, pooling and training, and what every command promises.

use tempfile::TempDir;

use crate::support::{command, run, run_in};

#[test]
fn a_whole_ranking_sums_to_one() {
    for (method, has_unknown) in [("default", true), ("captain", false)] {
        let result = &run(
            &format!("rank - --top 0 --format json --method {method}"),
            "T1566.001, T1059.001",
        )
        .json()[0];
        let groups: f64 = result["ranking"]
            .as_array()
            .unwrap()
            .iter()
            .map(|r| r["probability"].as_f64().unwrap())
            .sum();
        assert_eq!(result["unknown"].is_f64(), has_unknown);
        assert!((groups + result["unknown"].as_f64().unwrap_or(0.0) - 1.0).abs() < 1e-9);
    }
}

#[test]
fn a_batch_goes_on_past_bad_records_and_ignores_labels() {
    let lines = [
        r#"{"software": ["WellMess"]}"#,
        "{oops",
        r#"{"techniques": ["T9999"]}"#,
        r#"{"software": ["WellMess"], "actor": "APT1"}"#,
    ];
    let ran = run("rank - --format json", &lines.join("\n"));
    let results = ran.json();
    assert!(
        ran.code == 1 && ran.err.contains("standard input: line 2: broken JSON"),
        "{}",
        ran.err
    );
    assert_eq!((results.len(), &results[0]), (3, &results[2]));
    assert!(results[1]["ranking"].as_array().unwrap().is_empty());
    assert!(results[1]["notes"][1].as_str().unwrap().starts_with("no ranking"));
}

#[test]
fn bad_usage_exits_with_2_and_bad_input_with_1() {
    for (arguments, code) in
        [("rank", 2), ("train", 2), ("pool - --pool best", 2), ("rank absent", 1), ("evaluate", 1)]
    {
        assert_eq!(run(arguments, "").code, code, "{arguments}");
    }
}

#[test]
fn a_failed_run_leaves_the_old_output_and_an_input_is_never_replaced() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("old"), "T1005").unwrap();
    for arguments in ["rank absent --output old", "read old --output old", "train - --output old"] {
        assert_eq!(run_in(&folder, arguments, "{}").code, 1, "{arguments}");
        assert_eq!(std::fs::read_to_string(folder.path().join("old")).unwrap(), "T1005");
        assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("many"), "{\"techniques\": [\"T1005\"]}\n".repeat(5_000))
        .unwrap();
    let mut child = command(&folder, "rank many --format json").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn a_users_text_cannot_steer_the_terminal() {
    let incident =
        r#"{"id": "\u001b[2J", "tlp": "\u001b[2J", "techniques": ["T1005", "\u001b[2J"]}"#;
    for ran in [run("rank -", incident), run("read -", incident)] {
        assert!(ran.out.contains("[2J") && !ran.out.contains('\x1b') && !ran.err.contains('\x1b'));
    }
}

#[test]
fn opinions_from_elsewhere_are_pooled() {
    let line = r#"{"id": "x", "opinions": {"dns": {"A": 0.75, "B": 0.25}, "tls": {"B": 0.75, "A": 0.25}}}"#;
    let result = &run("pool - --pool linear --weight tls=3 --format json", line).json()[0];
    assert_eq!(
        result["ranking"][0],
        serde_json::json!({"actor": "B", "name": "B", "probability": 0.625})
    );
    assert!(run("pool - --explain", line).out.contains("dns × tls: A 50%, B 50%"));
    assert!(run("pool - --alpha 2", line).err.contains("unknown field `alpha`"));
}

#[test]
fn a_team_trains_ranks_and_evaluates_with_a_private_group() {
    let folder = TempDir::new().unwrap();
    let incident = |year| {
        format!(
            r#"{{"actor": "Heron", "year": {year}, "techniques": ["T1190", "T1014"], "software": ["HeronRAT"]}}"#
        )
    };
    let ours = (2020..2026).map(incident).collect::<Vec<_>>().join("\n");
    let refused = run_in(&folder, "train - --output team.model", &ours);
    assert!(
        refused.code == 1
            && refused.err.contains("line 1: the label `Heron`")
            && refused.err.contains("--new-group")
    );

    assert_eq!(run_in(&folder, "train - --new-group Heron --output team.model", &ours).code, 0);
    let ranked = run_in(&folder, "rank - --model team.model --format json", "heron-rat, T1190");
    assert_eq!(ranked.json()[0]["ranking"][0]["actor"], "Heron");
    for options in ["--model team.model", "--new-group Heron --plots plots"] {
        let scored = run_in(&folder, &format!("evaluate - --format json {options}"), &ours);
        assert_eq!(scored.json()[0]["top_1"]["value"], 1.0, "{}", scored.err);
        assert_eq!(scored.err.contains("trained on 6 of these 6"), options.contains("model"));
    }
    assert!(folder.path().join("plots/calibration.svg").exists());
}

#[test]
fn a_small_simulation_runs_every_method() {
    let ran = run("experiment pools --actors 6 --steps 8000 --sample 100 --format json", "");
    let methods = ran.json()[0]["methods"].as_array().unwrap().clone();
    assert_eq!(methods.len(), 7);
    assert!(
        methods.iter().all(|method| method["top_1"]["value"].as_f64() > Some(0.3)),
        "{}",
        ran.out
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_killed_run_leaves_its_output_as_it_was() {
    use std::io::Write;
    let folder = tempfile::TempDir::new().unwrap();
    let target = folder.path().join("out");
    std::fs::write(&target, "before").unwrap();
    let mut child =
        crate::support::command(&folder, "rank - --format json -o out").spawn().unwrap();
    // More than the pipe and a chunk hold, so that results have been written when this returns.
    let lines = "{\"techniques\": [\"T1190\"]}\n".repeat(20_000);
    child.stdin.as_mut().unwrap().write_all(lines.as_bytes()).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(std::fs::read_to_string(target).unwrap(), "before");
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
}
