//! Tables as spreadsheets save them.

use std::io::{Cursor, Read};

use crate::Error;
use crate::source::{self, Source, Text};
use crate::workbook::{self, Sheet};

/// How much of a file is looked at to find its header, and how far down that may be.
pub(crate) const HEAD_BYTES: u64 = 1 << 20;
const HEAD_ROWS: usize = 1000;
const TITLE_ROWS: usize = 20;

/// A CSV, TSV or xlsx table under its header. It is an iterator over the rows that are not empty.
///
/// ```
/// let file = "Results of May\r\n\r\nE-mail; Clicked\r\nann@example.org; yes\r\n";
/// let mut table = attrib_formats::Table::read(file.as_bytes(), |row, _| row.find(&["email"]).is_some())?.ok_or("no header")?;
/// let clicked = table.header().find(&["clicked"]).ok_or("no such column")?;
/// assert_eq!(table.next().ok_or("no row")??.cell(clicked), "yes");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Table<'a> {
    /// The rows above the header.
    pub(crate) title: Vec<Row>,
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
    pub(crate) line: usize,
    pub(crate) cells: Vec<String>,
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

    /// A cell that says yes or no: by those words, `true` and `false`, 1 and 0, or a tick.
    pub fn flag(&self, column: usize) -> Option<bool> {
        let is =
            |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(self.cell(column)));
        is(&["1", "1.0", "y", "yes", "true", "x", "✓", "✔"])
            .then_some(true)
            .or(is(&["0", "0.0", "n", "no", "false"]).then_some(false))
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
    /// Reads a table whose header is the fullest of the first twenty rows to pass `is_header`, which
    /// also sees the rows below. The separator may be a comma, a semicolon or a tab. A workbook's
    /// first visible sheet with such a row is read.
    ///
    /// # Errors
    /// If the source is no text or workbook. Without such a row the result is `None`.
    pub fn read(
        source: impl Read + 'a,
        is_header: impl Fn(&Row, &[Row]) -> bool,
    ) -> Result<Option<Self>, Error> {
        Ok(match source::open(source)? {
            Source::Workbook(bytes) => Self::of_sheets(workbook::sheets(bytes)?, &is_header).ok(),
            #[cfg(feature = "pdf")]
            Source::Pdf(_) => return Err(Error::File("it is a PDF, and not a table".to_owned())),
            Source::Text(mut text) => {
                let mut head = Vec::new();
                text.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
                Self::from_text(head, text, &is_header).ok()
            }
        })
    }

    /// The header.
    pub fn header(&self) -> &Row {
        &self.header
    }

    /// Gives the text back if it has no such table.
    pub(crate) fn from_text(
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

    /// Gives the sheets back if none has such a table.
    pub(crate) fn of_sheets(
        mut sheets: Vec<Sheet>,
        is_header: IsHeader<'_>,
    ) -> Result<Self, Vec<Sheet>> {
        let sample = |sheet: &Sheet| sheet.rows[..sheet.rows.len().min(HEAD_ROWS)].to_vec();
        let mut tables = sheets
            .iter()
            .enumerate()
            .filter_map(|(at, sheet)| Some((at, header_in(&sample(sheet), is_header)?)));
        let Some((first, header)) = tables.next() else { return Err(sheets) };
        let other_sheets = tables.map(|(at, _)| sheets[at].name.clone()).collect();
        let sheet = sheets.swap_remove(first);
        Ok(Self {
            other_sheets,
            ..Self::new(&sample(&sheet), header, sheet.rows.into_iter().map(Ok))
        })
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
            title: sample[..header].to_vec(),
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

impl std::fmt::Debug for Table<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Table").field("header", &self.header).finish_non_exhaustive()
    }
}
