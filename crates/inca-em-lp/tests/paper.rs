//! The paper's examples, our worked cases, and the errors.
#![cfg(test)]

use attrib_core::{Attributor, Candidates, Incident, Indicator, kind, testing};
use delp::{Inquiry, Program};
use inca_em_lp::{Context, Error, Inca, Model, Observations, Worlds};

const WORM: &str = include_str!("../examples/worm.delp");

fn model(text: &str) -> Model {
    Model::new(text.parse().unwrap()).unwrap()
}

fn ask(model: &Model, query: &str) -> String {
    model
        .intervals(&[query.parse().unwrap()], &Context::default())
        .map_or_else(|error| error.to_string(), |all| all[0].to_string())
}

fn given(model: &Model, evidence: &str) -> Model {
    model.given(evidence.parse::<Program>().unwrap().beliefs().to_vec()).unwrap()
}

/// Which of the paper's worlds w1 to w8 a set has.
fn numbered(worlds: &Worlds) -> Vec<usize> {
    let events = ["govCybLab(baja)", "cybCapAge(baja,5)", "mseTT(baja,2)"];
    let all =
        [[1, 1, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1], [0, 1, 0], [1, 0, 0], [0, 0, 1], [0, 0, 0]];
    let is_in = |world: [u8; 3]| {
        worlds.scenarios.iter().any(|scenario| {
            events.iter().zip(world).all(|(event, truth)| {
                scenario.states.get(*event).is_none_or(|&own| own == (truth == 1))
            })
        })
    };
    (1..=8).filter(|number| is_in(all[number - 1])).collect()
}

#[test]
fn examples_2_4_and_3_4_need_another_f3_for_their_printed_values() {
    let as_printed = WORM.replace("mseTT(baja, 2)       : 0.8", "mseTT(baja, 2) : 0.9");
    for (text, either, capable) in
        [(WORM, "[0.7, 1]", "[0.4, 1]"), (&as_printed, "[0.8, 1]", "[0.5, 1]")]
    {
        let formula = "govCybLab(baja) or mseTT(baja, 2)".parse().unwrap();
        assert_eq!(
            model(text).environment().interval(&formula, &Context::default()).unwrap().to_string(),
            either
        );
        assert_eq!(ask(&model(text), "isCap(baja, worm123)"), capable);
    }
}

#[test]
fn examples_3_1_to_3_3() {
    let explain =
        |query: &str| model(WORM).explain(&query.parse().unwrap(), &Context::default()).unwrap();
    // The argument for being capable is valid wherever its presumption is.
    assert_eq!(numbered(&explain("hasMseInvest(baja)").necessary), [1, 2, 3, 4, 6, 7]);
    let capable = explain("isCap(baja, worm123)");
    assert_eq!(numbered(&capable.necessary), [3, 6, 7]);
    assert_eq!(numbered(&capable.possible), [1, 2, 3, 4, 6, 7, 8]);

    let lower = &capable.lower;
    assert!(
        lower
            .binding
            .iter()
            .any(|(formula, rate)| formula.to_string().starts_with("line 5: cybCapAge")
                && (rate + 1.0).abs() < 1e-6)
    );
    assert_eq!(lower.typical.as_ref().unwrap().1.answer, delp::Answer::Yes);
    let best = &capable.worth_observing[0];
    let lowers = [best.if_true, best.if_false].map(|one| one.unwrap().lower());
    assert_eq!((&*best.name, lowers), ("mseTT(baja,2)", [0.7, 0.4]));
}

#[test]
fn the_worked_cases() {
    let suspects = model(include_str!("../examples/deception.delp"))
        .suspects("raid", &[], &Context::default())
        .unwrap();
    let shown: Vec<String> = suspects
        .iter()
        .map(|s| format!("{} {} {}", s.actor, s.interval, s.may_be_most_probable))
        .collect();
    assert_eq!(shown, ["baja [0.55, 1] true", "mojave [0, 0.45] false"]);
    assert_eq!(
        ask(&model(include_str!("../examples/proxy.delp")), "condOp(baja, leak)"),
        "[0.3, 1]"
    );
    let campaign = model(include_str!("../examples/campaign.delp"));
    assert_eq!(
        ["second", "third"].map(|op| ask(&campaign, &format!("condOp(baja, {op})"))),
        ["[0.7, 1]", "[0.3, 1]"]
    );
}

#[test]
fn a_conflict_is_minimal_and_can_be_replaced() {
    let inconsistent = model("a : 0.6.\nc : 0.5.\nb : 0.6.\noneOf(a, b).\na or c : 0.9. f @ c.");
    assert_eq!(
        ask(&inconsistent, "f"),
        "these formulas cannot all hold:\n    line 1: a : 0.6.\n    line 3: b : 0.6.\n    line 4: oneOf(a, b)."
    );
    let certain = given(&model(WORM), "govCybLab(baja) : 1.");
    assert!(
        ask(&certain, "isCap(baja, worm123)")
            .ends_with("line 4: govCybLab(baja) : [0.7, 0.9].\n    evidence: govCybLab(baja) : 1.")
    );
    let (revised, dropped) = certain.revised(&Context::default()).unwrap();
    assert_eq!((ask(&revised, "isCap(baja, worm123)"), dropped.len()), ("[0.7, 1]".to_owned(), 1));
    assert!(matches!(
        given(&model(WORM), "cooper(baja, krasnovia) : 1. not cooper(baja, krasnovia) : 1.")
            .revised(&Context::default()),
        Err(Error::Inconsistent(_))
    ));
}

#[test]
fn only_a_world_that_can_happen_may_not_be_contradictory() {
    let rules = "f @ a. ~f @ b. a : 0.5. b : 0.5.";
    assert!(ask(&model(rules), "f").contains("in the worlds where a, b"));
    assert_eq!(ask(&model(rules).tolerating_contradiction(), "f"), "[0, 1]");
    assert_eq!(ask(&model(&format!("{rules} a or b : 1.")), "f"), "[0.5, 0.5]");
    assert!(ask(&model("f. ~f."), "f").contains("contradict"));
}

#[test]
fn what_makes_no_sense_is_refused() {
    for (text, cause) in
        [("condOp(a, b).", "cannot be a fact"), ("seen(Baja) : 0.5.", "has a variable")]
    {
        assert!(Model::new(text.parse().unwrap()).unwrap_err().to_string().contains(cause));
    }
    let slip =
        model(WORM).given("govCybLab(bja) : 1.".parse::<Program>().unwrap().beliefs().to_vec());
    assert!(slip.unwrap_err().to_string().contains("is `govCybLab(baja)` meant?"));
}

#[test]
fn a_missing_observation_widens_a_range() {
    let range = |last| {
        let table = Observations::default().with("a", [Some(true); 9].into_iter().chain([last]));
        table.estimate(&["a".parse().unwrap()], 0.95).unwrap()[0].probability.to_string()
    };
    assert_eq!(
        [Some(true), Some(false), None].map(range),
        ["[0.6915, 1]", "[0.5549, 0.9975]", "[0.5549, 1]"]
    );
}

#[test]
fn it_is_an_attributor() {
    let rules = model("clue(X) @ origin(M, X). origin(old, east) : 0. condOp(X, incident) -< clue(X). ~condOp(Y, O) <- condOp(X, O), X != Y.").tolerating_contradiction();
    let inca = Inca::new("inca", rules, Inquiry::new(&Candidates::new(["east", "west"]).unwrap()))
        .unwrap();
    let report =
        |text, confidence| Indicator::new(kind::LITERAL, text).with_confidence(confidence).unwrap();
    let attribute =
        |indicator| inca.attribute(&Incident::from_iter([indicator]), &Context::default());
    let opinion = attribute(report("origin(new, west)", 0.8)).unwrap().unwrap();
    assert!((opinion.probabilities()[1] - 0.9).abs() < 1e-9, "{opinion:?}");
    assert!(attribute(report("origin(old, east)", 1.0)).is_err());
    testing::check(
        &inca.replacing_conflicts(),
        &[report("origin(old, east)", 1.0), report("origin(new, west)", 0.5), report("other", 1.0)],
    )
    .unwrap();
}

#[test]
fn stored_evidence_is_still_not_replaced() {
    let rules = given(
        &model("clue(X) @ seen(X). seen(east) : [0, 1]. condOp(X, incident) -< clue(X)."),
        "seen(east) : 0.",
    );
    let inquiry = Inquiry::new(&Candidates::new(["east", "west"]).unwrap());
    let inca = Inca::new("inca", rules, inquiry).unwrap().replacing_conflicts();
    let incident = Incident::from_iter([Indicator::new(kind::LITERAL, "seen(east)")]);
    for inca in [inca.store().unwrap().state().unwrap(), inca] {
        let error = inca.attribute(&incident, &Context::default()).unwrap_err().to_string();
        assert!(error.contains("evidence: seen(east) : 0."), "{error}");
    }
}
