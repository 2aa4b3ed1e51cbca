use foldhash::HashMap;
use serde::Serialize;

use crate::hierarchy::Posterior;
use crate::{Error, Policy, Tally, UserRisk};

/// Someone on the roster.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct User {
    id: String,
    department: Option<String>,
}

impl User {
    /// A user with an address or any other id, whose letter case does not matter.
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), department: None }
    }

    /// Sets the department. An empty name is none.
    pub fn with_department(self, department: &str) -> Self {
        Self {
            department: Some(department.trim().to_owned()).filter(|name| !name.is_empty()),
            ..self
        }
    }

    /// The id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The department.
    pub fn department(&self) -> Option<&str> {
        self.department.as_deref()
    }
}

/// How a test ended. Of two reports of one test, the greater is the later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Outcome {
    /// It has no result, and may never have. It counts only towards the cap and the rest period.
    Pending,
    /// The user did not fall for it.
    Ignored,
    /// The user did.
    Responded,
}

/// One test of a plan.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Test {
    /// The user's id.
    pub user: String,
    /// The type of message.
    #[serde(rename = "type")]
    pub message_type: String,
}

/// A roster, the types of message, and the tests so far.
#[derive(Clone, Debug)]
#[must_use]
pub struct Programme {
    users: Vec<User>,
    types: Vec<String>,
    user_places: HashMap<String, usize>,
    type_places: HashMap<String, usize>,
    /// Without any result.
    blank: Tally,
    /// Each with its pair and its round.
    history: Vec<(usize, u32, Outcome)>,
    next_round: Option<u32>,
    cap: usize,
    rest: u32,
    half_life: f64,
}

fn folded(name: &str) -> String {
    name.trim().to_lowercase()
}

fn places<'a>(
    names: impl Iterator<Item = &'a str>,
    what: &str,
) -> Result<HashMap<String, usize>, Error> {
    let mut places = HashMap::default();
    for name in names {
        if name.trim().is_empty() || places.insert(folded(name), places.len()).is_some() {
            return Err(Error::invalid(format!("the {what} `{name}` is empty or listed twice")));
        }
    }
    Ok(places)
}

impl Programme {
    /// A pair of a user and a type is at risk if its response rate exceeds `threshold`.
    ///
    /// # Errors
    /// If the threshold is not between 0 and 1, or there is no user or type, or one is listed twice.
    pub fn new(
        users: impl IntoIterator<Item = User>,
        types: impl IntoIterator<Item = impl Into<String>>,
        threshold: f64,
    ) -> Result<Self, Error> {
        let (mut users, types) = (
            Vec::from_iter(users),
            types.into_iter().map(|name| name.into().trim().to_owned()).collect::<Vec<_>>(),
        );
        let (mut blank, mut departments) =
            (Tally::new(users.len(), types.len(), threshold)?, HashMap::default());
        for (slot, name) in blank
            .departments
            .iter_mut()
            .zip(&mut users)
            .filter_map(|(slot, user)| Some((slot, user.department.as_mut()?)))
        {
            let next = departments.len();
            let (number, spelling) =
                departments.entry(folded(name)).or_insert_with(|| (next, name.clone()));
            name.clone_from(spelling);
            *slot = Some(*number);
        }
        let (user_places, type_places) = (
            places(users.iter().map(User::id), "user")?,
            places(types.iter().map(String::as_str), "type")?,
        );
        Ok(Self {
            users,
            types,
            user_places,
            type_places,
            blank,
            history: Vec::new(),
            next_round: None,
            cap: usize::MAX,
            rest: 0,
            half_life: f64::INFINITY,
        })
    }

    /// Plans no test for a user who has had this many.
    pub fn with_cap(self, tests: usize) -> Self {
        Self { cap: tests, ..self }
    }

    /// Leaves a user alone for this many rounds after a test.
    pub fn with_rest(self, rounds: u32) -> Self {
        Self { rest: rounds, ..self }
    }

    /// Sets the number of the round to plan, which is otherwise one more than the last recorded.
    pub fn with_next_round(self, round: u32) -> Self {
        Self { next_round: Some(round), ..self }
    }

    /// Halves the weight of a result every so many rounds, since people learn.
    ///
    /// # Errors
    /// Unless that is positive.
    pub fn with_half_life(self, rounds: f64) -> Result<Self, Error> {
        if rounds > 0.0 {
            Ok(Self { half_life: rounds, ..self })
        } else {
            Err(Error::invalid(format!("a half-life must be positive, but is {rounds}")))
        }
    }

    /// The roster.
    pub fn users(&self) -> &[User] {
        &self.users
    }

    /// The types of message.
    pub fn types(&self) -> &[String] {
        &self.types
    }

    /// The threshold.
    pub fn threshold(&self) -> f64 {
        self.blank.threshold
    }

    /// A user's place on the roster.
    pub fn position(&self, user: &str) -> Option<usize> {
        self.user_places.get(&folded(user)).copied()
    }

    /// The number of the round to plan.
    pub fn next_round(&self) -> u32 {
        self.next_round.unwrap_or_else(|| {
            self.history.iter().map(|&(_, round, _)| round).max().unwrap_or(0).saturating_add(1)
        })
    }

    /// Adds one test. Results may come in any order.
    ///
    /// # Errors
    /// If the user or the type is unknown.
    pub fn record(
        &mut self,
        user: &str,
        message_type: &str,
        round: u32,
        outcome: Outcome,
    ) -> Result<(), Error> {
        let user = self
            .position(user)
            .ok_or_else(|| Error::invalid(format!("`{user}` is not on the roster")))?;
        let unknown = || {
            Error::invalid(format!(
                "the type `{message_type}` is none of {}",
                self.types.join(", ")
            ))
        };
        let kind = self.type_places.get(&folded(message_type)).ok_or_else(unknown)?;
        self.history.push((user * self.types.len() + kind, round, outcome));
        Ok(())
    }

    /// The results as a policy sees them.
    pub fn tally(&self) -> Tally {
        let (mut tally, last) = (self.blank.clone(), self.next_round().saturating_sub(1));
        for &(pair, round, outcome) in
            self.history.iter().filter(|(.., outcome)| *outcome != Outcome::Pending)
        {
            let weight = (-f64::from(last.saturating_sub(round)) / self.half_life).exp2();
            tally.counts[pair] = tally.counts[pair].with(outcome == Outcome::Responded, weight);
        }
        tally
    }

    /// The next round: one test each for this many users, or for all whom the limits leave free.
    ///
    /// # Errors
    /// If that is more than the roster has, or the policy misbehaves.
    pub fn plan(&self, policy: &dyn Policy, tests: usize, seed: u64) -> Result<Vec<Test>, Error> {
        let types = self.types.len();
        let test = |pair: usize| Test {
            user: self.users[pair / types].id.clone(),
            message_type: self.types[pair % types].clone(),
        };
        Ok(self.choose(policy, tests, seed)?.into_iter().map(test).collect())
    }

    pub(crate) fn choose(
        &self,
        policy: &dyn Policy,
        tests: usize,
        seed: u64,
    ) -> Result<Vec<usize>, Error> {
        let (mut had, now) = (vec![(0, false); self.users.len()], self.next_round());
        for &(pair, round, _) in &self.history {
            let (count, is_resting) = &mut had[pair / self.types.len()];
            *count += 1;
            *is_resting |= round.saturating_add(self.rest) >= now;
        }
        self.tally().choose(policy, tests, |user| had[user].0 < self.cap && !had[user].1, seed)
    }

    /// Records the next round, by pairs.
    pub(crate) fn advance(&mut self, results: impl Iterator<Item = (usize, Outcome)>) {
        let round = self.next_round();
        self.history.extend(results.map(|(pair, outcome)| (pair, round, outcome)));
        self.next_round = Some(round.saturating_add(1));
    }

    /// What is known of each user, by the model of [`Shared`](crate::Shared).
    pub fn risks(&self) -> Vec<UserRisk> {
        let tally = self.tally();
        Posterior::new(&tally).risks(&tally.counts)
    }
}
