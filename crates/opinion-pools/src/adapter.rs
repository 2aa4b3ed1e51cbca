use std::sync::Arc;

use attrib_core::{
    Attributor, Candidates, Context, Error, Explanation, Incident, Opinion, Reason, Stored,
};
use serde::{Deserialize, Serialize};

use crate::combine::{from_logs, multiply};
use crate::pool::check_epsilon;

/// An attributor whose opinions are changed by [`smooth`], [`temper`] or [`align`]. It keeps the
/// name of the one that it wraps, and abstains when that does.
#[derive(Clone, Debug)]
pub struct Adapted {
    inner: Arc<dyn Attributor>,
    change: Change,
    /// When aligning: where each candidate stands among the inner attributor's.
    sources: Vec<Option<usize>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Change {
    Smooth(f64),
    Temper(f64),
    Align(Candidates),
}

/// Mixes the share `epsilon` of the uniform opinion into each of an attributor's: (1 − ε)·q + ε/n.
/// That limits the harm of one false flag, and turns a veto into advice.
///
/// # Errors
/// If `epsilon` is not between 0 and 1.
pub fn smooth(attributor: impl Attributor + 'static, epsilon: f64) -> Result<Adapted, Error> {
    Adapted::new(Arc::new(attributor), Change::Smooth(epsilon))
}

/// Raises an attributor's opinions to `power`, the inverse of a temperature. Below 1 it calms an
/// overconfident attributor.
///
/// # Errors
/// Unless `power` is positive and finite.
pub fn temper(attributor: impl Attributor + 'static, power: f64) -> Result<Adapted, Error> {
    Adapted::new(Arc::new(attributor), Change::Temper(power))
}

/// Makes an attributor speak of other candidates, matched by id.
///
/// A candidate that it lacks gets the mean of its probabilities. With 0, an attributor that has no
/// notion of an unknown group would erase that chance from a product. Its own candidates that are
/// not wanted are dropped, and it abstains if nothing is left.
///
/// # Errors
/// If the two sets have no id in common.
pub fn align(
    attributor: impl Attributor + 'static,
    candidates: &Candidates,
) -> Result<Adapted, Error> {
    Adapted::new(Arc::new(attributor), Change::Align(candidates.clone()))
}

impl Adapted {
    /// The kind under which it is stored.
    pub const KIND: &str = "adapted";

    fn new(inner: Arc<dyn Attributor>, change: Change) -> Result<Self, Error> {
        let mut sources = Vec::new();
        let checked = match &change {
            Change::Smooth(epsilon) => check_epsilon(*epsilon),
            Change::Temper(power) if *power > 0.0 && power.is_finite() => Ok(()),
            Change::Temper(power) => {
                Err(Error::invalid(format!("a power must be positive and finite, but is {power}")))
            }
            Change::Align(wanted) => {
                sources.extend(wanted.iter().map(|c| inner.candidates().position(c.id())));
                let overlap = sources.iter().flatten().next();
                overlap
                    .map(drop)
                    .ok_or_else(|| Error::invalid("no candidate's id is among those wanted"))
            }
        };
        checked.map_err(|error| error.within(inner.name()))?;
        Ok(Self { inner, change, sources })
    }

    /// Rebuilds what [`Attributor::store`] wrote, given its children restored.
    ///
    /// # Errors
    /// If the node is damaged.
    pub fn restore(stored: &Stored, children: &[Arc<dyn Attributor>]) -> Result<Self, Error> {
        let [inner] = children else {
            return Err(Error::invalid("an adapter wraps one attributor"));
        };
        Self::new(inner.clone(), stored.state()?)
    }

    /// The attributor that is wrapped.
    pub fn inner(&self) -> &Arc<dyn Attributor> {
        &self.inner
    }

    fn apply(&self, opinion: Option<&Opinion>) -> Result<Option<Opinion>, Error> {
        let Some(opinion) = opinion else { return Ok(None) };
        match &self.change {
            Change::Smooth(epsilon) => smoothed(opinion, *epsilon).map(Some),
            Change::Temper(power) => {
                multiply(opinion.candidates(), [(*power, opinion)].into_iter())
            }
            Change::Align(wanted) => {
                self.inner.candidates().require_same(opinion.candidates())?;
                let logs = opinion.log_probabilities();
                let mean = -(logs.len() as f64).ln();
                from_logs(
                    wanted,
                    self.sources.iter().map(|at| at.map_or(mean, |at| logs[at])).collect(),
                )
            }
        }
    }
}

pub(crate) fn smoothed(opinion: &Opinion, epsilon: f64) -> Result<Opinion, Error> {
    if epsilon == 0.0 {
        return Ok(opinion.clone());
    }
    let floor = epsilon / opinion.candidates().len() as f64;
    let weights: Vec<f64> =
        opinion.probabilities().iter().map(|p| (1.0 - epsilon) * p + floor).collect();
    Opinion::from_weights(opinion.candidates(), weights)
}

impl Attributor for Adapted {
    fn name(&self) -> &str {
        self.inner.name()
    }

    fn candidates(&self) -> &Candidates {
        match &self.change {
            Change::Align(wanted) => wanted,
            Change::Smooth(_) | Change::Temper(_) => self.inner.candidates(),
        }
    }

    fn attribute(&self, incident: &Incident, context: &Context) -> Result<Option<Opinion>, Error> {
        self.apply(self.inner.attribute(incident, context)?.as_ref())
    }

    fn explain(&self, incident: &Incident, context: &Context) -> Result<Explanation, Error> {
        let inner = self.inner.explain(incident, context)?;
        let Some(opinion) = self.apply(inner.opinion())? else {
            return Ok(inner.with_opinion(None));
        };
        let text = match &self.change {
            // Tempering is a product of one member, and scales its reasons as a weight does.
            Change::Temper(power) => {
                let members = vec![inner.with_weight(*power)];
                return Ok(Explanation::new(self.name(), Some(opinion)).with_members(members));
            }
            Change::Smooth(epsilon) => format!("smoothed with ε = {epsilon:.3}"),
            Change::Align(wanted) => format!("aligned to {} candidates", wanted.len()),
        };
        Ok(inner.with_opinion(Some(opinion)).with_reasons([Reason::Adapted { text }]))
    }

    fn attribute_batch(
        &self,
        incidents: &[Incident],
        context: &Context,
    ) -> Vec<Result<Option<Opinion>, Error>> {
        let results = self.inner.attribute_batch(incidents, context).into_iter();
        results.map(|result| self.apply(result?.as_ref())).collect()
    }

    fn store(&self) -> Result<Stored, Error> {
        Ok(Stored::new(Self::KIND, &self.change)?.with_children(vec![self.inner.store()?]))
    }
}
