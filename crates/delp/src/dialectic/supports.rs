//! The arguments for a literal.

use foldhash::HashMap;

use super::{Dialectic, Set, Where, Worlds};
use crate::budget::Stop;
use crate::ground::Lit;

/// Sets of rules, each with the worlds in which it derives some literal and no subset does.
type Minimal<W> = Vec<(Set, <W as Worlds>::Set)>;

impl<W: Worlds> Dialectic<'_, W> {
    /// The minimal sets of defeasible rules that derive `claim` and contradict neither Π nor their
    /// own assumptions.
    pub(crate) fn arguments(&mut self, claim: Lit) -> Result<Where<Set, W>, Stop> {
        if let Some(known) = &self.arguments[claim] {
            return Ok(known.clone());
        }
        let mut arguments = Vec::new();
        for &(set, derives) in self.supports(claim)?.iter() {
            let consistent = self.consistent(set)?;
            let mut within = self.worlds.and(derives, consistent);
            let assumed = self.assumptions(set);
            if !assumed.is_empty() {
                within = self.with_facts(&[], set, |closure, worlds| {
                    assumed
                        .iter()
                        .fold(within, |within, &lit| worlds.minus(within, closure.values[lit]))
                })?;
            }
            arguments.extend((within != W::NONE).then_some((set, within)));
        }
        Ok(self.arguments[claim].insert(arguments.into()).clone())
    }

    /// The literals under `not` in a set's rules.
    pub(super) fn assumptions(&self, set: Set) -> Vec<Lit> {
        self.sets.rules(set).flat_map(|rule| &self.slice.rules[rule].assumed).copied().collect()
    }

    /// The minimal sets that derive `goal`, consistent or not, as a fixpoint over all under it.
    pub(super) fn supports(&mut self, goal: Lit) -> Result<Where<Set, W>, Stop> {
        if let Some(known) = &self.supports[goal] {
            return Ok(known.clone());
        }
        let (order, is_cyclic) = self.unsupported_under(goal);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &lit in &order {
                let improved = self.improve(lit).map_err(|stop| {
                    stop.during(|| format!("too many arguments for {}", self.slice.literal(lit)))
                })?;
                changed |= improved && is_cyclic;
            }
        }
        Ok(self.supports[goal].clone().unwrap_or_default())
    }

    /// The literals without supports yet that `goal` rests on, deepest first, and whether some rest
    /// on one another.
    fn unsupported_under(&self, goal: Lit) -> (Vec<Lit>, bool) {
        let (mut order, mut finished, mut is_cyclic) = (Vec::new(), HashMap::default(), false);
        let mut pending = vec![(goal, false)];
        while let Some((lit, is_leaving)) = pending.pop() {
            if is_leaving {
                finished.insert(lit, true);
                order.push(lit);
            } else if let Some(is_finished) = finished.get(&lit) {
                is_cyclic |= !is_finished;
            } else {
                finished.insert(lit, false);
                pending.push((lit, true));
                let rules =
                    self.slice.concluding[lit].iter().filter(|_| self.strictly(lit) != W::ALL);
                let below = rules.flat_map(|&rule| &self.slice.rules[rule].body);
                pending.extend(
                    below.filter(|&&lit| self.supports[lit].is_none()).map(|&lit| (lit, false)),
                );
            }
        }
        (order, is_cyclic)
    }

    /// Adds what a literal's rules make of their bodies' present supports. Returns whether that is news.
    fn improve(&mut self, lit: Lit) -> Result<bool, Stop> {
        let mut found: Minimal<W> = self.supports[lit].as_deref().unwrap_or_default().to_vec();
        let mut improved = self.insert(&mut found, Set::EMPTY, self.strictly(lit))?;
        let slice = self.slice;
        for &number in if self.strictly(lit) == W::ALL { &[][..] } else { &slice.concluding[lit] } {
            let rule = &slice.rules[number];
            let mut partial: Minimal<W> = vec![(Set::EMPTY, self.holds[number])];
            for &below in &rule.body {
                let (options, mut next) =
                    (self.supports[below].clone().unwrap_or_default(), Vec::new());
                for (&(a, a_within), &(b, b_within)) in
                    partial.iter().flat_map(|a| options.iter().map(move |b| (a, b)))
                {
                    let (union, within) = (
                        self.sets.union(a, b, self.worlds.budget())?,
                        self.worlds.and(a_within, b_within),
                    );
                    // With nothing added on one side, the other is minimal already.
                    if matches!(partial[..], [(Set::EMPTY, _)])
                        || matches!(options[..], [(Set::EMPTY, _)])
                    {
                        next.extend((within != W::NONE).then_some((union, within)));
                    } else {
                        self.insert(&mut next, union, within)?;
                    }
                }
                partial = next;
            }
            let own = if rule.is_strict { Set::EMPTY } else { self.sets.single(number) };
            for (set, within) in partial {
                let set = self.sets.union(own, set, self.worlds.budget())?;
                improved |= self.insert(&mut found, set, within)?;
            }
        }
        self.spend(8 * found.len())?;
        self.supports[lit] = Some(found.into());
        Ok(improved)
    }

    /// Adds a set in the worlds where no subset serves, and takes those worlds from its supersets.
    fn insert(
        &mut self,
        list: &mut Minimal<W>,
        set: Set,
        mut within: W::Set,
    ) -> Result<bool, Stop> {
        for &(other, other_within) in list.iter() {
            if within != W::NONE && self.sets.is_subset(other, set, self.worlds.budget())? {
                within = self.worlds.minus(within, other_within);
            }
        }
        if within == W::NONE {
            return Ok(false);
        }
        let mut merged = within;
        for (other, other_within) in list.iter_mut() {
            if *other == set {
                merged = self.worlds.or(within, std::mem::replace(other_within, W::NONE));
            } else if self.sets.is_subset(set, *other, self.worlds.budget())? {
                *other_within = self.worlds.minus(*other_within, within);
            }
        }
        list.retain(|(_, within)| *within != W::NONE);
        list.push((set, merged));
        Ok(true)
    }
}
