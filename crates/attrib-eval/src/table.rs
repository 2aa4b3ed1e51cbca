use crate::{Estimate, Metrics};

type Cell = fn(&Metrics) -> Option<String>;

fn share(Estimate { value, lower, upper }: Estimate) -> String {
    format!("{:.1}% ({:.0}–{:.0})", 100.0 * value, 100.0 * lower, 100.0 * upper)
}

fn number(Estimate { value, lower, upper }: Estimate, digits: usize) -> String {
    format!("{value:.digits$} ({lower:.digits$}–{upper:.digits$})")
}

const ROWS: [(&str, Cell); 20] = [
    ("", |m| Some(m.name.replace(char::is_control, " "))),
    ("Trials, known + unknown actors", |m| Some(format!("{} + {}", m.trials, m.unknown_trials))),
    ("Top-1", |m| Some(share(m.top_1))),
    ("Top-2", |m| m.top_k.get(1).map(|share| format!("{:.1}%", 100.0 * share))),
    ("Top-5", |m| Some(share(m.top_5))),
    ("Mean rank", |m| Some(number(m.mean_rank, 1))),
    ("Log loss", |m| Some(number(m.log_loss, 2))),
    ("Macro precision", |m| Some(format!("{:.3}", m.macro_top_n.first()?.precision))),
    ("Macro recall", |m| Some(format!("{:.3}", m.macro_top_n.first()?.recall))),
    ("Macro F1", |m| Some(format!("{:.3}", m.macro_top_n.first()?.f1))),
    ("Best F", |m| Some(format!("{:.3}", m.best_f))),
    ("  recall over right leaders", |m| Some(format!("{:.3}", m.best_f_of_ranked))),
    ("Leader at p ≥ 0.5", |m| Some(share(m.confident))),
    ("  right", |m| m.confident_right.map(share)),
    ("  right, with unknown actors", |m| {
        m.confident_right_overall.filter(|_| m.unknown_trials > 0).map(share)
    }),
    ("Calibration error", |m| Some(format!("{:.3}", m.calibration_error))),
    ("Unknown actors, AUROC", |m| m.unknown_auroc.map(|auroc| number(auroc, 3))),
    ("False flag: actor still first", |m| Some(share(m.false_flags?.top_1))),
    ("  framed actor first", |m| Some(share(m.false_flags?.framed_first))),
    ("  framed actor at p ≥ 0.8", |m| Some(share(m.false_flags?.framed_sure))),
];

/// A table for the terminal, with a column for each attributor and 95% intervals in brackets.
/// More than four attributors continue in a further table below.
pub fn table(all: &[Metrics]) -> String {
    all.chunks(4).map(block).collect::<Vec<_>>().join("\n")
}

fn block(all: &[Metrics]) -> String {
    let used = ROWS.iter().filter(|(_, cell)| all.iter().any(|metrics| cell(metrics).is_some()));
    let cells =
        |cell: Cell| all.iter().map(move |metrics| cell(metrics).unwrap_or_else(|| "–".to_owned()));
    let width = used
        .clone()
        .flat_map(|(_, cell)| cells(*cell))
        .map(|text| text.chars().count())
        .max()
        .unwrap_or(0);
    let line = |(label, cell): &(&str, Cell)| {
        let cells: Vec<String> = cells(*cell).map(|text| format!("{text:width$}")).collect();
        format!("{label:31} {}", cells.join("  ")).trim_end().to_owned() + "\n"
    };
    used.map(line).collect()
}
