//! Finds the instances of a clause whose body is among some derived literals.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::tables::{CONSTANT, Clause, Pattern, Slot, Tables};
use crate::Operator;
use crate::budget::{Budget, Stop, deeper};

/// A ground literal: its signed predicate, then its constants.
pub(crate) type Key = Arc<[u32]>;

/// What one try of a candidate costs: it hashes, where a step of the dialectic only reads.
const TRY: usize = 6;

/// Derived literals, indexed by each argument.
#[derive(Clone, Debug, Default)]
pub(super) struct Relations {
    members: HashSet<Key>,
    by_predicate: HashMap<u32, Vec<Key>>,
    by_argument: HashMap<(u32, u32, u32), Vec<Key>>,
}

impl Relations {
    pub(super) fn contains(&self, key: &[u32]) -> bool {
        self.members.contains(key)
    }

    pub(super) fn insert(&mut self, key: &Key) {
        self.members.insert(key.clone());
        self.by_predicate.entry(key[0]).or_default().push(key.clone());
        // With one argument bound, a literal of arity 1 is ground and needs no index.
        for (&value, position) in key[1..].iter().zip(0..).filter(|_| key.len() > 2) {
            self.by_argument.entry((key[0], position, value)).or_default().push(key.clone());
        }
    }

    pub(super) fn all(&self, predicate: u32) -> &[Key] {
        self.by_predicate.get(&predicate).map_or(&[], Vec::as_slice)
    }

    /// The shortest list that has every literal that fits.
    pub(super) fn candidates(&self, pattern: &Pattern, binding: &[Option<u32>]) -> &[Key] {
        let bound = pattern
            .slots
            .iter()
            .zip(0..)
            .filter_map(|(slot, at)| Some((pattern.predicate, at, slot.value(binding)?)));
        let lists = bound.map(|entry| self.by_argument.get(&entry).map_or(&[][..], Vec::as_slice));
        lists.min_by_key(|list| list.len()).unwrap_or_else(|| self.all(pattern.predicate))
    }
}

pub(super) struct Join<'a> {
    pub(super) tables: &'a Tables,
    pub(super) relations: &'a Relations,
    pub(super) clause: &'a Clause,
    pub(super) budget: &'a mut Budget,
}

pub(super) type Emit<'a> = dyn FnMut(&[Option<u32>], &mut Budget) -> Result<(), Stop> + 'a;

impl Join<'_> {
    /// Calls `emit` with each full binding. If `seed` is given, that pattern of the clause must be
    /// that ground literal.
    pub(super) fn run(
        mut self,
        seed: Option<(&Pattern, &[u32])>,
        emit: &mut Emit<'_>,
    ) -> Result<(), Stop> {
        let mut binding = vec![None; self.clause.variables.len()];
        if seed.is_some_and(|(pattern, key)| !pattern.bind(key, &mut binding)) {
            return self.budget.spend(1);
        }
        self.extend(&binding, &self.clause.body.iter().collect::<Vec<_>>(), emit)
    }

    /// Checks what is ground, then branches on the pattern with the fewest candidates.
    fn extend(
        &mut self,
        binding: &[Option<u32>],
        pending: &[&Pattern],
        emit: &mut Emit<'_>,
    ) -> Result<(), Stop> {
        self.budget.spend(TRY + self.clause.comparisons.len())?;
        if !self.clause.comparisons.iter().all(|comparison| self.allows(*comparison, binding)) {
            return Ok(());
        }
        let mut open = Vec::new();
        for &pattern in pending {
            self.budget.spend(TRY)?;
            match pattern.key(binding) {
                None => open.push(pattern),
                Some(key) if key[0] == CONSTANT || self.relations.contains(&key) => {}
                Some(_) => return Ok(()),
            }
        }
        let size = |pattern: &Pattern| match pattern.predicate {
            CONSTANT => self.tables.constants.values.len(),
            _ => self.relations.candidates(pattern, binding).len(),
        };
        let Some(best) = (0..open.len()).min_by_key(|&at| size(open[at])) else {
            return emit(binding, self.budget);
        };
        let count = size(open[best]);
        let (pattern, mut next) = (open.swap_remove(best), binding.to_vec());
        let candidates = self.relations.candidates(pattern, binding);
        for at in 0..count {
            next.copy_from_slice(binding);
            self.budget.spend(1)?;
            let constant = [CONSTANT, at as u32];
            if pattern.bind(candidates.get(at).map_or(&constant[..], |key| key), &mut next) {
                deeper(|| self.extend(&next, &open, emit))?;
            }
        }
        Ok(())
    }

    /// A comparison with an unbound side is allowed for now.
    fn allows(
        &self,
        (left, operator, right): (Slot, Operator, Slot),
        binding: &[Option<u32>],
    ) -> bool {
        let (Some(left), Some(right)) = (left.value(binding), right.value(binding)) else {
            return true;
        };
        let text = |constant: u32| self.tables.constants.values[constant as usize].as_str();
        match operator {
            Operator::Equal => left == right,
            Operator::NotEqual => left != right,
            _ => operator.holds(text(left), text(right)),
        }
    }
}
