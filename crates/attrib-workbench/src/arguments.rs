//! Asking a defeasible logic program.

use attrib::delp::{self, Extent, Literal, Program, Reasoner, Verdict};
use attrib::{ArgumentTree, Context};
use axum::Json;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::State;
use crate::fault::{self, Body, Fault};

const MOST_QUERIES: usize = 1000;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Request {
    program: String,
    queries: Vec<String>,
    criterion: Option<String>,
    complete: bool,
}

/// A request, compiled.
struct Asked {
    program: Program,
    reasoner: Reasoner,
    queries: Vec<Literal>,
    extent: Extent,
}

/// The instances of some queries, or without any, all `conclusions`.
pub(crate) fn ground(
    texts: &[String],
    instances: impl Fn(&Literal) -> Result<Vec<Literal>, delp::Error>,
    conclusions: impl FnOnce() -> Result<Vec<Literal>, delp::Error>,
) -> Result<Vec<Literal>, Fault> {
    let mut queries = if texts.is_empty() { conclusions()? } else { Vec::new() };
    for text in texts {
        if queries.len() <= MOST_QUERIES {
            queries.extend(instances(
                &text.parse().map_err(|error| Fault::of_field("queries", error))?,
            )?);
        }
    }
    if queries.len() > MOST_QUERIES {
        return Err(Fault::new(format!(
            "that is more than {MOST_QUERIES} queries; ask something narrower"
        )));
    }
    Ok(queries)
}

async fn ask(
    shared: State,
    body: Body,
    answer: fn(Asked, &Context) -> Result<Value, Fault>,
) -> Result<Json<Value>, Fault> {
    let job = move |context: &Context| {
        let request: Request = fault::json(body)?;
        let mut program: Program =
            request.program.parse().map_err(|error| Fault::of_field("program", error))?;
        if let Some(name) = request.criterion {
            program = program.with_criterion(name.parse()?);
        }
        let reasoner = Reasoner::new(&program)?;
        let queries = ground(
            &request.queries,
            |query| reasoner.instances(query, context),
            || reasoner.conclusions(context),
        )?;
        let extent = if request.complete { Extent::Complete } else { Extent::Decisive };
        answer(Asked { program, reasoner, queries, extent }, context).map(Json)
    };
    shared.reasoning.run(job).await
}

pub(crate) async fn answers(shared: State, body: Body) -> Result<Json<Value>, Fault> {
    ask(shared, body, |Asked { program, reasoner, queries, .. }, context| {
        let pairs = queries.iter().zip(reasoner.answers(&queries, context)?);
        let answers: Value =
            pairs.map(|(query, answer)| json!({"query": query, "answer": answer})).collect();
        Ok(json!({"answers": answers, "warnings": program.warnings(&[])}))
    })
    .await
}

pub(crate) async fn trees(shared: State, body: Body) -> Result<Json<Value>, Fault> {
    ask(shared, body, |Asked { reasoner, queries, extent, .. }, context| {
        let verdict = reasoner.explain(only(&queries)?, extent, context)?;
        let mut result = serde_json::to_value(&verdict)?;
        (result["sentences"], result["html"]) =
            (verdict.sentences().into(), drawn(&verdict).into());
        Ok(result)
    })
    .await
}

pub(crate) async fn graph(shared: State, body: Body) -> Result<Json<Value>, Fault> {
    ask(shared, body, |Asked { reasoner, queries, .. }, context| {
        let graph = reasoner.defeat_graph(&queries, context)?;
        let mut result = serde_json::to_value(&graph)?;
        match graph.to_svg() {
            Ok(svg) => result["svg"] = svg.into(),
            Err(why) => result["undrawn"] = why.to_string().into(),
        }
        Ok(result)
    })
    .await
}

pub(crate) fn only(queries: &[Literal]) -> Result<&Literal, Fault> {
    match queries {
        [query] => Ok(query),
        _ => Err(Fault::new(format!(
            "this explains one query at a time, and there are {}",
            queries.len()
        ))),
    }
}

/// As the HTML report draws them. Only the top of a large tree starts open.
pub(crate) fn drawn(verdict: &Verdict) -> String {
    const SMALL: usize = 30;
    fn size(tree: &ArgumentTree) -> usize {
        1 + tree.defeaters.iter().map(size).sum::<usize>()
    }
    let trees: Vec<ArgumentTree> = verdict.trees.iter().map(ArgumentTree::from).collect();
    let is_small = trees.iter().map(size).sum::<usize>() <= SMALL;
    let open = |at: usize| if is_small { usize::MAX } else { usize::from(at == 0) };
    trees.iter().enumerate().map(|(at, tree)| attrib::formats::html::tree(tree, open(at))).collect()
}
