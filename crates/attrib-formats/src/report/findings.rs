//! What an explanation says, gathered for a reader.

use attrib_core::{
    ArgumentTree, Explanation, Indicator, Opinion, Reason, Sensitivity, Shift, kind,
};

use super::Assessment;

/// A contribution below this rounds to "×1.0".
pub(super) const NOTICEABLE: f64 = 0.05;

/// What one indicator does for each of the leading candidates.
pub(super) struct Finding<'a> {
    pub(super) indicator: &'a Indicator,
    /// The log ratio for each.
    pub(super) support: Vec<f64>,
    /// The past incidents of each that have it.
    pub(super) campaigns: Vec<Vec<&'a str>>,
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
            let Some(side) = rivals.iter().position(|rival| rival == candidate) else {
                continue;
            };
            let at = findings
                .iter()
                .position(|finding| finding.indicator.is_same(indicator))
                .unwrap_or_else(|| {
                    findings.push(Finding {
                        indicator,
                        support: vec![0.0; rivals.len()],
                        campaigns: vec![Vec::new(); rivals.len()],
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
fn disagreement(explanation: &Explanation) -> Vec<(&str, &str)> {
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

/// A past report that resembles the incident.
pub(super) struct Match<'a> {
    pub(super) report: &'a str,
    pub(super) shared: usize,
    pub(super) url: Option<&'a str>,
}

impl Assessment {
    /// The ids of up to `count` groups, the likeliest first.
    pub(super) fn leaders(&self, count: usize) -> Vec<&str> {
        self.opinion()
            .into_iter()
            .flat_map(Opinion::ranking)
            .take(count)
            .map(|(candidate, _)| candidate.id())
            .collect()
    }

    fn reasons(&self) -> impl Iterator<Item = (&str, &Reason)> {
        let nodes = self.explanation().into_iter().flat_map(Explanation::nodes);
        nodes.flat_map(|node| node.reasons().iter().map(|reason| (node.name(), reason)))
    }

    pub(super) fn matches(&self, group: &str) -> Vec<Match<'_>> {
        let mut all: Vec<Match<'_>> = Vec::new();
        for (_, reason) in self.reasons() {
            if let Reason::Match { candidate, campaign, shared, .. } = reason
                && candidate == group
                && !shared.is_empty()
                && all.iter().all(|other| other.report != campaign)
            {
                all.push(Match {
                    report: campaign,
                    shared: shared.len(),
                    url: self.url_of(campaign),
                });
            }
        }
        all
    }

    /// Only a web address, since a bundle's could be anything.
    pub(super) fn url_of(&self, report: &str) -> Option<&str> {
        self.base
            .source(report)?
            .url
            .as_deref()
            .filter(|url| url.starts_with("https://") || url.starts_with("http://"))
    }

    /// Each attributor's trees on up to three groups, the leaders first, under a heading for each.
    pub(super) fn arguments(&self) -> Vec<(String, Vec<&ArgumentTree>)> {
        let leaders = self.leaders(2);
        let mut trees: Vec<_> = (self.reasons())
            .filter_map(|(member, reason)| match reason {
                Reason::Argument { candidate, tree } => Some((member, candidate, tree)),
                _ => None,
            })
            .collect();
        let mut all = Vec::new();
        for own in trees.chunk_by_mut(|a, b| a.0 == b.0) {
            own.sort_by_key(|(_, candidate, _)| !leaders.contains(&candidate.as_str()));
            for about in own.chunk_by(|a, b| a.1 == b.1).take(3) {
                let title = format!("How {} argues about {}", about[0].0, self.name(about[0].1));
                all.push((title, about.iter().take(3).map(|(.., tree)| *tree).collect()));
            }
        }
        all
    }

    /// What single change would put another group first, in sentences.
    pub(super) fn flips(&self, sensitivity: &Sensitivity) -> Vec<String> {
        let leader = self.leaders(1);
        let other = |shift: &Shift| {
            let id = shift.leader.as_deref().filter(|id| !leader.contains(id))?;
            Some((self.describe(&shift.indicator), self.name(id)))
        };
        let removed = sensitivity.removed.iter().filter_map(other).take(3);
        let mut all: Vec<String> = removed
            .map(|(what, who)| format!("If {what} was planted or is mistaken, {who} leads."))
            .collect();
        all.extend(
            all.is_empty()
                .then(|| "Removing any one indicator puts no other group first.".to_owned()),
        );
        all.extend(
            sensitivity
                .added
                .iter()
                .find_map(other)
                .map(|(what, who)| format!("Planting {what} would put {who} first.")),
        );
        all
    }

    /// For each of the top two, the unseen technique and software that would favour it most.
    pub(super) fn hunts<'a>(&self, sensitivity: &'a Sensitivity) -> Vec<(String, &'a Shift)> {
        let mut all = Vec::new();
        for (rival, sign) in self.leaders(2).into_iter().zip([1.0, -1.0]) {
            for kind in [kind::TECHNIQUE, kind::SOFTWARE] {
                let helpful = sensitivity.added.iter().filter(|shift| {
                    shift.indicator.kind() == kind && sign * shift.log_odds > NOTICEABLE
                });
                all.extend(
                    helpful
                        .max_by(|a, b| a.log_odds.abs().total_cmp(&b.log_odds.abs()))
                        .map(|shift| (self.name(rival), shift)),
                );
            }
        }
        all
    }

    /// Which members are at odds, in a sentence.
    pub(super) fn disagreement(&self) -> Option<String> {
        let mut favourites = disagreement(self.explanation()?);
        favourites.sort_by_key(|(_, group)| *group);
        let side = |own: &[(&str, &str)]| {
            format!(
                "{}: {}",
                own.iter().map(|(member, _)| *member).collect::<Vec<_>>().join(" and "),
                own[0].1
            )
        };
        let sides: Vec<String> = favourites.chunk_by(|a, b| a.1 == b.1).map(side).collect();
        (!sides.is_empty()).then(|| format!("The evidence disagrees ({}).", sides.join("; ")))
    }

    /// A group's other names. Those in capitals are one vendor's code words, and come last.
    pub(super) fn aliases(&self, group: &str) -> Vec<&str> {
        let mut aliases: Vec<&str> =
            self.base.get(group).into_iter().flat_map(attack_kb::Entry::aliases).collect();
        aliases
            .sort_by_key(|alias| !alias.contains(char::is_lowercase) && !alias.starts_with("APT"));
        aliases
    }

    /// How many groups are not shown, and their share.
    pub(super) fn others(&self) -> Option<(usize, f64)> {
        let rest = self.opinion()?.ranking().skip(self.top);
        Some(rest.fold((0, 0.0), |(count, sum), (_, p)| (count + 1, sum + p)))
            .filter(|(count, _)| *count > 0)
    }
}
