//! Benchmarks Throng against its rivals, on the same input and in alternating turns.
//!
//! The program is built twice. One build has the rivals and every optimisation, and runs the races. The other
//! is a plain release build without them: the worker process, which runs Throng. That build can also race one
//! worker against another.

mod against;
mod d2;
mod d3;
mod job;
mod pit_quality;
mod rows;
mod selection;
mod table;
mod worker;
mod worker_process;

#[cfg(feature = "rivals")]
mod finders;
#[cfg(feature = "rivals")]
mod metrics;
#[cfg(feature = "rivals")]
mod sections;
#[cfg(feature = "rivals")]
mod textbook;
#[cfg(feature = "rivals")]
mod verdict;

use anyhow::Result;
use clap::{Parser, value_parser};

#[derive(Parser)]
enum Command {
    /// Run the races, and print the tables of docs/performance.md
    #[cfg(feature = "rivals")]
    Race(sections::Options),
    /// Race two builds of Throng, and fail if a row has lost speed
    Against(against::Options),
    /// Run Throng on a job, for as many frames as each line of input asks
    Work { job: String },
    /// Run Throng on the scene that the input describes, and print the motion of its bodies
    Replay {
        #[arg(value_parser = value_parser!(u8).range(2..=3))]
        dimensions: u8,
    },
}

fn main() -> Result<()> {
    match Command::parse() {
        #[cfg(feature = "rivals")]
        Command::Race(options) => options.run(),
        Command::Against(options) => options.run(),
        Command::Work { job } => worker::serve(serde_json::from_str(&job)?),
        Command::Replay { dimensions: 2 } => d2::replay::serve(),
        Command::Replay { .. } => d3::replay::serve(),
    }
}
