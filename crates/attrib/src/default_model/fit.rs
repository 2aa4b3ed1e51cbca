//! Fits the default model's constants by maximum likelihood, out of fold.
//!
//! Each member's log scores are linear in its constants. So they are computed once, with one
//! constant at 1 and the others at 0, and the search only recombines them.

use attrib_core::{
    Attributor, Candidates, Context, Dataset, Error, Fold, Incident, Opinion, Protocol, kind,
};
use attrib_learn::ActivityLearner;
use opinion_pools::fit::maximise_likelihood;
use rayon::prelude::*;

use super::{Constants, DefaultLearner, Refit, TechniqueWeights};

/// The share of groups that is hidden while fitting, and of trials that get a false flag.
const HIDDEN: f64 = 0.2;
const FLAGGED: f64 = 0.1;
/// Many of ATT&CK's reports are a passing mention, unlike any incident that is brought to be ranked.
const FEWEST_INDICATORS: usize = 3;
const MAX_CASES: usize = 6_000;
/// With fewer cases the search starts from, and is held near, the present constants. With more it
/// starts from [`NEUTRAL`], so that an evaluation owes nothing to the data behind the shipped ones.
const ENOUGH_CASES: usize = 300;
const NEUTRAL: [f64; 13] = [1.0, 0.5, 4.0, 2.0, 0.0, 0.0, 0.0, 0.1, 1.0, 0.0, 0.1, 0.5, 0.5];
/// The places of the two ε in a list of constants. They are searched as log odds.
const SHARES: [usize; 2] = [7, 10];
/// A victims' attributor joins only if it makes the cases this much likelier, in nats.
const WORTH_A_MEMBER: f64 = 4.0;

/// One held-out incident. Each table holds a member's log scores with one constant at 1; an empty
/// one means that it abstains.
struct Case {
    truth: usize,
    techniques: Vec<Vec<f64>>,
    malware: [Vec<f64>; 2],
    /// Tools, sector and country, which are not smoothed.
    plain: [Vec<f64>; 3],
    activity: Vec<f64>,
}

impl DefaultLearner {
    /// `protocol` with a fifth of the groups hidden and a tenth of the trials given a planted
    /// malware, which is how the constants learn to doubt.
    pub fn stressed(&self, protocol: Protocol) -> Protocol {
        protocol
            .with_hidden_actors(HIDDEN)
            .with_false_flags(FLAGGED, crate::corpus::is_malware(&self.base))
    }

    /// The constants under which the folds' trials are most likely. Victims are left out.
    ///
    /// # Errors
    /// If the folds have different candidates, or the context says to stop.
    pub fn fit_constants(&self, folds: &[Fold], context: &Context) -> Result<Constants, Error> {
        let Some(candidates) = folds.first().map(|fold| fold.training().candidates()) else {
            return Ok(self.constants);
        };
        self.fit_main(&self.cases(folds, candidates)?, candidates, context)
    }

    pub(super) fn refitted(
        &self,
        refit: &Refit,
        data: &Dataset,
        context: &Context,
    ) -> Result<Constants, Error> {
        // Too few incidents to hold any out is no fault: the constants then stay as they are.
        let folds = self.stressed((refit.protocol)(data)).folds(data).unwrap_or_default();
        let (cases, candidates) = (self.cases(&folds, data.candidates())?, data.candidates());
        let mut constants = if refit.victims_only {
            self.constants
        } else {
            self.fit_main(&cases, candidates, context)?
        };
        for victim in [1, 2] {
            let seen: Vec<&Case> =
                cases.iter().filter(|case| !case.plain[victim].is_empty()).collect();
            let with = |scale: f64| {
                if victim == 1 {
                    Constants { sector: scale, ..constants }
                } else {
                    Constants { country: scale, ..constants }
                }
            };
            let likelihoods = |scale: f64| -> Result<Vec<f64>, Error> {
                seen.iter().map(|case| case.log_likelihood(&with(scale), candidates)).collect()
            };
            let scale =
                maximise_likelihood(&[0.0], 1.0, context, |scale| likelihoods(scale[0]))?[0];
            let gain =
                likelihoods(scale)?.iter().sum::<f64>() - likelihoods(0.0)?.iter().sum::<f64>();
            constants = with(if scale > 0.0 && gain >= WORTH_A_MEMBER { scale } else { 0.0 });
        }
        Ok(constants)
    }

    fn fit_main(
        &self,
        cases: &[Case],
        candidates: &Candidates,
        context: &Context,
    ) -> Result<Constants, Error> {
        let (mut start, stiffness) = if cases.len() < ENOUGH_CASES {
            (self.constants.to_list(), 4.0)
        } else {
            (NEUTRAL, 0.25)
        };
        for share in SHARES {
            start[share] = (start[share] / (1.0 - start[share])).ln().clamp(-10.0, 10.0);
        }
        let constants = |free: &[f64]| {
            Constants::from_list(std::array::from_fn(|at| {
                if SHARES.contains(&at) { (1.0 + (-free[at]).exp()).recip() } else { free[at] }
            }))
        };
        let best = maximise_likelihood(&start, stiffness, context, |free| {
            let constants = constants(free);
            cases
                .par_iter()
                .with_min_len(64)
                .map(|case| case.log_likelihood(&constants, candidates))
                .collect()
        })?;
        Ok(constants(&best))
    }

    fn cases(&self, folds: &[Fold], candidates: &Candidates) -> Result<Vec<Case>, Error> {
        let step =
            folds.iter().map(|fold| fold.trials().len()).sum::<usize>().div_ceil(MAX_CASES).max(1);
        let one_hot = |one: usize| {
            Constants::from_list(std::array::from_fn(|at| f64::from(at == one))).techniques
        };
        let units: Vec<TechniqueWeights> = (0..7).map(one_hot).collect();
        let mut cases = Vec::new();
        for fold in folds {
            let data = fold.training();
            candidates.require_same(data.candidates())?;
            let techniques = self.techniques().train(data)?;
            let malware = [(1.0, 0.0), (0.0, 1.0)]
                .map(|(s, n)| self.malware().with_scale(s).with_novelty(n).train(data));
            let plain = [
                self.tools().with_scale(1.0),
                Self::victims(kind::SECTOR),
                Self::victims(kind::COUNTRY),
            ];
            let ([known, novel], [tools, sector, country]) =
                (malware, plain.map(|learner| learner.train(data)));
            let (known, novel, tools, sector, country) =
                (known?, novel?, tools?, sector?, country?);
            let activity = ActivityLearner::new(1.0).train(data)?;
            for trial in fold
                .trials()
                .iter()
                .step_by(step)
                .filter(|t| t.incident.indicators().len() >= FEWEST_INDICATORS)
            {
                let Some(truth) = trial
                    .actor
                    .or(candidates.unknown_position())
                    .filter(|&at| at < candidates.len())
                else {
                    continue;
                };
                let logs = |member: &dyn Attributor| logs(member, &trial.incident);
                let case = Case {
                    truth,
                    techniques: techniques
                        .scores_under(&trial.incident, &units)
                        .unwrap_or_default(),
                    malware: [logs(&known)?, logs(&novel)?],
                    plain: [logs(&tools)?, logs(&sector)?, logs(&country)?],
                    activity: logs(&activity)?,
                };
                if !case.techniques.is_empty()
                    || !case.malware[1].is_empty()
                    || !case.plain[0].is_empty()
                {
                    cases.push(case);
                }
            }
        }
        Ok(cases)
    }
}

fn logs(member: &dyn Attributor, incident: &Incident) -> Result<Vec<f64>, Error> {
    let opinion = member.attribute(incident, &Context::default())?;
    Ok(opinion.map(|opinion| opinion.log_probabilities().into_owned()).unwrap_or_default())
}

impl Case {
    fn log_likelihood(&self, constants: &Constants, candidates: &Candidates) -> Result<f64, Error> {
        let mut scores: Vec<f64> =
            self.activity.iter().map(|log| constants.activity * log).collect();
        if let Some(unknown) = candidates.unknown_position().filter(|_| candidates.len() > 1) {
            // The unknown candidate gets as much as all the others together.
            let others = usize::from(unknown == 0);
            scores[unknown] = f64::NEG_INFINITY;
            scores[unknown] = scores[others]
                - Opinion::from_log_scores(candidates, scores.clone())?.log_probabilities()[others];
        }
        add(&mut scores, &self.plain, &[constants.tools, constants.sector, constants.country]);
        let mut product = Opinion::from_log_scores(candidates, scores)?.probabilities().to_vec();
        for (tables, weights, epsilon) in [
            (&self.techniques[..], &constants.to_list()[..7], constants.technique_smoothing),
            (
                &self.malware[..],
                &[constants.malware, constants.malware_novelty][..],
                constants.malware_smoothing,
            ),
        ] {
            if tables.iter().any(|table| !table.is_empty()) {
                let mut scores = vec![0.0; candidates.len()];
                add(&mut scores, tables, weights);
                let (opinion, floor) = (
                    Opinion::from_log_scores(candidates, scores)?,
                    epsilon / candidates.len() as f64,
                );
                product
                    .iter_mut()
                    .zip(opinion.probabilities())
                    .for_each(|(p, q)| *p *= (1.0 - epsilon) * q + floor);
            }
        }
        Ok((product[self.truth] / product.iter().sum::<f64>()).max(f64::MIN_POSITIVE).ln())
    }
}

fn add(scores: &mut [f64], tables: &[Vec<f64>], weights: &[f64]) {
    for (table, weight) in tables.iter().zip(weights) {
        scores.iter_mut().zip(table).for_each(|(score, value)| *score += weight * value);
    }
}

#[cfg(test)]
mod tests {
    use attack_kb::KnowledgeBase;
    use attrib_core::{Indicator, Trial};

    use super::*;

    #[test]
    fn the_likelihood_that_is_searched_is_the_models_own() {
        let base = KnowledgeBase::embedded();
        let data = base.dataset().unwrap();
        let constants = Constants { country: 0.7, ..Constants::shipped(&base) };
        let learner = DefaultLearner::new(&base).with_constants(constants);
        let model = learner.train(&data).unwrap();
        for (report, actor) in data.iter().step_by(97) {
            // No group is known to use S0001.
            let incident = report
                .clone()
                .with(Indicator::software("S0001"))
                .with(Indicator::new("country", "PL"));
            let expected = logs(&model, &incident).unwrap()[actor];
            let fold = Fold::new(data.clone(), vec![Trial::new(incident, Some(actor))]);
            let case = learner.cases(&[fold], data.candidates()).unwrap().remove(0);
            assert!(
                (case.log_likelihood(&constants, data.candidates()).unwrap() - expected).abs()
                    < 1e-5
            );
        }
    }
}
