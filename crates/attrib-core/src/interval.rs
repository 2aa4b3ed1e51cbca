use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Candidates, Context, Error, Opinion};

/// Bounds on a probability. An inexact interval is sound, but may be wider than the true one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Fields")]
pub struct Interval {
    lower: f64,
    upper: f64,
    exact: bool,
}

impl Interval {
    /// Certainly so: [1, 1].
    pub const CERTAIN: Self = Self { lower: 1.0, upper: 1.0, exact: true };
    /// Certainly not: [0, 0].
    pub const IMPOSSIBLE: Self = Self { lower: 0.0, upper: 0.0, exact: true };
    /// Nothing follows either way: [0, 1].
    pub const VACUOUS: Self = Self { lower: 0.0, upper: 1.0, exact: true };

    /// Exact bounds.
    ///
    /// # Errors
    /// Unless 0 ≤ `lower` ≤ `upper` ≤ 1.
    pub fn new(lower: f64, upper: f64) -> Result<Self, Error> {
        if 0.0 <= lower && lower <= upper && upper <= 1.0 {
            return Ok(Self { lower, upper, exact: true });
        }
        Err(Error::invalid(format!("[{lower}, {upper}] is not a range of probabilities")))
    }

    /// Says whether the bounds are the tightest there are.
    #[must_use]
    pub fn with_exactness(self, exact: bool) -> Self {
        Self { exact, ..self }
    }

    /// The lower bound.
    pub fn lower(self) -> f64 {
        self.lower
    }

    /// The upper bound.
    pub fn upper(self) -> f64 {
        self.upper
    }

    /// Whether the bounds are the tightest there are.
    pub fn is_exact(self) -> bool {
        self.exact
    }
}

impl Interval {
    /// Runs `compute` under growing limits on steps, and yields ever narrower sound intervals, until
    /// all are exact or the context's own limits are reached. The first error ends it.
    ///
    /// ```
    /// # use attrib_core::{Context, Interval};
    /// let compute = |context: &Context| {
    ///     let is_enough = context.step_limit() > Some(1_000_000);
    ///     Ok(vec![Interval::new(0.2, if is_enough { 0.3 } else { 0.9 })?.with_exactness(is_enough)])
    /// };
    /// let steps = Interval::narrowing(&Context::default(), compute).collect::<Result<Vec<_>, _>>()?;
    /// assert_eq!((steps[0][0].upper(), steps[steps.len() - 1][0].upper()), (0.9, 0.3));
    /// # Ok::<(), attrib_core::Error>(())
    /// ```
    pub fn narrowing(
        context: &Context,
        mut compute: impl FnMut(&Context) -> Result<Vec<Self>, Error>,
    ) -> impl Iterator<Item = Result<Vec<Self>, Error>> {
        const FIRST: u64 = 500_000;
        const GROWTH: u64 = 3;
        let last = context.step_limit().unwrap_or(Context::DEFAULT_STEPS);
        let (mut next, mut best) = (Some(FIRST.min(last)), Vec::<Self>::new());
        std::iter::from_fn(move || {
            loop {
                let steps = next.take()?;
                let outcome = compute(&context.clone().with_step_limit(steps));
                let more = (steps < last && context.check().is_ok())
                    .then(|| steps.saturating_mul(GROWTH).min(last));
                match outcome {
                    Ok(mut found) => {
                        for (new, old) in found.iter_mut().zip(&best).filter(|(new, _)| !new.exact)
                        {
                            (new.lower, new.exact) = (new.lower.max(old.lower), old.exact);
                            new.upper = new.upper.min(old.upper).max(new.lower);
                        }
                        next = more.filter(|_| found.iter().any(|interval| !interval.exact));
                        best.clone_from(&found);
                        return Some(Ok(found));
                    }
                    Err(Error::OverBudget(_)) if more.is_some() || !best.is_empty() => next = more,
                    Err(error) => return Some(Err(error)),
                }
            }
        })
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let round = |bound: f64| (bound * 1e6).round() / 1e6;
        write!(f, "[{}, {}]", round(self.lower), round(self.upper))?;
        if self.exact { Ok(()) } else { f.write_str(" (not exact)") }
    }
}

impl Opinion {
    /// The opinion l + β(u − l), with the one β that makes it sum to 1. Where there is no such β,
    /// the nearer bounds are normalised. `None`, an abstention, if every interval is [0, 1] or
    /// every one is [0, 0].
    ///
    /// ```
    /// use attrib_core::{Candidates, Interval, Opinion};
    /// let candidates = Candidates::new(["a", "b", "c"])?;
    /// let bounds = [Interval::new(0.5, 1.0)?, Interval::new(0.0, 0.5)?, Interval::IMPOSSIBLE];
    /// let opinion = Opinion::from_intervals(&candidates, &bounds)?.ok_or("abstained")?;
    /// assert_eq!(opinion.probabilities(), [0.75, 0.25, 0.0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Unless there is one interval for each candidate.
    pub fn from_intervals(
        candidates: &Candidates,
        intervals: &[Interval],
    ) -> Result<Option<Self>, Error> {
        let lower: f64 = intervals.iter().map(|interval| interval.lower).sum();
        let upper: f64 = intervals.iter().map(|interval| interval.upper).sum();
        let silent = upper == 0.0 || (lower == 0.0 && upper == intervals.len() as f64);
        if silent && intervals.len() == candidates.len() {
            return Ok(None);
        }
        let beta =
            if upper > lower { ((1.0 - lower) / (upper - lower)).clamp(0.0, 1.0) } else { 0.0 };
        let weights: Vec<f64> =
            intervals.iter().map(|i| i.lower + beta * (i.upper - i.lower)).collect();
        Self::from_weights(candidates, weights).map(Some)
    }
}

#[derive(Deserialize)]
struct Fields {
    lower: f64,
    upper: f64,
    exact: bool,
}

impl TryFrom<Fields> for Interval {
    type Error = Error;

    fn try_from(fields: Fields) -> Result<Self, Error> {
        Ok(Self::new(fields.lower, fields.upper)?.with_exactness(fields.exact))
    }
}
