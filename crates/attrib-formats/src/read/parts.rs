//! Cuts a source into parts. JSON Lines and tables stream; everything else is read whole.

use std::io::{BufRead, Cursor, Read};

use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::json::{Fault, Shape};
use super::{Content, Part, alerts, sheet};
use crate::draft::Draft;
use crate::source::{self, MAX_BYTES, MAX_MIB, Source, Text, not_unicode, unreadable};
use crate::table::HEAD_BYTES;
use crate::workbook::{self, Sheet};
use crate::{Error, Table};

pub(super) type Stream<'a> = Box<dyn Iterator<Item = Result<Part, Error>> + 'a>;

/// The [`Part`]s of a source, in order. Text is UTF-8, or UTF-16 with a byte-order mark.
pub struct Parts<'a>(Stream<'a>);

impl<'a> Parts<'a> {
    /// Starts on a source. It need not be buffered.
    pub fn new(source: impl Read + 'a) -> Self {
        Self(open(source).unwrap_or_else(|error| Box::new(std::iter::once(Err(error)))))
    }
}

impl Iterator for Parts<'_> {
    type Item = Result<Part, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.0.next();
        if let Some(Err(Error::Io(_) | Error::File(_))) = next {
            self.0 = Box::new(std::iter::empty());
        }
        next
    }
}

/// Looks at the start to decide how to read the rest.
fn open<'a>(source: impl Read + 'a) -> Result<Stream<'a>, Error> {
    let mut text = match source::open(source)? {
        Source::Text(text) => text,
        #[cfg(feature = "pdf")]
        Source::Pdf(bytes) => {
            return Ok(Box::new(std::iter::once(Ok(Part {
                line: None,
                content: Content::Pdf(bytes),
            }))));
        }
        Source::Workbook(bytes) => {
            return Table::of_sheets(workbook::sheets(bytes)?, &sheet::is_header)
                .map(sheet::parts)
                .or_else(|sheets| headerless(&sheets));
        }
    };
    let mut head = Vec::new();
    while head.trim_ascii().is_empty() {
        if head.len() > MAX_BYTES || read_line(&mut text, &mut head)? == 0 {
            return Err(Error::File("there is nothing in it".to_owned()));
        }
    }
    if is_object(&head) {
        return Ok(gathered(lines(Box::new(Cursor::new(head).chain(text)))));
    }
    text.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    if head.contains(&0) {
        return Err(Error::File(unreadable("binary data, and not text")));
    }
    // JSON Lines whose first record is broken look like a broken document.
    if looks_like_lines(&head) {
        return Ok(gathered(lines(Box::new(Cursor::new(head).chain(text)))));
    }
    if !is_json(&head) {
        let is_header = |header: &crate::Row, below: &[crate::Row]| {
            header.cells().len() > 1 && sheet::is_header(header, below)
        };
        (head, text) = match Table::from_text(head, text, &is_header) {
            Ok(table) => return Ok(sheet::parts(table)),
            Err(untouched) => untouched,
        };
    }
    let parts = split_document(&source::whole(head, text)?)?;
    Ok(gathered(parts.into_iter().map(Ok)))
}

/// The first sheet with ids in it, as a list.
fn headerless<'a>(sheets: &[Sheet]) -> Result<Stream<'a>, Error> {
    let mut lists = sheets
        .iter()
        .map(|sheet| sheet.rows.iter().map(|row| row.cells.join("\t") + "\n").collect::<String>());
    let list = lists.find(|list| attack_kb::find_ids(list).next().is_some()).ok_or_else(|| {
        Error::File(
            "no sheet has ids, or a column of techniques or software under a header".to_owned(),
        )
    })?;
    Ok(Box::new(std::iter::once(Ok(Part { line: None, content: Content::Text(list) }))))
}

fn read_line(text: &mut Text<'_>, buffer: &mut Vec<u8>) -> std::io::Result<usize> {
    text.take(MAX_BYTES as u64 + 1).read_until(b'\n', buffer)
}

fn lines(mut text: Text<'_>) -> impl Iterator<Item = Result<Part, Error>> {
    let mut line = 0;
    let mut next = move || {
        let mut bytes = Vec::new();
        while bytes.trim_ascii().is_empty() {
            bytes.clear();
            line += 1;
            if read_line(&mut text, &mut bytes)? == 0 {
                return Ok(None);
            }
        }
        if bytes.len() > MAX_BYTES {
            return Err(Error::File(format!(
                "line {line} is longer than the limit of {MAX_MIB} MiB"
            )));
        }
        bytes.truncate(bytes.trim_ascii_end().len());
        let json = String::from_utf8(bytes).map_err(|_| not_unicode(line))?;
        Ok(Some(Part { line: Some(line), content: Content::Json(json) }))
    };
    std::iter::from_fn(move || next().transpose())
}

/// A run of alerts is one incident, and one of STIX objects a bundle. The first whole object decides.
fn gathered<'a>(mut parts: impl Iterator<Item = Result<Part, Error>> + 'a) -> Stream<'a> {
    let (mut looked_at, mut shape) = (Vec::new(), None);
    while shape.is_none()
        && looked_at.len() < 10
        && let Some(part) = parts.next()
    {
        if let Ok(Part { content: Content::Json(json), .. }) = &part {
            shape = is_object(json.as_bytes()).then(|| Shape::from_text(json));
        }
        looked_at.push(part);
    }
    let mut parts = looked_at.into_iter().chain(parts);
    let Some(shape @ (Shape::Alert | Shape::StixObject)) = shape else { return Box::new(parts) };
    let mut all = Some((Draft::default(), Vec::new(), 0));
    Box::new(std::iter::from_fn(move || {
        let (alerts, objects, size) = all.as_mut()?;
        for part in parts.by_ref() {
            let Ok(whole @ Part { content: Content::Json(json), .. }) = &part else {
                return Some(part);
            };
            match serde_json::from_str(json) {
                Err(error) => return Some(Err(whole.locate(error.into()))),
                Ok(alert) if shape == Shape::Alert => alerts.absorb(alerts::parse(&alert)),
                Ok(_) if *size > MAX_BYTES => {
                    return Some(Err(Error::File(format!(
                        "its STIX is over the limit of {MAX_MIB} MiB"
                    ))));
                }
                Ok(_) => {
                    *size += json.len();
                    objects.push(json.clone());
                }
            }
        }
        let (alerts, objects, _) = all.take()?;
        Some(Ok(match shape {
            Shape::Alert => Part::of_draft(None, alerts),
            _ => Part {
                line: None,
                content: Content::Json(format!("{{\"objects\": [{}]}}", objects.join(","))),
            },
        }))
    }))
}

fn is_object(line: &[u8]) -> bool {
    line.trim_ascii().starts_with(b"{") && serde_json::from_slice::<IgnoredAny>(line).is_ok()
}

fn is_json(bytes: &[u8]) -> bool {
    let mut start = bytes.iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!((start.next(), start.next()), (Some(b'{'), _) | (Some(b'['), Some(b'{' | b']')))
}

/// Whether a file that starts like an object goes on, and ends, with whole objects on a line each.
fn looks_like_lines(head: &[u8]) -> bool {
    let is_broken = serde_json::Deserializer::from_slice(head)
        .into_iter::<IgnoredAny>()
        .any(|value| value.is_err_and(|error| !error.is_eof()));
    let mut lines = head.trim_ascii().split(|&byte| byte == b'\n');
    let (first, last) = (lines.next().unwrap_or_default(), lines.clone().rev().take(2));
    first.starts_with(b"{")
        && first.trim_ascii() != b"{"
        && (is_broken || lines.count() == 1)
        && last.into_iter().any(|line| line.starts_with(b"{") && is_object(line))
}

/// Read as a list, a file with such a line would run all its incidents together.
fn starts_an_incident(line: &str) -> bool {
    line.contains("\"techniques\":") || line.contains("\"techniqueID\":")
}

fn split_document(bytes: &[u8]) -> Result<Vec<Part>, Error> {
    let lines_in = |bytes: &[u8]| bytes.split(|&byte| byte == b'\n').count();
    let text = str::from_utf8(bytes)
        .map_err(|error| not_unicode(lines_in(&bytes[..error.valid_up_to()])))?;
    if !is_json(bytes) {
        if let Some(at) = text.lines().position(starts_an_incident) {
            let cause =
                "this is JSON, but the file starts with something else; remove that".to_owned();
            return Err(Error::Record { line: at + 1, cause });
        }
        if text.trim_start().starts_with("<?xml") && !super::html::is_page(text) {
            return Err(Error::File(unreadable("XML")));
        }
        return Ok(vec![Part { line: None, content: Content::Text(text.to_owned()) }]);
    }
    let values: Result<Vec<&RawValue>, _> = if text.trim_start().starts_with('{') {
        serde_json::Deserializer::from_str(text).into_iter().collect()
    } else {
        serde_json::from_str(text)
    };
    let values = values.map_err(|error| {
        let Fault { line, cause } = error.into();
        Error::Record { line, cause }
    })?;
    let (mut line, mut counted) = (1, 0);
    let part = |value: &RawValue| {
        let offset = value.get().as_ptr().addr() - text.as_ptr().addr();
        line += lines_in(&bytes[counted..offset]) - 1;
        counted = offset;
        Part { line: Some(line), content: Content::Json(value.get().to_owned()) }
    };
    Ok(values.into_iter().map(part).collect())
}

impl std::fmt::Debug for Parts<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Parts").finish_non_exhaustive()
    }
}
