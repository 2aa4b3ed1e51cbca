use std::collections::BTreeMap;
use std::sync::Arc;

use attack_kb::quoted;
use attrib_core::{Attributor, Error, Learner, Stored};
use opinion_pools::{Adapted, Aggregator, Pool};
use serde::de::DeserializeOwned;

use super::Node;

type MakeLearner = dyn Fn(&Node<'_>) -> Result<Arc<dyn Learner>, Error> + Send + Sync;
type RestorePool = fn(&Stored) -> Result<Arc<dyn Pool>, Error>;
type Restore = fn(&Stored, &[Arc<dyn Attributor>]) -> Result<Arc<dyn Attributor>, Error>;

/// The kinds that pipeline and model files may name. The default has all the built-in ones.
///
/// ```
/// use std::sync::Arc;
/// use attrib::{Context, Corpus, Opinion, Pipeline, Registry, kb::KnowledgeBase, testing::Fixed};
///
/// let registry = Registry::default().with_learner("shrug", |node| {
///     let candidates = node.corpus().dataset().candidates();
///     Ok(Arc::new(Fixed::new("shrug", Opinion::uniform(candidates))))
/// });
/// let pipeline: Pipeline = "kind = 'linear'\nmembers = [{ kind = 'default' }, { kind = 'shrug' }]".parse()?;
/// let corpus = Corpus::builder(&KnowledgeBase::embedded()).build()?;
/// pipeline.train(&registry, &corpus, &Context::default())?;
/// # Ok::<(), attrib::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Registry {
    learners: BTreeMap<String, Arc<MakeLearner>>,
    pools: BTreeMap<String, RestorePool>,
    attributors: BTreeMap<String, Restore>,
}

impl Default for Registry {
    fn default() -> Self {
        super::built_in::register(Self {
            learners: BTreeMap::new(),
            pools: BTreeMap::new(),
            attributors: BTreeMap::new(),
        })
    }
}

impl Registry {
    /// Lets pipeline files name a learner.
    pub fn with_learner<L: Learner + 'static>(
        mut self,
        kind: &str,
        make: impl Fn(&Node<'_>) -> Result<L, Error> + Send + Sync + 'static,
    ) -> Self {
        self.learners.insert(kind.to_owned(), Arc::new(move |node| Ok(Arc::new(make(node)?))));
        self
    }

    /// Lets pipeline and model files name a pool. It is read from its node's own keys, or from what
    /// its [`Pool::store`] wrote.
    pub fn with_pool<P: Pool + DeserializeOwned + 'static>(mut self, kind: &str) -> Self {
        self.pools.insert(kind.to_owned(), |stored| Ok(Arc::new(stored.state::<P>()?)));
        self
    }

    /// Lets model files hold an attributor. It is read from what its [`Attributor::store`] wrote.
    pub fn with_attributor<A: Attributor + DeserializeOwned + 'static>(self, kind: &str) -> Self {
        self.with_composite(kind, |stored, _| Ok(Arc::new(stored.state::<A>()?)))
    }

    /// Lets model files hold an attributor that is [made of others](Stored::with_children), which
    /// `restore` gets already rebuilt.
    ///
    /// ```
    /// use attrib::{Error, Model, Registry, Stored};
    /// let registry = Registry::default().with_composite("first", |_, members| {
    ///     members.first().cloned().ok_or_else(|| Error::invalid("it has no member"))
    /// });
    /// let stored = Stored::new("first", &())?.with_children(vec![Model::embedded()?.attributor().store()?]);
    /// assert_eq!(registry.restore(&stored)?.name(), "default");
    /// # Ok::<(), Error>(())
    /// ```
    pub fn with_composite(mut self, kind: &str, restore: Restore) -> Self {
        self.attributors.insert(kind.to_owned(), restore);
        self
    }

    /// The pool of this kind, with `options` as a pipeline file would give them.
    ///
    /// # Errors
    /// If there is no such pool, or the options do not suit it.
    pub fn make_pool(
        &self,
        kind: &str,
        options: &impl serde::Serialize,
    ) -> Result<Arc<dyn Pool>, Error> {
        let restore =
            self.pools.get(kind).ok_or_else(|| unknown_kind("pool", kind, self.pools.keys()))?;
        restore(&Stored::new(kind, options)?)
    }

    /// Rebuilds a stored attributor, with all that it is made of.
    ///
    /// # Errors
    /// If a node is damaged, or its kind is not registered.
    pub fn restore(&self, stored: &Stored) -> Result<Arc<dyn Attributor>, Error> {
        let children: Vec<_> =
            stored.children().iter().map(|child| self.restore(child)).collect::<Result<_, _>>()?;
        let restore_pool =
            |pool: &Stored| self.make_pool(pool.kind(), &pool.state::<serde_json::Value>()?);
        match (stored.kind(), self.attributors.get(stored.kind())) {
            (Aggregator::KIND, _) => {
                Ok(Arc::new(Aggregator::restore(stored, &children, restore_pool)?))
            }
            (Adapted::KIND, _) => Ok(Arc::new(Adapted::restore(stored, &children)?)),
            (_, Some(restore)) => restore(stored, &children),
            (kind, None) => Err(Error::invalid(format!(
                "the model has an attributor of kind {}, which this program lacks: open it with the \
                 program that made it, or register the kind",
                quoted(kind)
            ))),
        }
    }

    /// `None` if the node is not a pool.
    pub(super) fn pool(&self, node: &Node<'_>) -> Result<Option<Arc<dyn Pool>>, Error> {
        let kind = &node.spec.kind;
        self.pools.contains_key(kind).then(|| self.make_pool(kind, &node.spec.options)).transpose()
    }

    pub(super) fn learner(&self, node: &Node<'_>) -> Result<Arc<dyn Learner>, Error> {
        let (kind, all) = (&node.spec.kind, self.learners.keys().chain(self.pools.keys()));
        self.learners.get(kind).ok_or_else(|| unknown_kind("kind", kind, all))?(node)
    }
}

fn unknown_kind<'a>(what: &str, kind: &str, known: impl Iterator<Item = &'a String>) -> Error {
    let known: Vec<&str> = known.map(String::as_str).collect();
    Error::invalid(format!("there is no {what} {}; choose from {}", quoted(kind), known.join(", ")))
}

impl std::fmt::Debug for Registry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.learners.keys().chain(self.pools.keys())).finish()
    }
}
