use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Indicator, Interval, Opinion};

/// An opinion with its reasons: a tree with one node for each attributor that took part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    name: String,
    weight: f64,
    opinion: Option<Opinion>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    reasons: Vec<Reason>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    members: Vec<Explanation>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    prior: Option<Box<Explanation>>,
}

/// One reason for an opinion. Candidates are given by id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reason {
    /// An indicator counts for a candidate, or against it.
    Contribution {
        /// The candidate.
        candidate: String,
        /// The indicator.
        indicator: Indicator,
        /// The log of the factor by which it raises this candidate over an average one. The
        /// difference between two candidates is what it adds to their log odds.
        log_ratio: f64,
    },
    /// A candidate has shown this indicator before.
    Precedent {
        /// The candidate.
        candidate: String,
        /// The indicator.
        indicator: Indicator,
        /// The ids of the past incidents that have it.
        campaigns: Vec<String>,
    },
    /// The incident resembles one of a candidate's past campaigns.
    Match {
        /// The candidate.
        candidate: String,
        /// The id of the past incident.
        campaign: String,
        /// From 0 to 1, by the attributor's own measure.
        similarity: f64,
        /// The values that the two have in common.
        shared: Vec<String>,
    },
    /// Some members were pooled by themselves first, as pairs are in the Pairing Aggregator.
    Pair {
        /// Their names.
        members: Vec<String>,
        /// Their share of the result.
        weight: f64,
        /// What they say together; `None` if they have no candidate in common and were left out.
        opinion: Option<Opinion>,
    },
    /// A member ruled candidates out, whatever the others said.
    Veto {
        /// The member's name.
        member: String,
        /// Those ruled out.
        candidates: Vec<String>,
    },
    /// Some of the evidence may have been planted to blame a candidate.
    Framed {
        /// The one who would be blamed.
        candidate: String,
        /// The probability that at least one member saw evidence planted against it.
        probability: f64,
    },
    /// The bounds from which a candidate's probability was derived.
    Bounds {
        /// The candidate.
        candidate: String,
        /// The bounds.
        interval: Interval,
    },
    /// An argument about a candidate, with the arguments against it.
    Argument {
        /// The candidate.
        candidate: String,
        /// The dialectical tree.
        tree: ArgumentTree,
    },
    /// An adapter changed the opinion, as by smoothing it.
    Adapted {
        /// How.
        text: String,
    },
    /// Anything else that a reader should know, in words.
    Note {
        /// The words.
        text: String,
    },
}

/// A marked dialectical tree, in words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ArgumentTree {
    /// What the argument concludes.
    pub claim: String,
    /// The defeasible rules that it rests on.
    pub rules: Vec<String>,
    /// Whether it stands, all its defeaters being defeated.
    pub undefeated: bool,
    /// Whether it only blocks its parent, without being the stronger.
    pub only_blocks: bool,
    /// The arguments against it.
    pub defeaters: Vec<ArgumentTree>,
}

impl Explanation {
    /// An explanation of `opinion`, or of an abstention, with weight 1 and no reasons yet.
    pub fn new(name: impl Into<String>, opinion: Option<Opinion>) -> Self {
        let (reasons, members) = (Vec::new(), Vec::new());
        Self { name: name.into(), weight: 1.0, opinion, reasons, members, prior: None }
    }

    /// Replaces the opinion, as an adapter does with that of the attributor it wraps.
    #[must_use]
    pub fn with_opinion(self, opinion: Option<Opinion>) -> Self {
        Self { opinion, ..self }
    }

    /// Sets the weight that this attributor has in its pool.
    #[must_use]
    pub fn with_weight(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    /// Adds reasons.
    #[must_use]
    pub fn with_reasons(mut self, reasons: impl IntoIterator<Item = Reason>) -> Self {
        self.reasons.extend(reasons);
        self
    }

    /// Adds the explanations of an aggregator's members.
    #[must_use]
    pub fn with_members(mut self, members: impl IntoIterator<Item = Self>) -> Self {
        self.members.extend(members);
        self
    }

    /// Sets that of its prior.
    #[must_use]
    pub fn with_prior(self, prior: Option<Self>) -> Self {
        Self { prior: prior.map(Box::new), ..self }
    }

    /// The attributor's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The attributor's weight in its pool.
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// The opinion, or `None` for an abstention.
    pub fn opinion(&self) -> Option<&Opinion> {
        self.opinion.as_ref()
    }

    /// This attributor's own reasons.
    pub fn reasons(&self) -> &[Reason] {
        &self.reasons
    }

    /// An aggregator's members, abstaining ones included.
    pub fn members(&self) -> &[Self] {
        &self.members
    }

    /// An aggregator's prior.
    pub fn prior(&self) -> Option<&Self> {
        self.prior.as_deref()
    }

    /// This node and all below it, each before its members, and those before its prior.
    pub fn nodes(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.prior().into_iter().chain(node.members.iter().rev()));
            Some(node)
        })
    }
}

/// An indented tree: ✓ marks an undefeated argument, and ✗ a defeated one.
impl fmt::Display for ArgumentTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut pending = vec![(self, String::new(), None)];
        while let Some((node, indent, is_last)) = pending.pop() {
            let (branch, below) = match is_last {
                None => ("", ""),
                Some(true) => ("└─ ", "   "),
                Some(false) => ("├─ ", "│  "),
            };
            let role = match is_last {
                None => "",
                Some(_) if node.only_blocks => "  (blocks)",
                Some(_) => "  (is stronger)",
            };
            writeln!(
                f,
                "{indent}{branch}{} {}{role}",
                if node.undefeated { '✓' } else { '✗' },
                node.claim
            )?;
            let indent = format!("{indent}{below}");
            let stem = if node.defeaters.is_empty() { ' ' } else { '│' };
            node.rules.iter().try_for_each(|rule| writeln!(f, "{indent}{stem}   {rule}"))?;
            let defeaters = node.defeaters.iter().rev().enumerate();
            pending
                .extend(defeaters.map(|(at, defeater)| (defeater, indent.clone(), Some(at == 0))));
        }
        Ok(())
    }
}
