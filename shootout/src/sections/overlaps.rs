//! The tables of finding overlaps against the rivals: pairs, indexes and triggers. Every rival must find what
//! Throng finds.

use anyhow::Result;
use throng_lab::Frame;

use super::{
    Options, THREADS,
    comparison::{COLUMNS, race_rivals},
};
use crate::{
    finders,
    job::{Job, Task, on_scene},
    rows,
    table::{print_header, print_row},
};

/// Engines may see an overlap a step sooner or later, and they round differently, which makes grazing pairs
/// flicker. So a rival's event counts may lie anywhere between Throng's in the last two steps, and outside
/// that range by this fraction of all enters.
const EVENT_TOLERANCE: f64 = 0.01;

pub fn pairs(options: &Options) -> Result<()> {
    print_header(&[["Workload", "Boxes", "Throng, ms"], COLUMNS].concat());
    for job in options.jobs(rows::FIND, rows::PAIRS) {
        let rivals = finders::rivals(&job.workload(), "");
        print_row(
            &job,
            &race_rivals(options, &job, rivals, rows::pairs_schedule(job.count), same_pairs)?.cells(),
        );
    }
    Ok(())
}

pub fn indexes(options: &Options) -> Result<()> {
    print_header(&[&["Workload", "Boxes", "Index", "Throng, ms"], &COLUMNS[..]].concat());
    for &(row, index, kind) in rows::INDEXES {
        for job in options.jobs(rows::FIND, &[row]).map(|job| Job { method: index.into(), ..job }) {
            let rivals = finders::rivals(&job.workload(), kind);
            // Chipmunk is optional.
            if !rivals.is_empty() {
                let comparison =
                    race_rivals(options, &job, rivals, rows::pairs_schedule(job.count), same_pairs)?;
                print_row(&job, &[&[format!("`{index}`")], &comparison.cells()[..]].concat());
            }
        }
    }
    Ok(())
}

pub fn steps(options: &Options) -> Result<()> {
    print_header(&[["Scene", "Bodies", &format!("Throng on {THREADS}, ms")], COLUMNS].concat());
    for job in options.jobs(Task::Step, rows::TRIGGERS).map(|job| Job { threads: THREADS, ..job }) {
        let rivals = on_scene!(job, rivals::trigger_contenders(job.threads));
        let schedule = rows::triggers_schedule(job.count);
        print_row(&job, &race_rivals(options, &job, rivals, schedule, same_events)?.cells());
    }
    Ok(())
}

fn same_pairs(ours: &[Frame], theirs: &[Frame]) -> bool {
    ours.iter().zip(theirs).all(|(a, b)| a.result == b.result)
}

fn same_events(ours: &[Frame], theirs: &[Frame]) -> bool {
    let last = theirs.len() - 1;
    (0..2).all(|kind| {
        let [earlier, now] = [last - 1, last].map(|frame| ours[frame].result[kind] as f64);
        let slack = EVENT_TOLERANCE * ours[last].result[0] as f64;
        (earlier - slack..=now + slack).contains(&(theirs[last].result[kind] as f64))
    })
}
