use std::collections::BTreeSet;
use std::sync::Arc;

use attack_kb::KnowledgeBase;
use attrib_core::{Attributor, Context, Error, Incident};
use attrib_formats::{Assessment, Detail, Record};

use crate::DefaultLearner;

/// An attributor with the knowledge base whose ids it speaks.
#[derive(Clone, Debug)]
pub struct Model {
    base: KnowledgeBase,
    attributor: Arc<dyn Attributor>,
    /// The fingerprints of the user's incidents that it was trained on.
    pub(crate) learned_from: Arc<BTreeSet<u32>>,
}

/// Model files hold these, so the recipe must not change.
fn fingerprint(incident: &Incident) -> u32 {
    let mut values: Vec<&str> =
        incident.indicators().iter().filter_map(attrib_core::Indicator::text).collect();
    values.sort_unstable();
    let (id, year) = (incident.id().unwrap_or_default(), incident.year().unwrap_or_default());
    crc32fast::hash(format!("{id}\n{year}\n{}", values.join("\n")).as_bytes())
}

impl Model {
    /// The default model on the embedded knowledge base. It takes a few milliseconds.
    ///
    /// # Errors
    /// As [`Model::from_base`].
    pub fn embedded() -> Result<Self, Error> {
        Self::from_base(&KnowledgeBase::embedded())
    }

    /// The default model on the reports of any base.
    ///
    /// # Errors
    /// If the base is damaged.
    pub fn from_base(base: &KnowledgeBase) -> Result<Self, Error> {
        Ok(Self::new(base, DefaultLearner::new(base).train(&base.dataset()?)?))
    }

    /// Any attributor, with the base that it was fitted on.
    pub fn new(base: &KnowledgeBase, attributor: impl Attributor + 'static) -> Self {
        Self { base: base.clone(), attributor: Arc::new(attributor), learned_from: Arc::default() }
    }

    pub(crate) fn having_learned_from<'a>(
        self,
        incidents: impl Iterator<Item = &'a Incident>,
    ) -> Self {
        Self { learned_from: Arc::new(incidents.map(fingerprint).collect()), ..self }
    }

    /// Whether a [pipeline](crate::Pipeline::train) trained it on an incident of the user's own with
    /// this id, year and evidence. Such an incident is no fair test.
    pub fn has_learned_from(&self, incident: &Incident) -> bool {
        self.learned_from.contains(&fingerprint(incident))
    }

    /// The knowledge base.
    pub fn base(&self) -> &KnowledgeBase {
        &self.base
    }

    /// The attributor.
    pub fn attributor(&self) -> &Arc<dyn Attributor> {
        &self.attributor
    }

    /// Ranks the groups, with reasons. The incident may have names and outdated ids.
    ///
    /// # Errors
    /// If the attributor fails.
    pub fn assess(&self, incident: &Incident) -> Result<Assessment, Error> {
        self.assess_record(Record::new(&self.base, incident), Detail::Reasons, &Context::default())
    }

    /// As [`assess`](Self::assess), for a record that was read against this model's base, in any
    /// detail and under a context.
    ///
    /// # Errors
    /// If the attributor fails.
    pub fn assess_record(
        &self,
        record: Record,
        detail: Detail,
        context: &Context,
    ) -> Result<Assessment, Error> {
        Assessment::new(&self.base, &*self.attributor, record, detail, context)
    }
}
