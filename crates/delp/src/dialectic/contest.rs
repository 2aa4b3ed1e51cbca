//! Which claims can be argued over at all. The others are warranted wherever they are derived, so
//! their arguments, of which there may be exponentially many, need not be found.

use super::{Dialectic, Worlds};
use crate::budget::Stop;
use crate::ground::Lit;

impl<W: Worlds> Dialectic<'_, W> {
    /// The worlds that warrant a claim, if no argument for it can be attacked or be inconsistent.
    pub(super) fn uncontested(&mut self, claim: Lit) -> Result<Option<W::Set>, Stop> {
        if self.slice.concluding[claim].is_empty() {
            return Ok(Some(W::NONE));
        }
        if self.contested.is_empty() {
            self.contested = self.find_contested();
        }
        if self.contested[claim] {
            return Ok(None);
        }
        self.derivable(claim).map(Some)
    }

    /// A point of attack strictly leads to a literal whose complement has a rule too. A claim is
    /// contested if it rests on such a point, or on a `not`.
    fn find_contested(&self) -> Vec<bool> {
        let (rules, concluding) = (&self.slice.rules, &self.slice.concluding);
        let mut marks = vec![false; concluding.len()];
        let has_rules = |lit: Lit| !concluding[lit].is_empty();
        let clashes = (0..marks.len()).filter(|&lit| has_rules(lit) && has_rules(lit ^ 1));
        let mut pending: Vec<Lit> = clashes.collect();
        while let Some(lit) = pending.pop() {
            if self.strictly(lit) != W::ALL && !std::mem::replace(&mut marks[lit], true) {
                let strict =
                    concluding[lit].iter().map(|&at| &rules[at]).filter(|rule| rule.is_strict);
                pending.extend(strict.flat_map(|rule| &rule.body));
            }
        }

        let mut uses: Vec<(Lit, Lit)> = rules
            .iter()
            .flat_map(|rule| rule.body.iter().map(|&below| (below, rule.head)))
            .collect();
        uses.sort_unstable();
        let mut contested = vec![false; marks.len()];
        pending.extend((0..marks.len()).filter(|&lit| marks[lit]));
        pending.extend(rules.iter().filter(|rule| !rule.assumed.is_empty()).map(|rule| rule.head));
        while let Some(lit) = pending.pop() {
            if !std::mem::replace(&mut contested[lit], true) {
                let own = &uses[uses.partition_point(|&(below, _)| below < lit)..];
                pending.extend(
                    own.iter().take_while(|(below, _)| *below == lit).map(|(_, head)| head),
                );
            }
        }
        contested
    }
}
