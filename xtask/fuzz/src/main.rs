//! Run by `cargo xtask fuzz`. Each target parses its input, and then uses whatever was accepted.
#![no_main]

use std::sync::LazyLock;
use std::time::Duration;

use attrib::delp::{Belief, Extent, Formula, Program, Reasoner};
use attrib::delp3e::{Evidence, Method, Network};
use attrib::formats::{Detail, Format, Missing, Parts, Reader, Record};
use attrib::kb::KnowledgeBase;
use attrib::{Context, Corpus, Model, Pipeline, Registry};

type Outcome = Result<(), Box<dyn std::error::Error>>;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    static TARGET: LazyLock<String> = LazyLock::new(|| std::env::var("FUZZ_TARGET").unwrap());
    let context = Context::default().with_step_limit(200_000).with_time_limit(Duration::from_millis(200));
    let text = String::from_utf8_lossy(bytes);
    let outcome = match TARGET.as_str() {
        "delp" => delp(&text, &context),
        "formulas" => formulas(&text, &context),
        "bif" => bif(&text, &context),
        "incidents" => incidents(bytes, &context),
        "pipeline" => pipeline(&text, &context),
        "model" => model(&text, &context),
        other => panic!("there is no target {other}"),
    };
    _ = outcome.map_err(|error| error.to_string());
});

fn delp(text: &str, context: &Context) -> Outcome {
    let program: Program = text.parse()?;
    let printed = program.to_string();
    assert_eq!(printed.parse::<Program>().unwrap().to_string(), printed, "a printed program reads back");
    program.warnings(&[]);
    let reasoner = Reasoner::new(&program)?;
    for query in reasoner.conclusions(context)?.iter().take(3) {
        reasoner.explain(query, Extent::Complete, context)?.sentences();
    }
    Ok(())
}

/// Alone, and as the annotations and ranges of both methods.
fn formulas(text: &str, context: &Context) -> Outcome {
    _ = text.parse::<Belief>();
    if let Ok(formula) = text.parse::<Formula>() {
        formula.to_string().parse::<Formula>().expect("a printed formula reads back");
    }
    let program = Program::from_either_form(text)?;
    if let Ok(model) = attrib::delp3e::Model::new(program.clone(), Network::default()) {
        let queries = model.annotated().conclusions(context)?;
        _ = model.intervals(&queries, &Evidence::default(), Method::Compile, context);
    }
    let model = attrib::inca::Model::new(program)?;
    for query in model.annotated().conclusions(context)?.iter().take(2) {
        model.explain(query, context)?.to_string();
    }
    Ok(())
}

fn bif(text: &str, context: &Context) -> Outcome {
    let network: Network = text.parse()?;
    for at in 0..network.variables().len().min(3) {
        network.posterior(network.variables().name(at), &Evidence::default(), context)?;
    }
    Ok(())
}

fn incidents(bytes: &[u8], context: &Context) -> Outcome {
    static MODEL: LazyLock<Model> = LazyLock::new(|| Model::embedded().unwrap());
    static READER: LazyLock<Reader> = LazyLock::new(|| Reader::new(MODEL.base()));
    // Writing takes far longer than reading, so only some inputs get that far.
    for record in READER.read(bytes).flatten().take(2).filter(|_| bytes.len().is_multiple_of(16)) {
        let assessment = MODEL.assess_record(record, Detail::Ranking, context)?;
        for format in [Format::Markdown, Format::Layer, Format::Stix, Format::Html] {
            format.render(&assessment)?;
        }
    }
    Parts::new(bytes).flatten().for_each(|part| drop(part.opinions(Missing::Mean)));
    let mut ledger = attrib::awareness::Ledger::new(&b"email\na@example.org\n"[..], &["t".to_owned()])?;
    ledger.add_results(bytes, Some("t"))?;
    ledger.programme(0.3)?;
    Ok(())
}

static RECORDS: LazyLock<(KnowledgeBase, Vec<Record>)> = LazyLock::new(|| {
    let bundle = include_bytes!("../../../crates/attrib-cli/tests/stored/bundle.json");
    let file = include_bytes!("../../../crates/attrib-cli/tests/stored/incidents.jsonl");
    let base = KnowledgeBase::from_bundle(bundle).unwrap();
    let records = attrib::formats::read(&base, &file[..]).flatten().collect();
    (base, records)
});

fn pipeline(text: &str, context: &Context) -> Outcome {
    let (pipeline, mut corpus) = (text.parse::<Pipeline>()?, Corpus::builder(&RECORDS.0));
    RECORDS.1.iter().try_for_each(|record| corpus.add(record).map(drop))?;
    let model = pipeline.train(&Registry::default(), &corpus.build()?, context)?;
    Model::from_bytes(&model.to_bytes()?, &Registry::default()).expect("a saved model opens");
    ask(&model, context)
}

/// The input is a file's content. It gets the right checksum, or nothing past that would be tried.
fn model(content: &str, context: &Context) -> Outcome {
    let checksum = crc32fast::hash(content.trim().as_bytes());
    let file = format!(r#"{{"format":"attrib-model","version":1,"base_version":"","checksum":{checksum},"content":{content}}}"#);
    ask(&Model::from_bytes(file.as_bytes(), &Registry::default())?, context)
}

fn ask(model: &Model, context: &Context) -> Outcome {
    for record in &RECORDS.1[..2] {
        model.assess_record(Record::new(model.base(), record.given()), Detail::Reasons, context)?.to_html();
    }
    Ok(())
}
