//! The tables of solid bodies against the rivals: time, quality, rays and memory.

use anyhow::Result;
use throng_lab::{Contender, Frame, Schedule, text::figure};

use super::{
    Options, THREADS,
    comparison::{COLUMNS, race_rivals},
};
use crate::{
    job::{Job, Task, on_scene},
    metrics::QualityMetrics,
    rows::{BENCHMARKS, CONVEX_PILE, RAYS, RAYS_SCHEDULE, RIGID, RIGID_SCHEDULE, Rows},
    table::{print_header, print_row},
};

pub fn times(options: &Options) -> Result<()> {
    race(options, &[&[(RIGID, RIGID_SCHEDULE)][..], &BENCHMARKS].concat())
}

/// Prints one table of whole steps, of some `groups` of rows that each have a schedule.
pub fn race(options: &Options, groups: &[(Rows, Schedule)]) -> Result<()> {
    print_header(&[["Scene", "Bodies", &format!("Throng on {THREADS}, ms")], COLUMNS].concat());
    let jobs =
        |&(rows, schedule): &(Rows, Schedule)| options.jobs(Task::Step, rows).map(move |job| (job, schedule));
    for (job, schedule) in groups.iter().flat_map(jobs) {
        let job = Job { threads: THREADS, ..job };
        let rivals = on_scene!(job, rivals::stepping(job.threads));
        // Collisions are chaotic, so no two engines count the same events. The quality table compares their
        // results instead.
        print_row(&job, &race_rivals(options, &job, rivals, schedule, |_, _| true)?.cells());
    }
    Ok(())
}

pub fn rays(options: &Options) -> Result<()> {
    print_header(&[["10,000 rays in", "Bodies", "Throng, ms"], COLUMNS].concat());
    for job in options.jobs(Task::Cast, RAYS) {
        // The worlds diverge at their first collisions, so only the first frame's hits are compared, to
        // within 2%.
        let agree = |ours: &[Frame], theirs: &[Frame]| {
            (0..2).all(|kind| {
                ours[0].result[kind].abs_diff(theirs[0].result[kind]) <= ours[0].result[kind] / 50
            })
        };
        let rivals = on_scene!(job, rivals::casting(job.threads));
        print_row(&job, &race_rivals(options, &job, rivals, RAYS_SCHEDULE, agree)?.cells());
    }
    Ok(())
}

pub fn quality(options: &Options) -> Result<()> {
    print_header(&[
        "Scene",
        "Bodies",
        "Engine",
        "Deepest overlap, mm",
        "In the last 5 s",
        "Drift, mm",
        "Energy kept",
    ]);
    for job in options.jobs(Task::Watch, &[&RIGID[1..], CONVEX_PILE].concat()) {
        let throng = options.throng(&job)?;
        for (engine, metrics) in on_scene!(job, quality::measure_engines(throng)) {
            print_metrics(&job, engine, &metrics);
        }
    }
    Ok(())
}

/// Prints one engine's row. Drift is how far bodies move that should be at rest: in a pyramid from the start,
/// and in a heap after 10 s.
fn print_metrics(job: &Job, engine: &str, metrics: &QualityMetrics) {
    let millimetres = |length: f32| figure(f64::from(length) * 1000.0);
    let drift = match job.name.split('-').next() {
        Some("pyramid") => millimetres(metrics.drift),
        Some("heap") => millimetres(metrics.late_drift),
        _ => String::new(),
    };
    let energy = metrics.energy_kept.map(|share| format!("{:.1}%", 100.0 * share)).unwrap_or_default();
    print_row(
        job,
        &[engine.into(), millimetres(metrics.overlap), millimetres(metrics.late_overlap), drift, energy],
    );
}

pub fn memory(options: &Options) -> Result<()> {
    const HEAPS: &[(&str, usize)] =
        &[("heap", 7000), ("heap-mixed", 7000), ("heap-3d", 800), ("heap-3d", 8000)];
    let megabytes = |bytes: usize| figure(bytes as f64 / 1e6);
    print_header(&["After 300 steps", "Bodies", "Throng, MB", "Rival, MB"]);
    for job in options.jobs(Task::Step, HEAPS) {
        let mut throng = options.throng(&job)?;
        throng.run(300);
        let (rival, bytes) = on_scene!(job, rivals::bytes(300));
        print_row(&job, &[megabytes(throng.bytes), format!("{rival} {}", megabytes(bytes))]);
    }
    Ok(())
}
