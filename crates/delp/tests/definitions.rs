//! The reasoner against a brute force of the definitions, in one world and in all at once.
#![cfg(test)]

mod support;

use delp::worlds::{Annotated, Diagrams, Variables};
use delp::{Answer, Context, Error, Extent, Literal, Program, Reasoner, Tree};
use proptest::collection::vec;
use proptest::prelude::*;
use support::{ATOMS, cases, name};

fn literals() -> Vec<Literal> {
    (0..2 * ATOMS).map(|literal| name(literal).parse().unwrap()).collect()
}

/// The brute force knows every atom.
fn known(answer: Answer) -> Answer {
    if answer == Answer::Unknown { Answer::Undecided } else { answer }
}

fn is_marked_rightly(tree: &Tree) -> bool {
    tree.undefeated != tree.defeaters.iter().any(|defeater| defeater.undefeated)
        && tree.defeaters.iter().all(is_marked_rightly)
}

const ANNOTATIONS: [&str; 8] =
    ["true", "true", "x", "not x", "y", "z=low", "z!=high and y", "x or z=mid"];

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1500))]

    #[test]
    fn answers_and_trees_follow_the_definitions(case in cases()) {
        let program: Program = case.text(|_| String::new()).parse()?;
        let program: Program = program.to_string().parse()?;
        let Some(expected) = case.answers(u32::MAX) else {
            let is_refused = matches!(Reasoner::new(&program), Err(Error::Contradiction { .. }));
            prop_assert!(is_refused);
            return Ok(());
        };
        let (reasoner, context) = (Reasoner::new(&program)?, Context::default());
        let together: Vec<Answer> = reasoner.answers(&literals(), &context)?.into_iter().map(known).collect();
        prop_assert_eq!(&together, &expected, "{}", program);
        for ((query, expected), extent) in literals().iter().zip(expected).zip([Extent::Decisive, Extent::Complete].repeat(ATOMS)) {
            let verdict = reasoner.explain(query, extent, &context)?;
            prop_assert_eq!(known(verdict.answer), expected, "{} in\n{}", query, program);
            prop_assert!(verdict.trees.iter().all(is_marked_rightly));
            let stands = |tree: &Tree| tree.undefeated && tree.argument.steps()[0].head() == query;
            prop_assert_eq!(verdict.trees.iter().any(stands), expected == Answer::Yes);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(500))]

    #[test]
    fn all_worlds_at_once_agree_with_each_by_itself(case in cases(), chosen in vec(0..ANNOTATIONS.len(), 12), query in 0..6usize) {
        let program: Program = case.text(|at| format!("@ {}", ANNOTATIONS[chosen[at]])).parse()?;
        let (mut variables, context) = (Variables::default(), Context::default());
        variables.add_events(&"x and y".parse()?);
        variables.add("z", ["low", "mid", "high"])?;
        let question = Annotated::new(&program)?.question(&literals()[query..=query], &variables, &context)?;
        let mut diagrams = Diagrams::new(&variables, &question.variables(), &context);
        let compiled = question.compile(&mut diagrams)?;
        for world in (0..12).map(|n| [n % 2, n / 2 % 2, n / 4]) {
            let holds = |at: &usize| variables.resolve(&ANNOTATIONS[chosen[*at]].parse().unwrap()).unwrap().happens(&world);
            let expected = case.answers((0..case.clauses.len()).filter(holds).fold(0, |mask, at| mask | 1 << at)).map(|all| all[query]);
            let has = |set| diagrams.contains(set, &world);
            let found = [has(compiled.warrants[0].yes), has(compiled.warrants[0].no), has(compiled.contradictory)];
            prop_assert_eq!(found, [expected == Some(Answer::Yes), expected == Some(Answer::No), expected.is_none()], "{:?}\n{}", world, program);
            prop_assert_eq!(question.answers_in(&world, &variables, &context).ok().map(|all| known(all[0])), expected);
        }
    }
}
