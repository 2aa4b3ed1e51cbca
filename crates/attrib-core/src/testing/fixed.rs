use crate::{Attributor, Candidates, Context, Error, Incident, Opinion};

/// An attributor with one opinion, which it gives whenever an incident has any evidence.
#[derive(Clone, Debug)]
pub struct Fixed {
    name: String,
    opinion: Opinion,
}

impl Fixed {
    /// An attributor called `name` that holds `opinion`.
    pub fn new(name: impl Into<String>, opinion: Opinion) -> Self {
        Self { name: name.into(), opinion }
    }
}

impl Attributor for Fixed {
    fn name(&self) -> &str {
        &self.name
    }

    fn candidates(&self) -> &Candidates {
        self.opinion.candidates()
    }

    fn attribute(&self, incident: &Incident, _: &Context) -> Result<Option<Opinion>, Error> {
        Ok((!incident.distinct().is_empty()).then(|| self.opinion.clone()))
    }
}
