//! Incidents in a table: one a row, or a technique a row.

use attack_kb::{find_ids, quoted};
use attrib_core::{Indicator, kind};
use foldhash::{HashMap, HashSet};

use super::parts::Stream;
use super::{Part, alerts};
use crate::draft::Draft;
use crate::table::key;
use crate::{Error, Row, Table};

const INCIDENT: &[&str] = &[
    "incidentid",
    "incident",
    "caseid",
    "case",
    "incidentname",
    "casenumber",
    "incidentnumber",
    "campaign",
    "ticket",
    "reportid",
    "report",
];
const ACTOR: &[&str] = &[
    "actor",
    "threatactor",
    "group",
    "threatgroup",
    "groupid",
    "groupname",
    "adversary",
    "attribution",
    "label",
];
const DATE: &[&str] = &["year", "date", "firstseen", "lastseen", "timestamp", "time"];
const LISTS: [(&str, &[&str]); 3] = [
    (
        kind::SOFTWARE,
        &[
            "software",
            "softwareid",
            "softwarename",
            "softwareused",
            "malware",
            "malwarefamily",
            "tool",
            "tools",
        ],
    ),
    (kind::SECTOR, &["sector", "sectors", "industry", "victimsector"]),
    (kind::COUNTRY, &["country", "countries", "victimcountry"]),
];
/// Columns with these words mention techniques that nobody observed.
const COMMENTARY: [&str; 11] = [
    "d3fend",
    "count",
    "descr",
    "comment",
    "note",
    "mitigat",
    "related",
    "url",
    "link",
    "tactic",
    "procedure",
];

/// What the columns mean.
struct Layout {
    width: usize,
    /// Each with its kind of indicator.
    evidence: Vec<(usize, &'static str)>,
    incident: Option<usize>,
    actor: Option<usize>,
    date: Option<usize>,
    confidence: Option<usize>,
    tactic: Option<usize>,
    tlp: Option<usize>,
    verdicts: Vec<usize>,
}

fn has_technique(cell: &str) -> bool {
    find_ids(cell).any(|(_, id)| id.starts_with('T'))
}

/// The ids and names in a cell. Of an item with an id, only that counts.
pub(super) fn items(cell: &str) -> Vec<String> {
    let mut all = Vec::new();
    for item in cell.split([',', ';', '|', '\n']).map(super::text::bare) {
        let known = all.len();
        all.extend(find_ids(item).map(|(_, id)| id));
        let is_blank =
            !item.contains(char::is_alphanumeric) || ["na", "none", "null"].contains(&&*key(item));
        all.extend((all.len() == known && !is_blank).then(|| item.to_owned()));
    }
    all
}

/// The columns that mostly hold techniques' ids, or else those that are named for techniques.
fn technique_columns(header: &Row, below: &[Row]) -> Vec<usize> {
    let names: Vec<String> = header.cells().iter().map(|name| key(name)).collect();
    let is_named = |at: usize| {
        names[at].len() < 40
            && (names[at].contains("technique")
                || ["ttp", "ttps", "mitre", "attck", "mitreattck"].contains(&&*names[at]))
    };
    let holds_ids = |&at: &usize| {
        let filled: Vec<&str> =
            below.iter().map(|row| row.cell(at)).filter(|cell| !cell.is_empty()).collect();
        let is_id = |cell: &&&str| {
            has_technique(cell)
                && (is_named(at) || cell.split_whitespace().count() <= 8 * find_ids(cell).count())
        };
        2 * filled.iter().filter(is_id).count() > filled.len()
    };
    let usable =
        || (0..names.len()).filter(|&at| !COMMENTARY.iter().any(|word| names[at].contains(word)));
    let with_ids: Vec<usize> = usable().filter(holds_ids).collect();
    if with_ids.is_empty() { usable().filter(|&at| is_named(at)).collect() } else { with_ids }
}

/// A title has fewer cells than the rows below it, and a line of prose has commas anywhere.
pub(super) fn is_header(header: &Row, below: &[Row]) -> bool {
    let filled = |row: &Row| row.cells().iter().filter(|cell| !cell.is_empty()).count();
    let is_name = |cell: &String| !has_technique(cell) && cell.split_whitespace().count() <= 12;
    let most = |test: &dyn Fn(&Row) -> bool| {
        3 * below.iter().filter(|row| test(row)).count() >= 2 * below.len()
    };
    let columns = technique_columns(header, below);
    let is_named = |at: usize| {
        key(header.cell(at)).contains("technique") || key(header.cell(at)).starts_with("ttp")
    };
    let is_regular = most(&|row| row.cells().len() == header.cells().len());
    let has_evidence =
        if columns.iter().any(|&at| is_named(at)) || header.find(LISTS[0].1).is_some() {
            is_regular || most(&|row| columns.iter().any(|&at| has_technique(row.cell(at))))
        } else {
            !columns.is_empty() && is_regular && below.len() > 1
        };
    has_evidence
        && header.cells().iter().all(is_name)
        && (filled(header) > 1 || most(&|row| filled(row) == 1))
}

impl Layout {
    fn new(header: &Row, below: &[Row]) -> Self {
        let columns = || 0..header.cells().len();
        let mut evidence: Vec<_> =
            technique_columns(header, below).into_iter().map(|at| (at, kind::TECHNIQUE)).collect();
        for (kind, names) in LISTS {
            evidence.extend(
                columns()
                    .filter(|&at| names.contains(&&*key(header.cell(at))))
                    .map(|at| (at, kind)),
            );
        }
        let is_free = |at: &usize| evidence.iter().all(|(own, _)| own != at);
        Self {
            width: header.cells().len(),
            incident: header.find(INCIDENT).or(header.find(&["id"])).filter(is_free),
            actor: header.find(ACTOR),
            date: header.find(DATE),
            confidence: header.find(&["confidence"]),
            tactic: header.find(&["tactic"]),
            tlp: header.find(&["tlp"]),
            verdicts: columns()
                .filter(|&at| {
                    alerts::VERDICTS.iter().any(|end| key(header.cell(at)).ends_with(end))
                })
                .collect(),
            evidence,
        }
    }

    fn draft(&self, row: &Row) -> Result<Draft, Error> {
        let cell =
            |column: Option<usize>| column.map(|at| row.cell(at)).filter(|cell| !cell.is_empty());
        let fault = |cause: String| Error::Record { line: row.line(), cause };
        let mut draft = Draft::named(cell(self.incident));
        if self.verdicts.iter().any(|&at| alerts::is_false_positive(row.cell(at))) {
            draft.notes.push("left out: rows that were closed as false positives".to_owned());
            return Ok(draft);
        }
        // A list in the last column often lacks its quotes.
        let (extra, last) = (
            row.cells().get(self.width..).unwrap_or_default(),
            self.evidence.iter().find(|(at, _)| at + 1 == self.width),
        );
        if last.is_none() && extra.iter().any(|cell| !cell.is_empty()) {
            return Err(fault("the row has more cells than the header; put quotes around a cell with a separator in it".to_owned()));
        }
        let confidence = cell(self.confidence)
            .map(|text| {
                confidence(text).ok_or_else(|| {
                    fault(format!("{} is no confidence, such as 0.8, 80% or high", quoted(text)))
                })
            })
            .transpose()?;
        let cells = self.evidence.iter().map(|&(at, kind)| (row.cell(at), kind)).chain(
            last.into_iter().flat_map(|&(_, kind)| extra.iter().map(move |cell| (&**cell, kind))),
        );
        for (text, kind) in cells {
            for item in items(text) {
                let indicator = Indicator::new(kind, &item)
                    .with_confidence(confidence.unwrap_or(1.0))
                    .map_err(|error| fault(error.to_string()))?;
                let tactic = cell(self.tactic).filter(|tactic| {
                    kind == kind::TECHNIQUE
                        && tactic.chars().all(|c| c.is_alphabetic() || " -_".contains(c))
                });
                draft.indicators.push(tactic.into_iter().fold(indicator, Indicator::with_tactic));
            }
        }
        if let Some(date) = cell(self.date).filter(|date| !draft.date(date)) {
            draft.notes.push(format!(
                "the date {} has no year of four digits, and was ignored",
                quoted(date)
            ));
        }
        draft.labels.extend(cell(self.actor).map(String::from));
        draft.tlp = cell(self.tlp).map(String::from);
        Ok(draft)
    }

    /// Whether each row is an incident. If not, `self.incident` says which one a row belongs to, if anything does.
    fn decide(&mut self, header: &Row, sample: &[Row]) -> bool {
        let names: Vec<String> = self
            .evidence
            .iter()
            .filter(|(_, kind)| *kind == kind::TECHNIQUE)
            .map(|&(at, _)| key(header.cell(at)))
            .collect();
        let are_alerts =
            names.iter().any(|name| alerts::TECHNIQUES[..4].iter().any(|end| name.ends_with(end)))
                || header.find(&["alertid", "alertname"]).is_some();
        let is_plural = names.is_empty() || names.iter().any(|name| name.ends_with('s'));
        let has_lists = sample.iter().any(|row| {
            self.evidence
                .iter()
                .any(|&(at, kind)| kind == kind::TECHNIQUE && items(row.cell(at)).len() > 1)
                || row.cells().len() > self.width
        });
        let is_unique = |at: usize| {
            let mut seen = HashSet::default();
            sample.iter().all(|row| seen.insert(row.cell(at).to_lowercase()))
        };
        let is_explicit = header.find(INCIDENT).is_some();
        match self.incident {
            Some(at) if !is_unique(at) => false,
            Some(_) if !are_alerts && (is_plural || has_lists) => true,
            Some(_) if is_explicit => false,
            // A bare `id` that never repeats only numbers the rows.
            _ => {
                self.incident = None;
                !are_alerts && has_lists && (is_plural || self.actor.is_some())
            }
        }
    }
}

/// STIX's numbers for the three words.
fn confidence(text: &str) -> Option<f64> {
    let number: f64 = match &*key(text) {
        "high" => 0.85,
        "medium" | "moderate" => 0.5,
        "low" => 0.15,
        _ => text.trim_end_matches('%').trim().replace(',', ".").parse().ok()?,
    };
    // From 2 to 10 it may be of any scale.
    if text.ends_with('%') || number > 10.0 {
        Some(number / 100.0)
    } else {
        (number <= 1.0).then_some(number)
    }
}

pub(super) fn parts(mut table: Table<'_>) -> Stream<'_> {
    let mut layout = Layout::new(table.header(), &table.sample);
    let is_one_a_row = layout.decide(table.header(), &table.sample);
    let mut notes: Vec<String> = table
        .other_sheets
        .iter()
        .map(|name| format!("the sheet {} was not read; save it by itself", quoted(name)))
        .collect();
    let mut part = move |line, mut draft: Draft| {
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
