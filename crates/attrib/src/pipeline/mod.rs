//! Pipeline files: a tree of learners, in TOML.

mod built_in;
#[cfg(feature = "delp")]
mod logic;
mod registry;

use std::sync::Arc;

use attack_kb::quoted;
use attrib_core::{Attributor, Context, Dataset, Error, Learner};
use opinion_pools::fit::PoolLearner;
use opinion_pools::{Product, align, smooth, temper};
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub use self::registry::Registry;
use crate::{Corpus, Model};

/// A description of an attributor, to any depth, that can be fitted at run time.
///
/// ```
/// use attrib::{Context, Corpus, Pipeline, Registry, kb::KnowledgeBase};
///
/// let pipeline: Pipeline = r#"
///     kind = "pairing"
///     members = [{ kind = "default" }, { kind = "captain", align = true, weight = 0.1 }]
/// "#.parse()?;
/// let corpus = Corpus::builder(&KnowledgeBase::embedded()).build()?;
/// let model = pipeline.train(&Registry::default(), &corpus, &Context::default())?;
/// assert_eq!(model.attributor().name(), "pairing");
/// # Ok::<(), attrib::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Pipeline {
    root: Spec,
    read_file: Arc<ReadFile>,
    warn: Arc<dyn Fn(&str) + Send + Sync>,
    seed: u64,
    refit: bool,
}

type ReadFile = dyn Fn(&str) -> Result<String, Error> + Send + Sync;

impl std::fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pipeline").field("root", &self.root).finish_non_exhaustive()
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
struct Spec {
    kind: String,
    name: Option<String>,
    weight: Option<f64>,
    #[serde(default)]
    align: bool,
    temper: Option<f64>,
    smooth: Option<f64>,
    /// Tunes a pool, or calibrates anything else.
    #[serde(default)]
    fit: bool,
    #[serde(default)]
    members: Vec<Spec>,
    prior: Option<Box<Spec>>,
    #[serde(flatten)]
    options: toml::Table,
}

/// One node of a pipeline, as the function registered for its kind sees it.
#[derive(Debug)]
pub struct Node<'a> {
    spec: &'a Spec,
    pipeline: &'a Pipeline,
    corpus: &'a Corpus,
}

impl Node<'_> {
    /// The keys of this node that are its kind's own.
    ///
    /// # Errors
    /// If they are not a valid `T`. Give `T` `#[serde(deny_unknown_fields)]` to catch misspellings.
    pub fn options<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let invalid =
            |error: toml::de::Error| Error::invalid(error.to_string().trim().replace('\n', " "));
        self.spec.options.clone().try_into().map_err(invalid)
    }

    /// The node's `name`, or else its kind.
    pub fn name(&self) -> &str {
        self.spec.name.as_deref().unwrap_or(&self.spec.kind)
    }

    /// What the pipeline will be fitted on. The learner may be given only part of it.
    pub fn corpus(&self) -> &Corpus {
        self.corpus
    }

    /// The seed for any random choice.
    pub fn seed(&self) -> u64 {
        self.pipeline.seed
    }

    /// Reads and parses a file that the node names.
    ///
    /// # Errors
    /// If it cannot be [read](Pipeline::with_files), or is no `T`. The error names the file.
    pub fn read<T: std::str::FromStr<Err: std::fmt::Display>>(
        &self,
        file: &str,
    ) -> Result<T, Error> {
        (self.pipeline.read_file)(file)?
            .parse()
            .map_err(|cause| Error::invalid(format!("{file}: {cause}")))
    }

    /// Tells the user of something that is legal, but probably a slip.
    pub fn warn(&self, warning: &str) {
        (self.pipeline.warn)(&format!("in `{}`: {warning}", self.name()));
    }
}

/// Reads a pipeline file's text. If it is not TOML, or a node has no `kind`, the error shows the line.
impl std::str::FromStr for Pipeline {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let root = crate::settings::from_toml(text)?;
        Ok(Self { root, ..Self::from_kind("") })
    }
}

impl Pipeline {
    /// The pipeline of one node, such as `default` or `captain`.
    pub fn from_kind(kind: &str) -> Self {
        Self {
            root: Spec { kind: kind.to_owned(), ..Spec::default() },
            read_file: Arc::new(|file| {
                Err(Error::invalid(format!(
                    "{} cannot be read: the pipeline was given no files",
                    quoted(file)
                )))
            }),
            warn: Arc::new(|_| {}),
            seed: 0,
            refit: false,
        }
    }

    /// Says how to get the text of a file that a node names. By itself a pipeline opens no file.
    pub fn with_files(
        self,
        read: impl Fn(&str) -> Result<String, Error> + Send + Sync + 'static,
    ) -> Self {
        Self { read_file: Arc::new(read), ..self }
    }

    /// Calls `listener` with each of the nodes' [warnings](Node::warn).
    pub fn with_warnings(self, listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { warn: Arc::new(listener), ..self }
    }

    /// Sets the seed, which is 0 by default.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Makes `default` nodes [refit their constants](crate::DefaultLearner::refitting), unless they
    /// say `refit = false`.
    pub fn refitting(self) -> Self {
        Self { refit: true, ..self }
    }

    /// The learner that the pipeline describes, for all or part of `corpus`.
    ///
    /// # Errors
    /// If a kind is not registered, or a node's keys do not suit it. The error names the node.
    pub fn learner(&self, registry: &Registry, corpus: &Corpus) -> Result<Arc<dyn Learner>, Error> {
        self.build(&self.root, registry, corpus)
    }

    /// Fits the pipeline on all of `corpus`.
    ///
    /// # Errors
    /// As [`learner`](Self::learner), or if fitting fails, as when members' candidates differ.
    pub fn train(
        &self,
        registry: &Registry,
        corpus: &Corpus,
        context: &Context,
    ) -> Result<Model, Error> {
        let attributor = self.learner(registry, corpus)?.fit(corpus.dataset(), context)?;
        let own = corpus.own_trials();
        Ok(Model::new(corpus.base(), attributor)
            .having_learned_from(own.iter().map(|trial| &trial.incident)))
    }

    fn build(
        &self,
        spec: &Spec,
        registry: &Registry,
        corpus: &Corpus,
    ) -> Result<Arc<dyn Learner>, Error> {
        let node = Node { spec, pipeline: self, corpus };
        self.build_node(&node, registry).map_err(|error| error.within(node.name()))
    }

    fn build_node(&self, node: &Node<'_>, registry: &Registry) -> Result<Arc<dyn Learner>, Error> {
        let Node { spec, corpus, .. } = *node;
        let tuned = |pool: PoolLearner| {
            Ok::<_, Error>(if spec.fit { pool.tuned_by(corpus.tuning(self.seed)?) } else { pool })
        };
        if let Some(pool) = registry.pool(node)? {
            let mut learner = PoolLearner::new(node.name(), pool);
            for member in &spec.members {
                learner = learner
                    .weighted(self.build(member, registry, corpus)?, member.weight.unwrap_or(1.0));
            }
            if let Some(prior) = &spec.prior {
                learner = learner.prior(self.build(prior, registry, corpus)?);
            }
            return Ok(Arc::new(Adapters::new(spec, Arc::new(tuned(learner)?))));
        }
        let mut learner = registry.learner(node)?;
        if !spec.members.is_empty() || spec.prior.is_some() {
            return Err(Error::invalid(format!(
                "{} is no pool, so it takes no `members` or `prior`",
                quoted(&spec.kind)
            )));
        }
        if spec.fit || spec.name.is_some() {
            // A product of one changes nothing, and gives it the name and the calibration.
            learner = Arc::new(tuned(PoolLearner::new(node.name(), Product).member(learner))?);
        }
        Ok(Arc::new(Adapters::new(spec, learner)))
    }
}

/// Applies a node's `align`, `temper` and `smooth`, in that order.
struct Adapters {
    learner: Arc<dyn Learner>,
    align: bool,
    temper: Option<f64>,
    smooth: Option<f64>,
}

impl Adapters {
    fn new(spec: &Spec, learner: Arc<dyn Learner>) -> Self {
        Self { learner, align: spec.align, temper: spec.temper, smooth: spec.smooth }
    }
}

impl Learner for Adapters {
    fn fit(&self, data: &Dataset, context: &Context) -> Result<Arc<dyn Attributor>, Error> {
        let mut attributor = self.learner.fit(data, context)?;
        if self.align {
            attributor = Arc::new(align(attributor, data.candidates())?);
        }
        if let Some(power) = self.temper {
            attributor = Arc::new(temper(attributor, power)?);
        }
        if let Some(epsilon) = self.smooth {
            attributor = Arc::new(smooth(attributor, epsilon)?);
        }
        Ok(attributor)
    }
}
