use anyhow::{Context, Result, ensure};
use attrib::delp::{DefeatGraph, Extent, Literal, Reasoner};
use clap::ValueEnum;
use serde_json::json;

use crate::console::Console;
use crate::logic::{Source, block, ground_queries, width};
use crate::options::{Format, Global};
use crate::output::json_line;

#[derive(clap::Args)]
#[command(after_help = "Without a QUERY, it answers everything that the rules can derive.

Examples:
  attributor delp birds.delp 'flies(tina)' 'flies(X)'
  attributor delp birds.delp 'flies(tina)' --explain=sentences
  attributor delp birds.delp 'flies(tina)' --explain=svg --output tree.svg
  attributor delp birds.delp --graph --explain=dot")]
pub(crate) struct Delp {
    #[command(flatten)]
    source: Source,
    /// Show the dialectical trees
    #[arg(long, value_enum, value_name = "AS", num_args = 0..=1, require_equals = true, default_missing_value = "tree")]
    explain: Option<Style>,
    /// Show every argument and line, not only those that decide
    #[arg(long, requires = "explain")]
    complete: bool,
    /// Show the graph of all defeats, as JSON, DOT or SVG, in place of the answers
    #[arg(long)]
    graph: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Style {
    Tree,
    Sentences,
    Dot,
    Svg,
}

impl Delp {
    pub(super) fn run(self, global: &Global, console: &Console) -> Result<()> {
        let source = &self.source;
        let reasoner = Reasoner::new(&source.program(console)?).with_context(|| source.name())?;
        let mut output = global.output()?;
        output.write(
            &self.answer(&reasoner, global.format, console).with_context(|| source.name())?,
        )?;
        output.finish()
    }

    fn answer(&self, reasoner: &Reasoner, format: Format, console: &Console) -> Result<String> {
        let source = &self.source;
        let mut queries = ground_queries(
            &source.queries,
            |query| Ok(reasoner.instances(query, &source.context())?),
            console,
        )?;
        if source.queries.is_empty() {
            queries.extend(
                reasoner
                    .conclusions(&source.context())?
                    .into_iter()
                    .map(|query| (query.to_string(), query)),
            );
        }
        let (texts, queries): (Vec<String>, Vec<Literal>) = queries.into_iter().unzip();
        if self.graph {
            let graph = reasoner.defeat_graph(&queries, &source.context())?;
            return if format == Format::Json { json_line(&graph) } else { self.picture(&graph) };
        }
        let Some(style) = self.explain else {
            let width = width(&texts);
            let line = |(query, answer)| match format {
                Format::Json => json_line(&json!({"query": query, "answer": answer})),
                _ => Ok(block(&format!("{query:width$}  {answer}"), "")),
            };
            return texts
                .iter()
                .zip(reasoner.answers(&queries, &source.context())?)
                .map(line)
                .collect();
        };
        ensure!(
            style != Style::Svg || queries.len() == 1,
            "an SVG shows one query; `--graph` draws several together"
        );
        let extent = if self.complete { Extent::Complete } else { Extent::Decisive };
        let explain = |(text, query): (&String, &Literal)| {
            let verdict = reasoner.explain(query, extent, &source.context())?;
            match (format, style) {
                (Format::Json, _) => json_line(
                    &json!({"query": text, "answer": verdict.answer, "trees": verdict.trees}),
                ),
                (_, Style::Tree) => Ok(block(&verdict.to_string(), "")),
                (_, Style::Sentences) => Ok(block(&verdict.sentences(), "")),
                (_, Style::Dot | Style::Svg) => self.picture(&DefeatGraph::from(&verdict)),
            }
        };
        let parts = texts.iter().zip(&queries).map(explain).collect::<Result<Vec<_>>>()?;
        Ok(parts.join(if format == Format::Text { "\n" } else { "" }))
    }

    fn picture(&self, graph: &DefeatGraph) -> Result<String> {
        Ok(if self.explain == Some(Style::Svg) { graph.to_svg()? } else { graph.to_dot() })
    }
}
