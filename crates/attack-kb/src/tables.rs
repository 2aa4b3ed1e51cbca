//! The knowledge base as it is stored: flat tables that refer to one another by index.

use std::fmt;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

/// What an [`Entry`](crate::Entry) is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// A technique or sub-technique.
    Technique,
    /// A group of intruders.
    Group,
    /// Software written for intrusions.
    Malware,
    /// Software that anyone can get.
    Tool,
    /// A named set of intrusions.
    Campaign,
    /// A defence.
    Mitigation,
}

impl Kind {
    /// Malware and tools.
    pub const SOFTWARE: &[Self] = &[Self::Malware, Self::Tool];
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Technique => "technique",
            Self::Group => "group",
            Self::Malware => "malware",
            Self::Tool => "tool",
            Self::Campaign => "campaign",
            Self::Mitigation => "mitigation",
        })
    }
}

/// What a [`Link`](crate::Link) says of its two ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Relation {
    /// A group or campaign uses software or a technique, or software implements a technique.
    Uses,
    /// A campaign is a group's.
    AttributedTo,
    /// A mitigation counters a technique.
    Mitigates,
}

/// Which ATT&CK a knowledge base holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Release {
    /// Such as "Enterprise ATT&CK".
    pub name: String,
    /// Such as "18.1". Bundles in STIX 2.0 do not say.
    pub version: Option<String>,
    /// The day of the newest change, as YYYY-MM-DD.
    pub modified: String,
    /// Whether many links have lost their citations, as in the embedded snapshot. Such a base
    /// predicts well, but its reports are too mixed to fit or to cross-validate on.
    pub abridged: bool,
}

impl Release {
    /// `enterprise`, `mobile` or `ics`, if its name says.
    pub fn domain(&self) -> Option<&'static str> {
        ["enterprise", "mobile", "ics"]
            .into_iter()
            .find(|domain| self.name.to_lowercase().starts_with(domain))
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.version {
            Some(version) => write!(f, "{} {version}", self.name),
            None if self.modified.is_empty() => f.write_str(&self.name),
            None => write!(f, "{} of {}", self.name, self.modified),
        }
    }
}

/// A publication that ATT&CK cites.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Source {
    /// ATT&CK's name for the citation, which is also the id of its reports.
    pub name: String,
    /// The year of publication.
    pub year: Option<i32>,
    /// Where to read it. The embedded snapshot has no addresses.
    pub url: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tables {
    pub(crate) release: Release,
    pub(crate) entries: Vec<EntryRow>,
    pub(crate) links: Vec<LinkRow>,
    /// Sorted by name.
    pub(crate) sources: Vec<Source>,
    /// Indices of sources; each link has a range of them.
    pub(crate) citations: Vec<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct EntryRow {
    pub(crate) id: SmolStr,
    pub(crate) name: SmolStr,
    pub(crate) kind: Kind,
    pub(crate) status: Status,
    pub(crate) aliases: Vec<SmolStr>,
    pub(crate) tactics: Vec<SmolStr>,
    pub(crate) platforms: Vec<SmolStr>,
    pub(crate) sectors: Vec<SmolStr>,
    pub(crate) countries: Vec<SmolStr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Status {
    Live,
    /// Withdrawn with no successor.
    Retired,
    /// Withdrawn in favour of this live entry, at the end of any chain.
    Replaced(u32),
}

/// From, relation, to, and the start and end of its citations.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct LinkRow(
    pub(crate) u32,
    pub(crate) Relation,
    pub(crate) u32,
    pub(crate) u32,
    pub(crate) u32,
);

impl Tables {
    /// Whether every index is in range, so that nothing later can panic.
    pub(crate) fn is_sound(&self) -> bool {
        let entry = |at: u32| (at as usize) < self.entries.len();
        let link = |&LinkRow(from, _, to, start, end): &LinkRow| {
            entry(from) && entry(to) && start <= end && end as usize <= self.citations.len()
        };
        self.links.iter().all(link)
            && self.citations.iter().all(|&at| (at as usize) < self.sources.len())
            && self
                .entries
                .iter()
                .all(|row| !matches!(row.status, Status::Replaced(by) if !entry(by)))
    }
}
