//! Reading and ranking incidents.

use attrib::Context;
use attrib::formats::{Detail, Format, Reader, Record, Writer};
use attrib::kb::{Entry, Kind};
use axum::Json;
use axum::extract::Query;
use axum::extract::rejection::QueryRejection;
use axum::http::header;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::State;
use crate::fault::{self, Body, Fault};

const MOST_INCIDENTS: usize = 1000;

/// The knowledge base's name, and all that an incident can have of it.
pub(crate) async fn base(shared: State) -> Json<Value> {
    let base = shared.model.base();
    let describe = |entry: Entry<'_>| {
        let (aliases, parent): (Vec<_>, _) =
            (entry.aliases().collect(), entry.parent().map(Entry::name));
        json!({"id": entry.id(), "name": entry.name(), "kind": entry.kind().to_string(), "aliases": aliases, "parent": parent})
    };
    let entries = [Kind::Technique, Kind::Malware, Kind::Tool]
        .into_iter()
        .flat_map(|kind| base.entries(kind));
    Json(
        json!({"release": base.release().to_string(), "entries": entries.map(describe).collect::<Value>()}),
    )
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Reading {
    merge: bool,
}

/// Broken records are listed beside the others, unless they would be missing from a merged one.
pub(crate) async fn read(
    shared: State,
    options: Result<Query<Reading>, QueryRejection>,
    body: Body,
) -> Result<Json<Value>, Fault> {
    let (Query(Reading { merge }), file, reader) =
        (options?, fault::bytes(body)?, shared.reader.clone());
    let job = move |context: &Context| {
        let (mut incidents, mut errors) = (Vec::new(), Vec::new());
        for record in records(&reader, &file, context)? {
            match record {
                Ok(record) => incidents.push(record),
                Err(error) => errors.push(error.to_string()),
            }
        }
        if !errors.is_empty() && (merge || incidents.is_empty()) {
            return Err(Fault::new(errors.join("\n")));
        }
        if merge {
            incidents = vec![Record::merged(reader.base(), incidents)];
        }
        Ok(Json(json!({"incidents": incidents, "errors": errors})))
    };
    shared.ranking.run(job).await
}

fn records(
    reader: &Reader,
    file: &[u8],
    context: &Context,
) -> Result<Vec<Result<Record, attrib::formats::Error>>, Fault> {
    let records: Vec<_> = reader
        .read(file)
        .take(MOST_INCIDENTS + 1)
        .take_while(|_| context.check().is_ok())
        .collect();
    context.check()?;
    if records.len() > MOST_INCIDENTS {
        return Err(Fault::new(format!(
            "it has more than {MOST_INCIDENTS} incidents; use `attributor rank` for those"
        )));
    }
    Ok(records)
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Ranking {
    top: usize,
    explain: bool,
    format: String,
}

impl Default for Ranking {
    fn default() -> Self {
        Self { top: 10, explain: false, format: "json".to_owned() }
    }
}

/// What `attributor rank` would write.
pub(crate) async fn rank(
    shared: State,
    options: Result<Query<Ranking>, QueryRejection>,
    body: Body,
) -> Result<impl IntoResponse, Fault> {
    let (Query(Ranking { top, explain, format }), file, own) =
        (options?, fault::bytes(body)?, shared.0.clone());
    let (format, kind) = match format.as_str() {
        "json" => (Format::Json, "application/x-ndjson"),
        "text" => (Format::Text, "text/plain; charset=utf-8"),
        "markdown" => (Format::Markdown, "text/markdown; charset=utf-8"),
        "csv" => (Format::Csv, "text/csv; charset=utf-8"),
        "layer" => (Format::Layer, "application/json"),
        "stix" => (Format::Stix, "application/json"),
        "html" => (Format::Html, "text/html; charset=utf-8"),
        _ => {
            return Err(Fault::new(
                "`format` must be json, text, markdown, csv, layer, stix or html",
            ));
        }
    };
    let detail = if explain { Detail::Full } else { format.detail() };
    let job = move |context: &Context| {
        let mut writer = Writer::new(format, Vec::new());
        for record in records(&own.reader, &file, context)? {
            context.check()?;
            writer.write(
                format.render(&own.model.assess_record(record?, detail, context)?.with_top(top))?,
            )?;
        }
        Ok(writer.finish()?)
    };
    Ok(([(header::CONTENT_TYPE, kind)], shared.ranking.run(job).await?))
}
