//! The JSON form in which the authors of DeLP3E publish annotated programs.

use attrib_core::Interval;
use serde::Deserialize;

use crate::{Belief, Error, Formula, Literal, Program, Rule};

#[derive(Deserialize)]
struct File {
    #[serde(rename = "randomVar", alias = "predicates")]
    events: Vec<serde_json::Value>,
    /// Each clause with its annotation.
    af: Vec<(String, String)>,
}

impl Program {
    /// Reads a program's text, or the DeLP3E authors' JSON: events under `randomVar` or `predicates`, and clauses with
    /// their annotations under `af`. That form has no probabilities, so each event gets the belief ½.
    ///
    /// # Errors
    /// If it has neither form, or a clause or an annotation cannot be read.
    pub fn from_either_form(text: &str) -> Result<Self, Error> {
        if !text.trim_start().starts_with('{') {
            return text.parse();
        }
        let file: File = serde_json::from_str(text).map_err(|error| {
            Error::Invalid(format!("not an annotated program in JSON: {error}"))
        })?;
        let half = Interval::new(0.5, 0.5)?;
        let belief = |event: &serde_json::Value| {
            let name = event.as_str().map_or_else(|| event.to_string(), String::from);
            Belief::new(
                name.parse().unwrap_or_else(|_| Formula::event(&Literal::new(&name, []))),
                half,
            )
        };
        let rule = |(at, (clause, annotation)): (usize, &(String, String))| {
            let rule = clause
                .parse::<Rule>()
                .and_then(|rule| Ok(rule.with_annotation(annotation.parse()?)));
            rule.map_err(|error| Error::Invalid(format!("entry {} of `af`, {error}", at + 1)))
        };
        Ok(file
            .af
            .iter()
            .enumerate()
            .map(rule)
            .collect::<Result<Self, _>>()?
            .with_beliefs(file.events.iter().map(belief)))
    }
}
