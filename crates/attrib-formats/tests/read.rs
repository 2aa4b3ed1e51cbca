//! Files as people save them.
#![cfg(test)]

use attack_kb::KnowledgeBase;
use attrib_core::Indicator;
use attrib_formats::{Error, Missing, Parts, Record};

fn read(bytes: impl AsRef<[u8]>) -> Vec<Result<Record, Error>> {
    attrib_formats::read(&KnowledgeBase::embedded(), bytes.as_ref()).collect()
}

/// Each record's ids, or its error.
fn outline(bytes: impl AsRef<[u8]>) -> Vec<String> {
    let ids = |r: Record| {
        r.incident().indicators().iter().filter_map(Indicator::text).collect::<Vec<_>>().join(" ")
    };
    read(bytes)
        .into_iter()
        .map(|result| result.map_or_else(|error| error.to_string(), ids))
        .collect()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn one_incident_reads_the_same_in_every_dress() {
    for text in [
        r#"{"techniques": ["T1566.002", "T1059.001"], "software": ["S0002"]}"#,
        "\u{FEFF}\r\n{\r\n\"Techniques\": [\r\n{\"id\": \"t1566.002\"},\r\n\"PowerShell\"],\r\n\"SOFTWARE\": \"mimikatz\"}\r\n",
        r#"[{"techniques": "T1566.002; T1059.001", "software": [" Mimikatz ", null], "year": "2026", "id": 7}]"#,
        "T1566.002\nT1059.001\nMimikatz",
        "# Seen on Monday\r\n\r\n- t1566.002 Spearphishing Link\r\n- PowerShell\r\n2. \"MIMIKATZ\"\r\n",
        "T1566.002,Phishing,Spearphishing Link\rT1059.001\tPowerShell\rS0002;;",
        r#"["T1566.002", "T1059.001", "Mimikatz"]"#,
        "https://attack.mitre.org/techniques/T1566/002/ T1059.001 T1059.001, Mimikatz",
    ] {
        for bytes in [text.as_bytes().to_vec(), utf16(text.trim_start_matches('\u{FEFF}'))] {
            assert_eq!(outline(&bytes), ["T1566.002 T1059.001 S0002"], "{text}");
            assert_eq!(read(&bytes)[0].as_ref().unwrap().notes(), [""; 0], "{text}");
        }
    }
}

#[test]
fn a_broken_record_names_its_line_and_the_rest_go_on() {
    let good = r#"{"techniques": ["T1005"]}"#;
    let results = outline(format!("{{\"techniques\": [\n{good}\n\n{{\"year\": 26}}\n{good}"));
    assert!(results[0].starts_with("line 1: broken JSON"), "{results:?}");
    assert!(results[2].starts_with("line 4: `year` must be a year"), "{results:?}");
    assert_eq!([&results[1], &results[3]], ["T1005"; 2]);

    let results = outline(format!(
        "[\n {good},\n {{\"software\": [{{\"id\": \"S0002\", \"confidence\": 80}}]}},\n 5, {good}]"
    ));
    assert!(results[1].starts_with("line 3: the confidence"), "{results:?}");
    assert!(results[2].starts_with("line 4:") && results[3] == "T1005", "{results:?}");
}

#[test]
fn what_cannot_be_read_says_why() {
    for (bytes, cause) in [
        (&b" \n"[..], "nothing in it"),
        (b"\x7FELF\0\0", "not text"),
        (b"T1005\ncaf\xE9", "line 2: the text is neither"),
        (b"{\"techniques\": [\"T1005\"], \"techniques\": []}", "appears twice"),
        (b"{\n \"id\": \"a\"\n \"year\": 2020\n}", "line 3: broken JSON"),
    ] {
        assert!(outline(bytes)[0].contains(cause), "{:?}", outline(bytes));
    }
    assert!(outline(format!("{{\"x\": {}", "[".repeat(100_000)))[0].contains("broken JSON"));
}

#[test]
fn a_group_in_a_list_is_a_label_and_an_ambiguous_name_is_left_out() {
    let record = read("Fancy Bear\nCarbanak\nT1059.01").remove(0).unwrap();
    assert_eq!((record.actor(), record.incident().indicators().len()), (Some("G0007"), 0));
    assert!(
        record.notes()[0].contains("the group Carbanak (G0008) or the malware Carbanak (S0030)")
    );
    assert!(record.notes()[1].contains("T1059.01"));
}

#[test]
fn what_is_written_reads_back_unchanged() {
    let given = r#"{"id": "a", "year": 2026, "ordered": true, "actor": "Cozy Bear", "tlp": "amber", "owner": "me",
        "techniques": ["T1073", {"id": "T1005", "confidence": 0.5, "tactic": "Collection", "source": "EDR"}, "T1073"],
        "sectors": ["Financial Services"], "countries": ["pl"], "indicators": [{"kind": "hour", "value": 3}]}"#;
    let first = serde_json::to_string(&read(given).remove(0).unwrap()).unwrap();
    assert!(
        first.contains(
            r#""techniques":["T1574.001",{"id":"T1005","confidence":0.5,"tactic":"collection""#
        ),
        "{first}"
    );
    assert!(first.contains("G0016") && first.contains("`owner` is not recognised"));
    assert_eq!(serde_json::to_string(&read(&first).remove(0).unwrap()).unwrap(), first);
}

#[test]
fn an_unmentioned_candidate_is_never_guessed() {
    let json = r#"{"opinions": {"dns": {"A": 0.75, "B": 0.25}, "tls": {"A": 1}, "mail": null}}"#;
    let part = Parts::new(json.as_bytes()).next().unwrap().unwrap();
    assert!(
        part.opinions(Missing::Refuse)
            .unwrap_err()
            .to_string()
            .contains("`tls` has no probability for `B`")
    );
    let tls = |missing| part.opinions(missing).unwrap().opinions[1].1.probabilities().to_vec();
    assert_eq!((tls(Missing::Zero), tls(Missing::Mean)), (vec![1.0, 0.0], vec![0.5, 0.5]));
}

#[test]
fn a_list_loses_nothing_in_silence() {
    for (text, ids, note) in [
        ("T1566.002 WellMess and Mimikatz", "T1566.002 S0514 S0002", None),
        ("T1003-001 T1547 .001  # but not T1490", "T1003.001 T1547.001", None),
        ("T1059.001/003", "", Some("T1059.001.003")),
        ("T1003.001 was done by running Mimikatz", "T1003.001", Some("Mimikatz (S0002)")),
    ] {
        assert_eq!(outline(text), [ids]);
        let notes = read(text).remove(0).unwrap().notes().concat();
        assert!(note.map_or(notes.is_empty(), |note| notes.contains(note)), "{text}: {notes}");
    }
    assert!(
        outline("# export\n{\"techniques\": [\"T1005\"]}")[0].starts_with("line 2: this is JSON")
    );
}

#[test]
fn strange_values_are_noted() {
    let json = r#"{"tlp": "purple", "sectors": ["enrgy"], "techniques": [{"id": "T1005", "tactic": "colection"}]}"#;
    assert_eq!(read(json)[0].as_ref().unwrap().notes().len(), 3);
}

#[test]
fn a_verdict_a_denial_and_the_end_of_a_sentence_are_not_listed() {
    let prose = "It was T1190 that they used, and this is the report.\n";
    for rest in [
        "| Threat actor | Akira |",
        "Not observed:\n- T1003\n- Mimikatz",
        "Every user now has to keep clear of\nCalendar",
    ] {
        assert_eq!(outline(format!("{prose}{rest}")), ["T1190"], "{rest}");
    }
    assert_eq!(outline("# Mimikatz not found\nT1190\n# Not observed\nT1003"), ["T1190"]);
}
