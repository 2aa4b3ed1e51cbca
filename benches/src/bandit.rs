//! Planning a round of awareness tests.

use anyhow::Result;
use attrib::bandit::{Classic, Organisation, Population, Shared};

use crate::Workload;

pub(crate) fn workloads() -> Result<Vec<Workload>> {
    let planning = |users: usize| {
        let mut organisation = Organisation::drawn(Population::Departments, users, 8, 0.3, 7)?;
        organisation.run(&Classic::Uniform, users, 12, 7, &attrib::Context::default())?;
        Ok(Workload::alone(
            format!("bandit, a plan for {users} users and 8 types after 12 tests each"),
            move || Ok(vec![organisation.programme().plan(&Shared, users / 2, 0)?.len() as f64]),
        ))
    };
    [5_000, 50_000, 500_000].into_iter().map(planning).collect()
}
