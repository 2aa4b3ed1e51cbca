//! Text into tokens.

use std::ops::Range;

use crate::Operator;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    Number,
    Quoted,
    StrictArrow,
    DefeasibleArrow,
    Compare(Operator),
    PlusMinus,
    /// One of `~ ( ) [ ] , . : @`.
    Mark(u8),
    /// Something that is no token, and why.
    Bad(&'static str),
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) span: Range<usize>,
}

const SYMBOLS: [(&str, Kind); 15] = [
    ("<-", Kind::StrictArrow),
    ("-<", Kind::DefeasibleArrow),
    ("+-", Kind::PlusMinus),
    ("±", Kind::PlusMinus),
    (":-", Kind::Bad("a strict rule is written `<-`, and a defeasible one `-<`")),
    ("!=", Kind::Compare(Operator::NotEqual)),
    ("\\==", Kind::Compare(Operator::NotEqual)),
    ("\\=", Kind::Compare(Operator::NotEqual)),
    ("<=", Kind::Compare(Operator::LessOrEqual)),
    ("=<", Kind::Compare(Operator::LessOrEqual)),
    (">=", Kind::Compare(Operator::GreaterOrEqual)),
    ("==", Kind::Compare(Operator::Equal)),
    ("=", Kind::Compare(Operator::Equal)),
    ("<", Kind::Compare(Operator::Less)),
    (">", Kind::Compare(Operator::Greater)),
];

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether `text` reads back as one name that is no keyword.
pub(super) fn is_name(text: &str) -> bool {
    !text.is_empty()
        && number_length(text) == 0
        && text.chars().all(is_word)
        && !matches!(text, "not" | "and" | "or" | "true")
}

/// Whether `text` reads back as the same number.
pub(super) fn is_number(text: &str) -> bool {
    !text.is_empty() && number_length(text) == text.len() && canonical_number(text) == text
}

/// `1.50` and `1.5` are one constant. Whole numbers stay as they are, since they may be ids.
pub(super) fn canonical_number(text: &str) -> std::borrow::Cow<'_, str> {
    let value = text
        .parse::<f64>()
        .ok()
        .filter(|value| value.is_finite() && text.contains(['.', 'e', 'E']));
    value.map_or(text.into(), |value| value.to_string().into())
}

/// The length of the number that `text` starts with, or 0.
fn number_length(text: &str) -> usize {
    let digits_after =
        |start: usize| text.bytes().skip(start).take_while(u8::is_ascii_digit).count();
    let extend = |end: usize, prefix: &str| match text[end..]
        .starts_with(prefix)
        .then(|| digits_after(end + prefix.len()))
    {
        Some(digits @ 1..) => Some(end + prefix.len() + digits),
        _ => None,
    };
    let Some(whole) = extend(0, "-").or_else(|| extend(0, "")) else { return 0 };
    let fraction = extend(whole, ".").unwrap_or(whole);
    let end = ["e-", "e+", "e", "E-", "E+", "E"]
        .iter()
        .find_map(|e| extend(fraction, e))
        .unwrap_or(fraction);
    if text[end..].starts_with(is_word) { 0 } else { end }
}

/// The text of a quoted token, without its quotes and escapes.
pub(super) fn unquoted(token: &str) -> String {
    let mut chars = token[1..token.len() - 1].chars();
    let mut next = || match chars.next()? {
        '\\' => chars.next().map(|c| if c == 'n' { '\n' } else { c }),
        c => Some(c),
    };
    std::iter::from_fn(&mut next).collect()
}

/// The token at or after `start`.
pub(super) fn next(text: &str, mut start: usize) -> Token {
    loop {
        let rest = text[start..].trim_start_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
        start = text.len() - rest.len();
        let (kind, length) = match rest.as_bytes() {
            [] => (Kind::End, 0),
            [b'%', ..] => {
                start += rest.find(['\n', '\r']).unwrap_or(rest.len());
                continue;
            }
            [b'/', b'*', ..] => match rest[2..].find("*/") {
                Some(end) => {
                    start += end + 4;
                    continue;
                }
                None => (Kind::Bad("this comment never ends"), rest.len()),
            },
            [quote @ (b'"' | b'\''), ..] => quoted(rest, *quote),
            [mark @ (b'~' | b'(' | b')' | b'[' | b']' | b',' | b'.' | b'@'), ..] => {
                (Kind::Mark(*mark), 1)
            }
            _ => word_or_symbol(rest),
        };
        return Token { kind, span: start..start + length };
    }
}

fn quoted(rest: &str, quote: u8) -> (Kind, usize) {
    let (bytes, mut at) = (rest.as_bytes(), 1);
    while let Some(&byte) = bytes.get(at).filter(|&&byte| byte != b'\n') {
        if byte == quote {
            return (Kind::Quoted, at + 1);
        }
        at += if byte == b'\\' { 2 } else { 1 };
    }
    (Kind::Bad("this quotation does not end on its line"), 1)
}

fn word_or_symbol(rest: &str) -> (Kind, usize) {
    match (number_length(rest), rest.find(|c| !is_word(c)).unwrap_or(rest.len())) {
        (length @ 1.., _) => (Kind::Number, length),
        (_, length @ 1..) => (Kind::Name, length),
        _ => match SYMBOLS.iter().find(|(symbol, _)| rest.starts_with(symbol)) {
            Some((symbol, kind)) => (*kind, symbol.len()),
            None if rest.starts_with(':') => (Kind::Mark(b':'), 1),
            None => (
                Kind::Bad("this character has no meaning here"),
                rest.chars().next().map_or(1, char::len_utf8),
            ),
        },
    }
}
