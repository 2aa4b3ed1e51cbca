use std::fmt;
use std::sync::Arc;

use attrib_core::{Attributor, Candidates, Context, Error, Explanation, Incident, Opinion, Stored};
use serde::{Deserialize, Serialize};

use crate::combine::{contradiction, multiply};
use crate::pool::check_weight;
use crate::{Pool, Vote, Votes};

/// An attributor made of attributors and a [`Pool`].
///
/// Members that abstain are left out, and the aggregator abstains when all do. It may have one
/// prior, which is multiplied in after pooling and is no member.
///
/// ```
/// use attrib_core::testing::Fixed;
/// use attrib_core::{Attributor, Candidates, Context, Incident, Indicator, Opinion};
/// use opinion_pools::{Aggregator, Linear};
///
/// let actors = Candidates::new(["a", "b"])?;
/// let pool = Aggregator::builder("network", Linear)
///     .weighted(Fixed::new("dns", Opinion::from_weights(&actors, [1.0, 0.0])?), 3.0)
///     .member(Fixed::new("tls", Opinion::from_weights(&actors, [0.0, 1.0])?))
///     .build()?;
/// let incident = Incident::from_iter([Indicator::new("domain", "example.org")]);
/// let opinion = pool.attribute(&incident, &Context::default())?.ok_or("abstained")?;
/// assert_eq!(opinion.probabilities(), [0.75, 0.25]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Aggregator {
    parts: AggregatorBuilder,
    candidates: Candidates,
}

/// An [`Aggregator`] that has not been checked yet.
#[derive(Clone, Debug)]
#[must_use]
pub struct AggregatorBuilder {
    name: String,
    pool: Arc<dyn Pool>,
    members: Vec<Member>,
    prior: Option<Arc<dyn Attributor>>,
}

/// An attributor with its weight in a pool.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Member {
    /// The attributor.
    pub attributor: Arc<dyn Attributor>,
    /// Its weight. At 0 it is not asked.
    pub weight: f64,
}

/// What the members and the prior say of one incident.
pub(crate) struct Hearing {
    pub(crate) members: Vec<Option<Opinion>>,
    pub(crate) prior: Option<Opinion>,
}

#[derive(Serialize, Deserialize)]
struct State {
    name: String,
    pool: Stored,
    /// One for each member. A further child is the prior.
    weights: Vec<f64>,
}

impl AggregatorBuilder {
    /// Adds a member of weight 1.
    pub fn member(self, attributor: impl Attributor + 'static) -> Self {
        self.weighted(attributor, 1.0)
    }

    /// Adds a member with a weight.
    pub fn weighted(mut self, attributor: impl Attributor + 'static, weight: f64) -> Self {
        self.members.push(Member { attributor: Arc::new(attributor), weight });
        self
    }

    /// Removes the members called `name`.
    pub fn without(mut self, name: &str) -> Self {
        self.members.retain(|member| member.attributor.name() != name);
        self
    }

    /// Sets the prior.
    pub fn prior(self, prior: impl Attributor + 'static) -> Self {
        Self { prior: Some(Arc::new(prior)), ..self }
    }

    /// Checks the parts.
    ///
    /// # Errors
    /// If there is no member, a weight is negative or not finite, or the parts' candidates differ.
    /// [`align`](crate::align) mends the last.
    pub fn build(self) -> Result<Aggregator, Error> {
        let Some(first) = self.members.first().map(|member| &member.attributor) else {
            return Err(Error::invalid(format!("`{}` has no members", self.name)));
        };
        for Member { attributor, weight } in &self.members {
            check_weight(*weight).map_err(|error| error.within(attributor.name()))?;
        }
        for part in self.members.iter().map(|member| &member.attributor).chain(&self.prior) {
            first.candidates().require_same(part.candidates()).map_err(|difference| {
                Error::invalid(format!(
                    "`{}` cannot be pooled with `{}`, since {difference}. Align it first: \
                     `opinion_pools::align` in Rust, or `align = true` in a pipeline file",
                    part.name(),
                    first.name(),
                ))
            })?;
        }
        self.pool.check(self.members.len(), first.candidates())?;
        Ok(Aggregator { candidates: first.candidates().clone(), parts: self })
    }
}

impl Aggregator {
    /// The kind under which it is stored.
    pub const KIND: &str = "aggregator";

    /// Starts an aggregator called `name`.
    pub fn builder(name: impl Into<String>, pool: impl Pool + 'static) -> AggregatorBuilder {
        AggregatorBuilder {
            name: name.into(),
            pool: Arc::new(pool),
            members: Vec::new(),
            prior: None,
        }
    }

    /// The parts of this aggregator, to change and build again.
    pub fn to_builder(&self) -> AggregatorBuilder {
        self.parts.clone()
    }

    /// Rebuilds what [`Attributor::store`] wrote, given its children restored.
    ///
    /// # Errors
    /// If the node is damaged, or `restore_pool` fails.
    pub fn restore(
        stored: &Stored,
        children: &[Arc<dyn Attributor>],
        restore_pool: impl FnOnce(&Stored) -> Result<Arc<dyn Pool>, Error>,
    ) -> Result<Self, Error> {
        let State { name, pool, weights } = stored.state()?;
        let Some((members, prior @ ([] | [_]))) = children.split_at_checked(weights.len()) else {
            return Err(Error::invalid(format!("`{name}` has not one weight for each member")));
        };
        let members = members
            .iter()
            .cloned()
            .zip(weights)
            .map(|(attributor, weight)| Member { attributor, weight });
        let (pool, prior) = (restore_pool(&pool)?, prior.first().cloned());
        AggregatorBuilder { name, pool, members: members.collect(), prior }.build()
    }

    /// The pool.
    pub fn pool(&self) -> &Arc<dyn Pool> {
        &self.parts.pool
    }

    /// The members, in order.
    pub fn members(&self) -> &[Member] {
        &self.parts.members
    }

    /// The prior, if there is one.
    pub fn prior(&self) -> Option<&Arc<dyn Attributor>> {
        self.parts.prior.as_ref()
    }

    /// Asks each member, then the prior unless all abstained.
    pub(crate) fn hear(&self, incident: &Incident, context: &Context) -> Result<Hearing, Error> {
        let opinion =
            |part: &dyn Attributor| ask(part, context, || part.attribute(incident, context));
        let mut members = Vec::with_capacity(self.members().len());
        for Member { attributor, weight } in self.members() {
            members.push(if *weight > 0.0 { opinion(&**attributor)? } else { None });
        }
        let prior = self.prior().filter(|_| members.iter().any(Option::is_some));
        Ok(Hearing { members, prior: prior.map(|prior| opinion(&**prior)).transpose()?.flatten() })
    }

    /// `None` if all members abstained.
    pub(crate) fn votes<'a>(
        &'a self,
        opinions: impl Iterator<Item = Option<&'a Opinion>>,
    ) -> Result<Option<Votes<'a>>, Error> {
        let mut votes = Vec::with_capacity(self.members().len());
        for (at, (member, opinion)) in self.members().iter().zip(opinions).enumerate() {
            let Some(opinion) = opinion else { continue };
            let name = member.attributor.name();
            self.candidates
                .require_same(opinion.candidates())
                .map_err(|error| error.within(name))?;
            votes.push(Vote::new(at, name, member.weight, opinion));
        }
        if votes.is_empty() { Ok(None) } else { Votes::new(votes).map(Some) }
    }

    pub(crate) fn decide(
        &self,
        votes: &Votes<'_>,
        prior: Option<&Opinion>,
    ) -> Result<Opinion, Error> {
        let pooled = self.pool().pool(votes)?;
        self.candidates.require_same(pooled.candidates())?;
        let Some(prior) = prior else { return Ok(pooled) };
        self.candidates.require_same(prior.candidates())?;
        multiply(&self.candidates, [(1.0, &pooled), (1.0, prior)].into_iter())?
            .ok_or_else(contradiction)
    }
}

/// Runs a call to `part`, unless it is time to stop, and names `part` in any error.
fn ask<T>(
    part: &dyn Attributor,
    context: &Context,
    call: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    // A member may still have a sound answer past the time limit, so only cancellation stops here.
    if let Err(Error::Cancelled) = context.check() {
        return Err(Error::Cancelled);
    }
    call().map_err(|error| error.within(part.name()))
}

impl Attributor for Aggregator {
    fn name(&self) -> &str {
        &self.parts.name
    }

    fn candidates(&self) -> &Candidates {
        &self.candidates
    }

    fn attribute(&self, incident: &Incident, context: &Context) -> Result<Option<Opinion>, Error> {
        let Hearing { members, prior } = self.hear(incident, context)?;
        let votes = self.votes(members.iter().map(Option::as_ref))?;
        votes.map(|votes| self.decide(&votes, prior.as_ref())).transpose()
    }

    fn explain(&self, incident: &Incident, context: &Context) -> Result<Explanation, Error> {
        let explain =
            |part: &dyn Attributor| ask(part, context, || part.explain(incident, context));
        let mut members = Vec::with_capacity(self.members().len());
        for Member { attributor, weight } in self.members() {
            let silent = || Explanation::new(attributor.name(), None);
            members.push(
                if *weight > 0.0 { explain(&**attributor)? } else { silent() }.with_weight(*weight),
            );
        }
        let Some(votes) = self.votes(members.iter().map(Explanation::opinion))? else {
            return Ok(Explanation::new(self.name(), None).with_members(members));
        };
        let prior = self.prior().map(|prior| explain(&**prior)).transpose()?;
        let opinion = self.decide(&votes, prior.as_ref().and_then(Explanation::opinion))?;
        let reasons = self.pool().reasons(&votes)?;
        Ok(Explanation::new(self.name(), Some(opinion))
            .with_reasons(reasons)
            .with_members(members)
            .with_prior(prior))
    }

    fn store(&self) -> Result<Stored, Error> {
        let weights = self.members().iter().map(|member| member.weight).collect();
        let state = State { name: self.name().to_owned(), pool: self.pool().store()?, weights };
        let parts = self.members().iter().map(|member| &member.attributor).chain(self.prior());
        let children = parts.map(Attributor::store).collect::<Result<_, _>>()?;
        Ok(Stored::new(Self::KIND, &state)?.with_children(children))
    }
}

impl fmt::Debug for Aggregator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Aggregator")
            .field("name", &self.name())
            .field("pool", &self.pool().name())
            .field("members", &self.members())
            .field("prior", &self.prior())
            .finish_non_exhaustive()
    }
}
