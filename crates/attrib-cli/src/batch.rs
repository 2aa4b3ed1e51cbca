//! Runs a job on every part of every file: on all cores, in order, in constant memory, and past
//! broken records.

use std::path::PathBuf;

use anyhow::Result;
use attrib::formats::{Part, Parts};
use rayon::prelude::*;

use crate::console::Console;
use crate::input;
use crate::output::Output;

/// How many parts, and at most how many bytes of them, are worked on at a time.
const CHUNK: (usize, usize) = (2048, 8 << 20);

/// What a job makes of one record.
pub(crate) struct Done {
    pub(crate) line: Option<usize>,
    pub(crate) text: String,
    pub(crate) notes: Vec<String>,
}

/// Writes each result to `output`, with `separator` between two.
pub(crate) fn run(
    files: &[PathBuf],
    mut output: Output,
    separator: &str,
    console: &Console,
    job: impl Fn(&Part) -> Vec<Result<Done>> + Sync,
) -> Result<()> {
    let mut written = 0;
    for path in files {
        let name = input::name(path);
        let mut parts = match input::open(path) {
            Ok(source) => Parts::new(source),
            Err(error) => {
                console.error(&format!("{error:#}"));
                continue;
            }
        };
        let (size, mut read) = (input::size(path), 0);
        loop {
            let (mut chunk, start) = (Vec::new(), read);
            while chunk.len() < CHUNK.0
                && read - start < CHUNK.1
                && let Some(part) = parts.next()
            {
                read += part.as_ref().map_or(0, Part::size);
                chunk.push(part);
            }
            let work = |part: Result<Part, _>| {
                part.map_or_else(|error| vec![Err(anyhow::Error::new(error))], |part| job(&part))
            };
            // Starting threads costs more than one incident does.
            let results: Vec<_> = match chunk.len() {
                0 => break,
                1 => chunk.into_iter().map(work).collect(),
                _ => chunk.into_par_iter().map(work).collect(),
            };
            for result in results.into_iter().flatten() {
                match result {
                    Ok(Done { line, text, notes }) => {
                        if !notes.is_empty() {
                            output.flush()?;
                        }
                        notes.iter().for_each(|note| {
                            console.note(&format!("{}: {note}", input::place(&name, line)))
                        });
                        output.write(if written == 0 { "" } else { separator })?;
                        output.write(&text)?;
                        written += 1;
                    }
                    Err(error) => {
                        output.flush()?;
                        console.error(&format!("{name}: {error:#}"));
                    }
                }
            }
            console.undisturbed(|| output.flush())?;
            console.progress(
                &format!("{written} incidents"),
                size.map(|size| read as f64 / size as f64),
            );
        }
    }
    // A run that got nothing done must not replace an earlier result with an empty file.
    if written == 0 && console.has_errors() { Ok(()) } else { output.finish() }
}
