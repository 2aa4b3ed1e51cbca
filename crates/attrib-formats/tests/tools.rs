//! The exports of analysts' tools, each with its traps.
#![cfg(test)]

use attack_kb::KnowledgeBase;
use attrib_formats::Record;
use serde_json::{Value, json};

/// Each record as `id year label tlp: indicators`, or its error.
fn outline(file: impl AsRef<[u8]>) -> Vec<String> {
    let shown = |record: Record| {
        let incident = record.incident();
        let facts = [
            incident.id().map(String::from),
            incident.year().map(|year| year.to_string()),
            record.actor().map(String::from),
            record.tlp().map(String::from),
        ];
        let doubted = |one: &attrib_core::Indicator| {
            if one.confidence() < 1.0 {
                format!("{}@{}", one.text().unwrap(), one.confidence())
            } else {
                one.text().unwrap().to_owned()
            }
        };
        format!(
            "{}: {}",
            facts.into_iter().flatten().collect::<Vec<_>>().join(" "),
            incident.indicators().iter().map(doubted).collect::<Vec<_>>().join(" ")
        )
    };
    attrib_formats::read(&KnowledgeBase::embedded(), file.as_ref())
        .map(|record| record.map_or_else(|error| error.to_string(), shown))
        .collect()
}

/// The same on one line and spread out.
fn of_json(value: &Value) -> Vec<String> {
    assert_eq!(outline(value.to_string()), outline(format!("{value:#}")));
    outline(value.to_string())
}

#[test]
fn a_layer_counts_only_annotated_rows() {
    let mut layer = json!({"name": "a", "domain": "enterprise-attack", "versions": {}, "techniques": [
        {"techniqueID": "T1059", "color": "", "showSubtechniques": true},
        {"techniqueID": "T1059.001", "tactic": "execution", "color": "#f00"},
        {"techniqueID": "T1078", "tactic": "persistence"},
        {"techniqueID": "T1078", "tactic": "initial-access", "score": 2, "comment": "unlike T1133"},
        {"techniqueID": "T1005", "score": 0, "comment": "ruled out"},
        {"techniqueID": "T1014", "score": 5, "enabled": false}]});
    assert_eq!(of_json(&json!([layer, layer])), ["a: T1059.001 T1078"; 2]);
    layer["domain"] = "mobile-attack".into();
    assert!(of_json(&layer)[0].contains("`--attack`"));
}

#[test]
fn a_bundle_has_an_incident_for_each_campaign_and_one_for_the_rest() {
    let link = |from, relation, to| json!({"type": "relationship", "id": "relationship--1", "source_ref": from, "relationship_type": relation, "target_ref": to, "confidence": 80});
    let objects = json!([
        {"type": "campaign", "id": "campaign--1", "name": "one", "last_seen": "2024-05-01T00:00:00Z", "object_marking_refs": ["marking-definition--f88d31f6-486f-44da-b317-01333bde0b82"]},
        {"type": "attack-pattern", "id": "attack-pattern--1", "description": "like T1014", "external_references": [{"source_name": "capec", "external_id": "CAPEC-1"}, {"source_name": "mitre-attack", "external_id": "T1005"}]},
        {"type": "attack-pattern", "id": "attack-pattern--2", "name": "PowerShell"},
        {"type": "tool", "id": "tool--1", "name": "ours", "aliases": ["mimikatz"]},
        {"type": "identity", "id": "identity--1", "sectors": ["technology"]},
        {"type": "identity", "id": "identity--2", "sectors": ["energy"], "x_cta_country": ["PL"]},
        {"type": "intrusion-set", "id": "intrusion-set--1", "name": "Cozy Bear"},
        link("campaign--1", "uses", "attack-pattern--1"), link("campaign--1", "targets", "identity--2"), link("campaign--1", "attributed-to", "intrusion-set--1")]);
    for file in [json!({"type": "bundle", "objects": objects}), objects] {
        assert_eq!(
            of_json(&file),
            ["one 2024 G0016 amber: T1005@0.8 energy PL", "G0016 amber: T1059.001 S0002"]
        );
    }
}

#[test]
fn a_flow_keeps_its_order_in_both_forms() {
    let action = |id: &str, technique: Value, next: &[&str]| json!({"type": "attack-action", "id": id, "name": "PowerShell", "technique_id": technique, "effect_refs": next});
    let objects = [
        action("c", "T1005".into(), &[]),
        action("b", Value::Null, &["c"]),
        action("a", "T1190".into(), &["b"]),
        action("d", "1014".into(), &[]),
    ];
    assert_eq!(of_json(&json!({"objects": objects})), [": T1190 T1005"]);

    let mut objects = vec![
        json!({"id": "dynamic_line", "instance": "line", "source": "latch a", "target": "latch b"}),
    ];
    for (name, technique, confidence) in
        [("b", "T1005", "speculative"), ("a", "T1190", "very-probable")]
    {
        objects.push(json!({"id": "action", "instance": name, "properties": [["technique_id", technique], ["confidence", confidence]], "anchors": {"0": format!("anchor {name}")}}));
        objects.push(json!({"id": "vertical_anchor", "instance": format!("anchor {name}"), "latches": [format!("latch {name}")]}));
        objects.push(json!({"id": "generic_latch", "instance": format!("latch {name}")}));
    }
    assert_eq!(
        of_json(&json!({"schema": "attack_flow_v2", "objects": objects})),
        [": T1190@0.9 T1005@0"]
    );
}

#[test]
fn a_misp_event_is_its_own_tags_and_clusters() {
    let tags = |names: &[&str]| names.iter().map(|name| json!({"name": name})).collect::<Value>();
    let event = json!({"info": "e", "date": "2023-02-01",
        "Tag": tags(&["tlp:green", "misp-galaxy:threat-actor=\"APT 28\"", "misp-galaxy:mitre-course-of-action=\"Rootkit Mitigation - T1014\""]),
        "Galaxy": [{"GalaxyCluster": [{"type": "mitre-attack-pattern", "value": "PowerShell - T1086", "description": "T1005"}]}],
        "Object": [{"Attribute": [{"Tag": tags(&["misp-galaxy:mitre-tool=\"Mimikatz - S0002\""])}]}],
        "RelatedEvent": [{"Event": {"Tag": tags(&["misp-galaxy:mitre-attack-pattern=\"Rootkit - T1014\""])}}]});
    for file in [json!({"response": [{"Event": event}]}), json!([{"Event": event}]), event] {
        assert_eq!(of_json(&file), ["e 2023 G0007 green: T1059.001 S0002"]);
    }
}

#[test]
fn a_sigma_rule_is_its_tags() {
    let rule = "title: r\ndescription: not attack.t1014\ntags: [attack.stealth, attack.t1059.001, attack.s0002, attack.g0010]\ndetection:\n  tags:\n    - attack.t1005\n";
    assert_eq!(outline(rule), ["r G0010: T1059.001 S0002"]);
    assert!(outline(format!("{rule}x: [")).concat().contains("broken YAML"));
}

#[test]
fn a_file_of_alerts_is_one_incident_without_the_false_positives() {
    let alerts = [
        json!({"timestamp": "2025-01-01T10:00:00", "rule": {"description": "not T1014"}}),
        json!({"rule": {"mitre": {"id": ["T1110"], "technique": ["Rootkit"]}}}),
        json!({"hits": {"hits": [{"_source": {"kibana.alert.rule.threat": [{"technique": [{"id": "T1059", "subtechnique": [{"id": "T1059.001"}]}]}]}}]}}),
        json!({"threat.technique.id": "T1485", "kibana": {"alert": {"workflow_tags": ["False Positive"]}}}),
        json!({"value": [{"mitreTechniques": ["T1005"]}, {"mitreTechniques": ["T1490"], "classification": "falsePositive"}]}),
        json!({"properties": {"additionalData": {"techniques": ["T1110", "T1190"]}}}),
    ];
    let wanted = ["2025: T1110 T1059 T1059.001 T1005 T1190"];
    assert_eq!(of_json(&json!(alerts)), wanted);
    assert_eq!(outline(alerts.map(|alert| format!("{alert}\n")).concat().repeat(100)), wanted);
}

/// A clean table as spreadsheets and people save it.
fn dresses(clean: &str) -> Vec<Vec<u8>> {
    let (header, rows) = clean.split_once('\n').unwrap();
    let texts = [
        clean.to_owned(),
        clean.replace(',', ";"),
        clean.replace(',', "\t"),
        clean.replace(',', " , "),
        format!("\u{FEFF}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        format!("Techniques seen, by case,,\n\n{}\n,,\n\n{rows}\n\n", header.to_uppercase()),
        format!("{clean}\n{header}"),
    ];
    let wide = format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    texts.into_iter().map(String::into_bytes).chain([wide]).collect()
}

#[test]
fn a_table_has_an_incident_a_row_or_a_technique_a_row() {
    for (clean, wanted) in [
        (
            "id,year,techniques,software,actor\na,2024,T1005 T1190,Mimikatz,APT28\nb,2025,t1014,,",
            &["a 2024 G0007: T1005 T1190 S0002", "b 2025: T1014"][..],
        ),
        (
            "Case,Technique ID,Technique,Confidence\na,T1005,Whatever,80%\nb,T1014,Rootkit,\na,T1190,,high",
            &["a: T1005@0.8 T1190@0.85", "b: T1014"],
        ),
        (
            "id,technique,description\n1,T1005,unlike T1190\n2,T1014,see T1485\n3,T1005,T1490",
            &[": T1005 T1014"],
        ),
        ("Title,ID,Use\nRootkit,T1014,x\nLocal data,T1005,y", &[": T1014 T1005"]),
        ("host,technique name\nx,PowerShell\ny,Rootkit", &[": T1059.001 T1014"]),
    ] {
        for file in dresses(clean) {
            assert_eq!(outline(&file), wanted, "{:?}", String::from_utf8_lossy(&file));
        }
    }
}

#[test]
fn a_broken_row_names_its_line() {
    for end in ["\n", "\r\n"] {
        let rows = [
            "id,techniques,confidence",
            "a,T1005,1",
            "",
            "b,T1005,7",
            "c,T1005,1",
            "d,\"T1005,1",
            "e,T1014,1",
        ];
        let found = outline(rows.join(end));
        assert!(
            found[1].starts_with("line 4: `7` is no confidence")
                && found[2] == "c: T1005"
                && found[3].starts_with("line 6: a quotation mark"),
            "{found:?}"
        );
    }
}

#[test]
fn a_report_is_its_ids_and_a_page_its_visible_text() {
    let report = "# PowerShell\nTLP:AMBER\nThe intruders, whom we do not name, came in through a server that had not been patched (T1190).\n\nRootkit\n\n\
        They then read what they could find on its disks, as in [this](https://attack.mitre.org/techniques/T1566/001/).\n- Mimikatz";
    assert_eq!(outline(report), ["amber: T1190 T1566.001 S0002"]);
    let page = "<!DOCTYPE html><script>let a = '<b>T1014';</script><h1>Rootkit</h1><ul><li><a href='https://attack.mitre.org/techniques/T1059/001/'>PowerShell</a><li>Mimi<b>katz</b></ul>";
    assert_eq!(outline(page), [": T1059.001 S0002"]);
}

#[test]
fn what_we_cannot_read_says_what_it_looked_like() {
    for (file, likeness) in [
        (&b"\x1F\x8B\x08"[..], "gzip"),
        (b"PK\x03\x04 cut short", "zip archive"),
        (br#"{"a": 1, "b": 2}"#, "the keys `a, b`"),
        (b"<?xml version='1.0'?><a/>", "XML"),
    ] {
        let message = outline(file).concat();
        assert!(message.contains(likeness) && message.contains("Navigator layers"), "{message}");
    }
}

#[test]
fn tables_as_analysts_lay_them_out() {
    for (table, expected) in [
        (
            "Technique,Sub-technique\nT1059,T1059.001\nT1105,-\nT1486,N/A\n",
            &[": T1059 T1059.001 T1105 T1486"][..],
        ),
        ("Handling: TLP:RED,\nTechnique,Name\nT1105,x\n", &["red: T1105"]),
        ("Technique,Name\nT1105,x\nTLP: AMBER + STRICT,\n", &["amber+strict: T1105"]),
        ("Technique,Classification\nT1105,TLP:GREEN\n", &["green: T1105"]),
        (
            "Case Ref,TTPs,Tools Used,Victim Industry,Target Country\nc1,T1105,PsExec,Energy,UK\n",
            &["c1: T1105 S0029 energy GB"],
        ),
        ("Tactic,Techniques\nExecution,\"T1059, T1204\"\nImpact,T1486\n", &[": T1059 T1204 T1486"]),
        ("Technique ID,Technique Name\nT1105,x\nT1486,y\n,Phishing\n", &[": T1105 T1486 T1566"]),
        ("Type,Value\ntechnique,T1105\ntool,PsExec\nip,192.0.2.1\n", &[": T1105 S0029"]),
        ("Technique,Note\nT1105,x\nT1486,y\nTool,Note\n", &[": T1105 T1486"]),
        ("Technique,Observed,Confidence\nT1105,Yes,n/a\nT1486,No,high\n", &[": T1105"]),
        ("case,T1105,T1486\na,1,0\nb,,x\n", &["a: T1105", "b: T1486"]),
    ] {
        assert_eq!(outline(table), expected, "{table}");
    }
}

#[test]
fn lists_as_analysts_write_them() {
    for (list, expected) in [
        ("**TLP:** RED\nT1105", "red: T1105"),
        (
            "T1059\\.001 T1566[.]002 **T1003**.001 T1547. 001",
            ": T1059.001 T1566.002 T1003.001 T1547.001",
        ),
        ("T1059.001/.003 & .005", ": T1059.001 T1059.003 T1059.005"),
        ("T1105\n# T1486 not seen", ": T1105"),
        ("Tools: Mimikatz, [AdFind](https://example.org/)", ": S0002 S0552"),
        ("- [x] PsExec\n- [ ] T1486", ": S0029"),
    ] {
        assert_eq!(outline(list), [expected], "{list}");
    }
}

#[test]
fn log_analytics_rows_are_alerts() {
    let alert =
        json!({"AlertName": "a", "Techniques": "[\"T1059\"]", "SubTechniques": "[\"T1059.001\"]"});
    let incident =
        json!({"AdditionalData": "{\"techniques\":[\"T1486\"]}", "TimeGenerated": "2025-02-03"});
    assert_eq!(of_json(&json!([alert, incident])), ["2025: T1059.001 T1059 T1486"]);
}
