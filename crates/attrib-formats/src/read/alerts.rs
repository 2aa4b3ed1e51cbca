//! Alerts of Elastic, Wazuh, Sentinel and Defender.

use attrib_core::Indicator;
use serde_json::Value;

use crate::draft::Draft;
use crate::table::key;

/// The ends of the paths that matter, in the form in which column names are compared, since exports
/// to CSV have the same ones. Keys may be nested or dotted.
pub(super) const TECHNIQUES: [&str; 10] = [
    "threattechniqueid",
    "threattechniquesubtechniqueid",
    "threatsubtechniqueid",
    "rulemitreid",
    "additionaldatatechniques",
    "additionaldatasubtechniques",
    "propertiestechniques",
    "propertiessubtechniques",
    "mitretechniques",
    "attacktechniques",
];
const SOFTWARE: [&str; 3] = ["threatsoftwareid", "threatsoftwarename", "threatfamilyname"];
const TIMES: [&str; 6] = [
    "timestamp",
    "fieldstimestamp",
    "timegenerated",
    "firstactivitydatetime",
    "propertiesfirstactivitytimeutc",
    "firsteventtime",
];
pub(super) const VERDICTS: [&str; 3] = ["classification", "workflowreason", "workflowtags"];

/// Where an API's answer, or an incident, keeps its alerts.
const LISTS: [&str; 4] = ["/value", "/alerts", "/hits/hits", "/data/affected_items"];

pub(super) fn is_false_positive(verdict: &str) -> bool {
    key(verdict).starts_with("falsepositive")
}

pub(super) fn parse(alert: &Value) -> Draft {
    let lists: Vec<&Value> = LISTS
        .iter()
        .filter_map(|path| alert.pointer(path))
        .filter(|list| list.is_array())
        .collect();
    let (mut draft, mut is_false) = (Draft::default(), false);
    walk(alert.get("_source").unwrap_or(alert), &mut String::new(), &lists, &mut |path, text| {
        let is = |ends: &[&str]| ends.iter().any(|end| path.ends_with(end));
        if is(&TECHNIQUES) || matches!(path, "techniques" | "subtechniques") {
            draft
                .indicators
                .extend(super::sheet::items(text).iter().map(|id| Indicator::technique(id)));
        } else if is(&SOFTWARE) {
            draft.indicators.push(Indicator::software(text));
        } else if TIMES.contains(&path) {
            draft.date(text);
        }
        is_false |= is(&VERDICTS) && is_false_positive(text);
    });
    if is_false {
        return Draft {
            notes: vec!["left out: alerts that were closed as false positives".to_owned()],
            ..Draft::default()
        };
    }
    lists
        .iter()
        .filter_map(|list| list.as_array())
        .flatten()
        .for_each(|inner| draft.absorb(parse(inner)));
    draft
}

/// Visits each string with its path. The parser has limited the depth.
fn walk(value: &Value, path: &mut String, skipped: &[&Value], visit: &mut impl FnMut(&str, &str)) {
    match value {
        _ if skipped.iter().any(|list| std::ptr::eq(*list, value)) => {}
        // Log Analytics exports this object as text.
        Value::String(text) if path == "additionaldata" => serde_json::from_str(text)
            .iter()
            .filter(|inner: &&Value| inner.is_object())
            .for_each(|inner| walk(inner, path, &[], visit)),
        Value::String(text) if !text.trim().is_empty() => visit(path, text.trim()),
        Value::Array(items) => items.iter().for_each(|item| walk(item, path, skipped, visit)),
        Value::Object(entries) => {
            for (name, inner) in entries {
                let length = path.len();
                path.push_str(&key(name));
                walk(inner, path, skipped, visit);
                path.truncate(length);
            }
        }
        _ => {}
    }
}
