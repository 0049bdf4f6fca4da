//! The options that choose which rows of a table are run.

use clap::{Args, value_parser};

use crate::job::{Job, Task};

#[derive(Args)]
pub struct Selection {
    /// Only the rows whose workload or scene has one of these names
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// Only the rows that have one of these counts
    #[arg(long, value_delimiter = ',')]
    counts: Vec<usize>,
    /// Only the rows in this many dimensions
    #[arg(long, value_parser = value_parser!(u8).range(2..=3))]
    dimensions: Option<u8>,
    /// Use at most this many boxes or bodies: a quick check that all contenders agree
    #[arg(long)]
    max_count: Option<usize>,
}

impl Selection {
    /// Whether the options select rows of this name.
    pub fn wants(&self, name: &str) -> bool {
        (self.only.is_empty() || self.only.iter().any(|only| only == name))
            && self.dimensions.is_none_or(|wanted| wanted == dimensions(name))
    }

    /// Returns a single-threaded job for each of `rows` that the options select.
    pub fn jobs(&self, task: Task, rows: &[(&str, usize)]) -> Vec<Job> {
        let wanted = rows.iter().filter(|(name, count)| {
            self.wants(name) && (self.counts.is_empty() || self.counts.contains(count))
        });
        let job = |&(name, count): &(&str, usize)| Job {
            task,
            name: name.into(),
            count: count.min(self.max_count.unwrap_or(count)),
            threads: 1,
            method: "auto".into(),
        };
        wanted.map(job).collect()
    }
}

/// Returns the number of dimensions of the scene or workload with this name.
fn dimensions(name: &str) -> u8 {
    if name.ends_with("-3d") || name.starts_with("pruning") { 3 } else { 2 }
}
