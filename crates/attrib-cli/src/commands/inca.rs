use anyhow::{Context, Result, bail};
use attrib::Interval;
use attrib::delp::{Belief, Formula, Literal, Program};
use attrib::inca::{Constraint, Error, Model};

use crate::console::Console;
use crate::logic::{Source, block, bounds, width};
use crate::options::{Format, Global};
use crate::output::json_line;

#[derive(clap::Args)]
#[command(after_help = "A QUERY is a literal of the rules, or a formula over the events.

Examples:
  attributor inca worm.delp 'condOp(baja, worm123)' --explain
  attributor inca worm.delp 'govCybLab(baja) or mseTT(baja, 2)'
  attributor inca worm.delp --operation worm123 --evidence 'mwHint(sample1, mojave) : [0.9, 1]'")]
pub(crate) struct Inca {
    #[command(flatten)]
    source: Source,
    /// An event or a formula that is certain, or one with its range, as `a : [0.8, 1]`
    #[arg(long, value_name = "FORMULA")]
    evidence: Vec<String>,
    /// Drop the formulas that the evidence conflicts with
    #[arg(long, requires = "evidence")]
    replace_conflicts: bool,
    /// Rank the suspects for this operation, in place of a QUERY
    #[arg(long, value_name = "NAME", conflicts_with = "queries")]
    operation: Option<String>,
    /// A suspect to rank [default: all whom the rules argue about]
    #[arg(long, value_name = "NAME", requires = "operation")]
    suspect: Vec<String>,
    /// Show what sets each bound, a typical world on each side, and what is worth finding out
    #[arg(long)]
    explain: bool,
    /// Count a world whose facts and strict rules are contradictory as undecided, not as an error
    #[arg(long)]
    tolerate_contradiction: bool,
}

struct Answer {
    text: String,
    /// `None` for a formula over the events.
    literal: Option<Literal>,
    interval: Interval,
    may_be_most_probable: Option<bool>,
}

impl Inca {
    pub(super) fn run(self, global: &Global, console: &Console) -> Result<()> {
        let (program, mut output) = (self.source.program(console)?, global.output()?);
        let text = self.answer(program, global.format, console).map_err(|error| match error.downcast_ref() {
            Some(Error::Inconsistent(conflict)) if !self.replace_conflicts && conflict.iter().any(|one| matches!(one, Constraint::Evidence(_))) && conflict.iter().any(|one| matches!(one, Constraint::Belief(_))) => {
                anyhow::anyhow!("{error}\nTo let the evidence replace the model's formulas here, add `--replace-conflicts`.")
            }
            _ => error,
        });
        output.write(&text.with_context(|| self.source.name())?)?;
        output.finish()
    }

    fn model(&self, program: Program, console: &Console) -> Result<Model> {
        let evidence =
            self.evidence.iter().map(|text| text.parse::<Belief>().context("in --evidence"));
        let mut model = Model::new(program)?.given(evidence.collect::<Result<Vec<_>>>()?)?;
        if self.replace_conflicts {
            let dropped;
            (model, dropped) = model.revised(&self.source.context())?;
            dropped
                .iter()
                .for_each(|formula| console.note(&format!("the evidence replaces {formula}")));
        }
        Ok(if self.tolerate_contradiction { model.tolerating_contradiction() } else { model })
    }

    fn answer(&self, program: Program, format: Format, console: &Console) -> Result<String> {
        let model = self.model(program, console)?;
        let answers = match &self.operation {
            Some(operation) => self.suspects(&model, operation)?,
            None => self.queries(&model, console)?,
        };
        let (width, mut all) = (
            width(&answers.iter().map(|answer| answer.text.clone()).collect::<Vec<_>>()),
            String::new(),
        );
        for Answer { text, literal, interval, may_be_most_probable } in answers {
            let account = literal
                .filter(|_| self.explain)
                .map(|query| model.explain(&query, &self.source.context()))
                .transpose()?;
            if format == Format::Json {
                let mut result = bounds(&text, interval);
                if let Some(may_be_most_probable) = may_be_most_probable {
                    result["most_probable"] = may_be_most_probable.into();
                }
                if let Some(account) = account {
                    result["explanation"] = serde_json::to_value(account)?;
                }
                all += &json_line(&result)?;
            } else {
                let mark = if may_be_most_probable == Some(true) {
                    "  may be the most probable"
                } else {
                    ""
                };
                all += &block(&format!("{text:width$}  {:14}{mark}", interval.to_string()), "");
                all.extend(account.map(|account| block(&format!("{account}\n"), "  ")));
            }
        }
        Ok(all)
    }

    fn suspects(&self, model: &Model, operation: &str) -> Result<Vec<Answer>> {
        let query = |actor: &str| Literal::ground("condOp", [actor, operation]);
        if let Some(unknown) =
            self.suspect.iter().find(|actor| !model.annotated().knows(&query(actor)))
        {
            bail!("the rules never speak of {}", query(unknown));
        }
        let suspects = model.suspects(
            operation,
            &self.suspect.iter().map(String::as_str).collect::<Vec<_>>(),
            &self.source.context(),
        )?;
        anyhow::ensure!(
            !suspects.is_empty(),
            "the rules argue about no one's `condOp` for `{operation}`"
        );
        let answer = |suspect: attrib::inca::Suspect| {
            let literal = query(&suspect.actor);
            Answer {
                text: literal.to_string(),
                literal: Some(literal),
                interval: suspect.interval,
                may_be_most_probable: Some(suspect.may_be_most_probable),
            }
        };
        Ok(suspects.into_iter().map(answer).collect())
    }

    /// In the order given. Neighbouring literals share their work.
    fn queries(&self, model: &Model, console: &Console) -> Result<Vec<Answer>> {
        let (source, environment, mut answers) = (&self.source, model.environment(), Vec::new());
        let as_formula = |text: &String| match text.parse::<Literal>() {
            Ok(literal) if model.annotated().knows(&literal) => None,
            Ok(literal) => Some(Formula::event(&literal))
                .filter(|event| environment.variables().resolve(event).is_ok()),
            Err(_) => text.parse().ok(),
        };
        let runs =
            source.queries.chunk_by(|a, b| as_formula(a).is_none() && as_formula(b).is_none());
        for run in runs.chain(source.queries.is_empty().then_some(&[][..])) {
            if let Some(formula) = run.first().and_then(as_formula) {
                let open = formula.atoms().into_iter().filter(|atom| !atom.is_ground());
                open.for_each(|atom| console.note(&format!("`{atom}` has a variable, and so holds if any such event does; a constant starts in lower case")));
                let interval = environment.interval(&formula, &source.context())?;
                answers.push(Answer {
                    text: run[0].clone(),
                    literal: None,
                    interval,
                    may_be_most_probable: None,
                });
                continue;
            }
            let (texts, literals) = source.annotated_queries(run, model.annotated(), console)?;
            let intervals = model.intervals(&literals, &source.context())?;
            let each = texts.into_iter().zip(literals).zip(intervals);
            answers.extend(each.map(|((text, literal), interval)| Answer {
                text,
                literal: Some(literal),
                interval,
                may_be_most_probable: None,
            }));
        }
        Ok(answers)
    }
}
