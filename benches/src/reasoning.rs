//! DeLP. No peer can be installed, so these are timed alone.

use anyhow::Result;
use attrib::Context;
use attrib::delp::{Literal, Program, Reasoner};

use crate::Workload;

pub(crate) fn workloads(data: Option<&std::path::Path>) -> Result<Vec<Workload>> {
    let mut all = vec![first_query("one of 100 ground debates", &debates(100), "claim0")?];
    for count in [10, 30] {
        all.push(first_query(
            &format!("one of {count} suspects"),
            &suspects(count),
            "condOp(s1, op)",
        )?);
    }
    all.push(from_text("all of 170 suspects", suspects(170), "condOp(X, op)"));
    for count in [10_000, 100_000] {
        let birds = lines(count, |n| format!("{}(b{n}).", ["bird", "penguin"][n % 2]));
        let rules = "bird(X) <- penguin(X). flies(X) -< bird(X). ~flies(X) -< penguin(X).";
        all.push(from_text(&format!("one query on {count} facts"), birds + rules, "flies(b7)"));
    }
    if let Some(folder) = data.map(|data| data.join("cases/delp/scale")) {
        let expected = std::fs::read_to_string(folder.join("expected.tsv"))?;
        for name in ["ground_1000.delp", "suspects_10.delp", "suspects_30.delp"] {
            let row = expected.lines().find(|row| row.starts_with(name));
            let query = row.and_then(|row| row.split('\t').nth(1)).unwrap_or_default();
            all.push(first_query(name, &std::fs::read_to_string(folder.join(name))?, query)?);
        }
    }
    Ok(all)
}

pub(crate) fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

/// Independent debates, each four arguments deep.
fn debates(count: usize) -> String {
    lines(count, |n| {
        format!(
            "p{n}. q{n}. r{n}. s{n}. t{n} <- p{n}. claim{n} -< m{n}. m{n} -< t{n}.
             ~m{n} -< p{n}, q{n}. m{n} -< p{n}, q{n}, r{n}. ~m{n} -< p{n}, q{n}, r{n}, s{n}."
        )
    })
}

/// Suspects who exclude one another, most with an argument or two.
fn suspects(count: usize) -> String {
    let about = |n: usize| {
        let facts = [
            (3, format!("trace(s{n}, op).")),
            (4, format!("grudge(s{n}, victim).")),
            (2, format!("~veteran(s{n}).")),
        ];
        let own = facts.into_iter().filter(|(every, _)| n % every == 1).map(|(_, fact)| fact);
        own.chain([format!("suspect(s{n}). funded(s{n}).")]).collect::<String>()
    };
    lines(count, about)
        + "operation(op). target(victim, op).
           ~condOp(X, O) <- condOp(Y, O), suspect(X), X != Y.
           condOp(X, O) -< trace(X, O).
           condOp(X, O) -< able(X, O).
           condOp(X, O) -< grudge(X, V), target(V, O).
           able(X, O) -< funded(X), operation(O).
           ~able(X, O) -< ~veteran(X), operation(O)."
}

fn ask(reasoner: &Reasoner, query: &Literal) -> Result<Vec<f64>> {
    let context = Context::default();
    Ok(reasoner
        .answers(&reasoner.instances(query, &context)?, &context)?
        .into_iter()
        .map(|answer| f64::from(answer as u8))
        .collect())
}

/// A compiled program that has answered nothing yet. Compiling is done ahead, outside the clock,
/// for the first runs, which are the ones that count in a best time.
fn first_query(name: &str, text: &str, query: &str) -> Result<Workload> {
    let (program, query): (Program, Literal) = (text.parse()?, query.parse()?);
    let fresh: Vec<Reasoner> =
        (0..20).map(|_| Reasoner::new(&program)).collect::<Result<_, _>>()?;
    let used = std::cell::Cell::new(0);
    Ok(Workload::alone(format!("DeLP, {name}, first query"), move || {
        match fresh.get(used.replace(used.get() + 1)) {
            Some(reasoner) => ask(reasoner, &query),
            None => ask(&Reasoner::new(&program)?, &query),
        }
    }))
}

fn from_text(name: &str, text: String, query: &'static str) -> Workload {
    Workload::alone(format!("DeLP, {name}, from text"), move || {
        ask(&Reasoner::new(&text.parse()?)?, &query.parse()?)
    })
}
