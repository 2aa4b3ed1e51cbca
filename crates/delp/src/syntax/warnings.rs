//! What is legal, but probably a slip.

use foldhash::{HashMap, HashSet};

use crate::{Diagnostic, Literal, Program, Rule, Term};

const MOST: usize = 20;

/// The heads of one signed predicate.
#[derive(Default)]
struct Heads<'a> {
    /// For each argument, the constants that stand there; `None` is a variable.
    values: HashSet<(usize, Option<&'a str>)>,
}

impl Program {
    /// Up to twenty doubts: body literals that nothing can derive, which are usually typos, and lone
    /// variables that look like ATT&CK ids or, in a fact, like names. `given` lists predicates whose facts will be added later.
    ///
    /// ```
    /// let program: delp::Program = "bird(tina).  flies(X) -< brid(X).".parse()?;
    /// assert_eq!(program.warnings(&[])[0].message, "nothing can derive `brid(X)`; is `bird` meant?");
    /// # Ok::<(), delp::Error>(())
    /// ```
    pub fn warnings(&self, given: &[&str]) -> Vec<Diagnostic> {
        let implied: Vec<Rule> = self.exclusion_rules().collect();
        let mut heads: HashMap<_, Heads<'_>> = HashMap::default();
        for head in self.rules.iter().chain(&implied).map(Rule::head) {
            let values = head.terms.iter().map(|term| (!term.is_variable()).then(|| term.text()));
            heads.entry(head.signature()).or_default().values.extend(values.enumerate());
        }
        let is_derivable = |literal: &Literal| {
            let fits = |own: &Heads<'_>, (at, term): (usize, &Term)| {
                term.is_variable()
                    || own.values.contains(&(at, None))
                    || own.values.contains(&(at, Some(term.text())))
            };
            heads
                .get(&literal.signature())
                .is_some_and(|own| literal.terms.iter().enumerate().all(|term| fits(own, term)))
        };
        let underivable = |literal: &Literal| {
            let near = heads
                .keys()
                .map(|(name, ..)| name)
                .chain(given)
                .map(|name| (strsim::osa_distance(name, literal.predicate()), *name))
                .min();
            let hint = near
                .filter(|(edits, name)| (1..=name.len() / 4).contains(edits))
                .map(|(_, name)| format!("; is `{name}` meant?"));
            format!("nothing can derive `{literal}`{}", hint.unwrap_or_default())
        };
        let doubts = self.rules.iter().flat_map(|rule| {
            let body = rule
                .literals()
                .skip(1)
                .filter(|literal| !given.contains(&literal.predicate()) && !is_derivable(literal));
            let ids = rule.terms().filter(|term| {
                let is_slip = looks_like_an_id(term)
                    || (rule.body.is_empty()
                        && rule.annotation.is_none()
                        && looks_like_a_name(term));
                is_slip && rule.terms().filter(|other| other == term).count() == 1
            });
            let ids = ids.map(|id| {
                format!("`{id}` is a variable, and matches anything; the constant is \"{id}\"")
            });
            body.map(underivable).chain(ids).map(|message| Diagnostic::of_rule(rule, message))
        });
        doubts.take(MOST).collect()
    }
}

fn looks_like_a_name(term: &Term) -> bool {
    term.is_variable() && term.text().len() > 2 && !term.text().starts_with('_')
}

fn looks_like_an_id(term: &Term) -> bool {
    term.is_variable()
        && matches!(term.text().as_bytes(), [b'T' | b'S' | b'G' | b'M' | b'C', digits @ ..] if digits.len() == 4 && digits.iter().all(u8::is_ascii_digit))
}
