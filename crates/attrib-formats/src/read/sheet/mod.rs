//! Incidents in a table: one a row, or a technique a row.

mod columns;
mod layout;

use attack_kb::quoted;
use foldhash::HashMap;

pub(super) use self::columns::{is_header, items, kind_of};
use self::layout::Layout;
use super::Part;
use super::parts::Stream;
use crate::draft::Draft;
use crate::{Error, Row, Table, tlp};

/// A row with nothing but a marking, which is then the whole table's.
fn is_banner(row: &Row) -> bool {
    let mut filled = row.cells().iter().filter(|cell| !cell.is_empty());
    filled.next().is_some_and(|cell| {
        !tlp::find(cell).is_empty() && attack_kb::find_ids(cell).next().is_none()
    }) && filled.next().is_none()
}

pub(super) fn parts(table: Table<'_>) -> Stream<'_> {
    let mut layout = Layout::new(table.header(), &table.sample);
    let is_one_a_row = layout.decide(table.header(), &table.sample);
    let mut notes: Vec<String> = table
        .other_sheets
        .iter()
        .map(|name| format!("the sheet {} was not read; save it by itself", quoted(name)))
        .collect();
    notes.extend(layout.unread(table.header()));
    let around = table
        .title
        .iter()
        .chain([table.header()])
        .chain(table.sample.iter().filter(|row| is_banner(row)));
    let markings: Vec<&str> = around.flat_map(|row| tlp::find(&row.cells().join(" "))).collect();
    let mut table = table.filter(|row: &Result<Row, Error>| !row.as_ref().is_ok_and(is_banner));
    let mut part = move |line, mut draft: Draft| {
        markings.iter().for_each(|marking| draft.mark(marking));
        draft.notes.append(&mut notes);
        Part::of_draft(line, draft)
    };
    if is_one_a_row {
        return Box::new(
            table.map(move |row| {
                row.and_then(|row| Ok(part(Some(row.line()), layout.draft(&row)?)))
            }),
        );
    }
    let (mut drafts, mut places, mut place) =
        (Vec::<(Option<usize>, Draft)>::new(), HashMap::default(), 0);
    let (mut finished, key_column) = (None, layout.incident.or(layout.actor));
    Box::new(std::iter::from_fn(move || {
        while finished.is_none() {
            let (line, name, draft) =
                match table.next().map(|row| row.and_then(|row| Ok((layout.draft(&row)?, row)))) {
                    Some(Ok((draft, row))) => {
                        (row.line(), key_column.map(|at| row.cell(at).to_lowercase()), draft)
                    }
                    Some(Err(error)) => return Some(Err(error)),
                    None => {
                        drafts.extend(drafts.is_empty().then(Default::default));
                        finished = Some(std::mem::take(&mut drafts).into_iter());
                        break;
                    }
                };
            // A blank continues the incident above, as under a merged cell.
            if drafts.is_empty() || name.as_ref().is_some_and(|name| !name.is_empty()) {
                place = *places.entry(name).or_insert(drafts.len());
                drafts.extend(
                    (place == drafts.len()).then(|| (key_column.and(Some(line)), Draft::default())),
                );
            }
            drafts[place].1.absorb(draft);
        }
        finished.as_mut()?.next().map(|(line, draft)| Ok(part(line, draft)))
    }))
}
