//! The similarity against enumeration, and the four properties of the paper's appendix.
#![cfg(test)]

use std::collections::BTreeSet;

use captain_seq::{log_similarity, similarity};
use proptest::collection::vec;
use proptest::prelude::*;

fn subsequences(sequence: &[u8]) -> BTreeSet<Vec<u8>> {
    let pick = |mask: u32| {
        (0..sequence.len()).filter(|at| mask >> at & 1 == 1).map(|at| sequence[at]).collect()
    };
    (0..1 << sequence.len()).map(pick).collect()
}

fn by_enumeration(a: &[u8], b: &[u8]) -> f64 {
    let total: usize = subsequences(a).intersection(&subsequences(b)).map(Vec::len).sum();
    2.0 * total as f64 / ((a.len() << (a.len() - 1)) + (b.len() << (b.len() - 1))) as f64
}

fn sequence() -> impl Strategy<Value = Vec<u8>> {
    vec(0..5u8, 1..=9)
}

fn without_repeats() -> impl Strategy<Value = Vec<u8>> {
    proptest::sample::subsequence((0..12).collect::<Vec<u8>>(), 2..=9).prop_shuffle()
}

proptest! {
    #[test]
    fn it_agrees_with_enumeration(a in sequence(), b in sequence()) {
        prop_assert!((similarity(&a, &b) - by_enumeration(&a, &b)).abs() < 1e-12);
    }

    #[test]
    fn it_is_non_negative_bounded_and_symmetric(a in vec(0..9u8, 0..60), b in vec(0..9u8, 0..60)) {
        prop_assert!((0.0..=1.0).contains(&similarity(&a, &b)));
        prop_assert!((similarity(&a, &b) - similarity(&b, &a)).abs() < 1e-12);
        prop_assert_eq!(similarity(&a, &b) == 0.0, a.iter().all(|x| !b.contains(x)));
    }

    #[test]
    fn it_is_sensitive_to_differences(a in without_repeats(), b in without_repeats(), at in 0..9usize) {
        prop_assert!((similarity(&a, &a) - 1.0).abs() < 1e-12);
        let mut changed = a.clone();
        let replaced = std::mem::replace(&mut changed[at % a.len()], 99);
        let (before, after) = (similarity(&a, &b), similarity(&changed, &b));
        // Losing a common step lowers it; exchanging one uncommon step for another does nothing.
        prop_assert_eq!(after < before, b.contains(&replaced));
        prop_assert!(after <= before);
        changed.clone_from(&a);
        changed.swap(0, 1);
        prop_assert!(similarity(&changed, &a) < 0.99);
    }
}

#[test]
fn long_sequences_neither_overflow_nor_underflow() {
    let long: Vec<u32> = (0..2500).collect();
    assert!((similarity(&long, &long) - 1.0).abs() < 1e-9);
    // One common step: 2 / (2500 · 2^2499), near enough.
    let expected = -(2500f64.ln() + 2498.0 * 2f64.ln());
    assert!((log_similarity(&long, &[7]) - expected).abs() < 1e-9);
    // Two halves in the other order: the subsets of either half.
    let swapped = [&long[1250..], &long[..1250]].concat();
    assert!((log_similarity(&long, &swapped) + 1250.0 * 2f64.ln()).abs() < 1e-9);
}
