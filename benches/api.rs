//! `cargo bench -p attrib-benches`: every workload under criterion.

use criterion::{Criterion, Throughput};

fn main() -> anyhow::Result<()> {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    for workload in attrib_benches::workloads(None)? {
        // A failure would otherwise be timed as if it were an answer.
        (workload.run)()?;
        let mut group = criterion.benchmark_group(&workload.name);
        group.throughput(Throughput::Elements(workload.items as u64));
        group.bench_function("attrib", |bencher| bencher.iter(&workload.run));
        group.finish();
    }
    criterion.final_summary();
    Ok(())
}
