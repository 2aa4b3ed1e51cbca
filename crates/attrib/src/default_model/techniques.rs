use std::collections::BTreeSet;
use std::sync::Arc;

use attack_kb::{Kind, KnowledgeBase, Link, Relation};
use attrib_core::{
    Attributor, Candidates, Context, Dataset, Error, Explanation, Incident, Learner, Opinion,
    Reason, Stored, kind,
};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::TechniqueWeights;
use super::index::{Group, Index, Query, Report, Vocabulary};

/// How many of a group's reports an explanation names.
const MATCHES_SHOWN: usize = 3;

/// The parameters of [`Techniques`].
#[derive(Clone, Debug)]
pub struct TechniquesLearner {
    base: KnowledgeBase,
    weights: TechniqueWeights,
}

/// The default model's attributor for techniques.
///
/// It compares the incident with each group's reports and with what the group's malware implements,
/// by the five measures of [`TechniqueWeights`]. A sub-technique also counts for its parent, rare
/// techniques count more, and fewer than four techniques are trusted less.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "State")]
pub struct Techniques {
    state: State,
    index: Index,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct State {
    candidates: Candidates,
    weights: TechniqueWeights,
    vocabulary: Vec<String>,
    groups: Vec<Group>,
}

impl TechniquesLearner {
    pub(super) fn new(base: &KnowledgeBase, weights: TechniqueWeights) -> Self {
        Self { base: base.clone(), weights }
    }

    /// As [`Learner::fit`], with the type kept. What the base says that malware implements is used
    /// unless every source for it is [withheld](Dataset::is_withheld).
    ///
    /// # Errors
    /// If a weight is not finite.
    pub fn train(&self, data: &Dataset) -> Result<Techniques, Error> {
        let ids: Vec<String> =
            self.base.entries(Kind::Technique).map(|entry| entry.id().to_owned()).collect();
        let vocabulary = Vocabulary::new(&ids);
        let positions = |techniques: &mut dyn Iterator<Item = (&str, f64)>| -> Vec<u32> {
            vocabulary.terms(techniques).iter().map(|term| term.technique).collect()
        };
        let is_usable = |link: &Link<'_>| {
            link.from().kind() == Kind::Malware
                && (link.sources().len() == 0
                    || link.sources().any(|s| !data.is_withheld(&s.name, s.year)))
        };
        let links: Vec<Link<'_>> = self.base.links(Relation::Uses).filter(is_usable).collect();
        let implemented: HashMap<&str, &[Link<'_>]> = links
            .chunk_by(|a, b| a.from() == b.from())
            .map(|own| (own[0].from().id(), own))
            .collect();

        let mut groups = vec![Group::default(); data.candidates().len()];
        let mut arsenals = BTreeSet::new();
        for (incident, actor) in data.known() {
            let techniques = positions(&mut incident.texts(kind::TECHNIQUE));
            if !techniques.is_empty() {
                groups[actor]
                    .reports
                    .push(Report { id: incident.id().map(String::from), techniques });
            }
            arsenals.extend(incident.texts(kind::SOFTWARE).map(|(software, _)| (actor, software)));
        }
        for (actor, links) in
            arsenals.into_iter().filter_map(|(actor, id)| Some((actor, implemented.get(id)?)))
        {
            groups[actor]
                .malware
                .push(positions(&mut links.iter().map(|link| (link.to().id(), 1.0))));
        }
        State {
            candidates: data.candidates().clone(),
            weights: self.weights,
            vocabulary: ids,
            groups,
        }
        .try_into()
    }
}

impl Learner for TechniquesLearner {
    fn fit(&self, data: &Dataset, _: &Context) -> Result<Arc<dyn Attributor>, Error> {
        Ok(Arc::new(self.train(data)?))
    }
}

impl TryFrom<State> for Techniques {
    type Error = Error;

    fn try_from(state: State) -> Result<Self, Error> {
        let TechniqueWeights {
            reports,
            malware,
            profile,
            nearest,
            typical,
            unknown,
            unknown_growth,
        } = state.weights;
        let mut lists = state
            .groups
            .iter()
            .flat_map(|g| g.reports.iter().map(|r| &r.techniques).chain(&g.malware));
        let sound = state.groups.len() == state.candidates.len()
            && lists.all(|list| list.iter().all(|&at| (at as usize) < state.vocabulary.len()))
            && [reports, malware, profile, nearest, typical, unknown, unknown_growth]
                .iter()
                .all(|w| w.is_finite());
        if !sound {
            return Err(Error::invalid(
                "`techniques` needs finite weights, and tables that fit together",
            ));
        }
        Ok(Self { index: Index::new(&state.vocabulary, &state.groups), state })
    }
}

impl Techniques {
    /// The kind under which it is stored.
    pub const KIND: &str = "techniques";

    /// The log scores under each of several sets of weights.
    pub(super) fn scores_under(
        &self,
        incident: &Incident,
        all: &[TechniqueWeights],
    ) -> Option<Vec<Vec<f64>>> {
        let query = self.index.query(incident)?;
        Some(
            all.iter()
                .map(|weights| {
                    self.index.scores(&query, weights, self.candidates().unknown_position())
                })
                .collect(),
        )
    }

    /// A group's nearest reports, and those of its reports that have each technique.
    fn reports(&self, incident: &Incident, query: &Query, group: usize) -> Vec<Reason> {
        let candidate = self.candidates()[group].id();
        let cosines = self.index.cosines(query);
        let own = self.state.groups[group]
            .reports
            .iter()
            .zip(&cosines[self.index.report_ranges[group].clone()]);
        let mut own: Vec<_> =
            own.filter_map(|(r, &cosine)| Some((r.id.as_ref()?, &r.techniques, cosine))).collect();
        own.retain(|(.., cosine)| *cosine > 0.0);
        own.sort_by(|a, b| b.2.total_cmp(&a.2));

        let observed =
            incident.distinct().into_iter().filter(|indicator| indicator.kind() == kind::TECHNIQUE);
        let observed: Vec<_> = observed
            .filter_map(|i| Some((i, self.index.vocabulary.position(i.text()?)?)))
            .collect();
        let matches = own.iter().take(MATCHES_SHOWN).map(|&(id, techniques, similarity)| {
            let shared = observed.iter().filter(|(_, at)| techniques.contains(at));
            let shared =
                shared.map(|(_, at)| self.state.vocabulary[*at as usize].clone()).collect();
            Reason::Match {
                candidate: candidate.to_owned(),
                campaign: id.clone(),
                similarity,
                shared,
            }
        });
        let precedents = observed.iter().filter_map(|&(indicator, at)| {
            let campaigns: Vec<String> =
                own.iter().filter(|r| r.1.contains(&at)).map(|r| r.0.clone()).collect();
            let (candidate, indicator) = (candidate.to_owned(), indicator.clone());
            (!campaigns.is_empty()).then_some(Reason::Precedent { candidate, indicator, campaigns })
        });
        matches.chain(precedents).collect()
    }
}

impl Attributor for Techniques {
    fn name(&self) -> &str {
        "techniques"
    }

    fn candidates(&self) -> &Candidates {
        &self.state.candidates
    }

    fn attribute(&self, incident: &Incident, _: &Context) -> Result<Option<Opinion>, Error> {
        let scores = |query| {
            self.index.scores(&query, &self.state.weights, self.candidates().unknown_position())
        };
        self.index
            .query(incident)
            .map(|query| Opinion::from_log_scores(self.candidates(), scores(query)))
            .transpose()
    }

    fn explain(&self, incident: &Incident, context: &Context) -> Result<Explanation, Error> {
        let explanation = Explanation::by_omission(self, incident, context)?;
        let (Some(opinion), Some(query)) = (explanation.opinion(), self.index.query(incident))
        else {
            return Ok(explanation);
        };
        let reasons = context
            .focus(opinion)
            .into_iter()
            .flat_map(|group| self.reports(incident, &query, group));
        Ok(explanation.with_reasons(reasons))
    }

    fn store(&self) -> Result<Stored, Error> {
        Stored::new(Self::KIND, &self.state)
    }
}
