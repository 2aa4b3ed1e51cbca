//! The default model, pipelines and model files, through the public API.
#![cfg(test)]

use attrib::formats::{Detail, Record};
use attrib::kb::KnowledgeBase;
use attrib::{
    Context, Corpus, Error, Incident, Indicator, Model, Opinion, Pipeline, Registry, testing,
};

fn ask(model: &Model, incident: &Incident) -> Opinion {
    model.assess(incident).unwrap().opinion().unwrap().clone()
}

fn example() -> Incident {
    let base = KnowledgeBase::embedded();
    let mut records =
        attrib::formats::read(&base, &include_bytes!("../examples/incident.json")[..]);
    records.next().unwrap().unwrap().incident().clone()
}

fn train(pipeline: &str, corpus: &Corpus) -> Result<Model, Error> {
    pipeline.parse::<Pipeline>()?.refitting().train(
        &Registry::default(),
        corpus,
        &Context::default(),
    )
}

fn attack() -> Corpus {
    Corpus::builder(&KnowledgeBase::embedded()).build().unwrap()
}

/// Three private groups over eight years. Two of them differ in their victims and hours alone.
fn private() -> Corpus {
    let base = KnowledgeBase::embedded();
    let mut builder = Corpus::builder(&base).from_scratch();
    for n in 0..96 {
        let (actor, technique, country) =
            [("Heron", "T1190", "PL"), ("Otter", "T1190", "BR"), ("Lynx", "T1566", "JP")][n % 3];
        let line = serde_json::json!({
            "actor": actor, "year": 2018 + n / 12, "techniques": [technique, "T1005"], "countries": [country],
            "software": if actor == "Lynx" { vec![["Lynx", "LYNX"][n % 2]] } else { vec![] },
            "indicators": [{"kind": "hour", "value": (n % 3 * 8) as f64 + n as f64 / 50.0}],
        });
        builder
            .add(
                &attrib::formats::read(&base, line.to_string().as_bytes()).next().unwrap().unwrap(),
            )
            .unwrap();
    }
    builder.build().unwrap()
}

#[test]
fn the_default_model_conforms() {
    let vocabulary =
        [example().indicators(), &[Indicator::technique("T1566"), Indicator::software("S0001")]]
            .concat();
    testing::check(Model::embedded().unwrap().attributor(), &vocabulary).unwrap();
}

#[test]
fn doubt_weakens_evidence_smoothly() {
    let model = Model::embedded().unwrap();
    let (malware, rest) =
        (Indicator::software("S0634"), example().without(&Indicator::software("S0634")));
    let with = |confidence| {
        ask(&model, &rest.clone().with(malware.clone().with_confidence(confidence).unwrap()))
    };
    let chances =
        [0.0, 1e-9, 0.5, 1.0].map(|confidence| with(confidence).probability("G0016").unwrap());
    assert!(
        (chances[0] - chances[1]).abs() < 1e-6
            && chances[1] < chances[2]
            && chances[2] < chances[3],
        "{chances:?}"
    );
}

#[test]
fn a_planted_malware_shows_as_disagreement_and_as_the_deciding_indicator() {
    let model = Model::embedded().unwrap();
    let techniques = example()
        .indicators()
        .iter()
        .filter(|i| i.kind() == "technique")
        .cloned()
        .collect::<Vec<_>>();
    let incident = Incident::from_iter(techniques).with(Indicator::software("Hildegard"));
    let assessment = model
        .assess_record(Record::new(model.base(), &incident), Detail::Full, &Context::default())
        .unwrap();
    let text = assessment.to_string();
    assert!(
        text.contains("The evidence disagrees (techniques: APT29; malware: TeamTNT)"),
        "{text}"
    );
    let shifts = &assessment.sensitivity().unwrap().removed;
    assert!(
        shifts
            .iter()
            .any(|s| s.indicator.text() == Some("S0601") && s.leader.as_deref() == Some("G0016"))
    );
}

#[test]
fn victims_join_the_model_when_they_help_and_private_malware_is_kept() {
    let model = train("kind = 'default'", &private()).unwrap();
    let incident =
        Incident::from_iter([Indicator::technique("T1190"), Indicator::new("country", "br")]);
    let assessment = model.assess(&incident).unwrap();
    let members: Vec<&str> =
        assessment.explanation().unwrap().members().iter().map(attrib::Explanation::name).collect();
    assert_eq!(members, ["techniques", "malware", "tools", "country"]);
    assert_eq!(assessment.ranking()[0].0.id(), "Otter");
    assert_eq!(
        model.assess(&Incident::from_iter([Indicator::software("lynx")])).unwrap().ranking()[0]
            .0
            .id(),
        "Lynx"
    );
}

#[test]
fn every_kind_of_node_predicts_the_same_after_reloading() {
    let leaves = "{kind = 'default', refit = false}, {kind = 'captain', align = true, temper = 0.5, smooth = 0.1},
        {kind = 'gaussian', indicator = 'hour', name = 'clock'}, {kind = 'bernoulli', indicator = 'technique'},
        {kind = 'knn', indicators = ['hour']}, {kind = 'country'}";
    let corpus = private();
    let incident = Incident::from_iter([
        Indicator::technique("T1190"),
        Indicator::number("hour", 9.0).unwrap(),
    ]);
    for pool in ["linear", "log", "product", "holder", "pairing", "contamination", "framing"] {
        let inner =
            format!("{{kind = '{pool}', fit = true, members = [{}]}}", leaves.replace('\n', ""));
        let model = train(
            &format!("kind = 'linear'\nmembers = [{inner}]\nprior = {{kind = 'activity'}}"),
            &corpus,
        )
        .unwrap();
        let reloaded = Model::from_bytes(&model.to_bytes().unwrap(), &Registry::default()).unwrap();
        assert_eq!(ask(&reloaded, &incident), ask(&model, &incident), "{pool}");
        assert_eq!(ask(&model, &incident).ranking().next().unwrap().0.id(), "Otter", "{pool}");
    }
}

#[test]
fn a_bad_model_file_says_what_to_do() {
    let file = String::from_utf8(Model::embedded().unwrap().to_bytes().unwrap()).unwrap();
    for (text, advice) in [
        (&file[..file.len() / 2], "train it again"),
        (&file.replacen("APT29", "APT92", 1), "checksum"),
        (&file.replacen("\"version\":1", "\"version\":2", 1), "upgrade"),
        ("{}", "attributor train"),
    ] {
        let error = Model::from_bytes(text.as_bytes(), &Registry::default()).unwrap_err();
        assert!(error.to_string().contains(advice), "{error}");
    }
}

#[test]
fn a_bad_pipeline_says_where_and_what_to_do() {
    for (pipeline, advice) in [
        ("kind = 'pairing'\nmembers = [{kind = 'default'}, {kind = 'captain'}]", "`align = true`"),
        (
            "kind = 'pairing'\nmembers = [{kind = 'captian'}]",
            "in `pairing > captian`: there is no kind",
        ),
        ("kind = 'captain'\ngama = 2", "unknown field `gama`"),
        ("kind = 'linear'\nmember = []", "unknown field `member`"),
        ("kind = 'linear'", "no members"),
        ("kind = 'captain'\nmembers = [{kind = 'default'}]", "is no pool"),
        ("kind = 'linear'\nfit = true\nmembers = [{kind = 'default'}]", "--attack"),
        ("kind = 'linear'\n\nweight = 'heavy'", "line 3"),
        (
            &format!("kind = 'log'\nmembers = {}", "[{kind = 'log', members = ".repeat(500)),
            "recurs",
        ),
    ] {
        let error = train(pipeline, &attack()).unwrap_err();
        assert!(error.to_string().contains(advice), "{error}");
    }
}
