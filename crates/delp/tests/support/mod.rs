//! DeLP by brute force, straight from its definitions, and random programs to compare on.
//! Sets of literals and of rules are bit masks, and every subset is tried.

use delp::Answer;
use proptest::collection::vec;
use proptest::prelude::*;

pub(crate) const ATOMS: usize = 5;
const LITERALS: usize = 2 * ATOMS;
/// The fact `true`, as one more literal.
const TRUTH: u32 = 1 << LITERALS;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Clause {
    head: usize,
    body: u32,
    assumed: u32,
    strict: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Case {
    pub(crate) clauses: Vec<Clause>,
    pub(crate) criterion: &'static str,
    /// Positions among the clauses, the stronger first.
    priorities: Vec<(usize, usize)>,
}

pub(crate) fn name(literal: usize) -> String {
    format!("{}{}", ["", "~"][literal % 2], ["a", "b", "c", "d", "e"][literal / 2])
}

fn members(mask: u32) -> impl Iterator<Item = usize> {
    (0..32).filter(move |at| mask >> at & 1 == 1)
}

pub(crate) fn cases() -> impl Strategy<Value = Case> {
    // Bodies lean to the facts, and heads to a few atoms, so that arguments exist and collide.
    let used = || prop_oneof![3 => Just(6), 3 => Just(8), 4 => 0..LITERALS];
    let mask = |literals: Vec<usize>| literals.iter().fold(0u32, |mask, at| mask | 1 << at);
    let rule = move |strict: bool, sizes: std::ops::RangeInclusive<usize>| {
        let assumed = prop_oneof![6 => Just(0), 1 => (0..6usize).prop_map(move |at| u32::from(!strict) << at)];
        (0..6usize, vec(used(), sizes), assumed).prop_map(move |(head, body, assumed)| Clause {
            head,
            body: mask(body),
            assumed,
            strict,
        })
    };
    let given =
        |head| any::<bool>().prop_map(move |strict| Clause { head, body: 0, assumed: 0, strict });
    let criterion = prop_oneof![Just("presumptions"), Just("specificity"), Just("priorities")];
    let parts = (given(6), given(8), vec(rule(false, 0..=2), 3..=7), vec(rule(true, 1..=2), 0..=3));
    (parts, criterion, vec((0..9usize, 0..9usize), 0..=8)).prop_map(
        |((d, e, defeasible, strict), criterion, mut priorities)| {
            let mut clauses = [vec![d, e], defeasible, strict].concat();
            clauses.sort();
            clauses.dedup();
            priorities.retain(|&(a, b)| {
                [a, b].iter().all(|&at| clauses.get(at).is_some_and(|clause| !clause.strict))
            });
            Case { clauses, criterion, priorities }
        },
    )
}

impl Case {
    /// The program's text, with `annotation` after each clause.
    pub(crate) fn text(&self, annotation: impl Fn(usize) -> String) -> String {
        let clause = |(at, clause): (usize, &Clause)| {
            let body: Vec<String> = members(clause.body)
                .map(name)
                .chain(members(clause.assumed).map(|l| format!("not {}", name(l))))
                .collect();
            format!(
                "r{at}: {} {} {} {}.\n",
                name(clause.head),
                if clause.strict { "<-" } else { "-<" },
                body.join(", "),
                annotation(at)
            )
        };
        let priorities =
            self.priorities.iter().map(|(a, b)| format!("has_priority(r{a}, r{b}).\n"));
        self.clauses
            .iter()
            .enumerate()
            .map(clause)
            .chain(priorities)
            .chain([format!("use_criterion({}).", self.criterion)])
            .collect()
    }

    /// The answer for each literal, in the program with the clauses `present`; `None` if its strict
    /// part is contradictory.
    pub(crate) fn answers(&self, present: u32) -> Option<Vec<Answer>> {
        let select = |test: fn(&Clause) -> bool| {
            members(present)
                .filter(|&at| self.clauses.get(at).is_some_and(test))
                .fold(0, |m, at| m | 1 << at)
        };
        let (strict, defeasible) = (select(|c| c.strict), select(|c| !c.strict));
        let mut oracle = Oracle {
            case: self,
            strict,
            general: select(|c| c.strict && c.body != 0),
            presumptions: select(|c| !c.strict && c.body == 0 && c.assumed == 0),
            derivable: 0,
            arguments: Vec::new(),
        };
        oracle.derivable = oracle.closure(strict | defeasible, TRUTH);
        for set in subsets(defeasible) {
            let derived = oracle.closure(strict | set, TRUTH);
            let sound = !is_contradictory(derived)
                && members(set).all(|at| self.clauses[at].assumed & derived == 0);
            let minimal = |claim: &usize| {
                members(set)
                    .all(|at| oracle.closure(strict | set & !(1 << at), TRUTH) >> claim & 1 == 0)
            };
            let claims: Vec<usize> =
                members(derived & !TRUTH).filter(|_| sound).filter(minimal).collect();
            oracle.arguments.extend(claims.into_iter().map(|claim| (set, claim)));
        }
        let warranted = |claim| {
            oracle.arguments.iter().any(|&a| a.1 == claim && oracle.undefeated(&[a], false))
        };
        let answer = |claim| {
            if warranted(claim) {
                Answer::Yes
            } else if warranted(claim ^ 1) {
                Answer::No
            } else {
                Answer::Undecided
            }
        };
        (!is_contradictory(oracle.closure(strict, TRUTH)))
            .then(|| (0..LITERALS).map(answer).collect())
    }
}

fn subsets(mask: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(mask), move |&set| (set != 0).then(|| (set - 1) & mask))
}

fn is_contradictory(literals: u32) -> bool {
    literals & literals >> 1 & 0x5555_5555 & !TRUTH != 0
}

type Argument = (u32, usize);

struct Oracle<'a> {
    case: &'a Case,
    strict: u32,
    general: u32,
    presumptions: u32,
    derivable: u32,
    arguments: Vec<Argument>,
}

impl Oracle<'_> {
    fn closure(&self, rules: u32, mut literals: u32) -> u32 {
        loop {
            let needs = |at: usize| {
                if self.presumptions >> at & 1 == 1 { TRUTH } else { self.case.clauses[at].body }
            };
            let next = members(rules)
                .filter(|&at| needs(at) & !literals == 0)
                .fold(literals, |all, at| all | 1 << self.case.clauses[at].head);
            if std::mem::replace(&mut literals, next) == next {
                return literals;
            }
        }
    }

    fn at_least_as_specific(&self, a: Argument, b: Argument) -> bool {
        let derives = |rules: u32, from: u32, claim: usize| {
            self.closure(self.general | rules, from) >> claim & 1 == 1
        };
        let pool = if self.case.criterion == "specificity" {
            self.derivable
        } else {
            self.derivable & !TRUTH
        };
        subsets(pool).all(|h| !derives(a.0, h, a.1) || derives(0, h, a.1) || derives(b.0, h, b.1))
    }

    fn prefers(&self, a: Argument, b: Argument) -> bool {
        let outranks = |x: u32, y: u32| {
            self.case.priorities.iter().any(|(high, low)| x >> high & 1 == 1 && y >> low & 1 == 1)
        };
        let (own, other) = (a.0 & self.presumptions, b.0 & self.presumptions);
        match self.case.criterion {
            "priorities" => outranks(a.0, b.0) && !outranks(b.0, a.0),
            "presumptions" if own != other => own & !other == 0,
            _ => self.at_least_as_specific(a, b) && !self.at_least_as_specific(b, a),
        }
    }

    /// Whether `d` defeats `a` properly, and whether by blocking.
    fn defeats(&self, d: Argument, a: Argument) -> (bool, bool) {
        let attacked = |part: &Argument| {
            part.0 & !a.0 == 0
                && is_contradictory(self.closure(self.strict, TRUTH | 1 << d.1 | 1 << part.1))
        };
        let parts = || self.arguments.iter().copied().filter(attacked);
        let refutes_an_assumption =
            members(a.0).any(|at| self.case.clauses[at].assumed >> d.1 & 1 == 1);
        let proper = refutes_an_assumption || parts().any(|part| self.prefers(d, part));
        (proper, parts().any(|part| !self.prefers(d, part) && !self.prefers(part, d)))
    }

    fn undefeated(&self, line: &[Argument], blocked: bool) -> bool {
        self.arguments.iter().all(|&d| {
            let side = line.iter().rev().skip(1).step_by(2).fold(d.0, |side, ally| side | ally.0);
            if line.iter().any(|earlier| d.0 & !earlier.0 == 0)
                || is_contradictory(self.closure(self.strict | side, TRUTH))
            {
                return true;
            }
            let (proper, blocking) = self.defeats(d, line[line.len() - 1]);
            !(proper || (blocking && !blocked))
                || !self.undefeated(&[line, &[d]].concat(), blocking)
        })
    }
}
