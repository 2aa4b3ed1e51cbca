//! How one table's rows become evidence.

use attack_kb::{find_ids, quoted};
use attrib_core::{Indicator, kind};
use foldhash::HashSet;

use super::columns::{
    self, ACTOR, DATE, EVIDENCE, INCIDENT, OBSERVED, TACTIC, is_blank, items, kind_of,
};
use crate::draft::Draft;
use crate::read::alerts;
use crate::table::key;
use crate::{Error, Row, tlp};

/// What the columns mean.
pub(super) struct Layout {
    width: usize,
    /// Each with its kind of indicator.
    evidence: Vec<(usize, &'static str)>,
    /// Techniques' names, for the rows that have no id.
    names: Vec<usize>,
    /// Each with what a yes in it means.
    ticked: Vec<(usize, Indicator)>,
    /// The kind of each row's indicator, and its value.
    typed: Option<(usize, usize)>,
    pub(super) incident: Option<usize>,
    pub(super) actor: Option<usize>,
    date: Option<usize>,
    confidence: Option<usize>,
    tactic: Option<usize>,
    observed: Option<usize>,
    tlp: Option<usize>,
    verdicts: Vec<usize>,
}

impl Layout {
    pub(super) fn new(header: &Row, below: &[Row]) -> Self {
        let (all, typed) = (|| 0..header.cells().len(), columns::typed_columns(header, below));
        let with_ids =
            if typed.is_some() { Vec::new() } else { columns::technique_columns(header, below) };
        let captioned = all()
            .filter(|at| !with_ids.contains(at))
            .filter_map(|at| Some((at, kind_of(header.cell(at))?)));
        let (names, others): (Vec<_>, Vec<_>) =
            captioned.partition(|(_, kind)| *kind == kind::TECHNIQUE);
        let evidence: Vec<_> =
            with_ids.into_iter().map(|at| (at, kind::TECHNIQUE)).chain(others).collect();
        let is_free = |at: &usize| {
            evidence.iter().all(|(own, _)| own != at) && typed.is_none_or(|(_, value)| value != *at)
        };
        let ticked = |at: usize| {
            let (_, id) = find_ids(header.cell(at)).next()?;
            Some((
                at,
                Indicator::new(
                    if id.starts_with('T') { kind::TECHNIQUE } else { kind::SOFTWARE },
                    &id,
                ),
            ))
        };
        Self {
            width: header.cells().len(),
            names: names.into_iter().map(|(at, _)| at).collect(),
            ticked: columns::ticked_columns(header, below).into_iter().filter_map(ticked).collect(),
            typed,
            incident: INCIDENT.find(header).or(header.find(&["id"])).filter(is_free),
            actor: ACTOR.find(header),
            date: DATE.find(header),
            confidence: header.find(&["confidence"]),
            tactic: TACTIC.find(header),
            observed: OBSERVED.find(header),
            tlp: header.find(&["tlp", "tlplevel", "tlpmarking"]),
            verdicts: all()
                .filter(|&at| {
                    alerts::VERDICTS.iter().any(|end| key(header.cell(at)).ends_with(end))
                })
                .collect(),
            evidence,
        }
    }

    /// A note on each column that sounds like evidence, but is not taken for it.
    pub(super) fn unread<'a>(&'a self, header: &'a Row) -> impl Iterator<Item = String> + 'a {
        let unused = (0..self.width).filter(|at| {
            self.evidence.iter().all(|(own, _)| own != at)
                && self.ticked.iter().all(|(own, _)| own != at)
        });
        unused.filter_map(|at| {
            let name = key(header.cell(at));
            let (kind, _) = EVIDENCE[1..].iter().find(|(_, names)| names.is_hinted(&name))?;
            (!columns::is_commentary(&name.replace("countr", ""))).then(|| {
                format!(
                    "the column {} was not read; if it is evidence, call it `{kind}`",
                    quoted(header.cell(at))
                )
            })
        })
    }

    pub(super) fn draft(&self, row: &Row) -> Result<Draft, Error> {
        let cell =
            |column: Option<usize>| column.map(|at| row.cell(at)).filter(|cell| !cell.is_empty());
        let fault = |cause: String| Error::Record { line: row.line(), cause };
        let mut draft = Draft::named(cell(self.incident));
        draft.tlp = cell(self.tlp).filter(|marking| !is_blank(marking)).map(String::from);
        row.cells().iter().flat_map(|cell| tlp::find(cell)).for_each(|marking| draft.mark(marking));
        if self.verdicts.iter().any(|&at| alerts::is_false_positive(row.cell(at))) {
            draft.notes.push("left out: rows that were closed as false positives".to_owned());
            return Ok(draft);
        }
        if self.observed.is_some_and(|at| row.flag(at) == Some(false)) {
            draft
                .notes
                .push("left out: rows that are marked as not observed, or with 0".to_owned());
            return Ok(draft);
        }
        let confidence =
            cell(self.confidence).filter(|text| !is_blank(text)).map_or(Ok(1.0), |text| {
                confidence(text).ok_or_else(|| {
                    fault(format!("{} is no confidence, such as 0.8, 80% or high", quoted(text)))
                })
            })?;
        let tactic = cell(self.tactic)
            .filter(|tactic| tactic.chars().all(|c| c.is_alphabetic() || " -_".contains(c)));
        for indicator in self.indicators(row, &mut draft.notes).map_err(fault)? {
            let indicator =
                indicator.with_confidence(confidence).map_err(|error| fault(error.to_string()))?;
            let tactic = tactic.filter(|_| indicator.kind() == kind::TECHNIQUE);
            draft.indicators.push(tactic.into_iter().fold(indicator, Indicator::with_tactic));
        }
        if let Some(date) = cell(self.date).filter(|date| !draft.date(date)) {
            draft.notes.push(format!(
                "the date {} has no year of four digits, and was ignored",
                quoted(date)
            ));
        }
        draft.labels.extend(cell(self.actor).map(String::from));
        Ok(draft)
    }

    fn indicators(&self, row: &Row, notes: &mut Vec<String>) -> Result<Vec<Indicator>, String> {
        let mut cells: Vec<(&str, &str)> =
            self.evidence.iter().map(|&(at, kind)| (row.cell(at), kind)).collect();
        // A list in the last column often lacks its quotes.
        let last = self.evidence.iter().find(|(at, _)| at + 1 == self.width);
        for extra in row.cells().iter().skip(self.width).filter(|cell| !cell.is_empty()) {
            let (_, kind) = last.ok_or("the row has more cells than the header; put quotes around a cell with a separator in it")?;
            cells.push((extra, kind));
        }
        if let Some((sort, value)) = self.typed {
            match kind_of(row.cell(sort)) {
                Some(kind) => cells.push((row.cell(value), kind)),
                None => {
                    notes.push(format!("left out: rows of the type {}", quoted(row.cell(sort))))
                }
            }
        } else if cells.iter().all(|(text, kind)| *kind != kind::TECHNIQUE || is_blank(text)) {
            cells.extend(self.names.iter().map(|&at| (row.cell(at), kind::TECHNIQUE)));
        }
        // A second table's header is no evidence, although ATT&CK has a technique called Tool.
        let listed = cells
            .into_iter()
            .filter(|(text, _)| text.contains(char::is_numeric) || kind_of(text).is_none())
            .flat_map(|(text, kind)| {
                items(text).into_iter().map(move |item| Indicator::new(kind, &item))
            });
        let ticked = self.ticked.iter().filter(|(at, _)| row.flag(*at) == Some(true));
        Ok(listed.chain(ticked.map(|(_, indicator)| indicator.clone())).collect())
    }

    /// Whether each row is an incident. If not, `self.incident` says which one a row belongs to, if anything does.
    pub(super) fn decide(&mut self, header: &Row, sample: &[Row]) -> bool {
        let names: Vec<String> = self
            .evidence
            .iter()
            .filter(|(_, kind)| *kind == kind::TECHNIQUE)
            .map(|&(at, _)| key(header.cell(at)))
            .collect();
        let are_alerts =
            names.iter().any(|name| alerts::TECHNIQUES[..4].iter().any(|end| name.ends_with(end)))
                || header.find(&["alertid", "alertname"]).is_some();
        let is_plural = (names.is_empty() && self.typed.is_none())
            || names.iter().any(|name| name.ends_with('s'));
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
        let is_explicit = INCIDENT.find(header).is_some();
        // A row for each tactic spreads one incident out.
        let is_by_tactic = self.tactic.is_some() && !is_explicit;
        match self.incident {
            _ if !self.ticked.is_empty() => true,
            Some(at) if !is_unique(at) => false,
            Some(_) if !are_alerts && !is_by_tactic && (is_plural || has_lists) => true,
            Some(_) if is_explicit => false,
            // A bare `id` that never repeats only numbers the rows.
            _ => {
                self.incident = None;
                !are_alerts && !is_by_tactic && has_lists && (is_plural || self.actor.is_some())
            }
        }
    }
}

/// High, medium and low have STIX's numbers.
fn confidence(text: &str) -> Option<f64> {
    let number: f64 = match &*key(text) {
        "confirmed" | "certain" => 1.0,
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
