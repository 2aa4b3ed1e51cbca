//! Times as exports and spreadsheets write them.

use jiff::civil::DateTime;
use jiff::tz::Offset;

/// Whether a date can only be read with its day first, and so all those of its file must be.
pub(super) fn is_day_first(text: &str) -> bool {
    let day: String = text.chars().take_while(char::is_ascii_digit).collect();
    (1..=2).contains(&day.len())
        && (text[day.len()..].starts_with('.') || day.parse().is_ok_and(|day: u8| day > 12))
}

/// Seconds since 1970. A time without a zone is in UTC.
pub(super) fn seconds(text: &str, is_day_first: bool) -> Option<i64> {
    if let Ok(stamp) = text.parse::<jiff::Timestamp>() {
        return Some(stamp.as_second());
    }
    let numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let numbers: Vec<i16> =
        numbers.take(6).map(|digits| digits.parse().ok()).collect::<Option<_>>()?;
    let (year, month, day) = match *numbers.get(..3)? {
        [year, month, day] if year >= 1000 => (year, month, day),
        [day, month, year] if is_day_first => (year, month, day),
        [month, day, year] => (year, month, day),
        _ => return None,
    };
    let [hour, minute, second] = [3, 4, 5].map(|at| numbers.get(at).copied().unwrap_or(0));
    let hour = match text.to_lowercase() {
        text if text.contains("pm") => hour % 12 + 12,
        text if text.contains("am") => hour % 12,
        _ => hour,
    };
    let [month, day, hour, minute, second] =
        [month, day, hour, minute, second].map(|n| i8::try_from(n).unwrap_or(-1));
    let time = DateTime::new(
        if year < 100 { 2000 + year } else { year },
        month,
        day,
        hour,
        minute,
        second,
        0,
    )
    .ok()?;
    Some(Offset::UTC.to_timestamp(time).ok()?.as_second())
}
