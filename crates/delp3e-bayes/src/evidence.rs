use std::fmt;

use delp::worlds::Variables;
use serde::Serialize;

use crate::Error;

/// What has been observed: some variables' states, by name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Evidence(Vec<(String, Option<String>)>);

/// For each variable of a network, the position of its observed state.
pub(crate) type Observed = Vec<Option<usize>>;

impl Evidence {
    /// Observes a state, in place of any earlier one of that variable.
    pub fn with(self, variable: &str, state: &str) -> Self {
        self.observing(variable, Some(state))
    }

    /// Observes `VAR=STATE`, split at the first `=`, or `VAR` for its state `true` or `yes`.
    pub fn with_assignment(self, text: &str) -> Self {
        match text.split_once('=') {
            Some((variable, state)) => self.with(variable.trim(), state.trim()),
            None => self.observing(text.trim(), None),
        }
    }

    /// Forgets what was observed of a variable.
    pub fn without(mut self, variable: &str) -> Self {
        self.0.retain(|(own, _)| own != variable);
        self
    }

    fn observing(self, variable: &str, state: Option<&str>) -> Self {
        let mut all = self.without(variable);
        all.0.push((variable.to_owned(), state.map(String::from)));
        all
    }

    pub(crate) fn resolve(&self, variables: &Variables) -> Result<Observed, Error> {
        let mut observed = vec![None; variables.len()];
        for (name, state) in &self.0 {
            let (variable, state) = variables.find(name, state.as_deref())?;
            observed[variable] = Some(state);
        }
        Ok(observed)
    }
}

pub(crate) fn pairs(observed: &Observed) -> Vec<(usize, usize)> {
    observed
        .iter()
        .enumerate()
        .filter_map(|(variable, state)| Some((variable, (*state)?)))
        .collect()
}

/// Past this many, the events that do not happen are only counted.
const LISTED_ABSENCES: usize = 10;

/// States of some variables, with their probability given the evidence.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scenario {
    /// The probability.
    pub probability: f64,
    /// Each variable's name and state.
    pub states: Vec<(String, String)>,
    #[serde(skip)]
    text: String,
}

impl Scenario {
    pub(crate) fn new(probability: f64, states: &[(usize, usize)], variables: &Variables) -> Self {
        let mut states = states.to_vec();
        states.sort_unstable();
        let named = states.iter().map(|&(at, state)| {
            (variables.name(at).to_owned(), variables.states(at)[state].clone())
        });
        let (absent, others): (Vec<_>, Vec<_>) =
            states.iter().partition(|&&(at, state)| variables.states(at)[state] == "false");
        let text = match (absent.len(), variables.describe(&others)) {
            (..=LISTED_ABSENCES, _) => variables.describe(&states),
            (count, text) if text.is_empty() => format!("none of {count} events"),
            (count, text) => format!("{text}, and none of {count} other events"),
        };
        Self { probability, states: named.collect(), text }
    }
}

/// The states alone, as `rain, not wind, Season=winter`.
impl fmt::Display for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.text.is_empty() { "whatever happens" } else { &self.text })
    }
}
