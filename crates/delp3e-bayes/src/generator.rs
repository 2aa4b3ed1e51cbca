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
    /// Gives every literal of every level two rules and a defeater, which the paper does not. The
    /// dialectical trees of some queries are then too large for an exact answer.
    pub is_dense: bool,
}

impl Generator {
    /// A generator with the paper's 120 clauses.
    pub fn new(variables: usize, alpha: f64) -> Self {
        Self { variables, rules: 120, alpha, is_dense: false }
    }

    /// A model, and the literals of its top level as queries. A quarter of the clauses are facts and
    /// presumptions. Three levels of literals have one or two rules each. The rest are trees of
    /// defeaters under the top level's rules, each with one more condition than its parent. Each clause is annotated with an event, its negation or `true`.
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

        let (rules, queries) = self.rules(&mut rng);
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
        Ok((Model::new(rules.into_iter().map(annotate).collect::<Program>(), network)?, queries))
    }

    fn rules(&self, rng: &mut Xoshiro256PlusPlus) -> (Vec<Rule>, Vec<Literal>) {
        let named = |level: usize, number: usize| Literal::new(&format!("l{level}_{number}"), []);
        let basic = |number: usize| [Rule::fact, Rule::presumption][number % 2](named(0, number));
        let (basics, width) = ((self.rules / 4).max(2), (self.rules / 4 / LEVELS).max(2));
        let mut rules: Vec<Rule> = (0..basics).map(basic).collect();
        let mut below: Vec<Literal> = (0..basics).map(|number| named(0, number)).collect();
        let mut attackable = Vec::new();
        for level in 1..=LEVELS {
            for number in 0..width {
                for variant in 0..if self.is_dense || number % 2 == 0 { 2 } else { 1 } {
                    let count = rng.random_range(1..=2);
                    let body: Vec<Literal> = below.sample(rng, count).cloned().collect();
                    if self.is_dense && variant == 0 {
                        let exception =
                            body.iter().cloned().chain([named(0, rng.random_range(0..basics))]);
                        rules.push(Rule::defeasible(named(level, number).complement(), exception));
                    }
                    rules.push(Rule::defeasible(named(level, number), body.clone()));
                    attackable.extend(
                        (level == LEVELS && !self.is_dense).then(|| (named(level, number), body)),
                    );
                }
            }
            below = (0..width).map(|number| named(level, number)).collect();
        }
        while rules.len() + 2 <= self.rules
            && let Some((head, body)) = attackable.choose(rng).cloned()
        {
            let condition = basic(rules.len());
            let defeater = (head.complement(), [body, vec![condition.head().clone()]].concat());
            rules.extend([condition, Rule::defeasible(defeater.0.clone(), defeater.1.clone())]);
            attackable.push(defeater);
        }
        (rules, below)
    }
}
