use attrib_core::{Attributor, Candidates, Context, Error, Explanation, Incident, Opinion};

use crate::{Programme, UserRisk};

/// Given the type of message behind an incident, who most likely responded to it? The candidates are
/// the users, and the opinion is proportional to their expected response rates.
///
/// ```
/// use attrib_core::{Attributor, Context, Incident, Indicator};
/// use bandit_testing::{Outcome, Programme, Responders, User};
///
/// let mut programme = Programme::new(["u1", "u2"].map(User::new), ["invoice"], 0.3)?;
/// programme.record("u2", "invoice", 1, Outcome::Responded)?;
/// let incident = Incident::from_iter([Indicator::new(Responders::INDICATOR, "invoice")]);
/// let opinion = Responders::new(&programme)?.attribute(&incident, &Context::default())?.ok_or("abstained")?;
/// assert!(opinion.probabilities()[1] > 0.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Responders {
    candidates: Candidates,
    types: Vec<String>,
    risks: Vec<UserRisk>,
}

impl Responders {
    /// The kind of indicator that names a type of message.
    pub const INDICATOR: &str = "message-type";

    /// From a programme's results so far.
    ///
    /// # Errors
    /// If a user's id cannot be a candidate's.
    pub fn new(programme: &Programme) -> Result<Self, Error> {
        let candidates = Candidates::new(programme.users().iter().map(crate::User::id))?;
        Ok(Self {
            candidates,
            types: programme.types().iter().map(|name| name.to_lowercase()).collect(),
            risks: programme.risks(),
        })
    }
}

impl Attributor for Responders {
    fn name(&self) -> &str {
        "responders"
    }

    fn candidates(&self) -> &Candidates {
        &self.candidates
    }

    /// Several types are alternatives, weighed by their confidence. Any doubt that is left is spread over all types.
    fn attribute(&self, incident: &Incident, _: &Context) -> Result<Option<Opinion>, Error> {
        let confidence = |name: &String| {
            incident
                .texts(Self::INDICATOR)
                .filter(|(own, _)| own.to_lowercase() == *name)
                .map(|(_, confidence)| confidence)
                .fold(0.0, f64::max)
        };
        let stated: Vec<f64> = self.types.iter().map(confidence).collect();
        let total: f64 = stated.iter().sum();
        let doubt = (1.0 - total).max(0.0) / stated.len() as f64;
        let rate = |user: &UserRisk| {
            user.types.iter().zip(&stated).map(|(risk, weight)| risk.rate * (weight + doubt)).sum()
        };
        (total > 0.0)
            .then(|| {
                Opinion::from_weights(
                    &self.candidates,
                    self.risks.iter().map(rate).collect::<Vec<f64>>(),
                )
            })
            .transpose()
    }

    fn explain(&self, incident: &Incident, context: &Context) -> Result<Explanation, Error> {
        Explanation::by_omission(self, incident, context)
    }
}
