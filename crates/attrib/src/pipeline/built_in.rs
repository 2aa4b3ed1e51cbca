//! The kinds that every [`Registry`] starts with.

use attrib_core::{Error, kind};
use attrib_learn::{Activity, CountModel, Counts, CountsLearner, Gaussian, GaussianLearner};
use captain_seq::{Captain, CaptainLearner, Measure};
use opinion_pools::{Contamination, Framing, Holder, Linear, Log, Pairing, Product};
use serde::Deserialize;

use super::{Node, Registry};
use crate::default_model::Techniques;
use crate::{DefaultLearner, kill_chain};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoOptions {}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DefaultOptions {
    refit: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaptainOptions {
    gamma: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CountOptions {
    indicator: String,
    smoothing: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GaussianOptions {
    indicator: String,
}

pub(super) fn register(registry: Registry) -> Registry {
    let mut registry = registry
        .with_pool::<Linear>("linear")
        .with_pool::<Log>("log")
        .with_pool::<Product>("product")
        .with_pool::<Holder>("holder")
        .with_pool::<Pairing>("pairing")
        .with_pool::<Contamination>("contamination")
        .with_pool::<Framing>("framing")
        .with_attributor::<Techniques>(Techniques::KIND)
        .with_attributor::<Counts>(Counts::KIND)
        .with_attributor::<Activity>(Activity::KIND)
        .with_attributor::<Gaussian>(Gaussian::KIND)
        .with_attributor::<Captain>(Captain::KIND)
        .with_learner("default", default)
        .with_learner("techniques", |node| Ok(default_parts(node)?.techniques()))
        .with_learner("malware", |node| Ok(default_parts(node)?.malware()))
        .with_learner("tools", |node| Ok(default_parts(node)?.tools()))
        .with_learner("activity", |node| Ok(default_parts(node)?.activity()))
        .with_learner("counts", |node| {
            counts(node, |mu| CountModel::Smoothed { strength: mu.unwrap_or(3.0), discount: 0.0 })
        })
        .with_learner("bernoulli", |node| {
            counts(node, |alpha| CountModel::Bernoulli { alpha: alpha.unwrap_or(1.0) })
        })
        .with_learner("complement", |node| {
            counts(node, |alpha| CountModel::Complement { alpha: alpha.unwrap_or(1.0) })
        })
        .with_learner("gaussian", |node| {
            Ok(GaussianLearner::new(node.options::<GaussianOptions>()?.indicator))
        });
    for victims in [kind::SECTOR, kind::COUNTRY] {
        registry = registry.with_learner(victims, |node| {
            node.options().map(|NoOptions {}| DefaultLearner::victims(victims))
        });
    }
    for &measure in Measure::ALL {
        registry = registry.with_learner(measure.name(), move |node| {
            let gamma = node.options::<CaptainOptions>()?.gamma.unwrap_or(1.0);
            Ok(CaptainLearner::new(kill_chain(node.corpus().base()))
                .with_measure(measure)
                .with_gamma(gamma))
        });
    }
    #[cfg(feature = "smartcore")]
    let registry = classifiers(registry);
    #[cfg(feature = "delp")]
    let registry = super::logic::register(registry);
    registry
}

fn default(node: &Node<'_>) -> Result<std::sync::Arc<dyn attrib_core::Learner>, Error> {
    let learner = DefaultLearner::new(node.corpus().base());
    let refit = node.options::<DefaultOptions>()?.refit.unwrap_or(node.pipeline.refit);
    Ok(if refit {
        learner.refitting(node.corpus(), node.seed())
    } else {
        std::sync::Arc::new(learner)
    })
}

fn default_parts(node: &Node<'_>) -> Result<DefaultLearner, Error> {
    node.options().map(|NoOptions {}| DefaultLearner::new(node.corpus().base()))
}

fn counts(node: &Node<'_>, model: fn(Option<f64>) -> CountModel) -> Result<CountsLearner, Error> {
    let CountOptions { indicator, smoothing } = node.options()?;
    if !node
        .corpus()
        .dataset()
        .iter()
        .any(|(incident, _)| incident.texts(&indicator).next().is_some())
    {
        return Err(Error::invalid(format!(
            "no labelled incident has an indicator of kind `{indicator}`"
        )));
    }
    Ok(CountsLearner::new(&indicator).with_model(model(smoothing)).with_name(node.name()))
}

#[cfg(feature = "smartcore")]
fn classifiers(registry: Registry) -> Registry {
    use attrib_learn::{Algorithm, Classifier, ClassifierLearner};

    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Options {
        indicators: Option<Vec<String>>,
        sample: Option<usize>,
    }
    Algorithm::ALL.iter().fold(
        registry.with_attributor::<Classifier>(Classifier::KIND),
        |registry, &algorithm| {
            registry.with_learner(algorithm.name(), move |node| {
                let Options { indicators, sample } = node.options()?;
                let kinds = indicators
                    .unwrap_or_else(|| [kind::TECHNIQUE, kind::SOFTWARE].map(String::from).into());
                let learner = ClassifierLearner::new(algorithm, kinds).with_seed(node.seed());
                Ok(sample.into_iter().fold(learner, ClassifierLearner::with_sample))
            })
        },
    )
}
