//! STIX 2.0 and 2.1.

use attack_kb::{Kind, KnowledgeBase, find_ids};
use attrib_core::{Indicator, kind};
use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::json::{Fault, items, string, strings};
use crate::draft::Draft;
use crate::tlp;

struct Bundle<'a> {
    base: &'a KnowledgeBase,
    by_id: HashMap<&'a str, &'a Value>,
    /// By their source and their type.
    relationships: HashMap<(&'a str, &'a str), Vec<&'a Value>>,
}

pub(super) fn parse(base: &KnowledgeBase, objects: &[Value]) -> Result<Vec<Draft>, Fault> {
    let objects: Vec<&Value> = objects.iter().filter(|object| object["revoked"] != true).collect();
    let of_type = |types: &'static [&str]| {
        objects.iter().copied().filter(|object| types.contains(&string(&object["type"])))
    };
    if of_type(&["x-mitre-matrix"]).next().is_some() {
        return Err("this is ATT&CK itself, and no incident; give it with `--attack`"
            .to_owned()
            .into());
    }
    let mut bundle = Bundle {
        base,
        by_id: objects.iter().map(|object| (string(&object["id"]), *object)).collect(),
        relationships: HashMap::default(),
    };
    for link in of_type(&["relationship"]) {
        bundle
            .relationships
            .entry((string(&link["source_ref"]), string(&link["relationship_type"])))
            .or_default()
            .push(link);
    }

    let (mut drafts, mut reached) = (Vec::new(), HashSet::default());
    let is_flow = of_type(&["attack-action"]).next().is_some();
    for object in of_type(&["campaign", "incident"]).filter(|_| !is_flow) {
        drafts.push(bundle.incident(object, &mut reached));
    }
    // Where a bundle says what was used, a technique that it only mitigates was not.
    let targets = |relation| -> HashSet<&str> {
        of_type(&["relationship"])
            .filter(|link| link["relationship_type"] == relation)
            .map(|link| string(&link["target_ref"]))
            .collect()
    };
    let used = targets("uses");
    if used.iter().any(|id| id.starts_with("attack-pattern")) {
        reached.extend(targets("mitigates").difference(&used));
    }
    let mut rest = if is_flow { super::flow::of_stix(&objects) } else { Draft::default() };
    let evidence = of_type(if is_flow {
        &["malware", "tool"]
    } else {
        &["attack-pattern", "malware", "tool"]
    });
    rest.indicators.extend(
        evidence
            .filter(|object| !reached.contains(string(&object["id"])))
            .filter_map(|object| bundle.indicator(object)),
    );
    if let Some(report) = of_type(&["report"]).next().filter(|_| !is_flow) {
        rest.id = report["name"].as_str().map(String::from);
        rest.date(string(&report["published"]));
    }
    for (types, what) in [(&["report"], "reports"), (&["intrusion-set"], "intrusion sets")] {
        if let count @ 2.. = of_type(types).count() {
            rest.notes.push(format!(
                "the bundle has {count} {what}; what no campaign uses is taken as one incident"
            ));
        }
    }
    if drafts.is_empty() || !rest.indicators.is_empty() {
        drafts.push(rest);
    }

    // A bundle about one group is about that group throughout.
    let groups =
        [&["intrusion-set"], &["threat-actor"]].map(|types| of_type(types).collect::<Vec<_>>());
    let only = groups
        .iter()
        .find(|all| !all.is_empty())
        .filter(|all| all.len() == 1)
        .map(|all| bundle.label(all[0]));
    let markings: HashSet<&str> = objects.iter().flat_map(|object| marking_refs(object)).collect();
    let levels: Vec<&str> = markings.into_iter().flat_map(|id| bundle.levels(id)).collect();
    for draft in &mut drafts {
        draft.labels.extend(only.clone().filter(|_| draft.labels.is_empty()));
        levels.iter().for_each(|level| draft.mark(level));
    }
    Ok(drafts)
}

fn marking_refs(object: &Value) -> impl Iterator<Item = &str> {
    let granular =
        items(&object["granular_markings"]).iter().map(|marking| string(&marking["marking_ref"]));
    strings(&object["object_marking_refs"]).chain(granular)
}

/// The ATT&CK id that an object claims. Its first reference may be CAPEC's.
fn attack_id(object: &Value) -> Option<&str> {
    let references = items(&object["external_references"])
        .iter()
        .filter(|reference| string(&reference["source_name"]).to_lowercase().starts_with("mitre"));
    let claimed = [&object["x_mitre_id"]]
        .into_iter()
        .chain(references.flat_map(|reference| [&reference["external_id"], &reference["url"]]));
    claimed.map(string).find(|text| find_ids(text).next().is_some())
}

impl<'a> Bundle<'a> {
    /// The objects that `start` reaches through relationships of one type, each with the link to it.
    fn reach(&self, start: &'a Value, relation: &'a str) -> Vec<(&'a Value, &'a Value)> {
        let (mut found, mut seen, mut next) =
            (vec![(start, &Value::Null)], HashSet::from_iter([string(&start["id"])]), 0);
        while let Some(&(object, _)) = found.get(next) {
            let links =
                self.relationships.get(&(string(&object["id"]), relation)).into_iter().flatten();
            let new = links.filter(|link| seen.insert(string(&link["target_ref"])));
            found.extend(
                new.filter_map(|link| Some((*self.by_id.get(string(&link["target_ref"]))?, *link))),
            );
            next += 1;
        }
        found.split_off(1)
    }

    fn incident(&self, object: &'a Value, reached: &mut HashSet<&'a str>) -> Draft {
        let mut draft = Draft::named(object["name"].as_str());
        _ = draft.date(string(&object["last_seen"])) || draft.date(string(&object["first_seen"]));
        for (used, link) in self.reach(object, "uses") {
            reached.insert(string(&used["id"]));
            let confidence = link["confidence"]
                .as_f64()
                .map_or(1.0, |percent| percent.clamp(0.0, 100.0) / 100.0);
            draft.indicators.extend(
                self.indicator(used)
                    .and_then(|indicator| indicator.with_confidence(confidence).ok()),
            );
        }
        for (victim, _) in self.reach(object, "targets") {
            draft.indicators.extend(
                strings(&victim["sectors"]).map(|sector| Indicator::new(kind::SECTOR, sector)),
            );
            let places = self
                .reach(victim, "located-at")
                .into_iter()
                .map(|(place, _)| place)
                .chain([victim]);
            let countries = places.flat_map(|place| {
                strings(&place["country"]).chain(strings(&place["x_cta_country"]))
            });
            draft
                .indicators
                .extend(countries.map(|country| Indicator::new(kind::COUNTRY, country)));
        }
        let blamed = self.reach(object, "attributed-to");
        let sets = ["intrusion-set", "threat-actor"].map(|own| {
            blamed
                .iter()
                .filter(|(group, _)| group["type"] == own)
                .map(|(group, _)| self.label(group))
                .collect::<Vec<_>>()
        });
        draft.labels = sets.into_iter().find(|labels| !labels.is_empty()).unwrap_or_default();
        draft
    }

    fn indicator(&self, object: &Value) -> Option<Indicator> {
        match string(&object["type"]) {
            "attack-pattern" => {
                Some(Indicator::technique(self.known_as(object, &[Kind::Technique])))
            }
            "malware" | "tool" => Some(Indicator::software(self.known_as(object, Kind::SOFTWARE))),
            _ => None,
        }
    }

    fn label(&self, group: &Value) -> String {
        self.known_as(group, &[Kind::Group]).to_owned()
    }

    /// Its ATT&CK id, or else the first of its names that the base knows, or else its name.
    fn known_as<'b>(&self, object: &'b Value, kinds: &[Kind]) -> &'b str {
        let mut names = ["name", "aliases", "x_mitre_aliases"]
            .into_iter()
            .flat_map(|key| strings(&object[key]));
        let known = || names.find(|name| self.base.lookup(name, kinds).entry().is_some());
        attack_id(object).or_else(known).unwrap_or(string(&object["name"]))
    }

    fn levels(&self, marking: &str) -> Vec<&'static str> {
        let Some(definition) =
            self.by_id.get(marking).filter(|_| tlp::of_stix_id(marking).is_none())
        else {
            return Vec::from_iter(tlp::of_stix_id(marking));
        };
        tlp::find(&format!(
            "{} {} tlp:{}",
            definition["name"],
            definition["definition"],
            string(&definition["definition"]["tlp"])
        ))
    }
}
