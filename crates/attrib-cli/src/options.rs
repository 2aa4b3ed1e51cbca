//! Options that several commands share.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use attrib::formats::{Inference, Reader};
use attrib::kb::KnowledgeBase;
use attrib::text::LinearClassifier;
use attrib::{Corpus, Model, Pipeline, Registry};
use clap::{Args, ValueEnum};

use crate::console::Console;
use crate::input::{self, Listed};
use crate::output::Output;

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub(crate) struct Global {
    /// How to write results. Every command has text and json, `bandit` also csv and html, and `rank` all
    #[arg(long, global = true, value_enum, default_value_t, ignore_case = true)]
    pub(crate) format: Format,
    /// Write results to this file, whole or not at all
    #[arg(long, short, global = true, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
    /// Use this ATT&CK bundle (STIX, plain or gzip) in place of the embedded base
    #[arg(long, global = true, value_name = "BUNDLE")]
    attack: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
    #[value(alias = "navigator")]
    Layer,
    Stix,
    Html,
}

/// Where `kb update` keeps its bundle.
pub(crate) fn updated_bundle() -> Option<PathBuf> {
    use etcetera::BaseStrategy;
    let usual = || Some(etcetera::choose_base_strategy().ok()?.data_dir().join("attributor"));
    Some(std::env::var_os("ATTRIBUTOR_DATA").map(PathBuf::from).or_else(usual)?.join("attack.json"))
}

impl Global {
    /// The bundle in use, if it is not the embedded base.
    pub(crate) fn bundle(&self) -> Option<PathBuf> {
        self.attack.clone().or_else(|| updated_bundle().filter(|path| path.is_file()))
    }

    pub(crate) fn base(&self) -> Result<KnowledgeBase> {
        let Some(path) = self.bundle() else { return Ok(KnowledgeBase::embedded()) };
        KnowledgeBase::from_bundle(&input::bytes(&path)?).with_context(|| input::name(&path))
    }

    /// A model file, which brings its own base.
    pub(crate) fn stored_model(&self, path: &Path) -> Result<Model> {
        let model = Model::from_bytes(&input::bytes(path)?, &Registry::default())
            .with_context(|| input::name(path))?;
        if self.attack.is_some() {
            let (own, given) = (model.base().release(), self.base()?);
            ensure!(
                own == given.release(),
                "{} was trained on {own}, and holds that base: leave out `--attack`, or train it again on {}",
                input::name(path),
                given.release()
            );
        }
        Ok(model)
    }

    /// Exits as for bad usage unless there is `--output`.
    pub(crate) fn require_output(&self, message: &str) {
        if self.output.is_none() {
            clap::Error::raw(
                clap::error::ErrorKind::MissingRequiredArgument,
                format!("{message}\n"),
            )
            .exit();
        }
    }

    pub(crate) fn output(&self) -> Result<Output> {
        Output::new(self.output.as_deref())
    }
}

/// Which attributor to use.
#[derive(Args)]
#[group(multiple = false)]
pub(crate) struct Choice {
    /// A built-in method: default, captain, cosine, euclidean, lcs, or another kind of the pipeline file
    #[arg(long, value_name = "NAME")]
    method: Option<String>,
    /// A pipeline file (TOML) that composes attributors and pools
    #[arg(long, value_name = "FILE")]
    pipeline: Option<PathBuf>,
}

impl Choice {
    pub(crate) fn pipeline(&self, console: &Console) -> Result<Pipeline> {
        self.pipeline.as_deref().map_or_else(
            || Ok(Pipeline::from_kind(self.method.as_deref().unwrap_or("default"))),
            |path| pipeline_file(path, console),
        )
    }

    /// Fits the chosen pipeline, and names its file in any error.
    pub(crate) fn train(
        &self,
        pipeline: &Pipeline,
        corpus: &Corpus,
        console: &Console,
    ) -> Result<Model> {
        let model = pipeline.train(&Registry::default(), corpus, &console.context());
        match &self.pipeline {
            Some(path) => model.with_context(|| input::name(path)),
            None => Ok(model?),
        }
    }
}

/// Which model to rank with.
#[derive(Args)]
pub(crate) struct WhichModel {
    /// A model file from `attributor train`
    #[arg(long, value_name = "FILE", conflicts_with = "Choice")]
    model: Option<PathBuf>,
    #[command(flatten)]
    choice: Choice,
}

impl WhichModel {
    pub(crate) fn load(&self, global: &Global, console: &Console) -> Result<Model> {
        if let Some(path) = &self.model {
            return global.stored_model(path);
        }
        let pipeline = self.choice.pipeline(console)?;
        self.choice.train(&pipeline, &Corpus::builder(&global.base()?).build()?, console)
    }
}

/// The files that it names are looked for beside it.
pub(crate) fn pipeline_file(path: &Path, console: &Console) -> Result<Pipeline> {
    let pipeline = input::text(path)?.parse::<Pipeline>().with_context(|| input::name(path))?;
    let (folder, name, console) =
        (path.parent().unwrap_or(path).to_owned(), input::name(path), console.clone());
    Ok(pipeline
        .with_files(move |file| {
            input::text(&folder.join(file))
                .map_err(|error| attrib::Error::invalid(format!("{error:#}")))
        })
        .with_warnings(move |warning| console.note(&format!("{name}: {warning}"))))
}

/// How sentences are read.
#[derive(Args)]
pub(crate) struct Prose {
    /// When to infer techniques from sentences
    #[arg(long, value_enum, value_name = "WHEN", default_value_t, ignore_case = true)]
    infer: When,
    /// Infer them with this file from `attributor train-classifier`
    #[arg(long, value_name = "FILE")]
    classifier: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum When {
    /// If a text tells of an intrusion, has no technique id, and is not a list of names
    #[default]
    Auto,
    /// From any text, and beside any ids
    Always,
    /// Read only ids, and names that stand alone
    Never,
}

impl Prose {
    pub(crate) fn reader(&self, base: &KnowledgeBase) -> Result<Reader> {
        let reader = Reader::new(base).with_inference(match self.infer {
            When::Auto => Inference::Auto,
            When::Always => Inference::Always,
            When::Never => Inference::Never,
        });
        let Some(path) = &self.classifier else { return Ok(reader) };
        let classifier = LinearClassifier::from_bytes(&input::bytes(path)?);
        Ok(reader.with_classifier(classifier.with_context(|| input::name(path))?))
    }
}

/// One's own labelled incidents.
#[derive(Args)]
pub(crate) struct Labels {
    /// Incidents, each with its `actor`; or a folder with a folder of reports for each group
    #[arg(value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
    /// The label of every incident, for files that cannot hold one
    #[arg(long, value_name = "NAME", requires = "files")]
    actor: Option<String>,
    /// Declare a private group, which labels may then name
    #[arg(long, value_name = "NAME")]
    new_group: Vec<String>,
    /// Take every label that names no group for a private one
    #[arg(long)]
    all_new_groups: bool,
    /// Learn from FILE alone, without ATT&CK's reports and groups
    #[arg(long, requires = "files")]
    from_scratch: bool,
    #[command(flatten)]
    prose: Prose,
}

impl Labels {
    /// Whether some groups can be known only from these files.
    pub(crate) fn has_own_groups(&self) -> bool {
        self.from_scratch || self.all_new_groups || !self.new_group.is_empty()
    }

    /// Reports each bad record, and goes on without it.
    pub(crate) fn corpus(&self, base: &KnowledgeBase, console: &Console) -> Result<Corpus> {
        let mut builder = Corpus::builder(base).with_new_groups(&self.new_group);
        if self.all_new_groups {
            builder = builder.with_any_new_group();
        }
        if self.from_scratch {
            builder = builder.from_scratch();
        }
        let reader = self.prose.reader(base)?;
        for Listed { path, subfolder } in input::expanded(&self.files)? {
            let name = input::name(&path);
            for record in reader.read(input::open(&path)?) {
                let record = record.map(|record| {
                    // A report may mention any group, but a record's `actor` is meant.
                    let is_whole_file = record.line().is_none();
                    let filed_under =
                        subfolder.as_ref().filter(|_| is_whole_file || record.actor().is_none());
                    let record = if is_whole_file && filed_under.is_some() {
                        record.or_id(&name)
                    } else {
                        record
                    };
                    self.actor
                        .iter()
                        .chain(filed_under)
                        .take(1)
                        .fold(record, |record, actor| record.with_actor(actor))
                });
                match record
                    .map(|record| (input::place(&name, record.line()), builder.add(&record)))
                {
                    Ok((place, Ok(notes))) => {
                        notes.iter().for_each(|note| console.note(&format!("{place}: {note}")))
                    }
                    Ok((place, Err(error))) => console.error(&format!("{place}: {error}")),
                    Err(error) => console.error(&format!("{name}: {error}")),
                }
            }
        }
        Ok(builder.build()?)
    }
}
