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
}

impl Model {
    /// The default model on the embedded knowledge base. It takes a few milliseconds.
    ///
    /// # Errors
    /// As [`Model::of_base`].
    pub fn embedded() -> Result<Self, Error> {
        Self::of_base(&KnowledgeBase::embedded())
    }

    /// The default model on the reports of any base.
    ///
    /// # Errors
    /// If the base is damaged.
    pub fn of_base(base: &KnowledgeBase) -> Result<Self, Error> {
        Ok(Self::new(base, DefaultLearner::new(base).train(&base.dataset()?)?))
    }

    /// Any attributor, with the base that it was fitted on.
    pub fn new(base: &KnowledgeBase, attributor: impl Attributor + 'static) -> Self {
        Self { base: base.clone(), attributor: Arc::new(attributor) }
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
