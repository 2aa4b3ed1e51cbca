use std::sync::Arc;

use attrib_core::{
    Attributor, Candidates, Context, Dataset, Error, Explanation, Incident, Learner, Opinion,
    Reason, Stored,
};
use serde::{Deserialize, Serialize};

use crate::baseline::{Baseline, Campaign, Query};
use crate::subsequences::shared;
use crate::{KillChain, Measure};

/// The longest sequence that is compared. Real ones have tens of steps.
const MAX_STEPS: usize = 5_000;
/// How many of a group's campaigns an explanation names.
const MATCHES_SHOWN: usize = 3;

/// The parameters of a [`Captain`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaptainLearner {
    kill_chain: KillChain,
    measure: Measure,
    gamma: f64,
}

/// CAPTAIN as an attributor. Its opinion is proportional to score^γ, and it abstains if the incident
/// shares no technique with any campaign. Any confidence above 0 counts in full.
///
/// Its candidates are those with a campaign, so it has no unknown one. To pool it with attributors
/// that do, use `opinion_pools::align`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "State")]
pub struct Captain {
    state: State,
    baseline: Baseline,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct State {
    parameters: CaptainLearner,
    candidates: Candidates,
    /// For each candidate, its campaigns.
    campaigns: Vec<Vec<Campaign>>,
}

impl CaptainLearner {
    /// The paper's method, ordering techniques by `kill_chain`.
    pub fn new(kill_chain: KillChain) -> Self {
        Self { kill_chain, measure: Measure::Captain, gamma: 1.0 }
    }

    /// Compares sequences by another measure.
    #[must_use]
    pub fn with_measure(self, measure: Measure) -> Self {
        Self { measure, ..self }
    }

    /// Sets γ, which is 1 by default. It changes probabilities, and never the ranking.
    #[must_use]
    pub fn with_gamma(self, gamma: f64) -> Self {
        Self { gamma, ..self }
    }

    /// As [`Learner::fit`], with the type kept. Each incident with a technique is a campaign.
    ///
    /// # Errors
    /// If γ is not positive and finite, there is no campaign, or one has over 5,000 steps.
    pub fn train(&self, data: &Dataset) -> Result<Captain, Error> {
        let mut campaigns = vec![Vec::new(); data.candidates().len()];
        for (index, (incident, actor)) in data.known().enumerate() {
            let sequence: Vec<String> =
                self.kill_chain.sequence(incident).into_iter().map(String::from).collect();
            let id = incident.id().map_or_else(|| format!("incident {}", index + 1), String::from);
            if !sequence.is_empty() {
                campaigns[actor].push(Campaign { id, sequence });
            }
        }
        let groups = data.candidates().iter().cloned().zip(campaigns);
        let (candidates, campaigns): (Vec<_>, Vec<_>) =
            groups.filter(|(_, own)| !own.is_empty()).unzip();
        if campaigns.is_empty() {
            return Err(Error::invalid(
                "CAPTAIN needs at least one labelled incident with a technique",
            ));
        }
        State { parameters: self.clone(), candidates: Candidates::new(candidates)?, campaigns }
            .try_into()
    }
}

impl Learner for CaptainLearner {
    fn fit(&self, data: &Dataset, _: &Context) -> Result<Arc<dyn Attributor>, Error> {
        Ok(Arc::new(self.train(data)?))
    }
}

impl TryFrom<State> for Captain {
    type Error = Error;

    fn try_from(state: State) -> Result<Self, Error> {
        let gamma = state.parameters.gamma;
        if !(gamma > 0.0 && gamma.is_finite()) {
            return Err(Error::invalid(format!("γ must be positive and finite, but is {gamma}")));
        }
        let usable =
            |own: &Vec<Campaign>| !own.is_empty() && own.iter().all(|c| !c.sequence.is_empty());
        if state.campaigns.len() != state.candidates.len() || !state.campaigns.iter().all(usable) {
            return Err(Error::invalid(
                "every candidate must have campaigns, and each of those a step",
            ));
        }
        for campaign in state.campaigns.iter().flatten() {
            check_length(&campaign.id, campaign.sequence.len())?;
        }
        Ok(Self { baseline: Baseline::new(&state.parameters.kill_chain, &state.campaigns), state })
    }
}

fn check_length(id: &str, steps: usize) -> Result<(), Error> {
    if steps <= MAX_STEPS {
        return Ok(());
    }
    Err(Error::invalid(format!("`{id}` has {steps} steps; CAPTAIN compares at most {MAX_STEPS}")))
}

impl Captain {
    /// The kind under which it is stored.
    pub const KIND: &str = "captain";

    /// The paper's raw scores, one for each candidate: the mean similarity to its campaigns.
    /// `None` where the attributor abstains. For its top-n, see [`Opinion::top`].
    ///
    /// # Errors
    /// If the incident has over 5,000 steps.
    pub fn scores(&self, incident: &Incident) -> Result<Option<Vec<f64>>, Error> {
        let scores = |query| {
            self.baseline.log_scores(self.measure(), &query).into_iter().map(f64::exp).collect()
        };
        Ok(self.query(incident)?.map(scores))
    }

    /// For each pair of candidates, the mean similarity between their campaigns. A campaign is not
    /// compared with itself, so a candidate with only one has no value on the diagonal.
    pub fn group_similarities(&self) -> Vec<Vec<Option<f64>>> {
        let groups = &self.baseline.groups;
        let row = |(own, campaigns): (&std::ops::Range<usize>, &Vec<Campaign>)| {
            let mut totals = vec![0.0; groups.len()];
            for (index, campaign) in own.clone().zip(campaigns) {
                let steps =
                    campaign.sequence.iter().map(|id| attrib_core::Indicator::technique(id));
                let incident = steps.collect::<Incident>().with_order(true);
                let query = self.baseline.query(&self.state.parameters.kill_chain, &incident);
                for (total, other) in totals.iter_mut().zip(groups) {
                    let others = other.clone().filter(|&at| at != index);
                    *total += others
                        .map(|at| self.baseline.log_similarity(self.measure(), &query, at).exp())
                        .sum::<f64>();
                }
            }
            let mean = |(total, other): (f64, &std::ops::Range<usize>)| {
                let pairs = own.len() * (other.len() - usize::from(other == own));
                (pairs > 0).then(|| total / pairs as f64)
            };
            totals.into_iter().zip(groups).map(mean).collect()
        };
        groups.iter().zip(&self.state.campaigns).map(row).collect()
    }

    fn measure(&self) -> Measure {
        self.state.parameters.measure
    }

    /// `None` if the incident shares nothing with any campaign.
    fn query(&self, incident: &Incident) -> Result<Option<Query>, Error> {
        let query = self.baseline.query(&self.state.parameters.kill_chain, incident);
        check_length(incident.id().unwrap_or("the incident"), query.sequence.len())?;
        Ok(query.common.iter().any(|&common| common > 0).then_some(query))
    }

    fn opinion(&self, query: &Query) -> Result<Opinion, Error> {
        let gamma = self.state.parameters.gamma;
        let closed = (self.measure() == Measure::Captain).then(|| self.baseline.closed_form(query));
        let mut logs = match closed.flatten() {
            Some(scores) if gamma == 1.0 => {
                return Opinion::from_weights(self.candidates(), scores);
            }
            Some(scores) => scores.into_iter().map(f64::ln).collect(),
            None => self.baseline.log_scores(self.measure(), query),
        };
        for log in &mut logs {
            *log *= gamma;
        }
        Opinion::from_log_scores(self.candidates(), logs)
    }

    /// The campaigns of one group that are most like the incident.
    fn matches(
        &self,
        group: usize,
        query: &Query,
        sequence: &[String],
    ) -> impl Iterator<Item = Reason> {
        let own = self.baseline.groups[group].clone().zip(&self.state.campaigns[group]);
        let mut matches: Vec<(f64, &Campaign)> = own
            .filter(|(at, _)| query.common[*at] > 0)
            .map(|(at, campaign)| {
                (self.baseline.log_similarity(self.measure(), query, at), campaign)
            })
            .collect();
        matches.sort_by(|a, b| b.0.total_cmp(&a.0));
        matches.into_iter().take(MATCHES_SHOWN).map(move |(log, campaign)| Reason::Match {
            candidate: self.candidates()[group].id().to_owned(),
            campaign: campaign.id.clone(),
            similarity: log.exp(),
            shared: shared(&campaign.sequence, sequence).into_iter().cloned().collect(),
        })
    }
}

impl Attributor for Captain {
    fn name(&self) -> &str {
        self.measure().name()
    }

    fn candidates(&self) -> &Candidates {
        &self.state.candidates
    }

    fn attribute(&self, incident: &Incident, _: &Context) -> Result<Option<Opinion>, Error> {
        self.query(incident)?.map(|query| self.opinion(&query)).transpose()
    }

    fn explain(&self, incident: &Incident, context: &Context) -> Result<Explanation, Error> {
        let Some(query) = self.query(incident)? else {
            return Ok(Explanation::new(self.name(), None));
        };
        let opinion = self.opinion(&query)?;
        let sequence = self.state.parameters.kill_chain.sequence(incident);
        let sequence: Vec<String> = sequence.into_iter().map(String::from).collect();
        let reasons = context
            .focus(&opinion)
            .into_iter()
            .flat_map(|group| self.matches(group, &query, &sequence));
        Ok(Explanation::new(self.name(), Some(opinion)).with_reasons(reasons))
    }

    fn store(&self) -> Result<Stored, Error> {
        Stored::new(Self::KIND, &self.state)
    }
}
