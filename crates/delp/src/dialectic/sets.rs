//! Sets of defeasible rules, as shared sorted lists.
//!
//! Equal sets have equal numbers. A rule's number is below those of the rules under it, so an
//! argument shares its list with its sub-arguments, and a chain of n rules takes O(n) memory.

use foldhash::HashMap;

use crate::budget::{Budget, KEPT, Stop};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Set(u32);

#[derive(Clone, Copy)]
struct Cell {
    rule: u32,
    rest: Set,
    len: u32,
    /// One bit for each rule, by hash: it refutes most inclusions at once.
    signature: u64,
}

pub(crate) struct Sets {
    cells: Vec<Cell>,
    numbers: HashMap<(u32, Set), Set>,
}

impl Set {
    pub(crate) const EMPTY: Self = Self(0);
}

impl Default for Sets {
    fn default() -> Self {
        Self {
            cells: vec![Cell { rule: u32::MAX, rest: Set::EMPTY, len: 0, signature: 0 }],
            numbers: HashMap::default(),
        }
    }
}

impl Sets {
    fn cell(&self, set: Set) -> Cell {
        self.cells[set.0 as usize]
    }

    pub(crate) fn len(&self, set: Set) -> usize {
        self.cell(set).len as usize
    }

    /// The rules, from the conclusion down.
    pub(crate) fn rules(&self, mut set: Set) -> impl Iterator<Item = usize> + use<'_> {
        std::iter::from_fn(move || {
            let Cell { rule, rest, len, .. } = self.cell(set);
            set = rest;
            (len > 0).then_some(rule as usize)
        })
    }

    pub(super) fn single(&mut self, rule: usize) -> Set {
        self.prepend(rule as u32, Set::EMPTY)
    }

    fn prepend(&mut self, rule: u32, rest: Set) -> Set {
        let (Cell { len, signature, .. }, cells) = (self.cell(rest), &mut self.cells);
        *self.numbers.entry((rule, rest)).or_insert_with(|| {
            let bit = 1 << (rule.wrapping_mul(0x9E37_79B9) >> 26);
            cells.push(Cell { rule, rest, len: len + 1, signature: signature | bit });
            Set(cells.len() as u32 - 1)
        })
    }

    pub(super) fn union(
        &mut self,
        mut a: Set,
        mut b: Set,
        budget: &mut Budget,
    ) -> Result<Set, Stop> {
        let (mut front, before) = (Vec::new(), self.cells.len());
        while a != b && a != Set::EMPTY && b != Set::EMPTY {
            let (x, y) = (self.cell(a), self.cell(b));
            front.push(x.rule.min(y.rule));
            a = if x.rule <= y.rule { x.rest } else { a };
            b = if y.rule <= x.rule { y.rest } else { b };
        }
        let union = front.iter().rev().fold(a.max(b), |rest, &rule| self.prepend(rule, rest));
        budget.spend(1 + 4 * front.len() + KEPT / 3 * (self.cells.len() - before)).map(|()| union)
    }

    #[inline]
    pub(super) fn is_subset(
        &self,
        mut small: Set,
        mut large: Set,
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        while small != large && small != Set::EMPTY {
            budget.spend(1)?;
            let (x, y) = (self.cell(small), self.cell(large));
            if x.len >= y.len || x.signature & !y.signature != 0 || x.rule < y.rule {
                return Ok(false);
            }
            small = if x.rule == y.rule { x.rest } else { small };
            large = y.rest;
        }
        Ok(true)
    }
}
