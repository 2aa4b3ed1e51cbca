//! What an explanation says, gathered for a reader.

use attrib_core::{Explanation, Indicator, Opinion, Reason};

/// A contribution below this rounds to "×1.0".
const NOTICEABLE: f64 = 0.05;

/// What one indicator does for the two leading candidates.
pub(super) struct Finding<'a> {
    pub(super) indicator: &'a Indicator,
    /// The log ratios for the leader and for the runner-up.
    pub(super) support: [f64; 2],
    /// The past incidents of each that have it.
    pub(super) campaigns: [Vec<&'a str>; 2],
}

/// Sums each indicator's contributions over the members, scaled by their weights.
pub(super) fn findings<'a>(explanation: &'a Explanation, rivals: &[&str]) -> Vec<Finding<'a>> {
    let mut findings: Vec<Finding<'a>> = Vec::new();
    let mut pending = vec![(explanation, 1.0)];
    while let Some((node, weight)) = pending.pop() {
        pending
            .extend(node.members().iter().rev().map(|member| (member, weight * member.weight())));
        for reason in node.reasons() {
            let (candidate, indicator, log_ratio, campaigns) = match reason {
                Reason::Contribution { candidate, indicator, log_ratio } => {
                    (candidate, indicator, *log_ratio, &[][..])
                }
                Reason::Precedent { candidate, indicator, campaigns } => {
                    (candidate, indicator, 0.0, &campaigns[..])
                }
                _ => continue,
            };
            let Some(side) = rivals.iter().take(2).position(|rival| rival == candidate) else {
                continue;
            };
            let at = findings
                .iter()
                .position(|finding| finding.indicator.is_same(indicator))
                .unwrap_or_else(|| {
                    findings.push(Finding {
                        indicator,
                        support: [0.0; 2],
                        campaigns: [Vec::new(), Vec::new()],
                    });
                    findings.len() - 1
                });
            findings[at].support[side] += weight * log_ratio;
            for campaign in campaigns {
                if !findings[at].campaigns[side].contains(&campaign.as_str()) {
                    findings[at].campaigns[side].push(campaign);
                }
            }
        }
    }
    findings
}

/// The findings with the largest noticeable `strength`, with that strength.
pub(super) fn strongest<'a, 'b>(
    findings: &'a [Finding<'b>],
    most: usize,
    strength: impl Fn(&Finding<'_>) -> f64,
) -> Vec<(f64, &'a Finding<'b>)> {
    let mut chosen: Vec<_> =
        findings.iter().map(|f| (strength(f), f)).filter(|(s, _)| *s > NOTICEABLE).collect();
    chosen.sort_by(|a, b| b.0.total_cmp(&a.0));
    chosen.truncate(most);
    chosen
}

/// The members that have a clear favourite, with its name, if some member ranks another's
/// favourite far behind its own. That is what a false flag looks like.
pub(super) fn disagreement(explanation: &Explanation) -> Vec<(&str, &str)> {
    /// A favourite is clear if it has this many times the even share, and at least 5%.
    const CLEAR: f64 = 8.0;
    let leaves =
        explanation.nodes().flat_map(Explanation::members).filter(|node| node.members().is_empty());
    let favourite = |opinion: &Opinion| {
        let (candidate, probability) = opinion.ranking().next()?;
        let even = (opinion.candidates().len() as f64).recip();
        (probability >= (CLEAR * even).clamp(0.05, 0.6))
            .then(|| (opinion.candidates().position(candidate.id()), probability))
    };
    let clear: Vec<_> = leaves
        .filter_map(|node| {
            let opinion = node.opinion()?;
            let (at, probability) = favourite(opinion)?;
            Some((node.name(), opinion, &opinion.candidates()[at?], probability))
        })
        .collect();
    let rejects = |a: usize, b: usize| {
        clear[a].1.probability(clear[b].2.id()).is_some_and(|p| p * CLEAR < clear[a].3)
    };
    let at_odds = |a: usize| (0..clear.len()).any(|b| rejects(a, b) && rejects(b, a));
    (0..clear.len()).filter(|&a| at_odds(a)).map(|a| (clear[a].0, clear[a].2.name())).collect()
}
