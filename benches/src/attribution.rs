//! Pairing, the default model and CAPTAIN.

use std::sync::Arc;

use anyhow::Result;
use attrib::captain::CaptainLearner;
use attrib::kb::KnowledgeBase;
use attrib::pools::Pairing;
use attrib::{Attributor, Candidates, Context, Dataset, Incident, Indicator, Model, kind};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::Workload;

const INCIDENTS: usize = 2_000;

pub(crate) fn workloads() -> Result<Vec<Workload>> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let base = KnowledgeBase::embedded();
    let reports = base.dataset()?;
    let default = Model::from_base(&base)?.attributor().clone();
    let captain: Arc<dyn Attributor> =
        Arc::new(CaptainLearner::new(attrib::kill_chain(&base)).train(&reports)?);
    let mut all = vec![pairing(8, 128, 2_000, &mut rng)?, pairing(8, 1_280, 200, &mut rng)?];
    for size in [20, 200] {
        let incidents = incidents(&reports, size, &mut rng);
        // The targets are stated for incidents of the usual size.
        let single = if size == 20 { 10.0 } else { 2.0 };
        let peers = vec![
            ("default_model.batched", 2.0),
            ("default_model.already_encoded", 2.0),
            ("default_model.one_by_one", single),
        ];
        all.push(attribute(
            &format!("default model, {size} indicators"),
            &default,
            &incidents,
            peers,
        )?);
        all.push(attribute(
            &format!("CAPTAIN, {size} indicators"),
            &captain,
            &incidents,
            vec![("captain.closed_form", 2.0), ("captain.already_encoded", 2.0)],
        )?);
    }
    Ok(all)
}

fn pairing(
    members: usize,
    actors: usize,
    items: usize,
    rng: &mut Xoshiro256PlusPlus,
) -> Result<Workload> {
    let candidates = Candidates::new((0..actors).map(|actor| actor.to_string()))?;
    let mut batch: Vec<f64> =
        (0..items * members * actors).map(|_| rng.random::<f64>().powi(4)).collect();
    for opinion in batch.chunks_mut(actors) {
        let total: f64 = opinion.iter().sum();
        opinion.iter_mut().for_each(|p| *p /= total);
    }
    Ok(Workload {
        name: format!("pairing, {members} opinions of {actors} actors"),
        items,
        peers: vec![("pairing.gram", 2.0)],
        input: json!({"shape": [items, members, actors], "probabilities": batch}),
        run: Box::new(move || Ok(Pairing::default().pool_batch(&candidates, members, &batch)?)),
    })
}

/// Incidents whose indicators are as common as they are in the reports.
fn incidents(reports: &Dataset, size: usize, rng: &mut Xoshiro256PlusPlus) -> Vec<Incident> {
    let sightings: Vec<&Indicator> =
        reports.iter().flat_map(|(report, _)| report.indicators()).collect();
    let mut incident = |_| {
        let drawn: Incident = sightings.sample(rng, size).copied().cloned().collect();
        drawn
            .replacing_indicators(drawn.distinct().into_iter().cloned())
            .with_year(rng.random_range(2015..2027))
    };
    (0..INCIDENTS).map(&mut incident).collect()
}

fn attribute(
    name: &str,
    attributor: &Arc<dyn Attributor>,
    incidents: &[Incident],
    peers: Vec<(&'static str, f64)>,
) -> Result<Workload> {
    let describe = |incident: &Incident| {
        let ids = |kind| incident.texts(kind).map(|(id, _)| id).collect::<Vec<_>>();
        json!({"year": incident.year(), "techniques": ids(kind::TECHNIQUE), "software": ids(kind::SOFTWARE)})
    };
    let input = json!({"model": attributor.store()?, "incidents": incidents.iter().map(describe).collect::<Value>()});
    let (attributor, incidents) = (attributor.clone(), incidents.to_vec());
    let run = move || {
        let mut probabilities = Vec::with_capacity(incidents.len() * attributor.candidates().len());
        for incident in &incidents {
            let opinion = attributor.attribute(incident, &Context::default())?;
            probabilities
                .extend_from_slice(opinion.as_ref().map_or(&[], |opinion| opinion.probabilities()));
        }
        Ok(probabilities)
    };
    Ok(Workload { name: name.to_owned(), items: INCIDENTS, run: Box::new(run), peers, input })
}
