use std::ops::Range;

/// Ids that ATT&CK 19 introduced, each with the older id that it replaced, so that a base from
/// before it can read newer input.
const RENUMBERED_IN_19: [(&str, &str); 15] = [
    ("T1684.001", "T1656"),
    ("T1684.002", "T1672"),
    ("T1685", "T1562.001"),
    ("T1685.001", "T1562.002"),
    ("T1685.002", "T1562.008"),
    ("T1685.003", "T1562.011"),
    ("T1685.004", "T1562.012"),
    ("T1685.005", "T1070.001"),
    ("T1685.006", "T1070.002"),
    ("T1686", "T1562.004"),
    ("T1686.001", "T1562.007"),
    ("T1686.002", "T1562.013"),
    ("T1688", "T1562.009"),
    ("T1689", "T1562.010"),
    ("T1690", "T1562.003"),
];

pub(crate) fn older_id(id: &str) -> Option<&'static str> {
    RENUMBERED_IN_19.iter().find(|(newer, _)| *newer == id).map(|(_, older)| *older)
}

/// Finds what looks like the id of a technique, software, a group, a campaign or a mitigation: its
/// place in `text`, and its usual spelling. It need not exist.
///
/// ```
/// let text = "t1059.001, and https://attack.mitre.org/techniques/T1566/001/ but not AT1234";
/// let ids: Vec<String> = attack_kb::find_ids(text).map(|(_, id)| id).collect();
/// assert_eq!(ids, ["T1059.001", "T1566.001"]);
/// ```
pub fn find_ids(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    let bytes = text.as_bytes();
    let firsts = (0..bytes.len()).filter_map(move |start| id_at(bytes, start));
    firsts.flat_map(move |first| {
        std::iter::successors(Some(first), move |(place, id)| sibling(bytes, place.end, id))
    })
}

fn digits(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// The length of one of `marks` and a sub-technique's number, if `text` starts with them.
fn suffix(text: &[u8], marks: &[&str]) -> Option<usize> {
    let number = marks
        .iter()
        .filter_map(|mark| text.strip_prefix(mark.as_bytes()))
        .find(|rest| rest.starts_with(b"0") && digits(rest) == 3)?;
    Some(text.len() - number.len() + 3)
}

fn id_at(text: &[u8], start: usize) -> Option<(Range<usize>, String)> {
    let is_word = |at: usize| text.get(at).is_some_and(u8::is_ascii_alphanumeric);
    let initial = text[start].to_ascii_uppercase();
    if !b"TSGCM".contains(&initial)
        || (start > 0 && is_word(start - 1))
        || digits(&text[start + 1..]) != 4
    {
        return None;
    }
    let mut end = start + 5;
    if initial == b'T' {
        // Escaped, defanged, emphasised or split by a space.
        end += suffix(&text[end..], &["\\.", "[.]", "(.)", "**.", " .", ". "]).unwrap_or(0);
        // A malformed sub-technique, such as `T1059.01` or `T1059.001/003`, stays whole, so that it
        // is reported and not read as something else.
        while let [mark, rest @ ..] = &text[end..]
            && let (b'.', length @ 1..) | (b'/' | b'_' | b'-', length @ 3) = (mark, digits(rest))
        {
            end += 1 + length;
        }
    }
    let numbers = text[start + 1..end]
        .split(|byte| !byte.is_ascii_digit())
        .filter(|number| !number.is_empty());
    let mut id = String::from(char::from(initial));
    for (at, number) in numbers.enumerate() {
        id.extend(
            (at > 0).then_some('.').into_iter().chain(number.iter().copied().map(char::from)),
        );
    }
    (!is_word(end)).then_some((start..end, id))
}

/// The second of `T1059.001/.003`.
fn sibling(text: &[u8], start: usize, before: &str) -> Option<(Range<usize>, String)> {
    let (parent, _) = before.split_once('.')?;
    let end = start + suffix(&text[start..], &["/.", " / .", ",.", ", .", " & .", " and ."])?;
    Some((start..end, format!("{parent}.{}", String::from_utf8_lossy(&text[end - 3..end]))))
}
