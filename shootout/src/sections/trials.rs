//! The tables of hard scenes: which results each engine gets right, and what it costs to hold up towers.

use anyhow::{Result, ensure};
use throng_lab::Schedule;

use super::{
    Options,
    comparison::{COLUMNS, race_rivals},
};
use crate::{
    d2, d3,
    job::{TOWERS, Task},
    table::{print_header, print_row},
    verdict::Row,
};

/// The warm-up lets the towers settle under their weight.
const TOWERS_SCHEDULE: Schedule = Schedule { warm_up: 60, rounds: 12, frames: 19 };

pub fn results(options: &Options) -> Result<()> {
    let wants = |suffix: &'static str| move |name: &str| options.selection.wants(&format!("{name}{suffix}"));
    print_results("Box2D", "", d2::trials::rows(&options.worker, wants("")))?;
    print_results("Box3D", "-3d", d3::trials::rows(&options.worker, wants("-3d")))
}

/// Prints one dimension's table, which ends with each engine's score.
fn print_results(
    rival: &str,
    suffix: &str,
    rows: impl Iterator<Item = (&'static str, Result<Row>)>,
) -> Result<()> {
    let mut scores = [0; 3];
    let mut total = 0;
    for (name, row) in rows {
        if total == 0 {
            print_header(&["Trial", "What is measured", "Right", "Throng", rival, "Rapier"]);
        }
        let Row { about, right, readings } = row?;
        let verdicts = readings.map(|reading| right.verdict_cell(reading));
        println!("| {name}{suffix} | {about} | {} | {} |", right.cell(), verdicts.join(" | "));
        for (score, reading) in scores.iter_mut().zip(readings) {
            *score += usize::from(right.accepts(reading));
        }
        total += 1;
    }
    if total > 0 {
        println!("| all | | | {} |", scores.map(|score| format!("**{score} of {total}**")).join(" | "));
    }
    Ok(())
}

pub fn towers(options: &Options) -> Result<()> {
    print_header(&[&["Scene", "Towers", "Throng, ms"], &COLUMNS[..], &["Rivals' sub-steps"]].concat());
    for job in options.jobs(Task::Step, &TOWERS.map(|name| (name, 100))) {
        let (stands, (rivals, needs)) = if job.name == TOWERS[0] {
            (d2::tower_race::stands_in_throng(&options.worker)?, d2::tower_race::rivals(job.count))
        } else {
            (d3::tower_race::stands_in_throng(&options.worker)?, d3::tower_race::rivals(job.count))
        };
        ensure!(stands, "a tower of `{}` does not stand in Throng", job.name);
        ensure!(!rivals.is_empty(), "a tower of `{}` stands in no rival", job.name);
        let comparison = race_rivals(options, &job, rivals, TOWERS_SCHEDULE, |_, _| true)?;
        print_row(&job, &[&comparison.cells()[..], &[needs.join("; ")]].concat());
    }
    Ok(())
}
