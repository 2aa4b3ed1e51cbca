use rand::{RngExt, SeedableRng};

use crate::hierarchy::Posterior;
use crate::{Classic, Error, Rng};

/// The results of one pair of a user and a type. Old ones may count for less than 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Count {
    /// How often the user responded.
    pub responses: f64,
    /// How often not.
    pub refusals: f64,
}

/// All that a policy is told. Pairs are listed by user, and within a user by type.
#[derive(Clone, Debug)]
pub struct Tally {
    pub(crate) counts: Vec<Count>,
    pub(crate) types: usize,
    pub(crate) departments: Vec<Option<usize>>,
    pub(crate) threshold: f64,
}

/// Chooses whom to test, and says who is at risk. Each method returns one number for each pair.
pub trait Policy: Send + Sync {
    /// A short name.
    fn name(&self) -> &str;

    /// How much each pair is worth testing now. Only the order matters, and ties are broken at random.
    fn priorities(&self, tally: &Tally, seed: u64) -> Vec<f64>;

    /// The probability that each pair's rate exceeds the threshold. Above ½ it is flagged. By default
    /// each pair stands alone, under a flat prior.
    fn probabilities(&self, tally: &Tally, seed: u64) -> Vec<f64> {
        Classic::Uniform.probabilities(tally, seed)
    }
}

/// The default policy. A pair's log odds are the sum of effects of its type, its department, its
/// user and itself, so each result also tells of other pairs. It tests where one more result would
/// most reduce the doubt about all of that user's pairs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shared;

impl Policy for Shared {
    fn name(&self) -> &str {
        "shared"
    }

    fn priorities(&self, tally: &Tally, _: u64) -> Vec<f64> {
        Posterior::new(tally).priorities()
    }

    fn probabilities(&self, tally: &Tally, _: u64) -> Vec<f64> {
        Posterior::new(tally).probabilities()
    }
}

impl Count {
    /// Responses and refusals.
    pub fn tests(self) -> f64 {
        self.responses + self.refusals
    }

    pub(crate) fn with(self, responded: bool, weight: f64) -> Self {
        Self {
            responses: self.responses + weight * f64::from(responded),
            refusals: self.refusals + weight * f64::from(!responded),
        }
    }
}

impl Tally {
    pub(crate) fn new(users: usize, types: usize, threshold: f64) -> Result<Self, Error> {
        const MAX_PAIRS: usize = 10_000_000;
        const MAX_TYPES: usize = 100;
        if !(threshold > 0.0 && threshold < 1.0) {
            return Err(Error::invalid(format!(
                "the threshold is a rate between 0 and 1, such as 0.3, but is {threshold}"
            )));
        }
        if users == 0 || !(1..=MAX_TYPES).contains(&types) || users > MAX_PAIRS / types {
            return Err(Error::invalid(format!(
                "there must be a user, 1 to {MAX_TYPES} types of message and at most {MAX_PAIRS} pairs"
            )));
        }
        Ok(Self {
            counts: vec![Count::default(); users * types],
            types,
            departments: vec![None; users],
            threshold,
        })
    }

    /// Each pair's results.
    pub fn counts(&self) -> &[Count] {
        &self.counts
    }

    /// The number of types.
    pub fn type_count(&self) -> usize {
        self.types
    }

    /// Each user's department, numbered from 0.
    pub fn departments(&self) -> &[Option<usize>] {
        &self.departments
    }

    /// The response rate above which a pair is at risk.
    pub fn threshold(&self) -> f64 {
        self.threshold
    }

    /// The best pair of each of up to `tests` users who are free, in the users' order.
    pub(crate) fn choose(
        &self,
        policy: &dyn Policy,
        tests: usize,
        is_free: impl Fn(usize) -> bool,
        seed: u64,
    ) -> Result<Vec<usize>, Error> {
        let users = self.departments.len();
        if tests > users {
            return Err(Error::invalid(format!(
                "{tests} tests are more than the {users} users, each of whom gets at most one in a round"
            )));
        }
        let mut rng = Rng::seed_from_u64(seed);
        let priorities = self.checked(policy, policy.priorities(self, rng.random()))?;
        let ranked: Vec<(f64, u32)> =
            priorities.into_iter().map(|priority| (priority + 0.0, rng.random())).collect();
        let order = |a: &usize, b: &usize| {
            ranked[*a].0.total_cmp(&ranked[*b].0).then(ranked[*a].1.cmp(&ranked[*b].1))
        };
        let best = |user: usize| (user * self.types..(user + 1) * self.types).max_by(order);
        let mut pairs: Vec<usize> =
            (0..users).filter(|&user| is_free(user)).filter_map(best).collect();
        pairs.sort_unstable_by(|a, b| order(b, a));
        pairs.truncate(tests);
        pairs.sort_unstable();
        Ok(pairs)
    }

    pub(crate) fn checked(
        &self,
        policy: &dyn Policy,
        numbers: Vec<f64>,
    ) -> Result<Vec<f64>, Error> {
        if numbers.len() == self.counts.len() && !numbers.iter().any(|number| number.is_nan()) {
            return Ok(numbers);
        }
        Err(Error::invalid(format!(
            "the policy `{}` must give a number for each pair",
            policy.name()
        )))
    }
}
