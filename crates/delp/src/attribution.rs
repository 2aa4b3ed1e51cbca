//! Programs as attributors.

use attrib_core::{
    Attributor, Candidates, Context, Explanation, Incident, Indicator, Interval, Opinion, Reason,
    Stored, Value, kind,
};
use serde::{Deserialize, Serialize};

use crate::{Answer, Criterion, Diagnostic, Error, Extent, Literal, Program, Reasoner, Rule, Term};

/// The constant that stands for the incident.
const INCIDENT: &str = "incident";

/// How an incident is put to a program. DeLP, DeLP3E and InCA share it.
///
/// The goal, `condOp(X, incident)` by default, is asked with each candidate's id for its variable.
/// An indicator of kind k and value v becomes the fact `k(incident, "v")`, and a literal indicator
/// that literal. One with a confidence below 1 becomes a presumption. The year is `year(incident, 2026)`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "InquiryFields")]
pub struct Inquiry {
    candidates: Candidates,
    goal: Literal,
}

#[derive(Deserialize)]
struct InquiryFields {
    candidates: Candidates,
    goal: Literal,
}

impl TryFrom<InquiryFields> for Inquiry {
    type Error = Error;

    fn try_from(fields: InquiryFields) -> Result<Self, Error> {
        Self::new(&fields.candidates).with_goal(fields.goal)
    }
}

impl Inquiry {
    /// The predicates that the usual kinds of indicator, and the year, become.
    pub const PREDICATES: [&str; 5] =
        [kind::TECHNIQUE, kind::SOFTWARE, kind::SECTOR, kind::COUNTRY, "year"];

    /// Asks `condOp(X, incident)` of these candidates.
    pub fn new(candidates: &Candidates) -> Self {
        Self {
            candidates: candidates.clone(),
            goal: Literal::new("condOp", [Term::variable("X"), Term::constant(INCIDENT)]),
        }
    }

    /// Asks another goal.
    ///
    /// # Errors
    /// Unless it has exactly one variable.
    pub fn with_goal(self, goal: Literal) -> Result<Self, Error> {
        if goal.terms.iter().filter(|term| term.is_variable()).count() != 1 {
            return Err(Error::Invalid(format!(
                "the goal `{goal}` must have one variable, for the candidate"
            )));
        }
        Ok(Self { goal, ..self })
    }

    /// The candidates.
    pub fn candidates(&self) -> &Candidates {
        &self.candidates
    }

    /// The goal for each candidate, in order.
    pub fn queries(&self) -> Vec<Literal> {
        let variable = self.goal.terms.iter().find(|term| term.is_variable());
        let bindings = |id: &str| {
            variable.iter().map(|variable| (variable.text.clone(), Term::constant(id))).collect()
        };
        self.candidates
            .iter()
            .map(|candidate| self.goal.substituted(&bindings(candidate.id())))
            .collect()
    }

    /// The incident as literals, each with its confidence, sorted and without repeats.
    ///
    /// # Errors
    /// If a literal indicator is no ground literal, or is about the goal, which must be argued for.
    #[doc(hidden)]
    pub fn evidence(&self, incident: &Incident) -> Result<Vec<(Literal, f64)>, Error> {
        let observed =
            incident.indicators().iter().filter(|indicator| indicator.confidence() > 0.0);
        let mut evidence = observed
            .map(|i| Ok((self.literal(i)?, i.confidence())))
            .collect::<Result<Vec<_>, Error>>()?;
        evidence.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        evidence.dedup_by(|a, b| a.0 == b.0);
        Ok(evidence)
    }

    fn literal(&self, indicator: &Indicator) -> Result<Literal, Error> {
        let literal = match (indicator.kind(), indicator.value()) {
            (kind::LITERAL, Value::Text(text)) => text.parse()?,
            (kind, Value::Number(number)) => Literal::ground(kind, [INCIDENT, &number.to_string()]),
            (kind, _) => Literal::ground(kind, [INCIDENT, indicator.text().unwrap_or_default()]),
        };
        if !literal.is_ground() {
            return Err(Error::Invalid(format!(
                "the indicator `{literal}` has a variable; put constants that start with a capital in quotes"
            )));
        }
        if literal.predicate == self.goal.predicate && literal.negated == self.goal.negated {
            return Err(Error::Invalid(format!(
                "`{literal}` cannot be evidence: it is what is asked"
            )));
        }
        Ok(literal)
    }

    /// The opinion that the candidates' intervals make. Given a context, it has reasons too: the
    /// bounds and the `trees` of the candidates in focus, and of a few others that are not left open.
    ///
    /// # Errors
    /// Unless there is one interval for each candidate, or if `trees` fails.
    #[doc(hidden)]
    pub fn conclude(
        &self,
        name: &str,
        intervals: &[Interval],
        context: Option<&Context>,
        mut trees: impl FnMut(usize) -> Result<Vec<crate::Tree>, attrib_core::Error>,
    ) -> Result<Explanation, attrib_core::Error> {
        const OTHERS_SHOWN: usize = 3;
        let (opinion, mut reasons) =
            (Opinion::from_intervals(&self.candidates, intervals)?, Vec::new());
        if let Some((opinion, context)) = opinion.as_ref().zip(context) {
            let (focus, is_open) =
                (context.focus(opinion), |at: usize| intervals[at] == Interval::VACUOUS);
            let others = (0..intervals.len())
                .filter(|at| !is_open(*at) && !focus.contains(at))
                .take(OTHERS_SHOWN);
            for at in focus.iter().copied().chain(others) {
                let (candidate, trees) = (|| self.candidates[at].id().to_owned(), trees(at)?);
                reasons.extend(
                    (!is_open(at) || !trees.is_empty()).then(|| Reason::Bounds {
                        candidate: candidate(),
                        interval: intervals[at],
                    }),
                );
                reasons.extend(
                    trees
                        .iter()
                        .map(|tree| Reason::Argument { candidate: candidate(), tree: tree.into() }),
                );
            }
        }
        Ok(Explanation::new(name, opinion).with_reasons(reasons))
    }

    /// The program's [warnings](Program::warnings), allowing for the facts that incidents bring, and
    /// one for each rule that concludes the goal of someone who is no candidate. `doubt` may object to
    /// a constant that a rule expects as the value of a kind of indicator.
    pub fn warnings(
        &self,
        program: &Program,
        doubt: impl Fn(&str, &str) -> Option<String>,
    ) -> Vec<Diagnostic> {
        let literals = || program.rules.iter().flat_map(Rule::literals);
        let is_misspelt = |name: &str| {
            Self::PREDICATES
                .iter()
                .any(|known| strsim::osa_distance(known, name) <= known.len() / 4)
        };
        // An indicator of any kind can arrive, as a fact with two arguments.
        let own_kinds = literals().filter(|literal| {
            matches!(&literal.terms[..], [first, _] if first.is_variable() || first.text() == INCIDENT) && !is_misspelt(literal.predicate())
        });
        let given: Vec<&str> = own_kinds.map(Literal::predicate).chain(Self::PREDICATES).collect();
        let mut warnings = program.warnings(&given);
        let place = self.goal.terms.iter().position(Term::is_variable).unwrap_or(0);
        for rule in &program.rules {
            let is_goal = rule.head.predicate == self.goal.predicate;
            let stranger = rule.head.terms.get(place).filter(|who| {
                is_goal && !who.is_variable() && self.candidates.position(who.text()).is_none()
            });
            let stranger =
                stranger.map(|who| format!("`{}` is the id of no candidate", who.text()));
            let values = rule.literals().skip(1).filter_map(|literal| match &literal.terms[..] {
                [_, value] if !value.is_variable() => doubt(literal.predicate(), value.text()),
                _ => None,
            });
            warnings.extend(
                stranger
                    .into_iter()
                    .chain(values)
                    .map(|message| Diagnostic::of_rule(rule, message)),
            );
        }
        warnings
    }

    /// Refuses a program that could never conclude anything about the goal.
    pub(crate) fn check(&self, reasoner: &Reasoner) -> Result<(), Error> {
        if reasoner.tables.mentions(self.goal.predicate(), self.goal.terms.len()) {
            return Ok(());
        }
        Err(Error::Invalid(format!("no rule speaks of the goal `{}`", self.goal)))
    }

    /// The program with the candidates as constants and with the evidence that it speaks of, and
    /// whether there is any such evidence.
    pub(crate) fn brief(
        &self,
        reasoner: &Reasoner,
        evidence: &[(Literal, f64)],
        year: Option<i32>,
    ) -> Result<(Reasoner, bool), Error> {
        let is_relevant =
            |literal: &Literal| reasoner.tables.mentions(literal.predicate(), literal.terms.len());
        let rule = |(literal, confidence): &(Literal, f64)| {
            if *confidence < 1.0 {
                Rule::presumption(literal.clone())
            } else {
                Rule::fact(literal.clone())
            }
        };
        let rules: Vec<Rule> =
            evidence.iter().filter(|(literal, _)| is_relevant(literal)).map(rule).collect();
        let year = year
            .map(|year| Literal::ground("year", [INCIDENT, &year.to_string()]))
            .filter(is_relevant);
        let constants = self.candidates.iter().map(attrib_core::Candidate::id);
        let constants = constants
            .chain(self.goal.terms.iter().filter(|term| !term.is_variable()).map(Term::text));
        let has_evidence = !rules.is_empty();
        Ok((
            reasoner.extended(rules.into_iter().chain(year.map(Rule::fact)), constants)?,
            has_evidence,
        ))
    }
}

/// A DeLP program as an attributor.
///
/// A candidate's goal is YES, NO or neither, which are the intervals [1, 1], [0, 0] and [0, 1]. So a
/// NO is a veto in a product pool. It abstains if nothing is decided, or the program speaks of none
/// of the evidence.
///
/// ```
/// use attrib_core::{Attributor, Candidates, Context, Incident, Indicator};
/// use delp::{Inquiry, Rules};
///
/// let program = r#"~condOp(east, incident) -< language(incident, "western")."#.parse()?;
/// let rules = Rules::new("analyst", program, Inquiry::new(&Candidates::new(["east", "west"])?))?;
/// let incident = Incident::from_iter([Indicator::new("language", "western")]);
/// let opinion = rules.attribute(&incident, &Context::default())?.ok_or("abstained")?;
/// assert_eq!(opinion.probabilities(), [0.0, 1.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Deserialize)]
#[serde(try_from = "State")]
pub struct Rules {
    state: State,
    reasoner: Reasoner,
}

#[derive(Debug, Serialize, Deserialize)]
struct State {
    name: String,
    program: Program,
    inquiry: Inquiry,
}

impl TryFrom<State> for Rules {
    type Error = Error;

    fn try_from(state: State) -> Result<Self, Error> {
        let reasoner = Reasoner::new(&state.program)?;
        state.inquiry.check(&reasoner)?;
        Ok(Self { state, reasoner })
    }
}

impl Rules {
    /// The kind under which it is stored.
    pub const KIND: &str = "delp";

    /// An attributor called `name`.
    ///
    /// # Errors
    /// As [`Reasoner::new`], or if no rule speaks of the goal.
    pub fn new(name: impl Into<String>, program: Program, inquiry: Inquiry) -> Result<Self, Error> {
        State { name: name.into(), program, inquiry }.try_into()
    }

    fn judge(
        &self,
        incident: &Incident,
        context: &Context,
        with_reasons: bool,
    ) -> Result<Explanation, attrib_core::Error> {
        let inquiry = &self.state.inquiry;
        let (briefed, true) =
            inquiry.brief(&self.reasoner, &inquiry.evidence(incident)?, incident.year())?
        else {
            return Ok(Explanation::new(self.name(), None));
        };
        let (briefed, queries) =
            (briefed.checked(self.reasoner.tables.rules.len(), context)?, inquiry.queries());
        let interval = |answer| match answer {
            Answer::Yes => Interval::CERTAIN,
            Answer::No => Interval::IMPOSSIBLE,
            Answer::Undecided | Answer::Unknown => Interval::VACUOUS,
        };
        briefed.argue(&queries, context, |dialectic, goals| {
            let intervals = goals
                .iter()
                .map(|&goal| dialectic.answer(goal).map(interval))
                .collect::<Result<Vec<_>, _>>()?;
            let trees = |at: usize| {
                Ok(dialectic
                    .verdict(&queries[at], goals[at], Extent::Decisive)
                    .map_err(Error::from)?
                    .trees)
            };
            Ok(inquiry.conclude(self.name(), &intervals, with_reasons.then_some(context), trees))
        })?
    }
}

impl Attributor for Rules {
    fn name(&self) -> &str {
        &self.state.name
    }

    fn candidates(&self) -> &Candidates {
        self.state.inquiry.candidates()
    }

    fn attribute(
        &self,
        incident: &Incident,
        context: &Context,
    ) -> Result<Option<Opinion>, attrib_core::Error> {
        Ok(self.judge(incident, context, false)?.opinion().cloned())
    }

    fn explain(
        &self,
        incident: &Incident,
        context: &Context,
    ) -> Result<Explanation, attrib_core::Error> {
        self.judge(incident, context, true)
    }

    fn store(&self) -> Result<Stored, attrib_core::Error> {
        self.state.program.require_printable()?;
        Stored::new(Self::KIND, &self.state)
    }
}

impl Program {
    /// Checks that the program's text says all of it, as it must to be stored.
    ///
    /// # Errors
    /// If it has a custom criterion.
    #[doc(hidden)]
    pub fn require_printable(&self) -> Result<(), Error> {
        match self.criterion {
            Some(Criterion::Custom(_)) => {
                Err(Error::Invalid("a program with a custom criterion cannot be stored".to_owned()))
            }
            _ => Ok(()),
        }
    }
}
