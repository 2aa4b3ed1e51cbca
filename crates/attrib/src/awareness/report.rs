use std::collections::BTreeMap;
use std::fmt;

use attrib_formats::{csv_line, percent, plain_text};
use bandit_testing::{Programme, Risk, Standing, UserRisk};
use serde::Serialize;

/// In a report without names, smaller departments are counted together.
const SMALLEST_DEPARTMENT: usize = 5;

/// Who needs training, and how sure that is. It displays as text.
#[derive(Clone, Debug)]
pub struct Report {
    pub(super) threshold: f64,
    pub(super) types: Vec<String>,
    /// The likeliest at risk first.
    pub(super) people: Vec<Person>,
    is_anonymous: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Person {
    pub(super) id: String,
    department: Option<String>,
    pub(super) risk: UserRisk,
}

/// One user and one type of message.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Line<'a> {
    /// The user.
    pub user: &'a str,
    /// The type.
    #[serde(rename = "type")]
    pub message_type: &'a str,
    /// The user's department, unless names are left out.
    pub department: Option<&'a str>,
    /// The probability in a word.
    pub standing: Standing,
    /// The numbers.
    #[serde(flatten)]
    pub risk: Risk,
}

/// A sum over users.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Total {
    /// Whose it is.
    pub name: String,
    /// How many are at risk, undecided, and at low risk.
    pub standings: [usize; 3],
    /// How many are expected to be truly at risk.
    pub expected: f64,
}

impl Total {
    fn of(name: &str, probabilities: impl IntoIterator<Item = f64>) -> Self {
        let mut total = Self { name: name.to_owned(), standings: [0; 3], expected: 0.0 };
        for probability in probabilities {
            total.standings[Standing::of(probability) as usize] += 1;
            total.expected += probability;
        }
        total
    }
}

impl Report {
    /// From a programme's results so far.
    pub fn new(programme: &Programme) -> Self {
        let person = |(user, risk): (&bandit_testing::User, _)| Person {
            id: user.id().to_owned(),
            department: user.department().map(String::from),
            risk,
        };
        let mut people: Vec<Person> =
            programme.users().iter().zip(programme.risks()).map(person).collect();
        people.sort_by(|a, b| b.risk.any.total_cmp(&a.risk.any));
        Self {
            threshold: programme.threshold(),
            types: programme.types().to_vec(),
            people,
            is_anonymous: false,
        }
    }

    /// Numbers the users by their risk, and shows departments only as totals of five or more.
    #[must_use]
    pub fn without_names(mut self) -> Self {
        let mut sizes = BTreeMap::new();
        for person in &self.people {
            *sizes.entry(person.department.clone()).or_insert(0) += 1;
        }
        let is_small = |size: &usize| *size < SMALLEST_DEPARTMENT;
        let others: usize = sizes
            .iter()
            .filter(|(name, size)| name.is_none() || is_small(size))
            .map(|(_, size)| size)
            .sum();
        // A few others could be worked out from the totals, so the next smallest department joins them.
        let next = sizes
            .iter()
            .filter(|(name, size)| name.is_some() && !is_small(size))
            .min_by_key(|(_, size)| **size);
        let joined = next.filter(|_| others > 0 && is_small(&others)).map(|(name, _)| name);
        for (at, person) in self.people.iter_mut().enumerate() {
            person.id = format!("user {}", at + 1);
            if is_small(&sizes[&person.department]) || joined == Some(&person.department) {
                person.department = None;
            }
        }
        Self { is_anonymous: true, ..self }
    }

    /// Every user and type, the likeliest users at risk first.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.people.iter().flat_map(|person| self.lines_of(person))
    }

    pub(super) fn lines_of<'a>(&'a self, person: &'a Person) -> impl Iterator<Item = Line<'a>> {
        self.types.iter().zip(&person.risk.types).map(|(message_type, &risk)| Line {
            user: &person.id,
            message_type,
            department: person.department.as_deref().filter(|_| !self.is_anonymous),
            standing: Standing::of(risk.probability),
            risk,
        })
    }

    /// The share of [`lines`](Self::lines) expected to be wrong if those above ½ are taken as at risk.
    pub fn expected_error(&self) -> f64 {
        let wrong = self.lines().map(|line| line.risk.probability.min(1.0 - line.risk.probability));
        wrong.sum::<f64>() / (self.people.len() * self.types.len()) as f64
    }

    /// Everyone, for any type.
    pub fn overall(&self) -> Total {
        Total::of("Any type", self.people.iter().map(|person| person.risk.any))
    }

    /// Everyone, for each type.
    pub fn by_type(&self) -> Vec<Total> {
        let total = |(kind, name): (usize, &String)| {
            Total::of(name, self.people.iter().map(|person| person.risk.types[kind].probability))
        };
        self.types.iter().enumerate().map(total).collect()
    }

    /// Each department, for any type. It is empty if none is known.
    pub fn by_department(&self) -> Vec<Total> {
        let mut departments: BTreeMap<_, Vec<f64>> = BTreeMap::new();
        for Person { department, risk, .. } in &self.people {
            departments
                .entry((department.is_none(), department.as_deref()))
                .or_default()
                .push(risk.any);
        }
        let has_names = departments.keys().any(|(_, name)| name.is_some());
        departments
            .into_iter()
            .filter(|_| has_names)
            .map(|((_, name), all)| Total::of(name.unwrap_or("(others)"), all))
            .collect()
    }

    /// The [`lines`](Self::lines), under a header.
    pub fn to_csv(&self) -> String {
        let header = [
            "user",
            "type",
            "probability",
            "rate",
            "lower",
            "upper",
            "tests",
            "responses",
            "standing",
            "department",
        ];
        self.lines().fold(
            csv_line(header),
            |text, Line { user, message_type, department, standing, risk }| {
                let numbers = [
                    risk.probability,
                    risk.rate,
                    risk.lower,
                    risk.upper,
                    risk.tests,
                    risk.responses,
                ]
                .map(|number| ((number * 1e4).round() / 1e4).to_string());
                let standing = standing.to_string();
                text + &csv_line(
                    [user, message_type]
                        .into_iter()
                        .chain(numbers.iter().map(String::as_str))
                        .chain([&standing, department.unwrap_or_default()]),
                )
            },
        )
    }

    pub(super) fn summary(&self) -> [String; 2] {
        let Total { standings: [at_risk, undecided, low], expected, .. } = self.overall();
        let tests: f64 = self.lines().map(|line| line.risk.tests).sum();
        [
            format!(
                "Of {} users, {at_risk} at risk, {undecided} undecided and {low} at low risk.",
                self.people.len()
            ),
            format!(
                "At risk means a response rate above {} for some type, with a probability of at least 80%; low risk, at most 20%. After {tests:.0} tests, about {expected:.0} users are expected to be truly above it. The expected error is {}: calling each user and type by its likelier side would get that share wrong.",
                percent(self.threshold),
                percent(self.expected_error())
            ),
        ]
    }

    pub(super) fn totals(&self) -> impl Iterator<Item = (&'static str, Vec<Total>)> {
        [("Type", self.by_type()), ("Department", self.by_department())]
            .into_iter()
            .filter(|(_, all)| !all.is_empty())
    }
}

/// `22% (8–41%), 1 of 4`.
pub(super) fn rate(risk: &Risk) -> String {
    let tenths = |count: f64| (count * 10.0).round() / 10.0;
    format!(
        "{:.0}% ({:.0}–{:.0}%), {} of {}",
        100.0 * risk.rate,
        100.0 * risk.lower,
        100.0 * risk.upper,
        tenths(risk.responses),
        tenths(risk.tests)
    )
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn widest<'a>(names: impl Iterator<Item = &'a String>) -> usize {
            names.map(|name| name.chars().count()).fold(10, usize::max).min(60)
        }
        writeln!(f, "{}", self.summary().join("\n\n").replace(". ", ".\n"))?;
        for (title, totals) in self.totals() {
            let width = widest(totals.iter().map(|total| &total.name));
            writeln!(f, "\n{title:width$}  At risk  Undecided  Low risk  Expected at risk")?;
            for Total { name, standings: [at_risk, undecided, low], expected } in &totals {
                writeln!(
                    f,
                    "{:width$}  {at_risk:7}  {undecided:9}  {low:8}  {expected:16.1}",
                    plain_text(name)
                )?;
            }
        }
        let (users, types) =
            (widest(self.people.iter().map(|person| &person.id)), widest(self.types.iter()));
        writeln!(
            f,
            "\n{:users$}  {:types$}  Probability      Rate (90% interval), responses",
            "User", "Type"
        )?;
        for person in &self.people {
            let start = |kind: &str, probability: f64| {
                let (user, standing) = (plain_text(&person.id), Standing::of(probability));
                format!(
                    "{user:users$}  {:types$}  {:>5} {standing:9}",
                    plain_text(kind),
                    percent(probability)
                )
            };
            if self.types.len() > 1 {
                writeln!(f, "{}", start("(any type)", person.risk.any).trim_end())?;
            }
            for Line { message_type, risk, .. } in self.lines_of(person) {
                writeln!(f, "{}  {}", start(message_type, risk.probability), rate(&risk))?;
            }
        }
        Ok(())
    }
}
