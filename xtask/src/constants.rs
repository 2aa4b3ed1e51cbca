//! Fits the shipped constants, with the code that `attributor train` uses.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use attrib::kb::KnowledgeBase;
use attrib::{
    Context, Dataset, DefaultLearner, Fold, Incident, Indicator, Labelled, Protocol, Split,
};

use crate::shell::read;

const SEEDS: u64 = 5;

pub(crate) fn run(same_as_embedded: &Path, newest: &Path) -> Result<()> {
    for (name, bundle, abridge) in [("ABRIDGED", same_as_embedded, true), ("FULL", newest, false)] {
        let base = KnowledgeBase::from_bundle(&read(bundle)?)?;
        let (data, learner) = (base.dataset()?, DefaultLearner::new(&base));
        let mut folds = Vec::new();
        for seed in 0..SEEDS {
            for fold in learner.stressed(Protocol::new(Split::GroupYear(5), seed)).folds(&data)? {
                folds.push(if abridge {
                    Fold::new(abridged(fold.training())?, fold.trials().to_vec())
                } else {
                    fold
                });
            }
        }
        println!("{name}: {:#.2?}", learner.fit_constants(&folds, &Context::default())?);
    }
    Ok(())
}

/// The embedded base's reports, with only what `training` also knows. So the constants are fitted to
/// a base as abridged as the embedded one, while the trials stay whole and unseen.
fn abridged(training: &Dataset) -> Result<Dataset> {
    let mut known: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for (report, actor) in training.iter() {
        let ids = report.indicators().iter().filter_map(Indicator::text);
        known.entry(training.candidates()[actor].id()).or_default().extend(ids);
    }
    let keep = |report: &Labelled| {
        let (incident, own) = (report.incident(), known.get(report.actor())?);
        let kept =
            incident.indicators().iter().filter(|i| i.text().is_some_and(|id| own.contains(id)));
        let kept: Incident = incident.replacing_indicators(kept.cloned());
        let usable = !kept.indicators().is_empty() && !training.is_withheld(incident.id()?, None);
        usable.then(|| Labelled::new(kept, report.actor()))
    };
    Ok(training.replacing_incidents(KnowledgeBase::embedded().reports().iter().filter_map(keep))?)
}
