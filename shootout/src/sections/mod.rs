//! The races, each of which prints a Markdown table.

mod alone;
mod contest;
mod crowds;
mod pits;
mod rigid;
mod rivalry;
mod rollback;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use crate::{
    d2, d3,
    job::{Job, Task},
    remote::Remote,
    selection::Selection,
};

/// Only a build with the `threaded` feature has Rapier's threads, which cost it time on one.
const THREADS: usize = if cfg!(feature = "threaded") { 2 } else { 1 };

#[derive(Args)]
pub struct Options {
    /// The plain release build of this program
    #[arg(long)]
    worker: PathBuf,
    /// Which tables to make [default: all]
    sections: Vec<Section>,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, Copy, ValueEnum)]
enum Section {
    /// Pair finding, beside the rivals
    Pairs,
    /// Classic indexes, beside the rivals of their kind
    Indexes,
    /// Whole steps of triggers, beside the rivals
    Steps,
    /// Whole steps of solid bodies, beside the rivals
    Rigid,
    /// Their overlap, drift and energy, beside the rivals
    Quality,
    /// Many rays, beside the rivals
    Rays,
    /// Saving and restoring a world, beside cloning Rapier's
    Rollback,
    /// Ball pits, beside the rivals and our textbook baseline
    Particles,
    /// Larger pits, and their memory
    Crowds,
    /// The largest pit that holds 60 Hz
    SixtyHz,
    /// Pair finding in larger, smaller, faster and slower scenes
    Scale,
    /// Two threads, beside two independent processes
    Threads,
    /// Memory, and the cost of spawning
    Memory,
}

impl Options {
    pub fn run(&self) -> Result<()> {
        d2::materials::check()
            .and_then(|()| d3::materials::check())
            .context("the engines' materials differ")?;
        for section in if self.sections.is_empty() { Section::value_variants() } else { &self.sections } {
            match section {
                Section::Pairs => rivalry::pairs(self),
                Section::Indexes => rivalry::indexes(self),
                Section::Steps => rivalry::steps(self),
                Section::Rigid => rigid::times(self),
                Section::Quality => rigid::quality(self),
                Section::Rays => rigid::rays(self),
                Section::Rollback => rollback::snapshots(self),
                Section::Particles => pits::pits(self),
                Section::Crowds => crowds::counts(self),
                Section::SixtyHz => crowds::most_at_60_hz(self),
                Section::Scale => alone::scale(self),
                Section::Threads => alone::threads(self),
                Section::Memory => {
                    alone::memory(self).and_then(|()| rigid::memory(self)).and_then(|()| alone::churn(self))
                }
            }?;
        }
        Ok(())
    }

    fn jobs(&self, task: Task, rows: &[(&str, usize)]) -> impl Iterator<Item = Job> + use<> {
        self.selection.jobs(task, rows).into_iter()
    }

    fn throng(&self, job: &Job) -> Result<Remote> {
        Remote::require(&self.worker, job)
    }
}
