#![doc = include_str!("../README.md")]

mod classifier;
mod example;
mod extractor;
mod linear;
mod mask;
mod names;
mod sentences;
mod stance;
mod topic;

pub use attack_kb;
pub use attrib_core;
pub use attrib_core::Error;
pub use classifier::{Guess, SentenceClassifier};
pub use example::Example;
pub use extractor::{Extractor, Finding};
pub use linear::LinearClassifier;
pub use mask::mask;
pub use sentences::sentences;
#[doc(hidden)]
pub use stance::{Stance, stances};

/// Runs of letters and digits.
fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether a word is in a list that spaces separate, in any case.
fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|own| own.eq_ignore_ascii_case(word))
}

/// Where a slice of `text` stands in it.
fn place(text: &str, part: &str) -> std::ops::Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}
