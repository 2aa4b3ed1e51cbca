//! DeLP3E beside ProbLog, and its networks beside pyAgrum.

use std::collections::BTreeSet;
use std::fs::read_to_string;
use std::path::Path;

use anyhow::Result;
use attrib::delp::{Literal, Program, Rule};
use attrib::delp3e::{Evidence, Generator, Method, Model, Network};
use attrib::kb::{Capec, KnowledgeBase};
use attrib::{Context, Situation};
use serde_json::json;

use crate::Workload;

pub(crate) fn workloads(data: Option<&Path>) -> Result<Vec<Workload>> {
    let mut all = Vec::new();
    for (variables, rules) in [(30, 120), (300, 1200)] {
        let mut generator = Generator::new(variables, 0.7);
        generator.rules = rules;
        let (model, queries) = generator.generate(77)?;
        let name = format!("DeLP3E, {rules} rules over {variables} variables, ten queries");
        all.push(Workload::alone(name, move || lower_bounds(&model, &queries[..10])));
    }
    let Some(data) = data else { return Ok(all) };
    for query in [
        r#"pos_threat("T1134", "S0344")"#,
        r#"pos_threat("T1003", "S0002")"#,
        r#"intensify_mit("M1026")"#,
    ] {
        all.push(threat(data, query)?);
    }
    for number in 0..3 {
        all.push(authors_program(data, number)?);
    }
    for size in [30, 100, 300] {
        all.push(chain(&data.join(format!("cases/delp3e/generated/chain_{size}")), size)?);
    }
    all.extend(posteriors(&data.join("cases/bif"))?);
    Ok(all)
}

fn lower_bounds(model: &Model, queries: &[Literal]) -> Result<Vec<f64>> {
    let intervals =
        model.intervals(queries, &Evidence::default(), Method::Compile, &Context::default())?;
    anyhow::ensure!(
        intervals.iter().all(|interval| interval.is_exact()),
        "the answer is not exact"
    );
    Ok(intervals.iter().map(|interval| interval.lower()).collect())
}

/// A program from the paper's own generator, annotated at random over a generated network.
fn authors_program(data: &Path, number: usize) -> Result<Workload> {
    let program: Program =
        read_to_string(data.join(format!("cases/delp/peers/delpgen/complex_{number}.delp")))?
            .parse()?;
    let mut generator = Generator::new(30, 0.7);
    generator.rules = 2 * program.rules().len();
    let (donor, _) = generator.generate(number as u64)?;
    let annotate = |(rule, other): (&Rule, &Rule)| {
        other.annotation().cloned().into_iter().fold(rule.clone(), Rule::with_annotation)
    };
    let rules: Vec<Rule> =
        program.rules().iter().zip(donor.program().rules()).map(annotate).collect();
    let name =
        format!("DeLP3E, the authors' {} rules over 30 variables, every literal", rules.len());
    let model =
        Model::new(program.without_rules(|_| true).with_rules(rules), donor.network().clone())?;
    Ok(Workload::alone(name, move || {
        lower_bounds(&model, &model.annotated().conclusions(&Context::default())?)
    }))
}

/// With every group perhaps active and every mitigation perhaps deployed, from the situation on.
fn threat(data: &Path, query: &'static str) -> Result<Workload> {
    let base = KnowledgeBase::embedded();
    let capec = Capec::from_bundle(&std::fs::read(data.join("data/capec/stix-capec.json.gz"))?)?;
    let mitigations = base
        .entries(attrib::kb::Kind::Mitigation)
        .map(|entry| format!("mitigations.{} = 0.3", entry.id()));
    let situation: Situation = mitigations
        .chain(["other_groups = 0.02".to_owned()])
        .collect::<Vec<_>>()
        .join("\n")
        .parse()?;
    Ok(Workload::alone(format!("DeLP3E, `{query}` on all of ATT&CK"), move || {
        lower_bounds(
            &Model::new(situation.program(&base, Some(&capec))?, Network::default())?,
            &[query.parse()?],
        )
    }))
}

/// Both sides start from text.
fn chain(stem: &Path, size: usize) -> Result<Workload> {
    let (program, network) =
        (read_to_string(stem.with_extension("delp"))?, read_to_string(stem.with_extension("bif"))?);
    Ok(Workload {
        name: format!("DeLP3E, chain of {size} variables"),
        items: 1,
        peers: vec![("chain.problog", 20.0)],
        input: json!({"program": program, "network": network.parse::<Network>()?}),
        run: Box::new(move || {
            lower_bounds(&Model::new(program.parse()?, network.parse()?)?, &["h".parse()?])
        }),
    })
}

/// Each network's cases, each posterior from a loaded network.
fn posteriors(folder: &Path) -> Result<Vec<Workload>> {
    let expected = read_to_string(folder.join("expected.tsv"))?;
    let cases: BTreeSet<Vec<&str>> =
        expected.lines().skip(1).map(|row| row.split('\t').take(3).collect()).collect();
    let workload = |cases: &[Vec<&str>]| {
        let network: Network = read_to_string(folder.join(cases[0][0]))?.parse()?;
        let observed = |case: &Vec<&'_ str>| {
            case[1]
                .split(';')
                .filter_map(|item| item.split_once('='))
                .map(|(a, b)| (a.to_owned(), b.to_owned()))
                .collect::<Vec<_>>()
        };
        let questions: Vec<_> =
            cases.iter().map(|case| (case[2].to_owned(), observed(case))).collect();
        Ok(Workload {
            name: format!("Posterior, {}", cases[0][0]),
            items: questions.len(),
            peers: vec![("networks.lazy_propagation", 2.0), ("networks.variable_elimination", 2.0)],
            input: json!({"network": network, "questions": questions}),
            run: Box::new(move || {
                let posterior = |(variable, observed): &(String, Vec<(String, String)>)| {
                    let evidence = observed
                        .iter()
                        .fold(Evidence::default(), |all, (name, state)| all.with(name, state));
                    network.posterior(variable, &evidence, &Context::default())
                };
                Ok(questions.iter().map(posterior).collect::<Result<Vec<_>, _>>()?.concat())
            }),
        })
    };
    Vec::from_iter(cases).chunk_by(|a, b| a[0] == b[0]).map(workload).collect()
}
