//! Arguments, defeat and warrant, stated once for all worlds at a time.
//!
//! Every question here, such as "is this an argument?", is answered with the set of [`Worlds`] in
//! which it is so. For a plain program that set is a `bool`, and the generality compiles away.

mod closure;
mod comparison;
mod contest;
mod defeat;
mod sets;
mod supports;
mod warrant;

use std::rc::Rc;

use foldhash::HashMap;

use self::closure::Closure;
pub(crate) use self::defeat::Defeater;
pub(crate) use self::sets::Set;
use self::sets::Sets;
pub(crate) use self::warrant::Line;
use crate::budget::{Budget, Stop};
use crate::ground::{Lit, Slice};
use crate::syntax::RulePattern;
use crate::{Criterion, Program};

/// A Boolean algebra of sets of worlds.
pub(crate) trait Worlds {
    type Set: Copy + Eq + 'static;
    const ALL: Self::Set;
    const NONE: Self::Set;

    fn and(&mut self, a: Self::Set, b: Self::Set) -> Self::Set;
    fn or(&mut self, a: Self::Set, b: Self::Set) -> Self::Set;
    fn minus(&mut self, a: Self::Set, b: Self::Set) -> Self::Set;

    /// The budget, which the algebra's own work may draw on. Once it is spent, results are
    /// meaningless and every further `spend` fails.
    fn budget(&mut self) -> &mut Budget;
}

/// The single world of a plain program.
pub(crate) struct OneWorld(pub(crate) Budget);

impl Worlds for OneWorld {
    type Set = bool;
    const ALL: bool = true;
    const NONE: bool = false;

    fn and(&mut self, a: bool, b: bool) -> bool {
        a & b
    }

    fn or(&mut self, a: bool, b: bool) -> bool {
        a | b
    }

    fn minus(&mut self, a: bool, b: bool) -> bool {
        a & !b
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.0
    }
}

/// What a program says of how to compare arguments and of how to word them.
#[derive(Debug)]
pub(crate) struct Settings {
    pub(crate) criterion: Criterion,
    pub(crate) priorities: Vec<[RulePattern; 2]>,
    pub(crate) wordings: std::sync::Arc<[(crate::Literal, String)]>,
}

impl Settings {
    pub(crate) fn of(program: &Program) -> Self {
        Self {
            criterion: program.criterion(),
            priorities: program.priorities.clone(),
            wordings: program.wordings.clone().into(),
        }
    }
}

/// Things, each with the worlds in which it is one.
pub(crate) type Where<T, W> = Rc<[(T, <W as Worlds>::Set)]>;

/// The dialectic of one slice, with all that it has worked out so far.
pub(crate) struct Dialectic<'a, W: Worlds> {
    pub(crate) slice: &'a Slice,
    pub(crate) settings: &'a Settings,
    pub(crate) worlds: &'a mut W,
    /// For each rule, the worlds that have it.
    holds: Vec<W::Set>,
    pub(crate) sets: Sets,
    /// Closures that start from the facts, and from nothing.
    from_facts: Closure<W>,
    from_nothing: Closure<W>,
    /// For each literal, where it has any derivation; empty until it is needed.
    derivable: Vec<W::Set>,
    /// Likewise, whether its arguments can be attacked.
    contested: Vec<bool>,
    supports: Vec<Option<Where<Set, W>>>,
    arguments: Vec<Option<Where<Set, W>>>,
    conflicts: Vec<Option<Where<Lit, W>>>,
    consistency: HashMap<Set, W::Set>,
    defeaters: HashMap<Set, Rc<[Defeater<W::Set>]>>,
    activations: HashMap<(Set, Lit), Where<Vec<Lit>, W>>,
    dependents: HashMap<Set, Rc<HashMap<Lit, Vec<usize>>>>,
    ranks: HashMap<Set, Rc<[Vec<bool>; 2]>>,
}

impl<'a, W: Worlds> Dialectic<'a, W> {
    pub(crate) fn new(
        slice: &'a Slice,
        settings: &'a Settings,
        worlds: &'a mut W,
        holds: Vec<W::Set>,
    ) -> Result<Self, Stop> {
        let count = slice.literal_count();
        let mut dialectic = Self {
            slice,
            settings,
            worlds,
            holds,
            sets: Sets::default(),
            from_facts: Closure::new(count),
            // One more literal, for the `true` on which a presumption can be said to rest.
            from_nothing: Closure::new(count + 2),
            derivable: Vec::new(),
            contested: Vec::new(),
            supports: vec![None; count],
            arguments: vec![None; count],
            conflicts: vec![None; count],
            consistency: HashMap::default(),
            defeaters: HashMap::default(),
            activations: HashMap::default(),
            dependents: HashMap::default(),
            ranks: HashMap::default(),
        };
        dialectic.derive_strictly()?;
        Ok(dialectic)
    }

    pub(crate) fn holds(&self, rule: usize) -> W::Set {
        self.holds[rule]
    }

    fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        self.worlds.budget().spend(steps)
    }

    /// The union of many sets, as a balanced tree, which keeps decision diagrams small on the way.
    fn any(&mut self, mut all: Vec<W::Set>) -> W::Set {
        while all.len() > 1 {
            all = all.chunks(2).map(|pair| self.worlds.or(pair[0], pair[pair.len() - 1])).collect();
        }
        all.pop().unwrap_or(W::NONE)
    }
}
