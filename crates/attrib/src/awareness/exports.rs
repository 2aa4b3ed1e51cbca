//! Files of results: plain ones, Gophish's two and Microsoft's.

use std::io::Read;

use attack_kb::quoted;
use attrib_formats::{Error, Row, Table};
use bandit_testing::Outcome;
use foldhash::HashMap;

use super::stamp;

pub(super) const USER: &[&str] =
    &["email", "user", "usermail", "emailaddress", "mail", "userprincipalname"];
pub(super) const DEPARTMENT: &[&str] =
    &["department", "dept", "team", "division", "businessunit", "unit"];
const STATUSES: &str = "Email Sent, Email Opened, Email Reported, Clicked Link, Submitted Data, Scheduled, Queued, Sending, Retrying or Error";

/// When a test was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum When {
    Round(u32),
    Second(i64),
}

/// One test, as one file has it.
pub(super) struct Trial {
    pub(super) line: usize,
    /// In lower case. Like the type, it may be any text of a damaged file, and must not be shown.
    pub(super) user: String,
    pub(super) message_type: String,
    pub(super) department: String,
    pub(super) sent: When,
    /// When the first message of its campaign was sent.
    pub(super) launched: When,
    pub(super) outcome: Outcome,
    /// If the response was only a click, the seconds until the last one.
    pub(super) click_delay: Option<i64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Plain,
    GophishResults,
    GophishEvents,
    Microsoft,
}

impl Form {
    /// With the columns of the outcome and of the time of sending.
    fn of(header: &Row) -> Option<(Self, usize, usize)> {
        let forms: [(_, _, &[&str]); 4] = [
            (Self::Microsoft, "compromised", &["successfullydeliveredemailtimestamp"]),
            (Self::GophishEvents, "message", &["time"]),
            (Self::Plain, "responded", &["round", "date"]),
            (Self::GophishResults, "status", &["senddate"]),
        ];
        header.find(USER)?;
        forms.into_iter().find_map(|(form, outcome, time)| {
            Some((form, header.find(&[outcome])?, header.find(time)?))
        })
    }
}

/// Gophish's words for what happened.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Unsent,
    Waiting,
    Sent,
    Seen,
    Clicked,
    Submitted,
}

impl Status {
    fn of(text: &str) -> Option<Self> {
        Some(match text.trim_start_matches('\'').to_lowercase().as_str() {
            "error" | "error sending email" | "campaign created" | "proxied request" => {
                Self::Unsent
            }
            "scheduled" | "queued" | "sending" | "retrying" => Self::Waiting,
            "email sent" => Self::Sent,
            "email opened" | "email reported" => Self::Seen,
            "clicked link" => Self::Clicked,
            "submitted data" => Self::Submitted,
            _ => return None,
        })
    }

    fn outcome(self) -> Outcome {
        match self {
            Self::Unsent | Self::Waiting => Outcome::Pending,
            Self::Sent | Self::Seen => Outcome::Ignored,
            Self::Clicked | Self::Submitted => Outcome::Responded,
        }
    }
}

pub(super) struct Export {
    header: Row,
    form: Form,
    /// The columns of the user, the type and the department.
    labels: [Option<usize>; 3],
    outcome: usize,
    sent: usize,
    clicked: Option<usize>,
    is_day_first: bool,
}

/// Without the `'` that Gophish may put first, or Microsoft's `--` for nothing.
fn cell(row: &Row, column: Option<usize>) -> &str {
    let text = column.map_or("", |at| row.cell(at)).trim_start_matches('\'');
    if text == "--" { "" } else { text }
}

impl Export {
    pub(super) fn read(source: impl Read) -> Result<(Self, Vec<Trial>), Error> {
        let unknown = || {
            Error::File("it has no header of results: `user,type,round,responded`, Gophish's results or events, or Microsoft's".to_owned())
        };
        let table =
            Table::read(source, |header, _| Form::of(header).is_some())?.ok_or_else(unknown)?;
        let header = table.header().clone();
        let (form, outcome, sent) = Form::of(&header).ok_or_else(unknown)?;
        let rows: Vec<Row> = table.collect::<Result<_, _>>()?;
        let export = Self {
            labels: [USER, &["type", "messagetype"], DEPARTMENT].map(|names| header.find(names)),
            clicked: header.find(&["emaillinkclickedtimestamp", "modifieddate"]),
            is_day_first: rows.iter().any(|row| stamp::is_day_first(row.cell(sent))),
            header,
            form,
            outcome,
            sent,
        };
        let trials = match form {
            Form::Plain => rows.iter().map(|row| export.plain(row)).collect(),
            Form::GophishEvents => export.events(&rows),
            _ => rows
                .iter()
                .filter_map(|row| export.result(row).transpose())
                .collect::<Result<_, _>>()
                .map(launched_together),
        }?;
        Ok((export, trials))
    }

    /// A `details` column can hold typed passwords, and one stray quote moves them into any other.
    pub(super) fn shown(&self, text: &str) -> String {
        if self.header.find(&["details"]).is_some() {
            String::new()
        } else {
            format!(" {}", quoted(text))
        }
    }

    fn wrong(&self, row: &Row, column: usize, expected: &str) -> Error {
        let cause = format!(
            "the {}{} is not {expected}",
            self.header.cell(column),
            self.shown(row.cell(column))
        );
        Error::Record { line: row.line(), cause }
    }

    fn time(&self, row: &Row, column: usize) -> Result<i64, Error> {
        stamp::seconds(cell(row, Some(column)), self.is_day_first)
            .ok_or_else(|| self.wrong(row, column, "a date, such as 2026-05-31"))
    }

    fn status(&self, row: &Row) -> Result<Status, Error> {
        Status::of(row.cell(self.outcome))
            .ok_or_else(|| self.wrong(row, self.outcome, &format!("one of Gophish's: {STATUSES}")))
    }

    fn trial(&self, row: &Row, sent: When, outcome: Outcome) -> Trial {
        let [user, message_type, department] = self.labels.map(|at| cell(row, at));
        Trial {
            line: row.line(),
            user: user.to_lowercase(),
            message_type: message_type.to_owned(),
            department: department.to_owned(),
            sent,
            launched: sent,
            outcome,
            click_delay: None,
        }
    }

    fn plain(&self, row: &Row) -> Result<Trial, Error> {
        let outcome = match row.flag(self.outcome) {
            Some(true) => Outcome::Responded,
            Some(false) => Outcome::Ignored,
            None if cell(row, Some(self.outcome)).is_empty() => Outcome::Pending,
            None => return Err(self.wrong(row, self.outcome, "yes, no, or empty for no result")),
        };
        let round = row.cell(self.sent).trim_end_matches(".0").parse().map(When::Round);
        let sent = round.or_else(|_| {
            self.time(row, self.sent)
                .map(When::Second)
                .map_err(|_| self.wrong(row, self.sent, "a whole number or a date"))
        })?;
        Ok(self.trial(row, sent, outcome))
    }

    /// One row for each user. A message that never arrived is no test.
    fn result(&self, row: &Row) -> Result<Option<Trial>, Error> {
        let is_empty = |column| cell(row, column).is_empty();
        let status = match row.flag(self.outcome) {
            _ if self.form == Form::GophishResults => self.status(row)?,
            None if !is_empty(Some(self.outcome)) => {
                return Err(self.wrong(row, self.outcome, "yes or no"));
            }
            Some(true) => Status::Submitted,
            _ if !is_empty(self.clicked) => Status::Clicked,
            _ if is_empty(Some(self.sent)) => Status::Unsent,
            _ => Status::Sent,
        };
        let clicked = self.clicked.and_then(|at| self.time(row, at).ok());
        let sent = match self.time(row, self.sent) {
            _ if status == Status::Unsent => return Ok(None),
            Err(_) if status == Status::Waiting => return Ok(None),
            sent => sent.or_else(|error| clicked.ok_or(error))?,
        };
        let click_delay =
            clicked.filter(|_| status == Status::Clicked).map(|clicked| clicked - sent);
        Ok(Some(Trial { click_delay, ..self.trial(row, When::Second(sent), status.outcome()) }))
    }

    /// Many rows for each user and campaign, in any order.
    fn events(&self, rows: &[Row]) -> Result<Vec<Trial>, Error> {
        type Events<'a> = Vec<(i64, Status, &'a Row)>;
        let mut campaigns: HashMap<&str, HashMap<String, Events<'_>>> = HashMap::default();
        let campaign = self.header.find(&["campaignid"]);
        for row in rows {
            let status = self.status(row)?;
            if status != Status::Unsent {
                let users = campaigns.entry(cell(row, campaign)).or_default();
                users.entry(cell(row, self.labels[0]).to_lowercase()).or_default().push((
                    self.time(row, self.sent)?,
                    status,
                    row,
                ));
            }
        }
        let trial = |events: &Events<'_>| {
            let &(sent, _, row) =
                events.iter().min_by_key(|(time, status, _)| (*status != Status::Sent, *time))?;
            let last = |wanted| {
                events
                    .iter()
                    .filter(|(_, status, _)| *status == wanted)
                    .map(|(time, ..)| time - sent)
                    .max()
            };
            let outcome = events.iter().map(|(_, status, _)| status.outcome()).max()?;
            let click_delay = last(Status::Clicked).filter(|_| last(Status::Submitted).is_none());
            Some(Trial { click_delay, ..self.trial(row, When::Second(sent), outcome) })
        };
        let mut trials: Vec<Trial> = campaigns
            .values()
            .flat_map(|users| launched_together(users.values().filter_map(trial).collect()))
            .collect();
        trials.sort_by_key(|trial| trial.line);
        Ok(trials)
    }
}

/// A campaign may spread its messages over days. A user who comes again starts another, as in joined files.
fn launched_together(mut trials: Vec<Trial>) -> Vec<Trial> {
    let mut in_time: Vec<&mut Trial> = trials.iter_mut().collect();
    in_time.sort_by_key(|trial| trial.sent);
    let (mut users, mut launched) = (foldhash::HashSet::default(), None);
    for trial in in_time {
        if !users.insert(trial.user.clone()) {
            (users, launched) = (FromIterator::from_iter([trial.user.clone()]), None);
        }
        trial.launched = *launched.get_or_insert(trial.sent);
    }
    trials
}
