//! Headings, lines and tables, for a terminal or as Markdown.

use super::words::plain_text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Plain,
    Bold,
    Markdown,
}

/// Whatever it is given stays text.
pub(super) struct Page {
    pub(super) style: Style,
    pub(super) text: String,
}

impl Page {
    fn escaped(&self, text: &str) -> String {
        let is_markup = |c: char| self.style == Style::Markdown && "\\`*_[]<>|#&~!:$".contains(c);
        plain_text(text)
            .chars()
            .flat_map(|c| is_markup(c).then_some('\\').into_iter().chain([c]))
            .collect()
    }

    fn push(&mut self, parts: &[&str]) {
        self.text.extend(parts.iter().copied().chain(["\n"]));
    }

    pub(super) fn title(&mut self, text: &str) {
        self.push(&[if self.style == Style::Markdown { "# " } else { "" }, &self.escaped(text)]);
    }

    pub(super) fn strong(&mut self, text: &str) {
        let bold = anstyle::Style::new().bold();
        let text = self.escaped(text);
        self.push(&[&match self.style {
            Style::Plain => text,
            Style::Bold => format!("{bold}{text}{bold:#}"),
            Style::Markdown => format!("**{text}**"),
        }]);
    }

    pub(super) fn gap(&mut self) {
        self.push(&[]);
    }

    pub(super) fn heading(&mut self, text: &str) {
        self.gap();
        if self.style == Style::Markdown {
            self.push(&["## ", &self.escaped(text)])
        } else {
            self.strong(text)
        }
    }

    pub(super) fn line(&mut self, text: &str) {
        self.push(&[if self.style == Style::Markdown { "\n" } else { "  " }, &self.escaped(text)]);
    }

    /// Lines whose spaces matter.
    pub(super) fn drawing(&mut self, text: &str) {
        if self.style == Style::Markdown {
            self.gap();
        }
        let indent = if self.style == Style::Markdown { "    " } else { "  " };
        text.lines().for_each(|line| self.push(&[indent, &plain_text(line)]));
    }

    /// Only Markdown shows the columns' names. One that starts with `>` aligns right.
    pub(super) fn table(&mut self, columns: &[&str], rows: &[Vec<String>]) {
        let is_right = |at: usize| columns[at].starts_with('>');
        if self.style == Style::Markdown && !rows.is_empty() {
            let names =
                columns.iter().map(|name| name.trim_start_matches('>').to_owned()).collect();
            let rule = (0..columns.len())
                .map(|at| if is_right(at) { "--:" } else { "---" }.to_owned())
                .collect();
            let cells: Vec<Vec<String>> = rows
                .iter()
                .map(|row| {
                    row.iter().map(|cell| self.escaped(cell).replace("  ", "&emsp;")).collect()
                })
                .collect();
            self.gap();
            return [names, rule]
                .iter()
                .chain(&cells)
                .for_each(|row: &Vec<String>| self.push(&["| ", &row.join(" | "), " |"]));
        }
        let width = |at: usize| {
            rows.iter().filter_map(|row| row.get(at)).map(|cell| cell.chars().count()).max()
        };
        let widths: Vec<usize> = (0..).map_while(width).map(|width| width.min(200)).collect();
        for row in rows {
            let cells = row.iter().zip(&widths).enumerate().map(|(at, (cell, &w))| {
                if is_right(at) { format!("{cell:>w$}") } else { format!("{cell:w$}") }
            });
            self.line(cells.collect::<Vec<_>>().join("  ").trim_end());
        }
    }
}
