//! Readers. A source is first cut into [`Part`]s, which can then be parsed on any thread.

mod incident;
mod json;
mod list;
mod opinions;
mod parts;

use std::io::Read;

use attack_kb::KnowledgeBase;

pub use self::opinions::{Missing, OpinionRecord};
pub use self::parts::Parts;
use crate::{Error, Record};

/// Reads every incident of a source, whose format is recognised by its content. After a broken
/// record the rest are still read.
pub fn read<'a>(
    base: &'a KnowledgeBase,
    source: impl Read + 'a,
) -> impl Iterator<Item = Result<Record, Error>> + 'a {
    Parts::new(source)
        .flat_map(|part| part.map_or_else(|error| vec![Err(error)], |part| part.records(base)))
}

/// A piece of a source that can be parsed by itself: one JSON value, or a whole document.
#[derive(Clone, Debug)]
pub struct Part {
    line: usize,
    text: String,
    is_json: bool,
}

impl Part {
    /// The incidents in it.
    pub fn records(&self, base: &KnowledgeBase) -> Vec<Result<Record, Error>> {
        let draft = if self.is_json {
            incident::parse(&self.text)
        } else {
            Ok(list::parse(base, &self.text))
        };
        vec![
            draft
                .map(|draft| draft.resolve(base, self.is_json.then_some(self.line)))
                .map_err(|fault| self.locate(fault)),
        ]
    }

    /// Its size in bytes.
    pub fn size(&self) -> usize {
        self.text.len()
    }

    fn locate(&self, fault: json::Fault) -> Error {
        Error::Record { line: self.line + fault.line.saturating_sub(1), cause: fault.cause }
    }
}
