//! Reading reports.

use anyhow::Result;
use attrib::kb::{Kind, KnowledgeBase};
use attrib::text::{Extractor, LinearClassifier};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use serde_json::json;

use crate::Workload;

const SENTENCES: usize = 10_000;

pub(crate) fn workloads() -> Result<Vec<Workload>> {
    let (base, classifier) = (KnowledgeBase::embedded(), LinearClassifier::embedded());
    let sentences = sentences(&base);
    let input = json!({"model": serde_json::to_value(classifier)?, "sentences": sentences});
    let whole = |count: usize| {
        let (text, extractor) = (sentences[..count].join(" "), Extractor::new(&base));
        let run = move || Ok(vec![extractor.findings(&text)?.len() as f64]);
        Workload {
            items: count,
            ..Workload::alone(format!("prose, all findings in a report of {count} sentences"), run)
        }
    };
    let mut workloads = vec![whole(200), whole(SENTENCES)];
    // The peer has double precision, so the answer is in thousandths.
    let run = move || {
        let sentences: Vec<&str> = sentences.iter().map(String::as_str).collect();
        let best =
            |margins: Vec<f32>| f64::from(margins.into_iter().fold(f32::MIN, f32::max)) / 1000.0;
        Ok(classifier.margins(&sentences).map(best).collect())
    };
    workloads.push(Workload {
        name: "prose, a sentence's margins".to_owned(),
        items: SENTENCES,
        run: Box::new(run),
        peers: vec![("prose.scikit_learn", 5.0)],
        input,
    });
    Ok(workloads)
}

/// About twenty words each, from the names of techniques and software.
fn sentences(base: &KnowledgeBase) -> Vec<String> {
    let names = |kind| {
        base.entries(kind)
            .map(attrib::kb::Entry::name)
            .filter(|name| name.is_ascii())
            .collect::<Vec<_>>()
    };
    let (techniques, malware) = (names(Kind::Technique), names(Kind::Malware));
    let mut random = Xoshiro256PlusPlus::seed_from_u64(9);
    let mut pick = |list: &[&str]| list.choose(&mut random).copied().unwrap_or_default().to_owned();
    let sentence = |_| {
        let [first, second, third] = [(); 3].map(|()| pick(&techniques).to_lowercase());
        format!(
            "The attackers used {} for {first} on the host, and turned to {second} after {third}.",
            pick(&malware)
        )
    };
    (0..SENTENCES).map(sentence).collect()
}
