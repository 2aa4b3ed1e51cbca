use std::sync::Arc;

use attrib_core::{Attributor, Context, Dataset, Error, Learner, Protocol, Split};

use super::tuning::MAX_CASES;
use crate::{Aggregator, Pool, Product};

const FOLDS: usize = 5;

/// A learner of [`Aggregator`]s: it fits each member, and then, if asked, the pool.
///
/// ```
/// # use std::sync::Arc;
/// # use attrib_core::{testing::Fixed, *};
/// use opinion_pools::{Linear, fit::PoolLearner};
///
/// let actors = Candidates::new(["a", "b"])?;
/// let incident = Incident::from_iter([Indicator::technique("T1059")]);
/// let data = Dataset::new(&actors, vec![Labelled::new(incident, "a"); 50])?;
/// let right = Arc::new(Fixed::new("right", Opinion::from_weights(&actors, [0.9, 0.1])?));
/// let wrong = Arc::new(Fixed::new("wrong", Opinion::from_weights(&actors, [0.1, 0.9])?));
///
/// let learner = PoolLearner::new("both", Linear).member(right).member(wrong).tuned(0);
/// let pool = learner.train(&data, &Context::default())?;
/// assert!(pool.members()[0].weight > 10.0 * pool.members()[1].weight);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct PoolLearner {
    name: String,
    pool: Arc<dyn Pool>,
    members: Vec<(Arc<dyn Learner>, f64)>,
    prior: Option<Arc<dyn Learner>>,
    tuning: Option<Arc<ChooseProtocol>>,
}

type ChooseProtocol = dyn Fn(&Dataset) -> Protocol + Send + Sync;

impl PoolLearner {
    /// Starts a learner of an aggregator called `name`.
    pub fn new(name: impl Into<String>, pool: impl Pool + 'static) -> Self {
        Self {
            name: name.into(),
            pool: Arc::new(pool),
            members: Vec::new(),
            prior: None,
            tuning: None,
        }
    }

    /// Adds a member of weight 1.
    pub fn member(self, learner: impl Learner + 'static) -> Self {
        self.weighted(learner, 1.0)
    }

    /// Adds a member with a weight, from which any tuning starts.
    pub fn weighted(mut self, learner: impl Learner + 'static, weight: f64) -> Self {
        self.members.push((Arc::new(learner), weight));
        self
    }

    /// Sets the prior.
    pub fn prior(self, learner: impl Learner + 'static) -> Self {
        Self { prior: Some(Arc::new(learner)), ..self }
    }

    /// Also tunes the pool, on five folds of the [suited](Split::suited_to) split.
    pub fn tuned(self, seed: u64) -> Self {
        self.tuned_by(move |data| Protocol::new(Split::suited_to(data, FOLDS), seed))
    }

    /// Also tunes the pool, on the folds of a protocol of your choice, such as one with false flags.
    pub fn tuned_by(self, protocol: impl Fn(&Dataset) -> Protocol + Send + Sync + 'static) -> Self {
        Self { tuning: Some(Arc::new(protocol)), ..self }
    }

    /// As [`Learner::fit`], with the aggregator's type kept.
    ///
    /// # Errors
    /// If a member fails, the members' candidates differ, or there is too little data to tune on.
    pub fn train(&self, data: &Dataset, context: &Context) -> Result<Aggregator, Error> {
        let whole = self.assemble(data, context)?;
        let Some(protocol) = &self.tuning else { return Ok(whole) };
        let folds = protocol(data).folds(data)?;
        let mut cases = Vec::new();
        for fold in &folds {
            let (aggregator, most) =
                (self.assemble(fold.training(), context)?, MAX_CASES.div_ceil(folds.len()));
            cases.extend(aggregator.cases(fold.trials(), data.candidates(), most, context)?);
        }
        whole.tuned(&cases, context)
    }

    fn assemble(&self, data: &Dataset, context: &Context) -> Result<Aggregator, Error> {
        let mut builder = Aggregator::builder(&self.name, self.pool.clone());
        for (learner, weight) in &self.members {
            context.check()?;
            builder = builder.weighted(learner.fit(data, context)?, *weight);
        }
        if let Some(prior) = &self.prior {
            builder = builder.prior(prior.fit(data, context)?);
        }
        builder.build()
    }
}

impl Learner for PoolLearner {
    fn fit(&self, data: &Dataset, context: &Context) -> Result<Arc<dyn Attributor>, Error> {
        Ok(Arc::new(self.train(data, context)?))
    }
}

/// A learner whose attributor gets a temperature and smoothing, fitted out of fold, so that its
/// probabilities mean what they say.
#[derive(Clone, Debug)]
pub struct Calibrated(PoolLearner);

impl Calibrated {
    /// Calibrates `learner`, on folds chosen by `seed`.
    pub fn new(learner: impl Learner + 'static, seed: u64) -> Self {
        Self(PoolLearner::new("calibration", Product).member(learner).tuned(seed))
    }
}

impl Learner for Calibrated {
    fn fit(&self, data: &Dataset, context: &Context) -> Result<Arc<dyn Attributor>, Error> {
        Ok(self.0.train(data, context)?.members()[0].attributor.clone())
    }
}

impl std::fmt::Debug for PoolLearner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PoolLearner")
            .field("name", &self.name)
            .field("pool", &self.pool)
            .finish_non_exhaustive()
    }
}
