use foldhash::HashSet;

use crate::{Candidates, Error, Incident};

/// An incident with the id of the candidate behind it.
#[derive(Clone, Debug, PartialEq)]
pub struct Labelled {
    incident: Incident,
    actor: String,
}

impl Labelled {
    /// Labels `incident` with a candidate's id.
    pub fn new(incident: Incident, actor: impl Into<String>) -> Self {
        Self { incident, actor: actor.into() }
    }

    /// The evidence.
    pub fn incident(&self) -> &Incident {
        &self.incident
    }

    /// The label.
    pub fn actor(&self) -> &str {
        &self.actor
    }
}

/// Candidates, and incidents whose labels are known to be among them.
///
/// A dataset remembers what was [withheld](Self::is_withheld) from it, so that a learner with
/// knowledge of its own can leave out what it knows from the same sources.
#[derive(Clone, Debug)]
pub struct Dataset {
    candidates: Candidates,
    incidents: Vec<(Incident, usize)>,
    withheld: HashSet<String>,
    last_year: Option<i32>,
}

impl Dataset {
    /// Checks every label against the candidates.
    ///
    /// # Errors
    /// If a label is the id of no candidate.
    pub fn new(
        candidates: &Candidates,
        incidents: impl IntoIterator<Item = Labelled>,
    ) -> Result<Self, Error> {
        let locate = |Labelled { incident, actor }| match candidates.position(&actor) {
            Some(position) => Ok((incident, position)),
            None => Err(Error::invalid(format!(
                "the label `{actor}` is not the id of a candidate: correct it, or add the candidate"
            ))),
        };
        Ok(Self {
            candidates: candidates.clone(),
            incidents: incidents.into_iter().map(locate).collect::<Result<_, _>>()?,
            withheld: HashSet::default(),
            last_year: None,
        })
    }

    /// The candidates.
    pub fn candidates(&self) -> &Candidates {
        &self.candidates
    }

    /// The number of incidents.
    pub fn len(&self) -> usize {
        self.incidents.len()
    }

    /// Whether there are no incidents.
    pub fn is_empty(&self) -> bool {
        self.incidents.is_empty()
    }

    /// Each incident with the position of its actor among the candidates.
    pub fn iter(&self) -> impl Iterator<Item = (&Incident, usize)> {
        self.incidents.iter().map(|(incident, actor)| (incident, *actor))
    }

    /// As [`iter`](Self::iter), without incidents of the unknown candidate. Those are the work of
    /// many actors, and make no profile.
    pub fn known(&self) -> impl Iterator<Item = (&Incident, usize)> {
        self.iter().filter(|&(_, actor)| Some(actor) != self.candidates.unknown_position())
    }

    /// Whether a source, such as a published report, must not be used: because an incident with
    /// its id was held out, or because it is later than the end of a split by time.
    pub fn is_withheld(&self, id: &str, year: Option<i32>) -> bool {
        self.withheld.contains(id)
            || year.zip(self.last_year).is_some_and(|(year, last)| year > last)
    }

    /// The same dataset with other incidents, such as a sample of these.
    ///
    /// # Errors
    /// If a label is the id of no candidate.
    pub fn replacing_incidents(
        &self,
        incidents: impl IntoIterator<Item = Labelled>,
    ) -> Result<Self, Error> {
        let withheld = self.withheld.clone();
        Ok(Self { withheld, last_year: self.last_year, ..Self::new(&self.candidates, incidents)? })
    }

    /// The same dataset with only the incidents that `keep` accepts. It sees them in order, each with
    /// its actor's position.
    #[must_use]
    pub fn filtered(&self, mut keep: impl FnMut(&Incident, usize) -> bool) -> Self {
        let kept = self.incidents.iter().filter(|(incident, actor)| keep(incident, *actor));
        Self { incidents: kept.cloned().collect(), ..self.clone() }
    }

    /// The dataset without the incidents whose index passes `test`, nor any with the same id and
    /// actor as one of those.
    pub(crate) fn withholding(&self, test: impl Fn(usize) -> bool, last_year: Option<i32>) -> Self {
        let numbered = || self.incidents.iter().enumerate();
        let tested = numbered().filter(|(at, _)| test(*at));
        let held: HashSet<(&str, usize)> =
            tested.filter_map(|(_, (incident, actor))| Some((incident.id()?, *actor))).collect();
        let incidents = numbered()
            .filter(|(at, (incident, actor))| {
                !test(*at) && incident.id().is_none_or(|id| !held.contains(&(id, *actor)))
            })
            .map(|(_, labelled)| labelled.clone())
            .collect();
        Self {
            candidates: self.candidates.clone(),
            incidents,
            withheld: self
                .withheld
                .iter()
                .cloned()
                .chain(held.into_iter().map(|(id, _)| id.to_owned()))
                .collect(),
            last_year: last_year.into_iter().chain(self.last_year).min(),
        }
    }
}
