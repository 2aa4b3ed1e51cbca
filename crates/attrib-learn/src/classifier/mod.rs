//! smartcore's classifiers as attributors.

mod features;
mod fitted;

use std::sync::Arc;

use attrib_core::{
    Attributor, Candidates, Context, Dataset, Error, Explanation, Incident, Learner, Opinion,
    Stored,
};
use opinion_pools::fit::Calibrated;
use serde::{Deserialize, Serialize};

use self::features::Features;
use self::fitted::{Fitted, Neighbours};
use crate::scores::{fill_untrained, require};

/// Which of smartcore's classifiers to fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Algorithm {
    /// Multinomial logistic regression with an L2 penalty of 1.
    LogisticRegression,
    /// One linear support vector machine for each actor against the rest, with C = 1.
    LinearSvm,
    /// A hundred trees.
    RandomForest,
    /// The five nearest neighbours.
    Knn,
}

impl Algorithm {
    /// Every algorithm.
    pub const ALL: &[Self] =
        &[Self::LogisticRegression, Self::LinearSvm, Self::RandomForest, Self::Knn];

    /// The name, in lower case with hyphens.
    pub fn name(self) -> &'static str {
        match self {
            Self::LogisticRegression => "logistic-regression",
            Self::LinearSvm => "linear-svm",
            Self::RandomForest => "random-forest",
            Self::Knn => "knn",
        }
    }
}

/// The parameters of a [`Classifier`]. As a [`Learner`] it also calibrates the result out of fold.
///
/// ```
/// use attrib_core::{Candidates, Context, Dataset, Incident, Indicator, Labelled, Learner};
/// use attrib_learn::{Algorithm, ClassifierLearner};
///
/// let at = |hour| Ok::<_, attrib_core::Error>(Incident::from_iter([Indicator::number("hour", hour)?]));
/// let mut incidents = Vec::new();
/// for minutes in (0..20).map(f64::from) {
///     incidents.push(Labelled::new(at(3.0 + minutes / 60.0)?, "east"));
///     incidents.push(Labelled::new(at(15.0 + minutes / 60.0)?, "west"));
/// }
/// let (data, context) = (Dataset::new(&Candidates::new(["east", "west"])?, incidents)?, Context::default());
/// let forest = ClassifierLearner::new(Algorithm::RandomForest, ["hour"]).fit(&data, &context)?;
/// let opinion = forest.attribute(&at(14.0)?, &context)?;
/// assert!(opinion.and_then(|opinion| opinion.probability("west")) > Some(0.9));
/// # Ok::<(), attrib_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ClassifierLearner {
    algorithm: Algorithm,
    kinds: Vec<String>,
    sample: Option<usize>,
    seed: u64,
}

/// A classifier fitted by smartcore, over the indicators of chosen kinds.
///
/// A number is one standardised column, at its mean where it is missing. Each text value is a column
/// that holds its confidence. The actors' frequencies in training are divided out, so that the
/// opinion starts even. It abstains if the incident fills no column.
#[derive(Debug, Deserialize)]
#[serde(try_from = "State")]
pub struct Classifier {
    state: State,
    untrained: Vec<usize>,
    neighbours: Option<Neighbours>,
}

#[derive(Debug, Serialize, Deserialize)]
struct State {
    algorithm: Algorithm,
    candidates: Candidates,
    features: Features,
    /// For each class, its candidate's position and its share of the training rows.
    classes: Vec<(usize, f64)>,
    fitted: Fitted,
}

impl ClassifierLearner {
    /// A learner that reads the indicators of these kinds.
    pub fn new(algorithm: Algorithm, kinds: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            algorithm,
            kinds: kinds.into_iter().map(Into::into).collect(),
            sample: None,
            seed: 0,
        }
    }

    /// Fits on at most about this many incidents, evenly spaced. smartcore takes minutes for
    /// hundreds of thousands.
    pub fn with_sample(self, incidents: usize) -> Self {
        Self { sample: Some(incidents.max(1)), ..self }
    }

    /// Sets the seed of the classifier and of the calibration's folds.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Fits the classifier alone, without calibration.
    ///
    /// # Errors
    /// If fewer than two actors have an incident with one of the kinds, the table would have over
    /// 200 million cells, or smartcore fails.
    pub fn train_uncalibrated(&self, data: &Dataset) -> Result<Classifier, Error> {
        const MAX_CELLS: usize = 200_000_000;
        let step = self.sample.map_or(1, |most| data.len().div_ceil(most).max(1));
        let sample: Vec<(&Incident, usize)> = data.known().step_by(step).collect();
        let features = Features::new(
            &self.kinds,
            &sample.iter().map(|(incident, _)| *incident).collect::<Vec<_>>(),
        );
        let too_large =
            "the table of incidents by values has over 200 million cells: fit on a sample";
        require(sample.len().saturating_mul(features.width()) <= MAX_CELLS, too_large)?;
        let (rows, actors): (Vec<Vec<f64>>, Vec<usize>) = sample
            .iter()
            .filter_map(|&(incident, actor)| Some((features.row(incident)?, actor)))
            .unzip();

        let mut sorted = actors.clone();
        sorted.sort_unstable();
        let classes: Vec<(usize, f64)> = sorted
            .chunk_by(|a, b| a == b)
            .map(|run| (run[0], run.len() as f64 / rows.len() as f64))
            .collect();
        let too_few = format!(
            "{} needs two actors with indicators of kind {:?}",
            self.algorithm.name(),
            self.kinds
        );
        require(classes.len() >= 2, &too_few)?;
        let labels =
            actors.iter().map(|actor| classes.partition_point(|(c, _)| c < actor) as u32).collect();
        let fitted = Fitted::new(self.algorithm, rows, labels, classes.len(), self.seed)?;
        State {
            algorithm: self.algorithm,
            candidates: data.candidates().clone(),
            features,
            classes,
            fitted,
        }
        .try_into()
    }
}

impl Learner for ClassifierLearner {
    fn fit(&self, data: &Dataset, context: &Context) -> Result<Arc<dyn Attributor>, Error> {
        let learner = self.clone();
        Calibrated::new(move |data: &Dataset| learner.train_uncalibrated(data), self.seed)
            .fit(data, context)
    }
}

impl TryFrom<State> for Classifier {
    type Error = Error;

    fn try_from(state: State) -> Result<Self, Error> {
        let count = state.candidates.len();
        let sound = state.classes.is_sorted_by(|a, b| a.0 < b.0)
            && state.classes.iter().all(|&(at, share)| at < count && share > 0.0)
            && state.features.is_sound()
            && state.fitted.is_sound(state.features.width(), state.classes.len());
        require(sound, "the classifier's parts do not fit together")?;
        let untrained =
            (0..count).filter(|at| state.classes.iter().all(|(class, _)| class != at)).collect();
        Ok(Self { untrained, neighbours: state.fitted.neighbours()?, state })
    }
}

impl Classifier {
    /// The kind under which it is stored.
    pub const KIND: &str = "classifier";
}

impl Attributor for Classifier {
    fn name(&self) -> &str {
        self.state.algorithm.name()
    }

    fn candidates(&self) -> &Candidates {
        &self.state.candidates
    }

    fn attribute(&self, incident: &Incident, _: &Context) -> Result<Option<Opinion>, Error> {
        /// Votes are smoothed by this much, so that a class without one is not ruled out.
        const SPARE_VOTES: f64 = 0.05;
        let State { algorithm, features, classes, fitted, .. } = &self.state;
        let Some(row) = features.row(incident) else { return Ok(None) };
        let mut scores = vec![0.0; self.candidates().len()];
        for (&(at, share), output) in
            classes.iter().zip(fitted.outputs(row, classes.len(), self.neighbours.as_ref())?)
        {
            scores[at] = match algorithm {
                Algorithm::LogisticRegression => output - share.ln(),
                Algorithm::LinearSvm => output,
                Algorithm::RandomForest | Algorithm::Knn => (output / share + SPARE_VOTES).ln(),
            };
        }
        fill_untrained(&mut scores, &self.untrained);
        Opinion::from_log_scores(self.candidates(), scores).map(Some)
    }

    fn explain(&self, incident: &Incident, context: &Context) -> Result<Explanation, Error> {
        Explanation::by_omission(self, incident, context)
    }

    fn store(&self) -> Result<Stored, Error> {
        Stored::new(Self::KIND, &self.state)
    }
}
