//! Text and Markdown, as one incident: a list of ids and names, or a report with ids in it.

use attack_kb::{Entry, Kind, KnowledgeBase, Lookup, find_ids, quoted};
use attrib_core::Indicator;
use attrib_text::{Stance, stances};

use crate::draft::Draft;

const LISTED: &[Kind] = &[Kind::Technique, Kind::Malware, Kind::Tool, Kind::Group];
/// Past this many strange items, one note counts the rest.
const MAX_NOTES: usize = 50;

/// So many words are more than a name.
const PHRASE: usize = 4;

struct List<'a> {
    base: &'a KnowledgeBase,
    found: Vec<Entry<'a>>,
    notes: Vec<String>,
    unmentioned: usize,
}

pub(super) fn parse(base: &KnowledgeBase, text: &str, is_report: bool) -> Draft {
    let mut list = List { base, found: Vec::new(), notes: Vec::new(), unmentioned: 0 };
    let has_technique = has_technique_id(text);
    let lines = || text.lines().map(str::trim);
    let has_ticks = lines().any(|line| tick(line) == Some(true));
    let is_listed =
        !is_report && lines().any(|line| !line.starts_with('#') && find_ids(line).next().is_some());
    let mut previous = "";
    for (line, stance) in stances(text) {
        let is_comment = is_listed
            && line.starts_with('#')
            && !line.starts_with("##")
            && find_ids(line).next().is_some();
        let exclusion = match stance {
            _ if is_comment => Some("is a comment"),
            _ if has_ticks && tick(line) == Some(false) => Some("is not ticked"),
            Stance::Denied if !line.is_empty() => Some("is listed as not having happened"),
            _ => None,
        };
        if let Some(why) = exclusion {
            list.notes.extend(
                (list.notes.len() < MAX_NOTES)
                    .then(|| format!("left out: {}, which {why}", quoted(line))),
            );
        } else if is_report || line.starts_with('#') {
            list.read_ids(line);
            let has_names = stance == Stance::Stated
                && !continues(previous, line)
                && list.read_names(line, has_technique);
            previous = if has_names { "" } else { line };
        } else {
            list.read_line(uncommented(line));
        }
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
    let indicator = |entry: Entry<'_>| match entry.kind() {
        Kind::Technique => Indicator::technique(entry.id()),
        _ => Indicator::software(entry.id()),
    };
    let mut draft = Draft {
        indicators: evidence.into_iter().map(indicator).collect(),
        labels: groups.iter().map(|group| group.id().to_owned()).collect(),
        notes,
        ..Draft::default()
    };
    crate::tlp::find(text).iter().for_each(|level| draft.mark(level));
    draft
}

pub(super) fn has_technique_id(text: &str) -> bool {
    find_ids(text).any(|(_, id)| id.starts_with('T'))
}

/// Whether it is in sentences, or in terse notes: without ids, and mostly in phrases that are no names.
pub(super) fn is_prose(base: &KnowledgeBase, text: &str) -> bool {
    let balance = |cell: &str| {
        let words = cell.split_whitespace().count();
        let is_phrase = words >= PHRASE && base.lookup(cell, LISTED) == Lookup::Unknown;
        if is_phrase { words.cast_signed() } else { -words.cast_signed() }
    };
    let lines = text.lines().map(uncommented);
    has_glue(text)
        || (!has_technique_id(text) && lines.flat_map(cells).map(balance).sum::<isize>() > 0)
}

/// Whether it has the words that names hardly have.
fn has_glue(text: &str) -> bool {
    const GLUE: [&str; 18] = [
        "a", "an", "are", "be", "had", "has", "have", "is", "it", "that", "the", "their", "they",
        "this", "was", "we", "were", "which",
    ];
    let words = || text.lines().flat_map(|line| uncommented(line).split_whitespace());
    let glue = words().filter(|word| GLUE.iter().any(|own| own.eq_ignore_ascii_case(word))).count();
    glue >= 3 && 25 * glue >= words().count()
}

impl List<'_> {
    fn read_ids(&mut self, line: &str) {
        find_ids(line)
            .filter(|(_, id)| id.starts_with(['T', 'S', 'G']))
            .for_each(|(_, id)| self.add(&id));
    }

    /// Among sentences, names count only on a line or in a table's cell that has nothing else. Where
    /// there are ids, a technique's name is more likely a caption. Returns whether the line is only names.
    fn read_names(&mut self, line: &str, has_technique: bool) -> bool {
        let cells = cells(line).filter(|cell| find_ids(cell).next().is_none() && !is_caption(cell));
        if line.starts_with('|') {
            let named = cells.clone().filter_map(|cell| self.base.lookup(cell, LISTED).entry());
            self.found.extend(named.filter(|entry| Kind::SOFTWARE.contains(&entry.kind())));
        }
        let named: Option<Vec<Entry<'_>>> = cells
            .map(|cell| self.base.lookup(cell, LISTED).entry().filter(|_| !line.starts_with('#')))
            .collect();
        let Some(named) = named else { return false };
        self.found
            .extend(named.iter().filter(|entry| !has_technique || entry.kind() != Kind::Technique));
        !named.is_empty()
    }

    fn read_line(&mut self, line: &str) {
        let has_id = find_ids(line).next().is_some();
        for cell in cells(line) {
            let mut end = 0;
            for (place, id) in find_ids(cell) {
                self.read_beside_an_id(&cell[end..place.start], line);
                self.add(&id);
                end = place.end;
            }
            if end > 0 {
                self.read_beside_an_id(&cell[end..], line);
            } else if !(is_caption(cell) || (has_id && self.repeats_an_id(cell, line))) {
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

/// Whether a line may be the rest of the sentence above it.
fn continues(previous: &str, line: &str) -> bool {
    let is_phrase = || previous.split_whitespace().nth(PHRASE - 1).is_some();
    previous.ends_with(char::is_lowercase)
        && !previous.starts_with(['#', '|'])
        && line.starts_with(|c: char| c.is_lowercase() || (c.is_alphabetic() && is_phrase()))
}

/// The items of a line, without a caption before them.
fn cells(line: &str) -> impl Iterator<Item = &str> + Clone {
    let listed = line
        .split_once(':')
        .filter(|(caption, _)| super::sheet::kind_of(caption).is_some())
        .map_or(line, |(_, rest)| rest);
    listed.split([',', ';', '\t', '|']).map(bare).filter(|cell| !cell.is_empty())
}

/// Whether it only heads a part of a list.
fn is_caption(cell: &str) -> bool {
    super::sheet::kind_of(cell).is_some() || (cell.len() < 24 && !crate::tlp::find(cell).is_empty())
}

/// The state of a check box at the start of a line.
fn tick(line: &str) -> Option<bool> {
    match line.trim_start_matches(['-', '*', ' ']).get(..3)? {
        "[x]" | "[X]" => Some(true),
        start => (start == "[ ]").then_some(false),
    }
}

/// A `#` at the start or after a space begins a comment.
fn uncommented(line: &str) -> &str {
    let starts_a_comment =
        |&at: &usize| line[..at].chars().next_back().is_none_or(char::is_whitespace);
    &line[..line.match_indices('#').map(|(at, _)| at).find(starts_a_comment).unwrap_or(line.len())]
}

/// A cell without its bullet, check box, number or quotes, or the address of a link that has no id.
pub(super) fn bare(cell: &str) -> &str {
    let cell = cell.trim_start_matches(|c: char| c.is_whitespace() || "-*•".contains(c));
    let cell = if tick(cell).is_some() { &cell[3..] } else { cell };
    let cell = cell
        .split_once("](")
        .filter(|(_, address)| find_ids(address).next().is_none())
        .map_or(cell, |(name, _)| name);
    let after_digits = cell.trim_start_matches(|c: char| c.is_ascii_digit());
    let unnumbered =
        after_digits.strip_prefix(". ").or(after_digits.strip_prefix(") ")).unwrap_or(cell);
    unnumbered.trim_matches(|c: char| c.is_whitespace() || "\"'`“”[]*".contains(c))
}
