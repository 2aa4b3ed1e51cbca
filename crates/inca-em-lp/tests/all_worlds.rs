//! Bounds against the paper's linear program, with one variable for each world.
#![cfg(test)]

use delp::worlds::Variables;
use delp::{Formula, Program};
use good_lp::{Expression, ProblemVariables, Solution, SolverModel, variable};
use inca_em_lp::{Constraint, Context, Environment, Error, Model};
use proptest::collection::vec;
use proptest::prelude::*;

const EVENTS: usize = 6;

fn happens(formula: &Formula, variables: &Variables, world: usize) -> bool {
    variables
        .resolve(formula)
        .unwrap()
        .happens(&(0..variables.len()).map(|at| world >> at & 1).collect::<Vec<_>>())
}

/// `None` if the constraints are inconsistent.
fn least(constraints: &[Constraint], variables: &Variables, query: &Formula) -> Option<f64> {
    let mut problem = ProblemVariables::new();
    let masses = problem.add_vector(variable().min(0), 1 << variables.len());
    let sum = |test: &dyn Fn(usize) -> bool| {
        (0..masses.len())
            .filter(|&world| test(world))
            .map(|world| masses[world])
            .sum::<Expression>()
    };
    let objective = sum(&|world| happens(query, variables, world));
    let mut model = problem.minimise(&objective).using(good_lp::microlp).with(sum(&|_| true).eq(1));
    for constraint in constraints {
        model = match constraint {
            Constraint::Belief(belief) => {
                let total = sum(&|world| happens(&belief.formula, variables, world));
                model
                    .with(total.clone().geq(belief.probability.lower()))
                    .with(total.leq(belief.probability.upper()))
            }
            Constraint::OneOf { events, .. } => model.with(
                sum(&|world| {
                    events.iter().filter(|event| happens(event, variables, world)).count() > 1
                })
                .eq(0),
            ),
            _ => unreachable!(),
        };
    }
    Some(model.solve().ok()?.eval(objective))
}

fn formula() -> impl Strategy<Value = String> {
    "(not )?x[0-5]( (and|or) (not )?x[0-5]){0,5}"
}

/// Ranges around what a hidden distribution gives. `shift` moves the first, which may make a conflict.
fn model(count: std::ops::Range<usize>) -> impl Strategy<Value = Program> {
    let beliefs = vec((formula(), prop::sample::select(&[0.0, 0.0, 0.05, 0.2][..])), count);
    (
        beliefs,
        vec(0..1usize << EVENTS, 8),
        prop::sample::select(&[0.0, 0.0, 0.25][..]),
        any::<bool>(),
    )
        .prop_map(|(beliefs, worlds, shift, excludes)| {
            let events = "all @ x0 and x1 and x2 and x3 and x4 and x5.";
            let variables = Variables::events_of(&events.parse().unwrap());
            let lines = beliefs.iter().enumerate().map(|(at, (text, slack))| {
                let formula = text.parse().unwrap();
                let count = worlds
                    .iter()
                    .filter(|&&world| {
                        happens(
                            &formula,
                            &variables,
                            if excludes { world | (1 + world / 32) } else { world },
                        )
                    })
                    .count();
                let p = (count as f64 / 8.0 + if at == 0 { shift } else { 0.0 }).min(1.0);
                format!("{text} : [{}, {}].", (p - slack).max(0.0), (p + slack).min(1.0))
            });
            format!(
                "{events} {} {}",
                if excludes { "oneOf(x0, x1)." } else { "" },
                lines.collect::<Vec<_>>().join("\n")
            )
            .parse()
            .unwrap()
        })
}

fn agrees(program: &Program, query: &str) {
    let (environment, query): (_, Formula) =
        (Environment::new(program).unwrap(), query.parse().unwrap());
    let (constraints, variables) = (environment.constraints(), environment.variables());
    let lower = least(constraints, variables, &query);
    let found = match environment.interval(&query, &Context::default()) {
        Err(Error::Inconsistent(conflict)) => {
            assert!(least(&conflict, variables, &query).is_none());
            return (0..conflict.len()).for_each(|spared| {
                assert!(
                    least(
                        &[&conflict[..spared], &conflict[spared + 1..]].concat(),
                        variables,
                        &query
                    )
                    .is_some()
                )
            });
        }
        found => found.unwrap(),
    };
    let (lower, upper) = (
        lower.unwrap(),
        1.0 - least(constraints, variables, &Formula::Not(query.clone().into())).unwrap(),
    );
    assert!(
        found.is_exact()
            && (found.lower() - lower).abs() < 1e-6
            && (found.upper() - upper).abs() < 1e-6,
        "{found} for [{lower}, {upper}]"
    );
    for steps in [100, 3_000, 30_000] {
        let wider =
            environment.interval(&query, &Context::default().with_step_limit(steps)).unwrap();
        let slack = (lower - wider.lower(), wider.upper() - upper);
        assert!(
            slack.0.min(slack.1) > -1e-6 && (!wider.is_exact() || slack.0.max(slack.1) < 1e-6),
            "{wider} for [{lower}, {upper}]"
        );
    }
}

/// The distribution of an explanation gives the query the probability of its bound.
fn attains(program: Program, query: &str) {
    let model = Model::new(program.with_rules([format!("f @ {query}.").parse().unwrap()])).unwrap();
    let Ok(account) = model.explain(&"f".parse().unwrap(), &Context::default()) else { return };
    let (variables, distribution) = (model.environment().variables(), &account.lower.distribution);
    let mass = |(mass, scenario): &(f64, inca_em_lp::Scenario)| {
        let world = scenario
            .states
            .iter()
            .map(|(name, happens)| usize::from(!happens) << variables.position(name).unwrap())
            .sum();
        mass * f64::from(happens(&query.parse().unwrap(), variables, world))
    };
    assert!(
        distribution.is_empty()
            || (distribution.iter().map(mass).sum::<f64>() - account.interval.lower()).abs() < 1e-5
    );
    assert!(
        distribution.is_empty()
            == account.necessary.scenarios.iter().all(|scenario| scenario.states.is_empty())
            || account.interval.lower() == 0.0
    );
}

proptest! {
    #[test]
    fn few_formulas(program in model(1..12), query in formula()) {
        agrees(&program, &query);
        attains(program, &query);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]

    #[test]
    fn many_formulas(program in model(90..100), query in formula()) {
        agrees(&program, &query);
        attains(program, &query);
    }
}

#[test]
fn a_wide_formula_and_a_wide_query_cost_little() {
    let names: Vec<String> = (0..100).map(|at| format!("x{at}")).collect();
    let text = format!("oneOf({}). {} : 0.002.", names.join(", "), names.join(" : 0.002. "));
    let any = Environment::new(&text.parse().unwrap())
        .unwrap()
        .interval(&names.join(" or ").parse().unwrap(), &Context::default());
    assert_eq!(any.unwrap().to_string(), "[0.2, 0.2]");
}
