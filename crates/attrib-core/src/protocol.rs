use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use crate::{Dataset, Error, Incident, Indicator};

/// How incidents are divided between training and test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Split {
    /// This many folds, with an actor's incidents of one year kept together. They are often
    /// accounts of one campaign, so separating them would leak.
    GroupYear(usize),
    /// This many folds of single incidents, for data without years.
    Random(usize),
    /// One fold: train up to this year and test on later ones. Undated incidents train.
    Time(i32),
}

impl Split {
    /// [`GroupYear`](Self::GroupYear), or [`Random`](Self::Random) if most incidents are of actors
    /// seen in one year only, whom a split by year could never recognise.
    pub fn suited_to(data: &Dataset, folds: usize) -> Self {
        let mut first = HashMap::default();
        let mut recurring = vec![false; data.candidates().len()];
        for (at, (incident, actor)) in data.iter().enumerate() {
            let unit = group_year(at, incident);
            recurring[actor] |= *first.entry(actor).or_insert(unit) != unit;
        }
        let testable = data.iter().filter(|&(_, actor)| recurring[actor]).count();
        if 2 * testable >= data.len() { Self::GroupYear(folds) } else { Self::Random(folds) }
    }
}

/// An undated incident stands alone.
fn group_year(index: usize, incident: &Incident) -> Result<i32, usize> {
    incident.year().ok_or(index)
}

type Filter<T> = dyn Fn(&T) -> bool + Send + Sync;

/// A way to test a learner on incidents that it has not seen: a split, and optionally hidden
/// actors and planted false flags.
///
/// An actor's incidents that share an id are one source, so they are held out together. A source
/// that speaks of several actors is never a test.
///
/// ```
/// use attrib_core::{Candidates, Dataset, Incident, Labelled, Protocol, Split};
/// let incidents = (2020..2026).map(|year| Labelled::new(Incident::default().with_year(year), "a"));
/// let data = Dataset::new(&Candidates::new(["a"])?, incidents)?;
/// let folds = Protocol::new(Split::Time(2023), 0).folds(&data)?;
/// assert_eq!((folds[0].training().len(), folds[0].trials().len()), (4, 2));
/// # Ok::<(), attrib_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Protocol {
    split: Split,
    seed: u64,
    hidden: f64,
    flagged: f64,
    is_decoy: Arc<Filter<Indicator>>,
    is_testable: Arc<Filter<Incident>>,
}

/// What to fit on, and what to test on.
#[derive(Clone, Debug)]
pub struct Fold {
    training: Dataset,
    trials: Vec<Trial>,
}

/// An incident to attribute, with the right answer. Positions are among the dataset's candidates.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trial {
    /// The evidence, with any false flag.
    pub incident: Incident,
    /// The actor, or `None` if nobody could know it: the right answer is then "unknown".
    pub actor: Option<usize>,
    /// The owner of the planted indicator, if one was planted.
    pub framed: Option<usize>,
}

impl Trial {
    /// Checks that its positions are among `labels`.
    ///
    /// # Errors
    /// If one is not.
    pub fn check(&self, labels: &crate::Candidates) -> Result<(), Error> {
        let count = labels.len();
        match self.actor.max(self.framed).filter(|&at| at >= count) {
            Some(at) => {
                Err(Error::invalid(format!("a trial names position {at} of {count} candidates")))
            }
            None => Ok(()),
        }
    }

    /// A trial without a false flag.
    pub fn new(incident: Incident, actor: Option<usize>) -> Self {
        Self { incident, actor, framed: None }
    }
}

impl Fold {
    /// A fold of one's own making.
    pub fn new(training: Dataset, trials: Vec<Trial>) -> Self {
        Self { training, trials }
    }

    /// What to fit on.
    pub fn training(&self) -> &Dataset {
        &self.training
    }

    /// What to test on.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }
}

impl Protocol {
    /// A plain split. The seed decides every random choice.
    pub fn new(split: Split, seed: u64) -> Self {
        let (is_decoy, is_testable) = (Arc::new(|_: &_| false), Arc::new(|_: &_| true));
        Self { split, seed, hidden: 0.0, flagged: 0.0, is_decoy, is_testable }
    }

    /// Holds out only incidents that pass `is_testable`. The others train in every fold.
    #[must_use]
    pub fn testing_only(
        self,
        is_testable: impl Fn(&Incident) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { is_testable: Arc::new(is_testable), ..self }
    }

    /// Hides this share of the actors from each fold's training, so that their trials are the work
    /// of an unknown group.
    #[must_use]
    pub fn with_hidden_actors(self, share: f64) -> Self {
        Self { hidden: share, ..self }
    }

    /// Plants, in this share of the trials, one indicator that passes `is_decoy` and that training
    /// has seen with one other actor only.
    #[must_use]
    pub fn with_false_flags(
        self,
        share: f64,
        is_decoy: impl Fn(&Indicator) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { flagged: share, is_decoy: Arc::new(is_decoy), ..self }
    }

    /// Cuts `data` into folds, leaving out any with nothing to train or test on.
    ///
    /// # Errors
    /// If a share is not between 0 and 1, or no fold is left.
    pub fn folds(&self, data: &Dataset) -> Result<Vec<Fold>, Error> {
        if let Some(share) = [self.hidden, self.flagged].iter().find(|s| !(0.0..=1.0).contains(*s))
        {
            return Err(Error::invalid(format!("a share must be between 0 and 1, not {share}")));
        }
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let assigned = self.assign(data, &mut rng).into_iter().zip(data.iter());
        let tested_in: Vec<_> =
            assigned.map(|(fold, (i, _))| fold.filter(|_| (self.is_testable)(i))).collect();
        let count = tested_in.iter().flatten().max().map_or(0, |last| last + 1);
        let folds: Vec<Fold> = (0..count)
            .map(|fold| self.fold(data, |at| tested_in[at] == Some(fold), &mut rng))
            .filter(|fold| !fold.training.is_empty() && !fold.trials.is_empty())
            .collect();
        if folds.is_empty() {
            return Err(Error::invalid(format!(
                "this split of {} incidents leaves nothing to train or to test on",
                data.len()
            )));
        }
        Ok(folds)
    }

    /// The fold in which each incident is tested.
    fn assign(&self, data: &Dataset, rng: &mut Xoshiro256PlusPlus) -> Vec<Option<usize>> {
        let (count, by_year) = match self.split {
            Split::GroupYear(count) => (count, true),
            Split::Random(count) => (count, false),
            Split::Time(last) => {
                return data.iter().map(|(i, _)| (i.year() > Some(last)).then_some(0)).collect();
            }
        };
        let mut units: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (at, (incident, actor)) in data.iter().enumerate() {
            let unit = if by_year { group_year(at, incident) } else { Err(at) };
            units.entry((actor, unit)).or_default().push(at);
        }
        let mut units: Vec<Vec<usize>> = units.into_values().collect();
        units.shuffle(rng);
        let mut tested_in = vec![None; data.len()];
        for (turn, unit) in units.into_iter().enumerate() {
            for at in unit {
                tested_in[at] = turn.checked_rem(count);
            }
        }
        tested_in
    }

    fn fold(
        &self,
        data: &Dataset,
        is_test: impl Fn(usize) -> bool,
        rng: &mut Xoshiro256PlusPlus,
    ) -> Fold {
        let actors: Vec<usize> = data.iter().map(|(_, actor)| actor).collect();
        let hidden: Vec<bool> =
            data.candidates().iter().map(|_| rng.random_bool(self.hidden)).collect();
        let last_year = if let Split::Time(year) = self.split { Some(year) } else { None };
        let training = data.withholding(|at| is_test(at) || hidden[actors[at]], last_year);
        let mut trained = vec![false; hidden.len()];
        training.known().for_each(|(_, actor)| trained[actor] = true);

        let actor_of_id = sole_owners(data.iter().filter_map(|(i, actor)| Some((i.id()?, actor))));
        let decoys = self.decoys(&training);
        let mut trials = Vec::new();
        for (at, (incident, actor)) in data.iter().enumerate() {
            if !is_test(at) || incident.id().is_some_and(|id| actor_of_id[id].is_none()) {
                continue;
            }
            let mut trial = Trial::new(incident.clone(), trained[actor].then_some(actor));
            if rng.random_bool(self.flagged) {
                let others: Vec<_> = decoys.iter().filter(|(_, owner)| *owner != actor).collect();
                if let Some((decoy, owner)) = others.choose(rng) {
                    trial.incident = trial.incident.with(decoy.clone());
                    trial.framed = Some(*owner);
                }
            }
            trials.push(trial);
        }
        Fold { training, trials }
    }

    fn decoys(&self, training: &Dataset) -> Vec<(Indicator, usize)> {
        let sightings = training.known().flat_map(|(incident, actor)| {
            let decoys = incident.indicators().iter().filter(|i| (self.is_decoy)(i));
            decoys.filter_map(move |i| Some(((i.kind(), i.text()?), actor)))
        });
        let owners = sole_owners(sightings).into_iter();
        owners
            .filter_map(|((kind, value), owner)| Some((Indicator::new(kind, value), owner?)))
            .collect()
    }
}

/// For each key its one owner, or `None` if it has several.
fn sole_owners<K: Ord>(pairs: impl Iterator<Item = (K, usize)>) -> BTreeMap<K, Option<usize>> {
    let mut owners = BTreeMap::new();
    for (key, owner) in pairs {
        let known = owners.entry(key).or_insert(Some(owner));
        *known = known.filter(|&first| first == owner);
    }
    owners
}

impl fmt::Debug for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Protocol")
            .field("split", &self.split)
            .field("seed", &self.seed)
            .field("hidden", &self.hidden)
            .field("flagged", &self.flagged)
            .finish_non_exhaustive()
    }
}
