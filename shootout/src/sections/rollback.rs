//! The table of saving and restoring a world, against cloning Rapier's.

use anyhow::Result;
use throng_lab::{Contender, race, text::figure};

use super::Options;
use crate::{
    job::{Job, Task, on_scene},
    rows::{BYTES, ROLLBACK, ROLLBACK_SCHEDULE},
    table::{print_header, print_row},
};

pub fn snapshots(options: &Options) -> Result<()> {
    print_header(&[
        "Scene",
        "Bodies",
        "Step, ms",
        "Save, ms",
        "Restore, ms",
        "Rapier's clone, ms",
        "Share of a step",
        "Lead",
    ]);
    for job in options.jobs(Task::Step, ROLLBACK) {
        let mut contenders: Vec<Box<dyn Contender>> = Vec::new();
        for task in [Task::Step, Task::Save, Task::Restore] {
            contenders.push(Box::new(options.throng(&Job { task, ..job.clone() })?));
        }
        contenders.push(on_scene!(job, rivals::cloning()));
        let mut racing: Vec<&mut dyn Contender> =
            contenders.iter_mut().map(|contender| &mut **contender as _).collect();
        let times: Vec<f64> = race(&mut racing, ROLLBACK_SCHEDULE, |_, _| true)
            .iter()
            .map(|frames| ROLLBACK_SCHEDULE.summarise(frames).mean)
            .collect();
        let slower = if times[1] > times[2] { times[1] } else { times[2] };
        let mut cells: Vec<String> = times.iter().copied().map(figure).collect();
        cells
            .extend([format!("{:.0}%", 100.0 * slower / times[0]), format!("**{:.1}x**", times[3] / slower)]);
        print_row(&job, &cells);
    }
    Ok(())
}

pub fn bytes(options: &Options) -> Result<()> {
    print_header(&["Scene", "Bodies", "Size, MB", "Writing, ms", "Reading, ms", "Leads"]);
    for job in options.jobs(Task::Write, BYTES) {
        let mut contenders: Vec<Box<dyn Contender>> = Vec::new();
        for task in [Task::Write, Task::Read] {
            contenders.push(Box::new(options.throng(&Job { task, ..job.clone() })?));
            contenders.push(on_scene!(job, rapier_bytes::serialising(task == Task::Read)));
        }
        let mut racing: Vec<&mut dyn Contender> =
            contenders.iter_mut().map(|contender| &mut **contender as _).collect();
        let frames = race(&mut racing, ROLLBACK_SCHEDULE, |_, _| true);
        let time = |index: usize| ROLLBACK_SCHEDULE.summarise(&frames[index]).mean;
        let size = |index: usize| frames[index][frames[index].len() - 1].result[0] as f64 / 1e6;
        let pairs = [[size(0), size(1)], [time(0), time(1)], [time(2), time(3)]];
        let mut cells: Vec<String> =
            pairs.map(|[ours, theirs]| format!("{}; Rapier {}", figure(ours), figure(theirs))).into();
        cells.push(pairs.map(|[ours, theirs]| format!("**{:.1}x**", theirs / ours)).join(", "));
        print_row(&job, &cells);
    }
    Ok(())
}
