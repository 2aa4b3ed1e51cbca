use crate::is_among;

/// A run without any full stop, such as a listing, is cut at the next space after this many bytes.
const LONGEST: usize = 1000;
/// A shorter line was not ended by wrapping.
const WRAPPED: usize = 50;
const ABBREVIATIONS: &str =
    "al approx cf co corp dr e.g eg fig i.e ie inc ltd mr mrs ms no st u.k u.s ver vs";

/// The sentences of plain text or Markdown, as slices of it. A heading, an item of a list and a row of
/// a table are each one, and a line that is merely wrapped does not end one.
///
/// ```
/// let text = "# Summary\nIt ran a.exe, e.g. at\nlogon. Then it slept.";
/// let found: Vec<&str> = attrib_text::sentences(text).collect();
/// assert_eq!(found, ["# Summary", "It ran a.exe, e.g. at\nlogon.", "Then it slept."]);
/// ```
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let (mut at, mut line_start) = (0, 0);
    let next = move || {
        let start = text.len() - text[at..].trim_start().len();
        line_start = text[at..start].rfind('\n').map_or(line_start, |end| at + end + 1);
        let mut bytes = text.bytes().enumerate().skip(start);
        let end = bytes.find(|&(end, byte)| match byte {
            b'.' | b'!' | b'?' => is_full_stop(&text[start..end], &text[end + 1..]),
            b'\n' => {
                let before = std::mem::replace(&mut line_start, end + 1);
                let is_under_way =
                    start < before || text[before..start].contains(char::is_alphabetic);
                end - start > LONGEST
                    || !is_wrapped(text[before..end].trim(), is_under_way, &text[end + 1..])
            }
            b' ' => end - start > LONGEST,
            _ => byte.is_ascii() && end - start > 4 * LONGEST,
        });
        at = end.map_or(text.len(), |(end, _)| end + 1);
        if let Some((_, b'.' | b'!' | b'?')) = end {
            at = text.len() - text[at..].trim_start_matches(is_closing).len();
        }
        (start < text.len()).then(|| text[start..at].trim_end())
    };
    std::iter::from_fn(next)
}

fn is_closing(c: char) -> bool {
    matches!(c, '"' | '”' | '’' | ')')
}

fn is_full_stop(before: &str, after: &str) -> bool {
    let after = after.trim_start_matches(is_closing);
    if !after.starts_with(char::is_whitespace) {
        return false;
    }
    let word = before.rsplit([' ', '(', '\n']).next().unwrap_or_default();
    let numbers_an_item = before.len() <= 2 && before.bytes().all(|byte| byte.is_ascii_digit());
    !numbers_an_item && !is_among(word, ABBREVIATIONS)
}

/// A sentence `is_under_way` if it did not start with this line.
fn is_wrapped(line: &str, is_under_way: bool, rest: &str) -> bool {
    let next = rest.trim_start_matches([' ', '\t', '\r']);
    let after_number = next.trim_start_matches(|c: char| c.is_ascii_digit());
    let starts_a_block = next.starts_with(['\n', '#', '|', '-', '*', '•', '>'])
        || after_number.starts_with(". ")
        || after_number.starts_with(") ");
    // In a narrow column, only the full stop that follows shows that it is a sentence.
    let is_narrow = || {
        let mut following = next.bytes().take(2 * WRAPPED).take_while(|&byte| byte != b'\n');
        2 * line.len() >= WRAPPED && following.any(|byte| byte == b'.')
    };
    let is_unfinished = next.starts_with(char::is_lowercase)
        || (!line.ends_with(':') && (is_under_way || line.len() >= WRAPPED || is_narrow()));
    is_unfinished && !starts_a_block && !line.starts_with(['#', '|'])
}

/// The parts of a sentence that may each tell of another step.
pub(crate) fn clauses(sentence: &str) -> impl Iterator<Item = &str> {
    let parts = sentence.split(';').flat_map(|part| part.split(", "));
    parts.flat_map(|part| part.split(" and ")).filter(|part| part.len() < sentence.len())
}
