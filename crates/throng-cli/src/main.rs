//! The `throng` command.

mod bench;
mod box_file;
mod compare;
mod csv_output;
mod diff;
mod fields;
mod first_row;
#[cfg(test)]
mod fuzz;
mod memory;
mod method;
mod numbers;
mod options;
mod outputs;
mod pairs;
mod picture;
mod report;
mod run;
mod sharing;
mod signals;
mod timings;

use std::{
    io::{self, BufWriter, Write},
    process::ExitCode,
};

use anyhow::Result;
use clap::Parser;
use throng_lab::TrackingAllocator;
use throng_scenes::BUILT_IN;

#[global_allocator]
static HEAP: TrackingAllocator = TrackingAllocator::with_failure_handler(memory::exit_out_of_memory);

/// Throng, a physics engine for scenes where tens of thousands of things move at once.
#[derive(Parser)]
#[command(name = "throng", version)]
enum Command {
    /// List the built-in scenes
    Scenes,
    /// Step a built-in scene, a scene file or a snapshot, and print a summary
    Run(run::Run),
    /// Name the first things in which two snapshots differ, and exit with status 1 if there are any
    Diff(diff::Diff),
    /// Print the overlapping pairs in a file of boxes, as `i,j` lines, zero-based and sorted
    Pairs(pairs::Pairs),
    /// Race the spatial indexes, on built-in workloads or on your own boxes
    Bench(bench::Bench),
    /// Test whether two sets of timings differ, and by how much
    Compare(compare::Compare),
}

fn main() -> ExitCode {
    memory::set_limit();
    let error = match execute(Command::parse()) {
        Ok(status) => return status,
        Err(error) => error,
    };
    if is_closed_pipe(&error) {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

/// Whether the error means that a reader such as `head` has closed standard output. The error of an output
/// file is reworded and loses its OS error code, so a broken pipe there is still a failure.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = error.downcast_ref::<io::Error>();
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe && cause.raw_os_error().is_some())
}

fn execute(command: Command) -> Result<ExitCode> {
    let mut status = ExitCode::SUCCESS;
    let out: &mut dyn Write = &mut BufWriter::new(io::stdout());
    match command {
        Command::Scenes => {
            for scene in BUILT_IN {
                writeln!(out, "{:<20} {:>5}  {}", scene.name, scene.count, scene.about)?;
            }
        }
        Command::Run(run) => run.execute(out)?,
        Command::Diff(diff) => status = ExitCode::from(u8::from(!diff.execute(out)?)),
        Command::Pairs(pairs) => pairs.execute(out)?,
        Command::Bench(bench) => bench.execute(out)?,
        Command::Compare(compare) => compare.execute(out)?,
    }
    out.flush()?;
    Ok(status)
}
