//! The linear program that both methods build, in good_lp's terms.

use good_lp::solvers::{DualValues, SolutionWithDual, WithTimeLimit};
use good_lp::{Expression, ProblemVariables, Solution, SolverModel, Variable, variable};

use super::part::{Goal, Part};

/// Masses, none negative, that put each row's probability in its range or pay for missing it.
pub(super) struct Program {
    pub(super) masses: usize,
    /// For each row's set, and last for the set to minimise, the masses that add up to its probability.
    pub(super) sets: Vec<Vec<usize>>,
    /// The masses that add up to 1.
    pub(super) whole: Vec<usize>,
    /// Pairs of lists of masses with equal sums.
    pub(super) balances: Vec<[Vec<usize>; 2]>,
}

#[derive(Clone, Copy)]
pub(super) enum Method {
    Simplex,
    InteriorPoint,
}

pub(super) struct Solved {
    pub(super) masses: Vec<f64>,
    pub(super) multipliers: Vec<f64>,
    pub(super) probabilities: Vec<f64>,
}

impl Program {
    /// `None` if the solver fails, or its masses are no distribution. That it says "solved" means
    /// little: good_lp reports clarabel's near misses so too.
    pub(super) fn solve(&self, part: &Part<'_>, goal: Goal, method: Method) -> Option<Solved> {
        /// Simplex steps can go in circles.
        const SIMPLEX_SECONDS: f64 = 2.0;
        let mut variables = ProblemVariables::new();
        let masses = variables.add_vector(variable().min(0), self.masses);
        let sum = |list: &[usize]| list.iter().map(|&at| masses[at]).sum::<Expression>();
        let (mut objective, mut rows) = (sum(self.sets.last()?) * goal.weight, Vec::new());
        for (set, range) in self.sets.iter().zip(&part.ranges) {
            let [over, under] = [(); 2].map(|()| variables.add(variable().min(0)));
            let mut row = sum(set) + under - over;
            if range.lower() < range.upper() {
                row -= variables.add(variable().bounds(0.0..=range.upper() - range.lower()));
            }
            objective += (over + under) * goal.penalty;
            rows.push(row.eq(range.lower()));
        }
        rows.push(sum(&self.whole).eq(1));
        rows.extend(self.balances.iter().map(|[left, right]| sum(left).eq(sum(right))));

        let (problem, seconds) = (
            variables.minimise(objective),
            part.context.time_left().map_or(f64::INFINITY, |left| left.as_secs_f64()),
        );
        let (masses, mut multipliers) = match method {
            Method::Simplex => run(
                good_lp::microlp(problem)
                    .set_presolve(false)
                    .with_time_limit(seconds.min(SIMPLEX_SECONDS)),
                rows,
                &masses,
            ),
            Method::InteriorPoint => {
                let mut model = good_lp::clarabel(problem);
                model
                    .settings()
                    .time_limit(seconds)
                    .tol_feas(1e-10)
                    .tol_gap_abs(1e-10)
                    .tol_gap_rel(1e-10);
                run(model, rows, &masses)
            }
        }?;
        multipliers.truncate(part.ranges.len());
        let total = |list: &[usize]| list.iter().map(|&at| masses[at]).sum::<f64>();
        let mut gaps = self
            .balances
            .iter()
            .map(|[left, right]| total(left) - total(right))
            .chain([total(&self.whole) - 1.0]);
        let is_sound = gaps.all(|gap| gap.abs() < 1e-8)
            && masses.iter().all(|&mass| mass > -1e-8)
            && multipliers.iter().all(|rate| rate.is_finite());
        let probabilities = self.sets.iter().map(|set| total(set)).collect();
        is_sound.then_some(Solved { masses, multipliers, probabilities })
    }
}

/// The values of `wanted`, and the constraints' multipliers.
fn run<M>(
    mut model: M,
    constraints: Vec<good_lp::Constraint>,
    wanted: &[Variable],
) -> Option<(Vec<f64>, Vec<f64>)>
where
    M: SolverModel<Solution: for<'a> SolutionWithDual<'a>>,
{
    let references: Vec<_> = constraints.into_iter().map(|row| model.add_constraint(row)).collect();
    let mut solution = model.solve().ok()?;
    let values = wanted.iter().map(|&variable| solution.value(variable)).collect();
    let duals = solution.compute_dual();
    Some((values, references.into_iter().map(|row| duals.dual(row)).collect()))
}
