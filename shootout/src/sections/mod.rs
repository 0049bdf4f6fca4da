//! The races, each of which prints a Markdown table.

mod alone;
mod indexes;
mod particles;
mod rigid;
mod rivalry;
mod rollback;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum, value_parser};
use throng_lab::text::{figure, grouped};

use crate::{
    job::{Job, Task},
    remote::Remote,
};

const PAIRS: Task = Task::Pairs { scale: 1.0, speed: 1.0 };

/// Only a build with the `threaded` feature has Rapier's threads, which cost it time on one.
const THREADS: usize = if cfg!(feature = "threaded") { 2 } else { 1 };

#[derive(Args)]
pub struct Options {
    /// The plain release build of this program
    #[arg(long)]
    worker: PathBuf,
    /// Which tables to make [default: all]
    sections: Vec<Section>,
    /// Only the rows whose workload or scene has this name
    #[arg(long)]
    only: Option<String>,
    /// Only the rows in this many dimensions
    #[arg(long, value_parser = value_parser!(u8).range(2..=3))]
    dimensions: Option<u8>,
    /// Use at most this many boxes or bodies: a quick check that all contenders agree
    #[arg(long)]
    max_count: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Section {
    /// Pair finding, beside the rivals
    Pairs,
    /// Each classic index, beside the rivals
    Indexes,
    /// Whole steps of triggers, beside the rivals
    Steps,
    /// Whole steps of solid bodies, beside the rivals
    Rigid,
    /// Their overlap, drift and energy, beside the rivals
    Quality,
    /// A step and many rays, beside the rivals
    Rays,
    /// Saving and restoring a world, beside cloning Rapier's
    Rollback,
    /// Ball pits, beside the textbook method and the rivals
    Particles,
    /// Larger pits, their memory, and the largest that holds 60 Hz
    Crowds,
    /// Pair finding in larger, smaller, faster and slower scenes
    Scale,
    /// Two threads, beside two independent processes
    Threads,
    /// Memory, and the cost of spawning
    Memory,
}

impl Options {
    pub fn run(&self) -> Result<()> {
        for section in if self.sections.is_empty() { Section::value_variants() } else { &self.sections } {
            match section {
                Section::Pairs => rivalry::pairs(self),
                Section::Indexes => indexes::race(self),
                Section::Steps => rivalry::steps(self),
                Section::Rigid => rigid::times(self),
                Section::Quality => rigid::quality(self),
                Section::Rays => rigid::rays(self),
                Section::Rollback => rollback::snapshots(self),
                Section::Particles => particles::pits(self),
                Section::Crowds => particles::counts(self).and_then(|()| particles::most_at_60_hz(self)),
                Section::Scale => alone::scale(self),
                Section::Threads => alone::threads(self),
                Section::Memory => {
                    alone::memory(self).and_then(|()| rigid::memory(self)).and_then(|()| alone::churn(self))
                }
            }?;
        }
        Ok(())
    }

    /// The jobs, on one thread, of those rows that are wanted.
    fn jobs<'a>(&'a self, task: Task, rows: &'a [(&str, usize)]) -> impl Iterator<Item = Job> {
        let wanted = rows.iter().filter(|(name, _)| {
            self.only.as_ref().is_none_or(|only| only == name)
                && self.dimensions.is_none_or(|count| count == dimensions(name))
        });
        wanted.map(move |&(name, count)| Job {
            task,
            name: name.into(),
            count: count.min(self.max_count.unwrap_or(count)),
            threads: 1,
            method: "auto".into(),
        })
    }

    fn throng(&self, job: &Job) -> Result<Remote> {
        Remote::start(&self.worker, job)
    }
}

/// Those of the scene or workload of this name.
fn dimensions(name: &str) -> u8 {
    if name.ends_with("-3d") || name.starts_with("pruning") { 3 } else { 2 }
}

fn print_header(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

fn print_row(job: &Job, cells: &[String]) {
    println!("| {} | {} | {} |", job.name, grouped(job.count), cells.join(" | "));
}
