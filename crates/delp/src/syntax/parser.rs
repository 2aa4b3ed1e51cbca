//! Tokens into a program, one clause at a time, so that a fault in one does not hide the next.

use std::borrow::Cow;
use std::ops::Range;

use attrib_core::Interval;

use super::RulePattern;
use super::lexer::{self, Kind, Token};
use crate::{
    Atom, Belief, Condition, Diagnostic, Error, Formula, Literal, Operator, Program, Rule, Term,
};

const MAX_FAULTS: usize = 20;
const MAX_NESTING: usize = 100;
const DOT: Kind = Kind::Mark(b'.');

type Parsed<T> = Result<T, (Range<usize>, String)>;

/// The tokens of one clause, ending in a full stop or the end of the text.
struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    at: usize,
    line: usize,
    anonymous: usize,
}

pub(super) fn program(text: &str) -> Result<Program, Error> {
    let (mut program, mut faults, mut parser) = (Program::default(), Vec::new(), Parser::new(text));
    while faults.len() < MAX_FAULTS && parser.load_clause() {
        if let Err((span, message)) = parser.clause(&mut program) {
            faults.push(Diagnostic::new(text, span, message));
        }
    }
    if faults.is_empty() { Ok(program) } else { Err(Error::Syntax(faults)) }
}

pub(super) fn literal(text: &str) -> Result<Literal, Error> {
    alone(text, Parser::literal)
}

pub(super) fn rule(text: &str) -> Result<Rule, Error> {
    alone(text, Parser::labelled_rule)
}

pub(super) fn formula(text: &str) -> Result<Formula, Error> {
    alone(text, |parser| parser.formula(0))
}

/// One value, with or without a full stop.
fn alone<'a, T>(
    text: &'a str,
    parse: impl FnOnce(&mut Parser<'a>) -> Parsed<T>,
) -> Result<T, Error> {
    let mut parser = Parser::new(text);
    parser.load_clause();
    parser.line = 0;
    let parsed = parse(&mut parser).and_then(|value| {
        let ended = parser.peek() == Kind::End || (parser.peek() == DOT && !parser.load_clause());
        if ended { Ok(value) } else { Err(parser.expected("the end")) }
    });
    parsed.map_err(|(span, message)| Error::Syntax(vec![Diagnostic::new(text, span, message)]))
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, tokens: Vec::new(), at: 0, line: 1, anonymous: 0 }
    }

    /// Moves to the next clause; `false` if there is none.
    fn load_clause(&mut self) -> bool {
        let counted = self.tokens.first().map_or(0, |token| token.span.start);
        let mut end = self.tokens.last().map_or(0, |token| token.span.end);
        self.tokens.clear();
        self.at = 0;
        while self.tokens.last().is_none_or(|token| !matches!(token.kind, DOT | Kind::End)) {
            let token = lexer::next(self.text, end);
            end = token.span.end;
            self.tokens.push(token);
        }
        self.line += self.text[counted..self.tokens[0].span.start].matches('\n').count();
        self.tokens[0].kind != Kind::End
    }

    fn ahead(&self, offset: usize) -> &Token {
        &self.tokens[(self.at + offset).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> Kind {
        self.ahead(0).kind
    }

    fn word(&self) -> &'a str {
        &self.text[self.ahead(0).span.clone()]
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.peek() == kind;
        self.at += usize::from(found);
        found
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.word() == word && self.eat(Kind::Name)
    }

    fn fault<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Err((self.ahead(0).span.clone(), message.into()))
    }

    fn expected(&self, what: &str) -> (Range<usize>, String) {
        let span = self.ahead(0).span.clone();
        let before = self.at.checked_sub(1).map(|at| self.tokens[at].span.clone());
        match (self.peek(), before) {
            (Kind::Bad(why), _) => (span, why.to_owned()),
            (DOT, Some(before))
                if before.end == span.start
                    && self.text[span.end..].starts_with(|c: char| c.is_ascii_digit()) =>
            {
                (
                    before,
                    "an id with a full stop in it needs quotes, as in \"T1566.001\"".to_owned(),
                )
            }
            // What is missing belongs after the last token, which may be lines earlier.
            (_, Some(before))
                if self.peek() == Kind::End || self.text[before.end..span.start].contains('\n') =>
            {
                (before.end..before.end, format!("expected {what}"))
            }
            _ => (span, format!("expected {what}")),
        }
    }

    fn expect(&mut self, mark: u8) -> Parsed<()> {
        if self.eat(Kind::Mark(mark)) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{}`", char::from(mark))))
        }
    }

    /// Items with commas between them.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(Kind::Mark(b',')) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn clause(&mut self, program: &mut Program) -> Parsed<()> {
        let is_belief = self.tokens.windows(2).any(|pair| {
            pair[0].kind == Kind::Mark(b':')
                && matches!(pair[1].kind, Kind::Number | Kind::Mark(b'['))
        });
        let directive = ["use_criterion", "has_priority", "wording", "oneOf"]
            .into_iter()
            .find(|name| *name == self.word());
        if is_belief {
            program.beliefs.push(self.belief()?);
        } else if let Some(directive) = directive.filter(|_| self.ahead(1).kind == Kind::Mark(b'('))
        {
            self.at += 2;
            self.directive(directive, program)?;
            self.expect(b')')?;
        } else if !self.eat_word("true") {
            program.rules.push(self.labelled_rule()?);
        }
        self.expect(b'.')
    }

    fn directive(&mut self, name: &str, program: &mut Program) -> Parsed<()> {
        match name {
            "use_criterion" => {
                program.criterion = Some(
                    self.word().parse().or_else(|error: Error| self.fault(error.to_string()))?,
                );
                self.at += 1;
            }
            "has_priority" => {
                let stronger = self.rule_pattern()?;
                self.expect(b',')?;
                program.priorities.push([stronger, self.rule_pattern()?]);
            }
            "wording" => {
                let pattern = self.literal()?;
                self.expect(b',')?;
                program.wordings.push((pattern, self.symbol("a sentence in quotes")?.into_owned()));
            }
            _ => program.one_ofs.push((self.list(Self::literal)?, self.line)),
        }
        Ok(())
    }

    fn rule_pattern(&mut self) -> Parsed<RulePattern> {
        if !self.eat(Kind::Mark(b'(')) {
            return Ok(RulePattern::Label(
                self.symbol("a label, or a rule in brackets")?.into_owned(),
            ));
        }
        let rule = self.rule()?;
        self.expect(b')').map(|()| RulePattern::Shape(rule))
    }

    fn labelled_rule(&mut self) -> Parsed<Rule> {
        let mut label = None;
        if self.ahead(1).kind == Kind::Mark(b':') {
            label = Some(self.symbol("a label")?.into_owned());
            self.at += 1;
        }
        let rule = Rule { label, ..self.rule()? };
        Ok(if self.eat(Kind::Mark(b'@')) { rule.with_annotation(self.formula(0)?) } else { rule })
    }

    fn rule(&mut self) -> Parsed<Rule> {
        let mut rule = Rule { line: self.line, ..Rule::fact(self.literal()?) };
        rule.is_strict = !self.eat(Kind::DefeasibleArrow);
        if (!rule.is_strict || self.eat(Kind::StrictArrow))
            && !matches!(self.peek(), DOT | Kind::Mark(b'@' | b')') | Kind::End)
        {
            rule.body = self
                .list(|parser| parser.condition(rule.is_strict))?
                .into_iter()
                .flatten()
                .collect();
        }
        Ok(rule)
    }

    /// `None` for `true`.
    fn condition(&mut self, in_strict_rule: bool) -> Parsed<Option<Condition>> {
        if let Kind::Compare(operator) = self.ahead(1).kind {
            let left = self.term()?;
            self.at += 1;
            return Ok(Some(Condition::Compare(left, operator, self.term()?)));
        }
        if self.word() == "not" && in_strict_rule {
            return self
                .fault("only a defeasible rule (`-<`) may have `not`; strong negation is `~`");
        }
        if self.eat_word("not") {
            let bracketed = self.eat(Kind::Mark(b'('));
            let literal = self.literal()?;
            return if bracketed { self.expect(b')') } else { Ok(()) }
                .map(|()| Some(Condition::Not(literal)));
        }
        if self.eat_word("true") { Ok(None) } else { Ok(Some(Condition::Holds(self.literal()?))) }
    }

    fn literal(&mut self) -> Parsed<Literal> {
        let negated = self.eat(Kind::Mark(b'~'));
        if self.peek() == Kind::Number || matches!(self.word(), "not" | "true") {
            return Err(self.expected("a literal"));
        }
        Ok(Literal { negated, ..self.atom("a literal")? })
    }

    fn atom(&mut self, what: &str) -> Parsed<Literal> {
        let (predicate, mut terms) = (self.symbol(what)?, Vec::new());
        if self.eat(Kind::Mark(b'(')) && !self.eat(Kind::Mark(b')')) {
            terms = self.list(Self::term)?;
            if self.peek() == Kind::Mark(b'(') {
                return self.fault("DeLP has no nested terms");
            }
            self.expect(b')')?;
        }
        Ok(Literal::new(&predicate, terms))
    }

    fn term(&mut self) -> Parsed<Term> {
        let is_variable = self.peek() == Kind::Name
            && self.word().starts_with(|c: char| c.is_uppercase() || c == '_');
        let text = self.symbol("a constant or a variable")?;
        if is_variable && text == "_" {
            self.anonymous += 1;
            return Ok(Term::variable(&format!("_{}_", self.anonymous)));
        }
        Ok(if is_variable { Term::variable(&text) } else { Term::constant(&text) })
    }

    fn symbol(&mut self, what: &str) -> Parsed<Cow<'a, str>> {
        let text = match self.peek() {
            Kind::Name => self.word().into(),
            Kind::Number => lexer::canonical_number(self.word()),
            Kind::Quoted => lexer::unquoted(self.word()).into(),
            _ => return Err(self.expected(what)),
        };
        self.at += 1;
        Ok(text)
    }

    fn formula(&mut self, depth: usize) -> Parsed<Formula> {
        self.chain("or", Formula::Or, |parser| {
            parser.chain("and", Formula::And, |parser| parser.operand(depth))
        })
    }

    fn chain(
        &mut self,
        word: &str,
        combine: fn(Vec<Formula>) -> Formula,
        part: impl Fn(&mut Self) -> Parsed<Formula>,
    ) -> Parsed<Formula> {
        let mut parts = vec![part(self)?];
        while self.eat_word(word) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { combine(parts) })
    }

    fn operand(&mut self, depth: usize) -> Parsed<Formula> {
        if depth > MAX_NESTING {
            self.fault(format!("a formula may nest at most {MAX_NESTING} deep"))
        } else if self.eat_word("not") || self.eat(Kind::Mark(b'~')) {
            Ok(Formula::Not(Box::new(self.operand(depth + 1)?)))
        } else if self.eat(Kind::Mark(b'(')) {
            let inner = self.formula(depth + 1)?;
            self.expect(b')').map(|()| inner)
        } else if self.eat_word("true") || self.eat_word("True") {
            Ok(Formula::True)
        } else {
            let event = self.atom("an event")?;
            let Kind::Compare(operator @ (Operator::Equal | Operator::NotEqual)) = self.peek()
            else {
                return Ok(Formula::Atom(Atom { event, state: None }));
            };
            self.at += 1;
            // A state is a name, so `1.50` must not become `1.5`.
            let spelt = (self.peek() == Kind::Number).then(|| self.word());
            let state = self.symbol("a state")?;
            let atom =
                Formula::Atom(Atom { event, state: Some(spelt.unwrap_or(&state).to_owned()) });
            Ok(if operator == Operator::Equal { atom } else { Formula::Not(Box::new(atom)) })
        }
    }

    fn belief(&mut self) -> Parsed<Belief> {
        let formula = self.formula(0)?;
        self.expect(b':')?;
        let start = self.ahead(0).span.start;
        let (lower, upper) = if self.eat(Kind::Mark(b'[')) {
            let lower = self.number()?;
            self.expect(b',')?;
            let upper = self.number()?;
            self.expect(b']').map(|()| (lower, upper))?
        } else {
            let centre = self.number()?;
            let radius = if self.eat(Kind::PlusMinus) { self.number()? } else { 0.0 };
            // 0.8 − 0.1 should be 0.7, as its author means.
            let rounded = |bound: f64| {
                if radius == 0.0 { bound } else { (bound * 1e12).round() / 1e12 + 0.0 }
            };
            (rounded(centre - radius), rounded(centre + radius))
        };
        let span = start..self.tokens[self.at - 1].span.end;
        let probability = Interval::new(lower, upper).map_err(|error| (span, error.to_string()))?;
        Ok(Belief { formula, probability, line: self.line })
    }

    fn number(&mut self) -> Parsed<f64> {
        let number = self.word().parse().ok().filter(|_| self.eat(Kind::Number));
        number.ok_or_else(|| self.expected("a number"))
    }
}
