use std::collections::BTreeMap;
use std::sync::Arc;

use attack_kb::{Kind, KnowledgeBase, Lookup, quoted};
use attrib_core::{
    Candidate, Candidates, Dataset, Error, Incident, Indicator, Labelled, Protocol, Split, Trial,
    kind,
};
use attrib_eval::Study;
use attrib_formats::Record;
use foldhash::HashSet;

/// What a model is trained on: ATT&CK's reports, one's own incidents, or both.
///
/// ```
/// use attrib::kb::KnowledgeBase;
/// let base = KnowledgeBase::embedded();
/// let file = r#"{"actor": "Grey Heron", "techniques": ["T1190"], "software": ["HeronRAT"]}"#;
/// let mut builder = attrib::Corpus::builder(&base).with_new_groups(["Grey Heron"]);
/// for record in attrib::formats::read(&base, file.as_bytes()) {
///     builder.add(&record?)?;
/// }
/// let corpus = builder.build()?;
/// assert!(corpus.dataset().candidates().position("Grey Heron").is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Corpus {
    base: KnowledgeBase,
    dataset: Dataset,
    /// How many of the dataset's incidents, at its start, are ATT&CK's.
    reports: usize,
}

/// Gathers one's own incidents for a [`Corpus`].
#[derive(Clone, Debug)]
#[must_use]
pub struct CorpusBuilder {
    base: KnowledgeBase,
    with_reports: bool,
    any_label: bool,
    /// By their folded names, so that two spellings make one entry.
    new_groups: BTreeMap<String, String>,
    new_malware: BTreeMap<String, String>,
    own: Vec<Labelled>,
    own_ids: HashSet<(String, String)>,
}

impl CorpusBuilder {
    /// Leaves out ATT&CK's reports. The candidates are then the labels of one's own incidents,
    /// whatever they are, and the unknown one.
    pub fn from_scratch(self) -> Self {
        Self { with_reports: false, any_label: true, ..self }
    }

    /// Declares private groups. A label that names no group is otherwise taken for a mistake.
    pub fn with_new_groups(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.new_groups
            .extend(names.into_iter().map(Into::into).map(|name| (attack_kb::folded(&name), name)));
        self
    }

    /// Takes every label that names no group for a private one.
    pub fn with_any_new_group(self) -> Self {
        Self { any_label: true, ..self }
    }

    /// Adds a labelled incident, and returns its notes. Software that the base lacks becomes private
    /// malware. The label `unknown` means none of the groups.
    ///
    /// # Errors
    /// If it has no label, or the label is ambiguous or names no group.
    pub fn add(&mut self, record: &Record) -> Result<Vec<String>, Error> {
        let label = record
            .actor()
            .ok_or_else(|| Error::invalid("the incident has no `actor` to learn from"))?;
        let actor = self.actor(label)?;
        let mut notes = record.notes().to_vec();
        if let Some(id) =
            record.given().id().filter(|&id| !self.own_ids.insert((id.to_owned(), actor.clone())))
        {
            notes.push(format!("an earlier incident has the id {} and this label too; both are learned from, and held out together", quoted(id)));
        }
        let mut indicators = record.given().indicators().to_vec();
        for indicator in
            indicators.iter_mut().filter(|indicator| indicator.kind() == kind::SOFTWARE)
        {
            let Some(name) = indicator.text().filter(|name| self.is_private_malware(name)) else {
                continue;
            };
            notes.retain(|note| !note.starts_with(&format!("left out: {}", quoted(name))));
            let known = self.new_malware.entry(attack_kb::folded(name)).or_insert_with(|| {
                let near =
                    self.base.nearest(name, Kind::SOFTWARE).map(|near| format!(" (not {near})"));
                notes.push(format!(
                    "{} is kept as private malware{}",
                    quoted(name),
                    near.unwrap_or_default()
                ));
                name.to_owned()
            });
            *indicator = indicator.clone().with_text(known);
        }
        self.own.push(Labelled::new(record.given().replacing_indicators(indicators), actor));
        Ok(notes)
    }

    fn is_private_malware(&self, name: &str) -> bool {
        let every_kind = [Kind::Technique, Kind::Malware, Kind::Tool];
        let reserved =
            name.eq_ignore_ascii_case("unknown") || attack_kb::find_ids(name).next().is_some();
        !reserved && self.base.lookup(name, &every_kind) == Lookup::Unknown
    }

    /// The id of the candidate that a label means.
    fn actor(&mut self, label: &str) -> Result<String, Error> {
        let key = attack_kb::folded(label);
        if key == "unknown" {
            return Ok(Candidate::unknown().id().to_owned());
        }
        let is_new = self.new_groups.contains_key(&key)
            || (self.any_label && self.base.lookup(label, &[Kind::Group]) == Lookup::Unknown);
        match self.base.require(label, &[Kind::Group], &mut Vec::new()) {
            Ok(group) => Ok(group.id().to_owned()),
            Err(_) if is_new => {
                Ok(self.new_groups.entry(key).or_insert_with(|| label.to_owned()).clone())
            }
            Err(why) => Err(Error::invalid(format!(
                "the label {why}. Correct it, or declare a private group (`--new-group NAME`)"
            ))),
        }
    }

    /// Builds the corpus, with the private groups and malware added to its base.
    ///
    /// # Errors
    /// If a declared group is one of ATT&CK's, or it starts from scratch and has no incident.
    pub fn build(self) -> Result<Corpus, Error> {
        let mut known = self
            .new_groups
            .values()
            .filter_map(|name| Some((name, self.base.lookup(name, &[Kind::Group]).entry()?)));
        if let Some((name, group)) = known.next() {
            return Err(Error::invalid(format!(
                "{} is not a new group: ATT&CK has it as {group}",
                quoted(name)
            )));
        }
        // A group is often named after its malware, but two entries cannot share an id.
        let malware_id = |key: &String, name: &String| {
            if self.new_groups.contains_key(key) {
                format!("{name} (malware)")
            } else {
                name.clone()
            }
        };
        let malware: Vec<(String, &str)> =
            self.new_malware.iter().map(|(key, name)| (malware_id(key, name), &**name)).collect();
        let groups =
            self.new_groups.values().map(|name| (Kind::Group, name.as_str(), name.as_str()));
        let added: Vec<_> = groups
            .chain(malware.iter().map(|(id, name)| (Kind::Malware, id.as_str(), *name)))
            .collect();
        let base = if added.is_empty() {
            self.base.clone()
        } else {
            self.base.extended(added).map_err(Error::failed)?
        };

        let mut incidents = if self.with_reports { base.reports() } else { Vec::new() };
        let reports = incidents.len();
        incidents.extend(
            self.own.iter().map(|own| Labelled::new(base.resolve(own.incident()).0, own.actor())),
        );
        if incidents.is_empty() {
            return Err(Error::invalid("there is no incident to learn from"));
        }
        let labels: HashSet<&str> = self.own.iter().map(Labelled::actor).collect();
        let groups = base
            .entries(Kind::Group)
            .filter(|group| self.with_reports || labels.contains(group.id()));
        let candidates = Candidates::new(
            groups.map(|g| Candidate::new(g.id(), g.name())).chain([Candidate::unknown()]),
        )?;
        Ok(Corpus { dataset: Dataset::new(&candidates, incidents)?, base, reports })
    }
}

impl Corpus {
    /// Starts with the reports of `base`.
    pub fn builder(base: &KnowledgeBase) -> CorpusBuilder {
        CorpusBuilder {
            base: base.clone(),
            with_reports: true,
            any_label: false,
            new_groups: BTreeMap::new(),
            new_malware: BTreeMap::new(),
            own: Vec::new(),
            own_ids: HashSet::default(),
        }
    }

    /// The base, with any private groups and malware.
    pub fn base(&self) -> &KnowledgeBase {
        &self.base
    }

    /// Every incident.
    pub fn dataset(&self) -> &Dataset {
        &self.dataset
    }

    /// One's own incidents, as trials for a model that was fitted without them.
    pub fn own_trials(&self) -> Vec<Trial> {
        let trial = |(incident, actor): (&Incident, usize)| {
            Trial::new(
                incident.clone(),
                Some(actor).filter(|_| Some(actor) != self.dataset.candidates().unknown_position()),
            )
        };
        self.dataset.iter().skip(self.reports).map(trial).collect()
    }

    /// Whether every incident can be held out. The reports of an abridged base cannot: much of what
    /// each says is also in its group's uncited report.
    pub fn is_testable(&self) -> bool {
        self.reports == 0 || !self.base.release().abridged
    }

    /// The split that [suits](Split::suited_to) the incidents that a study would test.
    pub fn suited_split(&self, folds: usize) -> Split {
        suited_split(&self.dataset, self.is_own(), folds)
    }

    /// A study of this corpus, with single malware as false flags. It tests one's own incidents if
    /// there are any, and otherwise ATT&CK's reports.
    ///
    /// # Errors
    /// If that leaves only the reports of an abridged base.
    pub fn study(&self, split: Split) -> Result<Study, Error> {
        self.require_tests()?;
        let study = Study::new(split).with_false_flags(is_malware(&self.base));
        Ok(if self.dataset.len() > self.reports {
            study.testing_only(self.is_own())
        } else {
            study
        })
    }

    /// The protocol on which pools are tuned: five folds of whatever can be held out.
    pub(crate) fn tuning(
        &self,
        seed: u64,
    ) -> Result<impl Fn(&Dataset) -> Protocol + Clone + use<>, Error> {
        self.require_tests()?;
        let (is_own, is_testable) = (self.is_own(), self.is_testable());
        Ok(move |data: &Dataset| {
            let is_own = is_own.clone();
            let split = suited_split(data, |incident| is_testable || is_own(incident), 5);
            Protocol::new(split, seed).testing_only(move |incident| is_testable || is_own(incident))
        })
    }

    fn require_tests(&self) -> Result<(), Error> {
        if self.is_testable() || self.dataset.len() > self.reports {
            return Ok(());
        }
        Err(Error::invalid(
            "the embedded base is abridged, so its reports cannot be held out to fit or to test on: \
             give a full bundle (`--attack FILE`), or labelled incidents of your own",
        ))
    }

    fn is_own(&self) -> impl Fn(&Incident) -> bool + Clone + use<> {
        let reports = self.dataset.iter().take(self.reports).filter_map(|(report, _)| report.id());
        let reports: Arc<HashSet<String>> = Arc::new(reports.map(String::from).collect());
        move |incident| incident.id().is_none_or(|id| !reports.contains(id))
    }
}

/// The split that suits the incidents that are tested, or all if none is.
fn suited_split(data: &Dataset, is_tested: impl Fn(&Incident) -> bool, folds: usize) -> Split {
    let tested = data.filtered(|incident, _| is_tested(incident));
    Split::suited_to(if tested.is_empty() { data } else { &tested }, folds)
}

pub(crate) fn is_malware(base: &KnowledgeBase) -> impl Fn(&Indicator) -> bool + use<> {
    let base = base.clone();
    move |indicator| {
        indicator
            .text()
            .and_then(|id| base.get(id))
            .is_some_and(|entry| entry.kind() == Kind::Malware)
    }
}
