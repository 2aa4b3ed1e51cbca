use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::{Indicator, Value};

/// The evidence about one intrusion: a list of indicators, cheap to clone.
///
/// It has no field for the culprit, so no attributor can peek; see [`Labelled`](crate::Labelled).
///
/// ```
/// use attrib_core::{Incident, Indicator, kind};
/// let incident = Incident::from_iter(["T1566.001", "T1059.001"].map(Indicator::technique))
///     .with(Indicator::software("S0002"))
///     .with_year(2026);
/// assert_eq!(incident.texts(kind::TECHNIQUE).count(), 2);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Incident {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<SmolStr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    year: Option<i32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    ordered: bool,
    indicators: Arc<Vec<Indicator>>,
}

impl Incident {
    /// Sets the id. Folds treat incidents that share an id as one source.
    #[must_use]
    pub fn with_id(mut self, id: &str) -> Self {
        self.id = Some(id.into());
        self
    }

    /// Sets the year in which it happened.
    #[must_use]
    pub fn with_year(mut self, year: i32) -> Self {
        self.year = Some(year);
        self
    }

    /// Says whether the indicators stand in the order in which they happened.
    #[must_use]
    pub fn with_order(mut self, ordered: bool) -> Self {
        self.ordered = ordered;
        self
    }

    /// Adds an indicator at the end.
    #[must_use]
    pub fn with(mut self, indicator: Indicator) -> Self {
        Arc::make_mut(&mut self.indicators).push(indicator);
        self
    }

    /// The same incident with other indicators.
    #[must_use]
    pub fn replacing_indicators(&self, indicators: impl IntoIterator<Item = Indicator>) -> Self {
        Self {
            indicators: Arc::new(indicators.into_iter().collect()),
            id: self.id.clone(),
            ..*self
        }
    }

    /// The same incident without `indicator` and its repeats.
    #[must_use]
    pub fn without(&self, indicator: &Indicator) -> Self {
        self.replacing_indicators(self.indicators.iter().filter(|i| !i.is_same(indicator)).cloned())
    }

    /// The id, if it has one.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The year, if known.
    pub fn year(&self) -> Option<i32> {
        self.year
    }

    /// Whether the order of the indicators means something.
    pub fn is_ordered(&self) -> bool {
        self.ordered
    }

    /// Every indicator as given, repeats and those of confidence 0 included.
    pub fn indicators(&self) -> &[Indicator] {
        &self.indicators
    }

    /// The indicators with a confidence above 0, without repeats, in the order given.
    pub fn distinct(&self) -> Vec<&Indicator> {
        let mut seen = foldhash::HashSet::default();
        let observed = self.indicators.iter().filter(|indicator| indicator.confidence() > 0.0);
        observed
            .filter(|indicator| {
                seen.insert(match indicator.value() {
                    Value::Text(text) => (indicator.kind(), Some(text), 0),
                    Value::Number(number) => (indicator.kind(), None, number.to_bits()),
                })
            })
            .collect()
    }

    /// The indicators of one kind with a confidence above 0.
    #[inline]
    pub fn observed<'a>(&'a self, kind: &str) -> impl Iterator<Item = &'a Indicator> {
        self.indicators.iter().filter(move |i| i.kind() == kind && i.confidence() > 0.0)
    }

    /// The text values of one kind, each with its confidence, which is above 0.
    #[inline]
    pub fn texts<'a>(&'a self, kind: &str) -> impl Iterator<Item = (&'a str, f64)> {
        self.observed(kind).filter_map(|i| Some((i.text()?, i.confidence())))
    }

    /// The value of a numeric feature. Of several, the most confident, and then the largest.
    pub fn number(&self, kind: &str) -> Option<f64> {
        self.measurement(kind).map(|(number, _)| number)
    }

    /// As [`number`](Self::number), with its confidence.
    pub fn measurement(&self, kind: &str) -> Option<(f64, f64)> {
        let numbers = self.observed(kind).filter_map(|indicator| match indicator.value() {
            Value::Number(number) => Some((indicator.confidence(), number)),
            Value::Text(_) => None,
        });
        numbers
            .reduce(|best, next| if next > best { next } else { best })
            .map(|(confidence, number)| (number, confidence))
    }
}

impl FromIterator<Indicator> for Incident {
    fn from_iter<I: IntoIterator<Item = Indicator>>(indicators: I) -> Self {
        let indicators = Arc::new(indicators.into_iter().collect());
        Self { id: None, year: None, ordered: false, indicators }
    }
}
