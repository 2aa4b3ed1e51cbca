//! Incidents as rows of numbers.

use std::collections::BTreeSet;

use attrib_core::Incident;
use serde::{Deserialize, Serialize};

/// Standardised values are cut off here, so that an absurd one cannot overflow a score.
const FARTHEST: f64 = 1e6;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Features {
    /// Kind, mean and standard deviation.
    numbers: Vec<(String, f64, f64)>,
    /// Kind, and its values in order.
    texts: Vec<(String, Vec<String>)>,
}

impl Features {
    pub(super) fn new(kinds: &[String], incidents: &[&Incident]) -> Self {
        let (mut numbers, mut texts) = (Vec::new(), Vec::new());
        for kind in kinds {
            let values: Vec<f64> =
                incidents.iter().filter_map(|incident| incident.number(kind)).collect();
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>()
                / values.len() as f64;
            if variance > 0.0 {
                numbers.push((kind.clone(), mean, variance.sqrt()));
            }
            let seen: BTreeSet<&str> =
                incidents.iter().flat_map(|i| i.texts(kind)).map(|(text, _)| text).collect();
            texts.push((kind.clone(), seen.into_iter().map(String::from).collect()));
        }
        Self { numbers, texts }
    }

    pub(super) fn is_sound(&self) -> bool {
        self.numbers
            .iter()
            .all(|&(_, mean, deviation)| mean.is_finite() && crate::scores::is_positive(deviation))
    }

    pub(super) fn width(&self) -> usize {
        self.numbers.len() + self.texts.iter().map(|(_, values)| values.len()).sum::<usize>()
    }

    /// `None` if the incident fills no column.
    pub(super) fn row(&self, incident: &Incident) -> Option<Vec<f64>> {
        let (mut row, mut filled) = (vec![0.0; self.width()], false);
        for (cell, (kind, mean, deviation)) in row.iter_mut().zip(&self.numbers) {
            if let Some((value, confidence)) = incident.measurement(kind) {
                (*cell, filled) =
                    (confidence * ((value - mean) / deviation).clamp(-FARTHEST, FARTHEST), true);
            }
        }
        let mut start = self.numbers.len();
        for (kind, values) in &self.texts {
            for (text, confidence) in incident.texts(kind) {
                if let Ok(at) = values.binary_search_by(|value| value.as_str().cmp(text)) {
                    (row[start + at], filled) = (confidence.max(row[start + at]), true);
                }
            }
            start += values.len();
        }
        filled.then_some(row)
    }
}
