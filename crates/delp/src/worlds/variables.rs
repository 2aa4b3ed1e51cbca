use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::budget::Budget;
use crate::syntax::Bindings;
use crate::{Atom, Error, Formula, Literal, Program, Term};

/// The variables that make up a world, each with its named states. A world is a list with a state's
/// position for each.
#[derive(Clone, Debug, Default)]
pub struct Variables {
    all: Vec<(String, Vec<String>)>,
    positions: HashMap<String, usize>,
}

/// A ground [`Formula`], over the positions of [`Variables`] and their states.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// A variable is in a state.
    Is(usize, usize),
    /// The event does not happen.
    Not(Box<Event>),
    /// All happen. With none, this is certain.
    And(Vec<Event>),
    /// At least one happens. With none, this is impossible.
    Or(Vec<Event>),
}

impl Event {
    /// Whether it happens in a world. A variable that the world lacks is in no state.
    pub fn happens(&self, world: &[usize]) -> bool {
        match self {
            Self::Is(variable, state) => world.get(*variable) == Some(state),
            Self::Not(inner) => !inner.happens(world),
            Self::And(parts) => parts.iter().all(|part| part.happens(world)),
            Self::Or(parts) => parts.iter().any(|part| part.happens(world)),
        }
    }

    /// The variables in it, in order, with repeats.
    pub fn variables(&self) -> Vec<usize> {
        match self {
            Self::Is(variable, _) => vec![*variable],
            Self::Not(inner) => inner.variables(),
            Self::And(parts) | Self::Or(parts) => parts.iter().flat_map(Self::variables).collect(),
        }
    }
}

impl Variables {
    /// An event, true or false, for each ground atom of a program's beliefs, `oneOf`s and annotations.
    pub fn events_of(program: &Program) -> Self {
        let (mut variables, exclusive) = (Self::default(), program.exclusive_events());
        let beliefs = program.beliefs.iter().map(|belief| &belief.formula);
        beliefs
            .chain(exclusive.iter().flat_map(|(events, _)| events))
            .chain(program.formulas())
            .for_each(|formula| variables.add_events(formula));
        variables
    }

    /// Adds an event, with the states `true` and `false`, for each ground atom that is new.
    pub fn add_events(&mut self, formula: &Formula) {
        for atom in formula.atoms().into_iter().filter(|atom| atom.is_ground()) {
            // An atom that is known already is the only way for this to fail.
            _ = self.add(&atom.name(), ["true", "false"]);
        }
    }

    /// Adds a variable, and returns its position.
    ///
    /// # Errors
    /// If its name is taken, it has no state, or two of its states have one name.
    pub fn add(
        &mut self,
        name: &str,
        states: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<usize, Error> {
        let states: Vec<String> = states.into_iter().map(Into::into).collect();
        if self.positions.contains_key(name) {
            return Err(Error::Invalid(format!("there are two variables called `{name}`")));
        }
        if states.is_empty() || states.iter().collect::<BTreeSet<_>>().len() < states.len() {
            return Err(Error::Invalid(format!(
                "`{name}` needs states, each with a name of its own"
            )));
        }
        self.positions.insert(name.to_owned(), self.all.len());
        self.all.push((name.to_owned(), states));
        Ok(self.all.len() - 1)
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// A variable's name; empty if there is no such variable.
    pub fn name(&self, variable: usize) -> &str {
        self.all.get(variable).map_or("", |(name, _)| name)
    }

    /// A literal that names a variable, for [`Formula::event`].
    pub fn literal(&self, variable: usize) -> Literal {
        as_literal(self.name(variable)).unwrap_or_else(|| Literal::new(self.name(variable), []))
    }

    /// A variable's states; none if there is no such variable.
    pub fn states(&self, variable: usize) -> &[String] {
        self.all.get(variable).map_or(&[], |(_, states)| states)
    }

    /// The position of the variable with this name.
    ///
    /// # Errors
    /// If there is none. The message has the nearest name.
    pub fn position(&self, name: &str) -> Result<usize, Error> {
        let tidied = || {
            Some(name.parse::<Formula>().ok()?.atoms().first()?.name())
                .filter(|_| name.contains('('))
        };
        self.positions.get(name).or_else(|| self.positions.get(&tidied()?)).copied().ok_or_else(
            || {
                let near = self
                    .all
                    .iter()
                    .map(|(own, _)| {
                        (strsim::osa_distance(&own.to_lowercase(), &name.to_lowercase()), own)
                    })
                    .min();
                let hint = near
                    // `active(G0016)` is another event than `active(G0019)`, and no slip for it.
                    .filter(|(edits, own)| {
                        *edits <= 1 + name.len() / 4 && digits(own).eq(digits(name))
                    })
                    .map(|(_, own)| format!("; is `{own}` meant?"));
                Error::Invalid(format!("there is no variable `{name}`{}", hint.unwrap_or_default()))
            },
        )
    }

    /// The positions of a variable and of one of its states. Without a state, that is the one
    /// called `true` or `yes`. Letter case matters in a state only where it must.
    ///
    /// # Errors
    /// If there is no such variable or state.
    pub fn find(&self, name: &str, state: Option<&str>) -> Result<(usize, usize), Error> {
        let variable = self.position(name)?;
        let states = self.states(variable);
        let loosely = |wanted: &str| {
            let mut alike = (0..states.len()).filter(|&at| states[at].eq_ignore_ascii_case(wanted));
            alike.next().filter(|_| alike.next().is_none())
        };
        let found = match state {
            Some(state) => states.iter().position(|own| own == state).or_else(|| loosely(state)),
            None => loosely("true").or_else(|| loosely("yes")),
        };
        found.map(|state| (variable, state)).ok_or_else(|| {
            let fault = state.map_or_else(
                || format!("needs a state, as in `{name}=…`"),
                |state| format!("has no state `{state}`"),
            );
            Error::Invalid(format!("`{name}` {fault}; its states are {}", states.join(", ")))
        })
    }

    /// States as people write them: `rain, not wind, Season=winter`.
    pub fn describe(&self, states: &[(usize, usize)]) -> String {
        let one = |&(variable, state): &(usize, usize)| match (
            self.name(variable),
            self.states(variable),
        ) {
            (name, [yes, no]) if yes == "true" && no == "false" => {
                format!("{}{name}", if state == 0 { "" } else { "not " })
            }
            (name, all) => format!("{name}={}", all.get(state).map_or("?", String::as_str)),
        };
        states.iter().map(one).collect::<Vec<_>>().join(", ")
    }

    /// A formula in terms of these variables. Its logic variables are existential, and range over
    /// the values that make each of its atoms a known one.
    ///
    /// # Errors
    /// If an atom names no variable or state.
    pub fn resolve(&self, formula: &Formula) -> Result<Event, Error> {
        self.resolve_within(formula, &mut Budget::new(&attrib_core::Context::default()))
    }

    pub(super) fn resolve_within(
        &self,
        formula: &Formula,
        budget: &mut Budget,
    ) -> Result<Event, Error> {
        let open: Vec<&Atom> =
            formula.atoms().into_iter().filter(|atom| !atom.is_ground()).collect();
        if open.is_empty() {
            return self.resolve_ground(formula);
        }
        budget.spend(10 * self.all.len())?;
        let known: Vec<Literal> =
            self.all.iter().filter_map(|(name, _)| as_literal(name)).collect();
        let mut all: Vec<Bindings> = vec![Vec::new()];
        for atom in open {
            if !known.iter().any(|event| event.signature() == atom.event.signature()) {
                return Err(Error::Invalid(format!("there is no variable like `{atom}`")));
            }
            budget.spend(10 * all.len() * known.len())?;
            let extended = all
                .iter()
                .flat_map(|bindings| known.iter().map(move |event| (bindings.clone(), event)));
            all = extended
                .filter_map(|(mut bindings, event)| {
                    atom.event.matches(event, &mut bindings).then_some(bindings)
                })
                .collect();
        }
        Ok(Event::Or(
            all.iter()
                .map(|bindings| self.resolve_ground(&formula.substituted(bindings)))
                .collect::<Result<_, _>>()?,
        ))
    }

    fn resolve_ground(&self, formula: &Formula) -> Result<Event, Error> {
        let each = |parts: &[Formula]| {
            parts.iter().map(|part| self.resolve_ground(part)).collect::<Result<_, _>>()
        };
        Ok(match formula {
            Formula::True => Event::And(Vec::new()),
            Formula::Atom(atom) => self
                .find(&atom.name(), atom.state())
                .map(|(variable, state)| Event::Is(variable, state))?,
            Formula::Not(inner) => Event::Not(Box::new(self.resolve_ground(inner)?)),
            Formula::And(parts) => Event::And(each(parts)?),
            Formula::Or(parts) => Event::Or(each(parts)?),
        })
    }
}

fn digits(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(char::is_ascii_digit)
}

/// The inverse of [`Atom::name`], for an atom with arguments.
fn as_literal(name: &str) -> Option<Literal> {
    let (predicate, terms) = name.strip_suffix(')')?.split_once('(')?;
    Some(Literal::new(predicate, terms.split(',').map(Term::constant)))
}
