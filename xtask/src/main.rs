//! Chores that need more than cargo.

mod shootout;
mod wasm;

use std::path::Path;

use anyhow::Result;
use clap::Parser;
use xshell::Shell;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Race Throng against its rivals, and print the tables of docs/performance.md
    Shootout {
        /// Race Chipmunk too, which must be installed (Debian: libchipmunk-dev)
        #[arg(long)]
        chipmunk: bool,
        /// Give every engine two threads in the `rigid` and `steps` tables, which takes another build of Rapier
        #[arg(long)]
        threaded: bool,
        /// Tables (pairs, steps, rigid, quality, rays, scale, threads, memory), `--only NAME`,
        /// `--dimensions N` and `--max-count N`
        #[arg(allow_hyphen_values = true)]
        rest: Vec<String>,
    },
    /// Check that every scene has the same state hash in wasm, under node, as it has here
    Wasm,
}

fn main() -> Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    match Chore::parse() {
        Chore::Shootout { chipmunk, threaded, rest } => shootout::run(&shell, chipmunk, threaded, &rest),
        Chore::Wasm => wasm::check(&shell),
    }
}
