//! The kinds of pipeline node that run a logic program.

use std::sync::Arc;

use attack_kb::Kind;
use attrib_core::{Error, kind};
use delp::{Inquiry, Literal, Program, Rules};
use serde::Deserialize;

use super::{Node, Registry};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    file: Option<String>,
    program: Option<String>,
    goal: Option<Literal>,
    criterion: Option<String>,
    /// For DeLP3E, a BIF file.
    network: Option<String>,
    tolerate_contradiction: Option<bool>,
    /// For InCA.
    replace_conflicts: Option<bool>,
}

pub(super) fn register(registry: Registry) -> Registry {
    #[cfg(feature = "delp3e")]
    let registry = delp3e(registry);
    #[cfg(feature = "inca")]
    let registry = inca(registry);
    registry.with_attributor::<Rules>(Rules::KIND).with_learner(Rules::KIND, |node| {
        let (program, inquiry) = Options::of(node, &[])?.load(node)?;
        Ok(Arc::new(Rules::new(node.name(), program, inquiry)?))
    })
}

#[cfg(feature = "delp3e")]
fn delp3e(registry: Registry) -> Registry {
    use delp3e_bayes::{Delp3e, Model};

    registry.with_attributor::<Delp3e>(Delp3e::KIND).with_learner(Delp3e::KIND, |node| {
        let options = Options::of(node, &["network", "tolerate_contradiction"])?;
        let network = options.network.as_ref().map(|file| node.read(file)).transpose()?;
        let (program, inquiry) = options.load(node)?;
        let mut model = Model::new(program, network.unwrap_or_default())?;
        if options.tolerate_contradiction == Some(true) {
            model = model.tolerating_contradiction();
        }
        Ok(Arc::new(Delp3e::new(node.name(), model, inquiry)?))
    })
}

#[cfg(feature = "inca")]
fn inca(registry: Registry) -> Registry {
    use inca_em_lp::{Inca, Model};

    registry.with_attributor::<Inca>(Inca::KIND).with_learner(Inca::KIND, |node| {
        let options = Options::of(node, &["replace_conflicts", "tolerate_contradiction"])?;
        let (program, inquiry) = options.load(node)?;
        let mut model = Model::new(program)?;
        if options.tolerate_contradiction == Some(true) {
            model = model.tolerating_contradiction();
        }
        let inca = Inca::new(node.name(), model, inquiry)?;
        Ok(Arc::new(if options.replace_conflicts == Some(true) {
            inca.replacing_conflicts()
        } else {
            inca
        }))
    })
}

impl Options {
    /// Of the keys that only some kinds have, it accepts `own`.
    fn of(node: &Node<'_>, own: &[&str]) -> Result<Self, Error> {
        let options: Self = node.options()?;
        let given = [
            ("network", options.network.is_some()),
            ("tolerate_contradiction", options.tolerate_contradiction.is_some()),
            ("replace_conflicts", options.replace_conflicts.is_some()),
        ];
        match given.iter().find(|(key, is_given)| *is_given && !own.contains(key)) {
            Some((key, _)) => Err(Error::invalid(format!("this kind takes no `{key}`"))),
            None => Ok(options),
        }
    }

    fn load(&self, node: &Node<'_>) -> Result<(Program, Inquiry), Error> {
        let mut program: Program = match (&self.file, &self.program) {
            (Some(file), None) => node.read(file)?,
            (None, Some(text)) => text.parse()?,
            _ => return Err(Error::invalid("give either a `file`, or the `program` itself")),
        };
        if let Some(criterion) = &self.criterion {
            program = program.with_criterion(criterion.parse()?);
        }
        let inquiry = Inquiry::new(node.corpus().dataset().candidates());
        let inquiry = self.goal.iter().cloned().try_fold(inquiry, Inquiry::with_goal)?;
        let base = node.corpus().base();
        // Incidents arrive with live ids, so no other spelling can ever match.
        let misspelt = |predicate: &str, value: &str| {
            let kinds = match predicate {
                kind::TECHNIQUE => &[Kind::Technique],
                kind::SOFTWARE => Kind::SOFTWARE,
                _ => return None,
            };
            match base.lookup(value, kinds).entry() {
                Some(entry) if entry.id() == value => None,
                Some(entry) => Some(format!("incidents have `{value}` as \"{}\"", entry.id())),
                None => Some(format!("`{value}` is no {predicate} of {}", base.release())),
            }
        };
        for warning in inquiry.warnings(&program, misspelt) {
            node.warn(&warning.to_string());
        }
        Ok((program, inquiry))
    }
}
