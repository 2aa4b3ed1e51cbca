//! What the commands that ask a logic program share.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result};
use attrib::delp::worlds::Annotated;
use attrib::delp::{Criterion, Inquiry, Literal, Program, Rule};
use attrib::formats::plain_text;
use attrib::{Context, Interval};
use serde_json::json;

use crate::console::Console;
use crate::input;

#[derive(clap::Args)]
pub(crate) struct Source {
    /// The program; `-` is standard input
    pub(crate) file: PathBuf,
    /// What to ask, such as 'flies(tina)'; a variable stands for every instance
    #[arg(value_name = "QUERY")]
    pub(crate) queries: Vec<String>,
    /// How arguments are compared, whatever the file says: presumptions, specificity or priorities
    #[arg(long)]
    criterion: Option<Criterion>,
    /// Add a fact or a rule to the program
    #[arg(long, value_name = "CLAUSE")]
    add: Vec<String>,
    /// The budget, which bounds time and memory [default: 300000000, a few seconds and under 1 GB]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Stop after this long, even if steps are left
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

impl Source {
    pub(crate) fn name(&self) -> String {
        input::name(&self.file)
    }

    /// Reads the program, as text or in the DeLP3E authors' JSON, and shows its warnings.
    pub(crate) fn program(&self, console: &Console) -> Result<Program> {
        let program = Program::from_either_form(&input::text(&self.file)?);
        let program = self.amended(program.with_context(|| self.name())?)?;
        // A program meant for a pipeline gets these facts from each incident.
        for warning in program.warnings(&Inquiry::PREDICATES) {
            console.note(&format!("{}: {warning}", self.name()));
        }
        Ok(program)
    }

    /// Applies the options to a program.
    pub(crate) fn amended(&self, program: Program) -> Result<Program> {
        let program = program.with_rules(clauses(&self.add, "--add")?);
        Ok(self.criterion.clone().into_iter().fold(program, Program::with_criterion))
    }

    /// The ground queries to put to an annotated program; without any, all that it can derive.
    pub(crate) fn annotated_queries(
        &self,
        texts: &[String],
        program: &Annotated,
        console: &Console,
    ) -> Result<(Vec<String>, Vec<Literal>)> {
        let mut queries =
            ground_queries(texts, |query| Ok(program.instances(query, &self.context())?), console)?;
        for (text, _) in queries.iter().filter(|(_, query)| !program.knows(query)) {
            console
                .note(&format!("the program never mentions the predicate or a constant of {text}"));
        }
        if texts.is_empty() {
            queries.extend(
                program
                    .conclusions(&self.context())?
                    .into_iter()
                    .map(|query| (query.to_string(), query)),
            );
        }
        Ok(queries.into_iter().unzip())
    }

    /// A fresh budget.
    pub(crate) fn context(&self) -> Context {
        let context = self.steps.into_iter().fold(Context::default(), Context::with_step_limit);
        self.timeout.into_iter().fold(context, Context::with_time_limit)
    }
}

pub(crate) fn clauses(texts: &[String], option: &str) -> Result<Vec<Rule>> {
    texts.iter().map(|clause| clause.parse().with_context(|| format!("in {option}"))).collect()
}

/// The JSON result for a query with bounds.
pub(crate) fn bounds(query: &str, interval: Interval) -> serde_json::Value {
    json!({"query": query, "lower": interval.lower(), "upper": interval.upper(), "exact": interval.is_exact()})
}

/// The width of a column of queries.
pub(crate) fn width(texts: &[String]) -> usize {
    texts.iter().map(|text| text.chars().count()).max().unwrap_or(0).min(100)
}

/// Lines for the terminal, each indented by `indent`.
pub(crate) fn block(text: &str, indent: &str) -> String {
    text.lines()
        .map(|line| format!("{indent}{}", plain_text(line)).trim_end().to_owned() + "\n")
        .collect()
}

/// Each ground query, with the user's own spelling if it was given as such.
pub(crate) fn ground_queries(
    texts: &[String],
    instances: impl Fn(&Literal) -> Result<Vec<Literal>>,
    console: &Console,
) -> Result<Vec<(String, Literal)>> {
    let mut ground = Vec::new();
    for text in texts {
        let query: Literal = text.parse().context("in a query")?;
        for id in query
            .terms()
            .iter()
            .filter(|term| term.is_variable() && attrib::kb::find_ids(term.text()).next().is_some())
        {
            console.note(&format!(
                "`{id}` is a variable, and matches anything; the constant is \"{id}\""
            ));
        }
        let found = instances(&query)?;
        if found.is_empty() {
            console
                .note(&format!("nothing of the form {query} can be derived, nor its complement"));
        }
        ground.extend(
            found
                .into_iter()
                .map(|one| (if query.is_ground() { text.clone() } else { one.to_string() }, one)),
        );
    }
    Ok(ground)
}
