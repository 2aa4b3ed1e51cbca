//! Reasons that can be found for any attributor, from outside.

use crate::{Attributor, Context, Error, Explanation, Incident, Opinion, Reason};

/// Differences below this are rounding, not evidence.
const NEGLIGIBLE: f64 = 1e-9;

impl Explanation {
    /// Explains an attributor by leaving out each indicator in turn. What changes for the
    /// candidates in [focus](Context::focus) becomes a [`Reason::Contribution`].
    ///
    /// This is exact where evidence adds up, as in naive Bayes, and costs one call an indicator.
    /// To use it, override [`Attributor::explain`] with
    /// `Explanation::by_omission(self, incident, context)`.
    ///
    /// # Errors
    /// If the attributor fails, or the context says to stop.
    pub fn by_omission(
        attributor: &dyn Attributor,
        incident: &Incident,
        context: &Context,
    ) -> Result<Self, Error> {
        let Some(opinion) = attributor.attribute(incident, context)? else {
            return Ok(Self::new(attributor.name(), None));
        };
        let (focus, logs) = (context.focus(&opinion), opinion.log_probabilities());
        let mut reasons = Vec::new();
        for indicator in incident.distinct() {
            context.check()?;
            let rest = attributor.attribute(&incident.without(indicator), context)?;
            let rest = rest.unwrap_or_else(|| Opinion::uniform(opinion.candidates()));
            opinion.candidates().require_same(rest.candidates())?;
            let changes: Vec<f64> =
                logs.iter().zip(rest.log_probabilities().iter()).map(|(a, b)| a - b).collect();
            let finite = || changes.iter().filter(|change| change.is_finite());
            let average = finite().sum::<f64>() / finite().count().max(1) as f64;
            for &position in &focus {
                let log_ratio = changes[position] - average;
                if log_ratio.is_finite() && log_ratio.abs() > NEGLIGIBLE {
                    let candidate = opinion.candidates()[position].id().to_owned();
                    let indicator = indicator.clone();
                    reasons.push(Reason::Contribution { candidate, indicator, log_ratio });
                }
            }
        }
        drop(logs);
        Ok(Self::new(attributor.name(), Some(opinion)).with_reasons(reasons))
    }
}
