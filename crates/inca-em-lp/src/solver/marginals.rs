//! One linear program over the marginals of the cliques. On a junction tree, marginals that agree
//! between neighbours always come from a distribution over whole worlds.

use super::lp::{Method, Program};
use super::part::{Distribution, Goal, Part, Proposal};
use super::tree::{Pick, Source, Tree};

/// In steps. Factorising is cubic in the balances between two cliques.
pub(super) fn cost(tree: &Tree) -> f64 {
    let each = tree.cliques.iter().map(|clique| {
        2.0 * ((clique.size / clique.block) as f64).powi(3) + 1500.0 * clique.size as f64
    });
    each.sum()
}

pub(super) fn propose(part: &Part<'_>, goal: Goal) -> Option<Proposal> {
    let tree = &part.tree;
    let mut program = Program {
        masses: 0,
        sets: vec![Vec::new(); tree.encoding.sets.len()],
        whole: Vec::new(),
        balances: Vec::new(),
    };
    // For each clique, the entries that the links allow, each with its mass.
    let mut allowed: Vec<Vec<(usize, usize)>> = Vec::new();
    for clique in &tree.cliques {
        let is_allowed = |&entry: &usize| {
            clique.inputs.iter().all(|(source, places)| match *source {
                Source::Link(at) => tree.encoding.links[at].values[places[entry] as usize],
                _ => true,
            })
        };
        let own: Vec<(usize, usize)> =
            (0..clique.size).filter(is_allowed).zip(program.masses..).collect();
        program.masses += own.len();
        for (source, places) in &clique.inputs {
            let placed = own.iter().map(|&(entry, mass)| (places[entry] as usize, mass));
            match *source {
                Source::Set(at) => program.sets[at].extend(
                    placed
                        .filter(|&(place, _)| tree.encoding.sets[at].values[place])
                        .map(|(_, mass)| mass),
                ),
                Source::Child(at) => {
                    let child = &tree.cliques[at];
                    let mut balances = vec![[Vec::new(), Vec::new()]; child.size / child.block];
                    placed.for_each(|(block, mass)| balances[block][0].push(mass));
                    allowed[at]
                        .iter()
                        .for_each(|&(entry, mass)| balances[entry / child.block][1].push(mass));
                    program.balances.extend(
                        balances
                            .into_iter()
                            .filter(|sides| sides.iter().any(|side| !side.is_empty())),
                    );
                }
                Source::Link(_) => {}
            }
        }
        allowed.push(own);
    }
    program.whole = allowed.last()?.iter().map(|&(_, mass)| mass).collect();

    let solved = program.solve(part, goal, Method::InteriorPoint)?;
    let table = |(clique, own): (&super::tree::Clique, &Vec<(usize, usize)>)| {
        let mut table = vec![0.0; clique.size];
        own.iter().for_each(|&(entry, mass)| table[entry] = solved.masses[mass]);
        table
    };
    let distribution =
        Distribution::Marginals(tree.cliques.iter().zip(&allowed).map(table).collect());
    Some(Proposal {
        multipliers: solved.multipliers,
        probabilities: solved.probabilities,
        distribution,
    })
}

/// A distribution with these marginals. From the root down, each world is split among the entries
/// that agree with it, so there are no more worlds than entries. None if it would be too large.
pub(super) fn worlds(tree: &Tree, mut tables: Vec<Vec<f64>>) -> Vec<(f64, Pick)> {
    const NEGLIGIBLE: f64 = 1e-9;
    const MOST_CELLS: usize = 20_000_000;
    let root = tree.cliques.len() - 1;
    let entries = tables[root].iter().zip(0..).filter(|(mass, _)| **mass > NEGLIGIBLE);
    let mut worlds: Vec<(f64, Pick)> =
        entries.map(|(&mass, entry)| (mass, vec![entry; root + 1])).collect();
    for (at, clique) in tree.cliques.iter().enumerate().rev() {
        for (source, places) in &clique.inputs {
            let Source::Child(child) = *source else { continue };
            let (block, table) = (tree.cliques[child].block, &mut tables[child]);
            let mut next = 0;
            while let Some((mass, pick)) = worlds.get_mut(next) {
                let start = places[pick[at] as usize] as usize * block;
                let entry = (start..start + block)
                    .max_by(|&a, &b| table[a].total_cmp(&table[b]))
                    .unwrap_or(start);
                let rest = *mass - table[entry];
                pick[child] = entry as u32;
                let split = (rest > NEGLIGIBLE && table[entry] > NEGLIGIBLE).then(|| {
                    *mass -= rest;
                    (rest, pick.clone())
                });
                table[entry] -= *mass;
                worlds.extend(split);
                next += 1;
            }
            if worlds.len() * tree.cliques.len() > MOST_CELLS {
                return Vec::new();
            }
        }
    }
    worlds
}
