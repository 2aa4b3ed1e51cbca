//! The prose of a bundle, which a [`KnowledgeBase`](crate::KnowledgeBase) does not keep.

use foldhash::HashMap;

use crate::Error;
use crate::bundle::{Bundle, Object, parse};

/// A piece of ATT&CK's prose, without links, citations and markup.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Passage {
    /// The id of what it is about.
    pub entry: String,
    /// What it says of that.
    pub purpose: Purpose,
    /// In a procedure, the id of who uses the entry.
    pub subject: Option<String>,
    /// The text.
    pub text: String,
}

/// What a [`Passage`] says of its entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// What it is.
    Description,
    /// How someone used it.
    Procedure,
    /// How it shows in logs.
    Detection,
    /// How to prevent it.
    Mitigation,
}

/// The prose of a bundle's live objects.
///
/// # Errors
/// As [`KnowledgeBase::from_bundle`](crate::KnowledgeBase::from_bundle).
pub fn passages(bundle: &[u8]) -> Result<Vec<Passage>, Error> {
    let mut unpacked = Vec::new();
    let Bundle { objects } = parse(bundle, &mut unpacked)?;
    let live = || objects.iter().filter(|object| !object.is_withdrawn());
    let by_id: HashMap<&str, &Object<'_>> = live().map(|object| (&*object.id.0, object)).collect();
    let passage = |entry: &Object<'_>, purpose, subject: Option<&str>, holder: &Object<'_>| {
        let text = Some(plain(&holder.description())).filter(|text| !text.is_empty())?;
        Some(Passage {
            entry: entry.attack_id()?.to_owned(),
            purpose,
            subject: subject.map(String::from),
            text,
        })
    };
    let mut passages = Vec::new();
    for object in live() {
        let ends = by_id.get(&*object.source_ref.0).zip(by_id.get(&*object.target_ref.0));
        match (&*object.relationship_type.0, ends) {
            ("", _) => passages.extend(passage(object, Purpose::Description, None, object)),
            ("uses", Some((from, to))) => {
                passages.extend(passage(to, Purpose::Procedure, from.attack_id(), object))
            }
            ("mitigates", Some((_, to))) => {
                passages.extend(passage(to, Purpose::Mitigation, None, object))
            }
            ("detects", Some((from, to))) => {
                let analytics =
                    from.x_mitre_analytic_refs.iter().flatten().filter_map(|id| by_id.get(&*id.0));
                passages.extend(
                    analytics
                        .chain([&object])
                        .filter_map(|holder| passage(to, Purpose::Detection, None, holder)),
                );
            }
            _ => {}
        }
    }
    Ok(passages)
}

fn plain(description: &str) -> String {
    let mut text = description.replace("<code>", " ").replace("</code>", " ");
    // An abridged text may end in the middle of a word, a link or a citation.
    if text.ends_with("...") {
        text.truncate(text.rfind(' ').unwrap_or(0));
    }
    for opening in ["(Citation:", "](http"] {
        let mut parts = text.split(opening);
        let first = parts.next().into_iter();
        text = first
            .chain(parts.map(|part| part.split_once(')').map_or("", |(_, rest)| rest)))
            .collect();
    }
    text.replace(" [", " ").trim_start_matches('[').trim().to_owned()
}
