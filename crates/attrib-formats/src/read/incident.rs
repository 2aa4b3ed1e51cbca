//! Our own JSON form of an incident.

use attack_kb::quoted;
use attrib_core::Indicator;

use super::json::{Entries, Fault, Field, entries};
use crate::draft::{Draft, YEARS};
use crate::record::LISTS;
use crate::source::unreadable;

pub(super) fn parse(entries: &Entries<'_>) -> Result<Draft, Fault> {
    let (mut draft, mut strangers) = (Draft::default(), Vec::new());
    for (key, value) in entries {
        let field = Field { key, value };
        let text = || {
            Ok::<_, Fault>(Some(field.text()?.trim().to_owned()).filter(|text| !text.is_empty()))
        };
        match key.trim().to_lowercase().as_str() {
            _ if field.is_null() => {}
            "id" => draft.id = Some(field.text()?.into_owned()),
            "year" => {
                let year = field.parse("a year").ok().filter(|year| YEARS.contains(year));
                draft.year = Some(year.ok_or_else(|| field.wrong("a year, such as 2026"))?);
            }
            "ordered" => draft.is_ordered = field.parse("true or false")?,
            "actor" => draft.labels.extend(text()?),
            "tlp" => draft.tlp = text()?,
            "notes" => {
                for note in field.items()? {
                    draft.notes.push(note.text()?.into_owned());
                }
            }
            "indicators" => {
                for item in field.items()? {
                    draft.indicators.push(detailed(item, None, &mut draft.notes)?);
                }
            }
            other => match LISTS.iter().find(|(list, _)| *list == other) {
                Some((_, kind)) => list(field, kind, &mut draft.indicators, &mut draft.notes)?,
                None => strangers.push(&**key),
            },
        }
    }
    // One strange key may be a slip. Nothing but several is another format.
    if strangers.len() > 1 && strangers.len() == entries.len() {
        return Err(unreadable(&format!(
            "JSON of another form, with the keys {}",
            quoted(&strangers.join(", "))
        ))
        .into());
    }
    // The analyst has confirmed or removed all that was inferred.
    if !draft.indicators.iter().any(Indicator::is_inferred) {
        draft.notes.retain(|note| note != super::reader::INFERRED);
    }
    draft.notes.extend(strangers.into_iter().map(unrecognised));
    Ok(draft)
}

fn unrecognised(key: &str) -> String {
    format!("the key {} is not recognised, and was ignored", quoted(key))
}

fn list(
    field: Field<'_>,
    kind: &str,
    indicators: &mut Vec<Indicator>,
    notes: &mut Vec<String>,
) -> Result<(), Fault> {
    for item in field.items()? {
        if item.is_object() {
            indicators.push(detailed(item, Some(kind), notes)?);
        } else if item.is_string() {
            // No technique, software, sector or country has one of these in its name.
            let text = item.text()?;
            let values = text.split([',', ';']).map(str::trim).filter(|value| !value.is_empty());
            indicators.extend(values.map(|value| Indicator::new(kind, value)));
        } else {
            return Err(item.wrong("a list of ids, names or objects"));
        }
    }
    Ok(())
}

/// `{"id", …}` in the list of one kind, or `{"kind", "value", …}` among `indicators`.
fn detailed(
    item: Field<'_>,
    kind: Option<&str>,
    notes: &mut Vec<String>,
) -> Result<Indicator, Fault> {
    if !item.is_object() {
        return Err(item.wrong("a list of objects with a `kind` and a `value`"));
    }
    let entries = entries(item.value.get())?;
    let (own_keys, shape): (&[&str], _) = match kind {
        Some(_) => (&["id"], "a list of ids, or of objects with an `id`"),
        None => (&["kind", "value"], "a list of objects with a `kind` and a `value`"),
    };
    let is_known = |key: &str| {
        own_keys
            .iter()
            .chain(&["confidence", "tactic", "source", "inferred"])
            .any(|k| k.eq_ignore_ascii_case(key))
    };
    notes
        .extend(entries.iter().filter(|(key, _)| !is_known(key)).map(|(key, _)| unrecognised(key)));
    let fields =
        || entries.iter().map(|(key, value)| Field { key, value }).filter(|field| !field.is_null());
    let get = |key: &str| fields().find(|field| field.key.eq_ignore_ascii_case(key));
    let need = |key| get(key).ok_or_else(|| item.wrong(shape));

    let mut indicator = if let Some(kind) = kind {
        Indicator::new(kind, need("id")?.text()?.trim())
    } else {
        let (kind, value) = (need("kind")?.text()?, need("value")?);
        match value.value.get().parse() {
            Ok(number) => Indicator::number(&kind, number)?,
            Err(_) => Indicator::new(&kind, &value.text()?),
        }
    };
    if let Some(confidence) = get("confidence") {
        indicator = indicator.with_confidence(confidence.parse("a number from 0 to 1")?)?;
    }
    if let Some(tactic) = get("tactic") {
        indicator = indicator.with_tactic(tactic.text()?);
    }
    if let Some(source) = get("source") {
        indicator = indicator.with_source(source.text()?);
    }
    if get("inferred").map(|flag| flag.parse("true or false")).transpose()? == Some(true) {
        indicator = indicator.inferred();
    }
    Ok(indicator)
}
