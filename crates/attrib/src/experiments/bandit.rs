//! The experiments of Miehling, Xiao, Poovendran and Başar's slides.

use attrib_core::{Context, Error};
use bandit_testing::{Classic, Organisation, Policy, Population, Programme, Shared, User};

use crate::awareness::{Forecast, Schedule};

/// For each of four users, the response rates to two types.
const TABLES: [[[f64; 2]; 4]; 2] = [
    [[0.107, 0.459], [0.227, 0.439], [0.268, 0.158], [0.196, 0.145]],
    [[0.139, 0.330], [0.224, 0.298], [0.236, 0.230], [0.319, 0.222]],
];
/// The slides do not give theirs.
const THRESHOLD: f64 = 0.25;

/// Every policy on the slides' two tables, and `with_larger` on drawn ones in place of the two whose
/// rates are lost. Half of the users are tested in each round, and larger tables get fewer `runs`.
///
/// # Errors
/// If there is no run.
pub fn bandit(
    runs: usize,
    with_larger: bool,
    seed: u64,
    context: &Context,
) -> Result<Vec<Forecast>, Error> {
    let policies: Vec<&dyn Policy> = [&Shared as &dyn Policy]
        .into_iter()
        .chain(Classic::ALL.iter().map(|policy| policy as _))
        .collect();
    let schedule = |users: usize, rounds, target| Schedule {
        tests: users / 2,
        rounds,
        runs: runs.div_ceil(users / 4).max(runs.min(10)),
        target,
        seed,
    };
    let published = TABLES.iter().zip([("The first table", 0.1), ("The second table", 0.2)]).map(
        |(rates, (setting, target))| {
            let programme =
                Programme::new(["u1", "u2", "u3", "u4"].map(User::new), ["t1", "t2"], THRESHOLD)?;
            Forecast::new(
                setting,
                |_| Organisation::new(programme.clone(), rates.concat()),
                &policies,
                schedule(4, 320, target),
                context,
            )
        },
    );
    let flat = [20, 100].into_iter().map(|users| (Population::Flat, users, 2, THRESHOLD, 160, 0.2));
    let typical =
        [20, 100, 500].into_iter().map(|users| (Population::Typical, users, 4, 0.3, 120, 0.1));
    let drawn = flat.chain(typical).filter(|_| with_larger).map(
        |(population, users, types, threshold, rounds, target)| {
            let draw = |seed| Organisation::drawn(population, users, types, threshold, seed);
            Forecast::new(
                &format!("{population:?}, {users} users and {types} types"),
                draw,
                &policies,
                schedule(users, rounds, target),
                context,
            )
        },
    );
    published.chain(drawn).collect()
}
