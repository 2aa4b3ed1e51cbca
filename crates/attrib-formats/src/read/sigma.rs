//! Sigma rules. A file of several is one incident.

use attrib_core::Indicator;
use saphyr_parser::{Event, Parser};

use super::json::Fault;
use crate::draft::Draft;

pub(super) fn is_rule(text: &str) -> bool {
    let has = |keys: &[&str]| text.lines().any(|line| keys.iter().any(|key| line.starts_with(key)));
    // A report may quote a rule. One stray line is only a slip in a rule.
    let is_key = |line: &str| line.split_once(':').is_some_and(|(key, _)| !key.contains(' '));
    let is_prose = |line: &&str| line.starts_with(char::is_alphanumeric) && !is_key(line);
    has(&["title:"])
        && has(&["detection:", "logsource:", "correlation:"])
        && text.lines().filter(is_prose).nth(1).is_none()
}

/// Reads events, and builds no tree, so that aliases cannot multiply.
pub(super) fn parse(text: &str) -> Result<Draft, Fault> {
    let (mut draft, mut depth, mut key) = (Draft::default(), 0, None::<String>);
    for event in Parser::new_from_str(text) {
        let (event, _) = event.map_err(|error| Fault {
            line: error.marker().line(),
            cause: format!("a Sigma rule with broken YAML: {}", error.info()),
        })?;
        match (&event, key.as_deref()) {
            (Event::MappingStart(..) | Event::SequenceStart(..), _) => depth += 1,
            (Event::MappingEnd | Event::SequenceEnd, _) => depth -= 1,
            (Event::Scalar(name, ..), None) if depth == 1 => {
                key = Some(name.to_string());
                continue;
            }
            (Event::Scalar(title, ..), Some("title")) => {
                draft.id = draft.id.or(Some(title.trim().to_owned()))
            }
            (Event::Scalar(date, ..), Some("date")) => _ = draft.date(date),
            (Event::Scalar(tag, ..), Some("tags")) => add(&mut draft, &tag.trim().to_uppercase()),
            _ => {}
        }
        if depth <= 1 {
            key = None;
        }
    }
    Ok(draft)
}

fn add(draft: &mut Draft, tag: &str) {
    match tag.split_once('.').map(|(space, name)| (space, name, name.as_bytes())) {
        Some(("ATTACK", id, [b'T', b'0'..=b'9', ..])) => {
            draft.indicators.push(Indicator::technique(id))
        }
        Some(("ATTACK", id, [b'S', b'0'..=b'9', ..])) => {
            draft.indicators.push(Indicator::software(id))
        }
        Some(("ATTACK", id, [b'G', b'0'..=b'9', ..])) => draft.labels.push(id.to_owned()),
        Some(("TLP", level, _)) => draft.mark(&level.to_lowercase().replace('-', "+")),
        _ => {}
    }
}
