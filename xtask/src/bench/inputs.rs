//! Files for the commands to work on, drawn from a seed.

use std::path::Path;

use anyhow::Result;
use attrib::kb::{Kind, KnowledgeBase};
use attrib::{Indicator, Labelled, kind};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::json;

type Rng = Xoshiro256PlusPlus;

pub(super) fn write(folder: &Path, scale: usize) -> Result<()> {
    let (base, mut rng) = (KnowledgeBase::embedded(), Rng::seed_from_u64(11));
    let reports = base.reports();
    let ids = |report: &Labelled| -> Vec<String> {
        report
            .incident()
            .observed(kind::TECHNIQUE)
            .filter_map(Indicator::text)
            .map(String::from)
            .collect()
    };
    let sightings: Vec<String> = reports.iter().flat_map(ids).collect();
    let large: Vec<(&str, Vec<String>)> =
        reports.iter().map(|own| (own.actor(), ids(own))).filter(|own| own.1.len() > 9).collect();
    let name = |rng: &mut Rng| base.get(sightings.choose(rng)?).map(attrib::kb::Entry::name);
    let incident = |rng: &mut Rng, size| {
        json!({"techniques": sightings.sample(rng, size).collect::<Vec<_>>()}).to_string()
    };
    let groups: Vec<_> = base.entries(Kind::Group).map(attrib::kb::Entry::id).collect();

    std::fs::create_dir_all(folder)?;
    std::fs::write(folder.join("incident.json"), incident(&mut rng, 20 * scale))?;
    let mut file =
        |name: &str, head: &str, lines: usize, line: &dyn Fn(usize, &mut Rng) -> String| {
            let body: String = (0..lines * scale).map(|at| line(at, &mut rng) + "\n").collect();
            std::fs::write(folder.join(name), format!("{head}{body}"))
        };
    file("many.jsonl", "", 100_000, &|_, rng| incident(rng, 20))?;
    file("labelled.jsonl", "", 500, &|at, rng| {
        let (actor, own) = &large[at % large.len()];
        json!({"actor": actor, "year": 2015 + at % 11, "techniques": own.sample(rng, 8).collect::<Vec<_>>()}).to_string()
    })?;
    let sentence = |first: &str, rng: &mut Rng| {
        format!(
            "The attackers turned to {first} on the host before {}.",
            name(rng).unwrap_or_default()
        )
    };
    file("report.txt", "", 200, &|_, rng| sentence(name(rng).unwrap_or_default(), rng))?;
    file("sentences.csv", "technique,text\n", 2_000, &|at, rng| {
        let id = &sightings[at * 7 % sightings.len()];
        format!("{id},\"{}\"", sentence(base.get(id).map_or("", attrib::kb::Entry::name), rng))
    })?;
    file("opinions.jsonl", "", 10_000, &|_, rng| {
        let mut opinion = || rng.random_range(0.0..0.5);
        let [a, b, c] =
            [opinion(), opinion(), opinion()].map(|p| json!({"A": p, "B": 0.5 - p, "C": 0.5}));
        json!({"opinions": {"dns": a, "mail": b, "code": c}}).to_string()
    })?;
    file(
        "debates.delp",
        "c(X) -< p(X). ~c(X) -< p(X), q(X). c(X) -< p(X), q(X), r(X).\n",
        100,
        &|at, rng| {
            ["p", "q", "r"][..rng.random_range(1..4)]
                .iter()
                .map(|fact| format!("{fact}({at}). "))
                .collect::<Vec<_>>()
                .concat()
        },
    )?;
    let step = |at: usize| format!("held({at}) -< true @ v{at}. held({at}) -< held({}).", at + 1);
    file("chain.delp", "", 100, &|at, _| step(at))?;
    file("ranges.delp", "", 100, &|at, rng| {
        format!("v{at} : [{:.2}, 0.9]. {}", rng.random_range(0.0..0.5), step(at))
    })?;
    file("chain.bif", "network chain {}\n", 100, &|at, rng| {
        let p = f64::from(rng.random_range(1..100)) / 100.0;
        let table = match at {
            0 => "v0 ) { table 0.5, 0.5;".to_owned(),
            _ => format!("v{at} | v{} ) {{ (yes) {p}, {}; (no) 0.001, 0.999;", at - 1, 1.0 - p),
        };
        format!("variable v{at} {{ type discrete [ 2 ] {{ yes, no }}; }} probability ( {table} }}")
    })?;
    file("cases.csv", "forged,relayed\n", 1_000, &|_, rng| {
        format!("{},{}", rng.random_bool(0.3), rng.random_bool(0.6))
    })?;
    file("situation.toml", "[groups]\n", 10, &|at, _| format!("{} = 0.1", groups[at]))?;
    file("roster.csv", "email,department\n", 500, &|at, _| {
        format!("u{at}@example.org,d{}", at % 20)
    })?;
    Ok(file("results.csv", "user,type,round,responded\n", 6_000, &|at, rng| {
        let (user, kind) = (at / 12, ["a", "b", "c", "d"][at % 4]);
        format!(
            "u{user}@example.org,{kind},{},{}",
            at % 12 + 1,
            rng.random_bool(0.05 + (user % 7) as f64 / 15.0)
        )
    })?)
}
