//! What rules conclude: intervals and dialectical trees.

use attrib_core::{ArgumentTree, Explanation, Interval, Reason};
use maud::{Markup, PreEscaped, html};

use super::width;
use crate::report::Assessment;
use crate::report::words::{abridged, percent};

/// An interval as a bar: solid up to the lower bound, hatched up to the upper one.
pub fn interval_bar(interval: Interval) -> String {
    let bar = html! {
        div.interval role="img" aria-label=(interval) {
            div.bar style=(width(interval.lower())) {}
            div.open style=(width(interval.upper() - interval.lower())) {}
        }
    };
    bar.0
}

/// A marked dialectical tree, as nested lists whose branches fold. Those below `open` levels start folded.
pub fn tree(root: &ArgumentTree, open: usize) -> String {
    html! { ul.tree { (node(root, true, open)) } }.0
}

fn node(argument: &ArgumentTree, is_root: bool, open: usize) -> Markup {
    let head = html! {
        span.mark { @if argument.undefeated { "stands" } @else { "defeated" } } " "
        code.claim { (argument.claim) }
        @if !is_root { " " span.muted.small { @if argument.only_blocks { "blocks" } @else { "is stronger" } } }
        @for rule in &argument.rules { code.rule { (rule) } }
    };
    html! {
        li.(if argument.undefeated { "stands" } else { "falls" }) {
            @if argument.defeaters.is_empty() { div.leaf { (head) } } @else {
                details open[open > 0] {
                    summary { (head) }
                    ul { @for defeater in &argument.defeaters { (node(defeater, false, open.saturating_sub(1))) } }
                }
            }
        }
    }
}

impl Assessment {
    pub(super) fn rules_html(&self, explanation: &Explanation) -> Markup {
        let (mut bounds, mut remarks) = (Vec::new(), Vec::new());
        for (node, reason) in explanation
            .nodes()
            .flat_map(|node| node.reasons().iter().map(move |reason| (node, reason)))
        {
            match reason {
                // Past the first few, a member's rows would only repeat.
                Reason::Bounds { candidate, interval }
                    if bounds
                        .iter()
                        .filter(|(member, _, own)| (*member, own) == (node.name(), interval))
                        .count()
                        < 2 =>
                {
                    bounds.push((node.name(), self.name(candidate), *interval))
                }
                Reason::Veto { member, candidates } => {
                    let names: Vec<String> = candidates.iter().map(|id| self.name(id)).collect();
                    remarks.push(format!("{member} rules out {}.", abridged(&names, ", ", 80)));
                }
                Reason::Framed { candidate, probability } => remarks.push(format!(
                    "The chance that {} was framed is {}.",
                    self.name(candidate),
                    percent(*probability)
                )),
                Reason::Note { text } => remarks.push(format!("{}: {text}", node.name())),
                _ => {}
            }
        }
        html! {
            @for remark in remarks { p.warning { (remark) } }
            @if !bounds.is_empty() {
                section {
                    h2 { "What the rules conclude" }
                    p.muted.small { "The solid part is the probability that the arguments establish it; the hatched part is what they leave open." }
                    table.ranking { tbody { @for (member, group, interval) in bounds { tr {
                        th scope="row" { (group) " " span.muted.small { (member) } }
                        td.track { (PreEscaped(interval_bar(interval))) }
                        td.number { (percent(interval.lower())) @if interval.upper() - interval.lower() > 1e-9 { " to " (percent(interval.upper())) } @if !interval.is_exact() { " (not exact)" } }
                    } } } }
                    @for (title, roots) in self.arguments() { h3 { (title) } @for root in roots { (PreEscaped(tree(root, usize::MAX))) } }
                }
            }
        }
    }
}
