//! The tables of Throng alone in large pits of particles.

use std::collections::{HashMap, hash_map::Entry};

use anyhow::Result;
use throng_lab::{
    Contender, Summary, race,
    text::{figure, grouped},
};

use super::Options;
use crate::{
    job::{Job, Task},
    pit_quality::STEPS,
    rows::PIT_SCHEDULE,
    table::{print_header, print_row},
    worker_process::WorkerProcess,
};

/// The length of a frame at 60 Hz, in milliseconds.
const FRAME_MS: f64 = 1000.0 / 60.0;

pub fn counts(options: &Options) -> Result<()> {
    print_header(&["Scene", "Balls", "One thread, ms", "A ball, ns", "Two threads, ms", "Bytes a ball"]);
    for name in ["ball-pit", "ball-pit-3d"] {
        let jobs: Vec<Job> = (options.jobs(Task::Pit, &[(name, 100_000), (name, 1_000_000)]))
            .flat_map(|job| [1, 2].map(|threads| Job { threads, ..job.clone() }))
            .collect();
        let mut workers: Vec<WorkerProcess> =
            jobs.iter().map(|job| options.throng(job)).collect::<Result<_>>()?;
        let mut racing: Vec<&mut dyn Contender> = workers.iter_mut().map(|worker| worker as _).collect();
        let frames = race(&mut racing, PIT_SCHEDULE, |_, _| true);
        for index in (0..jobs.len()).step_by(2) {
            let [one, two] = [index, index + 1].map(|index| PIT_SCHEDULE.summarise(&frames[index]).mean);
            let count = jobs[index].count;
            let bytes = workers[index + 1].bytes;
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
    const RESOLUTION: usize = 5000;
    print_header(&["Scene", "Tried up to", "Most balls at 60 Hz, by the mean", "By p95"]);
    for job in options
        .jobs(Task::Pit, &[("ball-pit", 320_000), ("ball-pit-stirred", 160_000), ("ball-pit-3d", 160_000)])
    {
        // The two searches begin with the same counts, so their timings are cached.
        let mut timed: HashMap<usize, Summary> = HashMap::new();
        let mut max_count = |statistic: fn(&Summary) -> f64| -> Result<String> {
            let mut fits = 0;
            let mut fails = job.count / RESOLUTION + 1;
            while fails - fits > 1 {
                let middle = usize::midpoint(fits, fails);
                if let Entry::Vacant(entry) = timed.entry(middle) {
                    let mut worker =
                        options.throng(&Job { count: middle * RESOLUTION, threads: 2, ..job.clone() })?;
                    entry.insert(Summary::of(worker.run(STEPS).iter().map(|frame| frame.time)));
                }
                *if statistic(&timed[&middle]) <= FRAME_MS { &mut fits } else { &mut fails } = middle;
            }
            Ok(grouped(fits * RESOLUTION))
        };
        print_row(&job, &[max_count(|summary| summary.mean)?, max_count(|summary| summary.p95)?]);
    }
    Ok(())
}
