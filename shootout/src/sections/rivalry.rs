//! The races against rivals.

use anyhow::{Result, ensure};
use throng_lab::{Contender, Frame, Schedule, Summary, race};

use super::{Options, PAIRS, THREADS, figure, print_header, print_row};
use crate::{
    finders::{self, Rivals},
    job::{Job, Task, on_scene},
};

/// A rival this many times slower than the fastest rival retires after its first turn.
const HOPELESS: f64 = 3.0;

/// Engines see an overlap a step sooner or later, and round differently, which makes grazing pairs
/// flicker. So beyond one step's worth, event counts may differ by this share of all enters.
const EVENT_TOLERANCE: f64 = 0.01;

pub fn pairs(options: &Options) -> Result<()> {
    const ROWS: &[(&str, usize)] = &[
        ("swirl", 40_000),
        ("gas", 40_000),
        ("mixed", 40_000),
        ("clusters", 40_000),
        ("calm", 40_000),
        ("gas", 1000),
        ("gas", 1_000_000),
        ("gas-3d", 40_000),
        ("pruning", 10_000),
        ("pruning-sliding", 10_000),
        ("pruning-sliding", 40_000),
    ];
    print_header(&["Workload", "Boxes", "Throng, ms", "Lead", "Lead at p95", "Rivals, ms"]);
    for job in options.jobs(PAIRS, ROWS) {
        let schedule = match job.count {
            ..=2000 => Schedule { warm_up: 50, rounds: 30, frames: 50 },
            2001..=100_000 => Schedule { warm_up: 5, rounds: 20, frames: 12 },
            _ => Schedule { warm_up: 1, rounds: 5, frames: 3 },
        };
        let agree =
            |ours: &[Frame], theirs: &[Frame]| ours.iter().zip(theirs).all(|(a, b)| a.result == b.result);
        contest(options, &job, finders::rivals(&job.workload()), schedule, |summary| summary.median, agree)?;
    }
    Ok(())
}

pub fn steps(options: &Options) -> Result<()> {
    const ROWS: &[(&str, usize)] = &[
        ("triggers", 1000),
        ("triggers", 40_000),
        ("triggers-sparse", 1000),
        ("triggers-sparse", 40_000),
        ("trigger-shapes", 1000),
        ("trigger-shapes", 40_000),
        ("swirl", 40_000),
        ("triggers-3d", 1000),
        ("triggers-3d", 40_000),
        ("triggers-sparse-3d", 40_000),
    ];
    print_header(&[
        "Scene",
        "Bodies",
        &format!("Throng on {THREADS}, ms"),
        "Lead",
        "Lead at p95",
        "Rivals, ms",
    ]);
    for job in options.jobs(Task::Step, ROWS).map(|job| Job { threads: THREADS, ..job }) {
        let schedule = Schedule { warm_up: 10, rounds: 10, frames: if job.count <= 2000 { 60 } else { 12 } };
        let agree = |ours: &[Frame], theirs: &[Frame]| -> bool {
            let last: usize = theirs.len() - 1;
            (0..2).all(|kind| {
                let [earlier, now] = [last - 1, last].map(|frame| ours[frame].result[kind] as f64);
                let slack: f64 = EVENT_TOLERANCE * ours[last].result[0] as f64;
                (earlier - slack..=now + slack).contains(&(theirs[last].result[kind] as f64))
            })
        };
        let rivals: Rivals = on_scene!(job, rivals::stepping(job.threads));
        contest(options, &job, rivals, schedule, |summary| summary.mean, agree)?;
    }
    Ok(())
}

/// Races Throng against `rivals`, checks that they `agree` with it, and prints the row.
pub(super) fn contest(
    options: &Options,
    job: &Job,
    rivals: Rivals,
    schedule: Schedule,
    measure: fn(&Summary) -> f64,
    agree: impl Fn(&[Frame], &[Frame]) -> bool,
) -> Result<()> {
    let (names, mut contenders): (Vec<&str>, Vec<Box<dyn Contender>>) = rivals.into_iter().unzip();
    let mut throng = options.throng(job)?;
    let mut entrants: Vec<&mut dyn Contender> =
        contenders.iter_mut().map(|rival| &mut **rival as _).collect();
    entrants.push(&mut throng);
    let time = |frames: &Vec<Frame>| -> f64 { measure(&schedule.summarise(frames)) };
    let mut frames: Vec<Vec<Frame>> = race(&mut entrants, schedule, |index, frames| {
        frames[..names.len()].iter().all(|rival| time(&frames[index]) < HOPELESS * time(rival))
            || index == names.len()
    });
    let ours: Vec<Frame> = frames.remove(names.len());
    for (name, theirs) in names.iter().zip(&frames) {
        let results = [ours[theirs.len() - 1].result, theirs[theirs.len() - 1].result];
        ensure!(
            agree(&ours, theirs),
            "{name} disagrees with Throng on {job:?}; the last results are {results:?}"
        );
    }

    let ours: Summary = schedule.summarise(&ours);
    let mut rivals: Vec<(&str, Summary)> =
        names.into_iter().zip(frames.iter().map(|frames| schedule.summarise(frames))).collect();
    rivals.sort_by(|a, b| measure(&a.1).total_cmp(&measure(&b.1)));
    let lead = |of: fn(&Summary) -> f64| -> String {
        format!(
            "{:.1}x",
            rivals.iter().map(|rival| of(&rival.1)).min_by(f64::total_cmp).unwrap_or(f64::NAN) / of(&ours)
        )
    };
    let listed: Vec<String> =
        rivals.iter().map(|(name, summary)| format!("{name} {}", figure(measure(summary)))).collect();
    print_row(
        job,
        &[
            figure(measure(&ours)),
            format!("**{}**", lead(measure)),
            lead(|summary| summary.p95),
            listed.join("; "),
        ],
    );
    Ok(())
}
