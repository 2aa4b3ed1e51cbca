//! Tables as spreadsheets save them.

use std::io::{Cursor, Read};

use calamine::{DataRef, Reader as _, Xlsx};

use crate::Error;
use crate::source::{self, Source, Text};

/// How much of a file is looked at to find its header, and how far down that may be.
pub(crate) const HEAD_BYTES: u64 = 1 << 20;
const HEAD_ROWS: usize = 1000;
const TITLE_ROWS: usize = 20;
const MAX_SHEET_BYTES: usize = 512 << 20;

/// A CSV, TSV or xlsx table under its header. It is an iterator over the rows that are not empty.
///
/// ```
/// let file = "Results of May\r\n\r\nE-mail; Clicked\r\nann@example.org; yes\r\n";
/// let mut table = attrib_formats::Table::read(file.as_bytes(), |row, _| row.find(&["email"]).is_some())?;
/// let clicked = table.header().find(&["clicked"]).ok_or("no such column")?;
/// assert_eq!(table.next().ok_or("no row")??.cell(clicked), "yes");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Table<'a> {
    header: Row,
    /// The first rows, which `rows` yields too.
    pub(crate) sample: Vec<Row>,
    /// The other sheets that have such a table.
    pub(crate) other_sheets: Vec<String>,
    rows: Box<dyn Iterator<Item = Result<Row, Error>> + 'a>,
}

/// One row of a [`Table`].
#[derive(Clone, Debug)]
pub struct Row {
    line: usize,
    cells: Vec<String>,
}

/// Says whether a row is the header, given the rows below it.
pub(crate) type IsHeader<'a> = &'a dyn Fn(&Row, &[Row]) -> bool;

impl Row {
    /// The line on which it starts, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The cells, without the spaces around them.
    pub fn cells(&self) -> &[String] {
        &self.cells
    }

    /// A cell; empty past the row's end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// In a header, the column with the first of these names that it has. Only letters and digits count,
    /// and `names` must be in lower case.
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.cells.iter().position(|cell| key(cell) == *name))
    }
}

/// A column's name, as names are compared.
pub(crate) fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl<'a> Table<'a> {
    /// Reads a table whose header is the fullest of the first twenty rows to pass `is_header`, which also sees the rows below. The
    /// separator may be a comma, a semicolon or a tab. A workbook's first sheet with such a row is read.
    ///
    /// # Errors
    /// If there is no such row. The message has none of the file's text.
    pub fn read(
        source: impl Read + 'a,
        is_header: impl Fn(&Row, &[Row]) -> bool,
    ) -> Result<Self, Error> {
        let table = match source::open(source)? {
            Source::Workbook(bytes) => Self::of_workbook(bytes, &is_header)?,
            Source::Text(mut text) => {
                let mut head = Vec::new();
                text.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
                Self::of_text(head, text, &is_header).ok()
            }
        };
        table.ok_or_else(|| {
            Error::File("it has no header with the columns that are needed".to_owned())
        })
    }

    /// The header.
    pub fn header(&self) -> &Row {
        &self.header
    }

    /// Gives the text back if it has no such table.
    pub(crate) fn of_text(
        head: Vec<u8>,
        rest: Text<'a>,
        is_header: IsHeader<'_>,
    ) -> Result<Self, (Vec<u8>, Text<'a>)> {
        let end = if head.contains(&b'\n') { b'\n' } else { b'\r' };
        let attempt = |separator: u8| {
            let sample: Vec<Row> =
                rows(&head[..], separator, end).take(HEAD_ROWS).flatten().collect();
            Some((header_in(&sample, is_header)?, sample, separator))
        };
        let attempts = [b'\t', b';', b','].into_iter().filter_map(attempt);
        let Some((at, sample, separator)) =
            attempts.max_by_key(|(at, sample, _)| sample[*at].cells.len())
        else {
            return Err((head, rest));
        };
        Ok(Self::new(&sample, at, rows(Cursor::new(head).chain(rest), separator, end)))
    }

    pub(crate) fn of_workbook(
        bytes: Vec<u8>,
        is_header: IsHeader<'_>,
    ) -> Result<Option<Self>, Error> {
        let damaged = |error| {
            Error::File(source::unreadable(&format!(
                "a zip archive, but is no whole xlsx workbook ({error})"
            )))
        };
        let (mut workbook, mut table) =
            (Xlsx::new(Cursor::new(bytes)).map_err(damaged)?, None::<Self>);
        let mut size = 0;
        for name in workbook.sheet_names() {
            // A chart is a sheet without cells.
            let Ok(mut cells) = workbook.worksheet_cells_reader(&name) else { continue };
            let mut all: Vec<Row> = Vec::new();
            while let Some(cell) = cells.next_cell().map_err(damaged)? {
                let ((row, column), text) = (cell.get_position(), shown(cell.get_value()));
                if text.is_empty() {
                    continue;
                }
                if all.last().is_none_or(|last| last.line != row as usize + 1) {
                    all.push(Row { line: row as usize + 1, cells: Vec::new() });
                }
                let last = all.len() - 1;
                let blanks = (column as usize).saturating_sub(all[last].cells.len());
                size += text.len() + size_of::<String>() * (blanks + 2);
                if size > MAX_SHEET_BYTES {
                    return Err(Error::File(
                        "the workbook's cells are over the limit of 512 MiB; save it as CSV"
                            .to_owned(),
                    ));
                }
                all[last].cells.extend(std::iter::repeat_n(String::new(), blanks).chain([text]));
            }
            let sample = all[..all.len().min(HEAD_ROWS)].to_vec();
            match (header_in(&sample, is_header), &mut table) {
                (Some(_), Some(first)) => first.other_sheets.push(name),
                (Some(at), None) => table = Some(Self::new(&sample, at, all.into_iter().map(Ok))),
                (None, _) => {}
            }
        }
        Ok(table)
    }

    /// A header that is repeated, as in files that were joined, is no row.
    fn new(
        sample: &[Row],
        header: usize,
        rows: impl Iterator<Item = Result<Row, Error>> + 'a,
    ) -> Self {
        let own = sample[header].clone();
        let is_below = move |row: &Result<Row, Error>| match row {
            Ok(row) => row.line > own.line && row.cells != own.cells,
            Err(Error::Record { line, .. }) => *line > own.line,
            Err(_) => true,
        };
        Self {
            header: sample[header].clone(),
            sample: sample[header + 1..].to_vec(),
            other_sheets: Vec::new(),
            rows: Box::new(rows.filter(is_below)),
        }
    }
}

impl Iterator for Table<'_> {
    type Item = Result<Row, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.rows.next()
    }
}

fn header_in(sample: &[Row], is_header: IsHeader<'_>) -> Option<usize> {
    let fitting =
        (0..sample.len().min(TITLE_ROWS)).filter(|&at| is_header(&sample[at], &sample[at + 1..]));
    // A title may fit too, but has fewer cells.
    fitting.rev().max_by_key(|&at| sample[at].cells.iter().filter(|cell| !cell.is_empty()).count())
}

fn rows(text: impl Read, separator: u8, end: u8) -> impl Iterator<Item = Result<Row, Error>> {
    // This last line is a row of its own, unless a quote that is never closed takes it in.
    let last = [end, 0];
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .terminator(csv::Terminator::Any(end))
        .has_headers(false)
        .flexible(true)
        .from_reader(text.chain(Cursor::new(last)));
    let (mut record, mut line) = (csv::ByteRecord::new(), 0);
    let next = move || {
        match reader.read_byte_record(&mut record) {
            Ok(true) if &record[0] != b"\0" => {}
            Ok(_) => return None,
            Err(error) => return Some(Err(Error::Io(error.into()))),
        }
        // The record's own position is from before any blank lines.
        let (is_open, breaks) = (
            record.as_slice().ends_with(&last),
            record.as_slice().split(|&byte| byte == b'\n').count(),
        );
        line = (reader.position().line() as usize + usize::from(is_open))
            .saturating_sub(breaks)
            .max(line + 1);
        if is_open {
            return Some(Err(Error::Record {
                line,
                cause: "a quotation mark is never closed".to_owned(),
            }));
        }
        let cells = record
            .iter()
            .map(|cell| str::from_utf8(cell).map(|cell| unquoted(cell.trim()).to_owned()));
        Some(
            cells
                .collect::<Result<_, _>>()
                .map(|cells| Row { line, cells })
                .map_err(|_| source::not_unicode(line)),
        )
    };
    std::iter::from_fn(next)
        .filter(|row| !row.as_ref().is_ok_and(|row| row.cells.iter().all(String::is_empty)))
}

/// Without the quotes that a space after the separator leaves, or the `'` that keeps text from being a formula.
fn unquoted(cell: &str) -> &str {
    let inner = cell
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .filter(|inner| !inner.contains('"'));
    let cell = inner.unwrap_or(cell);
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA_STARTS)).unwrap_or(cell)
}

fn shown(cell: &DataRef<'_>) -> String {
    match cell {
        DataRef::DateTime(date) => {
            let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
        }
        other => calamine::Data::from(other.clone()).to_string().trim().to_owned(),
    }
}

const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

/// One line of CSV, in which no cell can run as a spreadsheet's formula.
///
/// ```
/// assert_eq!(attrib_formats::csv_line(["=cmd()", "a, b", "0.5"]), "'=cmd(),\"a, b\",0.5\n");
/// ```
pub fn csv_line(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let cell = |text: &str| {
        let text = crate::plain_text(text);
        let guard = if text.trim_start().starts_with(FORMULA_STARTS) { "'" } else { "" };
        // Where a semicolon separates cells, an unquoted one would start a new cell.
        if text.contains([',', ';', '"']) {
            format!("\"{guard}{}\"", text.replace('"', "\"\""))
        } else {
            format!("{guard}{text}")
        }
    };
    cells.into_iter().map(|text| cell(text.as_ref())).collect::<Vec<_>>().join(",") + "\n"
}
