//! A program with every name replaced by a number.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashMap;
use smol_str::SmolStr;

use crate::syntax::Bindings;
use crate::{Condition, Error, Literal, Operator, Rule, Term};

/// Joins take time quadratic in a body, so a rule with variables may have this many conditions.
const MAX_CONDITIONS: usize = 1_000;
/// The predicate that holds of every constant, over which unbound variables range.
pub(super) const CONSTANT: u32 = 0;

/// Numbers values from 0, in the order in which they are first seen.
#[derive(Clone, Debug)]
pub(super) struct Interner<T> {
    numbers: HashMap<T, u32>,
    pub(super) values: Vec<T>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { numbers: HashMap::default(), values: Vec::new() }
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    pub(super) fn get<Q: Eq + Hash + ?Sized>(&self, value: &Q) -> Option<u32>
    where
        T: std::borrow::Borrow<Q>,
    {
        self.numbers.get(value).copied()
    }

    pub(super) fn add(&mut self, value: T) -> u32 {
        *self.numbers.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() as u32 - 1
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Slot {
    Constant(u32),
    Variable(usize),
}

/// A literal that may have variables. A predicate's number is even, and one more under negation.
#[derive(Clone, Debug)]
pub(super) struct Pattern {
    pub(super) predicate: u32,
    pub(super) slots: Vec<Slot>,
}

#[derive(Clone, Debug)]
pub(super) struct Clause {
    pub(super) head: Pattern,
    /// The rule's own literals, then a [`CONSTANT`] for each variable that those leave unbound,
    /// unless only `assumed` has it.
    pub(super) body: Vec<Pattern>,
    pub(super) assumed: Vec<Pattern>,
    pub(super) comparisons: Vec<(Slot, Operator, Slot)>,
    pub(super) variables: Vec<SmolStr>,
    pub(super) is_strict: bool,
}

/// Clauses, found by a ground literal (its predicate, then its constants) or by predicate alone.
#[derive(Clone, Debug, Default)]
pub(super) struct Lookup {
    exact: HashMap<Vec<u32>, Vec<(u32, u32)>>,
    general: HashMap<u32, Vec<(u32, u32)>>,
}

impl Lookup {
    fn add(&mut self, pattern: &Pattern, clause: u32, position: u32) {
        match pattern.key(&[]) {
            Some(key) => self.exact.entry(key).or_default().push((clause, position)),
            None => self.general.entry(pattern.predicate).or_default().push((clause, position)),
        }
    }

    /// Each clause that may fit, with the position in its body.
    pub(super) fn find(&self, key: &[u32]) -> impl Iterator<Item = (u32, u32)> + use<'_> {
        self.exact.get(key).into_iter().chain(self.general.get(&key[0])).flatten().copied()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Tables {
    pub(crate) rules: Vec<Rule>,
    /// One for each rule.
    pub(super) clauses: Vec<Clause>,
    pub(super) constants: Interner<SmolStr>,
    pub(super) predicates: Interner<(SmolStr, usize)>,
    /// For each signed predicate, the clauses that conclude it.
    pub(super) concluding: Vec<Vec<u32>>,
    /// For each signed predicate, whether a strict rule has it in its body.
    pub(super) feeds_strict: Vec<bool>,
    pub(super) heads: Lookup,
    pub(super) bodies: Lookup,
}

impl Pattern {
    /// The ground literal under `binding`; `None` if a variable is unbound.
    pub(super) fn key(&self, binding: &[Option<u32>]) -> Option<Vec<u32>> {
        [Some(self.predicate)]
            .into_iter()
            .chain(self.slots.iter().map(|slot| slot.value(binding)))
            .collect()
    }

    /// Binds the variables so that this is the ground literal `key`, whose predicate is this one.
    pub(super) fn bind(&self, key: &[u32], binding: &mut [Option<u32>]) -> bool {
        self.slots.iter().zip(&key[1..]).all(|(slot, &value)| match *slot {
            Slot::Constant(constant) => constant == value,
            Slot::Variable(at) => *binding[at].get_or_insert(value) == value,
        })
    }
}

impl Slot {
    pub(super) fn value(self, binding: &[Option<u32>]) -> Option<u32> {
        match self {
            Self::Constant(constant) => Some(constant),
            Self::Variable(at) => *binding.get(at)?,
        }
    }
}

impl Default for Tables {
    fn default() -> Self {
        let mut predicates = Interner::default();
        // No predicate of a program has this arity, so none can collide with it.
        predicates.add((SmolStr::default(), usize::MAX));
        Self {
            rules: Vec::new(),
            clauses: Vec::new(),
            constants: Interner::default(),
            predicates,
            concluding: vec![Vec::new(); 2],
            feeds_strict: vec![false; 2],
            heads: Lookup::default(),
            bodies: Lookup::default(),
        }
    }
}

impl Tables {
    pub(crate) fn add_constant(&mut self, text: &str) {
        self.constants.add(text.into());
    }

    pub(crate) fn add(&mut self, rule: Rule) -> Result<(), Error> {
        let mut variables = Interner::default();
        let head = self.pattern(&rule.head, &mut variables);
        let (mut body, mut assumed, mut comparisons) = (Vec::new(), Vec::new(), Vec::new());
        for condition in &rule.body {
            match condition {
                Condition::Holds(literal) => body.push(self.pattern(literal, &mut variables)),
                Condition::Not(literal) => assumed.push(self.pattern(literal, &mut variables)),
                Condition::Compare(left, operator, right) => {
                    comparisons.push((
                        self.slot(left, &mut variables),
                        *operator,
                        self.slot(right, &mut variables),
                    ));
                }
            }
        }
        let variables = variables.values;
        if rule.is_strict && !assumed.is_empty() {
            return Err(Error::Invalid(format!("only a defeasible rule may have `not`: {rule}")));
        }
        if !variables.is_empty() && rule.body.len() + variables.len() > MAX_CONDITIONS {
            let line = rule.line;
            return Err(Error::Invalid(format!(
                "line {line}: a rule with variables may have at most {MAX_CONDITIONS} conditions and variables"
            )));
        }

        let number = self.clauses.len() as u32;
        self.heads.add(&head, number, 0);
        self.concluding[head.predicate as usize].push(number);
        for (pattern, position) in body.iter().zip(0..) {
            self.bodies.add(pattern, number, position);
            self.feeds_strict[pattern.predicate as usize] |= rule.is_strict;
        }
        for variable in 0..variables.len() {
            let is_it = |slot: &Slot| matches!(slot, Slot::Variable(at) if *at == variable);
            let is_needed = head.slots.iter().any(is_it)
                || comparisons.iter().any(|(left, _, right)| is_it(left) || is_it(right));
            if is_needed && !body.iter().flat_map(|p| &p.slots).any(is_it) {
                body.push(Pattern { predicate: CONSTANT, slots: vec![Slot::Variable(variable)] });
            }
        }
        self.clauses.push(Clause {
            head,
            body,
            assumed,
            comparisons,
            variables,
            is_strict: rule.is_strict,
        });
        self.rules.push(rule);
        Ok(())
    }

    fn pattern(&mut self, literal: &Literal, variables: &mut Interner<SmolStr>) -> Pattern {
        let predicate = 2 * self.predicates.add((literal.predicate.clone(), literal.terms.len()))
            + u32::from(literal.negated);
        self.concluding.resize(2 * self.predicates.values.len(), Vec::new());
        self.feeds_strict.resize(self.concluding.len(), false);
        Pattern {
            predicate,
            slots: literal.terms.iter().map(|term| self.slot(term, variables)).collect(),
        }
    }

    fn slot(&mut self, term: &Term, variables: &mut Interner<SmolStr>) -> Slot {
        if term.is_variable() {
            Slot::Variable(variables.add(term.text.clone()) as usize)
        } else {
            Slot::Constant(self.constants.add(term.text.clone()))
        }
    }

    /// The signed predicate of a literal; `None` if the program never mentions that, or one of its constants.
    pub(crate) fn predicate_of(&self, literal: &Literal) -> Option<u32> {
        let known = literal
            .terms
            .iter()
            .all(|term| term.is_variable() || self.constants.get(term.text()).is_some());
        let number = self
            .predicates
            .get(&(literal.predicate.clone(), literal.terms.len()))
            .filter(|_| known)?;
        Some(2 * number + u32::from(literal.negated))
    }

    /// Whether any rule mentions this predicate.
    pub(crate) fn mentions(&self, predicate: &str, arity: usize) -> bool {
        self.predicates.get(&(SmolStr::from(predicate), arity)).is_some()
    }

    pub(crate) fn key_of(&self, literal: &Literal) -> Option<Arc<[u32]>> {
        let constants = literal.terms.iter().map(|term| self.constants.get(term.text()));
        [self.predicate_of(literal)].into_iter().chain(constants).collect()
    }

    pub(crate) fn literal(&self, key: &[u32]) -> Literal {
        let terms = key[1..].iter().map(|&constant| self.term(constant)).collect();
        Literal {
            predicate: self.predicates.values[key[0] as usize / 2].0.clone(),
            terms,
            negated: key[0] % 2 == 1,
        }
    }

    fn term(&self, constant: u32) -> Term {
        Term::constant(&self.constants.values[constant as usize])
    }

    /// The values of a rule's variables, by name.
    pub(super) fn bindings(&self, rule: u32, values: &[Option<u32>]) -> Bindings {
        self.clauses[rule as usize]
            .variables
            .iter()
            .zip(values)
            .filter_map(|(name, value)| Some((name.clone(), self.term((*value)?))))
            .collect()
    }
}
