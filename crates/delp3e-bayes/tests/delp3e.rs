//! Networks and intervals against sums over every world, and the errors.
#![cfg(test)]

use attrib_core::{Attributor, Candidates, Incident, Indicator, testing};
use delp::{Answer, Inquiry, Literal, Program, Reasoner, Rule};
use delp3e_bayes::{
    Context, Delp3e, Error, Evidence, Generator, Interval, Method, Model, Network, quality,
};
use proptest::collection::vec;
use proptest::prelude::*;

const SIZES: [usize; 5] = [2, 3, 2, 2, 3];

/// A network with zeros in its tables, and the probability of each of its worlds.
fn networks() -> impl Strategy<Value = (Network, Vec<(Vec<usize>, f64)>)> {
    (vec(any::<bool>(), 25), vec(0..4u8, 72)).prop_map(|(edges, numbers)| {
        let (mut network, mut worlds) = (Network::default(), vec![(Vec::new(), 1.0)]);
        for (at, &size) in SIZES.iter().enumerate() {
            let parents: Vec<usize> = (0..at).filter(|parent| edges[5 * at + parent]).collect();
            let row = |row: usize| {
                let weights: Vec<f64> = (0..size)
                    .map(|s| {
                        f64::from(numbers[(at * 7 + row * size + s) % 72])
                            + f64::from(s == row % size)
                    })
                    .collect();
                weights
                    .iter()
                    .map(|weight| weight / weights.iter().sum::<f64>())
                    .collect::<Vec<_>>()
            };
            let table: Vec<f64> =
                (0..parents.iter().map(|&parent| SIZES[parent]).product()).flat_map(row).collect();
            let names: Vec<String> = parents.iter().map(|parent| format!("v{parent}")).collect();
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            network = network
                .with_variable(
                    &format!("v{at}"),
                    (0..size).map(|s| format!("s{s}")),
                    &names,
                    &table,
                )
                .unwrap();
            let extend = |(world, p): &(Vec<usize>, f64)| {
                let chances =
                    row(parents.iter().fold(0, |row, &parent| row * SIZES[parent] + world[parent]));
                chances
                    .into_iter()
                    .enumerate()
                    .map(|(state, q)| ([&world[..], &[state]].concat(), p * q))
                    .collect::<Vec<_>>()
            };
            worlds = worlds.iter().flat_map(extend).collect();
        }
        (network, worlds)
    })
}

fn programs() -> impl Strategy<Value = Program> {
    let clause = r"(~?[ab] -< (true|[abfg]|[abfg], ~?[abfg])|[fg]|~?[ab] <- [abf], [fg])( @ (not )?v[0-4]=s[01]( (and|or) v[0-4]=s[01])?)?\.";
    vec(clause, 4..12).prop_map(|clauses| {
        format!("f -< true. g @ v1!=s0. {}", clauses.join(" ")).parse().unwrap()
    })
}

fn close(a: f64, b: f64) -> bool {
    (a - b).abs() < 1e-9
}

proptest! {
    #[test]
    fn posteriors_and_scenarios_are_those_of_the_joint((network, mut worlds) in networks(), seen in 0..5usize, asked in 0..5usize) {
        let (evidence, context) = (Evidence::default().with(&format!("v{seen}"), "s1"), Context::default());
        worlds.retain(|(world, p)| world[seen] == 1 && *p > 0.0);
        let (total, posterior) = (worlds.iter().map(|w| w.1).sum::<f64>(), network.posterior(&format!("v{asked}"), &evidence, &context));
        prop_assert_eq!(posterior.is_err(), worlds.is_empty());
        for (state, p) in posterior.iter().flatten().enumerate() {
            prop_assert!(close(*p, worlds.iter().filter(|w| w.0[asked] == state).map(|w| w.1).sum::<f64>() / total));
        }
        worlds.sort_by(|a, b| b.1.total_cmp(&a.1));
        let scenarios = network.most_probable(6, &evidence, &context).unwrap_or_default();
        prop_assert_eq!(scenarios.len(), worlds.len().min(6));
        prop_assert!(scenarios.iter().zip(&worlds).all(|(scenario, (_, p))| close(scenario.probability, p / total)));
    }

    #[test]
    fn intervals_agree_with_delp_world_by_world((network, mut worlds) in networks(), program in programs(), seen in 0..5usize, steps in 1..30_000u64) {
        let (evidence, context) = (Evidence::default().with(&format!("v{seen}"), "s0"), Context::default());
        let query: Literal = "a".parse()?;
        worlds.retain(|(world, p)| world[seen] == 0 && *p > 0.0);
        let answer = |world: &[usize]| {
            let holds = |rule: &&Rule| rule.annotation().is_none_or(|f| network.variables().resolve(f).unwrap().happens(world));
            let plain = program.rules().iter().filter(holds).map(|rule| rule.clone().with_annotation(delp::Formula::True));
            Reasoner::new(&plain.collect()).ok().map(|reasoner| reasoner.answer(&query, &context).unwrap())
        };
        let answers: Vec<_> = worlds.iter().map(|(world, p)| (answer(world), *p)).collect();
        let share = |wanted| answers.iter().filter(|a| a.0 == Some(wanted)).map(|a| a.1).sum::<f64>() / answers.iter().map(|a| a.1).sum::<f64>();
        let (model, queries) = (Model::new(program.clone(), network.clone())?, [query.clone()]);
        let strict = model.intervals(&queries, &evidence, Method::Compile, &context);
        prop_assert_eq!(matches!(strict, Err(Error::Contradiction { .. })), answers.iter().any(|a| a.0.is_none()));

        let model = model.tolerating_contradiction();
        let (lower, upper, small) = (share(Answer::Yes), 1.0 - share(Answer::No), context.clone().with_step_limit(steps));
        let sample = Method::Sample { draws: 20, seed: steps };
        for (method, context) in [(Method::Compile, &context), (Method::Enumerate, &context), (Method::Compile, &small), (Method::Enumerate, &small), (sample, &context)] {
            let found = model.intervals(&queries, &evidence, method, context)?[0];
            prop_assert!(found.is_exact() || method == sample || context.step_limit().is_some());
            prop_assert!(found.lower() < lower + 1e-9 && upper < found.upper() + 1e-9, "{method:?} {found} {lower} {upper}");
            prop_assert!(!found.is_exact() || (close(found.lower(), lower) && close(found.upper(), upper)), "{method:?} {found}");
        }
        let account = model.register(&queries, &context)?.explain(0, &evidence, &context)?;
        prop_assert!(close(account.interval.lower(), lower) && account.cases_for.is_empty() == (lower == 0.0));
        prop_assert!(account.cases_for.iter().all(|case| case.verdict.answer == Answer::Yes));
        prop_assert!(account.sufficient.iter().all(|events| events.probability < lower + 1e-9));
    }
}

fn ask(model: &Model, query: &str, evidence: &Evidence) -> Result<Interval, Error> {
    Ok(model.intervals(&[query.parse()?], evidence, Method::Compile, &Context::default())?[0])
}

#[test]
fn the_papers_example() {
    let worlds = [
        (&[true, true][..], 0.25),
        (&[true, false], 0.2),
        (&[false, true], 0.05),
        (&[false, false], 0.5),
    ];
    let model = Model::new(
        "l1 @ a and not b. l2 @ b. ~l1 @ b.".parse().unwrap(),
        Network::from_worlds(&["a", "b"], &worlds).unwrap(),
    )
    .unwrap();
    assert_eq!(ask(&model, "l1", &Evidence::default()).unwrap().to_string(), "[0.2, 0.7]");
    let context = Context::default();
    let account = model.explain(&"l1".parse().unwrap(), &Evidence::default(), &context).unwrap();
    assert_eq!(account.sufficient[0].to_string(), "a, not b");
    assert!(close(account.cases_against[0].scenario.probability, 0.25));
    // Knowing b tells NO from the rest, so it tells all of its own entropy.
    assert!(
        account
            .worth_observing
            .iter()
            .any(|own| own.name == "b"
                && close(own.bits, -0.3 * 0.3f64.log2() - 0.7 * 0.7f64.log2()))
    );
    let without =
        model.what_if(|program| program.without_rules(|rule| rule.head().is_negated())).unwrap();
    assert_eq!(ask(&without, "l1", &Evidence::default()).unwrap().to_string(), "[0.2, 1]");
}

#[test]
fn partial_worlds_close_in_on_the_exact_interval() {
    let mut generator = Generator::new(30, 0.9);
    generator.is_dense = true;
    let (model, queries) = generator.generate(3).unwrap();
    let with = |context: &Context| {
        model.intervals(&queries, &Evidence::default(), Method::Compile, context).unwrap()
    };
    let (exact, rough) =
        (with(&Context::default()), with(&Context::default().with_step_limit(150_000)));
    assert!(exact.iter().all(|one| one.is_exact()) && !rough.iter().all(|one| one.is_exact()));
    for (rough, exact) in rough.into_iter().zip(exact) {
        assert!(
            rough.lower() <= exact.lower() + 1e-12
                && exact.upper() <= rough.upper() + 1e-12
                && quality(rough, exact) <= 1.0
        );
    }
}

#[test]
fn each_fault_shows_its_cause() {
    let variables =
        "variable A { type discrete [2] {a, b}; }\nvariable B { type discrete[2] {\"c d\" <5}; }\n";
    let bif = |tables: &str| format!("{variables}{tables}").parse::<Network>();
    let sound =
        "probability (A) { table 1 0; } probability (B | A) { (a) 1, 0; default 0.5, 0.5; }";
    let model = |text: &str| Model::new(text.parse()?, bif(sound)?);
    for (error, cause) in [
        (
            bif("probability (A | B) { default 1 0; } probability (B | A) { default 1 0; }").err(),
            "cycle through",
        ),
        (
            bif("probability (A) { table 0.5 0.4; }").err(),
            "line 3, column 19: the probabilities [0.5, 0.4]",
        ),
        (bif("probability (B | A) { (b) 1 0; }").err(), "the row (a) is missing"),
        (model("x.\ny @ a=a.").err(), "line 2: there is no variable `a`; is `A` meant?"),
        (model("y @ A.").err(), "needs a state"),
        (model("e : [0.1, 0.2].").err(), "InCA"),
        (
            ask(
                &model("y.").unwrap(),
                "y",
                &Evidence::default().with("A", "a").with_assignment("B=<5"),
            )
            .err(),
            "probability 0 to B=<5",
        ),
        (
            ask(&model("y @ A=a. ~y @ e. e : 0.5.").unwrap(), "y", &Evidence::default()).err(),
            "in the worlds where A=a, e",
        ),
    ] {
        assert!(
            error.as_ref().is_some_and(|error| error.to_string().contains(cause)),
            "{cause}: {error:?}"
        );
    }
    assert!(ask(&model("y @ A=b. ~y.").unwrap(), "y", &Evidence::default()).is_ok());
}

#[test]
fn it_conforms_as_an_attributor_and_weighs_a_doubted_report() {
    let program =
        "condOp(a, incident) -< true @ hint. ~condOp(a, incident) -< true @ not hint. hint : 0.5."
            .parse()
            .unwrap();
    let inquiry = Inquiry::new(&Candidates::new(["a", "b"]).unwrap());
    let attributor =
        Delp3e::new("bayes", Model::new(program, Network::default()).unwrap(), inquiry).unwrap();
    let hint = Indicator::new("literal", "hint");
    testing::check(&attributor, &[hint.clone(), Indicator::new("hint", "true")]).unwrap();
    let restored: Delp3e = attributor.store().unwrap().state().unwrap();
    let opinion = restored.attribute(
        &Incident::from_iter([hint.with_confidence(0.75).unwrap()]),
        &Context::default(),
    );
    assert!(close(opinion.unwrap().unwrap().probabilities()[0], 0.8));
}
