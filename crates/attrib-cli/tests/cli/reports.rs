//! The forms in which a ranking is written.

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{run, run_in};

const EXAMPLE: &str = include_str!("../../../attrib/examples/incident.json");

#[test]
fn a_layer_and_a_bundle_read_back_as_the_incident() {
    let marked = EXAMPLE.replacen('{', r#"{"tlp": "amber+strict","#, 1);
    let given = &run("read - --format json", &marked).json()[0];
    for (format, keys) in [
        ("layer", &["id", "techniques", "tlp"][..]),
        ("stix", &["id", "techniques", "software", "tlp"]),
    ] {
        let written = run(&format!("rank - --format {format}"), &marked.repeat(2)).out;
        let read = run("read - --format json", &written).json();
        assert!(read.len() == 2 && keys.iter().all(|key| read[1][key] == given[key]), "{read:?}");
    }
}

#[test]
fn stix_asserts_no_attribution_below_likely() {
    let has_attribution = |incident| {
        let bundle: Value =
            serde_json::from_str(&run("rank - --format stix", incident).out).unwrap();
        bundle["objects"]
            .as_array()
            .unwrap()
            .iter()
            .any(|object| object["relationship_type"] == "attributed-to")
    };
    assert_eq!([EXAMPLE, "T1005"].map(has_attribution), [true, false]);
}

#[test]
fn a_users_text_stays_text() {
    let incident = r#"{"id": "=cmd()|<script>[a](b)", "techniques": ["T1005", "<script>"]}"#;
    let written = |format| run(&format!("rank - --top 1 --format {format}"), incident).out;
    assert!(
        written("csv").lines().skip(1).all(|row| row.starts_with("'=cmd()"))
            && written("csv").lines().count() == 3
    );
    assert!(written("html").contains("&lt;script&gt;") && !written("html").contains("<script"));
    assert!(
        written("markdown").contains(r"\|\<script\>\[a\](b)")
            && !written("markdown").contains("<script>")
    );
    assert_eq!(run("kb info --format html", "").code, 2);
}

#[test]
fn files_merge_into_one_incident_or_keep_their_names() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("a"), "TLP:RED\nT1005\nT1190").unwrap();
    std::fs::write(
        folder.path().join("b"),
        r#"{"techniques": ["T1190", "T1014"], "tlp": "green"}"#,
    )
    .unwrap();
    let merged = run_in(&folder, "read a b --merge --format json", "").json();
    assert_eq!(
        (merged.len(), &merged[0]["techniques"], &merged[0]["tlp"]),
        (1, &["T1005", "T1190", "T1014"].into(), &"red".into())
    );
    assert_eq!(run_in(&folder, "read a b --format json", "").json()[0]["id"], "a");
    assert_eq!(run_in(&folder, "rank a absent --merge", "").out, "");
    assert_eq!(run_in(&folder, "evaluate a --actor APT28 --format json", "").code, 0);
}
