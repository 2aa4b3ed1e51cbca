//! InCA's bounds, beside HiGHS on a linear program over all worlds.

use std::path::Path;

use anyhow::{Result, ensure};
use attrib::Context;
use attrib::inca::Model;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::Workload;
use crate::reasoning::lines;

const RULES: &str = "a @ x0 or x1.  b @ x2.  h -< a.  ~h -< a, b.";

pub(crate) fn workloads(data: Option<&Path>) -> Result<Vec<Workload>> {
    let mut all = Vec::new();
    for (events, span, slack, aim) in [
        (16, 16, 0.02, 10.0),
        (20, 20, 0.02, 50.0),
        (30, 30, 0.02, 0.0),
        (30, 30, 0.0, 0.0),
        (300, 5, 0.0, 0.0),
        (3000, 5, 0.02, 0.0),
    ] {
        let formulas = formulas(events, span);
        let text = lines(formulas.len(), |at| {
            let (Formula([a, b, c], [first, second]), p) = &formulas[at];
            let [a, b, c] = [a, b, c]
                .map(|(event, holds)| format!("{}x{event}", if *holds { "" } else { "not " }));
            let [first, second] = [first, second].map(|is_and| if *is_and { "and" } else { "or" });
            format!(
                "({a} {first} {b}) {second} {c} : [{}, {}].",
                (p - slack).max(0.0),
                (p + slack).min(1.0)
            )
        });
        let shape = if span < events { "a chain of" } else { "unstructured," };
        let name = format!("InCA, {shape} {events} events, {} formulas ± {slack}", formulas.len());
        let mut workload = bounds(name, text + RULES);
        workload.peers.extend((aim > 0.0).then_some(("worlds.highs", aim)));
        let formulas: Vec<_> = formulas
            .iter()
            .map(|(Formula(literals, ands), p)| json!([literals, ands, p]))
            .collect();
        workload.input = json!({"events": events, "slack": slack, "formulas": formulas});
        all.push(workload);
    }
    if let Some(data) = data {
        let text = std::fs::read_to_string(data.join("cases/inca/generated/atoms_1000.delp"))?;
        all.push(bounds("InCA, atoms_1000".to_owned(), text));
    }
    Ok(all)
}

fn bounds(name: String, text: String) -> Workload {
    Workload::alone(name, move || {
        let interval =
            Model::new(text.parse()?)?.intervals(&["h".parse()?], &Context::default())?[0];
        ensure!(interval.is_exact(), "{interval}");
        Ok(vec![interval.lower(), interval.upper()])
    })
}

/// `(a ∘ b) ∘ c`: three events with their signs, and for each ∘ whether it is `and`.
struct Formula([(usize, bool); 3], [bool; 2]);

/// Twice as many formulas as events, each within `span` neighbours, with their probabilities under
/// a hidden distribution over forty worlds.
fn formulas(events: usize, span: usize) -> Vec<(Formula, f64)> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(events as u64);
    let worlds: Vec<Vec<bool>> =
        (0..40).map(|_| (0..events).map(|_| rng.random_bool(0.35)).collect()).collect();
    let formula = |at: usize| {
        let start = rng.random_range(0..=events - span);
        let mut literals =
            [(); 3].map(|()| (start + rng.random_range(0..span), rng.random_bool(0.7)));
        // The query's own events get a range each, or its bounds would be 0 and 1.
        if at < 3 {
            literals = [(at, true); 3];
        }
        let ands: [bool; 2] = rng.random();
        let join = |is_and: bool, a: bool, b: bool| if is_and { a && b } else { a || b };
        let holds = |world: &&Vec<bool>| {
            let [a, b, c] = literals.map(|(event, sign)| world[event] == sign);
            join(ands[1], join(ands[0], a, b), c)
        };
        (Formula(literals, ands), worlds.iter().filter(holds).count() as f64 / 40.0)
    };
    (0..2 * events).map(formula).collect()
}
