use attack_kb::{Kind, KnowledgeBase};
use attrib_core::{Incident, Indicator, kind};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

/// The keys of the incident form that hold one kind each.
pub(crate) const LISTS: [(&str, &str); 4] = [
    ("techniques", kind::TECHNIQUE),
    ("software", kind::SOFTWARE),
    ("sectors", kind::SECTOR),
    ("countries", kind::COUNTRY),
];

const MARKINGS: [&str; 6] = ["clear", "white", "green", "amber", "amber+strict", "red"];

/// An incident in a knowledge base's terms, with what its file said around it.
///
/// It serialises as the JSON incident form, which reads back unchanged.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    given: Incident,
    incident: Incident,
    actor: Option<String>,
    tlp: Option<String>,
    notes: Vec<String>,
    line: Option<usize>,
}

/// What a reader found, before any name is looked up.
#[derive(Default)]
pub(crate) struct Draft {
    pub(crate) incident: Incident,
    pub(crate) actor: Option<String>,
    pub(crate) tlp: Option<String>,
    pub(crate) notes: Vec<String>,
}

impl Draft {
    pub(crate) fn resolve(self, base: &KnowledgeBase, line: Option<usize>) -> Record {
        let Self { incident: given, actor, tlp, mut notes } = self;
        let (incident, changes) = base.resolve(&given);
        notes.extend(changes);
        if let Some(tlp) = tlp
            .as_ref()
            .filter(|tlp| !MARKINGS.contains(&tlp.to_lowercase().trim_start_matches("tlp:")))
        {
            notes.push(format!(
                "{} is no TLP marking; it is passed on as it is",
                attack_kb::quoted(tlp)
            ));
        }
        let mut seen = std::collections::BTreeSet::new();
        notes.retain(|note| seen.insert(note.clone()));
        let actor = actor.map(|name| {
            base.lookup(&name, &[Kind::Group]).entry().map_or(name, |g| g.id().to_owned())
        });
        Record { given, incident, actor, tlp, notes, line }
    }
}

impl Record {
    /// [Resolves](KnowledgeBase::resolve) an incident that was built in code.
    pub fn new(base: &KnowledgeBase, incident: &Incident) -> Self {
        Draft { incident: incident.clone(), ..Draft::default() }.resolve(base, None)
    }

    /// The evidence, with ids as the knowledge base knows them.
    pub fn incident(&self) -> &Incident {
        &self.incident
    }

    /// The evidence as the file gave it.
    pub fn given(&self) -> &Incident {
        &self.given
    }

    /// Whom the file blames: a group's id, or the file's own words if they fit no one group.
    /// It is a label for training and evaluation, never evidence.
    pub fn actor(&self) -> Option<&str> {
        self.actor.as_deref()
    }

    /// The Traffic Light Protocol marking.
    pub fn tlp(&self) -> Option<&str> {
        self.tlp.as_deref()
    }

    /// What was changed, left out or not understood.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The line of its file on which it starts; `None` if it is the whole file.
    pub fn line(&self) -> Option<usize> {
        self.line
    }
}

/// A plain id wherever nothing more is known.
struct Item<'a>(&'a Indicator);

impl Serialize for Item<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let indicator = self.0;
        let details = [("tactic", indicator.tactic()), ("source", indicator.source())];
        if indicator.confidence() == 1.0 && details.iter().all(|(_, detail)| detail.is_none()) {
            return indicator.value().serialize(serializer);
        }
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("id", &indicator.value())?;
        if indicator.confidence() < 1.0 {
            map.serialize_entry("confidence", &indicator.confidence())?;
        }
        for (key, detail) in details.iter().filter(|(_, detail)| detail.is_some()) {
            map.serialize_entry(key, detail)?;
        }
        map.end()
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (incident, mut map) = (&self.incident, serializer.serialize_map(None)?);
        if let Some(id) = incident.id() {
            map.serialize_entry("id", id)?;
        }
        if let Some(year) = incident.year() {
            map.serialize_entry("year", &year)?;
        }
        if incident.is_ordered() {
            map.serialize_entry("ordered", &true)?;
        }
        let is_listed =
            |indicator: &Indicator, kind| indicator.kind() == kind && indicator.text().is_some();
        for (key, kind) in LISTS {
            let items: Vec<Item<'_>> =
                incident.indicators().iter().filter(|i| is_listed(i, kind)).map(Item).collect();
            if !items.is_empty() || matches!(kind, kind::TECHNIQUE | kind::SOFTWARE) {
                map.serialize_entry(key, &items)?;
            }
        }
        let others: Vec<&Indicator> = incident
            .indicators()
            .iter()
            .filter(|i| !LISTS.iter().any(|(_, kind)| is_listed(i, kind)))
            .collect();
        if !others.is_empty() {
            map.serialize_entry("indicators", &others)?;
        }
        for (key, text) in
            [("actor", &self.actor), ("tlp", &self.tlp)].iter().filter(|(_, text)| text.is_some())
        {
            map.serialize_entry(key, text)?;
        }
        map.serialize_entry("notes", &self.notes)?;
        map.end()
    }
}
