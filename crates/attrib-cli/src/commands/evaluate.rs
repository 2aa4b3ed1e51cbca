use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use attrib::eval::{Metrics, plot};
use attrib::{Corpus, Incident, Model, Pipeline, Registry, Split, kind};
use clap::ValueEnum;

use crate::console::Console;
use crate::input;
use crate::options::{Format, Global, Labels, pipeline_file};
use crate::output::{json_line, put_all};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  attributor evaluate ours.jsonl                     # as `rank` would do on them
  attributor evaluate ours.jsonl --split group-year  # as if trained on the others too
  attributor evaluate --attack enterprise-attack.json --method default --pipeline mine.toml --plots out")]
pub(crate) struct Evaluate {
    #[command(flatten)]
    labels: Labels,
    /// A built-in method to score; repeat to compare
    #[arg(long, value_name = "NAME")]
    method: Vec<String>,
    /// A pipeline file to score; repeat to compare
    #[arg(long, value_name = "FILE")]
    pipeline: Vec<PathBuf>,
    /// A model file to score on FILE, which it must not have been trained on
    #[arg(long, value_name = "FILE", requires = "files")]
    #[arg(conflicts_with_all = ["method", "pipeline", "split", "until", "from_scratch"])]
    model: Option<PathBuf>,
    /// Refit in each fold of this split. Without FILE, or with groups of your own, there always is one
    #[arg(long, value_enum)]
    split: Option<SplitKind>,
    /// The number of folds
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(2..))]
    folds: u8,
    /// Split by time: train up to this year, and test on later ones
    #[arg(long, value_name = "YEAR", required_if_eq("split", "time"))]
    until: Option<i32>,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many times to repeat the split, each with the next seed
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    repeats: u8,
    /// Score only incidents with this many techniques [default: 5 for ATT&CK's reports, else 0]
    #[arg(long, value_name = "N")]
    min_techniques: Option<usize>,
    /// Write SVG plots into this folder
    #[arg(long, value_name = "FOLDER")]
    plots: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum SplitKind {
    /// A group's incidents of one year stay together
    GroupYear,
    /// Single incidents
    Random,
    /// Earlier against later; needs --until
    Time,
}

impl Evaluate {
    pub(super) fn run(self, global: &Global, console: &Console) -> Result<()> {
        let model = self.model.as_ref().map(|path| global.stored_model(path)).transpose()?;
        let base =
            model.as_ref().map_or_else(|| global.base(), |model| Ok(model.base().clone()))?;
        let corpus = self.labels.corpus(&base, console)?;
        ensure!(
            self.labels.files.is_empty() || !corpus.own_trials().is_empty(),
            "there is no labelled incident to score"
        );
        let all = match model {
            Some(model) => vec![self.score(&model, &corpus, console)?],
            None => {
                let score = |(name, pipeline): (String, Pipeline)| {
                    let mut metrics = self
                        .study(pipeline, &corpus, &base, console)
                        .with_context(|| name.clone())?;
                    metrics.name = name;
                    Ok(metrics)
                };
                self.pipelines(console)?.into_iter().map(score).collect::<Result<_>>()?
            }
        };
        if let Some(folder) = &self.plots {
            let plots = [
                ("top-k.svg", plot::top_k(&all, 20)),
                ("precision-recall.svg", plot::precision_recall(&all, false)),
                ("calibration.svg", plot::calibration(&all)),
            ];
            put_all(folder, &plots)?;
        }
        let mut output = global.output()?;
        if global.format == Format::Json {
            all.iter().try_for_each(|metrics| output.write(&json_line(metrics)?))?;
        } else {
            output.write(&attrib::eval::table(&all))?;
        }
        output.finish()
    }

    fn pipelines(&self, console: &Console) -> Result<Vec<(String, Pipeline)>> {
        let mut all: Vec<_> =
            self.method.iter().map(|kind| (kind.clone(), Pipeline::from_kind(kind))).collect();
        for path in &self.pipeline {
            all.push((
                input::name(path.file_name().map_or(path, AsRef::as_ref)),
                pipeline_file(path, console)?,
            ));
        }
        if all.is_empty() {
            all.push(("default".to_owned(), Pipeline::from_kind("default")));
        }
        Ok(all)
    }

    fn is_scored(&self) -> impl Fn(&Incident) -> bool + use<> {
        let fewest =
            self.min_techniques.unwrap_or(if self.labels.files.is_empty() { 5 } else { 0 });
        move |incident| incident.texts(kind::TECHNIQUE).count() >= fewest
    }

    /// Scores a model that has not seen the files.
    fn score(&self, model: &Model, corpus: &Corpus, console: &Console) -> Result<Metrics> {
        let (mut trials, is_scored) = (corpus.own_trials(), self.is_scored());
        trials.retain(|trial| is_scored(&trial.incident));
        let seen = trials.iter().filter(|trial| model.has_learned_from(&trial.incident)).count();
        if seen > 0 {
            console.note(&format!("the model was trained on {seen} of these {} incidents, so its figures are too good; for honest ones, leave out `--model` and give `--split`", trials.len()));
        }
        let (labels, own) = (corpus.dataset().candidates(), model.attributor().candidates());
        for trial in trials.iter_mut().filter(|_| own.unknown_position().is_some()) {
            trial.actor = trial.actor.filter(|&actor| own.position(labels[actor].id()).is_some());
        }
        Ok(Metrics::of(model.attributor(), &trials, labels, &console.context())?)
    }

    fn study(
        &self,
        pipeline: Pipeline,
        corpus: &Corpus,
        base: &attrib::kb::KnowledgeBase,
        console: &Console,
    ) -> Result<Metrics> {
        let (registry, pipeline, folds) =
            (Registry::default(), pipeline.with_seed(self.seed), self.folds.into());
        let split = match (self.split, self.until) {
            (None | Some(SplitKind::Time), Some(year)) => Split::Time(year),
            (Some(SplitKind::Random), None) => Split::Random(folds),
            (Some(_), None) => Split::GroupYear(folds),
            (Some(_), Some(_)) => anyhow::bail!("`--until` goes with `--split time`"),
            (None, None) if self.labels.files.is_empty() || self.labels.has_own_groups() => {
                corpus.suited_split(folds)
            }
            (None, None) => {
                let model = pipeline.train(
                    &registry,
                    &Corpus::builder(base).build()?,
                    &console.context(),
                )?;
                return self.score(&model, corpus, console);
            }
        };
        let seeds = (0..self.repeats).map(|repeat| self.seed.wrapping_add(repeat.into()));
        let study = corpus.study(split)?.with_seeds(seeds).scoring_only(self.is_scored());
        Ok(study.run(
            &pipeline.refitting().learner(&registry, corpus)?,
            corpus.dataset(),
            &console.context(),
        )?)
    }
}
