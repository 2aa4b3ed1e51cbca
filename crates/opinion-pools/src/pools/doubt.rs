use attrib_core::{Candidates, Error, Opinion};
use serde::{Deserialize, Serialize};

use crate::pool::check_epsilon;
use crate::{Vote, Votes};

/// Base rates below this would overflow the ratios q/π.
const SMALLEST_BASE_RATE: f64 = 1e-12;
/// Learning never trusts a member entirely, nor ignores it.
const LEARNED_RANGE: (f64, f64) = (0.02, 0.98);

/// What the [`Contamination`](crate::Contamination) and [`Framing`](crate::Framing) pools assume:
/// ε, the chance that a member's evidence misleads, and π, the base rates that the opinions already
/// contain. By default ε is 0.2 and π uniform.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Fields")]
pub struct Doubt {
    epsilon: Epsilon,
    #[serde(skip_serializing_if = "Option::is_none")]
    base_rates: Option<Opinion>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "epsilon must be a number, or a list with one for each member")]
enum Epsilon {
    Shared(f64),
    Each(Vec<f64>),
}

impl Default for Doubt {
    fn default() -> Self {
        Self { epsilon: Epsilon::Shared(0.2), base_rates: None }
    }
}

impl Doubt {
    /// The same ε for every member.
    ///
    /// # Errors
    /// If it is not between 0 and 1.
    pub fn new(epsilon: f64) -> Result<Self, Error> {
        check_epsilon(epsilon)?;
        Ok(Self { epsilon: Epsilon::Shared(epsilon), base_rates: None })
    }

    /// One ε for each member, in order.
    ///
    /// # Errors
    /// If one is not between 0 and 1.
    pub fn for_each(epsilons: impl Into<Vec<f64>>) -> Result<Self, Error> {
        let epsilons = epsilons.into();
        epsilons.iter().copied().try_for_each(check_epsilon)?;
        Ok(Self { epsilon: Epsilon::Each(epsilons), base_rates: None })
    }

    /// Sets π, for opinions that are posteriors, so that it counts once and not once a member.
    ///
    /// # Errors
    /// If a base rate is below 10⁻¹².
    pub fn with_base_rates(self, base_rates: Opinion) -> Result<Self, Error> {
        check_rates(&base_rates, base_rates.candidates())?;
        Ok(Self { base_rates: Some(base_rates), ..self })
    }

    /// The ε of the member at this position.
    pub fn epsilon(&self, member: usize) -> Option<f64> {
        match &self.epsilon {
            Epsilon::Shared(epsilon) => Some(*epsilon),
            Epsilon::Each(epsilons) => epsilons.get(member).copied(),
        }
    }

    pub(super) fn of(&self, vote: &Vote<'_>) -> Result<f64, Error> {
        self.epsilon(vote.member).ok_or_else(|| Error::invalid(format!("`{}` has no ε", vote.name)))
    }

    pub(super) fn base_rates(&self, candidates: &Candidates) -> Result<Opinion, Error> {
        let rates = self.base_rates.clone().unwrap_or_else(|| Opinion::uniform(candidates));
        check_rates(&rates, candidates)?;
        Ok(rates)
    }

    pub(super) fn check(&self, members: usize, candidates: &Candidates) -> Result<(), Error> {
        match &self.epsilon {
            Epsilon::Each(each) if each.len() != members => {
                Err(Error::invalid(format!("{} values of ε for {members} members", each.len())))
            }
            _ => self.base_rates(candidates).map(drop),
        }
    }

    /// Learns ε by expectation-maximisation. `misled` gives, under the current estimate, the
    /// probability that each vote of a case was misled.
    pub(super) fn learn(
        &self,
        members: usize,
        cases: &[(Votes<'_>, usize)],
        misled: impl Fn(&Self, &Votes<'_>, usize) -> Result<Vec<f64>, Error>,
    ) -> Result<Self, Error> {
        const ROUNDS: usize = 50;
        const SETTLED: f64 = 1e-3;
        if members > usize::from(u16::MAX) {
            return Err(Error::invalid(format!("ε cannot be learned for {members} members")));
        }
        let start: Vec<f64> =
            (0..members).map(|member| self.epsilon(member).unwrap_or(0.2)).collect();
        let bounded = |epsilon: f64| epsilon.clamp(LEARNED_RANGE.0, LEARNED_RANGE.1);
        let with =
            |epsilons: &[f64]| Self { epsilon: Epsilon::Each(epsilons.to_vec()), ..self.clone() };
        let mut epsilons: Vec<f64> = start.iter().copied().map(bounded).collect();
        for _ in 0..ROUNDS {
            let doubt = with(&epsilons);
            // The starting value counts as one case, so a member that never voted keeps it.
            let mut tallies: Vec<(f64, f64)> =
                start.iter().map(|&epsilon| (epsilon, 1.0)).collect();
            for (votes, actor) in cases {
                if *actor >= votes.candidates().len()
                    || votes.iter().any(|vote| vote.member >= members)
                {
                    return Err(Error::invalid(
                        "a case names an actor or a member that does not exist",
                    ));
                }
                for (vote, chance) in votes.iter().zip(misled(&doubt, votes, *actor)?) {
                    let (misled, seen) = &mut tallies[vote.member];
                    (*misled, *seen) = (*misled + chance, *seen + 1.0);
                }
            }
            let next: Vec<f64> =
                tallies.iter().map(|(misled, seen)| bounded(misled / seen)).collect();
            let settled = next.iter().zip(&epsilons).all(|(a, b)| (a - b).abs() < SETTLED);
            epsilons = next;
            if settled {
                break;
            }
        }
        Ok(with(&epsilons))
    }
}

pub(super) fn check_rates<'a>(
    rates: &'a Opinion,
    candidates: &Candidates,
) -> Result<&'a Opinion, Error> {
    candidates.require_same(rates.candidates()).map_err(|error| error.within("base rates"))?;
    if rates.probabilities().iter().any(|&rate| rate < SMALLEST_BASE_RATE) {
        return Err(Error::invalid(format!(
            "every base rate must be at least {SMALLEST_BASE_RATE:e}"
        )));
    }
    Ok(rates)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    epsilon: Option<Epsilon>,
    base_rates: Option<Opinion>,
}

impl TryFrom<Fields> for Doubt {
    type Error = Error;

    fn try_from(fields: Fields) -> Result<Self, Error> {
        let doubt = match fields.epsilon {
            None => Self::default(),
            Some(Epsilon::Shared(epsilon)) => Self::new(epsilon)?,
            Some(Epsilon::Each(epsilons)) => Self::for_each(epsilons)?,
        };
        fields.base_rates.into_iter().try_fold(doubt, Self::with_base_rates)
    }
}
