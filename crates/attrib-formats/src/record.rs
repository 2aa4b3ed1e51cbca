use attack_kb::KnowledgeBase;
use attrib_core::{Incident, Indicator, kind};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::draft::Draft;

/// The keys of the incident form that hold one kind each.
pub(crate) const LISTS: [(&str, &str); 4] = [
    ("techniques", kind::TECHNIQUE),
    ("software", kind::SOFTWARE),
    ("sectors", kind::SECTOR),
    ("countries", kind::COUNTRY),
];

/// An incident in a knowledge base's terms, with what its file said around it.
///
/// It serialises as the JSON incident form, which reads back unchanged.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub(crate) given: Incident,
    pub(crate) incident: Incident,
    pub(crate) actor: Option<String>,
    pub(crate) tlp: Option<String>,
    pub(crate) notes: Vec<String>,
    pub(crate) line: Option<usize>,
}

impl Record {
    /// [Resolves](KnowledgeBase::resolve) an incident that was built in code.
    pub fn new(base: &KnowledgeBase, incident: &Incident) -> Self {
        Draft::from(incident).resolve(base, None)
    }

    /// Several records as one incident, without an order. It has the first id, the latest year and
    /// the strictest marking, and a label only if they agree on it.
    pub fn merged(base: &KnowledgeBase, records: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Draft::default();
        for Self { given, actor, tlp, notes, .. } in records {
            all.absorb(Draft { labels: Vec::from_iter(actor), tlp, notes, ..Draft::from(&given) });
        }
        all.resolve(base, None)
    }

    /// Gives it an id, if it has none.
    #[must_use]
    pub fn or_id(self, id: &str) -> Self {
        if self.given.id().is_some() {
            return self;
        }
        Self { given: self.given.with_id(id), incident: self.incident.with_id(id), ..self }
    }

    /// Labels it, in place of what its file said.
    #[must_use]
    pub fn with_actor(self, actor: &str) -> Self {
        Self { actor: Some(actor.to_owned()), ..self }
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
        if indicator.confidence() == 1.0
            && !indicator.is_inferred()
            && details.iter().all(|(_, detail)| detail.is_none())
        {
            return indicator.value().serialize(serializer);
        }
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("id", &indicator.value())?;
        if indicator.confidence() < 1.0 {
            map.serialize_entry("confidence", &indicator.confidence())?;
        }
        if indicator.is_inferred() {
            map.serialize_entry("inferred", &true)?;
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
