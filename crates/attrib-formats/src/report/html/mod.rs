//! The HTML report. It has no script, and loads nothing.

mod evidence;
mod rules;

use attrib_core::{Explanation, Opinion};
use maud::{Markup, html};

pub use self::rules::{interval_bar, tree};
use super::Assessment;
use super::assessment::COMPARED;
use super::text::{CAUTION, NO_KNOWN_GROUP};
use super::tree::unwrapped;
use super::words::{Likelihood, abridged, counted, factor, percent};

/// The style sheet of every page.
pub const STYLE: &str = include_str!("report.css");
pub(super) const CLOSING: &str = "\n</body></html>\n";

pub(super) fn opening() -> String {
    opening_of("Attribution report")
}

fn opening_of(title: &str) -> String {
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\
         <title>{}</title><style>{STYLE}</style></head><body>\n",
        html! { (title) }.0
    )
}

/// A self-contained page around some HTML.
pub fn document(title: &str, body: &str) -> String {
    format!("{}{body}{CLOSING}", opening_of(title))
}

/// A share as the width of a bar.
fn width(share: f64) -> String {
    format!("width:{:.1}%", share * 100.0)
}

impl Assessment {
    /// The report as an `<article>`, for a page with [`STYLE`](crate::html::STYLE).
    pub fn to_html(&self) -> String {
        let incident = self.record.incident();
        let banner = self.record.tlp().map(|marking| {
            let class = crate::tlp::level(marking)
                .map_or("other", |level| level.trim_end_matches("+strict"));
            html! { p.tlp.(class) { (crate::tlp::banner(marking)) } }
        });
        let article = html! {
            article.report {
                header {
                    @if let Some(banner) = &banner { (banner) }
                    p.kicker { "Attribution report" }
                    h1 { (incident.id().unwrap_or("Incident")) }
                    p.muted { @if let Some(year) = incident.year() { (year) " · " } (self.inventory()) }
                }
                p.judgement { (self.judgement()) }
                @if let Some(sentence) = self.disagreement() { p.warning { (sentence) " " (CAUTION) } }
                @if let Some(opinion) = self.opinion() { (self.ranking_html(opinion)) }
                @if let Some(explanation) = self.explanation() {
                    (self.members_html(explanation))
                    (self.evidence_html(explanation))
                    (self.rules_html(explanation))
                }
                (self.kill_chain_html())
                (self.inferred_html())
                (self.next_steps_html())
                (self.sources_html())
                @if self.notes().next().is_some() {
                    section { h2 { "Notes on the input" } ul.small { @for note in self.notes() { li { (note) } } } }
                }
                footer.muted.small {
                    p { "A ranking is a lead, not proof: it rests on what has been published about each group, and evidence can be planted. The words for probabilities are those of ICD 203." }
                    p { (self.versions()) " ATT&CK® is © The MITRE Corporation, and is used with its permission." }
                    @if let Some(banner) = &banner { (banner) }
                }
            }
        };
        article.0
    }

    fn ranking_html(&self, opinion: &Opinion) -> Markup {
        let cells = |share: f64| {
            html! {
                td.track { div.bar style=(width(share)) {} }
                td.number { (percent(share)) }
                td.word { (Likelihood::of(share)) }
            }
        };
        html! {
            section {
                h2 { "Ranking" }
                table.ranking { tbody {
                    @for (group, share) in self.ranking() {
                        tr {
                            th scope="row" {
                                (self.linked(group.id(), group.name()))
                                " " span.muted.small.aliases { (abridged(&self.aliases(group.id()), ", ", 34)) }
                            }
                            (cells(share))
                        }
                    }
                    @if let Some((count, share)) = self.others() {
                        tr.rest { th scope="row" { (counted(count, "other group", "other groups")) } (cells(share)) }
                    }
                    @if let Some(share) = opinion.unknown() { tr.unknown { th scope="row" { (NO_KNOWN_GROUP) } (cells(share)) } }
                } }
            }
        }
    }

    /// A name, as a link to its page in ATT&CK if it has one.
    fn linked(&self, id: &str, name: &str) -> Markup {
        html! { @if let Some(url) = self.base.get(id).and_then(attack_kb::Entry::url) { a href=(url) title=(id) rel="noreferrer" { (name) } } @else { (name) } }
    }

    fn members_html(&self, explanation: &Explanation) -> Markup {
        let (leaders, mut rows) = (self.leaders(COMPARED), Vec::new());
        let mut pending = vec![(unwrapped(explanation), 0, false)];
        while let Some((node, depth, is_prior)) = pending.pop() {
            rows.extend((depth > 0).then_some((node, depth, is_prior)));
            let inner = unwrapped(node);
            pending.extend(inner.prior().map(|prior| (prior, depth + 1, true)));
            pending.extend(
                inner
                    .members()
                    .iter()
                    .rev()
                    .filter(|_| node.opinion().is_some())
                    .map(|member| (member, depth + 1, false)),
            );
        }
        let has_unknown = self.opinion().and_then(Opinion::unknown).is_some();
        let cell = |share: Option<f64>| {
            html! {
                @let share = share.unwrap_or(0.0);
                td.number.shaded style=(format!("--shade:{:.2}", share.sqrt())) { (percent(share)) }
            }
        };
        html! {
            @if !rows.is_empty() {
                section {
                    h2 { "What each kind of evidence says by itself" }
                    div.scroll tabindex="0" { table.matrix {
                        thead { tr {
                            th { "Evidence" }
                            @for id in &leaders { th.number { (self.name(id)) } }
                            @if has_unknown { th.number { "None known" } }
                            th.favourite { "Its favourite" }
                        } }
                        tbody { @for (node, depth, is_prior) in rows { tr {
                            th scope="row" style=(format!("padding-left:{}em", depth - 1)) {
                                (node.name())
                                @if is_prior { span.muted { " (prior)" } }
                                @if node.weight() != 1.0 { span.muted { (format!(" (weight {:.2})", node.weight())) } }
                            }
                            @if let Some(opinion) = node.opinion() {
                                @for id in &leaders { (cell(opinion.probability(id))) }
                                @if has_unknown { (cell(opinion.unknown())) }
                                td.favourite { (favourite(opinion)) }
                            } @else {
                                td.muted colspan=(leaders.len() + 1 + usize::from(has_unknown)) { "abstains: it saw nothing that it understands" }
                            }
                        } } }
                    } }
                }
            }
        }
    }

    fn next_steps_html(&self) -> Markup {
        let Some(sensitivity) = self.sensitivity() else { return html! {} };
        let hunts = self.hunts(sensitivity);
        html! {
            section.columns {
                div { h2 { "What would change the leader" } ul { @for sentence in self.flips(sensitivity) { li { (sentence) } } } }
                @if !hunts.is_empty() {
                    div {
                        h2 { "What to hunt next" }
                        ul { @for (group, shift) in hunts { li { (self.indicator_html(&shift.indicator)) " would favour " (group) " " b { (factor(shift.log_odds)) } } } }
                    }
                }
            }
        }
    }
}

fn favourite(opinion: &Opinion) -> String {
    let mut ranking = opinion.ranking();
    match (ranking.next(), ranking.next()) {
        (Some((_, first)), Some((_, second))) if first <= second => "none".to_owned(),
        (first, _) => first
            .map_or(String::new(), |(group, share)| format!("{} {}", group.name(), percent(share))),
    }
}
