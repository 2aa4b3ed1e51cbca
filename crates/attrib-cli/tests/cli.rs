//! The command, as scripts and people use it.
#![cfg(test)]

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

struct Ran {
    code: i32,
    out: String,
    err: String,
}

impl Ran {
    fn json(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

fn command(folder: &TempDir, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_attributor"));
    command.current_dir(folder).args(arguments.split(' '));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn run_in(folder: &TempDir, arguments: &str, input: &str) -> Ran {
    let mut child = command(folder, arguments).spawn().unwrap();
    // A command that fails early does not read its input.
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

fn run(arguments: &str, input: &str) -> Ran {
    run_in(&TempDir::new().unwrap(), arguments, input)
}

#[test]
fn the_readme_shows_real_output() {
    let ran = run("rank - --top 3", include_str!("../../attrib/examples/incident.json"));
    assert!(ran.code == 0 && ran.out.len() > 500, "{}", ran.err);
    assert!(include_str!("../../../README.md").contains(&ran.out), "{}", ran.out);
}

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
fn a_program_is_asked_with_variables_and_added_facts() {
    let ran = run(
        "delp - flies(X) swims(tina) --add bird(koko) --format json",
        "flies(X) -< bird(X). ~flies(tina).",
    );
    let answers: Vec<String> = ran
        .json()
        .iter()
        .map(|result| format!("{} {}", result["query"], result["answer"]))
        .collect();
    assert_eq!(
        answers,
        [r#""flies(koko)" "YES""#, r#""flies(tina)" "NO""#, r#""swims(tina)" "UNKNOWN""#]
    );
    let broken = run("delp - a", "a -< b c.");
    assert!(
        broken.code == 1 && broken.err.contains("standard input: line 1, column 8"),
        "{}",
        broken.err
    );
}

#[test]
fn a_what_if_stands_beside_the_present_state() {
    let program = "open : 0.5. patched : 0.2. door @ open. fix @ patched. breach -< door. stop: ~breach -< door, fix.";
    for (what_if, lower) in [
        ("--what-if patched=false", 0.5),
        ("--what-if-add fix", 0.0),
        ("--what-if-remove stop", 0.5),
    ] {
        let ran = run(&format!("delp3e - breach --format json --explain {what_if}"), program);
        let result = &ran.json()[0];
        let near = |value: &Value, wanted: f64| (value.as_f64().unwrap() - wanted).abs() < 1e-9;
        assert!(
            near(&result["lower"], 0.4)
                && near(&result["upper"], 0.9)
                && near(&result["what_if"]["lower"], lower),
            "{result}"
        );
        assert!(near(&result["explanation"]["undecided"], 0.5));
    }
    let twice = run("delp3e - breach --evidence open=true --evidence open=false", program);
    assert!(twice.code == 1 && twice.err.contains("has both"), "{}", twice.err);
}

#[test]
fn the_threat_program_answers_the_same_when_written_out() {
    let (situation, query) =
        (include_str!("../../attrib/examples/situation.toml"), r#"pos_threat("T1134","S0344")"#);
    let direct = run(&format!("threat - {query}"), situation);
    assert!(direct.out.contains("[0.1, 0.6]"), "{}{}", direct.out, direct.err);
    assert_eq!(run(&format!("delp3e - {query}"), &run("threat -", situation).out).out, direct.out);
}

#[test]
fn an_analysts_rules_overrule_a_false_flag() {
    let folder = TempDir::new().unwrap();
    std::fs::write(
        folder.path().join("rules.delp"),
        include_str!("../../attrib/examples/false-flag/rules.delp"),
    )
    .unwrap();
    std::fs::write(
        folder.path().join("rules.toml"),
        include_str!("../../attrib/examples/false-flag/pipeline.toml"),
    )
    .unwrap();
    assert_eq!(run_in(&folder, "train --pipeline rules.toml --output rules.model", "").code, 0);
    let incident = include_str!("../../attrib/examples/false-flag/incident.json");
    let leader = |options: &str| {
        run_in(&folder, &format!("rank - --format json{options}"), incident).json()[0]["ranking"][0]
            ["name"]
            .clone()
    };
    assert_eq!(
        ["", " --pipeline rules.toml", " --model rules.model"].map(leader),
        ["Lazarus Group", "Sandworm Team", "Sandworm Team"]
    );
    let ran = run_in(&folder, "rank - --pipeline rules.toml", incident);
    assert!(
        ran.out.contains("analyst rules out Lazarus Group") && ran.err.is_empty(),
        "{}",
        ran.err
    );
    for input in ["rules.toml", "rules.delp"] {
        let ran =
            run_in(&folder, &format!("rank - --pipeline rules.toml --output {input}"), incident);
        assert!(ran.code == 1 && ran.err.contains("also an input"), "{}", ran.err);
    }
}

#[test]
fn slips_in_a_pipelines_rules_are_noted() {
    let folder = TempDir::new().unwrap();
    let rules =
        r#"condOp(apt29, I) -< software(I, "Mimikatz"), tecnique(I, T1005), finding(I, odd)."#;
    std::fs::write(folder.path().join("p"), format!("kind = 'delp'\nprogram = '{rules}'")).unwrap();
    let notes = run_in(&folder, "rank - --pipeline p", "S0002").err;
    for slip in
        ["is `technique` meant?", "`T1005` is a variable", "id of no candidate", "as \"S0002\""]
    {
        assert!(notes.contains(slip), "{notes}");
    }
    assert!(!notes.contains("derive `finding"), "{notes}");
}

#[test]
fn five_methods_compose_and_survive_a_model_file() {
    let folder = TempDir::new().unwrap();
    for file in
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../attrib/examples/false-flag"))
            .unwrap()
            .flatten()
    {
        std::fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    assert_eq!(run_in(&folder, "train --pipeline all-methods.toml --output all.model", "").code, 0);
    let [piped, stored] = ["--pipeline all-methods.toml", "--model all.model"].map(|choice| {
        run_in(&folder, &format!("rank incident.json --explain --format json {choice}"), "")
    });
    let result = &piped.json()[0];
    assert!(
        piped.err.is_empty() && result["ranking"] == stored.json()[0]["ranking"],
        "{}",
        piped.err
    );
    assert_eq!(result["ranking"][0]["name"], "Sandworm Team");
    let members = result["explanation"]["members"].as_array().unwrap();
    assert!(members.len() == 5 && members.iter().all(|member| !member["opinion"].is_null()));
}

#[test]
fn inca_answers_literals_formulas_and_operations_and_offers_to_replace_a_conflict() {
    let program =
        "rain : 0.7. wind : [0.5, 0.6]. storm @ rain and wind. condOp(sky, flood) -< storm.";
    assert_eq!(
        run("inca - storm ~wind condOp(X,flood)", program).out,
        "storm               [0.2, 1]\n~wind               [0.4, 0.5]\ncondOp(sky, flood)  [0.2, 1]\n"
    );
    assert!(run("inca - storm --evidence rain", program).err.contains("--replace-conflicts"));
    let ran = run(
        "inca - --operation flood --evidence rain:[0.9,1] --replace-conflicts --format json",
        program,
    );
    assert_eq!(
        (&ran.json()[0]["lower"], &ran.json()[0]["most_probable"]),
        (&0.4.into(), &true.into())
    );
}
