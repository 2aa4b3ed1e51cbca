use attrib_core::{Incident, Indicator, kind};
use foldhash::HashMap;

use crate::{Entry, Kind, KnowledgeBase, Lookup};

/// STIX 2.1's industry sectors.
const SECTORS: &str = "agriculture aerospace automotive chemical commercial communications construction \
    defence education energy entertainment financial-services government emergency-services \
    government-local government-national government-public-services government-regional healthcare \
    hospitality-leisure infrastructure dams nuclear water insurance manufacturing mining non-profit \
    pharmaceuticals retail technology telecommunications transportation utilities";

/// A user's text as messages quote it: in backticks, cut short, and without control characters.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 80;
    let shown: String =
        text.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(LONGEST).is_some() { "…" } else { "" })
}

impl KnowledgeBase {
    /// Rewrites an incident in this base's terms, with a note on each id that is changed or dropped.
    ///
    /// Techniques and software become live ids. Sectors and tactics become lower case with hyphens,
    /// and country codes upper case. Unless the incident is ordered, repeats count once, with their
    /// largest confidence. Other kinds of indicator pass through.
    ///
    /// ```
    /// use attrib_core::{Incident, Indicator};
    /// let incident = Incident::from_iter(["mimikatz", "Cobalt Strik"].map(Indicator::software));
    /// let (incident, notes) = attack_kb::KnowledgeBase::embedded().resolve(&incident);
    /// assert_eq!(incident.indicators(), [Indicator::software("S0002")]);
    /// assert!(notes[0].contains("Cobalt Strike (S0154)"));
    /// ```
    pub fn resolve(&self, incident: &Incident) -> (Incident, Vec<String>) {
        let mut notes = Vec::new();
        let mut indicators: Vec<Indicator> = incident
            .indicators()
            .iter()
            .filter_map(|indicator| self.resolve_one(indicator, &mut notes))
            .collect();
        if !incident.is_ordered() {
            indicators = merge_repeats(&indicators);
        }
        notes.dedup();
        (incident.replacing_indicators(indicators), notes)
    }

    fn resolve_one(&self, indicator: &Indicator, notes: &mut Vec<String>) -> Option<Indicator> {
        let Some(text) = indicator.text() else { return Some(indicator.clone()) };
        let slug = |text: &str| {
            let words = text.split([' ', '_', '-']).filter(|word| !word.is_empty());
            words.collect::<Vec<_>>().join("-").to_lowercase()
        };
        let resolved = indicator.clone();
        let resolved = match indicator.kind() {
            kind::TECHNIQUE => {
                resolved.with_text(self.identify(text, &[Kind::Technique], notes)?.id())
            }
            kind::SOFTWARE => resolved.with_text(self.identify(text, Kind::SOFTWARE, notes)?.id()),
            kind::SECTOR => {
                let sector = slug(text).replace("defense", "defence");
                if !SECTORS.split(' ').any(|known| known == sector) {
                    notes.push(format!(
                        "the sector {} is none of STIX's, such as energy or financial-services",
                        quoted(text)
                    ));
                }
                resolved.with_text(&sector)
            }
            kind::COUNTRY => {
                if text.trim().len() != 2 {
                    notes.push(format!(
                        "the country {} is not a two-letter code, such as PL",
                        quoted(text)
                    ));
                }
                let code = text.trim().to_uppercase();
                resolved.with_text(if code == "UK" { "GB" } else { &code })
            }
            _ => resolved,
        };
        let Some(tactic) = indicator.tactic().map(slug) else { return Some(resolved) };
        let technique = resolved
            .text()
            .and_then(|id| self.get(id))
            .filter(|entry| entry.kind() == Kind::Technique);
        if let Some(technique) =
            technique.filter(|technique| !technique.tactics().any(|own| own == tactic))
            && !self.entries(Kind::Technique).any(|other| other.tactics().any(|own| own == tactic))
        {
            notes.push(format!(
                "the tactic {} of {technique} is not in {}",
                quoted(&tactic),
                self.release()
            ));
        }
        Some(resolved.with_tactic(tactic))
    }

    /// As [`require`](Self::require), for evidence that can be left out: a failure is one more note.
    pub fn identify(
        &self,
        text: &str,
        kinds: &[Kind],
        notes: &mut Vec<String>,
    ) -> Option<Entry<'_>> {
        let entry = self.require(text, kinds, notes);
        entry.map_err(|why| notes.push(format!("left out: {why}"))).ok()
    }

    /// As [`lookup`](Self::lookup), in words. A revoked or renumbered id gets a note.
    ///
    /// # Errors
    /// If the text means no entry of these kinds, or several.
    pub fn require(
        &self,
        text: &str,
        kinds: &[Kind],
        notes: &mut Vec<String>,
    ) -> Result<Entry<'_>, crate::Error> {
        let lookup = self.lookup(text, kinds);
        let described = |entry: &Entry<'_>| format!("the {} {entry}", entry.kind());
        let why = match &lookup {
            Lookup::Found(entry) => return Ok(*entry),
            Lookup::Revoked(entry) => format!("was revoked; using {entry}"),
            Lookup::Newer(entry) => format!("is newer than {}; using {entry}", self.release()),
            Lookup::Retired(entry) => {
                format!("was retired from ATT&CK with no successor ({})", entry.name())
            }
            Lookup::Ambiguous(entries) => {
                format!(
                    "could be {}; give the id",
                    entries.iter().map(described).collect::<Vec<_>>().join(" or ")
                )
            }
            Lookup::Unknown => {
                let others = [
                    Kind::Technique,
                    Kind::Malware,
                    Kind::Tool,
                    Kind::Group,
                    Kind::Campaign,
                    Kind::Mitigation,
                ];
                match (self.lookup(text, &others).entry(), self.nearest(text, kinds)) {
                    (Some(other), _) => {
                        format!("is {}, which does not belong here", described(&other))
                    }
                    (None, Some(near)) => {
                        format!("is not in {}; the nearest is {near}", self.release())
                    }
                    (None, None) => format!("is not in {}", self.release()),
                }
            }
        };
        let why = format!("{} {why}", quoted(text.trim()));
        let Some(entry) = lookup.entry() else { return Err(crate::Error::NotFound(why)) };
        notes.push(why);
        Ok(entry)
    }
}

/// Keeps the first place and the largest confidence. The same technique under another tactic is
/// another observation.
fn merge_repeats(indicators: &[Indicator]) -> Vec<Indicator> {
    let mut places =
        HashMap::with_capacity_and_hasher(indicators.len(), foldhash::fast::RandomState::default());
    let mut merged: Vec<Indicator> = Vec::with_capacity(indicators.len());
    for indicator in indicators {
        let place = indicator.text().map_or(merged.len(), |text| {
            *places.entry((indicator.kind(), text, indicator.tactic())).or_insert(merged.len())
        });
        match merged.get_mut(place) {
            Some(earlier) if earlier.confidence() < indicator.confidence() => {
                earlier.clone_from(indicator)
            }
            Some(_) => {}
            None => merged.push(indicator.clone()),
        }
    }
    merged
}
