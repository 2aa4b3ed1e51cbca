//! Aggregators and adapters as attributors, and their fitting.
#![cfg(test)]

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use attrib_core::testing::{self, Fixed};
use attrib_core::{
    Attributor, Candidate, Candidates, Context, Error, Incident, Indicator, Opinion, Reason, Trial,
};
use opinion_pools::{Aggregator, Doubt, Framing, Linear, Pairing, Product, align, smooth, temper};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

fn actors() -> Candidates {
    Candidates::new(["a", "b", "c"]).unwrap()
}

fn says(name: &str, weights: [f64; 3]) -> Fixed {
    Fixed::new(name, Opinion::from_weights(&actors(), weights).unwrap())
}

fn incident() -> Incident {
    Incident::from_iter([Indicator::technique("T1")])
}

/// Believes that the indicator of its own kind names the actor, and fails on any other value.
struct Witness(&'static str, Candidates);

impl Attributor for Witness {
    fn name(&self) -> &str {
        self.0
    }

    fn candidates(&self) -> &Candidates {
        &self.1
    }

    fn attribute(&self, incident: &Incident, _: &Context) -> Result<Option<Opinion>, Error> {
        let Some((named, _)) = incident.texts(self.0).next() else { return Ok(None) };
        let mut scores = vec![0.0; self.1.len()];
        scores[self.1.position(named).ok_or_else(|| Error::failed("no such actor"))?] = 20.0;
        Opinion::from_log_scores(&self.1, scores).map(Some)
    }
}

#[test]
fn nested_aggregators_and_adapters_conform() {
    let inner = Aggregator::builder("inner", Pairing::default())
        .member(says("x", [1.0, 2.0, 3.0]))
        .weighted(smooth(says("y", [1.0, 0.0, 0.0]), 0.1).unwrap(), 0.5)
        .member(temper(says("z", [5.0, 1.0, 1.0]), 0.3).unwrap());
    let outer = Aggregator::builder("outer", Framing::default())
        .member(inner.build().unwrap())
        .member(says("w", [1.0, 1.0, 9.0]))
        .prior(says("prior", [1.0, 2.0, 1.0]));
    testing::check(&outer.build().unwrap(), &[Indicator::technique("T1")]).unwrap();
}

#[test]
fn abstainers_are_left_out_and_the_prior_never_speaks_alone() {
    let silent = || {
        Aggregator::builder("pool", Linear)
            .member(Witness("dns", actors()))
            .prior(says("prior", [2.0, 1.0, 1.0]))
    };
    let context = Context::default();
    assert_eq!(silent().build().unwrap().attribute(&incident(), &context).unwrap(), None);
    let pool = silent().member(says("x", [1.0, 2.0, 0.0])).build().unwrap();
    assert_eq!(
        pool.attribute(&incident(), &context).unwrap().unwrap().probabilities(),
        [0.5, 0.5, 0.0]
    );
}

#[test]
fn a_failure_names_its_path_and_cancellation_stops_the_pool() {
    let inner =
        Aggregator::builder("network", Linear).member(Witness("dns", actors())).build().unwrap();
    let outer = Aggregator::builder("all", Linear).member(inner).build().unwrap();
    let bad = Incident::from_iter([Indicator::new("dns", "z")]);
    let error = outer.attribute(&bad, &Context::default()).unwrap_err();
    assert_eq!(error.to_string(), "in `network > dns`: no such actor");
    let cancelled = Context::default().with_cancellation(Arc::new(AtomicBool::new(true)));
    assert!(matches!(outer.attribute(&incident(), &cancelled), Err(Error::Cancelled)));
}

#[test]
fn bad_compositions_are_refused_when_built() {
    let one = || Aggregator::builder("pool", Product).member(says("x", [1.0; 3]));
    let other = Witness("dns", Candidates::new(["a", "b"]).unwrap());
    assert!(one().member(other).build().unwrap_err().to_string().contains("align"));
    assert!(one().weighted(says("y", [1.0; 3]), f64::NAN).build().is_err());
    assert!(one().without("x").build().is_err());
    let for_two = Framing::new(Doubt::for_each([0.1, 0.2]).unwrap());
    assert!(Aggregator::builder("pool", for_two).member(says("x", [1.0; 3])).build().is_err());
}

#[test]
fn aligning_gives_a_missing_candidate_the_mean() {
    let wanted =
        Candidates::new(["c".into(), "a".into(), "b".into(), Candidate::unknown()]).unwrap();
    let aligned = align(says("x", [1.0, 0.0, 2.0]), &wanted).unwrap();
    let opinion = aligned.attribute(&incident(), &Context::default()).unwrap().unwrap();
    let expected = Opinion::from_weights(&wanted, [2.0, 1.0, 0.0, 1.0]).unwrap();
    assert!(testing::distance(&opinion, &expected) < 1e-12);
}

#[test]
fn a_veto_is_named() {
    let pool = Aggregator::builder("pool", Product)
        .member(says("rules", [1.0, 0.0, 1.0]))
        .build()
        .unwrap();
    let explanation = pool.explain(&incident(), &Context::default()).unwrap();
    assert_eq!(
        explanation.reasons(),
        [Reason::Veto { member: "rules".into(), candidates: vec!["b".into()] }]
    );
}

#[test]
fn tuning_recovers_each_witnesses_rate_of_false_flags() {
    let actors = Candidates::new((0..20).map(|n| n.to_string())).unwrap();
    let rates = [("dns", 0.1), ("tls", 0.4), ("malware", 0.7)];
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let trial = |_| {
        let actor = rng.random_range(0..20);
        let scapegoat = (actor + rng.random_range(1..20)) % 20;
        let named = |(kind, rate)| {
            Indicator::new(kind, actors[if rng.random_bool(rate) { scapegoat } else { actor }].id())
        };
        Trial::new(rates.into_iter().map(named).collect(), Some(actor))
    };
    let trials: Vec<Trial> = (0..1500).map(trial).collect();
    let builder = Aggregator::builder("pool", Framing::default());
    let pool = rates
        .iter()
        .fold(builder, |b, (kind, _)| b.member(Witness(kind, actors.clone())))
        .build()
        .unwrap();
    let tuned = pool.tuned_on(&trials, &Context::default()).unwrap();
    let doubt: Doubt = tuned.pool().store().unwrap().state().unwrap();
    for (member, (_, rate)) in rates.iter().enumerate() {
        assert!((doubt.epsilon(member).unwrap() - rate).abs() < 0.06, "{doubt:?}");
    }
}
