//! Solid bodies beside the rivals: time, quality, rays and memory.

use anyhow::Result;
use throng_lab::{Contender, Frame, text::figure};

use super::{
    Options, THREADS,
    contest::{COLUMNS, contest},
};
use crate::{
    grades::Grades,
    job::{Job, Task, on_scene},
    remote::Remote,
    rows::{RAYS, RAYS_SCHEDULE, RIGID, RIGID_SCHEDULE},
    table::{print_header, print_row},
};

pub fn times(options: &Options) -> Result<()> {
    print_header(&[["Scene", "Bodies", &format!("Throng on {THREADS}, ms")], COLUMNS].concat());
    for job in options.jobs(Task::Step, RIGID).map(|job| Job { threads: THREADS, ..job }) {
        let rivals = on_scene!(job, rivals::stepping(job.threads));
        // Collisions are chaotic, so no two engines count the same events. Quality is what compares.
        print_row(&job, &contest(options, &job, rivals, RIGID_SCHEDULE, |_, _| true)?.cells());
    }
    Ok(())
}

pub fn rays(options: &Options) -> Result<()> {
    print_header(&[["10,000 rays in", "Bodies", "Throng, ms"], COLUMNS].concat());
    for job in options.jobs(Task::Cast, RAYS) {
        // The worlds part ways at their first collisions, so only the first frame's hits compare.
        let agree = |ours: &[Frame], theirs: &[Frame]| -> bool {
            (0..2).all(|kind| {
                ours[0].result[kind].abs_diff(theirs[0].result[kind]) <= ours[0].result[kind] / 50
            })
        };
        let rivals = on_scene!(job, rivals::casting(job.threads));
        print_row(&job, &contest(options, &job, rivals, RAYS_SCHEDULE, agree)?.cells());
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
    for job in options.jobs(Task::Watch, &RIGID[1..]) {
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
