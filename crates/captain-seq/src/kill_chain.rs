use std::collections::BTreeMap;

use attrib_core::{Incident, kind};
use serde::{Deserialize, Serialize};

/// The eighteen phases of the Unified Kill Chain, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "the names are the definitions")]
pub enum Phase {
    Reconnaissance,
    ResourceDevelopment,
    Delivery,
    SocialEngineering,
    Exploitation,
    Persistence,
    DefenceEvasion,
    CommandAndControl,
    Pivoting,
    Discovery,
    PrivilegeEscalation,
    Execution,
    CredentialAccess,
    LateralMovement,
    Collection,
    Exfiltration,
    Impact,
    Objectives,
}

/// Says in which phase each technique, and each tactic, belongs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct KillChain {
    techniques: BTreeMap<String, Phase>,
    tactics: BTreeMap<String, Phase>,
}

impl KillChain {
    /// Sets a technique's phase. One that has none comes last.
    #[must_use]
    pub fn with_technique(mut self, id: impl Into<String>, phase: Phase) -> Self {
        self.techniques.insert(id.into(), phase);
        self
    }

    /// Sets a tactic's phase, which wins over the technique's where an indicator names the tactic.
    #[must_use]
    pub fn with_tactic(mut self, tactic: impl Into<String>, phase: Phase) -> Self {
        self.tactics.insert(tactic.into(), phase);
        self
    }

    /// The incident's techniques as a sequence. An ordered incident keeps its order and its
    /// repeats. Any other is sorted by phase and id, with each technique once, at its earliest.
    pub fn sequence<'a>(&self, incident: &'a Incident) -> Vec<&'a str> {
        let observed =
            incident.observed(kind::TECHNIQUE).filter_map(|i| Some((i.text()?, i.tactic())));
        if incident.is_ordered() {
            return observed.map(|(id, _)| id).collect();
        }
        let mut steps: Vec<(&str, Phase)> = observed
            .map(|(id, tactic)| {
                let named = tactic.and_then(|tactic| self.tactics.get(tactic)).copied();
                (id, named.unwrap_or_else(|| self.phase(id)))
            })
            .collect();
        steps.sort_unstable();
        steps.dedup_by_key(|(id, _)| *id);
        steps.sort_by_key(|(_, phase)| *phase);
        steps.into_iter().map(|(id, _)| id).collect()
    }

    pub(crate) fn phase(&self, technique: &str) -> Phase {
        self.techniques.get(technique).copied().unwrap_or(Phase::Objectives)
    }
}
