//! Particles: beside the textbook method and the rigid-body engines, and at larger counts.

use anyhow::Result;
use throng_lab::{Contender, Frame, Schedule, Summary, race, text::grouped};

use super::{Options, figure, print_header, print_row};
use crate::{
    job::{Job, Task, on_scene},
    pile::STEPS,
    remote::Remote,
};

const SCHEDULE: Schedule = Schedule { warm_up: 0, rounds: STEPS / 20, frames: 19 };

/// The length of a frame at 60 Hz, in milliseconds.
const FRAME: f64 = 1000.0 / 60.0;

pub fn pits(options: &Options) -> Result<()> {
    const ROWS: &[(&str, usize)] = &[
        ("ball-pit", 7000),
        ("ball-pit", 100_000),
        ("ball-pit-stirred", 7000),
        ("ball-pit-stirred", 100_000),
        ("ball-pit-3d", 7000),
        ("ball-pit-3d", 100_000),
        ("ball-pit-stirred-3d", 7000),
        ("ball-pit-stirred-3d", 100_000),
    ];
    print_header(&["Scene", "Balls", "Method", "Median, ms", "p95, ms", "Throng's lead", "Overlap", "Speed"]);
    for job in options.jobs(Task::Pit, ROWS) {
        // The engines have no attractors, and in 3D they would take a quarter of an hour over 100,000.
        let with_engines: bool = job.name == "ball-pit" || job.name == "ball-pit-3d" && job.count <= 10_000;
        let mut all: Vec<(&str, Box<dyn Contender>)> = on_scene!(job, pits::rivals(with_engines));
        all.insert(0, ("Throng", Box::new(options.throng(&job)?)));
        let mut entrants: Vec<&mut dyn Contender> = all.iter_mut().map(|(_, one)| &mut **one as _).collect();
        let frames: Vec<Vec<Frame>> = race(&mut entrants, SCHEDULE, |_, _| true);
        let ours: f64 = SCHEDULE.summarise(&frames[0]).median;
        for (index, ((name, _), frames)) in all.iter().zip(&frames).enumerate() {
            let Summary { median, p95, .. } = SCHEDULE.summarise(frames);
            let [overlap, speed]: [f64; 2] =
                frames[STEPS - 1].result.map(|millionths| millionths as f64 / 1e6);
            let lead: String = if index > 0 { format!("**{:.1}x**", median / ours) } else { String::new() };
            print_row(
                &job,
                &[
                    (*name).into(),
                    figure(median),
                    figure(p95),
                    lead,
                    format!("{:.1}%", 100.0 * overlap),
                    figure(speed),
                ],
            );
        }
    }
    Ok(())
}

pub fn counts(options: &Options) -> Result<()> {
    print_header(&["Scene", "Balls", "One thread, ms", "A ball, ns", "Two threads, ms", "Bytes a ball"]);
    for small in options.jobs(Task::Pit, &[("ball-pit", 100_000), ("ball-pit-3d", 100_000)]) {
        let large = Job { count: 10 * small.count, ..small.clone() };
        let jobs: Vec<Job> = [small, large]
            .iter()
            .flat_map(|job| [1, 2].map(|threads| Job { threads, ..job.clone() }))
            .collect();
        let mut workers: Vec<Remote> = jobs.iter().map(|job| options.throng(job)).collect::<Result<_>>()?;
        let mut entrants: Vec<&mut dyn Contender> = workers.iter_mut().map(|worker| worker as _).collect();
        let frames: Vec<Vec<Frame>> = race(&mut entrants, SCHEDULE, |_, _| true);
        for index in [0, 2] {
            let [one, two]: [f64; 2] =
                [index, index + 1].map(|index| SCHEDULE.summarise(&frames[index]).median);
            let (count, bytes): (usize, usize) = (jobs[index].count, workers[index + 1].bytes);
            print_row(
                &jobs[index],
                &[figure(one), figure(one * 1e6 / count as f64), figure(two), (bytes / count).to_string()],
            );
        }
    }
    Ok(())
}

/// Bisects for the most balls, to the nearest 5,000, whose step fits a frame on two threads.
pub fn most_at_60_hz(options: &Options) -> Result<()> {
    const GRAIN: usize = 5000;
    print_header(&["Scene", "Tried up to", "Most balls at 60 Hz, by the median", "By p95"]);
    for job in options
        .jobs(Task::Pit, &[("ball-pit", 320_000), ("ball-pit-stirred", 160_000), ("ball-pit-3d", 160_000)])
    {
        let most = |measure: fn(&Summary) -> f64| -> Result<String> {
            let (mut fits, mut fails): (usize, usize) = (0, job.count / GRAIN + 1);
            while fails - fits > 1 {
                let middle: usize = fits.midpoint(fails);
                let frames: Vec<Frame> =
                    options.throng(&Job { count: middle * GRAIN, threads: 2, ..job.clone() })?.run(STEPS);
                let is_fast: bool = measure(&Summary::of(frames.iter().map(|frame| frame.time))) <= FRAME;
                *if is_fast { &mut fits } else { &mut fails } = middle;
            }
            Ok(grouped(fits * GRAIN))
        };
        print_row(&job, &[most(|summary| summary.median)?, most(|summary| summary.p95)?]);
    }
    Ok(())
}
