//! Numbers and names as people read them.

use std::borrow::Cow;
use std::fmt;

/// The words for probabilities of Intelligence Community Directive 203.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likelihood {
    /// Under 5%.
    AlmostNoChance,
    /// From 5%.
    VeryUnlikely,
    /// From 20%.
    Unlikely,
    /// From 45%.
    RoughlyEvenChance,
    /// From 55%.
    Likely,
    /// From 80%.
    VeryLikely,
    /// From 95%.
    AlmostCertain,
}

impl Likelihood {
    /// The word for a probability.
    ///
    /// ```
    /// assert_eq!(attrib_formats::Likelihood::of(0.62).to_string(), "likely");
    /// ```
    pub fn of(probability: f64) -> Self {
        match probability {
            0.95.. => Self::AlmostCertain,
            0.80.. => Self::VeryLikely,
            0.55.. => Self::Likely,
            0.45.. => Self::RoughlyEvenChance,
            0.20.. => Self::Unlikely,
            0.05.. => Self::VeryUnlikely,
            _ => Self::AlmostNoChance,
        }
    }
}

impl fmt::Display for Likelihood {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::AlmostNoChance => "almost no chance",
            Self::VeryUnlikely => "very unlikely",
            Self::Unlikely => "unlikely",
            Self::RoughlyEvenChance => "roughly even chance",
            Self::Likely => "likely",
            Self::VeryLikely => "very likely",
            Self::AlmostCertain => "almost certain",
        })
    }
}

/// A probability as a percentage that never rounds doubt away.
///
/// ```
/// assert_eq!([0.9999, 0.624, 0.031, 1e-5].map(attrib_formats::percent), [">99%", "62%", "3.1%", "<0.1%"]);
/// ```
pub fn percent(probability: f64) -> String {
    match probability * 100.0 {
        100.0.. => "100%".to_owned(),
        99.5.. => ">99%".to_owned(),
        percent @ 9.95.. => format!("{percent:.0}%"),
        percent @ 0.1.. => format!("{percent:.1}%"),
        0.0 => "0%".to_owned(),
        _ => "<0.1%".to_owned(),
    }
}

/// A user's text without control characters, which a terminal would obey.
pub fn plain_text(text: &str) -> Cow<'_, str> {
    if text.contains(char::is_control) {
        text.replace(char::is_control, " ").into()
    } else {
        text.into()
    }
}

/// A log ratio as a factor, such as "×3.2".
pub(super) fn factor(log_ratio: f64) -> String {
    match log_ratio.abs().exp() {
        1000.0.. => "×1000+".to_owned(),
        factor @ 9.95.. => format!("×{factor:.0}"),
        factor => format!("×{factor:.1}"),
    }
}

pub(super) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// As many items as fit in `width` characters, but at least one, and how many more there are.
pub(super) fn abridged<T: AsRef<str>>(items: &[T], separator: &str, width: usize) -> String {
    let mut text = String::new();
    for (shown, item) in items.iter().enumerate() {
        let item = plain_text(item.as_ref());
        if shown > 0 && text.chars().count() + separator.len() + item.chars().count() > width {
            return format!("{text} (+{})", items.len() - shown);
        }
        text = if shown == 0 { item.into_owned() } else { format!("{text}{separator}{item}") };
    }
    text
}
