//! Races this build of Throng against another, the base, to check that no row has become slower.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use throng_lab::{Schedule, race, text::figure};

use crate::{
    job::{Job, Task},
    rows,
    selection::Selection,
    table::{print_header, print_row},
    worker_process::WorkerProcess,
};

/// The fraction of the base's speed that every row must keep.
const MIN_SPEED: f64 = 0.9;

/// A quick row is raced repeatedly for this long, each time in new processes, because one process can be
/// lucky in its memory layout.
const MIN_TIME: Duration = Duration::from_secs(1);

#[derive(Args)]
pub struct Options {
    /// The plain release build of this program
    #[arg(long)]
    worker: PathBuf,
    /// The same, built with the engine to compare with
    #[arg(long)]
    base: PathBuf,
    /// How many threads each gets
    #[arg(long, default_value_t = 1)]
    threads: usize,
    /// The tables whose rows to race [default: all]
    tables: Vec<Table>,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    Pairs,
    Indexes,
    Steps,
    Rigid,
    Joints,
    Levels,
    Characters,
    Rays,
    Rollback,
    Particles,
    Water,
}

/// One measurement from a table.
struct Row {
    job: Job,
    /// What is timed. It tells apart the rows that use the same scene.
    label: &'static str,
    schedule: Schedule,
}

/// The sum of each build's mean times over several races, in milliseconds.
#[derive(Default)]
struct Totals {
    races: u32,
    base: f64,
    ours: f64,
}

impl Totals {
    /// This build's speed as a fraction of the base's.
    fn speed(&self) -> f64 {
        self.base / self.ours
    }
}

impl Options {
    pub fn run(&self) -> Result<()> {
        let tables = if self.tables.is_empty() { Table::value_variants() } else { &self.tables };
        let mut compared = 0;
        let mut slower = 0;
        print_header(&["Scene or workload", "Count", "Timed", "Base, ms", "This build, ms", "Speed"]);
        for row in tables.iter().flat_map(|&table| self.rows(table)) {
            // A build from before a row was added refuses its job.
            if WorkerProcess::start(&self.base, &Job { count: row.job.count.min(100), ..row.job.clone() })?
                .is_none()
            {
                print_row(&row.job, &[row.label, "", "", "not in the base"].map(String::from));
                continue;
            }
            let totals = self.compare(&row)?;
            let is_slower = totals.speed() < MIN_SPEED;
            let [base, ours] = [totals.base, totals.ours].map(|sum| figure(sum / f64::from(totals.races)));
            let speed =
                format!("{:.1}%{}", 100.0 * totals.speed(), if is_slower { ", **slower**" } else { "" });
            print_row(&row.job, &[row.label.into(), base, ours, speed]);
            compared += 1;
            slower += usize::from(is_slower);
        }
        ensure!(compared > 0, "no row was compared");
        ensure!(
            slower == 0,
            "{slower} of {compared} rows keep under {:.0}% of their speed",
            100.0 * MIN_SPEED
        );
        Ok(())
    }

    fn rows(&self, table: Table) -> Vec<Row> {
        let selected =
            |task: Task, all: &[(&str, usize)], label, schedule: fn(usize) -> Schedule| -> Vec<Row> {
                let row = |job: Job| Row {
                    label,
                    schedule: schedule(job.count),
                    job: Job { threads: self.threads, ..job },
                };
                self.selection.jobs(task, all).into_iter().map(row).collect()
            };
        match table {
            Table::Pairs => selected(rows::FIND, rows::PAIRS, "pairs", rows::pairs_schedule),
            Table::Indexes => (rows::INDEXES.iter())
                .flat_map(|&(row, index, _)| selected(rows::FIND, &[row], index, rows::pairs_schedule))
                .map(|row| Row { job: Job { method: row.label.into(), ..row.job }, ..row })
                .collect(),
            Table::Steps => selected(Task::Step, rows::TRIGGERS, "step", rows::triggers_schedule),
            Table::Rigid => ([(rows::RIGID, rows::RIGID_SCHEDULE)].into_iter().chain(rows::BENCHMARKS))
                .flat_map(|(group, schedule)| {
                    let rows = selected(Task::Step, group, "step", |_| rows::RIGID_SCHEDULE);
                    rows.into_iter().map(move |row| Row { schedule, ..row })
                })
                .collect(),
            Table::Joints => {
                (selected(Task::Step, rows::JOINT_GRIDS, "step", |_| rows::JOINT_GRIDS_SCHEDULE))
                    .into_iter()
                    .chain(selected(Task::Step, rows::RAGDOLLS, "step", |_| rows::RAGDOLLS_SCHEDULE))
                    .collect()
            }
            Table::Levels => (selected(Task::Step, rows::CONVEX_PILE, "step", |_| rows::RIGID_SCHEDULE)
                .into_iter())
            .chain(selected(Task::Step, rows::TERRAIN, "step", |_| rows::TERRAIN_SCHEDULE))
            .collect(),
            Table::Characters => selected(Task::Walk, rows::WALKERS, "step", |_| rows::WALKERS_SCHEDULE),
            Table::Rays => selected(Task::Cast, rows::RAYS, "rays", |_| rows::RAYS_SCHEDULE),
            Table::Rollback => [(Task::Save, "save"), (Task::Restore, "restore")]
                .into_iter()
                .flat_map(|(task, label)| selected(task, rows::ROLLBACK, label, |_| rows::ROLLBACK_SCHEDULE))
                .collect(),
            Table::Particles => selected(Task::Pit, rows::PITS, "step", |_| rows::PIT_SCHEDULE),
            Table::Water => selected(Task::Water, rows::WATER, "step", |_| rows::WATER_SCHEDULE),
        }
    }

    /// Races a row for at least [`MIN_TIME`]. If the row then seems slower, it is raced as many times again.
    /// All races count, so a row cannot pass through one lucky try.
    fn compare(&self, row: &Row) -> Result<Totals> {
        let start = Instant::now();
        let mut totals = Totals::default();
        while totals.races == 0 || start.elapsed() < MIN_TIME {
            self.race_once(row, &mut totals)?;
        }
        if totals.speed() < MIN_SPEED {
            (0..totals.races).try_for_each(|_| self.race_once(row, &mut totals))?;
        }
        Ok(totals)
    }

    fn race_once(&self, row: &Row, totals: &mut Totals) -> Result<()> {
        let mut base = WorkerProcess::require(&self.base, &row.job)?;
        let mut ours = WorkerProcess::require(&self.worker, &row.job)?;
        let frames = race(&mut [&mut base, &mut ours], row.schedule, |_, _| true);
        totals.races += 1;
        totals.base += row.schedule.summarise(&frames[0]).mean;
        totals.ours += row.schedule.summarise(&frames[1]).mean;
        Ok(())
    }
}
