//! The DeLP3E paper's cyberthreat analysis, on all of ATT&CK.

use std::collections::{BTreeMap, BTreeSet};

use attack_kb::{Capec, Entry, Kind, KnowledgeBase, Relation, quoted};
use attrib_core::{Error, Interval};
use delp::{Belief, Formula, Literal, Program, Rule};
use serde::Deserialize;

/// The platform of what ATT&CK ties to none, or to the time before an intrusion.
const ANYWHERE: &str = "any";

/// Who is active, what is deployed and which platforms there are. It parses from TOML, and makes a
/// DeLP3E program with a knowledge base.
///
/// ```
/// use attrib::delp3e::{Context, Evidence, Method, Model, Network};
///
/// let situation: attrib::Situation = "groups.TA505 = 0.5\nmitigations.M1026 = 0.8".parse()?;
/// let program = situation.program(&attrib::kb::KnowledgeBase::embedded(), None)?;
/// let query = r#"pos_threat("T1134", "S0344")"#.parse()?;
/// let model = Model::new(program, Network::default())?;
/// let intervals = model.intervals(&[query], &Evidence::default(), Method::Compile, &Context::default())?;
/// assert_eq!(intervals[0].to_string(), "[0.1, 0.6]");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Situation {
    /// The probability that each group is active against us.
    groups: BTreeMap<String, f64>,
    /// That probability for every group that is not listed.
    other_groups: Option<f64>,
    /// The probability that each mitigation is in place and works.
    mitigations: BTreeMap<String, f64>,
    /// Without a list, all of them.
    platforms: Option<Vec<String>>,
}

impl std::str::FromStr for Situation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        crate::settings::from_toml(text)
    }
}

impl Situation {
    /// The program. Its events, `active(G0016)` and `deployed(M1026)`, are independent.
    ///
    /// # Errors
    /// If a name is unknown or listed twice, or a probability is none.
    pub fn program(&self, base: &KnowledgeBase, capec: Option<&Capec>) -> Result<Program, Error> {
        let mut groups = identified(base, &self.groups, Kind::Group)?;
        if let Some(probability) = self.other_groups {
            for group in base.entries(Kind::Group) {
                groups.entry(group.id()).or_insert(point(probability, "other_groups")?);
            }
        }
        let mitigations = identified(base, &self.mitigations, Kind::Mitigation)?;
        let mut program: Program = include_str!("rules.delp").parse()?;
        for (listed, predicate, event, rule) in [
            (groups, "adv_group", "active", Rule::fact as fn(Literal) -> Rule),
            (mitigations, "mitigation", "deployed", Rule::presumption),
        ] {
            for (id, probability) in listed {
                let event = Formula::event(&Literal::ground(event, [id]));
                let rule = rule(Literal::ground(predicate, [id])).with_annotation(event.clone());
                program =
                    program.with_rules([rule]).with_beliefs([Belief::new(event, probability)]);
            }
        }
        let mut facts = attack_facts(base);
        facts.extend(self.available(&facts)?);
        match capec {
            Some(capec) => facts.extend(capec_facts(base, capec)),
            // With nothing to say which techniques are the likely ones, all are.
            None => facts.extend(base.entries(Kind::Technique).map(|t| ("likely", vec![t.id()]))),
        }
        let clause = |(predicate, terms): Fact<'_>| match predicate {
            "likelihoodAttack" => Rule::presumption(Literal::ground(predicate, terms)),
            _ => Rule::fact(Literal::ground(predicate, terms)),
        };
        Ok(program.with_rules(facts.into_iter().map(clause)))
    }

    fn available<'a>(&self, facts: &BTreeSet<Fact<'a>>) -> Result<Vec<Fact<'a>>, Error> {
        let platforms = facts.iter().filter(|(predicate, _)| *predicate == "platform");
        let known: BTreeSet<&str> =
            platforms.map(|(_, terms)| terms[1]).filter(|name| *name != ANYWHERE).collect();
        let find = |name: &String| {
            known.iter().copied().find(|own| own.eq_ignore_ascii_case(name.trim())).ok_or_else(
                || {
                    let known = Vec::from_iter(known.clone()).join(", ");
                    Error::invalid(format!(
                        "there is no platform {}; choose from {known}",
                        quoted(name)
                    ))
                },
            )
        };
        let chosen = match &self.platforms {
            Some(names) if names.is_empty() => {
                return Err(Error::invalid(
                    "`platforms` is empty, so nothing could apply; leave it out to mean all",
                ));
            }
            Some(names) => names.iter().map(find).collect::<Result<_, _>>()?,
            None => known.clone(),
        };
        Ok(chosen
            .into_iter()
            .chain([ANYWHERE])
            .map(|name| ("platform_available", vec![name]))
            .collect())
    }
}

type Fact<'a> = (&'static str, Vec<&'a str>);

fn point(probability: f64, name: &str) -> Result<Interval, Error> {
    Interval::new(probability, probability).map_err(|_| {
        Error::invalid(format!(
            "{} has {probability}, and needs a probability from 0 to 1",
            quoted(name)
        ))
    })
}

fn identified<'a>(
    base: &'a KnowledgeBase,
    listed: &BTreeMap<String, f64>,
    kind: Kind,
) -> Result<BTreeMap<&'a str, Interval>, Error> {
    let mut by_id = BTreeMap::new();
    for (name, &probability) in listed {
        let entry = base.require(name, &[kind], &mut Vec::new());
        let entry = entry.map_err(|why| Error::invalid(format!("the {kind} {why}")))?;
        if by_id.insert(entry.id(), point(probability, name)?).is_some() {
            return Err(Error::invalid(format!("{entry} is listed twice, under two names")));
        }
    }
    Ok(by_id)
}

/// A sub-technique counts for its parent.
fn with_parent(entry: Entry<'_>) -> impl Iterator<Item = &str> {
    [entry].into_iter().chain(entry.parent()).map(Entry::id)
}

fn attack_facts(base: &KnowledgeBase) -> BTreeSet<Fact<'_>> {
    let mut facts = BTreeSet::new();
    for link in base.links(Relation::Uses) {
        let (user, object) = (link.from(), link.to());
        let (predicate, users) = match (user.kind(), object.kind()) {
            (Kind::Malware | Kind::Tool, _) => ("implements", vec![user]),
            (kind, sort) => {
                let owners =
                    base.links(Relation::AttributedTo).filter(|owned| owned.from() == user);
                let groups = if kind == Kind::Group {
                    vec![user]
                } else {
                    owners.map(attack_kb::Link::to).collect()
                };
                (if sort == Kind::Technique { "group_technique" } else { "group_software" }, groups)
            }
        };
        for user in users {
            facts.extend(with_parent(object).map(|id| (predicate, vec![user.id(), id])));
        }
    }
    facts.extend(
        base.links(Relation::Mitigates)
            .map(|link| ("mitigates", vec![link.from().id(), link.to().id()])),
    );
    for entry in
        [Kind::Technique, Kind::Malware, Kind::Tool].into_iter().flat_map(|kind| base.entries(kind))
    {
        let mut platforms: Vec<&str> = entry.platforms().filter(|name| *name != "PRE").collect();
        platforms.extend(platforms.is_empty().then_some(ANYWHERE));
        facts.extend(platforms.into_iter().map(|name| ("platform", vec![entry.id(), name])));
        facts.extend(entry.tactics().map(|tactic| ("tactic", vec![entry.id(), tactic])));
    }
    facts
}

fn capec_facts<'a>(base: &'a KnowledgeBase, capec: &'a Capec) -> Vec<Fact<'a>> {
    let mut facts = Vec::new();
    for pattern in capec.patterns() {
        let id = pattern.id.as_str();
        let live =
            pattern.techniques.iter().filter_map(|id| base.lookup(id, &[Kind::Technique]).entry());
        facts.extend(
            live.flat_map(with_parent).map(|technique| ("capec_technique", vec![id, technique])),
        );
        facts.extend(pattern.likelihood.iter().map(|value| ("likelihoodAttack", vec![id, value])));
        for weakness in &pattern.weaknesses {
            facts.push(("capec_weakness", vec![id, weakness]));
            facts.extend(
                capec
                    .vulnerabilities(weakness)
                    .iter()
                    .map(|cve| ("cwe_example", vec![weakness.as_str(), cve])),
            );
        }
    }
    facts
}
