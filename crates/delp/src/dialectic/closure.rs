//! What follows from some literals and defeasible rules, by the strict rules.

use super::{Dialectic, Set, Worlds};
use crate::budget::{KEPT, Stop};
use crate::ground::{Lit, Slice};

/// For each literal, the worlds in which it is derived. Changes are undone in time proportional to
/// their number, so a closure costs only what it reaches.
pub(super) struct Closure<W: Worlds> {
    pub(super) values: Vec<W::Set>,
    /// Each change, with the value before it. It is also the queue of literals to follow up.
    trail: Vec<(Lit, W::Set)>,
    followed: usize,
}

/// What a closure reads besides itself.
struct Rules<'a, W: Worlds> {
    slice: &'a Slice,
    holds: &'a [W::Set],
    worlds: &'a mut W,
}

impl<W: Worlds> Closure<W> {
    pub(super) fn new(literals: usize) -> Self {
        Self { values: vec![W::NONE; literals], trail: Vec::new(), followed: 0 }
    }

    fn add(&mut self, lit: Lit, within: W::Set, worlds: &mut W) {
        let before = self.values[lit];
        self.values[lit] = worlds.or(before, within);
        if self.values[lit] != before {
            self.trail.push((lit, before));
        }
    }

    #[inline]
    fn fire(&mut self, number: usize, start: W::Set, rules: &mut Rules<'_, W>) {
        let rule = &rules.slice.rules[number];
        if self.values[rule.head] != W::ALL {
            let start = rules.worlds.and(start, rules.holds[number]);
            let within = rule
                .body
                .iter()
                .fold(start, |within, &lit| rules.worlds.and(within, self.values[lit]));
            self.add(rule.head, within, rules.worlds);
        }
    }

    fn follow_strict_rules(&mut self, rules: &mut Rules<'_, W>) -> Result<(), Stop> {
        while let Some(&(lit, _)) = self.trail.get(self.followed) {
            self.followed += 1;
            let uses = rules.slice.strict_uses.get(lit).map_or(&[][..], Vec::as_slice);
            rules.worlds.budget().spend(1 + uses.len())?;
            uses.iter().for_each(|&rule| self.fire(rule, W::ALL, rules));
        }
        Ok(())
    }

    /// `defeasible` runs from the conclusion down, and a presumption fires in the worlds `presumed`.
    fn saturate(
        &mut self,
        defeasible: &[usize],
        presumed: W::Set,
        rules: &mut Rules<'_, W>,
    ) -> Result<(), Stop> {
        self.follow_strict_rules(rules)?;
        loop {
            let before = self.trail.len();
            rules.worlds.budget().spend(defeasible.len())?;
            for &number in defeasible.iter().rev() {
                self.fire(
                    number,
                    if rules.slice.rules[number].is_presumption() { presumed } else { W::ALL },
                    rules,
                );
                self.follow_strict_rules(rules)?;
            }
            if self.trail.len() == before {
                return Ok(());
            }
        }
    }

    /// The literals that have changed, perhaps more than once each.
    pub(super) fn reached(&self) -> impl Iterator<Item = Lit> + use<'_, W> {
        self.trail.iter().map(|(lit, _)| *lit)
    }

    fn undo(&mut self) {
        self.trail.drain(..).rev().for_each(|(lit, before)| self.values[lit] = before);
        self.followed = 0;
    }
}

impl crate::ground::GroundRule {
    pub(super) fn is_presumption(&self) -> bool {
        !self.is_strict && self.body.is_empty() && self.assumed.is_empty()
    }
}

impl<W: Worlds> Dialectic<'_, W> {
    /// Makes what the facts and strict rules derive the start of every later closure.
    pub(super) fn derive_strictly(&mut self) -> Result<(), Stop> {
        let mut rules = Rules { slice: self.slice, holds: &self.holds, worlds: self.worlds };
        for (number, _) in self
            .slice
            .rules
            .iter()
            .enumerate()
            .filter(|(_, rule)| rule.is_strict && rule.body.is_empty())
        {
            self.from_facts.fire(number, W::ALL, &mut rules);
        }
        self.from_facts.follow_strict_rules(&mut rules)?;
        self.from_facts.trail.clear();
        self.from_facts.followed = 0;
        Ok(())
    }

    /// For each literal, the worlds in which all rules together derive it.
    pub(super) fn derive_everything(&mut self) -> Result<Vec<W::Set>, Stop> {
        let slice = self.slice;
        // The grounder keeps only rules whose bodies can be derived.
        if self.holds.iter().all(|&holds| holds == W::ALL) {
            return Ok(vec![W::ALL; slice.literal_count()]);
        }
        let defeasible: Vec<usize> =
            (0..slice.rules.len()).filter(|&rule| !slice.rules[rule].is_strict).collect();
        self.from_facts.saturate(
            &defeasible,
            W::ALL,
            &mut Rules { slice, holds: &self.holds, worlds: self.worlds },
        )?;
        let values = self.from_facts.values.clone();
        self.from_facts.undo();
        Ok(values)
    }

    /// The worlds in which the facts and strict rules derive a literal.
    pub(crate) fn strictly(&self, lit: Lit) -> W::Set {
        self.from_facts.values[lit]
    }

    /// Looks at what Π derives together with some literals and some rules.
    pub(super) fn with_facts<T>(
        &mut self,
        literals: &[Lit],
        set: Set,
        look: impl FnOnce(&Closure<W>, &mut W) -> T,
    ) -> Result<T, Stop> {
        let mut rules = Rules { slice: self.slice, holds: &self.holds, worlds: self.worlds };
        literals.iter().for_each(|&lit| self.from_facts.add(lit, W::ALL, rules.worlds));
        self.from_facts.saturate(&self.sets.rules(set).collect::<Vec<_>>(), W::ALL, &mut rules)?;
        let seen = look(&self.from_facts, self.worlds);
        self.from_facts.undo();
        Ok(seen)
    }

    /// The worlds in which `literals`, the strict rules and `set` derive `goal`, without the facts.
    /// A presumption needs the literal `truth`.
    pub(super) fn activates(
        &mut self,
        literals: &[Lit],
        set: Set,
        goal: Lit,
        truth: Lit,
    ) -> Result<W::Set, Stop> {
        let mut rules = Rules { slice: self.slice, holds: &self.holds, worlds: self.worlds };
        literals.iter().for_each(|&lit| self.from_nothing.add(lit, W::ALL, rules.worlds));
        let presumed = self.from_nothing.values[truth];
        self.from_nothing.saturate(
            &self.sets.rules(set).collect::<Vec<_>>(),
            presumed,
            &mut rules,
        )?;
        let derived = self.from_nothing.values[goal];
        self.from_nothing.undo();
        Ok(derived)
    }

    /// The worlds in which Π with these literals and rules derives a literal and its complement.
    pub(super) fn contradicts(&mut self, literals: &[Lit], set: Set) -> Result<W::Set, Stop> {
        self.with_facts(literals, set, |closure, worlds| {
            closure.reached().fold(W::NONE, |found, lit| {
                let both = worlds.and(closure.values[lit], closure.values[lit ^ 1]);
                worlds.or(found, both)
            })
        })
    }

    /// The worlds in which Π with these rules is not contradictory.
    pub(super) fn consistent(&mut self, set: Set) -> Result<W::Set, Stop> {
        if let Some(&known) = self.consistency.get(&set) {
            return Ok(known);
        }
        self.spend(KEPT / 3)?;
        let contradictory = self.contradicts(&[], set)?;
        let consistent = self.worlds.minus(W::ALL, contradictory);
        self.consistency.insert(set, consistent);
        Ok(consistent)
    }
}
