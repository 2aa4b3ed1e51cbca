use std::sync::Arc;

use attrib_core::{
    Attributor, Candidates, Context, Dataset, Error, Explanation, Incident, Learner, Opinion,
    Stored,
};
use serde::{Deserialize, Serialize};

use crate::scores::{is_positive, require};

/// The parameters of a [`Gaussian`].
#[derive(Clone, Debug)]
pub struct GaussianLearner {
    kind: String,
}

/// An attributor for one numeric feature, with a normal distribution for each actor.
///
/// An actor's variance is shrunk towards the one common to all, by the weight of one observation.
/// An actor with no observations, and the unknown one, get the distribution of all observations.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "State")]
pub struct Gaussian {
    state: State,
    /// 1 / (σ√2) and ln σ.
    sharpness: Vec<f64>,
    log_deviations: Vec<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct State {
    kind: String,
    candidates: Candidates,
    means: Vec<f64>,
    variances: Vec<f64>,
}

/// Welford's running mean and sum of squared deviations.
#[derive(Clone, Copy, Default)]
struct Moments {
    count: f64,
    mean: f64,
    squares: f64,
}

impl Moments {
    fn add(&mut self, value: f64) {
        self.count += 1.0;
        let gap = value - self.mean;
        self.mean += gap / self.count;
        self.squares += gap * (value - self.mean);
    }
}

impl GaussianLearner {
    /// A learner for the feature called `kind`, which is also the attributor's name.
    pub fn new(kind: impl Into<String>) -> Self {
        Self { kind: kind.into() }
    }

    /// As [`Learner::fit`], with the type kept.
    ///
    /// # Errors
    /// If no incident has the feature, or its values are so large that their squares overflow.
    pub fn train(&self, data: &Dataset) -> Result<Gaussian, Error> {
        let (mut all, mut each) =
            (Moments::default(), vec![Moments::default(); data.candidates().len()]);
        for (value, actor) in
            data.known().filter_map(|(i, actor)| Some((i.number(&self.kind)?, actor)))
        {
            all.add(value);
            each[actor].add(value);
        }
        require(
            all.count > 0.0,
            &format!("no labelled incident has a number of kind `{}`", self.kind),
        )?;
        // A constant feature says nothing; any variance shared by all expresses that.
        let overall = if all.squares > 0.0 { all.squares / all.count } else { 1.0 };
        let freedom: f64 = each.iter().map(|m| (m.count - 1.0).max(0.0)).sum();
        let within = (each.iter().map(|m| m.squares).sum::<f64>() + overall) / (freedom + 1.0);
        let estimate = |m: &Moments| match m.count {
            _ if m.count == 0.0 || all.squares == 0.0 => (all.mean, overall),
            count => (m.mean, (m.squares + within) / count),
        };
        let (means, variances) = each.iter().map(estimate).unzip();
        State { kind: self.kind.clone(), candidates: data.candidates().clone(), means, variances }
            .try_into()
    }
}

impl Learner for GaussianLearner {
    fn fit(&self, data: &Dataset, _: &Context) -> Result<Arc<dyn Attributor>, Error> {
        Ok(Arc::new(self.train(data)?))
    }
}

impl TryFrom<State> for Gaussian {
    type Error = Error;

    fn try_from(state: State) -> Result<Self, Error> {
        let sound = [&state.means, &state.variances]
            .iter()
            .all(|list| list.len() == state.candidates.len())
            && state.means.iter().all(|mean| mean.is_finite())
            && state.variances.iter().copied().all(is_positive);
        require(
            sound,
            &format!("`{}` needs a finite mean and variance for each candidate", state.kind),
        )?;
        Ok(Self {
            sharpness: state
                .variances
                .iter()
                .map(|variance| (2.0 * variance).sqrt().recip())
                .collect(),
            log_deviations: state.variances.iter().map(|variance| variance.ln() / 2.0).collect(),
            state,
        })
    }
}

impl Gaussian {
    /// The kind under which it is stored.
    pub const KIND: &str = "gaussian";
}

impl Attributor for Gaussian {
    fn name(&self) -> &str {
        &self.state.kind
    }

    fn candidates(&self) -> &Candidates {
        &self.state.candidates
    }

    fn attribute(&self, incident: &Incident, _: &Context) -> Result<Option<Opinion>, Error> {
        /// An absurd value must not overflow into a veto of everyone.
        const FARTHEST: f64 = 1e300;
        let Some((value, confidence)) = incident.measurement(&self.state.kind) else {
            return Ok(None);
        };
        let actors = self.state.means.iter().zip(&self.sharpness).zip(&self.log_deviations);
        let scores: Vec<f64> = actors
            .map(|((mean, sharpness), log_deviation)| {
                let distance = (value - mean) * sharpness;
                -confidence * ((distance * distance).min(FARTHEST) + log_deviation)
            })
            .collect();
        Opinion::from_log_scores(self.candidates(), scores).map(Some)
    }

    fn explain(&self, incident: &Incident, context: &Context) -> Result<Explanation, Error> {
        Explanation::by_omission(self, incident, context)
    }

    fn store(&self) -> Result<Stored, Error> {
        Stored::new(Self::KIND, &self.state)
    }
}
