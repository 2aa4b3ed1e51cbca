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
    let digits_at =
        move |start: usize| bytes.iter().skip(start).take_while(|b| b.is_ascii_digit()).count();
    let is_word = move |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphanumeric);
    (0..bytes.len()).filter_map(move |start| {
        let initial = bytes[start].to_ascii_uppercase();
        if !b"TSGCM".contains(&initial)
            || (start > 0 && is_word(start - 1))
            || digits_at(start + 1) != 4
        {
            return None;
        }
        let mut end = start + 5;
        // A malformed sub-technique, such as `T1059.01` or `T1059.001/003`, stays whole, so that it
        // is reported and not read as something else.
        while let (b'T', [b'.', ..], digits @ 1..) | (b'T', [b'/' | b'_' | b'-', ..], digits @ 3) =
            (initial, &bytes[end..], digits_at(end + 1))
        {
            end += 1 + digits;
        }
        if initial == b'T'
            && end == start + 5
            && bytes[end..].starts_with(b" .")
            && digits_at(end + 2) == 3
        {
            end += 5;
        }
        (!is_word(end)).then(|| {
            (
                start..end,
                text[start..end]
                    .to_ascii_uppercase()
                    .replace(['/', '_', '-'], ".")
                    .replace(' ', ""),
            )
        })
    })
}
