//! Why an interval is what it is.

use std::fmt;

use delp::Verdict;
use delp::worlds::WorldSet;
use serde::Serialize;

use crate::budget::Budget;
use crate::model::{Registered, interval};
use crate::trellis::{Plan, Trellis};
use crate::{Context, Error, Evidence, Interval, Scenario};

const SCENARIOS: usize = 3;
/// How many likely scenarios are pared down to sufficient events.
const PARED: usize = 20;
/// In a network up to this size every variable is weighed as one to observe; in a larger one, only
/// those that the answer depends on directly.
const SMALL_NETWORK: usize = 24;

/// An interval with its reasons. It displays as text.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Account {
    /// The interval.
    pub interval: Interval,
    /// Its width: the probability that the arguments decide nothing.
    pub undecided: f64,
    /// The likeliest scenarios that warrant the query.
    pub cases_for: Vec<Case>,
    /// The likeliest that warrant its complement.
    pub cases_against: Vec<Case>,
    /// Some minimal sets of events that warrant the query whatever else happens, given the evidence.
    pub sufficient: Vec<Scenario>,
    /// What to find out, the most telling first.
    pub worth_observing: Vec<Prospect>,
}

/// What observing one variable would do.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Prospect {
    /// The variable.
    pub name: String,
    /// The bits that it would tell of the answer.
    pub bits: f64,
}

/// A scenario with the dialectic in it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Case {
    /// The states of the variables that the answer depends on.
    pub scenario: Scenario,
    /// The answer there, with its trees.
    pub verdict: Verdict,
}

impl crate::Model {
    /// Explains the interval of a ground literal.
    ///
    /// # Errors
    /// As [`Registered::explain`].
    pub fn explain(
        &self,
        query: &delp::Literal,
        evidence: &Evidence,
        context: &Context,
    ) -> Result<Account, Error> {
        self.register(std::slice::from_ref(query), context)?.explain(0, evidence, context)
    }
}

impl Registered {
    /// Explains the interval of the query at this position.
    ///
    /// # Errors
    /// As [`intervals`](Self::intervals), and if there is no such query or no exact answer within the budget.
    pub fn explain(
        &mut self,
        query: usize,
        evidence: &Evidence,
        context: &Context,
    ) -> Result<Account, Error> {
        self.intervals(evidence, context)?
            .get(query)
            .ok_or_else(|| Error::Invalid(format!("there is no query {query}")))?;
        let (mut diagrams, compiled) = self
            .compiled
            .take()
            .ok_or_else(|| Error::OverBudget("only an exact answer can be explained".to_owned()))?;
        diagrams.renew(context);
        let account = self.account(
            query,
            [compiled.warrants[query].yes, compiled.warrants[query].no],
            &mut diagrams,
            evidence,
            context,
        );
        self.compiled = Some((diagrams, compiled));
        account
    }

    fn account(
        &self,
        query: usize,
        sides: [WorldSet; 2],
        diagrams: &mut delp::worlds::Diagrams,
        evidence: &Evidence,
        context: &Context,
    ) -> Result<Account, Error> {
        let (network, mut budget) = (&self.model.network, Budget::new(context));
        let (variables, support) = (network.variables(), diagrams.support(&sides));
        let observed = evidence.resolve(variables)?;
        let mut trellises = |decided: &[usize]| {
            let plan = Plan::new(network, decided, &observed, &mut budget)?;
            let [yes, no, all] = [sides[0], sides[1], WorldSet::ALL]
                .map(|set| plan.trellis(diagrams, set, &mut budget));
            Ok::<_, Error>([yes?, no?, all?])
        };
        let [yes, no, all] = trellises(&support)?;
        let shares = [&yes, &no].map(|side| (side.log_mass - all.log_mass).exp());
        let wider =
            (variables.len() <= SMALL_NETWORK).then(|| trellises(diagrams.order())).transpose()?;
        let marginals =
            wider.as_ref().map_or([&yes, &no, &all], <[_; 3]>::each_ref).map(Trellis::marginals);

        let unobserved = |states: &[(usize, usize)]| {
            states.iter().copied().filter(|&(at, _)| observed[at].is_none()).collect::<Vec<_>>()
        };
        let cases = |side: &Trellis, share: f64| {
            let case = |(probability, states): (f64, Vec<(usize, usize)>)| {
                let verdict = self.question.explain_in(
                    query,
                    &self.world(&states, &observed),
                    variables,
                    context,
                )?;
                Ok(Case {
                    scenario: Scenario::new(share * probability, &unobserved(&states), variables),
                    verdict,
                })
            };
            side.best(SCENARIOS).into_iter().map(case).collect::<Result<Vec<_>, Error>>()
        };
        let (cases_for, cases_against) = (cases(&yes, shares[0])?, cases(&no, shares[1])?);

        let seen = crate::evidence::pairs(&observed)
            .into_iter()
            .map(|(variable, state)| delp::worlds::Event::Is(variable, state));
        let unseen = diagrams
            .of(&delp::worlds::Event::Not(Box::new(delp::worlds::Event::And(seen.collect()))))?;
        let enough = diagrams.union(sides[0], unseen)?;
        let mut sufficient: Vec<Scenario> = Vec::new();
        for (_, states) in yes.best(PARED) {
            let states =
                unobserved(&diagrams.sufficient_states(enough, &self.world(&states, &observed))?);
            let mut known = observed.clone();
            states.iter().for_each(|&(variable, state)| known[variable] = Some(state));
            let scenario = Scenario::new(
                (network.possible(&known, context)? - all.log_mass).exp(),
                &states,
                variables,
            );
            sufficient.extend(
                sufficient.iter().all(|other| other.states != scenario.states).then_some(scenario),
            );
        }
        sufficient.sort_by(|a, b| b.probability.total_cmp(&a.probability));

        let information = |variable: usize| {
            let bits = (0..variables.states(variable).len()).map(|state| {
                let [yes, no, all] = marginals
                    .each_ref()
                    .map(|each| each.get(&(variable, state)).copied().unwrap_or(0.0));
                let (yes, no) = (yes * shares[0], no * shares[1]);
                let answers = [
                    (yes, shares[0]),
                    (no, shares[1]),
                    (all - yes - no, 1.0 - shares[0] - shares[1]),
                ];
                answers
                    .iter()
                    .filter(|(joint, share)| *joint > 1e-12 && *share > 1e-12)
                    .map(|(joint, share)| joint * (joint / (all * share)).log2())
                    .sum::<f64>()
            });
            Prospect { name: variables.name(variable).to_owned(), bits: bits.sum() }
        };
        let mut worth_observing: Vec<Prospect> =
            (0..variables.len()).map(information).filter(|prospect| prospect.bits > 1e-9).collect();
        worth_observing.sort_by(|a, b| b.bits.total_cmp(&a.bits));
        let interval = interval(shares, true)?;
        Ok(Account {
            interval,
            undecided: interval.upper() - interval.lower(),
            cases_for,
            cases_against,
            sufficient,
            worth_observing,
        })
    }
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (yes, no) = (self.interval.lower(), 1.0 - self.interval.upper());
        writeln!(
            f,
            "Warranted with probability {yes:.3}, refuted with {no:.3}, and undecided with {:.3}.",
            self.undecided
        )?;
        let chance = |p: f64| if p < 0.001 { format!("{p:.1e}") } else { format!("{p:.3}") };
        for (side, cases) in [("for", &self.cases_for), ("against", &self.cases_against)] {
            for (at, Case { scenario, verdict }) in cases.iter().enumerate() {
                if at == 0 {
                    writeln!(f, "\nThe likeliest scenarios {side}:")?;
                }
                writeln!(f, "  {}  {scenario}", chance(scenario.probability))?;
                let trees = verdict
                    .trees
                    .iter()
                    .filter(|tree| at == 0 && tree.undefeated)
                    .map(ToString::to_string);
                trees
                    .collect::<String>()
                    .lines()
                    .try_for_each(|line| writeln!(f, "         {line}"))?;
            }
        }
        for (at, scenario) in self.sufficient.iter().take(5).enumerate() {
            writeln!(
                f,
                "{}  {}  {scenario}",
                if at == 0 { "\nEnough to warrant it:\n" } else { "" },
                chance(scenario.probability)
            )?;
        }
        for (at, Prospect { name, bits }) in self.worth_observing.iter().take(3).enumerate() {
            writeln!(
                f,
                "{}  {bits:.3} bits  {name}",
                if at == 0 { "\nMost worth observing:\n" } else { "" }
            )?;
        }
        Ok(())
    }
}
