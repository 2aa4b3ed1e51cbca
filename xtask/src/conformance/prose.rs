//! Techniques out of the TRAM corpus, scored on the parents of those that its annotators marked.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use attrib::text::{LinearClassifier, mask};
use serde_json::Value;

use super::Run;

pub(super) fn tram(run: &mut Run) -> Result<()> {
    let (phrases, reports) = (records(run, "sentences")?, records(run, "reports")?);
    let scored: BTreeSet<&str> =
        phrases.iter().filter_map(|phrase| parent(&phrase["technique"])).collect();

    let classifier = LinearClassifier::embedded();
    let texts: Vec<String> = phrases.iter().map(|phrase| mask(&without_ids(phrase))).collect();
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let is_right = |(margins, phrase): &(Vec<f32>, &Value)| {
        let all = classifier.techniques().iter().map(String::as_str).zip(margins);
        let best = all.filter(|(id, _)| scored.contains(id)).max_by(|a, b| a.1.total_cmp(b.1));
        best.map(|(id, _)| id) == parent(&phrase["technique"])
    };
    let right = classifier.margins(&texts).zip(&phrases).filter(is_right).count();
    run.figure("phrases, top-1", Some(right as f64 / phrases.len() as f64), 0.73..);

    let (mut guesses, mut marked) = (Vec::new(), 0);
    for report in &reports {
        let read =
            run.attributor(&["read", &run.scratch_file("report.txt", &without_ids(report))?])?;
        let list =
            |record: &Value| record["techniques"].as_array().cloned().context("no techniques");
        let (truth, found) = (list(report)?, list(read.first().context("no incident")?)?);
        let truth: BTreeSet<&str> = truth.iter().filter_map(parent).collect();
        let confidences: std::collections::BTreeMap<&str, f64> = (found.iter())
            .filter_map(|item| {
                Some((
                    parent(item.get("id").unwrap_or(item))?,
                    item["confidence"].as_f64().unwrap_or(1.0),
                ))
            })
            .filter(|(id, _)| scored.contains(id))
            .collect();
        guesses.extend(
            confidences.into_iter().map(|(id, confidence)| (confidence, truth.contains(id))),
        );
        marked += truth.len();
    }
    let right = guesses.iter().filter(|(_, is_right)| *is_right).count() as f64;
    println!(
        "  reports, precision {:.3} and recall {:.3}",
        right / guesses.len() as f64,
        right / marked as f64
    );
    for band in [0.0..0.5, 0.5..0.7, 0.7..0.9, 0.9..1.1] {
        let own: Vec<_> =
            guesses.iter().filter(|(confidence, _)| band.contains(confidence)).collect();
        let right = own.iter().filter(|(_, is_right)| *is_right).count();
        println!("  confidence {band:?}: {right} of {} were marked", own.len());
    }
    run.figure("reports, micro F1", Some(2.0 * right / (guesses.len() + marked) as f64), 0.65..);
    Ok(())
}

fn records(run: &Run, name: &str) -> Result<Vec<Value>> {
    let bytes = crate::shell::read(&run.folder.join(format!("data/tram/{name}.jsonl.gz")))?;
    let lines = std::io::BufReader::new(flate2::read::GzDecoder::new(&bytes[..]));
    Ok(serde_json::Deserializer::from_reader(lines).into_iter().collect::<Result<_, _>>()?)
}

fn parent(id: &Value) -> Option<&str> {
    id.as_str()?.split('.').next()
}

fn without_ids(record: &Value) -> String {
    let mut text = record["text"].as_str().unwrap_or_default().to_owned();
    let places: Vec<_> = attrib::kb::find_ids(&text).map(|(place, _)| place).collect();
    places.into_iter().rev().for_each(|place| text.replace_range(place, ""));
    text
}
