//! The JSON result.

use attrib_core::{Explanation, Opinion, Sensitivity};
use serde::{Serialize, Serializer};

use super::Assessment;

#[derive(Serialize)]
struct Outcome<'a> {
    id: Option<&'a str>,
    ranking: Vec<Ranked<'a>>,
    unknown: Option<f64>,
    notes: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tlp: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<&'a Explanation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sensitivity: Option<&'a Sensitivity>,
}

#[derive(Serialize)]
struct Ranked<'a> {
    actor: &'a str,
    name: &'a str,
    probability: f64,
}

impl Serialize for Assessment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let ranking = self.ranking().into_iter();
        Outcome {
            id: self.record.incident().id(),
            ranking: ranking
                .map(|(c, probability)| Ranked { actor: c.id(), name: c.name(), probability })
                .collect(),
            unknown: self.opinion().and_then(Opinion::unknown),
            notes: self.notes().collect(),
            tlp: self.record.tlp(),
            explanation: self.explanation(),
            sensitivity: self.sensitivity(),
        }
        .serialize(serializer)
    }
}
