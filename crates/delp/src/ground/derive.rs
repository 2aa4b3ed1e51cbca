//! Derives the literals of a predicate, bottom-up, when they are first needed.

use foldhash::HashSet;

use super::join::{Join, Key, Relations};
use super::tables::{CONSTANT, Pattern, Tables};
use crate::budget::{Budget, KEPT, Stop};

/// Which rules may be used. Annotations and default negation are ignored at both levels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Level {
    Strict,
    Any,
}

/// What has been derived so far. It only grows, and stays right if the budget ends a derivation.
#[derive(Clone, Debug, Default)]
pub(crate) struct Grounder {
    relations: [Relations; 2],
    complete: [HashSet<u32>; 2],
}

impl Grounder {
    pub(super) fn relations(&self, level: Level) -> &Relations {
        &self.relations[level as usize]
    }

    /// Every derivable literal of a signed predicate.
    pub(crate) fn all(
        &mut self,
        tables: &Tables,
        level: Level,
        predicate: u32,
        budget: &mut Budget,
    ) -> Result<&[Key], Stop> {
        self.derive(tables, level, predicate, budget)?;
        Ok(self.relations(level).all(predicate))
    }

    /// Every derivable literal that some rule with a body, or some presumption, concludes.
    pub(crate) fn conclusions(
        &mut self,
        tables: &Tables,
        budget: &mut Budget,
    ) -> Result<Vec<Key>, Stop> {
        let mut keys = Vec::new();
        for (clauses, predicate) in tables.concluding.iter().zip(0..) {
            if clauses
                .iter()
                .map(|&at| &tables.rules[at as usize])
                .any(|rule| !rule.is_strict || !rule.body.is_empty())
            {
                keys.extend_from_slice(self.all(tables, Level::Any, predicate, budget)?);
            }
        }
        Ok(keys)
    }

    /// The positive literals that facts and strict rules derive together with their complements.
    pub(crate) fn clashes(
        &mut self,
        tables: &Tables,
        budget: &mut Budget,
    ) -> Result<Vec<Key>, Stop> {
        let is_strict = |predicate: u32| {
            tables.concluding[predicate as usize]
                .iter()
                .any(|&at| tables.clauses[at as usize].is_strict)
        };
        let mut clashes = Vec::new();
        for positive in (0..tables.concluding.len() as u32)
            .step_by(2)
            .filter(|&p| is_strict(p) && is_strict(p + 1))
        {
            if !self.all(tables, Level::Strict, positive, budget)?.is_empty() {
                self.derive(tables, Level::Strict, positive + 1, budget)?;
                let relations = self.relations(Level::Strict);
                clashes.extend(
                    relations
                        .all(positive)
                        .iter()
                        .filter(|key| relations.contains(&complement(key)))
                        .cloned(),
                );
            }
        }
        Ok(clashes)
    }

    /// Semi-naive evaluation. Each clause runs once in full, those that it depends on first. From
    /// then on it runs only on each new literal of its body, which happens only in a recursion.
    pub(super) fn derive(
        &mut self,
        tables: &Tables,
        level: Level,
        predicate: u32,
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        if predicate == CONSTANT || self.complete[level as usize].contains(&predicate) {
            return Ok(());
        }
        let needed = self.needed(tables, level, predicate);
        let (mut fired, mut news) = (HashSet::default(), Vec::new());
        for &clause in needed.iter().flat_map(|&predicate| &tables.concluding[predicate as usize]) {
            if level == Level::Any || tables.clauses[clause as usize].is_strict {
                self.fire(tables, level, (clause, None), &mut news, budget)?;
                fired.extend((!tables.clauses[clause as usize].body.is_empty()).then_some(clause));
            }
            while let Some(key) = news.pop() {
                for (clause, position) in
                    tables.bodies.find(&key).filter(|(clause, _)| fired.contains(clause))
                {
                    let seed = (&tables.clauses[clause as usize].body[position as usize], &key[..]);
                    self.fire(tables, level, (clause, Some(seed)), &mut news, budget)?;
                }
            }
        }
        self.complete[level as usize].extend(needed);
        Ok(())
    }

    /// The incomplete predicates that `predicate` depends on, and itself, dependencies first.
    fn needed(&self, tables: &Tables, level: Level, predicate: u32) -> Vec<u32> {
        let (mut order, mut seen, mut pending) =
            (Vec::new(), HashSet::default(), vec![(predicate, false)]);
        while let Some((predicate, is_finished)) = pending.pop() {
            if is_finished {
                order.push(predicate);
            } else if !self.complete[level as usize].contains(&predicate) && seen.insert(predicate)
            {
                pending.push((predicate, true));
                let clauses = tables.concluding[predicate as usize]
                    .iter()
                    .map(|&at| &tables.clauses[at as usize]);
                let usable = clauses.filter(|clause| level == Level::Any || clause.is_strict);
                pending.extend(
                    usable
                        .flat_map(|clause| &clause.body)
                        .map(|pattern| (pattern.predicate, false)),
                );
            }
        }
        order
    }

    fn fire(
        &mut self,
        tables: &Tables,
        level: Level,
        (number, seed): (u32, Option<(&Pattern, &[u32])>),
        news: &mut Vec<Key>,
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        let (clause, relations, start) =
            (&tables.clauses[number as usize], self.relations(level), news.len());
        let mut found = HashSet::<Key>::default();
        let join = Join { tables, relations, clause, budget }.run(seed, &mut |binding, budget| {
            let is_new = |key: &Vec<u32>| !relations.contains(key) && !found.contains(&key[..]);
            let Some(key) = clause.head.key(binding).filter(is_new).map(Key::from) else {
                return Ok(());
            };
            found.insert(key.clone());
            news.push(key);
            budget.spend(KEPT + 10 * clause.head.slots.len())
        });
        join.map_err(|stop| grounding(stop, tables, number))?;
        news[start..].iter().for_each(|key| self.relations[level as usize].insert(key));
        Ok(())
    }
}

pub(super) fn grounding(stop: Stop, tables: &Tables, rule: u32) -> Stop {
    let rule = &tables.rules[rule as usize];
    let place = if rule.line == 0 { String::new() } else { format!(" of line {}", rule.line) };
    stop.during(|| format!("too many instances of the rule{place}: {rule}"))
}

pub(super) fn complement(key: &[u32]) -> Key {
    [key[0] ^ 1].into_iter().chain(key[1..].iter().copied()).collect()
}
