//! The report as text or Markdown.

use std::fmt;

use attrib_core::{Explanation, Opinion, kind};

use super::Assessment;
use super::findings::{Finding, findings, strongest};
use super::page::{Page, Style};
use super::words::{Likelihood, abridged, counted, factor, percent};

pub(super) const NO_KNOWN_GROUP: &str = "None of the known groups";
pub(super) const CAUTION: &str = "Consider a false flag, shared tooling or several actors.";

impl fmt::Display for Assessment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.page(Style::Plain))
    }
}

impl Assessment {
    pub(super) fn page(&self, style: Style) -> String {
        let mut page = Page { style, text: String::new() };
        if let Some(marking) = self.record.tlp() {
            page.strong(&crate::tlp::banner(marking));
        }
        let incident = self.record.incident();
        let id = incident.id().map_or(String::new(), |id| format!(" {id}"));
        let year = incident.year().map_or(String::new(), |year| format!(" ({year})"));
        page.title(&format!(
            "Incident{id}{year}: {}, against {}",
            self.inventory(),
            self.base.release()
        ));
        page.gap();
        page.strong(&self.judgement());
        if let Some(opinion) = self.opinion() {
            self.write_ranking(&mut page, opinion);
        }
        if let Some(explanation) = self.explanation() {
            self.write_reasons(&mut page, explanation);
        }
        if let Some(sensitivity) = self.sensitivity() {
            page.heading("What would change the leader");
            self.flips(sensitivity).iter().for_each(|sentence| page.line(sentence));
            let row = |(group, shift): (String, &attrib_core::Shift)| {
                vec![
                    factor(shift.log_odds),
                    format!("for {group}"),
                    self.describe(&shift.indicator),
                ]
            };
            section(
                &mut page,
                "What to look for next",
                &[">Factor", "Favours", "If found"],
                &self.hunts(sensitivity).into_iter().map(row).collect::<Vec<_>>(),
            );
        }
        self.write_inferred(&mut page);
        // A terminal has them on standard error.
        if style == Style::Markdown && self.notes().next().is_some() {
            page.heading("Notes on the input");
            self.notes().for_each(|note| page.line(note));
        }
        page.text
    }

    /// How much evidence there is.
    pub(super) fn inventory(&self) -> String {
        let all = self.record.incident().distinct();
        let count = |kind| all.iter().filter(|indicator| indicator.kind() == kind).count();
        let (techniques, software) = (count(kind::TECHNIQUE), count(kind::SOFTWARE));
        let mut parts =
            vec![counted(techniques, "technique", "techniques"), format!("{software} software")];
        let others = all.len() - techniques - software;
        parts.extend((others > 0).then(|| counted(others, "other indicator", "other indicators")));
        let inferred = self.inferred().len();
        parts.join(", ")
            + &if inferred > 0 { format!(" ({inferred} inferred)") } else { String::new() }
    }

    fn write_inferred(&self, page: &mut Page) {
        let row = |indicator: &attrib_core::Indicator| {
            let sentence = indicator.source().unwrap_or_default();
            vec![percent(indicator.confidence()), self.describe(indicator), format!("“{sentence}”")]
        };
        let rows: Vec<_> = self.inferred().into_iter().map(row).collect();
        let heading = "Inferred from the text, with confidence";
        if page.style == Style::Markdown {
            section(page, heading, &[">Confidence", "Indicator", "Sentence"], &rows);
        } else if !rows.is_empty() {
            page.heading(heading);
            for row in rows {
                page.line(&format!("{:>4}  {}", row[0], row[1]));
                page.line(&format!("      {}", row[2]));
            }
        }
    }

    fn write_ranking(&self, page: &mut Page, opinion: &Opinion) {
        let row = |place: String, name: String, probability: f64, aliases: String| {
            vec![
                place,
                name,
                percent(probability),
                Likelihood::of(probability).to_string(),
                aliases,
            ]
        };
        let mut rows = Vec::new();
        for (place, (group, probability)) in (1..).zip(self.ranking()) {
            let name = self
                .base
                .get(group.id())
                .map_or_else(|| group.name().to_owned(), |entry| entry.to_string());
            rows.push(row(
                place.to_string(),
                name,
                probability,
                abridged(&self.aliases(group.id()), ", ", 30),
            ));
        }
        let others = self
            .others()
            .map(|(count, share)| (counted(count, "other group", "other groups"), share));
        let unknown = opinion.unknown().map(|share| (NO_KNOWN_GROUP.to_owned(), share));
        rows.extend(
            others
                .into_iter()
                .chain(unknown)
                .map(|(name, share)| row(String::new(), name, share, String::new())),
        );
        if page.style != Style::Markdown {
            page.gap();
        }
        page.table(&[">Rank", "Group", ">Probability", "In words", "Also known as"], &rows);
    }

    fn write_reasons(&self, page: &mut Page, explanation: &Explanation) {
        section(
            page,
            "What each kind of evidence says by itself",
            &["Evidence", "Opinion"],
            &self.member_rows(explanation),
        );
        if let Some(sentence) = self.disagreement() {
            page.line(&sentence);
            page.line(CAUTION);
        }
        let rivals = self.leaders(2);
        let Some(&leader) = rivals.first() else { return };
        self.write_findings(page, explanation, &rivals);
        let row = |found: super::findings::Match<'_>| {
            vec![
                found.report.to_owned(),
                format!("{} in common", counted(found.shared, "technique", "techniques")),
                found.url.unwrap_or_default().to_owned(),
            ]
        };
        let title = format!("The reports on {} that are most alike", self.name(leader));
        section(
            page,
            &title,
            &["Report", ">Overlap", "Address"],
            &self.matches(leader).into_iter().map(row).collect::<Vec<_>>(),
        );
        for (title, trees) in self.arguments() {
            page.heading(&title);
            trees.iter().for_each(|tree| page.drawing(&tree.to_string()));
        }
    }

    fn write_findings(&self, page: &mut Page, explanation: &Explanation, rivals: &[&str]) {
        let (findings, names) = (
            findings(explanation, rivals),
            rivals.iter().map(|id| self.name(id)).collect::<Vec<_>>(),
        );
        let mut list = |title: String, side: usize, chosen: Vec<(f64, &Finding<'_>)>| {
            let row = |(strength, finding): &(f64, &Finding<'_>)| {
                let mut reports = finding.campaigns[side].clone();
                reports.sort_by_key(|name| {
                    std::cmp::Reverse(self.base.source(name).and_then(|source| source.year))
                });
                vec![
                    factor(*strength),
                    self.marked(finding.indicator),
                    abridged(&reports, "; ", 40),
                ]
            };
            section(
                page,
                &title,
                &[">Factor", "Indicator", "Reported in"],
                &chosen.iter().map(row).collect::<Vec<_>>(),
            );
        };
        list(
            format!("What counts most for {}, and its reports that have it", names[0]),
            0,
            strongest(&findings, 5, |f| f.support[0]),
        );
        for (own, other) in [(0, 1), (1, 0)].into_iter().filter(|_| rivals.len() > 1) {
            list(
                format!("For {} against {}", names[own], names[other]),
                own,
                strongest(&findings, 3, |f| f.support[own] - f.support[other]),
            );
        }
        if !findings.is_empty() {
            page.line(
                "(Each factor is within its own kind of evidence, before any doubt of that kind.)",
            );
        }
    }
}

/// A table under its heading, if it has any row.
fn section(page: &mut Page, heading: &str, columns: &[&str], rows: &[Vec<String>]) {
    if !rows.is_empty() {
        page.heading(heading);
        page.table(columns, rows);
    }
}
