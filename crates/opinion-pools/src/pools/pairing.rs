use attrib_core::{Candidates, Error, Opinion, Reason, Stored};
use serde::{Deserialize, Serialize};

use super::gram;
use crate::combine::{contradiction, is_safe, mix, multiply};
use crate::{Pool, Vote, Votes};

/// The most groups that one pooling may form.
const MAX_GROUPS: f64 = 100_000.0;

/// The Pairing Aggregator: multiplies every pair of opinions, and averages the pairs.
///
/// A false flag spoils only the pairs that it is in, while pairs that agree still give a sharp
/// answer. A pair with no candidate in common is left out, and one opinion passes through.
///
/// With unequal weights, a pair's share is the product of its members' weights, and inside it the
/// lighter member is raised to the ratio of the two. So a member fades out as its weight nears 0.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "Fields")]
pub struct Pairing {
    exponent: f64,
    size: usize,
}

/// Some votes multiplied together, with their unscaled share of the result.
struct Group {
    votes: Vec<usize>,
    share: f64,
    opinion: Option<Opinion>,
}

impl Default for Pairing {
    /// Plain products of pairs, as in the paper's code and figures.
    fn default() -> Self {
        Self { exponent: 1.0, size: 2 }
    }
}

impl Pairing {
    /// Raises each opinion in a group to `exponent`. At ½ a pair is a geometric mean, as in the
    /// paper's text.
    ///
    /// # Errors
    /// Unless it is positive and finite.
    pub fn with_exponent(self, exponent: f64) -> Result<Self, Error> {
        if exponent > 0.0 && exponent.is_finite() {
            return Ok(Self { exponent, ..self });
        }
        Err(Error::invalid(format!("the exponent must be positive and finite, but is {exponent}")))
    }

    /// Forms groups of `size` in place of pairs. Fewer opinions than that form one group.
    ///
    /// # Errors
    /// If `size` is 0.
    pub fn with_group_size(self, size: usize) -> Result<Self, Error> {
        if size == 0 {
            return Err(Error::invalid("the size of a group must be at least 1"));
        }
        Ok(Self { size, ..self })
    }

    /// Pools many incidents at once, with equal weights. `probabilities` is laid out as
    /// `[incident][member][candidate]`, and the result as `[incident][candidate]`.
    ///
    /// ```
    /// # use attrib_core::Candidates;
    /// let candidates = Candidates::new(["a", "b"])?;
    /// let pooled = opinion_pools::Pairing::default().pool_batch(&candidates, 2, &[0.5, 0.5, 0.75, 0.25])?;
    /// assert_eq!(pooled, [0.75, 0.25]);
    /// # Ok::<(), attrib_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the length does not fit that layout, or an incident's opinions cannot be pooled.
    pub fn pool_batch(
        &self,
        candidates: &Candidates,
        members: usize,
        probabilities: &[f64],
    ) -> Result<Vec<f64>, Error> {
        let width = candidates.len();
        let stride = members.saturating_mul(width);
        if stride == 0 || !probabilities.len().is_multiple_of(stride) {
            return Err(Error::invalid(format!(
                "{} probabilities are not whole incidents of {members} opinions over {width} candidates",
                probabilities.len()
            )));
        }
        let mut pooled = vec![0.0; probabilities.len() / members];
        let (mut rows, mut scratch) = (Vec::new(), gram::Scratch::default());
        let incidents = probabilities.chunks_exact(stride).zip(pooled.chunks_exact_mut(width));
        for (index, (incident, pooled)) in incidents.enumerate() {
            rows.clear();
            rows.extend(incident.chunks_exact(width));
            if self.is_plain(members) && gram::pair(&rows, &mut scratch, pooled) {
                continue;
            }
            let opinions = rows.iter().map(|row| Opinion::from_weights(candidates, *row));
            let opinion = opinions
                .collect::<Result<Vec<_>, _>>()
                .and_then(|opinions| self.pool(&Votes::equal(&opinions)?))
                .map_err(|error| Error::invalid(format!("incident at index {index}: {error}")))?;
            pooled.copy_from_slice(opinion.probabilities());
        }
        Ok(pooled)
    }

    fn is_plain(&self, votes: usize) -> bool {
        self.exponent == 1.0 && self.size == 2 && votes >= 2
    }

    fn groups(&self, votes: &Votes<'_>) -> Result<Vec<Group>, Error> {
        self.check(votes.len(), votes.candidates())?;
        let heaviest = |votes: &mut dyn Iterator<Item = &Vote<'_>>| {
            votes.map(|v| v.weight).fold(0.0, f64::max)
        };
        let overall = heaviest(&mut votes.iter());
        let mut chosen: Vec<usize> = (0..self.size.min(votes.len())).collect();
        let mut groups = Vec::new();
        loop {
            let members = chosen.iter().map(|&at| &votes[at]);
            let scale = self.exponent / heaviest(&mut members.clone());
            let factors = members.clone().map(|vote| (vote.weight * scale, vote.opinion));
            let share: f64 = members.map(|vote| vote.weight / overall).product();
            let opinion = multiply(votes.candidates(), factors)?;
            groups.push(Group {
                votes: chosen.clone(),
                share: share.max(f64::MIN_POSITIVE),
                opinion,
            });
            if !advance(&mut chosen, votes.len()) {
                return Ok(groups);
            }
        }
    }
}

/// Steps to the next combination of indices below `count`; `false` after the last.
fn advance(chosen: &mut [usize], count: usize) -> bool {
    let spare = count - chosen.len();
    let Some(moved) = (0..chosen.len()).rfind(|&at| chosen[at] < spare + at) else { return false };
    let start = chosen[moved] + 1;
    chosen[moved..].iter_mut().zip(start..).for_each(|(slot, index)| *slot = index);
    true
}

fn kept(groups: &[Group]) -> impl Iterator<Item = (f64, &Opinion)> + Clone {
    groups.iter().filter_map(|group| Some((group.share, group.opinion.as_ref()?)))
}

impl Pool for Pairing {
    fn name(&self) -> &str {
        "pairing"
    }

    fn pool(&self, votes: &Votes<'_>) -> Result<Opinion, Error> {
        if let [only] = &votes[..] {
            return Ok(only.opinion.clone());
        }
        if self.is_plain(votes.len()) && votes.iter().all(|vote| vote.weight == votes[0].weight) {
            let rows: Vec<&[f64]> = votes.iter().map(|vote| vote.opinion.probabilities()).collect();
            let mut pooled = vec![0.0; votes.candidates().len()];
            if gram::pair(&rows, &mut gram::Scratch::default(), &mut pooled) && is_safe(&pooled) {
                return Opinion::from_weights(votes.candidates(), pooled);
            }
        }
        let groups = self.groups(votes)?;
        if kept(&groups).next().is_none() {
            return Err(contradiction());
        }
        mix(votes.candidates(), kept(&groups))
    }

    fn reasons(&self, votes: &Votes<'_>) -> Result<Vec<Reason>, Error> {
        if votes.len() == 1 {
            return Ok(Vec::new());
        }
        let groups = self.groups(votes)?;
        let total: f64 = kept(&groups).map(|(share, _)| share).sum();
        let reason = |group: Group| Reason::Pair {
            members: group.votes.iter().map(|&at| votes[at].name.to_owned()).collect(),
            weight: if group.opinion.is_some() { group.share / total } else { 0.0 },
            opinion: group.opinion,
        };
        let mut reasons: Vec<Reason> = groups.into_iter().map(reason).collect();
        if reasons.len() == 1 {
            // With a single group, pairing is a product.
            reasons.extend(super::classical::vetoes(votes));
        }
        Ok(reasons)
    }

    fn check(&self, members: usize, _: &Candidates) -> Result<(), Error> {
        let size = self.size.min(members);
        let groups: f64 =
            (0..size.min(members - size)).map(|n| (members - n) as f64 / (n + 1) as f64).product();
        if groups <= MAX_GROUPS {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "{members} members form more than {MAX_GROUPS} groups of {size}"
        )))
    }

    fn store(&self) -> Result<Stored, Error> {
        Stored::new(self.name(), self)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    exponent: Option<f64>,
    size: Option<usize>,
}

impl TryFrom<Fields> for Pairing {
    type Error = Error;

    fn try_from(fields: Fields) -> Result<Self, Error> {
        let plain = Self::default();
        plain
            .with_exponent(fields.exponent.unwrap_or(plain.exponent))?
            .with_group_size(fields.size.unwrap_or(plain.size))
    }
}
