//! Asking a DeLP3E or an InCA model.

use std::convert::Infallible;

use attrib::delp::worlds::{Annotated, Variables};
use attrib::delp::{self, Literal, Program};
use attrib::delp3e::{self, Evidence};
use attrib::formats::html::interval_bar;
use attrib::{Context, Interval, inca};
use axum::Json;
use axum::http::header;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::arguments::{ground, only};
use crate::fault::{self, Body, Fault};
use crate::{State, scenarios};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    method: Method,
    program: String,
    #[serde(default)]
    network: String,
    #[serde(default)]
    queries: Vec<String>,
    #[serde(default)]
    evidence: Vec<String>,
    #[serde(default)]
    add: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Method {
    Delp3e,
    Inca,
}

enum Model {
    Delp3e(delp3e::Model, Evidence),
    Inca(inca::Model),
}

/// A request, compiled.
struct Asked {
    model: Model,
    queries: Vec<Literal>,
    notes: Vec<String>,
    warnings: Vec<delp::Diagnostic>,
}

impl Asked {
    fn new(body: Body, context: &Context) -> Result<Self, Fault> {
        let request: Request = fault::json(body)?;
        let at = |field| move |error| Fault::of_field(field, error);
        let added: Result<Vec<_>, _> = request.add.iter().map(|clause| clause.parse()).collect();
        let program = Program::from_either_form(&request.program)
            .map_err(at("program"))?
            .with_rules(added.map_err(at("add"))?);
        let (warnings, mut notes) = (program.warnings(&[]), Vec::new());
        let model = match request.method {
            Method::Delp3e => {
                let network = Some(&request.network).filter(|text| !text.trim().is_empty());
                let network =
                    network.map(|text| text.parse()).transpose().map_err(at("network"))?;
                let evidence = request
                    .evidence
                    .iter()
                    .fold(Evidence::default(), |all, text| all.with_assignment(text));
                Model::Delp3e(delp3e::Model::new(program, network.unwrap_or_default())?, evidence)
            }
            Method::Inca if request.evidence.is_empty() => Model::Inca(inca::Model::new(program)?),
            Method::Inca => {
                let evidence: Result<Vec<_>, _> =
                    request.evidence.iter().map(|text| text.parse()).collect();
                let given = inca::Model::new(program)?.given(evidence.map_err(at("evidence"))?)?;
                let (model, dropped) = given.revised(context)?;
                notes.extend(
                    dropped.iter().map(|formula| format!("the evidence replaces {formula}")),
                );
                Model::Inca(model)
            }
        };
        let rules = model.annotated();
        let queries = ground(
            &request.queries,
            |query| rules.instances(query, context),
            || rules.conclusions(context),
        )?;
        let unknown = queries.iter().filter(|query| !rules.knows(query));
        notes.extend(unknown.map(|query| {
            format!("the program never mentions the predicate or a constant of {query}")
        }));
        Ok(Self { model, queries, notes, warnings })
    }
}

impl Model {
    fn annotated(&self) -> &Annotated {
        match self {
            Self::Delp3e(model, _) => model.annotated(),
            Self::Inca(model) => model.annotated(),
        }
    }

    fn intervals(
        &self,
        queries: &[Literal],
        context: &Context,
    ) -> Result<Vec<Interval>, attrib::Error> {
        Ok(match self {
            Self::Delp3e(model, evidence) => {
                model.intervals(queries, evidence, delp3e::Method::Compile, context)?
            }
            Self::Inca(model) => model.intervals(queries, context)?,
        })
    }

    /// Each simple thing that can be given as evidence.
    fn observations(&self) -> Vec<String> {
        let each = |all: &Variables, spell: fn(&str, &str) -> String| {
            let states = |at| all.states(at).iter().map(move |state| spell(all.name(at), state));
            (0..all.len()).flat_map(states).collect()
        };
        match self {
            Self::Delp3e(model, _) => {
                each(model.network().variables(), |name, state| format!("{name}={state}"))
            }
            Self::Inca(model) => each(model.environment().variables(), |name, state| {
                if state == "true" { name.to_owned() } else { format!("not {name}") }
            }),
        }
    }
}

/// A line on the model, and then one each time that the intervals narrow.
pub(crate) async fn intervals(shared: State, body: Body) -> Result<impl IntoResponse, Fault> {
    let asked = shared.reasoning.run(|context| Asked::new(body, context)).await?;
    let (sender, receiver) = tokio::sync::mpsc::unbounded_channel();
    let job = shared.reasoning.start(move |context| {
        let send = |line: Value| drop(sender.send(format!("{line}\n")));
        let Asked { model, queries, notes, warnings } = asked;
        send(json!({"observations": model.observations(), "notes": notes, "warnings": warnings}));
        let row = |(query, own): (&Literal, Interval)| {
            json!({"query": query, "lower": own.lower(), "upper": own.upper(), "exact": own.is_exact(), "html": interval_bar(own)})
        };
        for step in Interval::narrowing(context, |context| model.intervals(&queries, context)) {
            send(match step {
                Ok(intervals) => json!({"intervals": queries.iter().zip(intervals).map(row).collect::<Value>()}),
                Err(error) => json!(Fault::from(error)),
            });
        }
    });
    let lines = futures_util::stream::unfold((receiver, job.await?), |(mut receiver, job)| async {
        Some((Ok::<_, Infallible>(receiver.recv().await?), (receiver, job)))
    });
    Ok(([(header::CONTENT_TYPE, "application/x-ndjson")], axum::body::Body::from_stream(lines)))
}

pub(crate) async fn scenarios(shared: State, body: Body) -> Result<Json<Value>, Fault> {
    let job = |context: &Context| {
        let Asked { model, queries, .. } = Asked::new(body, context)?;
        let query = only(&queries)?;
        Ok(Json(match model {
            Model::Delp3e(model, evidence) => {
                let account = model.register(&queries, context)?.explain(0, &evidence, context)?;
                json!({"query": query, "html": scenarios::of_delp3e(&account).0, "explanation": account})
            }
            Model::Inca(model) => {
                let account = model.explain(query, context)?;
                json!({"query": query, "html": scenarios::of_inca(&account).0, "explanation": account})
            }
        }))
    };
    shared.reasoning.run(job).await
}
