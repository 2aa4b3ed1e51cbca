//! A verdict in plain sentences.

use super::{Argument, Tree, Verdict};
use crate::{Answer, Condition, Literal, Rule};

/// A longer derivation is told by its last steps.
const MOST_STEPS: usize = 12;

impl Verdict {
    /// The verdict in plain sentences, in the program's own [wording](crate::Program::with_wording).
    ///
    /// ```
    /// # use delp::{Context, Extent, Reasoner};
    /// let program = r#"flies(X) -< bird(X).  bird(tina).
    ///                  wording(flies(X), "X can fly").  wording(bird(X), "X is a bird")."#;
    /// let verdict = Reasoner::new(&program.parse()?)?.explain(&"flies(tina)".parse()?, Extent::Decisive, &Context::default())?;
    /// assert!(verdict.sentences().contains("Presumably tina can fly, because tina is a bird."));
    /// # Ok::<(), delp::Error>(())
    /// ```
    pub fn sentences(&self) -> String {
        let (query, complement) = (self.words(&self.query), self.words(&self.query.complement()));
        let mut lines = vec![match self.answer {
            Answer::Yes => format!("Yes: {query}."),
            Answer::No => format!("No: {complement}."),
            Answer::Undecided if self.trees.is_empty() => {
                format!("There is no argument either way on whether {query}.")
            }
            Answer::Undecided => {
                format!("It is undecided whether {query}: no argument on either side stands.")
            }
            Answer::Unknown => format!("The program does not speak of {}.", self.query),
        }];
        for tree in &self.trees {
            lines.push(String::new());
            self.tell(tree, 0, &mut lines);
        }
        lines.join("\n") + "\n"
    }

    fn tell(&self, tree: &Tree, depth: usize, lines: &mut Vec<String>) {
        let opening = match &tree.defeat {
            None => String::new(),
            Some(defeat) if defeat.point == *tree.argument.claim() => {
                "But that assumption is challenged. ".to_owned()
            }
            Some(defeat) if defeat.proper => {
                format!("But a stronger argument disputes that {}. ", self.words(&defeat.point))
            }
            Some(defeat) => format!(
                "But an argument that is no weaker disputes that {}. ",
                self.words(&defeat.point)
            ),
        };
        let outcome = match (tree.undefeated, tree.defeaters.len() + tree.omitted) {
            (true, 0) => "Nothing answers this.",
            (true, _) => "This stands.",
            (false, _) => "This fails.",
        };
        lines.push(format!(
            "{}{opening}{} {outcome}",
            "  ".repeat(depth),
            self.reasoning(&tree.argument)
        ));
        tree.defeaters.iter().for_each(|defeater| self.tell(defeater, depth + 1, lines));
    }

    /// The steps from the facts up to the claim.
    fn reasoning(&self, argument: &Argument) -> String {
        let steps = argument.steps().iter().filter(|step| {
            !step.is_strict() || !step.body().is_empty() || argument.steps().len() == 1
        });
        let mut sentences: Vec<String> =
            steps.take(MOST_STEPS).map(|step| self.step(step)).collect();
        sentences.reverse();
        sentences.join(" ")
    }

    fn step(&self, rule: &Rule) -> String {
        let condition = |condition: &Condition| match condition {
            Condition::Holds(literal) => self.words(literal),
            Condition::Not(literal) => format!("nothing shows that {}", self.words(literal)),
            other => other.to_string(),
        };
        let (head, reasons) = (
            self.words(rule.head()),
            rule.body().iter().map(condition).collect::<Vec<_>>().join(" and "),
        );
        match (rule.is_strict(), reasons.is_empty()) {
            (true, true) => format!("It is a fact that {head}."),
            (true, false) => format!("It follows that {head}, because {reasons}."),
            (false, true) => format!("We presume that {head}."),
            (false, false) => format!("Presumably {head}, because {reasons}."),
        }
    }

    fn words(&self, literal: &Literal) -> String {
        let worded = |literal: &Literal| {
            self.wordings.iter().find_map(|(pattern, sentence)| {
                let mut bindings = Vec::new();
                let is_break = |c: char| !c.is_alphanumeric() && c != '_';
                pattern.matches(literal, &mut bindings).then(|| {
                    let filled = sentence.split_inclusive(is_break).map(|piece| {
                        let (word, rest) = piece.split_at(piece.trim_end_matches(is_break).len());
                        format!(
                            "{}{rest}",
                            bindings
                                .iter()
                                .find(|(name, _)| name == word)
                                .map_or(word, |(_, value)| value.text())
                        )
                    });
                    filled.collect::<String>()
                })
            })
        };
        let denied =
            || worded(&literal.complement()).map(|words| format!("it is false that {words}"));
        worded(literal).or_else(denied).unwrap_or_else(|| literal.to_string())
    }
}
