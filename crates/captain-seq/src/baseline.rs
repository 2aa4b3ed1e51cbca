//! The past campaigns, indexed so that one pass finds what an incident shares with each.

use std::ops::Range;

use attrib_core::{Incident, Symbols, kind};
use fearless_simd::{Level, dispatch};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::measure::distinct;
use crate::{KillChain, Measure};

/// Up to this length n·2^(n−1) and its reciprocal are far inside the range of `f64`.
const SHORT: usize = 512;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Campaign {
    pub(crate) id: String,
    pub(crate) sequence: Vec<String>,
}

/// Techniques become numbers that rise along the kill chain. A sequence is *regular* if its numbers
/// rise: it is then in the default order and has no repeats, so it can be treated as a set.
#[derive(Clone, Debug)]
pub(crate) struct Baseline {
    symbols: Symbols,
    /// For each symbol, the campaigns that have it.
    postings: Vec<Posting>,
    sequences: Vec<Vec<u32>>,
    /// For each group, its campaigns among `sequences`.
    pub(crate) groups: Vec<Range<usize>>,
    /// n·2^(n−1) for each n up to [`SHORT`], and for each campaign's length.
    subset_lengths: Vec<f64>,
    own_lengths: Option<Vec<f64>>,
}

#[derive(Clone, Debug)]
enum Posting {
    /// The campaigns' positions.
    Sparse(Vec<u32>),
    /// 1 or 0 for every campaign. Adding a whole row vectorises, and wins for a common technique.
    Dense(Vec<u16>),
}

impl Posting {
    fn new(positions: Vec<u32>, campaigns: usize) -> Self {
        if positions.len() * 24 < campaigns {
            return Self::Sparse(positions);
        }
        let mut row = vec![0; campaigns];
        positions.into_iter().for_each(|at| row[at as usize] = 1);
        Self::Dense(row)
    }

    #[inline(always)]
    fn add_to(&self, counts: &mut [u16]) {
        match self {
            Self::Sparse(positions) => positions.iter().for_each(|&at| counts[at as usize] += 1),
            Self::Dense(row) => counts.iter_mut().zip(row).for_each(|(count, has)| *count += has),
        }
    }
}

pub(crate) struct Query {
    pub(crate) sequence: Vec<u32>,
    /// How many techniques it shares with each campaign.
    pub(crate) common: Vec<u16>,
    regular: bool,
}

fn is_regular(sequence: &[u32]) -> bool {
    sequence.is_sorted_by(|a, b| a < b)
}

impl Baseline {
    pub(crate) fn new(chain: &KillChain, groups: &[Vec<Campaign>]) -> Self {
        let campaigns = || groups.iter().flatten();
        let mut ids: Vec<&String> = campaigns().flat_map(|campaign| &campaign.sequence).collect();
        ids.sort_unstable();
        ids.dedup();
        ids.sort_by_cached_key(|id| chain.phase(id));
        let symbols: Symbols = ids.iter().collect();

        let sequences: Vec<Vec<u32>> = campaigns()
            .map(|campaign| {
                campaign.sequence.iter().filter_map(|id| symbols.position(id)).collect()
            })
            .collect();
        let mut postings = vec![Vec::new(); ids.len()];
        for (sequence, campaign) in sequences.iter().zip(0..) {
            for symbol in distinct(sequence) {
                postings[symbol as usize].push(campaign);
            }
        }
        let postings = postings
            .into_iter()
            .map(|positions| Posting::new(positions, sequences.len()))
            .collect();
        let subset_lengths: Vec<f64> =
            (0..=SHORT).map(|n| n as f64 * (n as f64 - 1.0).exp2()).collect();
        let own_length =
            |s: &Vec<u32>| subset_lengths.get(s.len()).copied().filter(|_| is_regular(s));
        let own_lengths = sequences.iter().map(own_length).collect();
        let mut end = 0;
        let range = |group: &Vec<Campaign>| {
            end += group.len();
            end - group.len()..end
        };
        let groups = groups.iter().map(range).collect();
        Self { symbols, postings, sequences, groups, subset_lengths, own_lengths }
    }

    pub(crate) fn query(&self, chain: &KillChain, incident: &Incident) -> Query {
        // Techniques that no campaign has count towards the length, so they get numbers too.
        let mut strangers = HashMap::default();
        let mut symbol = |id| {
            self.symbols.position(id).unwrap_or_else(|| {
                let next = (self.postings.len() + strangers.len()) as u32;
                *strangers.entry(id).or_insert(next)
            })
        };
        let reordered =
            incident.is_ordered() || incident.indicators().iter().any(|i| i.tactic().is_some());
        let listed: Vec<u32> = if reordered {
            chain.sequence(incident).into_iter().map(&mut symbol).collect()
        } else {
            let mut listed = Vec::with_capacity(incident.indicators().len());
            incident.texts(kind::TECHNIQUE).for_each(|(id, _)| listed.push(symbol(id)));
            listed
        };
        let set = distinct(&listed);
        let mut common = vec![0; self.sequences.len()];
        dispatch!(Level::new(), _ => {
            for postings in set.iter().filter_map(|&symbol| self.postings.get(symbol as usize)) {
                postings.add_to(&mut common);
            }
        });
        let sequence = if reordered { listed } else { set };
        Query { regular: is_regular(&sequence), sequence, common }
    }

    pub(crate) fn log_similarity(&self, measure: Measure, query: &Query, campaign: usize) -> f64 {
        let (sequence, common) = (&self.sequences[campaign], query.common[campaign] as usize);
        if (query.regular && is_regular(sequence)) || (common == 0 && measure != Measure::Euclidean)
        {
            measure.of_sets(common, query.sequence.len(), sequence.len())
        } else {
            measure.of_sequences(&query.sequence, sequence)
        }
    }

    /// Each group's mean CAPTAIN similarity by the closed form, if all sequences are regular and short.
    pub(crate) fn closed_form(&self, query: &Query) -> Option<Vec<f64>> {
        let own_lengths = self.own_lengths.as_ref().filter(|_| query.regular)?;
        let length = self.subset_lengths.get(query.sequence.len())?;
        let mean = |group: &Range<usize>| {
            let campaigns = query.common[group.clone()].iter().zip(&own_lengths[group.clone()]);
            let total: f64 =
                campaigns.map(|(&k, own)| self.subset_lengths[k as usize] / (length + own)).sum();
            2.0 * total / group.len() as f64
        };
        Some(self.groups.iter().map(mean).collect())
    }

    /// Each group's log mean similarity, for any measure and sequences.
    pub(crate) fn log_scores(&self, measure: Measure, query: &Query) -> Vec<f64> {
        let log_mean = |group: &Range<usize>| {
            let logs: Vec<f64> =
                group.clone().map(|at| self.log_similarity(measure, query, at)).collect();
            let largest = logs.iter().copied().fold(f64::MIN, f64::max);
            largest
                + (logs.iter().map(|log| (log - largest).exp()).sum::<f64>() / logs.len() as f64)
                    .ln()
        };
        self.groups.iter().map(log_mean).collect()
    }
}
