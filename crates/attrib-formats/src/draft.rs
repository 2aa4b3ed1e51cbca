//! What a reader found, before any name is looked up.

use attack_kb::{Kind, KnowledgeBase, quoted};
use attrib_core::{Incident, Indicator};

use crate::{Record, tlp};

pub(crate) const YEARS: std::ops::RangeInclusive<i32> = 1970..=2200;

#[derive(Clone, Debug, Default)]
pub(crate) struct Draft {
    pub(crate) id: Option<String>,
    pub(crate) year: Option<i32>,
    pub(crate) is_ordered: bool,
    pub(crate) indicators: Vec<Indicator>,
    /// Every name under which the file blames someone.
    pub(crate) labels: Vec<String>,
    pub(crate) tlp: Option<String>,
    pub(crate) notes: Vec<String>,
}

impl From<&Incident> for Draft {
    fn from(incident: &Incident) -> Self {
        Self {
            id: incident.id().map(String::from),
            year: incident.year(),
            is_ordered: incident.is_ordered(),
            indicators: incident.indicators().to_vec(),
            ..Self::default()
        }
    }
}

impl Draft {
    pub(crate) fn named(id: Option<&str>) -> Self {
        Self {
            id: id.map(str::trim).filter(|id| !id.is_empty()).map(String::from),
            ..Self::default()
        }
    }

    /// Takes the year of a date in any usual form, if it is the latest so far. Returns whether it has one.
    pub(crate) fn date(&mut self, date: &str) -> bool {
        let numbers = date
            .split(|c: char| !c.is_ascii_digit())
            .filter(|digits| matches!(digits.len(), 4 | 8));
        let year =
            numbers.filter_map(|digits| digits[..4].parse().ok()).find(|year| YEARS.contains(year));
        self.year = self.year.max(year);
        year.is_some()
    }

    /// Takes a TLP marking, if it is the strictest so far.
    pub(crate) fn mark(&mut self, marking: &str) {
        if self.tlp.as_deref().is_none_or(|own| tlp::strictness(own) < tlp::strictness(marking)) {
            self.tlp = Some(marking.to_owned());
        }
    }

    /// Adds another part of the same incident. Memory grows only with what is new in it.
    pub(crate) fn absorb(&mut self, other: Self) {
        /// Repeats are dropped whenever the list has doubled past this.
        const FEW: usize = 64;
        self.id = self.id.take().or(other.id);
        self.year = self.year.max(other.year);
        other.tlp.iter().for_each(|marking| self.mark(marking));
        for (own, more) in [(&mut self.labels, other.labels), (&mut self.notes, other.notes)] {
            let room = 1000usize.saturating_sub(own.len());
            let new: Vec<String> =
                more.into_iter().filter(|text| !own.contains(text)).take(room).collect();
            own.extend(new);
        }
        if self.indicators.len() + other.indicators.len() > self.indicators.capacity().max(FEW) {
            let mut seen = foldhash::HashSet::default();
            self.indicators.retain(|one| {
                seen.insert((
                    one.to_string(),
                    one.tactic().map(String::from),
                    one.confidence().to_bits(),
                ))
            });
            self.indicators.reserve(self.indicators.len());
        }
        self.indicators.extend(other.indicators);
    }

    pub(crate) fn resolve(self, base: &KnowledgeBase, line: Option<usize>) -> Record {
        let Self { id, year, is_ordered, indicators, labels, tlp, mut notes } = self;
        let given = Incident::from_iter(indicators).with_order(is_ordered);
        let given = id
            .iter()
            .fold(year.into_iter().fold(given, Incident::with_year), |given, id| given.with_id(id));
        let (incident, changes) = base.resolve(&given);
        notes.extend(changes);
        if let Some(marking) = tlp.as_ref().filter(|marking| tlp::level(marking).is_none()) {
            notes.push(format!("{} is no TLP marking; it is passed on as it is", quoted(marking)));
        }
        let actor = label(base, labels, &mut notes);
        let mut seen = std::collections::BTreeSet::new();
        notes.retain(|note| seen.insert(note.clone()));
        Record { given, incident, actor, tlp, notes, line }
    }
}

/// The one group that the names mean, or else the one name. A vendor's own name often stands beside
/// ATT&CK's.
fn label(base: &KnowledgeBase, mut names: Vec<String>, notes: &mut Vec<String>) -> Option<String> {
    let group =
        |name: &str| base.lookup(name, &[Kind::Group]).entry().map(|group| group.id().to_owned());
    let groups: Vec<String> = names
        .iter()
        .filter_map(|name| group(name).or_else(|| group(name.strip_suffix(" Group")?)))
        .collect();
    if !groups.is_empty() {
        names = groups;
    }
    names.sort_unstable();
    names.dedup();
    if names.len() > 1 {
        notes.push(format!(
            "it has no label, since it names several groups: {}",
            quoted(&names.join(", "))
        ));
        return None;
    }
    names.pop()
}
