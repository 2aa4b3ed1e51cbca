use std::sync::Arc;

use crate::{Attributor, Context, Dataset, Error};

/// Turns labelled incidents into an attributor.
///
/// Evaluation and the fitting of pools take learners, so that they can refit in every fold.
/// A closure is a learner, and so is an attributor in an [`Arc`], which learns nothing.
///
/// ```
/// use attrib_core::{Attributor, Candidates, Context, Dataset, Error, Incident, Learner, Opinion};
///
/// struct BaseRate(Opinion);
/// # impl Attributor for BaseRate {
/// #     fn name(&self) -> &str { "base rate" }
/// #     fn candidates(&self) -> &Candidates { self.0.candidates() }
/// #     fn attribute(&self, _: &Incident, _: &Context) -> Result<Option<Opinion>, Error> {
/// #         Ok(Some(self.0.clone()))
/// #     }
/// # }
///
/// let learner = |data: &Dataset| {
///     let mut counts = vec![1.0; data.candidates().len()];
///     data.iter().for_each(|(_, actor)| counts[actor] += 1.0);
///     Ok(BaseRate(Opinion::from_weights(data.candidates(), counts)?))
/// };
/// let nothing = Dataset::new(&Candidates::new(["a", "b"])?, [])?;
/// assert_eq!(learner.fit(&nothing, &Context::default())?.name(), "base rate");
/// # Ok::<(), Error>(())
/// ```
pub trait Learner: Send + Sync {
    /// Fits an attributor to `data`.
    ///
    /// # Errors
    /// If the data does not suit the method, or the context says to stop.
    fn fit(&self, data: &Dataset, context: &Context) -> Result<Arc<dyn Attributor>, Error>;
}

impl std::fmt::Debug for dyn Learner + '_ {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Learner")
    }
}

impl<F, A> Learner for F
where
    F: Fn(&Dataset) -> Result<A, Error> + Send + Sync,
    A: Attributor + 'static,
{
    fn fit(&self, data: &Dataset, _: &Context) -> Result<Arc<dyn Attributor>, Error> {
        Ok(Arc::new(self(data)?))
    }
}

impl<T: Attributor + 'static> Learner for Arc<T> {
    fn fit(&self, _: &Dataset, _: &Context) -> Result<Arc<dyn Attributor>, Error> {
        Ok(self.clone())
    }
}

impl Learner for Arc<dyn Attributor> {
    fn fit(&self, _: &Dataset, _: &Context) -> Result<Arc<dyn Attributor>, Error> {
        Ok(self.clone())
    }
}

impl Learner for Arc<dyn Learner> {
    fn fit(&self, data: &Dataset, context: &Context) -> Result<Arc<dyn Attributor>, Error> {
        (**self).fit(data, context)
    }
}
