use std::fmt;

use foldhash::HashSet;

use super::Bindings;
use crate::{Belief, Condition, Criterion, Formula, Literal, Rule, Term};

/// A DeLP program. It parses from text and prints back as text.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub(crate) rules: Vec<Rule>,
    pub(crate) criterion: Option<Criterion>,
    /// The stronger, then the weaker.
    pub(crate) priorities: Vec<[RulePattern; 2]>,
    pub(crate) wordings: Vec<(Literal, String)>,
    pub(crate) beliefs: Vec<Belief>,
    /// Each with its line.
    pub(crate) one_ofs: Vec<(Vec<Literal>, usize)>,
}

/// How a priority names rules.
#[derive(Clone, Debug)]
pub(crate) enum RulePattern {
    Label(String),
    /// Any instance of this rule, whatever the order of its body.
    Shape(Rule),
}

impl RulePattern {
    /// Whether it names `instance`, a rule without comparisons.
    pub(crate) fn names(&self, instance: &Rule) -> bool {
        match self {
            Self::Label(label) => instance.label() == Some(label),
            Self::Shape(shape) => {
                let (mut bindings, shape) = (Vec::new(), shape.instance(&Vec::new()));
                let mut rest: Vec<&Condition> = instance.body.iter().collect();
                shape.body.len() == rest.len()
                    && shape.head.matches(&instance.head, &mut bindings)
                    && pair_off(&shape.body, &mut rest, &bindings, &mut 10_000)
            }
        }
    }

    /// Whether it could name an instance of `rule`.
    pub(crate) fn may_name(&self, rule: &Rule) -> bool {
        fn outline(rule: &Rule) -> ((&str, usize, bool), HashSet<(&str, usize, bool)>) {
            (rule.head.signature(), rule.literals().skip(1).map(Literal::signature).collect())
        }
        match self {
            Self::Label(_) => self.names(rule),
            Self::Shape(shape) => {
                shape.head.signature() == rule.head.signature() && outline(shape) == outline(rule)
            }
        }
    }
}

/// Matches each pattern to a condition of its own. `tries` ends the search in an absurd body.
fn pair_off(
    patterns: &[Condition],
    rest: &mut Vec<&Condition>,
    bindings: &Bindings,
    tries: &mut u32,
) -> bool {
    let Some((first, later)) = patterns.split_first() else { return true };
    (0..rest.len()).any(|at| {
        let (taken, mut bindings) = (rest.remove(at), bindings.clone());
        let fits = match (first, taken) {
            (Condition::Holds(a), Condition::Holds(b)) | (Condition::Not(a), Condition::Not(b)) => {
                a.matches(b, &mut bindings)
            }
            _ => false,
        };
        *tries = tries.saturating_sub(fits.into());
        let found =
            fits && *tries > 0 && crate::budget::deeper(|| pair_off(later, rest, &bindings, tries));
        rest.insert(at, taken);
        found
    })
}

impl Program {
    /// Adds facts and rules.
    #[must_use]
    pub fn with_rules(mut self, rules: impl IntoIterator<Item = Rule>) -> Self {
        self.rules.extend(rules);
        self
    }

    /// Removes the rules that pass `test`.
    #[must_use]
    pub fn without_rules(mut self, test: impl Fn(&Rule) -> bool) -> Self {
        self.rules.retain(|rule| !test(rule));
        self
    }

    /// Sets the criterion, in place of any that the text chose.
    #[must_use]
    pub fn with_criterion(self, criterion: Criterion) -> Self {
        Self { criterion: Some(criterion), ..self }
    }

    /// Ranks the rule labelled `stronger` above the one labelled `weaker`. Priorities are not transitive.
    #[must_use]
    pub fn with_priority(mut self, stronger: &str, weaker: &str) -> Self {
        self.priorities.push([stronger, weaker].map(|label| RulePattern::Label(label.to_owned())));
        self
    }

    /// Says how explanations put a literal into words. The pattern's variables stand for its
    /// arguments in `sentence`, as in `uses(G, T)` and "G is known for T".
    #[must_use]
    pub fn with_wording(mut self, pattern: Literal, sentence: impl Into<String>) -> Self {
        self.wordings.push((pattern, sentence.into()));
        self
    }

    /// Adds probabilistic formulas.
    #[must_use]
    pub fn with_beliefs(mut self, beliefs: impl IntoIterator<Item = Belief>) -> Self {
        self.beliefs.extend(beliefs);
        self
    }

    /// Removes the probabilistic formulas that pass `test`.
    #[must_use]
    pub fn without_beliefs(mut self, test: impl Fn(&Belief) -> bool) -> Self {
        self.beliefs.retain(|belief| !test(belief));
        self
    }

    /// Says that at most one of these holds. Between literals of the rules that means strict rules
    /// from each to the others' complements. Between events it rules worlds out.
    #[must_use]
    pub fn with_one_of(mut self, literals: impl IntoIterator<Item = Literal>) -> Self {
        self.one_ofs.push((literals.into_iter().collect(), 0));
        self
    }

    /// The facts and rules, in order.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// The criterion that was chosen. Without one it is priorities if there are any, and otherwise
    /// presumptions.
    pub fn criterion(&self) -> Criterion {
        let unstated = if self.priorities.is_empty() {
            Criterion::Presumptions
        } else {
            Criterion::Priorities
        };
        self.criterion.clone().unwrap_or(unstated)
    }

    /// The probabilistic formulas.
    pub fn beliefs(&self) -> &[Belief] {
        &self.beliefs
    }

    /// The sets of events of which at most one holds, each with its line.
    pub fn exclusive_events(&self) -> Vec<(Vec<Formula>, usize)> {
        self.one_ofs(false)
            .into_iter()
            .map(|(set, line)| (set.iter().map(Formula::event).collect(), *line))
            .collect()
    }

    /// The strict rules that the other `oneOf`s stand for.
    pub(crate) fn exclusion_rules(&self) -> impl Iterator<Item = Rule> {
        self.one_ofs(true).into_iter().flat_map(|(set, _)| {
            let pairs =
                set.iter().flat_map(|a| set.iter().filter(move |b| a != *b).map(move |b| (a, b)));
            pairs.map(|(held, other)| Rule::strict(other.complement(), [held.clone()]))
        })
    }

    /// A `oneOf` is between literals if the rules conclude one of its predicates, and no formula has it.
    fn one_ofs(&self, between_literals: bool) -> Vec<&(Vec<Literal>, usize)> {
        if self.one_ofs.is_empty() {
            return Vec::new();
        }
        let events: HashSet<&str> =
            self.formulas().flat_map(Formula::atoms).map(|atom| atom.event.predicate()).collect();
        let heads: HashSet<&str> = self.rules.iter().map(|rule| rule.head.predicate()).collect();
        let is_literal = |literal: &Literal| {
            heads.contains(literal.predicate()) && !events.contains(literal.predicate())
        };
        self.one_ofs
            .iter()
            .filter(|(set, _)| set.iter().any(is_literal) == between_literals)
            .collect()
    }

    /// The annotations and the beliefs' formulas.
    pub(crate) fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.rules
            .iter()
            .filter_map(Rule::annotation)
            .chain(self.beliefs.iter().map(|belief| &belief.formula))
    }
}

impl FromIterator<Rule> for Program {
    fn from_iter<I: IntoIterator<Item = Rule>>(rules: I) -> Self {
        Self::default().with_rules(rules)
    }
}

impl fmt::Display for RulePattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Label(label) => write!(f, "{}", Term::constant(label)),
            Self::Shape(rule) => write!(f, "({})", rule.to_string().trim_end_matches('.')),
        }
    }
}

/// One clause a line. Comments are not kept, and a custom criterion cannot be written.
impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(criterion) =
            self.criterion.as_ref().filter(|c| !matches!(c, Criterion::Custom(_)))
        {
            writeln!(f, "use_criterion({}).", criterion.name())?;
        }
        self.rules.iter().try_for_each(|rule| writeln!(f, "{rule}"))?;
        self.priorities.iter().try_for_each(|[stronger, weaker]| {
            writeln!(f, "has_priority({stronger}, {weaker}).")
        })?;
        for (set, _) in &self.one_ofs {
            f.write_str("oneOf(")?;
            super::join(f, set, ", ")?;
            f.write_str(").\n")?;
        }
        self.beliefs.iter().try_for_each(|belief| writeln!(f, "{belief}"))?;
        self.wordings.iter().try_for_each(|(pattern, words)| {
            writeln!(f, "wording({pattern}, {}).", Term::constant(words))
        })
    }
}
