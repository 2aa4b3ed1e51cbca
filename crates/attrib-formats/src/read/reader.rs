use std::io::Read;

use attack_kb::{Entry, Kind, KnowledgeBase};
use attrib_core::Indicator;
use attrib_text::{Extractor, Finding, SentenceClassifier};

use super::{Parts, text};
use crate::draft::Draft;
use crate::{Error, Record};

pub(super) const INFERRED: &str = "techniques were inferred from sentences, and some will be wrong; `read --format json` gives them to correct";
/// A report with fewer ids is probably not mapped in full.
const FEW_IDS: usize = 3;

/// When to infer techniques from the sentences of text, Markdown, HTML or a PDF.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Inference {
    /// If the text tells of an intrusion, has no technique id, and is not a list of names.
    #[default]
    Auto,
    /// Whatever the text is, and beside any ids.
    Always,
    /// Never. Software is then not looked for in sentences either.
    Never,
}

/// Reads incidents against one knowledge base. [`read`](crate::read) is one with no option set.
///
/// ```
/// use attrib_formats::{Inference, Reader};
/// let reader = Reader::new(&attack_kb::KnowledgeBase::embedded()).with_inference(Inference::Always);
/// let record = reader.read("T1190 first; then it took a screenshot.".as_bytes()).next().ok_or("empty")??;
/// assert!(record.incident().indicators().iter().any(|indicator| indicator.is_inferred()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Reader {
    extractor: Extractor,
    inference: Inference,
}

impl Reader {
    /// With the embedded classifier, which is loaded only if a text needs it.
    pub fn new(base: &KnowledgeBase) -> Self {
        Self { extractor: Extractor::new(base), inference: Inference::Auto }
    }

    /// Sets when techniques are inferred.
    #[must_use]
    pub fn with_inference(self, inference: Inference) -> Self {
        Self { inference, ..self }
    }

    /// Sets what infers them.
    #[must_use]
    pub fn with_classifier(self, classifier: impl SentenceClassifier + 'static) -> Self {
        Self { extractor: self.extractor.with_classifier(classifier), ..self }
    }

    /// The knowledge base.
    pub fn base(&self) -> &KnowledgeBase {
        self.extractor.base()
    }

    /// Every incident of a source, whose format is recognised by its content. After a broken record
    /// the rest are still read.
    pub fn read<'a, R: Read + 'a>(
        &self,
        source: R,
    ) -> impl Iterator<Item = Result<Record, Error>> + use<'a, R> {
        let reader = self.clone();
        Parts::<'a>::new(source).flat_map(move |part| {
            part.map_or_else(|error| vec![Err(error)], |part| part.records(&reader))
        })
    }

    /// What a text lists, with what its sentences tell.
    pub(super) fn draft_text(&self, text: &str) -> Result<Draft, Error> {
        let text = &text.replace("\r\n", "\n").replace('\r', "\n");
        let (base, is_forced) = (self.base(), self.inference == Inference::Always);
        let is_prose = text::is_prose(base, text);
        let mut draft = text::parse(base, text, is_prose);
        if self.inference == Inference::Never || !(is_prose || is_forced) {
            return Ok(draft);
        }
        let is_needed = is_forced || !text::has_technique_id(text);
        if !is_forced && !self.extractor.is_about_an_intrusion(text) {
            let note = "nothing is inferred from the text, which does not seem to tell of an intrusion, or not in English; `--infer always` reads it anyway";
            draft.notes.extend(is_needed.then(|| note.to_owned()));
            return Ok(draft);
        }
        let failed =
            |error: attrib_core::Error| Error::File(format!("the classifier failed: {error}"));
        let mut findings =
            if is_needed { self.extractor.techniques(text).map_err(failed)? } else { Vec::new() };
        findings.extend(self.extractor.software(text));
        let listed: Vec<Entry<'_>> =
            draft.indicators.iter().filter_map(|own| base.get(own.text()?)).collect();
        let is_new = |finding: &Finding<'_>| {
            !listed.iter().any(|&own| own == finding.entry || own.parent() == Some(finding.entry))
        };
        findings.retain(is_new);
        // Software can have a group's name as a mere alias, and then nobody meant the software.
        let is_meant = |namesake: &Finding<'_>| {
            namesake.sentence.to_lowercase().contains(&namesake.entry.name().to_lowercase())
                && findings.iter().all(|own| own.entry != namesake.entry)
        };
        let namesakes = self.extractor.namesakes(text).into_iter().filter(is_new).filter(is_meant);
        draft.notes.extend(namesakes.map(|finding| {
            format!(
                "left out: {}, whose name is also a group's; to count it, give its id",
                finding.entry
            )
        }));
        if findings.iter().any(|finding| finding.entry.kind() == Kind::Technique) {
            draft.notes.push(INFERRED.to_owned());
        }
        let techniques = listed.iter().filter(|entry| entry.kind() == Kind::Technique);
        if !is_needed && techniques.count() < FEW_IDS {
            let note = "the text has technique ids, so only those count; `--infer always` also reads its sentences";
            draft.notes.push(note.to_owned());
        }
        let inferred: Result<Vec<Indicator>, _> =
            findings.iter().map(Finding::to_indicator).collect();
        draft.indicators.extend(inferred.map_err(failed)?);
        Ok(draft)
    }
}
