use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};

use super::{distance, incidents};
use crate::{Attributor, Context, Error, Explanation, Incident, Indicator, Opinion};

/// What summing in another order may change.
const ROUNDING: f64 = 1e-9;

/// A way in which an attributor breaks its contract, with a smallest incident that shows it.
#[derive(Debug, thiserror::Error)]
#[error("`{attributor}` {rule}, on {incident:?}")]
#[non_exhaustive]
pub struct Violation {
    /// The attributor's name.
    pub attributor: String,
    /// What it does wrong.
    pub rule: String,
    /// The incident.
    pub incident: Incident,
}

/// Tests the contract of [`Attributor`] on seeded random incidents. `vocabulary` lists indicators
/// that the attributor understands.
///
/// # Errors
/// The first violation found. A panic, an error and never giving an opinion are violations too.
pub fn check(attributor: &dyn Attributor, vocabulary: &[Indicator]) -> Result<(), Violation> {
    check_prior(attributor, vocabulary)?;
    for incident in [Incident::default(), zeroed(vocabulary).collect()] {
        if !matches!(attributor.attribute(&incident, &Context::default()), Ok(None)) {
            return Err(violation(attributor, "does not abstain without evidence", incident));
        }
    }
    Ok(())
}

/// As [`check`], for a prior, which speaks even without evidence.
///
/// # Errors
/// As [`check`].
pub fn check_prior(attributor: &dyn Attributor, vocabulary: &[Indicator]) -> Result<(), Violation> {
    let config = Config {
        cases: 128,
        failure_persistence: None,
        rng_seed: RngSeed::Fixed(1),
        ..Config::default()
    };
    let spoke = std::cell::Cell::new(false);
    let outcome = TestRunner::new(config).run(&incidents(vocabulary), |incident| {
        let opinion =
            check_one(attributor, &incident).map_err(|e| TestCaseError::fail(e.to_string()))?;
        spoke.set(spoke.get() || opinion.is_some());
        Ok(())
    });
    match outcome {
        Ok(()) if spoke.get() => Ok(()),
        Ok(()) => Err(violation(attributor, "never gives an opinion", Incident::default())),
        Err(TestError::Fail(rule, incident)) => {
            Err(violation(attributor, rule.message(), incident))
        }
        Err(TestError::Abort(why)) => {
            Err(violation(attributor, why.message(), Incident::default()))
        }
    }
}

fn check_one(attributor: &dyn Attributor, incident: &Incident) -> Result<Option<Opinion>, Error> {
    let context = Context::default();
    let ask = |incident: &Incident| {
        attributor
            .attribute(incident, &context)
            .map_err(|error| Error::invalid(format!("fails: {error}")))
    };
    let opinion = ask(incident)?;
    let require = |holds: bool, rule: &str| if holds { Ok(()) } else { Err(Error::invalid(rule)) };
    let agrees = |other: Option<&Opinion>| match (&opinion, other) {
        (Some(a), Some(b)) => distance(a, b) < ROUNDING,
        (a, b) => a.is_none() && b.is_none(),
    };

    let own = opinion.as_ref().is_none_or(|o| o.candidates() == attributor.candidates());
    require(own, "gives an opinion over other candidates than its own")?;
    require(ask(incident)? == opinion, "gives another opinion when asked again")?;

    let explanation = attributor.explain(incident, &context)?;
    require(agrees(explanation.opinion()), "explains another opinion than it gives")?;
    let json = serde_json::to_string(&explanation).map_err(Error::failed)?;
    let readable = serde_json::from_str::<Explanation>(&json).is_ok();
    require(readable, "gives an explanation that does not survive serialisation")?;

    let batch = attributor.attribute_batch(&[Incident::default(), incident.clone()], &context);
    let same = matches!(&batch[..], [_, Ok(second)] if agrees(second.as_ref()));
    require(same, "gives another opinion in a batch")?;

    let indicators = incident.indicators().iter();
    let present =
        incident.replacing_indicators(indicators.clone().filter(|i| i.confidence() > 0.0).cloned());
    require(agrees(ask(&present)?.as_ref()), "counts an indicator whose confidence is 0")?;
    if !incident.is_ordered() {
        let reversed = incident.replacing_indicators(indicators.rev().cloned());
        require(agrees(ask(&reversed)?.as_ref()), "depends on the order of an unordered incident")?;
    }
    Ok(opinion)
}

fn zeroed(vocabulary: &[Indicator]) -> impl Iterator<Item = Indicator> {
    vocabulary.iter().filter_map(|indicator| indicator.clone().with_confidence(0.0).ok())
}

fn violation(attributor: &dyn Attributor, rule: &str, incident: Incident) -> Violation {
    Violation { attributor: attributor.name().to_owned(), rule: rule.to_owned(), incident }
}
