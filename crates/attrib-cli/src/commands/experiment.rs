use std::path::PathBuf;

use anyhow::Result;
use attrib::awareness::Forecast;
use attrib::eval::Simulation;
use attrib::experiments::Sampling;
use attrib::{Corpus, experiments};

use crate::console::Console;
use crate::options::{Format, Global};
use crate::output::{json_line, put_all};

#[derive(clap::Subcommand)]
pub(crate) enum Experiment {
    /// Opinion pools against monolithic classifiers, on simulated incidents with false flags
    #[command(after_help = "Example:\n  attributor experiment pools --plots figures")]
    Pools {
        /// The number of actors
        #[arg(long, default_value_t = 128)]
        actors: usize,
        /// The number of time steps
        #[arg(long, default_value_t = 100_000)]
        steps: usize,
        /// For each feature, the rate at which it is a false flag
        #[arg(long, value_delimiter = ',', default_value = "0.4,0.4,0.4,0.4,0.4,0.4,0.4,0.4")]
        flag_rates: Vec<f64>,
        /// How many incidents the monolithic classifiers are fitted on; 0 leaves them out
        #[arg(long, default_value_t = 2_000)]
        sample: usize,
        #[command(flatten)]
        common: Common,
    },
    /// CAPTAIN against cosine, Euclidean and LCS, on the reports of a full ATT&CK bundle
    #[command(
        after_help = "Example:\n  attributor experiment captain --attack enterprise-attack.json --plots figures"
    )]
    Captain {
        /// How many of the most reported groups take part
        #[arg(long, default_value_t = 11)]
        groups: usize,
        #[command(flatten)]
        common: Common,
    },
    /// Policies for awareness tests, on the slides' two tables and on larger ones
    #[command(after_help = "Example:\n  attributor experiment bandit --plots figures")]
    Bandit {
        /// The runs to average on the smallest tables
        #[arg(long, default_value_t = 100)]
        runs: usize,
        /// Leave out the larger tables
        #[arg(long)]
        tables_only: bool,
        #[command(flatten)]
        common: Common,
    },
    /// DeLP3E by sampling worlds, against exact intervals, on generated programs
    #[command(after_help = "Example:\n  attributor experiment delp3e --plots figures")]
    Delp3e {
        /// How many programs to generate in each setting
        #[arg(long, default_value_t = 10)]
        programs: usize,
        /// The numbers of worlds to draw
        #[arg(long, value_delimiter = ',', default_value = "100,1000,5000,10000")]
        samples: Vec<usize>,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(clap::Args)]
pub(crate) struct Common {
    /// The seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Write the paper's figures, as SVG, into this folder
    #[arg(long, value_name = "FOLDER")]
    plots: Option<PathBuf>,
}

impl Experiment {
    pub(super) fn run(self, global: &Global, console: &Console) -> Result<()> {
        let context = console.context();
        let (results, common) = match self {
            Self::Bandit { runs, tables_only, common } => {
                let forecasts = experiments::bandit(runs, !tables_only, common.seed, &context)?;
                return console.undisturbed(|| show_forecasts(&forecasts, &common, global));
            }
            Self::Delp3e { programs, samples, common } => {
                let settings =
                    experiments::world_sampling(programs, &samples, common.seed, &context)?;
                return console.undisturbed(|| show_sampling(&settings, &common, global));
            }
            Self::Pools { actors, steps, flag_rates, sample, common } => {
                let simulation = Simulation::default()
                    .with_actors(actors)
                    .with_steps(steps)
                    .with_false_flag_rates(flag_rates);
                (
                    experiments::opinion_pools(
                        &simulation.with_seed(common.seed),
                        sample,
                        &context,
                    )?,
                    common,
                )
            }
            Self::Captain { groups, common } => (
                experiments::captain(
                    &Corpus::builder(&global.base()?).build()?,
                    groups,
                    common.seed,
                    &context,
                )?,
                common,
            ),
        };
        if let Some(folder) = &common.plots {
            put_all(folder, &results.figures)?;
        }
        let mut output = global.output()?;
        if global.format == Format::Json {
            output.write(&json_line(&results)?)?;
        } else {
            output.write(&format!(
                "{}\n\n{}",
                results.setting,
                attrib::eval::table(&results.methods)
            ))?;
            output.write(if results.seconds.is_empty() { "" } else { "\n" })?;
            results.seconds.iter().try_for_each(|(task, seconds)| {
                output.write(&format!("{seconds:7.2} s  {task}\n"))
            })?;
        }
        console.undisturbed(|| output.finish())
    }
}

fn show_forecasts(forecasts: &[Forecast], common: &Common, global: &Global) -> Result<()> {
    let mut output = global.output()?;
    for (number, forecast) in (1..).zip(forecasts) {
        if let Some(folder) = &common.plots {
            put_all(
                folder,
                &forecast.figures().map(|(name, svg)| (format!("{number}-{name}.svg"), svg)),
            )?;
        }
        output.write(&if global.format == Format::Json {
            json_line(forecast)?
        } else {
            format!("{forecast}\n")
        })?;
    }
    output.finish()
}

fn show_sampling(settings: &[Sampling], common: &Common, global: &Global) -> Result<()> {
    if let Some(folder) = &common.plots {
        put_all(folder, &[("quality.svg", Sampling::figure(settings))])?;
    }
    let mut output = global.output()?;
    for setting in settings {
        if global.format == Format::Json {
            output.write(&json_line(setting)?)?;
            continue;
        }
        output.write(&format!(
            "{} variables, α {}: {} queries, and {} without an exact answer\n",
            setting.variables, setting.alpha, setting.scored, setting.inexact
        ))?;
        let sampled = setting
            .sampled
            .iter()
            .map(|own| (format!("{} worlds", own.draws), own.quality, own.seconds));
        for (method, quality, seconds) in
            sampled.chain([("exact".to_owned(), 1.0, setting.exact_seconds)])
        {
            output.write(&format!(
                "{method:>15}  quality {quality:.3}  {:8.1} ms\n",
                seconds * 1e3
            ))?;
        }
    }
    output.finish()
}
