use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::time::Duration;

use attack_kb::quoted;
use attrib_formats::{Error, Table, csv_line};
use bandit_testing::{Outcome, Programme, Test, User};
use foldhash::HashMap;

use super::exports::{DEPARTMENT, Export, Trial, USER, When};

/// Campaigns that start within this many seconds of a round's first belong to it.
const ROUND: i64 = 3 * 24 * 3600;
/// A click this soon is probably a mail scanner's.
const SUSPICIOUS_SECONDS: i64 = 10;

/// So many tests without a result, beside nothing but responses, are probably meant as "no".
const MANY_PENDING: usize = 5;

/// A roster with the tests that files report. A test that is reported twice counts once.
#[derive(Clone, Debug)]
pub struct Ledger {
    people: Vec<Person>,
    places: HashMap<String, usize>,
    types: Vec<String>,
    /// By person, type and minute of sending: the campaign's start, and the outcome.
    tests: BTreeMap<(usize, usize, When), (When, Outcome)>,
    scanner_seconds: Option<i64>,
}

#[derive(Clone, Debug)]
struct Person {
    user: User,
    /// First name, last name and position.
    for_gophish: [String; 3],
}

impl Ledger {
    /// Reads a roster: a table with an `email` or `user` column, and perhaps a `department`.
    ///
    /// # Errors
    /// If it has no such column, a row has no user, or one is in two departments.
    pub fn new(
        roster: impl Read,
        types: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self, Error> {
        let table = Table::read(roster, |header, _| header.find(USER).is_some())?;
        let table =
            table.filter(|table| table.header().find(&["details"]).is_none()).ok_or_else(|| {
                Error::File(
                    "a roster needs a header with `email` or `user`, and without `details`"
                        .to_owned(),
                )
            })?;
        let columns = [
            USER,
            DEPARTMENT,
            &["firstname", "givenname"],
            &["lastname", "surname"],
            &["position", "title", "jobtitle"],
        ]
        .map(|names| table.header().find(names));
        let (mut people, mut places) = (Vec::<Person>::new(), HashMap::default());
        for row in table {
            let row = row?;
            let [id, department, first, last, position] =
                columns.map(|at| at.map_or("", |at| row.cell(at)));
            let fault = |cause: String| Err(Error::Record { line: row.line(), cause });
            let place = *places.entry(id.to_lowercase()).or_insert(people.len());
            match people.get(place).map(|person| person.user.department().unwrap_or_default()) {
                _ if id.is_empty() => return fault("the row has no user".to_owned()),
                Some(other) if other.to_lowercase() != department.to_lowercase() => {
                    return fault(format!("{} is listed above, in another department", quoted(id)));
                }
                Some(_) => {}
                None => people.push(Person {
                    user: User::new(id).with_department(department),
                    for_gophish: [first, last, position].map(String::from),
                }),
            }
        }
        if people.is_empty() {
            return Err(Error::File("there is no one on the roster".to_owned()));
        }
        let types = types.into_iter().map(|name| name.into().trim().to_owned()).collect();
        Ok(Self { people, places, types, tests: BTreeMap::new(), scanner_seconds: None })
    }

    /// In files read from now on, takes a click this soon after sending for a mail scanner's.
    #[must_use]
    pub fn ignoring_clicks_within(self, delay: Duration) -> Self {
        Self { scanner_seconds: Some(delay.as_secs().try_into().unwrap_or(i64::MAX)), ..self }
    }

    /// Adds a file of results, and returns notes on it. `message_type` is for rows that name none, as
    /// Gophish's and Microsoft's. Nothing from a file with a `details` column is ever in a note or error.
    ///
    /// # Errors
    /// If a row cannot be understood, or only responses were filled in. Nothing is added then.
    pub fn add_results(
        &mut self,
        source: impl Read,
        message_type: Option<&str>,
    ) -> Result<Vec<String>, Error> {
        let (export, trials) = Export::read(source)?;
        let kinds = trials
            .iter()
            .map(|trial| self.kind(&export, trial, message_type))
            .collect::<Result<Vec<_>, _>>()?;
        let lines = |outcome| -> Vec<usize> {
            trials.iter().filter(|trial| trial.outcome == outcome).map(|trial| trial.line).collect()
        };
        let [pending, responded, ignored] =
            [Outcome::Pending, Outcome::Responded, Outcome::Ignored].map(lines);
        if pending.len() >= MANY_PENDING && !responded.is_empty() && ignored.is_empty() {
            let cause = "only those who responded have a result, which would put everyone at risk; mark the others as not having responded";
            return Err(Error::Record { line: pending[0], cause: cause.to_owned() });
        }
        let (mut strangers, mut hasty, mut repeats, mut seen) =
            (Vec::new(), Vec::new(), Vec::new(), foldhash::HashSet::default());
        for (trial, kind) in trials.into_iter().zip(kinds) {
            let Some(&place) = self.places.get(&trial.user) else {
                strangers.push(trial.line);
                continue;
            };
            let user = &mut self.people[place].user;
            if user.department().is_none() && !trial.department.is_empty() {
                *user = user.clone().with_department(&trial.department);
            }
            let is_hasty = trial
                .click_delay
                .is_some_and(|delay| delay < self.scanner_seconds.unwrap_or(SUSPICIOUS_SECONDS));
            hasty.extend(is_hasty.then_some(trial.line));
            let outcome = if is_hasty && self.scanner_seconds.is_some() {
                Outcome::Ignored
            } else {
                trial.outcome
            };
            // A spreadsheet drops the seconds when it saves a file.
            let key = (
                place,
                kind,
                if let When::Second(second) = trial.sent {
                    When::Second(second / 60)
                } else {
                    trial.sent
                },
            );
            repeats.extend((!seen.insert(key)).then_some(trial.line));
            let known = self.tests.entry(key).or_insert((trial.launched, outcome));
            *known = (known.0.min(trial.launched), known.1.max(outcome));
        }
        let scanners = match self.scanner_seconds {
            Some(_) => "left out: clicks that came too soon to be a person's".to_owned(),
            None => format!(
                "counted, but perhaps a mail scanner's: clicks within {SUSPICIOUS_SECONDS} seconds of sending"
            ),
        };
        let notes = [
            ("left out: tests of people who are not on the roster", strangers),
            (&scanners, hasty),
            ("counted once, as a response if any is: repeats of a user, type and round", repeats),
            ("not yet counted: tests without a result", pending),
        ];
        Ok(notes
            .iter()
            .filter_map(|(what, lines)| {
                Some(format!("{what} ({}, from line {})", lines.len(), lines.first()?))
            })
            .collect())
    }

    /// Whether a file reports the result of any test, and so must not be written over.
    pub fn holds_results(source: impl Read) -> bool {
        Export::read(source)
            .is_ok_and(|(_, trials)| trials.iter().any(|trial| trial.outcome != Outcome::Pending))
    }

    fn kind(&self, export: &Export, trial: &Trial, given: Option<&str>) -> Result<usize, Error> {
        let only = self.types.first().filter(|_| self.types.len() == 1).map(String::as_str);
        let all = || self.types.join(", ");
        let name = Some(&*trial.message_type).filter(|name| !name.is_empty()).or(given).or(only);
        let name = name.ok_or_else(|| Error::Record { line: trial.line, cause: format!("it does not say which type of message was sent; give the file as TYPE=FILE, with one of {}", all()) })?;
        self.types.iter().position(|own| own.to_lowercase() == name.to_lowercase()).ok_or_else(
            || Error::Record {
                line: trial.line,
                cause: format!("the type{} is none of {}", export.shown(name), all()),
            },
        )
    }

    /// The programme so far. Dated campaigns become rounds, after any numbered ones.
    ///
    /// # Errors
    /// As [`Programme::new`].
    pub fn programme(&self, threshold: f64) -> Result<Programme, attrib_core::Error> {
        let (mut rounds, mut last) = (HashMap::default(), (0u32, i64::MIN));
        for launched in self.tests.values().map(|(launched, _)| *launched).collect::<BTreeSet<_>>()
        {
            last = match launched {
                When::Round(round) => (round, last.1),
                When::Second(second) if second > last.1 + ROUND => {
                    (last.0.saturating_add(1), second)
                }
                When::Second(_) => last,
            };
            rounds.insert(launched, last.0);
        }
        let tests = || {
            self.tests.iter().map(|(&(place, kind, _), (launched, outcome))| {
                ((place, kind, rounds[launched]), *outcome)
            })
        };
        // A message that one export has as scheduled, a later one has as sent at another time.
        let decided: foldhash::HashSet<_> = tests()
            .filter(|(_, outcome)| *outcome != Outcome::Pending)
            .map(|(key, _)| key)
            .collect();
        let mut programme = Programme::new(
            self.people.iter().map(|person| person.user.clone()),
            &self.types,
            threshold,
        )?;
        for ((place, kind, round), outcome) in
            tests().filter(|(key, outcome)| *outcome != Outcome::Pending || !decided.contains(key))
        {
            programme.record(self.people[place].user.id(), &self.types[kind], round, outcome)?;
        }
        Ok(programme)
    }

    /// Those in a plan who get one type of message, as a file that Gophish imports as a group.
    pub fn gophish_group(&self, plan: &[Test], message_type: &str) -> String {
        let people = plan
            .iter()
            .filter(|test| test.message_type == message_type)
            .filter_map(|test| self.places.get(&test.user.to_lowercase()));
        let line = |Person { user, for_gophish: [first, last, position] }: &Person| {
            csv_line([first, last, user.id(), position])
        };
        people.fold(csv_line(["First Name", "Last Name", "Email", "Position"]), |text, &place| {
            text + &line(&self.people[place])
        })
    }
}
