//! From a sentence to its vector: sublinear TF-IDF of stems and of pairs of them.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use frostem::{Algorithm, Stemmer};

const STOP_WORDS: &str = "a also an and are as be been by can for had has have in is it its of on or s that the their to was were with";
/// Anything longer is encoded data.
const LONGEST_WORD: usize = 40;

/// Porter's algorithm is frozen, so stored classifiers keep their meaning.
fn stem(word: &str) -> Option<String> {
    static STOP: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());
    let word = word.to_ascii_lowercase();
    (word.len() <= LONGEST_WORD && !STOP.contains(word.as_str()))
        .then(|| Stemmer::new(Algorithm::Porter).stem(&word).into_owned())
}

/// Maps sentences to their stems' numbers, and stems each spelling only once.
pub(super) struct Stems<'a, T, F> {
    seen: HashMap<&'a str, Option<T>>,
    number: F,
}

impl<'a, T: Copy, F: FnMut(String) -> T> Stems<'a, T, F> {
    pub(super) fn new(number: F) -> Self {
        Self { seen: HashMap::default(), number }
    }

    pub(super) fn of(&mut self, sentence: &'a str) -> impl Iterator<Item = T> {
        crate::words(sentence).filter_map(|word| {
            *self.seen.entry(word).or_insert_with(|| stem(word).map(&mut self.number))
        })
    }
}

/// The vector of unit length for terms that may repeat.
pub(super) fn vector(terms: &mut [u32], rarities: &[u8], vector: &mut Vec<(u32, f32)>) {
    terms.sort_unstable();
    vector.clear();
    vector.extend(terms.chunk_by(u32::eq).map(|same| {
        let frequency = if same.len() == 1 { 1.0 } else { 1.0 + (same.len() as f32).ln() };
        (same[0], frequency * f32::from(rarities[same[0] as usize]))
    }));
    let length = vector.iter().map(|(_, value)| value * value).sum::<f32>().sqrt().max(1.0);
    vector.iter_mut().for_each(|(_, value)| *value /= length);
}
