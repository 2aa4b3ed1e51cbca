//! The cells of an xlsx workbook.

use std::io::{Cursor, Read};

use calamine::{DataRef, Reader as _, SheetVisible, Xlsx};

use crate::{Error, Row, source};

const MAX_BYTES: usize = 512 << 20;

pub(crate) struct Sheet {
    pub(crate) name: String,
    /// Those that are not empty.
    pub(crate) rows: Vec<Row>,
}

/// The sheets that are not hidden.
pub(crate) fn sheets(bytes: Vec<u8>) -> Result<Vec<Sheet>, Error> {
    let damaged = |error| {
        Error::File(source::unreadable(&format!(
            "a zip archive, but is no whole xlsx workbook ({error})"
        )))
    };
    if unpacked_size(&bytes).is_some_and(|size| size > MAX_BYTES as u64) {
        return Err(too_large());
    }
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let visible =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
    let (mut sheets, mut size) = (Vec::new(), 0);
    for name in visible.map(|sheet| sheet.name.clone()).collect::<Vec<_>>() {
        // A chart is a sheet without cells.
        let Ok(mut cells) = workbook.worksheet_cells_reader(&name) else { continue };
        let mut rows: Vec<Row> = Vec::new();
        while let Some(cell) = cells.next_cell().map_err(damaged)? {
            let ((row, column), text) = (cell.get_position(), shown(cell.get_value()));
            if text.is_empty() {
                continue;
            }
            if rows.last().is_none_or(|last| last.line != row as usize + 1) {
                rows.push(Row { line: row as usize + 1, cells: Vec::new() });
            }
            let last = rows.len() - 1;
            let blanks = (column as usize).saturating_sub(rows[last].cells.len());
            size += text.len() + size_of::<String>() * (blanks + 2);
            if size > MAX_BYTES {
                return Err(too_large());
            }
            rows[last].cells.extend(std::iter::repeat_n(String::new(), blanks).chain([text]));
        }
        sheets.push(Sheet { name, rows });
    }
    Ok(sheets)
}

/// Calamine holds some parts whole, and their stated sizes may lie, so they are counted first. The
/// count stops just past the limit. Damage is left for calamine to name.
fn unpacked_size(bytes: &[u8]) -> Option<u64> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    let most = MAX_BYTES as u64 + 1;
    let mut room = most;
    for at in 0..archive.len() {
        let Ok(part) = archive.by_index(at) else { continue };
        let mut part = part.take(room);
        _ = std::io::copy(&mut part, &mut std::io::sink());
        room = part.limit();
    }
    Some(most - room)
}

fn too_large() -> Error {
    Error::File("the workbook unpacks to more than the limit of 512 MiB; save it as CSV".to_owned())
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
