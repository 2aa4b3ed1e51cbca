//! The default model: a product pool of small attributors, under a prior of recent activity.

mod constants;
mod fit;
mod index;
mod techniques;

use std::sync::Arc;

use attack_kb::{Kind, KnowledgeBase};
use attrib_core::{Attributor, Context, Dataset, Error, Learner, Protocol, kind};
use attrib_learn::{ActivityLearner, CountModel, CountsLearner};
use opinion_pools::{Aggregator, Product, smooth};

pub use self::constants::{Constants, TechniqueWeights};
pub use self::techniques::{Techniques, TechniquesLearner};

type ChooseProtocol = dyn Fn(&Dataset) -> Protocol + Send + Sync;

/// Learns the default model:
///
/// activity × smooth(techniques) × smooth(malware) × tools
///
/// The result is an ordinary [`Aggregator`], which can be taken apart and extended.
///
/// ```
/// use attrib::{Attributor, DefaultLearner, kb::KnowledgeBase};
/// let base = KnowledgeBase::embedded();
/// let model = DefaultLearner::new(&base).train(&base.dataset()?)?;
/// let without_malware = model.to_builder().without("malware").build()?;
/// let names: Vec<&str> = without_malware.members().iter().map(|m| m.attributor.name()).collect();
/// assert_eq!(names, ["techniques", "tools"]);
/// # Ok::<(), attrib::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct DefaultLearner {
    base: KnowledgeBase,
    constants: Constants,
}

struct Refit {
    learner: DefaultLearner,
    protocol: Arc<ChooseProtocol>,
    /// Whether to keep the main constants, and only see if victims help.
    victims_only: bool,
}

impl DefaultLearner {
    /// A learner with the [shipped constants](Constants::shipped) for `base`.
    pub fn new(base: &KnowledgeBase) -> Self {
        Self { base: base.clone(), constants: Constants::shipped(base) }
    }

    /// Sets the constants.
    pub fn with_constants(self, constants: Constants) -> Self {
        Self { constants, ..self }
    }

    /// A learner that refits the constants first, out of fold on the data that it is given,
    /// which is all or part of `corpus`. Victims' sectors and countries then join the model if they
    /// help. Where the corpus is not [testable](crate::Corpus::is_testable), only they are fitted,
    /// on one's own incidents; with none of those, nothing is.
    pub fn refitting(self, corpus: &crate::Corpus, seed: u64) -> Arc<dyn Learner> {
        let Ok(tuning) = corpus.tuning(seed) else { return Arc::new(self) };
        let victims_only = !corpus.is_testable();
        Arc::new(Refit { learner: self, protocol: Arc::new(tuning), victims_only })
    }

    /// Fits the model with the constants as they are.
    ///
    /// # Errors
    /// If a constant is out of range.
    pub fn train(&self, data: &Dataset) -> Result<Aggregator, Error> {
        let constants = &self.constants;
        let mut pool = Aggregator::builder("default", Product)
            .member(smooth(self.techniques().train(data)?, constants.technique_smoothing)?)
            .member(smooth(self.malware().train(data)?, constants.malware_smoothing)?)
            .member(self.tools().train(data)?)
            .prior(self.activity().train(data)?);
        for (kind, scale) in [(kind::SECTOR, constants.sector), (kind::COUNTRY, constants.country)]
        {
            if scale != 0.0 {
                pool = pool.member(Self::victims(kind).with_scale(scale).train(data)?);
            }
        }
        pool.build()
    }

    /// The learner of the member `techniques`.
    pub fn techniques(&self) -> TechniquesLearner {
        TechniquesLearner::new(&self.base, self.constants.techniques)
    }

    /// The learner of the member `malware`. Families that many groups share count less, and one
    /// that no group is known to use points to an unknown group.
    pub fn malware(&self) -> CountsLearner {
        self.software(
            "malware",
            Kind::Malware,
            CountModel::Smoothed { strength: 3.0, discount: 0.25 },
        )
        .with_scale(self.constants.malware)
        .with_novelty(self.constants.malware_novelty)
    }

    /// The learner of the member `tools`.
    pub fn tools(&self) -> CountsLearner {
        self.software("tools", Kind::Tool, CountModel::Smoothed { strength: 10.0, discount: 0.0 })
            .with_scale(self.constants.tools)
    }

    /// The learner of the prior.
    pub fn activity(&self) -> ActivityLearner {
        ActivityLearner::new(self.constants.activity)
    }

    /// A learner for [`kind::SECTOR`] or [`kind::COUNTRY`]. It starts from the victims that the MISP
    /// project lists for each group, since ATT&CK's reports name none.
    pub fn victims(kind: &str) -> CountsLearner {
        let embedded = KnowledgeBase::embedded();
        let known = embedded.entries(Kind::Group).flat_map(|group| {
            let sectors = group.sectors().filter(|_| kind == kind::SECTOR);
            sectors
                .chain(group.countries().filter(|_| kind == kind::COUNTRY))
                .map(move |value| (group.id(), value))
        });
        CountsLearner::new(kind)
            .with_model(CountModel::Smoothed { strength: 10.0, discount: 0.0 })
            .with_background("MISP threat-actor galaxy", known)
    }

    fn software(&self, name: &str, kind: Kind, model: CountModel) -> CountsLearner {
        let ids = self.base.entries(kind).map(attack_kb::Entry::id);
        CountsLearner::new(kind::SOFTWARE).with_name(name).with_vocabulary(ids).with_model(model)
    }
}

impl Learner for DefaultLearner {
    fn fit(&self, data: &Dataset, _: &Context) -> Result<Arc<dyn Attributor>, Error> {
        Ok(Arc::new(self.train(data)?))
    }
}

impl Learner for Refit {
    fn fit(&self, data: &Dataset, context: &Context) -> Result<Arc<dyn Attributor>, Error> {
        let constants = self.learner.refitted(self, data, context)?;
        self.learner.clone().with_constants(constants).fit(data, context)
    }
}
