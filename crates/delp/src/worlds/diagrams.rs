//! Sets of worlds as reduced ordered binary decision diagrams.
//!
//! A variable with k states has k − 1 levels, which ask "is it state 0?", "is it state 1?" and so
//! on. Every path is then a possible world, and no constraint is needed.

use attrib_core::Context;
use foldhash::HashMap;

use super::{Event, Variables};
use crate::Error;
use crate::budget::{Budget, deeper};
use crate::dialectic::Worlds;

/// What one operation on two nodes costs, and what a new node does.
const OPERATION: usize = 6;
const NODE: usize = 20;

/// A set of worlds. Within one [`Diagrams`], equal sets are equal values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WorldSet(u32);

impl WorldSet {
    /// No world.
    pub const NONE: Self = Self(0);
    /// Every world.
    pub const ALL: Self = Self(1);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    level: u32,
    no: WorldSet,
    yes: WorldSet,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operation {
    And,
    Or,
    Minus,
}

#[derive(Clone, Copy)]
enum Place {
    /// The variable's first level, and its number of states.
    Free(u32, usize),
    Fixed(usize),
}

/// Builds and holds [`WorldSet`]s, within one budget. A set means nothing to another `Diagrams`.
pub struct Diagrams {
    nodes: Vec<Node>,
    numbers: HashMap<Node, WorldSet>,
    /// Recent results, each overwriting the last one of its slot.
    recent: Vec<(Operation, WorldSet, WorldSet, WorldSet)>,
    places: Vec<Place>,
    /// For each level, its variable and the state that it asks about.
    levels: Vec<(usize, usize)>,
    order: Vec<usize>,
    budget: Budget,
}

impl Diagrams {
    /// Diagrams that decide the variables of `order` first, and then any others. Their size depends
    /// on the order: variables that act together should be near each other.
    pub fn new(variables: &Variables, order: &[usize], context: &Context) -> Self {
        let (mut places, mut levels, mut complete) =
            (vec![Place::Fixed(0); variables.len()], Vec::new(), Vec::new());
        for variable in order.iter().copied().chain(0..variables.len()) {
            if let Some(place @ Place::Fixed(_)) = places.get_mut(variable) {
                let states = variables.states(variable).len();
                *place = Place::Free(levels.len() as u32, states);
                levels.extend((0..states - 1).map(|state| (variable, state)));
                complete.push(variable);
            }
        }
        let nodes = [WorldSet::NONE, WorldSet::ALL]
            .map(|end| Node { level: u32::MAX, no: end, yes: end })
            .into();
        Self {
            nodes,
            numbers: HashMap::default(),
            recent: Vec::new(),
            places,
            levels,
            order: complete,
            budget: Budget::new(context),
        }
    }

    /// Considers only the worlds with these states, so that sets built from now on do not depend on
    /// those variables.
    #[must_use]
    pub fn given(mut self, states: &[(usize, usize)]) -> Self {
        for &(variable, state) in states {
            self.places
                .get_mut(variable)
                .into_iter()
                .for_each(|place| *place = Place::Fixed(state));
        }
        self
    }

    /// Starts a new budget.
    pub fn renew(&mut self, context: &Context) {
        self.budget = Budget::new(context);
    }

    /// Every variable, in the order in which they are decided.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// The worlds in which an event happens.
    ///
    /// # Errors
    /// If the budget runs out.
    pub fn of(&mut self, event: &Event) -> Result<WorldSet, Error> {
        let set = self.build(event);
        self.checked(set)
    }

    /// The worlds in both sets.
    ///
    /// # Errors
    /// If the budget runs out.
    pub fn intersection(&mut self, a: WorldSet, b: WorldSet) -> Result<WorldSet, Error> {
        let set = self.and(a, b);
        self.checked(set)
    }

    /// The worlds in either set.
    ///
    /// # Errors
    /// If the budget runs out.
    pub fn union(&mut self, a: WorldSet, b: WorldSet) -> Result<WorldSet, Error> {
        let set = self.or(a, b);
        self.checked(set)
    }

    /// The worlds of `a` that are not in `b`.
    ///
    /// # Errors
    /// If the budget runs out.
    pub fn difference(&mut self, a: WorldSet, b: WorldSet) -> Result<WorldSet, Error> {
        let set = self.minus(a, b);
        self.checked(set)
    }

    /// The first variable that a set depends on; `None` if it is no world or every world.
    pub fn first_variable(&self, set: WorldSet) -> Option<usize> {
        self.levels.get(self.node(set).level as usize).map(|(variable, _)| *variable)
    }

    /// What is left of a set once a variable is known. No earlier variable may be left in it.
    #[inline]
    pub fn after(&self, mut set: WorldSet, variable: usize, state: usize) -> WorldSet {
        loop {
            let node = self.node(set);
            match self.levels.get(node.level as usize) {
                Some(&(own, asked)) if own == variable => {
                    set = if asked == state { node.yes } else { node.no }
                }
                _ => return set,
            }
        }
    }

    /// Whether a set has a world, which lists a state for every variable.
    pub fn contains(&self, mut set: WorldSet, world: &[usize]) -> bool {
        while let Some(variable) = self.first_variable(set) {
            set = self.after(set, variable, world.get(variable).copied().unwrap_or(0));
        }
        set == WorldSet::ALL
    }

    /// The variables that any of these sets depends on, in order.
    pub fn support(&self, sets: &[WorldSet]) -> Vec<usize> {
        let (mut seen, mut levels, mut pending) =
            (foldhash::HashSet::default(), Vec::new(), sets.to_vec());
        while let Some(set) = pending.pop() {
            if self.first_variable(set).is_some() && seen.insert(set) {
                let Node { level, no, yes } = self.node(set);
                levels.push(level);
                pending.extend([no, yes]);
            }
        }
        levels.sort_unstable();
        let mut variables: Vec<usize> =
            levels.into_iter().map(|level| self.levels[level as usize].0).collect();
        variables.dedup();
        variables
    }

    /// Of the states in `world`, which is in `set`, as few as will do: every world that has them is
    /// in `set`, and none of them can be spared.
    ///
    /// # Errors
    /// If the budget runs out.
    pub fn sufficient_states(
        &mut self,
        set: WorldSet,
        world: &[usize],
    ) -> Result<Vec<(usize, usize)>, Error> {
        let (mut needed, mut rest) = (Vec::new(), set);
        while let Some(variable) = self.first_variable(rest) {
            needed.push((variable, world.get(variable).copied().unwrap_or(0)));
            rest = self.after(rest, variable, needed[needed.len() - 1].1);
        }
        for at in (0..needed.len()).rev() {
            let spared = needed.remove(at);
            let others = self.of(&Event::And(
                needed.iter().map(|&(variable, state)| Event::Is(variable, state)).collect(),
            ))?;
            if self.difference(others, set)? != WorldSet::NONE {
                needed.insert(at, spared);
            }
        }
        Ok(needed)
    }

    fn node(&self, set: WorldSet) -> Node {
        *self.nodes.get(set.0 as usize).unwrap_or(&self.nodes[0])
    }

    fn checked(&mut self, set: WorldSet) -> Result<WorldSet, Error> {
        self.budget.spend(0).map(|()| set).map_err(|stop| {
            stop.during(|| "the sets of worlds are too intricate".to_owned()).into()
        })
    }

    pub(super) fn build(&mut self, event: &Event) -> WorldSet {
        match event {
            Event::Is(variable, state) => match self.places.get(*variable) {
                Some(&Place::Free(first, states)) if *state < states => {
                    let level = |state: usize| first + state as u32;
                    let own = if state + 1 < states {
                        self.make(level(*state), WorldSet::NONE, WorldSet::ALL)
                    } else {
                        WorldSet::ALL
                    };
                    (0..*state)
                        .rev()
                        .fold(own, |rest, earlier| self.make(level(earlier), rest, WorldSet::NONE))
                }
                Some(Place::Fixed(fixed)) if fixed == state => WorldSet::ALL,
                _ => WorldSet::NONE,
            },
            Event::Not(inner) => {
                let inner = self.build(inner);
                self.minus(WorldSet::ALL, inner)
            }
            Event::And(parts) => self.fold(parts, Operation::And, WorldSet::ALL),
            Event::Or(parts) => self.fold(parts, Operation::Or, WorldSet::NONE),
        }
    }

    /// From the last level up, so that a long list costs no more than its length.
    fn fold(&mut self, parts: &[Event], operation: Operation, start: WorldSet) -> WorldSet {
        let mut sets: Vec<WorldSet> = parts.iter().map(|part| self.build(part)).collect();
        sets.sort_by_key(|&set| std::cmp::Reverse(self.node(set).level));
        sets.into_iter().fold(start, |all, set| self.apply(operation, all, set))
    }

    fn make(&mut self, level: u32, no: WorldSet, yes: WorldSet) -> WorldSet {
        if no == yes {
            return no;
        }
        *self.numbers.entry(Node { level, no, yes }).or_insert_with_key(|node| {
            // The next operation notices if this was too much.
            _ = self.budget.spend(NODE);
            self.nodes.push(*node);
            WorldSet(self.nodes.len() as u32 - 1)
        })
    }

    #[inline]
    fn apply(&mut self, operation: Operation, a: WorldSet, b: WorldSet) -> WorldSet {
        use Operation::{And, Minus, Or};
        match (operation, a, b) {
            (And | Minus, WorldSet::NONE, _)
            | (And, _, WorldSet::NONE)
            | (Minus, _, WorldSet::ALL) => WorldSet::NONE,
            (Or, WorldSet::ALL, _) | (Or, _, WorldSet::ALL) => WorldSet::ALL,
            (And, WorldSet::ALL, only)
            | (And, only, WorldSet::ALL)
            | (Or, WorldSet::NONE, only)
            | (Or | Minus, only, WorldSet::NONE) => only,
            (Minus, ..) if a == b => WorldSet::NONE,
            _ if a == b => a,
            (Minus, ..) => self.descend(operation, a, b),
            _ => self.descend(operation, a.min(b), a.max(b)),
        }
    }

    fn descend(&mut self, operation: Operation, a: WorldSet, b: WorldSet) -> WorldSet {
        /// With fewer levels than this, the recursion needs no check of the stack.
        const SHALLOW: usize = 64;
        if self.recent.len() < self.nodes.len() {
            self.recent = vec![
                (Operation::And, WorldSet::NONE, WorldSet::NONE, WorldSet::NONE);
                (2 * self.nodes.len()).next_power_of_two().max(256)
            ];
        }
        let hash = (u64::from(a.0) << 32 | u64::from(b.0) ^ (operation as u64) << 30)
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            >> 32;
        let slot = |recent: &[_]| hash as usize & (recent.len() - 1);
        let (known_operation, known_a, known_b, known) = self.recent[slot(&self.recent)];
        if (known_operation, known_a, known_b) == (operation, a, b) {
            return known;
        }
        if self.budget.spend(OPERATION).is_err() {
            return WorldSet::NONE;
        }
        let (x, y) = (self.node(a), self.node(b));
        let level = x.level.min(y.level);
        let sides = |node: Node, whole| {
            if node.level == level { (node.no, node.yes) } else { (whole, whole) }
        };
        let ((a_no, a_yes), (b_no, b_yes)) = (sides(x, a), sides(y, b));
        let is_shallow = self.levels.len() < SHALLOW;
        let mut both = || (self.apply(operation, a_no, b_no), self.apply(operation, a_yes, b_yes));
        let (no, yes) = if is_shallow { both() } else { deeper(both) };
        let result = self.make(level, no, yes);
        // A result from after the budget's end is meaningless, and must not outlive a renewal.
        if self.budget.spend(0).is_ok() {
            let slot = slot(&self.recent);
            self.recent[slot] = (operation, a, b, result);
        }
        result
    }
}

impl Worlds for Diagrams {
    type Set = WorldSet;
    const ALL: WorldSet = WorldSet::ALL;
    const NONE: WorldSet = WorldSet::NONE;

    fn and(&mut self, a: WorldSet, b: WorldSet) -> WorldSet {
        self.apply(Operation::And, a, b)
    }

    fn or(&mut self, a: WorldSet, b: WorldSet) -> WorldSet {
        self.apply(Operation::Or, a, b)
    }

    fn minus(&mut self, a: WorldSet, b: WorldSet) -> WorldSet {
        self.apply(Operation::Minus, a, b)
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.budget
    }
}

impl std::fmt::Debug for Diagrams {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Diagrams").field("nodes", &self.nodes.len()).finish_non_exhaustive()
    }
}
