//! Ranges from past observations.

use std::collections::BTreeMap;

use attrib_core::Interval;
use delp::{Belief, Formula};
use statrs::distribution::{Beta, ContinuousCDF};

use crate::Error;

/// A table of past cases: for each event, whether it happened in each case, where that is known.
///
/// ```
/// let history = inca_em_lp::Observations::default().with("forged", (0..40).map(|case| Some(case < 10)));
/// let beliefs = history.estimate(&["forged".parse()?], 0.95)?;
/// assert_eq!(beliefs[0].to_string(), "forged : [0.1269, 0.412].");
/// # Ok::<(), inca_em_lp::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Observations(BTreeMap<String, Vec<Option<bool>>>);

impl Observations {
    /// Adds the column of an event, under its [name](delp::Atom::name).
    pub fn with(mut self, event: &str, cases: impl IntoIterator<Item = Option<bool>>) -> Self {
        self.0.insert(event.to_owned(), cases.into_iter().collect());
        self
    }

    /// A range for each formula, such that all hold together with at least this `confidence`
    /// (Clopper–Pearson intervals, with Bonferroni's correction). A case in which a formula's truth
    /// is unknown counts against both of its bounds, so nothing is assumed of why it is missing.
    ///
    /// # Errors
    /// Unless `confidence` is between 0 and 1, and every event has a column.
    pub fn estimate(&self, formulas: &[Formula], confidence: f64) -> Result<Vec<Belief>, Error> {
        if !(confidence > 0.0 && confidence < 1.0) {
            return Err(Error::invalid(format!(
                "the confidence must be between 0 and 1, and is {confidence}"
            )));
        }
        let cases = self.0.values().map(Vec::len).max().unwrap_or(0);
        let risk = (1.0 - confidence) / (2 * formulas.len()) as f64;
        // Rounded down, so that the range only widens.
        let at_least = |count: usize| {
            let beta = Beta::new(count as f64, (cases - count + 1) as f64);
            beta.map_or(0.0, |beta| (beta.inverse_cdf(risk) * 1e4).floor())
        };
        let belief = |formula: &Formula| {
            if let Some(atom) = formula
                .atoms()
                .iter()
                .find(|atom| atom.state().is_some() || !self.0.contains_key(&atom.name()))
            {
                return Err(Error::invalid(format!("the observations have no event `{atom}`")));
            }
            let count =
                |truth| (0..cases).filter(|&case| self.truth(formula, case) == Some(truth)).count();
            Ok(Belief::new(
                formula.clone(),
                Interval::new(at_least(count(true)) / 1e4, (1e4 - at_least(count(false))) / 1e4)?,
            ))
        };
        formulas.iter().map(belief).collect()
    }

    /// Kleene's three-valued logic.
    fn truth(&self, formula: &Formula, case: usize) -> Option<bool> {
        let decided_by = |decisive: bool, parts: &[Formula]| {
            let truths: Vec<_> = parts.iter().map(|part| self.truth(part, case)).collect();
            if truths.contains(&Some(decisive)) {
                Some(decisive)
            } else {
                (!truths.contains(&None)).then_some(!decisive)
            }
        };
        match formula {
            Formula::True => Some(true),
            Formula::Atom(atom) => *self.0.get(&atom.name())?.get(case)?,
            Formula::Not(inner) => self.truth(inner, case).map(|truth| !truth),
            Formula::And(parts) => decided_by(false, parts),
            Formula::Or(parts) => decided_by(true, parts),
        }
    }
}
