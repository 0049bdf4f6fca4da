//! Chores that need more than cargo.

mod bevy_race;
mod function_order;
mod hashes;
mod install;
mod pictures;
mod serve;
mod shootout;
mod slow_checks;
mod target;
mod web;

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
        /// Give every engine two threads in the `rigid` and `steps` tables, which takes another build of
        /// Rapier. With `--against`, give both builds two threads in every table
        #[arg(long)]
        threaded: bool,
        /// Race no rival, but the Throng of this git revision or of this worker program, and fail if a row
        /// keeps under 90% of its speed
        #[arg(long, value_name = "REVISION|WORKER", conflicts_with = "chipmunk")]
        against: Option<String>,
        /// Tables (docs/performance.md lists them, under Method), `--only NAMES`, `--counts COUNTS`,
        /// `--dimensions N` and `--max-count N`
        #[arg(allow_hyphen_values = true)]
        rest: Vec<String>,
    },
    /// Race whole Bevy frames against Avian and bevy_rapier, and print the table of docs/performance.md
    BevyRace {
        /// Give Bevy and every engine their threads
        #[arg(long)]
        threaded: bool,
        /// [default: all]
        scenes: Vec<String>,
    },
    /// Check that every scene has its recorded state hash in unoptimised builds and on other targets
    Hashes {
        /// [default: all]
        builds: Vec<hashes::Build>,
    },
    /// Run the checks that CI leaves out: the hashes of other builds, the playground's page, and the tests of
    /// the playground and the shootout
    SlowChecks,
    /// Build the playground's page into target/site, and serve it to this machine
    Web {
        /// The port; 0 takes any that is free
        #[arg(long, default_value_t = 8080)]
        port: u16,
        /// Only build it
        #[arg(long)]
        no_serve: bool,
    },
    /// Install the command and use the library outside the checkout, from the packages and by git URL
    InstallCheck,
    /// Make the README's pictures anew
    Pictures,
}

fn main() -> Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    match Chore::parse() {
        Chore::Shootout { against: Some(base), threaded, rest, .. } => {
            shootout::against(&shell, &base, threaded, &rest)
        }
        Chore::Shootout { chipmunk, threaded, rest, .. } => shootout::run(&shell, chipmunk, threaded, &rest),
        Chore::BevyRace { threaded, scenes } => bevy_race::run(&shell, threaded, &scenes),
        Chore::Hashes { builds } => hashes::check(&shell, &builds),
        Chore::SlowChecks => slow_checks::run(&shell),
        Chore::Web { no_serve: true, .. } => web::build(&shell).map(drop),
        Chore::Web { port, .. } => serve::folder(&web::build(&shell)?, port),
        Chore::InstallCheck => install::check(&shell),
        Chore::Pictures => pictures::make(&shell),
    }
}
