use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use attrib::formats::{self, Likelihood, Missing, OpinionRecord, Rendered, percent, plain_text};
use attrib::pools::{self, Vote, Votes};
use attrib::{Reason, Registry};
use serde::Serialize;
use serde_json::json;

use crate::batch::{self, Done};
use crate::console::Console;
use crate::options::{Format, Global};
use crate::output::json_line;

#[derive(clap::Args)]
#[command(after_help = r#"Each line of FILE is one incident:
  {"id": "case-7", "opinions": {"dns": {"A": 0.7, "B": 0.3}, "malware": {"A": 0.1, "B": 0.9}}}

Examples:
  attributor pool opinions.jsonl --pool pairing --explain
  attributor pool opinions.jsonl --pool linear --weight dns=2"#)]
pub(crate) struct Pool {
    /// Opinions; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// How to combine them
    #[arg(long = "pool", value_name = "POOL", default_value = "pairing")]
    #[arg(value_parser = ["linear", "log", "product", "holder", "pairing", "contamination", "framing"])]
    kind: String,
    /// An opinion's weight, which is otherwise 1
    #[arg(long, value_name = "NAME=WEIGHT", value_parser = named_weight)]
    weight: Vec<(String, f64)>,
    /// What an opinion means by leaving out a candidate; without this, such a line is refused
    #[arg(long, value_parser = ["zero", "mean"])]
    missing: Option<String>,
    /// Add the pairs, vetoes and framed candidates
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args, Serialize)]
struct Options {
    /// For holder: the exponent α
    #[arg(long, allow_negative_numbers = true, value_parser = finite)]
    #[serde(skip_serializing_if = "Option::is_none")]
    alpha: Option<f64>,
    /// For pairing: the power of each opinion in a pair
    #[arg(long, value_parser = finite)]
    #[serde(skip_serializing_if = "Option::is_none")]
    exponent: Option<f64>,
    /// For pairing: how many opinions form a group
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<usize>,
    /// For contamination and framing: the chance that an opinion is misled
    #[arg(long, value_parser = finite)]
    #[serde(skip_serializing_if = "Option::is_none")]
    epsilon: Option<f64>,
}

fn finite(text: &str) -> Result<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite()).context("expected a number")
}

fn named_weight(text: &str) -> Result<(String, f64)> {
    let (name, weight) = text.rsplit_once('=').context("expected NAME=WEIGHT")?;
    Ok((name.to_owned(), finite(weight)?))
}

impl Pool {
    pub(super) fn run(self, global: &Global, console: &Console) -> Result<()> {
        let pool = Registry::default().make_pool(&self.kind, &self.options)?;
        let missing = match self.missing.as_deref() {
            Some("zero") => Missing::Zero,
            Some(_) => Missing::Mean,
            None => Missing::Refuse,
        };
        let job = |record: OpinionRecord| {
            let line = record.line;
            self.pool(&pool, record, global.format).with_context(|| format!("line {line}"))
        };
        let frame = if global.format == Format::Text {
            formats::Format::Text
        } else {
            formats::Format::Json
        };
        batch::run(&self.files, global.output()?, frame, console, |part, _| {
            vec![part.opinions(missing).map_err(Into::into).and_then(job)]
        })
    }

    fn pool(&self, pool: &dyn pools::Pool, record: OpinionRecord, format: Format) -> Result<Done> {
        let OpinionRecord { id, opinions, mut notes, line, .. } = record;
        let weights: BTreeMap<&str, f64> =
            self.weight.iter().map(|(name, weight)| (name.as_str(), *weight)).collect();
        let unused = weights.keys().filter(|name| opinions.iter().all(|(own, _)| own != *name));
        notes.extend(unused.map(|name| format!("`{name}` has a weight, but no opinion here")));
        let (mut ranking, mut reasons) = (Vec::new(), Vec::new());
        if opinions.is_empty() {
            notes.push("no ranking: every attributor abstains".to_owned());
        } else {
            let weight = |name: &str| weights.get(name).copied().unwrap_or(1.0);
            let votes = Votes::new(
                opinions
                    .iter()
                    .enumerate()
                    .map(|(at, (name, q))| Vote::new(at, name, weight(name), q)),
            )?;
            ranking.extend(
                pool.pool(&votes)?.ranking().map(|(candidate, p)| (candidate.id().to_owned(), p)),
            );
            reasons = if self.explain { pool.reasons(&votes)? } else { reasons };
        }
        if format == Format::Json {
            let ranking: Vec<_> = ranking
                .iter()
                .map(|(id, p)| json!({"actor": id, "name": id, "probability": p}))
                .collect();
            let mut result = json!({"id": id, "ranking": ranking, "notes": notes});
            if self.explain {
                result["reasons"] = json!(reasons);
            }
            return Ok(Done {
                line: Some(line),
                part: Rendered::from_text(json_line(&result)?),
                notes: Vec::new(),
            });
        }
        let width = ranking.iter().map(|(id, _)| id.chars().count()).max().unwrap_or(0);
        let rows = ranking
            .iter()
            .map(|(id, p)| format!("  {id:width$}  {:>5}  {}", percent(*p), Likelihood::of(*p)));
        let title = id.unwrap_or_else(|| format!("line {line}"));
        let lines = [title].into_iter().chain(rows).chain(reasons.iter().filter_map(describe));
        Ok(Done {
            line: Some(line),
            part: Rendered::from_text(
                lines.map(|line| plain_text(&line).into_owned() + "\n").collect(),
            ),
            notes,
        })
    }
}

fn describe(reason: &Reason) -> Option<String> {
    Some(match reason {
        Reason::Pair { members, opinion: None, .. } => {
            format!("  {}: nothing in common; left out", members.join(" × "))
        }
        Reason::Pair { members, opinion: Some(opinion), .. } => {
            let leaders: Vec<_> = opinion
                .ranking()
                .take(3)
                .map(|(c, p)| format!("{} {}", c.id(), percent(p)))
                .collect();
            format!("  {}: {}", members.join(" × "), leaders.join(", "))
        }
        Reason::Veto { member, candidates } => {
            format!("  {member} rules out {}", candidates.join(", "))
        }
        Reason::Framed { candidate, probability } => {
            format!("  {candidate} was framed: {}", percent(*probability))
        }
        _ => return None,
    })
}
