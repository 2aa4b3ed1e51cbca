//! Sound intervals from some of the worlds.

use std::collections::BinaryHeap;

use delp::Answer;
use delp::worlds::Diagrams;
use foldhash::HashSet;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::budget::DEFAULT_STEPS;
use crate::evidence::{Observed, pairs};
use crate::model::{Registered, interval};
use crate::network::Ranked;
use crate::{Context, Error, Interval};

/// The budget for compiling what one partial world leaves open, and what one whole world is charged.
const ATTEMPT: u64 = 200_000;
const WORLD: u64 = 2_000;
/// The most states that waiting partial worlds may hold between them.
const MAX_WAITING: usize = 50_000_000;

/// The probability of the worlds judged so far, and of each query's YES and NO among them.
struct Tally {
    all: f64,
    sides: Vec<[f64; 2]>,
}

impl Tally {
    fn intervals(&self, total: f64, exact: bool) -> Result<Vec<Interval>, Error> {
        self.sides
            .iter()
            .map(|sides| {
                interval(sides.map(|mass| if mass > 0.0 { mass / total } else { 0.0 }), exact)
            })
            .collect()
    }
}

impl Registered {
    /// Splits the worlds along the network's order, always going on from the likeliest part that is
    /// left. With `compiles`, a part is weighed whole as soon as it is small enough. What has not
    /// been judged when the budget ends counts against both bounds, so they are sound.
    pub(crate) fn visit(
        &self,
        observed: &Observed,
        compiles: bool,
        context: &Context,
    ) -> Result<Vec<Interval>, Error> {
        let network = &self.model.network;
        let order = network.relevant(&self.question.variables(), observed);
        let mut tally = Tally { all: 0.0, sides: vec![[0.0; 2]; self.count] };
        let (mut steps, mut depth) = (
            context.step_limit().unwrap_or(DEFAULT_STEPS),
            if compiles { order.len() / 8 } else { order.len() },
        );
        let (mut waiting, mut world) =
            (BinaryHeap::from([Ranked(1.0, Vec::<u32>::new())]), vec![0; observed.len()]);
        while steps > 0 && waiting.len() * depth < MAX_WAITING && is_in_time(context)? {
            let Some(Ranked(mut mass, mut states)) = waiting.pop() else { break };
            order
                .iter()
                .zip(&states)
                .for_each(|(&variable, &state)| world[variable] = state as usize);
            for &variable in order.iter().take(depth).skip(states.len()) {
                let row = network.row(variable, &world).iter().enumerate();
                let allowed = row.filter(|(state, p)| {
                    **p > 0.0 && observed[variable].is_none_or(|seen| seen == *state)
                });
                let mut options: Vec<_> =
                    allowed.map(|(state, p)| Ranked(mass * p, state as u32)).collect();
                options.sort();
                let Ranked(best, state) = options.pop().unwrap_or(Ranked(0.0, 0));
                waiting.extend(
                    options
                        .into_iter()
                        .map(|Ranked(mass, state)| Ranked(mass, [&states[..], &[state]].concat())),
                );
                (mass, world[variable]) = (best, state as usize);
                states.push(state);
                if mass == 0.0 {
                    break;
                }
            }
            let is_whole = states.len() == order.len();
            steps = steps.saturating_sub(if is_whole || mass == 0.0 { WORLD } else { ATTEMPT });
            let judged = if mass == 0.0 {
                Ok(())
            } else if is_whole {
                self.judge_world(&world, mass, &mut tally, context)
            } else {
                let mut known = observed.clone();
                order[..states.len()]
                    .iter()
                    .for_each(|&variable| known[variable] = Some(world[variable]));
                self.judge_part(&known, &mut tally, &context.clone().with_step_limit(ATTEMPT))
            };
            if let Err(Error::OverBudget(_)) = judged {
                (depth, steps) = (
                    (states.len() + 1 + depth / 4).min(order.len()),
                    if is_whole { 0 } else { steps },
                );
                waiting.push(Ranked(mass, states));
            } else {
                judged?;
            }
        }
        if waiting.is_empty() && tally.all == 0.0 {
            // Either that, or the probabilities have underflowed and nothing is known.
            network.possible(observed, context)?;
        }
        tally.intervals(
            tally.all + waiting.iter().map(|part| part.0).sum::<f64>(),
            waiting.is_empty() && tally.all > 0.0,
        )
    }

    pub(crate) fn sample(
        &self,
        observed: &Observed,
        draws: usize,
        seed: u64,
        context: &Context,
    ) -> Result<Vec<Interval>, Error> {
        let (network, mut rng) = (&self.model.network, Xoshiro256PlusPlus::seed_from_u64(seed));
        let total = network.possible(observed, context)?.exp();
        let (mut tally, mut judged) =
            (Tally { all: 0.0, sides: vec![[0.0; 2]; self.count] }, HashSet::default());
        for _ in 0..draws {
            let (mut world, mut mass) = (vec![0; observed.len()], 1.0);
            for variable in 0..world.len() {
                let (row, mut left) = (network.row(variable, &world), rng.random::<f64>());
                let state = row
                    .iter()
                    .position(|p| {
                        left -= p;
                        left < 0.0
                    })
                    .unwrap_or(0);
                world[variable] = observed[variable].unwrap_or(state);
                mass *= row[world[variable]];
            }
            if !is_in_time(context)? || judged.len() * world.len() > MAX_WAITING {
                break;
            } else if mass > 0.0 && judged.insert(world.clone()) {
                self.judge_world(&world, mass, &mut tally, context)?;
            }
        }
        tally.intervals(total, tally.all > total * (1.0 - 1e-12))
    }

    fn judge_world(
        &self,
        world: &[usize],
        mass: f64,
        tally: &mut Tally,
        context: &Context,
    ) -> Result<(), Error> {
        let whole = context.clone().with_step_limit(DEFAULT_STEPS);
        let answers = match self.question.answers_in(world, self.model.network.variables(), &whole)
        {
            Err(Error::Contradiction { .. }) if self.model.tolerates_contradiction => Vec::new(),
            answers => answers?,
        };
        tally.all += mass;
        for ([yes, no], answer) in tally.sides.iter_mut().zip(answers) {
            *yes += mass * f64::from(answer == Answer::Yes);
            *no += mass * f64::from(answer == Answer::No);
        }
        Ok(())
    }

    fn judge_part(
        &self,
        known: &Observed,
        tally: &mut Tally,
        context: &Context,
    ) -> Result<(), Error> {
        let mut diagrams =
            Diagrams::new(self.model.network.variables(), &self.question.variables(), context)
                .given(&pairs(known));
        let compiled = self.question.compile(&mut diagrams)?;
        let masses = self.weigh(&diagrams, &compiled, known, context)?;
        tally.all += masses.all.exp();
        tally
            .sides
            .iter_mut()
            .flatten()
            .zip(masses.sides.iter().flatten())
            .for_each(|(sum, log)| *sum += log.exp());
        Ok(())
    }
}

/// The end of the time is no error here, but cancellation is.
fn is_in_time(context: &Context) -> Result<bool, Error> {
    match context.check() {
        Err(attrib_core::Error::Cancelled) => Err(Error::Cancelled),
        checked => Ok(checked.is_ok()),
    }
}
