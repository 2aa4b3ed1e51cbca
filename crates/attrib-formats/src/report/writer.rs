use std::io::{self, Write};

use super::page::Style;
use super::words::Likelihood;
use super::{Assessment, Detail, html, layer, stix};
use crate::csv_line;

/// A form in which assessments are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For a terminal.
    Text,
    /// The same, with bold headings.
    ColouredText,
    /// The same sections, in Markdown.
    Markdown,
    /// One JSON object a line.
    Json,
    /// One row for each group shown, and one for the unknown share.
    Csv,
    /// A Navigator layer 4.5; for several incidents, a list of layers.
    Layer,
    /// One STIX 2.1 bundle.
    Stix,
    /// One self-contained page.
    Html,
}

/// One assessment's part of a document. It can be made on any thread.
#[derive(Clone, Debug)]
pub struct Rendered(String);

impl Format {
    /// The detail that it has a place for.
    pub fn detail(self) -> Detail {
        match self {
            Self::Json | Self::Csv | Self::Stix => Detail::Ranking,
            Self::Text | Self::ColouredText | Self::Markdown | Self::Layer => Detail::Reasons,
            Self::Html => Detail::Full,
        }
    }

    /// An assessment's part, for a [`Writer`] of this format.
    ///
    /// # Errors
    /// If an explanation cannot be written as JSON.
    pub fn render(self, assessment: &Assessment) -> io::Result<Rendered> {
        Ok(Rendered(match self {
            Self::Text => assessment.page(Style::Plain),
            Self::ColouredText => assessment.page(Style::Bold),
            Self::Markdown => assessment.page(Style::Markdown),
            Self::Json => serde_json::to_string(assessment)? + "\n",
            Self::Csv => csv_rows(assessment),
            Self::Layer => serde_json::to_string_pretty(&layer::of(assessment))?,
            Self::Stix => stix::objects(assessment)
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join(",\n"),
            Self::Html => assessment.to_html(),
        }))
    }

    /// What stands before, between and after the parts.
    fn frame(self, is_single: bool) -> (String, &'static str, &'static str) {
        match self {
            Self::Text | Self::ColouredText | Self::Markdown => (String::new(), "\n\n", ""),
            Self::Json => (String::new(), "", ""),
            Self::Csv => (
                csv_line(["incident", "rank", "actor", "name", "probability", "likelihood", "tlp"]),
                "",
                "",
            ),
            Self::Layer if is_single => (String::new(), "", "\n"),
            Self::Layer => ("[".to_owned(), ",\n", "]\n"),
            Self::Stix => (
                format!(
                    "{{\"type\": \"bundle\", \"id\": \"{}\", \"objects\": [\n",
                    stix::new_id("bundle")
                ),
                ",\n",
                "\n]}\n",
            ),
            Self::Html => (html::opening(), "\n", html::CLOSING),
        }
    }
}

impl Rendered {
    /// Any text as a part, such as another kind of result in the same frame.
    pub fn from_text(text: String) -> Self {
        Self(text)
    }
}

/// Writes assessments as one document, in constant memory.
///
/// ```
/// use attrib_formats::{Format, Rendered, Writer};
/// let mut writer = Writer::new(Format::Csv, Vec::new());
/// writer.write(Rendered::from_text("a row\n".to_owned()))?;
/// assert!(writer.finish()?.starts_with(b"incident,rank,"));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Writer<W> {
    format: Format,
    destination: W,
    /// A first layer waits to see whether it is the only one.
    waiting: Option<Rendered>,
    /// What goes between parts and at the end, once the document is begun.
    begun: Option<(&'static str, &'static str)>,
}

impl<W: Write> Writer<W> {
    /// Writes nothing yet.
    pub fn new(format: Format, destination: W) -> Self {
        Self { format, destination, waiting: None, begun: None }
    }

    /// Adds a part.
    ///
    /// # Errors
    /// If the destination fails.
    pub fn write(&mut self, part: Rendered) -> io::Result<()> {
        if self.format == Format::Layer && self.begun.is_none() {
            let Some(first) = self.waiting.take() else {
                self.waiting = Some(part);
                return Ok(());
            };
            self.append(&first, false)?;
        }
        self.append(&part, false)
    }

    fn append(&mut self, part: &Rendered, is_single: bool) -> io::Result<()> {
        if let Some((between, _)) = self.begun {
            self.destination.write_all(between.as_bytes())?;
        } else {
            let (before, between, after) = self.format.frame(is_single);
            self.begun = Some((between, after));
            self.destination.write_all(before.as_bytes())?;
        }
        self.destination.write_all(part.0.as_bytes())
    }

    /// Flushes the destination.
    ///
    /// # Errors
    /// If that fails.
    pub fn flush(&mut self) -> io::Result<()> {
        self.destination.flush()
    }

    /// Ends the document. Without any part there is none.
    ///
    /// # Errors
    /// If the destination fails.
    pub fn finish(mut self) -> io::Result<W> {
        if let Some(only) = self.waiting.take() {
            self.append(&only, true)?;
        }
        self.destination.write_all(self.begun.map_or("", |(_, after)| after).as_bytes())?;
        Ok(self.destination)
    }
}

fn csv_rows(assessment: &Assessment) -> String {
    let (record, ranking) = (assessment.record(), assessment.ranking());
    let row = |rank: &str, actor: &str, name: &str, probability: Option<f64>| {
        let number = probability.map_or(String::new(), |probability| format!("{probability:.6}"));
        let word = probability
            .map_or(String::new(), |probability| Likelihood::of(probability).to_string());
        csv_line([
            record.incident().id().unwrap_or_default(),
            rank,
            actor,
            name,
            &number,
            &word,
            record.tlp().unwrap_or_default(),
        ])
    };
    let groups = (1..)
        .zip(ranking)
        .map(|(rank, (group, p))| row(&format!("{rank}"), group.id(), group.name(), Some(p)));
    let last = match assessment.opinion() {
        Some(opinion) => {
            opinion.unknown().map(|p| row("", "unknown", super::text::NO_KNOWN_GROUP, Some(p)))
        }
        None => Some(row("", "", "No usable evidence", None)),
    };
    groups.chain(last).collect()
}
