//! Racing this build of Throng against another, to see that no row has lost speed.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use throng_lab::{Schedule, race, text::figure};

use crate::{
    job::{Job, Task},
    remote::Remote,
    rows,
    selection::Selection,
    table::{print_header, print_row},
};

/// The share of the other build's speed that every row must keep.
const FLOOR: f64 = 0.9;

/// A quick row is raced again and again for this long, since one process can be lucky in its memory layout.
const LEAST_TIME: Duration = Duration::from_secs(1);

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
    Rays,
    Rollback,
    Particles,
}

/// One figure of a table.
struct Row {
    job: Job,
    /// What is timed, which tells apart the rows of one scene.
    label: &'static str,
    schedule: Schedule,
}

/// The sums of each build's mean times over some races, in milliseconds.
#[derive(Default)]
struct Tally {
    races: u32,
    base: f64,
    ours: f64,
}

impl Tally {
    /// Ours as a share of the base's.
    fn speed(&self) -> f64 {
        self.base / self.ours
    }
}

impl Options {
    pub fn run(&self) -> Result<()> {
        let tables = if self.tables.is_empty() { Table::value_variants() } else { &self.tables };
        let (mut compared, mut slower) = (0, 0);
        print_header(&["Scene or workload", "Count", "Timed", "Base, ms", "This build, ms", "Speed"]);
        for row in tables.iter().flat_map(|&table| self.rows(table)) {
            // A build from before a row was added refuses its job.
            if Remote::start(&self.base, &Job { count: row.job.count.min(100), ..row.job.clone() })?.is_none()
            {
                print_row(&row.job, &[row.label, "", "", "not in the base"].map(String::from));
                continue;
            }
            let tally = self.compare(&row)?;
            let is_slower = tally.speed() < FLOOR;
            let [base, ours] = [tally.base, tally.ours].map(|sum| figure(sum / f64::from(tally.races)));
            let speed =
                format!("{:.1}%{}", 100.0 * tally.speed(), if is_slower { ", **slower**" } else { "" });
            print_row(&row.job, &[row.label.into(), base, ours, speed]);
            compared += 1;
            slower += usize::from(is_slower);
        }
        ensure!(compared > 0, "no row was compared");
        ensure!(slower == 0, "{slower} of {compared} rows keep under {:.0}% of their speed", 100.0 * FLOOR);
        Ok(())
    }

    fn rows(&self, table: Table) -> Vec<Row> {
        let wanted =
            |task: Task, all: &[(&str, usize)], label, schedule: fn(usize) -> Schedule| -> Vec<Row> {
                let row = |job: Job| Row {
                    label,
                    schedule: schedule(job.count),
                    job: Job { threads: self.threads, ..job },
                };
                self.selection.jobs(task, all).into_iter().map(row).collect()
            };
        match table {
            Table::Pairs => wanted(rows::FIND, rows::PAIRS, "pairs", rows::pairs_schedule),
            Table::Indexes => (rows::INDEXES.iter())
                .flat_map(|&(row, index, _)| wanted(rows::FIND, &[row], index, rows::pairs_schedule))
                .map(|row| Row { job: Job { method: row.label.into(), ..row.job }, ..row })
                .collect(),
            Table::Steps => wanted(Task::Step, rows::TRIGGERS, "step", rows::triggers_schedule),
            Table::Rigid => wanted(Task::Step, rows::RIGID, "step", |_| rows::RIGID_SCHEDULE),
            Table::Rays => wanted(Task::Cast, rows::RAYS, "rays", |_| rows::RAYS_SCHEDULE),
            Table::Rollback => [(Task::Save, "save"), (Task::Restore, "restore")]
                .into_iter()
                .flat_map(|(task, label)| wanted(task, rows::ROLLBACK, label, |_| rows::ROLLBACK_SCHEDULE))
                .collect(),
            Table::Particles => wanted(Task::Pit, rows::PITS, "step", |_| rows::PIT_SCHEDULE),
        }
    }

    /// A row that seems slower is raced as often again. All its races count, so it cannot pass by one lucky try.
    fn compare(&self, row: &Row) -> Result<Tally> {
        let (start, mut tally) = (Instant::now(), Tally::default());
        while tally.races == 0 || start.elapsed() < LEAST_TIME {
            self.race_once(row, &mut tally)?;
        }
        if tally.speed() < FLOOR {
            (0..tally.races).try_for_each(|_| self.race_once(row, &mut tally))?;
        }
        Ok(tally)
    }

    fn race_once(&self, row: &Row, tally: &mut Tally) -> Result<()> {
        let mut base = Remote::require(&self.base, &row.job)?;
        let mut ours = Remote::require(&self.worker, &row.job)?;
        let frames = race(&mut [&mut base, &mut ours], row.schedule, |_, _| true);
        tally.races += 1;
        tally.base += row.schedule.summarise(&frames[0]).mean;
        tally.ours += row.schedule.summarise(&frames[1]).mean;
        Ok(())
    }
}
