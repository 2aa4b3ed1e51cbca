//! CAPEC's attack patterns, with their links to ATT&CK and to CWE.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::Error;

/// The attack patterns of CAPEC, and perhaps the vulnerabilities that CWE gives as examples.
#[derive(Clone, Debug)]
pub struct Capec {
    patterns: Vec<Pattern>,
    examples: BTreeMap<String, Vec<String>>,
}

/// One attack pattern.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pattern {
    /// Such as `CAPEC-21`.
    pub id: String,
    /// The likelihood of attack, where CAPEC gives one: `low`, `medium` or `high`.
    pub likelihood: Option<String>,
    /// The ids of its ATT&CK techniques, as CAPEC gives them. Some have since been revoked.
    pub techniques: Vec<String>,
    /// The weaknesses that it exploits, such as `CWE-290`.
    pub weaknesses: Vec<String>,
}

#[derive(Deserialize)]
struct Bundle {
    objects: Vec<Object>,
}

#[derive(Deserialize)]
struct Object {
    x_capec_status: Option<String>,
    x_capec_likelihood_of_attack: Option<String>,
    #[serde(default)]
    external_references: Vec<Reference>,
}

#[derive(Deserialize)]
struct Reference {
    source_name: String,
    external_id: Option<String>,
}

impl Object {
    fn pattern(&self) -> Option<Pattern> {
        let ids = |source: &'static str| {
            let references =
                self.external_references.iter().filter(move |r| r.source_name == source);
            references.filter_map(|reference| reference.external_id.clone())
        };
        self.x_capec_status
            .as_deref()
            .filter(|status| !matches!(*status, "Deprecated" | "Obsolete"))?;
        Some(Pattern {
            id: ids("capec").next()?,
            likelihood: self.x_capec_likelihood_of_attack.as_deref().map(str::to_lowercase),
            techniques: ids("ATTACK").collect(),
            weaknesses: ids("cwe").collect(),
        })
    }
}

impl Capec {
    /// Reads MITRE's STIX bundle of CAPEC, plain or gzip, without its withdrawn patterns.
    ///
    /// # Errors
    /// If it is no such bundle.
    pub fn from_bundle(bytes: &[u8]) -> Result<Self, Error> {
        let bundle: Bundle = crate::bundle::parse(bytes, &mut Vec::new())?;
        let patterns: Vec<Pattern> = bundle.objects.iter().filter_map(Object::pattern).collect();
        if patterns.is_empty() {
            return Err(Error::NotCapec);
        }
        Ok(Self { patterns, examples: BTreeMap::new() })
    }

    /// Adds the CWE list, in the CSV form that MITRE publishes.
    ///
    /// # Errors
    /// If it lacks the columns `CWE-ID` and `Observed Examples`.
    pub fn with_cwe_list(mut self, csv: &str) -> Result<Self, Error> {
        let broken = |error: csv::Error| Error::NotCwe(error.to_string());
        // MITRE's rows end with a comma that the header lacks.
        let mut table = csv::ReaderBuilder::new().flexible(true).from_reader(csv.as_bytes());
        let header = table.headers().map_err(broken)?;
        let [id, examples] = ["CWE-ID", "Observed Examples"].map(|name| {
            let column = header.iter().position(|own| own.trim().eq_ignore_ascii_case(name));
            column.ok_or_else(|| Error::NotCwe(format!("it has no column `{name}`")))
        });
        let (id, examples) = (id?, examples?);
        for row in table.records() {
            let row = row.map_err(broken)?;
            let references = row.get(examples).unwrap_or_default().split("::REFERENCE:").skip(1);
            let names = references.filter_map(|rest| rest.split(':').next());
            self.examples.insert(
                format!("CWE-{}", row.get(id).unwrap_or_default().trim()),
                names.filter(|name| name.starts_with("CVE-")).map(String::from).collect(),
            );
        }
        Ok(self)
    }

    /// Every pattern.
    pub fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }

    /// The CVE ids that the CWE list gives as examples of a weakness.
    pub fn vulnerabilities(&self, weakness: &str) -> &[String] {
        self.examples.get(weakness).map_or(&[], Vec::as_slice)
    }
}
