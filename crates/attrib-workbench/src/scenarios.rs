//! The scenarios behind an interval, as HTML.

use std::fmt::Display;

use attrib::delp::Verdict;
use attrib::formats::percent;
use attrib::{delp3e, inca};
use maud::{Markup, PreEscaped, html};

use crate::arguments::drawn;

const LISTED: usize = 5;

pub(crate) fn of_delp3e(account: &delp3e::Account) -> Markup {
    let sides = [
        ("The likeliest scenarios for it", &account.cases_for),
        ("The likeliest against it", &account.cases_against),
    ];
    let telling = account.worth_observing.iter().take(LISTED);
    html! {
        div.columns { @for (title, cases) in sides { div {
            h3 { (title) }
            @if cases.is_empty() { p.muted { "There is none." } }
            @for (at, own) in cases.iter().enumerate() { (case(&percent(own.scenario.probability), &own.scenario, &own.verdict, at == 0)) }
        } } }
        div.columns {
            (list("Enough to establish it", account.sufficient.iter().map(|events| html! { code { (events) } })))
            (list("Worth observing", telling.map(|delp3e::Prospect { name, bits, .. }| html! { code { (name) } span.muted { (format!(" would tell {bits:.2} bits")) } })))
        }
    }
}

pub(crate) fn of_inca(account: &inca::Account) -> Markup {
    let sides = [
        ("Why it is no lower", "Established when", &account.lower),
        ("Why it is no higher", "Refuted when", &account.upper),
    ];
    let shown = |interval: &Option<attrib::Interval>| {
        interval.map_or("impossible".to_owned(), |own| {
            format!("{} to {}", percent(own.lower()), percent(own.upper()))
        })
    };
    let telling = account.worth_observing.iter().take(LISTED);
    html! {
        div.columns { @for (title, answer, bound) in sides { div {
            h3 { (title) }
            @if let Some((scenario, verdict)) = &bound.typical { (case(answer, scenario, verdict, true)) }
            @else { p.muted { "No world has to decide this side." } }
            (list("The formulas that set this bound", bound.binding.iter().map(|(formula, _)| html! { code { (formula) } })))
            (list("The likeliest scenarios at this bound", bound.distribution.iter().take(LISTED).map(|(share, scenario)| html! { b { (percent(*share)) } " " code { (scenario) } })))
        } } }
        (list("Worth finding out", telling.map(|own| html! { code { (own.name) } span.muted { ": " (shown(&own.if_true)) " if so, " (shown(&own.if_false)) " if not" } })))
    }
}

fn case(weight: &str, scenario: &impl Display, verdict: &Verdict, is_open: bool) -> Markup {
    html! { details.case open[is_open] { summary { b { (weight) } " " code { (scenario) } } (PreEscaped(drawn(verdict))) } }
}

fn list(title: &str, items: impl Iterator<Item = Markup>) -> Markup {
    let items: Vec<Markup> = items.collect();
    html! { @if !items.is_empty() { div { h3 { (title) } ul { @for item in items { li { (item) } } } } } }
}
