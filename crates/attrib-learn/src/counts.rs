use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use attrib_core::{
    Attributor, Candidates, Context, Dataset, Error, Explanation, Incident, Learner, Opinion,
    Reason, Stored,
};
use serde::{Deserialize, Serialize};

use crate::scores::{fill_untrained, is_positive, require};

/// How counts become evidence. C is the number of an actor's incidents that have a value, and df
/// the number of actors with any.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum CountModel {
    /// How much likelier each value is from this actor than from anyone:
    /// ln((C + μ·b) / ((ΣC + μ)·b)) / df^discount, with the background b proportional to df + ½.
    Smoothed {
        /// μ, the number of background observations that each actor starts with.
        strength: f64,
        /// Above 0, values that many actors share count less.
        discount: f64,
    },
    /// Bernoulli naive Bayes, in which a value's absence is evidence too.
    Bernoulli {
        /// Additive smoothing.
        alpha: f64,
    },
    /// Complement naive Bayes, which suits actors with very unequal numbers of incidents.
    Complement {
        /// Additive smoothing.
        alpha: f64,
    },
}

/// The parameters of [`Counts`].
#[derive(Clone, Debug)]
#[must_use]
pub struct CountsLearner {
    parameters: Parameters,
    vocabulary: Option<BTreeSet<String>>,
    /// Source, candidate's id and value.
    background: Vec<(String, String, String)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Parameters {
    name: String,
    kind: String,
    model: CountModel,
    scale: f64,
    novelty: f64,
}

/// An attributor that counts how often each actor has shown each value of one kind.
///
/// A confidence multiplies a value's evidence. It abstains if no value says anything.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "State")]
pub struct Counts {
    state: State,
    rows: attrib_core::Symbols,
    /// For each row, how much its value counts.
    weights: Vec<f64>,
    /// A score is `bias + slope · (the confidences' sum) + Σ confidence · posting`, so an incident
    /// touches only the actors that have shown its values.
    bias: Vec<f64>,
    slope: Vec<f64>,
    postings: Vec<Vec<(usize, f64)>>,
    untrained: Vec<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct State {
    parameters: Parameters,
    candidates: Candidates,
    /// Each training incident's id and actor.
    incidents: Vec<(Option<String>, usize)>,
    /// For each value, the incidents that have it.
    sightings: BTreeMap<String, Vec<usize>>,
}

impl CountsLearner {
    /// Smoothed counts, with μ = 3 and no discount, of the indicators of `kind`, which is also the name.
    pub fn new(kind: &str) -> Self {
        let model = CountModel::Smoothed { strength: 3.0, discount: 0.0 };
        let parameters =
            Parameters { name: kind.into(), kind: kind.into(), model, scale: 1.0, novelty: 0.0 };
        Self { parameters, vocabulary: None, background: Vec::new() }
    }

    /// Sets the attributor's name.
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.parameters.name = name.into();
        self
    }

    /// Sets the model.
    pub fn with_model(mut self, model: CountModel) -> Self {
        self.parameters.model = model;
        self
    }

    /// Multiplies every log score by `scale`.
    pub fn with_scale(mut self, scale: f64) -> Self {
        self.parameters.scale = scale;
        self
    }

    /// Reads only these values. By default it reads those seen in training.
    pub fn with_vocabulary(self, values: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { vocabulary: Some(values.into_iter().map(Into::into).collect()), ..self }
    }

    /// Adds `score` to the unknown candidate if the incident has a value of the vocabulary that no
    /// actor has shown.
    pub fn with_novelty(mut self, score: f64) -> Self {
        self.parameters.novelty = score;
        self
    }

    /// Adds what `source` says of actors apart from any incident, as pairs of an id and a value.
    /// Each counts as one sighting. Ids that are no candidate's are skipped.
    pub fn with_background<'a>(
        mut self,
        source: &str,
        pairs: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Self {
        self.background
            .extend(pairs.into_iter().map(|(id, value)| (source.into(), id.into(), value.into())));
        self
    }

    /// As [`Learner::fit`], with the type kept.
    ///
    /// # Errors
    /// If a parameter is not finite, or a smoothing constant not positive.
    pub fn train(&self, data: &Dataset) -> Result<Counts, Error> {
        let mut sightings: BTreeMap<String, Vec<usize>> =
            self.vocabulary.iter().flatten().map(|value| (value.clone(), Vec::new())).collect();
        let mut incidents = Vec::new();
        let mut record =
            |id: Option<&str>, actor: usize, values: &mut dyn Iterator<Item = &str>| {
                let (index, mut counted) = (incidents.len(), false);
                for value in values {
                    if self.vocabulary.is_none() && !sightings.contains_key(value) {
                        sightings.insert(value.to_owned(), Vec::new());
                    }
                    if let Some(seen) =
                        sightings.get_mut(value).filter(|seen| seen.last() != Some(&index))
                    {
                        seen.push(index);
                        counted = true;
                    }
                }
                if counted {
                    incidents.push((id.map(String::from), actor));
                }
            };
        for (incident, actor) in data.known() {
            record(
                incident.id(),
                actor,
                &mut incident.texts(&self.parameters.kind).map(|(value, _)| value),
            );
        }
        for (source, id, value) in &self.background {
            if let Some(actor) = data.candidates().position(id) {
                record(Some(source), actor, &mut std::iter::once(value.as_str()));
            }
        }
        let (parameters, candidates) = (self.parameters.clone(), data.candidates().clone());
        State { parameters, candidates, incidents, sightings }.try_into()
    }
}

impl Learner for CountsLearner {
    fn fit(&self, data: &Dataset, _: &Context) -> Result<Arc<dyn Attributor>, Error> {
        Ok(Arc::new(self.train(data)?))
    }
}

impl State {
    fn check(&self) -> Result<(), Error> {
        let Parameters { model, scale, novelty, .. } = self.parameters;
        let (smoothing, discount) = match model {
            CountModel::Smoothed { strength, discount } => (strength, discount),
            CountModel::Bernoulli { alpha } | CountModel::Complement { alpha } => (alpha, 0.0),
        };
        require(is_positive(smoothing), "the smoothing constant must be positive and finite")?;
        require(
            [discount, scale, novelty].iter().all(|p| p.is_finite()),
            "every parameter must be finite",
        )?;
        let in_range = self.incidents.iter().all(|(_, actor)| *actor < self.candidates.len())
            && self.sightings.values().flatten().all(|&at| at < self.incidents.len());
        require(in_range, "the counts refer to an incident or an actor that does not exist")
    }

    /// For each value, the actors that have shown it and how often.
    fn counts(&self) -> Vec<Vec<(usize, f64)>> {
        let by_actor = |seen: &Vec<usize>| {
            let mut actors: Vec<usize> = seen.iter().map(|&at| self.incidents[at].1).collect();
            actors.sort_unstable();
            actors.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as f64)).collect()
        };
        self.sightings.values().map(by_actor).collect()
    }
}

impl TryFrom<State> for Counts {
    type Error = Error;

    fn try_from(state: State) -> Result<Self, Error> {
        state.check().map_err(|error| error.within(&state.parameters.name))?;
        let mut postings = state.counts();
        let zeros = vec![0.0; state.candidates.len()];
        let (mut bias, mut totals, mut incidents) = (zeros.clone(), zeros.clone(), zeros);
        postings.iter().flatten().for_each(|&(actor, count)| totals[actor] += count);
        state.incidents.iter().for_each(|&(_, actor)| incidents[actor] += 1.0);
        let values = postings.iter().filter(|row| !row.is_empty()).count() as f64;
        let mut untrained: Vec<usize> = (0..totals.len()).filter(|&at| totals[at] == 0.0).collect();

        let mut weights = vec![1.0; postings.len()];
        let slope = match state.parameters.model {
            CountModel::Smoothed { strength, discount } => {
                // With no data this model scores 0, which already means "like anyone".
                untrained.clear();
                let background: f64 = postings.iter().map(|row| row.len() as f64 + 0.5).sum();
                for (row, weight) in postings.iter_mut().zip(&mut weights) {
                    let expected = strength * (row.len() as f64 + 0.5) / background;
                    *weight = (row.len() as f64).powf(-discount);
                    row.iter_mut()
                        .for_each(|(_, count)| *count = *weight * (*count / expected).ln_1p());
                }
                totals.iter().map(|total| (strength / (total + strength)).ln()).collect()
            }
            CountModel::Bernoulli { alpha } => {
                let rate =
                    |count: f64, actor: usize| (count + alpha) / (incidents[actor] + 2.0 * alpha);
                let log_odds = |p: f64| (p / (1.0 - p)).ln();
                for (actor, bias) in bias.iter_mut().enumerate() {
                    *bias = values * (-rate(0.0, actor)).ln_1p();
                }
                for (actor, count) in postings.iter_mut().flatten() {
                    let (seen, unseen) = (rate(*count, *actor), rate(0.0, *actor));
                    bias[*actor] += (-seen).ln_1p() - (-unseen).ln_1p();
                    *count = log_odds(seen) - log_odds(unseen);
                }
                (0..totals.len()).map(|actor| log_odds(rate(0.0, actor))).collect()
            }
            CountModel::Complement { alpha } => {
                for row in &mut postings {
                    let all = alpha + row.iter().map(|(_, count)| count).sum::<f64>();
                    row.iter_mut().for_each(|(_, count)| *count = (all / (all - *count)).ln());
                }
                let all = alpha * values + totals.iter().sum::<f64>();
                totals.iter().map(|total| (all - total).ln()).collect()
            }
        };
        let rows = state.sightings.keys().collect();
        Ok(Self { state, rows, weights, bias, slope, postings, untrained })
    }
}

impl Counts {
    /// The kind under which it is stored.
    pub const KIND: &str = "counts";

    fn precedents(&self, incident: &Incident, actor: usize) -> impl Iterator<Item = Reason> {
        let own =
            incident.distinct().into_iter().filter(|i| i.kind() == self.state.parameters.kind);
        own.filter_map(move |indicator| {
            let seen = self
                .state
                .sightings
                .get(indicator.text()?)?
                .iter()
                .map(|&at| &self.state.incidents[at]);
            let campaigns: Vec<String> =
                seen.filter(|(_, by)| *by == actor).filter_map(|(id, _)| id.clone()).collect();
            let candidate = self.candidates()[actor].id().to_owned();
            (!campaigns.is_empty()).then(|| Reason::Precedent {
                candidate,
                indicator: indicator.clone(),
                campaigns,
            })
        })
    }
}

impl Attributor for Counts {
    fn name(&self) -> &str {
        &self.state.parameters.name
    }

    fn candidates(&self) -> &Candidates {
        &self.state.candidates
    }

    fn attribute(&self, incident: &Incident, _: &Context) -> Result<Option<Opinion>, Error> {
        let Parameters { kind, scale, novelty, .. } = &self.state.parameters;
        let mut seen: Vec<(usize, f64)> = incident
            .texts(kind)
            .filter_map(|(value, confidence)| {
                Some((self.rows.position(value)? as usize, confidence))
            })
            .collect();
        seen.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        seen.dedup_by_key(|(row, _)| *row);
        let is_novel = |row: usize| self.postings[row].is_empty();
        let novel =
            seen.iter().filter(|(row, _)| is_novel(*row)).map(|(_, c)| *c).fold(0.0, f64::max);
        let unknown = self.candidates().unknown_position().filter(|_| novel * novelty != 0.0);
        seen.retain(|(row, _)| !is_novel(*row));
        if seen.is_empty() && unknown.is_none() {
            return Ok(None);
        }

        let mass: f64 = seen.iter().map(|&(row, confidence)| confidence * self.weights[row]).sum();
        let mut scores = vec![0.0; self.bias.len()];
        if !seen.is_empty() {
            for ((score, bias), slope) in scores.iter_mut().zip(&self.bias).zip(&self.slope) {
                *score = scale * (bias + slope * mass);
            }
            for &(row, confidence) in &seen {
                for &(actor, value) in &self.postings[row] {
                    scores[actor] += scale * confidence * value;
                }
            }
            fill_untrained(&mut scores, &self.untrained);
        }
        if let Some(unknown) = unknown {
            scores[unknown] += novelty * novel;
        }
        Opinion::from_log_scores(self.candidates(), scores).map(Some)
    }

    fn explain(&self, incident: &Incident, context: &Context) -> Result<Explanation, Error> {
        let explanation = Explanation::by_omission(self, incident, context)?;
        let focus = explanation.opinion().map(|opinion| context.focus(opinion)).unwrap_or_default();
        Ok(explanation
            .with_reasons(focus.into_iter().flat_map(|actor| self.precedents(incident, actor))))
    }

    fn store(&self) -> Result<Stored, Error> {
        Stored::new(Self::KIND, &self.state)
    }
}
