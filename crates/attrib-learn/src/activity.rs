use std::sync::{Arc, OnceLock};

use attrib_core::{
    Attributor, Candidates, Context, Dataset, Error, Incident, Learner, Opinion, Stored,
};
use serde::{Deserialize, Serialize};

use crate::scores::require;

const HALF_LIFE_YEARS: f64 = 3.0;
/// What an actor counts for without incidents, and what an undated incident adds.
const FLOOR: f64 = 0.1;
const UNDATED: f64 = 0.25;
/// Opinions are kept for years this near the newest.
const CACHED_YEARS: usize = 64;

/// The parameters of an [`Activity`].
#[derive(Clone, Copy, Debug)]
pub struct ActivityLearner {
    exponent: f64,
}

/// A prior from how often each actor was seen around the incident's year, or around the newest
/// year of training if the incident has none.
///
/// An actor's share is proportional to (0.1 + Σ 0.5^(years apart / 3))^exponent, where an undated
/// incident adds 0.25. The unknown candidate gets as much as all known ones together. As a prior
/// it never abstains.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "State")]
pub struct Activity {
    state: State,
    newest: i32,
    by_year: Vec<OnceLock<Opinion>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct State {
    candidates: Candidates,
    exponent: f64,
    /// For each candidate, how many incidents it has in each year.
    years: Vec<Vec<(Option<i32>, usize)>>,
}

impl ActivityLearner {
    /// An exponent below 1 evens out how much more is written about famous actors.
    pub fn new(exponent: f64) -> Self {
        Self { exponent }
    }

    /// As [`Learner::fit`], with the type kept.
    ///
    /// # Errors
    /// Unless the exponent is between −10 and 10.
    pub fn train(&self, data: &Dataset) -> Result<Activity, Error> {
        let mut years = vec![Vec::new(); data.candidates().len()];
        data.known().for_each(|(incident, actor)| years[actor].push(incident.year()));
        let tally = |mut own: Vec<Option<i32>>| {
            own.sort_unstable();
            own.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect()
        };
        let years = years.into_iter().map(tally).collect();
        State { candidates: data.candidates().clone(), exponent: self.exponent, years }.try_into()
    }
}

impl Learner for ActivityLearner {
    fn fit(&self, data: &Dataset, _: &Context) -> Result<Arc<dyn Attributor>, Error> {
        Ok(Arc::new(self.train(data)?))
    }
}

impl TryFrom<State> for Activity {
    type Error = Error;

    fn try_from(state: State) -> Result<Self, Error> {
        require(
            (-10.0..=10.0).contains(&state.exponent),
            "the exponent of activity must be between -10 and 10",
        )?;
        require(
            state.years.len() == state.candidates.len(),
            "activity needs years for each candidate",
        )?;
        let newest =
            state.years.iter().flatten().filter_map(|(year, _)| *year).max().unwrap_or_default();
        Ok(Self { state, newest, by_year: vec![OnceLock::new(); 2 * CACHED_YEARS] })
    }
}

impl Activity {
    /// The kind under which it is stored.
    pub const KIND: &str = "activity";

    fn in_year(&self, year: i32) -> Result<Opinion, Error> {
        let nearness = |&(seen, count): &(Option<i32>, usize)| {
            count as f64
                * seen.map_or(UNDATED, |seen| {
                    (-f64::from(seen.abs_diff(year)) / HALF_LIFE_YEARS).exp2()
                })
        };
        let share = |own: &Vec<_>| {
            (FLOOR + own.iter().map(nearness).sum::<f64>()).powf(self.state.exponent)
        };
        let mut shares: Vec<f64> = self.state.years.iter().map(share).collect();
        if let Some(unknown) = self.candidates().unknown_position().filter(|_| shares.len() > 1) {
            shares[unknown] = 0.0;
            shares[unknown] = shares.iter().sum();
        }
        Opinion::from_weights(self.candidates(), shares)
    }
}

impl Attributor for Activity {
    fn name(&self) -> &str {
        "activity"
    }

    fn candidates(&self) -> &Candidates {
        &self.state.candidates
    }

    fn attribute(&self, incident: &Incident, _: &Context) -> Result<Option<Opinion>, Error> {
        let year = incident.year().unwrap_or(self.newest);
        let slot =
            CACHED_YEARS.checked_add_signed((i64::from(year) - i64::from(self.newest)) as isize);
        let slot = slot.and_then(|slot| self.by_year.get(slot));
        if let Some(known) = slot.and_then(OnceLock::get) {
            return Ok(Some(known.clone()));
        }
        let opinion = self.in_year(year)?;
        if let Some(slot) = slot {
            slot.get_or_init(|| opinion.clone());
        }
        Ok(Some(opinion))
    }

    fn store(&self) -> Result<Stored, Error> {
        Stored::new(Self::KIND, &self.state)
    }
}
