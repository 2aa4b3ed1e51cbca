//! Which arguments defeat which.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::{Dialectic, Set, Where, Worlds};
use crate::budget::{KEPT, Stop};
use crate::ground::Lit;

/// An argument, with the worlds in which it defeats another. It can be proper at one point of
/// attack and blocking at another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Defeater<S> {
    pub(crate) set: Set,
    pub(crate) claim: Lit,
    /// The literal that it attacks, or whose absence the other assumes.
    pub(crate) point: Lit,
    pub(crate) proper: S,
    pub(crate) blocking: S,
}

/// Defeaters in the order found, each argument once.
struct Found<S> {
    places: HashMap<(Set, Lit), usize>,
    list: Vec<Defeater<S>>,
}

impl<W: Worlds> Dialectic<'_, W> {
    /// The defeaters of any argument with these rules: its sub-arguments, and so its defeaters, do
    /// not depend on its claim.
    pub(crate) fn defeaters(&mut self, target: Set) -> Result<Rc<[Defeater<W::Set>]>, Stop> {
        if let Some(known) = self.defeaters.get(&target) {
            return Ok(known.clone());
        }
        let mut found = Found { places: HashMap::default(), list: Vec::new() };
        let mut points: Vec<Lit> =
            self.with_facts(&[], target, |closure, _| closure.reached().collect())?;
        points.sort_unstable();
        points.dedup();
        for point in points {
            self.attack_at(target, point, &mut found)?;
        }
        for point in self.assumptions(target) {
            for &(set, within) in self.arguments(point)?.iter() {
                self.record(
                    &mut found,
                    Defeater { set, claim: point, point, proper: within, blocking: W::NONE },
                );
            }
        }
        // One set of rules often attacks under many claims. In a line those differ only in kind.
        let mut kinds: HashMap<Set, Vec<(W::Set, W::Set)>> = HashMap::default();
        found.list.retain(|defeater| {
            let (seen, kind) =
                (kinds.entry(defeater.set).or_default(), (defeater.proper, defeater.blocking));
            let is_new = !seen.contains(&kind);
            seen.extend(is_new.then_some(kind));
            is_new
        });
        self.spend(KEPT + KEPT / 5 * found.list.len())?;
        Ok(self.defeaters.entry(target).or_insert(found.list.into()).clone())
    }

    fn attack_at(
        &mut self,
        target: Set,
        point: Lit,
        found: &mut Found<W::Set>,
    ) -> Result<(), Stop> {
        let conflicts = self.conflicts(point)?;
        if conflicts.is_empty() {
            return Ok(());
        }
        // A subset of an argument is consistent wherever that is, so minimal supports are enough.
        for &(part, is_part) in self.supports(point)?.iter() {
            if !self.sets.is_subset(part, target, self.worlds.budget())? {
                continue;
            }
            for &(claim, conflicting) in conflicts.iter() {
                let conflicting = self.worlds.and(conflicting, is_part);
                for &(set, exists) in self.arguments(claim)?.iter() {
                    let attacks = self.worlds.and(conflicting, exists);
                    if attacks != W::NONE {
                        let (better, worse) = self.compare((set, claim), (part, point))?;
                        let (proper, no_worse) =
                            (self.worlds.and(attacks, better), self.worlds.minus(attacks, worse));
                        let blocking = self.worlds.minus(no_worse, better);
                        self.record(found, Defeater { set, claim, point, proper, blocking });
                    }
                }
            }
        }
        Ok(())
    }

    fn record(&mut self, found: &mut Found<W::Set>, new: Defeater<W::Set>) {
        if new.proper == W::NONE && new.blocking == W::NONE {
            return;
        }
        let place = *found.places.entry((new.set, new.claim)).or_insert(found.list.len());
        match found.list.get_mut(place) {
            Some(old) => {
                old.proper = self.worlds.or(old.proper, new.proper);
                old.blocking = self.worlds.or(old.blocking, new.blocking);
            }
            None => found.list.push(new),
        }
    }

    /// The literals that contradict Π together with `point`, its complement first.
    fn conflicts(&mut self, point: Lit) -> Result<Where<Lit, W>, Stop> {
        if let Some(known) = &self.conflicts[point] {
            return Ok(known.clone());
        }
        // In such a contradiction, one side rests on `point`, and the other literal lies under either side.
        let slice = self.slice;
        let above = self.reach(vec![point], |lit| {
            slice.strict_uses[lit].iter().map(|&rule| slice.rules[rule].head)
        })?;
        let sides = above
            .into_iter()
            .filter(|lit| !slice.concluding[lit ^ 1].is_empty())
            .flat_map(|lit| [lit ^ 1, lit]);
        let suspects = self.reach(sides.collect(), |lit| {
            let strict = slice.concluding[lit]
                .iter()
                .map(|&rule| &slice.rules[rule])
                .filter(|rule| rule.is_strict);
            strict.flat_map(|rule| rule.body.iter().copied())
        })?;
        let mut conflicts = Vec::new();
        for other in suspects.into_iter().filter(|&other| other != point) {
            let within = self.contradicts(&[point, other], Set::EMPTY)?;
            conflicts.extend((within != W::NONE).then_some((other, within)));
        }
        self.spend(8 * conflicts.len())?;
        Ok(self.conflicts[point].insert(conflicts.into()).clone())
    }

    /// Breadth-first search that stops at what Π derives in every world.
    fn reach<I: Iterator<Item = Lit>>(
        &mut self,
        start: Vec<Lit>,
        next: impl Fn(Lit) -> I,
    ) -> Result<Vec<Lit>, Stop> {
        let mut seen = HashSet::default();
        let mut is_new =
            |dialectic: &Self, lit: Lit| dialectic.strictly(lit) != W::ALL && seen.insert(lit);
        let mut reached: Vec<Lit> = start.into_iter().filter(|&lit| is_new(self, lit)).collect();
        let mut at = 0;
        while let Some(&lit) = reached.get(at) {
            let mut steps = 1;
            reached.extend(next(lit).inspect(|_| steps += 1).filter(|&lit| is_new(self, lit)));
            self.spend(steps)?;
            at += 1;
        }
        Ok(reached)
    }
}
