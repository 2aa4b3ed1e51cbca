//! Cuts a source into parts. JSON Lines stream; everything else is read whole.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::Part;
use super::json::Fault;
use crate::Error;

/// The largest document, and the longest line of JSON Lines.
const MAX_MIB: usize = 64;
const MAX_BYTES: usize = MAX_MIB << 20;

/// The [`Part`]s of a source, in order. The text is UTF-8, or UTF-16 with a byte-order mark.
pub struct Parts<'a> {
    source: Box<dyn BufRead + 'a>,
    line: usize,
    state: State,
}

enum State {
    Unopened,
    Lines,
    Ready(VecDeque<Result<Part, Error>>),
}

impl<'a> Parts<'a> {
    /// Starts on a source. It need not be buffered.
    pub fn new(source: impl Read + 'a) -> Self {
        let text =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        Self {
            source: Box::new(BufReader::with_capacity(1 << 16, text)),
            line: 0,
            state: State::Unopened,
        }
    }

    /// Looks at the start to decide how to read the rest.
    fn open(&mut self) -> Result<State, Error> {
        let mut head = Vec::new();
        while head.trim_ascii().is_empty() {
            if head.len() > MAX_BYTES || self.read_line(&mut head)? == 0 {
                return Err(Error::File("there is nothing in it".to_owned()));
            }
        }
        if !is_object(&head) {
            let room = (MAX_BYTES + 1).saturating_sub(head.len());
            self.source.by_ref().take(room as u64).read_to_end(&mut head)?;
            match split_document(&head) {
                // JSON Lines whose first record is broken look like a broken document.
                Err(_) if looks_like_lines(&head) => {}
                parts => return parts.map(State::Ready),
            }
        }
        let rest = std::mem::replace(&mut self.source, Box::new(std::io::empty()));
        self.source = Box::new(Cursor::new(head).chain(rest));
        Ok(State::Lines)
    }

    fn read_line(&mut self, buffer: &mut Vec<u8>) -> std::io::Result<usize> {
        self.source.by_ref().take(MAX_BYTES as u64 + 1).read_until(b'\n', buffer)
    }

    fn next_line(&mut self) -> Result<Option<Part>, Error> {
        let mut bytes = Vec::new();
        while bytes.trim_ascii().is_empty() {
            bytes.clear();
            self.line += 1;
            if self.read_line(&mut bytes)? == 0 {
                return Ok(None);
            }
        }
        if bytes.len() > MAX_BYTES {
            return Err(Error::File(format!(
                "line {} is longer than the limit of {MAX_MIB} MiB",
                self.line
            )));
        }
        bytes.truncate(bytes.trim_ascii_end().len());
        let text = String::from_utf8(bytes).map_err(|_| not_unicode(self.line))?;
        Ok(Some(Part { line: self.line, text, is_json: true }))
    }
}

impl Iterator for Parts<'_> {
    type Item = Result<Part, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        match &mut self.state {
            State::Ready(parts) => parts.pop_front(),
            State::Lines => {
                let next = self.next_line();
                if let Err(Error::Io(_) | Error::File(_)) = next {
                    self.state = State::Ready(VecDeque::new());
                }
                next.transpose()
            }
            State::Unopened => {
                self.state = self.open().unwrap_or_else(|error| State::Ready([Err(error)].into()));
                self.next()
            }
        }
    }
}

fn is_object(line: &[u8]) -> bool {
    line.trim_ascii().starts_with(b"{") && serde_json::from_slice::<IgnoredAny>(line).is_ok()
}

/// Read as a list, such a file would run all its incidents together.
fn starts_an_object(line: &str) -> bool {
    let line = line.trim_end().trim_start_matches('[');
    line == "{" || line.starts_with("{\"")
}

/// Whether a file that starts like an object goes on with whole objects, a line each and unindented.
fn looks_like_lines(bytes: &[u8]) -> bool {
    let lines = || bytes.split(|&byte| byte == b'\n');
    bytes.trim_ascii_start().starts_with(b"{")
        && lines().any(|line| line.starts_with(b"{") && is_object(line))
}

fn not_unicode(line: usize) -> Error {
    Error::Record {
        line,
        cause: "the text is neither UTF-8 nor UTF-16; save it as UTF-8".to_owned(),
    }
}

fn split_document(bytes: &[u8]) -> Result<VecDeque<Result<Part, Error>>, Error> {
    if bytes.len() > MAX_BYTES {
        return Err(Error::File(format!(
            "it is larger than the limit of {MAX_MIB} MiB; JSON Lines have no limit"
        )));
    }
    let lines_in = |bytes: &[u8]| bytes.split(|&byte| byte == b'\n').count();
    if bytes.contains(&0) {
        return Err(Error::File(
            "it is not text; expected JSON incidents, or a list of ids and names".to_owned(),
        ));
    }
    let text = str::from_utf8(bytes)
        .map_err(|error| not_unicode(lines_in(&bytes[..error.valid_up_to()])))?;
    let mut start = text.chars().filter(|c| !c.is_whitespace());
    let values: Result<Vec<&RawValue>, _> = match (start.next(), start.next()) {
        (Some('{'), _) => serde_json::Deserializer::from_str(text).into_iter().collect(),
        (Some('['), Some('{' | ']')) => serde_json::from_str(text),
        _ if let Some(at) = text.lines().position(starts_an_object) => {
            let cause =
                "JSON starts here, after something else; remove what is before it".to_owned();
            return Err(Error::Record { line: at + 1, cause });
        }
        _ => return Ok([Ok(Part { line: 1, text: text.to_owned(), is_json: false })].into()),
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
        Ok(Part { line, text: value.get().to_owned(), is_json: true })
    };
    Ok(values.into_iter().map(part).collect())
}
