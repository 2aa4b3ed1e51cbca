use std::collections::BTreeSet;

use attack_kb::{Kind, KnowledgeBase, Relation};
use attrib_core::{
    Attributor, Candidate, Context, Error, Explanation, Indicator, Opinion, Sensitivity, Value,
    kind,
};

use super::words::{Likelihood, percent, plain_text};
use crate::Record;

/// How many leaders every attributor gives reasons about.
pub(super) const COMPARED: usize = 5;

/// How much an [`Assessment`] works out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Detail {
    /// The probabilities alone.
    Ranking,
    /// Also each attributor's opinion and reasons.
    Reasons,
    /// Also the [`Sensitivity`], at a few hundred calls to the attributor.
    Full,
}

/// A record with what an attributor makes of it. It displays as a text report, and serialises as the
/// JSON result. A [`Format`](crate::Format) has the other forms.
#[derive(Clone, Debug)]
pub struct Assessment {
    pub(super) base: KnowledgeBase,
    pub(super) record: Record,
    pub(super) top: usize,
    opinion: Option<Opinion>,
    explanation: Option<Explanation>,
    sensitivity: Option<Sensitivity>,
}

impl Assessment {
    /// Asks `attributor` about a record that was read against `base`.
    ///
    /// # Errors
    /// If the attributor fails.
    pub fn new(
        base: &KnowledgeBase,
        attributor: &dyn Attributor,
        record: Record,
        detail: Detail,
        context: &Context,
    ) -> Result<Self, Error> {
        let incident = record.incident();
        let opinion = attributor.attribute(incident, context)?;
        let (mut explanation, mut sensitivity) = (None, None);
        if let Some(opinion) = opinion.as_ref().filter(|_| detail >= Detail::Reasons) {
            let rivals: Vec<&str> =
                opinion.ranking().take(COMPARED).map(|(candidate, _)| candidate.id()).collect();
            explanation =
                Some(attributor.explain(incident, &context.clone().with_focus(rivals.clone()))?);
            if detail == Detail::Full {
                sensitivity = Sensitivity::of(
                    attributor,
                    incident,
                    repertoire(base, &rivals[..rivals.len().min(2)]),
                    context,
                )?;
            }
        }
        Ok(Self { base: base.clone(), record, top: 10, opinion, explanation, sensitivity })
    }

    /// Shows this many groups, in place of ten. 0 shows all.
    #[must_use]
    pub fn with_top(self, groups: usize) -> Self {
        Self { top: if groups == 0 { usize::MAX } else { groups }, ..self }
    }

    /// What was assessed.
    pub fn record(&self) -> &Record {
        &self.record
    }

    /// The opinion; `None` if there was no usable evidence.
    pub fn opinion(&self) -> Option<&Opinion> {
        self.opinion.as_ref()
    }

    /// The reasons, from [`Detail::Reasons`] up.
    pub fn explanation(&self) -> Option<&Explanation> {
        self.explanation.as_ref()
    }

    /// What would change the answer, at [`Detail::Full`].
    pub fn sensitivity(&self) -> Option<&Sensitivity> {
        self.sensitivity.as_ref()
    }

    /// The groups to show, most probable first.
    pub fn ranking(&self) -> Vec<(&Candidate, f64)> {
        let Some(opinion) = &self.opinion else { return Vec::new() };
        opinion
            .top(self.top)
            .into_iter()
            .map(|at| (&opinion.candidates()[at], opinion.probabilities()[at]))
            .collect()
    }

    /// The record's notes, and why there is no ranking if there is none.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        let why = if self.record.incident().indicators().is_empty() {
            "no ranking: the incident has no usable evidence"
        } else {
            "no ranking: the model can use none of the incident's evidence"
        };
        self.record.notes().iter().map(String::as_str).chain(self.opinion.is_none().then_some(why))
    }

    /// The conclusion, in a sentence or two.
    pub fn judgement(&self) -> String {
        let Some(((leader, probability), opinion)) =
            self.opinion.as_ref().and_then(|o| Some((o.ranking().next()?, o)))
        else {
            return "There is no usable evidence, so no group is ranked.".to_owned();
        };
        let (name, share) = (plain_text(leader.name()), percent(probability));
        match (
            Likelihood::of(probability),
            opinion.unknown().map(|p| (Likelihood::of(p), percent(p))),
        ) {
            (
                word @ (Likelihood::Likely | Likelihood::VeryLikely | Likelihood::AlmostCertain),
                _,
            ) => {
                format!("It is {word} ({share}) that this is {name}.")
            }
            (Likelihood::RoughlyEvenChance, _) => {
                format!("There is a roughly even chance ({share}) that this is {name}.")
            }
            (_, Some((word, unknown))) if word >= Likelihood::Likely => {
                format!(
                    "It is {word} ({unknown}) that this is none of the known groups. The nearest is {name} ({share})."
                )
            }
            _ => format!("The evidence singles out no group. The nearest is {name} ({share})."),
        }
    }

    /// What made it.
    pub(super) fn versions(&self) -> String {
        let model = self
            .explanation
            .as_ref()
            .map_or(String::new(), |root| format!(" (model: {})", root.name()));
        format!(
            "Assessed by attrib {}{model} against {}.",
            env!("CARGO_PKG_VERSION"),
            self.base.release()
        )
    }

    /// An indicator by name, where the knowledge base has one.
    pub(super) fn describe(&self, indicator: &Indicator) -> String {
        match (indicator.kind(), indicator.value()) {
            (kind::TECHNIQUE | kind::SOFTWARE, Value::Text(id))
                if let Some(entry) = self.base.get(id) =>
            {
                plain_text(&entry.to_string()).into_owned()
            }
            _ => plain_text(&indicator.to_string()).into_owned(),
        }
    }

    /// As [`describe`](Self::describe), and marked if it was inferred.
    pub(super) fn marked(&self, indicator: &Indicator) -> String {
        self.describe(indicator) + if indicator.is_inferred() { ", inferred" } else { "" }
    }

    /// What was read out of sentences, the surest first.
    pub(super) fn inferred(&self) -> Vec<&Indicator> {
        let mut all = self.record.incident().distinct();
        all.retain(|indicator| indicator.is_inferred());
        all.sort_by(|a, b| b.confidence().total_cmp(&a.confidence()));
        all
    }

    /// The name of the candidate with this id.
    pub(super) fn name(&self, id: &str) -> String {
        let known = self
            .opinion
            .as_ref()
            .and_then(|o| Some(o.candidates()[o.candidates().position(id)?].name()));
        plain_text(known.unwrap_or(id)).into_owned()
    }
}

/// Everything that these groups are known to use: what might tell them apart.
fn repertoire(base: &KnowledgeBase, groups: &[&str]) -> Vec<Indicator> {
    let theirs = base.links(Relation::Uses).filter(|link| groups.contains(&link.from().id()));
    let used: BTreeSet<(bool, &str)> =
        theirs.map(|link| (link.to().kind() == Kind::Technique, link.to().id())).collect();
    let indicator = |(is_technique, id)| {
        if is_technique { Indicator::technique(id) } else { Indicator::software(id) }
    };
    used.into_iter().map(indicator).collect()
}
