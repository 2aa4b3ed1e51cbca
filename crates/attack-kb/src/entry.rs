use std::fmt;

use smol_str::SmolStr;

use crate::tables::{EntryRow, LinkRow};
use crate::{Kind, KnowledgeBase, Source};

/// A technique, group, piece of software, campaign or mitigation. It shows as "Name (id)".
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub(crate) base: &'a KnowledgeBase,
    pub(crate) index: u32,
}

/// A relation between two live entries, with the publications that attest it.
#[derive(Clone, Copy, Debug)]
pub struct Link<'a> {
    pub(crate) base: &'a KnowledgeBase,
    pub(crate) row: LinkRow,
}

fn texts(list: &[SmolStr]) -> impl Iterator<Item = &str> {
    list.iter().map(SmolStr::as_str)
}

impl<'a> Entry<'a> {
    pub(crate) fn row(self) -> &'a EntryRow {
        &self.base.tables().entries[self.index as usize]
    }

    /// The ATT&CK id, such as `T1566.001`.
    pub fn id(self) -> &'a str {
        &self.row().id
    }

    /// The name. A sub-technique's does not include its parent's.
    pub fn name(self) -> &'a str {
        &self.row().name
    }

    /// What it is.
    pub fn kind(self) -> Kind {
        self.row().kind
    }

    /// Its other names.
    pub fn aliases(self) -> impl Iterator<Item = &'a str> {
        texts(&self.row().aliases)
    }

    /// A technique's tactics, such as `initial-access`.
    pub fn tactics(self) -> impl Iterator<Item = &'a str> {
        texts(&self.row().tactics)
    }

    /// The platforms of a technique or of software.
    pub fn platforms(self) -> impl Iterator<Item = &'a str> {
        texts(&self.row().platforms)
    }

    /// The sectors that a group is known to attack. Only the embedded base has them.
    pub fn sectors(self) -> impl Iterator<Item = &'a str> {
        texts(&self.row().sectors)
    }

    /// The countries that a group is known to attack, as ISO codes. Only the embedded base has them.
    pub fn countries(self) -> impl Iterator<Item = &'a str> {
        texts(&self.row().countries)
    }

    /// A sub-technique's parent.
    pub fn parent(self) -> Option<Self> {
        let (parent, _) = self.id().split_once('.').filter(|_| self.kind() == Kind::Technique)?;
        self.base.get(parent)
    }

    /// Its page on ATT&CK's site; `None` for an entry of one's own.
    pub fn url(self) -> Option<String> {
        let folder = match self.kind() {
            Kind::Technique => "techniques",
            Kind::Group => "groups",
            Kind::Malware | Kind::Tool => "software",
            Kind::Campaign => "campaigns",
            Kind::Mitigation => "mitigations",
        };
        let official = crate::find_ids(self.id()).next().is_some_and(|(_, id)| id == self.id());
        official
            .then(|| format!("https://attack.mitre.org/{folder}/{}", self.id().replace('.', "/")))
    }
}

impl PartialEq for Entry<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl fmt::Display for Entry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        if self.name() == self.id() { Ok(()) } else { write!(f, " ({})", self.id()) }
    }
}

impl fmt::Debug for Entry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<'a> Link<'a> {
    /// The subject: who uses, what is attributed, or what mitigates.
    pub fn from(self) -> Entry<'a> {
        Entry { base: self.base, index: self.row.0 }
    }

    /// The object.
    pub fn to(self) -> Entry<'a> {
        Entry { base: self.base, index: self.row.2 }
    }

    /// The publications that it cites.
    pub fn sources(self) -> impl ExactSizeIterator<Item = &'a Source> {
        self.citations().iter().map(move |&at| &self.base.tables().sources[at as usize])
    }

    pub(crate) fn citations(self) -> &'a [u32] {
        &self.base.tables().citations[self.row.3 as usize..self.row.4 as usize]
    }
}
