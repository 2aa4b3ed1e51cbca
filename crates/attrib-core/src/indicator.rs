use std::fmt;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::Error;

/// The kinds of indicator that the built-in attributors read. Any other string is a kind too.
pub mod kind {
    /// A technique, such as `T1566.001`.
    pub const TECHNIQUE: &str = "technique";
    /// Malware or a tool, such as `S0002`.
    pub const SOFTWARE: &str = "software";
    /// The victim's sector, such as `energy`.
    pub const SECTOR: &str = "sector";
    /// The victim's country, such as `PL`.
    pub const COUNTRY: &str = "country";
    /// A logic literal, such as `~speaks(attacker, korean)`.
    pub const LITERAL: &str = "literal";
}

/// One observation: a kind, a value and how sure the observer is.
///
/// ```
/// use attrib_core::Indicator;
/// let phishing = Indicator::technique("T1566.001").with_confidence(0.6)?;
/// let entropy = Indicator::number("domain-entropy", 3.9)?;
/// assert_eq!((phishing.text(), entropy.text()), (Some("T1566.001"), None));
/// # Ok::<(), attrib_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Fields", into = "Fields")]
pub struct Indicator {
    kind: SmolStr,
    value: Payload,
    confidence: f64,
    /// Boxed because few indicators have one, and datasets hold millions.
    origin: Option<Box<Origin>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Payload {
    Text(SmolStr),
    Number(f64),
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Origin {
    tactic: Option<String>,
    source: Option<String>,
    is_inferred: bool,
}

/// What an [`Indicator`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value<'a> {
    /// An id, a name or any other symbol.
    Text(&'a str),
    /// A finite measurement.
    Number(f64),
}

impl Indicator {
    /// A certain indicator with a text value.
    pub fn new(kind: &str, value: &str) -> Self {
        Self {
            kind: kind.into(),
            value: Payload::Text(value.into()),
            confidence: 1.0,
            origin: None,
        }
    }

    /// An indicator of kind [`kind::TECHNIQUE`].
    pub fn technique(id: &str) -> Self {
        Self::new(kind::TECHNIQUE, id)
    }

    /// An indicator of kind [`kind::SOFTWARE`].
    pub fn software(id: &str) -> Self {
        Self::new(kind::SOFTWARE, id)
    }

    /// A measurement of the feature called `kind`.
    ///
    /// # Errors
    /// If `value` is not finite.
    pub fn number(kind: &str, value: f64) -> Result<Self, Error> {
        if !value.is_finite() {
            return Err(Error::invalid(format!("`{kind}` is {value}, not a finite number")));
        }
        Ok(Self { value: Payload::Number(value), ..Self::new(kind, "") })
    }

    /// Sets the confidence: 1 is a plain observation, and 0 the same as none.
    ///
    /// # Errors
    /// If it is not between 0 and 1.
    pub fn with_confidence(mut self, confidence: f64) -> Result<Self, Error> {
        if !(0.0..=1.0).contains(&confidence) {
            return Err(Error::invalid(format!(
                "the confidence of {self} is {confidence}; it must be between 0 and 1"
            )));
        }
        self.confidence = confidence;
        Ok(self)
    }

    /// Replaces the value and keeps the rest, as when a name is resolved to an id.
    #[must_use]
    pub fn with_text(mut self, value: &str) -> Self {
        if self.text() != Some(value) {
            self.value = Payload::Text(value.into());
        }
        self
    }

    /// Sets the tactic that a technique served.
    #[must_use]
    pub fn with_tactic(mut self, tactic: impl Into<String>) -> Self {
        self.origin.get_or_insert_default().tactic = Some(tactic.into());
        self
    }

    /// Sets where the observation came from, such as a log or a sentence.
    #[must_use]
    pub fn with_source(mut self, source: impl Into<String>) -> Self {
        self.origin.get_or_insert_default().source = Some(source.into());
        self
    }

    /// Marks it as a program's reading of its source, which no analyst has confirmed.
    #[must_use]
    pub fn inferred(mut self) -> Self {
        self.origin.get_or_insert_default().is_inferred = true;
        self
    }

    /// The kind.
    #[inline]
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// The value.
    #[inline]
    pub fn value(&self) -> Value<'_> {
        match &self.value {
            Payload::Text(text) => Value::Text(text),
            Payload::Number(number) => Value::Number(*number),
        }
    }

    /// The value, if it is text.
    #[inline]
    pub fn text(&self) -> Option<&str> {
        match self.value() {
            Value::Text(text) => Some(text),
            Value::Number(_) => None,
        }
    }

    /// How sure the observer is, from 0 to 1.
    #[inline]
    pub fn confidence(&self) -> f64 {
        self.confidence
    }

    /// The tactic, if the observer named one.
    pub fn tactic(&self) -> Option<&str> {
        self.origin.as_ref()?.tactic.as_deref()
    }

    /// The source, if the observer named one.
    pub fn source(&self) -> Option<&str> {
        self.origin.as_ref()?.source.as_deref()
    }

    /// Whether it is [inferred](Self::inferred).
    pub fn is_inferred(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.is_inferred)
    }

    /// Whether `other` has the same kind and value.
    pub fn is_same(&self, other: &Self) -> bool {
        self.value == other.value && self.kind == other.kind
    }
}

impl fmt::Display for Indicator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value() {
            Value::Text(text) => write!(f, "{} {text}", self.kind),
            Value::Number(number) => write!(f, "{} {number}", self.kind),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Fields {
    kind: SmolStr,
    value: Payload,
    #[serde(skip_serializing_if = "Option::is_none")]
    confidence: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tactic: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    inferred: bool,
}

impl From<Indicator> for Fields {
    fn from(Indicator { kind, value, confidence, origin }: Indicator) -> Self {
        let Origin { tactic, source, is_inferred: inferred } =
            origin.map(|origin| *origin).unwrap_or_default();
        Self {
            kind,
            value,
            confidence: (confidence < 1.0).then_some(confidence),
            tactic,
            source,
            inferred,
        }
    }
}

impl TryFrom<Fields> for Indicator {
    type Error = Error;

    fn try_from(
        Fields { kind, value, confidence, tactic, source, inferred }: Fields,
    ) -> Result<Self, Error> {
        let mut indicator = match value {
            Payload::Text(text) => Self::new(&kind, &text),
            Payload::Number(number) => Self::number(&kind, number)?,
        };
        if tactic.is_some() || source.is_some() || inferred {
            indicator.origin = Some(Box::new(Origin { tactic, source, is_inferred: inferred }));
        }
        indicator.with_confidence(confidence.unwrap_or(1.0))
    }
}
