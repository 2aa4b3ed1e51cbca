//! DeLP, DeLP3E and InCA.

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{run, run_in};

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
        (include_str!("../../../attrib/examples/situation.toml"), r#"pos_threat("T1134","S0344")"#);
    let direct = run(&format!("threat - {query}"), situation);
    assert!(direct.out.contains("[0.1, 0.6]"), "{}{}", direct.out, direct.err);
    assert_eq!(run(&format!("delp3e - {query}"), &run("threat -", situation).out).out, direct.out);
}

#[test]
fn an_analysts_rules_overrule_a_false_flag() {
    let folder = TempDir::new().unwrap();
    std::fs::write(
        folder.path().join("rules.delp"),
        include_str!("../../../attrib/examples/false-flag/rules.delp"),
    )
    .unwrap();
    std::fs::write(
        folder.path().join("rules.toml"),
        include_str!("../../../attrib/examples/false-flag/pipeline.toml"),
    )
    .unwrap();
    assert_eq!(run_in(&folder, "train --pipeline rules.toml --output rules.model", "").code, 0);
    let incident = include_str!("../../../attrib/examples/false-flag/incident.json");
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

#[test]
fn ranges_are_estimated_from_a_table() {
    let table = format!("Past cases\ncase;forged;relayed\n{}", "a;yes;\nb;no;no\n".repeat(20));
    let ran = run("estimate - forged", &table);
    assert_eq!(ran.out, "forged : [0.338, 0.662].\n", "{}", ran.err);
    assert!(
        run("estimate -", &format!("{table}c;perhaps;no"))
            .err
            .contains("line 43: `forged` is `perhaps`")
    );
}
