//! What a report says did not happen, or tells its reader to do, is no evidence.

use crate::{is_among, words};

/// How a line stands to the intrusion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    /// It tells of it.
    Stated,
    /// It is in a list of what did not happen.
    Denied,
    /// It is under a heading such as "Recommendations" or "Related posts".
    Aside,
}

const DENIALS: [&str; 8] = [
    "no evidence",
    "no sign of",
    "no signs of",
    "no indication",
    "ruled out",
    "did not ",
    "didn't ",
    "not observe ",
];
/// These follow what they deny.
const ABSENCES: [&str; 5] = ["not observed", "not seen", "not used", "not found", "not present"];
/// With one of these, a denial tells of something that did happen.
const REVERSALS: &str =
    "alert before block but catch detect however notice prevent previously stop until";
const ADVICE: [&str; 5] = [
    "we recommend",
    "is recommended",
    "organizations should",
    "organisations should",
    "defenders should",
];
const ASIDES: [&str; 7] = [
    "recommendation",
    "recommended",
    "mitigations",
    "remediation",
    "related posts",
    "related articles",
    "further reading",
];
/// A longer line is no heading, and no caption of a list.
const HEADING_WORDS: usize = 5;
const CAPTION_WORDS: usize = 14;

/// A sentence up to where it starts to tell of what did not happen, or of what the reader should do.
pub(crate) fn asserted(sentence: &str) -> &str {
    let lower = sentence.to_ascii_lowercase();
    if ADVICE.iter().any(|phrase| lower.contains(phrase)) {
        return "";
    }
    let is_reversed = |at: usize| words(&lower[at..]).take(4).any(|word| is_among(word, REVERSALS));
    let found = |phrase: &&str| lower.find(phrase).filter(|&at| !is_reversed(at));
    let denied = DENIALS.iter().filter_map(found);
    // Only the clause of "X was not used" goes, with all that follows.
    let absent = (ABSENCES.iter().filter_map(found))
        .filter(|&at| ["was ", "were "].iter().any(|verb| lower[..at].ends_with(verb)))
        .map(|at| {
            [" but ", "; ", "which ", "that "]
                .iter()
                .filter_map(|joint| lower[..at].rfind(joint))
                .max()
                .unwrap_or(0)
        });
    &sentence[..denied.chain(absent).min().unwrap_or(sentence.len())]
}

/// Each line, trimmed, with its stance.
pub fn stances(text: &str) -> impl Iterator<Item = (&str, Stance)> {
    let mut scope = Scope::None;
    text.lines().map(str::trim).map(move |line| {
        scope = scope.after(line);
        (line, scope.stance())
    })
}

#[derive(Clone, Copy)]
enum Scope {
    None,
    /// Up to the next heading of this level or a higher one. A heading without `#` has the lowest.
    Section(Stance, usize),
    /// The denials after a caption, of which `Gap` follows an empty line.
    Caption,
    List,
    Gap,
    /// Denials on the caption's own line.
    Line,
}

impl Scope {
    fn after(self, line: &str) -> Self {
        let level = heading_level(line);
        if let Self::Section(_, own) = self
            && level.is_none_or(|level| level > own)
        {
            return self;
        }
        let (caption, items) = line.split_once(':').map_or((line, None), |(a, b)| (a, Some(b)));
        let is_caption = items.is_some() || (level.is_some() && is_general(caption));
        if is_caption && denies(caption) {
            return match (level, items) {
                (_, Some(items)) if words(items).next().is_some() => Self::Line,
                (Some(level @ ..usize::MAX), _) => Self::Section(Stance::Denied, level),
                _ => Self::Caption,
            };
        }
        let is_aside = || {
            let lower = line.to_ascii_lowercase();
            ASIDES.iter().any(|phrase| lower.contains(phrase))
        };
        match (self, level) {
            (_, Some(level)) if is_aside() => Self::Section(Stance::Aside, level),
            _ if line.starts_with('#') || line.ends_with(':') => Self::None,
            (Self::Caption, _) if line.is_empty() => self,
            (Self::List | Self::Gap, _) if line.is_empty() => Self::Gap,
            (Self::Caption | Self::List, _) if is_bullet(line) || !line.ends_with('.') => {
                Self::List
            }
            (Self::Gap, _) if is_bullet(line) => Self::List,
            _ => Self::None,
        }
    }

    fn stance(self) -> Stance {
        match self {
            Self::None | Self::Caption => Stance::Stated,
            Self::Section(stance, _) => stance,
            Self::List | Self::Gap | Self::Line => Stance::Denied,
        }
    }
}

/// "Tools not used" heads a list, and "Mimikatz not used" does not.
fn is_general(heading: &str) -> bool {
    const STARTS: &str = "malware not ruled software techniques tools ttps what";
    words(heading).next().is_some_and(|word| is_among(word, STARTS))
}

fn is_bullet(line: &str) -> bool {
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    ["- ", "* ", "•", "|"].iter().any(|mark| line.starts_with(mark))
        || unnumbered.starts_with(['.', ')'])
}

fn heading_level(line: &str) -> Option<usize> {
    let marks = line.len() - line.trim_start_matches('#').len();
    let is_title = || {
        line.trim_start_matches(|c: char| !c.is_alphabetic()).starts_with(char::is_uppercase)
            && !line.starts_with(['-', '•', '|'])
            && !line.starts_with("* ")
            && !line.contains([',', '\t'])
            && !line.ends_with('.')
            && words(line).nth(HEADING_WORDS).is_none()
    };
    if marks > 0 { Some(marks) } else { is_title().then_some(usize::MAX) }
}

fn denies(caption: &str) -> bool {
    if words(caption).nth(CAPTION_WORDS).is_some() {
        return false;
    }
    let lower = caption.to_ascii_lowercase() + " ";
    let phrases = ["no evidence of", "ruled out", "not observe ", "not see ", "not find "];
    ABSENCES.iter().chain(&phrases).any(|phrase| lower.contains(phrase))
        && !words(&lower).any(|word| is_among(word, REVERSALS))
}
