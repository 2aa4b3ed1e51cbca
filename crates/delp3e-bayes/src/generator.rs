//! Random problems, made as in the paper's evaluation.

use delp::{Formula, Literal, Program, Rule};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::{Error, Model, Network};

const LEVELS: usize = 3;
const MAX_PARENTS: usize = 4;

/// Generates a program in levels, a network with at most as many edges as variables, and annotations.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Generator {
    /// The number of events.
    pub variables: usize,
    /// About how many clauses the program has.
    pub rules: usize,
    /// Each row of a table gives one outcome a probability from α to 1, so a higher α means less entropy.
    pub alpha: f64,
}

impl Generator {
    /// A generator with the paper's 120 clauses.
    pub fn new(variables: usize, alpha: f64) -> Self {
        Self { variables, rules: 120, alpha }
    }

    /// A model, and the literals of its top level as queries. A quarter of the clauses are facts and
    /// presumptions. Each literal above them has two rules, and a defeater with one more condition.
    /// Each clause is annotated with an event, its negation or `true`.
    ///
    /// # Errors
    /// Unless α is between 0 and 1, there are 1 to 100,000 variables and at most as many rules.
    pub fn generate(&self, seed: u64) -> Result<(Model, Vec<Literal>), Error> {
        if !(0.0..=1.0).contains(&self.alpha)
            || !(1..=100_000).contains(&self.variables)
            || self.rules > 100_000
        {
            return Err(Error::Invalid(
                "α must be between 0 and 1, with 1 to 100,000 variables and at most as many rules"
                    .to_owned(),
            ));
        }
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let events: Vec<String> = (0..self.variables).map(|n| format!("e{n}")).collect();
        let mut parents = vec![Vec::new(); events.len()];
        for _ in 0..rng.random_range(events.len() / 2..=events.len()) {
            let [a, b] = [(); 2].map(|()| rng.random_range(0..events.len()));
            let own: &mut Vec<&str> = &mut parents[a.max(b)];
            own.extend(
                (a != b && own.len() < MAX_PARENTS && !own.contains(&&*events[a.min(b)]))
                    .then_some(&*events[a.min(b)]),
            );
        }
        let mut network = Network::default();
        for (event, parents) in events.iter().zip(&parents) {
            let row = |_| match (rng.random_range(self.alpha..=1.0), rng.random()) {
                (p, true) => [p, 1.0 - p],
                (p, false) => [1.0 - p, p],
            };
            network = network.with_variable(
                event,
                ["true", "false"],
                parents,
                &(0..1 << parents.len()).flat_map(row).collect::<Vec<_>>(),
            )?;
        }

        let level = |level: usize, count: usize| {
            (0..count.max(2))
                .map(|n| Literal::new(&format!("l{level}_{n}"), []))
                .collect::<Vec<_>>()
        };
        let basics = level(0, self.rules / 4);
        let given = |(at, literal): (usize, &Literal)| {
            if at % 2 == 0 {
                Rule::fact(literal.clone())
            } else {
                Rule::presumption(literal.clone())
            }
        };
        let (mut rules, mut below) =
            (basics.iter().enumerate().map(given).collect::<Vec<_>>(), basics.clone());
        for height in 1..=LEVELS {
            let literals = level(height, self.rules / 4 / LEVELS);
            for literal in &literals {
                let [first, second] = [(); 2].map(|()| {
                    let count = rng.random_range(1..=2);
                    below.sample(&mut rng, count).cloned().collect::<Vec<_>>()
                });
                let exception = first.iter().chain(basics.choose(&mut rng)).cloned();
                rules.push(Rule::defeasible(literal.complement(), exception));
                rules.extend([first, second].map(|body| Rule::defeasible(literal.clone(), body)));
            }
            below = literals;
        }
        let annotate = |rule: Rule| match events
            .get(rng.random_range(0..=events.len()))
            .map(|event| Literal::new(event, []))
        {
            Some(event) => rule.with_annotation(Formula::event(&if rng.random() {
                event.complement()
            } else {
                event
            })),
            None => rule,
        };
        Ok((Model::new(rules.into_iter().map(annotate).collect::<Program>(), network)?, below))
    }
}
