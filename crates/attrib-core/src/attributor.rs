use std::fmt;
use std::sync::Arc;

use crate::{Candidates, Context, Error, Explanation, Incident, Opinion, Stored};

/// Says who is behind an incident.
///
/// # Contract
///
/// - The opinion is over [`candidates`](Self::candidates), and is what this attributor's evidence
///   says from an even start.
/// - With nothing that it understands, an attributor abstains. It does not vote uniform, and it
///   does not hide a failure behind an abstention.
/// - The same incident gets the same opinion from every method, every time.
/// - A confidence of 0 is the same as absence. Order counts only in an ordered incident.
///
/// `testing::check`, behind the `testing` feature, tests all of this.
pub trait Attributor: Send + Sync {
    /// A short name for explanations and errors.
    fn name(&self) -> &str;

    /// Whom this attributor chooses among.
    fn candidates(&self) -> &Candidates;

    /// Gives an opinion, or `None` to abstain.
    ///
    /// # Errors
    /// If the method fails, is cancelled or has no answer within the budget.
    fn attribute(&self, incident: &Incident, context: &Context) -> Result<Option<Opinion>, Error>;

    /// Gives the same opinion with its reasons. By default there are none;
    /// [`Explanation::by_omission`] finds some for any attributor.
    ///
    /// # Errors
    /// As [`attribute`](Self::attribute).
    fn explain(&self, incident: &Incident, context: &Context) -> Result<Explanation, Error> {
        Ok(Explanation::new(self.name(), self.attribute(incident, context)?))
    }

    /// Gives one result for each incident, in order. Override it if a batch is cheaper.
    fn attribute_batch(
        &self,
        incidents: &[Incident],
        context: &Context,
    ) -> Vec<Result<Option<Opinion>, Error>> {
        incidents.iter().map(|incident| self.attribute(incident, context)).collect()
    }

    /// This attributor as a node of a model file.
    ///
    /// # Errors
    /// By default always: an attributor opts in to being stored.
    fn store(&self) -> Result<Stored, Error> {
        Err(Error::invalid(format!(
            "`{}` cannot be stored: implement `Attributor::store` for it",
            self.name()
        )))
    }
}

impl fmt::Debug for dyn Attributor + '_ {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Attributor").field(&self.name()).finish()
    }
}

macro_rules! forward {
    ($($pointer:ty),*) => {$(
        impl<A: Attributor + ?Sized> Attributor for $pointer {
            fn name(&self) -> &str {
                (**self).name()
            }
            fn candidates(&self) -> &Candidates {
                (**self).candidates()
            }
            fn attribute(&self, incident: &Incident, context: &Context) -> Result<Option<Opinion>, Error> {
                (**self).attribute(incident, context)
            }
            fn explain(&self, incident: &Incident, context: &Context) -> Result<Explanation, Error> {
                (**self).explain(incident, context)
            }
            fn attribute_batch(&self, incidents: &[Incident], context: &Context) -> Vec<Result<Option<Opinion>, Error>> {
                (**self).attribute_batch(incidents, context)
            }
            fn store(&self) -> Result<Stored, Error> {
                (**self).store()
            }
        }
    )*};
}

forward!(&A, Box<A>, Arc<A>);
