use std::sync::Arc;

use crate::Error;

/// Says which techniques sentences describe.
///
/// ```
/// use attrib_text::{SentenceClassifier, Error, Extractor, Guess};
///
/// struct Keyword;
///
/// impl SentenceClassifier for Keyword {
///     fn classify(&self, sentences: &[&str]) -> Result<Vec<Guess>, Error> {
///         let hits = sentences.iter().enumerate().filter(|(_, text)| text.contains("vishing"));
///         Ok(hits.map(|(at, _)| Guess::new(at, "T1566.004", 0.9)).collect())
///     }
/// }
///
/// let extractor = Extractor::new(&attack_kb::KnowledgeBase::embedded()).with_classifier(Keyword);
/// let findings = extractor.techniques("It began with a vishing call.")?;
/// assert_eq!(findings[0].entry.name(), "Spearphishing Voice");
/// # Ok::<(), Error>(())
/// ```
pub trait SentenceClassifier: Send + Sync {
    /// The guesses that are worth reporting, any number for each sentence. The sentences are
    /// [masked](crate::mask), have no group's name, and may be mere clauses.
    ///
    /// # Errors
    /// If the model fails.
    fn classify(&self, sentences: &[&str]) -> Result<Vec<Guess>, Error>;
}

impl<T: SentenceClassifier + ?Sized> SentenceClassifier for &T {
    fn classify(&self, sentences: &[&str]) -> Result<Vec<Guess>, Error> {
        T::classify(self, sentences)
    }
}

impl<T: SentenceClassifier + ?Sized> SentenceClassifier for Arc<T> {
    fn classify(&self, sentences: &[&str]) -> Result<Vec<Guess>, Error> {
        T::classify(self, sentences)
    }
}

/// That a sentence describes a technique.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Guess {
    /// The sentence's index.
    pub sentence: usize,
    /// The technique's id.
    pub technique: String,
    /// The probability that it is so.
    pub confidence: f64,
}

impl Guess {
    /// A guess about the sentence with this index.
    pub fn new(sentence: usize, technique: &str, confidence: f64) -> Self {
        Self { sentence, technique: technique.to_owned(), confidence }
    }
}
