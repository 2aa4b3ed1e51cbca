use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::softmax::{normalise, softmax};
use crate::{Candidate, Candidates, Error};

/// How far from 1 probabilities may sum, so that rounded ones are accepted.
const SUM_TOLERANCE: f64 = 1e-6;

/// A checked probability distribution over [`Candidates`].
///
/// An opinion made from log scores keeps them, so a probability too small for `f64` is still told
/// apart from an impossibility.
///
/// ```
/// use attrib_core::{Candidates, Opinion};
/// let candidates = Candidates::new(["a", "b"])?;
/// let opinion = Opinion::from_log_scores(&candidates, [0.0, -1000.0])?;
/// assert_eq!(opinion.probabilities(), [1.0, 0.0]);
/// assert_eq!(opinion.log_probabilities()[1], -1000.0);
/// # Ok::<(), attrib_core::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Vec<Entry>", into = "Vec<Entry>")]
pub struct Opinion {
    candidates: Candidates,
    probabilities: Vec<f64>,
    logs: Option<Vec<f64>>,
}

/// Equal probabilities make equal opinions, however they were built. Where those have underflowed,
/// the logarithms decide.
impl PartialEq for Opinion {
    fn eq(&self, other: &Self) -> bool {
        let (own, others) = (self.log_probabilities(), other.log_probabilities());
        self.candidates == other.candidates
            && self.probabilities == other.probabilities
            && (0..own.len()).all(|at| self.probabilities[at] > 0.0 || own[at] == others[at])
    }
}

impl Opinion {
    /// The opinion proportional to `exp(score)`. A score of −∞ rules a candidate out.
    ///
    /// # Errors
    /// Unless there is one score for each candidate, none is NaN or +∞, and one is finite.
    pub fn from_log_scores(
        candidates: &Candidates,
        scores: impl Into<Vec<f64>>,
    ) -> Result<Self, Error> {
        let mut logs = one_each(candidates, scores.into())?;
        let probabilities = softmax(&mut logs).ok_or_else(|| {
            Error::invalid("log scores must not be NaN or +∞, and at least one must be finite")
        })?;
        Ok(Self { candidates: candidates.clone(), probabilities, logs: Some(logs) })
    }

    /// The opinion proportional to `weights`.
    ///
    /// # Errors
    /// Unless there is one finite weight for each candidate, none negative and one positive.
    pub fn from_weights(
        candidates: &Candidates,
        weights: impl Into<Vec<f64>>,
    ) -> Result<Self, Error> {
        let mut probabilities = one_each(candidates, weights.into())?;
        if !normalise(&mut probabilities) {
            return Err(Error::invalid(
                "probabilities must be finite and not negative, and at least one must be positive",
            ));
        }
        Ok(Self { candidates: candidates.clone(), probabilities, logs: None })
    }

    /// The opinion that favours nobody. It is not an abstention: pools count it.
    pub fn uniform(candidates: &Candidates) -> Self {
        let probabilities = vec![(candidates.len() as f64).recip(); candidates.len()];
        Self { candidates: candidates.clone(), probabilities, logs: None }
    }

    /// Whom the opinion is about.
    pub fn candidates(&self) -> &Candidates {
        &self.candidates
    }

    /// The probabilities, in the candidates' order.
    pub fn probabilities(&self) -> &[f64] {
        &self.probabilities
    }

    /// Their natural logarithms. Only −∞ means impossible.
    pub fn log_probabilities(&self) -> Cow<'_, [f64]> {
        match &self.logs {
            Some(logs) => Cow::Borrowed(logs),
            None => self.probabilities.iter().map(|p| p.ln()).collect(),
        }
    }

    /// The probability of the candidate with this id.
    pub fn probability(&self, id: &str) -> Option<f64> {
        self.candidates.position(id).map(|position| self.probabilities[position])
    }

    /// The probability of the unknown candidate, if there is one.
    pub fn unknown(&self) -> Option<f64> {
        self.candidates.unknown_position().map(|position| self.probabilities[position])
    }

    /// The known candidates, most probable first. Ties keep the candidates' order.
    pub fn ranking(&self) -> impl Iterator<Item = (&Candidate, f64)> {
        self.top(usize::MAX).into_iter().map(|at| (&self.candidates[at], self.probabilities[at]))
    }

    /// The positions of the first `n` of the [`ranking`](Self::ranking).
    pub fn top(&self, n: usize) -> Vec<usize> {
        let keys = self.sort_keys();
        let order = |a: &usize, b: &usize| keys[*b].total_cmp(&keys[*a]).then(a.cmp(b));
        let mut known: Vec<usize> = (0..keys.len()).collect();
        if let Some(unknown) = self.candidates.unknown_position() {
            known.remove(unknown);
        }
        if n < known.len() {
            known.select_nth_unstable_by(n, order);
            known.truncate(n);
        }
        known.sort_unstable_by(order);
        known
    }

    /// The place, from 1, of the candidate at `position` in the [`ranking`](Self::ranking).
    /// The unknown candidate has none.
    pub fn rank(&self, position: usize) -> Option<usize> {
        let keys = self.sort_keys();
        let unknown = self.candidates.unknown_position();
        let own = *keys.get(position).filter(|_| Some(position) != unknown)?;
        let ahead = |&(at, &key): &(usize, &f64)| {
            Some(at) != unknown && (key > own || (key == own && at < position))
        };
        Some(1 + keys.iter().enumerate().filter(ahead).count())
    }

    /// Logarithms where there are any, since they still order what has underflowed.
    fn sort_keys(&self) -> &[f64] {
        self.logs.as_deref().unwrap_or(&self.probabilities)
    }
}

fn one_each(candidates: &Candidates, values: Vec<f64>) -> Result<Vec<f64>, Error> {
    if values.len() == candidates.len() {
        return Ok(values);
    }
    Err(Error::invalid(format!("{} values for {} candidates", values.len(), candidates.len())))
}

/// One candidate of a serialised opinion.
#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    candidate: Candidate,
    probability: f64,
    /// Present only where `probability` has underflowed to 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    log_probability: Option<f64>,
}

impl From<Opinion> for Vec<Entry> {
    fn from(opinion: Opinion) -> Self {
        let logs = opinion.log_probabilities();
        let entry = |(at, &probability): (usize, &f64)| Entry {
            candidate: opinion.candidates[at].clone(),
            probability,
            log_probability: (probability == 0.0 && logs[at].is_finite()).then_some(logs[at]),
        };
        opinion.probabilities.iter().enumerate().map(entry).collect()
    }
}

impl TryFrom<Vec<Entry>> for Opinion {
    type Error = Error;

    fn try_from(entries: Vec<Entry>) -> Result<Self, Error> {
        let candidates = Candidates::new(entries.iter().map(|entry| entry.candidate.clone()))?;
        let logs: Vec<f64> = entries
            .iter()
            .map(|e| e.log_probability.unwrap_or_else(|| e.probability.ln()))
            .collect();
        let total: f64 = logs.iter().map(|log| log.exp()).sum();
        if (total - 1.0).abs() > SUM_TOLERANCE {
            return Err(Error::invalid(format!("probabilities sum to {total}, not 1")));
        }
        Self::from_log_scores(&candidates, logs)
    }
}
