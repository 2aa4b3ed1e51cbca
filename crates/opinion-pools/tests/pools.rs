//! Each pool against its formula, written plainly, and against its axioms.
#![cfg(test)]

use attrib_core::testing::{candidates, distance, opinions, positive_opinions};
use attrib_core::{Candidates, Opinion, Reason};
use opinion_pools::axioms::Axiom::{
    self, ExternalBayesianity, Marginalisation, Symmetry, Unanimity, ZeroPreservation,
};
use opinion_pools::{
    Contamination, Doubt, Framing, Holder, Linear, Log, Pairing, Pool, Product, Vote, Votes,
};
use proptest::collection::vec;
use proptest::prelude::*;

fn pooled(pool: &dyn Pool, opinions: &[Opinion]) -> Opinion {
    pool.pool(&Votes::equal(opinions).unwrap()).unwrap()
}

fn from_logs<const N: usize>(rows: &[[f64; N]]) -> Vec<Opinion> {
    let candidates = Candidates::new((0..N).map(|n| n.to_string())).unwrap();
    rows.iter().map(|row| Opinion::from_log_scores(&candidates, *row).unwrap()).collect()
}

fn by_formula(like: &Opinion, weight: impl Fn(usize) -> f64) -> Opinion {
    let weights: Vec<f64> = (0..like.candidates().len()).map(weight).collect();
    Opinion::from_weights(like.candidates(), weights).unwrap()
}

fn mild() -> impl Strategy<Value = Vec<Opinion>> {
    candidates(2..=40).prop_flat_map(|c| vec(positive_opinions(&c), 3..=6))
}

#[test]
fn each_pool_has_its_axioms_and_a_counterexample_to_the_rest() {
    let table: [(&dyn Pool, &[Axiom]); 9] = [
        (&Linear, &[Symmetry, ZeroPreservation, Unanimity, Marginalisation]),
        (&Log, &[Symmetry, ZeroPreservation, Unanimity, ExternalBayesianity]),
        (&Product, &[Symmetry, ZeroPreservation]),
        (&Holder::default(), &[Symmetry, ZeroPreservation, Unanimity]),
        (&Pairing::default(), &[Symmetry, ZeroPreservation]),
        (&Pairing::default().with_exponent(0.5).unwrap(), &[Symmetry, ZeroPreservation, Unanimity]),
        (&Pairing::default().with_group_size(3).unwrap(), &[Symmetry, ZeroPreservation]),
        (&Contamination::default(), &[Symmetry]),
        (&Framing::default(), &[Symmetry]),
    ];
    for (pool, holds) in table {
        for axiom in Axiom::ALL {
            assert_eq!(
                axiom.check(pool).is_ok(),
                holds.contains(axiom),
                "{} {axiom:?}",
                pool.name()
            );
        }
    }
}

#[test]
fn pairing_reproduces_the_papers_figure_8() {
    let modules = [
        [0.013_226_12, 0.463_356_97, 0.523_416_91],
        [0.029_955_07, 0.823_823_83, 0.146_221_11],
        [0.483_380_59, 0.024_368_17, 0.492_251_24],
    ];
    let modules = from_logs(&modules.map(|row| row.map(f64::ln)));
    let expected = by_formula(&modules[0], |at| [0.053_333_97, 0.353_906_19, 0.592_759_84][at]);
    assert!(distance(&pooled(&Pairing::default(), &modules), &expected) < 1e-7);
    let pairs = Pairing::default().reasons(&Votes::equal(&modules).unwrap()).unwrap();
    let leader = |pair: &Reason| match pair {
        Reason::Pair { opinion: Some(opinion), .. } => opinion.top(1)[0],
        other => panic!("{other:?}"),
    };
    assert_eq!(pairs.iter().map(leader).collect::<Vec<_>>(), [1, 2, 2]);
}

#[test]
fn sharp_disagreement_is_not_lost_to_underflow() {
    let sharp = from_logs(&[[0.0, -1000.0, -1000.0], [-1000.0, 0.0, -1000.0]]);
    for pool in [&Pairing::default() as &dyn Pool, &Product, &Log, &Linear] {
        let opinion = pooled(pool, &sharp);
        assert!((opinion.probabilities()[0] - 0.5).abs() < 1e-12, "{}", pool.name());
        assert!((-1001.0..-400.0).contains(&opinion.log_probabilities()[2]), "{}", pool.name());
    }
}

#[test]
fn a_pair_with_nothing_in_common_is_left_out() {
    let never = f64::NEG_INFINITY;
    let opinions = from_logs(&[[0.0, never], [never, 0.0], [0.0, 0.0]]);
    assert_eq!(pooled(&Pairing::default(), &opinions).probabilities(), [0.5, 0.5]);
    let disjoint = Votes::equal(&opinions[..2]).unwrap();
    assert!(Pairing::default().pool(&disjoint).is_err() && Product.pool(&disjoint).is_err());
}

#[test]
fn bad_batches_are_refused() {
    let two = Candidates::new(["a", "b"]).unwrap();
    let batch = |members, values: &[f64]| Pairing::default().pool_batch(&two, members, values);
    assert!(batch(0, &[]).is_err() && batch(2, &[0.5; 3]).is_err());
    for bad in [f64::NAN, -0.1, f64::INFINITY] {
        assert!(batch(2, &[0.5, 0.5, 0.9, bad]).is_err());
    }
}

#[test]
fn framing_survives_hundreds_of_members() {
    let rows: Vec<[f64; 3]> =
        (0..600).map(|n| [0, 1, 2].map(|at| if at == n % 5 % 3 { 0.0 } else { -30.0 })).collect();
    assert!(pooled(&Framing::default(), &from_logs(&rows)).probabilities()[2] < 1e-6);
}

proptest! {
    #[test]
    fn pairing_is_the_mean_of_products(all in candidates(1..=40).prop_flat_map(|c| vec(opinions(&c), 2..=6))) {
        let pairs = (0..all.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
        let products: Vec<Opinion> = pairs
            .filter_map(|(i, j)| Product.pool(&Votes::equal(&[all[i].clone(), all[j].clone()]).ok()?).ok())
            .collect();
        let found = Pairing::default().pool(&Votes::equal(&all)?);
        prop_assert_eq!(found.is_ok(), !products.is_empty());
        if let Ok(found) = found {
            let expected = pooled(&Linear, &products);
            for (a, b) in found.log_probabilities().iter().zip(expected.log_probabilities().iter()) {
                prop_assert!(a == b || (a - b).abs() < 1e-9, "{a} {b}");
            }
        }
    }

    #[test]
    fn a_batch_pools_as_its_incidents_do(all in mild()) {
        let flat: Vec<f64> = all.iter().flat_map(Opinion::probabilities).copied().collect();
        let batch = Pairing::default().pool_batch(all[0].candidates(), all.len(), &flat.repeat(2))?;
        let single = pooled(&Pairing::default(), &all);
        for (a, b) in batch.iter().zip(single.probabilities().iter().cycle()) {
            prop_assert!((a - b).abs() < 1e-12);
        }
    }

    #[test]
    fn the_families_meet_the_classical_pools_at_their_ends(all in mild()) {
        let groups_of = |size| Pairing::default().with_group_size(size).unwrap();
        let ends: [(&dyn Pool, &dyn Pool); 5] = [
            (&Holder::new(1.0)?, &Linear),
            (&Holder::new(1e-10)?, &Log),
            (&groups_of(1), &Linear),
            (&groups_of(9), &Product),
            (&Contamination::new(Doubt::new(0.0)?), &Product),
        ];
        for (family, end) in ends {
            prop_assert!(distance(&pooled(family, &all), &pooled(end, &all)) < 1e-8, "{}", family.name());
        }
    }

    #[test]
    fn a_member_fades_out_with_its_weight(all in mild()) {
        let vote = |(at, opinion)| Vote::new(at, "member", if at == 0 { 1e-12 } else { 1.0 }, opinion);
        let votes = Votes::new(all.iter().enumerate().map(vote))?;
        let pools: [&dyn Pool; 7] = [
            &Linear, &Log, &Product, &Holder::default(), &Pairing::default(),
            &Contamination::default(), &Framing::default(),
        ];
        for pool in pools {
            prop_assert!(distance(&pool.pool(&votes)?, &pooled(pool, &all[1..])) < 1e-8, "{}", pool.name());
        }
    }

    #[test]
    fn contamination_and_framing_follow_their_formulas(all in mild(), epsilons in vec(0.0..1.0f64, 6)) {
        let (rates, said) = (&all[0], &all[1..]);
        let pi = rates.probabilities();
        let doubt = Doubt::for_each(epsilons.clone())?.with_base_rates(rates.clone())?;
        let members = || said.iter().map(Opinion::probabilities).zip(&epsilons);

        let noisy = |a: usize| pi[a] * members().map(|(q, e)| (1.0 - e) * q[a] / pi[a] + e).product::<f64>();
        prop_assert!(distance(&pooled(&Contamination::new(doubt.clone()), said), &by_formula(rates, noisy)) < 1e-9);

        let l = |q: &[f64], a: usize| 0.98 * q[a] / pi[a] + 0.02;
        let joint = |a: usize, b: usize| {
            pi[a] * pi[b] / (1.0 - pi[a]) * members().map(|(q, e)| (1.0 - e) * l(q, a) + e * l(q, b)).product::<f64>()
        };
        let framing = |a| (0..pi.len()).filter(|&b| b != a).map(|b| joint(a, b)).sum();
        prop_assert!(distance(&pooled(&Framing::new(doubt), said), &by_formula(rates, framing)) < 1e-9);
    }
}
