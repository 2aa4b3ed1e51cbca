//! The knowledge base. Downloads are from a server that the test starts.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{run, run_in};

/// A bundle in which every group uses a technique of its own.
fn bundle(domain: &str, modified: &str) -> String {
    let object = |kind: &str, id: String| {
        json!({"type": kind, "id": id, "name": id, "modified": modified, "external_references": [{"source_name": "mitre-attack", "external_id": id}],
        "kill_chain_phases": [{"phase_name": "impair-process-control"}]})
    };
    let groups = (100..300).flat_map(|n| {
        let uses = json!({"type": "relationship", "relationship_type": "uses", "source_ref": format!("G0{n}"), "target_ref": format!("T0{n}")});
        [object("intrusion-set", format!("G0{n}")), object("attack-pattern", format!("T0{n}")), uses]
    });
    json!({"objects": groups.chain([object("x-mitre-matrix", format!("{domain}-attack"))]).collect::<Value>()}).to_string()
}

/// Answers one request, and returns the address.
fn serve(status: &'static str, body: String, stated_length: usize) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
        _ = write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {stated_length}\r\n\r\n{body}");
    });
    address
}

#[test]
fn an_update_is_checked_before_it_replaces_anything() {
    let folder = TempDir::new().unwrap();
    let update = |status, body: String, more: usize| {
        run_in(
            &folder,
            &format!("kb update --url {}", serve(status, body.clone(), body.len() + more)),
            "",
        )
    };
    for year in ["2098", "2099"] {
        let ran = update("200 OK", bundle("enterprise", &format!("{year}-01-01")), 0);
        assert_eq!(ran.code, 0, "{}", ran.err);
    }
    for (ran, cause) in [
        (update("404 Not Found", String::new(), 0), "404"),
        (update("200 OK", bundle("enterprise", "2099-02-02"), 10), "download failed"),
        (update("200 OK", "<html>Sign in".to_owned(), 0), "not a STIX bundle"),
        (update("200 OK", bundle("enterprise", "2020-01-01"), 0), "older"),
        (update("200 OK", bundle("ics", "2099-02-02"), 0), "another domain"),
    ] {
        assert!(ran.code == 1 && ran.err.contains(cause), "{}", ran.err);
    }
    assert_eq!(run_in(&folder, "kb info --format json", "").json()[0]["modified"], "2099-01-01");
    assert_eq!(std::fs::read_dir(folder.path().join("data")).unwrap().count(), 1);
}

#[test]
fn another_domain_works_through_its_bundle() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("ics"), bundle("ics", "2025-01-01")).unwrap();
    let layer = r#"{"domain": "ics-attack", "techniques": [{"techniqueID": "T0123", "score": 1}]}"#;
    for method in ["default", "captain"] {
        assert_eq!(
            run_in(&folder, &format!("rank - --attack ics --format json --method {method}"), layer)
                .json()[0]["ranking"][0]["actor"],
            "G0123"
        );
    }
    assert!(
        run_in(&folder, "rank - --attack ics --format layer", layer).out.contains("ics-attack")
    );
}

#[test]
fn anything_is_found_by_any_name_and_groups_compare() {
    assert_eq!(run("kb show cozy-bear --format json", "").json()[0]["id"], "G0016");
    assert_eq!(run("kb show Carbanak --format json", "").json().len(), 2);
    assert!(run("kb show Mimikats", "").err.contains("the nearest is Mimikatz"));
    let compared = &run("kb compare APT28 APT29 --format json", "").json()[0];
    let has = |list: &str, id: &str| {
        compared[list].as_array().unwrap().iter().any(|entry| entry["id"] == id)
    };
    assert!(has("both", "S0002") && has("only_second", "S0514") && !has("only_first", "S0002"));
    assert!(run("completions bash", "").out.contains("--merge"));
}
