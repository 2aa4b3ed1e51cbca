//! Runs a job on every part of every file: on all cores, in order, in constant memory, and past
//! broken records.

use std::path::PathBuf;

use anyhow::Result;
use attrib::formats::{Format, Part, Parts, Reader, Record, Rendered, Writer};
use attrib::kb::KnowledgeBase;
use rayon::prelude::*;

use crate::console::Console;
use crate::input;
use crate::options::Prose;
use crate::output::Output;

/// How many parts, and at most how many bytes of them, are worked on at a time.
const CHUNK: (usize, usize) = (2048, 8 << 20);

/// What a job makes of one record.
pub(crate) struct Done {
    pub(crate) line: Option<usize>,
    pub(crate) part: Rendered,
    pub(crate) notes: Vec<String>,
}

/// Writes each result to `output`, in the frame of `format`.
pub(crate) fn run(
    files: &[PathBuf],
    output: Output,
    format: Format,
    console: &Console,
    job: impl Fn(&Part, &str) -> Vec<Result<Done>> + Sync,
) -> Result<()> {
    let (mut output, mut written) = (Writer::new(format, output), 0);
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
                part.map_or_else(
                    |error| vec![Err(anyhow::Error::new(error))],
                    |part| job(&part, &name),
                )
            };
            // Starting threads costs more than one incident does.
            let results: Vec<_> = match chunk.len() {
                0 => break,
                1 => chunk.into_iter().map(work).collect(),
                _ => chunk.into_par_iter().map(work).collect(),
            };
            for result in results.into_iter().flatten() {
                match result {
                    Ok(Done { line, part, notes }) => {
                        if !notes.is_empty() {
                            output.flush()?;
                        }
                        notes.iter().for_each(|note| {
                            console.note(&format!("{}: {note}", input::place(&name, line)))
                        });
                        output.write(part)?;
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
    if written == 0 && console.has_errors() { Ok(()) } else { output.finish()?.finish() }
}

/// Every incident of every file as one. A broken record is an error, since a part would be missing.
fn merged(files: &[PathBuf], reader: &Reader) -> Result<Record> {
    let mut fault = None;
    let records = files.iter().flat_map(|path| {
        let named = move |error| anyhow::Error::new(error).context(input::name(path));
        let (source, unopened) = input::open(path)
            .map_or_else(|error| (None, Some(Err(error))), |source| (Some(source), None));
        source
            .into_iter()
            .flat_map(|source| reader.read(source))
            .map(move |record| record.map_err(named))
            .chain(unopened)
    });
    let record = Record::merged(
        reader.base(),
        records.map_while(|record| record.map_err(|error| fault = Some(error)).ok()),
    );
    fault.map_or(Ok(record), Err)
}

/// The incidents that `rank` and `read` work on.
#[derive(clap::Args)]
pub(crate) struct Incidents {
    /// Incidents, in any format that we read, or folders of them; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Take everything in all the files as one incident
    #[arg(long)]
    merge: bool,
    #[command(flatten)]
    prose: Prose,
}

impl Incidents {
    pub(crate) fn run(
        &self,
        base: &KnowledgeBase,
        output: Output,
        format: Format,
        console: &Console,
        job: impl Fn(Record) -> Result<Done> + Sync,
    ) -> Result<()> {
        let reader = self.prose.reader(base)?;
        let files: Vec<PathBuf> =
            input::expanded(&self.files)?.into_iter().map(|file| file.path).collect();
        if self.merge {
            let (done, mut writer) = (job(merged(&files, &reader)?)?, Writer::new(format, output));
            done.notes.iter().for_each(|note| console.note(note));
            writer.write(done.part)?;
            return writer.finish()?.finish();
        }
        run(&files, output, format, console, |part, name| {
            // Among several files, one that names no incident lends its own name.
            let named = |record: Record| {
                if files.len() > 1 && record.line().is_none() { record.or_id(name) } else { record }
            };
            part.records(&reader).into_iter().map(|record| job(named(record?))).collect()
        })
    }
}
