//! MISP events.

use attrib_core::{Indicator, kind};
use serde_json::Value;

use super::json::{items, string};
use crate::draft::Draft;

pub(super) fn parse(file: &Value) -> Vec<Draft> {
    let wrapped = items(file.get("response").unwrap_or(file));
    wrapped
        .iter()
        .flat_map(|wrapper| items(wrapper.get("Event").unwrap_or(wrapper)))
        .map(event)
        .collect()
}

fn event(event: &Value) -> Draft {
    let mut draft = Draft::named(event["info"].as_str());
    draft.date(string(&event["date"]));
    // Not `RelatedEvent`, which is someone else's incident.
    let owners = [event].into_iter().chain(items(&event["Object"]));
    let attributes = owners
        .flat_map(|owner| items(&owner["Attribute"]))
        .filter(|attribute| attribute["deleted"] != true);
    for tagged in [event].into_iter().chain(attributes) {
        for name in items(&tagged["Tag"]).iter().map(|tag| string(&tag["name"])) {
            match name.strip_prefix("misp-galaxy:").and_then(|rest| rest.split_once('=')) {
                Some((galaxy, value)) => add(&mut draft, galaxy, value.trim_matches('"')),
                None if name.to_lowercase().starts_with("tlp:") => {
                    crate::tlp::find(name).iter().for_each(|level| draft.mark(level))
                }
                None => {}
            }
        }
        for galaxy in items(&tagged["Galaxy"]) {
            for cluster in items(&galaxy["GalaxyCluster"]) {
                add(
                    &mut draft,
                    string(cluster.get("type").unwrap_or(&galaxy["type"])),
                    string(&cluster["value"]),
                );
            }
        }
    }
    draft
}

/// ATT&CK's clusters are called "Name - id".
fn add(draft: &mut Draft, galaxy: &str, value: &str) {
    let is_mitre = |kind| galaxy.starts_with("mitre-") && galaxy.ends_with(kind);
    let id = value
        .rsplit_once(" - ")
        .map(|(_, id)| id.trim())
        .filter(|id| attack_kb::find_ids(id).next().is_some())
        .unwrap_or(value);
    if is_mitre("attack-pattern") || is_mitre("-techniques") {
        draft.indicators.push(Indicator::technique(id));
    } else if is_mitre("malware")
        || is_mitre("tool")
        || is_mitre("software")
        || ["tool", "malpedia", "ransomware", "rat", "backdoor"].contains(&galaxy)
    {
        draft.indicators.push(Indicator::software(id));
    } else if is_mitre("intrusion-set")
        || ["threat-actor", "microsoft-activity-group"].contains(&galaxy)
    {
        draft.labels.push(id.to_owned());
    } else if galaxy == "sector" {
        draft.indicators.push(Indicator::new(kind::SECTOR, value));
    }
}
