//! The tables of joints against the rivals: time beside error, and the stretch of a loaded chain.

use anyhow::{Context, Result};
use throng_lab::{
    Schedule,
    text::{figure, grouped},
};

use super::{Options, THREADS, comparison::race_rivals};
use crate::{
    d2, d3,
    job::{Job, Task, on_scene},
    metrics::JointError,
    rows::{JOINT_GRIDS, JOINT_GRIDS_SCHEDULE, RAGDOLLS, RAGDOLLS_SCHEDULE},
    table::{print_header, print_row},
};

/// Throng must be this many times as fast as the fastest rival, with no greater error than that rival's.
const MIN_LEAD: f64 = 2.0;

/// The loads on the chain, in kilograms.
const LOADS: [usize; 2] = [100, 1000];

pub fn races(options: &Options) -> Result<()> {
    d2::joint_limits::check()
        .and_then(|()| d3::joint_limits::check())
        .context("the engines' joints differ")?;
    print_header(&[
        "Scene",
        "Bodies",
        "Engine",
        &format!("Step on {THREADS}, ms"),
        "Mean gap, mm",
        "Worst gap, mm",
        "Beyond a limit, degrees",
        "Verdict",
    ]);
    for (rows, schedule) in [(JOINT_GRIDS, JOINT_GRIDS_SCHEDULE), (RAGDOLLS, RAGDOLLS_SCHEDULE)] {
        options
            .jobs(Task::Step, rows)
            .try_for_each(|job| race(options, Job { threads: THREADS, ..job }, schedule))?;
    }
    Ok(())
}

/// Prints a row for each engine. The errors come from a second run of the same steps, because reading every
/// pose between two timed steps would disturb the caches.
fn race(options: &Options, job: Job, schedule: Schedule) -> Result<()> {
    let rivals = on_scene!(job, rivals::stepping(job.threads));
    let comparison = race_rivals(options, &job, rivals, schedule, |_, _| true)?;

    let throng = options.throng(&Job { task: Task::Watch, ..job.clone() })?;
    let steps = schedule.warm_up + schedule.rounds * (schedule.frames + 1);
    let errors = on_scene!(job, joint_error::measure_engines(throng, steps));
    let fastest = errors.iter().find(|(engine, _)| *engine == comparison.fastest_rival());
    let (_, theirs) = *fastest.context("the fastest rival was not measured")?;

    // The verdict stands in the first row, which is Throng's.
    let mut verdict = Some(verdict(comparison.lead(|summary| summary.mean), errors[0].1, theirs));
    let millimetres = |length: f32| figure(f64::from(length) * 1000.0);
    for (engine, error) in errors {
        let cells = [
            engine.into(),
            comparison.time_cell(engine),
            millimetres(error.mean_gap),
            millimetres(error.worst_gap),
            error.worst_angle.map(|angle| figure(angle.to_degrees().into())).unwrap_or_default(),
            verdict.take().unwrap_or_default(),
        ];
        print_row(&job, &cells);
    }
    Ok(())
}

/// Judges Throng's lead over the fastest rival, and its error beside that rival's.
fn verdict(lead: f64, ours: JointError, theirs: JointError) -> String {
    let bars = [
        (lead >= MIN_LEAD, "speed"),
        (ours.mean_gap <= theirs.mean_gap, "mean gap"),
        (ours.worst_gap <= theirs.worst_gap, "worst gap"),
        (ours.worst_angle <= theirs.worst_angle, "angle"),
    ];
    let missed: Vec<&str> = bars.into_iter().filter_map(|(is_met, bar)| (!is_met).then_some(bar)).collect();
    if missed.is_empty() {
        format!("**{lead:.2}x**, with no greater error")
    } else {
        format!("{lead:.2}x, **misses** on {}", missed.join(", "))
    }
}

pub fn chains(options: &Options) -> Result<()> {
    print_header(&["Stretch of 20 links of 1 kg", "Load, kg", "Throng", "Box2D or Box3D", "Rapier"]);
    let dimensions =
        [("chain", d2::chain::stretches as fn(&_, _, _) -> _), ("chain-3d", d3::chain::stretches)];
    for (name, stretches) in dimensions.into_iter().filter(|(name, _)| options.selection.wants(name)) {
        for (start, is_swung) in [("hung", false), ("swung", true)] {
            for load in LOADS {
                let cells = stretches(options.worker.as_path(), load as f32, is_swung)?
                    .map(|stretch| format!("{}%", figure(100.0 * f64::from(stretch))));
                println!("| {name}, {start} | {} | {} |", grouped(load), cells.join(" | "));
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_verdict_names_each_bar_that_is_missed() {
        let theirs = JointError { mean_gap: 1.0, worst_gap: 2.0, worst_angle: Some(0.1) };
        assert_eq!(verdict(2.0, theirs, theirs), "**2.00x**, with no greater error");
        let ours = JointError { mean_gap: f32::NAN, worst_angle: Some(0.2), ..theirs };
        assert_eq!(verdict(1.9, ours, theirs), "1.90x, **misses** on speed, mean gap, angle");
    }
}
