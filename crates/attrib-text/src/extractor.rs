use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use attack_kb::{Entry, Kind, KnowledgeBase};
use attrib_core::Indicator;
use foldhash::HashMap;

use crate::names::Names;
use crate::sentences::clauses;
use crate::stance::{Stance, asserted, stances};
use crate::{Error, LinearClassifier, SentenceClassifier, mask, place, sentences, topic, words};

/// Fewer words are a caption, and tell of nothing done.
const FEWEST_WORDS: usize = 3;
/// A clause lacks its context, so it must be likelier than a sentence need be.
const CLAUSE_CONFIDENCE: f64 = 0.75;
/// A report also names software that was not used. These are rules of thumb.
const NAMED_ONCE: f64 = 0.7;
const NAMED_AGAIN: f64 = 0.9;
/// How many characters of its sentence an indicator keeps.
const QUOTED: usize = 400;

/// Finds the techniques and software of one knowledge base in reports. Nothing is loaded until it is used.
#[derive(Clone)]
pub struct Extractor {
    base: KnowledgeBase,
    classifier: Option<Arc<dyn SentenceClassifier>>,
    names: Arc<OnceLock<Names>>,
}

/// A technique or software, with the sentence that speaks for it best.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding<'a> {
    /// What was found.
    pub entry: Entry<'a>,
    /// The sentence, as it was written.
    pub sentence: &'a str,
    /// The sentence's bytes in the text.
    pub position: Range<usize>,
    /// From 0 to 1, in hundredths.
    pub confidence: f64,
}

impl Finding<'_> {
    /// As evidence: marked as inferred, with its confidence, and its sentence as the source.
    ///
    /// # Errors
    /// If a classifier gave a confidence that is no probability.
    pub fn to_indicator(&self) -> Result<Indicator, Error> {
        let indicator = match self.entry.kind() {
            Kind::Technique => Indicator::technique(self.entry.id()),
            _ => Indicator::software(self.entry.id()),
        };
        let sentence = self.sentence.trim_start_matches(['-', '*', '#', '•', '>']);
        let mut source = sentence.split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some((end, _)) = source.char_indices().nth(QUOTED) {
            source.replace_range(end.., "…");
        }
        indicator.inferred().with_source(source).with_confidence(self.confidence)
    }
}

impl Extractor {
    /// With the [embedded classifier](LinearClassifier::embedded).
    pub fn new(base: &KnowledgeBase) -> Self {
        Self { base: base.clone(), classifier: None, names: Arc::default() }
    }

    /// Sets the classifier. Its guesses of techniques that the base lacks are dropped.
    #[must_use]
    pub fn with_classifier(self, classifier: impl SentenceClassifier + 'static) -> Self {
        Self { classifier: Some(Arc::new(classifier)), ..self }
    }

    /// The knowledge base.
    pub fn base(&self) -> &KnowledgeBase {
        &self.base
    }

    /// The [techniques](Self::techniques) and then the [software](Self::software), or nothing if the
    /// text is [about something else](Self::is_about_an_intrusion).
    ///
    /// # Errors
    /// If the classifier fails.
    pub fn findings<'a>(&'a self, text: &'a str) -> Result<Vec<Finding<'a>>, Error> {
        if !self.is_about_an_intrusion(text) {
            return Ok(Vec::new());
        }
        Ok([self.techniques(text)?, self.software(text)].concat())
    }

    /// Whether a text speaks both of hostility and of computers, and not only in passing.
    pub fn is_about_an_intrusion(&self, text: &str) -> bool {
        let is_unmistakable =
            |name: &str| name.contains(|c: char| c.is_ascii_digit()) || name.contains(' ');
        let names = || {
            let mentions = self.names().mentions(text).into_iter();
            let is_malware =
                |id| self.base.get(id).is_some_and(|entry| entry.kind() == Kind::Malware);
            mentions
                .filter(|name| match name.software {
                    _ if name.is_group => is_unmistakable(&text[name.range.clone()]),
                    software => software.is_some_and(is_malware),
                })
                .count()
        };
        topic::is_intrusion(text, 0) || topic::is_intrusion(text, names())
    }

    /// Each technique that some sentence describes, in the order of the text. What a sentence denies
    /// or recommends does not count.
    ///
    /// # Errors
    /// If the classifier fails, or speaks of a sentence that it was not given.
    pub fn techniques<'a>(&'a self, text: &'a str) -> Result<Vec<Finding<'a>>, Error> {
        /// So many sentences go to the classifier at a time, which bounds the memory.
        const BATCH: usize = 4096;
        let embedded = || -> &dyn SentenceClassifier { LinearClassifier::embedded() };
        let classifier = self.classifier.as_deref().unwrap_or_else(embedded);
        let (mut sentences, mut found) = (own_account(text).peekable(), Found::new(text));
        while sentences.peek().is_some() {
            let prepare = |sentence| (sentence, self.names().anonymous(statement(sentence)));
            let prepared: Vec<(&str, String)> =
                sentences.by_ref().take(BATCH).map(prepare).collect();
            let (origins, parts): (Vec<_>, Vec<&str>) = (prepared.iter())
                .flat_map(|(sentence, whole)| {
                    let parts =
                        clauses(whole).map(|clause| ((*sentence, CLAUSE_CONFIDENCE), clause));
                    parts.chain([((*sentence, 0.0), whole.as_str())])
                })
                .filter(|(_, part)| words(part).nth(FEWEST_WORDS - 1).is_some())
                .unzip();
            for guess in classifier.classify(&parts)? {
                let &(sentence, least) = origins.get(guess.sentence).ok_or_else(|| {
                    Error::invalid("the classifier speaks of a sentence that it was not given")
                })?;
                if guess.confidence >= least
                    && let Some(entry) =
                        self.base.lookup(&guess.technique, &[Kind::Technique]).entry()
                {
                    found.add(entry, sentence, guess.confidence);
                }
            }
        }
        Ok(found.in_order())
    }

    /// Each piece of software that is named, with the first sentence that names it. A command such as
    /// `net` needs `.exe` or an argument, and a word such as Empire its capital and a cue. A name that a
    /// group [shares](Self::namesakes) never counts.
    pub fn software<'a>(&'a self, text: &'a str) -> Vec<Finding<'a>> {
        self.named(text, false)
    }

    /// The software that [`software`](Self::software) leaves out because a group has the same name, as
    /// Carbanak or Akira. To count it would be to repeat the report's own verdict.
    pub fn namesakes<'a>(&'a self, text: &'a str) -> Vec<Finding<'a>> {
        self.named(text, true)
    }

    fn named<'a>(&'a self, text: &'a str, is_group: bool) -> Vec<Finding<'a>> {
        let mut found = Found::new(text);
        for sentence in own_account(text) {
            let mentions = self.names().mentions(&statement(sentence)).into_iter();
            let ids =
                mentions.filter(|name| name.is_group == is_group).filter_map(|name| name.software);
            for entry in ids.filter_map(|id| self.base.get(id)) {
                match found.best.get_mut(entry.id()) {
                    Some(first) if first.sentence != sentence => first.confidence = NAMED_AGAIN,
                    _ => found.add(entry, sentence, NAMED_ONCE),
                }
            }
        }
        found.in_order()
    }

    pub(crate) fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::new(&self.base))
    }
}

/// The sentences that tell of the intrusion itself.
fn own_account(text: &str) -> impl Iterator<Item = &str> {
    let others = stances(text).filter(|(_, stance)| *stance != Stance::Stated);
    let mut others = others.map(|(line, _)| place(text, line)).peekable();
    sentences(text).filter(move |sentence| {
        let start = place(text, sentence).start;
        while others.next_if(|line| line.end <= start).is_some() {}
        others.peek().is_none_or(|line| start < line.start)
    })
}

fn statement(sentence: &str) -> String {
    let mut masked = mask(sentence);
    masked.truncate(asserted(&masked).len());
    masked
}

/// The best finding of each entry so far.
struct Found<'a> {
    text: &'a str,
    best: HashMap<&'a str, Finding<'a>>,
}

impl<'a> Found<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, best: HashMap::default() }
    }

    fn add(&mut self, entry: Entry<'a>, sentence: &'a str, confidence: f64) {
        let confidence = (confidence * 100.0).round() / 100.0;
        if self.best.get(entry.id()).is_none_or(|best| best.confidence < confidence) {
            let position = place(self.text, sentence);
            self.best.insert(entry.id(), Finding { entry, sentence, position, confidence });
        }
    }

    fn in_order(self) -> Vec<Finding<'a>> {
        let mut findings: Vec<_> = self.best.into_values().collect();
        findings.sort_by_key(|finding| (finding.position.start, finding.entry.id()));
        findings
    }
}

impl fmt::Debug for Extractor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extractor").field("base", &self.base).finish_non_exhaustive()
    }
}
