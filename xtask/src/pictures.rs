//! Makes the README's pictures.

use anyhow::Result;
use xshell::{Shell, cmd};

/// The arguments of `throng run` for each picture.
const RUNS: [&str; 3] = [
    "fountain --count 3000 --steps 270 --size 270 --gif docs/pictures/fountain.gif",
    "heap-3d --steps 200 --size 270 --png docs/pictures/heap-3d.png",
    "trigger-shapes --count 250 --steps 60 --size 340 --png docs/pictures/trigger-shapes.png",
];

pub fn make(shell: &Shell) -> Result<()> {
    shell.create_dir("docs/pictures")?;
    for run in RUNS {
        cmd!(shell, "cargo run --quiet --release -- run").args(run.split(' ')).ignore_stdout().run()?;
    }
    Ok(())
}
