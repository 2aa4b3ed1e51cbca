//! Threat analysis on the embedded base.
#![cfg(test)]

use attrib::Situation;
use attrib::delp3e::{Context, Evidence, Method, Model, Network};
use attrib::kb::{Capec, KnowledgeBase};

const AZORULT: &str = r#"pos_threat("T1134", "S0344")"#;

fn ask(situation: &str, capec: Option<&Capec>, query: &str) -> String {
    let program =
        situation.parse::<Situation>().unwrap().program(&KnowledgeBase::embedded(), capec);
    let (model, query) = match program {
        Ok(program) => (Model::new(program, Network::default()).unwrap(), query.parse().unwrap()),
        Err(error) => return error.to_string(),
    };
    model.intervals(&[query], &Evidence::default(), Method::Compile, &Context::default()).unwrap()
        [0]
    .to_string()
}

#[test]
fn a_mitigation_lowers_a_threat_and_what_is_unrelated_changes_nothing() {
    for (more, interval) in [
        ("", "[0.5, 1]"),
        ("mitigations.M1026 = 0.6", "[0.2, 0.7]"),
        ("mitigations.M1026 = 0.6\nmitigations.M1018 = 0.5", "[0.1, 0.6]"),
        ("mitigations.M1026 = 0.6\ngroups.APT29 = 0.9", "[0.2, 0.7]"),
        ("mitigations.'Data Backup' = 1", "[0.5, 1]"),
        ("platforms = ['linux']", "[0, 0]"),
    ] {
        assert_eq!(ask(&format!("groups.TA505 = 0.5\n{more}"), None, AZORULT), interval, "{more}");
    }
}

#[test]
fn capec_and_cwe_lead_from_techniques_to_vulnerabilities() {
    let bundle = |likelihood| {
        format!(
            r#"{{"objects": [{{"x_capec_status": "Stable", "x_capec_likelihood_of_attack": "{likelihood}",
        "external_references": [{{"source_name": "capec", "external_id": "CAPEC-1"}},
        {{"source_name": "cwe", "external_id": "CWE-7"}}, {{"source_name": "ATTACK", "external_id": "T1134.002"}}]}}]}}"#
        )
    };
    let list = "CWE-ID,Observed Examples\n7,::REFERENCE:CVE-2000-0001:DESCRIPTION:text::,";
    let [high, low] = ["High", "Low"].map(|value| {
        Capec::from_bundle(bundle(value).as_bytes()).unwrap().with_cwe_list(list).unwrap()
    });
    let ask = |capec, query| ask("groups.TA505 = 0.5", Some(capec), query);
    assert_eq!(ask(&high, r#"intensify_mit("M1026")"#), "[0.5, 1]");
    assert_eq!(ask(&low, r#"intensify_mit("M1026")"#), "[0, 1]");
    assert_eq!(ask(&low, r#"cwe_observed("T1134", "CVE-2000-0001")"#), "[1, 1]");
}

#[test]
fn a_slip_in_the_situation_is_named() {
    for (situation, cause) in [
        ("groups.TA50 = 0.5", "the nearest is"),
        ("groups.TA505 = 50", "from 0 to 1"),
        ("groups.APT29 = 1\ngroups.G0016 = 0", "listed twice"),
        ("platforms = ['Windos']", "choose from"),
    ] {
        assert!(ask(situation, None, AZORULT).contains(cause), "{situation}");
    }
}
