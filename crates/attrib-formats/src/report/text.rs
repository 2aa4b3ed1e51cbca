//! The text report.

use std::fmt::{self, Formatter};

use anstyle::Style;
use attrib_core::{Explanation, Opinion, Reason, Sensitivity, Shift, kind};

use super::Assessment;
use super::findings::{Finding, disagreement, findings, strongest};
use super::words::{Likelihood, abridged, counted, factor, percent, plain_text};

const NO_KNOWN_GROUP: &str = "None of the known groups";

/// Writes a line in bold, if colour was asked for with `{:#}`.
fn bold(f: &mut Formatter<'_>, text: &str) -> fmt::Result {
    let style = if f.alternate() { Style::new().bold() } else { Style::new() };
    writeln!(f, "{style}{text}{style:#}")
}

fn heading(f: &mut Formatter<'_>, text: &str) -> fmt::Result {
    writeln!(f)?;
    bold(f, text)
}

/// Writes indented rows with their columns lined up. The columns in `right` align right.
pub(super) fn table(f: &mut Formatter<'_>, rows: &[Vec<String>], right: &[usize]) -> fmt::Result {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|c| c.chars().count()).max()
    };
    let widths: Vec<usize> = (0..).map_while(width).collect();
    for row in rows {
        let cells = row.iter().zip(&widths).enumerate();
        let cells = cells.map(|(at, (cell, &w))| {
            if right.contains(&at) { format!("{cell:>w$}") } else { format!("{cell:w$}") }
        });
        writeln!(f, "  {}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

impl fmt::Display for Assessment {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_title(f)?;
        heading(f, &self.judgement())?;
        let Some(opinion) = self.opinion() else { return Ok(()) };
        writeln!(f)?;
        self.write_ranking(f, opinion)?;
        let rivals: Vec<&str> =
            opinion.ranking().take(2).map(|(candidate, _)| candidate.id()).collect();
        let (Some(explanation), Some(leader)) = (self.explanation(), rivals.first()) else {
            return Ok(());
        };
        if !explanation.members().is_empty() {
            heading(f, "What each kind of evidence says by itself")?;
            self.write_members(f, explanation)?;
            let sides: Vec<String> = disagreement(explanation)
                .iter()
                .map(|(member, name)| format!("{member}: {name}"))
                .collect();
            if !sides.is_empty() {
                writeln!(f, "  The evidence disagrees ({}).", plain_text(&sides.join("; ")))?;
                writeln!(f, "  Consider a false flag, shared tooling or several actors.")?;
            }
        }
        self.write_findings(f, explanation, &rivals)?;
        self.write_matches(f, explanation, leader)?;
        self.write_arguments(f, explanation, &rivals)?;
        self.sensitivity()
            .map_or(Ok(()), |sensitivity| self.write_sensitivity(f, sensitivity, &rivals))
    }
}

impl Assessment {
    fn write_title(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let incident = self.record.incident();
        if let Some(tlp) = self.record.tlp() {
            let tlp = plain_text(tlp).to_uppercase();
            bold(f, &format!("TLP:{}", tlp.trim_start_matches("TLP:")))?;
        }
        let all = incident.distinct();
        let count = |kind| all.iter().filter(|indicator| indicator.kind() == kind).count();
        let (techniques, software) = (count(kind::TECHNIQUE), count(kind::SOFTWARE));
        let mut parts =
            vec![counted(techniques, "technique", "techniques"), format!("{software} software")];
        if all.len() > techniques + software {
            parts.push(counted(
                all.len() - techniques - software,
                "other indicator",
                "other indicators",
            ));
        }
        let id = incident.id().map_or(String::new(), |id| format!(" {}", plain_text(id)));
        let year = incident.year().map_or(String::new(), |year| format!(" ({year})"));
        writeln!(
            f,
            "Incident{id}{year}: {}, against {}",
            parts.join(", "),
            plain_text(&self.base.release().to_string())
        )
    }

    fn write_ranking(&self, f: &mut Formatter<'_>, opinion: &Opinion) -> fmt::Result {
        let row = |place: String, name: String, probability: f64, aliases: String| {
            vec![
                place,
                name,
                percent(probability),
                Likelihood::of(probability).to_string(),
                aliases,
            ]
        };
        let ranking = self.ranking();
        let mut rows = Vec::new();
        for (place, (candidate, probability)) in (1..).zip(&ranking) {
            let entry = self.base.get(candidate.id());
            let mut aliases: Vec<&str> =
                entry.into_iter().flat_map(attack_kb::Entry::aliases).collect();
            // Names in capitals are one vendor's code words; the others are better known.
            aliases.sort_by_key(|alias| {
                !alias.contains(char::is_lowercase) && !alias.starts_with("APT")
            });
            let name = entry.map_or_else(|| candidate.name().to_owned(), |entry| entry.to_string());
            rows.push(row(
                place.to_string(),
                plain_text(&name).into_owned(),
                *probability,
                abridged(&aliases, ", ", 30),
            ));
        }
        let (rest, share) = opinion
            .ranking()
            .skip(ranking.len())
            .fold((0, 0.0), |(n, sum), (_, p)| (n + 1, sum + p));
        if rest > 0 {
            rows.push(row(
                String::new(),
                counted(rest, "other group", "other groups"),
                share,
                String::new(),
            ));
        }
        rows.extend(
            opinion
                .unknown()
                .map(|unknown| row(String::new(), NO_KNOWN_GROUP.into(), unknown, String::new())),
        );
        table(f, &rows, &[0, 2])
    }

    fn write_findings(
        &self,
        f: &mut Formatter<'_>,
        explanation: &Explanation,
        rivals: &[&str],
    ) -> fmt::Result {
        let findings = findings(explanation, rivals);
        let mut section = |title: String, side: usize, chosen: Vec<(f64, &Finding<'_>)>| {
            let row = |(strength, finding): &(f64, &Finding<'_>)| {
                let mut reports = finding.campaigns[side].clone();
                reports.sort_by_key(|name| {
                    std::cmp::Reverse(self.base.source(name).and_then(|source| source.year))
                });
                vec![
                    factor(*strength),
                    self.describe(finding.indicator),
                    abridged(&reports, "; ", 40),
                ]
            };
            if chosen.is_empty() {
                return Ok(());
            }
            heading(f, &title)?;
            table(f, &chosen.iter().map(row).collect::<Vec<_>>(), &[0])
        };
        let leader = self.name(rivals[0]);
        let title = format!("What counts most for {leader}, and its reports that have it");
        section(title, 0, strongest(&findings, 5, |f| f.support[0]))?;
        let Some(runner_up) = rivals.get(1).map(|id| self.name(id)) else { return Ok(()) };
        section(
            format!("For {leader} against {runner_up}"),
            0,
            strongest(&findings, 3, |f| f.support[0] - f.support[1]),
        )?;
        section(
            format!("For {runner_up} against {leader}"),
            1,
            strongest(&findings, 3, |f| f.support[1] - f.support[0]),
        )?;
        if findings.is_empty() {
            Ok(())
        } else {
            writeln!(
                f,
                "  (Each factor is within its own kind of evidence, before any doubt of that kind.)"
            )
        }
    }

    fn write_matches(
        &self,
        f: &mut Formatter<'_>,
        explanation: &Explanation,
        leader: &str,
    ) -> fmt::Result {
        let mut rows: Vec<Vec<String>> = Vec::new();
        for reason in explanation.nodes().flat_map(Explanation::reasons) {
            if let Reason::Match { candidate, campaign, shared, .. } = reason
                && candidate == leader
                && !shared.is_empty()
                && rows.iter().all(|row| row[0] != *campaign)
            {
                let url = self
                    .base
                    .source(campaign)
                    .and_then(|source| source.url.as_deref())
                    .unwrap_or_default();
                let shared =
                    format!("{} in common", counted(shared.len(), "technique", "techniques"));
                rows.push(vec![
                    plain_text(campaign).into_owned(),
                    shared,
                    plain_text(url).into_owned(),
                ]);
            }
        }
        if rows.is_empty() {
            return Ok(());
        }
        heading(f, &format!("The reports on {} that are most alike", self.name(leader)))?;
        table(f, &rows, &[1])
    }

    /// The leading candidates' arguments, and those against the favourite of any member.
    fn write_arguments(
        &self,
        f: &mut Formatter<'_>,
        explanation: &Explanation,
        rivals: &[&str],
    ) -> fmt::Result {
        const MOST: usize = 4;
        for node in explanation.nodes() {
            let mut trees: Vec<_> = (node.reasons().iter())
                .filter_map(|reason| match reason {
                    Reason::Argument { candidate, tree } => Some((candidate, tree)),
                    _ => None,
                })
                .collect();
            trees.sort_by_key(|(candidate, _)| !rivals.contains(&candidate.as_str()));
            for (candidate, tree) in trees.into_iter().take(MOST) {
                heading(
                    f,
                    &format!(
                        "How {} argues about {}",
                        plain_text(node.name()),
                        self.name(candidate)
                    ),
                )?;
                tree.to_string()
                    .lines()
                    .try_for_each(|line| writeln!(f, "  {}", plain_text(line)))?;
            }
        }
        Ok(())
    }

    fn write_sensitivity(
        &self,
        f: &mut Formatter<'_>,
        sensitivity: &Sensitivity,
        rivals: &[&str],
    ) -> fmt::Result {
        let flips =
            |shift: &&Shift| shift.leader.as_deref().is_some_and(|leader| leader != rivals[0]);
        let then =
            |shift: &Shift| shift.leader.as_deref().map_or(String::new(), |id| self.name(id));
        heading(f, "What would change the leader")?;
        for shift in sensitivity.removed.iter().filter(flips).take(3) {
            writeln!(
                f,
                "  If {} was planted or is mistaken, {} leads.",
                self.describe(&shift.indicator),
                then(shift)
            )?;
        }
        if !sensitivity.removed.iter().any(|shift| flips(&shift)) {
            writeln!(f, "  Removing any one indicator puts no other group first.")?;
        }
        if let Some(shift) = sensitivity.added.iter().find(flips) {
            writeln!(
                f,
                "  Planting {} would put {} first.",
                self.describe(&shift.indicator),
                then(shift)
            )?;
        }

        let mut rows = Vec::new();
        for (rival, sign) in rivals.iter().zip([1.0, -1.0]) {
            for kind in [kind::TECHNIQUE, kind::SOFTWARE] {
                let helpful = sensitivity
                    .added
                    .iter()
                    .filter(|s| s.indicator.kind() == kind && sign * s.log_odds > 0.05);
                let best = helpful.max_by(|a, b| a.log_odds.abs().total_cmp(&b.log_odds.abs()));
                rows.extend(best.map(|s| {
                    vec![
                        factor(s.log_odds),
                        format!("for {}", self.name(rival)),
                        self.describe(&s.indicator),
                    ]
                }));
            }
        }
        if !rows.is_empty() {
            heading(f, "What to look for next")?;
        }
        table(f, &rows, &[0])
    }
}
