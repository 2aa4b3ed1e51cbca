use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use attrib_core::{
    Context, Dataset, Error, Fold, Incident, Indicator, Learner, Protocol, Split, Trial,
};
use rayon::prelude::*;

use crate::Metrics;
use crate::outcome::{Outcome, outcomes};

/// The share of actors that is hidden to measure how unknown ones are recognised.
const HIDDEN: f64 = 0.2;

type Filter<T> = Arc<dyn Fn(&T) -> bool + Send + Sync>;

/// Cross-validation of a learner, which is refitted in every fold.
#[derive(Clone)]
#[must_use]
pub struct Study {
    split: Split,
    seeds: Vec<u64>,
    is_testable: Filter<Incident>,
    is_scored: Filter<Incident>,
    is_decoy: Filter<Indicator>,
}

impl Study {
    /// A study of all incidents with seed 0, and without false flags.
    pub fn new(split: Split) -> Self {
        let all = Arc::new(|_: &Incident| true);
        Self {
            split,
            seeds: vec![0],
            is_testable: all.clone(),
            is_scored: all,
            is_decoy: Arc::new(|_| false),
        }
    }

    /// Repeats the split with each seed, and pools the trials.
    pub fn with_seeds(self, seeds: impl IntoIterator<Item = u64>) -> Self {
        Self { seeds: seeds.into_iter().collect(), ..self }
    }

    /// As [`Protocol::testing_only`].
    pub fn testing_only(
        self,
        is_testable: impl Fn(&Incident) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { is_testable: Arc::new(is_testable), ..self }
    }

    /// Scores only these of the held-out incidents, such as those with enough evidence.
    pub fn scoring_only(
        self,
        is_scored: impl Fn(&Incident) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { is_scored: Arc::new(is_scored), ..self }
    }

    /// Also runs every trial with one of these indicators planted; see [`Protocol::with_false_flags`].
    pub fn with_false_flags(
        self,
        is_decoy: impl Fn(&Indicator) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { is_decoy: Arc::new(is_decoy), ..self }
    }

    /// Runs the study, on all cores. If the attributor has an unknown candidate, each fold is fitted
    /// a second time with a fifth of the actors hidden, for [`Metrics::unknown_auroc`].
    ///
    /// # Errors
    /// If the learner or its attributor fails, or the split leaves nothing to score.
    pub fn run(
        &self,
        learner: &dyn Learner,
        data: &Dataset,
        context: &Context,
    ) -> Result<Metrics, Error> {
        let folds = |change: &dyn Fn(Protocol) -> Protocol| {
            let of_seed = |&seed: &u64| {
                let is_testable = self.is_testable.clone();
                change(
                    Protocol::new(self.split, seed)
                        .testing_only(move |incident| is_testable(incident)),
                )
                .folds(data)
            };
            Ok::<_, Error>(self.seeds.iter().map(of_seed).collect::<Result<Vec<_>, _>>()?.concat())
        };
        let plain = folds(&|protocol| protocol)?;
        // False flags leave the training sets as they are, so one fit serves both.
        let flagged = folds(&|protocol| {
            let is_decoy = self.is_decoy.clone();
            protocol.with_false_flags(1.0, move |indicator| is_decoy(indicator))
        })?;
        let finished = AtomicUsize::new(0);
        let run = |fold: &Fold, flagged: &[Trial]| {
            let attributor = learner.fit(fold.training(), context)?;
            let score =
                |trials: Vec<Trial>| outcomes(&*attributor, &trials, data.candidates(), context);
            let scored = |trials: &[Trial]| -> Vec<Trial> {
                let pairs = trials.iter().zip(fold.trials());
                pairs
                    .filter(|(_, plain)| (self.is_scored)(&plain.incident))
                    .map(|(trial, _)| trial.clone())
                    .collect()
            };
            let planted =
                scored(flagged).into_iter().filter(|trial| trial.framed.is_some()).collect();
            let results =
                (attributor.name().to_owned(), score(scored(fold.trials()))?, score(planted)?);
            context.report(
                "folds",
                (finished.fetch_add(1, Ordering::Relaxed) + 1) as f64 / (2 * plain.len()) as f64,
            );
            Ok::<_, Error>(results)
        };
        let results =
            plain.par_iter().zip(&flagged).map(|(fold, flagged)| run(fold, flagged.trials()));
        let (mut name, mut known, mut planted) = (String::new(), Vec::new(), Vec::new());
        for (own_name, own_known, own_planted) in results.collect::<Result<Vec<_>, _>>()? {
            name = own_name;
            known.extend(own_known);
            planted.extend(own_planted);
        }
        let mut hidden: Vec<Vec<Outcome>> = Vec::new();
        if known.iter().any(|outcome| outcome.unknown.is_some()) {
            // With very few actors, hiding some can leave too little to fit on; those folds are skipped.
            let folds = folds(&|protocol| protocol.with_hidden_actors(HIDDEN)).unwrap_or_default();
            let results =
                folds.par_iter().map(|fold| run(fold, &[]).map(|(_, outcomes, _)| outcomes));
            hidden = results
                .filter(|result| {
                    !matches!(result.as_ref().map_err(Error::root), Err(Error::Invalid(_)))
                })
                .collect::<Result<_, _>>()?;
        }
        Metrics::new(&name, data.candidates(), &known, &hidden.concat(), &planted)
    }
}

impl std::fmt::Debug for Study {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Study")
            .field("split", &self.split)
            .field("seeds", &self.seeds)
            .finish_non_exhaustive()
    }
}
