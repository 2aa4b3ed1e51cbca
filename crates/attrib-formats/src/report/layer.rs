//! A Navigator layer that shows which techniques support which group.

use attrib_core::kind;
use serde_json::{Value, json};

use super::Assessment;
use super::findings::{NOTICEABLE, findings};
use super::words::{factor, percent};

/// For the three leaders, then for a technique that favours none. They differ in any colour vision.
const COLOURS: [&str; 4] = ["#56b4e9", "#e69f00", "#66c2a5", "#d9d9d9"];

/// A row's colour is the group that it favours most. Its score is its confidence in percent, a whole
/// number because mitreattack-python reads 0.37 as 0.
pub(super) fn of(assessment: &Assessment) -> Value {
    let (incident, leaders) = (assessment.record.incident(), assessment.leaders(3));
    let findings = assessment
        .explanation()
        .map(|explanation| findings(explanation, &leaders))
        .unwrap_or_default();
    let row = |indicator: &attrib_core::Indicator| {
        let support = findings
            .iter()
            .find(|finding| finding.indicator.is_same(indicator))
            .map_or(&[][..], |finding| &finding.support);
        let mut favoured: Vec<usize> =
            (0..support.len()).filter(|&at| support[at] > NOTICEABLE).collect();
        favoured.sort_by(|&a, &b| support[b].total_cmp(&support[a]));
        let words: Vec<String> = favoured
            .iter()
            .map(|&at| format!("{} {}", assessment.name(leaders[at]), factor(support[at])))
            .collect();
        let mut comment = if words.is_empty() {
            "Favours none of the leading groups".to_owned()
        } else {
            format!("Favours {}", words.join(", "))
        };
        if indicator.is_inferred() {
            comment =
                format!("{comment}. Inferred from: {}", indicator.source().unwrap_or_default());
        }
        json!({
            "techniqueID": indicator.text(),
            "score": (indicator.confidence() * 100.0).ceil() as i64,
            "color": COLOURS[favoured.first().copied().unwrap_or(3)],
            "comment": comment,
            "enabled": true,
        })
    };
    let observed: Vec<_> = incident
        .distinct()
        .into_iter()
        .filter(|indicator| indicator.kind() == kind::TECHNIQUE)
        .collect();
    let share = |id: &str| {
        percent(assessment.opinion().and_then(|opinion| opinion.probability(id)).unwrap_or(0.0))
    };
    let labels =
        leaders.iter().map(|id| format!("{} ({})", assessment.name(id), share(id))).zip(COLOURS);
    let legend = labels
        .chain([("None of these".to_owned(), COLOURS[3])])
        .map(|(label, color)| json!({"label": label, "color": color}));
    let release = assessment.base.release();
    let mut versions = json!({"layer": "4.5", "navigator": "5.1.0"});
    if let Some(major) = release.version.as_ref().and_then(|version| version.split('.').next()) {
        versions["attack"] = major.into();
    }
    json!({
        "name": incident.id().unwrap_or("Incident"),
        "description": assessment.judgement(),
        "versions": versions,
        "domain": format!("{}-attack", release.domain().unwrap_or("enterprise")),
        "layout": {"layout": "side", "expandedSubtechniques": "annotated"},
        "techniques": observed.into_iter().map(row).collect::<Value>(),
        "legendItems": legend.collect::<Value>(),
        "metadata": assessment.record.tlp().iter().map(|marking| json!({"name": "TLP", "value": marking})).collect::<Value>(),
    })
}
