use std::fmt;

use serde::Serialize;

/// What is known of one user's response to one type of message.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Risk {
    /// The probability that the response rate exceeds the threshold.
    pub probability: f64,
    /// The expected response rate.
    pub rate: f64,
    /// The rate is above this with probability 0.95.
    pub lower: f64,
    /// It is below this with probability 0.95.
    pub upper: f64,
    /// The tests with a result, old ones counting for less.
    pub tests: f64,
    /// The responses among them.
    pub responses: f64,
}

/// What is known of one user.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct UserRisk {
    /// The probability that the rate of at least one type exceeds the threshold.
    pub any: f64,
    /// One for each type.
    pub types: Vec<Risk>,
}

/// A probability of being at risk, in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// From 0.8.
    AtRisk,
    /// In between.
    Undecided,
    /// Up to 0.2.
    LowRisk,
}

impl Standing {
    /// The word for a probability.
    pub fn of(probability: f64) -> Self {
        match probability {
            0.8.. => Self::AtRisk,
            ..=0.2 => Self::LowRisk,
            _ => Self::Undecided,
        }
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["at risk", "undecided", "low risk"][*self as usize])
    }
}
