//! The conformance check must catch each way of breaking the contract.
#![cfg(test)]

use std::sync::atomic::{AtomicU32, Ordering};

use attrib_core::{
    Attributor, Candidates, Context, Error, Explanation, Incident, Indicator, Opinion, Reason,
    kind, testing,
};

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    VotesUniform,
    AlwaysAbstains,
    Fails,
    Panics,
    OtherCandidates,
    Drifts,
    ExplainsOtherwise,
    ExplainsWithNan,
    BatchesOtherwise,
    IgnoresConfidence,
    ReadsOrder,
}

struct Subject(Fault, Candidates, AtomicU32);

impl Attributor for Subject {
    fn name(&self) -> &str {
        "subject"
    }

    fn candidates(&self) -> &Candidates {
        &self.1
    }

    fn attribute(&self, incident: &Incident, _: &Context) -> Result<Option<Opinion>, Error> {
        let seen: Vec<&str> = incident.texts(kind::TECHNIQUE).map(|(id, _)| id).collect();
        let score = match self.0 {
            Fault::VotesUniform if seen.is_empty() => 0,
            _ if seen.is_empty() => return Ok(None),
            Fault::AlwaysAbstains => return Ok(None),
            Fault::Fails if seen.len() > 3 => return Err(Error::failed("too many")),
            Fault::Panics if seen.len() > 3 => panic!("out of bounds"),
            Fault::OtherCandidates => return Ok(Some(Opinion::uniform(&Candidates::new(["z"])?))),
            Fault::Drifts => self.2.fetch_add(1, Ordering::Relaxed) as usize,
            Fault::IgnoresConfidence => incident.indicators().len(),
            Fault::ReadsOrder => seen[0].len(),
            _ => seen.len(),
        };
        Opinion::from_weights(&self.1, [1.0, score as f64]).map(Some)
    }

    fn explain(&self, incident: &Incident, context: &Context) -> Result<Explanation, Error> {
        let explanation = Explanation::by_omission(self, incident, context)?;
        Ok(match self.0 {
            Fault::ExplainsOtherwise => explanation.with_opinion(None),
            Fault::ExplainsWithNan => explanation
                .with_reasons([Reason::Framed { candidate: "a".into(), probability: f64::NAN }]),
            _ => explanation,
        })
    }

    fn attribute_batch(
        &self,
        all: &[Incident],
        context: &Context,
    ) -> Vec<Result<Option<Opinion>, Error>> {
        let mut results: Vec<_> = all.iter().map(|one| self.attribute(one, context)).collect();
        if self.0 == Fault::BatchesOtherwise {
            results.reverse();
        }
        results
    }
}

fn check(fault: Fault) -> Result<(), testing::Violation> {
    let subject = Subject(fault, Candidates::new(["a", "b"]).unwrap(), AtomicU32::new(0));
    testing::check(&subject, &["T1", "T22", "T333"].map(Indicator::technique))
}

#[test]
fn a_sound_attributor_passes() {
    check(Fault::None).unwrap();
}

#[test]
fn each_fault_is_caught_and_named() {
    for (fault, rule) in [
        (Fault::VotesUniform, "does not abstain"),
        (Fault::AlwaysAbstains, "never gives"),
        (Fault::Fails, "fails: too many"),
        (Fault::Panics, "out of bounds"),
        (Fault::OtherCandidates, "other candidates"),
        (Fault::Drifts, "asked again"),
        (Fault::ExplainsOtherwise, "explains another"),
        (Fault::ExplainsWithNan, "serialisation"),
        (Fault::BatchesOtherwise, "in a batch"),
        (Fault::IgnoresConfidence, "confidence is 0"),
        (Fault::ReadsOrder, "order"),
    ] {
        let violation = check(fault).expect_err(rule);
        assert!(violation.rule.contains(rule), "{violation}");
    }
}
