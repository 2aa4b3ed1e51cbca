use std::borrow::Cow;
use std::net::Ipv4Addr;

use crate::{is_among, place};

const DEFANGED: [(&str, &str); 9] = [
    ("[.]", "."),
    ("(.)", "."),
    ("{.}", "."),
    ("[dot]", "."),
    ("[:]", ":"),
    ("[://]", "://"),
    ("[@]", "@"),
    ("[at]", "@"),
    ("hxxp", "http"),
];
/// Those that are not also the extension of a common file.
const TOP_LEVEL_DOMAINS: &str = "biz br cc cn co com de edu eu fr gov info io ir jp kr me net onion online org ru site su top ua uk us xyz";

/// A sentence on one line, with each web address, IP address, domain, e-mail address, hash and CVE
/// replaced by a word for its kind, defanged or not. Paths, registry keys and file names say what
/// was done, and stay.
///
/// ```
/// let masked = attrib_text::mask(r"It fetched C:\a.dll from hxxps://bad[.]example/a and 192.0.2[.]7:443.");
/// assert_eq!(masked, r"It fetched C:\a.dll from url and ipv4.");
/// ```
pub fn mask(sentence: &str) -> String {
    let mut masked = String::with_capacity(sentence.len());
    for chunk in sentence.split_whitespace() {
        if !masked.is_empty() {
            masked.push(' ');
        }
        let is_plain = chunk.len() < 32 && chunk.bytes().all(|byte| byte.is_ascii_alphanumeric());
        masked.push_str(&if is_plain { chunk.into() } else { mask_chunk(chunk) });
    }
    masked
}

fn mask_chunk(given: &str) -> Cow<'_, str> {
    let mut chunk = Cow::Borrowed(given);
    if given.contains(['[', '(', '{', 'x']) {
        for (defanged, plain) in DEFANGED {
            if chunk.contains(defanged) {
                chunk = chunk.replace(defanged, plain).into();
            }
        }
    }
    let core = chunk.trim_matches(|c: char| !c.is_alphanumeric());
    let mut range = place(&chunk, core);
    let kind = if let Some((before, _)) = core.split_once("://") {
        // The text of a Markdown link comes before its scheme.
        range.start += before.trim_end_matches(char::is_alphabetic).len();
        Some("url")
    } else {
        kind_of(core, chunk != given)
    };
    if let Some(kind) = kind {
        chunk.to_mut().replace_range(range, kind);
    }
    chunk
}

fn kind_of(core: &str, was_defanged: bool) -> Option<&'static str> {
    if core.len() >= 32 && core.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Some("filehash");
    }
    if core.get(..5).is_some_and(|start| start.to_ascii_lowercase().starts_with("cve-")) {
        return Some("cve");
    }
    let host = core.split([':', '/']).next()?;
    let (_, ending) = host.rsplit_once('.').filter(|_| !host.contains('\\'))?;
    let is_domain = was_defanged || (is_among(ending, TOP_LEVEL_DOMAINS) && ending != "NET");
    if host.parse::<Ipv4Addr>().is_ok() {
        Some("ipv4")
    } else if host.contains('@') {
        Some("mailaddress")
    } else {
        is_domain.then_some("fqdn")
    }
}
