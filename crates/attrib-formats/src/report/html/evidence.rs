//! The incident's evidence: by group, along the kill chain, and in past reports.

use attrib_core::{Explanation, Indicator, kind};
use maud::{Markup, html};

use crate::report::Assessment;
use crate::report::assessment::COMPARED;
use crate::report::findings::{Finding, NOTICEABLE, findings};
use crate::report::words::{counted, factor, percent};

/// The tactics of Enterprise, Mobile and ICS, in the order of their matrices.
const TACTICS: &str = "reconnaissance resource-development initial-access execution persistence privilege-escalation \
    defense-evasion stealth defense-impairment evasion credential-access discovery lateral-movement collection \
    command-and-control exfiltration inhibit-response-function impair-process-control impact";
/// More rows than this are folded away.
const OPEN_ROWS: usize = 20;

impl Assessment {
    pub(super) fn indicator_html(&self, indicator: &Indicator) -> Markup {
        let entry = indicator
            .text()
            .and_then(|id| self.base.get(id))
            .filter(|_| matches!(indicator.kind(), kind::TECHNIQUE | kind::SOFTWARE));
        html! {
            @if let Some(entry) = entry {
                (self.linked(entry.id(), entry.name())) @if entry.id() != entry.name() { " " span.id { (entry.id()) } }
            } @else { (indicator) }
            @if indicator.is_inferred() { " " span.doubt title=[indicator.source()] { "inferred, " (percent(indicator.confidence())) } }
            @else if indicator.confidence() < 1.0 { " " span.doubt { (percent(indicator.confidence())) " sure" } }
        }
    }

    pub(super) fn evidence_html(&self, explanation: &Explanation) -> Markup {
        let leaders = self.leaders(COMPARED);
        let mut findings = findings(explanation, &leaders);
        if findings.is_empty() {
            return html! {};
        }
        let strength =
            |finding: &Finding<'_>| finding.support.iter().copied().fold(f64::MIN, f64::max);
        findings.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
        let table = |findings: &[Finding<'_>]| {
            html! {
                div.scroll tabindex="0" { table.matrix.evidence {
                    thead { tr { th { "Indicator" } @for id in &leaders { th.number { (self.name(id)) } } } }
                    tbody { @for finding in findings { tr {
                        th scope="row" { (self.indicator_html(finding.indicator)) @if let Some(source) = finding.indicator.source().filter(|_| !finding.indicator.is_inferred()) { q.muted.small { (source) } } }
                        @for (&support, reports) in finding.support.iter().zip(&finding.campaigns) {
                            td.number.shaded.against[support < 0.0] style=(format!("--shade:{:.2}", (support.abs() / 3.0).min(1.0))) title=(reports.join("; ")) {
                                @if !reports.is_empty() { span.seen { "● " } }
                                @if support.abs() <= NOTICEABLE { "–" } @else if support < 0.0 { (format!("×{:.1}", support.exp()).replace("×0.0", "<×0.1")) } @else { (factor(support)) }
                            }
                        }
                    } } }
                } }
            }
        };
        let (open, folded) = findings.split_at(findings.len().min(OPEN_ROWS));
        html! {
            section {
                h2 { "The evidence, by group" }
                p.muted.small { "How much each indicator multiplies a group's odds against those of an average group, within its own kind of evidence. ● marks what the group is reported to have used." }
                (table(open))
                @if !folded.is_empty() { details { summary { (counted(folded.len(), "weaker indicator", "weaker indicators")) } (table(folded)) } }
            }
        }
    }

    /// Each technique stands under the tactic that the incident gives it, or else the first of its own.
    pub(super) fn kill_chain_html(&self) -> Markup {
        let place =
            |tactic: &str| TACTICS.split(' ').position(|own| own == tactic).unwrap_or(usize::MAX);
        let incident = self.record.incident();
        let techniques =
            incident.distinct().into_iter().filter(|indicator| indicator.kind() == kind::TECHNIQUE);
        let mut steps: Vec<(&str, usize, &Indicator)> = (techniques.zip(1..))
            .filter_map(|(indicator, step)| {
                let first = || {
                    self.base.get(indicator.text()?)?.tactics().min_by_key(|tactic| place(tactic))
                };
                Some((indicator.tactic().or_else(first)?, step, indicator))
            })
            .collect();
        steps.sort_by_key(|(tactic, ..)| (place(tactic), *tactic));
        html! {
            @if !steps.is_empty() {
                section {
                    h2 { "The kill chain" }
                    ol.chain { @for stage in steps.chunk_by(|a, b| a.0 == b.0) { li {
                        h3 { (stage[0].0.replace('-', " ")) }
                        @for (_, step, indicator) in stage { p { @if incident.is_ordered() { span.muted { (step) ". " } } (self.indicator_html(indicator)) } }
                    } } }
                }
            }
        }
    }

    pub(super) fn inferred_html(&self) -> Markup {
        let inferred = self.inferred();
        html! {
            @if !inferred.is_empty() {
                section {
                    h2 { "Inferred from the text" }
                    p.muted.small { "A program read these out of sentences, and no analyst has confirmed them. Each is weighed by its confidence." }
                    table.quotes { tbody { @for indicator in inferred { tr {
                        th scope="row" { (self.indicator_html(indicator)) }
                        td.muted { @if let Some(sentence) = indicator.source() { q { (sentence) } } }
                    } } } }
                }
            }
        }
    }

    pub(super) fn sources_html(&self) -> Markup {
        let groups: Vec<_> = self
            .leaders(2)
            .into_iter()
            .map(|id| (id, self.matches(id)))
            .filter(|(_, matches)| !matches.is_empty())
            .collect();
        html! {
            @if !groups.is_empty() {
                section.columns { @for (group, matches) in groups { div {
                    h2 { "The closest reports on " (self.name(group)) }
                    ul { @for found in matches { li {
                        @if let Some(url) = found.url { a href=(url) rel="noreferrer" { (found.report) } } @else { (found.report) }
                        span.muted { " · " (counted(found.shared, "technique", "techniques")) " in common" }
                    } } }
                } } }
            }
        }
    }
}
