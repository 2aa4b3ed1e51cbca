//! Labelled sentences, to train a classifier on.

use std::io::Read;

use attrib_text::{Example, Extractor};

use super::json::{Fault, Field, entries};
use super::{Content, Part, Parts};
use crate::{Error, Row, Table, source};

const TEXT: &[&str] = &["text", "sentence"];
const LABELS: &[&str] = &["technique", "techniques", "techniqueid", "label", "labels"];
const EXPECTED: &str = "expected a table or JSON objects with `text` and `technique`";

/// Reads a table, or JSON objects, with `text` (or `sentence`) and `technique` (or `techniques`, `label`,
/// `labels`): any number of ids or names. A sentence with no label, or with `none`, is an example of no technique.
pub fn read_examples(extractor: &Extractor, source: impl Read) -> Vec<Result<Example, Error>> {
    let bytes = match source::whole(Vec::new(), source) {
        Ok(bytes) => bytes,
        Err(error) => return vec![Err(error)],
    };
    let columns = |header: &Row| header.find(TEXT).zip(header.find(LABELS));
    let table = Table::read(&bytes[..], |header, _| columns(header).is_some());
    if let Ok(Some(table)) = table
        && let Some((text, labels)) = columns(table.header())
    {
        let example = |row: Row| {
            let example = extractor.example(row.cell(text), items(row.cell(labels)));
            example.map_err(|error| Error::Record { line: row.line(), cause: error.to_string() })
        };
        return table.map(|row| example(row?)).collect();
    }
    let example = |part: Part| match &part.content {
        Content::Json(json) => of_json(extractor, json).map_err(|fault| part.locate(fault)),
        _ => Err(Error::File(EXPECTED.to_owned())),
    };
    Parts::new(&bytes[..]).map(|part| example(part?)).collect()
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ';'])
        .map(super::text::bare)
        .filter(|item| !(item.is_empty() || item.eq_ignore_ascii_case("none")))
}

fn of_json(extractor: &Extractor, json: &str) -> Result<Example, Fault> {
    let entries = entries(json)?;
    let find = |names: &[&str]| {
        let found = entries.iter().find(|(key, _)| names.contains(&key.to_lowercase().as_str()));
        found.map(|(key, value)| Field { key, value }).ok_or_else(|| EXPECTED.to_owned())
    };
    let labels: Vec<_> = find(LABELS)?.items()?.map(Field::text).collect::<Result<_, _>>()?;
    Ok(extractor.example(&find(TEXT)?.text()?, labels.iter().flat_map(|list| items(list)))?)
}
