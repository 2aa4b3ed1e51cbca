//! Explanations: dialectical trees and defeat graphs as data, and as text and pictures.

mod build;
mod draw;
mod sentences;

use std::fmt;
use std::sync::Arc;

use attrib_core::ArgumentTree;
use serde::Serialize;

use crate::{Answer, Literal, Rule};

/// A claim with the ground rules that derive it from the facts.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Argument {
    claim: Literal,
    steps: Vec<Rule>,
}

/// How one argument defeats another.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Defeat {
    /// What is attacked: the claim of a sub-argument, or a literal under `not`.
    pub point: Literal,
    /// Whether the defeater is preferred at some point of attack.
    pub proper: bool,
    /// Whether, at some point of attack, neither is preferred.
    pub blocking: bool,
}

/// A marked dialectical tree.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tree {
    /// The argument.
    pub argument: Argument,
    /// How it defeats its parent; `None` at the root.
    pub defeat: Option<Defeat>,
    /// Whether all its acceptable defeaters are defeated.
    pub undefeated: bool,
    /// Those defeaters, to the [`Extent`] asked for.
    pub defeaters: Vec<Tree>,
    /// How many more there are, past a depth of 25 or a thousand nodes. The marks still count them.
    pub omitted: usize,
}

/// How much of the dialectic to show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extent {
    /// What decides: one undefeated argument if there is one, and for a defeated argument one
    /// undefeated defeater.
    #[default]
    Decisive,
    /// Every argument and every acceptable line.
    Complete,
}

/// An answer with the trees of the arguments for the query and for its complement. It displays as a
/// tree for the terminal.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The query.
    pub query: Literal,
    /// The answer.
    pub answer: Answer,
    /// The trees, those for the query first.
    pub trees: Vec<Tree>,
    #[serde(skip)]
    wordings: Arc<[(Literal, String)]>,
}

/// Arguments and the defeats among them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DefeatGraph {
    /// The arguments, each with whether it is undefeated in its own tree.
    pub arguments: Vec<(Argument, bool)>,
    /// The defeats.
    pub attacks: Vec<Attack>,
}

/// An edge of a [`DefeatGraph`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Attack {
    /// The defeater's position among the arguments.
    pub from: usize,
    /// The position of the one that it defeats.
    pub to: usize,
    /// How.
    pub defeat: Defeat,
}

impl Argument {
    pub(crate) fn new(claim: Literal, steps: Vec<Rule>) -> Self {
        Self { claim, steps }
    }

    /// What it concludes.
    pub fn claim(&self) -> &Literal {
        &self.claim
    }

    /// Its defeasible rules and presumptions, which are what DeLP calls the argument.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.steps.iter().filter(|rule| !rule.is_strict())
    }

    /// A whole derivation, from the claim down: those rules, and strict rules and facts.
    pub fn steps(&self) -> &[Rule] {
        &self.steps
    }

    /// The steps worth showing: all but plain facts, and not too many.
    fn shown(&self) -> Vec<String> {
        const MOST: usize = 12;
        let telling = self.steps.iter().filter(|rule| {
            !rule.is_strict() || !rule.body().is_empty() || rule.annotation().is_some()
        });
        let mut shown: Vec<String> = telling.clone().take(MOST).map(Rule::to_string).collect();
        shown.extend(
            telling
                .count()
                .checked_sub(MOST + 1)
                .map(|more| format!("… and {} more steps", more + 1)),
        );
        shown
    }
}

impl From<&Tree> for ArgumentTree {
    fn from(tree: &Tree) -> Self {
        let mut rules = tree.argument.shown();
        rules.extend(
            (tree.omitted > 0).then(|| format!("({} defeaters are not shown)", tree.omitted)),
        );
        Self {
            claim: tree.argument.claim.to_string(),
            rules,
            undefeated: tree.undefeated,
            only_blocks: tree.defeat.as_ref().is_some_and(|defeat| !defeat.proper),
            defeaters: tree.defeaters.iter().map(Self::from).collect(),
        }
    }
}

impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ArgumentTree::from(self).fmt(f)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}", self.query, self.answer)?;
        self.trees.iter().try_for_each(|tree| write!(f, "\n{tree}"))
    }
}
