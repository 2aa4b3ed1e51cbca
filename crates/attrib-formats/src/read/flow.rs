//! Attack Flow, as STIX and as its builder's `.afb`.

use std::collections::BTreeSet;

use attack_kb::{find_ids, quoted};
use attrib_core::Indicator;
use foldhash::HashMap;
use serde_json::{Map, Value};

use super::json::{items, string, strings};
use crate::draft::Draft;

/// Attack Flow's words for confidence, in percent.
const CONFIDENCE: [(&str, f64); 7] = [
    ("speculative", 0.0),
    ("verydoubtful", 10.0),
    ("doubtful", 30.0),
    ("evenodds", 50.0),
    ("probable", 70.0),
    ("veryprobable", 90.0),
    ("certain", 100.0),
];

pub(super) fn of_stix(objects: &[&Value]) -> Draft {
    let flow = objects.iter().find(|object| object["type"] == "attack-flow");
    let mut draft = Draft::named(flow.and_then(|flow| flow["name"].as_str()));
    let places: HashMap<&str, usize> =
        objects.iter().map(|object| string(&object["id"])).zip(0..).collect();
    let mut edges = Vec::new();
    for (at, object) in objects.iter().enumerate() {
        let effects = ["effect_refs", "on_true_refs", "on_false_refs"]
            .into_iter()
            .flat_map(|key| strings(&object[key]));
        edges.extend(effects.filter_map(|id| Some((at, *places.get(id)?))));
    }
    for action in in_order(objects.len(), &edges)
        .into_iter()
        .map(|at| objects[at])
        .filter(|object| object["type"] == "attack-action")
    {
        add_action(&mut draft, action);
    }
    draft
}

/// Blocks own anchors, anchors own latches, and lines run between latches. Older files call all of
/// those `children`, and an object's kind its `template`.
pub(super) fn of_builder(file: &Value) -> Draft {
    let objects = items(&file["objects"]);
    let is_old = objects.iter().any(|object| object.get("template").is_some());
    let (kind_key, id_key) = if is_old { ("template", "id") } else { ("id", "instance") };
    let places: HashMap<&str, usize> =
        objects.iter().map(|object| string(&object[id_key])).zip(0..).collect();
    let (mut owners, mut lines) = (HashMap::default(), Vec::new());
    for (at, object) in objects.iter().enumerate() {
        let (kind, children) = (string(&object[kind_key]), items(&object["children"]));
        if kind.contains("line")
            && !kind.contains("handle")
            && !kind.contains("source")
            && !kind.contains("target")
        {
            lines.push([
                children.first().unwrap_or(&object["source"]),
                children.last().unwrap_or(&object["target"]),
            ]);
        } else if kind != "flow" {
            let anchors = object["anchors"].as_object().into_iter().flat_map(Map::values);
            owners.extend(
                anchors
                    .chain(items(&object["latches"]))
                    .chain(children)
                    .filter_map(|id| Some((*places.get(string(id))?, at))),
            );
        }
    }
    let block = |latch: &Value| owners.get(owners.get(places.get(string(latch))?)?).copied();
    let edges: Vec<_> =
        lines.iter().filter_map(|[from, to]| Some((block(from)?, block(to)?))).collect();

    let mut draft = Draft::default();
    for object in in_order(objects.len(), &edges).into_iter().map(|at| &objects[at]) {
        let properties = properties(&object["properties"]);
        let name = string(&properties["name"]);
        match string(&object[kind_key]) {
            "action" => add_action(&mut draft, &properties),
            _ if name.is_empty() => {}
            "flow" => draft.id = Some(name.to_owned()),
            "malware" | "tool" => draft.indicators.push(Indicator::software(name)),
            "threat_actor" | "intrusion_set" => draft.labels.push(name.to_owned()),
            _ => {}
        }
    }
    draft
}

/// `[key, value]` pairs as an object.
fn properties(pairs: &Value) -> Value {
    if pairs.is_object() {
        return pairs.clone();
    }
    items(pairs).iter().map(|pair| (string(&pair[0]), pair[1].clone())).collect()
}

fn add_action(draft: &mut Draft, action: &Value) {
    draft.is_ordered = true;
    draft.date(string(&action["execution_start"]));
    let chosen = properties(&action["ttp"]);
    let id = string(action.get("technique_id").unwrap_or(&chosen["technique"]));
    if find_ids(id).next().is_none_or(|(place, _)| place.len() < id.len()) {
        let fault = if id.is_empty() {
            "no technique id".to_owned()
        } else {
            format!("the malformed technique id {}", quoted(id))
        };
        return draft
            .notes
            .push(format!("left out: the action {} has {fault}", quoted(string(&action["name"]))));
    }
    let word = crate::table::key(string(&action["confidence"]));
    let percent = action["confidence"]
        .as_f64()
        .or_else(|| CONFIDENCE.iter().find(|(own, _)| *own == word).map(|(_, percent)| *percent));
    draft.indicators.extend(
        Indicator::technique(id)
            .with_confidence(percent.unwrap_or(100.0).clamp(0.0, 100.0) / 100.0),
    );
}

/// Each node after those that lead to it, and otherwise in the file's order, which also breaks cycles.
fn in_order(count: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let (mut waiting, mut effects) = (vec![0; count], vec![Vec::new(); count]);
    for &(from, to) in edges {
        waiting[to] += 1;
        effects[from].push(to);
    }
    let mut left: BTreeSet<(bool, usize)> =
        (0..count).map(|node| (waiting[node] > 0, node)).collect();
    let next = || {
        let (_, node) = left.pop_first()?;
        for &effect in &effects[node] {
            waiting[effect] -= 1;
            if waiting[effect] == 0 && left.remove(&(true, effect)) {
                left.insert((false, effect));
            }
        }
        Some(node)
    };
    std::iter::from_fn(next).collect()
}
