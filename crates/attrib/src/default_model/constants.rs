use attack_kb::KnowledgeBase;
use serde::{Deserialize, Serialize};

/// The numbers in the default model that are fitted. Scales multiply log scores.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Constants {
    /// The weights inside the member `techniques`.
    pub techniques: TechniqueWeights,
    /// The ε with which `techniques` is smoothed.
    pub technique_smoothing: f64,
    /// The scale of `malware`.
    pub malware: f64,
    /// The unknown group's log score when some malware is no known group's.
    pub malware_novelty: f64,
    /// The ε with which `malware` is smoothed.
    pub malware_smoothing: f64,
    /// The scale of `tools`.
    pub tools: f64,
    /// The exponent of the prior `activity`.
    pub activity: f64,
    /// The scale of `sector`; at 0 it is no member.
    pub sector: f64,
    /// The scale of `country`; at 0 it is no member.
    pub country: f64,
}

/// The weights of the five measures that make up a group's score in [`Techniques`](super::Techniques).
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TechniqueWeights {
    /// How much likelier the techniques are in the group's reports than in anyone's.
    pub reports: f64,
    /// The same for the techniques that its malware implements.
    pub malware: f64,
    /// The cosine with all that it is known to do.
    pub profile: f64,
    /// The cosine with its nearest report.
    pub nearest: f64,
    /// The mean cosine with its reports.
    pub typical: f64,
    /// The unknown group's score is this, plus `unknown_growth` · ln(1 + techniques).
    pub unknown: f64,
    /// See `unknown`.
    pub unknown_growth: f64,
}

impl Constants {
    /// The constants that suit a base: one set for the embedded, abridged one, and one for MITRE's
    /// full bundles. `cargo xtask constants` fits both.
    pub fn shipped(base: &KnowledgeBase) -> Self {
        Self::from_list(if base.release().abridged { ABRIDGED } else { FULL })
    }

    /// In the order of the fields, without the victims'.
    pub(super) fn from_list(list: [f64; 13]) -> Self {
        let [reports, implemented, profile, nearest, typical, unknown, unknown_growth, rest @ ..] =
            list;
        let [technique_smoothing, malware, malware_novelty, malware_smoothing, tools, activity] =
            rest;
        Self {
            techniques: TechniqueWeights {
                reports,
                malware: implemented,
                profile,
                nearest,
                typical,
                unknown,
                unknown_growth,
            },
            technique_smoothing,
            malware,
            malware_novelty,
            malware_smoothing,
            tools,
            activity,
            sector: 0.0,
            country: 0.0,
        }
    }

    pub(super) fn to_list(self) -> [f64; 13] {
        let TechniqueWeights {
            reports,
            malware,
            profile,
            nearest,
            typical,
            unknown,
            unknown_growth,
        } = self.techniques;
        [
            reports,
            malware,
            profile,
            nearest,
            typical,
            unknown,
            unknown_growth,
            self.technique_smoothing,
            self.malware,
            self.malware_novelty,
            self.malware_smoothing,
            self.tools,
            self.activity,
        ]
    }
}

const ABRIDGED: [f64; 13] =
    [2.32, 0.46, 5.21, 1.90, 0.35, -1.20, 0.55, 0.23, 1.16, 0.61, 0.22, 0.62, 0.67];
const FULL: [f64; 13] =
    [1.60, 0.34, 6.84, 2.26, 2.08, -2.91, 1.21, 0.31, 1.00, 0.76, 0.13, 0.61, 0.65];
