//! The built-in classifier.

mod file;
mod svm;
mod terms;
mod train;

use std::fmt;
use std::sync::LazyLock;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use self::terms::Stems;
use crate::{Error, Guess, SentenceClassifier};

/// A technique is reported from this margin up.
const LEAST_MARGIN: f32 = -0.3;
/// The log odds at margin 0, and their slope: a logistic fit on held-out procedures of ATT&CK.
const CALIBRATION: (f64, f64) = (0.63, 3.8);
/// A report's sentences are not ATT&CK's, so no margin gives certainty.
const MOST_CONFIDENT: f64 = 0.95;

/// A linear support vector machine for each technique, on the TF-IDF of stems and pairs of stems. Its
/// weights are bytes, and most are 0.
///
/// It serialises as its tables, for use in other tools; [`to_bytes`](Self::to_bytes) is for keeping it.
#[derive(Clone, Serialize)]
pub struct LinearClassifier {
    #[serde(flatten)]
    tables: Tables,
    #[serde(skip)]
    stems: HashMap<String, u32>,
    #[serde(skip)]
    pairs: HashMap<(u32, u32), u32>,
    /// Where each term's weights start, and at last where they end.
    #[serde(skip)]
    starts: Vec<u32>,
}

/// Terms are numbered through the stems and then the pairs.
#[derive(Clone, Serialize, Deserialize)]
struct Tables {
    techniques: Vec<String>,
    intercepts: Vec<f32>,
    /// For each technique, what a weight of 1 is worth.
    scales: Vec<f32>,
    stems: Vec<String>,
    pairs: Vec<(u32, u32)>,
    /// For each term, a multiple of its inverse document frequency.
    rarities: Vec<u8>,
    /// For each term, how many weights it has.
    lengths: Vec<u16>,
    /// Term by term, each with its technique.
    weights: Vec<(u16, i8)>,
}

impl LinearClassifier {
    /// The classifier for the parent techniques of Enterprise ATT&CK 18.1, which learned only from
    /// ATT&CK's own text. The first call unpacks it.
    #[expect(
        clippy::expect_used,
        clippy::missing_panics_doc,
        reason = "the bytes are fixed, and tested"
    )]
    pub fn embedded() -> &'static Self {
        static EMBEDDED: LazyLock<Option<LinearClassifier>> = LazyLock::new(|| {
            LinearClassifier::from_bytes(include_bytes!("../../data/enterprise.classifier")).ok()
        });
        EMBEDDED.as_ref().expect("the embedded classifier is valid")
    }

    fn new(tables: Tables) -> Option<Self> {
        let (classes, terms) = (tables.techniques.len(), tables.stems.len() + tables.pairs.len());
        let ends = tables.lengths.iter().scan(0u32, |end, &length| {
            *end = end.checked_add(length.into())?;
            Some(*end)
        });
        let starts: Vec<u32> = [0].into_iter().chain(ends).collect();
        let is_sound = [tables.intercepts.len(), tables.scales.len()] == [classes; 2]
            && tables.intercepts.iter().chain(&tables.scales).all(|value| value.is_finite())
            && [tables.rarities.len(), starts.len() - 1] == [terms; 2]
            && starts[terms] as usize == tables.weights.len()
            && tables.weights.iter().all(|&(class, _)| usize::from(class) < classes);
        is_sound.then(|| Self {
            stems: tables.stems.iter().cloned().zip(0..tables.stems.len() as u32).collect(),
            pairs: tables
                .pairs
                .iter()
                .copied()
                .zip(tables.stems.len() as u32..terms as u32)
                .collect(),
            starts,
            tables,
        })
    }

    /// The ids of the techniques that it knows.
    pub fn techniques(&self) -> &[String] {
        &self.tables.techniques
    }

    /// For each [masked](crate::mask) sentence, the margin of each of the [techniques](Self::techniques).
    /// The larger, the likelier.
    pub fn margins(&self, sentences: &[&str]) -> impl Iterator<Item = Vec<f32>> {
        let mut stems = Stems::new(|stem| self.stems.get(&stem).copied());
        let (mut terms, mut vector) = (Vec::new(), Vec::new());
        let Tables { intercepts, scales, rarities, weights, .. } = &self.tables;
        sentences.iter().map(move |sentence| {
            terms.clear();
            let mut last = None;
            for stem in stems.of(sentence) {
                terms.extend(stem);
                terms.extend(last.zip(stem).and_then(|pair| self.pairs.get(&pair)));
                last = stem;
            }
            terms::vector(&mut terms, rarities, &mut vector);
            let mut margins = vec![0.0; intercepts.len()];
            for &(term, value) in &vector {
                let own =
                    self.starts[term as usize] as usize..self.starts[term as usize + 1] as usize;
                for &(class, weight) in &weights[own] {
                    margins[usize::from(class)] += value * f32::from(weight);
                }
            }
            for ((margin, scale), intercept) in margins.iter_mut().zip(scales).zip(intercepts) {
                *margin = *margin * scale + intercept;
            }
            margins
        })
    }
}

impl SentenceClassifier for LinearClassifier {
    fn classify(&self, sentences: &[&str]) -> Result<Vec<Guess>, Error> {
        let mut guesses = Vec::new();
        for (sentence, margins) in self.margins(sentences).enumerate() {
            let likely =
                margins.iter().zip(self.techniques()).filter(|(margin, _)| **margin > LEAST_MARGIN);
            guesses.extend(likely.map(|(&margin, technique)| {
                let log_odds = CALIBRATION.0 + CALIBRATION.1 * f64::from(margin);
                Guess::new(sentence, technique, MOST_CONFIDENT / (1.0 + (-log_odds).exp()))
            }));
        }
        Ok(guesses)
    }
}

impl fmt::Debug for LinearClassifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LinearClassifier")
            .field("techniques", &self.techniques().len())
            .finish_non_exhaustive()
    }
}
