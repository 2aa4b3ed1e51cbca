//! Column generation: a linear program over a few worlds, and the tree to find better ones.

use delp::Error;

use super::lp::{Method, Program};
use super::part::{Distribution, Goal, Part, Proposal};
use super::tree::Pick;

/// How many worlds one pass over the tree may add.
const BATCH: usize = 12;
/// Passes are made at these shares of the way from the best multipliers so far to the newest, which
/// swing wildly by themselves.
const SHARES: [f64; 2] = [0.2, 1.0];

struct Column {
    world: Pick,
    memberships: Vec<bool>,
    /// The last round in which it had any mass.
    used: usize,
}

pub(super) fn propose(part: &Part<'_>, goal: Goal) -> Result<Option<Proposal>, Error> {
    let rows = part.ranges.len();
    let (mut columns, mut best) = (Vec::<Column>::new(), (f64::NEG_INFINITY, vec![0.0; rows]));
    let (mut newest, mut proposal, mut steps) = (best.1.clone(), None, part.steps);
    let (mut value, mut has_fallen) = (f64::INFINITY, false);
    for round in 0.. {
        // Only while the value falls, so that no world can leave and return for ever.
        if has_fallen && columns.len() > 2 * rows + BATCH {
            columns.retain(|column| round - column.used <= 3);
        }
        let known = columns.len();
        for share in SHARES {
            let multipliers: Vec<f64> =
                best.1.iter().zip(&newest).map(|(old, new)| old + share * (new - old)).collect();
            let (bound, worlds) = part.lagrangian(&multipliers, goal.weight, BATCH);
            if bound > best.0 {
                best = (bound, multipliers);
            }
            for world in worlds {
                let memberships = part.tree.memberships(&world);
                if columns.iter().all(|column| column.memberships != memberships) {
                    columns.push(Column { world, memberships, used: round });
                }
            }
        }
        steps -= (part.tree.cells() / 5 + rows * rows * columns.len() / 3) as f64;
        let is_late = match part.context.check() {
            Err(attrib_core::Error::Cancelled) => return Err(Error::Cancelled),
            checked => checked.is_err(),
        };
        if value - best.0 < 1e-9 || columns.len() == known || steps < 0.0 || is_late {
            break;
        }

        let members =
            |set: usize| (0..columns.len()).filter(|&at| columns[at].memberships[set]).collect();
        let program = Program {
            masses: columns.len(),
            sets: (0..=rows).map(members).collect(),
            whole: (0..columns.len()).collect(),
            balances: Vec::new(),
        };
        let Some(solved) = [Method::Simplex, Method::InteriorPoint]
            .into_iter()
            .find_map(|method| program.solve(part, goal, method))
        else {
            break;
        };
        let misses = part
            .ranges
            .iter()
            .zip(&solved.probabilities)
            .map(|(range, p)| (range.lower() - p).max(p - range.upper()).max(0.0));
        let reached = goal.weight * solved.probabilities[rows] + goal.penalty * misses.sum::<f64>();
        (value, has_fallen, newest) = (reached, reached < value - 1e-9, solved.multipliers);
        let mut worlds = Vec::new();
        for (column, &mass) in
            columns.iter_mut().zip(&solved.masses).filter(|(_, mass)| **mass > 1e-10)
        {
            column.used = round;
            worlds.push((mass, column.world.clone()));
        }
        proposal = Some((solved.probabilities, Distribution::Worlds(worlds)));
    }
    Ok(proposal.map(|(probabilities, distribution)| Proposal {
        multipliers: best.1,
        probabilities,
        distribution,
    }))
}
