//! CAPTAIN as an attributor.
#![cfg(test)]

use attrib_core::{
    Attributor, Candidates, Context, Dataset, Incident, Indicator, Labelled, Reason, testing,
};
use captain_seq::{Captain, CaptainLearner, KillChain, Measure, Phase, similarity};
use proptest::prelude::*;

fn incident(steps: &str) -> Incident {
    steps.split(' ').map(Indicator::technique).collect()
}

fn chain() -> KillChain {
    KillChain::default()
        .with_technique("e", Phase::Delivery)
        .with_tactic("recon", Phase::Reconnaissance)
}

fn train(measure: Measure, campaigns: &[(Incident, &str)]) -> Captain {
    let labelled =
        campaigns.iter().map(|(incident, actor)| Labelled::new(incident.clone(), *actor));
    let data = Dataset::new(&Candidates::new(["x", "y", "idle"]).unwrap(), labelled).unwrap();
    CaptainLearner::new(chain()).with_measure(measure).train(&data).unwrap()
}

fn campaigns() -> Vec<(Incident, &'static str)> {
    vec![
        (incident("a b c e").with_id("first"), "x"),
        (incident("a d"), "x"),
        (incident("c d e"), "y"),
    ]
}

fn vocabulary() -> Vec<Indicator> {
    let plain = ["a", "b", "c", "d", "e", "new"].map(Indicator::technique);
    plain.into_iter().chain([Indicator::technique("c").with_tactic("recon")]).collect()
}

#[test]
fn the_papers_scenario_is_put_in_order() {
    use Phase::{
        Collection, CommandAndControl, DefenceEvasion, Delivery, Discovery, Exfiltration,
        Exploitation, Impact, Persistence, Pivoting, PrivilegeEscalation, Reconnaissance,
        ResourceDevelopment,
    };
    let ids = "T1595 T1583 T1566 T1203 T1055 T1027 T1071 T1570 T1087 T1068 T1119 T1041 T1485";
    let phases = [
        Reconnaissance,
        ResourceDevelopment,
        Delivery,
        Exploitation,
        Persistence,
        DefenceEvasion,
        CommandAndControl,
        Pivoting,
        Discovery,
        PrivilegeEscalation,
        Collection,
        Exfiltration,
        Impact,
    ];
    let chain = ids
        .split(' ')
        .zip(phases)
        .fold(KillChain::default(), |c, (id, phase)| c.with_technique(id, phase));
    let backwards: Incident = ids.rsplit(' ').map(Indicator::technique).collect();
    assert_eq!(chain.sequence(&backwards).join(" "), ids);
    assert_eq!(chain.sequence(&backwards.with_order(true))[0], "T1485");
}

#[test]
fn every_measure_conforms() {
    for &measure in Measure::ALL {
        testing::check(&train(measure, &campaigns()), &vocabulary()).unwrap();
    }
}

#[test]
fn the_baselines_follow_their_definitions() {
    let against_y =
        |measure, query: &Incident| train(measure, &campaigns()).scores(query).unwrap().unwrap()[1];
    let query = incident("d c a b").with_order(true);
    assert!((against_y(Measure::Cosine, &query) - 2.0 / 12f64.sqrt()).abs() < 1e-12);
    assert!((against_y(Measure::Euclidean, &query) - 1.0 / (1.0 + 3f64.sqrt())).abs() < 1e-12);
    assert!((against_y(Measure::Lcs, &query) - 0.25).abs() < 1e-12);
    assert!((against_y(Measure::Lcs, &query.with_order(false)) - 0.5).abs() < 1e-12);
}

#[test]
fn the_reasons_are_the_matching_campaigns() {
    let captain = train(Measure::Captain, &campaigns());
    let explanation = captain.explain(&incident("b a e"), &Context::default()).unwrap();
    let Reason::Match { candidate, campaign, shared, .. } = &explanation.reasons()[0] else {
        panic!()
    };
    assert_eq!((&**candidate, &**campaign, shared.join(" ").as_str()), ("x", "first", "e a b"));
    let between = captain.group_similarities();
    assert!((between[0][0].unwrap() - 2.0 / 36.0).abs() < 1e-12 && between[1][1].is_none());
}

proptest! {
    #[test]
    fn the_fast_path_is_the_mean_similarity(
        query in testing::incidents(&vocabulary()),
        extra in testing::incidents(&vocabulary()),
    ) {
        let campaigns = [campaigns(), vec![(extra, "y")]].concat();
        let score = |actor| {
            let own = campaigns.iter().filter(|(_, a)| *a == actor).map(|(c, _)| chain().sequence(c));
            let each: Vec<f64> = own.filter(|s| !s.is_empty()).map(|s| similarity(&chain().sequence(&query), &s)).collect();
            each.iter().sum::<f64>() / each.len() as f64
        };
        let (x, y) = (score("x"), score("y"));
        match train(Measure::Captain, &campaigns).attribute(&query, &Context::default())? {
            Some(opinion) => prop_assert!((opinion.probabilities()[0] - x / (x + y)).abs() < 1e-12),
            None => prop_assert_eq!(x + y, 0.0),
        }
    }
}
