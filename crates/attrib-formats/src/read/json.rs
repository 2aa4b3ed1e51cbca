//! JSON read one level at a time, so that messages can name the key at fault.

use std::borrow::Cow;
use std::fmt;

use attack_kb::quoted;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

/// What is wrong with a part, and on which of its lines.
pub(super) struct Fault {
    pub(super) line: usize,
    pub(super) cause: String,
}

impl From<String> for Fault {
    fn from(cause: String) -> Self {
        Self { line: 1, cause }
    }
}

impl From<attrib_core::Error> for Fault {
    fn from(error: attrib_core::Error) -> Self {
        error.to_string().into()
    }
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        let message = error.to_string();
        let what = message.rsplit_once(" at line ").map_or(message.as_str(), |(what, _)| what);
        Self {
            line: error.line(),
            cause: format!("broken JSON at column {}: {what}", error.column()),
        }
    }
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object's keys and values, in order.
pub(super) type Entries<'a> = Vec<(Cow<'a, str>, &'a RawValue)>;

/// Refuses a repeated key, one of whose values would otherwise be lost.
pub(super) fn entries(json: &str) -> Result<Entries<'_>, Fault> {
    struct InOrder;
    impl<'de> Visitor<'de> for InOrder {
        type Value = Entries<'de>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
            std::iter::from_fn(|| map.next_entry().transpose())
                .map(|entry| entry.map(|(Text(k), v)| (k, v)))
                .collect()
        }
    }
    let mut deserializer = serde_json::Deserializer::from_str(json);
    let entries = deserializer.deserialize_map(InOrder)?;
    deserializer.end()?;
    let mut keys: Vec<&str> = entries.iter().map(|(key, _)| &**key).collect();
    keys.sort_unstable();
    match keys.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(format!("the key {} appears twice", quoted(pair[0])).into()),
        None => Ok(entries),
    }
}

/// The value of a key, with that key for messages.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub(super) key: &'a str,
    pub(super) value: &'a RawValue,
}

impl<'a> Field<'a> {
    pub(super) fn is_null(self) -> bool {
        self.value.get() == "null"
    }

    pub(super) fn is_object(self) -> bool {
        self.value.get().starts_with('{')
    }

    pub(super) fn is_string(self) -> bool {
        self.value.get().starts_with('"')
    }

    pub(super) fn wrong(self, expected: &str) -> Fault {
        format!("{} must be {expected}, but is {}", quoted(self.key), quoted(self.value.get()))
            .into()
    }

    /// A string, or a number or Boolean as it is written.
    pub(super) fn text(self) -> Result<Cow<'a, str>, Fault> {
        match self.value.get() {
            json if self.is_string() => serde_json::from_str(json)
                .map(|Text(text)| text)
                .map_err(|_| self.wrong("valid text")),
            json if json.starts_with(['{', '[']) || self.is_null() => Err(self.wrong("text")),
            scalar => Ok(scalar.into()),
        }
    }

    /// A number or Boolean, which may be in quotes.
    pub(super) fn parse<T: std::str::FromStr>(self, expected: &str) -> Result<T, Fault> {
        self.text()
            .ok()
            .and_then(|text| text.trim().to_lowercase().parse().ok())
            .ok_or_else(|| self.wrong(expected))
    }

    /// The items of a list, or any other value as a list of one.
    pub(super) fn items(self) -> Result<impl Iterator<Item = Self>, Fault> {
        let json = self.value.get();
        let values =
            if json.starts_with('[') { serde_json::from_str(json)? } else { vec![self.value] };
        Ok(values
            .into_iter()
            .map(move |value| Self { value, ..self })
            .filter(|item| !item.is_null()))
    }
}

/// Which format a JSON object is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Incident,
    Layer,
    Bundle,
    StixObject,
    /// Attack Flow's `.afb`.
    Builder,
    Misp,
    /// One alert, or an API's page of them.
    Alert,
}

impl Shape {
    pub(super) fn of(entries: &Entries<'_>) -> Self {
        let get = |key: &str| {
            entries.iter().find(|(own, _)| own == key).map_or("", |(_, value)| value.get())
        };
        let (has, is_list) = (|key| !get(key).is_empty(), |key| get(key).starts_with('['));
        let is_alerts = |(key, value): &(Cow<'_, str>, &RawValue)| match &**key {
            "rule" | "threat" | "kibana" | "signal" | "properties" | "_source" | "fields"
            | "hits" => value.get().starts_with(['{', '[']),
            "value" | "alerts" => value.get().starts_with('['),
            "data" => value.get().contains("\"affected_items\""),
            "@timestamp" | "AlertName" | "SystemAlertId" | "AttackTechniques"
            | "mitreTechniques" | "additionalData" | "AdditionalData" => true,
            key => ["kibana.", "threat.", "rule.", "@odata."]
                .iter()
                .any(|start| key.starts_with(start)),
        };
        if get("techniques").contains("\"techniqueID\"")
            || (has("domain") && (has("versions") || has("version")))
        {
            Self::Layer
        } else if has("techniques") || has("software") || has("opinions") {
            Self::Incident
        } else if is_list("objects") {
            if has("schema") { Self::Builder } else { Self::Bundle }
        } else if has("Event")
            || has("response")
            || (has("info") && (has("Tag") || has("Attribute")))
        {
            Self::Misp
        } else if has("type")
            && get("id").starts_with(&format!("{}--", get("type").trim_end_matches('"')))
        {
            Self::StixObject
        } else if entries.iter().any(is_alerts) {
            Self::Alert
        } else {
            Self::Incident
        }
    }

    pub(super) fn from_text(json: &str) -> Self {
        entries(json).map_or(Self::Incident, |entries| Self::of(&entries))
    }
}

/// The items of a list, a lone value as a list of one, and nothing for null.
pub(super) fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        lone => std::slice::from_ref(lone),
    }
}

/// The strings among the [`items`].
pub(super) fn strings(value: &Value) -> impl Iterator<Item = &str> {
    items(value).iter().filter_map(Value::as_str)
}

/// A string, or else nothing.
pub(super) fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default().trim()
}
