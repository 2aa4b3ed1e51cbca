//! The marking of dialectical trees.

use super::{Defeater, Dialectic, Set, Worlds};
use crate::budget::{Stop, deeper};
use crate::ground::Lit;

/// An argumentation line.
pub(crate) struct Line {
    /// Each argument's rules, with the union of all on its side so far.
    steps: Vec<(Set, Set)>,
}

impl Line {
    pub(crate) fn new(root: Set) -> Self {
        Self { steps: vec![(root, root)] }
    }

    pub(crate) fn last(&self) -> Set {
        self.steps.last().map_or(Set::EMPTY, |(set, _)| *set)
    }

    pub(crate) fn pop(&mut self) {
        self.steps.pop();
    }
}

impl<W: Worlds> Dialectic<'_, W> {
    /// The worlds in which some argument for `claim` is undefeated.
    pub(crate) fn warranted(&mut self, claim: Lit) -> Result<W::Set, Stop> {
        if let Some(derived) = self.uncontested(claim)? {
            return self.spend(0).map(|()| derived);
        }
        let mut each = Vec::new();
        for &(set, exists) in self.arguments(claim)?.iter() {
            let undefeated =
                self.undefeated(&mut Line::new(set), exists, W::NONE).map_err(|stop| {
                    let rules: Vec<String> = self
                        .sets
                        .rules(set)
                        .take(5)
                        .filter_map(|r| self.slice.instances(r).next())
                        .map(|r| r.to_string())
                        .collect();
                    stop.during(|| {
                        format!(
                            "it ran out in the dialectical tree of this argument for {}: {}",
                            self.slice.literal(claim),
                            rules.join(" ")
                        )
                    })
                })?;
            if undefeated == W::ALL {
                each = vec![undefeated];
                break;
            }
            each.push(undefeated);
        }
        let warranted = self.any(each);
        self.spend(0).map(|()| warranted)
    }

    /// The worlds, of `within`, in which the last argument of a line is undefeated. In `blocked`
    /// it is itself a blocking defeater. Defeaters are tried only where it still stands.
    pub(crate) fn undefeated(
        &mut self,
        line: &mut Line,
        within: W::Set,
        blocked: W::Set,
    ) -> Result<W::Set, Stop> {
        let mut standing = within;
        for defeater in self.defeaters(line.last())?.iter() {
            let acceptable = self.extend(line, defeater, standing, blocked)?;
            if acceptable != W::NONE {
                let defeated = deeper(|| self.undefeated(line, acceptable, defeater.blocking))?;
                line.pop();
                standing = self.worlds.minus(standing, defeated);
                if standing == W::NONE {
                    break;
                }
            }
        }
        Ok(standing)
    }

    /// The worlds, of `within`, in which a defeater may come next. If there are any, it is added.
    pub(crate) fn extend(
        &mut self,
        line: &mut Line,
        defeater: &Defeater<W::Set>,
        within: W::Set,
        blocked: W::Set,
    ) -> Result<W::Set, Stop> {
        self.spend(4)?;
        let may_block = self.worlds.minus(defeater.blocking, blocked);
        let defeats = self.worlds.or(defeater.proper, may_block);
        let mut acceptable = self.worlds.and(within, defeats);
        if acceptable == W::NONE {
            return Ok(acceptable);
        }
        for &(earlier, _) in &line.steps {
            if self.sets.is_subset(defeater.set, earlier, self.worlds.budget())? {
                return Ok(W::NONE);
            }
        }
        let allies = line.steps.len().checked_sub(2).map_or(Set::EMPTY, |at| line.steps[at].1);
        let side = self.sets.union(allies, defeater.set, self.worlds.budget())?;
        let concordant = self.consistent(side)?;
        acceptable = self.worlds.and(acceptable, concordant);
        line.steps.extend((acceptable != W::NONE).then_some((defeater.set, side)));
        Ok(acceptable)
    }
}
