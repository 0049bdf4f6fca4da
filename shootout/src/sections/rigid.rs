//! Solid bodies beside the rivals: time, quality, rays and memory.

use anyhow::Result;
use throng_lab::{Contender, Frame, Schedule};
use throng_scenes::{Script, d2::Scene};

use super::{Options, figure, print_header, print_row, rivalry::contest};
use crate::{
    engines::{self, Flat},
    job::{Job, Motion, Task},
    quality::Judge,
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
];

/// Only a build with the `threaded` feature has Rapier's threads, which cost it time on one.
const THREADS: usize = if cfg!(feature = "threaded") { 2 } else { 1 };

/// The first 300 steps.
const SCHEDULE: Schedule = Schedule { warm_up: 0, rounds: 15, frames: 19 };

/// Quality is sampled this many steps apart, this many times.
const INTERVAL: usize = 10;
const SAMPLES: usize = 90;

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
        // Collisions are chaotic, so no two engines count the same events. Quality is what compares.
        contest(options, &job, engines::rivals(&job), SCHEDULE, |summary| summary.mean, |_, _| true)?;
    }
    Ok(())
}

pub fn rays(options: &Options) -> Result<()> {
    print_header(&["Step and 10,000 rays", "Bodies", "Throng, ms", "Lead", "Lead at p95", "Rivals, ms"]);
    for job in options.jobs(Task::Rays, &[("collisions-sparse", 40_000)]) {
        // The worlds part ways at their first collisions, so only the first frame's hits compare.
        let agree = |ours: &[Frame], theirs: &[Frame]| -> bool {
            (0..2).all(|kind| {
                ours[0].result[kind].abs_diff(theirs[0].result[kind]) <= ours[0].result[kind] / 50
            })
        };
        let schedule = Schedule { warm_up: 5, rounds: 10, frames: 10 };
        contest(options, &job, engines::ray_rivals(&job), schedule, |summary| summary.mean, agree)?;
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
        let (scene, mut throng) = (job.flat_scene(), options.throng(&job)?);
        print_quality(&job, &scene, "Throng", |steps| {
            throng.run(steps);
            throng.motions.clone()
        });
        for (name, mut rival) in engines::flat_rivals(&job) {
            print_quality(&job, &scene, name, |steps| advance(&mut *rival, steps, scene.bodies.len()));
        }
    }
    Ok(())
}

fn advance(engine: &mut dyn Flat, steps: usize, bodies: usize) -> Vec<Motion> {
    for _ in 0..steps {
        engine.step();
    }
    (0..bodies).map(|body| engine.full_motion(body)).collect()
}

/// Drift is how far bodies move that should not: in the pyramid from the start, in a heap after 10 s.
fn print_quality(job: &Job, scene: &Scene, engine: &str, mut advance: impl FnMut(usize) -> Vec<Motion>) {
    let mut judge = Judge::new(scene);
    let samples: Vec<Vec<Motion>> = (0..=SAMPLES).map(|sample| advance(INTERVAL * sample.min(1))).collect();
    let overlaps: Vec<f32> = samples.iter().map(|motions| judge.deepest_overlap(motions)).collect();
    let (late, last): (usize, &[Motion]) = (SAMPLES * 2 / 3, &samples[SAMPLES]);
    let millimetres = |length: f32| -> String { figure(f64::from(length) * 1000.0) };
    let deepest =
        |overlaps: &[f32]| millimetres(overlaps.iter().copied().max_by(f32::total_cmp).unwrap_or(0.0));
    let drift: String = match job.name.as_str() {
        "pyramid" => millimetres(judge.drift(&samples[0], last)),
        "heap" | "heap-mixed" => millimetres(judge.drift(&samples[late], last)),
        _ => String::new(),
    };
    let energy: String = match scene.script {
        Script::Recolour => format!("{:.1}%", 100.0 * judge.energy(last) / judge.energy(&samples[0])),
        _ => String::new(),
    };
    print_row(job, &[engine.into(), deepest(&overlaps), deepest(&overlaps[late..]), drift, energy]);
}

pub fn memory(options: &Options) -> Result<()> {
    print_header(&["After 300 steps", "Bodies", "Throng, MB", "Box2D, MB"]);
    for job in options.jobs(Task::Step, &[("heap", 7000), ("heap-mixed", 7000)]) {
        let mut throng = options.throng(&job)?;
        throng.run(300);
        print_row(
            &job,
            &[throng.bytes, engines::box2d_bytes(&job, 300)].map(|bytes| figure(bytes as f64 / 1e6)),
        );
    }
    Ok(())
}
