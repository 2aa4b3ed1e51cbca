//! Markings of the Traffic Light Protocol.

/// From the loosest, each with the STIX marking definitions that stand for it: TLP 2.0's, then 1.0's.
const LEVELS: [(&str, &[&str]); 6] = [
    ("clear", &["94868c89-83c2-464b-929b-a1a8aa3c8487"]),
    ("white", &["613f2e26-407d-48c7-9eca-b8e91df99dc9"]),
    ("green", &["bab4a63c-aed9-4cf5-a766-dfca5abac2bb", "34098fce-860f-48ae-8e50-ebd3cc5e41da"]),
    ("amber", &["55d920b0-5e8b-4f79-9ee9-91f868d9b421", "f88d31f6-486f-44da-b317-01333bde0b82"]),
    ("amber+strict", &["939a9414-2ddd-4d32-a0cd-375ea402b003"]),
    ("red", &["e828b379-4e03-4974-9ac4-e53a884c97c1", "5e57c739-391a-4eb3-b6be-7d15ca92d5ed"]),
];

/// The usual spelling, in lower case and without `TLP:`.
pub(crate) fn level(marking: &str) -> Option<&'static str> {
    LEVELS.get(strictness(marking)).map(|(name, _)| *name)
}

/// A marking that is none of the protocol's is the strictest, so that it is never dropped.
pub(crate) fn strictness(marking: &str) -> usize {
    let marking = marking.to_lowercase().replace(' ', "");
    LEVELS
        .iter()
        .position(|(name, _)| *name == marking.trim_start_matches("tlp:"))
        .unwrap_or(LEVELS.len())
}

/// As a document shows it: `TLP:AMBER`.
pub(crate) fn banner(marking: &str) -> String {
    format!("TLP:{}", crate::plain_text(marking).to_uppercase().trim_start_matches("TLP:").trim())
}

/// The markings in any text.
pub(crate) fn find(text: &str) -> Vec<&'static str> {
    let starts = text
        .as_bytes()
        .windows(3)
        .enumerate()
        .filter(|(_, three)| three.eq_ignore_ascii_case(b"tlp"));
    let level = |(at, _): (usize, _)| {
        let after =
            text[at + 3..].chars().take(40).flat_map(char::to_lowercase).collect::<String>();
        let mut words = after
            .split(|c: char| !c.is_alphabetic())
            .filter(|word| !matches!(*word, "" | "level" | "marking"));
        match (words.next()?, words.next()) {
            ("amber", Some("strict")) => Some("amber+strict"),
            (word, _) => level(word),
        }
    };
    starts.filter_map(level).collect()
}

pub(crate) fn of_stix_id(id: &str) -> Option<&'static str> {
    LEVELS.iter().find(|(_, ids)| ids.iter().any(|own| id.ends_with(own))).map(|(name, _)| *name)
}

/// The nearest of the four that STIX 2.1 itself defines, and so every consumer knows.
pub(crate) fn stix_id(marking: &str) -> Option<String> {
    let nearest = [1, 1, 2, 3, 3, 5].get(strictness(marking))?;
    LEVELS[*nearest].1.last().map(|id| format!("marking-definition--{id}"))
}
