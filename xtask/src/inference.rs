//! What attribution loses when techniques are inferred from sentences.
//!
//! A held-out report's text is ATT&CK's procedures that cite it. In each fold neither the attributor
//! nor the classifier has seen those.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use attrib::eval::Metrics;
use attrib::kb::{KnowledgeBase, Passage, Purpose, Relation};
use attrib::pools::Aggregator;
use attrib::text::{Example, Extractor, Finding, LinearClassifier};
use attrib::{
    Attributor, Candidates, Context, DefaultLearner, Error, Incident, Indicator, Opinion, Protocol,
    Split, Trial, kind,
};

const INPUTS: [&str; 4] = [
    "ATT&CK's labels",
    "Those, as parent techniques",
    "Inferred, weighed by confidence",
    "Inferred, taken as certain",
];

pub(crate) fn run(bundle: &Path) -> Result<()> {
    let bytes = crate::shell::read(bundle)?;
    let (base, passages) = (KnowledgeBase::from_bundle(&bytes)?, attrib::kb::passages(&bytes)?);
    let (data, context) = (base.dataset()?, Context::default());
    let procedures = procedures(&base, &passages);
    let (mut models, mut trials) = (Folds::default(), INPUTS.map(|_| Vec::new()));
    for fold in Protocol::new(Split::GroupYear(5), 0).folds(&data)? {
        let tests: Vec<(&Trial, &str, &Vec<usize>)> = (fold.trials().iter())
            .filter(|trial| trial.incident.observed(kind::TECHNIQUE).count() >= 5)
            .filter_map(|trial| {
                let (id, own) = procedures.get_key_value(trial.incident.id()?)?;
                Some((trial, *id, own))
            })
            .collect();
        let held_out: BTreeSet<&str> =
            tests.iter().flat_map(|(.., own)| own.iter().map(|&at| &*passages[at].text)).collect();
        let seen: Vec<Passage> =
            passages.iter().filter(|own| !held_out.contains(&*own.text)).cloned().collect();
        let extractor = Extractor::new(&base);
        let examples: Vec<_> =
            extractor.examples(&seen).into_iter().map(Example::with_parents).collect();
        let extractor = extractor.with_classifier(LinearClassifier::train(&examples, &context)?);
        for (trial, id, own) in tests {
            let text: String = own.iter().map(|&at| passages[at].text.clone() + "\n\n").collect();
            for (all, incident) in trials.iter_mut().zip(inputs(
                &base,
                &trial.incident,
                &extractor.techniques(&text)?,
            )?) {
                all.push(Trial::new(incident, trial.actor));
            }
            models.fold_of.insert(id.to_owned(), models.models.len());
        }
        models.models.push(DefaultLearner::new(&base).train(fold.training())?);
    }
    println!(
        "| Techniques | Software | First | In the first five | Log loss | Leader at 50% or more | Then right | Calibration error | Trials |"
    );
    for has_software in [true, false] {
        for (name, trials) in INPUTS.iter().zip(&mut trials) {
            for Trial { incident, .. } in trials.iter_mut().filter(|_| !has_software) {
                *incident =
                    incident.replacing_indicators(incident.observed(kind::TECHNIQUE).cloned());
            }
            let metrics = Metrics::of(&models, trials, data.candidates(), &context)?;
            println!(
                "| {name} | {has_software} | {:.3} | {:.3} | {:.2} | {:.3} | {:.3} | {:.3} | {} |",
                metrics.top_1.value,
                metrics.top_5.value,
                metrics.log_loss.value,
                metrics.confident.value,
                metrics.confident_right.map_or(f64::NAN, |share| share.value),
                metrics.calibration_error,
                metrics.trials
            );
        }
    }
    Ok(())
}

/// For each source, the positions of the procedures of groups and campaigns that cite it.
fn procedures<'a>(base: &'a KnowledgeBase, passages: &[Passage]) -> BTreeMap<&'a str, Vec<usize>> {
    let of_link: BTreeMap<(&str, &str), usize> = (passages.iter().zip(0..))
        .filter(|(passage, _)| {
            passage.purpose == Purpose::Procedure && passage.entry.starts_with('T')
        })
        .filter_map(|(passage, at)| Some(((passage.subject.as_deref()?, &*passage.entry), at)))
        .collect();
    let mut cited: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for link in base.links(Relation::Uses).filter(|link| !link.from().id().starts_with('S')) {
        for source in link.sources() {
            cited
                .entry(&source.name)
                .or_default()
                .extend(of_link.get(&(link.from().id(), link.to().id())));
        }
    }
    cited
}

/// One incident for each of [`INPUTS`], all with the labelled software.
fn inputs(
    base: &KnowledgeBase,
    labelled: &Incident,
    findings: &[Finding<'_>],
) -> Result<[Incident; 4]> {
    let parents =
        labelled.observed(kind::TECHNIQUE).filter_map(|own| own.text()?.split('.').next());
    let techniques = [
        labelled.observed(kind::TECHNIQUE).cloned().collect(),
        parents.map(Indicator::technique).collect(),
        findings.iter().map(Finding::to_indicator).collect::<Result<Vec<_>, _>>()?,
        findings.iter().map(|finding| Indicator::technique(finding.entry.id())).collect(),
    ];
    let software = labelled.observed(kind::SOFTWARE).cloned().collect::<Vec<_>>();
    Ok(techniques.map(|own| {
        base.resolve(&labelled.replacing_indicators([own, software.clone()].concat())).0
    }))
}

/// Asks the model that has not seen the incident, so that all folds are scored together.
#[derive(Default)]
struct Folds {
    models: Vec<Aggregator>,
    fold_of: BTreeMap<String, usize>,
}

impl Attributor for Folds {
    fn name(&self) -> &str {
        "default"
    }

    fn candidates(&self) -> &Candidates {
        self.models[0].candidates()
    }

    fn attribute(&self, incident: &Incident, context: &Context) -> Result<Option<Opinion>, Error> {
        self.models[self.fold_of[incident.id().unwrap_or_default()]].attribute(incident, context)
    }
}
