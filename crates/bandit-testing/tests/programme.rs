//! Policies against the exact plan and in simulation, and a real programme's limits.
#![cfg(test)]

use attrib_core::Indicator;
use bandit_testing::{
    Classic, ErrorRates, Mdp, Organisation, Outcome, Policy, Population, Programme, Responders,
    Shared, Tally, User,
};

fn programme() -> Programme {
    Programme::new(["u1", "u2", "u3"].map(User::new), ["invoice", "parcel"], 0.3).unwrap()
}

fn planned(programme: &Programme) -> Vec<String> {
    programme.plan(&Shared, 3, 0).unwrap().into_iter().map(|test| test.user).collect()
}

#[test]
fn the_exact_plan_has_the_reward_worked_out_by_hand() {
    // One test leaves Beta(2, 1) or Beta(1, 2), which is on one side of ½ with probability ¾.
    assert!((Mdp::new(2, 1, 1, 1, 0.5).unwrap().best_reward() - 1.25).abs() < 1e-12);
}

#[test]
fn no_policy_beats_the_exact_plan_and_the_good_ones_come_close() {
    let mdp = Mdp::new(2, 2, 1, 6, 0.4).unwrap();
    let reward = |policy: &dyn Policy| {
        (0..4).map(|seed| mdp.reward_of(policy, seed).unwrap()).sum::<f64>()
            / 4.0
            / mdp.best_reward()
    };
    for policy in Classic::ALL {
        assert!(reward(policy) <= 1.0 + 1e-12, "{policy:?}");
    }
    for policy in [&Shared as &dyn Policy, &Classic::KnowledgeGradient] {
        assert!(
            (0.97..=1.0 + 1e-12).contains(&reward(policy)),
            "{}: {}",
            policy.name(),
            reward(policy)
        );
        assert!(reward(policy) > reward(&Classic::Uniform));
    }
}

#[test]
fn probabilities_and_intervals_are_calibrated() {
    let (mut bins, mut inside, mut pairs) = ([(0.0, 0.0, 0.0); 5], 0.0, 0.0);
    for seed in 0..6 {
        let mut organisation = Organisation::drawn(Population::Typical, 500, 4, 0.3, seed).unwrap();
        organisation.run(&Shared, 500, 8, seed, &attrib_core::Context::default()).unwrap();
        let risks = organisation.programme().risks();
        for (risk, &rate) in risks.iter().flat_map(|user| &user.types).zip(organisation.rates()) {
            let bin = &mut bins[(0..5).rfind(|&at| risk.probability >= at as f64 / 5.0).unwrap()];
            *bin = (bin.0 + 1.0, bin.1 + risk.probability, bin.2 + f64::from(rate > 0.3));
            inside += f64::from((risk.lower..risk.upper).contains(&rate));
            pairs += 1.0;
        }
    }
    for (count, stated, observed) in bins {
        assert!(count > 200.0 && (stated - observed).abs() < 0.06 * count, "{bins:?}");
    }
    assert!((0.86..0.94).contains(&(inside / pairs)), "{}", inside / pairs);
}

#[test]
fn sharing_beats_the_published_method() {
    let error = |policy: &dyn Policy| {
        let run = |seed| {
            Organisation::drawn(Population::Departments, 200, 4, 0.3, seed)?.run(
                policy,
                200,
                8,
                seed,
                &attrib_core::Context::default(),
            )
        };
        ErrorRates::mean(&[run(1).unwrap(), run(2).unwrap()])[8].total()
    };
    assert!(error(&Shared) < 0.6 * error(&Classic::TopTwo));
}

#[test]
fn a_test_without_a_result_counts_only_towards_the_limits() {
    let mut programme = programme();
    let before = programme.risks();
    programme.record("U1", "Invoice", 1, Outcome::Pending).unwrap();
    programme.record("u2", "invoice", 2, Outcome::Pending).unwrap();
    assert_eq!(programme.risks(), before);
    assert_eq!(planned(&programme), ["u1", "u2", "u3"]);
    assert_eq!(planned(&programme.clone().with_rest(1)), ["u1", "u3"]);
    assert_eq!(planned(&programme.clone().with_rest(2)), ["u3"]);
    assert_eq!(planned(&programme.with_cap(1).with_next_round(9)), ["u3"]);
}

#[test]
fn old_results_count_less() {
    let mut programme = programme().with_half_life(2.0).unwrap();
    programme.record("u2", "invoice", 5, Outcome::Responded).unwrap();
    programme.record("u1", "invoice", 1, Outcome::Responded).unwrap();
    let risks = programme.risks();
    assert_eq!([risks[0].types[0].tests, risks[1].types[0].tests], [0.25, 1.0]);
    assert!(risks[0].any < risks[1].any);
}

#[test]
fn impossible_requests_are_errors() {
    struct Mute;
    impl Policy for Mute {
        fn name(&self) -> &str {
            "mute"
        }
        fn priorities(&self, _: &Tally, _: u64) -> Vec<f64> {
            Vec::new()
        }
    }
    assert!(programme().plan(&Mute, 1, 0).unwrap_err().to_string().contains("`mute`"));
    assert!(programme().plan(&Shared, 4, 0).unwrap_err().to_string().contains("3 users"));
    for threshold in [0.0, 1.0, 30.0, f64::NAN] {
        assert!(Programme::new([User::new("u")], ["t"], threshold).is_err());
    }
    assert!(Programme::new(["u", "U"].map(User::new), ["t"], 0.3).is_err());
}

#[test]
fn responders_conform() {
    let mut programme = programme();
    programme.record("u2", "invoice", 1, Outcome::Responded).unwrap();
    let vocabulary = ["invoice", "parcel"].map(|name| Indicator::new(Responders::INDICATOR, name));
    attrib_core::testing::check(&Responders::new(&programme).unwrap(), &vocabulary).unwrap();
}

#[test]
fn a_simulation_can_be_stopped() {
    let context = attrib_core::Context::default().with_time_limit(std::time::Duration::ZERO);
    let mut organisation = Organisation::drawn(Population::Typical, 20, 4, 0.3, 0).unwrap();
    assert!(organisation.run(&Shared, 10, usize::MAX, 0, &context).is_err());
}
