//! The assessment as STIX 2.1: a campaign with what it uses, and a note with the judgement.

use attack_kb::Kind;
use attrib_core::kind;
use serde_json::{Value, json};

use super::Assessment;
use super::words::{Likelihood, percent};
use crate::tlp;

pub(super) fn new_id(kind: &str) -> String {
    format!("{kind}--{}", uuid::Uuid::new_v4())
}

struct Objects {
    all: Vec<Value>,
    now: String,
    markings: Vec<String>,
}

impl Objects {
    /// Adds the common properties, and returns the id.
    fn add(&mut self, kind: &str, mut object: Value) -> String {
        let id = new_id(kind);
        for (key, value) in
            [("type", kind), ("spec_version", "2.1"), ("id", &id), ("created", &self.now)]
        {
            object[key] = value.into();
        }
        if kind != "marking-definition" {
            object["modified"] = self.now.as_str().into();
        }
        if kind != "marking-definition" && !self.markings.is_empty() {
            object["object_marking_refs"] = self.markings.clone().into();
        }
        self.all.push(object);
        id
    }

    fn link(&mut self, source: &str, relation: &str, target: &str, confidence: f64) -> String {
        let mut link =
            json!({"source_ref": source, "relationship_type": relation, "target_ref": target});
        if confidence < 1.0 {
            link["confidence"] = ((confidence * 100.0).floor().max(1.0) as i64).into();
        }
        self.add("relationship", link)
    }
}

/// No attribution is asserted below "likely".
pub(super) fn objects(assessment: &Assessment) -> Vec<Value> {
    let (record, now) = (&assessment.record, format!("{:.3}", jiff::Timestamp::now()));
    let mut objects = Objects {
        all: Vec::new(),
        now,
        markings: Vec::from_iter(record.tlp().and_then(tlp::stix_id)),
    };
    if let Some(marking) = record
        .tlp()
        .filter(|marking| tlp::level(marking).is_none_or(|level| level == "amber+strict"))
    {
        let statement = objects.add("marking-definition", json!({"definition_type": "statement", "definition": {"statement": tlp::banner(marking)}}));
        objects.markings.push(statement);
    }
    let named = |id: &str| {
        let mut object =
            json!({"name": assessment.base.get(id).map_or(id, attack_kb::Entry::name)});
        if assessment.base.get(id).and_then(attack_kb::Entry::url).is_some() {
            object["external_references"] =
                json!([{"source_name": "mitre-attack", "external_id": id}]);
        }
        object
    };
    let campaign =
        objects.add("campaign", json!({"name": record.incident().id().unwrap_or("Incident")}));
    for indicator in record
        .incident()
        .distinct()
        .into_iter()
        .filter(|one| matches!(one.kind(), kind::TECHNIQUE | kind::SOFTWARE))
    {
        let Some(entry) = indicator.text().and_then(|id| assessment.base.get(id)) else { continue };
        let mut object = named(entry.id());
        let kind = match entry.kind() {
            Kind::Technique => "attack-pattern",
            Kind::Tool => "tool",
            _ => {
                object["is_family"] = true.into();
                "malware"
            }
        };
        let used = objects.add(kind, object);
        objects.link(&campaign, "uses", &used, indicator.confidence());
    }
    let ranking = assessment.ranking();
    if let Some(&(leader, probability)) =
        ranking.first().filter(|(_, p)| Likelihood::of(*p) >= Likelihood::Likely)
    {
        let group = objects.add("intrusion-set", named(leader.id()));
        let attribution = objects.link(&campaign, "attributed-to", &group, probability.min(0.999));
        let opinion = if Likelihood::of(probability) >= Likelihood::VeryLikely {
            "strongly-agree"
        } else {
            "agree"
        };
        objects.add("opinion", json!({"opinion": opinion, "explanation": assessment.judgement(), "object_refs": [attribution]}));
    }
    let unknown = assessment
        .opinion()
        .and_then(attrib_core::Opinion::unknown)
        .map(|p| (super::text::NO_KNOWN_GROUP, p));
    let shares = ranking
        .iter()
        .map(|(group, p)| (group.name(), *p))
        .chain(unknown)
        .map(|(name, p)| format!("{name}: {}", percent(p)));
    let content: Vec<String> = [assessment.versions()]
        .into_iter()
        .chain(shares)
        .chain(assessment.notes().map(String::from))
        .collect();
    objects.add("note", json!({"abstract": assessment.judgement(), "content": content.join("\n"), "object_refs": [campaign]}));
    objects.all
}
