use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use attrib::awareness::{Forecast, Ledger, Report, Schedule};
use attrib::bandit::{Classic, Organisation, Policy, Population, Programme, Shared, Test};
use attrib::formats::{csv_line, plain_text};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::console::Console;
use crate::input;
use crate::options::{Format, Global};
use crate::output::{Output, json_line, put_all};

#[derive(clap::Subcommand)]
pub(crate) enum Bandit {
    /// Say whom to test next, and with which type of message
    #[command(after_help = "Examples:
  attributor bandit plan --roster staff.csv --types invoice,parcel --tests 50 --format csv -o round-1.csv
  attributor bandit plan --roster staff.csv --types invoice,parcel --tests 50 invoice=may.csv --gophish groups")]
    Plan {
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        limits: Limits,
        /// How many users to test
        #[arg(long, value_name = "N")]
        tests: usize,
        /// How to choose
        #[arg(long, value_parser = policy(), default_value = "shared")]
        policy: &'static dyn Policy,
        /// Also write a Gophish group file for each type into this folder
        #[arg(long, value_name = "FOLDER")]
        gophish: Option<PathBuf>,
    },
    /// Show each user's risk, with totals by type and department
    #[command(
        after_help = "Example:\n  attributor bandit report --roster staff.csv --types invoice,parcel round-*.csv --format html -o risk.html"
    )]
    Report {
        #[command(flatten)]
        files: Files,
        /// Leave out names, and departments of fewer than five
        #[arg(long)]
        anonymous: bool,
    },
    /// Say how many more rounds a target error will take
    #[command(after_help = "Examples:
  attributor bandit simulate --roster staff.csv --types invoice,parcel --tests 50 round-*.csv
  attributor bandit simulate --users 500 --tests 250 --policy shared,top-two --plots figures")]
    Simulate(Simulate),
}

#[derive(clap::Args)]
pub(crate) struct Files {
    /// Results so far: `user,type,round,responded`, or as TYPE=FILE an export of Gophish or Microsoft
    #[arg(value_name = "RESULTS", requires = "roster")]
    results: Vec<PathBuf>,
    /// The staff: a table with `email` or `user`, and perhaps `department`
    #[arg(long, value_name = "FILE", required = true)]
    roster: Option<PathBuf>,
    /// The types of message
    #[arg(long, value_name = "A,B", value_delimiter = ',', required = true)]
    types: Vec<String>,
    /// The response rate above which a user needs training
    #[arg(long, value_name = "RATE", value_parser = share, default_value_t = 0.3, allow_negative_numbers = true)]
    threshold: f64,
    /// Halve the weight of a result every so many rounds
    #[arg(long, value_name = "ROUNDS", default_value_t = f64::INFINITY, hide_default_value = true)]
    half_life: f64,
    /// Take a click this soon after sending for a mail scanner's
    #[arg(long, value_name = "SECONDS")]
    ignore_clicks_within: Option<u64>,
}

#[derive(clap::Args)]
pub(crate) struct Limits {
    /// The most tests that one user may get in all
    #[arg(long, value_name = "N")]
    cap: Option<usize>,
    /// Leave a user alone for this many rounds after a test
    #[arg(long, value_name = "ROUNDS", default_value_t = 0)]
    rest: u32,
    /// The number of the next round [default: one more than the last in the results]
    #[arg(long, value_name = "N")]
    round: Option<u32>,
    /// The seed, which breaks ties
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

#[derive(clap::Args)]
#[command(mut_args(|argument| match argument.get_id().as_str() {
    "roster" => argument.required(false).requires("types"),
    "types" => argument.required(false),
    _ => argument,
}))]
pub(crate) struct Simulate {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    limits: Limits,
    /// Without a roster, how many users to make up; with four types, unless `--types` says
    #[arg(long, value_name = "N", default_value_t = 500, conflicts_with = "roster")]
    users: usize,
    /// How their rates are drawn
    #[arg(long, value_parser = population(), default_value = "typical", conflicts_with = "roster")]
    population: Population,
    /// The tests in a round [default: half of the users]
    #[arg(long, value_name = "N")]
    tests: Option<usize>,
    /// The error to reach, as a share of pairs of a user and a type
    #[arg(long, value_name = "SHARE", value_parser = share, default_value_t = 0.1)]
    target: f64,
    /// The rounds in a run
    #[arg(long, value_name = "N", default_value_t = 40)]
    rounds: usize,
    /// The runs to average
    #[arg(long, value_name = "N", default_value_t = 10)]
    runs: usize,
    /// The policies to compare
    #[arg(long, value_parser = policy(), value_delimiter = ',', default_value = "shared,uniform")]
    policy: Vec<&'static dyn Policy>,
    /// Write plots of the errors, as SVG, into this folder
    #[arg(long, value_name = "FOLDER")]
    plots: Option<PathBuf>,
}

/// As 0.3 or as 30%.
fn share(text: &str) -> Result<f64, std::num::ParseFloatError> {
    text.strip_suffix('%').map_or_else(|| text.parse(), |number| Ok(number.parse::<f64>()? / 100.0))
}

fn one_of<T: Copy + Send + Sync + 'static>(
    choices: Vec<(&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|(name, _)| *name)).try_map(move |given| {
        choices
            .iter()
            .find(|(name, _)| *name == given)
            .map(|(_, choice)| *choice)
            .ok_or("there is no such choice")
    })
}

fn policy() -> impl TypedValueParser<Value = &'static dyn Policy> {
    let all =
        [&Shared as &dyn Policy].into_iter().chain(Classic::ALL.iter().map(|policy| policy as _));
    one_of(all.map(|policy| (policy.name(), policy)).collect())
}

fn population() -> impl TypedValueParser<Value = Population> {
    use Population::{Departments, Flat, NoUserEffect, TwoPopulations, Typical};
    one_of(vec![
        ("typical", Typical),
        ("no-user-effect", NoUserEffect),
        ("two-populations", TwoPopulations),
        ("departments", Departments),
        ("flat", Flat),
    ])
}

impl Files {
    fn read(&self, console: &Console) -> Result<(Ledger, Programme)> {
        let roster = self.roster.as_ref().context("there is no roster")?;
        let ledger =
            Ledger::new(input::open(roster)?, &self.types).with_context(|| input::name(roster))?;
        let mut ledger = self
            .ignore_clicks_within
            .map(Duration::from_secs)
            .into_iter()
            .fold(ledger, Ledger::ignoring_clicks_within);
        for argument in &self.results {
            let typed = argument
                .to_str()
                .and_then(|text| text.split_once('='))
                .filter(|_| !argument.exists());
            let path = typed.map_or(&**argument, |(_, path)| Path::new(path));
            let notes = ledger
                .add_results(input::open(path)?, typed.map(|(name, _)| name))
                .with_context(|| input::name(path))?;
            notes.iter().for_each(|note| console.note(&format!("{}: {note}", input::name(path))));
        }
        let programme = ledger.programme(self.threshold)?.with_half_life(self.half_life)?;
        Ok((ledger, programme))
    }
}

impl Limits {
    fn apply(&self, programme: Programme) -> Programme {
        let programme = self.cap.into_iter().fold(programme, Programme::with_cap);
        self.round.into_iter().fold(programme, Programme::with_next_round).with_rest(self.rest)
    }
}

impl Bandit {
    /// What it can write beside text and JSON.
    pub(super) fn formats(&self) -> &'static [Format] {
        match self {
            Self::Plan { .. } => &[Format::Csv],
            Self::Report { .. } => &[Format::Csv, Format::Html],
            Self::Simulate(_) => &[],
        }
    }

    pub(super) fn run(self, global: &Global, console: &Console) -> Result<()> {
        if let Some(path) = global.output.as_deref().filter(|path| path.is_file()) {
            let holds_results = std::fs::File::open(path).is_ok_and(Ledger::holds_results);
            ensure!(
                !holds_results,
                "{} holds results, which would be lost; choose another output",
                path.display()
            );
        }
        let text = match self {
            Self::Plan { files, limits, tests, policy, gophish } => {
                let (ledger, programme) = files.read(console)?;
                let programme = limits.apply(programme);
                let plan = programme.plan(policy, tests, limits.seed)?;
                if plan.len() < tests {
                    console.note(&format!(
                        "the cap and the rest period leave only {} users free",
                        plan.len()
                    ));
                }
                gophish
                    .map(|folder| write_groups(&folder, &ledger, &programme, &plan))
                    .transpose()?;
                show_plan(&programme, &plan, global.format)?
            }
            Self::Report { files, anonymous } => {
                let report = Report::new(&files.read(console)?.1);
                let report = if anonymous { report.without_names() } else { report };
                match global.format {
                    Format::Json => {
                        report.lines().map(|line| json_line(&line)).collect::<Result<_>>()?
                    }
                    Format::Csv => report.to_csv(),
                    Format::Html => report.to_html(),
                    _ => report.to_string(),
                }
            }
            Self::Simulate(simulate) => {
                let forecast = simulate.forecast(console)?;
                simulate
                    .plots
                    .map(|folder| {
                        put_all(
                            &folder,
                            &forecast.figures().map(|(name, svg)| (format!("{name}.svg"), svg)),
                        )
                    })
                    .transpose()?;
                if global.format == Format::Json {
                    json_line(&forecast)?
                } else {
                    forecast.to_string()
                }
            }
        };
        console.undisturbed(|| Output::put(global.output.as_deref(), text))
    }
}

fn show_plan(programme: &Programme, plan: &[Test], format: Format) -> Result<String> {
    let round = programme.next_round().to_string();
    let list = |name: &String| {
        let users: Vec<_> = plan
            .iter()
            .filter(|test| test.message_type == *name)
            .map(|test| format!("  {}\n", plain_text(&test.user)))
            .collect();
        format!("\n{} ({})\n{}", plain_text(name), users.len(), users.concat())
    };
    Ok(match format {
        Format::Json => plan.iter().map(json_line).collect::<Result<_>>()?,
        // With its last column filled in, this is the round's file of results.
        Format::Csv => {
            plan.iter().fold(csv_line(["user", "type", "round", "responded"]), |text, test| {
                text + &csv_line([&test.user, &test.message_type, &round, ""])
            })
        }
        _ => format!("Round {round}\n{}", programme.types().iter().map(list).collect::<String>()),
    })
}

/// A type that no one gets has an empty group, so that the last round's is not sent to again.
fn write_groups(
    folder: &Path,
    ledger: &Ledger,
    programme: &Programme,
    plan: &[Test],
) -> Result<()> {
    let mut groups: Vec<(String, String)> = Vec::new();
    for name in programme.types() {
        let file = name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_") + ".csv";
        ensure!(
            groups.iter().all(|(other, _)| !other.eq_ignore_ascii_case(&file)),
            "two types would both be written to {file}"
        );
        groups.push((file, ledger.gophish_group(plan, name)));
    }
    put_all(folder, &groups)
}

impl Simulate {
    fn forecast(&self, console: &Console) -> Result<Forecast> {
        let (files, limits) = (&self.files, &self.limits);
        let real = files
            .roster
            .is_some()
            .then(|| files.read(console))
            .transpose()?
            .map(|(_, programme)| limits.apply(programme));
        let users = real.as_ref().map_or(self.users, |programme| programme.users().len());
        let types = if files.types.is_empty() { 4 } else { files.types.len() };
        let draw = |seed| match &real {
            Some(programme) => Ok(Organisation::like(programme, seed)),
            None => {
                let drawn =
                    Organisation::drawn(self.population, users, types, files.threshold, seed)?;
                Organisation::new(
                    limits.apply(drawn.programme().clone().with_half_life(files.half_life)?),
                    drawn.rates().to_vec(),
                )
            }
        };
        let schedule = Schedule {
            tests: self.tests.unwrap_or(users.div_ceil(2)),
            rounds: self.rounds,
            runs: self.runs,
            target: self.target,
            seed: limits.seed,
        };
        Ok(Forecast::new(
            &format!("{users} users and {types} types"),
            draw,
            &self.policy,
            schedule,
            &console.context(),
        )?)
    }
}
