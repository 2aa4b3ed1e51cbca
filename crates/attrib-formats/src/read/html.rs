//! The text of a web page.

use html5gum::{DefaultEmitter, Token, Tokenizer};

/// Elements whose text is not shown, and those that do not end a line.
const HIDDEN: [&[u8]; 5] = [b"script", b"style", b"template", b"noscript", b"nav"];
const INLINE: [&[u8]; 14] = [
    b"a", b"abbr", b"b", b"code", b"em", b"font", b"i", b"mark", b"small", b"span", b"strong",
    b"tt", b"u", b"wbr",
];

pub(super) fn is_page(text: &str) -> bool {
    let start: String = text.trim_start().chars().take(2000).flat_map(char::to_lowercase).collect();
    start.starts_with('<')
        && ["<!doctype html", "<html", "<body", "<table", "<div", "<p>", "<ul", "<h1"]
            .iter()
            .any(|tag| start.contains(tag))
}

/// A line for each block, with `#` before a heading and `-` before an item. A link to ATT&CK is followed by its address.
pub(super) fn text(page: &str) -> String {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let (mut text, mut hidden, mut link) = (String::new(), 0usize, None);
    for Ok(token) in Tokenizer::new_with_emitter(page, emitter) {
        match token {
            Token::StartTag(tag) if HIDDEN.contains(&&tag.name[..]) => hidden += 1,
            Token::EndTag(tag) if HIDDEN.contains(&&tag.name[..]) => {
                hidden = hidden.saturating_sub(1)
            }
            _ if hidden > 0 => {}
            Token::String(words) => {
                text.push_str(&String::from_utf8_lossy(&words).replace(char::is_whitespace, " "))
            }
            Token::StartTag(tag) => match &tag.name[..] {
                b"a" => {
                    link = tag
                        .attributes
                        .get(&b"href"[..])
                        .map(|address| String::from_utf8_lossy(address).into_owned())
                }
                b"title" => text.push_str("\n\n# "),
                [b'h', level @ b'1'..=b'6'] => {
                    text.extend(["\n\n", &"#".repeat(usize::from(level - b'0')), " "])
                }
                b"li" => text.push_str("\n\n- "),
                name if INLINE.contains(&name) => {}
                _ => text.push_str("\n\n"),
            },
            Token::EndTag(tag) if INLINE.contains(&&tag.name[..]) => {
                let address = link.take().filter(|address| address.contains("attack.mitre.org/"));
                text.extend(address.map(|address| format!(" {address} ")));
            }
            Token::EndTag(_) => text.push_str("\n\n"),
            _ => {}
        }
    }
    text
}
