//! The slides' Markov decision process, solved exactly.

use foldhash::HashMap;

use crate::classic::sureness;
use crate::{Error, Policy, Tally};

/// A tiny programme in which each rate has a flat prior. Its reward is the expected number of pairs
/// that end on the right side of the threshold.
///
/// ```
/// use bandit_testing::{Classic, Mdp};
/// let mdp = Mdp::new(2, 2, 1, 4, 0.5)?;
/// assert!(mdp.reward_of(&Classic::Apt, 0)? <= mdp.best_reward());
/// # Ok::<(), bandit_testing::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mdp {
    start: Tally,
    tests: usize,
    rounds: usize,
}

type Plans<'a> = &'a dyn Fn(&Tally, usize) -> Result<Vec<Vec<usize>>, Error>;

impl Mdp {
    /// Each round tests exactly `tests` users, once each.
    ///
    /// # Errors
    /// If that is not possible, or there are over 8 pairs or 10 tests in all.
    pub fn new(
        users: usize,
        types: usize,
        tests: usize,
        rounds: usize,
        threshold: f64,
    ) -> Result<Self, Error> {
        if users.saturating_mul(types) > 8
            || tests.saturating_mul(rounds) > 10
            || !(1..=users).contains(&tests)
        {
            return Err(Error::invalid(
                "the exact plan takes at most 8 pairs and 10 tests, and from 1 test a round to 1 a user",
            ));
        }
        Ok(Self { start: Tally::new(users, types, threshold)?, tests, rounds })
    }

    /// The reward of the optimal policy.
    pub fn best_reward(&self) -> f64 {
        let (pairs, types) = (self.start.counts.len(), self.start.types);
        let subsets = (0..1u32 << pairs)
            .map(|set| (0..pairs).filter(|pair| set >> pair & 1 == 1).collect::<Vec<_>>());
        let all: Vec<_> = subsets
            .filter(|plan| {
                plan.len() == self.tests
                    && plan.windows(2).all(|two| two[0] / types != two[1] / types)
            })
            .collect();
        self.value(&self.start, 0, &|_, _| Ok(all.clone()), &mut HashMap::default())
            .unwrap_or_default()
    }

    /// The exact reward of a policy's plans, under one seed.
    ///
    /// # Errors
    /// If the policy misbehaves.
    pub fn reward_of(&self, policy: &dyn Policy, seed: u64) -> Result<f64, Error> {
        let plan = |tally: &Tally, round: usize| {
            Ok(vec![tally.choose(
                policy,
                self.tests,
                |_| true,
                seed.wrapping_mul(11).wrapping_add(round as u64),
            )?])
        };
        self.value(&self.start, 0, &plan, &mut HashMap::default())
    }

    fn value(
        &self,
        tally: &Tally,
        round: usize,
        plans: Plans<'_>,
        known: &mut HashMap<Vec<i8>, f64>,
    ) -> Result<f64, Error> {
        let state: Vec<i8> = tally
            .counts
            .iter()
            .flat_map(|count| [count.responses as i8, count.refusals as i8])
            .collect();
        if let Some(&value) = known.get(&state) {
            return Ok(value);
        }
        let mut best: f64 = if round == self.rounds {
            tally.counts.iter().map(|&count| sureness(count, tally.threshold)).sum()
        } else {
            0.0
        };
        for plan in if round < self.rounds { plans(tally, round)? } else { Vec::new() } {
            let mut expected = 0.0;
            for outcomes in 0..1u32 << plan.len() {
                let (mut next, mut chance) = (tally.clone(), 1.0);
                for (bit, &pair) in plan.iter().enumerate() {
                    let (count, responded) = (tally.counts[pair], outcomes >> bit & 1 == 1);
                    chance *= (1.0 + if responded { count.responses } else { count.refusals })
                        / (2.0 + count.tests());
                    next.counts[pair] = count.with(responded, 1.0);
                }
                expected += chance * self.value(&next, round + 1, plans, known)?;
            }
            best = best.max(expected);
        }
        known.insert(state, best);
        Ok(best)
    }
}
