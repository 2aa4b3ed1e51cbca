//! The ground rules that can affect some goals.

use std::sync::Arc;

use foldhash::HashMap;

use super::derive::{Grounder, Level, complement, grounding};
use super::join::{Join, Key};
use super::tables::{CONSTANT, Interner, Pattern, Tables};
use crate::budget::{Budget, KEPT, Stop};
use crate::{Literal, Rule};

/// A literal of a slice. Its complement is `lit ^ 1`.
pub(crate) type Lit = usize;

/// A program is a set, so equal instances are one rule, wherever they come from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GroundRule {
    pub(crate) head: Lit,
    /// Both are sorted, without repeats.
    pub(crate) body: Vec<Lit>,
    pub(crate) assumed: Vec<Lit>,
    pub(crate) is_strict: bool,
}

/// A rule of the program, with its variables' values.
type Origin = (u32, Vec<Option<u32>>);

/// Rules are numbered as they are met on the way down from the goals.
#[derive(Debug)]
pub(crate) struct Slice {
    pub(crate) tables: Arc<Tables>,
    /// The positive literals.
    atoms: Interner<Key>,
    pub(crate) rules: Vec<GroundRule>,
    /// For each rule, the program's rules that it is an instance of.
    origins: Vec<Vec<Origin>>,
    /// For each literal, the rules that conclude it, and the strict rules that have it in their body.
    pub(crate) concluding: Vec<Vec<usize>>,
    pub(crate) strict_uses: Vec<Vec<usize>>,
}

struct Builder<'a> {
    slice: Slice,
    tables: &'a Tables,
    grounder: &'a mut Grounder,
    level: Level,
    numbers: HashMap<GroundRule, usize>,
    queued: Vec<bool>,
    pending: std::collections::VecDeque<Lit>,
}

impl Slice {
    /// Closes the goals under three steps: the rules for a literal; its complement; and what it
    /// strictly leads to, since that may be contradicted. At [`Level::Strict`], only the first.
    pub(crate) fn new(
        tables: &Arc<Tables>,
        grounder: &mut Grounder,
        level: Level,
        goals: &[Key],
        budget: &mut Budget,
    ) -> Result<Self, Stop> {
        let slice = Self {
            tables: tables.clone(),
            atoms: Interner::default(),
            rules: Vec::new(),
            origins: Vec::new(),
            concluding: Vec::new(),
            strict_uses: Vec::new(),
        };
        let mut builder = Builder {
            slice,
            tables,
            grounder,
            level,
            numbers: HashMap::default(),
            queued: Vec::new(),
            pending: [].into(),
        };
        for goal in goals {
            builder.include(goal);
            builder.include(&complement(goal));
        }
        while let Some(lit) = builder.pending.pop_front() {
            let key = builder.slice.key(lit);
            // Nothing can contradict a plain fact, nor can it take part in a conflict that others do not start.
            if !builder.add_rules_for(&key, budget)? && level == Level::Any {
                builder.include(&complement(&key));
                if !builder.slice.concluding[lit].is_empty() {
                    builder.add_consequences(&key, budget)?;
                }
            }
        }
        Ok(builder.slice)
    }

    pub(crate) fn literal_count(&self) -> usize {
        self.concluding.len()
    }

    pub(crate) fn lit(&self, key: &[u32]) -> Option<Lit> {
        let negated = key[0] as usize % 2;
        let atom =
            if negated == 1 { self.atoms.get(&complement(key)[..]) } else { self.atoms.get(key) };
        Some(2 * atom? as usize + negated)
    }

    fn key(&self, lit: Lit) -> Key {
        let atom = &self.atoms.values[lit / 2];
        if lit % 2 == 1 { complement(atom) } else { atom.clone() }
    }

    pub(crate) fn literal(&self, lit: Lit) -> Literal {
        self.tables.literal(&self.key(lit))
    }

    /// A ground rule as each of the program's rules that give it.
    pub(crate) fn instances(&self, rule: usize) -> impl Iterator<Item = Rule> {
        let instance = |(source, values): &Origin| {
            self.tables.rules[*source as usize].instance(&self.tables.bindings(*source, values))
        };
        self.origins[rule].iter().map(instance)
    }

    /// The program's rules that give a ground rule.
    #[cfg(feature = "worlds")]
    pub(crate) fn sources(&self, rule: usize) -> impl Iterator<Item = &Rule> {
        self.origins[rule].iter().map(|(source, _)| &self.tables.rules[*source as usize])
    }
}

impl Builder<'_> {
    fn include(&mut self, key: &[u32]) -> Lit {
        let lit = self.slice.lit(key).unwrap_or_else(|| {
            let atom =
                self.slice.atoms.add(if key[0] % 2 == 1 { complement(key) } else { key.into() })
                    as usize;
            self.slice.concluding.resize(2 * atom + 2, Vec::new());
            self.slice.strict_uses.resize(2 * atom + 2, Vec::new());
            self.queued.resize(2 * atom + 2, false);
            2 * atom + key[0] as usize % 2
        });
        if !std::mem::replace(&mut self.queued[lit], true) {
            self.pending.push_back(lit);
        }
        lit
    }

    /// A pattern that is not ground, as under `not`, stands for all its derivable instances.
    fn include_all(
        &mut self,
        patterns: &[Pattern],
        binding: &[Option<u32>],
        budget: &mut Budget,
    ) -> Result<Vec<Lit>, Stop> {
        let mut lits = Vec::new();
        for pattern in patterns.iter().filter(|pattern| pattern.predicate != CONSTANT) {
            if let Some(key) = pattern.key(binding) {
                lits.push(self.include(&key));
                continue;
            }
            self.grounder.derive(self.tables, self.level, pattern.predicate, budget)?;
            let candidates =
                self.grounder.relations(self.level).candidates(pattern, binding).to_vec();
            budget.spend(10 * candidates.len())?;
            let instances =
                candidates.iter().filter(|key| pattern.bind(key, &mut binding.to_vec()));
            lits.extend(instances.map(|key| self.include(key)));
        }
        lits.sort_unstable();
        lits.dedup();
        Ok(lits)
    }

    /// The bindings of a clause under which `pattern`, one of its own, is `key`.
    fn instances(
        &mut self,
        number: u32,
        pattern: &Pattern,
        key: &[u32],
        budget: &mut Budget,
    ) -> Result<Vec<Vec<Option<u32>>>, Stop> {
        let (tables, clause) = (self.tables, &self.tables.clauses[number as usize]);
        for needed in &clause.body {
            self.grounder.derive(tables, self.level, needed.predicate, budget)?;
        }
        let (relations, mut found) = (self.grounder.relations(self.level), Vec::new());
        let join = Join { tables, relations, clause, budget }.run(
            Some((pattern, key)),
            &mut |binding, budget| {
                found.push(binding.to_vec());
                budget.spend(KEPT / 4 + binding.len())
            },
        );
        join.map(|()| found).map_err(|stop| grounding(stop, tables, number))
    }

    /// Returns whether the literal is a fact in every world.
    fn add_rules_for(&mut self, key: &[u32], budget: &mut Budget) -> Result<bool, Stop> {
        let mut is_fact = false;
        for (number, _) in self.tables.heads.find(key) {
            let (clause, source) =
                (&self.tables.clauses[number as usize], &self.tables.rules[number as usize]);
            if self.level == Level::Strict && !clause.is_strict {
                continue;
            }
            for binding in self.instances(number, &clause.head, key, budget)? {
                budget
                    .spend(2 * KEPT + 10 * clause.body.len())
                    .map_err(|stop| grounding(stop, self.tables, number))?;
                let body = self.include_all(&clause.body, &binding, budget)?;
                let assumed = self.include_all(&clause.assumed, &binding, budget)?;
                is_fact |= clause.is_strict && body.is_empty() && source.annotation.is_none();
                let rule = GroundRule {
                    head: self.include(key),
                    body,
                    assumed,
                    is_strict: clause.is_strict,
                };
                self.add_rule(rule, (number, binding));
            }
        }
        Ok(is_fact)
    }

    fn add_rule(&mut self, rule: GroundRule, origin: Origin) {
        let slice = &mut self.slice;
        let number = *self.numbers.entry(rule).or_insert_with_key(|rule| {
            let number = slice.rules.len();
            slice.concluding[rule.head].push(number);
            rule.body
                .iter()
                .filter(|_| rule.is_strict)
                .for_each(|&lit| slice.strict_uses[lit].push(number));
            slice.rules.push(rule.clone());
            slice.origins.push(Vec::new());
            number
        });
        slice.origins[number].push(origin);
    }

    fn add_consequences(&mut self, key: &[u32], budget: &mut Budget) -> Result<(), Stop> {
        let tables = self.tables;
        for (number, position) in
            tables.bodies.find(key).filter(|_| tables.feeds_strict[key[0] as usize])
        {
            let clause = &tables.clauses[number as usize];
            let (opposite, leads_on) =
                (clause.head.predicate ^ 1, tables.feeds_strict[clause.head.predicate as usize]);
            if !clause.is_strict
                || (!leads_on
                    && self.grounder.all(tables, Level::Any, opposite, budget)?.is_empty())
            {
                continue;
            }
            for binding in self.instances(number, &clause.body[position as usize], key, budget)? {
                // A consequence that leads nowhere matters only if it can be contradicted.
                let matters = |head: &Vec<u32>| {
                    leads_on || self.grounder.relations(Level::Any).contains(&complement(head))
                };
                if let Some(head) = clause.head.key(&binding).filter(matters) {
                    self.include(&head);
                }
            }
        }
        Ok(())
    }
}
