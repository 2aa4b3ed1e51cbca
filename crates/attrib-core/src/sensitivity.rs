use serde::Serialize;

use crate::{Attributor, Context, Error, Incident, Indicator};

/// How an attribution would change with one indicator fewer, or one more.
///
/// It answers two questions: does the leader rest on a single indicator, which may have been
/// planted, and what would it help most to look for next?
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sensitivity {
    /// The effect of removing each indicator, the one that the leader needs most first.
    pub removed: Vec<Shift>,
    /// The effect of adding each probe, from the best for the runner-up to the best for the leader.
    pub added: Vec<Shift>,
}

/// The effect of one change.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Shift {
    /// What was removed or added.
    pub indicator: Indicator,
    /// The change in the log odds of the present leader against the runner-up, limited to ±700.
    pub log_odds: f64,
    /// The id of the leader after the change; `None` if there is then no opinion.
    pub leader: Option<String>,
}

impl Sensitivity {
    /// Removes each of the incident's indicators in turn, then adds each of `probes` that it lacks,
    /// at one call to the attributor each. `None` without an opinion on two known candidates.
    ///
    /// # Errors
    /// If the attributor fails, or the context says to stop.
    pub fn of(
        attributor: &dyn Attributor,
        incident: &Incident,
        probes: impl IntoIterator<Item = Indicator>,
        context: &Context,
    ) -> Result<Option<Self>, Error> {
        /// Stands for a veto, whose infinite log odds could not be subtracted.
        const DECISIVE: f64 = 700.0;
        let Some(opinion) = attributor.attribute(incident, context)? else { return Ok(None) };
        let [leader, runner_up] = opinion.top(2)[..] else { return Ok(None) };
        let log_odds = |logs: &[f64]| logs[leader].max(-DECISIVE) - logs[runner_up].max(-DECISIVE);
        let before = log_odds(&opinion.log_probabilities());
        let shift = |indicator: Indicator, changed: &Incident| {
            context.check()?;
            let after = attributor.attribute(changed, context)?;
            after
                .iter()
                .try_for_each(|after| opinion.candidates().require_same(after.candidates()))?;
            let change =
                after.as_ref().map_or(0.0, |after| log_odds(&after.log_probabilities())) - before;
            let leader = after.map(|after| after.candidates()[after.top(1)[0]].id().to_owned());
            Ok::<_, Error>(Shift { indicator, log_odds: change.clamp(-DECISIVE, DECISIVE), leader })
        };
        let present = incident.distinct();
        let removed =
            present.iter().map(|&indicator| shift(indicator.clone(), &incident.without(indicator)));
        let unseen =
            probes.into_iter().filter(|probe| !present.iter().any(|seen| seen.is_same(probe)));
        let added = unseen.map(|probe| shift(probe.clone(), &incident.clone().with(probe)));
        let (mut removed, mut added) =
            (removed.collect::<Result<Vec<_>, _>>()?, added.collect::<Result<Vec<_>, _>>()?);
        for shifts in [&mut removed, &mut added] {
            shifts.sort_by(|a, b| a.log_odds.total_cmp(&b.log_odds));
        }
        Ok(Some(Self { removed, added }))
    }
}
