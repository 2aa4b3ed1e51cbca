//! A junction tree, and the cheapest worlds on it.

use attrib_core::Context;
use delp::Error;

use super::encoding::{Encoding, Scope};

/// A world, as an entry of each clique.
pub(super) type Pick = Vec<u32>;

#[derive(Clone, Copy)]
pub(super) enum Source {
    Set(usize),
    Link(usize),
    Child(usize),
}

#[derive(Default)]
pub(super) struct Clique {
    /// The variables that it shares with its parent, then its own.
    scope: Scope,
    shared: usize,
    /// The number of entries, and of those that agree on the shared variables, which stand together.
    pub(super) size: usize,
    pub(super) block: usize,
    /// Each with, for each entry, the place in its table or the block of that child.
    pub(super) inputs: Vec<(Source, Vec<u32>)>,
}

pub(super) struct Tree {
    pub(super) encoding: Encoding,
    /// Children before their parents, so the root is last.
    pub(super) cliques: Vec<Clique>,
}

fn size(scope: &[(usize, usize)]) -> f64 {
    scope.iter().map(|&(_, states)| states as f64).product()
}

/// For each entry of a table over `scope`, the entry that agrees with it in a table over `part`.
fn projection(scope: &[(usize, usize)], part: &[(usize, usize)]) -> Vec<u32> {
    scope.iter().fold(vec![0], |places, variable| {
        let stride = part
            .iter()
            .position(|own| own == variable)
            .map_or(0, |at| part[at + 1..].iter().map(|own| own.1).product());
        places
            .iter()
            .flat_map(|&place| (0..variable.1).map(move |state| place + (state * stride) as u32))
            .collect()
    })
}

impl Tree {
    /// `None` if it would have more than `most` [cells](Self::cells).
    pub(super) fn new(
        encoding: Encoding,
        most: f64,
        context: &Context,
    ) -> Result<Option<Self>, Error> {
        let scopes = encoding.sets.iter().chain(&encoding.links).map(|table| &table.scope[..]);
        let order = delp::worlds::elimination_order(scopes, |_| true, f64::INFINITY, context)?;
        let mut tree = Self { encoding, cliques: Vec::new() };
        let sources = tree.eliminate(&order);
        let cells = tree
            .cliques
            .iter()
            .zip(&sources)
            .map(|(clique, sources)| size(&clique.scope) * (2 + sources.len()) as f64);
        if cells.sum::<f64>() > most.min(u32::MAX.into()) {
            return Ok(None);
        }
        for (at, sources) in sources.into_iter().enumerate() {
            let Clique { scope, shared, .. } = &tree.cliques[at];
            let inputs = sources
                .into_iter()
                .map(|source| (source, projection(scope, tree.scope(source))))
                .collect();
            let [size, block] =
                [0, *shared].map(|from| scope[from..].iter().map(|own| own.1).product());
            tree.cliques[at] =
                Clique { size, block, inputs, ..std::mem::take(&mut tree.cliques[at]) };
        }
        Ok(Some(tree))
    }

    fn scope(&self, source: Source) -> &[(usize, usize)] {
        match source {
            Source::Set(at) => &self.encoding.sets[at].scope,
            Source::Link(at) => &self.encoding.links[at].scope,
            Source::Child(at) => &self.cliques[at].scope[..self.cliques[at].shared],
        }
    }

    /// Finds the cliques' scopes, and returns their sources.
    fn eliminate(&mut self, order: &[usize]) -> Vec<Vec<Source>> {
        let mut rank = vec![0; order.len()];
        order.iter().enumerate().for_each(|(at, &variable)| rank[variable] = at);
        let last = order.len().saturating_sub(1);
        let bucket_of =
            |scope: &[(usize, usize)]| scope.iter().map(|own| rank[own.0]).min().unwrap_or(last);
        let mut buckets = vec![Vec::new(); last + 1];
        for source in (0..self.encoding.sets.len())
            .map(Source::Set)
            .chain((0..self.encoding.links.len()).map(Source::Link))
        {
            buckets[bucket_of(self.scope(source))].push(source);
        }
        let mut sources: Vec<Option<Vec<Source>>> = Vec::new();
        for at in 0..=last {
            let mut own = std::mem::take(&mut buckets[at]);
            let mut scope: Scope =
                own.iter().flat_map(|&source| self.scope(source)).copied().collect();
            // With the first to go standing last, a clique's own variables follow its shared ones.
            scope.sort_unstable_by_key(|own| std::cmp::Reverse(rank[own.0]));
            scope.dedup();
            let shared = scope.len().saturating_sub(1);
            // A child that has all these variables takes this clique's place.
            let covers = |source: &Source| {
                matches!(source, Source::Child(_)) && self.scope(*source).len() == scope.len()
            };
            if let Some(Source::Child(child)) =
                own.iter().position(covers).map(|place| own.swap_remove(place))
            {
                scope = std::mem::take(&mut self.cliques[child].scope);
                own.extend(sources[child].take().into_iter().flatten());
            }
            buckets[bucket_of(&scope[..shared])].push(Source::Child(self.cliques.len()));
            self.cliques.push(Clique { scope, shared, ..Clique::default() });
            sources.push(Some(own));
        }
        let kept: Vec<usize> = (0..sources.len()).filter(|&at| sources[at].is_some()).collect();
        self.cliques = kept.iter().map(|&at| std::mem::take(&mut self.cliques[at])).collect();
        let renumbered = |source| match source {
            Source::Child(old) => Source::Child(kept.partition_point(|&at| at < old)),
            other => other,
        };
        sources.into_iter().flatten().map(|own| own.into_iter().map(renumbered).collect()).collect()
    }

    /// The work of one pass.
    pub(super) fn cells(&self) -> usize {
        self.cliques.iter().map(|clique| clique.size * (2 + clique.inputs.len())).sum()
    }

    /// The least cost of any world, which pays for each set that it is in, and up to `count` cheap worlds.
    pub(super) fn cheapest(&self, costs: &[f64], count: usize) -> (f64, Vec<Pick>) {
        // For each clique and block, the least cost with its entry.
        let (mut best, mut totals) = (Vec::<(Vec<f64>, Vec<u32>)>::new(), Vec::new());
        for clique in &self.cliques {
            totals.clear();
            totals.resize(clique.size, 0.0);
            for (source, places) in &clique.inputs {
                let priced = |values: &[bool], yes, no| {
                    values.iter().map(|&holds| if holds { yes } else { no }).collect::<Vec<f64>>()
                };
                let table = match *source {
                    Source::Set(at) if costs[at] == 0.0 => continue,
                    Source::Set(at) => &priced(&self.encoding.sets[at].values, costs[at], 0.0),
                    Source::Link(at) => {
                        &priced(&self.encoding.links[at].values, 0.0, f64::INFINITY)
                    }
                    Source::Child(at) => &best[at].0,
                };
                totals
                    .iter_mut()
                    .zip(places)
                    .for_each(|(total, &place)| *total += table[place as usize]);
            }
            let least = |(block, start): (&[f64], u32)| {
                block
                    .iter()
                    .copied()
                    .zip(start..)
                    .fold((f64::INFINITY, start), |a, b| if b.0 < a.0 { b } else { a })
            };
            best.push(
                totals.chunks(clique.block).zip((0..).step_by(clique.block)).map(least).unzip(),
            );
        }
        let mut roots: Vec<u32> = (0..totals.len() as u32)
            .filter(|&entry| count > 0 && totals[entry as usize].is_finite())
            .collect();
        if roots.len() > count {
            roots.select_nth_unstable_by(count, |&a, &b| {
                totals[a as usize].total_cmp(&totals[b as usize])
            });
            roots.truncate(count);
        }
        let descend = |root| {
            let mut pick = vec![root; self.cliques.len()];
            for (at, clique) in self.cliques.iter().enumerate().rev() {
                for (source, places) in &clique.inputs {
                    if let Source::Child(child) = *source {
                        pick[child] = best[child].1[places[pick[at] as usize] as usize];
                    }
                }
            }
            pick
        };
        (
            totals.iter().copied().fold(f64::INFINITY, f64::min),
            roots.into_iter().map(descend).collect(),
        )
    }

    /// For each set, whether a world is in it.
    pub(super) fn memberships(&self, pick: &Pick) -> Vec<bool> {
        let mut all = vec![false; self.encoding.sets.len()];
        for (clique, &entry) in self.cliques.iter().zip(pick) {
            for (source, places) in &clique.inputs {
                if let Source::Set(at) = *source {
                    all[at] = self.encoding.sets[at].values[places[entry as usize] as usize];
                }
            }
        }
        all
    }

    /// A world's events, each with its state.
    pub(super) fn states(&self, pick: &Pick) -> Vec<(usize, usize)> {
        let mut states = Vec::new();
        for (clique, &entry) in self.cliques.iter().zip(pick) {
            let mut rest = entry as usize;
            for &(variable, size) in clique.scope[clique.shared..].iter().rev() {
                states.extend(self.encoding.events[variable].map(|event| (event, rest % size)));
                rest /= size;
            }
        }
        states
    }
}
