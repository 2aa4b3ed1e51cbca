//! ATT&CK Navigator layers, 3.0 to 4.5.

use attack_kb::{KnowledgeBase, quoted};
use attrib_core::Indicator;
use serde_json::Value;

use super::json::{Fault, items, string};
use crate::draft::Draft;

pub(super) fn parse(base: &KnowledgeBase, layer: &Value) -> Result<Draft, Fault> {
    let (domain, own) = (string(&layer["domain"]).to_lowercase(), base.release().domain());
    if let Some(own) = own.filter(|own| !domain.is_empty() && !domain.contains(own)) {
        return Err(format!("the layer is for {}, and the base is {own} ATT&CK; give that domain's bundle with `--attack`", quoted(&domain)).into());
    }
    let mut draft = Draft::named(layer["name"].as_str());
    for entry in items(&layer["metadata"])
        .iter()
        .filter(|entry| string(&entry["name"]).eq_ignore_ascii_case("tlp"))
    {
        draft.mark(string(&entry["value"]));
    }
    let rows = items(&layer["techniques"]);
    draft.indicators.extend(
        rows.iter()
            .filter(|row| is_observed(row))
            .map(|row| Indicator::technique(string(&row["techniqueID"]))),
    );
    if draft.indicators.is_empty() && !rows.is_empty() {
        draft
            .notes
            .push("no row of the layer has a score above 0, a colour or a comment".to_owned());
    }
    Ok(draft)
}

/// Navigator also writes rows that only hold a parent open.
fn is_observed(row: &Value) -> bool {
    let score = row["score"].as_f64().or_else(|| string(&row["score"]).parse().ok());
    let is_marked = ["color", "comment"].iter().any(|key| !string(&row[key]).is_empty());
    row["enabled"] != false && score.map_or(is_marked, |score| score > 0.0)
}
