//! The members of an explanation, as rows of the text report.

use attrib_core::{Explanation, Opinion, Reason};

use super::Assessment;
use super::words::{abridged, percent, plain_text};

/// Pairs grow with the square of the members; the JSON form has them all.
const MOST_PAIRS: usize = 15;

impl Assessment {
    pub(super) fn member_rows(&self, explanation: &Explanation) -> Vec<Vec<String>> {
        let mut rows = Vec::new();
        self.add_rows(unwrapped(explanation), "", &mut rows);
        rows
    }

    fn add_rows(&self, node: &Explanation, indent: &str, rows: &mut Vec<Vec<String>>) {
        let row = |label: &str, text: String| vec![format!("{indent}{}", plain_text(label)), text];
        for member in node.members() {
            let weight = if member.weight() == 1.0 {
                String::new()
            } else {
                format!(" (weight {:.2})", member.weight())
            };
            rows.push(row(
                &format!("{}{weight}", member.name()),
                summary(member.opinion(), "abstains"),
            ));
            if member.opinion().is_some() {
                self.add_rows(unwrapped(member), &format!("{indent}  "), rows);
            }
        }
        let (mut pairs, mut bounds) = (0, Vec::new());
        for reason in node.reasons() {
            match reason {
                Reason::Pair { members, opinion, .. } if pairs < MOST_PAIRS => {
                    pairs += 1;
                    rows.push(row(
                        &members.join(" × "),
                        summary(opinion.as_ref(), "nothing in common; left out"),
                    ));
                }
                Reason::Veto { member, candidates } => {
                    let names: Vec<String> = candidates.iter().map(|id| self.name(id)).collect();
                    rows.push(row(
                        "veto",
                        format!("{} rules out {}", plain_text(member), abridged(&names, ", ", 40)),
                    ));
                }
                Reason::Framed { candidate, probability } => {
                    rows.push(row(
                        "false flag",
                        format!("{} was framed: {}", self.name(candidate), percent(*probability)),
                    ));
                }
                Reason::Bounds { candidate, interval } => {
                    bounds.push(format!("{} {interval}", self.name(candidate)))
                }
                Reason::Note { text } => rows.push(row("note", text.clone())),
                _ => {}
            }
        }
        if !bounds.is_empty() {
            rows.push(row("bounds", abridged(&bounds, ", ", 70)));
        }
        rows.extend(node.prior().map(|prior| {
            row(&format!("{} (prior)", prior.name()), summary(prior.opinion(), "abstains"))
        }));
    }
}

/// Skips adapters, which wrap one member under its own name.
pub(super) fn unwrapped(mut node: &Explanation) -> &Explanation {
    while let [only] = node.members()
        && only.name() == node.name()
    {
        node = only;
    }
    node
}

fn summary(opinion: Option<&Opinion>, otherwise: &str) -> String {
    let Some(opinion) = opinion else { return otherwise.to_owned() };
    let leaders = opinion.ranking().take(3).filter(|(_, probability)| *probability > 0.0);
    let leaders: Vec<String> =
        leaders.map(|(c, p)| format!("{} {}", plain_text(c.name()), percent(p))).collect();
    let unknown = opinion.unknown().map_or(String::new(), |p| format!("; unknown {}", percent(p)));
    format!("{}{unknown}", leaders.join(", "))
}
