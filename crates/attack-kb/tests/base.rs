//! Reading bundles, and finding things in the embedded base.
#![cfg(test)]

use std::io::Write;

use attack_kb::{Error, Kind, KnowledgeBase, Lookup};
use attrib_core::{Incident, Indicator};
use serde_json::{Value, json};

fn object(kind: &str, id: &str) -> Value {
    let reference = json!([{"source_name": "capec", "external_id": "CAPEC-1"}, {"source_name": "mitre-attack", "external_id": id}]);
    json!({"type": kind, "id": format!("{}{id}", if kind == "course-of-action" { "old" } else { "" }), "name": format!("name of {id}"), "external_references": reference})
}

fn with(mut object: Value, key: &str, value: Value) -> Value {
    object[key] = value;
    object
}

fn link(from: &str, relation: &str, to: &str) -> Value {
    json!({"type": "relationship", "id": "r", "source_ref": from, "relationship_type": relation, "target_ref": to})
}

fn bundle() -> Vec<u8> {
    let revoked = |id| with(object("attack-pattern", id), "revoked", json!(true));
    let blog =
        json!([{"source_name": "Blog 2019", "description": "Lab (EU). (2021, May 3). Title."}]);
    let objects = [
        object("course-of-action", "T1003"),
        object("intrusion-set", "G0001"),
        object("campaign", "C0001"),
        object("malware", "S0001"),
        object("attack-pattern", "T1003"),
        revoked("T1001"),
        revoked("T1002"),
        revoked("T1008"),
        revoked("T1009"),
        link("T1001", "revoked-by", "T1002"),
        link("T1002", "revoked-by", "T1003"),
        link("T1008", "revoked-by", "T1009"),
        link("T1009", "revoked-by", "T1008"),
        link("C0001", "attributed-to", "G0001"),
        with(link("G0001", "uses", "T1003"), "external_references", blog.clone()),
        with(link("C0001", "uses", "S0001"), "external_references", blog),
        with(
            link("G0001", "uses", "S0001"),
            "description",
            json!("(Citation: Talk 2017 June 2018)(Citation: Cut sho..."),
        ),
        link("C0001", "uses", "T1001"),
    ];
    serde_json::to_vec(&json!({"type": "bundle", "objects": objects})).unwrap()
}

#[test]
fn reports_gather_links_by_citation() {
    let reports = KnowledgeBase::from_bundle(&bundle()).unwrap().reports();
    let summary = |incident: &Incident| {
        let ids: Vec<&str> = incident.indicators().iter().filter_map(Indicator::text).collect();
        format!("{} {:?} {}", incident.id().unwrap(), incident.year(), ids.join(","))
    };
    assert_eq!(
        reports.iter().map(|report| summary(report.incident())).collect::<Vec<_>>(),
        [
            "Blog 2019 Some(2021) S0001,T1003",
            "Talk 2017 June 2018 Some(2018) S0001",
            "ATT&CK's page on name of C0001 None T1003"
        ]
    );
    assert!(reports.iter().all(|report| report.actor() == "G0001"));
}

#[test]
fn revocations_are_followed_to_the_end_and_cycles_end() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&bundle()).unwrap();
    let base = KnowledgeBase::from_bundle(&gzip.finish().unwrap()).unwrap();
    assert_eq!(
        base.lookup("T1001", &[Kind::Technique]),
        Lookup::Revoked(base.get("T1003").unwrap())
    );
    assert!(matches!(base.lookup("T1008", &[Kind::Technique]), Lookup::Retired(_)));
}

#[test]
fn other_files_are_refused() {
    assert!(matches!(KnowledgeBase::from_bundle(b"{\"objects\": []}"), Err(Error::NotAttack)));
    assert!(matches!(KnowledgeBase::from_bundle(&bundle()[..200]), Err(Error::Syntax(_))));
    assert!(matches!(KnowledgeBase::from_bundle(&[0x1F, 0x8B, 0, 0]), Err(Error::Gzip(_))));
    let mut stored = serde_json::to_value(KnowledgeBase::from_bundle(&bundle()).unwrap()).unwrap();
    stored["entries"] = json!([]);
    assert!(serde_json::from_value::<KnowledgeBase>(stored).is_err());
}

#[test]
fn the_snapshot_is_small_and_names_its_release() {
    assert!(include_bytes!("../data/enterprise.bin").len() < 2_000_000);
    assert_eq!(KnowledgeBase::embedded().release().to_string(), "Enterprise ATT&CK 18.1");
}

#[test]
fn names_are_forgiving_but_never_guessed() {
    let base = KnowledgeBase::embedded();
    let id = |text, kinds: &[Kind]| base.lookup(text, kinds).entry().map(attack_kb::Entry::id);
    assert_eq!(id("apt-28", &[Kind::Group]), Some("G0007"));
    assert_eq!(id(" t1059.001: PowerShell", &[Kind::Technique]), Some("T1059.001"));
    assert_eq!(id("Phishing: Spearphishing Link", &[Kind::Technique]), Some("T1566.002"));
    assert_eq!(id("T9000", Kind::SOFTWARE), Some("S0098"));
    assert_eq!(id("Carbanak", Kind::SOFTWARE), Some("S0030"));
    for (text, kinds) in [
        ("UAC-0056", &[Kind::Group][..]),
        ("Carbanak", &[Kind::Group, Kind::Malware]),
        ("Spearphishing Link", &[Kind::Technique]),
    ] {
        assert!(matches!(base.lookup(text, kinds), Lookup::Ambiguous(_)), "{text}");
    }
}

#[test]
fn every_change_to_an_incident_is_noted() {
    let doubted = Indicator::technique("T1562.001").with_confidence(0.5).unwrap();
    let rest = ["T1685", "T1064", "T1059.999", "Mimikatz"].map(Indicator::technique);
    let (incident, notes) =
        KnowledgeBase::embedded().resolve(&[doubted].into_iter().chain(rest).collect());
    assert_eq!(incident.indicators(), [Indicator::technique("T1562.001")]);
    for (note, expected) in
        notes.iter().zip(["newer than", "no successor", "nearest is Command", "is the tool"])
    {
        assert!(note.contains(expected), "{note}");
    }
    assert_eq!(notes.len(), 4);
}

#[test]
fn private_entries_are_found_like_any_other() {
    let base =
        KnowledgeBase::embedded().extended([(Kind::Group, "Grey Heron", "Grey Heron")]).unwrap();
    let group = base.lookup("grey-heron", &[Kind::Group]).entry().unwrap();
    assert_eq!((group.id(), group.url()), ("Grey Heron", None));
    assert!(base.extended([(Kind::Group, "G0007", "Mine")]).is_err());
}
