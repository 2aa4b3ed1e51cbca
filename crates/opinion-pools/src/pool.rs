use std::ops::Deref;
use std::sync::Arc;

use attrib_core::{Candidates, Error, Opinion, Reason, Stored};

/// A rule for combining opinions.
///
/// ```
/// use attrib_core::{Error, Opinion};
/// use opinion_pools::{Pool, Votes};
///
/// /// Gives each candidate the best that anyone says of it.
/// struct Optimist;
///
/// impl Pool for Optimist {
///     fn name(&self) -> &str { "optimist" }
///
///     fn pool(&self, votes: &Votes<'_>) -> Result<Opinion, Error> {
///         let best = |at| votes.iter().map(|v| v.opinion.probabilities()[at]).fold(0.0, f64::max);
///         let weights: Vec<f64> = (0..votes.candidates().len()).map(best).collect();
///         Opinion::from_weights(votes.candidates(), weights)
///     }
/// }
/// ```
pub trait Pool: Send + Sync {
    /// A short name.
    fn name(&self) -> &str;

    /// Combines the votes.
    ///
    /// # Errors
    /// If together they leave no candidate possible.
    fn pool(&self, votes: &Votes<'_>) -> Result<Opinion, Error>;

    /// What the pool can add to its members' own reasons.
    ///
    /// # Errors
    /// As [`pool`](Self::pool).
    fn reasons(&self, _votes: &Votes<'_>) -> Result<Vec<Reason>, Error> {
        Ok(Vec::new())
    }

    /// Checks, when an aggregator is built, that this pool can serve it.
    ///
    /// # Errors
    /// If the pool has parameters for other members or candidates.
    fn check(&self, _members: usize, _candidates: &Candidates) -> Result<(), Error> {
        Ok(())
    }

    /// For a pool with parameters of its own: the pool that best fits these cases, each the votes
    /// of some of `members` and the position of the true actor. Fitting then leaves weights and
    /// smoothing alone.
    ///
    /// # Errors
    /// If the cases do not suit the pool.
    fn tuned(
        &self,
        _members: usize,
        _cases: &[(Votes<'_>, usize)],
    ) -> Result<Option<Arc<dyn Pool>>, Error> {
        Ok(None)
    }

    /// This pool as part of a model file.
    ///
    /// # Errors
    /// By default always: a pool opts in to being stored.
    fn store(&self) -> Result<Stored, Error> {
        let name = self.name();
        Err(Error::invalid(format!("`{name}` cannot be stored: implement `Pool::store` for it")))
    }
}

impl std::fmt::Debug for dyn Pool + '_ {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Pool").field(&self.name()).finish()
    }
}

impl Pool for Arc<dyn Pool> {
    fn name(&self) -> &str {
        (**self).name()
    }
    fn pool(&self, votes: &Votes<'_>) -> Result<Opinion, Error> {
        (**self).pool(votes)
    }
    fn reasons(&self, votes: &Votes<'_>) -> Result<Vec<Reason>, Error> {
        (**self).reasons(votes)
    }
    fn check(&self, members: usize, candidates: &Candidates) -> Result<(), Error> {
        (**self).check(members, candidates)
    }
    fn tuned(&self, members: usize, cases: &[(Votes<'_>, usize)]) -> Result<Option<Self>, Error> {
        (**self).tuned(members, cases)
    }
    fn store(&self) -> Result<Stored, Error> {
        (**self).store()
    }
}

/// One member's opinion, as a pool sees it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Vote<'a> {
    /// The member's position among all members, abstaining ones included.
    pub member: usize,
    /// The member's name.
    pub name: &'a str,
    /// The member's weight.
    pub weight: f64,
    /// What it says.
    pub opinion: &'a Opinion,
}

impl<'a> Vote<'a> {
    /// The vote of the member at position `member`.
    pub fn new(member: usize, name: &'a str, weight: f64, opinion: &'a Opinion) -> Self {
        Self { member, name, weight, opinion }
    }
}

/// At least one vote, all with positive weight and over the same candidates. It dereferences to a
/// slice.
#[derive(Clone, Debug)]
pub struct Votes<'a>(Vec<Vote<'a>>);

impl<'a> Votes<'a> {
    /// Checks the votes, and leaves out those of weight 0.
    ///
    /// # Errors
    /// If a weight is negative or not finite, the candidates differ, or no vote is left.
    pub fn new(votes: impl IntoIterator<Item = Vote<'a>>) -> Result<Self, Error> {
        let mut votes: Vec<Vote<'a>> = votes.into_iter().collect();
        for vote in &votes {
            check_weight(vote.weight)
                .and_then(|()| {
                    votes[0].opinion.candidates().require_same(vote.opinion.candidates())
                })
                .map_err(|error| error.within(vote.name))?;
        }
        votes.retain(|vote| vote.weight > 0.0);
        if votes.is_empty() {
            return Err(Error::invalid("there is no opinion to pool"));
        }
        Ok(Self(votes))
    }

    /// Votes of weight 1.
    ///
    /// # Errors
    /// If there is none, or their candidates differ.
    pub fn equal(opinions: &'a [Opinion]) -> Result<Self, Error> {
        Self::new(
            opinions.iter().enumerate().map(|(at, opinion)| Vote::new(at, "opinion", 1.0, opinion)),
        )
    }

    /// The candidates that all votes are about.
    pub fn candidates(&self) -> &'a Candidates {
        self.0[0].opinion.candidates()
    }

    /// The opinions with their weights scaled to sum to 1.
    pub(crate) fn shares(&self) -> impl Iterator<Item = (f64, &'a Opinion)> + Clone {
        let total: f64 = self.iter().map(|vote| vote.weight).sum();
        self.iter().map(move |vote| (vote.weight / total, vote.opinion))
    }
}

impl<'a> Deref for Votes<'a> {
    type Target = [Vote<'a>];

    fn deref(&self) -> &[Vote<'a>] {
        &self.0
    }
}

pub(crate) fn check_weight(weight: f64) -> Result<(), Error> {
    if (0.0..f64::INFINITY).contains(&weight) {
        return Ok(());
    }
    Err(Error::invalid(format!("a weight must be finite and not negative, but is {weight}")))
}

pub(crate) fn check_epsilon(epsilon: f64) -> Result<(), Error> {
    if (0.0..=1.0).contains(&epsilon) {
        return Ok(());
    }
    Err(Error::invalid(format!("ε must be between 0 and 1, but is {epsilon}")))
}
