use attack_kb::{Kind, KnowledgeBase};
use captain_seq::{KillChain, Phase};

/// ATT&CK's tactics in the Unified Kill Chain, with the names of release 19 and of Mobile and ICS.
const TACTICS: [(&str, Phase); 19] = [
    ("reconnaissance", Phase::Reconnaissance),
    ("resource-development", Phase::ResourceDevelopment),
    ("initial-access", Phase::Delivery),
    ("persistence", Phase::Persistence),
    ("defense-evasion", Phase::DefenceEvasion),
    ("stealth", Phase::DefenceEvasion),
    ("defense-impairment", Phase::DefenceEvasion),
    ("evasion", Phase::DefenceEvasion),
    ("command-and-control", Phase::CommandAndControl),
    ("discovery", Phase::Discovery),
    ("privilege-escalation", Phase::PrivilegeEscalation),
    ("execution", Phase::Execution),
    ("credential-access", Phase::CredentialAccess),
    ("lateral-movement", Phase::LateralMovement),
    ("collection", Phase::Collection),
    ("exfiltration", Phase::Exfiltration),
    ("inhibit-response-function", Phase::Impact),
    ("impair-process-control", Phase::Impact),
    ("impact", Phase::Impact),
];

/// The order in which CAPTAIN reads a base's techniques: each at the earliest phase of its tactics.
pub fn kill_chain(base: &KnowledgeBase) -> KillChain {
    let phase =
        |tactic: &str| TACTICS.iter().find(|(name, _)| *name == tactic).map(|(_, phase)| *phase);
    let chain = TACTICS
        .iter()
        .fold(KillChain::default(), |chain, (tactic, phase)| chain.with_tactic(*tactic, *phase));
    let earliest = base
        .entries(Kind::Technique)
        .filter_map(|t| Some((t.id(), t.tactics().filter_map(phase).min()?)));
    earliest.fold(chain, |chain, (id, phase)| chain.with_technique(id, phase))
}
