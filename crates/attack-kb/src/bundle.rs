//! Turns a STIX bundle into tables. Only the few fields that matter are parsed, and borrowed.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Read;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use smol_str::SmolStr;

use crate::tables::{EntryRow, LinkRow, Status, Tables};
use crate::{Error, Kind, Relation, Release, Source};

/// Ten times the size of Enterprise ATT&CK.
pub(crate) const MAX_MIB: u64 = 512;

#[derive(Deserialize)]
pub(crate) struct Bundle<'a> {
    #[serde(borrow)]
    pub(crate) objects: Vec<Object<'a>>,
}

/// A string that is borrowed unless it has escapes. A bare `Cow` in an `Option` always allocates.
#[derive(Deserialize, Default)]
pub(crate) struct Text<'a>(#[serde(borrow)] pub(crate) Cow<'a, str>);

#[derive(Deserialize, Default)]
#[serde(default, bound = "'de: 'a")]
pub(crate) struct Object<'a> {
    r#type: Text<'a>,
    pub(crate) id: Text<'a>,
    name: Option<SmolStr>,
    modified: Option<Text<'a>>,
    revoked: Option<bool>,
    x_mitre_deprecated: Option<bool>,
    x_mitre_version: Option<Text<'a>>,
    aliases: Option<Vec<SmolStr>>,
    x_mitre_aliases: Option<Vec<SmolStr>>,
    x_mitre_platforms: Option<Vec<SmolStr>>,
    kill_chain_phases: Option<Vec<Phase>>,
    external_references: Option<Vec<Reference<'a>>>,
    pub(crate) relationship_type: Text<'a>,
    pub(crate) source_ref: Text<'a>,
    pub(crate) target_ref: Text<'a>,
    pub(crate) x_mitre_analytic_refs: Option<Vec<Text<'a>>>,
    /// Long, and seldom needed.
    description: Option<&'a RawValue>,
    /// What the builder of the embedded snapshot adds.
    x_attrib: Option<Box<Additions>>,
}

#[derive(Deserialize, Default, Clone)]
#[serde(default)]
struct Additions {
    abridged: bool,
    sectors: Vec<SmolStr>,
    countries: Vec<SmolStr>,
}

#[derive(Deserialize)]
struct Phase {
    phase_name: SmolStr,
}

#[derive(Deserialize, Default)]
#[serde(default, bound = "'de: 'a")]
struct Reference<'a> {
    source_name: Text<'a>,
    external_id: Option<Text<'a>>,
    description: Option<Text<'a>>,
    url: Option<Text<'a>>,
}

pub(crate) fn read(bytes: &[u8]) -> Result<Tables, Error> {
    tabulate(&parse::<Bundle<'_>>(bytes, &mut Vec::new())?.objects)
}

/// Parses JSON, plain or gzip. The result may borrow from `unpacked`.
pub(crate) fn parse<'a, T: Deserialize<'a>>(
    bytes: &'a [u8],
    unpacked: &'a mut Vec<u8>,
) -> Result<T, Error> {
    let bytes = if bytes.starts_with(&[0x1F, 0x8B]) {
        let mut gzip = flate2::bufread::MultiGzDecoder::new(bytes).take((MAX_MIB << 20) + 1);
        gzip.read_to_end(unpacked).map_err(Error::Gzip)?;
        unpacked
    } else {
        bytes
    };
    if bytes.len() as u64 > MAX_MIB << 20 {
        return Err(Error::TooLarge(MAX_MIB));
    }
    let text = str::from_utf8(bytes).map_err(|error| Error::Syntax(error.to_string()))?;
    serde_json::from_str(text.trim_start_matches('\u{FEFF}'))
        .map_err(|error| Error::Syntax(error.to_string()))
}

fn tabulate(objects: &[Object<'_>]) -> Result<Tables, Error> {
    let mut found: Vec<(EntryRow, &str)> =
        objects.iter().filter_map(|o| Some((o.entry()?, &*o.id.0))).collect();
    // Where a withdrawn object shares its id with a live one, the live one stays.
    found.sort_by(|(a, _), (b, _)| {
        (&a.id, a.status != Status::Live).cmp(&(&b.id, b.status != Status::Live))
    });
    found.dedup_by(|(a, _), (b, _)| a.id == b.id);
    let index: HashMap<&str, u32> = found.iter().map(|(_, stix_id)| *stix_id).zip(0..).collect();
    let mut entries: Vec<EntryRow> = found.into_iter().map(|(row, _)| row).collect();
    let has = |kind| entries.iter().any(|row| row.kind == kind && row.status == Status::Live);
    if !has(Kind::Technique) || !has(Kind::Group) {
        return Err(Error::NotAttack);
    }

    let relationships: Vec<(u32, u32, &Object<'_>)> = objects
        .iter()
        .filter_map(|o| Some((*index.get(&*o.source_ref.0)?, *index.get(&*o.target_ref.0)?, o)))
        .collect();
    let revocations =
        relationships.iter().filter(|(_, _, o)| o.relationship_type.0 == "revoked-by");
    follow_revocations(&mut entries, &revocations.map(|&(old, new, _)| (old, new)).collect());
    let live = |at: u32| match entries[at as usize].status {
        Status::Live => Some(at),
        Status::Replaced(by) => Some(by),
        Status::Retired => None,
    };

    let mut sources: BTreeMap<Cow<'_, str>, (Option<&Reference<'_>>, Vec<usize>)> = BTreeMap::new();
    let mut links = Vec::new();
    for &(from, to, object) in &relationships {
        let (Some(from), Some(relation), Some(to)) = (live(from), object.relation(), live(to))
        else {
            continue;
        };
        for (name, reference) in object.citations() {
            sources.entry(name).or_insert((reference, Vec::new())).1.push(links.len());
        }
        links.push((from, relation, to, Vec::new()));
    }
    for ((_, cited_by), source) in sources.values().zip(0..) {
        for &link in cited_by {
            links[link].3.push(source);
        }
    }
    links.sort_unstable();
    let mut citations = Vec::new();
    let row = |(from, relation, to, cited): (_, _, _, Vec<u32>)| {
        let start = citations.len() as u32;
        citations.extend(cited);
        LinkRow(from, relation, to, start, citations.len() as u32)
    };
    let links = links.into_iter().map(row).collect();
    let sources = sources
        .into_iter()
        .map(|(name, (reference, _))| source(name.into_owned(), reference))
        .collect();
    Ok(Tables { release: release(objects), entries, links, sources, citations })
}

fn follow_revocations(entries: &mut [EntryRow], successors: &HashMap<u32, u32>) {
    /// Real chains have two steps; the limit only ends a cycle.
    const LONGEST_CHAIN: usize = 32;
    for &old in successors.keys() {
        let chain = std::iter::successors(Some(old), |at| successors.get(at).copied());
        let end = chain.take(LONGEST_CHAIN).find(|&at| entries[at as usize].status == Status::Live);
        if let Some(end) = end.filter(|&end| end != old) {
            entries[old as usize].status = Status::Replaced(end);
        }
    }
}

fn release(objects: &[Object<'_>]) -> Release {
    let of_type = |wanted: &str| objects.iter().find(|o| o.r#type.0 == wanted && !o.is_withdrawn());
    let collection = of_type("x-mitre-collection");
    let domain = of_type("x-mitre-matrix").and_then(Object::attack_id);
    let name = match (collection.and_then(|o| o.name.as_deref()), domain) {
        (Some(name), _) => name,
        (None, Some("enterprise-attack")) => "Enterprise ATT&CK",
        (None, Some("mobile-attack")) => "Mobile ATT&CK",
        (None, Some("ics-attack")) => "ICS ATT&CK",
        (None, _) => "ATT&CK",
    };
    let days = objects.iter().filter_map(|object| object.modified.as_ref()?.0.get(..10));
    Release {
        name: name.to_owned(),
        version: collection.and_then(|o| Some(o.x_mitre_version.as_ref()?.0.to_string())),
        modified: days.max().unwrap_or_default().to_owned(),
        abridged: collection.and_then(|o| o.x_attrib.as_ref()).is_some_and(|more| more.abridged),
    }
}

/// The year is that of the reference's date, "Author. (2015, March 30). Title", or else the last
/// one in its name.
fn source(name: String, reference: Option<&Reference<'_>>) -> Source {
    let year = |digits: &str| digits.parse().ok().filter(|year| (1980..2100).contains(year));
    let numbers = |text| str::split(text, |c: char| !c.is_ascii_digit());
    let description = reference.and_then(|r| r.description.as_ref()).map_or("", |text| &text.0);
    let dated = description.split('(').skip(1).find_map(|rest| year(numbers(rest).next()?));
    let year = dated.or_else(|| numbers(&name).rev().find_map(year));
    Source { year, url: reference.and_then(|r| Some(r.url.as_ref()?.0.to_string())), name }
}

impl<'a> Object<'a> {
    pub(crate) fn is_withdrawn(&self) -> bool {
        self.revoked == Some(true) || self.x_mitre_deprecated == Some(true)
    }

    fn references(&self) -> &[Reference<'a>] {
        self.external_references.as_deref().unwrap_or_default()
    }

    pub(crate) fn attack_id(&self) -> Option<&str> {
        let mut own = self.references().iter().filter(|r| r.source_name.0.starts_with("mitre-"));
        own.find_map(|reference| Some(&*reference.external_id.as_ref()?.0))
    }

    pub(crate) fn description(&self) -> String {
        self.description.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
    }

    fn entry(&self) -> Option<EntryRow> {
        let (kind, initial) = match &*self.r#type.0 {
            "attack-pattern" => (Kind::Technique, 'T'),
            "intrusion-set" => (Kind::Group, 'G'),
            "malware" => (Kind::Malware, 'S'),
            "tool" => (Kind::Tool, 'S'),
            "campaign" => (Kind::Campaign, 'C'),
            "course-of-action" => (Kind::Mitigation, 'M'),
            _ => return None,
        };
        // Old mitigations reuse the ids of techniques.
        let id = self.attack_id().filter(|id| id.starts_with(initial))?;
        let name = self.name.clone().unwrap_or_else(|| id.into());
        let aliases = self.aliases.iter().chain(&self.x_mitre_aliases).flatten();
        let Additions { sectors, countries, .. } =
            self.x_attrib.as_deref().cloned().unwrap_or_default();
        Some(EntryRow {
            id: id.into(),
            kind,
            status: if self.is_withdrawn() { Status::Retired } else { Status::Live },
            aliases: aliases.filter(|alias| **alias != name).cloned().collect(),
            name,
            tactics: self
                .kill_chain_phases
                .iter()
                .flatten()
                .map(|phase| phase.phase_name.clone())
                .collect(),
            platforms: self.x_mitre_platforms.clone().unwrap_or_default(),
            sectors,
            countries,
        })
    }

    fn relation(&self) -> Option<Relation> {
        match &*self.relationship_type.0 {
            _ if self.is_withdrawn() => None,
            "uses" => Some(Relation::Uses),
            "attributed-to" => Some(Relation::AttributedTo),
            "mitigates" => Some(Relation::Mitigates),
            _ => None,
        }
    }

    /// A link's references, or without any, the whole "(Citation: NAME)" marks in its description.
    fn citations(&self) -> Vec<(Cow<'_, str>, Option<&Reference<'a>>)> {
        if !self.references().is_empty() {
            return self
                .references()
                .iter()
                .map(|r| (Cow::Borrowed(&*r.source_name.0), Some(r)))
                .collect();
        }
        let description = self.description();
        let marks =
            description.split("(Citation: ").skip(1).filter_map(|rest| rest.split_once(')'));
        marks.map(|(name, _)| (Cow::Owned(name.to_owned()), None)).collect()
    }
}
