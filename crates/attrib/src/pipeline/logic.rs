//! The kinds of pipeline node that run a logic program.

use std::sync::Arc;

use attrib_core::Error;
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
}

pub(super) fn register(registry: Registry) -> Registry {
    registry.with_attributor::<Rules>(Rules::KIND).with_learner(Rules::KIND, |node| {
        let (program, inquiry) = node.options::<Options>()?.load(node)?;
        Ok(Arc::new(Rules::new(node.name(), program, inquiry)?))
    })
}

impl Options {
    fn load(self, node: &Node<'_>) -> Result<(Program, Inquiry), Error> {
        let mut program: Program = match (&self.file, &self.program) {
            (Some(file), None) => parse_file(node, file)?,
            (None, Some(text)) => text.parse()?,
            _ => return Err(Error::invalid("give either a `file`, or the `program` itself")),
        };
        if let Some(criterion) = &self.criterion {
            program = program.with_criterion(criterion.parse()?);
        }
        let inquiry = Inquiry::new(node.corpus().dataset().candidates());
        Ok((program, self.goal.into_iter().try_fold(inquiry, Inquiry::with_goal)?))
    }
}

fn parse_file<T: std::str::FromStr<Err: std::fmt::Display>>(
    node: &Node<'_>,
    file: &str,
) -> Result<T, Error> {
    let path = node.path(file);
    let fault =
        |cause: &dyn std::fmt::Display| Error::invalid(format!("{}: {cause}", path.display()));
    std::fs::read_to_string(&path)
        .map_err(|error| fault(&error))?
        .parse()
        .map_err(|error| fault(&error))
}
