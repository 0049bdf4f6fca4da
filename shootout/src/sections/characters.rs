//! The table of characters, against Rapier's character controller.

use anyhow::Result;
use throng_lab::{Contender, Frame, race, text::figure};

use super::Options;
use crate::{
    job::{Task, on_scene},
    rows::{WALKERS, WALKERS_SCHEDULE},
    table::{print_header, print_row},
};

pub fn walkers(options: &Options) -> Result<()> {
    print_header(&[
        "Scene",
        "Characters",
        "Throng, ms",
        "Rapier, ms",
        "Lead",
        "On the ground",
        "Mean way made, m",
    ]);
    for job in options.jobs(Task::Walk, WALKERS) {
        let (mut ours, mut theirs) = (options.throng(&job)?, on_scene!(job, rapier_walkers::walking()));
        let frames =
            race(&mut [&mut ours as &mut dyn Contender, &mut *theirs], WALKERS_SCHEDULE, |_, _| true);
        let times = [0, 1].map(|side| WALKERS_SCHEDULE.summarise(&frames[side]).mean);
        let both = |cell: &dyn Fn(&[Frame]) -> String| format!("{}; {}", cell(&frames[0]), cell(&frames[1]));
        let standing = both(&|frames| {
            let sum: u64 = frames.iter().map(|frame| frame.result[0]).sum();
            format!("{:.1}%", 100.0 * sum as f64 / (frames.len() * job.count) as f64)
        });
        let way = both(&|frames| figure(frames[frames.len() - 1].result[1] as f64 / 1e3 / job.count as f64));
        print_row(
            &job,
            &[figure(times[0]), figure(times[1]), format!("**{:.1}x**", times[1] / times[0]), standing, way],
        );
    }
    Ok(())
}
