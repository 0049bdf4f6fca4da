//! The tables that compare Throng with itself: at other scales, on more threads, and in memory and the cost
//! of spawning.

use anyhow::{Result, ensure};
use throng_lab::{Contender, Schedule, race, text::figure};

use super::Options;
use crate::{
    job::{Job, Task},
    rows::{FIND, RIGID_SCHEDULE},
    table::{print_header, print_row},
    worker_process::{WorkerPair, WorkerProcess},
};

/// Races a worker for each of `jobs`, and returns their mean times in milliseconds.
fn mean_times(options: &Options, jobs: &[Job], schedule: Schedule) -> Result<Vec<f64>> {
    let mut workers: Vec<WorkerProcess> =
        jobs.iter().map(|job| options.throng(job)).collect::<Result<_>>()?;
    let mut racing: Vec<&mut dyn Contender> = workers.iter_mut().map(|worker| worker as _).collect();
    Ok(race(&mut racing, schedule, |_, _| true)
        .iter()
        .map(|frames| schedule.summarise(frames).mean)
        .collect())
}

pub fn scale(options: &Options) -> Result<()> {
    print_header(&["Workload", "Boxes", "10x larger", "10x smaller", "10x faster", "10x slower"]);
    for job in options.jobs(
        FIND,
        &[
            ("swirl", 40_000),
            ("gas", 40_000),
            ("mixed", 40_000),
            ("clusters", 40_000),
            ("calm", 40_000),
            ("gas-3d", 40_000),
        ],
    ) {
        let variants = [(1.0, 1.0), (10.0, 1.0), (0.1, 1.0), (1.0, 10.0), (1.0, 0.1)];
        let jobs = variants.map(|(scale, speed)| Job { task: Task::Pairs { scale, speed }, ..job.clone() });
        let times = mean_times(options, &jobs, Schedule { warm_up: 10, rounds: 40, frames: 15 })?;
        print_row(
            &job,
            &times[1..]
                .iter()
                .map(|time| format!("{:+.0}%", 100.0 * (time / times[0] - 1.0)))
                .collect::<Vec<_>>(),
        );
    }
    Ok(())
}

pub fn threads(options: &Options) -> Result<()> {
    const SCENES: &[(&str, usize)] = &[
        ("triggers", 1000),
        ("triggers", 10_000),
        ("triggers", 20_000),
        ("triggers", 40_000),
        ("triggers", 400_000),
        ("triggers-sparse", 10_000),
        ("triggers-sparse", 20_000),
        ("triggers-sparse", 40_000),
        ("trigger-shapes", 40_000),
        ("triggers-3d", 40_000),
        ("heap-3d", 8000),
    ];
    const WORKLOADS: &[(&str, usize)] =
        &[("gas", 10_000), ("gas", 20_000), ("gas", 40_000), ("gas", 1_000_000), ("gas-3d", 40_000)];
    print_header(&[
        "Scene or workload",
        "Count",
        "One thread, ms",
        "Two threads",
        "Two processes",
        "Share of that",
        "Serial",
    ]);
    for job in options.jobs(Task::Step, SCENES).chain(options.jobs(FIND, WORKLOADS)) {
        let schedule = match job.name.as_str() {
            // A heap changes as it settles, so it is timed over the same steps as in the race against the
            // rivals.
            "heap-3d" => RIGID_SCHEDULE,
            _ => Schedule { warm_up: 10, rounds: 30, frames: (1_000_000 / job.count).clamp(4, 200) },
        };
        let mut one = options.throng(&job)?;
        let mut two = options.throng(&Job { threads: 2, ..job.clone() })?;
        let mut both = WorkerPair([options.throng(&job)?, options.throng(&job)?]);
        let frames = race(&mut [&mut one, &mut two, &mut both], schedule, |_, _| true);
        ensure!(
            frames[0].iter().zip(&frames[1]).all(|(a, b)| a.result == b.result),
            "threads change the results of {job:?}"
        );

        let [single, threads, processes] = [0, 1, 2].map(|index| schedule.summarise(&frames[index]).mean);
        let serial = match job.task {
            Task::Step => format!(
                "{:.0}%",
                100.0 * two.serial.div_duration_f64(frames[1].iter().map(|frame| frame.time).sum())
            ),
            _ => String::new(),
        };
        let [by_threads, by_processes] = [threads, processes].map(|time| format!("{:.2}x", single / time));
        print_row(
            &job,
            &[
                figure(single),
                by_threads,
                by_processes,
                format!("**{:.0}%**", 100.0 * processes / threads),
                serial,
            ],
        );
    }
    Ok(())
}

pub fn memory(options: &Options) -> Result<()> {
    print_header(&["Scene or workload", "Count", "Bytes each, one thread", "Two threads"]);
    let workloads =
        options.jobs(FIND, &[("gas", 40_000), ("mixed", 40_000), ("calm", 40_000), ("gas", 1_000_000)]);
    for job in workloads.chain(
        options
            .jobs(Task::Step, &[("triggers", 40_000), ("triggers-sparse", 40_000), ("triggers-3d", 40_000)]),
    ) {
        let bytes = |threads: usize| -> Result<String> {
            let mut worker = options.throng(&Job { threads, ..job.clone() })?;
            worker.run(20);
            Ok((worker.bytes / job.count).to_string())
        };
        print_row(&job, &[bytes(1)?, bytes(2)?]);
    }
    Ok(())
}

pub fn churn(options: &Options) -> Result<()> {
    print_header(&["Bodies spawned and removed", "Count", "ms", "Twice as many"]);
    for job in options.jobs(Task::Churn, &[("dynamic", 100_000), ("static", 100_000)]) {
        let jobs = [job.clone(), Job { count: 2 * job.count, ..job.clone() }];
        let times = mean_times(options, &jobs, Schedule { warm_up: 1, rounds: 8, frames: 2 })?;
        print_row(&job, &[figure(times[0]), format!("{:.2}x", times[1] / times[0])]);
    }
    Ok(())
}
