//! Readers. A source is first cut into [`Part`]s, which can then be parsed on any thread.

mod alerts;
mod examples;
mod flow;
mod html;
mod incident;
mod json;
mod layer;
mod misp;
mod opinions;
mod parts;
#[cfg(feature = "pdf")]
mod pdf;
mod reader;
mod sheet;
mod sigma;
mod stix;
mod text;

use std::io::Read;

use attack_kb::KnowledgeBase;

pub use self::examples::read_examples;
use self::json::{Fault, Shape};
pub use self::opinions::{Missing, OpinionRecord};
pub use self::parts::Parts;
pub use self::reader::{Inference, Reader};
use crate::draft::Draft;
use crate::{Error, Record};

/// Reads every incident of a source, whose format is recognised by its content. After a broken
/// record the rest are still read.
pub fn read<'a>(
    base: &'a KnowledgeBase,
    source: impl Read + 'a,
) -> impl Iterator<Item = Result<Record, Error>> + 'a {
    Reader::new(base).read(source)
}

/// A piece of a source that can be parsed by itself: one JSON value, one row, or a whole document.
#[derive(Clone, Debug)]
pub struct Part {
    /// `None` if it is the whole source.
    line: Option<usize>,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    Json(String),
    Text(String),
    #[cfg(feature = "pdf")]
    Pdf(Vec<u8>),
    Draft(Box<Draft>),
}

impl Part {
    /// The incidents in it.
    pub fn records(&self, reader: &Reader) -> Vec<Result<Record, Error>> {
        match self.drafts(reader) {
            Ok(drafts) => drafts
                .into_iter()
                .map(|draft| Ok(draft.resolve(reader.base(), self.line)))
                .collect(),
            Err(error) => vec![Err(error)],
        }
    }

    fn drafts(&self, reader: &Reader) -> Result<Vec<Draft>, Error> {
        let located = |fault| self.locate(fault);
        Ok(vec![match &self.content {
            Content::Json(json) => return of_json(reader.base(), json).map_err(located),
            Content::Text(text) if sigma::is_rule(text) => sigma::parse(text).map_err(located)?,
            Content::Text(text) if html::is_page(text) => reader.draft_text(&html::text(text))?,
            Content::Text(text) => reader.draft_text(text)?,
            #[cfg(feature = "pdf")]
            Content::Pdf(bytes) => {
                let (text, note) = pdf::text(bytes).map_err(Error::File)?;
                let mut draft = reader.draft_text(&text)?;
                draft.notes.extend(note);
                draft
            }
            Content::Draft(draft) => Draft::clone(draft),
        }])
    }

    /// About how many bytes it takes.
    pub fn size(&self) -> usize {
        match &self.content {
            Content::Json(text) | Content::Text(text) => text.len(),
            #[cfg(feature = "pdf")]
            Content::Pdf(bytes) => bytes.len(),
            Content::Draft(draft) => size_of_val(&draft.indicators[..]),
        }
    }

    fn of_draft(line: Option<usize>, draft: Draft) -> Self {
        Self { line, content: Content::Draft(draft.into()) }
    }

    fn locate(&self, fault: Fault) -> Error {
        Error::Record {
            line: self.line.unwrap_or(1) + fault.line.saturating_sub(1),
            cause: fault.cause,
        }
    }
}

fn of_json(base: &KnowledgeBase, json: &str) -> Result<Vec<Draft>, Fault> {
    let entries = json::entries(json)?;
    let whole = || serde_json::from_str::<serde_json::Value>(json);
    Ok(match Shape::of(&entries) {
        Shape::Incident => vec![incident::parse(&entries)?],
        Shape::Layer => vec![layer::parse(base, &whole()?)?],
        Shape::Bundle => stix::parse(base, json::items(&whole()?["objects"]))?,
        Shape::StixObject => stix::parse(base, &[whole()?])?,
        Shape::Builder => vec![flow::of_builder(&whole()?)],
        Shape::Misp => misp::parse(&whole()?),
        Shape::Alert => vec![alerts::parse(&whole()?)],
    })
}
