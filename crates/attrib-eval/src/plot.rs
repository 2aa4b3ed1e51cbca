//! Plots, each a self-contained SVG document.

use crate::Metrics;

/// The Okabe–Ito palette, which colour-blind readers can tell apart.
const COLOURS: [&str; 8] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"];
/// The plotting area: its left, top, width and height.
const AREA: (f64, f64, f64, f64) = (64.0, 48.0, 460.0, 320.0);

/// A named line.
pub type Series = (String, Vec<(f64, f64)>);

/// How often the actor is among the first k, for k up to `most`.
pub fn top_k(all: &[Metrics], most: usize) -> String {
    let series =
        each(all, |m| (1..).map(f64::from).zip(m.top_k.iter().copied().take(most)).collect());
    lines("The actor is among the first k", ("k", "Share of incidents"), &series)
}

/// The micro precision-recall curves. With `of_ranked`, recall is the opinion-pool paper's.
pub fn precision_recall(all: &[Metrics], of_ranked: bool) -> String {
    let recall = |t: &crate::Threshold| if of_ranked { t.recall_of_ranked } else { t.recall };
    let mut series =
        each(all, |m| m.precision_recall.iter().map(|t| (recall(t), t.precision)).collect());
    for ((name, _), m) in series.iter_mut().zip(all) {
        *name = format!("{name} (F {:.3})", if of_ranked { m.best_f_of_ranked } else { m.best_f });
    }
    let axis = if of_ranked { "Recall, of incidents with the right leader" } else { "Recall" };
    lines("Precision against recall", (axis, "Precision"), &series)
}

/// How often the leader is right, against its stated probability.
pub fn calibration(all: &[Metrics]) -> String {
    let mut series =
        each(all, |m| m.calibration.iter().map(|bin| (bin.stated, bin.observed)).collect());
    series.push(("perfect".to_owned(), vec![(0.0, 0.0), (1.0, 1.0)]));
    lines("Calibration of the leader", ("Stated probability", "Share right"), &series)
}

/// Macro precision when the first n candidates count.
pub fn precision_top_n(all: &[Metrics]) -> String {
    let series = each(all, |m| {
        (1..).map(f64::from).zip(m.macro_top_n.iter().map(|m| m.precision)).collect()
    });
    lines("Precision against top-n", ("n", "Macro precision"), &series)
}

fn each(all: &[Metrics], points: impl Fn(&Metrics) -> Vec<(f64, f64)>) -> Vec<Series> {
    all.iter().map(|metrics| (metrics.name.clone(), points(metrics))).collect()
}

/// Lines on axes that start at 0, with a legend.
pub fn lines(title: &str, (x_label, y_label): (&str, &str), series: &[Series]) -> String {
    let (left, top, width, height) = AREA;
    let points = || series.iter().flat_map(|(_, points)| points);
    let (x_ticks, y_ticks) = (ticks(points().map(|p| p.0)), ticks(points().map(|p| p.1)));
    let x = |value: f64| left + width * value / x_ticks[x_ticks.len() - 1];
    let y = |value: f64| top + height * (1.0 - value / y_ticks[y_ticks.len() - 1]);
    let mut parts = Vec::new();
    for &tick in &x_ticks {
        parts.push(format!(r##"<path d="M{:.1} {top}v{height}" stroke="#e4e4e4"/>"##, x(tick)));
        parts.push(text((x(tick), top + height + 18.0), "middle", &tick.to_string()));
    }
    for &tick in &y_ticks {
        parts.push(format!(r##"<path d="M{left} {:.1}h{width}" stroke="#e4e4e4"/>"##, y(tick)));
        parts.push(text((left - 8.0, y(tick) + 4.0), "end", &tick.to_string()));
    }
    parts.push(text((left + width / 2.0, top + height + 40.0), "middle", x_label));
    parts.push(upright((18.0, top + height / 2.0), "middle", y_label));
    for (index, (name, points)) in series.iter().enumerate() {
        let dashes = if index < COLOURS.len() { "none" } else { "6 4" };
        let pen = format!(
            r#"fill="none" stroke="{}" stroke-width="2" stroke-dasharray="{dashes}""#,
            COLOURS[index % COLOURS.len()]
        );
        let path: Vec<String> =
            points.iter().map(|p| format!("{:.1},{:.1}", x(p.0), y(p.1))).collect();
        let key = (left + width + 16.0, top + 8.0 + 20.0 * index as f64);
        parts.push(format!(
            r#"<polyline points="{}" {pen}/><path d="M{} {}h20" {pen}/>"#,
            path.join(" "),
            key.0,
            key.1
        ));
        parts.push(text((key.0 + 26.0, key.1 + 4.0), "start", name));
    }
    document(title, (820.0, top + height + 56.0), &parts)
}

/// Horizontal bars, each with its value and `unit` beside it.
pub fn bars(title: &str, unit: &str, values: &[(String, f64)]) -> String {
    let (left, longest) =
        (280.0, values.iter().map(|(_, value)| *value).fold(f64::MIN_POSITIVE, f64::max));
    let bar = |(index, (name, value)): (usize, &(String, f64))| {
        let (y, length) = (AREA.1 + 24.0 * index as f64, 420.0 * value / longest);
        let shape = format!(
            r#"<rect x="{left}" y="{y}" width="{length:.1}" height="16" fill="{}"/>"#,
            COLOURS[0]
        );
        [
            text((left - 8.0, y + 13.0), "end", name),
            shape,
            text((left + length + 6.0, y + 13.0), "start", &format!("{value:.2} {unit}")),
        ]
    };
    let parts: Vec<String> = values.iter().enumerate().flat_map(bar).collect();
    document(title, (820.0, AREA.1 + 24.0 * values.len() as f64 + 16.0), &parts)
}

/// A square table shaded by value, on a logarithmic scale. Cells without a positive value are blank.
pub fn heat_map(title: &str, names: &[&str], values: &[Vec<Option<f64>>]) -> String {
    const CELL: f64 = 40.0;
    let (left, side) = (150.0, CELL * names.len() as f64);
    let logs = || {
        values.iter().flatten().flatten().filter(|value| **value > 0.0).map(|value| value.log10())
    };
    let (low, high) = (logs().fold(f64::MAX, f64::min), logs().fold(f64::MIN, f64::max));
    let mut parts = Vec::new();
    for (row, (name, cells)) in names.iter().zip(values).enumerate() {
        let y = AREA.1 + CELL * row as f64;
        parts.push(text((left - 8.0, y + 24.0), "end", name));
        parts.push(upright((left + CELL * row as f64 + 24.0, AREA.1 + side + 8.0), "end", name));
        for (column, value) in cells.iter().enumerate() {
            let Some(log) = value.filter(|value| *value > 0.0).map(f64::log10) else { continue };
            let (x, shade) =
                (left + CELL * column as f64, 0.04 + 0.66 * (log - low) / (high - low).max(1e-9));
            parts.push(format!(r#"<rect x="{x}" y="{y}" width="39" height="39" fill="{}" fill-opacity="{shade:.2}"/>"#, COLOURS[0]));
            parts.push(text((x + 20.0, y + 24.0), "middle", &format!("{log:.1}")));
        }
    }
    document(title, ((left + side + 24.0).max(620.0), AREA.1 + side + 140.0), &parts)
}

/// Round numbers from 0 to at least the largest value.
fn ticks(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let largest = values.filter(|value| value.is_finite()).fold(1e-6, f64::max);
    let unit = 10f64.powf((largest / 6.0).log10().floor());
    let step = [1.0, 2.0, 5.0]
        .map(|m| m * unit)
        .into_iter()
        .find(|step| largest / step <= 7.0)
        .unwrap_or(10.0 * unit);
    let tick = |n: u32| (f64::from(n) * step * 1e9).round() / 1e9;
    (0..=8).take_while(|&n| n == 0 || tick(n - 1) < largest - 1e-9).map(tick).collect()
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace(char::is_control, " ")
}

fn text((x, y): (f64, f64), anchor: &str, words: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{}</text>"#, escaped(words))
}

fn upright((x, y): (f64, f64), anchor: &str, words: &str) -> String {
    format!(r#"<g transform="rotate(-90 {x:.1} {y:.1})">{}</g>"#, text((x, y), anchor, words))
}

fn document(title: &str, (width, height): (f64, f64), parts: &[String]) -> String {
    let title = escaped(title);
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13">
<title>{title}</title><rect width="100%" height="100%" fill="white"/>
<text x="{}" y="28" font-size="16" font-weight="bold">{title}</text>
{}
</svg>
"#,
        AREA.0,
        parts.join("\n")
    )
}
