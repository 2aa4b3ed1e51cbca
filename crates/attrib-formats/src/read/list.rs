//! A plain list of ids and names: one incident.

use attack_kb::{Entry, Kind, KnowledgeBase, Lookup, find_ids, quoted};
use attrib_core::Indicator;

use crate::record::Draft;

const LISTED: &[Kind] = &[Kind::Technique, Kind::Malware, Kind::Tool, Kind::Group];
/// A file with more strange items than this is no list, and one note says so.
const MAX_NOTES: usize = 50;

struct List<'a> {
    base: &'a KnowledgeBase,
    found: Vec<Entry<'a>>,
    notes: Vec<String>,
    unmentioned: usize,
}

pub(super) fn parse(base: &KnowledgeBase, text: &str) -> Draft {
    let mut list = List { base, found: Vec::new(), notes: Vec::new(), unmentioned: 0 };
    for line in text.split(['\n', '\r']) {
        list.read_line(uncommented(line));
    }
    let List { found, mut notes, unmentioned, .. } = list;
    if unmentioned > 0 {
        notes
            .push(format!("left out: {unmentioned} more items that are not in {}", base.release()));
    }
    let (groups, evidence): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|entry| entry.kind() == Kind::Group);
    notes.extend(
        groups.iter().map(|group| format!("{group} is a group: a label, and not evidence")),
    );
    let actor = groups.first().filter(|first| groups.iter().all(|group| group == *first));
    let indicator = |entry: Entry<'_>| match entry.kind() {
        Kind::Technique => Indicator::technique(entry.id()),
        _ => Indicator::software(entry.id()),
    };
    let incident = evidence.into_iter().map(indicator).collect();
    Draft { incident, actor: actor.map(|group| group.id().to_owned()), tlp: None, notes }
}

impl List<'_> {
    fn read_line(&mut self, line: &str) {
        let has_id = find_ids(line).next().is_some();
        for cell in line.split([',', ';', '\t', '|']).map(bare).filter(|cell| !cell.is_empty()) {
            let mut end = 0;
            for (place, id) in find_ids(cell) {
                self.read_beside_an_id(&cell[end..place.start], line);
                self.add(&id);
                end = place.end;
            }
            if end > 0 {
                self.read_beside_an_id(&cell[end..], line);
            } else if !(has_id && self.repeats_an_id(cell, line)) {
                self.add(cell);
            }
        }
    }

    /// Words beside an id usually describe it. Software counts if they are only its name, and is
    /// noted if they mention it.
    fn read_beside_an_id(&mut self, text: &str, line: &str) {
        let words = text.split(|c: char| c.is_whitespace() || "():&+".contains(c)).map(bare);
        let words: Vec<&str> = words.filter(|word| !matches!(*word, "" | "and" | "with")).collect();
        let software =
            |name: &str| self.base.lookup(name.trim_end_matches('.'), Kind::SOFTWARE).entry();
        if words.is_empty() || self.repeats_an_id(&words.join(" "), line) {
            return;
        }
        if let Some(named) = software(&words.join(" "))
            .map(|one| vec![one])
            .or_else(|| words.iter().map(|word| software(word)).collect())
        {
            return self.found.extend(named);
        }
        let mentioned = (1..=3).flat_map(|size| words.windows(size)).filter_map(|name| {
            software(&name.join(" "))
                .filter(|entry| entry.name().len() > 3 && text.contains(entry.name()))
        });
        let notes: Vec<String> = mentioned.map(|entry| format!("left out: {entry}, which a description mentions; to count it, list it by itself")).collect();
        self.notes.extend(notes);
    }

    /// Whether `name` is only the name of an id on its line, as in "T1566.002, Spearphishing Link".
    fn repeats_an_id(&self, name: &str, line: &str) -> bool {
        let meanings = match self.base.lookup(name, LISTED) {
            Lookup::Ambiguous(entries) => entries,
            lookup => lookup.entry().into_iter().collect(),
        };
        let mut listed = find_ids(line).filter_map(|(_, id)| self.base.lookup(&id, LISTED).entry());
        listed.any(|entry| {
            meanings.contains(&entry) || entry.parent().is_some_and(|p| meanings.contains(&p))
        })
    }

    fn add(&mut self, text: &str) {
        if self.notes.len() >= MAX_NOTES && self.base.lookup(text, LISTED) == Lookup::Unknown {
            self.unmentioned += 1;
        } else if text.chars().any(char::is_alphanumeric) {
            self.found.extend(self.base.identify(text, LISTED, &mut self.notes));
        } else if text.chars().any(|c| !c.is_ascii_punctuation() && !c.is_whitespace()) {
            self.notes.push(format!("left out: {}", quoted(text)));
        }
    }
}

/// A `#` at the start or after a space begins a comment.
fn uncommented(line: &str) -> &str {
    let starts_a_comment =
        |&at: &usize| line[..at].chars().next_back().is_none_or(char::is_whitespace);
    &line[..line.match_indices('#').map(|(at, _)| at).find(starts_a_comment).unwrap_or(line.len())]
}

/// A cell without its bullet, number or quotes.
fn bare(cell: &str) -> &str {
    let cell = cell.trim_start_matches(|c: char| c.is_whitespace() || "-*•".contains(c));
    let after_digits = cell.trim_start_matches(|c: char| c.is_ascii_digit());
    let unnumbered =
        after_digits.strip_prefix(". ").or(after_digits.strip_prefix(") ")).unwrap_or(cell);
    unnumbered.trim_matches(|c: char| c.is_whitespace() || "\"'`“”[]*".contains(c))
}
