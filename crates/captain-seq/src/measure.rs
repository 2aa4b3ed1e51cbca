use serde::{Deserialize, Serialize};

use crate::subsequences::{log_similarity, log_similarity_of_sets, shared};

/// How two sequences are compared: CAPTAIN's way, or as one of its paper's baselines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Measure {
    /// All common subsequences: [`similarity`](crate::similarity).
    #[default]
    Captain,
    /// The cosine of the two sets' one-hot vectors.
    Cosine,
    /// 1 / (1 + d), with d the distance between the one-hot vectors.
    Euclidean,
    /// The length of the longest common subsequence, over that of the longer sequence.
    Lcs,
}

impl Measure {
    /// Every measure.
    pub const ALL: &[Self] = &[Self::Captain, Self::Cosine, Self::Euclidean, Self::Lcs];

    /// The name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Captain => "captain",
            Self::Cosine => "cosine",
            Self::Euclidean => "euclidean",
            Self::Lcs => "lcs",
        }
    }

    /// The log similarity of sequences in one order and without repeats, from their sizes alone.
    pub(crate) fn of_sets(self, common: usize, m: usize, n: usize) -> f64 {
        match self {
            Self::Captain => log_similarity_of_sets(common, m, n),
            Self::Cosine => (common as f64 / (m as f64 * n as f64).sqrt()).ln(),
            Self::Euclidean => -((m + n - 2 * common) as f64).sqrt().ln_1p(),
            Self::Lcs => (common as f64 / m.max(n) as f64).ln(),
        }
    }

    /// The log similarity of any two sequences that are not empty.
    pub(crate) fn of_sequences(self, a: &[u32], b: &[u32]) -> f64 {
        match self {
            Self::Captain => log_similarity(a, b),
            Self::Lcs => self.of_sets(longest_common(a, b), a.len(), b.len()),
            Self::Cosine | Self::Euclidean => {
                let (a, b) = (distinct(a), distinct(b));
                self.of_sets(shared(&a, &b).len(), a.len(), b.len())
            }
        }
    }
}

/// In rising order. Symbols are small numbers, so a set of bits is faster than a sort.
pub(crate) fn distinct(sequence: &[u32]) -> Vec<u32> {
    let mut words = vec![0u64; sequence.iter().max().map_or(0, |&last| last as usize / 64 + 1)];
    sequence.iter().for_each(|&symbol| words[symbol as usize / 64] |= 1 << (symbol % 64));
    let mut set = Vec::with_capacity(sequence.len());
    for (mut word, first) in words.into_iter().zip((0..).step_by(64)) {
        while word != 0 {
            set.push(first + word.trailing_zeros());
            word &= word - 1;
        }
    }
    set
}

fn longest_common(a: &[u32], b: &[u32]) -> usize {
    let mut row = vec![0; b.len() + 1];
    for x in a {
        let mut diagonal = 0;
        for (j, y) in b.iter().enumerate() {
            let longest = if x == y { diagonal + 1 } else { row[j].max(row[j + 1]) };
            diagonal = std::mem::replace(&mut row[j + 1], longest);
        }
    }
    row[b.len()]
}
