use std::fmt;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::tables::{EntryRow, Status, Tables};
use crate::{Entry, Error, Kind, Link, Relation, Release, Source};

/// One release of ATT&CK, cheap to clone.
#[derive(Clone, Deserialize)]
#[serde(try_from = "Tables")]
pub struct KnowledgeBase(pub(crate) Arc<Indexed>);

pub(crate) struct Indexed {
    tables: Tables,
    /// Withdrawn entries too.
    pub(crate) by_id: HashMap<SmolStr, u32>,
    /// Built on first use, since most inputs have only ids.
    pub(crate) by_name: OnceLock<HashMap<String, Vec<u32>>>,
    /// Searching for a near match is slow, and a batch repeats its mistakes.
    pub(crate) nearest: Mutex<HashMap<String, Option<u32>>>,
}

impl KnowledgeBase {
    /// Enterprise ATT&CK 18.1, [abridged](Release::abridged).
    #[expect(
        clippy::expect_used,
        clippy::missing_panics_doc,
        reason = "the bytes are fixed, and tested"
    )]
    pub fn embedded() -> Self {
        static EMBEDDED: LazyLock<Option<KnowledgeBase>> =
            LazyLock::new(|| postcard::from_bytes(include_bytes!("../data/enterprise.bin")).ok());
        EMBEDDED.clone().expect("the embedded snapshot is valid")
    }

    /// Reads one of MITRE's bundles, in STIX 2.0 or 2.1, plain or gzip.
    ///
    /// # Errors
    /// If it is damaged, is not ATT&CK, or unpacks to more than 512 MiB.
    pub fn from_bundle(bytes: &[u8]) -> Result<Self, Error> {
        crate::bundle::read(bytes)?.try_into()
    }

    /// This base with entries of one's own, such as private groups or malware. Each is a kind, an id
    /// and a name.
    ///
    /// # Errors
    /// If an id is empty, `unknown` or taken.
    pub fn extended<'a>(
        &self,
        entries: impl IntoIterator<Item = (Kind, &'a str, &'a str)>,
    ) -> Result<Self, Error> {
        let mut tables = self.tables().clone();
        for (kind, id, name) in entries {
            let taken = tables.entries.iter().any(|row| row.id == id);
            if taken || id.trim().is_empty() || id.eq_ignore_ascii_case("unknown") {
                return Err(Error::BadId(id.to_owned()));
            }
            tables.entries.push(EntryRow {
                id: id.into(),
                name: name.into(),
                kind,
                status: Status::Live,
                aliases: Vec::new(),
                tactics: Vec::new(),
                platforms: Vec::new(),
                sectors: Vec::new(),
                countries: Vec::new(),
            });
        }
        tables.try_into()
    }

    /// Which ATT&CK this is.
    pub fn release(&self) -> &Release {
        &self.tables().release
    }

    /// The live entry with exactly this id. [`lookup`](Self::lookup) is more forgiving.
    pub fn get(&self, id: &str) -> Option<Entry<'_>> {
        let entry = self.entry(*self.0.by_id.get(id)?);
        (entry.row().status == Status::Live).then_some(entry)
    }

    /// The live entries of one kind, by id, with one's own last.
    pub fn entries(&self, kind: Kind) -> impl Iterator<Item = Entry<'_>> {
        self.all().filter(move |entry| entry.kind() == kind && entry.row().status == Status::Live)
    }

    /// The links of one sort, sorted by their subject.
    pub fn links(&self, relation: Relation) -> impl Iterator<Item = Link<'_>> {
        let rows = self.tables().links.iter().filter(move |row| row.1 == relation);
        rows.map(|&row| Link { base: self, row })
    }

    /// The publication that ATT&CK cites under this name.
    pub fn source(&self, name: &str) -> Option<&Source> {
        let sources = &self.tables().sources;
        sources
            .binary_search_by(|source| source.name.as_str().cmp(name))
            .ok()
            .map(|at| &sources[at])
    }

    pub(crate) fn tables(&self) -> &Tables {
        &self.0.tables
    }

    pub(crate) fn entry(&self, index: u32) -> Entry<'_> {
        Entry { base: self, index }
    }

    /// Withdrawn entries too.
    pub(crate) fn all(&self) -> impl Iterator<Item = Entry<'_>> {
        (0..self.tables().entries.len() as u32).map(|index| self.entry(index))
    }
}

#[doc(hidden)]
impl TryFrom<Tables> for KnowledgeBase {
    type Error = Error;

    fn try_from(tables: Tables) -> Result<Self, Error> {
        if !tables.is_sound() {
            return Err(Error::Damaged);
        }
        let by_id = tables.entries.iter().map(|row| row.id.clone()).zip(0..).collect();
        Ok(Self(Arc::new(Indexed {
            tables,
            by_id,
            by_name: OnceLock::new(),
            nearest: Mutex::default(),
        })))
    }
}

impl Serialize for KnowledgeBase {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.tables().serialize(serializer)
    }
}

impl fmt::Debug for KnowledgeBase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("KnowledgeBase").field(self.release()).finish()
    }
}
