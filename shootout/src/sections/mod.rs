//! The sections of the shootout. Each runs some races, and prints them as Markdown tables.

mod characters;
mod comparison;
mod joints;
mod large_pits;
mod levels;
mod overlaps;
mod pits;
mod rigid;
mod rollback;
mod throng_only;
mod trials;
mod water;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use crate::{
    d2, d3,
    job::{Job, Task},
    selection::Selection,
    worker_process::WorkerProcess,
};

/// The number of threads in the races of whole steps. Only a build with the `threaded` feature has Rapier's
/// parallel code, because that slows Rapier down on one thread.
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
    /// Which hard scenes each engine gets right
    Trials,
    /// Towers of small blocks, beside the rivals at the sub-steps that they need
    Towers,
    /// Whole steps of jointed bodies, their error, and the stretch of a chain, beside the rivals
    Joints,
    /// Whole steps of hulls and of terrain, and building a mesh, beside the rivals
    Levels,
    /// Whole steps of characters, beside Rapier's character controller
    Characters,
    /// Many rays, beside the rivals
    Rays,
    /// Saving and restoring a world, beside cloning Rapier's
    Rollback,
    /// Writing a world as bytes and reading it, beside Rapier
    Bytes,
    /// Ball pits, beside the rivals and our textbook baseline
    Particles,
    /// A dam break, beside salva
    Water,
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
                Section::Pairs => overlaps::pairs(self),
                Section::Indexes => overlaps::indexes(self),
                Section::Steps => overlaps::steps(self),
                Section::Rigid => rigid::times(self),
                Section::Quality => rigid::quality(self),
                Section::Trials => trials::results(self),
                Section::Towers => trials::towers(self),
                Section::Joints => joints::races(self).and_then(|()| joints::chains(self)),
                Section::Levels => levels::races(self).and_then(|()| levels::building(self)),
                Section::Characters => characters::walkers(self),
                Section::Rays => rigid::rays(self),
                Section::Rollback => rollback::snapshots(self),
                Section::Bytes => rollback::bytes(self),
                Section::Particles => pits::pits(self),
                Section::Water => water::dam_breaks(self),
                Section::Crowds => large_pits::counts(self),
                Section::SixtyHz => large_pits::most_at_60_hz(self),
                Section::Scale => throng_only::scale(self),
                Section::Threads => throng_only::threads(self),
                Section::Memory => throng_only::memory(self)
                    .and_then(|()| rigid::memory(self))
                    .and_then(|()| throng_only::churn(self)),
            }?;
        }
        Ok(())
    }

    fn jobs(&self, task: Task, rows: &[(&str, usize)]) -> impl Iterator<Item = Job> + use<> {
        self.selection.jobs(task, rows).into_iter()
    }

    /// Starts a worker that runs Throng on `job`.
    fn throng(&self, job: &Job) -> Result<WorkerProcess> {
        WorkerProcess::require(&self.worker, job)
    }
}
