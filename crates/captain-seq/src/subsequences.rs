//! CAPTAIN's similarity of two sequences.

use std::f64::consts::LN_2;
use std::hash::Hash;

use foldhash::{HashMap, HashSet};

/// 2⟨μ,λ⟩ / (m·2^(m−1) + n·2^(n−1)), where ⟨μ,λ⟩ is the total length of all distinct common
/// subsequences of `a` and `b`, whose lengths are m and n. It takes O(mn) time.
///
/// The result is between 0 and 1, and is 1 only for equal sequences without repeats.
///
/// ```
/// // The two share "a", "c" and "ac": 2 · 4 / (12 + 4).
/// assert!((captain_seq::similarity(&['a', 'b', 'c'], &['a', 'c']) - 0.5).abs() < 1e-12);
/// ```
pub fn similarity<T: Eq + Hash>(a: &[T], b: &[T]) -> f64 {
    log_similarity(a, b).exp()
}

/// The logarithm of [`similarity`], which does not underflow for long sequences.
pub fn log_similarity<T: Eq + Hash>(a: &[T], b: &[T]) -> f64 {
    normalised(log_total_length(&shared(a, b), &shared(b, a)), a.len(), b.len())
}

/// As [`log_similarity`], for sequences in one order and without repeats, which share `common`
/// elements. Every subset of those is then a common subsequence.
pub(crate) fn log_similarity_of_sets(common: usize, m: usize, n: usize) -> f64 {
    normalised(log_length_of_all_subsets(common), m, n)
}

/// The elements of `a` that occur in `b`: no others can be in a common subsequence.
pub(crate) fn shared<'a, T: Eq + Hash>(a: &'a [T], b: &[T]) -> Vec<&'a T> {
    let b: HashSet<&T> = b.iter().collect();
    a.iter().filter(|element| b.contains(element)).collect()
}

fn normalised(log_total: f64, m: usize, n: usize) -> f64 {
    if log_total == f64::NEG_INFINITY {
        return log_total;
    }
    let (long, short) = (log_length_of_all_subsets(m.max(n)), log_length_of_all_subsets(m.min(n)));
    (LN_2 + log_total - long - (short - long).exp().ln_1p()).min(0.0)
}

/// ln(n·2^(n−1)).
fn log_length_of_all_subsets(n: usize) -> f64 {
    (n as f64).ln() + (n as f64 - 1.0) * LN_2
}

/// `row[j]` tallies the distinct common subsequences of `b[..j]` and the part of `a` read so far.
///
/// Reading x adds those that end in x. If x last occurs in `b[..j]` at p, they are the ones of
/// `row[p]` with x appended, less those that an earlier x in `a` has added already.
fn log_total_length<T: Eq + Hash>(a: &[T], b: &[T]) -> f64 {
    let mut row = vec![Tally::EMPTY_SEQUENCE; b.len() + 1];
    let mut extended: HashMap<(&T, usize), Tally> = HashMap::default();
    for x in a {
        let (mut before, mut gained) = (row[0], Tally::NOTHING);
        for (p, y) in b.iter().enumerate() {
            if x == y {
                let earlier = extended.insert((x, p), before).unwrap_or(Tally::NOTHING);
                gained = before.plus(earlier, -1.0).appended();
            }
            before = row[p + 1];
            row[p + 1] = before.plus(gained, 1.0);
        }
    }
    let Tally { length, scale, .. } = row[b.len()];
    length.ln() + f64::from(scale) * Tally::UNIT.ln()
}

/// A number of sequences and their total length, both in units of `UNIT^scale`, because they
/// double with each element and would overflow past a thousand.
#[derive(Clone, Copy)]
struct Tally {
    count: f64,
    length: f64,
    scale: i32,
}

impl Tally {
    const UNIT: f64 = (1u128 << 127) as f64;
    const NOTHING: Self = Self { count: 0.0, length: 0.0, scale: 0 };
    const EMPTY_SEQUENCE: Self = Self { count: 1.0, ..Self::NOTHING };

    fn appended(self) -> Self {
        Self { length: self.length + self.count, ..self }
    }

    fn plus(self, other: Self, sign: f64) -> Self {
        let scale = self.scale.max(other.scale);
        let (a, b) = (self.at(scale), other.at(scale));
        let sum =
            Self { count: a.count + sign * b.count, length: a.length + sign * b.length, scale };
        if sum.count > Self::UNIT { sum.at(scale + 1) } else { sum }
    }

    fn at(self, scale: i32) -> Self {
        if scale == self.scale {
            return self;
        }
        let factor = Self::UNIT.powi(self.scale - scale);
        Self { count: self.count * factor, length: self.length * factor, scale }
    }
}
