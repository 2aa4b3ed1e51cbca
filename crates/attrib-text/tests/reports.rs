//! Reports, as a reader would understand them.
#![cfg(test)]

use attack_kb::KnowledgeBase;
use attrib_core::Context;
use attrib_text::{Extractor, Finding, LinearClassifier, SentenceClassifier, mask, sentences};
use proptest::prelude::*;

fn extractor() -> Extractor {
    Extractor::new(&KnowledgeBase::embedded())
}

fn ids(findings: &[Finding<'_>]) -> Vec<String> {
    findings.iter().map(|finding| finding.entry.id().to_owned()).collect()
}

fn software(text: &str) -> Vec<String> {
    extractor().software(text).iter().map(|finding| finding.entry.name().to_owned()).collect()
}

#[test]
fn each_step_of_a_sentence_is_found_with_its_place() {
    let text = "Summary\n\nThe attackers sent spearphishing emails with an attachment, dumped credentials \
        from LSASS memory, and captured screenshots.";
    let extractor = extractor();
    let findings = extractor.findings(text).unwrap();
    for id in ["T1566", "T1003", "T1113"] {
        assert!(ids(&findings).contains(&id.to_owned()), "{id}: {findings:?}");
    }
    assert!(findings.iter().all(|own| own.position == (9..text.len()) && own.confidence < 1.0));
}

#[test]
fn a_group_s_name_changes_nothing() {
    let extractor = extractor();
    let read = |name: &str| {
        let text = format!("{name} used a keylogger. The malware of {name} deleted its files.");
        let findings = extractor.findings(&text).unwrap();
        (ids(&findings), findings.iter().map(|own| own.confidence).collect::<Vec<_>>())
    };
    assert!(!read("").0.is_empty());
    for name in
        ["APT29", "Cozy Bear", "Carbanak", "Sandworm", "Cobalt Group", "Magic Hound", "sofacy"]
    {
        assert_eq!(read(name), read(""), "{name}");
    }
    assert_eq!(ids(&extractor.namesakes("The Carbanak backdoor ran.")), ["S0030"]);
}

#[test]
fn other_prose_yields_nothing() {
    let extractor = extractor();
    for text in [
        "Whisk the eggs, then hide the pan under a cloth. Collect the crumbs and transfer them to a net.",
        "Download the installer, run the PowerShell script and create a scheduled task for the backup.",
        "The attacker broke through the defence, and the keeper was the victim of a fine header.",
    ] {
        assert_eq!(extractor.findings(text).unwrap(), [], "{text}");
    }
}

#[test]
fn denials_and_advice_are_not_evidence() {
    let text = "We found no evidence that the malware captured screenshots. We recommend hunting for Mimikatz.";
    assert_eq!(extractor().findings(text).unwrap(), []);
}

#[test]
fn software_needs_more_the_commoner_its_name() {
    assert_eq!(
        software("They ran mimikatz.exe and a CobaltStrike beacon"),
        ["Mimikatz", "Cobalt Strike"]
    );
    assert_eq!(software("It called at.exe, net user and cmd /c"), ["Net", "cmd", "at"]);
    assert_eq!(
        software("The Royal ransomware followed after they deployed Empire."),
        ["Empire", "Royal"]
    );
    for text in [
        "At noon the net result was a ping from the .NET user at /tmp",
        "The Royal Navy of the Empire used Kevin's anchor",
        "Unlike Emotet, it is at https://example.org/mimikatz",
    ] {
        assert_eq!(software(text), [""; 0], "{text}");
    }
}

#[test]
fn indicators_are_masked_and_files_are_not() {
    let hash = "ab12".repeat(16);
    assert_eq!(
        mask(&format!(
            "({hash}) CVE-2021-44228, a[@]bad[.]example, bad.com; [x](https://a.b/c) run.ps1 HKLM\\a.com ASP.NET"
        )),
        "(filehash) cve, mailaddress, fqdn; [x](url) run.ps1 HKLM\\a.com ASP.NET"
    );
}

#[test]
fn a_trained_classifier_survives_its_file_and_damage_is_noticed() {
    let extractor = extractor();
    let examples = [("it grabbed the zorp", "T1113"), ("it hid a quux", "Rootkit")]
        .map(|(text, technique)| extractor.example(text, [technique]).unwrap());
    let mut file =
        LinearClassifier::train(&examples, &Context::default()).unwrap().to_bytes().unwrap();
    let guesses =
        LinearClassifier::from_bytes(&file).unwrap().classify(&["grabbing zorps"]).unwrap();
    assert_eq!(guesses.iter().map(|guess| &*guess.technique).collect::<Vec<_>>(), ["T1113"]);
    file[40] ^= 1;
    assert!(LinearClassifier::from_bytes(&file).unwrap_err().to_string().contains("damaged"));
    assert!(extractor.example("text", ["T9999"]).is_err());
}

#[test]
fn the_embedded_classifier_is_small() {
    assert!(LinearClassifier::embedded().to_bytes().unwrap().len() < 1_500_000);
}

proptest! {
    #[test]
    fn sentences_lose_nothing_and_no_text_is_too_odd(text in "([a-c.!\"”é#|:/@ \n\r-]|\\[\\.\\]|APT1|net|://){0,80}") {
        let kept = |text: &str| text.split_whitespace().collect::<String>();
        prop_assert_eq!(kept(&sentences(&text).collect::<String>()), kept(&text));
        let extractor = extractor();
        for finding in [extractor.techniques(&text)?, extractor.software(&text)].concat() {
            prop_assert_eq!(&text[finding.position], finding.sentence);
        }
    }
}

#[test]
fn what_is_denied_or_advised_is_no_evidence() {
    for text in [
        "Mimikatz was not used.",
        "The following were not observed:\n\n- Mimikatz\n\n- WellMess",
        "Not seen: Mimikatz and WellMess.",
        "Recommendations\n\n- Watch for Mimikatz\n- Hunt for WellMess on every server of yours.",
        "## Mitigations\n### Tools\nWatch for Mimikatz.",
    ] {
        assert_eq!(software(&format!("{text}\n\n# Next\nThey ran PsExec.")), ["PsExec"], "{text}");
    }
    for text in [
        "The EDR did not stop them from running Mimikatz.",
        "Tools that were not seen before:\n- Mimikatz",
        "They ran Mimikatz, which was not observed in other cases.",
        "Not observed:\n- WellMess\n\nThey ran Mimikatz.",
        "Recommendations\nSummary\nThey ran Mimikatz.",
        "The Clop gang ran Mimikatz.",
    ] {
        assert_eq!(software(text), ["Mimikatz"], "{text}");
    }
}

#[test]
fn a_name_may_be_wrapped_in_a_narrow_column() {
    assert_eq!(software("Then they downloaded Cobalt\nStrike from a server."), ["Cobalt Strike"]);
}
