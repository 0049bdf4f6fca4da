//! Solid bodies beside the rivals: time, quality, rays and memory.

use anyhow::Result;
use throng_lab::{Contender, Frame, Schedule};

use super::{Options, THREADS, figure, print_header, print_row, rivalry::contest};
use crate::{
    finders::Rivals,
    grades::Grades,
    job::{Job, Task, on_scene},
    remote::Remote,
};

const ROWS: &[(&str, usize)] = &[
    ("collisions", 200),
    ("collisions", 10_000),
    ("collisions-sparse", 10_000),
    ("mixed", 10_000),
    ("bouncing", 1000),
    ("heap", 7000),
    ("heap-mixed", 7000),
    ("tumbler", 2025),
    ("pyramid", 5050),
    ("collisions-3d", 10_000),
    ("collisions-sparse-3d", 10_000),
    ("heap-3d", 800),
    ("heap-3d", 8000),
    ("pyramid-3d", 1275),
];

/// The first 300 steps.
pub(super) const SCHEDULE: Schedule = Schedule { warm_up: 0, rounds: 15, frames: 19 };

pub fn times(options: &Options) -> Result<()> {
    print_header(&[
        "Scene",
        "Bodies",
        &format!("Throng on {THREADS}, ms"),
        "Lead",
        "Lead at p95",
        "Rivals, ms",
    ]);
    for job in options.jobs(Task::Step, ROWS).map(|job| Job { threads: THREADS, ..job }) {
        let rivals: Rivals = on_scene!(job, rivals::stepping(job.threads));
        // Collisions are chaotic, so no two engines count the same events. Quality is what compares.
        contest(options, &job, rivals, SCHEDULE, |summary| summary.mean, |_, _| true)?;
    }
    Ok(())
}

pub fn rays(options: &Options) -> Result<()> {
    print_header(&["Step and 10,000 rays", "Bodies", "Throng, ms", "Lead", "Lead at p95", "Rivals, ms"]);
    for job in options.jobs(Task::Rays, &[("collisions-sparse", 40_000), ("collisions-sparse-3d", 40_000)]) {
        // The worlds part ways at their first collisions, so only the first frame's hits compare.
        let agree = |ours: &[Frame], theirs: &[Frame]| -> bool {
            (0..2).all(|kind| {
                ours[0].result[kind].abs_diff(theirs[0].result[kind]) <= ours[0].result[kind] / 50
            })
        };
        let schedule = Schedule { warm_up: 5, rounds: 10, frames: 10 };
        let rivals: Rivals = on_scene!(job, rivals::casting(job.threads));
        contest(options, &job, rivals, schedule, |summary| summary.mean, agree)?;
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
    for job in options.jobs(Task::Watch, &ROWS[1..]) {
        let throng: Remote = options.throng(&job)?;
        for (engine, grades) in on_scene!(job, quality::grades(throng)) {
            print_grades(&job, engine, &grades);
        }
    }
    Ok(())
}

/// Drift is how far bodies move that should not: in a pyramid from the start, in a heap after 10 s.
fn print_grades(job: &Job, engine: &str, grades: &Grades) {
    let millimetres = |length: f32| -> String { figure(f64::from(length) * 1000.0) };
    let drift: String = match job.name.split('-').next() {
        Some("pyramid") => millimetres(grades.drift),
        Some("heap") => millimetres(grades.late_drift),
        _ => String::new(),
    };
    let energy: String = grades.energy_kept.map(|share| format!("{:.1}%", 100.0 * share)).unwrap_or_default();
    print_row(
        job,
        &[engine.into(), millimetres(grades.overlap), millimetres(grades.late_overlap), drift, energy],
    );
}

pub fn memory(options: &Options) -> Result<()> {
    const HEAPS: &[(&str, usize)] =
        &[("heap", 7000), ("heap-mixed", 7000), ("heap-3d", 800), ("heap-3d", 8000)];
    let megabytes = |bytes: usize| -> String { figure(bytes as f64 / 1e6) };
    print_header(&["After 300 steps", "Bodies", "Throng, MB", "Rival, MB"]);
    for job in options.jobs(Task::Step, HEAPS) {
        let mut throng: Remote = options.throng(&job)?;
        throng.run(300);
        let (rival, bytes): (&str, usize) = on_scene!(job, rivals::bytes(300));
        print_row(&job, &[megabytes(throng.bytes), format!("{rival} {}", megabytes(bytes))]);
    }
    Ok(())
}
