//! Sets of worlds as small tables.

use delp::worlds::{Diagrams, WorldSet};

/// Variables with their numbers of states. In a table over them, the last varies fastest.
pub(super) type Scope = Vec<(usize, usize)>;

pub(super) struct Table {
    pub(super) scope: Scope,
    pub(super) values: Vec<bool>,
}

#[derive(Default)]
pub(super) struct Encoding {
    /// For each variable, the event that it is; `None` for the state of a chain.
    pub(super) events: Vec<Option<usize>>,
    /// For each set, where a world is in it.
    pub(super) sets: Vec<Table>,
    /// Tables that must hold.
    pub(super) links: Vec<Table>,
}

impl Encoding {
    /// A set that depends on at most `widest` events is one table. A wider one is a chain, which
    /// reads its events one by one and remembers only the node of the diagram that it has reached.
    /// `None` if that takes more than `cells`.
    pub(super) fn new<'a>(
        diagrams: &Diagrams,
        sets: impl Iterator<Item = (WorldSet, &'a [usize])>,
        widest: usize,
        mut cells: f64,
    ) -> Option<Self> {
        let (mut encoding, mut numbers) = (Self::default(), foldhash::HashMap::default());
        for (set, support) in sets {
            let (mut scope, mut reached) = (Scope::new(), vec![set]);
            for &event in support {
                scope.push((
                    *numbers.entry(event).or_insert_with(|| encoding.variable(Some(event))),
                    2,
                ));
                reached = reached
                    .iter()
                    .flat_map(|&set| [0, 1].map(|state| diagrams.after(set, event, state)))
                    .collect();
                if support.len() > widest {
                    let mut distinct = reached.clone();
                    distinct.sort_unstable();
                    distinct.dedup();
                    cells -= (reached.len() * distinct.len()) as f64;
                    (cells > 0.0).then_some(())?;
                    let state = (encoding.variable(None), distinct.len());
                    scope.push(state);
                    let values = reached
                        .iter()
                        .flat_map(|set| distinct.iter().map(move |own| own == set))
                        .collect();
                    encoding
                        .links
                        .push(Table { scope: std::mem::replace(&mut scope, vec![state]), values });
                    reached = distinct;
                }
            }
            cells -= reached.len() as f64;
            (cells > 0.0).then_some(())?;
            encoding.sets.push(Table {
                scope,
                values: reached.iter().map(|&set| set == WorldSet::ALL).collect(),
            });
        }
        Some(encoding)
    }

    fn variable(&mut self, event: Option<usize>) -> usize {
        self.events.push(event);
        self.events.len() - 1
    }
}
