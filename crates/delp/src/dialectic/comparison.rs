//! Which of two arguments is preferred.

use std::rc::Rc;

use foldhash::HashMap;

use super::{Dialectic, Set, Where, Worlds};
use crate::budget::{KEPT, Stop};
use crate::ground::Lit;
use crate::{Argument, Criterion};

/// An argument's rules and claim.
type Claimed = (Set, Lit);

impl<W: Worlds> Dialectic<'_, W> {
    /// The worlds in which `a` is preferred, and those in which `b` is.
    pub(super) fn compare(&mut self, a: Claimed, b: Claimed) -> Result<(W::Set, W::Set), Stop> {
        self.spend(8)?;
        let (first, second) = match &self.settings.criterion {
            Criterion::Specificity => return self.compare_specificity(a, b),
            Criterion::Presumptions => {
                match (self.presumes_all_of(b.0, a.0), self.presumes_all_of(a.0, b.0)) {
                    (true, true) => return self.compare_specificity(a, b),
                    unequal => unequal,
                }
            }
            Criterion::Priorities => {
                let (a, b) = (self.ranks(a.0)?, self.ranks(b.0)?);
                let outranks = |x: &[Vec<bool>; 2], y: &[Vec<bool>; 2]| {
                    x[0].iter().zip(&y[1]).any(|(x, y)| *x && *y)
                };
                (outranks(&a, &b), outranks(&b, &a))
            }
            Criterion::Custom(preference) => {
                self.spend(KEPT * (self.sets.len(a.0) + self.sets.len(b.0)))?;
                let [a, b] = [a, b].map(|(set, claim)| {
                    let rules =
                        self.sets.rules(set).filter_map(|rule| self.slice.instances(rule).next());
                    Argument::new(self.slice.literal(claim), rules.collect())
                });
                (preference.prefers(&a, &b), preference.prefers(&b, &a))
            }
        };
        let everywhere = |holds| if holds { W::ALL } else { W::NONE };
        Ok((everywhere(first && !second), everywhere(second && !first)))
    }

    /// Whether every presumption of `other` is in `set`.
    fn presumes_all_of(&self, set: Set, other: Set) -> bool {
        let mut own = self.sets.rules(set);
        self.sets
            .rules(other)
            .filter(|&rule| self.slice.rules[rule].is_presumption())
            .all(|rule| own.any(|own| own == rule))
    }

    /// For each priority, whether the set has its stronger rule, and whether it has its weaker.
    fn ranks(&mut self, set: Set) -> Result<Rc<[Vec<bool>; 2]>, Stop> {
        let priorities = &self.settings.priorities;
        self.spend(priorities.len())?;
        if let Some(known) = self.ranks.get(&set) {
            return Ok(known.clone());
        }
        self.spend(self.sets.len(set) * (KEPT + 10 * priorities.len()))?;
        let rules: Vec<_> =
            self.sets.rules(set).flat_map(|rule| self.slice.instances(rule)).collect();
        let ranks = [0, 1].map(|side| {
            priorities.iter().map(|p| rules.iter().any(|rule| p[side].names(rule))).collect()
        });
        Ok(self.ranks.entry(set).or_insert(Rc::new(ranks)).clone())
    }

    fn compare_specificity(&mut self, a: Claimed, b: Claimed) -> Result<(W::Set, W::Set), Stop> {
        let (first, second) = (self.at_least_as_specific(a, b)?, self.at_least_as_specific(b, a)?);
        Ok((self.worlds.minus(first, second), self.worlds.minus(second, first)))
    }

    /// The worlds in which every non-trivial activation set of `a` activates `b`.
    fn at_least_as_specific(&mut self, a: Claimed, (set, claim): Claimed) -> Result<W::Set, Stop> {
        let mut holds = W::ALL;
        for (literals, within) in self.activations(a)?.iter() {
            let activated = self.activates(literals, set, claim, self.truth())?;
            let refuted = self.worlds.minus(*within, activated);
            holds = self.worlds.minus(holds, refuted);
            if holds == W::NONE {
                break;
            }
        }
        Ok(holds)
    }

    /// The literal past the slice's own that stands for the fact `true`.
    fn truth(&self) -> Lit {
        self.slice.literal_count()
    }

    /// Enough of an argument's non-trivial activation sets to decide specificity: the cuts through
    /// its derivations, found by replacing a literal with the body of a rule for it.
    ///
    /// A literal that owes nothing to the argument's own rules is never replaced. What strictly
    /// derives it activates at least as much, so it can refute nothing more.
    fn activations(&mut self, (set, claim): Claimed) -> Result<Where<Vec<Lit>, W>, Stop> {
        if let Some(known) = self.activations.get(&(set, claim)) {
            return Ok(known.clone());
        }
        let explain = |stop: Stop, dialectic: &Self| {
            stop.during(|| {
                format!(
                    "too many activation sets of an argument for {}",
                    dialectic.slice.literal(claim)
                )
            })
        };
        let mut activations = Vec::new();
        for (literals, mut within) in self.cuts(set, claim).map_err(|stop| explain(stop, self))? {
            let trivial = self.activates(&literals, Set::EMPTY, claim, self.truth())?;
            within = self.worlds.minus(within, trivial);
            for &lit in literals.iter().filter(|&&lit| lit < self.slice.literal_count()) {
                let derivable = self.derivable(lit)?;
                within = self.worlds.and(within, derivable);
            }
            activations.extend((within != W::NONE).then_some((literals, within)));
        }
        // The deepest cuts are the likeliest to refute.
        activations.reverse();
        Ok(self.activations.entry((set, claim)).or_insert(activations.into()).clone())
    }

    fn cuts(&mut self, set: Set, claim: Lit) -> Result<Vec<(Vec<Lit>, W::Set)>, Stop> {
        let (replacements, slice) = (self.dependents(set)?, self.slice);
        let mut cuts = vec![(vec![claim], W::ALL)];
        let (mut places, mut pending) = (HashMap::from_iter([(vec![claim], 0)]), vec![0]);
        while let Some(at) = pending.pop() {
            let (literals, within) = cuts[at].clone();
            for (&lit, &number) in literals
                .iter()
                .flat_map(|lit| replacements.get(lit).into_iter().flatten().map(move |r| (lit, r)))
            {
                let rule = &slice.rules[number];
                let truth = rule.is_presumption().then_some(self.truth());
                let mut next: Vec<Lit> = literals
                    .iter()
                    .filter(|&&other| other != lit)
                    .chain(&rule.body)
                    .copied()
                    .chain(truth)
                    .collect();
                next.sort_unstable();
                next.dedup();
                self.spend(KEPT / 4 + 4 * next.len())?;
                let within = self.worlds.and(within, self.holds[number]);
                let place = *places.entry(next).or_insert_with_key(|next| {
                    cuts.push((next.clone(), W::NONE));
                    cuts.len() - 1
                });
                let wider = self.worlds.or(cuts[place].1, within);
                pending.extend(
                    (std::mem::replace(&mut cuts[place].1, wider) != wider).then_some(place),
                );
            }
        }
        Ok(cuts)
    }

    /// For each literal that can rest on a set's rules, the rules that conclude it so: the set's own,
    /// and strict rules with such a literal in their body.
    fn dependents(&mut self, set: Set) -> Result<Rc<HashMap<Lit, Vec<usize>>>, Stop> {
        if let Some(known) = self.dependents.get(&set) {
            return Ok(known.clone());
        }
        let (slice, uses_presumptions) =
            (self.slice, matches!(self.settings.criterion, Criterion::Specificity));
        let mut pending: Vec<usize> = self
            .sets
            .rules(set)
            .filter(|&rule| uses_presumptions || !slice.rules[rule].is_presumption())
            .collect();
        let mut dependents: HashMap<Lit, Vec<usize>> = HashMap::default();
        while let Some(rule) = pending.pop() {
            self.spend(KEPT / 3)?;
            let head = slice.rules[rule].head;
            let own = dependents.entry(head).or_default();
            pending.extend(if own.is_empty() { &slice.strict_uses[head][..] } else { &[] });
            own.extend((!own.contains(&rule)).then_some(rule));
        }
        Ok(self.dependents.entry(set).or_insert(Rc::new(dependents)).clone())
    }

    /// The worlds in which a literal has any derivation.
    pub(super) fn derivable(&mut self, lit: Lit) -> Result<W::Set, Stop> {
        if self.derivable.is_empty() {
            self.derivable = self.derive_everything()?;
        }
        Ok(self.derivable[lit])
    }
}
