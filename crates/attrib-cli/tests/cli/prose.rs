use std::fs;

use tempfile::TempDir;

use crate::support::{run, run_in};

const REPORT: &str = "The attackers sent spearphishing emails with a malicious link. They created a scheduled\n\
    task to persist, and the WellMess backdoor captured screenshots.\n";

#[test]
fn a_report_is_ranked_with_its_sentences_and_reads_back() {
    let ranked = run("rank -", REPORT);
    assert!(
        ranked.out.contains("Inferred from the text")
            && ranked.out.contains("“They created a scheduled task"),
        "{}",
        ranked.out
    );
    let read = run("read - --format json", REPORT);
    let incident = &read.json()[0];
    assert_eq!(
        (&incident["techniques"][0]["id"], &incident["software"][0]["id"]),
        (&"T1566".into(), &"S0514".into())
    );
    assert_eq!(incident["techniques"][0]["inferred"], true);
    assert_eq!(run("read - --format json", &read.out).out, read.out);
    assert_eq!(run("rank - --format json", &read.out).out, run("rank - --format json", REPORT).out);
}

#[test]
fn ids_and_lists_turn_inference_off_and_the_flag_decides() {
    let count = |flag: &str, text: &str| {
        run(&format!("read - --format json --infer {flag}"), text).json()[0]["techniques"]
            .as_array()
            .unwrap()
            .len()
    };
    let with_id = format!("{REPORT}It matches T1566.002.");
    assert_eq!(count("auto", &with_id), 1);
    assert_eq!(count("always", &with_id), count("auto", REPORT));
    assert_eq!(count("never", REPORT), 0);
    assert_eq!(count("auto", "Exfiltration Over C2 Channel\nMimikatz\n"), 1);
    assert!(count("auto", "- attacker dumped credentials from LSASS\n") > 0);
}

#[test]
fn other_prose_has_no_ranking() {
    let result = &run(
        "rank - --format json",
        "We baked a cake. It was hidden in the oven, and we collected it.",
    )
    .json()[0];
    assert_eq!(result["ranking"].as_array().unwrap().len(), 0);
    assert!(result["notes"][0].as_str().unwrap().contains("--infer always"));
}

#[test]
fn a_folder_of_reports_becomes_a_baseline() {
    let folder = TempDir::new().unwrap();
    let other =
        "The ransomware encrypted files on the servers. It deleted the volume shadow copies.";
    for (group, text) in [("Cozy Bear", REPORT), ("Grey Heron", other)] {
        let own = folder.path().join("reports").join(group);
        fs::create_dir_all(&own).unwrap();
        fs::write(own.join("one.md"), text).unwrap();
        fs::write(own.join(".DS_Store"), "\0").unwrap();
    }
    let trained = run_in(&folder, "train reports --from-scratch --method captain -o baseline", "");
    assert_eq!(trained.code, 0, "{}", trained.err);
    for (text, group) in [(REPORT, "G0016"), (other, "Grey Heron")] {
        assert_eq!(
            run_in(&folder, "rank - --model baseline --format json", text).json()[0]["ranking"][0]
                ["actor"],
            group
        );
    }
}

#[test]
fn a_classifier_is_trained_on_one_s_own_sentences() {
    let folder = TempDir::new().unwrap();
    let table = "Sentence;Technique\r\nthe malware zorped a host;T1113\r\nthe malware quuxed it;T1014\r\nall is well;\r\n";
    let lines = r#"{"text": "zorped the host", "technique": ["Screen Capture"]}"#;
    fs::write(folder.path().join("more.jsonl"), lines).unwrap();
    let trained = run_in(&folder, "train-classifier - more.jsonl --from-scratch -o own", table);
    assert!(trained.err.contains("4 sentences"), "{}", trained.err);
    let read = run_in(
        &folder,
        "read - --classifier own --format json",
        "The backdoor zorped the host, we think.",
    );
    assert_eq!(read.json()[0]["techniques"][0]["id"], "T1113");
    let refused = run_in(
        &folder,
        "train-classifier - --from-scratch -o own",
        &table.replace("T1014", "T9999"),
    );
    assert!(refused.code == 1 && refused.err.contains("line 3: `T9999`"), "{}", refused.err);
}

#[test]
fn a_report_that_quotes_a_sigma_rule_is_still_a_report() {
    let read = run(
        "read - --format json",
        &format!("{REPORT}\ntitle: A hunt\nlogsource:\n  product: windows\n"),
    );
    assert_eq!(read.json()[0]["techniques"][0]["id"], "T1566");
}
