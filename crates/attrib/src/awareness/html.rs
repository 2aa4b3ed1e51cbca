//! The awareness report as a page.

use attrib_formats::{html::document, percent};
use bandit_testing::Standing;
use maud::{Markup, html};

use super::report::rate;
use super::{Report, Total};

impl Report {
    /// One self-contained page, with no script.
    pub fn to_html(&self) -> String {
        let [judgement, meaning] = self.summary();
        let page = html! {
            article.report {
                header { p.kicker { "Awareness programme" } h1 { "Who needs training" } }
                p.judgement { (judgement) }
                p.muted { (meaning) }
                @for (title, totals) in self.totals() { (totals_table(title, &totals)) }
                @for standing in [Standing::AtRisk, Standing::Undecided, Standing::LowRisk] { (self.people_table(standing)) }
            }
        };
        document("Who needs training", &page.0)
    }

    fn people_table(&self, standing: Standing) -> Markup {
        let people: Vec<_> =
            self.people.iter().filter(|person| Standing::of(person.risk.any) == standing).collect();
        html! {
            @if !people.is_empty() {
                section { details open[standing == Standing::AtRisk] {
                    summary { strong { "Users, " (standing) " (" (people.len()) ")" } }
                    p.muted.small { "The probability of a rate above the threshold. Under it, the expected rate with its 90% interval, and the responses in tests." }
                    .scroll { table.matrix {
                        thead { tr { th { "User" } th.number { "Any type" } @for name in &self.types { th.number { (name) } } } }
                        tbody { @for person in people { tr {
                            th scope="row" {
                                (person.id)
                                @if let Some(name) = self.lines_of(person).find_map(|line| line.department) { br; span.id { (name) } }
                            }
                            td.number { strong { (percent(person.risk.any)) } }
                            @for risk in &person.risk.types {
                                td.number.shaded.against style={ "--shade:" (format!("{:.2}", risk.probability)) } { (percent(risk.probability)) br; small { (rate(risk)) } }
                            }
                        } } }
                    } }
                } }
            }
        }
    }
}

fn totals_table(title: &str, totals: &[Total]) -> Markup {
    let width = |count: usize, total: &Total| {
        format!("width:{:.1}%", 100.0 * count as f64 / total.standings.iter().sum::<usize>() as f64)
    };
    html! {
        section {
            h2 { "By " (title.to_lowercase()) }
            table {
                thead { tr { th { (title) } th { "Solid: at risk. Hatched: undecided." } @for name in ["At risk", "Undecided", "Low risk", "Expected at risk"] { th.number { (name) } } } }
                tbody { @for total in totals { tr {
                    th scope="row" { (total.name) }
                    td style="width:30%" { .interval { .bar style=(width(total.standings[0], total)) {} .bar.open style=(width(total.standings[1], total)) {} } }
                    @for count in total.standings { td.number { (count) } }
                    td.number { (format!("{:.1}", total.expected)) }
                } } }
            }
        }
    }
}
