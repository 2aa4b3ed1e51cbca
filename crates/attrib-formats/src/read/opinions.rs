//! Opinions made elsewhere: `{"id": …, "opinions": {"dns": {"A": 0.7, "B": 0.3}, …}}`.

use std::collections::{BTreeMap, BTreeSet};

use attack_kb::quoted;
use attrib_core::{Candidates, Opinion};

use super::json::{Fault, Field, entries};
use super::{Content, Part};
use crate::Error;

/// How far from 1 an opinion may sum without a note.
const ROUNDING: f64 = 0.011;

/// What an opinion means by not mentioning a candidate that another does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Missing {
    /// That is unclear, so the record is refused.
    #[default]
    Refuse,
    /// It rules the candidate out.
    Zero,
    /// It knows nothing of the candidate, who gets the mean of its probabilities.
    Mean,
}

/// Several attributors' opinions of one incident.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OpinionRecord {
    /// The incident's id.
    pub id: Option<String>,
    /// The opinions by name, over the same candidates. Those given as `null` or `{}` abstained,
    /// and are not here.
    pub opinions: Vec<(String, Opinion)>,
    /// What was changed or not understood.
    pub notes: Vec<String>,
    /// The line on which the record starts.
    pub line: usize,
}

impl Part {
    /// Reads the part as opinions to pool.
    ///
    /// # Errors
    /// If it has another form, or an opinion is no distribution.
    pub fn opinions(&self, missing: Missing) -> Result<OpinionRecord, Error> {
        let (Content::Json(json), Some(line)) = (&self.content, self.line) else {
            return Err(Error::File(
                r#"expected JSON, such as {"opinions": {"dns": {"A": 0.7, "B": 0.3}}}"#.to_owned(),
            ));
        };
        parse(json, line, missing).map_err(|fault| self.locate(fault))
    }
}

fn parse(json: &str, line: usize, missing: Missing) -> Result<OpinionRecord, Fault> {
    let mut record = OpinionRecord { id: None, opinions: Vec::new(), notes: Vec::new(), line };
    let mut members = None;
    for (key, value) in &entries(json)? {
        let field = Field { key, value };
        match key.trim().to_lowercase().as_str() {
            "id" if field.is_null() => {}
            "id" => record.id = Some(field.text()?.into_owned()),
            "opinions" if field.is_object() => members = Some(entries(value.get())?),
            "opinions" => return Err(field.wrong("an object with one opinion for each attributor")),
            _ => record
                .notes
                .push(format!("the key {} is not recognised, and was ignored", quoted(key))),
        }
    }
    let mut tables = Vec::new();
    for (name, value) in members.ok_or_else(|| "there is no key `opinions`".to_owned())? {
        let table = probabilities(Field { key: &name, value })?;
        tables.extend((!table.is_empty()).then_some((name, table)));
    }
    let ids: BTreeSet<&String> = tables.iter().flat_map(|(_, table)| table.keys()).collect();
    if ids.is_empty() {
        return Ok(record);
    }
    let candidates = Candidates::new(ids.iter().map(|id| id.as_str()))?;
    for (name, table) in &tables {
        let total: f64 = table.values().sum();
        let probability = |id: &&String| match (table.get(*id), missing) {
            (Some(given), _) => Ok(*given),
            (None, Missing::Zero) => Ok(0.0),
            (None, Missing::Mean) => Ok(total / table.len() as f64),
            (None, Missing::Refuse) => Err(format!(
                "{} has no probability for {}: give one, or say what that means with `--missing zero` or `--missing mean`",
                quoted(name),
                quoted(id)
            )),
        };
        let weights = ids.iter().map(probability).collect::<Result<Vec<f64>, _>>()?;
        let opinion =
            Opinion::from_weights(&candidates, weights).map_err(|error| error.within(name))?;
        if (total - 1.0).abs() > ROUNDING {
            record.notes.push(format!("{} sums to {total:.3}, and was scaled to 1", quoted(name)));
        }
        record.opinions.push((name.to_string(), opinion));
    }
    Ok(record)
}

fn probabilities(opinion: Field<'_>) -> Result<BTreeMap<String, f64>, Fault> {
    if opinion.is_null() {
        return Ok(BTreeMap::new());
    }
    if !opinion.is_object() {
        return Err(opinion.wrong("an object with a probability for each candidate"));
    }
    let all = entries(opinion.value.get())?;
    all.iter()
        .map(|(key, value)| Ok((key.to_string(), Field { key, value }.parse("a probability")?)))
        .collect()
}
