//! Builds explanations from the dialectic of one world.

use foldhash::{HashMap, HashSet};

use super::{Argument, Attack, Defeat, DefeatGraph, Extent, Tree, Verdict};
use crate::budget::{KEPT, Stop};
use crate::dialectic::{Defeater, Dialectic, Line, OneWorld, Set, Worlds};
use crate::ground::Lit;
use crate::{Answer, Error, Literal, Rule};

const MAX_DEPTH: usize = 25;
const MAX_NODES: usize = 1_000;

/// How much more of the trees may be shown.
struct Room {
    extent: Extent,
    nodes: usize,
}

impl Dialectic<'_, OneWorld> {
    pub(crate) fn verdict(
        &mut self,
        query: &Literal,
        goal: Option<Lit>,
        extent: Extent,
    ) -> Result<Verdict, Stop> {
        let (answer, mut trees, mut room) =
            (self.answer(goal)?, Vec::new(), Room { extent, nodes: MAX_NODES });
        for (claim, wins) in goal
            .into_iter()
            .flat_map(|goal| [(goal, answer == Answer::Yes), (goal ^ 1, answer == Answer::No)])
        {
            let only_the_winner = wins && extent == Extent::Decisive;
            // Arguments that are all defeated can be legion; a few tell the story.
            let most = if extent == Extent::Decisive && !wins { 5 } else { usize::MAX };
            for &(set, _) in self.arguments(claim)?.iter().take(most) {
                let mut line = Line::new(set);
                if !only_the_winner || self.undefeated(&mut line, true, false)? {
                    trees.push(self.tree(&mut line, claim, None, 0, &mut room)?);
                    if only_the_winner {
                        break;
                    }
                }
            }
        }
        Ok(Verdict {
            query: query.clone(),
            answer,
            trees,
            wordings: self.settings.wordings.clone(),
        })
    }

    fn tree(
        &mut self,
        line: &mut Line,
        claim: Lit,
        by: Option<&Defeater<bool>>,
        depth: usize,
        room: &mut Room,
    ) -> Result<Tree, Stop> {
        let blocked = by.is_some_and(|defeater| defeater.blocking);
        let undefeated = self.undefeated(line, true, blocked)?;
        let only_the_winner = room.extent == Extent::Decisive && !undefeated;
        let (argument, defeat) =
            (self.argument(line.last(), claim)?, by.map(|defeater| self.defeat(defeater)));
        let mut tree = Tree { argument, defeat, undefeated, defeaters: Vec::new(), omitted: 0 };
        room.nodes = room.nodes.saturating_sub(1);
        for defeater in self.defeaters(line.last())?.iter() {
            if !self.extend(line, defeater, true, blocked)? {
                continue;
            }
            let counts = !only_the_winner || self.undefeated(line, true, defeater.blocking)?;
            if counts && depth < MAX_DEPTH && room.nodes > 0 {
                tree.defeaters.push(self.tree(
                    line,
                    defeater.claim,
                    Some(defeater),
                    depth + 1,
                    room,
                )?);
            } else if counts {
                tree.omitted += 1;
            }
            line.pop();
            if counts && only_the_winner {
                break;
            }
        }
        Ok(tree)
    }

    fn defeat(&self, defeater: &Defeater<bool>) -> Defeat {
        Defeat {
            point: self.slice.literal(defeater.point),
            proper: defeater.proper,
            blocking: defeater.blocking,
        }
    }

    pub(crate) fn defeat_graph(
        &mut self,
        goals: impl Iterator<Item = Lit>,
    ) -> Result<DefeatGraph, Stop> {
        let (mut nodes, mut places) = (Vec::new(), HashMap::default());
        let mut place = |node: (Set, Lit), nodes: &mut Vec<_>| {
            *places.entry(node).or_insert_with(|| {
                nodes.push(node);
                nodes.len() - 1
            })
        };
        for claim in goals.flat_map(|goal| [goal, goal ^ 1]) {
            self.arguments(claim)?.iter().for_each(|&(set, _)| _ = place((set, claim), &mut nodes));
        }
        let mut graph = DefeatGraph { arguments: Vec::new(), attacks: Vec::new() };
        while let Some(&(set, claim)) = nodes.get(graph.arguments.len()) {
            for defeater in self.defeaters(set)?.iter() {
                self.worlds.budget().spend(KEPT)?;
                let from = place((defeater.set, defeater.claim), &mut nodes);
                graph.attacks.push(Attack {
                    from,
                    to: graph.arguments.len(),
                    defeat: self.defeat(defeater),
                });
            }
            graph.arguments.push((
                self.argument(set, claim)?,
                self.undefeated(&mut Line::new(set), true, false)?,
            ));
        }
        Ok(graph)
    }

    fn argument(&mut self, set: Set, claim: Lit) -> Result<Argument, Stop> {
        let (steps, work) = self.derivation(set, claim);
        self.worlds.budget().spend(work + 3 * KEPT * steps.len())?;
        Ok(Argument::new(self.slice.literal(claim), steps))
    }

    /// The error for a literal that the facts and strict rules derive with its complement.
    pub(crate) fn contradiction(&self, clash: Lit, world: String) -> Error {
        let derivations = [clash, clash ^ 1]
            .map(|lit| self.derivation(Set::EMPTY, lit).0.into_iter().rev().collect());
        Error::Contradiction {
            literal: self.slice.literal(clash),
            derivations: Box::new(derivations),
            world,
        }
    }

    /// A derivation of `claim` from Π and `set`, from the claim down, and the work that it took.
    fn derivation(&self, set: Set, claim: Lit) -> (Vec<Rule>, usize) {
        let (slice, own) = (self.slice, self.sets.rules(set).collect::<HashSet<usize>>());
        // Down from the claim, to find the rules that could take part.
        let (mut waiting, mut uses) = (HashMap::default(), HashMap::<Lit, Vec<usize>>::default());
        let (mut ready, mut pending, mut seen) =
            (std::collections::VecDeque::new(), vec![claim], HashSet::from_iter([claim]));
        while let Some(lit) = pending.pop() {
            for &number in slice.concluding[lit]
                .iter()
                .filter(|&&r| self.holds(r) && (slice.rules[r].is_strict || own.contains(&r)))
            {
                let body = &slice.rules[number].body;
                waiting.insert(number, body.len());
                ready.extend(body.is_empty().then_some(number));
                body.iter().for_each(|&below| uses.entry(below).or_default().push(number));
                pending.extend(body.iter().filter(|&&below| seen.insert(below)));
            }
        }
        // Up from the facts, so that each literal's reason is a shortest one and none is circular.
        let (mut reasons, mut order) = (HashMap::default(), Vec::new());
        while let Some(number) = ready.pop_front() {
            let head = slice.rules[number].head;
            if *reasons.entry(head).or_insert(number) == number {
                order.push(number);
                for &above in uses.get(&head).into_iter().flatten() {
                    let missing =
                        waiting.entry(above).and_modify(|missing| *missing -= 1).or_default();
                    ready.extend((*missing == 0).then_some(above));
                }
            }
        }
        let mut needed = HashSet::from_iter([claim]);
        let steps = order.into_iter().rev().filter(|&number| {
            let is_needed = needed.contains(&slice.rules[number].head);
            needed.extend(slice.rules[number].body.iter().filter(|_| is_needed));
            is_needed
        });
        (steps.filter_map(|number| slice.instances(number).next()).collect(), 4 * waiting.len())
    }
}
