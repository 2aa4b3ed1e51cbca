use std::collections::BTreeMap;

use attack_kb::{Kind, KnowledgeBase, Passage, Purpose};

use crate::{Error, Extractor, mask};

/// A labelled sentence to learn from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    /// As a classifier would be given it.
    pub(crate) text: String,
    pub(crate) techniques: Vec<String>,
}

impl Example {
    /// The sentence, masked and without groups' names.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The ids of what it describes.
    pub fn techniques(&self) -> &[String] {
        &self.techniques
    }

    /// The same, with each sub-technique replaced by its parent. Sentences tell those apart less reliably.
    #[must_use]
    pub fn with_parents(mut self) -> Self {
        self.techniques.iter_mut().for_each(|id| id.truncate(id.find('.').unwrap_or(id.len())));
        self
    }
}

impl Extractor {
    /// A sentence with the ids or names of the techniques that it describes, if any.
    ///
    /// # Errors
    /// If one is not a technique of the base.
    pub fn example<'a>(
        &self,
        sentence: &str,
        techniques: impl IntoIterator<Item = &'a str>,
    ) -> Result<Example, Error> {
        let id = |name| {
            let entry = self.base().require(name, &[Kind::Technique], &mut Vec::new());
            entry.map(|entry| entry.id().to_owned())
        };
        let techniques = techniques.into_iter().map(id).collect::<Result<_, _>>()?;
        Ok(Example { text: self.names().anonymous(mask(sentence)), techniques })
    }

    /// ATT&CK's own text as examples. Procedures, and techniques' descriptions and detections, describe
    /// their technique. Mitigations and groups' descriptions describe none.
    pub fn examples(&self, passages: &[Passage]) -> Vec<Example> {
        // One procedure is often filed under several techniques.
        let mut labels: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for passage in passages {
            let text = without_subject(&passage.text, passage.subject.as_deref(), self.base());
            let Some(entry) = self.base().get(&passage.entry) else { continue };
            match (passage.purpose, entry.kind()) {
                (Purpose::Mitigation, _) | (Purpose::Description, Kind::Group | Kind::Campaign) => {
                    labels.entry(text).or_default();
                }
                (Purpose::Description, Kind::Technique) => {
                    for text in [entry.name().to_owned(), format!("{}. {text}", entry.name())] {
                        labels.entry(text).or_default().push(entry.id());
                    }
                }
                (_, Kind::Technique) => labels.entry(text).or_default().push(entry.id()),
                _ => {}
            }
        }
        labels.into_iter().filter_map(|(text, ids)| self.example(&text, ids).ok()).collect()
    }
}

/// Or the classifier would learn each malware's techniques from its name.
fn without_subject(text: &str, subject: Option<&str>, base: &KnowledgeBase) -> String {
    let name = subject.and_then(|id| base.get(id)).map(attack_kb::Entry::name);
    // The names of commands, such as `netstat`, are worth learning.
    name.filter(|name| !name.starts_with(char::is_lowercase))
        .map_or_else(|| text.to_owned(), |name| text.replace(name, ""))
}
